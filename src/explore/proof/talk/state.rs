//! What a situation's key holds of conversations. It is read from the kit's state, as `assets/kit/state.lua` describes it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mlua::{Table, Value};

use super::Place;
use crate::explore::proof::situation::View;
use crate::explore::proof::slice::Slice;
use crate::explore::proof::units::{Unit, Units};
use crate::nav::{BodyId, kind_of};
use crate::runtime::data;
use crate::scene::DIALOGUE_TREE;
use crate::sim::{Dialogue, Environment, Simulation};
use crate::{Error, Saying, Ticket};

/// A member of a group that has been picked so many times more than the next is as far ahead as any.
const WIDEST_LEAD: u64 = 3;

/// What counts of the conversations of one slice.
#[derive(Default)]
pub struct TalkScope {
    pub titles: BTreeSet<String>,
    /// Those that begin when the player interacts with someone.
    pub met: BTreeSet<String>,
    /// The lines whose expressions and draws count.
    pub lines: HashSet<Place>,
    once: BTreeSet<String>,
    groups: BTreeSet<Vec<String>>,
    visits: BTreeMap<String, u64>,
}

/// One of the slice's conversations in Yarn.
pub struct Talk {
    pub agent: BodyId,
    /// It has begun, and its talkers stand still.
    pub is_held: bool,
    /// The player has taken one of its commands.
    pub runs_command: bool,
    fields: Table,
    yarn: Table,
}

fn flag(table: &Table, key: &str) -> bool {
    table.raw_get(key).unwrap_or(false)
}

fn text(table: &Table, key: &str) -> Option<String> {
    table.raw_get(key).ok().flatten()
}

fn kit_state(simulation: &Simulation) -> mlua::Result<Table> {
    simulation.library.kit_table()?.raw_get("state")
}

/// The line of Yarn that was last worked out.
pub fn place_of_draw(env: &Environment) -> Option<Place> {
    let context: Table = env.library.upgrade().ok()?.kit_table().ok()?.raw_get("context").ok()?;
    Some((text(&context, "file")?, context.raw_get("line").ok()?))
}

fn place_of(option: &Saying) -> Option<Place> {
    option.file.clone().zip(option.line)
}

/// What tells each choice from the others: in Yarn its place, and otherwise its words.
pub fn labels_of(dialogue: &Dialogue) -> Vec<String> {
    let label = |option: &Saying| {
        place_of(option).map_or(option.source.clone(), |(file, line)| format!("{file}:{line}"))
    };
    dialogue.available().map(label).collect()
}

impl TalkScope {
    pub fn of(units: &Units, members: &[Unit]) -> Self {
        let mut scope = Self::default();
        for beginning in members.iter().filter_map(|unit| unit.beginning.as_ref()) {
            scope.titles.extend(beginning.titles.iter().cloned());
            scope.met.extend((!beginning.holders.is_empty()).then(|| beginning.title.clone()));
        }
        for counted in scope.titles.iter().filter_map(|title| units.talk.titles.get(title)) {
            scope.lines.extend(counted.lines.iter().cloned());
            scope.once.extend(counted.once.iter().cloned());
            scope.groups.extend(counted.groups.iter().cloned());
            for (name, cap) in &counted.visits {
                let known = scope.visits.entry(name.clone()).or_default();
                *known = (*cap).max(*known);
            }
        }
        scope
    }
}

impl Slice {
    fn is_idle(&self, option: &Saying) -> bool {
        place_of(option).is_some_and(|place| self.units.talk.idle_options.contains(&place))
    }

    /// Whether it waits for an answer that can make a difference.
    pub fn is_real_question(&self, dialogue: &Dialogue) -> bool {
        dialogue.is_asking() && !dialogue.available().all(|option| self.is_idle(option))
    }

    /// The places among the dialogue's choices of those that are worth giving. While time runs, one idle choice is,
    /// since it has the options worked out anew.
    pub fn choices_to_try(&self, dialogue: &Dialogue, time_runs: bool) -> Vec<usize> {
        let first_idle = dialogue.available().position(|option| self.is_idle(option));
        let is_tried = |(choice, option): &(usize, &Saying)| {
            !self.is_idle(option) || (time_runs && first_idle == Some(*choice))
        };
        dialogue.available().enumerate().filter(is_tried).map(|(choice, _)| choice).collect()
    }

    pub fn talks(&self, simulation: &Simulation) -> Result<Vec<Talk>, Error> {
        let mut talks = Vec::new();
        if self.talk.titles.is_empty() {
            return Ok(talks);
        }
        for fields in kit_state(simulation)?.raw_get::<Vec<Table>>("talks")? {
            let Some(yarn) = fields.raw_get::<Option<Table>>("yarn")? else { continue };
            let body = |key| simulation.world().ever_named(&text(&fields, key)?);
            let Some((agent, owner)) = body("agent").zip(body("owner")) else { continue };
            let ticket = Ticket::from_id(fields.raw_get("ticket")?);
            let is_met =
                |brain: &crate::Brain| brain.tree() == DIALOGUE_TREE && brain.holds(ticket);
            let title = text(&yarn, "title").unwrap_or_default();
            let is_ours = match simulation.brains(owner).iter().any(is_met) {
                true => self.talk.titles.contains(&title),
                false => self.holds(simulation, owner, ticket),
            };
            if is_ours && !flag(&fields, "is_over") && !flag(&fields, "is_finished") {
                let command = yarn.raw_get::<Option<Table>>("command")?;
                let runs_command = command.is_some_and(|command| flag(&command, "is_taken"));
                talks.push(Talk {
                    agent,
                    is_held: flag(&fields, "is_held"),
                    runs_command,
                    fields,
                    yarn,
                });
            }
        }
        Ok(talks)
    }

    /// The `once` marks, the visits and the turns within groups.
    pub fn add_yarn_memory(&self, simulation: &Simulation, view: &mut View) -> Result<(), Error> {
        let TalkScope { once, groups, visits, titles, .. } = &self.talk;
        if titles.is_empty() {
            return Ok(());
        }
        let memory: Table = kit_state(simulation)?.raw_get("yarn")?;
        let count = |table: &Table, key: &str| table.raw_get::<u64>(key).unwrap_or(0);
        let spent = memory.raw_get("once")?;
        for name in once.iter().filter(|name| flag(&spent, name)) {
            view.add(("once", name));
        }
        let visited = memory.raw_get("visits")?;
        for (name, cap) in visits {
            let times = count(&visited, name).min(*cap);
            view.add(("visits", name, times));
            if *cap == u64::MAX {
                view.add_unbounded(format!("the count of visits to {name}"), times);
            }
        }
        let seen = memory.raw_get("seen")?;
        for group in groups {
            let times = Vec::from_iter(group.iter().map(|id| count(&seen, id)));
            view.add((&group[0], leads(&times)));
        }
        Ok(())
    }

    /// Where the conversation stands.
    pub fn add_talk(&self, talk: &Talk, view: &mut View) -> Result<(), Error> {
        let Talk { fields, yarn, .. } = talk;
        let relevance = &self.units.talk;
        let frames = yarn.raw_get::<Vec<Table>>("place")?;
        let mut place =
            Vec::from_iter(frames.iter().map(|frame| (text(frame, "node"), text(frame, "mark"))));
        let exit = place.last().and_then(|(node, mark)| {
            relevance.exits_at_marks.get(node.as_ref()?)?.get(mark.as_ref()?)
        });
        if let Some((_, mark)) = place.last_mut().filter(|_| exit.is_some()) {
            *mark = None;
        }
        let answer = fields.raw_get::<Option<usize>>("answer")?;
        let mut open = Vec::new();
        for (option, number) in fields.raw_get::<Vec<Table>>("options")?.iter().zip(1..) {
            let place = (text(option, "file").unwrap_or_default(), option.raw_get("line")?);
            let is_on_offer = !flag(option, "is_closed") && self.talk.lines.contains(&place);
            if answer.map_or(is_on_offer, |answer| answer == number && exit.is_none()) {
                open.push((place, answer.is_some()));
            }
        }
        let command = yarn.raw_get::<Option<Table>>("command")?;
        let command = command
            .map(|command| Ok::<_, Error>(data::to_json(&command.raw_get::<Value>("values")?)))
            .transpose()?;
        let flags = [flag(fields, "has_floor"), flag(fields, "is_due"), flag(yarn, "has_ended")];
        // Spawned agents go by their kind.
        let is_spawned = |name: &str| {
            self.units.entry_of(name).is_some_and(|entry| self.units.is_template(entry))
        };
        let talker =
            |name: String| if is_spawned(&name) { kind_of(&name).to_owned() } else { name };
        let talkers = [text(fields, "agent"), text(fields, "npc"), text(yarn, "joiner")]
            .map(|name| name.map(talker));
        let words = [text(yarn, "title"), text(yarn, "cause")];
        view.add((
            place,
            exit,
            open,
            command,
            flags,
            talkers,
            words,
            talk.is_held,
            talk.runs_command,
        ));
        Ok(())
    }
}

/// How far each count is ahead of the least, with no gap wider than [`WIDEST_LEAD`].
fn leads(times: &[u64]) -> Vec<u64> {
    let levels = Vec::from_iter(BTreeSet::from_iter(times.iter().copied()));
    let lead = |own: &u64| {
        let below = levels.windows(2).take_while(|pair| pair[1] <= *own);
        below.map(|pair| (pair[1] - pair[0]).min(WIDEST_LEAD)).sum()
    };
    times.iter().map(lead).collect()
}
