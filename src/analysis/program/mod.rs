//! All the Lua of a bundle, and where the values come from that it reads from `params`, `args`, `bb` and `shared`.

mod members;
mod names;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use members::UsedMember;
pub use names::NamesByKind;

use super::LuaText;
use super::syntax::{Expr, Id, Syntax};
use crate::Bundle;
use crate::tree::{Declaration, Json, Meta, Node, Type, Value};

/// A script, or an expression of a tree.
pub struct ProgramSource<'a> {
    pub file: &'a str,
    /// The node that has the expression.
    pub node: Option<&'a Node>,
    pub text: &'a str,
    pub(super) syntax: Arc<Syntax>,
    /// The nodes that run it, as places in [`Program::nodes`].
    users: Vec<usize>,
}

/// Something that holds a value for scripts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueSlot {
    /// A place in [`Program::nodes`], and the parameter's name.
    Param(usize, String),
    /// The names of a tree and of its argument.
    Arg(String, String),
    Key(String),
    Shared(String),
}

/// An expression of one of the sources, as one node runs it or as any does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub source: usize,
    pub id: Id,
    pub user: Option<usize>,
}

impl Site {
    /// Another expression of the same source.
    pub fn part(self, id: Id) -> Self {
        Self { id, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Given<'a> {
    /// With the file that has it.
    Data(&'a Json, &'a str),
    Lua(Site),
}

#[derive(Default)]
pub struct Program<'a> {
    pub sources: Vec<ProgramSource<'a>>,
    /// Every node that can run, with its tree's name.
    pub nodes: Vec<(&'a str, &'a Node)>,
    /// Every value that a slot is ever given.
    pub values: BTreeMap<ValueSlot, Vec<Given<'a>>>,
    /// The slots whose types are declared.
    pub types: Vec<(ValueSlot, &'a Type)>,
    /// The slots that a scene fills, and that the bundle has no default for.
    pub filled_by_scenes: BTreeSet<ValueSlot>,
}

/// A value that a scene gives to a slot, with the scene's name.
pub type SceneValue<'a> = (ValueSlot, &'a Json, &'a str);

impl<'a> Program<'a> {
    pub fn new(
        bundle: &'a Bundle,
        meta_of: impl Fn(&str) -> Option<&'a Meta>,
        scene_values: Vec<SceneValue<'a>>,
    ) -> Self {
        let mut program = Self::default();
        let mut users = BTreeMap::<&str, Vec<usize>>::new();
        for (name, tree) in &bundle.trees {
            for node in tree.live_nodes() {
                users.entry(&node.script).or_default().push(program.nodes.len());
                program.add_node(name, node, meta_of(&node.script));
            }
        }
        for (name, text) in &bundle.scripts {
            let syntax = LuaText::Script(text).syntax();
            let users = users.remove(name.as_str()).unwrap_or_default();
            program.sources.push(ProgramSource { file: name, node: None, text, syntax, users });
        }
        for (slot, data, scene) in scene_values {
            program.filled_by_scenes.insert(slot.clone());
            program.give(slot, Given::Data(data, scene));
        }
        for (name, tree) in &bundle.trees {
            for (arg, declared) in &tree.args {
                program.declare(ValueSlot::Arg(name.clone(), arg.clone()), declared, name);
            }
            for (key, declared) in &tree.blackboard {
                program.declare(ValueSlot::Key(key.clone()), declared, name);
            }
        }
        program.add_assignments();
        program
    }

    /// The members of `agent` and `world` that it uses, by their use, and the names that it hands to them or waits for.
    pub fn members_and_names(&self) -> (BTreeMap<String, UsedMember>, NamesByKind) {
        let receivers = members::Receivers::new(self);
        (members::members(self, &receivers), names::names(self, &receivers))
    }

    /// The names that can be followed to the first argument of any of these methods.
    pub fn names_given_to(&self, methods: &[&str]) -> BTreeSet<String> {
        names::names_given_to(self, methods)
    }

    fn declare(&mut self, slot: ValueSlot, declared: &'a Declaration, tree: &'a str) {
        if !declared.default.is_null() {
            self.filled_by_scenes.remove(&slot);
        }
        self.types.push((slot.clone(), &declared.of));
        self.give(slot, Given::Data(&declared.default, tree));
    }

    fn give(&mut self, slot: ValueSlot, value: Given<'a>) {
        self.values.entry(slot).or_default().push(value);
    }

    fn add_node(&mut self, tree: &'a str, node: &'a Node, meta: Option<&'a Meta>) {
        let user = self.nodes.len();
        self.nodes.push((tree, node));
        let mut expressions = BTreeMap::new();
        for (_, text) in node.expressions() {
            let syntax = LuaText::Expression(text).syntax();
            expressions.insert(
                text,
                syntax.result().map(|id| Site { source: self.sources.len(), id, user: None }),
            );
            self.sources.push(ProgramSource {
                file: tree,
                node: Some(node),
                text,
                syntax,
                users: vec![user],
            });
        }
        let params =
            node.params.iter().map(|(name, value)| (ValueSlot::Param(user, name.clone()), value));
        let args = node
            .args
            .iter()
            .map(|(name, value)| (ValueSlot::Arg(node.tree.clone(), name.clone()), value));
        let items = node.written_key().map(|key| ValueSlot::Key(key.to_owned())).zip(node.list());
        for (slot, value) in params.chain(args).chain(items) {
            match value {
                Value::Plain(data) => self.give(slot, Given::Data(data, tree)),
                Value::Expr(text) | Value::Live(text) => {
                    if let Some(Some(site)) = expressions.get(text.as_str()) {
                        self.give(slot, Given::Lua(*site));
                    }
                }
            }
        }
        for param in meta.map(Meta::params).unwrap_or_default() {
            let slot = ValueSlot::Param(user, param.name.clone());
            self.types.push((slot.clone(), &param.of));
            if !node.params.contains_key(&param.name) {
                self.give(slot, Given::Data(&param.default, tree));
            }
        }
    }

    fn add_assignments(&mut self) {
        let mut written = Vec::new();
        for (source, ProgramSource { syntax, users, .. }) in self.sources.iter().enumerate() {
            for (target, value) in &syntax.assignments {
                // `bb[params.key] = params.value` writes another key for each node.
                let Expr::Field(_, key) = syntax.expr(*target) else { continue };
                let users = match syntax.text(*key) {
                    Some(_) => vec![None],
                    None => users.iter().copied().map(Some).collect(),
                };
                for user in users {
                    let site = Site { source, id: *target, user };
                    written
                        .extend(self.slots(site).into_iter().map(|slot| (slot, site.part(*value))));
                }
            }
        }
        for (slot, site) in written {
            self.give(slot, Given::Lua(site));
        }
    }

    pub(super) fn syntax(&self, site: Site) -> &Syntax {
        &self.sources[site.source].syntax
    }

    /// Every expression of the bundle.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.sources.iter().enumerate().flat_map(|(source, own)| {
            (0..own.syntax.nodes.len()).map(move |id| Site { source, id, user: None })
        })
    }

    /// The nodes that run this expression.
    pub fn users(&self, site: Site) -> Vec<usize> {
        site.user.map_or_else(|| self.sources[site.source].users.clone(), |user| vec![user])
    }

    /// The texts that a key may be, as the script or its parameters write them.
    pub fn keys(&self, key: Site) -> BTreeSet<&str> {
        let syntax = self.syntax(key);
        let mut keys = BTreeSet::from_iter(
            syntax.origins(key.id).into_iter().filter_map(|id| syntax.text(id)),
        );
        for param in syntax.names(key.id).iter().filter_map(|name| name.strip_prefix("params.")) {
            for user in self.users(key) {
                for given in
                    self.values.get(&ValueSlot::Param(user, param.to_owned())).into_iter().flatten()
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
    pub fn slots(&self, site: Site) -> Vec<ValueSlot> {
        let syntax = self.syntax(site);
        let Expr::Field(board, key) = syntax.expr(site.id) else { return Vec::new() };
        let mut slots = Vec::new();
        for board in syntax
            .names(*board)
            .iter()
            .filter(|name| ["params", "args", "bb", "shared"].contains(&name.as_str()))
        {
            for key in self.keys(site.part(*key)).into_iter().map(str::to_owned) {
                let users = self.users(site).into_iter();
                match board.as_str() {
                    "params" => slots.extend(users.map(|user| ValueSlot::Param(user, key.clone()))),
                    "args" => slots
                        .extend(users.map(|user| {
                            ValueSlot::Arg(self.nodes[user].0.to_owned(), key.clone())
                        })),
                    "bb" => slots.push(ValueSlot::Key(key)),
                    _ => slots.push(ValueSlot::Shared(key)),
                }
            }
        }
        slots
    }
}
