//! A game's recording, and a game that is attached.

use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc::{self, TryRecvError};
use std::time::Duration;

use eframe::egui::{Key, Modifiers};
use pleach::{Brains, Bundle, Library, Link};

use super::{CTRL, Window};
use crate::games::{Lines, export, guard, spawn_guards};
use crate::support::*;

impl Window {
    /// At any free port.
    fn listen(&mut self) -> SocketAddr {
        self.click("Game pane")
            .fill("127.0.0.1:7532", "127.0.0.1:0")
            .click("Listen for a game")
            .sees("Listening at");
        let address =
            |text: &String| text.strip_prefix("Listening at ")?.split(". ").next()?.parse().ok();
        self.texts().iter().find_map(address).unwrap()
    }
}

/// Ann and Robert, who run until the result is dropped.
fn start_game(bundle: Bundle, address: SocketAddr) -> impl Sized {
    let (alive, asked) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let library = Library::load(&bundle).unwrap();
        let (mut brains, mut link) = (
            spawn_guards(&library, ["ann", "robert"]),
            Link::connect(&library, address, None).unwrap(),
        );
        while asked.try_recv() == Err(TryRecvError::Empty) {
            link.update(0.001, &mut brains).unwrap();
            brains.iter_mut().for_each(|brain| _ = brain.tick(0.01).unwrap());
            std::thread::sleep(Duration::from_millis(10));
        }
    });
    alive
}

#[test]
fn a_recording_opens_with_no_project_and_tells_why() {
    let (library, lines) = (Library::load(&export(&guard(), &[])).unwrap(), Lines::default());
    let [mut ann] = spawn_guards(&library, ["ann"]);
    library.record(Brains::all(), lines.writer());
    (0..9).for_each(|_| _ = ann.tick(0.5).unwrap());
    ann.bb().set("gold", 7).unwrap();
    ann.tick(0.5).unwrap();
    let folder = Folder::new();
    let mut window =
        Window::of_size(folder.write("night.jsonl", lines.text()).root(), [1600.0, 1000.0]);
    window
        .command("Open a run")
        .press(CTRL, Key::A)
        .enter(&folder.path("night.jsonl").to_string_lossy());
    window.sees("Bar Drink of ann").command("The workspace with all panes").sees("gold is 7");
    window.press(Modifiers::SHIFT, Key::F6).sees("gold is 3").sees("“Pay”, in enter");
    window.click("Node Drink").sees("gold was 3");
    window.click("Node Walk").sees("MoveFinish or MoveFail, which the game has not sent");
    assert_eq!(
        std::fs::read_dir(folder.root())
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().file_name() != ".recovery")
            .count(),
        1
    );
}

#[test]
fn an_attached_game_is_paused_asked_changed_and_reloaded() {
    let folder = guard();
    let (bundle, mut window) = (export(&folder, &[]), Window::open(folder.root()));
    let game = start_game(bundle, window.listen());
    window
        .sees("Attached to the game")
        .sees("Bar Walk of robert")
        .sees("Accept this game")
        .click("robert: t");
    window
        .click("Node Rest")
        .key(Key::F9)
        .click("Agent pane")
        .fill("Event", "MoveFinish")
        .click("Send the event")
        .sees("Paused: robert entered “Rest”");
    window.click("Why pane").click("Node Drink").sees("gold was 3");
    window.key(Key::F6).sees("rested is well").click("Node Rest").key(Key::F9).key(Key::F5);

    window.click("Game pane").click("Accept this game");
    folder.script("rest", "function update( end");
    window.sees("The game goes on as it was");
    folder.script("rest", "function update() bb.rested = 'badly' end");
    window.click("Agent pane").sees("badly").fill("gold", "8").sees("Bar Drink of robert");
    drop(game);
    window.sees("The game has gone").sees("Bar Drink of robert");
}

#[test]
fn a_game_with_other_files_shows_its_own_until_it_is_sent_the_projects() {
    let folder = guard();
    let bundle = export(&folder, &[]);
    folder.write("trees/t.json", folder.read("trees/t.json").replace("Drink", "Feast"));
    let mut window = Window::open(folder.root());
    let address = window.listen();
    // Nonsense from one caller does not keep the next out.
    for nonsense in ["GET / HTTP/1.1\n", "{\"hello\":{\"version\":1}}\n[1,\n"] {
        TcpStream::connect(address).unwrap().write_all(nonsense.as_bytes()).unwrap();
    }
    let _game = start_game(bundle, address);
    window.sees("1 file differs from the project").sees("Node Drink");
    assert!(!window.shows("Send mine to the game"));
    window.click("Accept this game").click("Send mine to the game").sees("Node Feast");
    window.until("the game take it up", |window| !window.shows("file differs"));
    assert!(folder.read("trees/t.json").contains("Feast"));
}

#[test]
fn a_caller_gets_no_file_until_it_is_accepted_and_is_known_again_after_that() {
    let folder = guard();
    let bundle = export(&folder, &[]);
    let mut window = Window::open(folder.root());
    let address = window.listen();
    let game = start_game(bundle.clone(), address);
    window.sees("Accept this game");
    folder.write("trees/t.json", folder.read("trees/t.json").replace("Drink", "Feast"));
    window.sees("The game gets none of your files");
    window.click("Accept this game").sees("taken up");
    drop(game);
    window.sees("The game has gone");
    let _game = start_game(bundle, address);
    window.sees("Send mine to the game");
    assert!(!window.shows("Accept this game"));
}
