extends "suite.gd"
# The demo, as a player plays it.

const SAVE := "user://test.json"

var scene: Node
var world: PleachWorld
var hero: PleachBrain
var ends := 0


func open_hamlet():
	scene = await open("res://hamlet.tscn")
	world = scene.get_node("PleachWorld")
	hero = world.get_player()
	world.quest_changed.connect(func(_agent, quest, status): ends += int(quest == "flour" and status == "done"))


func buttons():
	return scene.get_node("Screen/DialogueBox").find_children("*", "Button", true, false)


func button(words):
	var found = buttons().filter(func(one): return one.text.begins_with(words))
	return found[0] if found else null


# Reads on until this option shows, or with none until the conversation is over.
func read_until(words := ""):
	await until(func():
		if button("Go on"):
			button("Go on").pressed.emit()
		return button(words) != null if words else not hero.is_talking(), "the option " + words)


func pick(words):
	await read_until(words)
	button(words).pressed.emit()


func talk(name, options):
	hero.interact_with(scene.get_node(name))
	for words in options:
		await pick(words)
	await read_until()


func test_the_quest_ends_once_across_a_save_in_the_middle_of_a_conversation():
	await open_hamlet()
	await talk("Baker", ["Do you need a hand?", "I will get your flour.", "Goodbye."])
	hero.interact_with("gold")
	await until(func(): return hero.carries("gold") == 5, "the gold is picked up")
	hero.interact_with(scene.get_node("Miller"))
	await pick("Marta needs flour.")
	await read_until("Here is five gold.")
	check(world.save_game(SAVE) == OK)
	var stood = hero.get_parent().position
	var hour = world.get_hour()

	await open_hamlet()
	check(world.load_game(SAVE) == OK and is_equal_approx(world.get_hour(), hour))
	await pick("Here is five gold.")
	check(hero.get_parent().position.is_equal_approx(stood) and not scene.get_node("Gold").visible)
	await read_until()
	check("Bring the flour to Marta." in scene.get_node("Screen/Journal").text, scene.get_node("Screen/Journal").text)
	await talk("Baker", ["About that flour.", "Goodbye."])
	check(ends == 1 and hero.carries("gold") == 3 and hero.carries("flour") == 0, hero.get_items())

	world.save_game(SAVE)
	world.load_game(SAVE)
	hero.interact_with(scene.get_node("Baker"))
	await read_until("Goodbye.")
	check(button("About that flour.") == null and button("A loaf").disabled and ends == 1 and hero.carries("gold") == 3)
	world.set_language("fr")
	await frames(2)
	check(button("Au revoir") != null, buttons().map(func(one): return one.text))


func test_a_damaged_save_is_refused_and_changes_nothing():
	await open_hamlet()
	world.save_game(SAVE)
	hero.add_item("gold", 2)
	var text := FileAccess.get_file_as_string(SAVE)
	for damaged in [text.left(text.length() / 2), text.replace('"toll"', '"tool"')]:
		var file := FileAccess.open(SAVE, FileAccess.WRITE)
		file.store_string(damaged)
		file.close()
		check(world.load_game(SAVE) == ERR_FILE_CORRUPT and hero.carries("gold") == 2)
		expect_error(SAVE)
	check(world.load_game("user://none.json") == ERR_FILE_NOT_FOUND)


func test_the_hamlet_keeps_its_hours():
	await open_hamlet()
	for stop in [[18.5, "Table", "Baker", 2.0], [1.0, "baker's bed", "Baker", 1.0], [1.0, "miller's bed", "Miller", 1.0], [9.0, "Oven", "Baker", 1.0]]:
		world.set_hour(stop[0])
		await until(func(): return scene.get_node(stop[2]).position.distance_to(scene.get_node(stop[1]).position) < stop[3] * 48, str(stop), 15)


func test_the_host_check_passes():
	for path in ["res://hamlet.tscn", "res://stealth.tscn"]:
		scene = await open(path)
		var is_flat = scene is Node2D
		var body = CharacterBody2D.new() if is_flat else CharacterBody3D.new()
		var trees: Array[String] = ["host_check"]
		body.position = Vector2(500, 330) if is_flat else Vector3(5, 0, 10)
		if not is_flat:
			add(body, CollisionShape3D.new(), "Shape", {"shape": SphereShape3D.new(), "position": Vector3(0, 0.3, 0)}).shape.radius = 0.3
		var brain = add(body, PleachBrain.new(), "PleachBrain", {
			"trees": trees,
			"arguments/host_check/places": ["green", "pond"] if is_flat else ["alley", "yard"],
			"arguments/host_check/agents": ["miller" if is_flat else "thief"],
			"arguments/host_check/things": ["table"] if is_flat else [],
		})
		add(scene, body, "Checker")
		await succeeds(brain, "host_check", 600)
		check(brain.get_key("kept") > 40, brain.get_key("kept"))


func test_a_guard_walks_his_round_and_then_hears_sees_and_chases_the_thief():
	scene = await open("res://stealth.tscn")
	var guard = scene.get_node("WestGuard")
	var brain = guard.get_node("PleachBrain")
	await until(func(): return guard.position.distance_to(Vector3(2.5, 0, 6.5)) < 0.5, "the round", 20)
	check(brain.get_key("suspicion") == 0)
	scene.get_node("Thief").position = scene.get_node("Alley").position - Vector3(5, 0, 0)
	var whistle := InputEventKey.new()
	whistle.keycode = KEY_Q
	whistle.pressed = true
	Input.parse_input_event(whistle)
	await until(func(): return brain.get_key("suspicion") >= 40, "he hears it", 2)
	await until(func(): return brain.get_key("target") == scene.get_node("Thief"), "he sees the thief", 10)
	await until(func(): return guard.has_node("PleachBubble") and guard.get_node("PleachBubble").text == "Intruder! To me!", "he calls", 10)
	await until(func(): return guard.position.distance_to(scene.get_node("Thief").position) < 1.2, "he catches him", 10)


func resident_megabytes():
	return int(FileAccess.open("/proc/self/statm", FileAccess.READ).get_line().split(" ")[1]) / 256.0


func change_scenes(rounds):
	for round in rounds:
		await open_hamlet()
		hero.interact_with("notice")
		await until(func(): return hero.is_talking() and scene.get_node("Guard").velocity != Vector2.ZERO, "one talks and one walks")
		scene.get_node("Guard").free()
		await frames(2)
		await open("res://stealth.tscn")
		await frames(10)
	await clear()


func test_changing_scenes_and_freeing_an_agent_in_mid_walk_leaks_nothing():
	var objects := []
	var megabytes := []
	for rounds in [3, 3, 30]:
		await change_scenes(rounds)
		megabytes.append(resident_megabytes())
		objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	check(objects[2] == objects[1], objects)
	check(megabytes[2] < megabytes[1] + 10, megabytes)
	print("The process had %.1f MB, and after 60 more scenes %.1f MB." % megabytes.slice(1))
