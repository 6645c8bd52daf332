//! Takes events from the scene, the world and scripts to the brains that are to hear them.

use super::environment::addressee;
use super::{Happening, Simulation, WAIT_FOR_READER};
use crate::Error;
use crate::nav::{BodyId, Owner};
use crate::runtime::data;
use crate::tree::Json;
use crate::words::data_words;

impl Simulation {
    /// Posts an event of the world's, and shows it to the host script. With an owner, only that run of a node hears it.
    pub fn announce(
        &self,
        id: BodyId,
        event: &str,
        data: &Json,
        owner: Option<Owner>,
    ) -> Result<(), Error> {
        if event == WAIT_FOR_READER {
            return self.set_reader((*data == true).then_some(id));
        }
        let env = &self.state.env;
        let data = data::to_lua(self.library.lua(), data)?;
        let (to, ticket) = owner.map(addressee).unzip();
        env.post(to.unwrap_or(id), event.to_owned(), data.clone(), ticket)?;
        if let Some(host) = &self.host {
            host.call(env, "on_event", (env.object(id), event, data));
        }
        Ok(())
    }

    pub(super) fn post_scene_events(&mut self, tick: u64) -> Result<(), Error> {
        for event in self.state.calendar.take(tick) {
            for (key, value) in &event.set {
                self.set_key(None, key, value)?;
                self.record(
                    None,
                    Happening::Note(format!("The world's {key} is now {}", data_words(value))),
                );
            }
            if !event.event.is_empty() {
                for id in self.agents_called(&event.to) {
                    self.announce(id, &event.event, &event.data, None)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn post_world_events(&mut self) -> Result<(), Error> {
        let all = self.state.env.world.borrow_mut().take_raised();
        for raised in all {
            self.announce(raised.body, raised.event, &raised.data, raised.owner)?;
        }
        Ok(())
    }

    /// Hands each posted event to its agent's brains.
    pub(super) fn deliver(&mut self) -> Result<(), Error> {
        let env = &self.state.env;
        for pending in env.outbox.take() {
            if !env.world.borrow()[pending.to].present {
                continue;
            }
            let data = env.tooling.value(&pending.data)?;
            let brains = &mut self.state.agents[pending.to.index()].brains;
            let dropped = pending
                .ticket
                .is_some_and(|ticket| !brains.iter().any(|brain| brain.holds(ticket)));
            for brain in brains {
                match pending.ticket {
                    Some(ticket) => brain.send_to(ticket, &pending.event, &data)?,
                    None => brain.send(&pending.event, &data)?,
                }
            }
            for watcher in env.watchers.borrow().iter() {
                watcher.on_delivery(pending.to, &pending.event, &data);
            }
            let what =
                Happening::Event { name: pending.event, data: data::to_json(&data), dropped };
            env.record(Some(pending.to), what);
        }
        Ok(())
    }
}
