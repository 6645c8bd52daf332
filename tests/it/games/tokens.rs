//! Tokens, in the preview and in games that have agents of their own.

use pleach::{GameSave, Library, Spawn};

use super::*;

/// Holds one of two tokens for ten seconds, while its blackboard lacks `stop`.
fn holder(more: Value) -> Value {
    let wait = action("wait", "std/wait", json!({ "seconds": 10 }));
    let params = with(json!({ "places": 2 }), more);
    let fields = json!({ "id": "hold", "script": "std/hold_token", "params": params, "when": "not bb.stop", "recheck": true });
    with(parent("sequence", [wait]), fields)
}

/// Runs a playtest on `w#1` to `w#4`, beside `x` and `y`. `holders()` gives the numbers of those who hold one.
#[track_caller]
fn play(root: Value, steps: &str) {
    let agents = json!([{ "name": "w", "count": 4, "trees": ["t"] }, { "name": "x", "at": [9, 9], "trees": ["killer"] }, { "name": "y", "at": [9, 0] }]);
    let folder = Folder::new();
    let kill = action("kill", "std/attack", json!({ "target": "w#1", "damage": 999, "range": 99 }));
    folder.tree("killer", with(kill, json!({ "when": "bb.kills" })));
    folder.tree("t", root).scene(json!({ "agents": agents }));
    let playtest = format!(
        "local function holders()
          local found = ''
          for n = 1, 4 do found = found .. (count(running('w#' .. n, 'hold')) > 0 and n or '') end
          return found
        end
        load_scene('s') {steps}"
    );
    let done = folder.write("assets/playtests/p.lua", playtest).pleach(&["test"]);
    assert_eq!(done.code, 0, "{}{}", done.out, done.err);
}

#[test]
fn only_so_many_hold_a_token_and_a_recheck_does_not_take_it_from_them() {
    play(
        holder(json!({})),
        "run(5) expect_equal(holders(), '12') expect_count(enters('w#1', 'hold'), 1)
        run(6) expect_equal(holders(), '34')",
    );
}

#[test]
fn a_token_is_let_go_when_its_node_is_aborted_or_its_agent_dies_or_leaves() {
    for ending in
        ["set('w#1', 'stop', true)", "set('x', 'kills', true)", "surprise({ remove = 'w#1' })"]
    {
        play(holder(json!({})), &format!("run(1) {ending} run(0.2) expect_equal(holders(), '23')"));
    }
}

#[test]
fn each_agent_has_tokens_of_his_own() {
    play(
        holder(json!({ "places": 1, "of": { "expr": "bb.foe or world:find('x')" } })),
        "set('w#2', 'foe', 'x') set('w#3', 'foe', 'y') set('w#4', 'foe', 'y') run(1) expect_equal(holders(), '13')",
    );
}

#[test]
fn a_save_keeps_each_token_with_its_holder_who_lets_go_as_ever() {
    for saving in ["save_and_restore()", "save_and_load()"] {
        // Those who tick first wait, so they would take any place that the save lost.
        play(
            holder(json!({})),
            &format!(
                "set('w#1', 'stop', true) set('w#2', 'stop', true) run(1)
                set('w#1', 'stop', false) set('w#2', 'stop', false) run(1)
                {saving} run(1) expect_equal(holders(), '34')
                run(8) expect_equal(holders(), '12')"
            ),
        );
    }
}

const GAME: &str = "local pleach = require('pleach')
    local function start()
      local library, brains = pleach.load(require('bundle'), { on_error = error }), {}
      for n = 1, 3 do brains[n] = library:spawn('t', { agent = {}, name = 'w' .. n }) end
      local function tick()
        local found = ''
        for n = 1, 3 do found = found .. (brains[n]:tick(1) == 'running' and n or '') end
        library:update(1)
        return found
      end
      return library, brains, tick
    end ";

#[test]
fn a_game_in_lua_has_tokens_which_the_stopped_and_the_removed_let_go_of() {
    let folder = Folder::with_root(holder(json!({})));
    export(&folder, &[]);
    let game = "local _, brains, tick = start()
        local first = tick()
        brains[1]:stop()
        local second = tick()
        local library, others, again = start()
        again() library:remove(others[1].agent) again()
        return first .. ' ' .. second .. ' ' .. others[3].status .. library:kit():tokens_held('w1', 'attack')";
    assert_in_every_lua(&folder, &format!("{GAME}{game}"), "12 23 running2");
}

/// A game in Rust with three brains, and the numbers of those that run after a tick.
struct Game(Library, Vec<pleach::Brain>);

impl Game {
    fn new(bundle: &Bundle) -> Self {
        let library = Library::load(bundle).unwrap();
        let spawn = |number| {
            let agent = mlua::Value::Table(library.lua().create_table().unwrap());
            library.spawn("t", Spawn::new().agent(agent).name(format!("w{number}"))).unwrap()
        };
        let brains = (1..=3).map(spawn).collect();
        Self(library, brains)
    }

    fn tick(&mut self) -> String {
        let ticked = self.1.iter_mut().map(|brain| brain.tick(1.0).unwrap()).zip('1'..);
        let running = ticked.filter(|(status, _)| *status == pleach::Status::Running);
        let numbers = running.map(|(_, number)| number).collect();
        self.0.update(1.0).unwrap();
        numbers
    }

    fn held(&self) -> u32 {
        self.0.kit().call("tokens_held", ("w1", "attack")).unwrap()
    }

    /// `w2` and `w3` hold the tokens, and `w1` waits for one.
    fn under_way(bundle: &Bundle) -> Self {
        let mut game = Self::new(bundle);
        game.1[0].bb().set("stop", true).unwrap();
        assert_eq!(game.tick(), "23");
        game.1[0].bb().set("stop", false).unwrap();
        game
    }
}

#[test]
fn tokens_saved_in_one_runtime_are_held_in_the_other() {
    let folder = Folder::with_root(holder(json!({})));
    let bundle = export(&folder, &[]);
    let saved = Game::under_way(&bundle).0.save().unwrap().to_json();
    let in_lua = format!(
        "{GAME} local library, _, tick = start() library:restore([==[{saved}]==])
        assert(tick() == '23' and tick() == '23') return pleach.json.encode(library:save())"
    );
    for (lua, saved) in in_every_lua(&folder, &in_lua) {
        let mut game = Game::new(&bundle);
        game.0.restore(&GameSave::from_json(&saved).unwrap()).unwrap();
        assert_eq!((game.tick(), game.held()), ("23".into(), 2), "{lua}");
    }
}

#[test]
fn a_patch_that_takes_the_script_or_the_node_away_leaves_no_token_held() {
    let bundle = export(&Folder::with_root(holder(json!({}))), &[]);
    let mut bare = holder(json!({}));
    bare.as_object_mut().unwrap().retain(|field, _| field != "script" && field != "params");
    for root in [bare, action("other", "std/wait", json!({ "seconds": 9 }))] {
        let folder = Folder::with_root(root);
        folder.tree("keeps the kit", holder(json!({})));
        let patched = export(&folder, &[]);

        let saved = Game::under_way(&bundle).0.save().unwrap();
        let mut restored = Game::new(&patched);
        restored.0.on_message(|_| {});
        restored.0.restore(&saved).unwrap();
        assert_eq!((restored.tick(), restored.held()), ("123".into(), 0));

        for how in [pleach::Reloading::CarryOn, pleach::Reloading::StartAgain] {
            let mut game = Game::under_way(&bundle);
            game.0.on_message(|_| {});
            game.0.reload_with(&patched, &mut game.1, how).unwrap();
            assert_eq!((game.tick(), game.held()), ("123".into(), 0));
        }

        let in_lua = format!(
            "{GAME} local library, _, tick = start() library.on_warning = function() end
            library:restore([==[{}]==]) return tick() .. library:kit():tokens_held('w1', 'attack')",
            saved.to_json()
        );
        assert_in_every_lua(&folder, &in_lua, "1230");
    }
}

#[test]
fn a_reload_that_carries_on_keeps_the_holders_and_a_dropped_brain_lets_go() {
    let mut game = Game::under_way(&export(&Folder::with_root(holder(json!({}))), &[]));
    let renamed = Folder::with_root(with(holder(json!({})), json!({ "name": "Attack" })));
    game.0.reload_with(&export(&renamed, &[]), &mut game.1, pleach::Reloading::CarryOn).unwrap();
    assert_eq!((game.tick(), game.held()), ("23".into(), 2));
    game.1.pop();
    assert_eq!((game.tick(), game.held()), ("12".into(), 2));
}

#[test]
fn a_proof_finds_a_third_holder_only_where_there_is_a_place_for_him() {
    for (places, code) in [(2, 0), (3, 1)] {
        let folder = Folder::with_root(holder(json!({ "places": places })));
        let agents =
            json!([{ "name": "w", "count": 3, "trees": ["t"] }, { "name": "x", "at": [9, 9] }]);
        let rule =
            json!({ "name": "Two", "agent": "x", "always": "agent:tokens_held('attack') <= 2" });
        folder.scene(json!({ "version": 2, "agents": agents, "rules": [rule] }));
        let done = folder.pleach(&["prove", "s"]);
        assert_eq!(done.code, code, "{}{}", done.out, done.err);
    }
}
