//! The player's walks, interactions and answers, each played to its end.

use super::Driver;
use crate::Error;
use crate::explore::Input;
use crate::nav::{BodyId, Point};
use crate::sim::WorldState;

/// Seconds after which the player gives up on getting somewhere.
const LONGEST_WALK: f64 = 300.0;

impl Driver<'_> {
    /// Sees the player through any dialogue that is no part of the slice.
    pub(super) fn finish_asides(&mut self) -> Result<(), Error> {
        let end = self.now() + self.inquiry.slice.units.stage.clock.ticks_in(LONGEST_WALK);
        while self.world_says(|world, player| world[player].held)
            && !self.is_held()
            && self.now() < end
            && !self.is_over
        {
            self.tick()?;
        }
        Ok(())
    }

    /// Runs until the player has arrived, has given up or is drawn into a dialogue, and one tick more in which that is heard.
    pub(super) fn walk(
        &mut self,
        goal: &str,
        is_on_his_way: impl Fn(&WorldState, BodyId) -> bool,
    ) -> Result<(), Error> {
        self.walk_up(goal, is_on_his_way)?;
        self.tick().map(drop)
    }

    fn walk_up(
        &mut self,
        goal: &str,
        is_on_his_way: impl Fn(&WorldState, BodyId) -> bool,
    ) -> Result<(), Error> {
        let end = self.now() + self.inquiry.slice.units.stage.clock.ticks_in(LONGEST_WALK);
        let is_timed = !self.view.dues.is_empty() || self.view.is_busy;
        self.tick()?;
        while self.world_says(&is_on_his_way) && !self.is_over {
            if self.is_held() || self.now() >= end {
                self.give(Input::Steer(Point::ZERO));
                break;
            }
            self.is_disturbed |= self.tick()? && is_timed;
        }
        self.is_disturbed |= self.view.first_due().is_some_and(|first| first <= self.now());
        if !self.inquiry.slice.ranges.is_empty() {
            self.whereabouts = Some(goal.to_owned());
        }
        Ok(())
    }

    pub(super) fn interact(&mut self, word: &str, is_twice: bool) -> Result<(), Error> {
        self.finish_asides()?;
        let Some(play) = &self.play else { return Ok(()) };
        let world = play.world();
        let of_that_kind = world
            .nav
            .bodies()
            .filter(|body| body.is_alive() && body.kind() == word)
            .min_by_key(|body| body.id);
        let name = of_that_kind.map_or(word, |body| &body.name).to_owned();
        let is_item = world.prop_named(&name).is_some_and(|prop| {
            matches!(world.prop_specs[prop].purpose, crate::scene::Purpose::Item { .. })
        });
        let is_gone = is_item && world.prop_named(&name).is_some_and(|prop| !world.is_there(prop));
        drop(world);
        if is_gone {
            return self.tick().map(drop);
        }
        let again = if is_twice { ", and at once again" } else { "" };
        self.tell_of_player(|| {
            format!("{} {name}{again}", if is_item { "picks up" } else { "goes to" })
        });
        self.give(Input::Interact(name.clone()));
        self.walk_up(word, |world, player| world.is_on_errand(player))?;
        if is_twice {
            self.give(Input::Interact(name));
            self.walk_up(word, |world, player| world.is_on_errand(player))?;
        }
        self.tick().map(drop)
    }

    pub(super) fn answer(&mut self, index: usize, label: &str) -> Result<(), Error> {
        if let Some((agent, dialogue)) = self.question() {
            // A drawn choice is labelled by its words, which may hold a count that the situation leaves out.
            let is_drawn =
                dialogue.available().nth(index).is_some_and(|option| option.file.is_none());
            if let Some(choice) = self.place_of_choice(index, label).or(is_drawn.then_some(index)) {
                self.tell_of_player(|| format!("answers “{}”", dialogue.choices[choice]));
                self.give(Input::Answer { agent, choice });
            }
        }
        let is_answered = |world: &WorldState, player| {
            world
                .dialogues
                .iter()
                .any(|dialogue| dialogue.answer.is_some() && dialogue.talkers.contains(&player))
        };
        self.tick()?;
        while self.world_says(is_answered) && !self.is_over {
            self.is_disturbed |= self.tick()? && !self.view.dues.is_empty();
        }
        self.tick().map(drop)
    }
}
