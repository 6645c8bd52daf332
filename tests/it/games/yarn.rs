//! The language of conversations, as `pleach talk` and the Lua runtime play it.

use std::io::Write;
use std::process::{Command, Stdio};

use pleach::analysis::write::quote;
use pleach::explore::rehearsal::Rehearsal;
use serde_json::{Value, json};

use super::{assert_in_every_lua, export};
use crate::support::*;

fn talk(folder: &Folder, args: &[&str], typed: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_pleach"))
        .arg("talk")
        .args(args)
        .current_dir(folder.root())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It may have ended before it has read all.
    let _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// What `pleach talk` does, for the Lua runtime. It follows `BUNDLE` and `TYPED`.
const READER: &str = r#"
local pleach = require("pleach")
local out, changes = {}, {}
local library = pleach.load(pleach.json.decode(BUNDLE), {
  on_change = function(change) changes[#changes + 1] = change end,
  on_error = function(fault) error(tostring(fault)) end,
})
local reader, kit, brain = {}, library:kit(), nil
library:add(reader, "reader")
kit:wait_for_reader(reader)
local function words(saying) return (saying.name and saying.name .. ": " or "") .. saying.text end
local function read_on()
  while true do
    local change = table.remove(changes, 1)
    if not change and not brain then
      out[#out + 1] = "(end)"
      return
    elseif not change then
      kit:go_on(reader)
      library:update(0)
      if brain:tick(0) ~= "running" then brain = nil end
    elseif change.type == "line" then
      out[#out + 1] = words(change)
    elseif change.type == "command" then
      out[#out + 1] = "<<" .. change.text .. ">>"
    elseif change.type == "options" then
      for index, option in ipairs(change.options) do
        out[#out + 1] = "  " .. index .. ". " .. words(option) .. (option.available and "" or " (not available)")
      end
      return
    end
  end
end
for line in TYPED:gmatch("[^\n]+") do
  local order, rest = line:match("^(%S+)%s*(.*)$")
  if order == "start" then
    brain = library:spawn("rehearsal", { agent = reader, world = { hour = 12 }, args = { node = rest } })
    read_on()
  elseif order == "saliency" then
    kit:set_saliency(rest)
  elseif order == "set" then
    library.shared[rest:match("[%w_]+")] = pleach.json.decode(rest:match("=%s*(.*)"))
  else
    assert(kit:answer(reader, tonumber(order)) == (order ~= "0"))
    read_on()
  end
end
return table.concat(out, "\n") .. "\n"
"#;

/// What `pleach talk` prints. Every Lua must print the same.
#[track_caller]
fn read_in_both(folder: &Folder, typed: &str) -> String {
    let done = talk(folder, &[], typed);
    assert_eq!((done.code, done.err.as_str()), (0, ""));
    let game = Folder::with_root(action("a", "std/wait", json!({})));
    export(&game, &[]);
    let bundle = Rehearsal::bundle(&folder.project()).0.to_json();
    let source = format!("local BUNDLE, TYPED = {}, {}{READER}", quote(&bundle), quote(typed));
    assert_in_every_lua(&game, &source, &done.out);
    done.out
}

#[track_caller]
fn assert_reads(yarn: &str, typed: &str, expected: &str) {
    let folder = Folder::new();
    folder.yarn("t", yarn);
    assert_eq!(Vec::from_iter(read_in_both(&folder, typed).lines()).join("|"), expected);
}

#[test]
fn options_nest_and_are_greyed_and_an_empty_line_parts_them() {
    let body = "Ann: Well?\n-> Tea\n    Ann: Milk?\n\n    -> Yes <<if false>>\n    -> No\n        Ann: Black.\n\
                -> Ale <<once>>\n\n-> Locked <<if false>>\nAnn: Bye.";
    assert_reads(
        &yarn_node("A", body),
        "start A\n1\n2\n0\nstart A\n2\n0\nstart A\n",
        "Ann: Well?|  1. Tea|  2. Ale|Ann: Milk?|  1. Yes (not available)|  2. No|Ann: Black.|\
         \x20 1. Locked (not available)|Ann: Bye.|(end)|Ann: Well?|  1. Tea|  2. Ale|  1. Locked (not available)|\
         Ann: Bye.|(end)|Ann: Well?|  1. Tea|  2. Ale (not available)",
    );
}

#[test]
fn expressions_have_yarns_precedence_and_are_shown_alike_in_every_lua() {
    let body = "<<declare $n = 7>><<declare $odd = $n % 2 == 1>>\n<<enum Mood>>\n<<case Calm>>\n<<case Cross>>\n<<endenum>>\n\
        <<set $mood to .Cross>><<set $n /= 2>>\n\
        {$n} {$odd} {true or false and false} {0.1 + 0.2 == 0.3} {1 / 3} {-7 % 3} {2 * -0} {$mood == Mood.Cross}\n\
        {round(2.5)} {round(3.5)} {inc(1.2)} {dec(3)} {decimal(4.25)} {round_places(1.239, 2)} {int(-1.9)}\n\
        {format(\"{0:F1} {0:N0} {0:000}\", 1234.56)} {\"a\" + string(1 + 1)} {number(\"4\") + 1} {bool(\"False\")} {hour()}\n\
        <<camera \"wide shot\" {$n * 2}>>";
    assert_reads(
        &yarn_node("A", body),
        "start A\n",
        "3.5 False False True 0.3333333 -1 0 True|2 4 2 2 0.25 1.24 -1|1234.6 1,235 1235 a2 5 False 12|\
         <<camera \"wide shot\" 7>>|(end)",
    );
}

#[test]
fn detours_return_jumps_unwind_and_visits_are_counted_on_leaving() {
    let yarn = [
        yarn_node(
            "A",
            "<<detour B>>\nback {visited_count(\"B\")} {visited(\"A\")}\n<<detour C>>\nnever",
        ),
        yarn_node("B", "in B\n<<return>>\nnever"),
        yarn_node("C", "<<jump {\"D\"}>>"),
        yarn_node(
            "D",
            "<<once>>\nfirst {visited(\"A\")}\n<<else>>\nagain\n<<endonce>>\n<<stop>>\nnever",
        ),
    ];
    assert_reads(
        &yarn.concat(),
        "start A\nstart D\n",
        "in B|back 1 False|first True|(end)|again|(end)",
    );
}

#[test]
fn each_saliency_picks_as_yarn_spinner_does() {
    let yarn = [
        yarn_node("A\nwhen: always", "plain"),
        yarn_node("A\nwhen: $x", "simple"),
        yarn_node("A\nwhen: $x and not $y", "complex"),
        yarn_node("G", "=> one\n=> two <<once>>\n    more"),
    ];
    let starts =
        |strategy: &str| format!("saliency {strategy}\nset $x = true\n{}", "start A\n".repeat(4));
    let reads = |typed: &str, lines: &str| {
        assert_reads(&yarn.concat(), typed, &(lines.replace(' ', "|(end)|") + "|(end)"))
    };
    reads(&starts("first"), "plain plain plain plain");
    reads(&starts("best"), "complex complex complex complex");
    reads(&starts("best_least_recently_seen"), "complex simple plain complex");
    reads("start G\nstart G\nstart G\n", "two|more one one");
}

#[test]
fn a_quest_in_another_file_brings_its_own_topic() {
    let folder = Folder::new();
    folder.yarn(
        "miller",
        &yarn_node("Miller", "<<topics Miller>>\n-> Bye\n    <<stop>>\n<<jump Miller>>"),
    );
    let topics = [
        yarn_node(
            "Rats\nfor: miller\ntopic: About {$rats} rats\nwhen: once if $rats > 0",
            "Miller: Kill them.",
        ),
        yarn_node("Wheel\nfor: Baker, Miller\ntopic: The wheel?", "<<set $rats = 3>>"),
    ];
    folder.yarn("quests/rats", &topics.concat());
    assert_eq!(
        Vec::from_iter(read_in_both(&folder, "start Miller\n1\n1\n2\n").lines()).join("|"),
        "  1. The wheel?|  2. Bye|  1. About 3 rats|  2. The wheel?|  3. Bye|Miller: Kill them.|  1. The wheel?|  2. Bye|(end)"
    );
}

#[test]
fn plurals_follow_the_language_of_the_file() {
    let line = "[plural value={$n} one=\"% a\" few=\"% b\" many=\"% c\" other=\"% d\"/]";
    let typed = String::from_iter([1, 3, 5, 21].map(|n| format!("set $n = {n}\nstart A\n")));
    let reads = |top: &str, lines: &str| {
        assert_reads(
            &format!("{top}{}", yarn_node("A", line)),
            &typed,
            &(lines.replace(',', "|(end)|") + "|(end)"),
        );
    };
    reads("", "1 a,3 d,5 d,21 d");
    reads("#language:ru\n", "1 a,3 b,5 c,21 a");
}

#[test]
fn a_record_has_the_id_the_tags_and_the_markup_and_a_value_stays_text() {
    let folder = Folder::new();
    let body = "Zoé: Hé [wave size=2]{$name} [b]x[/] [pause/] [laughs] \\[a\\] at 12:30 #angry #line:a1\n\
                -> Farewell. #line:a2\n<<give herb 3 smith>>";
    folder.yarn("t", &yarn_node("A", body));
    let done = talk(&folder, &["--json"], "set $name = \"[i]{x}[/i]\"\nstart A\n1\n");
    let markup = json!([
        { "name": "wave", "position": 3, "length": 12, "properties": { "size": 2 } },
        { "name": "b", "position": 14, "length": 1 },
        { "name": "pause", "position": 16, "length": 0 },
    ]);
    let text = "Hé [i]{x}[/i] x [laughs] [a] at 12:30";
    let option = json!({ "id": "line:a2", "speaker": null, "text": "Farewell.", "available": true, "tags": [] });
    let expected = [
        json!({ "type": "line", "id": "line:a1", "speaker": "Zoé", "text": text, "tags": ["angry"], "markup": markup }),
        json!({ "type": "options", "options": [option] }),
        json!({ "type": "command", "text": "give herb 3 smith" }),
        json!({ "type": "end" }),
    ];
    assert_eq!(Trace::parse(&done.out).0, expected, "{}", done.err);
}

#[test]
fn a_fault_names_its_line_and_the_other_nodes_still_run() {
    let folder = Folder::new();
    folder.script("dialogue/functions", "return { twice = function(n) return 2 * n end }");
    let yarn = [
        yarn_node("Broken", "Paid.\n<<if>>"),
        yarn_node("Circle", "<<jump Circle>>"),
        yarn_node("Deep", "<<detour Deep>>"),
        yarn_node("Zero", "{1 / $none}"),
        yarn_node("Unknown", "{thrice(1)}"),
        yarn_node("Fine", "{twice(21)}"),
    ];
    folder.yarn("t", &yarn.concat());
    let done = talk(
        &folder,
        &[],
        "start Broken\nstart Circle\nstart Deep\nstart Zero\nstart Unknown\nstart Fine\n",
    );
    assert_eq!((done.code, done.out), (1, "(end)\n".repeat(5) + "42\n(end)\n"));
    let errors = Vec::from_iter(done.err.lines().skip(1));
    for (line, cause) in [
        (4, "a value is missing"),
        (8, "circle"),
        (12, "detours"),
        (16, "by zero"),
        (20, "thrice()"),
    ] {
        assert_one(&errors, &[&format!("assets/dialogue/t.yarn:{line}: "), cause]);
    }
}

#[test]
fn wrong_input_is_refused_with_its_line() {
    let folder = Folder::new();
    folder.yarn("t", &yarn_node("Start", "-> A <<if false>>\n-> B"));
    for (typed, cause) in [
        (
            "start Strat\n",
            "line 1 of the input: there is no node \"Strat\"; did you mean \"Start\"?",
        ),
        (
            "start Start\n1\n",
            "line 2 of the input: \"1\" is not the number of an option that is available",
        ),
        ("start Start\n0\n", "line 2 of the input: \"0\" is not"),
        ("saliency worst\n", "it takes first, best"),
        ("3\n", "no conversation is running"),
    ] {
        let done = talk(&folder, &[], typed);
        assert!(done.code == 1 && done.err.contains(cause), "{typed}: {}", done.err);
    }
}

/// Gives what to type for one of Yarn Spinner's test plans, and the lines, options and commands that it expects.
fn read_plan(plan: &str) -> (String, Vec<String>) {
    let mut typed = String::new();
    let mut expected = Vec::new();
    for run in plan.split("\n---") {
        let mut node = "Start";
        let mut picks = String::new();
        for (word, rest) in run.lines().filter_map(|line| line.trim().split_once(':')) {
            let rest = rest.trim();
            match word {
                "line" | "option" | "command" => {
                    expected.extend(rest.split('`').nth(1).map(str::to_owned))
                }
                "select" => picks += &format!("{rest}\n"),
                "node" => node = rest,
                "set" | "saliency" => typed += &format!("{word} {rest}\n"),
                _ => {}
            }
        }
        typed += &format!("start {node}\n{picks}");
    }
    (typed, expected)
}

/// `PLEACH_YARN_PLANS` names a folder of Yarn Spinner's `Tests`, which are not in the repository.
#[test]
#[ignore = "needs Yarn Spinner's test plans"]
fn both_runtimes_play_yarn_spinners_plans() {
    const FUNCTIONS: &str = "return { add_three_operands = function(a, b, c) return a + b + c end, assert = assert,
        dummy_number = function() return 1 end, dummy_bool = function() return true end,
        dummy_string = function() return 'string' end, get_quest_status = function() return 'InProgress' end }";
    let files = walkdir::WalkDir::new(std::env::var("PLEACH_YARN_PLANS").unwrap());
    let paths = files.into_iter().map(|entry| entry.unwrap().into_path());
    let plans =
        Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|end| end == "testplan")));
    assert!(plans.len() >= 30, "{plans:?}");
    for path in plans {
        let folder = Folder::new();
        folder.script("dialogue/functions", FUNCTIONS);
        folder.write("assets/dialogue/t.yarn", std::fs::read(path.with_extension("yarn")).unwrap());
        let plan = std::fs::read_to_string(&path).unwrap();
        let (typed, expected) = read_plan(plan.trim_start_matches('\u{feff}'));
        read_in_both(&folder, &typed);
        let records = Trace::parse(&talk(&folder, &["--json"], &typed).out).0;
        let told = records
            .iter()
            .flat_map(|one| one["options"].as_array().map_or(vec![one], Vec::from_iter));
        let words = |one: &Value| {
            let speaker =
                one["speaker"].as_str().map(|name| format!("{name}:")).unwrap_or_default();
            Some(format!("{speaker}{}", one["text"].as_str()?))
        };
        let tight = |text: String| text.replace(": ", ":");
        let told = Vec::from_iter(told.filter_map(words).map(tight));
        assert_eq!(told, Vec::from_iter(expected.into_iter().map(tight)), "{}", path.display());
    }
}
