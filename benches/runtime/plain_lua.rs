//! Workload W1 on the exported Lua runtime, under Lua 5.4, as a game in Lua would run it.

use pleach::mlua::{Function, Lua, Table};
use pleach::project::{Project, check};

use crate::{Crowd, ours, totals};

const GAME: &str = "
    local pleach, bundle, agents, together = ...
    local library, brains = pleach.load(bundle, { on_error = error }), {}
    for agent = 1, agents do brains[agent] = library:spawn('tree', { seed = agent }) end
    local game = {}
    function game.tick(tick)
      for agent = 0, agents - 1 do
        local brain = brains[agent + 1]
        if tick == 0 or (agent + tick) % 50 == 0 then brain.bb.need = (agent + tick) // 50 % 4 end
        if not together then brain:tick(0.05) end
      end
      if together then library:tick_all(brains, 0.05) end
    end
    function game.totals()
      local count, marks = 0, 0
      for _, brain in ipairs(brains) do count, marks = count + brain.bb.count, marks + brain.bb.marks end
      return count, marks
    end
    return game";

struct Game {
    game: Table,
    expected: (i64, i64),
    _lua: Lua,
}

/// With `debug`, Lua has all its standard libraries, and the runtime is quicker for that one.
/// With `together`, one call ticks all brains.
pub fn w1(agents: usize, debug: bool, together: bool) -> Box<dyn Crowd> {
    let folder = tempfile::tempdir().unwrap();
    let tree = ours::tree(ours::w1_root(false)).to_string();
    for (path, text) in [
        ("trees/tree.json", tree.as_str()),
        ("lua/mark.lua", ours::MARK),
        ("lua/count.lua", ours::COUNT),
    ] {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let project = Project::open(folder.path()).unwrap();
    let options = pleach::export::Options { lua: true, ..Default::default() };
    pleach::export::export(&project, &check(&project), &options, folder.path()).unwrap();
    #[allow(unsafe_code)]
    // SAFETY: only Pleach's runtime and W1 run in it, and they load no bytecode or C module.
    let lua = if debug { unsafe { Lua::unsafe_new() } } else { Lua::new() };
    let [runtime, bundle] = ["pleach.lua", "bundle.lua"]
        .map(|name| lua.load(folder.path().join(name)).eval::<Table>().unwrap());
    let game = lua.load(GAME).call((runtime, bundle, agents, together)).unwrap();
    Box::new(Game { game, expected: totals(agents, false), _lua: lua })
}

impl Crowd for Game {
    fn tick(&mut self, tick: usize) {
        self.game.get::<Function>("tick").unwrap().call::<()>(tick).unwrap();
    }

    fn verify(&mut self) {
        assert_eq!(
            self.game.get::<Function>("totals").unwrap().call::<(i64, i64)>(()).unwrap(),
            self.expected
        );
    }
}
