//! A tree with its subtrees in place, as one flat array that all its brains share.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::definition::{NodeDefinition, Program};
use super::fields::{ChildRole, ParamSource, ParentNode, state_places};
use super::verify;
use crate::runtime::report::{NodeInfo, Status};
use crate::runtime::sandbox::{LuaFault, Sandbox};
use crate::tree::{Arity, FileId, Json, Kind, Node, Value};

/// A node's place in [`Compiled::nodes`].
pub type Index = u32;
pub const ROOT: Index = 0;
pub const NONE: u32 = u32::MAX;

/// One node in its place. The numbers say where a brain keeps its state.
pub struct CompiledNode {
    pub index: Index,
    /// [`NONE`] for the root.
    pub parent: Index,
    pub kind: Kind,
    pub disabled: bool,
    /// Its script may end it. That of a service may not.
    pub acts: bool,
    /// A condition that succeeds when its test is false.
    pub negate: bool,
    /// For a sequence, how many conditions come before its first other child.
    pub leading_conditions: u32,
    pub is_parallel: bool,
    pub counts_runs: bool,
    pub recheck: bool,
    pub is_uninterruptible: bool,
    /// Some node below it is uninterruptible.
    pub has_commitments: bool,
    pub has_live_params: bool,
    /// A pass has more to do there than its kind asks: it has a recheck, services, live parameters or commitments.
    pub has_duties: bool,
    /// Every update pass must reach it.
    pub is_restless: bool,
    /// Its result when its guard is closed.
    pub if_closed: Status,
    /// Its result when it was entered, and had nothing to do.
    pub if_idle: Status,
    /// Its guard is only its `when`.
    pub has_simple_guard: bool,
    pub children: Range<Index>,
    pub services: Range<Index>,
    /// Nodes that can never run at the same time share a frame.
    pub frame: u32,
    /// The first of the numbers that its kind keeps.
    pub numbers: u32,
    /// The place of the brain's copy of its script, or [`NONE`].
    pub copy: u32,
    /// The place of its `self` and `params`, or [`NONE`].
    pub extra: u32,
    /// Which use of a tree it stands in, for `args`.
    pub scope: u32,
    /// The nearest node above it that counts runs, as a cooldown or a limit does.
    pub counter: Index,
    pub definition: Rc<NodeDefinition>,
    pub info: Arc<NodeInfo>,
}

/// What a node's kind asks of the layout of a brain's state.
pub struct Footprint {
    /// How many numbers a brain keeps for the node.
    pub numbers: u32,
    /// Several of its children may run at once, so each needs frames of its own.
    pub is_parallel: bool,
    /// It must be told when an action below it is entered.
    pub counts_runs: bool,
}

/// Is given each node with its info, its index and its number of children.
pub type Measure<'a> = &'a mut dyn FnMut(&Node, &NodeInfo, Index, u32) -> Footprint;

/// How much of each kind of state a brain needs.
#[derive(Clone, Copy, Default)]
pub struct StateCounts {
    pub frames: u32,
    pub numbers: u32,
    pub copies: u32,
    pub extras: u32,
    pub scopes: u32,
}

pub struct Compiled {
    pub name: String,
    pub nodes: Vec<CompiledNode>,
    pub counts: StateCounts,
    pub loops: bool,
    /// Whether it has arguments, or any of its Lua can see `args`. If not, their tables are never made.
    pub uses_args: bool,
    pub root_args: Vec<(String, Json)>,
    pub blackboard: Vec<(String, Json)>,
    /// The trees and scripts that it is made of.
    pub files: BTreeSet<FileId>,
}

impl Compiled {
    #[inline]
    pub fn node(&self, index: Index) -> &CompiledNode {
        &self.nodes[index as usize]
    }

    /// The ids by which a save may know this node: its own, and those of the nodes that it has been put round.
    pub fn known_ids(&self, index: Index) -> impl Iterator<Item = &String> {
        let wrapped = |node: &&CompiledNode| {
            (node.children.len() == 1 && node.kind != Kind::Subtree)
                .then(|| self.node(node.children.start))
        };
        std::iter::successors(Some(self.node(index)), wrapped).map(|node| &node.info.id)
    }

    pub fn child_named(&self, node: &CompiledNode, id: Option<&String>) -> Option<Index> {
        node.children.clone().find(|child| self.known_ids(*child).any(|known| Some(known) == id))
    }

    /// The bundle has passed [`verify`](verify::verify), and holds this tree.
    /// With `own_params`, no two brains share a table of parameters.
    pub fn new(
        sandbox: &Sandbox,
        program: &Program,
        name: &str,
        own_params: bool,
        measure: Measure,
    ) -> Result<Self, LuaFault> {
        let mut builder = TreeBuilder {
            sandbox,
            program,
            own_params,
            measure,
            definitions: HashMap::new(),
            nodes: vec![None],
            counts: StateCounts { scopes: 1, ..StateCounts::default() },
            files: BTreeSet::new(),
        };
        let place =
            Ancestry { tree: name, frame: 0, scope: 0, parent: NONE, counter: NONE, caller: NONE };
        let root = builder.root_of(name)?;
        builder.counts.frames = builder.place(root, ROOT, place, None)?;

        let mut nodes: Vec<CompiledNode> = builder.nodes.into_iter().flatten().collect();
        mark_commitments(&mut nodes);
        let tree = &program.bundle.trees[name];
        let blackboard = verify::declarations(&program.bundle, [name]).map_err(LuaFault::new)?;
        Ok(Self {
            name: name.to_owned(),
            uses_args: !tree.args.is_empty()
                || nodes
                    .iter()
                    .any(|node| node.definition.uses.args || !node.definition.args.is_empty()),
            nodes,
            counts: builder.counts,
            loops: tree.loops,
            root_args: tree
                .args
                .iter()
                .map(|(name, arg)| (name.clone(), arg.default.clone()))
                .collect(),
            blackboard: blackboard
                .into_iter()
                .map(|(key, one)| (key.to_owned(), one.default.clone()))
                .collect(),
            files: builder.files,
        })
    }
}

/// What a node inherits from those above it.
#[derive(Clone, Copy)]
struct Ancestry<'a> {
    tree: &'a str,
    frame: u32,
    scope: u32,
    parent: Index,
    counter: Index,
    /// The nearest subtree node above.
    caller: Index,
}

struct TreeBuilder<'a> {
    sandbox: &'a Sandbox,
    program: &'a Program,
    own_params: bool,
    measure: Measure<'a>,
    definitions: HashMap<(&'a str, &'a str), Rc<NodeDefinition>>,
    /// A node's children get their places in a row before any of them is built.
    nodes: Vec<Option<CompiledNode>>,
    counts: StateCounts,
    files: BTreeSet<FileId>,
}

impl<'a> TreeBuilder<'a> {
    fn root_of(&mut self, name: &str) -> Result<&'a Node, LuaFault> {
        self.files.insert(FileId::tree(name));
        let root = self.program.bundle.trees.get(name).and_then(|tree| tree.root.as_deref());
        root.ok_or_else(|| LuaFault::new(format!("tree \"{name}\" has no root")))
    }

    fn definition(
        &mut self,
        tree: &'a str,
        node: &'a Node,
        parent: Option<ParentNode>,
    ) -> Result<Rc<NodeDefinition>, LuaFault> {
        if let Some(known) = self.definitions.get(&(tree, &node.id)) {
            return Ok(known.clone());
        }
        let bare = Node {
            id: node.id.clone(),
            name: node.name.clone(),
            kind: node.kind,
            disabled: true,
            ..Node::default()
        };
        let source = if node.disabled { &bare } else { node };
        let definition = Rc::new(NodeDefinition::new(
            self.sandbox,
            self.program,
            tree,
            source,
            parent,
            self.own_params,
        )?);
        self.files.extend(definition.script.iter().map(|script| FileId::script(&*script.name)));
        self.definitions.insert((tree, &node.id), definition.clone());
        Ok(definition)
    }

    /// Builds a branch, and returns the first frame after those that it uses.
    fn place(
        &mut self,
        node: &'a Node,
        index: Index,
        place: Ancestry<'a>,
        parent: Option<ParentNode>,
    ) -> Result<u32, LuaFault> {
        let definition = self.definition(place.tree, node, parent)?;
        // A state or an answer is never skipped.
        let (if_closed, if_idle) = match definition.role {
            _ if node.required => (Status::Failure, Status::Failure),
            ChildRole::State { .. } | ChildRole::Answer(_) => (Status::Failure, Status::Success),
            _ => (Status::Skipped, Status::Skipped),
        };
        let mut below = Ancestry { frame: place.frame + 1, parent: index, ..place };
        let children = node.children.iter().map(AsRef::as_ref);
        let children: Vec<&Node> = match node.kind {
            _ if node.disabled => Vec::new(),
            Kind::Subtree => {
                below.tree = &node.tree;
                below.scope = take(&mut self.counts.scopes, 1);
                below.caller = index;
                vec![self.root_of(&node.tree)?]
            }
            _ => children
                .filter(|child| !child.disabled || node.kind.arity() == Arity::One)
                .collect(),
        };
        let count = children.len() as u32;
        let Footprint { numbers, is_parallel, counts_runs } =
            (self.measure)(node, &definition.info, index, count);
        if counts_runs {
            below.counter = index;
        }
        let info = match self.nodes.get(place.caller as usize).and_then(Option::as_ref) {
            Some(caller) => {
                NodeInfo { caller: Some(caller.info.clone()), ..NodeInfo::clone(&definition.info) }
                    .into()
            }
            None => definition.info.clone(),
        };
        let first = self.nodes.len() as Index;
        let services = Vec::from_iter(node.enabled_services().filter(|_| !node.disabled));
        self.nodes.resize_with(self.nodes.len() + children.len() + services.len(), || None);
        let has_live_params = !node.disabled && node.params.values().any(Value::is_live);
        let is_restless = has_live_params || !services.is_empty();
        let has_extra =
            definition.uses.self_object || matches!(definition.params, ParamSource::PerRun(_));
        self.nodes[index as usize] = Some(CompiledNode {
            index,
            parent: place.parent,
            kind: node.kind,
            disabled: node.disabled,
            acts: node.kind.spec().acts && !info.is_service,
            negate: node.negate,
            leading_conditions: node.leading_conditions().count() as u32,
            is_parallel,
            counts_runs,
            recheck: node.recheck,
            is_uninterruptible: node.uninterruptible && !node.disabled,
            has_commitments: false,
            has_live_params,
            has_duties: is_restless || node.recheck,
            is_restless,
            if_closed,
            if_idle,
            has_simple_guard: definition.script.is_none()
                && node.kind.amount().is_none()
                && !node.kind.spec().closes
                && !has_extra
                && node.kind != Kind::Subtree,
            children: first..first + count,
            services: first + count..self.nodes.len() as Index,
            frame: place.frame,
            numbers: self.counts.numbers,
            copy: take(&mut self.counts.copies, definition.script.is_some().into()),
            extra: take(&mut self.counts.extras, has_extra.into()),
            scope: place.scope,
            counter: place.counter,
            definition,
            info,
        });
        self.counts.numbers += numbers;

        let places = state_places(node);
        let served = Some(ParentNode { node, places: &places, is_served: true });
        for (service, own) in services.into_iter().zip(first + count..) {
            let beside = Ancestry { frame: below.frame, parent: index, counter: NONE, ..place };
            below.frame = self.place(service, own, beside, served)?;
        }
        let mut end = below.frame;
        let parent = Some(ParentNode { node, places: &places, is_served: false });
        for (child, index) in children.into_iter().zip(first..) {
            end = end.max(self.place(child, index, below, parent)?);
            if is_parallel {
                below.frame = end;
            }
        }
        Ok(end)
    }
}

/// Marks the nodes that stand above an uninterruptible one.
fn mark_commitments(nodes: &mut [CompiledNode]) {
    // Children come after their parents.
    for index in (1..nodes.len()).rev() {
        if nodes[index].is_uninterruptible || nodes[index].has_commitments {
            let parent = &mut nodes[nodes[index].parent as usize];
            parent.has_commitments = true;
            parent.has_duties = true;
        }
    }
}

/// The first of the next `count` places, or [`NONE`] if there are to be none.
fn take(next: &mut u32, count: u32) -> u32 {
    if count == 0 { NONE } else { std::mem::replace(next, *next + count) }
}
