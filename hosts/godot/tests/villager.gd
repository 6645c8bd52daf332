extends Node2D

signal rang(times)

var coins := 7
var pack := {"tools": ["saw", "awl"]}
var route: Array[Vector2] = [Vector2(32, 0), Vector2(64, 0)]


func echo(value):
	return value


func sum(numbers: Array[int]) -> int:
	return numbers.reduce(func(a, b): return a + b)


func pixels_to(place: Vector2) -> float:
	return position.distance_to(place)


func knock():
	await get_tree().create_timer(0.6, false).timeout
	return "come in"


func ring():
	rang.emit.call_deferred(3)


func move_to(target: Vector2):
	await create_tween().tween_property(self, "position", target, 0.2).finished


func destroy(node: Node):
	node.free()


func remove_from_scene():
	get_parent().remove_child(self)
	queue_free()
