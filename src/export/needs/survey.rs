//! Reads a bundle's scripts and trees for what they need.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::{NAMED, Needs, entry, is_among};
use crate::Bundle;
use crate::project::lua::{Class, tokens};
use crate::project::{Checked, Project, WORLD_EVENTS};
use crate::tree::{FileKind, Json, Type};

fn kind_of(of: &Type) -> Option<&'static str> {
    Some(match of {
        Type::Target | Type::Place => "places",
        Type::Agent => "agents",
        Type::Thing => "things",
        Type::Item => "items",
        Type::Route => "routes",
        _ => return None,
    })
}

/// What has been found so far.
#[derive(Default)]
struct Survey {
    needs: Needs,
    sent: BTreeSet<String>,
    /// The kind of name that a script takes one of its parameters for.
    passed: BTreeMap<(String, String), &'static str>,
}

impl Survey {
    fn name(&mut self, kind: &'static str, data: &Json) {
        match data {
            Json::String(name) if !name.is_empty() => {
                _ = self.needs.names.entry(kind).or_default().insert(name.clone())
            }
            Json::Array(stops) if kind == "routes" => {
                stops.iter().for_each(|stop| self.name("places", stop))
            }
            _ => {}
        }
    }

    fn hear(&mut self, event: Option<&str>, file: &str) {
        event.inspect(|event| {
            _ = self.needs.events.entry((*event).to_owned()).or_default().insert(file.to_owned())
        });
    }

    fn read(&mut self, file: &str, source: &str) {
        let code = Code(
            tokens(source).into_iter().filter(|token| token.class != Class::Comment).collect(),
        );
        let mut owners =
            BTreeMap::from([("agent", "agent"), ("world", "world"), ("UserData", "agent")]);
        let mut event = "event";
        for (at, token) in code.0.iter().enumerate() {
            match (code.text(at, -1), token.text) {
                ("trigger", "(") => event = code.text(at, 1),
                ("heard", "(") => self.hear(code.unquoted(at + 1), file),
                (name, "==" | "~=") if name == event || name == "event" => {
                    self.hear(code.unquoted(at + 1), file)
                }
                (_, "=" | "in") => {
                    for (variable, value) in code
                        .assignments(at)
                        .into_iter()
                        .filter(|(name, _)| !is_among(name, &["agent world"]))
                    {
                        owners.extend(code.owner_of(value, &owners).map(|owner| (variable, owner)));
                    }
                }
                (_, "." | ":") => {
                    code.owner_at(at, &owners)
                        .inspect(|owner| self.member(file, source, &code, at, owner));
                }
                _ => {}
            }
        }
    }

    fn member(&mut self, file: &str, source: &str, code: &Code, at: usize, whose: &str) {
        let (sign, name, owner) =
            (code.text(at, 0), code.text(at, 1), if whose == "world" { whose } else { "agent" });
        let known = entry(owner, name).and_then(|entry| entry.parameters);
        let usage = format!("{owner}{}{name}", if known.is_some() { ":" } else { sign });
        let member = self.needs.members.entry(usage).or_default();
        member.files.insert(file.to_owned());
        member.is_on_others |= whose == "other";
        member.is_optional |= known.is_some() && sign == ".";
        member.is_written |= code.text(at, 2) == "=";
        member.parameters = known.map(str::to_owned).or(member.parameters.take());
        if sign == "." {
            return;
        }
        if known.is_none() {
            let close = code.partner(at + 2, 1).filter(|close| *close > at + 2);
            let written = close
                .map_or("", |close| &source[code.0[at + 2].range.end..code.0[close].range.start]);
            let written = Vec::from_iter(written.split_whitespace()).join(" ");
            member.parameters =
                member.parameters.take().into_iter().chain([written]).max_by_key(String::len);
        }
        let first = code
            .unquoted(at + 3)
            .filter(|_| matches!(code.text(at, 4), "," | ")"))
            .or(code.unquoted(at + 2));
        self.sent.extend(first.filter(|_| name == "send").map(str::to_owned));
        let Some((kind, _)) = NAMED.iter().find(|(_, methods)| is_among(name, methods)) else {
            return;
        };
        self.name(kind, &first.into());
        if (code.text(at, 3), code.text(at, 4)) == ("params", ".") {
            self.passed.insert((file.to_owned(), code.text(at, 5).to_owned()), kind);
        }
    }

    fn read_trees(&mut self, bundle: &Bundle, checked: &Checked) {
        for (file, tree) in &bundle.trees {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                kind_of(&declared.of).inspect(|kind| self.name(kind, &declared.default));
            }
            for node in tree.live_nodes() {
                node.expressions().into_iter().for_each(|(_, lua)| self.read(file, lua));
                for (arg, value) in &node.args {
                    let kind = bundle
                        .trees
                        .get(&node.tree)
                        .and_then(|callee| kind_of(&callee.args.get(arg)?.of));
                    kind.zip(value.as_plain()).inspect(|(kind, data)| self.name(kind, data));
                }
                for param in checked.meta(&node.script).iter().flat_map(|meta| meta.params()) {
                    let given = node
                        .params
                        .get(&param.name)
                        .map_or(Some(&param.default), |value| value.as_plain());
                    let Some(data) = given else { continue };
                    let passed =
                        self.passed.get(&(node.script.clone(), param.name.clone())).copied();
                    match passed.filter(|kind| *kind != "places").or(kind_of(&param.of)).or(passed)
                    {
                        Some(kind) => self.name(kind, data),
                        None if param.of != Type::Event => {}
                        None if node.script == "std/send" => {
                            self.sent.extend(data.as_str().map(str::to_owned))
                        }
                        None => self.hear(data.as_str(), file),
                    }
                }
            }
        }
    }
}

impl Needs {
    pub fn of(project: &Project, checked: &Checked, bundle: &Bundle) -> Self {
        let mut survey = Survey::default();
        bundle.scripts.iter().for_each(|(name, source)| survey.read(name, source));
        survey.read_trees(bundle, checked);
        let Survey { mut needs, sent, .. } = survey;
        needs
            .events
            .retain(|event, _| !sent.contains(event) || WORLD_EVENTS.contains(&event.as_str()));
        // A method of the game's own that is also read as a field is one that a script asks for first.
        for usage in
            Vec::from_iter(needs.members.keys().filter(|usage| &usage[5..6] == ":").cloned())
        {
            if needs.members.remove(&usage.replacen(':', ".", 1)).is_some() {
                needs.members.entry(usage).or_default().is_optional = true;
            }
        }
        // A target may be anything that has a name, and the scenes know what.
        let scenes =
            Vec::from_iter(project.names(FileKind::Scene).filter_map(|name| project.scene(name)));
        let places = BTreeSet::from_iter(scenes.iter().flat_map(|scene| scene.places.keys()));
        let agents = BTreeSet::from_iter(
            scenes.iter().flat_map(|scene| scene.all_agents()).map(|agent| agent.name.as_str()),
        );
        let things = BTreeSet::from_iter(scenes.iter().flat_map(|scene| scene.things.keys()));
        for name in needs.names.remove("places").unwrap_or_default() {
            let kind = match () {
                () if places.contains(&name) => "places",
                () if agents.contains(crate::nav::kind_of(&name))
                    || needs.named("agents").contains(&&name) =>
                {
                    "agents"
                }
                () if things.contains(&name) => "things",
                () => "places",
            };
            needs.names.entry(kind).or_default().insert(name);
        }
        needs
    }
}
