//! What exported scripts ask of the game's `agent` and `world`.

use std::collections::{BTreeMap, BTreeSet};

use crate::project::api;
use crate::project::lua::{Class, tokens};

/// Each use, such as `agent:move_to` or `world.hour`, with the files that make it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calls(pub BTreeMap<String, BTreeSet<String>>);

impl Calls {
    /// A method or a field of any other value counts as an agent's if the preview's agents have it,
    /// unless that value is known to be something else.
    pub fn add(&mut self, file: &str, source: &str) {
        let mut code = tokens(source);
        code.retain(|token| token.class != Class::Comment);
        let text = |at: usize| code.get(at).map_or("", |token| token.text);
        let mut owners =
            BTreeMap::from([("agent", "agent"), ("world", "world"), ("UserData", "agent")]);
        for (at, token) in code.iter().enumerate() {
            let (before, name) = (text(at.wrapping_sub(1)), text(at + 1));
            let is_field = matches!(text(at.wrapping_sub(2)), "." | ":") && before != "UserData";
            let is_of_agents = || {
                let mut entries = api::entries().iter().filter(|entry| entry.owner == "agent");
                entries.any(|entry| {
                    entry.name == name && entry.parameters.is_some() == (token.text == ":")
                })
            };
            // Every point has an x and a y.
            let is_data = ["self", "params", "args", "bb", "shared", "memory", "meta"]
                .contains(&before)
                || ["x", "y"].contains(&name);
            let owner = match (token.text, owners.get(before).filter(|_| !is_field)) {
                ("." | ":", Some(owner)) => *owner,
                ("." | ":", None) if !is_data && is_of_agents() => "agent",
                // local npc = self.UserData
                ("=", _) if text(at.wrapping_sub(2)) == "local" => {
                    let end = at + if (name, text(at + 2)) == ("self", ".") { 3 } else { 1 };
                    let is_whole = code
                        .get(end + 1)
                        .is_none_or(|next| next.class != Class::Symbol || next.text == ";");
                    owners.extend(
                        owners
                            .get(text(end))
                            .copied()
                            .filter(|_| is_whole)
                            .map(|owner| (before, owner)),
                    );
                    continue;
                }
                _ => continue,
            };
            self.0
                .entry(format!("{owner}{}{name}", token.text))
                .or_default()
                .insert(file.to_owned());
        }
    }
}

impl std::fmt::Display for Calls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0.is_empty() {
            return write!(f, "The scripts ask nothing of the game's agent or world.");
        }
        write!(f, "The game must provide:")?;
        self.0.iter().try_for_each(|(call, files)| {
            write!(f, "\n  {call:<22} {}", Vec::from_iter(files.iter().cloned()).join(", "))
        })
    }
}
