//! The Lua API, as described once in `assets/api.lua`. LuaLS reads that file as a stub. Completion, help, the
//! reference page, the simulation's bindings and the analysis of scripts all follow it. Its header explains its tags.

use std::collections::HashMap;
use std::sync::LazyLock;

pub const STUB: &str = include_str!("../assets/api.lua");
/// What a playtest sees. It is written in Lua, and describes itself as the stub does.
pub const PLAYTEST_PRELUDE: &str = include_str!("../assets/playtest.lua");

/// The kinds of name that a parameter takes if it is an event to send, or one to listen for.
pub const SENT: &str = "sent";
pub const STATUSES: &str = "statuses";
pub const HEARD: &str = "heard";

static API: LazyLock<Description> = LazyLock::new(|| Description::read(STUB));

/// What a call may change, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Changes {
    Nothing,
    /// What the agent that it is called on is doing: its move, its animation, its speech.
    Receiver,
    /// The state of that agent, or of another that it is given.
    Agents,
    /// What a method counts as unless it declares less.
    #[default]
    Anything,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameter {
    pub name: &'static str,
    /// The first word of its LuaLS type.
    pub lua_type: &'static str,
    /// The kind of name that it takes, such as `places` or `items`.
    pub names: Option<&'static str>,
}

/// A global, a field or a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ApiEntry {
    /// The kind of name that it returns.
    pub gives_names: Option<&'static str>,
    /// The group of the kit that has it.
    pub kit: Option<&'static str>,
    /// The heading that it stands under.
    pub section: &'static str,
    /// `agent`, `world` or `self`; empty for a global.
    pub owner: &'static str,
    pub name: &'static str,
    /// A function's parameters, as written; none for a value.
    pub parameters: Option<&'static str>,
    pub typed_parameters: Vec<Parameter>,
    /// The LuaLS type of a field, or of a function's result.
    pub lua_type: &'static str,
    pub changes: Changes,
    pub raises: Vec<&'static str>,
    pub groups: Vec<&'static str>,
    /// The parts of the game that its result hangs on, and those that it changes.
    pub reads: Vec<&'static str>,
    pub writes: Vec<&'static str>,
    pub help: String,
}

/// An event that the world raises.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldEvent {
    pub name: &'static str,
    /// The fields of its data that a game must give.
    pub data: Vec<&'static str>,
    /// It goes to the run of the node that caused it, and not to every node.
    pub has_ticket: bool,
    /// The runtime raises it, so a game need not.
    pub is_from_runtime: bool,
    /// The event that comes in its place when all goes well.
    pub unless: Option<&'static str>,
}

impl ApiEntry {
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

    /// True of every field, and of a method that is declared to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.changes == Changes::Nothing
    }

    /// Whether its result is one agent.
    pub fn gives_an_agent(&self) -> bool {
        self.lua_type.trim_end_matches('?') == "Agent"
    }

    /// Whether its result is an agent, or a list of them.
    pub fn gives_agents(&self) -> bool {
        self.lua_type.starts_with("Agent")
    }

    pub fn is_in_group(&self, group: &str) -> bool {
        self.groups.contains(&group)
    }
}

pub fn entries() -> &'static [ApiEntry] {
    &API.entries
}

pub fn entry(owner: &str, name: &str) -> Option<&'static ApiEntry> {
    entries().iter().find(|entry| entry.name == name && entry.owner == owner)
}

/// The method of this name, whether an agent, the world or a node has it. No two of those share a name.
pub fn method(name: &str) -> Option<&'static ApiEntry> {
    static METHODS: LazyLock<HashMap<&str, &ApiEntry>> = LazyLock::new(|| {
        let is_method = |entry: &&ApiEntry| !entry.owner.is_empty() && entry.parameters.is_some();
        entries().iter().filter(is_method).map(|entry| (entry.name, entry)).collect()
    });
    METHODS.get(name).copied()
}

pub fn events() -> &'static [WorldEvent] {
    &API.events
}

pub fn event(name: &str) -> Option<&'static WorldEvent> {
    events().iter().find(|event| event.name == name)
}

/// The fields of a table of options that hold a name.
pub fn naming_options() -> &'static [Parameter] {
    &API.naming_options
}

pub fn playtest_entries() -> &'static [ApiEntry] {
    static PLAYTEST: LazyLock<Description> = LazyLock::new(|| Description::read(PLAYTEST_PRELUDE));
    &PLAYTEST.entries
}

#[derive(Default)]
struct Description {
    entries: Vec<ApiEntry>,
    events: Vec<WorldEvent>,
    naming_options: Vec<Parameter>,
}

impl Description {
    fn read(stub: &'static str) -> Self {
        let mut description = Self::default();
        let mut section = "";
        let mut class = "";
        // What the comments so far say of the declaration that will follow them.
        let mut next = ApiEntry::default();
        for line in stub.lines() {
            if let Some(tagged) = line.strip_prefix("---@") {
                let (tag, rest) = tagged.split_once(' ').unwrap_or((tagged, ""));
                match tag {
                    "class" => class = rest,
                    "event" => description.events.push(read_event(rest)),
                    "field" => description.add_field(section, class, rest),
                    _ => next.add_tag(tag, rest),
                }
            } else if let Some(words) = line.strip_prefix("---") {
                next.help = format!("{} {words}", next.help).trim().to_owned();
            } else {
                section = line.strip_prefix("-- # ").unwrap_or(section);
                let notes = ApiEntry { section, ..std::mem::take(&mut next) };
                description.entries.extend(read_declaration(line, notes));
            }
        }
        description
    }

    fn add_field(&mut self, section: &'static str, class: &str, text: &'static str) {
        let field = read_parameter(text);
        if class == "NamingOptions" {
            self.naming_options.push(field);
        } else if let Some(owner) = owner_of(class) {
            self.entries.push(ApiEntry {
                section,
                owner,
                name: field.name,
                lua_type: field.lua_type,
                changes: Changes::Nothing,
                help: text.splitn(3, ' ').nth(2).unwrap_or_default().to_owned(),
                ..ApiEntry::default()
            });
        }
    }
}

impl ApiEntry {
    fn add_tag(&mut self, tag: &str, text: &'static str) {
        match (tag, text) {
            ("param", _) => self.typed_parameters.push(read_parameter(text)),
            ("return", _) => {
                let (lua_type, names) = text.split_once(" @names ").unzip();
                self.lua_type = lua_type.unwrap_or(text);
                self.gives_names = names;
            }
            ("kit", _) => self.kit = Some(text),
            ("raises", _) => self.raises.extend(text.split(' ')),
            ("reads", _) => self.reads.extend(text.split(' ')),
            ("writes", _) => self.writes.extend(text.split(' ')),
            ("group", _) => self.groups.extend(text.split(' ')),
            ("changes", "nothing") => self.changes = Changes::Nothing,
            ("changes", "self") => self.changes = Changes::Receiver,
            ("changes", "agents") => self.changes = Changes::Agents,
            _ => {}
        }
    }
}

fn owner_of(class: &str) -> Option<&'static str> {
    match class {
        "Agent" => Some("agent"),
        "World" => Some("world"),
        "Node" => Some("self"),
        _ => None,
    }
}

/// The function or the described global that this line declares. `notes` is what its comments say.
fn read_declaration(line: &'static str, notes: ApiEntry) -> Option<ApiEntry> {
    let Some(heading) = line.strip_prefix("function ") else {
        let (name, _) = line.split_once(" = ")?;
        return (!notes.help.is_empty()).then_some(ApiEntry { name, ..notes });
    };
    let (path, rest) = heading.split_once('(')?;
    let (class, name) = path.split_once(':').unwrap_or(("", path));
    let owner = owner_of(class).unwrap_or_default();
    Some(ApiEntry { owner, name, parameters: rest.split(')').next(), ..notes })
}

fn read_parameter(text: &'static str) -> Parameter {
    let mut words = text.split(' ');
    let name = words.next().unwrap_or_default().trim_end_matches('?');
    let lua_type = words.next().unwrap_or_default();
    let declared = text.split_once(" @names ").map(|(_, kind)| kind);
    Parameter { name, lua_type, names: declared.or((lua_type == "Target").then_some("places")) }
}

fn read_event(text: &'static str) -> WorldEvent {
    let mut event = WorldEvent::default();
    for word in text.split(' ') {
        match word.split_once('=') {
            Some(("data", fields)) => event.data.extend(fields.split(',')),
            Some(("unless", other)) => event.unless = Some(other),
            _ if word == "ticket" => event.has_ticket = true,
            _ if word == "runtime" => event.is_from_runtime = true,
            _ => event.name = word,
        }
    }
    event
}
