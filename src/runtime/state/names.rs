//! The name of each agent that a library knows. The kit and a whole game's save go by these.

use std::rc::Rc;

use mlua::{Lua, Table, Value};

use crate::runtime::save::ObjectIds;

/// Neither table keeps an agent alive.
#[derive(Clone)]
pub struct AgentNames {
    pub by_agent: Table,
    pub agents: Table,
}

impl AgentNames {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let weak = |mode| {
            let table = lua.create_table()?;
            table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?))?;
            Ok::<_, mlua::Error>(table)
        };
        Ok(Self { by_agent: weak("k")?, agents: weak("v")? })
    }

    pub fn name_of(&self, agent: &Value) -> Option<String> {
        self.by_agent.raw_get(agent).ok()?
    }

    pub fn insert(&self, agent: &Value, name: &str) -> mlua::Result<()> {
        self.by_agent.raw_set(agent, name)?;
        self.agents.raw_set(name, agent)
    }
}

/// The game's own ids; and for an agent that has none, his name.
pub struct IdsOrNames {
    pub ids: Option<Rc<dyn ObjectIds>>,
    pub names: AgentNames,
}

impl ObjectIds for IdsOrNames {
    fn id_of(&self, object: &Value) -> Option<String> {
        self.ids.as_ref().and_then(|ids| ids.id_of(object)).or_else(|| self.names.name_of(object))
    }

    fn object_of(&self, id: &str) -> Option<Value> {
        let own = self.ids.as_ref().and_then(|ids| ids.object_of(id));
        own.filter(|object| !object.is_nil()).or_else(|| self.names.agents.raw_get(id).ok())
    }
}
