//! Finds words, or the uses of a file, in every file of a project.

use serde_json::json;

use super::{Content, Project};
use crate::analysis::LuaText;
use crate::scene::{Scene, Thing};
use crate::tree::{FileId, Node};
use crate::yarn;
use crate::yarn::syntax::{Command, TokenKind};

/// A search stops at this many.
pub const MOST_HITS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct SearchHit {
    pub file: FileId,
    pub line: Option<u32>,
    /// The id of a node or a comment, or the key of a scene's thing.
    pub node: Option<String>,
    pub words: String,
}

impl SearchHit {
    pub(super) fn new(file: &FileId, words: &str) -> Self {
        Self {
            file: file.clone(),
            line: None,
            node: None,
            words: words.trim().chars().take(200).collect(),
        }
    }

    /// A line of Yarn, without its id.
    pub(super) fn in_yarn(file: &FileId, own: &yarn::File, line: u32) -> Self {
        let mut words = own.source.lines().nth(line as usize - 1).unwrap_or_default().to_owned();
        let id =
            own.tokens.iter().find(|token| token.line == line && token.kind == TokenKind::LineId);
        if let Some(id) = id {
            words = words.replacen(&own.source[id.span.clone()], "", 1);
        }
        Self { line: Some(line), ..Self::new(file, &words) }
    }

    fn at_node(file: &FileId, node: &Node, detail: &str) -> Self {
        let title = super::words::title(node, None);
        let words = if detail.is_empty() || title.contains(detail) {
            title
        } else {
            format!("{title}: {detail}")
        };
        Self::of_node(file, node, words)
    }

    pub(super) fn of_node(file: &FileId, node: &Node, words: String) -> Self {
        Self { node: Some(node.id.clone()), ..Self::new(file, &words) }
    }
}

/// Everything of a node that a designer typed or picked.
pub fn texts_of(node: &Node) -> impl Iterator<Item = String> {
    let inputs = node.params.iter().chain(&node.args).map(|(name, value)| (name.as_str(), value));
    let inputs = inputs.chain(node.option.iter().map(|value| ("option", value)));
    let values = inputs.chain(node.numbers().map(|(name, value)| (name as &str, value))).map(
        |(name, value)| {
            let text = value.as_expr().or(value.as_plain().and_then(|data| data.as_str()));
            format!(
                "{name} = {}",
                text.map_or_else(
                    || value.as_plain().cloned().unwrap_or_default().to_string(),
                    str::to_owned
                )
            )
        },
    );
    [&node.name, &node.script, &node.tree, &node.when, &node.test, &node.note, &node.id]
        .into_iter()
        .chain(node.transitions().map(|way| &way.when))
        .cloned()
        .chain(values)
}

/// Each part of a scene: what selects it, what it is called, and all its text.
fn parts(scene: &Scene) -> impl Iterator<Item = (Option<Thing>, String, String)> {
    let agents = scene
        .agents
        .iter()
        .zip((0..).map(Thing::Agent))
        .chain(scene.templates.iter().zip((0..).map(Thing::Template)));
    let agents = agents.map(|(agent, thing)| {
        (Some(thing), format!("agent {}", agent.name), json!(agent).to_string())
    });
    let marks = scene
        .handles(&Default::default())
        .into_iter()
        .filter(|handle| handle.part == 0 && !matches!(handle.thing, Thing::Agent(_)));
    let marks = marks.filter_map(|handle| {
        scene.name_of(&handle.thing).cloned().map(|name| (Some(handle.thing), name.clone(), name))
    });
    let events = scene
        .events
        .iter()
        .map(|event| (None, format!("event {}", event.event), json!(event).to_string()));
    let rest = json!([
        &scene.note,
        &scene.host,
        &scene.map.file,
        &scene.shared,
        &scene.quests,
        &scene.turns
    ])
    .to_string();
    agents.chain(marks).chain(events).chain([(None, "its settings".to_owned(), rest)])
}

impl Project {
    /// Where `query` stands, in any letter case. Built-in scripts are left out.
    pub fn search(&self, query: &str) -> Vec<SearchHit> {
        let query = query.trim().to_lowercase();
        let holds = |text: &str| !query.is_empty() && text.to_lowercase().contains(&query);
        let mut hits = Vec::new();
        for (id, file) in self.files.iter().filter(|(_, file)| file.path.is_some()) {
            hits.extend(holds(&id.name).then(|| SearchHit::new(id, id.kind.word())));
            if let Some(tree) = self.tree_in(id) {
                let is_own = |node: &&Node| self.variants.author_of(&id.name, &node.id) == id.name;
                let header = tree.blackboard.keys().chain(tree.args.keys()).chain([&tree.note]);
                hits.extend(header.filter(|text| holds(text)).map(|text| SearchHit::new(id, text)));
                hits.extend(tree.nodes_and_services().filter(is_own).filter_map(|node| {
                    Some(SearchHit::at_node(id, node, &texts_of(node).find(|text| holds(text))?))
                }));
                let comments =
                    tree.layout.comments.iter().filter(|(_, comment)| holds(&comment.text));
                hits.extend(comments.map(|(key, comment)| SearchHit {
                    node: Some(key.clone()),
                    ..SearchHit::new(id, &comment.text)
                }));
            } else if let Ok(Content::Scene(scene)) = &file.content {
                hits.extend(parts(scene).filter(|(_, _, text)| holds(text)).map(
                    |(thing, words, _)| SearchHit {
                        node: thing.map(|thing| thing.key()),
                        ..SearchHit::new(id, &words)
                    },
                ));
            } else if let Ok(Content::Dialogue(own)) = &file.content {
                let lines = own.source.lines().zip(1..).filter(|(line, _)| holds(line));
                let found =
                    lines.take(MOST_HITS).map(|(_, line)| SearchHit::in_yarn(id, own, line));
                hits.extend(found);
            } else {
                let text =
                    file.content.as_ref().map_or_else(|_| file.text.to_string(), Content::to_text);
                let lines = text.lines().zip(1..).filter(|(line, _)| holds(line));
                hits.extend(lines.map(|(words, line)| SearchHit {
                    line: Some(line),
                    ..SearchHit::new(id, words)
                }));
            }
            if hits.len() >= MOST_HITS {
                break;
            }
        }
        hits.truncate(MOST_HITS);
        hits
    }

    /// Every node, line and scene that names the file, drafts and disabled nodes included.
    pub fn users(&self, used: &FileId) -> Vec<SearchHit> {
        let mut hits = Vec::new();
        for id in self.files.keys() {
            match self.content(id) {
                Some(Content::Tree(tree)) => {
                    let nodes =
                        tree.nodes_and_services().filter(|node| self.node_names(node, used));
                    hits.extend(nodes.map(|node| SearchHit::at_node(id, node, "")));
                }
                Some(Content::Variant(variant)) => {
                    if FileId::tree(&variant.extends) == *used {
                        hits.push(SearchHit::new(id, "a variant of it"));
                    }
                    let given = variant.parts(None);
                    let shown = variant.parts(self.tree(&id.name).map(AsRef::as_ref));
                    let nodes = given.nodes_and_services().zip(shown.nodes_and_services());
                    let users = nodes.filter(|(given, _)| self.node_names(given, used));
                    hits.extend(users.map(|(_, node)| SearchHit::at_node(id, node, "")));
                }
                Some(Content::Script(source)) => hits.extend(
                    self.references_in(LuaText::Playtest(source), used).iter().map(|name| {
                        let words = source.lines().nth(name.line as usize - 1).unwrap_or_default();
                        SearchHit { line: Some(name.line), ..SearchHit::new(id, words) }
                    }),
                ),
                Some(Content::Dialogue(own)) => {
                    let runs_it = |command: &&Command| {
                        self.file_of_command(command).is_some_and(|(file, _)| file == *used)
                    };
                    let commands = own.commands.iter().filter(runs_it);
                    hits.extend(commands.map(|command| SearchHit::in_yarn(id, own, command.line)));
                }
                Some(Content::Scene(scene)) if scene.files().contains(used) => {
                    let agents = scene
                        .all_agents()
                        .filter(|agent| agent.trees.iter().any(|tree| FileId::tree(tree) == *used));
                    let names: Vec<&str> = agents.map(|agent| agent.name.as_str()).collect();
                    hits.push(SearchHit::new(
                        id,
                        &if names.is_empty() {
                            "the scene itself".to_owned()
                        } else {
                            names.join(", ")
                        },
                    ));
                }
                _ => {}
            }
        }
        hits
    }
}
