//! Every key that the manual names is typed, and does what the manual says.

use std::collections::BTreeSet;

use serde_json::json;

use super::big_trees::{named, wait};
use super::*;
use crate::support::{action, parent, repository};

struct Typist {
    window: Window,
    typed: BTreeSet<String>,
}

/// Such as `Ctrl+Shift+F`, `F5` or `X`.
fn parse(keys: &str) -> Option<(Modifiers, Key)> {
    let mut parts = keys.rsplit('+');
    let key = Key::from_name(parts.next()?)?;
    let modifiers = parts.try_fold(Modifiers::NONE, |held, part| match part {
        "Ctrl" => Some(held | CTRL | Modifiers::CTRL),
        "Shift" => Some(held | Modifiers::SHIFT),
        "Alt" => Some(held | Modifiers::ALT),
        _ => None,
    });
    Some((modifiers?, key))
}

/// Those with a modifier and the function keys on any page, and the letters and digits of the editor's tables.
fn keys_of_the_manual() -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for entry in repository().join("docs").read_dir().unwrap().flatten() {
        let Ok(page) = std::fs::read_to_string(entry.path()) else { continue };
        for line in page.lines() {
            let has_plain_keys = entry.file_name() == "editor.md" && line.starts_with('|');
            let words = line.split(|letter: char| !letter.is_alphanumeric() && letter != '+');
            keys.extend(words.map(str::to_owned).filter(|word| {
                let is_plain =
                    word.len() == 1 && word != "A" && word != "+" && *word == word.to_uppercase();
                let is_special = word.len() > 1 && (word.contains('+') || word.starts_with('F'));
                (is_special || (is_plain && has_plain_keys)) && parse(word).is_some()
            }));
        }
    }
    keys
}

impl Typist {
    /// `keys` are parted by spaces.
    fn keys(&mut self, keys: &str) -> &mut Window {
        for one in keys.split(' ') {
            let (modifiers, key) = parse(one).unwrap();
            self.window.press(modifiers, key);
            self.typed.insert(one.to_owned());
        }
        &mut self.window
    }

    #[track_caller]
    fn opens(&mut self, keys: &str, words: &str) {
        assert!(!self.window.shows(words), "{words} is there before {keys}");
        self.keys(keys).sees(words).key(Key::Escape);
    }

    fn edit_tree(&mut self, folder: &Folder) {
        let steps = [
            ("Right Right Space", "wait", "Top(A std/wait B)"),
            ("F2", "C", "Top(A C B)"),
            ("Alt+Down", "", "Top(A B C)"),
            ("Alt+Up", "", "Top(A C B)"),
            ("W", "sequence", "Top(A sequence(C) B)"),
            ("K", "parallel", "Top(A parallel(C) B)"),
            ("Shift+Space", "say", "Top(A parallel(C) std/say B)"),
            ("Alt+Right", "", "Top(A parallel(C std/say) B)"),
            ("Alt+Left", "", "Top(A parallel(C) std/say B)"),
            ("R", "wait", "Top(A parallel(C) std/wait B)"),
            ("Delete Ctrl+Z Ctrl+Shift+Z", "", "Top(A parallel(C) B)"),
            ("Ctrl+G", "parallel", "Top(A parallel(C) B)"),
            ("X", "part", "Top(A subtree B)"),
            ("I", "", "Top(A parallel(C) B)"),
            ("U", "", "Top(A C B)"),
            ("Ctrl+F", "B", "Top(A C B)"),
            ("Ctrl+D", "", "Top(A C B B)"),
        ];
        for (keys, words, tree) in steps {
            self.keys(keys);
            if !words.is_empty() {
                self.window.enter(words);
            }
            assert_eq!(self.window.saved(folder, "t"), tree, "after {keys}");
        }
        // The system turns these three into events of their own.
        self.typed.extend(["Ctrl+C", "Ctrl+X", "Ctrl+V"].map(str::to_owned));
        let copied = self.window.copied();
        assert_eq!(self.window.event(Event::Cut).saved(folder, "t"), "Top(A C B)");
        assert_eq!(
            self.window.go_to("A").event(Event::Paste(copied)).saved(folder, "t"),
            "Top(A B C B)"
        );

        self.keys("F2 Tab").write("2");
        self.keys("Shift+Tab Space").sees("Lua").key(Key::Escape).press(CTRL, Key::Z);
        self.window.key(Key::Escape).key(Key::Escape).go_to("C");
        self.keys("S").enter("meter").key(Key::Escape);
        let node =
            self.keys("D Ctrl+S").saved_json(folder, "trees/t.json")["root"]["children"][2].take();
        assert_eq!(
            (&node["disabled"], &node["services"][0]["script"]),
            (&json!(true), &json!("std/meter"))
        );
        self.keys("Ctrl+A C").enter("All of it").sees("All of it");
    }

    fn look_about(&mut self) {
        self.window.key(Key::Escape).go_to("Top");
        assert!(!self.keys("H").shows("Node B") && self.keys("H").shows("Node B"));
        let card = self.window.card("A");
        assert!(self.keys("O").card("A").width() > card.width());
        assert!(self.keys("O F").card("A").width() > card.width());
        self.keys("F").drag(card.center(), card.center() + Vec2::new(40.0, 0.0));
        assert_ne!(self.window.card("A"), card);
        assert_eq!(self.keys("Ctrl+L Ctrl+0").card("A"), card);
        self.window.0.hover_at(card.center());
        self.window.settle();
        assert!(!self.keys("F12").shows("Log pane") && self.keys("F12").shows("Log pane"));
        for (keys, pane) in [
            ("Ctrl+1", "Palette"),
            ("Ctrl+2", "Timeline"),
            ("Ctrl+3", "Proof"),
            ("Ctrl+4", "Palette"),
        ] {
            assert!(!self.window.shows(&format!("{pane} pane")) || keys == "Ctrl+1");
            self.keys(keys).sees(&format!("{pane} pane"));
        }
        self.opens("Ctrl+P", "Fill this empty project");
        self.opens("Ctrl+O", "Browse");
        self.opens("Shift+F2", "Its name now");
        self.opens("Ctrl+Shift+F", "What to search for");
        self.opens("F1", "agent:move_to");
        self.opens("Ctrl+5", "Loose ends");
        self.opens("Ctrl+T", "1 passed");
        self.keys("Ctrl+N").enter("fresh").sees("fresh tab");
        assert!(self.keys("Ctrl+PageDown").shows("Node Top"));
        assert!(!self.keys("Ctrl+W").shows("Node Top"));
        self.keys("Ctrl+Shift+G").enter("t tree").sees("Node Top");
    }

    fn play(&mut self, folder: &Folder) {
        self.window.press(CTRL, Key::Num4).press(CTRL, Key::S);
        self.keys("F6 F6").sees("tick 2");
        self.keys("Shift+F6").sees("Back to the present");
        self.keys("F8").sees("2×");
        self.keys("F7 F7").sees("0.5×");
        self.keys("Ctrl+R").sees("tick 0").go_to("A");
        self.keys("F9 F5").sees("a entered “A”");
        self.keys("F9 Shift+F9 F5").sees("a ended “A”");
        self.keys("Shift+F9")
            .open_file("count", "script")
            .click("Pause at line 6")
            .key(Key::F5)
            .sees("line 6 of count");
        self.keys("F11").sees("line 2 of count");
        self.keys("F10").sees("line 3 of count");
        self.keys("Shift+F11").sees("line 7 of count");
        self.window
            .click("Lua source")
            .key(Key::End)
            .enter("")
            .write("agent:tele")
            .key(Key::Escape);
        self.keys("Ctrl+Space Tab Ctrl+S");
        assert!(
            folder.read("lua/count.lua").contains("agent:teleport"),
            "{}",
            folder.read("lua/count.lua")
        );
    }

    fn edit_scene(&mut self, folder: &Folder) {
        self.window.key(Key::Escape).key(Key::Escape);
        self.keys("F4");
        let first = self.window.rect("Handle a 1").center();
        let cell = (self.window.rect("Handle b 1").center().x - first.x) / 11.0;
        for (column, tool) in
            ["2", "4", "2", "5", "6", "7", "8", "9", "0", "I", "U"].into_iter().enumerate()
        {
            let at = first + Vec2::new(column as f32, 2.0) * cell;
            match tool {
                "9" => self.keys(tool).drag(at, at + Vec2::new(0.0, cell)),
                _ => self.keys(tool).click_at(at, Modifiers::NONE),
            };
            self.window.key(Key::Escape);
        }
        self.keys("3").click_at(first + Vec2::splat(2.0) * cell, Modifiers::NONE);
        self.keys("1").click("Handle b 1").key(Key::Delete);
        let scene = self.window.saved_json(folder, "assets/scenes/s.json");
        assert!(scene["map"]["rows"][2].as_str().unwrap().starts_with("#3."), "{scene}");
        for part in ["places", "routes", "waypoints", "zones", "doors", "items", "things"] {
            assert_eq!(scene[part].as_object().map(|all| all.len()), Some(1), "{part} in {scene}");
        }
        assert_eq!(scene["agents"][1]["at"], json!([3.5, 2.5]));
    }
}

#[test]
fn every_key_of_the_manual_does_what_it_says() {
    let brief = named("A", action("a", "std/wait", json!({ "seconds": 0.2 })));
    let folder = Folder::with_root(named("Top", parent("sequence", [brief, wait("B")])));
    let count = "local function bigger(n)\n  local step = 1\n  return n + step\nend\nfunction update()\n  bb.n = bigger(1)\n  bb.m = 1\nend\n";
    let agents = json!([{ "name": "a", "trees": ["t"], "at": [0.5, 0.5] }, { "name": "b", "trees": ["u"], "at": [11.5, 0.5] }]);
    folder.tree("u", action("n", "count", json!({}))).script("count", count);
    folder.scene(json!({ "map": { "rows": vec!["............"; 5] }, "agents": agents }));
    folder.write("assets/playtests/p.lua", "load_scene('s')");
    let mut typist = Typist { window: Window::open(folder.root()), typed: BTreeSet::new() };
    typist.edit_tree(&folder);
    typist.look_about();
    typist.play(&folder);
    typist.edit_scene(&folder);
    // `my_editor_is_given_the_saved_file` types it, with a program to open.
    typist.typed.insert("Ctrl+Shift+O".to_owned());
    assert_eq!(Vec::from_iter(keys_of_the_manual().difference(&typist.typed)), [""; 0]);
}

#[test]
fn keys_of_other_systems_delete_nothing_and_altgr_does_not_quit() {
    let folder = Folder::with_root(action("n", "job", json!({})));
    let mut window = Window::open(folder.script("job", "local a = 1\n").root());
    window.open_file("job", "script").click("Lua source").key(Key::ArrowUp).key(Key::ArrowRight);
    let ctrl = Modifiers { ctrl: true, ..CTRL };
    for key in [Key::H, Key::K, Key::U] {
        window.press(ctrl, key);
    }
    window.write("!").press(ctrl | Modifiers::ALT, Key::Q).write("@").press(CTRL, Key::S);
    assert_eq!(folder.read("lua/job.lua"), "l!@ocal a = 1\n");
}
