//! Makes the game's agents known to the library, and gives them the kit's methods.

use mlua::{ObjectLike, Table, Value};

use super::api::Library;
use super::roster::Member;
use crate::runtime::report::Error;

impl Library {
    /// Makes an agent known by a name, before it has a brain or though it never gets one. Scripts can then hand it
    /// items, and saves keep references to it. The library holds it until [`remove`](Self::remove).
    pub fn add(&self, agent: &Value, name: &str) -> Result<(), Error> {
        self.add_with_blackboard(agent, name, None)
    }

    /// As [`add`](Self::add). A save holds this blackboard, even if the agent has no brain.
    pub(crate) fn add_with_blackboard(
        &self,
        agent: &Value,
        name: &str,
        bb: Option<&Table>,
    ) -> Result<(), Error> {
        if !(agent.is_table() || agent.is_userdata()) {
            return Err(Error::Lua("an agent is a table or a userdata".to_owned()));
        }
        let name = self.enrol(agent, Some(name))?;
        let store = &self.core.sandbox.store;
        let added = (store.hold(agent), bb.map(|bb| store.hold(bb)));
        self.roster.borrow_mut().members.entry(name).or_default().added = Some(added);
        Ok(())
    }

    /// Lets go of an agent that has left the game for good, with its items, journal, claims and conversations.
    /// Stop its brains first.
    pub fn remove(&self, agent: &Value) -> Result<(), Error> {
        let names = &self.core.names;
        let Some(name) = names.name_of(agent) else { return Ok(()) };
        // A newcomer may have taken the name since.
        if names.agents.raw_get::<Value>(name.as_str())? == *agent {
            self.core.tell_kit("forget", name.as_str());
            names.agents.raw_remove(name.as_str())?;
            self.roster.borrow_mut().members.remove(&name);
        }
        Ok(names.by_agent.raw_remove(agent)?)
    }

    /// The name under which the agent is kept: the first that it was given, or else its own `name`. One that has none,
    /// or that of another living agent, gets a number. Its items are then its own, but no save could find it again.
    pub(super) fn enrol(&self, agent: &Value, given: Option<&str>) -> Result<String, Error> {
        const NAMELESS: &str = "an agent has no name; give one to each brain that is spawned";
        let names = &self.core.names;
        let is_object = agent.is_table() || agent.is_userdata();
        if let Some(known) = names.name_of(agent) {
            return Ok(known);
        }
        let own = || agent.as_table()?.raw_get::<Option<String>>("name").ok()?;
        let wanted = given.map(str::to_owned).or_else(own);
        let mut roster = self.roster.borrow_mut();
        if !is_object {
            let flaw = wanted.is_none().then(|| NAMELESS.to_owned());
            let name = wanted.unwrap_or_default();
            roster.members.entry(name.clone()).or_default().flaw = flaw;
            return Ok(name);
        }
        let flaw = match &wanted {
            None => Some(NAMELESS.to_owned()),
            Some(name) if roster.is_taken(name) => {
                Some(format!("two agents are called \"{name}\"; give each a name of its own"))
            }
            Some(_) => None,
        };
        let mut name = wanted.unwrap_or_default();
        if flaw.is_some() {
            roster.numbered += 1;
            name = format!("{name} ({})", roster.numbered);
        }
        let mut member = Member::default();
        member.flaw = flaw;
        roster.members.insert(name.clone(), member);
        drop(roster);
        names.insert(agent, &name)?;
        self.adopt(agent)?;
        Ok(name)
    }

    /// After a reload, whose scripts may use more of the kit.
    pub(super) fn adopt_all(&self) -> Result<(), Error> {
        let agents = self.core.names.agents.pairs::<Value, Value>().flatten();
        for (_, agent) in Vec::from_iter(agents) {
            self.adopt(&agent)?;
        }
        Ok(())
    }

    /// The kit is loaded only for a bundle that may use it.
    fn adopt(&self, agent: &Value) -> Result<(), Error> {
        let groups = self.core.program.borrow().bundle.digest.kit.clone();
        if self.kit_hooks.world_setup.get().is_some()
            || groups.as_ref().is_some_and(|all| all.is_empty())
        {
            return Ok(());
        }
        Ok(self.kit_table()?.call_method("adopt", (agent, groups))?)
    }
}
