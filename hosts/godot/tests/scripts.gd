extends "suite.gd"
# What passes between Lua and GDScript, and how long things live.

const Villager = preload("villager.gd")


class World extends PleachWorld:
	func weather():
		return "fair"

	func _enter_tree():
		pass

	func _physics_process(_delta):
		pass


func village(case, properties := {}):
	var scene := Node2D.new()
	var miller = add(scene, Villager.new(), "OldMiller2", {"position": Vector2(64, 96)})
	miller.add_to_group("folk")
	var brain = brain_for(miller, case, properties)
	brain_for(add(scene, Villager.new(), "Victim", {"position": Vector2(900, 0)}), "idle")
	add(scene, Marker2D.new(), "Mill", {"position": Vector2(160, 96)})
	# It comes last, and so enters the scene after its agents.
	add(scene, World.new(), "World", {"bundle": PROBE})
	tree.root.add_child(scene)
	return brain


func test_scripts_see_methods_and_properties_with_their_values_converted():
	var brain = village("values", {"arguments/probe/count": 5.0, "keys/mood": "cross"})
	await succeeds(brain)
	check(brain.get_parent().coins == 8 and brain.get_parent().route == [Vector2(128, 0)])


func test_an_await_and_a_signal_end_the_node_and_a_games_method_takes_the_place_of_a_move():
	await succeeds(village("awaits"))


func test_a_freed_node_reads_as_gone():
	await succeeds(village("freed"))


func test_a_thing_stands_where_it_was_moved_to_once_added_and_a_door_opens():
	var brain = village("claims")
	var bed := Node2D.new()
	add(bed, PleachThing.new(), "PleachThing")
	add(brain.get_node("../.."), bed, "Bed2").position.x = 320
	var gate = add(brain.get_node("../.."), StaticBody2D.new(), "Gate")
	await succeeds(brain)
	await frames(2)
	check(not gate.visible and not gate.can_process())


func test_an_agent_that_leaves_in_its_own_tick_is_stopped_once():
	var world = village("self_destructs").get_node("../../World")
	await frames(5)
	check(world.get_shared("exits") == 1)


func test_an_error_names_its_tree_node_and_line():
	village("mistake")
	await frames(3)
	check(errors.size() == 1 and errors[0].match('*probe:*: on purpose (tree "probe", node "trial", agent "old miller#2")'), errors)
	expect_error("on purpose")


func test_pausing_the_scene_tree_pauses_brains_and_the_clock():
	var brain = village("awaits")
	var world = brain.get_node("../../World")
	await frames(2)
	tree.paused = true
	var hour = world.get_hour()
	await frames(120)
	check(world.get_hour() == hour and brain.get_parent().position.x == 64)
	tree.paused = false
	await succeeds(brain)


func test_a_brain_goes_on_under_another_parent():
	var brain = village("idle")
	await frames(2)
	brain.set_key("mark", Vector2(8, 8))
	brain.get_parent().reparent(brain.get_node("../../Mill"))
	await frames(2)
	check(brain.get_key("mark") == Vector2(8, 8) and brain.get_node("../../../World").get_shared("exits") == null)


func test_the_player_outlives_a_scene_under_a_world_that_stays():
	var world = add(tree.root, PleachWorld.new(), "World", {"bundle": PROBE})
	for round in 2:
		var hero := Node2D.new()
		var brain = brain_for(hero, "idle", {"is_player": true})
		add(tree.root, hero, "Hero")
		brain.add_item("gold")
		await frames(2)
		check(brain.carries("gold") == round + 1 and world.get_player() == brain)
		hero.free()
		await frames(2)
	check(world.get_shared("exits") == null)


func test_arguments_and_keys_are_typed_properties_and_only_those_that_are_set_are_stored():
	var brain = village("idle")
	var listed := {}
	for property in brain.get_property_list():
		listed[property.name] = property
	check(listed["arguments/probe/count"].type == TYPE_FLOAT and brain.get("arguments/probe/count") == 2)
	check(listed["keys/is_brave"].type == TYPE_BOOL and listed["keys/mood"].hint_string == "calm,cross")
	check(listed["arguments/probe/case"].usage & PROPERTY_USAGE_STORAGE and not listed["keys/mood"].usage & PROPERTY_USAGE_STORAGE)


func test_a_scene_that_is_set_up_wrongly_says_how():
	var body := Node2D.new()
	brain_for(body, "idle")
	add(tree.root, body, "Stray").free()
	expect_error("needs a PleachWorld")
	add(tree.root, PleachWorld.new(), "Broken", {"bundle": PleachBundle.new()}).free()
	expect_error("bundle")
	add(tree.root, PleachWorld.new(), "World", {"bundle": PROBE})
	add(tree.root, PleachWorld.new(), "Second")
	expect_error("second PleachWorld")
	var trees: Array[String] = ["porbe"]
	brain_for(add(tree.root, Node2D.new(), "Lost"), "idle", {"trees": trees})
	expect_error("porbe")


func test_a_bundle_and_a_scene_are_loaded_on_another_thread():
	var thread := Thread.new()
	thread.start(func():
		var bundle = ResourceLoader.load("res://pleach/bundle.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
		var scene = load("res://hamlet.tscn").instantiate()
		scene.get_node("PleachWorld").bundle = bundle
		return scene)
	await until(func(): return not thread.is_alive(), "the thread has ended")
	var scene = add(tree.root, thread.wait_to_finish(), "Hamlet")
	await until(func(): return scene.get_node("Guard").velocity != Vector2.ZERO, "the guard walks")
