class_name PleachDialogueBox
extends PanelContainer
## Shows the player's conversations, and takes his answers.
##
## Put it in a [CanvasLayer]. Restyle it with a [Theme], or copy this script and change it.

var _world: PleachWorld

@onready var _line := Label.new()
@onready var _buttons := VBoxContainer.new()


func _ready() -> void:
	var column := VBoxContainer.new()
	_line.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_line.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	column.add_child(_line)
	column.add_child(_buttons)
	add_child(column)
	if position == Vector2.ZERO:
		set_anchors_and_offsets_preset(Control.PRESET_BOTTOM_WIDE, Control.PRESET_MODE_MINSIZE, 12)
		grow_vertical = Control.GROW_DIRECTION_BEGIN
	hide()
	_world = get_tree().get_first_node_in_group(&"pleach_world") as PleachWorld
	if _world == null:
		push_error("Pleach: %s needs a PleachWorld" % get_path())
		return
	_world.line_shown.connect(_show_line)
	_world.options_shown.connect(_show_options)
	_world.conversation_ended.connect(_close)


func _show_line(line: Dictionary) -> void:
	_line.text = "%s: %s" % [line.name, line.text] if line.has("name") else line.text
	_clear_buttons()
	_add_button(tr("Go on"), _world.go_on).grab_focus()


func _show_options(options: Array[Dictionary]) -> void:
	_clear_buttons()
	var first: Button = null
	for index: int in options.size():
		var button := _add_button(options[index].text, _world.answer.bind(index))
		button.disabled = not options[index].available
		if first == null and not button.disabled:
			first = button
	if first == null:
		first = _add_button(tr("Go on"), _world.go_on)
	first.grab_focus()


func _add_button(words: String, act: Callable) -> Button:
	var button := Button.new()
	button.text = words
	button.alignment = HORIZONTAL_ALIGNMENT_LEFT
	button.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	button.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	button.pressed.connect(_clear_buttons)
	button.pressed.connect(act)
	_buttons.add_child(button)
	show()
	return button


func _clear_buttons() -> void:
	for button: Node in _buttons.get_children():
		_buttons.remove_child(button)
		button.queue_free()


func _close() -> void:
	_line.text = ""
	_clear_buttons()
	hide()
