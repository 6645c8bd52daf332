//! behavior3editor's nested JSON, with the nodes of behavior3lua and behavior3-ts.

mod kinds;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::nodes::*;
use super::stub::{Stub, StubRole};
use super::traits::Traits;
use super::{Foreign, ImportBuilder, with_text};
use crate::analysis::write::field;
use crate::tree::json::{self, Fault, PathPart};
use crate::tree::{Declaration, FileKind, Json, Kind, Node, Tree, Type, Value};

/// The ending of the editor's list of the game's kinds of node.
const DEFINITIONS: &str = "b3-setting";

#[derive(Deserialize)]
#[serde(expecting = "a node such as {\"name\": \"Sequence\"}")]
struct B3EditorNode {
    name: String,
    desc: Option<String>,
    args: Option<BTreeMap<String, Json>>,
    /// In these three lists, a slot that was never filled is null.
    input: Option<Vec<Option<String>>>,
    output: Option<Vec<Option<String>>>,
    children: Option<Vec<Option<B3EditorNode>>>,
    path: Option<String>,
    disabled: Option<bool>,
}

/// A variable, or a parameter.
#[derive(Deserialize)]
struct Named {
    name: String,
    desc: Option<String>,
}

/// An input or an output in a definition.
#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected an input's or an output's name, alone or in {\"name\": ...}"
)]
enum VariableSlot {
    Words(String),
    Named(Named),
}

#[derive(Deserialize)]
struct B3EditorTree {
    /// Changes that this tree makes to the nodes of its subtrees.
    #[serde(rename = "$override", alias = "overrides")]
    overrides: Option<BTreeMap<String, Json>>,
    desc: Option<String>,
    root: B3EditorNode,
    vars: Option<Vec<Named>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a definition such as {\"name\": \"Attack\", \"type\": \"Action\"}")]
struct NodeDeclaration {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    desc: Option<String>,
    args: Option<Vec<Named>>,
    input: Option<Vec<VariableSlot>>,
    output: Option<Vec<VariableSlot>>,
}

struct B3EditorReader<'a, 'b> {
    builder: &'a mut ImportBuilder<'b>,
    /// The file's folder and those above it, any of which may be the editor's working folder.
    folders: Vec<PathBuf>,
    /// Each file's tree, and the files that are still to be read.
    names: HashMap<PathBuf, String>,
    waiting: Vec<PathBuf>,
}

/// The name of a node's first input or output, of its second, and so on.
fn port(word: &str, index: usize) -> String {
    if index == 0 { word.to_owned() } else { format!("{word}{}", index + 1) }
}

impl NodeDeclaration {
    fn model(self) -> (String, Stub) {
        let is = |word| self.kind.to_lowercase().starts_with(word);
        let role = match is("action") || is("condition") {
            true if is("condition") && self.output.as_ref().is_none_or(Vec::is_empty) => {
                StubRole::Condition
            }
            true => StubRole::Action,
            false => StubRole::Parent,
        };
        let args = self
            .args
            .into_iter()
            .flatten()
            .map(|arg| (arg.name, (None, arg.desc.unwrap_or_default())));
        let ports = [("input", self.input, None), ("output", self.output, Some(Type::Key))]
            .into_iter()
            .flat_map(|(word, helps, of)| {
                helps.into_iter().flatten().enumerate().map(move |(index, slot)| {
                        let (VariableSlot::Words(help)
                        | VariableSlot::Named(Named { name: help, .. })) = slot;
                        (port(word, index), (of.clone(), help))
                    })
            });
        (
            self.name,
            Stub { role, help: self.desc.unwrap_or_default(), params: args.chain(ports).collect() },
        )
    }
}

fn definitions(path: &Path) -> Result<Vec<(String, Stub)>, String> {
    let list: Vec<NodeDeclaration> = with_text(path, |text| json::from_json(json::parse(text)?))?;
    Ok(list.into_iter().map(NodeDeclaration::model).collect())
}

pub fn read(builder: &mut ImportBuilder, path: &Path) -> Result<(), String> {
    let whole = path.canonicalize().unwrap_or(path.to_owned());
    let folders: Vec<PathBuf> = whole.ancestors().skip(1).take(4).map(Path::to_owned).collect();
    let mut reader = B3EditorReader {
        names: [(whole, builder.home.clone())].into(),
        builder,
        folders,
        waiting: Vec::new(),
    };
    if with_text(path, |text| Ok(text.trim_start().starts_with('[')))? {
        return reader.only_definitions(path);
    }
    let beside = reader.folders.iter().find_map(|folder| {
        let paths = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|ending| ending == DEFINITIONS)).min()
    });
    if let Some(found) = beside {
        reader.builder.models.extend(definitions(&found)?);
    }
    reader.tree(path, reader.builder.home.clone())?;
    while let Some(path) = reader.waiting.pop() {
        reader.tree(&path, reader.names[&path].clone())?;
    }
    Ok(())
}

impl B3EditorReader<'_, '_> {
    fn find(&self, path: &str) -> Option<PathBuf> {
        let path = path.replace('\\', "/");
        self.folders.iter().find_map(|folder| {
            folder.join(&path).canonicalize().ok().filter(|found| found.is_file())
        })
    }

    /// Makes a script to fill in for each kind that is the game's own.
    fn only_definitions(&mut self, path: &Path) -> Result<(), String> {
        for (kind, model) in definitions(path)? {
            let role = model.role;
            self.builder.models.insert(kind.clone(), model);
            if !kinds::is_built_in(&kind) {
                self.builder.stub(&kind, role);
            }
        }
        Ok(())
    }

    fn tree(&mut self, path: &Path, name: String) -> Result<(), String> {
        let tree = with_text(path, |text| {
            let B3EditorTree { overrides, desc, root, vars } = json::from_json(json::parse(text)?)?;
            let declare = |var: Named| {
                (
                    var.name,
                    Declaration { help: var.desc.unwrap_or_default(), ..Declaration::default() },
                )
            };
            // A root runs even if it is disabled.
            let root = self.node(B3EditorNode { disabled: None, ..root }, vec!["root".into()])?;
            let mut top = Foreign { kind: "a tree".to_owned(), ..Foreign::default() };
            if overrides.is_some_and(|changes| !changes.is_empty()) {
                top.caveat("it changed some nodes of its subtrees for itself; now they are as their own files have them");
            }
            if name == self.builder.home && self.builder.traits(&root).may_run {
                top.caveat("after a run of several ticks it began again in the next tick; now it does so at once");
            }
            Ok(Tree {
                note: desc.unwrap_or_default(),
                blackboard: vars.into_iter().flatten().map(declare).collect(),
                root: Some(self.builder.dress(top, root)?.into()),
                ..Tree::default()
            })
        })?;
        self.builder.add_tree(name, tree);
        Ok(())
    }

    fn node(&mut self, mut source: B3EditorNode, place: Vec<PathPart>) -> Result<Node, Fault> {
        let mut children = Vec::new();
        for (index, child) in source.children.take().into_iter().flatten().enumerate() {
            let Some(child) = child else { continue };
            children
                .push(self.node(child, [&place[..], &["children".into(), index.into()]].concat())?);
        }
        self.convert(source, children).map_err(|fault| fault.at(place))
    }

    /// A script to fill in, whose outputs are declared as blackboard keys.
    fn unknown(&mut self, foreign: &mut Foreign) -> Node {
        // The editor calls some kinds actions although they have children.
        let node = self
            .builder
            .unknown(foreign, (!foreign.children.is_empty()).then_some(StubRole::Parent));
        let role = match node.kind {
            Kind::Action => StubRole::Action,
            Kind::Condition => StubRole::Condition,
            _ => StubRole::Parent,
        };
        for (name, (of, _)) in &mut self.builder.stub(&foreign.kind, role).1.params {
            if name.starts_with("output") && *of == Some(Type::String) {
                *of = Some(Type::Key);
            }
        }
        node
    }

    fn convert(&mut self, source: B3EditorNode, children: Vec<Node>) -> Result<Node, Fault> {
        let ports = |word, names: Option<Vec<Option<String>>>, value: fn(String) -> Value| {
            names
                .into_iter()
                .flatten()
                .map(Option::unwrap_or_default)
                .enumerate()
                .filter(|(_, name)| !name.is_empty())
                .map(move |(index, name)| (port(word, index), value(name)))
        };
        let args = source.args.into_iter().flatten().map(|(name, data)| (name, Value::Plain(data)));
        let inputs = ports("input", source.input, |name| Value::Expr(field("bb", &name)));
        let params =
            args.chain(inputs).chain(ports("output", source.output, Value::plain)).collect();
        let mut foreign = Foreign { kind: source.name, params, children, ..Foreign::default() };
        *(if foreign.children.is_empty() { &mut foreign.note } else { &mut foreign.name }) =
            source.desc.unwrap_or_default();
        let node = match source.path.filter(|path| !path.is_empty()) {
            Some(path) => {
                // The editor keeps a copy of the subtree's root here.
                (foreign.params, foreign.children) = Default::default();
                subtree(self.subtree(&path)?)
            }
            None => self.map(&mut foreign).unwrap_or_else(|| self.unknown(&mut foreign)),
        };
        Ok(Node {
            disabled: source.disabled.unwrap_or(false),
            ..self.builder.dress(foreign, node)?
        })
    }

    fn subtree(&mut self, path: &str) -> Result<String, Fault> {
        let found = self.find(path).ok_or_else(|| {
            Fault::new(format!(
                "the subtree \"{path}\" is not in this file's folder, or in one above it"
            ))
        })?;
        let name = self.names.entry(found.clone()).or_insert_with(|| {
            self.waiting.push(found.clone());
            self.builder
                .new_name(FileKind::Tree, &found.file_stem().unwrap_or_default().to_string_lossy())
        });
        // Nothing in such a tree is ever skipped.
        self.builder.tree_traits.insert(name.clone(), Traits { may_run: true, ..Traits::INSTANT });
        Ok(name.clone())
    }
}
