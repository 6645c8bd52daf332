//! No control leaves its pane, or covers another in the toolbar.

use std::collections::BTreeSet;

use egui_kittest::Node;
use serde_json::json;

use super::*;
use crate::support::{action, parent, repository, tree_file, with, yarn_node};

const SIZES: [[f32; 2]; 2] = [[1280.0, 720.0], [1920.0, 1080.0]];
const MARGIN: f32 = 5.0;
const PANES: usize = 23;

fn label_of(node: &Node) -> Option<String> {
    let own = node.accesskit_node();
    own.label().or(node.value()).filter(|_| own.role() != Role::TextRun && own.has_bounds())
}

/// Those of a table are left out, since it has a scroll bar of its own.
fn descendants<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let mut all = Vec::new();
    for child in node.children().filter(|child| child.accesskit_node().role() != Role::Table) {
        all.extend(descendants(&child));
        all.push(child);
    }
    all
}

impl Window {
    /// Panes scroll up and down, so only their sides count. Text is scrolled sideways too, and cut off by its field.
    fn strays(&self, seen: &mut BTreeSet<String>) -> Vec<String> {
        let mut strays = Vec::new();
        for pane in self.0.query_all(by().role(Role::Pane)) {
            let Some(name) = pane.accesskit_node().description() else { continue };
            let sides = pane.rect().x_range().expand(MARGIN);
            for control in descendants(&pane) {
                let is_text = control.accesskit_node().role() == Role::MultilineTextInput;
                let Some(label) = label_of(&control).filter(|_| !is_text) else { continue };
                let rect = control.rect();
                if rect.is_positive() && (rect.left() < sides.min || rect.right() > sides.max) {
                    strays.push(format!("{name}: {label:.50}"));
                }
            }
            seen.insert(name);
        }
        strays
    }

    fn toolbar_overlaps(&self) -> Vec<String> {
        let foot = self.rect("Tree pane").top();
        let controls =
            self.0.query_all(by()).filter_map(|node| Some((label_of(&node)?, node.rect())));
        let controls =
            Vec::from_iter(controls.filter(|(_, rect)| {
                rect.is_positive() && rect.top() >= 0.0 && rect.bottom() < foot
            }));
        let mut overlaps = Vec::new();
        for (place, (label, rect)) in controls.iter().enumerate() {
            let covered =
                controls[..place].iter().filter(|(_, other)| other.shrink(1.0).intersects(*rect));
            overlaps
                .extend(covered.map(|(other, _)| format!("the toolbar: {label} covers {other}")));
        }
        overlaps
    }

    /// Brings each pane of each workspace to the front.
    fn tour(&mut self, seen: &mut BTreeSet<String>) -> Vec<String> {
        let mut strays = Vec::new();
        for workspace in [Key::Num1, Key::Num2, Key::Num3, Key::Num4] {
            self.key(Key::Escape).press(CTRL, workspace);
            strays.extend(self.toolbar_overlaps());
            let mut tabs = self.texts();
            tabs.retain(|text| text.ends_with(" pane") && text.split(' ').count() == 2);
            for tab in tabs.iter().rev() {
                self.0.get_by_label(tab).click_accesskit();
                strays.extend(self.settle().strays(seen));
            }
        }
        strays
    }
}

/// `prepare` opens a scene and a tree, and selects something in them.
fn assert_nothing_strays(folder: &Path, prepare: impl Fn(&mut Window)) {
    let mut strays = BTreeSet::new();
    for size in SIZES {
        let mut window = Window::of_size(folder, size);
        prepare(&mut window);
        for _theme in 0..2 {
            let mut seen = BTreeSet::new();
            strays.extend(window.tour(&mut seen));
            assert_eq!(seen.len(), PANES, "{seen:?}");
            window.key(Key::Escape).command("light or dark");
        }
        window.press(CTRL, Key::Num2).key(Key::F4);
        let handles = window.texts().into_iter().filter(|text| text.starts_with("Handle "));
        for handle in Vec::from_iter(handles.take(6)) {
            strays.extend(window.click(&handle).strays(&mut BTreeSet::new()));
        }
        strays.extend(window.key(Key::Escape).strays(&mut BTreeSet::new()));
    }
    assert!(strays.is_empty(), "{strays:#?}");
}

#[test]
fn no_control_leaves_its_pane_in_the_arena() {
    assert_nothing_strays(repository(), |window| {
        window
            .open_file("arena", "scene")
            .ticks(12)
            .open_file("arena/base", "tree")
            .go_to("Attack");
    });
}

#[test]
fn no_control_leaves_its_pane_in_the_hamlet() {
    assert_nothing_strays(repository(), |window| {
        window.open_file("hamlet", "scene").open_file("hamlet/people", "dialogue");
        window.ticks(12).open_file("hamlet/flour", "tree").key(Key::ArrowRight);
    });
}

#[test]
fn no_control_leaves_its_pane_with_very_long_names() {
    let long = |stem: &str| format!("{stem}{}", "_of_the_northern_marches".repeat(4));
    let line = "Three sacks of the finest flour, and mind that the miller does not cheat you, for he will if he can. ";
    let (tree, key, script) = (long("tree"), long("key"), long("script"));
    let talk = action(
        "talk",
        "std/talk_to",
        json!({ "target": long("friend"), "lines": [line.repeat(2)] }),
    );
    let test = format!("bb.{key} < 5 and not heard({:?})", long("Event"));
    let steps = [
        with(
            action("own", &script, json!({ long("param"): long("value") })),
            json!({ "name": long("Own") }),
        ),
        action("quest", "std/quest_stage", json!({ "quest": long("quest"), "stage": line })),
        action("give", "std/give", json!({ "item": long("item") })),
        with(talk, json!({ "name": long("Talk"), "when": test, "note": line })),
    ];
    let entry = with(
        parent("sequence", steps),
        json!({ "name": long("Entry"), "hours": ["00:00", "23:00"] }),
    );
    let root = with(parent("schedule", [entry]), json!({ "name": long("Day") }));
    let declared = json!({ "blackboard": { &key: { "default": 1 } }, "args": { long("arg"): { "default": line } } });
    let agents = json!([
        { "name": long("agent"), "trees": [tree], "at": [1.5, 1.5], "bb": { long("other"): line } },
        { "name": long("friend"), "at": [2.5, 1.5], "player": true },
    ]);
    let rules = json!([{ "name": line, "always": format!("shared.{key} == nil") }]);
    let folder = Folder::new();
    folder
        .json(&format!("trees/{tree}.json"), &with(tree_file(root), declared))
        .script(&script, &format!("function enter() print({line:?}) return 'success' end"))
        .yarn(&long("talk"), &yarn_node(&long("Node"), &format!("{}: {line}\n-> {line}", long("friend"))))
        .write(&format!("assets/playtests/{}.lua", long("playtest")), format!("error({line:?})"))
        .json(
            &format!("assets/scenes/{}.json", long("scene")),
            &json!({ "format": "pleach-scene", "version": 3, "agents": agents, "rules": rules, "places": { long("place"): [4.5, 4.5] } }),
        );
    assert_nothing_strays(folder.root(), |window| {
        window
            .command("prove the")
            .click("Prove scene")
            .sees("Proved")
            .command("sweep many")
            .fill("The last seed", "2");
        window.click("Sweep scene").sees("2 runs");
        window.press(CTRL, Key::T).sees("1 failed").press(CTRL, Key::Num2).ticks(6);
        window
            .open_file(&long("talk"), "dialogue")
            .open_file(&script, "script")
            .open_file(&tree, "tree")
            .go_to("Talk_of");
    });
}
