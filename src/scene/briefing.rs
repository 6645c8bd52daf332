//! What a stand-in is told before he plays. The tools work it out by reading trees and scripts,
//! which a game cannot do, so an exported world carries it along.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Briefing {
    /// By the players' names in the scene. To one who is not listed, everything may matter.
    pub players: BTreeMap<String, Interests>,
    /// By tree and node id: the scene's names that stand in that node's expressions.
    pub expressions: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interests {
    /// The names, kinds and tags that his trees, the rules, or those who wait for him name.
    pub words: BTreeSet<String>,
    /// The agents who wait for him.
    pub waiting: BTreeSet<String>,
    /// Somebody listens for his entering a zone.
    pub zones: bool,
    /// Somebody listens for his picking an item up.
    pub items: bool,
    /// He also tries what does not matter. With no trees and no rules he has no quest, and does not.
    pub explores: bool,
}
