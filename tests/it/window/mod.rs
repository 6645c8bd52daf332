//! The editor, driven through clicks and keys.

mod big_trees;
mod canvas;
mod clipping;
mod debug;
mod dialogue;
mod editing;
mod files;
mod game;
mod gestures;
mod keys;
mod main_job;
mod overview;
mod palette;
mod project;
mod quests;
mod recovery;
mod room;
mod rows;
mod scenes;
mod script;
mod services;
mod start;
mod studio;
mod talk;
mod typing;
mod variants;

use std::path::Path;
use std::time::Duration;

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, ImeEvent, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable, by};
use pleach::editor::Editor;
use serde_json::Value;

use crate::support::Folder;

const CTRL: Modifiers = Modifiers::COMMAND;

/// A test declares its folders before its window, so that the window is dropped first. Where a deleted
/// folder stays listed while it is watched, as under Wine, `remove_dir_all` tries it again without end.
pub struct Window(Harness<'static, Editor>);

impl Window {
    /// A large window, with all panes in view.
    pub fn open(folder: &Path) -> Self {
        let mut window = Self::of_size(folder, [1600.0, 1000.0]);
        window.click("The workspace with all panes");
        window
    }

    pub fn of_size(folder: &Path, size: [f32; 2]) -> Self {
        let (folder, recovery) = (folder.to_owned(), Some(folder.join(".recovery")));
        let builder = Harness::builder().with_size(size).with_step_dt(0.1);
        let mut window =
            Self(builder.build_eframe(move |creation| Editor::new(creation, folder, recovery)));
        window.settle();
        window
    }

    /// Runs frames until `done`. Other threads are at work, so that takes no fixed number.
    #[track_caller]
    fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        for _ in 0..1500 {
            self.0.step();
            if done(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(3));
        }
        panic!("never saw {what} in {:?}", self.texts());
    }

    fn settle(&mut self) -> &mut Self {
        self.0.run_steps(2);
        self.until("the editor settle", |window| window.0.state().is_settled());
        self.0.run_steps(2);
        self
    }

    /// Every label and value in the window.
    pub fn texts(&self) -> Vec<String> {
        let nodes =
            self.0.query_all(by()).filter(|node| node.accesskit_node().role() != Role::TextRun);
        nodes.flat_map(|node| [node.accesskit_node().label(), node.value()]).flatten().collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.texts().iter().any(|shown| shown.contains(text))
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |window| window.shows(text));
        self
    }

    /// The widget with this label, or else the last whose label or value starts so.
    #[track_caller]
    pub fn rect(&self, label: &str) -> Rect {
        let find = |fits: &dyn Fn(&str) -> bool| {
            let nodes =
                self.0.query_all(by()).filter(|node| node.accesskit_node().role() != Role::TextRun);
            let named = |node: &egui_kittest::Node| {
                node.accesskit_node().label().or(node.value()).is_some_and(|own| fits(&own))
            };
            nodes
                .filter(named)
                .max_by_key(|node| node.accesskit_node().role() != Role::Label)
                .map(|node| node.rect())
        };
        let found = find(&|own| own == label).or_else(|| find(&|own| own.starts_with(label)));
        found.unwrap_or_else(|| panic!("no {label} in {:?}", self.texts()))
    }

    #[track_caller]
    pub fn card(&self, title: &str) -> Rect {
        self.rect(&format!("Node {title}"))
    }

    fn button(&self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.0.event_modifiers(
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers },
            modifiers,
        );
    }

    pub fn click_at(&mut self, pos: Pos2, modifiers: Modifiers) -> &mut Self {
        self.0.hover_at(pos);
        self.button(pos, true, modifiers);
        self.button(pos, false, modifiers);
        self.settle()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Self {
        self.click_at(self.rect(label).center(), Modifiers::NONE)
    }

    pub fn scroll_to(&mut self, label: &str) -> &mut Self {
        self.0.query_all_by_label(label).last().unwrap().scroll_to_me();
        self.0.run_steps(6);
        self
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) -> &mut Self {
        let (pos, modifiers) = (self.rect(label).center(), Modifiers::NONE);
        self.0.hover_at(pos);
        for pressed in [true, false] {
            self.0.event(Event::PointerButton {
                pos,
                button: PointerButton::Secondary,
                pressed,
                modifiers,
            });
        }
        self.settle()
    }

    /// Runs a command from the command palette.
    pub fn command(&mut self, words: &str) -> &mut Self {
        self.press(CTRL, Key::P).enter(words)
    }

    /// `kind` is such as "tree" or "scene".
    pub fn open_file(&mut self, name: &str, kind: &str) -> &mut Self {
        self.press(CTRL | Modifiers::SHIFT, Key::G).enter(&format!("{name} {kind}"))
    }

    /// Selects a node by its name.
    pub fn go_to(&mut self, name: &str) -> &mut Self {
        self.press(CTRL, Key::G).enter(name)
    }

    /// Copies the selection, and returns what the clipboard is given.
    pub fn copied(&mut self) -> String {
        self.0.event(Event::Copy);
        self.0.step();
        match &self.0.output().platform_output.commands[..] {
            [eframe::egui::OutputCommand::CopyText(text)] => text.clone(),
            _ => panic!("nothing was copied"),
        }
    }

    /// Types as an input method does: a draft, and then the finished letters.
    pub fn compose(&mut self, draft: &str, text: &str) -> &mut Self {
        self.event(Event::Ime(ImeEvent::Preedit {
            text: draft.to_owned(),
            active_range_chars: None,
        }));
        self.event(Event::Ime(ImeEvent::Commit(text.to_owned())))
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.0.hover_at(from);
        self.button(from, true, Modifiers::NONE);
        [0.3, 0.7, 1.0].into_iter().for_each(|share| self.0.hover_at(from.lerp(to, share)));
        self.button(to, false, Modifiers::NONE);
        self.settle()
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.0.key_press_modifiers(modifiers, key);
        self.settle()
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::NONE, key)
    }

    pub fn event(&mut self, event: Event) -> &mut Self {
        self.0.event(event);
        self.settle()
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        self.event(Event::Text(text.to_owned()))
    }

    /// Types into the field that has the keyboard, and presses Enter.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.write(text).key(Key::Enter)
    }

    /// Replaces what a labelled field holds.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) -> &mut Self {
        self.click(label).press(CTRL, Key::A).enter(text)
    }

    /// Adds a node from the palette.
    #[track_caller]
    pub fn add(&mut self, title: &str) -> &mut Self {
        self.find(title).click(&format!("Add {title}"))
    }

    /// Narrows the palette.
    pub fn find(&mut self, words: &str) -> &mut Self {
        self.click("Find a node").press(CTRL, Key::A).enter(words)
    }

    /// Types a test as Lua.
    #[track_caller]
    pub fn fill_lua(&mut self, label: &str, lua: &str) -> &mut Self {
        self.click(&format!("Write {label} in Lua")).fill(&format!("{label} in Lua"), lua)
    }

    /// Saves, and reads a tree back as `label(children)`, with drafts after `|`.
    pub fn saved(&mut self, folder: &Folder, tree: &str) -> String {
        fn outline(node: &Value) -> String {
            let word = ["name", "script", "mode", "kind"]
                .iter()
                .find_map(|field| node[field].as_str())
                .unwrap_or("");
            let children: Vec<_> =
                node["children"].as_array().into_iter().flatten().map(outline).collect();
            if children.is_empty() {
                word.to_owned()
            } else {
                format!("{word}({})", children.join(" "))
            }
        }
        self.press(CTRL, Key::S);
        let file: Value =
            serde_json::from_str(&folder.read(&format!("trees/{tree}.json"))).unwrap();
        let tops =
            [&file["root"]].into_iter().chain(file["drafts"].as_array().into_iter().flatten());
        tops.map(outline).collect::<Vec<_>>().join(" | ")
    }

    /// Saves, and reads a file back.
    pub fn saved_json(&mut self, folder: &Folder, path: &str) -> Value {
        self.press(CTRL, Key::S);
        serde_json::from_str(&folder.read(path)).unwrap()
    }

    /// A spot on the canvas with nothing on it, level with its bottom.
    pub fn empty_spot(&self) -> Pos2 {
        self.rect("Tree canvas").center_bottom() - Vec2::new(0.0, 40.0)
    }
}
