//! Conversations in Yarn on the starter host.

use pleach::analysis::write::quote;
use pleach::{Change, Control, Saying, World};

use super::*;

/// What the hero does, a line each: whom he visits, the option that he picks as it was written, or a change of language.
const PLAY: &str = "visit notice
visit baker
pick Who is the miller?
pick Do you need a hand?
pick I will get your flour.
pick Goodbye.
visit gold
visit miller
pick Marta needs flour.
language fr
pick Here is five gold.
visit honey
visit berries 1
visit berries 2
visit baker
pick About that flour.
pick About that cake.
pick They will cost you 10 gold.
pick Goodbye.
visit guard";

/// It draws nothing, so the seeds of the two games play no part.
const SALIENCY: &str = "best_least_recently_seen";

fn transcribed(saying: &Saying) -> String {
    let fields = [&saying.id, &saying.speaker, &saying.name].map(|field| field.as_deref());
    let [id, speaker, name] = fields.map(|field| field.unwrap_or("nil"));
    format!("{id} {speaker} {name}: {} {}", saying.text, saying.available)
}

/// The lines and options of [`PLAY`] in the preview's world.
fn played_in_the_preview(bundle: &Bundle, scene: &Scene) -> String {
    let mut world = World::new(bundle, scene, 1).unwrap();
    let lines = Lines::default();
    let mut write = lines.writer();
    let sources = Rc::<RefCell<Vec<String>>>::default();
    let open = sources.clone();
    world.library().on_change(move |change| match change {
        Change::Line { saying, .. } => write(&transcribed(saying)),
        Change::Options { options, .. } => {
            for option in options {
                write(&format!("-> {}", transcribed(option)));
            }
            let available = options.iter().filter(|option| option.available);
            open.replace(available.map(|option| option.source.clone()).collect());
        }
        _ => {}
    });
    world.library().kit().call::<()>("set_saliency", SALIENCY).unwrap();
    world.control(Control::WaitForAnswers(true)).unwrap();
    for step in PLAY.lines() {
        match step.split_once(' ').unwrap() {
            ("visit", name) => world.control(Control::Interact(name)),
            ("language", name) => world.set_language(Some(name)),
            (_, words) => {
                let index = sources.borrow().iter().position(|source| source == words);
                world.control(Control::Answer(index.expect(step)))
            }
        }
        .unwrap();
        for _ in 0..15 {
            if world.update(1.0).map(|()| !world.choices().is_empty()).unwrap() {
                break;
            }
        }
    }
    lines.text()
}

/// A game on the exported starter, in which `hero` is the player and reads at his own pace.
fn game_on_starter(folder: &Folder) -> String {
    format!(
        "local World = (function() {} end)()
        local library = require('pleach').load(require('bundle'), {{ on_error = function(fault) error(tostring(fault)) end }})
        local Agent, kit, world, out = World.Agent, library:kit(), World.new(library), {{}}
        local function note(...) out[#out + 1] = table.concat({{ ... }}, ' ') .. '\\n' end
        local function run(seconds) for _ = 1, seconds * 10 do world:update(0.1) end end
        function Agent.say() end
        local hero = world:add('hero', 0, 0)
        world:set_player(hero, {{ is_reader = true }}) ",
        folder.read("out/host.lua")
    )
}

const HAMLET: &str = r#"
local scene, asked = require("pleach").json.decode(WORLD).scene, nil
local function transcribed(line)
  return ("%s %s %s: %s %s"):format(
    tostring(line.id), tostring(line.speaker), tostring(line.name), line.text, tostring(line.available))
end
function hero:show_line(line, go_on)
  note(transcribed(line))
  go_on()
end
function hero:show_options(options, answer)
  for _, option in ipairs(options) do note("->", transcribed(option)) end
  asked = { options = options, answer = answer }
end
function Agent:follow_route() end
for name, thing in pairs(scene.things) do world:put_thing(name, thing.at[1], thing.at[2], thing.places) end
for name, item in pairs(scene.items) do world:put_item(name, item.at[1], item.at[2], item.count) end
for _, role in ipairs(scene.agents) do
  local agent = role.player and hero or world:add(role.name, role.at[1], role.at[2])
  for _, tree in ipairs(role.trees) do agent:think(tree) end
end
kit:set_saliency(SALIENCY)
run(1)
for order, words in PLAY:gmatch("(%a+) ([^\n]+)") do
  if order == "visit" then
    hero.x, hero.y = world:locate(words).x, world:locate(words).y
    assert(hero:interact(words), words)
  elseif order == "language" then
    kit:set_language(words)
  else
    for index, option in ipairs(asked.options) do
      if option.source == words then assert(asked.answer(index), words) end
    end
  end
  run(3)
end
assert(hero:carries("gold") == 13 and hero:quest_status("cake") == "done" and not hero.is_talking)
return table.concat(out)"#;

#[test]
fn the_starter_plays_the_hamlet_to_the_lines_of_the_preview_in_two_languages() {
    let folder = Folder::new();
    folder.pleach(&["new", ".", "--samples"]);
    let bundle = export(&folder, &["--scene", "hamlet", "--starter", "lua"]);
    let world = folder.read("out/hamlet.world.json");
    let expected = played_in_the_preview(&bundle, &Scene::from_json(&world).unwrap());
    for line in [
        "line:8vy4mezf nil nil: No flour, no feast. Ask at the bakery. true\n",
        "-> line:evhjeiml nil nil: A loaf, please. (5 gold) false\n",
        "line:gqb1044c miller Meunier: Avec plaisir. true\n",
        "line:0vtu4kgv guard Garde: ",
    ] {
        assert!(expected.contains(line), "{line} is not in\n{expected}");
    }
    let given = [world.as_str(), PLAY, SALIENCY].map(quote).join(", ");
    let game =
        format!("local WORLD, PLAY, SALIENCY = {given} {}{HAMLET}", game_on_starter(&folder));
    assert_in_every_lua(&folder, &game, &expected);
}

#[test]
fn the_export_tells_a_game_to_spawn_the_players_tree_and_not_to_set_a_declared_variable() {
    let folder = exported_with("<<declare $price = 3>>\nAnn: That is {$price} gold.");
    let list = folder.pleach(&["export", "--out", "out"]).out;
    assert!(
        list.contains("spawn std/dialogue for the player") && !list.contains("price"),
        "{list}"
    );
}

/// Ann's tree holds a conversation with the hero.
fn exported_with(body: &str) -> Folder {
    let talk = action("n", "std/converse", json!({ "with": "hero", "node": "A" }));
    let folder = Folder::new();
    folder.json("trees/t.json", &with(tree_file(talk), json!({ "loop": false })));
    export(folder.yarn("t", &yarn_node("A", body)), &["--starter", "lua"]);
    folder
}

#[test]
fn the_player_is_shown_anothers_conversation_which_waits_for_him_also_across_a_save() {
    let folder =
        exported_with("Ann: Oh, [wave]hello[/wave]. #glad #line:a\n<<camera wide>>\nBye. #line:b");
    let game = game_on_starter(&folder)
        + "local read
        function hero:show_line(line, go_on)
          local span = line.markup and line.markup[1] or { name = '-', position = '-' }
          note(line.id, line.text, span.name, span.position, table.concat(line.tags or { '-' }))
          read = go_on
        end
        function hero.hide_dialogue() note('hide') end
        function world:command(text) note(text) end
        world:add('ann', 1, 0):think('t')
        run(9) note('load')
        world:restore(world:save())
        run(9) note('on') read()
        run(9) note('on') read()
        run(1)
        return table.concat(out)";
    let hello = "line:a Oh, hello. wave 4 glad";
    let expected =
        format!("{hello}\nload\nhide\n{hello}\non\ncamera wide\nline:b Bye. - - -\non\nhide\n");
    assert_in_every_lua(&folder, &game, &expected);
}

#[test]
fn a_starter_that_is_left_as_it_is_picks_the_first_available_option_or_goes_on() {
    let folder = exported_with(
        "Dusk.\n-> Pay <<if false>>\n-> Beg\n    Crowd: Shame!\n\n-> Fly <<if false>>\nAnn: Go.",
    );
    let game = game_on_starter(&folder)
        + "function Agent:say(text) note(self.name, text) end
        local brain = world:add('ann', 1, 0):think('t')
        run(9)
        return table.concat(out) .. brain.status";
    assert_in_every_lua(&folder, &game, "hero Dusk.\nhero Beg\nhero Shame!\nann Go.\nsuccess");
}
