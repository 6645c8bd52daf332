extends Node2D
## The hero goes where the player clicks. All else is done by the trees.

const SAVE := "user://hamlet.json"

var _is_french := false

@onready var _world: PleachWorld = $PleachWorld
@onready var _hero: PleachBrain = $Hero/PleachBrain


func _ready() -> void:
	($Ground as NavigationRegion2D).bake_navigation_polygon(false)


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	if event is InputEventMouseButton:
		_click(get_global_mouse_position())
	elif event is InputEventKey:
		_press((event as InputEventKey).keycode)


func _click(at: Vector2) -> void:
	var from_the_top := get_tree().get_nodes_in_group(&"clickable")
	from_the_top.reverse()
	for node: Node2D in from_the_top:
		if node.visible and node.global_position.distance_to(at) < 24.0:
			_hero.interact_with(node)
			return
	_hero.walk_to(at)


func _press(key: Key) -> void:
	match key:
		KEY_S:
			_world.save_game(SAVE)
		KEY_L:
			_world.load_game(SAVE)
		KEY_F:
			_is_french = not _is_french
			_world.set_language("fr" if _is_french else "")
		KEY_N:
			get_tree().change_scene_to_file("res://stealth.tscn")
