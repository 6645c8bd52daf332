extends RefCounted

const PROBE = preload("probe.tres")

var tree: SceneTree
var errors: Array[String]


func check(holds, words = ""):
	if not holds:
		push_error("a check has failed: %s" % [words])


func expect_error(words):
	var found := errors.filter(func(error): return words in error)
	for error in found:
		errors.erase(error)
	check(found, "no error said: " + words)


func frames(count):
	for frame in count:
		await tree.physics_frame


func until(is_so: Callable, words, seconds := 120):
	# Frames go by as fast as they can, while Godot builds its navigation map in real time.
	var last_frame := Engine.get_physics_frames() + seconds * 60
	var last_millisecond := Time.get_ticks_msec() + 3000
	while Engine.get_physics_frames() < last_frame or Time.get_ticks_msec() < last_millisecond:
		if is_so.call():
			return
		await tree.physics_frame
	check(false, "never true: " + words)


func open(path):
	tree.change_scene_to_file(path)
	await frames(3)
	return tree.current_scene


func clear():
	tree.paused = false
	for node in tree.root.get_children():
		node.queue_free()
	await frames(2)


func add(parent, node, name, properties := {}):
	node.name = name
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func brain_for(body, case, properties := {}):
	var trees: Array[String] = ["probe"]
	return add(body, PleachBrain.new(), "PleachBrain", properties.merged({"trees": trees, "arguments/probe/case": case}))


func succeeds(brain, name := "probe", seconds := 120):
	await frames(2)
	await until(func(): return brain.get_tree_status(name) != "running", name + " has ended", seconds)
	check(brain.get_tree_status(name) == "success", name + " has not succeeded")
