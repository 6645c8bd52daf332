extends Node3D
## The player moves the thief with the arrow keys. The guards have no code.

const SPEED := 4.0

@onready var _thief: CharacterBody3D = $Thief


func _ready() -> void:
	($Ground as NavigationRegion3D).bake_navigation_mesh(false)


func _physics_process(_delta: float) -> void:
	var way := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	_thief.velocity = Vector3(way.x, 0.0, way.y) * SPEED
	_thief.move_and_slide()
	if Input.is_key_pressed(KEY_H):
		get_tree().change_scene_to_file("res://hamlet.tscn")
