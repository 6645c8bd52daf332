//! What is read from Lua without running it, and whom a proof takes in on that account.

use pleach::analysis::{Key, KeyUse, LuaText, Summary};
use pleach::api::{self, Changes};
use pleach::explore::proof::Proof;
use serde_json::{Value, json};

use crate::support::*;

fn keys<'a>(uses: impl Iterator<Item = &'a KeyUse>) -> Vec<&'a str> {
    let word = |usage: &'a KeyUse| match &usage.key {
        Key::Named(name) | Key::Param(name) => name.as_str(),
        Key::Anything => "*",
    };
    uses.map(word).collect()
}

fn summary(source: &str) -> Summary {
    let mut summary = Summary::default();
    summary.add_script(source, &[]);
    summary
}

#[test]
fn reads_and_writes_are_told_apart_and_comments_and_strings_are_neither() {
    let source = "-- bb.no require('no')\nbb.a = bb.b == 'bb.no require(x)'\nbb.c, bb['d'] = 1, 2\n\
                  x = bb.e y = 1 bb.f.g = 1 bb.h, x.y = 1";
    let facts = LuaText::Script(source).facts();
    assert_eq!(keys(facts.bb.reads()), ["b", "e", "f"]);
    assert_eq!(keys(facts.bb.writes()), ["a", "c", "d", "h"]);
    assert_eq!(facts.requires.calls, []);
}

#[test]
fn a_shared_key_is_seen_to_be_written_however_that_is_done() {
    for source in [
        "local s = shared; s.alarm = true",
        "local s; s = other or shared; s['alarm'] = true",
        "x, shared.alarm, y = 1, true, 2",
        "local KEY = 'alarm'; shared[KEY] = true",
        "shared['al' .. 'arm'] = true",
        "rawset(shared, 'alarm', true)",
        "require('lib/set')(shared)",
        "_ENV.shared.alarm = true",
        "_ENV['sha' .. 'red'].alarm = true",
        "local list = shared.alarm; list.inner[1] = true",
        "table.insert(shared.alarm, 1)",
        "for _, value in pairs(shared) do value.on = true end",
        "function broken(",
    ] {
        assert!(summary(source).shared.writes.contains("alarm"), "{source}");
    }
    for source in [
        "if shared.alarm then print(shared.alarm) end",
        "shared.other = shared.alarm + 1",
        "local shared = {}; shared.alarm = true",
        "agent:move_to(shared.alarm) -- shared.alarm = true",
    ] {
        assert!(!summary(source).shared.writes.contains("alarm"), "{source}");
    }
}

#[test]
fn a_call_changes_what_its_method_declares_and_otherwise_anything() {
    for (source, changes) in [
        ("agent:carries('gold'); ('a'):rep(math.floor(2))", Changes::Nothing),
        ("local M = {}; function M:own() end; M:own()", Changes::Nothing),
        ("agent:move_to('well'); self.memory.x = 1", Changes::Receiver),
        ("local at = bb.point or agent; return at.x or at[1]", Changes::Nothing),
        ("world:find('a'):move_to('well')", Changes::Agents),
        ("local hurt = agent.damage; return hurt", Changes::Agents),
        ("local other = bb.foe or {}; pcall(other.heal, other, 1)", Changes::Agents),
        ("world:find('a').bb.gold = 0", Changes::Agents),
        ("bb.foe.marked = true", Changes::Agents),
        ("world.curfew = true", Changes::Anything),
        ("world:set_door('gate', false)", Changes::Anything),
        ("agent:pay(5)", Changes::Anything),
        ("local pay = agent.pay; pay(agent, 5)", Changes::Anything),
        ("bb.foe[params.verb](bb.foe)", Changes::Anything),
    ] {
        assert_eq!(summary(source).calls.changes(), changes, "{source}");
    }
}

#[test]
fn a_name_that_is_put_together_may_be_any_that_begins_so() {
    let may_name = |source| ["miller", "smith"].map(|name| summary(source).may_name(name, &[]));
    assert_eq!(may_name("world:find('mil' .. x)"), [true, false]);
    assert_eq!(may_name("bb.who = ('smith#%d'):format(x)"), [false, true]);
    assert_eq!(may_name("local _, who = x:match('(.)(.+)'); world:find(who)"), [true, true]);
    assert_eq!(may_name("for who in pairs({ smith = 1 }) do world:find(who) end"), [false, true]);
    assert_eq!(may_name("agent:say(x .. '!'); print(x .. y)"), [false, false]);
}

#[test]
fn a_script_of_a_megabyte_is_read_to_its_end_whatever_its_shape() {
    for (head, part) in [
        ("", "function f(a) bb.x = a end f(bb.y) "),
        ("local a, b = shared, 1 ", "a, b = b, a; a.x = a.y "),
        ("x = 1", "+1"),
        ("x = y", ".z"),
    ] {
        let source = format!("{head}{} bb.last = 1", part.repeat((1 << 20) / part.len()));
        let facts = LuaText::Script(&source).facts();
        assert_eq!(keys(facts.bb.writes()).last(), Some(&"last"), "{part}");
    }
    let too_deep = format!("x = {}", "(".repeat(1 << 20));
    assert_eq!(keys(LuaText::Script(&too_deep).facts().shared.writes()), ["*"]);
}

#[test]
fn the_declarations_of_the_api_refer_to_what_there_is() {
    let others = [api::SENT, api::HEARD, api::STATUSES, "options", "query"];
    let kinds = pleach::export::NAME_KINDS.iter().chain(&others);
    let kinds = Vec::from_iter(kinds.copied());
    for entry in api::entries() {
        let Some(written) = entry.parameters else { continue };
        let declared =
            Vec::from_iter(entry.typed_parameters.iter().map(|parameter| parameter.name));
        assert_eq!(declared.join(", "), written, "{}", entry.name);
        assert!(entry.owner.is_empty() || api::method(entry.name) == Some(entry), "{}", entry.name);
        for kind in entry.typed_parameters.iter().filter_map(|parameter| parameter.names) {
            assert!(kinds.contains(&kind), "{}: {kind}", entry.name);
        }
        for event in &entry.raises {
            assert!(api::event(event).is_some(), "{}: {event}", entry.name);
        }
    }
}

/// The report on a scene whose rules break only if the thief's one chance in a million comes up.
fn report_on_thief(deed: &str, more: Value) -> String {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let steal = with(action("steal", "steal", json!({})), json!({ "chance": 1e-6 }));
    folder.tree("steal", parent("sequence", [steal]));
    folder.script("steal", &format!("function enter() {deed}\nend"));
    folder.script("lib/rob", "return function(who) who:remove_item('gold') end");
    folder.script("host", "function Agent:pilfer() world:find('miller'):remove_item('gold') end");
    let scene = json!({
        "agents": [{ "name": "miller", "trees": ["t"], "items": { "gold": 1 } }, { "name": "thief", "trees": ["steal"] }],
        "rules": [{ "agent": "miller", "always": "agent:carries('gold') == 1 and not shared.alarm" }],
    });
    folder.scene(with(scene, more));
    Proof::new(folder.project(), "s").run(&Default::default()).unwrap().to_string()
}

#[test]
fn a_proof_takes_in_an_agent_who_acts_in_a_roundabout_way() {
    for (deed, more) in [
        ("local s = shared; s.alarm = true", json!({})),
        ("bb.x, shared.alarm = 1, true", json!({})),
        (
            "local other = world:find('miller'); local rob = other.remove_item; rob(other, 'gold')",
            json!({}),
        ),
        ("require('lib/rob')(world:find('miller'))", json!({})),
        ("world:find('mil' .. ('LER'):lower()):remove_item('gold')", json!({})),
        (
            "world:find(shared.victim):remove_item('gold')",
            json!({ "shared": { "victim": "miller" } }),
        ),
        ("agent.pilfer(agent)", json!({ "host": "host" })),
    ] {
        let report = report_on_thief(deed, more);
        assert!(report.contains("for thief, a chance of 0.0001% comes up"), "{deed}: {report}");
    }
    let report = report_on_thief(
        "shared.other = 'shared.alarm = true' -- world:find('miller'):remove()",
        json!({}),
    );
    assert!(
        report.contains("Proved.") && report.contains("2 trees that cannot matter"),
        "{report}"
    );
}

#[test]
fn a_file_is_renamed_in_a_script_that_does_not_compile() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder
        .script("s", "local old = require('old') -- require('old')\nfunction enter(")
        .script("old", "return 1");
    let project = folder.project();
    let file = |name| pleach::tree::FileId::script(name);
    let renamed = project.retarget(project.content(&file("s")).unwrap(), &file("old"), Some("new"));
    assert_eq!(
        renamed.unwrap().to_text(),
        "local old = require(\"new\") -- require('old')\nfunction enter("
    );
}
