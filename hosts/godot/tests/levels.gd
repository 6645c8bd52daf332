extends "suite.gd"
# A world that stays, as an autoload does, while levels come and go.

const SAVE := "user://levels.json"

var world: PleachWorld
var hero: PleachBrain


func person(parent, name, properties := {}, at := Vector2.ZERO):
	var body = add(parent, Node2D.new(), name, {"position": at})
	add(body, PleachBrain.new(), "Brain", properties)
	return body


func coin(parent):
	var node := Node2D.new()
	add(node, PleachThing.new(), "Thing", {"is_item": true})
	return add(parent, node, "Coin")


func level(path):
	var root := Node2D.new()
	root.name = "Level"
	person(root, "Hero", {"is_player": true})
	person(root, "Baker", {"dialogue": "Baker"}, Vector2(20, 0))
	for camp in 3:
		person(add(root, Node2D.new(), "Camp%d" % camp), "Wolf", {}, Vector2(500, 0))
	coin(root)
	add(root, PleachDialogueBox.new(), "Box")
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene := PackedScene.new()
	scene.pack(root)
	scene.take_over_path(path)
	root.free()
	return scene


func enter(path):
	if not is_instance_valid(world):
		world = add(tree.root, PleachWorld.new(), "World")
	tree.change_scene_to_packed(level(path))
	await frames(3)
	hero = world.get_player()
	return tree.current_scene


func test_a_conversation_ends_when_the_level_changes_in_the_middle_of_it():
	await enter("res://a.tscn")
	hero.interact_with("baker")
	await until(hero.is_talking, "they talk")
	await tree.process_frame
	await enter("res://b.tscn")
	await frames(3)
	check(not hero.is_talking())


func test_an_item_stays_picked_up_in_its_own_level_only():
	var scene = await enter("res://a.tscn")
	hero.interact_with("coin")
	await frames(3)
	scene.get_node("Coin").free()
	check(hero.carries("coin") == 1 and coin(scene).visible)
	check((await enter("res://b.tscn")).get_node("Coin").visible)
	check(not (await enter("res://a.tscn")).get_node("Coin").visible)


func test_copies_of_one_name_come_back_from_a_save_as_they_were():
	var scene = await enter("res://a.tscn")
	scene.get_node("Camp1/Wolf/Brain").damage(30, null)
	scene.get_node("Camp2/Wolf/Brain").damage(300, null)
	scene.get_node("Camp2/Wolf").queue_free()
	await frames(3)
	world.save_game(SAVE)
	scene = await enter("res://a.tscn")
	world.load_game(SAVE)
	await frames(3)
	check(scene.get_node("Camp1/Wolf/Brain").ask("health", []) == 70 and not scene.has_node("Camp2/Wolf"))


func test_the_next_level_may_be_added_before_the_last_is_freed():
	var scene = await enter("res://a.tscn")
	hero.add_item("gold", 5)
	scene.queue_free()
	tree.root.add_child(level("res://b.tscn").instantiate())
	await frames(3)
	check(world.get_player().ask("name", []) == "hero" and world.get_player().carries("gold") == 5)
	await clear()
	var first = await open("res://hamlet.tscn")
	first.queue_free()
	var second = add(tree.root, load("res://hamlet.tscn").instantiate(), "Second")
	await until(func(): return second.get_node("Guard").velocity != Vector2.ZERO, "the guard walks")


func test_a_dead_player_begins_afresh_and_a_save_brings_him_back():
	await enter("res://a.tscn")
	hero.add_item("gold", 5)
	world.save_game(SAVE)
	hero.damage(500, null)
	await enter("res://a.tscn")
	check(hero.ask("alive", []) and hero.ask("health", []) == 100)
	world.load_game(SAVE)
	check(hero.carries("gold") == 5)
