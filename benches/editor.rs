//! The processor time of the editor's frames, on a tree of 5,000 nodes and on 2,000 lines of Yarn, and the time of an
//! edit in a small and a large project. `docs/performance.md` describes the method.

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::App;
use eframe::egui::{self, Event, Key, Modifiers, Pos2, Rect};
use pleach::editor::Editor;
use serde_json::{Value, json};

const SCREEN: Rect = Rect::from_min_max(Pos2::ZERO, Pos2::new(1920.0, 1080.0));
const ON_CANVAS: Pos2 = Pos2::new(700.0, 350.0);
const CTRL: Modifiers = Modifiers::COMMAND;

/// `count` nodes, with up to five children to a parent.
fn branch(count: usize) -> Value {
    if count == 1 {
        return json!({ "kind": "action", "script": "std/wait", "params": { "seconds": 2 }, "when": "world.hour > 6" });
    }
    let below = count - 1;
    let children = (count - 1).min(5);
    let children: Vec<_> = (0..children).map(|index| branch((below + index) / children)).collect();
    json!({ "kind": "sequence", "children": children })
}

struct Window {
    ctx: egui::Context,
    editor: Editor,
    began: Instant,
    /// What the last frame copied, its triangles, and whether it asked for another.
    clipboard: String,
    triangles: usize,
    repaints: bool,
}

/// 2,000 lines, in 200 nodes.
fn yarn() -> String {
    let node = |number: usize| {
        let next = (number + 1) % 200;
        format!(
            "title: Node{number}\n---\n\
             Miller: The wheel has stood still for {{$days}} days, and this is tale {number}. #line:a{number}\n\
             -> Can I [b]help[/b]? <<if $days > {number}>> #line:b{number}\n    \
                 <<set $days = $days + 1>>\n    \
                 Miller: Bring me {number} herbs from the wood. #line:c{number}\n    \
                 <<jump Node{next}>>\n\
             -> Farewell. #line:d{number}\n===\n\n"
        )
    };
    (0..200).map(node).collect()
}

fn keystrokes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("assets/dialogue")).unwrap();
    std::fs::write(folder.path().join("assets/dialogue/big.yarn"), yarn()).unwrap();
    let mut window = Window::open(folder.path());
    window.settle();
    window.press(CTRL | Modifiers::SHIFT, Key::G);
    window.act(vec![Event::Text("big".to_owned())]);
    window.press(Modifiers::NONE, Key::Enter);
    // Find leaves the cursor in a line in the middle of the file.
    window.press(CTRL, Key::F);
    window.act(vec![Event::Text("tale 100".to_owned())]);
    window.press(Modifiers::NONE, Key::Escape);
    window.press(Modifiers::NONE, Key::End);
    let letters = "And so it goes on, for many a day and night".chars();
    let took = Vec::from_iter(letters.map(|letter| window.act(vec![Event::Text(letter.into())])));
    let slowest = took.iter().copied().fold(0.0, f64::max);
    println!("{:<28} {:>6.2} ms, and {slowest:.2} ms at most", "a keystroke in Yarn", median(took));
    window.press(CTRL, Key::S);
    let saved = std::fs::read_to_string(folder.path().join("assets/dialogue/big.yarn")).unwrap();
    assert!(saved.contains("day and night #line:a100"), "the letters went elsewhere");
}

/// `count` trees of 60 nodes, each with a script and a key of its own, and a scene for every ten.
fn write_project(folder: &Path, count: usize) {
    let write = |path: String, text: String| {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    for number in 0..count {
        let job = json!({ "kind": "action", "script": format!("job{number}") });
        let root = json!({ "kind": "selector", "children": [job, branch(58)] });
        let tree = json!({ "format": "pleach-tree", "version": 1, "root": root });
        write(format!("trees/day{number}.json"), tree.to_string());
        let script = format!("function update()\n  bb.done{number} = not bb.done{number}\nend\n");
        write(format!("lua/job{number}.lua"), script);
    }
    for area in 0..count / 10 {
        let agent =
            |number| json!({ "name": format!("npc{number}"), "trees": [format!("day{number}")] });
        let agents = Vec::from_iter((area * 10..area * 10 + 10).map(agent));
        let scene = json!({ "format": "pleach-scene", "version": 1, "agents": agents });
        write(format!("assets/scenes/area{area}.json"), scene.to_string());
    }
}

/// Those that look at the whole project, each with what is then typed. A tab goes to the next field.
const COMMANDS: [(&str, &str); 7] = [
    ("Add a node", "job"),
    ("Go to a file", "day1"),
    ("Rename a key", "done\tover"),
    ("Export", ""),
    ("Search the project", "wait"),
    ("Show the overview", ""),
    ("Show everyone's day", ""),
];

/// From the key to the end of the check, in the first tree of a project. The tree ends as it began.
fn edits_and_saves(what: &str, folder: &Path) {
    let mut window = Window::open(folder);
    window.settle();
    println!("{what}: opened and checked in {:.0} ms", window.began.elapsed().as_secs_f64() * 1e3);
    for _ in 0..3 {
        window.press(Modifiers::NONE, Key::ArrowRight);
    }
    let mut until_settled = |key| {
        // The watcher has then seen the last save.
        std::thread::sleep(Duration::from_millis(400));
        window.settle();
        let began = Instant::now();
        window.press(CTRL, key);
        assert_eq!(window.editor.has_unsaved_edits(), key != Key::S, "{key:?} did nothing");
        began.elapsed().as_secs_f64() * 1e3
    };
    let rounds =
        Vec::from_iter((0..5).map(|_| [Key::D, Key::S, Key::Z, Key::S].map(&mut until_settled)));
    let [edit, save] =
        [0, 1].map(|which| median(rounds.iter().map(|round| round[which]).collect()));
    println!("{what}: an edit {edit:.2} ms, and a save {save:.2} ms");
    for (command, words) in COMMANDS {
        window.report_command(command, words);
    }
}

impl Window {
    fn open(folder: &Path) -> Self {
        let began = Instant::now();
        let ctx = egui::Context::default();
        let creation = eframe::CreationContext::_new_kittest(ctx.clone());
        let editor = Editor::new(&creation, folder.to_owned(), Some(folder.join(".recovery")));
        Self { ctx, editor, began, clipboard: String::new(), triangles: 0, repaints: true }
    }

    /// Milliseconds to run one frame and turn it into triangles.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let time = Some(self.began.elapsed().as_secs_f64());
        let input =
            egui::RawInput { screen_rect: Some(SCREEN), events, time, ..Default::default() };
        let began = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| {
            let mut frame = eframe::Frame::_new_kittest();
            self.editor.logic(ui.ctx(), &mut frame);
            self.editor.ui(ui, &mut frame);
        });
        let meshes = self.ctx.tessellate(std::mem::take(&mut output.shapes), 1.0);
        let took = began.elapsed().as_secs_f64() * 1e3;
        output.textures_delta.clear();
        let triangles = meshes.iter().map(|mesh| match &mesh.primitive {
            egui::epaint::Primitive::Mesh(mesh) => mesh.indices.len() / 3,
            egui::epaint::Primitive::Callback(_) => 0,
        });
        self.triangles = triangles.sum();
        self.repaints =
            output.viewport_output.values().any(|viewport| viewport.repaint_delay != Duration::MAX);
        if let Some(egui::OutputCommand::CopyText(text)) = output.platform_output.commands.pop() {
            self.clipboard = text;
        }
        took
    }

    fn settle(&mut self) {
        self.frame(Vec::new());
        while !self.editor.is_settled() {
            std::thread::sleep(Duration::from_micros(200));
            self.frame(Vec::new());
        }
    }

    /// The slower of the frame that takes the input, and the next.
    fn act(&mut self, events: Vec<Event>) -> f64 {
        let took = self.frame(events).max(self.frame(Vec::new()));
        self.settle();
        took
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) -> f64 {
        self.act(
            [true, false]
                .map(|pressed| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                })
                .into(),
        )
    }

    fn report_frames(&mut self, what: &str) {
        let wiggle =
            |step: i32| vec![Event::PointerMoved(ON_CANVAS + egui::vec2((step % 9) as f32, 0.0))];
        let took = median((0..201).map(|step| self.frame(wiggle(step))).collect());
        println!("{what:<28} {took:>6.2} ms a frame, {} triangles", self.triangles);
    }

    fn report_command(&mut self, command: &str, words: &str) {
        self.press(CTRL, Key::P);
        self.act(vec![Event::Text(command.to_owned())]);
        let opening = self.press(Modifiers::NONE, Key::Enter);
        let typing = words.chars().map(|letter| match letter {
            '\t' => self.press(Modifiers::NONE, Key::Tab),
            _ => self.act(vec![Event::Text(letter.into())]),
        });
        let slowest = typing.fold(opening, f64::max);
        let usual = median((0..21).map(|_| self.frame(Vec::new())).collect());
        println!("  {command:<26} {slowest:>6.2} ms for the slowest frame, then {usual:.2} ms");
        self.press(Modifiers::NONE, Key::Escape);
    }

    /// Runs an edit and undoes it, seven times.
    fn report_edit(&mut self, what: &str, mut edit: impl FnMut(&mut Self) -> f64) {
        let rounds: Vec<[f64; 2]> = (0..7)
            .map(|_| {
                let took = edit(self);
                assert!(self.editor.has_unsaved_edits(), "{what} changed nothing");
                let undo = self.press(CTRL, Key::Z);
                assert!(!self.editor.has_unsaved_edits(), "{what} was not undone");
                [took, undo]
            })
            .collect();
        let [took, undo] =
            [0, 1].map(|which| median(rounds.iter().map(|round| round[which]).collect()));
        println!("{what:<28} {took:>6.2} ms, and {undo:.2} ms to undo");
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn large_tree() {
    let folder = tempfile::tempdir().unwrap();
    let tree = json!({ "format": "pleach-tree", "version": 1, "root": branch(5000), "layout": { "offsets": { "root.1": [0, -9] } } });
    std::fs::create_dir_all(folder.path().join("trees")).unwrap();
    std::fs::write(folder.path().join("trees/big.json"), tree.to_string()).unwrap();

    let mut window = Window::open(folder.path());
    window.frame(Vec::new());
    println!(
        "{:<28} {:>6.2} ms",
        "open, to the first frame",
        window.began.elapsed().as_secs_f64() * 1e3
    );
    window.settle();

    window.report_frames("all in view");
    window.act(vec![Event::Zoom(400.0)]);
    for _ in 0..7 {
        window.press(Modifiers::NONE, Key::ArrowRight);
    }
    window.report_frames("a screenful in view");

    window.report_edit("duplicate a leaf", |window| window.press(CTRL, Key::D));
    window.report_edit("delete a leaf", |window| window.press(Modifiers::NONE, Key::Delete));
    window.report_edit("reorder", |window| window.press(Modifiers::ALT, Key::ArrowDown));
    window.report_edit("tidy", |window| window.press(CTRL, Key::L));
    window.press(CTRL, Key::A);
    window.report_edit("disable all", |window| window.press(Modifiers::NONE, Key::D));
    window.report_edit("cut all", |window| window.act(vec![Event::Cut]));
    window.report_edit("paste all", |window| {
        window.act(vec![Event::Paste(window.clipboard.clone())])
    });

    window.act(vec![Event::PointerGone]);
    for _ in 0..10 {
        std::thread::sleep(Duration::from_millis(200));
        window.frame(Vec::new());
    }
    assert!(!window.repaints, "an idle window asked to be painted again");
    println!("an idle window asks for no frame");
}

/// Given the folders of projects, it times edits and saves in those alone.
fn main() {
    let folders = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with("--")));
    for folder in &folders {
        edits_and_saves(folder, Path::new(folder));
    }
    if folders.is_empty() {
        large_tree();
        keystrokes();
        for count in [100, 1000] {
            let folder = tempfile::tempdir().unwrap();
            write_project(folder.path(), count);
            edits_and_saves(&format!("{count} trees"), folder.path());
        }
    }
}
