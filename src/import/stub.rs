//! A script to fill in, for a node whose code stayed behind in the other tool.

use std::collections::BTreeMap;

use crate::analysis::write::quote;
use crate::tree::{Json, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum StubRole {
    #[default]
    Action,
    Condition,
    /// It has children.
    Parent,
}

#[derive(Clone, Default)]
pub struct Stub {
    pub role: StubRole,
    pub help: String,
    /// Each one's type, if any use has shown it, and its help.
    pub params: BTreeMap<String, (Option<Type>, String)>,
}

impl Stub {
    pub fn note_use(&mut self, name: &str, value: &Value) {
        let (known, _) = self.params.entry(name.to_owned()).or_default();
        let shown = match value.as_plain() {
            None | Some(Json::Null) => return,
            Some(data) if known.as_ref().is_some_and(|known| known.refuses(data).is_none()) => {
                return;
            }
            Some(_) if known.is_some() => Type::Any,
            Some(Json::Number(_)) => Type::Number,
            Some(Json::String(_)) => Type::String,
            Some(Json::Bool(_)) => Type::Boolean,
            Some(_) => Type::Table,
        };
        *known = Some(shown);
    }

    pub fn source(&self, kind: &str) -> String {
        let declare = |(name, (of, help)): (&String, &(Option<Type>, String))| {
            let help =
                if help.is_empty() { String::new() } else { format!(", help = {}", quote(help)) };
            format!(
                "    {{ name = {}, type = \"{}\"{help} }},\n",
                quote(name),
                of.as_ref().map_or("any", Type::word)
            )
        };
        let params: String = self.params.iter().map(declare).collect();
        let params = if params.is_empty() { params } else { format!("\n{params}  ") };
        let help = quote(if self.help.is_empty() { kind } else { &self.help });
        let hook = match self.role {
            StubRole::Action => format!(
                "function enter()\n  print({})\n  return SUCCESS\nend",
                quote(&format!("{kind} is still to be written"))
            ),
            StubRole::Condition | StubRole::Parent => {
                "function detect()\n  return true\nend".to_owned()
            }
        };
        format!(
            "-- To fill in. A parameter of the type \"key\" is written with bb[params.name] = value.\n\
             -- Parameters are worked out when the node begins, and the live ones in each update.\n\
             meta = {{\n  help = {help},\n  params = {{{params}}},\n}}\n\n{hook}\n"
        )
    }
}
