//! A whole game as one save: across runtimes, damaged, after a patch, and as a start.

use pleach::explore::playtest;
use pleach::project::{Content, Project};
use pleach::tree::{FileId, FileKind};
use pleach::{Brain, GameSave, Library, Spawn, World};

use super::*;

/// The hero is in the middle of the smith's offer, with two herbs.
const LIBRARY_SAVE: &str = include_str!("../../fixtures/v1/game.json");
const WORLD_SAVE: &str = include_str!("../../fixtures/v1/start.json");

const PEOPLE: &str = "local function nothing() end
    local hero, smith = { name = 'hero', say = nothing, notify_server = nothing }, { name = 'smith', say = nothing }
    local world = { find = function(_, name) return name == 'smith' and smith or nil end } ";

fn samples() -> (Folder, Bundle) {
    let folder = Folder::new();
    folder.pleach(&["new", ".", "--samples"]);
    let bundle = export(&folder, &["--scene", "smithy"]);
    (folder, bundle)
}

struct Smithy {
    library: Library,
    brain: Brain,
}

impl Smithy {
    fn new(bundle: &Bundle) -> Self {
        let library = Library::load(bundle).unwrap();
        let people = format!("{PEOPLE} return hero, smith, world");
        let (hero, smith, world): (mlua::Value, mlua::Value, mlua::Value) =
            library.lua().load(people).eval().unwrap();
        library.add(&smith, "smith").unwrap();
        let brain = library.spawn("smithy/herbs", Spawn::new().agent(hero).world(world)).unwrap();
        Self { library, brain }
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.brain.tick(0.05).unwrap();
            self.library.update(0.05).unwrap();
            self.library.kit().answer("hero", 1).unwrap();
        }
    }

    fn greet(&mut self) {
        let data = self.library.lua().create_table_from([("with", "smith")]).unwrap();
        self.brain.send("Interact", data).unwrap();
    }

    fn midway(bundle: &Bundle) -> Self {
        let mut game = Self::new(bundle);
        game.run(1);
        game.library.kit().add_item("hero", "herb", 2).unwrap();
        game.greet();
        game.run(20);
        assert!(game.library.kit().is_talking("smith").unwrap());
        game
    }

    fn finish(&mut self) -> String {
        self.run(150);
        self.library.kit().add_item("hero", "herb", 1).unwrap();
        self.run(2);
        self.greet();
        while self.brain.status() == pleach::Status::Running {
            self.run(1);
        }
        let kit = self.library.kit();
        format!("{:?} {:?}", kit.items("hero").unwrap(), kit.items("smith").unwrap())
    }
}

const LUA_SMITHY: &str = "local pleach = require('pleach')
    local library = pleach.load(require('bundle'), { on_error = error, on_warning = error })
    library:add(smith, 'smith')
    local brain, kit = library:spawn('smithy/herbs', { agent = hero, world = world }), library:kit()
    local function run(ticks) for _ = 1, ticks do brain:tick(0.05) library:update(0.05) kit:answer('hero', 1) end end
    local function greet() brain:send('Interact', { with = 'smith' }) end
    local function midway() run(1) kit:add_item('hero', 'herb', 2) greet() run(20) end
    local function finish()
      run(150) kit:add_item('hero', 'herb') run(2) greet()
      while brain.status == 'running' do run(1) end
      return kit:carries('hero', 'gold') .. ' ' .. kit:carries('smith', 'herb')
    end ";
const FINISHED: &str = r#"{"gold": 10} {"herb": 3}"#;

fn quoted(text: &str) -> String {
    pleach::analysis::write::quote(text)
}

#[test]
fn a_save_of_either_runtime_opens_in_the_other() {
    let (folder, bundle) = samples();
    let from_rust = Smithy::midway(&bundle).library.save().unwrap().to_json();
    for save in [&from_rust, LIBRARY_SAVE] {
        let game =
            format!("{PEOPLE}{LUA_SMITHY} library:restore({}) return finish()", quoted(save));
        assert_in_every_lua(&folder, &game, "10 3");
    }
    let game = format!("{PEOPLE}{LUA_SMITHY} midway() return pleach.json.encode(library:save())");
    let from_lua = in_every_lua(&folder, &game).into_iter().map(|(_, save)| save);
    for save in from_lua.chain([LIBRARY_SAVE.to_owned()]) {
        let mut game = Smithy::new(&bundle);
        game.library.restore(&GameSave::from_json(&save).unwrap()).unwrap();
        assert_eq!(game.finish(), FINISHED);
    }
}

#[test]
fn a_damaged_cut_or_newer_save_is_refused_and_the_game_goes_on_as_it_was() {
    let (folder, bundle) = samples();
    let changed = |pointer: &str, value: Value| {
        let mut save: Value = serde_json::from_str(LIBRARY_SAVE).unwrap();
        *save.pointer_mut(pointer).unwrap() = value;
        save.to_string()
    };
    let refused = [
        (LIBRARY_SAVE[..LIBRARY_SAVE.len() / 2].to_owned(), "", "cut short"),
        (changed("/version", json!(2)), "version 2", "version 2"),
        (changed("/format", json!("pleach-save")), "pleach-game", "whole game"),
        (changed("/kit/items/hero/herb", json!(-1)), "kit.items.hero.herb", "kit.items.hero.herb"),
        (changed("/kit/talks/0/shown", json!(9)), "kit.talks", "kit.talks"),
        (changed("/agents/hero/brains", json!(7)), "brains", "brains"),
        (changed("/runs", json!(0)), "runs", "runs"),
    ];
    let mut game = Smithy::midway(&bundle);
    let before = game.library.save().unwrap().to_json();
    let mut in_lua =
        format!("{PEOPLE}{LUA_SMITHY} midway() local before = pleach.json.encode(library:save()) ");
    for (text, rust_says, lua_says) in refused {
        let loaded = GameSave::from_json(&text).and_then(|save| game.library.restore(&save));
        assert_one(&[loaded.unwrap_err().to_string()], &[rust_says]);
        assert_eq!(game.library.save().unwrap().to_json(), before);
        in_lua += &format!(
            "do local _, words = pcall(library.restore, library, {})
            assert(tostring(words):find('{lua_says}', 1, true), words)
            assert(pleach.json.encode(library:save()) == before) end ",
            quoted(&text)
        );
    }
    assert_eq!(game.finish(), FINISHED);
    assert_in_every_lua(&folder, &(in_lua + "return finish()"), "10 3");
}

#[test]
fn every_sample_is_saved_and_loaded_on_the_way_to_its_playtests_end() {
    let samples = Project::open(repository()).unwrap();
    let saving = "for _, name in ipairs({ 'run', 'run_until', 'interact', 'answer' }) do
          local plain = _ENV[name]
          _ENV[name] = function(...) plain(...) if not SAVED then SAVED = true save_and_load() end end
        end ";
    let mut failures = Vec::new();
    for name in samples.names(FileKind::Playtest) {
        let path = repository().join(FileId::playtest(name).usual_path());
        let source = saving.replace('\n', " ") + &std::fs::read_to_string(path).unwrap();
        let mut project = samples.clone();
        project.set(&FileId::playtest(name), Content::Script(source.into()));
        failures.extend(
            playtest::run(&project, name).failure.map(|failure| format!("{name}: {failure:?}")),
        );
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_worlds_save_opens_in_a_game_and_as_a_start() {
    let (folder, bundle) = samples();
    let scene = Scene::from_json(&folder.read("out/smithy.world.json")).unwrap();
    let world = World::restore(&bundle, &scene, &GameSave::from_json(WORLD_SAVE).unwrap()).unwrap();
    assert_eq!(world.library().kit().items("hero").unwrap()["herb"], 2);

    let playtest = "load_scene('smithy', 1, 'two herbs')
        interact('herb') interact('smith') run_until(carries('hero', 'gold', 10), 20)";
    folder
        .write("assets/starts/two herbs.json", WORLD_SAVE)
        .write("assets/playtests/late.lua", playtest);
    let done = folder.pleach(&["test", "late"]);
    assert_eq!(done.code, 0, "{}", done.out);

    let project = folder.project();
    let file = FileId::playtest("late");
    let content = project.files[&file].content.as_ref().unwrap();
    let Some(Content::Script(text)) =
        project.retarget(content, &FileId::start("two herbs"), Some("near"))
    else {
        panic!("the playtest does not follow its start");
    };
    assert!(text.starts_with("load_scene('smithy', 1, \"near\")"));
}

#[test]
fn a_patch_retunes_the_keys_that_nothing_writes() {
    let folder = Folder::with_root(json!(null));
    let write = |price: u32| {
        let root = parent(
            "sequence",
            [
                action("earn", "std/add", json!({ "key": "gold" })),
                action("rest", "std/wait", json!({ "seconds": 100 })),
            ],
        );
        let keys = json!({ "gold": { "default": price }, "price": { "default": price } });
        folder.json("trees/t.json", &with(tree_file(root), json!({ "blackboard": keys })));
    };
    write(5);
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "3", "--save-game", "game.json"]).code, 0);
    write(70);
    folder.pleach(&["run", "s", "--ticks", "3", "--load-game", "game.json", "--trace", "trace"]);
    assert_eq!(
        Trace::parse(&folder.read("trace")).last("a")["bb"],
        json!({ "gold": 6, "price": 70 })
    );
}
