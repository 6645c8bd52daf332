//! A service as a file holds it. In memory it is an action [`Node`], so that whatever reads scripts and parameters reads its too.

use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Node, Unknown, Value};

/// A script that runs for as long as its node does.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a service such as {\"script\": \"std/meter\"}")]
pub struct Service {
    #[serde(default)]
    id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    note: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    script: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    params: BTreeMap<String, Value>,
    /// Seconds between its updates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    every: Option<serde_json::Number>,
    #[serde(default, skip_serializing_if = "Not::not")]
    disabled: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

pub fn serialize<S: Serializer>(services: &[Arc<Node>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(services.iter().map(|node| {
        let Node { id, name, note, script, params, every, disabled, unknown, .. } =
            Node::clone(node);
        Service { id, name, note, script, params, every, disabled, unknown }
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<Node>>, D::Error> {
    let node = |Service { id, name, note, script, params, every, disabled, unknown }| {
        Arc::new(Node {
            id,
            name,
            note,
            script,
            params,
            every,
            disabled,
            unknown,
            ..Node::default()
        })
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().map(node).collect())
}
