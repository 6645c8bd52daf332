//! What a running leaf is waiting for, as far as can be read from its Lua without running it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::analysis::first_arguments;
use crate::analysis::lexer::{Class, tokens};
use crate::analysis::requires::Requires;
use crate::nav::BodyId;
use crate::tree::Node;
use crate::{Bundle, NodeInfo};

pub struct Wait {
    pub body: BodyId,
    pub node: Arc<NodeInfo>,
    pub title: String,
    /// The brain's own tick in which it was entered, if that was recorded.
    pub since: Option<u64>,
    /// Those that it listens for, and has not had since.
    pub events: Vec<String>,
}

impl Wait {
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
    match event {
        "MoveFail" => Some("MoveFinish"),
        "Queued" => Some("Claimed"),
        _ => None,
    }
}

/// The events that the node's test hears, and those that its script or a module of that compares `trigger`'s with.
pub(super) fn awaited_events(bundle: &Bundle, node: &Node) -> Vec<String> {
    let heard = first_arguments(node.awaited().unwrap_or_default(), "heard");
    let mut events = Vec::from_iter(heard.iter().filter_map(|token| token.unquoted()));
    let mut seen = HashSet::new();
    let mut waiting = vec![node.script.clone()];
    while let Some(name) = waiting.pop() {
        let source =
            bundle.scripts.get(&name).or_else(|| bundle.scripts.get(&name.replace('.', "/")));
        let Some(source) = source.filter(|_| seen.insert(name)) else { continue };
        let mut code = tokens(source);
        code.retain(|token| token.class != Class::Comment);
        let headings =
            code.windows(3).filter(|three| (three[0].text, three[1].text) == ("trigger", "("));
        let names = Vec::from_iter(headings.map(|three| three[2].text).chain(["event"]));
        for three in code.windows(3).filter(|three| matches!(three[1].text, "==" | "~=")) {
            let is_event = |side: usize| names.contains(&three[side].text);
            events.extend(three[2].unquoted().filter(|_| is_event(0)));
            events.extend(three[0].unquoted().filter(|_| is_event(2)));
        }
        waiting.extend(Requires::of(source).names().map(|(name, _)| name.to_owned()));
    }
    let mut distinct = HashSet::new();
    events.into_iter().filter(|event| distinct.insert(*event)).map(str::to_owned).collect()
}
