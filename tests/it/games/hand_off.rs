//! What an export gives the game's programmer: the list of needs, the starter host and the host check.

use super::*;

#[test]
fn everything_that_the_trees_need_is_listed() {
    let nodes = [
        with(action("a", "s", json!({})), json!({ "when": "world.hour > 6 and heard('Dawn')" })),
        action("b", "std/play", json!({ "name": "wave" })),
        action("c", "std/send", json!({ "to": "ann", "event": "Wink" })),
        action("d", "std/wait_event", json!({ "event": "Wink" })),
        action("e", "std/carries", json!({ "item": "key" })),
    ];
    let source = "-- agent:no()
        function enter()
          local npc, foe = self.UserData, agent:nearest('enemy')
          npc:Run2Work(foe.mood, 2) agent:move_to 'mill'
          local line, who = bb.line or agent.name, world:find('bob').name
          if agent.taunt then agent:taunt(line:upper(), who:len(), line:find('a')) end
          agent.rage = 1 print(world:find('bob').x, ('a'):rep(2), ({}).x)
        end
        function trigger(what) return what == 'MoveFinish' end";
    let said = Folder::new()
        .tree("t", parent("sequence", nodes))
        .script("s", source)
        .pleach(&["export", "--out", "out"])
        .out;
    let lines = Vec::from_iter(
        said.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    let expected = "The game must provide:
agent.alive std/lib/agent_of (on other agents too)
agent.mood s (on other agents too)
agent.name s (on other agents too)
agent.rage s (written)
agent.x s (on other agents too)
agent:Run2Work(foe.mood, 2) s
agent:cancel() std/play (optional)
agent:move_to(target, options) s
agent:nearest(options) s
agent:play(name, seconds) std/play
agent:send(event, data) std/send (on other agents too)
agent:taunt(line:upper(), who:len(), line:find('a')) s (optional)
world.hour t
world:copies(name) std/send (optional)
world:find(name) s, std/lib/agent_of
The kit provides these, unless the game's agent has a method of their group:
items carries
It must raise these events:
AnimationFinish { name } by play, with the caller's ticket
Dawn whenever it happens in the game; heard in t
MoveFinish by move_to, with the caller's ticket
It must know these names:
places mill
agents ann, bob
tags enemy
items key
animations wave";
    assert_eq!(lines.join("\n"), expected);
}

fn export_samples(more: &[&str]) -> (Folder, Bundle) {
    let folder = Folder::new();
    folder.pleach(&["new", ".", "--samples"]);
    let bundle = export(&folder, &[&["--starter", "lua", "--host-check"], more].concat());
    (folder, bundle)
}

/// The starter as e8160ba wrote it for the samples. It keeps items, journal, claims and dialogue itself.
const OWN_KIT_HOST: &str = include_str!("../../fixtures/v2/host.lua");

/// A game on the exported starter, up to where anybody thinks.
fn town(folder: &Folder) -> String {
    town_on(&folder.read("out/host.lua"))
}

fn town_on(host: &str) -> String {
    format!(
        "local World = (function() {host} end)()
        local Agent, library = World.Agent, require('pleach').load(require('bundle'), {{ on_print = function() end, on_error = error }})
        function Agent.say() end
        local world = World.new(library)
        for index, name in ipairs({{ 'home', 'office', 'gift shop', 'green' }}) do world.places[name] = {{ x = index * 3, y = 0 }} end
        if world.put_thing then world:put_thing('anvil', 1, 1) end
        local hero, ann = world:add('hero', 0, 4), world:add('ann', 1, 4) "
    )
}

#[test]
fn the_host_check_passes_the_starter_and_names_the_fault_of_each_other_host() {
    let (folder, _) = export_samples(&["--scene", "commuter", "--scene", "smithy"]);
    let sending = |change: &str| {
        format!(
            "local send = Agent.send function Agent:send(event, data, ticket) {change} send(self, event, data, ticket) end"
        )
    };
    let hosts = [
        (String::new(), "success"),
        (
            sending("if event == 'MoveFinish' then return end"),
            "move_to(\"home\") ends with one MoveFinish, sent with its ticket: no MoveFinish came",
        ),
        (
            sending("if event == 'MoveFinish' then send(self, event, data, ticket) end"),
            "MoveFinish came 2 times",
        ),
        (
            sending("if event == 'AnimationFinish' then ticket = nil end"),
            "AnimationFinish too, so it was sent without its ticket",
        ),
        (sending("if event == 'DialogFinish' then data.index = 0 end"), "its index was 0"),
        (
            sending("if event == 'MoveFail' then return end"),
            "replaces fails with the reason replaced: no MoveFail came",
        ),
        (
            "function Agent:stop() self:end_move() end".into(),
            "stop leaves another node's move alone",
        ),
        (
            "function World:between(from, to) return from <= self.hour and self.hour < to end"
                .into(),
            "also across midnight",
        ),
        (
            "function Agent:remove_item(item, count) self:add_item(item, -count) return true end"
                .into(),
            "true for more than were carried",
        ),
        ("function Agent:release() end".into(), "release frees the place: no Claimed came"),
        (sending("if event == 'Queued' then return end"), "neither Queued nor Claimed came"),
(sending("if event == 'DialogFinish' and not data.index then return end"), "with no choices ends with one DialogFinish: no DialogFinish"),
("function Agent:cancel() self.world.timers = {} end".into(), "and no other's: no AnimationFinish"),
("function Agent:move_to(target) self:begin_move('move_to', target) end".into(), "it walked on"),
("hero:think('host_check') while hero.brains[1].status == 'running' do world:update(1) end".into(), "success"),
("Agent.journal = nil".into(), "the game has agent:journal: it is missing"),
    ];
    let on_own_kit = hosts.map(|(fault, words)| (town_on(OWN_KIT_HOST), fault, words));
    let on_the_kit = [
        ("", "success"),
        ("function Agent:release() end", "only some of the methods for claims: claim is missing"),
        ("function library.update() end", "no DialogFinish came"),
    ];
    let on_the_kit = on_the_kit.map(|(fault, words)| (town(&folder), fault.to_owned(), words));
    for (town, fault, words) in on_own_kit.into_iter().chain(on_the_kit) {
        let game = format!(
            "{town} {fault} local brain = hero:think('host_check', {{ args = {{ patience = 10 }} }})
            while brain.status == 'running' do world:update(0.25) end
            return brain.status .. table.concat(brain.bb.broken, '|')"
        );
        for (lua, result) in in_every_lua(&folder, &game) {
            assert!(
                result.contains(words) && result.starts_with("success") == (words == "success"),
                "{lua}, {fault}: {result}"
            );
        }
    }
}

#[test]
fn a_host_that_keeps_items_journal_and_dialogue_itself_still_plays_the_smithy() {
    let (folder, _) = export_samples(&[]);
    let game = town_on(OWN_KIT_HOST)
        + "local smith = world:add('smith', 0, 5)
        local brain, changes = hero:think('smithy/herbs'), 0
        function Agent.notify_server() end
        function library.on_change() changes = changes + 1 end
        for frame = 1, 400 do
          if frame == 5 or frame == 200 then hero:interact(smith) end
          if frame == 150 then hero:add_item('herb', 3) end
          if brain.status == 'running' then world:update(0.05) end
        end
        return table.concat({ hero.quests.herbs.status, hero:carries('gold'), smith:carries('herb'), changes }, ' ')";
    assert_in_every_lua(&folder, &game, "done 10 3 0");
}

#[test]
fn the_previews_world_keeps_every_promise() {
    let (_, bundle) = export_samples(&[]);
    let scene = json!({ "format": "pleach-scene", "version": 2, "places": { "a": [3, 0], "b": [0, 3] }, "things": { "bed": { "at": [1, 1] } },
        "agents": [{ "name": "ann", "at": [5, 5] },
            { "name": "hero", "trees": ["host_check"], "args": { "places": ["a", "b"], "agents": ["ann"], "things": ["bed"] } }] });
    let mut world =
        pleach::World::new(&bundle, &pleach::Scene::from_json(&scene.to_string()).unwrap(), 1)
            .unwrap();
    let (hero, said) = (world.find("hero").unwrap(), Lines::default());
    let mut write = said.writer();
    world.on_message(move |message| write(&format!("{message:?}")));
    while world.brains(hero)[0].status() == pleach::Status::Running {
        world.step().unwrap();
    }
    assert!(
        said.text().lines().count() == 1 && said.text().contains("and 0 are broken"),
        "{}",
        said.text()
    );
}

#[test]
fn a_starter_has_just_what_is_needed_and_is_never_overwritten() {
    let (folder, _) = export_samples(&["--tree", "train"]);
    let host = folder.read("out/host.lua");
    assert!(
        host.contains("Agent:say(")
            && !["begin_move", "put_thing", "Agent:damage", "--?"]
                .iter()
                .any(|word| host.contains(word)),
        "{host}"
    );
    let game = town(&folder)
        + "hero:think('train') world:update(1) hero:send('LevelUp') world:update(1) return tostring(hero.bb.level)";
    assert_in_every_lua(&folder, &game, "2");
    let again = folder.pleach(&["export", "--out", "out", "--starter", "lua"]);
    assert!(again.err.contains("host.lua is there already") && folder.read("out/host.lua") == host);
}

#[test]
fn a_starter_queues_those_for_whom_a_thing_has_no_place_and_keeps_count_of_kills() {
    let folder = Folder::new();
    folder.tree("t", action("n", "std/use", json!({ "thing": "anvil", "seconds": 2 })));
    folder.tree(
        "fight",
        with(
            action("n", "std/attack", json!({ "target": "ann", "damage": 100 })),
            json!({ "when": "agent:kills() < 1" }),
        ),
    );
    export(&folder, &["--starter", "lua"]);
    let game = town(&folder)
        + "local order = {}
        function Agent:play(name) if name == 'using' and #order < 3 then order[#order + 1] = self.name .. math.floor(world.time / 2) end end
        hero:think('t') ann:think('t')
        for _ = 1, 80 do world:update(0.1) end
        ann.x, ann.y = hero.x, hero.y
        hero:think('fight')
        for _ = 1, 80 do world:update(0.1) end
        return table.concat(order, ' ') .. ' ' .. hero:kills('ann') .. tostring(ann.alive)";
    assert_in_every_lua(&folder, &game, "hero0 ann1 1false");
}

#[test]
fn in_a_starter_the_dead_give_up_their_seats_and_dialogues_and_count_by_their_kind() {
    let folder = Folder::new();
    folder.tree("t", action("n", "std/use", json!({ "thing": "anvil" })));
    folder.tree(
        "talk",
        action("n", "std/talk_to", json!({ "npc": "ann", "lines": ["So.", "Well.", "Now."] })),
    );
    folder.tree(
        "count",
        action("n", "std/wait_event", json!({ "event": "Killed", "match": { "kind": "ann" } })),
    );
    folder.tree("fight", action("n", "std/attack", json!({ "target": "ann" })));
    export(&folder, &["--starter", "lua"]);
    let game = town(&folder)
        + "function Agent:say() end
        local function run(seconds) for _ = 1, seconds * 10 do world:update(0.1) end end
        ann:think('t') run(8)
        local talk, count = hero:think('talk'), hero:think('count')
        run(1)
        ann:damage(1000, hero)
        local ends = {}
        for _ = 1, 30 do
          world:update(0.1)
          for _, brain in ipairs({ talk, count }) do ends[brain] = ends[brain] or brain.status ~= 'running' and brain.status end
        end
        return table.concat({ ends[talk], ends[count], tostring(library:save().kit.claims), tostring(ann:attack(hero, 1, 99)) }, ' ')";
    assert_in_every_lua(&folder, &game, "failure success nil nil");
}

#[test]
fn the_starter_plays_guards_who_hear_search_and_call() {
    let (folder, _) = export_samples(&["--tree", "stealth/guard", "--tree", "stealth/whistle"]);
    let game = town(&folder)
        + "local said = {}
        function Agent:say(text) if not said[self.name .. text] then said[self.name .. text], said[#said + 1] = true, self.name .. ': ' .. text end end
        function Agent:follow_route() end
        local thief, near, far = world:add('thief', 9, 0), world:add('guard#1', 0, 0), world:add('guard#2', -9, 0)
        near.sight, far.sight = 2, 0
        local round = { args = { round = 'round' } }
        thief:think('stealth/whistle') near:think('stealth/guard', round) far:think('stealth/guard', round)
        for frame = 1, 700 do
          if frame == 2 or frame == 5 then thief:send('Key', { key = 'Q' }) end
          if frame == 8 then thief.y = 90 end
          if frame == 600 then thief.x, thief.y = near.x, near.y + 1 far.x = near.x - 9 end
          world:update(0.05)
        end
        return table.concat(said, '|')";
    let said = "guard#1: Who's there?|guard#1: Only the wind.|guard#1: Intruder! To me!|guard#2: Who's there?";
    assert_in_every_lua(&folder, &game, said);
}

#[test]
fn the_starter_plays_the_arena_with_two_attackers_at_most() {
    let (folder, _) = export_samples(&["--scene", "arena"]);
    let game = town(&folder)
        + "hero.health, hero.max_health = 9999, 9999
        local most, strikers, attack = 0, {}, Agent.attack
        function Agent:attack(...) strikers[self.kind] = attack(self, ...) or strikers[self.kind] return true end
        for index, name in ipairs({ 'archer', 'brute#1', 'brute#2', 'coward' }) do
          local enemy = world:add(name, index, 0)
          enemy:think('arena/' .. enemy.kind)
        end
        for frame = 1, 400 do
          if frame == 200 then world:restore(world:save()) end
          world:update(0.05)
          most = math.max(most, hero:tokens_held('attack'))
        end
        return most .. tostring(strikers.archer and strikers.brute and strikers.coward)";
    assert_in_every_lua(&folder, &game, "2true");
}
