//! The host check. It is a tree, so that every runtime can run it on one of the game's own agents.

use serde_json::json;

use super::needs::HostNeeds;
use crate::Bundle;
use crate::api;
use crate::tree::{Json, Tree};

/// Of its tree, and of its script.
const NAME: &str = "host_check";
/// Seconds for which an event that is due is waited for.
const PATIENCE: u32 = 60;

/// What Lua's `type` must say of a member.
fn type_of(usage: &str, is_optional: bool) -> &'static str {
    let lua_type = api::entry(&usage[..5], &usage[6..]).map_or("", |entry| entry.lua_type);
    match lua_type {
        _ if is_optional => "optional",
        _ if usage[5..].starts_with(':') => "function",
        "string" | "boolean" | "number" => lua_type,
        "integer" => "number",
        // A field of the game's own may well be nil.
        _ => "optional",
    }
}

pub fn add(bundle: &mut Bundle, needs: &HostNeeds) -> Result<(), String> {
    if bundle.trees.contains_key(NAME) || bundle.scripts.contains_key(NAME) {
        return Err(format!(
            "the host check is called \"{NAME}\", and so is a file of the project; rename that"
        ));
    }
    let members = needs
        .members
        .iter()
        .chain(&needs.kit_members)
        .map(|(usage, member)| (usage.clone(), json!(type_of(usage, member.is_optional))));
    let walks = needs.agent_methods().filter(|method| method.is_in_group("tried"));
    let walks = Vec::from_iter(walks.map(|method| method.name));
    let names = ["places", "agents", "things", "items", "animations"]
        .map(|kind| (kind, json!(needs.named(kind))));
    let args = names.into_iter().chain([
        ("needs", members.collect()),
        ("walks", json!(walks)),
        ("patience", json!(PATIENCE)),
    ]);
    let args: Json = args.map(|(name, default)| (name, json!({ "default": default }))).collect();
    let node = |id, bystander| json!({ "id": id, "kind": "action", "name": id, "script": NAME, "params": { "bystander": bystander } });
    let root = json!({ "id": "check", "kind": "parallel", "name": "Host check", "children": [node("Overhear", true), node("Ask", false)] });
    let tree =
        json!({ "format": "pleach-tree", "version": 1, "loop": false, "args": args, "root": root });
    bundle
        .trees
        .insert(NAME.to_owned(), Tree::from_json(tree).map_err(|fault| fault.message)?.into());
    bundle.scripts.insert(
        NAME.to_owned(),
        include_str!("../../assets/hosts/check.lua").replace("\r\n", "\n").into(),
    );
    Ok(())
}
