//! Takes up changed trees and scripts in a running game.

use super::population::node_count;
use super::{Happening, Simulation};
use crate::nav::BodyId;
use crate::tree::FileId;
use crate::{Bundle, Error, Reloading};

impl Simulation {
    /// As [`Library::reload_with`](crate::Library::reload_with), for all brains and the host script.
    pub fn reload(&mut self, bundle: Bundle, how: Reloading) -> Result<(), Error> {
        let carries_on = how == Reloading::CarryOn;
        // An event for one run of a node must be with its brain, which gives it to that node's next run.
        if carries_on {
            self.deliver()?;
        }
        let library = self.library.clone();
        let plan = library.plan_reload(&bundle)?;
        // Any script may call the host's methods, so a new host affects every brain.
        let has_new_host = plan.changed.contains(&FileId::script(&self.stage.scene.host));
        let mut set_aside = Vec::new();
        for id in (0..self.state.agents.len() as u32).map(BodyId) {
            // An agent that carries on loses its moves and animations, so all its brains begin them again.
            let affects_all = has_new_host
                || (carries_on && self.brains(id).iter().any(|brain| plan.affects(brain)));
            let mut saves = Vec::new();
            self.with_brains(id, |brain| {
                let is_affected = affects_all || plan.affects(brain);
                saves.push(if is_affected { Some(brain.set_aside(how)?) } else { None });
                Ok(())
            })?;
            set_aside.push((id, saves));
        }
        library.install(plan)?;
        self.bundle = bundle.into();
        if has_new_host {
            self.state.env.bind_methods(library.lua())?;
            self.start_host()?;
        }
        let mut restored = Vec::new();
        for (id, saves) in set_aside {
            let is_restored = carries_on && saves.iter().any(Option::is_some);
            let nodes_before = node_count(self.brains(id));
            let mut saves = saves.into_iter();
            self.with_brains(id, |brain| match saves.next().flatten() {
                Some(saved) => library.resume(brain, saved),
                None => Ok(()),
            })?;
            self.count_nodes(nodes_before, node_count(self.brains(id)))?;
            if is_restored {
                self.record(Some(id), Happening::Restored);
            }
            restored.push(is_restored);
        }
        self.state
            .env
            .world
            .borrow_mut()
            .drop_activities(|id| restored.get(id.index()) == Some(&true));
        Ok(())
    }
}

#[cfg(feature = "tools")]
impl Simulation {
    /// Takes one of the agent's machines to the first state that `is_meant` picks. False if there is no such state.
    pub fn jump(
        &mut self,
        id: BodyId,
        is_meant: impl Fn(&crate::NodeInfo) -> bool,
    ) -> Result<bool, Error> {
        let found =
            |(place, brain): (usize, &crate::Brain)| Some((place, brain.find_state(&is_meant)?));
        let Some((place, state)) = self.brains(id).iter().enumerate().find_map(found) else {
            return Ok(false);
        };
        self.deliver()?;
        // The agent loses its moves and animations, so all its brains begin them again.
        let mut states = (0..).map(|index| (index == place).then_some(state));
        self.with_brains(id, |brain| brain.jump(states.next().flatten()))?;
        self.record(Some(id), Happening::Restored);
        self.state.env.world.borrow_mut().drop_activities(|other| other == id);
        Ok(true)
    }
}
