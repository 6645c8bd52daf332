//! behavior3 JSON: a tree or a project, bare or in `data`. Names with a capital are those of
//! behavior3js and its ports; names in lower case are those of the bot_army editor.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::nodes::*;
use super::stub::StubRole;
use super::{Foreign, ImportBuilder, with_text};
use crate::analysis::write;
use crate::tree::json::{self, Fault, PathPart};
use crate::tree::{Declaration, FileKind, Json, Node, Tree, Until, Value, limits};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a node")]
struct Behavior3Node {
    name: String,
    title: Option<String>,
    description: Option<String>,
    category: Option<String>,
    properties: Option<BTreeMap<String, Json>>,
    /// What the oldest editors wrote in place of `properties`.
    parameters: Option<BTreeMap<String, Json>>,
    /// A slot that was never wired is null.
    children: Vec<Option<String>>,
    child: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a tree")]
struct Behavior3Tree {
    id: String,
    title: String,
    description: Option<String>,
    root: Option<String>,
    properties: Option<BTreeMap<String, Json>>,
    nodes: BTreeMap<String, Behavior3Node>,
    custom_nodes: Vec<Behavior3Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a project")]
struct Behavior3Project {
    #[serde(rename = "selectedTree")]
    selected: Option<String>,
    trees: Vec<Behavior3Tree>,
    custom_nodes: Vec<Behavior3Node>,
}

struct Behavior3Reader<'a, 'b> {
    builder: &'a mut ImportBuilder<'b>,
    /// Each tree's name here, by its id.
    names: &'a HashMap<&'a str, String>,
    tree: &'a Behavior3Tree,
    place: Vec<PathPart>,
    used: HashSet<&'a str>,
}

impl Behavior3Node {
    fn child_ids(&self) -> impl Iterator<Item = &String> {
        self.children.iter().chain([&self.child]).flatten().filter(|id| !id.is_empty())
    }

    fn role(&self) -> Option<StubRole> {
        match self.category.as_deref()? {
            "action" => Some(StubRole::Action),
            "condition" => Some(StubRole::Condition),
            _ => Some(StubRole::Parent),
        }
    }
}

pub fn read(builder: &mut ImportBuilder, path: &Path) -> Result<(), String> {
    with_text(path, |text| {
        let mut data = json::parse(text)?;
        drop_null_fields(&mut data);
        match data.get_mut("data").filter(|inner| inner.is_object()).map(Json::take) {
            Some(inner) => project(builder, inner).map_err(|fault| fault.within(&["data"])),
            None => project(builder, data),
        }
    })
}

/// A field that is null was never filled in. A property's own data is left as it is.
fn drop_null_fields(data: &mut Json) {
    let mut waiting = vec![data];
    while let Some(value) = waiting.pop() {
        match value {
            Json::Array(items) => waiting.extend(items),
            Json::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                for (key, field) in fields {
                    if key != "properties" && key != "parameters" {
                        waiting.push(field);
                    }
                }
            }
            _ => {}
        }
    }
}

fn project(builder: &mut ImportBuilder, data: Json) -> Result<(), Fault> {
    let is_project = data.get("trees").is_some();
    let project = if is_project {
        json::from_json(data)?
    } else {
        Behavior3Project { trees: vec![json::from_json(data)?], ..Behavior3Project::default() }
    };
    for custom in
        project.custom_nodes.iter().chain(project.trees.iter().flat_map(|tree| &tree.custom_nodes))
    {
        let model = builder.models.entry(custom.name.clone()).or_default();
        model.role = custom.role().unwrap_or_default();
        model.help = custom.description.clone().unwrap_or_default();
        for (name, usual) in custom.properties.iter().flatten() {
            model.note_use(name, &Value::Plain(usual.clone()));
        }
    }
    let main = project
        .trees
        .iter()
        .position(|tree| Some(&tree.id) == project.selected.as_ref())
        .unwrap_or(0);
    let own_names: Vec<String> = (project.trees.iter().enumerate())
        .map(|(index, tree)| {
            if index == main {
                builder.home.clone()
            } else {
                builder.new_name(FileKind::Tree, &tree.title)
            }
        })
        .collect();
    let names = project
        .trees
        .iter()
        .map(|tree| tree.id.as_str())
        .zip(own_names.clone())
        .filter(|(id, _)| !id.is_empty())
        .collect();
    for (index, (tree, name)) in project.trees.iter().zip(own_names).enumerate() {
        let place = if is_project { vec!["trees".into(), index.into()] } else { Vec::new() };
        let tree =
            Behavior3Reader { builder, names: &names, tree, place, used: HashSet::new() }.tree()?;
        builder.add_tree(name, tree);
    }
    Ok(())
}

impl<'a> Behavior3Reader<'a, '_> {
    fn tree(mut self) -> Result<Tree, Fault> {
        let source = self.tree;
        let root = match source.root.as_ref().filter(|id| !id.is_empty()) {
            Some(id) => self.node(id, vec!["root".into()], 1)?,
            None => self.builder.dress(
                Foreign {
                    kind: "a tree".to_owned(),
                    caveats: vec!["it had no root".to_owned()],
                    ..Foreign::default()
                },
                sequence([]),
            )?,
        };
        let wired: HashSet<&String> =
            source.nodes.values().flat_map(Behavior3Node::child_ids).collect();
        let mut drafts = Vec::new();
        // What is left after the unwired branches can only be a cycle, which is then found.
        for id in source.nodes.keys().filter(|id| !wired.contains(id)).chain(source.nodes.keys()) {
            if !self.used.contains(id.as_str()) {
                drafts.push(self.node(id, Vec::new(), 1)?.into());
            }
        }
        let declare = |(name, default): (&String, &Json)| {
            (name.clone(), Declaration { default: default.clone(), ..Declaration::default() })
        };
        Ok(Tree {
            note: [&source.title, source.description.as_deref().unwrap_or_default()]
                .join("\n")
                .trim()
                .to_owned(),
            args: source.properties.iter().flatten().map(declare).collect(),
            root: Some(root.into()),
            drafts,
            ..Tree::default()
        })
    }

    /// `named_at` is where the file names it.
    fn node(&mut self, id: &'a str, named_at: Vec<PathPart>, depth: usize) -> Result<Node, Fault> {
        let refuse =
            |words: String| Err(Fault::new(words).at([self.place.clone(), named_at].concat()));
        let Some(source) = self.tree.nodes.get(id) else {
            return refuse(format!("there is no node \"{id}\""));
        };
        if depth > limits::DEPTH {
            return refuse(format!("the tree is past the limit of {} nodes deep", limits::DEPTH));
        } else if !self.used.insert(id) {
            return refuse(format!("node \"{id}\" stands in two places, or under itself"));
        }
        let mut children = Vec::new();
        for child in source.child_ids() {
            children.push(self.node(child, vec!["nodes".into(), id.into()], depth + 1)?);
        }
        self.convert(source, children)
    }

    /// `{{name}}` stands for a property of the tree.
    fn value(&self, data: &Json) -> Value {
        let name = data.as_str().and_then(|text| text.strip_prefix("{{")?.strip_suffix("}}"));
        let is_declared =
            |name: &&str| self.tree.properties.as_ref().is_some_and(|own| own.contains_key(*name));
        name.filter(is_declared).map_or_else(
            || Value::Plain(data.clone()),
            |name| Value::Expr(write::field("args", name)),
        )
    }

    fn convert(&mut self, source: &Behavior3Node, children: Vec<Node>) -> Result<Node, Fault> {
        let given = || source.parameters.iter().chain(&source.properties).flatten();
        let title =
            given().fold(source.title.clone().unwrap_or_default(), |title, (name, data)| {
                title
                    .replace(&format!("<{name}>"), &crate::tree::brief(&Value::Plain(data.clone())))
            });
        let mut foreign = Foreign {
            kind: source.name.clone(),
            name: if title == source.name { String::new() } else { title },
            note: source
                .description
                .clone()
                .filter(|words| *words != source.name)
                .unwrap_or_default(),
            params: given().map(|(name, data)| (name.clone(), self.value(data))).collect(),
            children,
            ..Foreign::default()
        };
        let weight = foreign
            .params
            .get("weight")
            .cloned()
            .filter(|weight| weight.as_plain().is_none_or(Json::is_number));
        let node = match self.names.get(source.name.as_str()) {
            Some(tree) => {
                Node { args: std::mem::take(&mut foreign.params), ..subtree(tree.clone()) }
            }
            None => self.map(&mut foreign, source),
        };
        foreign.params.retain(|name, _| name != "weight" || weight.is_none());
        Ok(Node { weight, ..self.builder.dress(foreign, node)? })
    }

    fn map(&mut self, foreign: &mut Foreign, source: &Behavior3Node) -> Node {
        let looped = |foreign: &mut Foreign, until| {
            repeat(foreign.take_times(&["maxLoop", "n"]), until, foreign.take_child())
        };
        match source.name.as_str() {
            "MemSequence" | "sequence" => sequence(foreign.take_children()),
            "MemPriority" | "select" => priority(foreign.take_children()),
            "Sequence" => self.builder.reactive_sequence(foreign),
            "Priority" => self.builder.reactive_selector(foreign),
            "random" | "random_weighted" => {
                foreign.caveat("it ended as the one child that it drew; now another is drawn if that one fails");
                let keeps_weights = source.name == "random_weighted";
                weighted(foreign.take_children().into_iter().map(|child| Node {
                    weight: child.weight.clone().filter(|_| keeps_weights),
                    ..child
                }))
            }
            "Inverter" | "negate" => invert(foreign.take_child()),
            "always_succeed" | "always_fail" => {
                force(source.name == "always_succeed", foreign.take_child())
            }
            "Repeater" => looped(foreign, None),
            "RepeatUntilFailure" => looped(foreign, Some(Until::Failure)),
            "RepeatUntilSuccess" => looped(foreign, Some(Until::Success)),
            "repeat_n" => force(true, looped(foreign, None)),
            "repeat_until_fail" => force(true, looped(foreign, Some(Until::Failure))),
            "repeat_until_succeed" => looped(foreign, Some(Until::Success)),
            "Limiter" => {
                foreign.caveat("it counted every run of its child; now a run that fails before any action is entered does not count");
                limit(
                    foreign.take_number(&["maxLoop"], 1.0).unwrap_or(Value::plain(1)),
                    foreign.take_child(),
                )
            }
            "MaxTime" => timeout(foreign.take_number(&["maxTime"], 1000.0), foreign.take_child()),
            "Wait" if foreign.params.keys().all(|name| name == "milliseconds") => {
                wait(foreign.take_number(&["milliseconds"], 1000.0))
            }
            "Succeeder" | "Failer" => constant(source.name == "Succeeder"),
            "Runner" => Node {
                name: "Keep running".to_owned(),
                ..action(
                    &self.builder.script(
                        "Runner",
                        "meta = { patient = true }\n\nfunction trigger() end\n".to_owned(),
                    ),
                    [],
                )
            },
            "Error" => {
                foreign.caveat(
                    "it ended with the status ERROR, which Pleach does not have; now it fails",
                );
                constant(false)
            }
            _ => {
                // bot_army keeps a call in the title: A.b(1, "two").
                let call = foreign.name.split_once('(').filter(|_| {
                    foreign.children.is_empty()
                        && (source.name == "runner"
                            || foreign.name.starts_with(&format!("{}(", source.name)))
                });
                if let Some((function, arguments)) = call.map(|(function, rest)| {
                    (
                        function.to_owned(),
                        rest.rsplit_once(')').map_or(rest, |(inside, _)| inside).to_owned(),
                    )
                }) {
                    foreign.kind = function;
                    if !arguments.is_empty() {
                        foreign.params.insert("arguments".to_owned(), Value::plain(arguments));
                    }
                }
                self.builder.unknown(foreign, source.role())
            }
        }
    }
}
