//! `diff` and `merge`.

use std::process::Command;

use pleach::merge::{diff, merge};
use pleach::tree::{Edit, Node, Preset, Side, Spot, Tree, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

/// `top(a b left(c d) right(e) not(f))`
pub fn base() -> Tree {
    let named = |id: &str, node| with(node, json!({ "id": id, "name": id }));
    let leaf = |id: &str| named(id, action(id, "std/wait", json!({ "seconds": 1 })));
    let children = [
        leaf("a"),
        leaf("b"),
        named("left", parent("sequence", [leaf("c"), leaf("d")])),
        named("right", parent("sequence", [leaf("e")])),
        named("not", parent("invert", [leaf("f")])),
    ];
    Tree::from_json(tree_file(named("top", parent("sequence", children)))).unwrap()
}

/// Steps such as `set a 2; name a x; add n left 0; move a right 9; remove b`.
pub fn after(steps: &str) -> Tree {
    steps.split(';').filter(|step| !step.is_empty()).fold(base(), |tree, step| {
        let words = Vec::from_iter(step.split_whitespace());
        let (id, node) = (words[1].to_owned(), tree.node(words[1]).cloned().unwrap_or_default());
        let to = || match words[2] {
            "root" => Spot::Root,
            "drafts" => Spot::Draft([0, 0]),
            parent => Spot::Child { parent: parent.into(), index: words[3].parse().unwrap() },
        };
        let edit = match words[0] {
            "set" => Edit::Set {
                node: Node {
                    params: [("seconds".into(), Value::Plain(words[2].parse().unwrap()))].into(),
                    ..node
                }
                .into(),
            },
            "name" => Edit::Set { node: Node { name: words[2].into(), ..node }.into() },
            "add" => Edit::Add {
                nodes: vec![Node {
                    id: id.clone(),
                    name: id,
                    ..Vec::from_iter(Preset::all())[0].node()
                }],
                to: to(),
            },
            "move" => Edit::Move { id, to: to() },
            _ => Edit::Remove { ids: [id].into() },
        };
        tree.edited([edit]).unwrap()
    })
}

fn changes(old: &Tree, new: &Tree) -> Vec<String> {
    diff(old, new).iter().map(ToString::to_string).collect()
}

#[test]
fn a_diff_tells_each_kind_of_change_and_ignores_layout() {
    assert_eq!(
        changes(
            &base(),
            &after("add n right 0; add m n 0; remove not; move a left 0; move d left 1; set b 2")
        ),
        [
            "added “n” [n] under “right”, with “m”",
            "removed “not” [not] under “top”, with “f”",
            "moved “a” [a]: it was under “top”, and is under “left”",
            "reordered the children of “left” [left]: now “d”, then “c”",
            "changed “b” [b]: parameter \"seconds\" from 1 to 2",
        ]
    );
    let with_fields = |fields| Tree::from_json(with(base().to_json(), fields)).unwrap();
    assert_eq!(
        changes(
            &base(),
            &with_fields(json!({ "layout": { "offsets": { "a": [9, 9] }, "folded": ["left"] } }))
        ),
        [""; 0]
    );
    assert_eq!(
        changes(&base(), &with_fields(json!({ "loop": true }))),
        ["changed the tree: loop from false to true"]
    );
}

#[test]
fn what_does_not_collide_merges_cleanly() {
    for (ours, theirs, both) in [
        ("set a 2", "set b 3", "set a 2; set b 3"),
        ("set a 2", "name a x", "set a 2; name a x"),
        ("set a 2", "set a 2", "set a 2"),
        ("add n left 1", "add m left 1", "add m left 1; add n left 1"),
        ("move a right 0", "set a 2", "move a right 0; set a 2"),
        ("move left right 0", "add n left 9", "move left right 0; add n left 9"),
        (
            "move b top 0",
            "move not top 3; add n top 1",
            "move b top 0; move not top 3; add n top 2",
        ),
        ("add w top 1; move b w 0", "move b top 9", "add w top 9; move b w 0"),
        ("add w top 1; move b w 0", "add n top 1", "add w top 1; move b w 0; add n top 1"),
        ("move not top 0", "add n top 9", "move not top 0; add n top 9"),
        ("remove left", "remove c; set e 2", "remove left; set e 2"),
        ("move c top 0; remove left", "set c 2", "move c top 0; remove left; set c 2"),
    ] {
        assert_eq!(
            merge(&base(), &after(ours), &after(theirs)).unwrap().write(),
            after(both).write(),
            "{ours} against {theirs}"
        );
    }
    let declaring = |gold| {
        Tree::from_json(with(base().to_json(), json!({ "blackboard": { "gold": gold } }))).unwrap()
    };
    let [old, ours, theirs, both] = [
        json!({}),
        json!({ "default": 1 }),
        json!({ "help": "h" }),
        json!({ "default": 1, "help": "h" }),
    ]
    .map(declaring);
    assert_eq!(merge(&old, &ours, &theirs).unwrap(), both);
}

#[test]
fn a_conflict_keeps_both_sides_and_can_be_settled_either_way() {
    for (ours, theirs, words) in [
        ("set a 2", "set a 3", "parameter \"seconds\" is 2 in ours, and 3 in theirs"),
        ("remove left", "set c 2", "deleted in ours, and changed in theirs"),
        ("add n left 0", "remove left", "changed in ours, and deleted in theirs"),
        ("remove left", "move a left 0", "deleted in ours"),
        ("move a left 0", "move a right 0", "in theirs it stands under node \"right\""),
        ("move left right 0", "move right left 0", "in theirs it stands under node \"left\""),
        ("move a left 0", "move a top 4", "in theirs it stands under node \"top\""),
        ("move a top 4", "move a left 0", "in theirs it stands under node \"left\""),
        ("add v top 1; move b v 0", "add w top 1; move b w 0", "under node \"w\""),
        ("move b top 0", "move a top 3", "reordered in both"),
    ] {
        let merged =
            Tree::read(&merge(&base(), &after(ours), &after(theirs)).unwrap().write()).unwrap();
        assert_one(
            &Vec::from_iter(merged.conflicts.iter().map(|conflict| conflict.words(&merged))),
            &[words],
        );
        for (side, steps) in [(Side::Ours, ours), (Side::Theirs, theirs)] {
            let settled = merged.edited([Edit::Settle { index: 0, side }]).unwrap();
            assert_eq!(settled.write(), after(steps).write(), "{ours} against {theirs}, {side:?}");
        }
    }
}

#[test]
fn a_second_child_of_a_decorator_and_a_second_root_wait_among_the_drafts() {
    for steps in ["remove f; add X not 0", "move top drafts; add X root"] {
        let merged =
            merge(&base(), &after(&steps.replace('X', "n")), &after(&steps.replace('X', "m")))
                .unwrap();
        assert_eq!((merged.conflicts.len(), merged.drafts.last().unwrap().id.as_str()), (1, "m"));
        let settled = merged.edited([Edit::Settle { index: 0, side: Side::Theirs }]).unwrap();
        assert_eq!(settled.spot("m"), merged.spot("n"));
    }
}

#[test]
fn random_edits_merge_into_a_file_that_opens_and_lose_nothing() {
    let edits = || {
        vec((0..5, any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0usize..13), 0..7)
    };
    let outcome = seeded(600).run(&(edits(), edits()), |(ours, theirs)| {
        let [ours, theirs] = [("o", ours), ("t", theirs)].map(|(side, steps)| {
            steps.into_iter().enumerate().fold(
                base(),
                |tree, (number, (kind, first, second, index))| {
                    let nodes = Vec::from_iter(tree.nodes().cloned());
                    let (node, to) = (
                        first.get(&nodes).clone(),
                        Spot::Child { parent: second.get(&nodes).id.clone(), index: index % 3 },
                    );
                    let edit = match kind {
                        0 => Edit::Add {
                            nodes: vec![Node {
                                id: format!("{side}{number}"),
                                ..Vec::from_iter(Preset::all())[index].node()
                            }],
                            to,
                        },
                        1 => Edit::Set {
                            node: Node { note: format!("{side} wrote {number}"), ..node }.into(),
                        },
                        2 if node.id != "top" => Edit::Remove { ids: [node.id].into() },
                        _ => Edit::Move { id: node.id, to },
                    };
                    tree.edited([edit]).unwrap_or(tree)
                },
            )
        });
        prop_assert_eq!(&merge(&base(), &ours, &base()).unwrap(), &ours);
        prop_assert_eq!(&merge(&base(), &base(), &theirs).unwrap(), &theirs);
        prop_assert_eq!(&merge(&base(), &ours, &ours).unwrap(), &ours);
        let text = merge(&base(), &ours, &theirs).unwrap().write();
        let merged = Tree::read(&text).unwrap();
        for node in ours.nodes().chain(theirs.nodes()) {
            let must_stay = base().node(&node.id).is_none()
                || (ours.node(&node.id).is_some() && theirs.node(&node.id).is_some());
            prop_assert!(
                text.contains(&node.note) && (!must_stay || merged.node(&node.id).is_some()),
                "{} is lost",
                node.id
            );
        }
        prop_assert_eq!(
            merged.conflicts.is_empty(),
            merge(&base(), &theirs, &ours).unwrap().conflicts.is_empty()
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn the_commands_take_any_paths_and_an_empty_base() {
    let folder = Folder::new();
    folder
        .write("empty", "")
        .write("ours é", after("add n top 0").write())
        .write("theirs", after("add m left 0").write());
    assert_eq!(folder.pleach(&["merge", "empty", "ours é", "theirs"]).code, 0);
    assert_eq!(folder.read("ours é"), after("add n top 0; add m left 0").write());
    assert_eq!(folder.pleach(&["diff", "theirs", "ours é"]).out, "added “n” [n] under “top”\n");

    let refusal = folder.write("theirs", "{\n,}").pleach(&["merge", "empty", "ours é", "theirs"]);
    assert!(refusal.code == 1 && refusal.err.contains("theirs:2:"), "{}", refusal.err);
}

#[test]
fn nodes_without_ids_that_have_changed_places_are_not_guessed_at() {
    let folder = Folder::new();
    let typed = |leaves: &[(&str, u8)]| {
        tree_file(parent(
            "sequence",
            leaves.iter().map(
                |(script, n)| json!({ "kind": "action", "script": script, "params": { "n": n } }),
            ),
        ))
    };
    folder
        .json("base", &typed(&[("a", 1), ("b", 1)]))
        .json("theirs", &typed(&[("a", 2), ("b", 1)]));
    assert_eq!(
        folder
            .json("ours", &typed(&[("a", 1), ("b", 2)]))
            .pleach(&["merge", "base", "ours", "theirs"])
            .code,
        0
    );
    let refusal = folder
        .json("ours", &typed(&[("b", 1), ("a", 1)]))
        .pleach(&["merge", "base", "ours", "theirs"]);
    assert!(refusal.code == 1 && refusal.err.contains("have no ids"), "{}", refusal.err);
    assert!(folder.read("ours").contains(folder.read("theirs").trim()));
    assert!(Tree::read(&folder.read("ours")).is_err());
}

pub fn git(folder: &Folder, args: &[&str]) -> bool {
    let settings = [
        "user.name=Pleach",
        "user.email=pleach@example.invalid",
        "commit.gpgsign=false",
        "core.hooksPath=none",
    ];
    let mut git = Command::new("git");
    git.current_dir(folder.root())
        .args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(args);
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").output().unwrap().status.success()
}

pub fn commit(folder: &Folder, tree: &Tree) {
    folder.write("trees/t.json", tree.write());
    assert!(git(folder, &["add", "trees"]) && git(folder, &["commit", "-m", "Edit"]));
}

#[test]
fn git_merges_with_the_two_lines_that_the_manual_gives() {
    let (manual, folder) =
        (std::fs::read_to_string(repository().join("docs/git.md")).unwrap(), Folder::new());
    let (driver, attributes) = ("pleach merge %O %A %B", "trees/**/*.json merge=pleach");
    assert!(
        manual.contains(&format!("git config merge.pleach.driver \"{driver}\""))
            && manual.contains(attributes)
    );
    let driver = driver.replace("pleach", &format!("'{}'", env!("CARGO_BIN_EXE_pleach")));
    assert!(
        git(&folder, &["init", "-b", "main"])
            && git(&folder, &["config", "merge.pleach.driver", &driver])
    );
    commit(folder.write(".gitattributes", attributes), &base());
    for (branch, steps) in
        [("clean", "add m top 0; name a x"), ("clash", "set a 3"), ("ours", "add n top 0; set a 2")]
    {
        assert!(git(&folder, &["checkout", "-b", branch, "main"]));
        commit(&folder, &after(steps));
    }
    assert!(git(&folder, &["merge", "--no-edit", "clean"]));
    assert_eq!(
        folder.read("trees/t.json"),
        after("add m top 0; add n top 0; name a x; set a 2").write()
    );
    assert!(!git(&folder, &["merge", "--no-edit", "clash"]));
    assert_one(
        &folder.problems(),
        &["Error", "node \"x\"", "merge conflict", "2 in ours, and 3 in theirs"],
    );
    assert_eq!(folder.pleach(&["export", "--out", "out"]).code, 1);
}

#[test]
fn a_conflict_that_each_side_settled_its_own_way_is_a_conflict_again() {
    use pleach::tree::{Edit, Side, Tree};
    let leaf = |id: &str, seconds: u8| action(id, "std/wait", json!({ "seconds": seconds }));
    let group = |id: &str, children: Vec<serde_json::Value>| {
        with(parent("sequence", children), json!({ "id": id }))
    };
    let tree = |children| Tree::from_json(tree_file(group("r", children))).unwrap();
    let row = |ids: &str| tree(ids.chars().map(|id| leaf(&id.to_string(), 1)).collect());
    let under = |place: usize| {
        let own = |index: usize| Vec::from_iter((index == place).then(|| leaf("a", 1)));
        tree(
            ["x", "y", "z"].into_iter().zip(0..).map(|(id, index)| group(id, own(index))).collect(),
        )
    };
    for [base, ours, theirs] in [
        [1, 2, 3].map(|seconds| tree(vec![leaf("a", seconds)])),
        [row("ab"), row("b"), tree(vec![leaf("a", 2), leaf("b", 1)])],
        ["abc", "bac", "acb"].map(row),
        [0, 1, 2].map(under),
        ["a:1 b:2", "a:O b:2", "a:T b:2"].map(dialogue),
        ["a:1 b:2", "b:2", "a:T b:2"].map(dialogue),
        ["one two", "ours two", "theirs two"].map(dialogue),
        ["a:1 b:2 c:3", "b:2 a:1 c:3", "a:1 c:3 b:2"].map(dialogue),
    ] {
        // What git takes for the ancestor after a criss-cross.
        let made_up = pleach::merge::merge(&base, &ours, &theirs).unwrap();
        let settled = |side| made_up.edited(vec![Edit::Settle { index: 0, side }]).unwrap();
        let conflicts = |a, b| {
            pleach::merge::merge(&made_up, &settled(a), &settled(b)).unwrap().conflicts.len()
        };
        let (ours, theirs) = (Side::Ours, Side::Theirs);
        assert_eq!(
            [
                conflicts(ours, theirs),
                conflicts(theirs, ours),
                conflicts(ours, ours),
                conflicts(theirs, theirs)
            ],
            [1, 1, 0, 0],
            "{:?}",
            made_up.conflicts
        );
    }
}

/// A tree of one node, which has these fields.
fn node_with(fields: serde_json::Value) -> Tree {
    Tree::from_json(tree_file(with(action("t", "std/talk_to", json!({})), fields))).unwrap()
}

/// `a:Hello b:Bye`, as lines with ids. A line without a colon is bare words.
fn dialogue(lines: &str) -> Tree {
    let line = |words: &str| match words.split_once(':') {
        Some((id, text)) => json!({ "id": id, "text": text }),
        None => json!(words),
    };
    node_with(json!({ "params": { "lines": Vec::from_iter(lines.split(' ').map(line)) } }))
}

fn settled(merged: &Tree, side: Side) -> Tree {
    let edits = vec![Edit::Settle { index: 0, side }; merged.conflicts.len()];
    Tree::read(&merged.write()).unwrap().edited(edits).unwrap()
}

#[test]
fn every_line_that_is_not_in_conflict_survives_either_choice() {
    for (base, ours, theirs, conflicts, kept, taken) in [
        ("a:1 b:2 c:3", "a:O b:2 c:O", "a:1 b:T c:T", 1, "a:O b:T c:O", "a:O b:T c:T"),
        ("a:1 b:2 c:3", "a:O c:3", "a:1 b:T c:3 d:T", 1, "a:O c:3 d:T", "a:O b:T c:3 d:T"),
        ("a:1 b:2 c:3", "a:1 b:O c:O", "a:T c:3", 1, "a:T b:O c:O", "a:T c:O"),
        ("a:1 b:2 c:3", "b:2 a:O c:3", "a:1 c:T b:2", 1, "b:2 a:O c:T", "a:O c:T b:2"),
        ("a:1 b:2 c:3", "b:O a:1 c:3", "a:1 c:3 b:T", 2, "b:O a:1 c:3", "a:1 c:3 b:T"),
        ("one two three", "ONE two ours", "one TWO theirs", 1, "ONE TWO ours", "ONE TWO theirs"),
        ("one two", "new one! two", "one two!", 0, "new one! two!", "new one! two!"),
        ("x y x", "y x", "x y z", 0, "y z", "y z"),
    ] {
        let merged = merge(&dialogue(base), &dialogue(ours), &dialogue(theirs)).unwrap();
        assert_eq!(merged.conflicts.len(), conflicts, "{ours} against {theirs}");
        assert_eq!(settled(&merged, Side::Ours).write(), dialogue(kept).write());
        assert_eq!(settled(&merged, Side::Theirs).write(), dialogue(taken).write());
    }
}

#[test]
fn each_line_in_conflict_is_settled_by_itself_and_later_edits_stay() {
    let [base, ours, theirs] = ["a:1 b:2", "a:O b:O", "a:T b:T"].map(dialogue);
    let merged = merge(&base, &ours, &theirs).unwrap();
    assert_eq!(
        merged.conflicts[1].words(&merged),
        "item 2 of parameter \"lines\" is \"O\" in ours, and \"T\" in theirs"
    );
    let edited = Tree { conflicts: merged.conflicts, ..dialogue("n:new a:O b:O") };
    let choices = [Side::Ours, Side::Theirs].map(|side| Edit::Settle { index: 0, side });
    assert_eq!(edited.edited(choices).unwrap(), dialogue("n:new a:O b:T"));
}

#[test]
fn the_parts_of_a_line_a_transition_a_table_and_a_note_merge_apart() {
    let lines = |lines| json!({ "params": { "lines": lines } });
    let written_back = pleach::tree::Line::list(pleach::tree::Line::all_in(&json!("Hi")));
    let id = &written_back[0]["id"];
    for versions in [
        [
            json!([{ "id": "a", "text": "Hi" }]),
            json!([{ "id": "a", "text": "Hello" }]),
            json!([{ "id": "a", "text": "Hi", "who": "me" }]),
            json!([{ "id": "a", "text": "Hello", "who": "me" }]),
        ]
        .map(lines),
        [
            json!("Hi"),
            json!([{ "id": id, "text": "Hi" }, { "id": "b", "text": "Bye" }]),
            json!("Hello"),
            json!([{ "id": id, "text": "Hello" }, { "id": "b", "text": "Bye" }]),
        ]
        .map(lines),
        [
            json!([{ "to": "a", "when": "p" }, { "to": "a", "when": "q" }]),
            json!([{ "to": "b", "when": "q" }]),
            json!([{ "to": "a", "when": "p" }, { "to": "a", "when": "r" }]),
            json!([{ "to": "b", "when": "r" }]),
        ]
        .map(|ways| json!({ "next": ways })),
        [[1, 1], [2, 1], [1, 3], [2, 3]]
            .map(|[a, b]| json!({ "params": { "data": { "a": a, "b": b } } })),
        ["a\nb\nc", "A\nb\nc", "a\nb\nC\nd", "A\nb\nC\nd"].map(|note| json!({ "note": note })),
    ] {
        let [base, ours, theirs, both] = versions.map(node_with);
        assert_eq!(merge(&base, &ours, &theirs).unwrap(), both);
    }
}

#[test]
fn what_cannot_be_joined_is_a_conflict() {
    let target = |at| json!({ "params": { "target": at } });
    for versions in [
        [json!([1, 1]), json!([2, 1]), json!([1, 3])].map(target),
        [[1, 1], [2, 1], [1, 3]].map(|[x, y]| target(json!({ "x": x, "y": y }))),
        [json!({}), target(json!(["inn"])), target(json!(["home"]))],
        ["a", "b", "c"].map(|to| json!({ "next": [{ "to": to, "on": "success" }] })),
        ["a\nb", "a\nB", "a\nb!"].map(|note| json!({ "note": note })),
    ] {
        let [base, ours, theirs] = versions.map(node_with);
        let merged = merge(&base, &ours, &theirs).unwrap();
        assert_eq!([Side::Ours, Side::Theirs].map(|side| settled(&merged, side)), [ours, theirs]);
    }
}

#[test]
fn random_rewordings_all_survive_unless_both_touch_one_line() {
    let mut dice = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        // Each side keeps a line, rewords it, or deletes it. The first is never deleted.
        let fates =
            Vec::from_iter((0..6).map(|line| [(); 2].map(|()| dice.usize(..2 + line.min(1)))));
        let version = |choose: &dyn Fn([usize; 2]) -> Option<usize>| {
            let lines = fates.iter().enumerate().filter_map(|(line, fate)| {
                let text = match choose(*fate).map(|side| (side, fate[side])) {
                    Some((_, 2)) => return None,
                    Some((side, 1)) => ["!", "?"][side],
                    _ => "",
                };
                let words = ["apple", "brick", "cloud", "dunes", "elfin", "frost"][line];
                Some(if round % 2 == 0 {
                    format!("{line}:{words}{text}")
                } else {
                    format!("{words}{text}")
                })
            });
            dialogue(&Vec::from_iter(lines).join(" "))
        };
        let [base, ours, theirs] = [None, Some(0), Some(1)].map(|side| version(&|_| side));
        let merged = merge(&base, &ours, &theirs).unwrap();
        for (index, side) in [Side::Ours, Side::Theirs].into_iter().enumerate() {
            let wanted = version(&|fate| Some(if fate[index] == 0 { 1 - index } else { index }));
            assert_eq!(settled(&merged, side).write(), wanted.write(), "{fates:?}");
        }
    }
}

#[test]
fn a_side_that_cannot_be_read_shows_in_the_file() {
    let theirs = after("name b THEIRS").write();
    for (theirs, words) in [
        (theirs.replace("\"version\": 3", "\"version\": 9"), "update Pleach"),
        (theirs.replace("\"THEIRS\"", "THEIRS"), "not valid JSON"),
        (format!("{}", after("name b THEIRS").to_json()).replace("}]}", "}]"), "merge conflict"),
    ] {
        let folder = Folder::new();
        folder.write("base", base().write()).write("theirs", theirs);
        folder.write("trees/t.json", after("name e OURS").write());
        assert_eq!(folder.pleach(&["merge", "base", "trees/t.json", "theirs"]).code, 1);
        let text = folder.read("trees/t.json");
        assert!(text.contains("OURS") && text.contains("THEIRS"), "{text}");
        assert_one(&folder.problems(), &["Error", words]);
    }
}

#[test]
fn a_merge_that_fails_leaves_a_file_that_is_no_tree_alone() {
    let folder = Folder::new();
    folder.write("base", base().write()).write("notes.txt", "mine").write("ours", base().write());
    assert_eq!(folder.pleach(&["merge", "base", "notes.txt", "base"]).code, 1);
    assert_eq!(folder.pleach(&["merge", "base", "ours", "mistyped"]).code, 1);
    assert_eq!(
        [folder.read("notes.txt"), folder.read("ours")],
        ["mine".to_owned(), base().write()]
    );
}

#[test]
fn a_state_takes_over_from_the_states_that_either_side_has_deleted() {
    let heir_of = |gone: &[&str]| {
        let state = with(
            action("a", "std/wait", serde_json::json!({})),
            serde_json::json!({ "was": gone }),
        );
        Tree::from_json(tree_file(parent("states", [state]))).unwrap()
    };
    let merged = merge(&heir_of(&[]), &heir_of(&["b"]), &heir_of(&["c"])).unwrap();
    assert_eq!(merged.node("a").unwrap().was, ["b", "c"]);
    assert_eq!(merged.conflicts, []);
}
