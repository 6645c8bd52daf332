//! Saves and restores the brains of a running scene, as a game with a host of its own would.

use std::collections::BTreeSet;
use std::rc::Rc;

use mlua::{Table, Value};

use super::api::agent_id;
use super::{AgentState, Environment, Happening, Simulation};
use crate::nav::BodyId;
use crate::{Brain, Error, ObjectIds, Save};

/// An agent's id is its name. No agent has the world's, which is empty.
pub(super) struct AgentNames(pub Rc<Environment>);

impl ObjectIds for AgentNames {
    fn id_of(&self, object: &Value) -> Option<String> {
        let of_agent = agent_id(object).map(|id| self.0.world.borrow()[id].name.to_string());
        of_agent.or_else(|| (*object == self.0.world_object()).then(String::new))
    }

    fn object_of(&self, id: &str) -> Option<Value> {
        let agent = self.0.world.borrow().find(id).map(|id| Value::UserData(self.0.object(id)));
        agent.or_else(|| id.is_empty().then(|| self.0.world_object()))
    }
}

impl Simulation {
    fn saves(&self) -> Result<Vec<Vec<Save>>, Error> {
        let of_agent =
            |agent: &AgentState| agent.brains.iter().map(Brain::save_with_runs).collect();
        self.state.agents.iter().map(of_agent).collect()
    }

    /// Every brain starts anew from its save, with no `exit`, and so does its blackboard. Modules are loaded again,
    /// and moves and animations under way are lost. Bodies, `shared` and the kit stay.
    /// `gives_ids` says whether that game names its objects.
    pub fn save_and_restore(&mut self, gives_ids: bool) -> Result<(), Error> {
        self.deliver()?;
        self.state.env.world.borrow_mut().drop_activities(|_| true);
        self.library.forget_object_ids();
        let plain = self.saves();
        self.library.set_object_ids(AgentNames(self.state.env.clone()));
        let plain = plain?;
        let with_ids = self.saves()?;
        self.state.env.tooling.unload_modules()?;
        for ((plain, with_ids), id) in plain.into_iter().zip(with_ids).zip((0..).map(BodyId)) {
            let saves = if gives_ids { with_ids } else { plain.clone() };
            self.tell_losses(id, &plain, &saves);
            let bb = self.state.env.blackboard(id);
            self.state.env.current.set(Some(id));
            if let Some(Save(first)) = saves.first() {
                let restored: Table = self.library.lua().unpack(self.library.unpack(&first.bb)?)?;
                bb.clear().and(bb.set_metatable(None))?;
                restored.for_each(|key: Value, value: Value| bb.raw_set(key, value))?;
            }
            for (brain, saved) in self.state.agents[id.index()].brains.iter_mut().zip(saves) {
                self.library.restart(brain, saved)?;
            }
            self.state.env.current.set(None);
        }
        self.state.stand_ins.start_afresh(self.clock().tick);
        self.state.env.record(None, Happening::Restored);
        Ok(())
    }

    /// `plain` are an agent's saves with no ids. Parameters are worked out anew, and so are no loss.
    fn tell_losses(&self, id: BodyId, plain: &[Save], saves: &[Save]) {
        let is_loss = |key: &&str| !key.contains(": params");
        let lost: BTreeSet<&str> = saves.iter().flat_map(Save::left_out).collect();
        for key in BTreeSet::from_iter(plain.iter().flat_map(Save::left_out).filter(is_loss)) {
            let why = match lost.contains(key) {
                true => "is left out of a save",
                false => {
                    "is left out of a save unless the game gives its objects ids, as was taken for granted here"
                }
            };
            self.state.env.record(Some(id), Happening::LeftOut(format!("{key} {why}")));
        }
    }
}
