//! The kit in games that have agents of their own.

use pleach::{Library, QuestStatus, Spawn};

use super::*;

const LOAD: &str =
    "local library = require('pleach').load(require('bundle'), { on_error = error }) ";

fn earner() -> Folder {
    let steps = [
        action("pay", "std/take", json!({ "item": "gold", "count": 2 })),
        action(
            "begin",
            "std/quest_stage",
            json!({ "quest": "q", "title": "Toil", "stage": "Work" }),
        ),
        parent(
            "parallel",
            ["Z", "A"].map(|text| {
                let params = json!({ "quest": "q", "text": text, "event": text, "count": 2 });
                action(text, "std/objective", params)
            }),
        ),
    ];
    Folder::with_root(parent("sequence", steps))
}

#[test]
fn a_game_lists_items_and_objectives_in_order_and_hears_of_each_change() {
    let folder = earner();
    let library = Library::load(&export(&folder, &[])).unwrap();
    let kinds = Lines::default();
    let mut write = kinds.writer();
    library.on_change(move |change| {
        write(serde_json::to_value(change).unwrap()["type"].as_str().unwrap())
    });
    library.on_message(|message| panic!("{message:?}"));
    let agent = mlua::Value::Table(library.lua().create_table().unwrap());
    let mut brain = library.spawn("t", Spawn::new().agent(agent).name("ann")).unwrap();
    brain.tick(1.0).unwrap();
    brain.send("A", mlua::Nil).unwrap();
    brain.tick(1.0).unwrap();

    assert_eq!(library.kit().items("ann").unwrap(), [("gold".to_owned(), 2)].into());
    let journal = library.kit().journal("ann").unwrap();
    let objectives =
        journal[0].objectives.iter().map(|objective| (&*objective.text, objective.have));
    assert_eq!((journal[0].status, &*journal[0].title), (QuestStatus::Active, "Toil"));
    assert_eq!(Vec::from_iter(objectives), [("Z", 0), ("A", 1)]);
    assert_eq!(kinds.text(), "item\nquest\nobjective\nobjective\nobjective\n");

    let game = "local kinds = {}
        function library.on_change(change) kinds[#kinds + 1] = change.type .. '\\n' end
        local brain = library:spawn('t', { agent = {}, name = 'ann' })
        brain:tick(1) brain:send('A') brain:tick(1)
        local objectives = library:kit():journal('ann')[1].objectives
        return table.concat(kinds) .. library:kit():items('ann')[1].count .. objectives[1].text .. objectives[2].have";
    assert_in_every_lua(&folder, &format!("{LOAD}{game}"), &(kinds.text() + "2Z1"));
}

#[test]
fn a_host_with_any_method_of_a_group_keeps_that_group_and_gets_the_others() {
    let folder = earner();
    let library = Library::load(&export(&folder, &[])).unwrap();
    let own = "{ add_item = function(self, _, count) self.purse = count end }";
    let agent: mlua::Table = library.lua().load(own).eval().unwrap();
    let spawn = Spawn::new().agent(mlua::Value::Table(agent.clone())).name("ann");
    library.spawn("t", spawn).unwrap().tick(1.0).unwrap();
    assert_eq!(agent.get::<u32>("purse").unwrap(), 2);
    assert!(agent.get::<mlua::Value>("carries").unwrap().is_nil());
    assert!(library.kit().items("ann").unwrap().is_empty());
    assert_eq!(library.kit().journal("ann").unwrap().len(), 1);

    let game = format!(
        "{LOAD} local ann = {own} library:spawn('t', {{ agent = ann, name = 'ann' }}):tick(1)
        return ann.purse .. tostring(ann.carries) .. #library:kit():items('ann') .. #library:kit():journal('ann')"
    );
    assert_in_every_lua(&folder, &game, "2nil01");
}

#[test]
fn a_bundle_that_does_not_use_the_kit_leaves_agents_as_they_are() {
    let folder = guard();
    let library = Library::load(&export(&folder, &[])).unwrap();
    let agent = library.lua().create_table().unwrap();
    let spawn = Spawn::new().agent(mlua::Value::Table(agent.clone())).name("ann");
    let _brain = library.spawn("t", spawn).unwrap();
    library.update(1.0).unwrap();
    assert!(agent.metatable().is_none() && !library.save().unwrap().to_json().contains("kit"));

    let game = "local ann = {} local brain = library:spawn('t', { agent = ann, name = 'ann' })
        library:update(1)
        return tostring(getmetatable(ann)) .. tostring(library:save().kit) .. brain.status";
    assert_in_every_lua(&folder, &format!("{LOAD}{game}"), "nilnilrunning");
}

#[test]
fn an_objective_that_is_broken_off_keeps_its_count() {
    let count = json!({ "quest": "q", "text": "Ring", "event": "Bell", "count": 3 });
    let pause =
        with(action("pause", "std/wait", json!({ "seconds": 9 })), json!({ "when": "bb.pause" }));
    let root = parent("selector", [pause, action("n", "std/objective", count)]);
    let root = with(root, json!({ "mode": "priority", "interrupt": true }));
    let folder = Folder::with_root(parent("repeat", [root]));
    let playtest = "load_scene('s') run(0.1) send('a', 'Bell') run(0.1) send('a', 'Bell') run(0.1)
        set('a', 'pause', true) run(1) set('a', 'pause', false) run(10)
        expect_count(enters('a', 'n'), 2) expect(objective('a', 'q', 2))";
    let done = folder.write("assets/playtests/p.lua", playtest).pleach(&["test"]);
    assert_eq!(done.code, 0, "{}", done.out);
}

#[test]
fn a_line_that_waits_for_its_reader_is_broken_off_when_the_other_is_removed() {
    let folder =
        Folder::with_root(action("n", "std/talk_to", json!({ "npc": "b", "lines": "Well?" })));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"] }, { "name": "b" }] }));
    export(&folder, &[]);
    let game = "local other = { name = 'b' }
        library:add(other, 'b')
        local brain = library:spawn('t', { agent = { name = 'a' }, name = 'a', world = { find = function() return other end } })
        library:kit():wait_for_reader('a')
        local function run() for _ = 1, 5 do brain:tick(1) library:update(1) end return tostring(library:kit():is_talking('a')) end
        local before = run()
        library:remove(other)
        return before .. ' ' .. run()";
    assert_in_every_lua(&folder, &format!("{LOAD}{game}"), "true false");
}

#[test]
fn an_agent_whose_class_inherits_from_anothers_gets_the_kit_and_keeps_what_he_inherits() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script(
        "s",
        "function enter() agent:add_item('herb', 2) agent:cancel() agent:talk_to(agent, 'Hm') end",
    );
    export(&folder, &[]);
    for order in ["Npc, Guard, Npc", "Guard, Npc, Guard"] {
        let game = format!(
            "{LOAD} local Npc, found = {{}}, ''
            Npc.__index = Npc
            function Npc:cancel() found = found .. 'c' end
            local Guard = setmetatable({{}}, Npc)
            Guard.__index = Guard
            for number, class in ipairs({{ {order} }}) do
              library:spawn('t', {{ agent = setmetatable({{}}, class), name = 'a' .. number }}):tick(1)
              found = found .. library:kit():carries('a' .. number, 'herb')
            end
            return found"
        );
        assert_in_every_lua(&folder, &game, "c2c2c2");
    }
}
