//! The nodes that can be added: every kind, and every script and tree as a ready-made leaf.

use crate::editor::command::Command;
use crate::editor::picker::PickerItem;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, icon_of};
use crate::runtime::Hook;
use crate::tree::{Category, FileKind, Kind, Meta, Node, Preset, Type, sentence};

/// The groups, in the palette's order. Any that a project's scripts name come first.
const GROUPS: [&str; 16] = [
    "Branching",
    "Days and stages",
    "Moving",
    "Waiting",
    "Talking and acting",
    "Items and things",
    "Quests",
    "Remembering",
    "Senses",
    "Fighting",
    "The world",
    "Steering",
    "Changing a branch",
    "Lua and subtrees",
    "Your scripts",
    "Your trees",
];

fn group_of(kind: Kind) -> &'static str {
    match kind.spec().category {
        Category::Composite if matches!(kind, Kind::Schedule | Kind::States | Kind::Choice) => {
            "Days and stages"
        }
        Category::Composite | Category::Condition => "Branching",
        Category::Wait => "Waiting",
        Category::Decorator => "Changing a branch",
        Category::Action | Category::Subtree => "Lua and subtrees",
    }
}

/// Each has its group as its `aside`.
pub fn node_choices(studio: &Studio, colors: &Colors) -> Vec<PickerItem<Node>> {
    let choice = |node: Node, title: &str, group: &str, help: &str, keywords: String| PickerItem {
        icon: (colors.of_kind(node.kind), icon_of(&node)),
        title: title.to_owned(),
        aside: group.to_owned(),
        help: help.to_owned(),
        keywords,
        synonyms: Vec::new(),
        value: node,
    };
    let mut choices: Vec<_> = Preset::all()
        .map(|preset| {
            choice(preset.node(), preset.title, group_of(preset.kind), preset.help, String::new())
        })
        .collect();
    // A script is found by the names that its parameters could take, so "gold" finds those that give or count it.
    let known = [Type::Item, Type::Key, Type::Thing].map(|of| (studio.names(&of).join(" "), of));
    for (name, info) in studio.workspace.checked.scripts.iter() {
        let acts = info.acts();
        let is_host = studio
            .player
            .scene
            .as_ref()
            .and_then(|scene| studio.workspace.scene(scene))
            .is_some_and(|scene| scene.host == *name);
        if (acts || info.has(Hook::Detect)) && !is_host {
            let kind = if info.meta.offers_answers {
                Kind::Choice
            } else if info.meta.on_parent {
                Kind::Sequence
            } else if acts {
                Kind::Action
            } else {
                Kind::Condition
            };
            let node = Node { kind, script: name.clone(), ..Node::default() };
            let Meta { title, group, help, .. } = &info.meta;
            let names = known
                .iter()
                .filter(|(_, of)| info.meta.params().iter().any(|param| param.of == *of))
                .map(|(names, _)| names.as_str());
            let title = if title.is_empty() { &sentence(name) } else { title };
            let mut choice = choice(
                node,
                title,
                if group.is_empty() { "Your scripts" } else { group },
                help,
                format!("{name}\n{}", Vec::from_iter(names).join(" ")),
            );
            choice.synonyms.clone_from(&info.meta.words);
            if info.meta.service {
                choice.icon = (colors.decorator, Command::AddService.icon());
            }
            choices.push(choice);
        }
    }
    let project = &studio.workspace.saved;
    for name in
        project.names(FileKind::Tree).filter(|name| studio.trees.current.as_deref() != Some(name))
    {
        let node = Node { kind: Kind::Subtree, tree: name.to_owned(), ..Node::default() };
        choices.push(choice(
            node,
            name,
            "Your trees",
            project.tree(name).map_or("", |tree| &tree.note),
            "subtree".to_owned(),
        ));
    }
    choices.sort_by_cached_key(|choice| {
        (GROUPS.iter().position(|group| *group == choice.aside), choice.aside.clone())
    });
    choices
}

/// The scripts that can run as services, with those that are meant to first.
pub fn service_choices(studio: &Studio, colors: &Colors) -> Vec<PickerItem<Node>> {
    let mut choices = node_choices(studio, colors);
    choices.retain(|choice| choice.value.kind == Kind::Action && !choice.value.script.is_empty());
    let checked = &studio.workspace.checked;
    choices
        .sort_by_key(|choice| !checked.meta(&choice.value.script).is_some_and(|meta| meta.service));
    choices
}
