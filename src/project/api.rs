//! The Lua API, as described once in `assets/api.lua`. That file is the stub that LuaLS reads;
//! completion, help, the reference page and the preview's bindings all follow it.

use std::sync::LazyLock;

pub const STUB: &str = include_str!("../../assets/api.lua");
/// Where a project keeps its copy.
pub const STUB_PATH: &str = "types/pleach.lua";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The heading that it stands under.
    pub section: &'static str,
    /// `agent`, `world` or `self`; empty for a global.
    pub owner: &'static str,
    pub name: &'static str,
    /// A function's parameters, as written; none for a value.
    pub parameters: Option<&'static str>,
    pub help: String,
}

impl Entry {
    /// As a script writes it: `agent:move_to(target)`, `world.hour`.
    pub fn usage(&self) -> String {
        let Self { owner, name, .. } = self;
        match (owner.is_empty(), self.parameters) {
            (true, None) => (*name).to_owned(),
            (true, Some(parameters)) => format!("{name}({parameters})"),
            (false, None) => format!("{owner}.{name}"),
            (false, Some(parameters)) => format!("{owner}:{name}({parameters})"),
        }
    }
}

pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| read(STUB));
    &ENTRIES
}

/// What a playtest sees. It is written in Lua, and describes itself as the stub does.
pub const PLAYTEST_PRELUDE: &str = include_str!("../../assets/playtest.lua");

/// Where a project keeps [`playtest_stub`].
pub const PLAYTEST_STUB_PATH: &str = "types/playtest.lua";

/// The prelude without its functions' bodies, for LuaLS.
pub fn playtest_stub() -> String {
    let lines = PLAYTEST_PRELUDE.lines().skip_while(|line| !line.starts_with("---@class"));
    let mut stub = "---@meta\n-- What a Pleach playtest can use.\n".to_owned();
    let mut notes = String::new();
    for line in lines {
        match line.split_once(')').filter(|_| line.starts_with("function ")) {
            _ if line.starts_with("---") => notes.extend([line, "\n"]),
            Some((head, _)) => stub.extend(["\n", &std::mem::take(&mut notes), head, ") end\n"]),
            None if line.is_empty() && !notes.is_empty() => {
                stub.extend(["\n", &std::mem::take(&mut notes)])
            }
            None => notes.clear(),
        }
    }
    stub
}

pub fn playtest_entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| read(PLAYTEST_PRELUDE));
    &ENTRIES
}

fn owner_of(class: &str) -> Option<&'static str> {
    [("Agent", "agent"), ("World", "world"), ("Node", "self")]
        .iter()
        .find(|(name, _)| *name == class)
        .map(|(_, owner)| *owner)
}

fn read(stub: &'static str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut section = "";
    let mut class = None;
    let mut help = String::new();
    for line in stub.lines() {
        let mut add = |owner, name, parameters, help: &str| {
            entries.push(Entry { section, owner, name, parameters, help: help.trim().to_owned() });
        };
        if let Some(heading) = line.strip_prefix("-- # ") {
            section = heading;
        } else if let Some(name) = line.strip_prefix("---@class ") {
            class = owner_of(name);
        } else if let Some(field) = line.strip_prefix("---@field ") {
            let mut words = field.splitn(3, ' ');
            if let (Some(owner), Some(name), Some(text)) = (class, words.next(), words.nth(1)) {
                add(owner, name, None, text);
            }
        } else if let Some(words) = line.strip_prefix("---") {
            if !words.starts_with('@') {
                help = format!("{help} {words}");
            }
            continue;
        } else if let Some((path, rest)) =
            line.strip_prefix("function ").and_then(|rest| rest.split_once('('))
        {
            let (owner, name) = path
                .split_once(':')
                .map_or(("", path), |(class, name)| (owner_of(class).unwrap_or(""), name));
            add(owner, name, rest.split(')').next(), &help);
        } else if let Some((name, _)) = line.split_once(" = ").filter(|_| !help.is_empty()) {
            add("", name, None, &help);
        }
        help.clear();
    }
    entries
}
