//! BehaviorTree.CPP and Groot XML, versions 3 and 4.

mod documents;
mod kinds;
mod language;
mod scopes;
mod scripts;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::stub::{Stub, StubRole};
use super::{Foreign, ImportBuilder, nodes};
use crate::project::xml::Element;
use crate::tree::json::{Fault, number};
use crate::tree::{Declaration, FileKind, Json, Node, Tree, Type, Value};
use scopes::{Scopes, SubtreeCall, Tie};

struct BtcppReader<'a, 'b> {
    builder: ImportBuilder<'b>,
    scopes: Scopes<'a>,
    /// Each tree's name here, by its `ID`.
    names: HashMap<&'a str, String>,
    /// The `ID` of the tree being read, and whether its file is of version 4.
    tree: &'a str,
    is_v4: bool,
    /// By `ID`: the kinds of node and the subtrees that the files describe.
    models: HashMap<&'a str, &'a Element>,
    /// By the tree that is called: how many of its calls have been read.
    calls_read: HashMap<&'a str, usize>,
    context: ParentEffects,
    /// One of this node's ports names a key that the file writes more than once.
    has_changing_port: bool,
}

/// What the nodes above may do to a node.
#[derive(Clone, Copy, Default)]
struct ParentEffects {
    may_be_halted: bool,
    may_be_repeated: bool,
}

impl ParentEffects {
    fn below(self, element: &Element) -> Self {
        let kind = element.get("ID").unwrap_or(&element.tag);
        let is_plain = [
            "BehaviorTree",
            "Sequence",
            "Fallback",
            "IfThenElse",
            "Inverter",
            "ForceSuccess",
            "ForceFailure",
            "Precondition",
        ]
        .contains(&kind);
        let only_repeats =
            ["Repeat", "Retry", "KeepRunning"].iter().any(|start| kind.starts_with(start));
        Self {
            may_be_halted: self.may_be_halted
                || element.get("_while").is_some()
                || !(is_plain || only_repeats),
            may_be_repeated: self.may_be_repeated || !(is_plain || kind == "Timeout"),
        }
    }
}

fn role_of(tag: &str) -> Option<StubRole> {
    match tag {
        "Action" => Some(StubRole::Action),
        "Condition" => Some(StubRole::Condition),
        "Control" | "Decorator" => Some(StubRole::Parent),
        _ => None,
    }
}

fn is_output(port: &Element) -> bool {
    ["output_port", "inout_port", "bidirectional_port"].contains(&port.tag.as_str())
}

fn model(element: &Element) -> Option<(String, Stub)> {
    let port = |port: &Element| {
        Some((
            port.get("name")?.to_owned(),
            (is_output(port).then_some(Type::Key), port.text.trim().to_owned()),
        ))
    };
    let params = element.children.iter().filter_map(port).collect();
    Some((
        element.get("ID")?.to_owned(),
        Stub { role: role_of(&element.tag)?, params, ..Stub::default() },
    ))
}

/// The key in `{key}`. `{=}` means the port's own name.
fn key_in<'a>(port: &'a str, value: &'a str) -> Option<&'a str> {
    let value = if value == "=" { "{=}" } else { value };
    let key = value.trim().trim_start_matches('$').strip_prefix('{')?.strip_suffix('}')?;
    Some(if key == "=" { port } else { key })
        .filter(|key| !key.is_empty() && !key.contains(['{', ':', '"']))
}

/// A port's text as the type that its model gives it. With none, only what reads back the same stops
/// being text.
fn typed(text: &str, of: Option<&str>) -> Json {
    const NUMBERS: [&str; 7] = ["int", "uint", "unsigned", "long", "short", "float", "double"];
    let read = text
        .trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && value.abs() < 1e15)
        .map(number);
    match (of.map(|of| of.trim_start_matches("std::")), read) {
        (Some("bool"), _) => match text.to_lowercase().as_str() {
            "true" | "1" => true.into(),
            "false" | "0" => false.into(),
            _ => text.into(),
        },
        (Some(of), Some(value))
            if of == "size_t" || NUMBERS.iter().any(|start| of.starts_with(start)) =>
        {
            value
        }
        (Some(of), _) if of.contains("string") => text.into(),
        (_, Some(value)) if value.to_string().as_bytes() == text.as_bytes() => value,
        _ => text.parse::<bool>().map_or(text.into(), Json::from),
    }
}

/// The tree that the element calls, if it does. Version 3 lets a tree's `ID` stand as a tag.
fn callee<'a>(element: &'a Element, names: &HashMap<&str, String>) -> Option<&'a str> {
    match element.tag.as_str() {
        "SubTree" | "SubTreePlus" => Some(element.get("ID").unwrap_or_default()),
        tag => Some(tag).filter(|tag| names.contains_key(tag) && element.children.is_empty()),
    }
}

fn is_autoremapped(element: &Element) -> bool {
    let flags = ["_autoremap", "__autoremap", "__shared_blackboard"];
    flags.iter().flat_map(|flag| element.get(flag)).any(|text| typed(text, Some("bool")) == true)
}

struct Port<'a> {
    name: &'a str,
    text: &'a str,
    /// The key that the text names.
    key: Option<&'a str>,
    /// What the model says of it.
    declared: Option<&'a Element>,
}

/// The element's own, and then those for which its model has a default.
fn ports<'a>(element: &'a Element, model: Option<&'a Element>, is_v4: bool) -> Vec<Port<'a>> {
    let declared = model.into_iter().flat_map(|model| &model.children);
    let own = element.attributes.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let own = own.filter(|(name, _)| !["ID", "name"].contains(name) && !name.starts_with('_'));
    let defaults = declared.clone().filter_map(|port| port.get("name").zip(port.get("default")));
    let defaults = defaults.filter(|(name, text)| {
        element.get(name).is_none()
            && !text.is_empty()
            && !name.starts_with('_')
            && !is_autoremapped(element)
    });
    let bare_is_key = !is_v4 && element.tag == "SubTree";
    let port = |(name, text)| Port {
        name,
        text,
        key: key_in(name, text)
            .or(Some(text).filter(|_| bare_is_key && element.get(name).is_some())),
        declared: declared.clone().find(|port| port.get("name") == Some(name)),
    };
    own.chain(defaults).map(port).collect()
}

pub fn read(builder: &mut ImportBuilder, path: &Path) -> Result<(), String> {
    let documents = documents::read(path)?;
    let trees = || {
        documents
            .iter()
            .flat_map(|document| document.trees().map(move |(id, tree)| (document, id, tree)))
    };
    let models = documents
        .iter()
        .flat_map(|document| &document.root.children)
        .filter(|element| element.tag == "TreeNodesModel");
    let models = models.flat_map(|list| &list.children);
    builder.models.extend(models.clone().filter_map(model));
    let models: HashMap<_, _> =
        models.filter_map(|model| Some((model.get("ID")?, model))).collect();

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
    // A tree is read after those that it calls, so that it knows what they may do.
    let mut order = Vec::new();
    let mut seen = HashSet::new();
    let by_id: HashMap<_, _> =
        trees().map(|(document, id, tree)| (id, (document, id, tree))).collect();
    let mut waiting = Vec::from_iter(ids().map(|id| (id, false)));
    while let Some((id, is_ready)) = waiting.pop() {
        if is_ready {
            order.push(by_id[id]);
        } else if let Some((.., tree)) = by_id.get(id).filter(|_| seen.insert(id)) {
            waiting.push((id, true));
            waiting.extend(
                tree.walk().skip(1).filter_map(|element| Some((callee(element, &names)?, false))),
            );
        }
    }
    let mut scopes = Scopes::default();
    scopes.main = main.unwrap_or_default();
    for &(document, caller, tree) in &order {
        for (element, callee) in
            tree.walk().skip(1).filter_map(|element| Some((element, callee(element, &names)?)))
        {
            // A constant becomes a number if it can be read as one.
            let tie = |port: Port<'_>| match port.key {
                Some(key) => Tie::Key(key.to_owned()),
                None => Tie::Constant(typed(port.text, Some("double"))),
            };
            let ports = ports(element, models.get(callee).copied(), document.is_v4());
            let ports = ports.into_iter().map(|port| (port.name, tie(port))).collect();
            scopes.calls.entry(callee).or_default().push(SubtreeCall {
                caller,
                ports,
                autoremap: is_autoremapped(element),
            });
        }
    }

    let (calls_read, context, tree, is_v4, has_changing_port) = Default::default();
    let mut reader = BtcppReader {
        builder: builder.clone(),
        scopes,
        names,
        tree,
        is_v4,
        models,
        calls_read,
        context,
        has_changing_port,
    };
    // The first reading only finds out how keys are used.
    for is_first in [true, false] {
        reader.builder = builder.clone();
        reader.calls_read = HashMap::new();
        for &(document, id, tree) in &order {
            reader.tree = id;
            reader.is_v4 = document.is_v4();
            reader.add_tree(tree).map_err(|fault| fault.in_file(&document.path))?;
        }
        if is_first {
            reader.scopes.settle();
        }
    }
    *builder = reader.builder;
    Ok(())
}

impl<'a> BtcppReader<'a, '_> {
    fn add_tree(&mut self, element: &'a Element) -> Result<(), Fault> {
        let is_called = self.scopes.calls.contains_key(self.tree);
        let context = ParentEffects { may_be_halted: is_called, may_be_repeated: is_called };
        let mut top = Foreign {
            kind: "BehaviorTree".to_owned(),
            children: self.children(element, context)?,
            ..Foreign::default()
        };
        let root = top.take_child();
        let declare = |(key, default)| (key, Declaration { default, ..Declaration::default() });
        let tree = Tree {
            note: element.get("_description").unwrap_or_default().to_owned(),
            loops: false,
            root: Some(self.builder.dress(top, root)?.into()),
            blackboard: std::mem::take(&mut self.scopes.defaults)
                .into_iter()
                .map(declare)
                .collect(),
            ..Tree::default()
        };
        self.builder.add_tree(self.names[self.tree].clone(), tree);
        Ok(())
    }

    fn children(
        &mut self,
        element: &'a Element,
        context: ParentEffects,
    ) -> Result<Vec<Node>, Fault> {
        let mut nodes = Vec::new();
        for child in &element.children {
            let below = self.children(child, context.below(child))?;
            self.context = ParentEffects {
                may_be_halted: context.may_be_halted || child.get("_while").is_some(),
                ..context
            };
            nodes.push(self.convert(child, below)?);
        }
        Ok(nodes)
    }

    fn convert(&mut self, element: &'a Element, children: Vec<Node>) -> Result<Node, Fault> {
        let role = role_of(&element.tag);
        let mut foreign = Foreign {
            kind: if role.is_some() { element.need("ID")? } else { &element.tag }.to_owned(),
            name: element.get("name").unwrap_or_default().to_owned(),
            note: element.get("_description").unwrap_or_default().to_owned(),
            children,
            ..Foreign::default()
        };
        let node = match callee(element, &self.names) {
            Some(id) => self.call(element, id, &mut foreign)?,
            None => {
                self.read_ports(element, &mut foreign);
                let known = self.map(&mut foreign);
                known.unwrap_or_else(|| with_live_ports(self.builder.unknown(&mut foreign, role)))
            }
        };
        let node = self.apply_conditions(element, node, &mut foreign);
        self.builder.dress(foreign, node)
    }

    fn call(
        &mut self,
        element: &Element,
        id: &'a str,
        foreign: &mut Foreign,
    ) -> Result<Node, Fault> {
        let Some(name) = self.names.get(id).cloned() else {
            let hint = crate::tree::did_you_mean(id, self.names.keys());
            return Err(element.fault(format!(
                "there is no tree with the ID \"{id}\", here or in a readable XML file in this folder{hint}"
            )));
        };
        let count = self.calls_read.entry(id).or_default();
        let call = std::mem::replace(count, *count + 1);
        for key in self.scopes.shared_keys(id, call) {
            foreign
                .caveat_on("each use of its tree had a key of its own, which they now share", key);
        }
        Ok(Node { args: self.scopes.args(id, call), ..nodes::subtree(name) })
    }

    fn read_ports(&mut self, element: &'a Element, foreign: &mut Foreign) {
        let model = self.models.get(foreign.kind.as_str()).copied();
        let is_setter = ["SetBlackboard", "UnsetBlackboard"].contains(&foreign.kind.as_str());
        let is_loop = kinds::LOOPS.contains(&foreign.kind.as_str());
        self.has_changing_port = false;
        for Port { name, text, key, declared } in ports(element, model, self.is_v4) {
            let is_written = declared.is_some_and(is_output)
                || if name == "value" { is_loop } else { is_setter };
            let value = match key {
                _ if is_written => {
                    self.scopes.note(
                        self.tree,
                        key.unwrap_or(text),
                        Some(language::ScriptType::Unknown),
                    );
                    self.scopes.key_name(self.tree, key.unwrap_or(text))
                }
                Some(key) => {
                    self.has_changing_port |= self.scopes.note(self.tree, key, None).writes > 1;
                    Value::Expr(self.scopes.place(self.tree, key))
                }
                None if ["code", "if"].contains(&name) => Value::plain(text),
                None => Value::Plain(typed(text, declared.and_then(|port| port.get("type")))),
            };
            foreign.params.insert(name.to_owned(), value);
        }
    }
}

/// One of the game's own actions can read a port at any time while it runs.
fn with_live_ports(mut node: Node) -> Node {
    for value in node.params.values_mut().filter(|_| node.kind == crate::tree::Kind::Action) {
        if let Value::Expr(lua) = value {
            *value = Value::Live(std::mem::take(lua));
        }
    }
    node
}
