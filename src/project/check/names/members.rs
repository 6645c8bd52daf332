//! Parameters, arguments, methods, fields and globals that a script or an expression misspells.

use std::collections::BTreeSet;

use super::likeness::{Likeness, Reach};
use super::{CheckSubject, Source};
use crate::analysis::LUA_GLOBALS;
use crate::analysis::spellings::{Role, Spelt};
use crate::api;
use crate::project::check::index::Usage;
use crate::tree::{FileId, FileKind, Problem, did_you_mean, placeholders};

const META_KEYS: [&str; 15] = [
    "help",
    "title",
    "group",
    "label",
    "params",
    "patient",
    "service",
    "on_parent",
    "words",
    "offers_answers",
    "adds_to",
    "only_with",
    "incidental",
    "requires",
    "fills_in_texts",
];
const PARAM_KEYS: [&str; 9] =
    ["name", "type", "default", "help", "required", "live", "min", "max", "choices"];

struct Known<'a> {
    subject: &'a CheckSubject<'a>,
    likeness: &'a Likeness,
}

pub fn check(subject: &CheckSubject, sources: &[Source], problems: &mut Vec<Problem>) {
    let known = Known { subject, likeness: &subject.likeness };
    for source in sources {
        for spelt in &source.facts.spellings.used {
            problems.extend(known.fault(source, spelt).map(|words| source.warning(spelt, words)));
        }
        problems.extend(known.faults_of_label(source));
    }
}

fn members_of(owner: Option<&str>, are_methods: bool) -> impl Iterator<Item = &'static str> {
    let entries = api::entries().iter().filter(move |entry| {
        entry.owner == owner.unwrap_or("agent") && entry.parameters.is_some() == are_methods
    });
    entries.map(|entry| entry.name)
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl Known<'_> {
    /// That takes in the methods and fields that a host script adds.
    fn is_defined(&self, name: &str) -> bool {
        self.subject.index.has(Usage::Defined, name)
    }

    /// Whether some scene runs the file, where a method that nothing defines is sure to fail.
    fn is_previewed(&self, file: &FileId) -> bool {
        self.subject.graph.with_users([file]).any(|user| user.kind == FileKind::Scene)
    }

    fn fault(&self, source: &Source, Spelt { role, name, .. }: &Spelt) -> Option<String> {
        let stray_key = |table: &str, keys: &[&'static str]| {
            let unknown = Some(name).filter(|name| !keys.contains(&name.as_str()))?;
            let hint = self.likeness.hint(unknown, keys.iter().copied(), Reach::Near)?;
            Some(format!("\"{name}\" means nothing in {table}{hint}"))
        };
        match role {
            Role::Field("params") => self.parameter(source.script()?, name),
            Role::Field("args") => self.argument(source, name),
            Role::Field(owner) => self.field(owner, name),
            Role::Method(owner) => self.method(source, *owner, name),
            Role::Global if source.script().is_some() => self.global(name),
            Role::MetaKey => stray_key("meta", &META_KEYS),
            Role::ParamKey => stray_key("a parameter", &PARAM_KEYS),
            _ => None,
        }
    }

    fn parameter(&self, script: &str, name: &str) -> Option<String> {
        let Some(listed) = &self.subject.infos.get(script)?.meta.params else {
            let given = self.subject.index.endings(Usage::Parameter, format!("{script}\n"));
            let given = Some(BTreeSet::from_iter(given)).filter(|given| !given.contains(name))?;
            // One that is read under its own name is another parameter.
            let reads = &self.subject.facts.get(script)?.params;
            let unread =
                given.iter().filter(|given| reads.names_read().all(|read| read != **given));
            let hint = self.likeness.hint(name, unread.copied(), Reach::Far)?;
            return Some(format!("no node gives params.{name}{hint}"));
        };
        let names = || listed.iter().map(|param| &param.name);
        let mut writes = self.subject.facts.get(script)?.params.writes();
        let is_written = writes.any(|write| write.name() == Some(name));
        (names().all(|listed| listed != name) && !is_written).then(|| {
            let hint = did_you_mean(name, names());
            format!("params.{name} is always nil, since meta.params does not list it{hint}")
        })
    }

    /// A game may give a tree arguments that it does not declare, so only a near miss is a fault.
    fn argument(&self, source: &Source, name: &str) -> Option<String> {
        let own = source.tree().map(|tree| &self.subject.bundle.trees[tree].args);
        let declared = match own {
            Some(args) if !args.contains_key(name) => {
                Vec::from_iter(args.keys().map(String::as_str))
            }
            None if !self.subject.index.has(Usage::Argument, name) => {
                self.subject.index.names(Usage::Argument).collect()
            }
            _ => return None,
        };
        let hint = self.likeness.hint(name, declared.iter().copied(), Reach::Far)?;
        Some(format!("args.{name} is not declared{hint}"))
    }

    fn field(&self, owner: &str, name: &str) -> Option<String> {
        if api::entry(owner, name).is_some() || self.is_defined(name) {
            return None;
        } else if owner == "self" && api::entry("", name).is_some() {
            return Some(format!("self.{name} is always nil; write {name} without \"self.\""));
        }
        let members = members_of(Some(owner), false);
        let members = members.filter(|member| is_capitalised(member) == is_capitalised(name));
        let hint = self.likeness.hint(name, members, Reach::Near)?;
        Some(format!("{owner} has no field \"{name}\"{hint}"))
    }

    fn method(&self, source: &Source, owner: Option<&'static str>, name: &str) -> Option<String> {
        let real = api::method(name);
        // A script that first looks whether the method is there knows that it may not be.
        let field = Role::Field(owner.unwrap_or_default());
        let is_looked_for =
            || source.facts.spellings.with_role(&field).any(|read| read.name == name);
        if real.is_some_and(|real| owner.is_none_or(|owner| owner == real.owner))
            || self.is_defined(name)
            || is_looked_for()
        {
            return None;
        }
        let is_sure_to_fail = owner.is_some() && self.is_previewed(&source.place.file);
        let who = owner.unwrap_or("an agent");
        if let Some(real) = real {
            let meant = format!("{}:{name}", real.owner);
            return is_sure_to_fail
                .then(|| format!("{who} has no method \"{name}\"; did you mean {meant}?"));
        }
        let built_in = members_of(owner, true).map(|name| -> &str { name });
        let methods = built_in.chain(self.host_methods().filter(|_| owner.is_some()));
        // A game's own methods are often those of C#, and are capitalised.
        let methods = methods
            .filter(|known| is_sure_to_fail || is_capitalised(known) == is_capitalised(name));
        let reach = if is_sure_to_fail { Reach::Far } else { Reach::Near };
        let hint = self.likeness.hint(name, methods, reach)?;
        Some(format!("{who} has no method \"{name}\"{hint}"))
    }

    fn host_methods(&self) -> impl Iterator<Item = &str> {
        let project = self.subject.project;
        let scenes = project.names(FileKind::Scene).filter_map(|name| project.scene(name));
        let hosts = scenes.filter_map(|scene| self.subject.facts.get(&scene.host));
        hosts.flat_map(|facts| &facts.calls.defined).map(String::as_str)
    }

    fn global(&self, name: &str) -> Option<String> {
        let built_in = api::entries().iter().filter(|entry| entry.owner.is_empty());
        let built_in = built_in.map(|entry| entry.name).chain(LUA_GLOBALS);
        let is_a_hosts = ["Agent", "World"].contains(&name);
        if is_a_hosts || self.is_defined(name) || built_in.clone().any(|known| known == name) {
            return None;
        }
        // A game may provide globals of its own, such as `Math` or `Time`.
        let alike = built_in.filter(|known| is_capitalised(known) || !is_capitalised(name));
        let hint = self.likeness.hint(name, alike, Reach::Near)?;
        Some(format!("{name} is always nil{hint}"))
    }

    /// Each `{name}` in a script's label that is none of its parameters.
    fn faults_of_label(&self, source: &Source) -> Vec<Problem> {
        let meta = source.script().and_then(|script| self.subject.infos.get(script));
        let Some(meta) = meta.map(|info| &info.meta).filter(|meta| meta.params.is_some()) else {
            return Vec::new();
        };
        let mut keys = source.facts.spellings.with_role(&Role::MetaKey);
        let Some(label) = keys.find(|key| key.name == "label") else { return Vec::new() };
        let unknown = placeholders(&meta.label).filter(|name| meta.param(name).is_none());
        let warning = |name| {
            let hint = did_you_mean(name, meta.params().iter().map(|param| &param.name));
            source
                .warning(label, format!("the label shows {{{name}}}, which is no parameter{hint}"))
        };
        unknown.map(warning).collect()
    }
}
