//! BehaviorTree.CPP and Groot XML, versions 3 and 4.

mod kinds;
mod scopes;
mod scripts;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::stub::{Role, Stub};
use super::{Builder, Foreign, nodes, with_text};
use crate::project::xml::{self, Element};
use crate::tree::json::{Fault, number};
use crate::tree::{FileKind, Json, Node, Tree, Type, Value};
use scopes::{Call, Scopes};

const MOST_FILES: usize = 1000;

struct Document {
    path: PathBuf,
    root: Element,
}

struct Reader<'a, 'b> {
    builder: Builder<'b>,
    scopes: Scopes<'a>,
    /// Each tree's name here, by its `ID`.
    names: HashMap<&'a str, String>,
    /// The `ID` of the tree being read, and whether its file is of version 4.
    tree: &'a str,
    is_v4: bool,
}

impl Document {
    fn is_v4(&self) -> bool {
        self.root.get("BTCPP_format").is_some_and(|version| version != "3")
    }

    fn trees(&self) -> impl Iterator<Item = (&str, &Element)> {
        let trees = self.root.children.iter().filter(|element| element.tag == "BehaviorTree");
        trees.map(|tree| (tree.get("ID").unwrap_or("BehaviorTree"), tree))
    }
}

/// The file, and then all that it includes.
fn documents(path: &Path) -> Result<Vec<Document>, String> {
    let (mut documents, mut waiting, mut seen) =
        (Vec::new(), vec![path.to_owned()], HashSet::new());
    while let Some(path) = waiting.pop() {
        if !seen.insert(path.canonicalize().unwrap_or(path.clone())) {
            continue;
        }
        let root = with_text(&path, |text| {
            let root = xml::parse(text)?;
            if root.tag != "root" {
                return Err(root.fault(format!(
                    "a BehaviorTree.CPP file starts with <root>, not <{}>",
                    root.tag
                )));
            }
            for include in root.children.iter().filter(|element| element.tag == "include") {
                let name = include.need("path")?;
                let found = path.with_file_name(name.replace('\\', "/"));
                if !found.is_file() {
                    return Err(include.fault(format!(
                        "the included file \"{name}\" is not at {}",
                        found.display()
                    )));
                } else if seen.len() + waiting.len() > MOST_FILES {
                    return Err(include
                        .fault(format!("more files are included than the limit of {MOST_FILES}")));
                }
                waiting.push(found);
            }
            Ok(root)
        })?;
        documents.push(Document { path, root });
    }
    Ok(documents)
}

fn role_of(tag: &str) -> Option<Role> {
    match tag {
        "Action" => Some(Role::Action),
        "Condition" => Some(Role::Condition),
        "Control" | "Decorator" => Some(Role::Parent),
        _ => None,
    }
}

fn model(element: &Element) -> Option<(String, Stub)> {
    let port = |port: &Element| {
        let is_written =
            ["output_port", "inout_port", "bidirectional_port"].contains(&port.tag.as_str());
        Some((port.get("name")?.to_owned(), (is_written.then_some(Type::Key), port.text.clone())))
    };
    let params = element.children.iter().filter_map(port).collect();
    Some((
        element.get("ID")?.to_owned(),
        Stub { role: role_of(&element.tag)?, params, ..Stub::default() },
    ))
}

/// The key in `{key}`. `{=}` means the port's own name.
fn key_in<'a>(port: &'a str, value: &'a str) -> Option<&'a str> {
    let key = value.trim().trim_start_matches('$').strip_prefix('{')?.strip_suffix('}')?;
    Some(if key == "=" { port } else { key })
        .filter(|key| !key.is_empty() && !key.contains(['{', ':', '"']))
}

fn plain(text: &str) -> Json {
    match (text.parse::<f64>(), text) {
        (Ok(value), _) if value.is_finite() && text.len() < 16 && !text.starts_with("00") => {
            number(value)
        }
        (_, "true" | "false") => (text == "true").into(),
        _ => text.into(),
    }
}

/// The tree that the element calls, if it does. Version 3 lets a tree's `ID` stand as a tag.
fn callee<'a>(element: &'a Element, names: &HashMap<&str, String>) -> Option<&'a str> {
    match element.tag.as_str() {
        "SubTree" | "SubTreePlus" => Some(element.get("ID").unwrap_or_default()),
        tag => Some(tag).filter(|tag| names.contains_key(tag) && element.children.is_empty()),
    }
}

/// Each port's name, its value, and the key that this names.
fn ports(element: &Element, is_v4: bool) -> impl Iterator<Item = (&str, &str, Option<&str>)> {
    let bare_is_key = !is_v4 && element.tag == "SubTree";
    let own = element
        .attributes
        .iter()
        .filter(|(name, _)| name != "ID" && name != "name" && !name.starts_with('_'));
    own.map(move |(name, value)| {
        (
            name.as_str(),
            value.as_str(),
            key_in(name, value).or(bare_is_key.then_some(value.as_str())),
        )
    })
}

pub fn read(builder: &mut Builder, path: &Path) -> Result<(), String> {
    let documents = documents(path)?;
    let trees = || {
        documents
            .iter()
            .flat_map(|document| document.trees().map(move |(id, tree)| (document, id, tree)))
    };
    let models = documents
        .iter()
        .flat_map(|document| &document.root.children)
        .filter(|element| element.tag == "TreeNodesModel");
    builder.models.extend(models.flat_map(|list| &list.children).filter_map(model));

    let called: HashSet<_> = trees()
        .flat_map(|(.., tree)| tree.walk().skip(1))
        .filter_map(|element| element.get("ID"))
        .collect();
    let ids = || trees().map(|(_, id, _)| id);
    let main = (ids().find(|id| Some(*id) == documents[0].root.get("main_tree_to_execute")))
        .or(ids().find(|id| !called.contains(id)))
        .or(ids().next());
    let mut names = HashMap::new();
    for (document, id, tree) in trees() {
        let name = if Some(id) == main {
            builder.home.clone()
        } else {
            builder.new_name(FileKind::Tree, id)
        };
        if names.insert(id, name).is_some() {
            return Err(tree
                .fault(format!("two trees have the ID \"{id}\""))
                .in_file(&document.path));
        }
    }
    let mut scopes = Scopes::default();
    for (document, caller, tree) in trees() {
        for (element, callee) in
            tree.walk().skip(1).filter_map(|element| Some((element, callee(element, &names)?)))
        {
            let ports =
                ports(element, document.is_v4()).map(|(port, _, key)| (port, key)).collect();
            scopes.calls.entry(callee).or_default().push(Call { caller, ports });
        }
    }

    // The first reading only finds out which keys are written.
    let mut reader = Reader { builder: builder.clone(), scopes, names, tree: "", is_v4: false };
    for _ in 0..2 {
        reader.builder = builder.clone();
        for (document, id, tree) in trees() {
            (reader.tree, reader.is_v4) = (id, document.is_v4());
            reader.add_tree(tree).map_err(|fault| fault.in_file(&document.path))?;
        }
    }
    *builder = reader.builder;
    Ok(())
}

impl Reader<'_, '_> {
    fn add_tree(&mut self, element: &Element) -> Result<(), Fault> {
        let mut top = Foreign {
            kind: "BehaviorTree".to_owned(),
            children: self.children(element)?,
            ..Foreign::default()
        };
        let root = top.take_child();
        let tree = Tree {
            note: element.get("_description").unwrap_or_default().to_owned(),
            loops: false,
            root: Some(self.builder.dress(top, root)?.into()),
            ..Tree::default()
        };
        self.builder.add_tree(self.names[self.tree].clone(), tree);
        Ok(())
    }

    fn children(&mut self, element: &Element) -> Result<Vec<Node>, Fault> {
        let mut nodes = Vec::new();
        for child in &element.children {
            let below = self.children(child)?;
            nodes.push(self.convert(child, below)?);
        }
        Ok(nodes)
    }

    fn convert(&mut self, element: &Element, children: Vec<Node>) -> Result<Node, Fault> {
        let role = role_of(&element.tag);
        let mut foreign = Foreign {
            kind: if role.is_some() { element.need("ID")? } else { &element.tag }.to_owned(),
            name: element.get("name").unwrap_or_default().to_owned(),
            note: element.get("_description").unwrap_or_default().to_owned(),
            children,
            ..Foreign::default()
        };
        for (port, text, key) in ports(element, self.is_v4) {
            let model =
                self.builder.models.get(&foreign.kind).and_then(|model| model.params.get(port));
            let is_written = model.is_some_and(|(of, _)| *of == Some(Type::Key))
                || ["SetBlackboard", "UnsetBlackboard"].contains(&foreign.kind.as_str())
                    && port != "value";
            let value = match key {
                _ if is_written => {
                    Value::plain(self.written_key(key.unwrap_or(text), &mut foreign))
                }
                Some(key) => Value::Expr(self.scopes.read(self.tree, key)),
                None => Value::Plain(plain(text)),
            };
            foreign.params.insert(port.to_owned(), value);
        }
        let node = match callee(element, &self.names) {
            Some(id) => {
                let hint = crate::tree::did_you_mean(id, self.names.keys());
                let missing = || {
                    element.fault(format!("there is no tree with the ID \"{id}\"; import the file that includes both{hint}"))
                };
                let name = self.names.get(id).ok_or_else(missing)?.clone();
                if !["_autoremap", "__autoremap", "__shared_blackboard"]
                    .iter()
                    .any(|flag| matches!(element.get(flag), Some("true" | "1")))
                {
                    foreign.caveat("it had a blackboard of its own; now its keys that are not ports are the agent's");
                }
                Node { args: std::mem::take(&mut foreign.params), ..nodes::subtree(name) }
            }
            None => {
                self.map(&mut foreign).unwrap_or_else(|| self.builder.unknown(&mut foreign, role))
            }
        };
        let node = self.surround(element, node, &mut foreign);
        self.builder.dress(foreign, node)
    }

    fn written_key(&mut self, key: &str, foreign: &mut Foreign) -> String {
        self.scopes.write(self.tree, key).unwrap_or_else(|| {
            foreign.caveat(format!("it wrote the port \"{key}\", which its callers tie to different keys; now that does not reach them"));
            key.to_owned()
        })
    }
}
