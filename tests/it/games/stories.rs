//! Random quests and days, played in the preview's world and on the Lua starter, with and without a save.
//!
//! Nobody walks in them, since that is each host's own matter.

use fastrand::Rng;
use pleach::{Change, GameSave, World};

use super::*;

const CAST: [&str; 4] = ["ann", "bob", "cat", "dan"];
const THINGS: [(&str, f64, u32); 3] = [("bed 1", 2.0, 1), ("bed 2", 2.5, 1), ("bench", 3.0, 2)];
const TICKS: usize = 300;

const HOLD: &str = "meta = { params = { { name = 'thing', type = 'thing' }, { name = 'ticks', type = 'number' } } }
    function enter() agent:claim(params.thing) end
    function trigger(event) if event == 'Claimed' then self.memory.left = self.memory.left or params.ticks end end
    function update()
      self.memory.left = self.memory.left and self.memory.left - 1
      if self.memory.left and self.memory.left <= 0 then return true end
    end
    function exit() agent:release() end";

struct Author {
    random: Rng,
    nodes: u32,
    me: &'static str,
}

impl Author {
    fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.random.usize(..from.len())].clone()
    }

    fn other(&mut self) -> &'static str {
        self.pick(&Vec::from_iter(CAST.into_iter().filter(|name| *name != self.me)))
    }

    fn leaf(&mut self) -> Value {
        let item = self.pick(&["gold", "herb"]);
        let quest = self.pick(&["first", "second"]);
        let count = self.random.u32(1..4);
        let other = self.other();
        let lines = json!([format!("Line {}", self.nodes), { "who": "me", "text": "So." }]);
        let (script, params) = match self.random.u32(..64) {
            0..6 => ("std/take", json!({ "item": item, "count": count })),
            6..10 => ("std/take", json!({ "item": item, "from": other })),
            10..16 => ("std/give", json!({ "item": item, "count": count, "to": other })),
            16..21 => {
                ("std/quest_stage", json!({ "quest": quest, "stage": format!("Stage {count}") }))
            }
            21..24 => (
                "std/quest_end",
                json!({ "quest": quest, "status": self.pick(&["done", "failed"]) }),
            ),
            24..27 => (
                "std/objective",
                json!({ "quest": quest, "text": "Have", "item": item, "count": count }),
            ),
            27..30 => (
                "std/objective",
                json!({ "quest": quest, "text": "Hear", "event": "Bell", "count": count }),
            ),
            30..36 => ("std/send", json!({ "to": other, "event": "Bell" })),
            36..40 => ("std/talk_to", json!({ "npc": other, "lines": lines })),
            40..44 => {
                ("std/talk_to", json!({ "npc": other, "lines": "Well?", "choices": ["Yes", "No"] }))
            }
            44..56 => (
                "hold",
                json!({ "thing": self.pick(&["bed", "bed 1", "bench"]), "ticks": count * 9 }),
            ),
            56..63 => ("std/wait", json!({ "seconds": f64::from(count) * 0.31 })),
            _ => ("die", json!({})),
        };
        action("", script, params)
    }

    fn node(&mut self, depth: u32) -> Value {
        let count = self.random.usize(2..4);
        let kind = if depth == 0 { 0 } else { self.random.u32(1..8) };
        let mut children =
            Vec::from_iter((0..if depth == 0 { 0 } else { count }).map(|_| self.node(depth - 1)));
        let node = match kind {
            0 => self.leaf(),
            1 => parent("parallel", children),
            2 => with(parent("timeout", children.pop()), json!({ "seconds": 1.72 })),
            3 => {
                let tests =
                    ["agent:carries('gold') % 2 == 1", "agent:quest_status('first') == 'active'"];
                children[0]["when"] = self.pick(&tests).into();
                with(parent("selector", children), json!({ "mode": "priority", "interrupt": true }))
            }
            4 => {
                // No tick falls on these minutes.
                children[0]["hours"] =
                    json!([self.pick(&["08:10", "08:31"]), self.pick(&["08:50", "09:13"])]);
                parent("schedule", children)
            }
            _ => parent("sequence", children),
        };
        self.nodes += 1;
        with(node, json!({ "id": format!("n{}", self.nodes) }))
    }
}

struct Story {
    folder: Folder,
    bundle: Bundle,
    scene: Scene,
}

fn story(seed: u64) -> Story {
    let folder = Folder::new();
    folder.script("hold", HOLD).script("die", "function enter() agent:damage(60) end");
    let mut author = Author { random: Rng::with_seed(seed), nodes: 0, me: "" };
    let mut agents = Vec::new();
    for (index, name) in CAST.into_iter().enumerate() {
        author.me = name;
        let root = parent("sequence", [author.node(2), author.node(2)]);
        folder.json(&format!("trees/{name}.json"), &with(tree_file(root), json!({ "loop": true })));
        let at = [1.75 + index as f64 * 0.5, 3.0];
        agents.push(json!({ "name": name, "trees": [name], "at": at, "solid": false }));
    }
    let things =
        THINGS.map(|(name, x, places)| (name, json!({ "at": [x, 2.0], "places": places })));
    let things = Value::from_iter(things);
    folder.scene(json!({ "version": 2, "agents": agents, "things": things }));
    let bundle = export(&folder, &["--scene", "s", "--starter", "lua"]);
    let scene = Scene::from_json(&folder.read("out/s.world.json")).unwrap();
    Story { folder, bundle, scene }
}

/// A change in the tick in which it came, less the spot that each host picks for itself.
fn told(tick: u64, mut change: Value) -> String {
    let fields = change.as_object_mut().unwrap();
    fields.retain(|key, _| key != "x" && key != "y");
    format!("{tick} {}", comparable(&change.to_string()))
}

/// Plays the ticks after `from` up to `to`, and adds their changes. Everyone gives the last answer.
fn play(world: &mut World, from: usize, to: usize, changes: &mut Vec<String>) {
    let heard = Rc::new(RefCell::new(Vec::new()));
    let (own, kit) = (heard.clone(), world.library().kit());
    world.on_message(|message| panic!("{message:?}"));
    world.library().on_change(move |change| {
        own.borrow_mut().push(serde_json::to_value(change).unwrap());
        if let Change::Options { agent, options } = change {
            kit.answer(agent, options.len()).unwrap();
        }
    });
    for tick in from + 1..=to {
        world.step().unwrap();
        changes.extend(heard.take().into_iter().map(|change| told(tick as u64, change)));
    }
}

impl Story {
    fn in_the_world(&self, saved_at: Option<usize>) -> Vec<String> {
        let mut world = World::new(&self.bundle, &self.scene, 1).unwrap();
        let mut changes = Vec::new();
        play(&mut world, 0, saved_at.unwrap_or(TICKS), &mut changes);
        if let Some(tick) = saved_at {
            let save = GameSave::from_json(&world.save().unwrap().to_json()).unwrap();
            let mut world = World::restore(&self.bundle, &self.scene, &save).unwrap();
            play(&mut world, tick, TICKS, &mut changes);
        }
        changes
    }

    /// In each Lua. The save goes through JSON into a new game.
    fn on_the_starter(&self, saved_at: Option<usize>) -> Vec<Vec<String>> {
        let mut setup = String::new();
        for (name, x, places) in THINGS {
            setup += &format!(
                "if world.put_thing then world:put_thing('{name}', {x}, 2, {places}) end "
            );
        }
        for (index, name) in CAST.into_iter().enumerate() {
            setup += &format!("world:add('{name}', 1.75 + {index} * 0.5, 3) ");
        }
        let game = format!(
            "local World, pleach = (function() {} end)(), require('pleach')
            local lines, tick = {{}}, nil
            function World.Agent.say() end
            function World.Agent.offer(_, options, answer) answer(#options) end
            local function start()
              local function note(change) lines[#lines + 1] = tick and tick .. ' ' .. pleach.json.encode(change) end
              local world = World.new(pleach.load(require('bundle'), {{ on_error = error, on_warning = error }}))
              local hosts_own = world.library.on_change
              function world.library.on_change(change) note(change) hosts_own(change) end
              {setup}
              for _, agent in ipairs(world.everyone) do agent:think(agent.name) end
              return world
            end
            local world = start()
            for now = 1, {TICKS} do
              if now - 1 == {} then
                local file = pleach.json.encode(world:save())
                tick, world = nil, start()
                world:restore(file)
              end
              tick = now
              world:update(0.05)
            end
            return table.concat(lines, '\\n')",
            self.folder.read("out/host.lua"),
            saved_at.unwrap_or(TICKS),
        );
        let read = |line: &str| {
            let (tick, change) = line.split_once(' ').unwrap();
            told(tick.parse().unwrap(), serde_json::from_str(change).unwrap())
        };
        let results = in_every_lua(&self.folder, &game);
        results.iter().map(|(_, lines)| lines.lines().map(read).collect()).collect()
    }
}

#[track_caller]
fn assert_same(left: &[String], right: &[String], what: &str) {
    let first = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let near = |lines: &[String]| {
        lines.iter().skip(first.saturating_sub(3)).take(7).cloned().collect::<Vec<_>>().join("\n")
    };
    assert!(left == right, "{what}:\n{}\n  against\n{}", near(left), near(right));
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PLEACH_STORIES").map_or(25, |count| count.parse().unwrap())
}

#[test]
fn the_starter_tells_the_previews_story_tick_by_tick() {
    let mut all = String::new();
    for seed in seeds() {
        let story = story(seed);
        let previewed = story.in_the_world(None);
        for played in story.on_the_starter(None) {
            assert_same(&previewed, &played, &format!("seed {seed}"));
        }
        all += &previewed.concat();
    }
    for reached in ["item", "quest", "objective", "claim", "release", "line", "answer", "talk_end"]
    {
        assert!(
            all.contains(&format!("\"type\":\"{reached}\"")),
            "no story has a change \"{reached}\""
        );
    }
    assert!(all.contains("\"turn\":1.0"), "nobody has queued");
}

/// A loaded game tells each node its claim again, which is no news.
fn without_repeated_claims(changes: Vec<String>) -> Vec<String> {
    let mut last = std::collections::HashMap::new();
    let is_news = |line: &String| {
        let change: Value = serde_json::from_str(line.split_once(' ').unwrap().1).unwrap();
        change["claim"].is_null()
            || last.insert(change["claim"].to_string(), change.clone()) != Some(change)
    };
    changes.into_iter().filter(is_news).collect()
}

/// So nothing is paid twice or lost, nobody holds two places, and a dialogue goes on at its line.
#[test]
fn a_game_that_is_saved_and_loaded_at_any_tick_tells_the_same_story() {
    for seed in seeds() {
        let story = story(seed);
        let tick = Rng::with_seed(seed).usize(..TICKS / 2);
        let unbroken = without_repeated_claims(story.in_the_world(None));
        let loaded = without_repeated_claims(story.in_the_world(Some(tick)));
        assert_same(&unbroken, &loaded, &format!("the world, seed {seed}, tick {tick}"));
        for loaded in story.on_the_starter(Some(tick)) {
            let loaded = without_repeated_claims(loaded);
            assert_same(&unbroken, &loaded, &format!("the starter, seed {seed}, tick {tick}"));
        }
    }
}
