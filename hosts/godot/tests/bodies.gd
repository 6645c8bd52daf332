extends "suite.gd"
# The same cases, on Godot's navigation and physics in 2D and in 3D.

const WALLS := [Rect2(5.5, 0, 1, 8), Rect2(12, 0, 0.5, 4), Rect2(12, 4, 6, 0.5)]
const PLACES := {"Mill": Vector2(4.5, 3), "Barn": Vector2(8, 3), "Pen": Vector2(15, 2)}

var is_3d: bool


func make(stem):
	return ClassDB.instantiate(stem + ("3D" if is_3d else "2D"))


func at(cells: Vector2, height := 0.0):
	return Vector3(cells.x, height, cells.y) if is_3d else cells * 32


func box(parent, rect: Rect2, height := 1.0):
	var shape = BoxShape3D.new() if is_3d else RectangleShape2D.new()
	shape.size = at(rect.size, 2.0)
	add(parent, make("CollisionShape"), "Shape", {"shape": shape, "position": at(rect.get_center(), height)})


func character():
	var body = make("CharacterBody")
	var shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	shape.radius = 0.3 if is_3d else 9.6
	add(body, make("CollisionShape"), "Shape", {"shape": shape})
	return body


func wolf_template():
	var wolf = character()
	brain_for(wolf, "idle")
	for child in wolf.get_children():
		child.owner = wolf
	var scene := PackedScene.new()
	scene.pack(wolf)
	scene.take_over_path("res://wolf.tscn")
	wolf.free()
	return scene


func farm(case, avoids := false):
	var scene = make("Node")
	var templates: Array[PackedScene] = [wolf_template()]
	add(scene, PleachWorld.new(), "World", {"bundle": PROBE, "templates": templates, "random_seed": 1})
	var ground = add(scene, make("NavigationRegion"), "Ground")
	var walls = add(ground, make("StaticBody"), "Walls")
	for wall in WALLS:
		box(walls, wall)
	for place in PLACES:
		add(scene, make("Marker"), place, {"position": at(PLACES[place])})
	box(add(scene, make("Area"), "BarnYard"), Rect2(7, 1, 3, 4))
	var round = add(scene, make("Path"), "Round", {"curve": make("Curve")})
	for point in [Vector2(1, 1), Vector2(9, 9), Vector2(10, 12)]:
		round.curve.add_point(at(point))
	# In 3D its origin is not level with the mesh.
	var farmer = add(scene, character(), "Farmer", {"position": at(Vector2(2, 3), 0.3)})
	if avoids:
		add(farmer, make("NavigationAgent"), "Own", {"avoidance_enabled": true, "path_desired_distance": 0.6 if is_3d else 8.0})
	var animations = add(farmer, AnimationPlayer.new(), "Animations")
	var wave := Animation.new()
	wave.length = 0.4
	animations.add_animation_library("", AnimationLibrary.new())
	animations.get_animation_library("").add_animation("wave", wave)
	var brain = brain_for(farmer, case)
	tree.root.add_child(scene)
	if is_3d:
		box(walls, Rect2(0, 0, 18, 16), -1.0)
		ground.navigation_mesh = NavigationMesh.new()
		ground.navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
		ground.navigation_mesh.filter_baking_aabb = AABB(Vector3(0, -1, 0), Vector3(18, 2.7, 16))
		ground.bake_navigation_mesh(false)
	else:
		ground.navigation_polygon = NavigationPolygon.new()
		ground.navigation_polygon.add_outline([Vector2(0, 0), Vector2(576, 0), Vector2(576, 512), Vector2(0, 512)])
		ground.bake_navigation_polygon(false)
	return brain


func in_both(case, avoids := false):
	for dimensions in [2, 3]:
		is_3d = dimensions == 3
		await succeeds(farm(case, avoids))
		await clear()


func test_a_walk_that_begins_in_the_first_frame_goes_round_walls():
	await in_both("walks")


func test_a_walk_uses_the_games_own_navigation_agent_with_avoidance():
	await in_both("walks", true)


func test_a_walk_fails_if_its_way_is_walled_up_meanwhile():
	is_3d = false
	var brain = farm("is_cut_off")
	await until(func(): return brain.get_parent().position.y > 110, "he has set out")
	brain.ask("set_speed", [0.3])
	var ground = brain.get_node("../../Ground")
	box(ground.get_node("Walls"), Rect2(5.5, 8, 1, 9))
	ground.bake_navigation_polygon(false)
	OS.delay_msec(100)
	await succeeds(brain)


func test_each_way_of_steering_gets_where_it_should():
	await in_both("steers")


func test_spawns_deaths_and_health_are_saved():
	is_3d = false
	var brain = farm("fights")
	await succeeds(brain)
	brain.get_node("../../wolf2/PleachBrain").damage(30, brain.get_parent())
	check(brain.get_node("../../World").save_game("user://fight.json") == OK)
	await clear()
	brain = farm("fights")
	check(brain.get_node("../../World").load_game("user://fight.json") == OK)
	await frames(5)
	var wolves = brain.get_node("../..").find_children("wolf*", "", false, false)
	check(wolves.size() == 1 and wolves[0].position == at(PLACES.Barn) and wolves[0].get_node("PleachBrain").ask("health", []) == 70)
	check(brain.get_tree_status("probe") == "success" and brain.ask("kills", ["wolf"]) == 1)
