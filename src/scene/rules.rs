//! What a scene says must be true, and what may happen in it at any moment.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Scene;
use super::stage::{StageBuilder, steps};
use crate::tree::json::{PathPart, is_default};
use crate::tree::{FileId, Json, Unknown, did_you_mean};

/// Of rules in a scene, and of surprises.
const MOST: usize = 200;

/// It has exactly one of `always`, `eventually`, `succeeds`, `notifies`, `quest` and `no_farming`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a rule such as {\"agent\": \"hero\", \"always\": \"bb.gold >= 0\"}")]
pub struct Rule {
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// A counted agent stands for each of its copies.
    #[serde(skip_serializing_if = "is_default")]
    pub agent: String,
    /// Lua that is true at the end of every tick.
    #[serde(skip_serializing_if = "is_default")]
    pub always: Option<String>,
    /// Lua that is true at the end of some tick.
    #[serde(skip_serializing_if = "is_default")]
    pub eventually: Option<String>,
    /// A tree whose root succeeds.
    #[serde(skip_serializing_if = "is_default")]
    pub succeeds: Option<String>,
    /// Seconds by which `eventually` or `succeeds` must have held; a day if left out.
    #[serde(skip_serializing_if = "is_default")]
    pub within: Option<f64>,
    /// A message to the server.
    #[serde(skip_serializing_if = "is_default")]
    pub notifies: Option<String>,
    /// How often that may be sent; once if left out.
    #[serde(skip_serializing_if = "is_default")]
    pub at_most: Option<u32>,
    /// A quest that can always still be done. Only a proof judges this.
    #[serde(skip_serializing_if = "is_default")]
    pub quest: Option<String>,
    /// The quest may be turned down or failed, as long as it can be done and never hangs.
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// A count that cannot be raised again and again at no cost. Only a proof judges this.
    #[serde(skip_serializing_if = "is_default")]
    pub no_farming: Option<Count>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Something that an agent has a number of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", expecting = "{\"item\": \"gold\"} or {\"key\": \"xp\"}")]
pub enum Count {
    Item(String),
    /// Of his blackboard.
    Key(String),
}

impl Count {
    pub fn name(&self) -> &str {
        let (Self::Item(name) | Self::Key(name)) = self;
        name
    }
}

/// What a rule asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demand<'a> {
    Always(&'a str),
    Eventually(&'a str),
    Succeeds(&'a str),
    Notifies(&'a str, u32),
    Quest(&'a str),
    NoFarming(&'a Count),
}

/// It has exactly one of `event`, `set`, `remove` and `save`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(default, expecting = "a surprise such as {\"save\": true}")]
pub struct Surprise {
    /// With no agent, everyone hears the event, and `set` is for the shared blackboard.
    #[serde(skip_serializing_if = "is_default")]
    pub to: String,
    #[serde(skip_serializing_if = "is_default")]
    pub event: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub data: Json,
    /// Values for the blackboard. Null clears a key.
    #[serde(skip_serializing_if = "is_default")]
    pub set: Option<BTreeMap<String, Json>>,
    /// An agent that is taken out of the scene.
    #[serde(skip_serializing_if = "is_default")]
    pub remove: Option<String>,
    /// Every brain is saved and restored.
    #[serde(skip_serializing_if = "is_default")]
    pub save: bool,
    /// It may come any number of times, and not only once.
    #[serde(skip_serializing_if = "is_default")]
    pub again: bool,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Rule {
    /// None unless it makes exactly one.
    pub fn demand(&self) -> Option<Demand<'_>> {
        let at_most = self.at_most.unwrap_or(1);
        let mut demands = [
            self.always.as_deref().map(Demand::Always),
            self.eventually.as_deref().map(Demand::Eventually),
            self.succeeds.as_deref().map(Demand::Succeeds),
            self.notifies.as_deref().map(|message| Demand::Notifies(message, at_most)),
            self.quest.as_deref().map(Demand::Quest),
            self.no_farming.as_ref().map(Demand::NoFarming),
        ]
        .into_iter()
        .flatten();
        demands.next().filter(|_| demands.next().is_none())
    }

    pub fn lua(&self) -> Option<&str> {
        self.always.as_deref().or(self.eventually.as_deref())
    }

    /// Whether one run can show that it is broken.
    pub fn is_judged_in_runs(&self) -> bool {
        self.quest.is_none() && self.no_farming.is_none()
    }

    pub fn has_deadline(&self) -> bool {
        self.eventually.is_some() || self.succeeds.is_some()
    }
}

impl StageBuilder<'_> {
    /// `names` are those of the agents, with and without their numbers.
    pub fn rules(&mut self, scene: &Scene, names: &HashSet<String>) {
        for (list, count) in [("rules", scene.rules.len()), ("surprises", scene.surprises.len())] {
            if count > MOST {
                return self.error(
                    steps![list],
                    format!("the scene has {count} {list}, past the limit of {MOST}"),
                );
            }
        }
        for (index, rule) in scene.rules.iter().enumerate() {
            let here = steps!["rules", index];
            let what = format!("rule {}", index + 1);
            let fields = [
                "name",
                "agent",
                "always",
                "eventually",
                "succeeds",
                "within",
                "notifies",
                "at_most",
                "quest",
                "optional",
                "no_farming",
            ];
            self.unknown(here, &rule.unknown, &fields);
            self.agent(here, &what, &rule.agent, names);
            self.number(here, &format!("{what}: \"within\""), rule.within, 0.0..=1e6);
            let fault = match rule.demand() {
                None => {
                    "needs exactly one of \"always\", \"eventually\", \"succeeds\", \"notifies\", \"quest\" and \"no_farming\""
                }
                Some(Demand::Always("") | Demand::Eventually("")) => "needs a test",
                Some(Demand::Succeeds("")) => "needs a tree",
                Some(Demand::Notifies("", _)) => "needs a message",
                Some(Demand::Quest("")) => "needs a quest",
                Some(Demand::NoFarming(count)) if count.name().is_empty() => {
                    "needs an item or a key"
                }
                _ if !rule.is_judged_in_runs() && rule.agent.is_empty() => "needs an agent",
                _ if rule.optional && rule.quest.is_none() => {
                    "has \"optional\", which goes only with \"quest\""
                }
                _ if rule.within.is_some() && !rule.has_deadline() => {
                    "has \"within\", which goes only with \"eventually\" and \"succeeds\""
                }
                _ if rule.at_most.is_some() && rule.notifies.is_none() => {
                    "has \"at_most\", which goes only with \"notifies\""
                }
                _ => "",
            };
            if !fault.is_empty() {
                self.error(here, format!("{what} {fault}"));
            }
            if let Some(tree) = &rule.succeeds {
                self.reference(here, &FileId::tree(tree));
            }
        }
        for (index, surprise) in scene.surprises.iter().enumerate() {
            let here = steps!["surprises", index];
            let what = format!("surprise {}", index + 1);
            let Surprise { to, event, set, remove, save, unknown, .. } = surprise;
            self.unknown(here, unknown, &["to", "event", "data", "set", "remove", "save", "again"]);
            for name in [to].into_iter().chain(remove) {
                self.agent(here, &what, name, names);
            }
            let fault = match (event.as_deref(), set, remove.as_deref(), save) {
                (Some(""), None, None, false) => "needs an event",
                (None, Some(values), None, false) if values.is_empty() => "needs a key",
                (None, None, Some(""), false) => "needs an agent",
                (Some(_), None, None, false)
                | (None, Some(_), None, false)
                | (None, None, Some(_), false)
                | (None, None, None, true) => continue,
                _ => "needs exactly one of \"event\", \"set\", \"remove\" and \"save\"",
            };
            self.error(here, format!("{what} {fault}"));
        }
    }

    /// An empty name stands for no agent, and is no error.
    pub fn agent(&mut self, here: &[PathPart], what: &str, name: &str, names: &HashSet<String>) {
        if !name.is_empty() && !names.contains(name) {
            let hint = did_you_mean(name, std::collections::BTreeSet::from_iter(names));
            self.error(here, format!("{what}: there is no agent \"{name}\"{hint}"));
        }
    }
}
