//! The conversations of one moment, as the window shows them.

use std::sync::Arc;

use crate::scene::Answers;
use crate::sim::{Dialogue, WorldState};
use crate::tree::{FileId, FileKind};
use crate::{Saying, ScriptError};

/// Of a crowd that talks, only so many lines are lit.
const MOST_RUNNING: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Talk {
    /// The conversation in the dialogue box: a player's, or else one that waits for the designer's answer.
    pub in_box: Option<Dialogue>,
    /// Its lines wait until the designer goes on.
    pub waits_for_reader: bool,
    /// The lines and the options of Yarn that are on show anywhere. Those in the box come first.
    pub running: Vec<Arc<Saying>>,
}

impl Talk {
    pub(super) fn of(world: &WorldState) -> Self {
        let has_player = |dialogue: &&Dialogue| {
            dialogue.talkers.iter().any(|id| world.agents[id.index()].player)
        };
        let waits =
            |dialogue: &&Dialogue| world.answers == Answers::Designer && dialogue.is_asking();
        let in_box = world.dialogues.iter().find(has_player).or(world.dialogues.iter().find(waits));
        let others = world.dialogues.iter().filter(|dialogue| Some(*dialogue) != in_box);
        let on_show = in_box.into_iter().chain(others).flat_map(|dialogue| {
            let line = dialogue.line.clone().filter(|_| dialogue.options.is_empty());
            line.into_iter().chain(dialogue.options.iter().cloned().map(Arc::new))
        });
        let barks = world.barks.iter().filter(|(_, until)| *until > world.nav.clock.tick);
        let said = on_show.chain(barks.map(|(line, _)| line.clone()));
        Self {
            in_box: in_box.cloned(),
            waits_for_reader: in_box
                .zip(world.present_reader())
                .is_some_and(|(dialogue, reader)| dialogue.talkers.contains(&reader)),
            running: said.filter(|said| said.file.is_some()).take(MOST_RUNNING).collect(),
        }
    }
}

/// The file of Yarn and the line that the kit has put before an error's message.
pub fn place_of_error(error: &ScriptError) -> Option<(FileId, u32)> {
    let path = error.message.strip_prefix(FileKind::Dialogue.folder())?.strip_prefix('/')?;
    let (name, rest) = path.split_once(".yarn:")?;
    Some((FileId::dialogue(name), rest.split_once(':')?.0.parse().ok()?))
}
