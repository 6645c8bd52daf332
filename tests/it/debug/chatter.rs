//! Leaving a conversation's chatter out of a proof changes no verdict, and no line that it names can be heard.

use std::collections::BTreeSet;

use pleach::explore::proof::{Outcome, Proof, Report};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const TESTS: [&str; 6] =
    ["if $a", "if not $a", "if $b", "once", "if visited(\"Other\")", "if carries(\"gold\") > 0"];
const DEEDS: [&str; 8] = [
    "<<set $a = true>>",
    "<<set $a = false>>",
    "<<set $b = $a>>",
    "<<set $cursed = true>>",
    "<<give gold 1 smith>>",
    "<<quest_end job>>",
    "<<quest_end job>>",
    "<<stop>>",
];

#[derive(Clone, Debug)]
enum Statement {
    Line,
    Deed(&'static str),
    /// To the other node, by a jump or a detour.
    Leave(&'static str),
    If(&'static str, Vec<Statement>, Vec<Statement>),
    /// Options or a group of lines, by the arrow that begins each.
    Branches(&'static str, Vec<(Option<&'static str>, Vec<Statement>)>),
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let test = || prop::sample::select(&TESTS[..]);
    let simple = prop_oneof![
        3 => Just(Statement::Line),
        6 => prop::sample::select(&DEEDS[..]).prop_map(Statement::Deed),
        1 => prop::sample::select(&["jump", "detour"][..]).prop_map(Statement::Leave),
    ];
    let statement = simple.prop_recursive(2, 8, 2, move |inner| {
        let block = || prop::collection::vec(inner.clone(), 0..3);
        let branches = prop::collection::vec((prop::option::of(test()), block()), 2..4);
        let arrow = prop::sample::select(&["->", "->", "=>"][..]);
        prop_oneof![
            (test(), block(), block()).prop_map(|(test, yes, no)| Statement::If(test, yes, no)),
            (arrow, branches).prop_map(|(arrow, branches)| Statement::Branches(arrow, branches)),
        ]
    });
    prop::collection::vec(statement, 1..4)
}

/// `other` is the title that it may go on to. With none, it stays where it is.
fn write(statements: &[Statement], depth: usize, other: Option<&str>, lines: &mut Vec<String>) {
    let indent = "    ".repeat(depth);
    for statement in statements {
        match statement {
            Statement::Line => lines.push(format!("{indent}Smith: Words.")),
            Statement::Deed(deed) => lines.push(format!("{indent}{deed}")),
            Statement::Leave(how) => {
                lines.extend(other.map(|title| format!("{indent}<<{how} {title}>>")))
            }
            Statement::If(test, yes, no) => {
                lines.push(format!("{indent}<<{test}>>"));
                write(yes, depth + 1, other, lines);
                lines.push(format!("{indent}<<else>>"));
                write(no, depth + 1, other, lines);
                lines.push(format!(
                    "{indent}<<end{}>>",
                    if *test == "once" { "once" } else { "if" }
                ));
            }
            Statement::Branches(arrow, branches) => {
                for (test, block) in branches {
                    let test = test.map(|test| format!(" <<{test}>>")).unwrap_or_default();
                    lines.push(format!("{indent}{arrow} Words {}.{test}", lines.len()));
                    write(block, depth + 1, other, lines);
                }
                lines.push(format!("{indent}Smith: So."));
            }
        }
    }
}

fn yarn(first: &[Statement], second: &[Statement], is_hub: bool) -> String {
    let mut smith =
        Vec::from_iter(["$a", "$b", "$cursed"].map(|name| format!("<<declare {name} = false>>")));
    write(first, 0, Some("Other"), &mut smith);
    smith.extend(is_hub.then(|| "-> More.\n    <<jump Smith>>\n-> Bye.".to_owned()));
    let mut other = vec!["Smith: Well.".to_owned()];
    write(second, 0, None, &mut other);
    yarn_node("Smith", &smith.join("\n")) + &yarn_node("Other", &other.join("\n"))
}

fn prove(yarn: &str, rule: &serde_json::Value, skips_chatter: bool) -> Report {
    let folder = Folder::new();
    let hero = json!({ "name": "hero", "player": true, "at": [0.5, 0.5], "items": { "gold": 1 } });
    let smith = json!({ "name": "smith", "at": [1.5, 0.5], "dialogue": "Smith" });
    folder
        .yarn("smith", yarn)
        .scene(json!({ "version": 3, "agents": [hero, smith], "rules": [rule] }));
    let mut proof = Proof { situations: 4000, ..Proof::new(folder.project(), "s") };
    proof.reductions.skips_chatter = skips_chatter;
    proof.run(&Default::default()).unwrap()
}

#[test]
fn skipping_chatter_changes_no_verdict() {
    let rules =
        [json!({ "agent": "hero", "quest": "job" }), json!({ "always": "not shared.cursed" })];
    let seen = std::cell::RefCell::new(BTreeSet::new());
    let cases = (statements(), statements(), any::<bool>(), 0..rules.len());
    let count = std::env::var("PLEACH_CONVERSATIONS").map_or(40, |count| count.parse().unwrap());
    let outcome = seeded(count).run(&cases, |(first, second, is_hub, rule)| {
        let yarn = yarn(&first, &second, is_hub);
        let whole = prove(&yarn, &rules[rule], false);
        let usual = prove(&yarn, &rules[rule], true);
        if whole.outcome() != Outcome::NotProved {
            prop_assert_eq!(usual.outcome(), whole.outcome(), "{}\n{}\n{}", yarn, usual, whole);
            seen.borrow_mut().insert((rule, usual.outcome()));
        }
        let is_unreached = |line| whole.has_open_lines || whole.unreached.contains(line);
        prop_assert!(usual.unreached.iter().all(is_unreached), "{}\n{}\n{}", yarn, usual, whole);
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(seen.into_inner().len(), 4, "each rule is proved in some cases, and broken in some");
}
