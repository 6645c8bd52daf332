extends SceneTree
# Runs each method of the suites whose name begins with `test_`. An error that a test does not expect fails it.

const SUITES := ["res://tests/demo.gd", "res://tests/scripts.gd", "res://tests/bodies.gd", "res://tests/levels.gd"]


class Errors extends Logger:
	var all: Array[String] = []

	func _log_error(_function, _file, _line, code, rationale, _notify, _type, _backtraces):
		all.append(code + rationale)


var errors := Errors.new()


func _initialize():
	OS.add_logger(errors)
	await process_frame
	var filter := "".join(OS.get_cmdline_user_args())
	var counts := [0, 0]
	for path in SUITES:
		var suite = load(path).new()
		suite.tree = self
		suite.errors = errors.all
		for method in suite.get_method_list():
			if method.name.begins_with("test_") and (not filter or filter in method.name):
				await suite.call(method.name)
				await suite.clear()
				print("FAILED " if errors.all else "ok     ", method.name)
				counts[1 if errors.all else 0] += 1
				errors.all.clear()
	print("%d passed, %d failed" % counts)
	OS.remove_logger(errors)
	quit(1 if counts[1] or not counts[0] else 0)
