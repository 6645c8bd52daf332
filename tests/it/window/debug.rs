//! Time travel, breakpoints, playtests and sweeps.

use eframe::egui::{Key, Modifiers};
use serde_json::json;

use super::{CTRL, Window};
use crate::support::*;

const COUNT: &str = "local function bigger(n)
  local step = 1
  return n + step
end
function update()
  bb.n = bigger(bb.n)
  if bb.n == 12 then agent:send('Bell', { loud = true }) end
  if bb.n == 15 then error('too many') end
end";

/// Agent `a` counts ticks, unless he is rich. He is selected, and has run one tick.
fn counting() -> (Folder, Window) {
    let rich = with(
        action("rich", "std/wait", json!({ "seconds": 9 })),
        json!({ "name": "Idle", "when": "bb.n > 99" }),
    );
    let count = with(action("count", "count", json!({})), json!({ "name": "Count" }));
    let folder =
        Folder::with_root(with(parent("selector", [rich, count]), json!({ "mode": "priority" })));
    folder.script("count", COUNT).scene(json!({ "clock": { "day_seconds": 1 }, "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "bb": { "n": 1 } }] }));
    folder.write(
        "assets/playtests/early.lua",
        "load_scene('s', 2)\nrun(0.35)\nexpect(has('a', 'n', 8))",
    );
    let mut window = Window::open(folder.root());
    window.key(Key::F6).sees("Bar Count of a");
    (folder, window)
}

impl Window {
    pub fn ticks(&mut self, count: usize) -> &mut Self {
        (0..count).fold(self, |window, _| window.key(Key::F6))
    }
}

#[test]
fn dragging_the_timeline_shows_the_past_with_its_reasons_writers_and_plots() {
    let (_folder, mut window) = counting();
    window.ticks(9).sees("n is 10");
    let ruler = window.rect("Timeline ruler");
    window
        .drag(ruler.center(), ruler.lerp_inside([4.2 / 20.0, 0.5]))
        .sees("n is 4")
        .sees("“Count”, in update");
    window.press(Modifiers::SHIFT, Key::F6).sees("n is 3");
    window.click("Node Idle").sees("“n is above 99” was false: n was 1");
    window.click("The next step").sees("Count: its script's update ran");
    window.click("Plot n on the timeline").sees("Plot of n");
}

#[test]
fn an_edit_in_the_past_is_replayed_and_its_first_difference_marked() {
    let (folder, mut window) = counting();
    window.ticks(2).click("Log pane").fill("Console", "bb.n = 50").ticks(6).sees("n is 56");
    window.click("Timeline pane").press(Modifiers::SHIFT, Key::F6);
    folder.script("count", &COUNT.replace("step = 1", "step = n < 52 and 1 or 10"));
    window.click("Node Count").key(Key::Enter).sees("n < 52").click("Timeline pane");
    window
        .click("Save, and replay the run up to here")
        .sees("First differs at tick 6")
        .sees("n is 82");

    window.command("Save this run").key(Key::Enter).command("Start again");
    window.command("Open a run").key(Key::Enter).sees("n is 82");
}

#[test]
fn the_run_pauses_at_a_change_an_event_and_an_error() {
    let (_folder, mut window) = counting();
    window.click("Breakpoints pane").fill("New key", "n").fill_lua("Only if", "value == 7");
    window.fill("New event", "Bell").click("Any script error");
    window.key(Key::F5).sees("Paused: a has n = 7, where it had 6");
    window.key(Key::F5).sees("Paused: a heard Bell").sees("n is 13");
    window.key(Key::F5).sees("Paused: a had an error").sees("n is 15");
}

#[test]
fn the_run_pauses_at_a_nodes_exit_and_entry() {
    let (_folder, mut window) = counting();
    window
        .click("Node Count")
        .press(Modifiers::SHIFT, Key::F9)
        .key(Key::F5)
        .sees("Paused: a ended “Count”: failure");
    window
        .click("Node Count")
        .key(Key::F9)
        .press(CTRL, Key::R)
        .key(Key::F5)
        .sees("Paused: a entered “Count”");
}

#[test]
fn a_line_breakpoint_shows_the_stack_and_locals_and_steps() {
    let (_folder, mut window) = counting();
    window
        .click("Node Count")
        .key(Key::Enter)
        .click("Pause at line 6")
        .key(Key::F5)
        .sees("a is at line 6 of count")
        .sees("agent = {\"name\":\"a\",\"x\":0.5");
    window.key(Key::F11).sees("a is at line 2 of count").sees("count:2 bigger").sees("count:6");
    window.key(Key::F10).sees("a is at line 3 of count").sees("step = 1");
    window.press(Modifiers::SHIFT, Key::F11).sees("a is at line 7 of count");
    window.key(Key::F5).sees("a is at line 6 of count");
}

#[test]
fn the_console_answers_as_the_agent_and_the_profile_counts_calls() {
    let (_folder, mut window) = counting();
    window
        .click("Log pane")
        .fill("Console", "agent.name .. bb.n * 77")
        .sees("a77")
        .key(Key::Escape);
    window
        .click("Profile pane")
        .click("Measure while the scene plays")
        .ticks(7)
        .sees("Count · t")
        .sees("       7");
}

#[test]
fn a_failed_playtest_opens_its_run_at_that_tick() {
    let (_folder, mut window) = counting();
    window.press(CTRL, Key::T).sees("0 passed, 1 failed").sees("Line 3: expected");
    window.click("Open this run at tick 7").sees("n is 7").sees("Timeline ruler");
}

#[test]
fn a_sweep_shows_its_findings_and_heat_map_and_opens_a_seed() {
    let (_folder, mut window) = counting();
    window
        .click("Sweep pane")
        .click("Sweep s")
        .sees("200 of 200 runs; seed 1, tick 15")
        .sees("never ran");
    window.click("Open seed 1").sees("n is 15");
}

/// The hero hits for 5 to 15 in each tick, and the ogre, who has 100 health, for 10.
fn duel() -> (Folder, Window) {
    let folder = Folder::new();
    let declared = json!({ "version": 3, "args": { "foe": { "type": "string", "choices": ["hero", "ogre"] }, "luck": { "default": 0 } } });
    folder.json("trees/t.json", &with(tree_file(action("hit", "hit", json!({}))), declared));
    folder.script("hit", "function update() local foe = world:find(args.foe) if foe then foe:damage(10 + math.random(-args.luck, args.luck)) end end");
    let agents = json!([
        { "name": "hero", "trees": ["t"], "at": [0.5, 0.5], "args": { "foe": "ogre", "luck": 5 } },
        { "name": "ogre", "trees": ["t"], "at": [2.5, 0.5], "args": { "foe": "hero" } },
    ]);
    folder.scene(json!({ "version": 3, "clock": { "in_seconds": true }, "agents": agents }));
    let mut window = Window::of_size(folder.root(), [1600.0, 1000.0]);
    window.command("Sweep many seeds");
    (folder, window)
}

#[test]
fn a_designer_finds_a_win_rate_from_lists_and_opens_a_run_from_its_point() {
    let (folder, mut window) = duel();
    window.click("The last seed").press(CTRL, Key::A).enter("30");
    window
        .click("Vary a number")
        .click("The numbers of hero")
        .click("health (100)")
        .sees("50, 75, 100, 125, 150");
    window
        .click("Measure")
        .click("Who won")
        .click("hero beats ogre")
        .sees("hero or ogre is wiped out");
    window.click("Sweep s").sees("150 runs of up to 240 s");
    window
        .sees("At hero.health = 50: 0% (0% to 11.4%)")
        .sees("At hero.health = 150: 100% (88.6% to 100%)");

    let dot = window.rect("At hero.health = 50").center() + eframe::egui::vec2(18.0, 0.0);
    window.click_at(dot, Modifiers::NONE).sees("This run has its own version").sees("0.30 s");

    window.click("The rate to aim for").press(CTRL, Key::A).enter("60").click("Sweep closer");
    window.sees("Before, at hero.health = 100").sees("THE SWEEP BEFORE").click("Use ");
    let scene = window.saved_json(&folder, "assets/scenes/s.json");
    assert!((90.0..115.0).contains(&scene["agents"][0]["health"].as_f64().unwrap()), "{scene}");
    assert!(scene["until"].is_string() && scene["measures"]["hero beats ogre"].is_string());
}

#[test]
fn a_sweeps_tables_are_sorted_by_their_headings_and_list_the_runs_of_a_row() {
    let (_folder, mut window) = duel();
    window.click("The last seed").press(CTRL, Key::A).enter("3");
    window.click("Vary a number").click("The numbers of ogre").click("health (100)");
    window.click("Measure").click("Damage").click("damage to ogre").click("Sweep s");
    let is_descending = |window: &Window| {
        window.rect("List the runs of 125").top() < window.rect("List the runs of 75").top()
    };
    assert!(!is_descending(window.click("Sort by ogre.health")));
    assert!(is_descending(window.click("Sort by ogre.health")));
    window.click("List the runs of 50").sees("Runs with ogre.health = 50");
    window.click("Open the run of seed 2").sees("This run has its own version");
}

#[test]
fn an_arguments_choices_are_typed_in_its_tree_and_offered_as_a_list() {
    let folder = Folder::new();
    let declared = json!({ "args": { "role": { "type": "string" } } });
    folder.json("trees/t.json", &with(tree_file(action("n", "std/wait", json!({}))), declared));
    folder.scene(json!({}));
    let mut window = Window::open(folder.root());
    window.fill("Choices", "archer, brute").click("Default").click("brute");
    let role = json!({ "type": "string", "default": "brute", "choices": ["archer", "brute"] });
    assert_eq!(window.saved_json(&folder, "trees/t.json")["args"]["role"], role);
    window.key(Key::F4).click("a").click("role").sees("brute (default)").click("archer");
    let scene = window.saved_json(&folder, "assets/scenes/s.json");
    assert_eq!(scene["agents"][0]["args"]["role"], "archer");
}

#[test]
fn a_subtree_shows_the_use_that_the_designer_stepped_into() {
    let call = |name, least| json!({ "id": name, "name": name, "kind": "subtree", "tree": "buy", "args": { "least": least } });
    let folder = Folder::with_root(parent("parallel", [call("Dear", 9), call("Cheap", 1)]));
    let pay = with(
        action("pay", "std/wait", json!({ "seconds": 9 })),
        json!({ "name": "Pay", "when": "args.least < 3" }),
    );
    folder.json(
        "trees/buy.json",
        &with(tree_file(pay), json!({ "args": { "least": { "default": 0 } } })),
    );
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5] }] }));
    let mut window = Window::open(folder.root());
    window.ticks(1).click("Node Dear").key(Key::Enter).sees("Node Pay, skipped");
    window.key(Key::Escape).click("Node Cheap").key(Key::Enter).sees("Node Pay, running");
}

#[test]
fn an_agent_that_is_selected_after_the_fact_shows_its_results_and_why_knows_whose_tree_it_is() {
    let step = |name: &str, seconds: f64| {
        with(action(name, "std/wait", json!({ "seconds": seconds })), json!({ "name": name }))
    };
    let folder = Folder::with_root(parent("sequence", [step("First", 0.05), step("Second", 99.0)]));
    let agent = |name: &str, trees: &[&str], x: f64| json!({ "name": name, "trees": trees, "at": [x, 0.5] });
    folder.scene(json!({ "agents": [agent("a", &["t"], 0.5), agent("b", &["t"], 4.5), agent("c", &[], 8.5)] }));
    let mut window = Window::open(folder.root());
    window
        .click("Agent a")
        .click("Node Second")
        .key(Key::F9)
        .key(Key::F5)
        .sees("Paused: a entered");
    window.click("Agent b").sees("Node First, success").sees("Node Second, running");
    window.click("Agent c").click("Node First").sees("does not run this tree");
}

#[test]
fn rules_are_picked_from_lists_proved_and_pause_the_preview() {
    let pay = || action("", "std/notify_server", json!({ "message": "Reward" }));
    let again = crate::support::with(pay(), json!({ "id": "again", "chance": 0.001 }));
    let folder = Folder::with_root(crate::support::parent(
        "sequence",
        [crate::support::with(pay(), json!({ "id": "pay" })), again],
    ));
    let mut window = Window::open(folder.root());
    window
        .command("scene settings")
        .click("Add a rule")
        .click("The server is told something only so often")
        .enter("Reward");
    window
        .click("Add a rule")
        .click("Something is always true")
        .click("Add a test to Always")
        .enter("the hour");
    let rules = window.saved_json(&folder, "assets/scenes/s.json")["rules"].take();
    assert_eq!(rules[1], json!({ "agent": "a", "always": "world.hour >= 1" }));

    folder.scene(json!({ "rules": [{ "agent": "a", "notifies": "Reward" }, { "name": "Early", "always": "world.tick < 30" }] }));
    window
        .sees("Reloaded assets/scenes/s.json")
        .key(Key::F5)
        .sees("Paused: the rule “Early” is broken")
        .sees("tick 30");
    folder.scene(json!({ "rules": [{ "agent": "a", "notifies": "Reward" }] }));
    window
        .sees("tick 0")
        .command("prove")
        .click("Prove s")
        .sees("1 fault found")
        .sees("a chance of 0.1% comes up");
    window.click("Open this story").sees("tick 1").click("Log pane").sees("Reward was told 2×");
    window.command("prove").click("Keep it as a playtest");
    let playtest = folder.read("assets/playtests/s played 1.lua");
    assert!(playtest.starts_with("-- At Day 1") && playtest.contains("decide(1, 0)"), "{playtest}");
    assert!(folder.pleach(&["test"]).out.contains("Reward was told 2×"));
}

#[test]
fn a_playtest_of_a_run_repeats_what_the_console_did() {
    let (folder, mut window) = counting();
    window.click("Log pane").fill("Console", "agent:journal('flour', 'done')").key(Key::Escape);
    window.ticks(2).command("make a playtest");
    let playtest = folder.read("assets/playtests/s played 1.lua");
    assert!(
        playtest.contains("console(") && playtest.contains("\"flour\", \"done\""),
        "{playtest}"
    );
    assert_eq!(folder.pleach(&["test", "s played 1"]).code, 0);
}

#[test]
fn a_plot_goes_when_its_scene_does() {
    let (folder, mut window) = counting();
    folder.write(
        "assets/scenes/other.json",
        r#"{ "format": "pleach-scene", "version": 3, "agents": [{ "name": "b" }] }"#,
    );
    window.click("Plot n on the timeline").sees("Plot of n").sees("other");
    assert!(!window.open_file("other", "scene").ticks(2).shows("Plot of n"));
}
