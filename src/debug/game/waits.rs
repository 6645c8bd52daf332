//! What a running leaf is waiting for, as far as can be read from its Lua without running it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::NodeInfo;
use crate::analysis::LuaText;
use crate::api;
use crate::nav::BodyId;
use crate::tree::Node;

pub struct WaitingLeaf {
    pub body: BodyId,
    pub node: Arc<NodeInfo>,
    pub title: String,
    /// The brain's own tick in which it was entered, if that was recorded.
    pub since: Option<u64>,
    /// Those that it listens for, and has not had since.
    pub events: Vec<String>,
}

impl WaitingLeaf {
    /// `MoveFinish or MoveFail, which the game has not sent`
    pub fn lack(&self) -> Option<String> {
        let (last, rest) = self.events.split_last()?;
        let names =
            if rest.is_empty() { last.clone() } else { format!("{} or {last}", rest.join(", ")) };
        Some(format!("{names}, which the game has not sent"))
    }
}

/// The event that the game sends in place of this one when all goes well. Once that has come, this one is not owed.
pub(super) fn alternative_to(event: &str) -> Option<&'static str> {
    api::event(event)?.unless
}

/// The events that the node's test hears, and those that its script or a module of that compares `trigger`'s with.
/// Those that the runtime raises are left out, since no game owes them.
pub fn awaited_events<'a>(source_of: &dyn Fn(&str) -> Option<&'a str>, node: &Node) -> Vec<String> {
    let test = LuaText::Expression(node.awaited().unwrap_or_default()).facts();
    let mut events = Vec::from_iter(test.named(api::HEARD).map(str::to_owned));
    let mut seen = HashSet::new();
    let mut waiting = vec![node.script.clone()];
    while let Some(name) = waiting.pop() {
        let source = source_of(&name).or_else(|| source_of(&name.replace('.', "/")));
        let Some(source) = source.filter(|_| seen.insert(name)) else { continue };
        let facts = LuaText::Script(source).facts();
        events.extend(facts.compared_events.iter().cloned());
        waiting.extend(facts.requires.names().map(|(name, _)| name.to_owned()));
    }
    events.retain(|event| !api::event(event).is_some_and(|event| event.is_from_runtime));
    let mut distinct = HashSet::new();
    events.retain(|event| distinct.insert(event.clone()));
    events
}
