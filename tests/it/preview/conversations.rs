//! Conversations in a scene: in Yarn, and drawn in trees.

use std::cell::RefCell;
use std::rc::Rc;

use pleach::Change;
use pleach::explore::{Input, Playthrough};
use serde_json::{Value, json};

use crate::support::*;

/// A playthrough, with the lines, options, answers and items that the kit tells of.
struct Game {
    play: Playthrough,
    told: Rc<RefCell<Vec<String>>>,
}

impl Game {
    fn of(folder: &Folder) -> Self {
        let game = Self {
            play: Playthrough::new(&folder.project(), "s", 1).unwrap(),
            told: Rc::default(),
        };
        let told = game.told.clone();
        game.play.simulation.library.on_change(move |change| {
            told.borrow_mut().extend(match change {
                Change::Line { saying, .. } | Change::Bark { saying, .. } => Some(format!(
                    "{}: {}",
                    saying.speaker.as_deref().unwrap_or_default(),
                    saying.text
                )),
                Change::Options { options, .. } => {
                    let open = options.iter().filter(|option| option.available);
                    Some(format!("{:?}", Vec::from_iter(open.map(|option| &option.text))))
                }
                Change::Answer { saying, .. } => Some(format!("> {}", saying.text)),
                Change::Item { agent, item, count, .. } => {
                    Some(format!("{agent} has {count} {item}"))
                }
                Change::Command { text, .. } => Some(format!("<<{text}>>")),
                _ => None,
            });
        });
        game
    }

    fn meet(&mut self, name: &str) -> &mut Self {
        self.play.simulation.interact_with(name);
        self
    }

    /// What was told since this was last asked.
    #[track_caller]
    fn run(&mut self, ticks: u64) -> String {
        Trace::more(&mut self.play, ticks).prints();
        self.told.take().join("|")
    }
}

fn person(name: &str, x: f64, more: Value) -> Value {
    with(json!({ "name": name, "at": [x, 0.5] }), more)
}

/// The hero stands beside the smith, whose dialogue is `Smith`.
fn smithy(yarn: &str, more: &[Value]) -> Folder {
    let folder = Folder::new();
    let hero = person(
        "hero",
        0.5,
        json!({ "player": true, "items": { "herb": 3 }, "bb": { "level": 2 } }),
    );
    let agents = [&[hero, person("smith", 1.5, json!({ "dialogue": "Smith" }))], more].concat();
    folder
        .yarn("smith", yarn)
        .scene(json!({ "version": 3, "agents": agents, "places": { "well": [9.5, 0.5] } }));
    folder
}

const TRADE: &str = "SMITH: Level {bb(\"level\")}?\n-> Sell <<if carries(\"herb\") > 3>>\n-> Trade <<if carries(\"herb\") >= 2>>\n    \
    <<give herb 2 smith>>\n    <<wait 0.5>>\n    <<take item=gold count={2 + 3}>>\n    <<set $trades += 1>>\n<<shake>>\nSmith: {carries(\"gold\")} gold.";
const TRADED: &str = "smith: Level 2?|[\"Trade\"]|> Trade|hero has 1 herb|smith has 2 herb|hero has 5 gold|<<shake>>|smith: 5 gold.";

#[test]
fn meeting_someone_begins_his_dialogue_whose_commands_are_run_for_the_player() {
    let folder = smithy(&yarn_node("Smith", TRADE), &[]);
    assert_eq!(folder.problems(), [""; 0]);
    let mut game = Game::of(&folder);
    assert_eq!(game.run(2), "");
    assert_eq!(game.meet("smith").run(150), TRADED);
    assert_eq!(game.play.simulation.shared_blackboard()["trades"], 1);
    assert_eq!(game.play.world().dialogues, []);
}

#[test]
fn a_save_at_any_tick_goes_on_at_its_line_and_pays_once() {
    let folder = smithy(&yarn_node("Smith", TRADE), &[]);
    for tick in 1..75 {
        let script = format!(
            "load_scene('s') run(0.1) interact('smith') run({}) save_and_load() run(9)
             expect(carries('hero', 'gold', 5)) expect(carries('hero', 'herb', 1))
             expect(count(hears('hero', 'DialogFinish')) == 1, 'ended once')",
            f64::from(tick) * 0.05
        );
        folder.write(&format!("assets/playtests/p{tick}.lua"), script);
        let mut game = Game::of(&folder);
        game.run(2);
        let before = game.meet("smith").run(tick as u64);
        game.play.input(Input::SaveAndRestore).unwrap();
        let after = game.run(150);
        assert_eq!(
            [before, after].join("|").trim_matches('|'),
            TRADED,
            "brains restored after {tick} ticks"
        );
    }
    let done = folder.pleach(&["test"]);
    assert_eq!(done.code, 0, "{}{}", done.out, done.err);
}

#[test]
fn a_failed_command_breaks_the_conversation_off() {
    let folder = smithy(&yarn_node("Smith", "<<give herb 9>>\n<<take gold 5>>"), &[]);
    let mut game = Game::of(&folder);
    game.run(2);
    let trace = Trace::more(&mut game.meet("smith").play, 20);
    let finish = trace.0.iter().find(|record| record["event"] == "DialogFinish").unwrap();
    assert_eq!(finish["data"]["cause"], "assets/dialogue/smith.yarn:3: <<give herb 9>> has failed");
    assert_eq!((game.run(50), game.play.world().dialogues.len()), (String::new(), 0));
}

#[test]
fn a_command_may_walk_and_a_tree_may_talk_inside_a_conversation() {
    let folder =
        smithy(&yarn_node("Smith", "<<run aside Psst>>\n<<move_to well>>\nSmith: There."), &[]);
    let aside =
        action("a", "std/talk_to", json!({ "npc": "smith", "lines": { "expr": "args.words" } }));
    folder.json("trees/aside.json", &with(tree_file(aside), json!({ "args": { "words": {} } })));
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(game.meet("smith").run(200), "smith: Psst|smith: There.");
    assert!(game.play.world()[pleach::nav::BodyId(0)].at.x > 9.0);
}

#[test]
fn a_tree_converses_and_barks_and_both_ask_about_the_player() {
    let yarn = [
        yarn_node("Smith", ""),
        yarn_node("Toll", "Guard: Halt.\n<<give herb 1 guard>>"),
        yarn_node("Cry", "{carries(\"herb\")} left!"),
    ];
    let folder = smithy(&yarn.concat(), &[person("guard", 20.5, json!({ "trees": ["t"] }))]);
    let toll = action("a", "std/converse", json!({ "with": "hero", "node": "Toll" }));
    folder.tree("t", parent("sequence", [toll, action("b", "std/bark", json!({ "node": "Cry" }))]));
    let mut game = Game::of(&folder);
    assert_eq!(game.run(50), "guard: Halt.|hero has 2 herb|guard has 1 herb|: 2 left!");
    let world = game.play.world();
    assert_eq!(world.agents[2].bubble.as_ref().map(|(words, _)| &**words), Some("2 left!"));
    assert_eq!(world.dialogues, []);
}

#[test]
fn a_thing_has_a_dialogue_too() {
    let folder = Folder::new();
    let things = json!({ "sign": { "at": [1.5, 0.5], "dialogue": "Sign" } });
    folder.scene(json!({ "version": 3, "agents": [person("hero", 0.5, json!({ "player": true }))], "things": things }));
    folder.yarn("t", &yarn_node("Sign", "Keep out.\n-> Fine"));
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(game.meet("sign").run(50), ": Keep out.|[\"Fine\"]|> Fine");
}

#[test]
fn an_edit_reaches_a_running_conversation_at_its_line() {
    let folder = smithy(
        &yarn_node("Smith", "<<declare $price = 3>>\nOne. #line:a\nTwo. #line:b\nThree."),
        &[],
    );
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(game.meet("smith").run(45), ": One.|: Two.");
    folder.yarn(
        "smith",
        &yarn_node(
            "Smith",
            "<<declare $price = 4>>\nNew.\nOne. #line:a\nDeux. #line:b\nIt is {$price}.",
        ),
    );
    game.play.reload(&folder.project()).unwrap();
    assert_eq!(game.run(100), ": Deux.|: It is 4.");
}

#[test]
fn a_playtest_reads_lines_and_answers_a_conversation_that_another_has_begun() {
    let body = "A voice. #line:voice\n-> Bribe <<if carries(\"gold\") > 0>>\n-> Wait\n-> Run #line:run\n    <<set $ran = true>>";
    let guard = person("guard", 5.5, json!({ "trees": ["t"] }));
    let folder = smithy(&(yarn_node("Smith", "") + &yarn_node("Toll", body)), &[guard]);
    folder.tree("t", action("a", "std/converse", json!({ "with": "hero", "node": "Toll" })));
    let opening = "load_scene('s') hold_answers() run_until(reads('hero', 'line:voice'), 1) \
        run_until(offered('hero', 'Wait'), 5) expect(offered('hero', 'Bribe', false)) expect_not(offered('hero', 'Bribe'))";
    folder.write(
        "assets/playtests/a.lua",
        format!("{opening} answer('hero', 'line:run') run(1) expect(shares('ran', true))"),
    );
    folder.write("assets/playtests/b.lua", format!("{opening} answer('hero', 'Bribe')"));
    let done = folder.pleach(&["test"]);
    assert!(
        done.out.contains("1 passed, 1 failed") && done.out.contains("that is greyed out"),
        "{}",
        done.out
    );
}

fn talk(npc: &str, line: &str) -> Value {
    json!({ "kind": "action", "script": "std/talk_to", "params": { "npc": npc, "lines": [line] } })
}

fn on_meeting(npc: &str, then: impl IntoIterator<Item = Value>) -> Value {
    let wait =
        json!({ "kind": "action", "script": "std/wait_interact", "params": { "with": npc } });
    parent("sequence", [wait].into_iter().chain(then))
}

fn hero_with(folder: &Folder, trees: &[&str], more: &[Value]) {
    let hero =
        person("hero", 0.5, json!({ "player": true, "trees": trees, "items": { "gold": 30 } }));
    folder.scene(json!({ "version": 3, "agents": ([&[hero], more].concat()) }));
}

#[test]
fn one_conversation_ends_before_the_next_begins() {
    let folder = Folder::new();
    folder.tree("a", on_meeting("smith", [talk("smith", "A1"), talk("smith", "A2")]));
    folder.tree("b", on_meeting("smith", [talk("smith", "B1"), talk("smith", "B2")]));
    folder.yarn("t", &yarn_node("Smith", "Smith: Y1\nSmith: Y2"));
    hero_with(&folder, &["a", "b"], &[person("smith", 1.5, json!({ "dialogue": "Smith" }))]);
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(game.meet("smith").run(250).replace("smith: ", ""), "A1|A2|B1|B2|Y1|Y2");
}

#[test]
fn somebody_who_talks_in_a_circle_lets_others_in_and_whoever_walks_off_loses_his_turn() {
    let folder = Folder::new();
    folder.tree("gossip", parent("repeat", [talk("widow", "Again")]));
    folder.tree("a", on_meeting("smith", [talk("smith", "Yes?")]));
    let others =
        [person("smith", 1.5, json!({ "trees": ["gossip"] })), person("widow", 2.5, json!({}))];
    hero_with(&folder, &["a"], &others);
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(game.meet("smith").run(70), "smith: Yes?|widow: Again");

    let mut game = Game::of(&folder);
    game.run(2);
    game.meet("smith").run(2);
    game.play.simulation.walk_players_to(pleach::nav::Point::new(0.5, 9.5));
    assert!(!game.run(200).contains("Yes?"));
}

#[test]
fn drawn_answers_are_worked_out_as_they_are_shown() {
    let folder = Folder::new();
    let ask = |answers: Value| {
        let params = json!({ "npc": "smith", "lines": ["Well?"] });
        on_meeting(
            "smith",
            [
                json!({ "kind": "choice", "script": "std/ask", "params": params, "children": answers }),
            ],
        )
    };
    let pay = |words: &str| {
        let guard = json!({ "option": words, "when": "agent:carries('gold') >= 30" });
        with(action(words, "std/give", json!({ "item": "gold", "count": 30 })), guard)
    };
    folder.tree("a", ask(json!([pay("Pay")])));
    folder.tree("b", ask(json!([pay("Buy"), { "kind": "sequence", "option": "Bye", "children": [talk("smith", "Bye")] }])));
    hero_with(&folder, &["a", "b"], &[person("smith", 1.5, json!({}))]);
    let mut game = Game::of(&folder);
    game.run(2);
    assert_eq!(
        game.meet("smith").run(150),
        "smith: Well?|[\"Pay\"]|> Pay|hero has 0 gold|smith: Well?|[\"Bye\"]|> Bye|smith: Bye"
    );
}

fn read_at_own_pace(game: &mut Game) {
    let event = "WaitForReader".to_owned();
    game.play.input(Input::Send { agent: "hero".into(), event, data: true.into() }).unwrap();
}

#[test]
fn lines_wait_for_their_reader_but_not_for_a_stand_in() {
    let folder = smithy(&yarn_node("Smith", "Smith: One.\nSmith: Two.\nSmith: Three."), &[]);
    let mut game = Game::of(&folder);
    read_at_own_pace(&mut game);
    assert_eq!(game.meet("smith").run(200), "smith: One.");
    assert_eq!(game.meet("").run(200), "smith: Two.");
    game.play.input(Input::StandIn(true)).unwrap();
    assert_eq!(game.run(40), "smith: Three.");
}

#[test]
fn a_scene_can_stop_its_clock_while_the_player_talks() {
    let folder = Folder::new();
    folder.yarn("d", &yarn_node("Smith", "Smith: Wait.\n<<wait_until 9>>\nSmith: Done."));
    folder.scene(json!({
        "clock": { "stops_for_talk": true },
        "events": [{ "time": "08:30", "set": { "bell": true } }],
        "agents": [
            person("hero", 0.5, json!({ "player": true })),
            person("smith", 1.5, json!({ "dialogue": "Smith" })),
        ],
    }));
    let mut game = Game::of(&folder);
    read_at_own_pace(&mut game);
    let state = |game: &Game| {
        (game.play.clock().to_string(), game.play.simulation.shared_blackboard()["bell"] == true)
    };
    assert_eq!(game.meet("smith").run(500), "smith: Wait.");
    assert_eq!(state(&game), ("Day 1 08:00".to_owned(), false));
    assert_eq!(game.meet("").run(500), "smith: Done.");
    assert_eq!(state(&game), ("Day 1 09:00".to_owned(), true));
    game.meet("").run(204);
    assert_eq!(state(&game).0, "Day 1 10:00");
}

#[test]
fn the_log_has_lines_answers_commands_and_causes_and_none_of_the_workings() {
    let body = "Smith: Hello.\nA bell rings.\n-> Hi.\n<<shake 2>>\n<<give gold 9 smith>>";
    let folder = smithy(&yarn_node("Smith", body), &[]);
    let mut play =
        Playthrough::replay(&pleach::explore::Run::new(folder.project(), "s", 1)).unwrap();
    play.simulation.interact_with("smith");
    let mut log = pleach::debug::Log::default();
    for _ in 0..100 {
        play.step().unwrap();
        for record in play.take_records() {
            log.add(&record);
        }
    }
    let lines = log.lines().filter(|line| !line.text.contains("interacts"));
    let lines = lines.map(|line| format!("{} {}", line.agent.as_deref().unwrap(), line.text));
    let wanted = [
        "smith is approached by hero",
        "smith says “Hello.”",
        "hero reads “A bell rings.”",
        "hero answers “Hi.”",
        "hero tells the game <<shake 2>>",
        "hero has a conversation broken off: assets/dialogue/smith.yarn:7: <<give gold 9 smith>> has failed",
    ];
    assert_eq!(Vec::from_iter(lines), wanted);
}
