//! A starter host: a template, less the parts that the trees do not need.
//!
//! A line of the template that ends in a mark, such as `--? agent:claim bag`, is kept only if one of those uses,
//! events or `api.lua`'s groups is needed. A mark on a line of its own holds up to the next empty line.

use std::collections::BTreeSet;

use super::needs::HostNeeds;
use crate::analysis::program::UsedMember;
use crate::api::{self};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
pub enum Starter {
    /// host.lua, for pleach.lua
    Lua,
    /// Host.cs, for the C# package
    Csharp,
}

impl Starter {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Lua => "host.lua",
            Self::Csharp => "Host.cs",
        }
    }

    pub fn write(self, needs: &HostNeeds) -> String {
        let (template, comment) = match self {
            Self::Lua => (include_str!("../../assets/hosts/starter.lua"), "--"),
            Self::Csharp => (include_str!("../../assets/hosts/Starter.cs"), "//"),
        };
        let mut wanted = BTreeSet::from_iter(
            needs
                .members
                .keys()
                .chain(needs.kit_members.keys())
                .chain(needs.events.keys())
                .map(String::as_str),
        );
        for method in needs.agent_methods() {
            wanted.extend(&method.groups);
        }
        if needs.picks_items_up() {
            wanted.insert("bag");
        }
        let mark = format!("{comment}? ");
        let mut text = String::new();
        let mut is_skipping = false;
        let mut gap = None;
        for line in template.lines() {
            let (code, words) =
                line.split_once(&mark).map_or((line, None), |(code, words)| (code, Some(words)));
            let is_wanted =
                words.is_none_or(|words| words.split(' ').any(|word| wanted.contains(word)));
            match words {
                _ if is_skipping => is_skipping = !line.is_empty(),
                Some("more") => gap = Some((text.len(), code)),
                Some(_) if code.trim().is_empty() => is_skipping = !is_wanted,
                _ if is_wanted => text.extend([code.trim_end(), "\n"]),
                _ => {}
            }
        }
        let (at, indent) = gap.unwrap_or_default();
        let lacking = needs
            .members
            .iter()
            .flat_map(|(usage, member)| self.lacking(&text, comment, usage, member));
        let more = String::from_iter(
            lacking.map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n"),
        );
        text.insert_str(at, &more);
        text
    }

    /// The lines for a member that `text` lacks. One that needs an engine stands in a comment, so that the host
    /// check misses it until it is written.
    fn lacking(self, text: &str, comment: &str, usage: &str, member: &UsedMember) -> Vec<String> {
        let owner = &usage[..5];
        let name = &usage[6..];
        let class = if owner == "agent" { "Agent" } else { "World" };
        let known = api::entry(owner, name);
        let parameters = known.and_then(|entry| entry.parameters).unwrap_or("...");
        let setter = if member.is_written { ", (self, value) => { }" } else { "" };
        let (sign, stub) = match (self, &member.parameters) {
            (Self::Lua, None) if known.is_some_and(|_| name == "bb") => return Vec::new(),
            (Self::Lua, None) => (format!(" {name} = "), format!("{class}.{name} = nil")),
            (Self::Lua, _) => {
                (format!("{class}:{name}("), format!("function {class}:{name}({parameters}) end"))
            }
            (Self::Csharp, None) => (
                format!("{owner}.Field(\"{name}\""),
                format!("{owner}.Field(\"{name}\", self => Value.Nil{setter});"),
            ),
            (Self::Csharp, _) => (
                format!("{owner}.Method(\"{name}\""),
                format!("{owner}.Method(\"{name}\", (self, args) => Value.Nil);"),
            ),
        };
        let help = known.map_or("It is your game's own.", |entry| &entry.help);
        match self {
            _ if text.contains(&sign)
                && known.is_some()
                && (self == Self::Lua || !member.is_written) =>
            {
                Vec::new()
            }
            _ if !known.is_some_and(|method| method.is_in_group("aimed")) => {
                let is_move = known.is_some_and(|method| method.raises.contains(&"MoveFail"));
                let help = format!(
                    "ENGINE: {}. {help}{}",
                    member.signature(usage),
                    if is_move { " It is a move." } else { "" }
                );
                wrapped(&help)
                    .into_iter()
                    .chain([stub])
                    .map(|line| format!("{comment} {line}"))
                    .chain([String::new()])
                    .collect()
            }
            Self::Lua => vec![
                format!(
                    "function Agent:{name}(target, options) self:begin_move(\"{name}\", target, options) end"
                ),
                String::new(),
            ],
            Self::Csharp => vec![format!(
                "agent.Method(\"{name}\", (self, args) => self.BeginMove(\"{name}\", args[0], args[1]));"
            )],
        }
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < 100) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
