//! One call that ticks many brains does just what a call for each does, in both runtimes.

use pleach::{Library, Spawn};

use super::*;

/// Its `update` goes on, finishes, fails, finishes itself, or sends an event, by the brain's own draws.
const FICKLE: &str = "
    function enter() print(bb.name .. ' enters') end
    function update()
      local draw = math.random(12)
      print(bb.name .. ' draws ' .. draw)
      if draw == 1 then error('no luck') elseif draw == 2 then self:succeed() elseif draw == 3 then return 'maybe' end
      if draw == 4 then self:skip_updates(update, 2) elseif draw == 5 then return RUNNING end
      if draw == 6 then return FAILURE end
    end
    function trigger(event) print(bb.name .. ' hears ' .. event) end
    function exit(status) print(bb.name .. ' ends with ' .. status) end";

fn folder() -> Folder {
    let steps =
        [action("a", "fickle", json!({})), action("b", "std/wait", json!({ "seconds": 2 }))];
    let folder = Folder::new();
    folder
        .json("trees/t.json", &with(tree_file(parent("sequence", steps)), json!({ "loop": true })));
    folder.script("fickle", FICKLE);
    folder
}

fn in_rust(bundle: &Bundle, together: bool) -> Vec<String> {
    let library = Library::load(bundle).unwrap();
    let lines = Rc::<RefCell<Vec<String>>>::default();
    let log = lines.clone();
    library.on_message(move |message| log.borrow_mut().push(format!("{message:?}")));
    let mut brains = Vec::from_iter((0..5).map(|seed| {
        let brain = library.spawn("t", Spawn::new().seed(seed)).unwrap();
        brain.bb().set("name", seed).unwrap();
        brain
    }));
    for tick in 0..200 {
        if tick % 7 == 0 {
            brains[tick % 5].send("Bell", mlua::Nil).unwrap();
        }
        if together {
            library.tick_all(&mut brains, 1.0).unwrap();
        } else {
            for brain in &mut brains {
                brain.tick(1.0).unwrap();
            }
        }
        lines.borrow_mut().extend(brains.iter().map(|brain| brain.status().to_string()));
    }
    lines.take()
}

#[test]
fn in_rust_tick_all_is_a_tick_of_each() {
    let bundle = export(&folder(), &[]);
    let lines = in_rust(&bundle, true);
    assert_eq!(lines, in_rust(&bundle, false));
    assert!(lines.iter().filter(|line| line.contains("no luck")).count() > 9);
}

#[test]
fn in_lua_tick_all_is_a_tick_of_each() {
    let folder = folder();
    export(&folder, &[]);
    let game = "local function play(together)
          local lines, brains, errors = {}, {}, 0
          local function note(what) lines[#lines + 1] = tostring(what) end
          local function fail(fault) errors = errors + 1 note(fault) end
          local library = require('pleach').load(require('bundle'), { on_print = note, on_error = fail })
          for seed = 1, 5 do brains[seed] = library:spawn('t', { seed = seed, bb = { name = seed } }) end
          for tick = 1, 200 do
            if tick % 7 == 0 then brains[tick % 5 + 1]:send('Bell') end
            if tick == 100 then library:record(note) elseif tick == 150 then brains[2]:stop() end
            if together then library:tick_all(brains, 1) end
            for _, brain in ipairs(brains) do if not together then brain:tick(1) end end
            for _, brain in ipairs(brains) do note(brain.status) end
          end
          return table.concat(lines, '\\n'), errors
        end
        local lines, errors = play(true)
        return tostring(lines == play(false) and errors > 9)";
    assert_in_every_lua(&folder, game, "true");
}

#[test]
fn in_lua_tick_all_leaves_a_brain_of_another_library_to_its_own_tick() {
    let folder = Folder::with_root(action("count", "count", json!({})));
    folder.script("count", "function update() bb.n = (bb.n or 0) + 1 end");
    export(&folder, &[]);
    let game = "local pleach, bundle = require('pleach'), require('bundle')
        local ours, theirs = pleach.load(bundle), pleach.load(bundle)
        local brains = { ours:spawn('t'), theirs:spawn('t'), theirs:spawn('t') }
        for _ = 1, 10 do ours:tick_all(brains, 0.1) end
        return brains[1].bb.n .. ' ' .. brains[2].bb.n .. ' ' .. brains[3].bb.n";
    assert_in_every_lua(&folder, game, "9 9 9");
}
