class_name PleachJournal
extends Label
## Lists the player's quests, and what he carries.
##
## Put it in a [CanvasLayer]. Restyle it with a [Theme], or copy this script and change it.

const TOLD_BY: Array[String] = ["item", "quest", "objective", "restored", "language"]

var _world: PleachWorld


func _ready() -> void:
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_world = get_tree().get_first_node_in_group(&"pleach_world") as PleachWorld
	if _world == null:
		push_error("Pleach: %s needs a PleachWorld" % get_path())
		return
	_world.changed.connect(_on_changed)
	_list()


func _on_changed(change: Dictionary) -> void:
	if change.type in TOLD_BY:
		_list()


func _list() -> void:
	var player := _world.get_player()
	if player == null:
		return
	var lines := PackedStringArray()
	for entry: Dictionary in player.get_journal():
		if entry.status == "waiting":
			continue
		lines.append(entry.title if entry.status == "active" else "%s (%s)" % [entry.title, tr(entry.status)])
		if entry.stage:
			lines.append("    %s" % entry.stage)
		for objective: Dictionary in entry.objectives:
			lines.append("    %s: %d/%d" % [objective.text, objective.have, objective.need])
	for entry: Dictionary in player.get_items():
		lines.append("%d × %s" % [entry.count, _world.get_shown_name(entry.item)])
	text = "\n".join(lines)
