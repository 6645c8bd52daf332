//! What an export writes, and says.

use pleach::{Library, Spawn, Status};
use serde_json::json;

use super::*;

#[test]
fn any_text_survives_as_text_and_the_bytes_repeat() {
    let text = "\"]] ]=] '\\n\n\r\t\u{0}7 %s 守卫 🙂 \u{2028}";
    let folder = Folder::new();
    folder.tree(
        "守 ]] 'é",
        with(action(text, "д/it's", json!({ text: { text: [text] } })), json!({ "name": text })),
    );
    folder.script("д/it's", "function enter() bb.ok = params[self.name][self.name][1] == self.name and self.name --[[ ]]\nend -- [[");
    export(&folder, &[]);
    let first = ["bundle.json", "bundle.lua", "pleach.lua"]
        .map(|name| (name, folder.read(&format!("out/{name}"))));
    export(&folder, &[]);
    assert!(first.iter().all(|(name, text)| *text == folder.read(&format!("out/{name}"))));
    let game = "local brain = require('pleach').load(require('bundle'), { on_error = error }):spawn(\"守 ]] 'é\")
        brain:tick(0)
        return (brain.bb.ok:gsub('.', function(byte) return ('%02x'):format(byte:byte()) end))";
    assert_in_every_lua(
        &folder,
        game,
        &text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>(),
    );
}

#[test]
fn the_deepest_tree_and_a_very_wide_one_load_in_every_lua() {
    let set = |index: usize| {
        action(&format!("n{index}"), "std/set", json!({ "key": "k", "value": index }))
    };
    let deep = (0..126).fold(set(0), |inner, _| parent("invert", [inner]));
    let folder =
        Folder::with_root(parent("sequence", [deep].into_iter().chain((1..5000).map(set))));
    export(&folder, &[]);
    let game = "local brain = require('pleach').load(require('bundle')):spawn('t') return brain:tick(0) .. brain.bb.k";
    assert_in_every_lua(&folder, game, "success4999");
}

#[test]
fn defold_finds_no_require_in_the_exported_files() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder
        .script("s", "local aid = require 'aid' function enter() bb.n = aid + require(\"aid\") end")
        .script("aid", "return 2");
    export(&folder, &[]);
    for name in ["out/pleach.lua", "out/bundle.lua"] {
        // Defold looks for the word, perhaps a bracket, and a whole string.
        let is_call = |rest: &&str| {
            let rest = rest.lines().next().unwrap_or_default().trim_start_matches([' ', '(', '\\']);
            rest.starts_with(['"', '\'']) && rest[1..].contains(&rest[..1])
        };
        assert_eq!(folder.read(name).split("require").skip(1).find(is_call), None, "{name}");
    }
    let game = "local brain = require('pleach').load(require('bundle')):spawn('t') return brain:tick(0) .. brain.bb.n";
    assert_in_every_lua(&folder, game, "success4");
}

#[test]
fn what_a_chosen_lua_lacks_draws_a_warning() {
    let folder = Folder::with_root(with(action("n", "s", json!({})), json!({ "when": "1 << 2" })));
    folder.script("s", "local a <const> = '//' -- 1 // 2\nfunction enter() print(7 // 2, a ~= 1)\ngoto on ::on:: print('\\u{41}', '\\\\x', math.type(1)) end");
    let warnings = |version| {
        let done = folder.pleach(&["export", "--out", "out", "--lua-version", version]);
        assert_eq!(done.code, 0);
        done.err.lines().map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(warnings("5.4"), [""; 0]);
    assert_eq!(warnings("5.3"), ["warning: lua/s.lua:1: Lua 5.3 lacks <const>"]);
    assert_eq!((warnings("luajit").len(), warnings("5.1").len()), (4, 6));
    assert_one(&warnings("5.1"), &["trees/t.json, node", "Lua 5.1 lacks the operator <<"]);
    let samples = pleach_in(
        repository(),
        &["export", "--lua-version", "5.1", "--out", folder.path("all").to_str().unwrap()],
    );
    assert_eq!((samples.code, samples.err.as_str()), (0, ""));
}

#[test]
fn bytecode_hides_the_source_and_loads_only_if_the_game_allows_it() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let source = "meta = { label = 'Pay {n}', params = { { name = 'n', default = 4 } } }
        local secret_name = require('aid')
        function enter() bb.said = self.name .. secret_name(params.n) end";
    folder.script("s", source).script("aid", "return function(n) return n + #bb end");
    let bundle = export(&folder, &["--bytecode"]);
    let hidden: String = "secret_name".bytes().map(|byte| format!("{byte:02x}")).collect();
    assert!(
        ["secret_name", &hidden].iter().all(|word| !folder.read("out/bundle.json").contains(*word))
    );

    assert!(Library::load(&bundle).err().unwrap().to_string().contains("trust_bytecode"));
    let mut brain =
        Library::load(&bundle.trust_bytecode()).unwrap().spawn("t", Spawn::new()).unwrap();
    assert_eq!(
        (brain.tick(0.0), brain.bb().get::<String>("said").unwrap()),
        (Ok(Status::Success), "Pay 44".to_owned())
    );
    let game = "local _, refusal = pcall(require('pleach').load, require('bundle'))
        local brain = require('pleach').load(require('bundle'), { bytecode = true }):spawn('t')
        return brain:tick(0) .. brain.bb.said .. refusal:match(' bytecode = true')";
    assert_eq!(in_built_in_lua(&mlua::Lua::new(), &folder, game), "successPay 44 bytecode = true");
    assert_eq!(
        folder.pleach(&["export", "--out", "out", "--bytecode", "--lua-version", "luajit"]).code,
        1
    );
}

#[test]
fn an_export_that_cannot_write_one_file_replaces_none_and_a_broken_tree_can_be_left_out() {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let old = r#"{"format": "pleach-bundle", "version": 1}"#;
    folder
        .tree("broken", action("n", "gone", json!({})))
        .write("out/bundle.json", old)
        .write("out/pleach.lua/x", "");
    assert!(folder.pleach(&["export", "--out", "out"]).err.contains("trees/broken.json"));
    let failed = folder.pleach(&["export", "--out", "out", "--tree", "t", "--lua"]);
    assert_eq!(
        (
            failed.code,
            folder.read("out/bundle.json").as_str(),
            folder.path("out").read_dir().unwrap().count()
        ),
        (1, old, 2)
    );
    assert_eq!(folder.pleach(&["export", "--out", "out", "--tree", "t"]).code, 0);
}

#[test]
fn a_project_of_all_the_samples_is_made_anywhere() {
    let folder = Folder::new();
    assert_eq!(folder.pleach(&["new", ".", "--samples"]).code, 0);
    let names = |project: pleach::project::Project| project.files.into_keys().collect::<Vec<_>>();
    assert_eq!(
        names(folder.project()),
        names(pleach::project::Project::open(repository()).unwrap())
    );
    assert_eq!(folder.pleach(&["run", "patrol", "--ticks", "20"]).code, 0);
}

fn shipped_scripts(folder: &Folder) -> Vec<String> {
    let bundle: Value = serde_json::from_str(&folder.read("out/bundle.json")).unwrap();
    bundle["scripts"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_computed_require_ships_only_what_it_can_load() {
    let folder = Folder::with_root(action("n", "drop", json!({})));
    for name in ["loot/wolf", "loot/bear", "secret_ending"] {
        folder.script(name, "return {}");
    }
    folder.script("drop", "function enter() require('loot/' .. agent.kind) end");
    export(&folder, &[]);
    assert_eq!(shipped_scripts(&folder), ["drop", "loot/bear", "loot/wolf"]);

    let unbounded = "function enter() require(agent.kind) end";
    folder.script("drop", &format!("meta = {{ requires = {{ 'loot/wolf' }} }}\n{unbounded}"));
    export(&folder, &[]);
    assert_eq!(shipped_scripts(&folder), ["drop", "loot/wolf"]);

    let refusal = folder.script("drop", unbounded).pleach(&["export", "--out", "out"]);
    assert_eq!(refusal.code, 1);
    assert_one(&[refusal.err], &["lua/drop.lua:1", "requires = {"]);
}

#[test]
fn a_world_holds_nothing_for_designers_and_is_kept_up_with_its_bundle() {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let private = json!({ "note": "SECRET", "owner": "SECRET", "rules": [{ "name": "SECRET", "always": "true" }] });
    export(folder.scene(private), &["--scene", "s"]);
    assert!(!folder.read("out/s.world.json").contains("SECRET"));
    export(folder.scene(json!({ "places": { "well": [1, 1] } })), &[]);
    assert!(folder.read("out/s.world.json").contains("well"));
}
