//! Gives a key, an argument, a place, an agent, an event, an item or a node of Yarn another name, in every file that names it.

mod code;
mod documents;
mod variants;
mod yarn;

use std::collections::{BTreeMap, BTreeSet};

use super::arguments::Types;
use super::search::SearchHit;
use super::words::title;
use super::{Checked, Content, Infos, Project};
use crate::analysis::LuaText;
use crate::scene::kind_in;
use crate::tree::{FileId, FileKind, Tree, Type, label};

/// What is renamed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Key,
    SharedKey,
    Argument,
    Place,
    Route,
    Agent,
    Event,
    Item,
    Thing,
    Quest,
    /// That of a node of Yarn.
    Title,
}

impl Sort {
    pub const ALL: [Self; 11] = [
        Self::Key,
        Self::SharedKey,
        Self::Argument,
        Self::Place,
        Self::Route,
        Self::Agent,
        Self::Event,
        Self::Item,
        Self::Thing,
        Self::Quest,
        Self::Title,
    ];

    pub fn word(self) -> &'static str {
        [
            "key",
            "shared key",
            "argument",
            "place",
            "route",
            "agent",
            "event",
            "item",
            "thing",
            "quest",
            "node of Yarn",
        ][self as usize]
    }

    /// One word may stand for any of these, as a target does, or as a tag that is also an agent's name.
    /// So whatever has the old name among them gets the new one.
    const IN_THE_WORLD: [Self; 4] = [Self::Place, Self::Agent, Self::Thing, Self::Item];

    fn is_in_the_world(self) -> bool {
        Self::IN_THE_WORLD.contains(&self)
    }

    /// Whether a value of this type can name one.
    fn is_named_by(self, of: &Type) -> bool {
        match of {
            Type::Key => self == Self::Key,
            Type::Shared => self == Self::SharedKey,
            Type::Route => self == Self::Route,
            Type::Event => self == Self::Event,
            Type::Quest => self == Self::Quest,
            Type::Dialogue => self == Self::Title,
            Type::Agent
            | Type::Agents
            | Type::Place
            | Type::Target
            | Type::Item
            | Type::Thing
            | Type::Subject => self.is_in_the_world(),
            _ => false,
        }
    }

    /// The table that holds it in Lua.
    fn owner(self) -> Option<&'static str> {
        match self {
            Self::Key => Some("bb"),
            Self::SharedKey => Some("shared"),
            Self::Argument => Some("args"),
            _ => None,
        }
    }

    /// Every name of this sort that the project declares or gives out.
    pub fn names(self, project: &Project, checked: &Checked) -> BTreeSet<String> {
        let scenes = || project.names(FileKind::Scene).filter_map(|name| project.scene(name));
        let trees = || project.names(FileKind::Tree).filter_map(|name| project.tree(name));
        let mut names: BTreeSet<&str> = BTreeSet::new();
        match self {
            Self::Key => names.extend(checked.keys.iter().map(String::as_str)),
            Self::Event => names.extend(checked.events.iter().map(String::as_str)),
            Self::Argument => {
                names.extend(trees().flat_map(|tree| tree.args.keys()).map(String::as_str))
            }
            _ => {}
        }
        for scene in scenes() {
            let own: Vec<&String> = match self {
                Self::SharedKey => scene
                    .shared
                    .keys()
                    .chain(scene.events.iter().flat_map(|event| event.set.keys()))
                    .collect(),
                Self::Place => scene
                    .places
                    .keys()
                    .chain(scene.zones.keys())
                    .chain(scene.doors.keys())
                    .collect(),
                Self::Route => scene.routes.keys().collect(),
                Self::Agent => scene.all_agents().map(|agent| &agent.name).collect(),
                Self::Item => scene.all_agents().flat_map(|agent| agent.items.keys()).collect(),
                Self::Quest => scene.quests.keys().collect(),
                _ => Vec::new(),
            };
            names.extend(own.into_iter().map(String::as_str));
            names.extend(
                scene
                    .items
                    .iter()
                    .filter(|_| self == Self::Item)
                    .map(|(name, item)| kind_in(name, &item.kind)),
            );
            names.extend(
                scene
                    .things
                    .iter()
                    .filter(|_| self == Self::Thing)
                    .map(|(name, thing)| kind_in(name, &thing.kind)),
            );
        }
        // These have no declaration, and are known only from the nodes and the Yarn that name them.
        let of =
            [(Self::SharedKey, Type::Shared), (Self::Item, Type::Item), (Self::Quest, Type::Quest)]
                .into_iter()
                .find(|(sort, _)| *sort == self);
        for (node, (_, of)) in
            trees().flat_map(|tree| tree.nodes_and_services()).zip(of.iter().cycle())
        {
            let params = checked
                .meta(&node.script)
                .into_iter()
                .flat_map(|meta| meta.params())
                .filter(|param| param.of == *of);
            names.extend(
                params.filter_map(|param| node.params.get(&param.name)?.as_plain()?.as_str()),
            );
        }
        let mut names = BTreeSet::from_iter(names.into_iter().map(str::to_owned));
        for (_, file) in project.dialogue_files() {
            if self == Self::Title {
                names.extend(file.nodes.iter().map(|node| node.title.clone()));
            } else if let Some((_, of)) = &of {
                let mentions = project.mentions_in(&checked.scripts, file).into_iter();
                names.extend(mentions.filter(|named| named.of == *of).map(|named| named.text));
            }
        }
        names
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Renaming {
    pub sort: Sort,
    pub old: String,
    pub new: String,
    /// For an argument, the tree that declares it. With none, it is renamed in all trees.
    pub tree: Option<String>,
}

/// What a renaming comes to.
#[derive(Default)]
pub struct RenamingPlan {
    pub files: Vec<(FileId, Content)>,
    /// Each place that changes, as it will read.
    pub changes: Vec<SearchHit>,
    /// Places that have the old name as a text whose meaning cannot be told. They stay as they are.
    pub doubts: Vec<SearchHit>,
}

/// A renaming, with what it must know of the project.
struct Renamer<'a> {
    sort: Sort,
    old: &'a str,
    new: &'a str,
    project: &'a Project,
    infos: &'a Infos,
    types: Types<'a>,
    /// The old name is a kind of item or thing, so `bed 2` is one of its copies.
    is_kind: bool,
    /// The trees and scripts in which an argument is renamed.
    scope: BTreeSet<FileId>,
    /// Playtests name nodes by the words on their cards. These are the words that change, and what they become.
    cards: BTreeMap<String, String>,
}

impl Renaming {
    pub fn plan(&self, project: &Project, checked: &Checked) -> Result<RenamingPlan, String> {
        let Self { sort, old, new, .. } = self;
        let scope = self.scope(project);
        let is_taken = match sort {
            Sort::Argument => scope
                .iter()
                .filter_map(|file| project.tree(&file.name))
                .any(|tree| tree.args.contains_key(new)),
            _ if sort.is_in_the_world() => {
                let scenes = project.names(FileKind::Scene).filter_map(|name| project.scene(name));
                let is_tag = scenes
                    .flat_map(|scene| scene.all_agents())
                    .any(|agent| agent.tags.contains(new));
                is_tag
                    || Sort::IN_THE_WORLD
                        .iter()
                        .any(|sort| sort.names(project, checked).contains(new))
            }
            _ => sort.names(project, checked).contains(new),
        };
        if old.is_empty() || new.is_empty() || old == new {
            return Err("Give the name that it has, and a new one.".to_owned());
        } else if is_taken {
            return Err(format!("The name “{new}” is already in use."));
        } else if *sort == Sort::Event && crate::api::event(old).is_some() {
            return Err(format!(
                "“{old}” is one of the world's own events, which keep their names."
            ));
        }
        let is_kind_of = |kind: Sort| *sort == kind || kind.names(project, checked).contains(old);
        let mut renamer = Renamer {
            sort: *sort,
            old,
            new,
            project,
            infos: &checked.scripts,
            types: Types::new(project, &checked.scripts),
            is_kind: sort.is_in_the_world() && (is_kind_of(Sort::Item) || is_kind_of(Sort::Thing)),
            scope,
            cards: BTreeMap::new(),
        };
        let mut plan = RenamingPlan::default();
        let mut files =
            Vec::from_iter(project.files.iter().filter(|(_, file)| file.path.is_some()));
        files.sort_by_key(|(id, _)| id.kind == FileKind::Playtest);
        for (id, file) in files {
            match &file.content {
                Err(_) if file.text.contains(old) => {
                    return Err(format!(
                        "{} may use it, but cannot be read. Mend that file first.",
                        project.shown_path(id)
                    ));
                }
                Err(_) => {}
                Ok(before) => {
                    let after = renamer.content(id, before, &mut plan)?;
                    if let Some(tree) = project.tree_in(id) {
                        let renamed = match &after {
                            Content::Tree(renamed) => renamed,
                            _ => &renamer.tree(id, tree, &mut RenamingPlan::default()).into(),
                        };
                        renamer.note_cards(tree, renamed, checked);
                    }
                    plan.files.extend((after != *before).then(|| (id.clone(), after)));
                }
            }
        }
        if plan.files.is_empty() {
            Err(format!("No file has the {} “{old}”.", sort.word()))
        } else {
            Ok(plan)
        }
    }

    /// The argument's own tree, and every other that shares the argument with it through a script or an agent,
    /// or as its base or its variant.
    fn scope(&self, project: &Project) -> BTreeSet<FileId> {
        let has_it = |name: &&str| {
            self.sort == Sort::Argument
                && project.tree(name).is_some_and(|tree| tree.args.contains_key(&self.old))
        };
        let reads_it = |file: &FileId| {
            let source = project
                .script(&file.name)
                .filter(|source| file.kind == FileKind::Script && source.contains(&self.old));
            source.is_some_and(|source| LuaText::Script(source).facts().names.contains_key("args"))
        };
        let with_scripts = |name: &str| {
            let scripts = project
                .direct_uses(&FileId::tree(name))
                .into_iter()
                .filter(|file| file.kind == FileKind::Script);
            Vec::from_iter(
                project.uses(scripts).0.into_iter().filter(reads_it).chain([FileId::tree(name)]),
            )
        };
        let agents = project
            .names(FileKind::Scene)
            .filter_map(|name| project.scene(name))
            .flat_map(|scene| scene.all_agents());
        let of_agents = agents.filter(|agent| agent.args.contains_key(&self.old)).map(|agent| {
            agent.trees.iter().map(String::as_str).filter(has_it).map(FileId::tree).collect()
        });
        let of_variants = project.names(FileKind::Tree).filter_map(|name| {
            let base = Some(project.variant(name)?.extends.as_str()).filter(has_it)?;
            Some(vec![FileId::tree(name), FileId::tree(base)])
        });
        let of_scripts = project.names(FileKind::Tree).filter(has_it).map(with_scripts);
        let mut groups = Vec::from_iter(of_scripts.chain(of_agents).chain(of_variants));
        let mut scope = BTreeSet::from_iter(self.tree.iter().map(FileId::tree));
        while let Some(index) = groups
            .iter()
            .position(|group| self.tree.is_none() || group.iter().any(|file| scope.contains(file)))
        {
            scope.extend(groups.swap_remove(index));
        }
        scope
    }
}

impl Renamer<'_> {
    fn note_cards(&mut self, before: &Tree, after: &Tree, checked: &Checked) {
        let nodes = before.nodes_and_services().zip(after.nodes_and_services());
        for (old, new) in nodes.filter(|(old, new)| !std::ptr::eq(*old, *new)) {
            let meta = checked.meta(&old.script);
            let pairs = [label, title].map(|words| (words(old, meta), words(new, meta)));
            self.cards.extend(pairs.into_iter().filter(|(old, new)| old != new));
        }
    }

    /// The new name, if this word is the old one, a numbered copy of it, or one of the nodes that share a title.
    fn word(&self, word: &str) -> Option<String> {
        let number = word.strip_prefix(self.old)?;
        let is_copy = (self.sort.is_in_the_world() && number.starts_with('#'))
            || (self.sort == Sort::Title && number.len() > 1 && number.starts_with('.'))
            || (self.is_kind && kind_in(word, "") == self.old);
        (number.is_empty() || is_copy).then(|| format!("{}{number}", self.new))
    }

    /// The table whose key is renamed in this file, if any.
    fn owner_in(&self, file: &FileId) -> Option<&'static str> {
        self.sort.owner().filter(|_| self.sort != Sort::Argument || self.scope.contains(file))
    }
}

/// What a parameter or a field of this name holds, in the API, in playtests and in the data of events.
fn type_by_name(name: &str) -> Type {
    match name {
        "key" | "store" => Type::Key,
        "event" => Type::Event,
        "quest" => Type::Quest,
        "dialogue" => Type::Dialogue,
        "route" => Type::Route,
        "item" => Type::Item,
        "thing" => Type::Thing,
        "zone" | "door" => Type::Place,
        "agent" | "npc" | "who" | "whom" | "victim" | "quarry" | "by" | "template" | "tag" => {
            Type::Agent
        }
        "target" | "threat" | "place" | "from" | "to" | "at" | "around" | "leader" | "with"
        | "kind" | "word" => Type::Target,
        _ => Type::Any,
    }
}
