//! Copies what a game has recorded into a recording.

use std::sync::Arc;

use super::{Life, Mark, RECORDING_LIMIT, Recording};
use crate::debug::game::{Cast, News, Source, Turn, changed_fields};
use crate::debug::{Figure, Snapshot};
use crate::nav::{BodyId, Clock};
use crate::sim::{Happening, Record};
use crate::trace::What;

impl Recording {
    pub fn of_game(source: Option<Source>) -> Self {
        let backdrop = Snapshot { clock: Clock::foreign(), ..Snapshot::default() };
        Self { game: source, backdrop, limit: RECORDING_LIMIT, ..Self::default() }
    }

    /// Returns what the log is to be told.
    pub fn take_news(&mut self, news: &News, cast: &Cast) -> Vec<Record> {
        let mut records = Vec::new();
        match news {
            News::Frame => {
                if self.first_tick == 0 {
                    self.first_tick = cast.frame;
                }
                self.keep_within_limit();
                self.pen.tick = cast.frame;
            }
            News::Keyframe => {}
            News::Reloaded(files) => records.push(Record::of_reload(cast.frame, files)),
            News::Shared(shared) => {
                let known = self.shared.at(self.pen.tick);
                for (key, value) in changed_fields(known.as_object(), shared.as_object()) {
                    self.shared.set(key, value, &mut self.pen);
                }
            }
            News::Turn(turn) => records = self.take_turn(turn),
        }
        records
    }

    fn take_turn(&mut self, turn: &Turn) -> Vec<Record> {
        if turn.body.index() == self.lives.len() {
            self.lives.push(Life::new(Figure::of_game(turn.body, turn.name.clone())));
        }
        let life = &mut self.lives[turn.body.index()];
        let pen = &mut self.pen;
        life.note_turn(turn, pen);
        for (step, caption) in &turn.steps {
            let (runs, result) = match step.what {
                What::Wrote { ref key, ref value, .. } => {
                    life.board.set(key, value, pen);
                    continue;
                }
                ref what => match what.standing() {
                    Some(standing) => standing,
                    None => continue,
                },
            };
            if let Some(node) = &step.node {
                life.note_step(node.clone(), runs, result, caption.clone(), pen);
            }
        }
        let records =
            Vec::from_iter(turn.steps.iter().filter_map(|step| turn.record(pen.tick, step)));
        for mark in records.iter().filter_map(Mark::of) {
            life.marks.push(pen.tick, mark, &mut pen.outline);
        }
        records
    }

    /// A tick whose detail is no longer held, from the game's file.
    pub(super) fn reread(&self, tick: u64, watched: Option<BodyId>) -> Option<Snapshot> {
        let source = self.game.as_ref()?;
        let bodies: std::collections::HashMap<_, _> =
            source.agents.iter().zip(&self.lives).collect();
        let mut part = Self { limit: usize::MAX, ..Self::of_game(None) };
        let mut known = Vec::new();
        let read = source.passage_to_show(tick).read(None, |news, cast| {
            if let News::Turn(turn) = &news
                && turn.body.index() == known.len()
            {
                known.push(bodies.get(&turn.agent).map(|life| &life.figure));
            }
            part.take_news(&news, cast);
        });
        read.ok()?;
        // The part has numbered the agents in its own way.
        for (life, figure) in part.lives.iter_mut().zip(&known) {
            life.figure = Figure { trees: life.figure.trees.clone(), ..(*figure)?.clone() };
        }
        let place = known.iter().position(|figure| figure.map(|figure| figure.id) == watched);
        Some(part.snapshot(tick, place.map(|place| BodyId(place as u32))))
    }
}

impl Figure {
    /// Until the game says where it is, it stands in a row with the others.
    fn of_game(id: BodyId, name: Arc<str>) -> Self {
        let at = crate::nav::Point::new(f64::from(id.0 % 8) * 2.0, f64::from(id.0 / 8) * 2.0);
        let (color, bubble, animation, trees, belongings) = Default::default();
        let heading = 0.0;
        let radius = 0.3;
        let family = id.0;
        let health = (1.0, 1.0);
        let player = false;
        Self {
            id,
            name,
            at,
            was: at,
            heading,
            radius,
            color,
            family,
            bubble,
            animation,
            trees,
            health,
            blow: None,
            player,
            belongings,
        }
    }
}

impl Record {
    pub fn of_reload(tick: u64, files: &[crate::tree::FileId]) -> Self {
        let paths = Vec::from_iter(files.iter().take(10).map(|file| file.usual_path()));
        let words = match &paths[..] {
            [] => "The game has reloaded, and nothing has changed".to_owned(),
            _ => format!("The game has taken up {}", paths.join(", ")),
        };
        Self {
            tick,
            agent: None,
            what: Happening::Reloaded { files: files.to_vec(), words },
            caption: None,
        }
    }
}
