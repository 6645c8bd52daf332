//! All the Lua of a bundle, and where the values come from that it reads from `params`, `args`, `bb` and `shared`.

use std::collections::{BTreeMap, BTreeSet};

use crate::Bundle;
use crate::analysis::syntax::{Expr, Id, Syntax};
use crate::project::{Checked, Project};
use crate::scene::Scene;
use crate::tree::{FileKind, Json, Node, Type, Value};

/// A script, or an expression of a tree.
pub struct Source<'a> {
    pub file: &'a str,
    /// The node that has the expression.
    pub node: Option<&'a Node>,
    pub text: &'a str,
    pub syntax: Syntax,
    /// The nodes that run it, as places in [`Sources::nodes`].
    users: Vec<usize>,
}

/// Something that holds a value for scripts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// A place in [`Sources::nodes`], and the parameter's name.
    Param(usize, String),
    /// The names of a tree and of its argument.
    Arg(String, String),
    Key(String),
    Shared(String),
}

/// An expression of one of the sources, as one node runs it or as any does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code {
    pub source: usize,
    pub id: Id,
    pub user: Option<usize>,
}

impl Code {
    /// Another expression of the same source.
    pub fn part(self, id: Id) -> Self {
        Self { id, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Given<'a> {
    /// With the file that has it.
    Data(&'a Json, &'a str),
    Lua(Code),
}

#[derive(Default)]
pub struct Sources<'a> {
    pub all: Vec<Source<'a>>,
    /// Every node that can run, with its tree's name.
    pub nodes: Vec<(&'a str, &'a Node)>,
    /// Every value that a slot is ever given.
    pub values: BTreeMap<Slot, Vec<Given<'a>>>,
    /// The slots whose types are declared.
    pub types: Vec<(Slot, &'a Type)>,
    /// The slots that a scene fills, and that the bundle has no default for.
    pub filled_by_scenes: BTreeSet<Slot>,
}

/// Each with its name.
pub fn scenes_of(project: &Project) -> Vec<(&str, &Scene)> {
    let names = project.names(FileKind::Scene);
    names.filter_map(|name| Some((name, &**project.scene(name)?))).collect()
}

impl<'a> Sources<'a> {
    pub fn new(project: &'a Project, checked: &'a Checked, bundle: &'a Bundle) -> Self {
        let mut sources = Self::default();
        for (name, tree) in &bundle.trees {
            for node in tree.live_nodes() {
                sources.add_node(name, node, checked);
            }
        }
        for (name, text) in &bundle.scripts {
            let users =
                (0..sources.nodes.len()).filter(|user| sources.nodes[*user].1.script == *name);
            sources.all.push(Source {
                file: name,
                node: None,
                text,
                syntax: Syntax::of(text),
                users: users.collect(),
            });
        }
        for (name, scene) in scenes_of(project) {
            sources.add_scene(name, scene);
        }
        for (name, tree) in &bundle.trees {
            let args = tree
                .args
                .iter()
                .map(|(arg, declared)| (Slot::Arg(name.clone(), arg.clone()), declared));
            let keys =
                tree.blackboard.iter().map(|(key, declared)| (Slot::Key(key.clone()), declared));
            for (slot, declared) in args.chain(keys) {
                if !declared.default.is_null() {
                    sources.filled_by_scenes.remove(&slot);
                }
                sources.types.push((slot.clone(), &declared.of));
                sources.give(slot, Given::Data(&declared.default, name));
            }
        }
        sources.add_assignments();
        sources
    }

    fn give(&mut self, slot: Slot, value: Given<'a>) {
        self.values.entry(slot).or_default().push(value);
    }

    fn add_node(&mut self, tree: &'a str, node: &'a Node, checked: &'a Checked) {
        let user = self.nodes.len();
        self.nodes.push((tree, node));
        let mut expressions = BTreeMap::new();
        for (_, text) in node.expressions() {
            let syntax = Syntax::of_expression(text);
            expressions.insert(
                text,
                syntax.result().map(|id| Code { source: self.all.len(), id, user: None }),
            );
            self.all.push(Source { file: tree, node: Some(node), text, syntax, users: vec![user] });
        }
        let params =
            node.params.iter().map(|(name, value)| (Slot::Param(user, name.clone()), value));
        let args = node
            .args
            .iter()
            .map(|(name, value)| (Slot::Arg(node.tree.clone(), name.clone()), value));
        for (slot, value) in params.chain(args) {
            match value {
                Value::Plain(data) => self.give(slot, Given::Data(data, tree)),
                Value::Expr(text) => {
                    if let Some(Some(code)) = expressions.get(text.as_str()) {
                        self.give(slot, Given::Lua(*code));
                    }
                }
            }
        }
        for param in checked.meta(&node.script).iter().flat_map(|meta| meta.params()) {
            let slot = Slot::Param(user, param.name.clone());
            self.types.push((slot.clone(), &param.of));
            if !node.params.contains_key(&param.name) {
                self.give(slot, Given::Data(&param.default, tree));
            }
        }
    }

    fn add_scene(&mut self, name: &'a str, scene: &'a Scene) {
        let mut filled = Vec::new();
        let changes = scene.events.iter().map(|event| &event.set);
        let surprises = scene.surprises.iter().flat_map(|surprise| &surprise.set);
        for (key, data) in [&scene.shared].into_iter().chain(changes).chain(surprises).flatten() {
            filled.push((Slot::Shared(key.clone()), data));
        }
        for agent in scene.all_agents() {
            for tree in
                agent.trees.iter().filter(|tree| self.nodes.iter().any(|(own, _)| own == tree))
            {
                filled.extend(
                    agent
                        .args
                        .iter()
                        .map(|(arg, data)| (Slot::Arg(tree.clone(), arg.clone()), data)),
                );
                filled.extend(agent.bb.iter().map(|(key, data)| (Slot::Key(key.clone()), data)));
            }
        }
        for (slot, data) in filled {
            self.filled_by_scenes.insert(slot.clone());
            self.give(slot, Given::Data(data, name));
        }
    }

    fn add_assignments(&mut self) {
        let mut written = Vec::new();
        for (source, Source { syntax, users, .. }) in self.all.iter().enumerate() {
            for (target, value) in &syntax.assignments {
                // `bb[params.key] = params.value` writes another key for each node.
                let Expr::Field(_, key) = syntax.expr(*target) else { continue };
                let users = match syntax.text(*key) {
                    Some(_) => vec![None],
                    None => users.iter().copied().map(Some).collect(),
                };
                for user in users {
                    let code = Code { source, id: *target, user };
                    written
                        .extend(self.slots(code).into_iter().map(|slot| (slot, code.part(*value))));
                }
            }
        }
        for (slot, code) in written {
            self.give(slot, Given::Lua(code));
        }
    }

    pub fn syntax(&self, code: Code) -> &Syntax {
        &self.all[code.source].syntax
    }

    /// Every expression of the bundle.
    pub fn codes(&self) -> impl Iterator<Item = Code> {
        self.all.iter().enumerate().flat_map(|(source, own)| {
            (0..own.syntax.nodes.len()).map(move |id| Code { source, id, user: None })
        })
    }

    /// The nodes that run this code.
    pub fn users(&self, code: Code) -> Vec<usize> {
        code.user.map_or_else(|| self.all[code.source].users.clone(), |user| vec![user])
    }

    /// The texts that a key may be, as the script or its parameters write them.
    pub fn keys(&self, key: Code) -> BTreeSet<&str> {
        let syntax = self.syntax(key);
        let mut keys = BTreeSet::from_iter(
            syntax.origins(key.id).into_iter().filter_map(|id| syntax.text(id)),
        );
        for param in syntax.names(key.id).iter().filter_map(|name| name.strip_prefix("params.")) {
            for user in self.users(key) {
                for given in
                    self.values.get(&Slot::Param(user, param.to_owned())).into_iter().flatten()
                {
                    if let Given::Data(Json::String(text), _) = given {
                        keys.insert(text);
                    }
                }
            }
        }
        keys
    }

    /// The slots that an expression such as `args.home` or `bb[params.key]` may be.
    pub fn slots(&self, code: Code) -> Vec<Slot> {
        let syntax = self.syntax(code);
        let Expr::Field(board, key) = syntax.expr(code.id) else { return Vec::new() };
        let mut slots = Vec::new();
        for board in syntax
            .names(*board)
            .iter()
            .filter(|name| ["params", "args", "bb", "shared"].contains(&name.as_str()))
        {
            for key in self.keys(code.part(*key)).into_iter().map(str::to_owned) {
                let users = self.users(code).into_iter();
                match board.as_str() {
                    "params" => slots.extend(users.map(|user| Slot::Param(user, key.clone()))),
                    "args" => slots.extend(
                        users.map(|user| Slot::Arg(self.nodes[user].0.to_owned(), key.clone())),
                    ),
                    "bb" => slots.push(Slot::Key(key)),
                    _ => slots.push(Slot::Shared(key)),
                }
            }
        }
        slots
    }
}
