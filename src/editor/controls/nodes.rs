//! The nodes that can be added: every kind, and every script and tree as a ready-made leaf.

use crate::editor::picker::Choice;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, icon_of};
use crate::runtime::Hook;
use crate::tree::{FileKind, Kind, Node, Preset};

pub fn node_choices(studio: &Studio, colors: &Colors) -> Vec<Choice<Node>> {
    let choice = |node: Node, title: &str, help: &str| Choice {
        icon: (colors.of_kind(node.kind), icon_of(&node)),
        title: title.to_owned(),
        aside: String::new(),
        help: help.to_owned(),
        value: node,
    };
    let mut choices: Vec<_> =
        Preset::all().map(|preset| choice(preset.node(), preset.title, preset.help)).collect();
    for (name, info) in &studio.workspace.checked.scripts {
        let acts =
            [Hook::Enter, Hook::Update, Hook::Trigger].into_iter().any(|hook| info.has(hook));
        let is_host = studio
            .player
            .scene
            .as_ref()
            .and_then(|scene| studio.workspace.scene(scene))
            .is_some_and(|scene| scene.host == *name);
        if (acts || info.has(Hook::Detect)) && !is_host {
            let kind = if name == "std/ask" {
                Kind::Choice
            } else if acts {
                Kind::Action
            } else {
                Kind::Condition
            };
            let node = Node { kind, script: name.clone(), ..Node::default() };
            choices.push(choice(node, name, &info.meta.help));
        }
    }
    let project = &studio.workspace.saved;
    for name in
        project.names(FileKind::Tree).filter(|name| studio.trees.current.as_deref() != Some(name))
    {
        let node = Node { kind: Kind::Subtree, tree: name.to_owned(), ..Node::default() };
        choices.push(choice(
            node,
            &format!("{name} (subtree)"),
            project.tree(name).map_or("", |tree| &tree.note),
        ));
    }
    choices
}
