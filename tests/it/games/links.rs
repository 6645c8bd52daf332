//! The game's end of the link, against an editor that is played from a list of orders.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use pleach::analysis::write::literal;
use pleach::debug::game::Listener;
use pleach::{Library, Link, Lost, Transport};

use super::*;

const TOKEN: &str = "0123456789abcdef";
const GREETING: [&str; 2] = [r#"{"hello":1}"#, r#"{"welcome":"89abcdef"}"#];

#[derive(Clone, Default)]
pub struct Pipe {
    pub orders: Rc<RefCell<VecDeque<String>>>,
    pub sent: Lines,
}

impl Transport for Pipe {
    fn send(&mut self, line: &str) {
        self.sent.writer()(line);
    }

    fn receive(&mut self) -> Result<Option<String>, Lost> {
        Ok(self.orders.borrow_mut().pop_front())
    }

    fn close(&mut self) {
        self.orders.take();
        self.send("closed");
    }
}

/// Each frame has these orders, and then a tick of half a second. After each comes a line that says how the game
/// stands: whether it is attached and paused, and for Ann and for Robert the gold, the leaf and how he has rested.
fn play(folder: &Folder, frames: &[Vec<String>]) -> Vec<(String, String)> {
    let (library, mut pipe) = (Library::load(&export(folder, &[])).unwrap(), Pipe::default());
    let (mut brains, mut link) =
        (spawn_guards(&library, ["ann", "robert"]), Link::new(&library, pipe.clone(), Some(TOKEN)));
    for orders in frames {
        pipe.orders.borrow_mut().extend(orders.clone());
        link.update(0.5, &mut brains).unwrap();
        brains.iter_mut().for_each(|brain| _ = brain.tick(0.5).unwrap());
        library.update(0.5).unwrap();
        let states = brains.each_ref().map(|brain| {
            let [gold, rested] =
                ["gold", "rested"].map(|key| brain.bb().get::<Option<String>>(key).unwrap());
            format!(
                "{} {} {}",
                gold.unwrap(),
                brain.running().last().map_or("-", |node| &node.id),
                rested.unwrap_or("-".into())
            )
        });
        pipe.send(&format!("= {} {} {}", link.is_attached(), link.is_paused(), states.join(" ")));
    }
    let game = format!(
        "{GUARD_HOST} local library, lines, orders = require('pleach').load(require('bundle')), {{}}, nil
        local brains = {{ library:spawn('t', {{ agent = person(3), name = 'ann' }}), library:spawn('t', {{ agent = person(6), name = 'robert' }}) }}
        local function send(line) lines[#lines + 1] = line .. '\\n' end
        local function close() orders = {{}} send('closed') end
        local link = library:link({{ token = '{TOKEN}', send = send, close = close, receive = function() return table.remove(orders, 1) end }})
        for _, frame in ipairs({}) do
          orders = frame
          link:update(0.5)
          local states = {{}}
          for index, brain in ipairs(brains) do
            brain:tick(0.5)
            local running = brain:running()
            states[index] = brain.bb.gold .. ' ' .. (running[1] and running[#running].id or '-') .. ' ' .. (brain.bb.rested or '-')
          end
          library:update(0.5)
          send(('= %s %s %s'):format(tostring(link:is_attached()), tostring(link:is_paused()), table.concat(states, ' ')))
        end
        return table.concat(lines)",
        literal(&json!(frames))
    );
    [vec![("Rust".to_owned(), pipe.sent.text())], in_every_lua(folder, &game)].concat()
}

/// Holds every runtime to how the game stands after each frame. Returns what each has sent.
#[track_caller]
fn assert_plays(folder: &Folder, frames: &[(&[&str], &str)]) -> Vec<String> {
    let orders = Vec::from_iter(
        frames
            .iter()
            .map(|(orders, _)| Vec::from_iter(orders.iter().map(|order| order.to_string()))),
    );
    let check = |(runtime, sent): (String, String)| {
        let states = Vec::from_iter(sent.lines().filter_map(|line| line.strip_prefix("= ")));
        assert_eq!(states, Vec::from_iter(frames.iter().map(|(_, state)| *state)), "{runtime}");
        sent
    };
    play(folder, &orders).into_iter().map(check).collect()
}

const FINISH: [&str; 2] = [
    r#"{"send":{"agent":1,"event":"MoveFinish"}}"#,
    r#"{"send":{"agent":2,"event":"MoveFinish"}}"#,
];

#[test]
fn the_editor_pauses_steps_sets_and_sends() {
    let sent = assert_plays(
        &guard(),
        &[
            (&[GREETING[0], GREETING[1], r#"{"pace":"pause"}"#], "true true 2 - - 2 - -"),
            (&[r#"{"watch":{"agents":[2]}}"#, r#"{"pace":"step"}"#], "true true 3 walk - 3 walk -"),
            (
                &[FINISH[1], r#"{"set":{"agent":1,"key":"gold","value":9}}"#],
                "true true 9 walk - 3 walk -",
            ),
            (&[r#"{"pace":"step"}"#], "true true 9 drink - 3 rest -"),
            (&[], "true true 9 drink - 3 rest -"),
            (&[r#"{"pace":"run"}"#], "true false 9 drink - 3 rest well"),
        ],
    );
    let lines = |sent: &str| {
        Vec::from_iter(sent.lines().filter(|line| line.starts_with('{')).map(comparable))
    };
    sent.iter().for_each(|other| assert_eq!(lines(other)[2..], lines(&sent[0])[2..]));
    assert_eq!(
        [r#"{"listed""#, r#"{"tick":{"agent":1"#, r#"{"tick":{"agent":2"#]
            .map(|start| sent[0].matches(start).count()),
        [2, 0, 2]
    );
}

#[test]
fn a_breakpoint_on_a_node_an_event_or_a_key_pauses_the_brains() {
    for (point, brain) in [
        (json!({ "on": "enter", "tree": "t", "name": "rest", "condition": "agent.x == 6" }), 2),
        (
            json!({ "on": "exit", "tree": "t", "name": "walk", "condition": "value == 'success'" }),
            1,
        ),
        (json!({ "on": "event", "name": "MoveFinish" }), 1),
        (json!({ "on": "change", "name": "gold", "condition": "value == 4" }), 1),
        (json!({ "on": "event", "name": "MoveFinish", "condition": "no Lua" }), 1),
    ] {
        let folder = guard();
        folder.script(
            "rest",
            "function enter() bb.gold = bb.gold + 1 end function update() bb.rested = 'well' end",
        );
        let arm = json!({ "breakpoints": { "list": [point] } }).to_string();
        let paused =
            format!("true true 4 rest - {}", if brain == 1 { "3 walk -" } else { "4 rest -" });
        let frames: [(&[&str], &str); 3] = [
            (&[GREETING[0], GREETING[1], &arm], "true false 3 walk - 3 walk -"),
            (&FINISH, &paused),
            (&[], &paused),
        ];
        for sent in assert_plays(&folder, &frames) {
            let hits = Vec::from_iter(
                sent.lines().filter(|line| line.starts_with("{\"hit")).map(comparable),
            );
            assert_eq!((hits.len(), hits[0]["hit"]["brain"].as_f64()), (1, Some(brain.into())));
            assert_eq!(hits[0]["hit"]["trouble"].is_string(), arm.contains("no Lua"));
        }
    }
}

#[test]
fn a_saved_script_is_taken_up_in_the_middle_of_a_tree_and_a_broken_one_changes_nothing() {
    let reload = |source: &str| {
        json!({ "reload": { "format": "pleach-bundle", "version": 1, "trees": {}, "scripts": { "rest": source } } }).to_string()
    };
    let sent = assert_plays(
        &guard(),
        &[
            (&GREETING, "true false 3 walk - 3 walk -"),
            (&FINISH[..1], "true false 3 rest - 3 walk -"),
            (&[&reload("function update( end")], "true false 3 rest well 3 walk -"),
            (
                &[&reload("function update() bb.rested = 'é\"😴' end")],
                "true false 3 rest é\"😴 3 walk -",
            ),
        ],
    );
    sent.iter()
        .for_each(|sent| assert_one(&Vec::from_iter(sent.lines()), &["{\"refused\":", "rest"]));
}

#[test]
fn saved_yarn_is_sent_once_and_taken_up_in_the_middle_of_a_conversation() {
    let folder = guard();
    let talk = action("talk", "std/converse", json!({ "node": "A" }));
    let root = parent("sequence", [talk, action("rest", "note", json!({}))]);
    folder.json(
        "trees/t.json",
        &with(tree_file(root), json!({ "blackboard": { "gold": { "default": 2 } } })),
    );
    folder.script("note", "function update() bb.rested = shared.ending end");
    let yarn = |ending: &str| yarn_node("A", &format!("Hello.\n<<set $ending = \"{ending}\">>"));
    let game = export(folder.yarn("t", &yarn("old")), &[]);
    let patch_of = |folder: &Folder| {
        let project = folder.project();
        pleach::export::patch(
            &project,
            || pleach::project::check(&project),
            &game,
            &Default::default(),
        )
        .unwrap()
    };
    assert_eq!(patch_of(&folder), None);
    let patch: Value =
        serde_json::from_str(&patch_of(folder.yarn("t", &yarn("new"))).unwrap().to_json()).unwrap();
    folder.yarn("t", &yarn("old"));
    let mut frames = vec![Vec::new(); 10];
    frames[0] = GREETING.map(str::to_owned).into();
    frames[2] = vec![json!({ "reload": patch }).to_string()];
    for (runtime, sent) in play(&folder, &frames) {
        let last = sent.lines().rfind(|line| line.starts_with("= "));
        assert!(last.unwrap().ends_with("2 rest new 2 rest new"), "{runtime}: {last:?}");
    }
}

#[test]
fn nothing_is_obeyed_or_told_without_the_token() {
    let (set, calm) =
        (r#"{"set":{"agent":1,"key":"gold","value":9}}"#, "false false 3 walk - 3 walk -");
    let frames: [(&[&str], &str); 4] = [
        (&[set], calm),
        (&[GREETING[1], set], calm),
        (&[GREETING[0], r#"{"welcome":"01234567"}"#, set], calm),
        (&[GREETING[0], r#"{"welcome":""}"#, set], calm),
    ];
    for sent in assert_plays(&guard(), &frames) {
        assert!(
            sent.matches("closed").count() == 4
                && !sent.contains("89abcdef")
                && !sent.contains("bundle")
        );
    }
    // The address is refused before any socket is made.
    let (folder, elsewhere) = (guard(), "192.0.2.1:7532".parse().unwrap());
    let refusal = Link::connect(&Library::load(&export(&folder, &[])).unwrap(), elsewhere, None)
        .err()
        .unwrap();
    assert_one(
        &[refusal.to_string(), Listener::bind(elsewhere, "short").err().unwrap()],
        &["needs a token"],
    );
    assert!(Listener::bind(elsewhere, "").err().unwrap().contains("needs a token"));
    let game = "local library = require('pleach').load(require('bundle'))
        return (select(2, pcall(library.link, library, { socket = {}, host = '192.0.2.1' })):match('needs.*'))";
    assert_in_every_lua(&folder, game, "needs a token");
}

#[test]
fn nonsense_is_refused_and_an_editor_that_falls_silent_lets_go_of_the_pause() {
    let deep = "[".repeat(100_000);
    let nonsense = [
        "",
        "\u{0}",
        "{",
        "[1]",
        &deep,
        r#"{"dance":1}"#,
        r#"{"pace":"trot"}"#,
        r#"{"set":7}"#,
        r#"{"reload":{}}"#,
        r#"{"watch":3}"#,
    ];
    let paused = "true true 2 - - 2 - -";
    let mut frames: Vec<(&[&str], &str)> = vec![
        (&[GREETING[0], GREETING[1], r#"{"pace":"pause"}"#], paused),
        (&nonsense, paused),
        (&[r#"{"ping":true}"#], paused),
    ];
    frames.extend([(&[][..], paused); 6]);
    frames.extend([
        (&[][..], "false false 3 walk - 3 walk -"),
        (&GREETING, "true false 3 walk - 3 walk -"),
    ]);
    for sent in assert_plays(&guard(), &frames) {
        assert_eq!(sent.matches("{\"refused\":").count(), nonsense.len());
    }
}

/// An editor that hangs up, then stalls without reading, then talks nonsense, and at last gives Ann gold.
fn be_unreliable(door: TcpListener) {
    let greet = || -> TcpStream {
        let mut game = door.accept().unwrap().0;
        writeln!(game, "{}\n{{\"welcome\":\"\"}}\n{{\"watch\":{{\"all\":true}}}}", GREETING[0])
            .unwrap();
        assert!(
            BufReader::new(&game).lines().nth(1).unwrap().unwrap().contains("pleach-recording")
        );
        game
    };
    drop(greet());
    let _stalled = greet();
    let mut babbler = door.accept().unwrap().0;
    babbler.write_all(b"GET \xff\xfe / HTTP/1.1\r\n").unwrap();
    let mut last = greet();
    writeln!(last, r#"{{"set":{{"agent":1,"key":"gold","value":9}}}}"#).unwrap();
    drop(std::io::copy(&mut last, &mut std::io::sink()));
}

#[test]
fn a_game_connects_again_whatever_the_editor_does() {
    let folder = guard();
    folder.tree("t", action("n", "noise", json!({})));
    // It sends more than a socket holds, so a game that waited for the editor would stand still.
    let bundle =
        export(folder.script("noise", "function update() print(('x'):rep(50000)) end"), &[]);
    let editor = || {
        let door = TcpListener::bind("127.0.0.1:0").unwrap();
        (door.local_addr().unwrap(), std::thread::spawn(move || be_unreliable(door)))
    };
    let ((address, thread), library) = (editor(), Library::load(&bundle).unwrap());
    library.on_message(|_| {});
    let (mut brains, mut link) =
        (spawn_guards(&library, ["ann"]), Link::connect(&library, address, None).unwrap());
    let has_gold = (0..20_000).any(|_| {
        std::thread::sleep(Duration::from_millis(2));
        link.update(0.01, &mut brains).and(brains[0].tick(0.01)).unwrap();
        brains[0].bb().contains_key("gold").unwrap()
    });
    assert!(has_gold);
    drop(link);
    thread.join().unwrap();

    for program in std::env::var("PLEACH_LUAS").unwrap_or_default().split_whitespace() {
        let (address, thread) = editor();
        let game = format!(
            "local socket, library = require('socket'), require('pleach').load(require('bundle'), {{ on_print = function() end }})
            local brain, link = library:spawn('t'), library:link({{ socket = socket, port = {} }})
            for _ = 1, 20000 do socket.sleep(0.002) link:update(0.01) brain:tick(0.01) if brain.bb.gold then return end end
            os.exit(1)",
            address.port()
        );
        assert!(
            Command::new(program)
                .args(["-e", &game])
                .current_dir(folder.path("out"))
                .status()
                .unwrap()
                .success(),
            "{program}"
        );
        thread.join().unwrap();
    }
}

#[test]
fn a_long_frame_is_not_taken_for_the_editors_silence() {
    let folder = guard();
    let library = Library::load(&export(&folder, &[])).unwrap();
    let pipe = Pipe::default();
    pipe.orders.borrow_mut().extend(GREETING.map(str::to_owned));
    let mut link = Link::new(&library, pipe, Some(TOKEN));
    let mut brains = spawn_guards(&library, ["ann"]);
    let states = [0.0, 30.0, 1.0, 1.0, 1.0].map(|dt| {
        link.update(dt, &mut brains).unwrap();
        link.is_attached().to_string()
    });
    let expected = "true true true true false";
    assert_eq!(states.join(" "), expected);

    let game = format!(
        "local orders, states = {}, {{}}
        local options = {{ token = '{TOKEN}', send = function() end, receive = function() return table.remove(orders, 1) end }}
        local link = require('pleach').load(require('bundle')):link(options)
        for index, dt in ipairs({{ 0, 30, 1, 1, 1 }}) do
          link:update(dt)
          states[index] = tostring(link:is_attached())
        end
        return table.concat(states, ' ')",
        literal(&json!(GREETING))
    );
    assert_in_every_lua(&folder, &game, expected);
}

/// As on Windows, the socket has a peer from the start, and only `select` tells that the handshake has ended.
#[test]
fn a_handshake_may_take_many_frames_and_one_that_never_ends_is_begun_again() {
    let folder = guard();
    export(&folder, &[]);
    let game = r#"local now, dialled, socket = 0, 0, {}
        function socket.gettime() return now end
        function socket.select(_, writers) return {}, { now >= writers[1].up_at and writers[1] or nil } end
        function socket.tcp()
          local tcp = { settimeout = type, setoption = type, close = type, getpeername = type }
          local inbox = '{"hello":1}\n{"welcome":""}\n'
          function tcp:connect() dialled = dialled + 1 self.up_at = dialled == 1 and math.huge or now + 0.8 end
          function tcp:send(text) if now >= self.up_at then return #text end return nil, 'not connected', 0 end
          function tcp:receive()
            if now < self.up_at then return nil, 'not connected', '' end
            local some = inbox
            inbox = ''
            return nil, 'timeout', some
          end
          return tcp
        end
        local link = require('pleach').load(require('bundle')):link({ socket = socket })
        while now < 30 and not link:is_attached() do link:update(0.02) now = now + 0.02 end
        return tostring(link:is_attached()) .. ' ' .. dialled"#;
    assert_in_every_lua(&folder, game, "true 2");
}
