//! Writes a playtest that does what was done by hand in a run, and expects what came of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::write::{literal, quote};
use crate::explore::Playthrough;
use crate::explore::{Input, Run};
use crate::project::{Project, supervise};
use crate::sim::Happening;
use crate::tree::{FileKind, Json};

/// Of each agent's keys, and of agents.
const MOST_EXPECTED: usize = 12;

/// None for an input that a playtest cannot give.
fn call_for(input: &Input) -> Option<String> {
    let with =
        |data: &Json| if data.is_null() { String::new() } else { format!(", {}", literal(data)) };
    Some(match input {
        Input::Send { agent, event, data } => {
            format!("send({}, {}{})", quote(agent), quote(event), with(data))
        }
        Input::SetKey { agent, key, value } => {
            format!("set({}, {}, {})", quote(agent), quote(key), literal(value))
        }
        Input::Jump { agent, tree, state } => {
            let tree = if tree.is_empty() { String::new() } else { format!(", {}", quote(tree)) };
            format!("jump({}, {}{tree})", quote(agent), quote(state))
        }
        Input::SetItem { agent, item, count } => {
            format!("set_item({}, {}, {count})", quote(agent), quote(item))
        }
        Input::SetQuest { agent, quest, status, stage } => {
            let stage =
                if stage.is_empty() { String::new() } else { format!(", {}", quote(stage)) };
            format!(
                "set_quest({}, {}, {}{stage})",
                quote(agent),
                quote(quest),
                quote(status.word())
            )
        }
        Input::SetHour(hour) => format!("set_hour({})", literal(&hour.clone().into())),
        Input::Answer { agent, choice } => format!("pick({}, {})", quote(agent), choice + 1),
        Input::Steer(way) => format!("steer({}, {})", way.x, way.y),
        Input::GoTo(at) => format!("click({{ {}, {} }})", at.x, at.y),
        Input::Key(key) => format!("press({})", quote(key)),
        Input::Interact(name) => format!("click({})", quote(name)),
        Input::AskDesigner(waits) => format!("hold_answers({waits})"),
        Input::StandIn(plays) => format!("stand_in({plays})"),
        Input::SaveAndRestore | Input::Surprise(crate::scene::Surprise { save: true, .. }) => {
            "save_and_restore()".to_owned()
        }
        Input::SaveAndRestoreWithoutIds => "save_and_restore({ ids = false })".to_owned(),
        Input::Surprise(surprise) => {
            format!("surprise({})", literal(&serde_json::to_value(surprise).ok()?))
        }
        Input::Reschedule { event, tick } => format!("reschedule({}, {tick})", event + 1),
        Input::Language(language) => {
            format!("set_language({})", language.as_deref().map(quote).unwrap_or_default())
        }
        Input::Console { agent, lua } => format!("console({}, {})", quote(agent), quote(lua)),
        Input::CarryOn(_) | Input::Reload(_) => return None,
    })
}

/// What the players' agents have come to, or in a scene with none, what its first agents have.
fn expectations(run: &Run) -> Result<Vec<String>, crate::Error> {
    let mut play = Playthrough::replay(run)?;
    let mut told = BTreeMap::<_, u32>::new();
    while play.clock().tick < run.ticks {
        play.step()?;
        for record in play.take_records() {
            if let (Happening::Notify { message, .. }, Some(agent)) = (record.what, record.agent) {
                *told.entry((agent, message)).or_default() += 1;
            }
        }
    }
    let world = play.world();
    let mut lines = Vec::new();
    let has_player = world.agents.iter().any(|agent| agent.player);
    for body in world
        .nav
        .bodies()
        .filter(|body| world.agents[body.id.index()].player == has_player)
        .take(MOST_EXPECTED)
    {
        let who = quote(&body.name);
        let belongings = &world.agents[body.id.index()].belongings;
        let bb = play.simulation.blackboard(body.id);
        let quests = belongings.journal.iter().map(|entry| {
            format!("journal({who}, {}, {})", quote(&entry.quest), quote(entry.status.word()))
        });
        let items = belongings
            .items
            .iter()
            .map(|(item, count)| format!("carries({who}, {}, {count})", quote(item)));
        let keys = bb
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| value.is_boolean() || value.is_string() || value.is_i64());
        let keys = keys
            .take(MOST_EXPECTED)
            .map(|(key, value)| format!("has({who}, {}, {})", quote(key), literal(value)));
        let place = format!("at({who}, {{ {:.1}, {:.1} }})", body.at.x, body.at.y);
        lines.extend(
            quests.chain(items).chain(keys).chain([place]).map(|sign| format!("expect({sign})")),
        );
    }
    let counts = told.iter().take(MOST_EXPECTED).map(|((agent, message), times)| {
        format!("expect_count(notifies({}, {}), {times})", quote(agent), quote(message))
    });
    Ok(lines.into_iter().chain(counts).collect())
}

/// The run is played again with the project's present files, and without the inputs that a playtest cannot give.
pub fn from_run(run: &Run, project: &Project) -> Result<String, String> {
    let cues = Vec::from_iter(
        run.cues
            .iter()
            .filter(|cue| cue.tick < run.ticks && call_for(&cue.input).is_some())
            .cloned(),
    );
    let run = Run {
        ticks: run.ticks,
        cues: Arc::new(cues),
        decisions: run.decisions.clone(),
        ..run.afresh(project.clone())
    };
    let clock = project.stage(&run.scene).map_err(|problem| problem.to_string())?.clock;
    let start = match &run.start {
        None => String::new(),
        Some(save) => {
            let is_same = |name: &&str| project.start(name).is_ok_and(|own| own == *save);
            let name = project.names(FileKind::Start).find(is_same);
            format!(
                ", {}",
                quote(name.ok_or(
                    "The run begins from a saved game that is none of the project's starts."
                )?)
            )
        }
    };
    let mut lines = vec![format!("load_scene({}, {}{start})", quote(&run.scene), run.seed)];
    let mut now = 0;
    let mut calls = Vec::from_iter(run.cues.iter().map(|cue| (cue.tick, call_for(&cue.input))));
    for decision in run.decisions.iter().filter(|decision| (1..=run.ticks).contains(&decision.tick))
    {
        calls.push((
            decision.tick - 1,
            Some(format!("decide({}, {})", decision.draw, decision.fraction)),
        ));
    }
    calls.sort_by_key(|(tick, _)| *tick);
    for (tick, call) in calls.into_iter().chain([(run.ticks, None)]) {
        // Rounding down keeps the number of ticks that these seconds come to.
        let seconds =
            (clock.seconds_in(tick - std::mem::replace(&mut now, tick)) * 1e6 + 1e-6).floor() / 1e6;
        lines.extend((seconds > 0.0).then(|| format!("run({seconds})")).into_iter().chain(call));
    }
    let expected = supervise(move || expectations(&run).map_err(|error| error.to_string()))
        .map_err(|lost| lost.to_string())??;
    Ok(format!("{}\n\n{}\n", lines.join("\n"), expected.join("\n")))
}
