//! A game that changes its language while it runs.

use mlua::ObjectLike;
use pleach::project::language::TranslationSheet;
use pleach::{Change, Library, Reloading, Spawn, World};

use super::*;

const LOAD: &str = "local pleach = require('pleach')
    local library = pleach.load(require('bundle'), { on_error = error }) local kit = library:kit() ";

/// Agent `a` begins a quest, waits for three herbs, and says the same words as the subtree `greet` does for him.
fn errand() -> Folder {
    let greet = |id: &str| json!({ "id": id, "kind": "subtree", "tree": "greet", "args": { "words": "Ready." } });
    let stage = json!({ "quest": "q", "title": "Herbs", "stage": "Bring {n} of {what}." });
    let steps = [
        action("begin", "std/quest_stage", stage),
        action(
            "pick",
            "std/objective",
            json!({ "quest": "q", "text": "Herbs", "item": "herb", "count": 3 }),
        ),
        greet("he"),
        greet("she"),
        action("own", "std/say", json!({ "text": "Ready." })),
        action(
            "ask",
            "std/talk_to",
            json!({ "npc": "b", "choices": ["Pay {n}", "No"], "store": "answer" }),
        ),
        action("rest", "std/wait", json!({ "seconds": 99 })),
    ];
    let folder = Folder::new();
    let keys = json!({ "n": { "type": "number", "default": 3 }, "what": { "type": "item", "default": "herb" } });
    let tree = |more: Value| with(json!({ "format": "pleach-tree", "version": 2 }), more);
    folder.json(
        "trees/t.json",
        &tree(json!({ "blackboard": keys, "root": parent("sequence", steps) })),
    );
    let root = action("say", "std/say", json!({ "text": { "expr": "args.words" } }));
    folder.json(
        "trees/greet.json",
        &tree(json!({ "args": { "words": { "type": "text" } }, "root": root })),
    );
    folder.scene(
        json!({ "agents": [{ "name": "a", "trees": ["t"] }, { "name": "b", "at": [1.5, 0.5] }] }),
    );
    folder.write(
        "assets/languages/fr.csv",
        "id,source,translation\nt:begin:title,,Cueillette\nt:begin:stage,,Apporte {n} {what}.\nt:pick:text,,Herbes\n\
         t:he:words,,Prêt.\nt:she:words,,Prête.\nt:own:text,,Paré.\nt:ask:old,Pay {n},Payer {n}\n\
         name:herb,,herbe\nname:guard,,garde\n",
    );
    folder
}

fn shown(kit: &pleach::Kit) -> String {
    let entry = &kit.journal("a").unwrap()[0];
    format!("{}|{}|{}", entry.title, entry.stage, entry.objectives[0].text)
}

const ENGLISH: &str = "Herbs|Bring 3 of herb.|Herbs";
const FRENCH: &str = "Cueillette|Apporte 3 herbe.|Herbes";
const SHOWN: &str = "local function shown() local entry = kit:journal('a')[1]
    return entry.title .. '|' .. entry.stage .. '|' .. entry.objectives[1].text .. #entry.objectives .. ' ' end ";

#[test]
fn the_journal_follows_the_language_and_a_save_does_not() {
    let folder = errand();
    let bundle = export(&folder, &[]);
    let play = |language: Option<&str>| {
        let library = Library::load(&bundle).unwrap();
        library.kit().set_language(language).unwrap();
        let agent = mlua::Value::Table(library.lua().create_table().unwrap());
        let mut brain = library.spawn("t", Spawn::new().agent(agent).name("a")).unwrap();
        brain.tick(1.0).unwrap();
        (library, brain)
    };
    let (english, _brain) = play(None);
    let (french, _brain) = play(Some("fr"));
    assert_eq!([shown(&english.kit()), shown(&french.kit())], [ENGLISH, FRENCH]);
    assert_eq!(english.save().unwrap().to_json(), french.save().unwrap().to_json());
    french.restore(&english.save().unwrap()).unwrap();
    assert_eq!(shown(&french.kit()), FRENCH);

    let changes = Rc::new(RefCell::new(Vec::new()));
    let heard = changes.clone();
    english.on_change(move |change| heard.borrow_mut().push(change.clone()));
    english.kit().set_language(Some("fr")).unwrap();
    assert_eq!(shown(&english.kit()), FRENCH);
    assert_eq!(*changes.borrow(), [Change::Language { language: Some("fr".into()) }]);
    let refusal = english.kit().set_language(Some("de")).unwrap_err().to_string();
    assert!(refusal.contains("no language \"de\"; it has fr"), "{refusal}");

    let game = "local brain = library:spawn('t', { agent = {}, name = 'a' }) brain:tick(1)
        local before, save = shown(), pleach.json.encode(library:save())
        kit:set_language('fr')
        assert(save == pleach.json.encode(library:save()))
        library:restore(save) kit:add_item('a', 'herb') brain:tick(1)
        return before .. shown() .. kit:shown_name('Guard#2') .. kit:shown_name('ogre 2')";
    let expected = format!("{ENGLISH}1 {FRENCH}1 garde#2ogre 2");
    assert_in_every_lua(&folder, &format!("{LOAD}{SHOWN}{game}"), &expected);
}

#[test]
fn a_reload_with_an_export_in_another_language_switches_to_it_and_back() {
    let folder = errand();
    export(&folder, &["--language", "fr"]);
    folder.write("out/french.lua", folder.read("out/bundle.lua"));
    export(&folder, &[]);
    let french = format!("local french = (function() {} end)() ", folder.read("out/french.lua"));
    let game = "local brain = library:spawn('t', { agent = {}, name = 'a' }) brain:tick(1)
        local told = ''
        for _, bundle in ipairs({ french, (require('bundle')) }) do
          library:reload(bundle, { carry_on = true }) kit:add_item('a', 'herb') brain:tick(1)
          told = told .. shown()
        end
        return told";
    let expected = format!("{FRENCH}1 {ENGLISH}1 ");
    assert_in_every_lua(&folder, &format!("{LOAD}{french}{SHOWN}{game}"), &expected);
}

#[test]
fn a_host_with_its_own_journal_and_talk_gets_plain_strings_and_each_text_its_own() {
    let folder = errand();
    let game = "local told = {}
        local function tell(text) told[#told + 1] = text end
        local agent = {
          carries = function() return 3 end, say = function(_, text) tell(text) end,
          journal = function(_, _, _, options) tell(options.title) end,
          objective = function(_, _, text, _, _, options) tell(text .. '=' .. options.id) end,
          talk_to = function(_, _, _, choices) tell(choices[1]) end,
        }
        kit:set_language('fr')
        local brain = library:spawn('t', { agent = agent, name = 'a' })
        brain:tick(1) brain:send('DialogFinish', { index = 1, choice = told[#told] }) brain:tick(1)
        return table.concat(told, '|') .. '|' .. brain.bb.answer";
    for options in [&[][..], &["--language", "fr"]] {
        export(&folder, options);
        let expected = "Cueillette|Herbes=Herbs|Prêt.|Prête.|Paré.|Payer 3|Pay 3";
        assert_in_every_lua(&folder, &format!("{LOAD}{game}"), expected);
    }
}

#[test]
fn a_world_plays_and_saves_alike_in_every_language() {
    let folder = errand();
    let (bundle, scene) = shipped(folder.root(), "s");
    let play = |language: Option<&str>| {
        let mut world = World::new(&bundle, &scene, 1).unwrap();
        world.on_message(|message| panic!("{message:?}"));
        world.update(0.2).unwrap();
        world.set_language(language).unwrap();
        world.reload(&bundle, Reloading::CarryOn).unwrap();
        let journal = shown(&world.library().kit());
        let early = world.save().unwrap().to_json();
        world.library().kit().add_item("a", "herb", 3).unwrap();
        world.update(9.0).unwrap();
        (journal, [early, world.save().unwrap().to_json()])
    };
    let (english, french) = (play(None), play(Some("fr")));
    assert_eq!([english.0, french.0], [ENGLISH, FRENCH]);
    assert!(french.1[1].contains("Pay 3"));
    assert_eq!(english.1, french.1);
}

#[test]
fn a_run_in_a_language_prints_its_words_and_traces_the_same_decisions() {
    let folder = errand();
    let a = json!({ "name": "a", "trees": ["t"], "items": { "herb": 3 } });
    folder.scene(json!({ "agents": [a, { "name": "b", "at": [1.5, 0.5] }] }));
    let run = |more: &[&str]| {
        let done =
            folder.pleach(&[&["run", "s", "--ticks", "9", "--trace", "trace"], more].concat());
        let trace = folder.read("trace");
        let decisions = trace.lines().filter(|line| !line.contains(r#""type":"note""#));
        (done.out, Vec::from_iter(decisions.map(str::to_owned)))
    };
    let (english, french) = (run(&[]), run(&["--language", "fr"]));
    assert!(
        french.0.contains("Say “Paré.”") && french.0.contains("Apporte 3 herbe."),
        "{}",
        french.0
    );
    assert_eq!(english.1, french.1);
}

#[test]
fn a_playtest_changes_the_language() {
    let folder = errand();
    let playtest = "load_scene('s') run(0.2) expect(journal('a', 'q', 'Bring 3 of herb.'))
        set_language('fr') expect(journal('a', 'q', 'Apporte 3 herbe.'))
        save_and_load() set_item('a', 'herb', 3) run_until(says('a', 'Payer 3'), 1)
        set_language() expect(journal('a', 'q', 'Bring 3 of herb.'))";
    let done = folder.write("assets/playtests/p.lua", playtest).pleach(&["test"]);
    assert_eq!(done.code, 0, "{}", done.out);
    folder.write("assets/playtests/p.lua", "load_scene('s') set_language('fra')");
    assert!(folder.pleach(&["test"]).out.contains("did you mean \"fr\""));
}

#[test]
fn a_script_that_does_not_look_its_text_up_is_given_the_language_of_the_run() {
    let folder = Folder::with_root(action("n", "shout", json!({ "text": "Hey" })));
    folder.script(
        "shout",
        "meta = { params = { { name = 'text', type = 'text' } } } function enter() print(params.text .. '!') end",
    );
    folder.write("assets/languages/fr.csv", "id,translation\nt:n:text,Hé\n");
    assert!(folder.pleach(&["run", "s", "--ticks", "1", "--language", "fr"]).out.contains("Hé!"));
}

#[test]
fn plural_categories_are_those_of_each_language() {
    let folder = errand();
    for language in ["en", "ru", "ar", "pt_PT", "ja", "pirate speak"] {
        folder.write(&format!("assets/languages/{language}.csv"), "id,translation\n");
    }
    let bundle: Value = serde_json::from_str(&export(&folder, &[]).to_json()).unwrap();
    let lua = mlua::Lua::new();
    let plurals: mlua::Table =
        lua.load(include_str!("../../../assets/kit/plurals.lua")).eval().unwrap();
    let json: mlua::Table =
        lua.load(include_str!("../../../assets/runtime/json.lua")).eval().unwrap();
    for (language, kind, numbers, expected) in [
        ("en", "cardinal", &[0.0, 1.0, -1.0, 1.5, f64::NAN][..], "other one one other other"),
        ("en", "ordinal", &[1.0, 2.0, 3.0, 11.0, 122.0], "one two few other two"),
        ("fr", "cardinal", &[0.0, 1.5, 2.0, 1e6], "one one other many"),
        ("ru", "cardinal", &[21.0, 22.0, 12.0, 1.5], "one few many other"),
        ("ar", "cardinal", &[0.0, 2.0, 103.0, 111.0, 3.5], "zero two few many other"),
        ("pt_PT", "cardinal", &[0.0, 1.0], "other one"),
        ("ja", "cardinal", &[1.0], "other"),
        ("pirate speak", "cardinal", &[1.0], "other"),
    ] {
        let rules = bundle["texts"]["plurals"][language][kind].to_string();
        let rules: mlua::Value = json.call_function("decode", rules).unwrap();
        let category =
            |number: &f64| plurals.call_function::<String>("category", (&rules, *number)).unwrap();
        assert_eq!(Vec::from_iter(numbers.iter().map(category)).join(" "), expected, "{language}");
    }
}

#[test]
fn an_open_conversation_is_told_again_in_the_new_language() {
    let folder = Folder::new();
    let yarn = "title: Mill\n---\n<<set $n to 0>>\n<<quest_stage q \"Mend it\">>
Miller: {$n} [plural value={$n} one=\"sack\" other=\"sacks\"/] #line:a\n-> Yes #line:b\n===\n";
    let lines = json!(["Hi.", { "who": "me", "text": "Hi." }]);
    folder.write("assets/dialogue/mill.yarn", yarn);
    folder.tree("drawn", action("talk", "std/talk_to", json!({ "npc": "miller", "lines": lines })));
    folder.tree("t", action("talk", "std/converse", json!({ "with": "miller", "node": "Mill" })));
    folder.pleach(&["translate", "fr"]);
    let path = "assets/languages/fr.csv";
    let text = folder.read(path);
    let mut sheet = TranslationSheet::read(text.trim_start_matches('\u{feff}')).unwrap();
    let sacks = "{$n} [plural value={$n} one=\"sac\" other=\"sacs\"/]";
    for (row, words) in
        sheet.rows.iter_mut().zip(["Salut.", "Coucou.", sacks, "Oui", "Répare", "Meunier"])
    {
        row.translation = words.to_owned();
    }
    folder.write(path, sheet.write());
    export(&folder, &[]);
    let game = |trees: &str| {
        format!(
            "{LOAD} local told, agent, brains = {{}}, {{}}, {{}}
            function library.on_change(change)
              if change.type == 'line' then told[#told + 1] = change.name .. ': ' .. change.text end
            end
            library:add({{}}, 'miller') library:add(agent, 'a') kit:wait_for_reader('a')
            for index, tree in ipairs({trees}) do brains[index] = library:spawn(tree, {{ agent = agent }}) end
            local function run()
              for _ = 1, 9 do for _, brain in ipairs(brains) do brain:tick(0.1) end library:update(0.1) end
            end
            run() local save = pleach.json.encode(library:save())
            kit:set_language('fr') assert(save == pleach.json.encode(library:save()))
            if #brains == 1 then kit:go_on('a') run() end
            return table.concat(told, '|') .. '|' .. (kit:journal('a')[1] or {{ stage = '' }}).stage"
        )
    };
    assert_in_every_lua(&folder, &game("{ 'drawn' }"), "miller: Hi.|Meunier: Salut.|a: Coucou.|");
    assert_in_every_lua(
        &folder,
        &game("{ 't', 'std/dialogue' }"),
        "Miller: 0 sacks|Meunier: 0 sac|Répare",
    );
}
