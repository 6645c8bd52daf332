//! A tree with its subtrees in place, as one flat array that all its brains share.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::definition::{Definition, Params, Program};
use super::sandbox::{Fault, Sandbox};
use super::{Status, verify};
use crate::tree::{FileId, Json, Kind, Mode, Node, Outcome, Until};

/// A node's place in [`Compiled::nodes`].
pub(super) type Index = u32;
pub(super) const ROOT: Index = 0;
pub(super) const NONE: u32 = u32::MAX;

/// How a node decides; `kinds/` holds the rules themselves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Disabled,
    Action,
    Condition {
        negate: bool,
    },
    Subtree,
    /// `leading` counts its leading conditions.
    Sequence {
        resume: bool,
        leading: u32,
    },
    Priority {
        interrupt: bool,
    },
    Weighted,
    Parallel(Until),
    Invert,
    Force(Status),
    Repeat {
        until: Option<Status>,
    },
    Cooldown,
    Timeout,
    Limit,
}

impl Rule {
    fn of(node: &Node) -> Self {
        match node.kind {
            _ if node.disabled => Self::Disabled,
            Kind::Action => Self::Action,
            Kind::Condition => Self::Condition { negate: node.negate },
            Kind::Subtree => Self::Subtree,
            Kind::Sequence => Self::Sequence {
                resume: node.resume,
                leading: node.leading_conditions().count() as u32,
            },
            Kind::Selector if node.mode == Some(Mode::Weighted) => Self::Weighted,
            Kind::Selector => Self::Priority { interrupt: node.interrupt },
            Kind::Parallel => Self::Parallel(node.until.unwrap_or(Until::All)),
            Kind::Invert => Self::Invert,
            Kind::Force => Self::Force(Status::of(node.result != Some(Outcome::Failure))),
            Kind::Repeat => {
                Self::Repeat { until: node.until.map(|until| Status::of(until == Until::Success)) }
            }
            Kind::Cooldown => Self::Cooldown,
            Kind::Timeout => Self::Timeout,
            Kind::Limit => Self::Limit,
        }
    }

    /// As a save names it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Disabled => "disabled",
            Self::Action => "action",
            Self::Condition { .. } => "condition",
            Self::Subtree => "subtree",
            Self::Sequence { .. } => "sequence",
            Self::Priority { .. } => "priority",
            Self::Weighted => "weighted",
            Self::Parallel(_) => "parallel",
            Self::Invert => "invert",
            Self::Force(_) => "force",
            Self::Repeat { .. } => "repeat",
            Self::Cooldown => "cooldown",
            Self::Timeout => "timeout",
            Self::Limit => "limit",
        }
    }

    /// How many numbers a brain keeps for such a node.
    fn numbers(self, children: u32) -> u32 {
        match self {
            Self::Sequence { resume: true, .. } | Self::Timeout => 1,
            Self::Cooldown | Self::Limit => 2,
            Self::Repeat { .. } => 3,
            Self::Priority { interrupt: true } | Self::Weighted => children,
            _ => 0,
        }
    }
}

/// One node in its place. The numbers say where a brain keeps its state.
pub(super) struct Flat {
    pub rule: Rule,
    pub recheck: bool,
    pub required: bool,
    /// Its guard is only its `when`.
    pub plain: bool,
    pub children: Range<Index>,
    /// Nodes that can never run at the same time share a frame.
    pub frame: u32,
    pub numbers: u32,
    pub copy: u32,
    pub extra: u32,
    /// Which use of a tree it stands in, for `args`.
    pub scope: u32,
    /// The nearest cooldown or limit above it.
    pub counter: Index,
    pub definition: Rc<Definition>,
}

/// How much of each kind of state a brain needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub frames: u32,
    pub numbers: u32,
    pub copies: u32,
    pub extras: u32,
    pub scopes: u32,
}

pub(super) struct Compiled {
    pub name: String,
    pub nodes: Vec<Flat>,
    pub counts: Counts,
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
    pub fn node(&self, index: Index) -> &Flat {
        &self.nodes[index as usize]
    }

    /// The bundle has passed [`verify`](verify::verify), and holds this tree.
    /// With `own_params`, no two brains share a table of parameters.
    pub fn new(
        sandbox: &Sandbox,
        program: &Program,
        name: &str,
        own_params: bool,
    ) -> Result<Self, Fault> {
        let mut builder = Builder {
            sandbox,
            program,
            own_params,
            definitions: HashMap::new(),
            nodes: vec![None],
            counts: Counts { scopes: 1, ..Counts::default() },
            files: BTreeSet::new(),
        };
        let place = Place { tree: name, frame: 0, scope: 0, counter: NONE };
        let root = builder.root_of(name)?;
        builder.counts.frames = builder.place(root, ROOT, place)?;

        let nodes: Vec<Flat> = builder.nodes.into_iter().flatten().collect();
        let tree = &program.bundle.trees[name];
        let blackboard = verify::declarations(&program.bundle, [name]).map_err(Fault::new)?;
        Ok(Self {
            name: name.to_owned(),
            uses_args: !tree.args.is_empty()
                || nodes
                    .iter()
                    .any(|node| node.definition.needs.args || !node.definition.args.is_empty()),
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

#[derive(Clone, Copy)]
struct Place<'a> {
    tree: &'a str,
    frame: u32,
    scope: u32,
    counter: Index,
}

struct Builder<'a> {
    sandbox: &'a Sandbox,
    program: &'a Program,
    own_params: bool,
    definitions: HashMap<(&'a str, &'a str), Rc<Definition>>,
    /// A node's children get their places in a row before any of them is built.
    nodes: Vec<Option<Flat>>,
    counts: Counts,
    files: BTreeSet<FileId>,
}

impl<'a> Builder<'a> {
    fn root_of(&mut self, name: &str) -> Result<&'a Node, Fault> {
        self.files.insert(FileId::tree(name));
        let root = self.program.bundle.trees.get(name).and_then(|tree| tree.root.as_deref());
        root.ok_or_else(|| Fault::new(format!("tree \"{name}\" has no root")))
    }

    fn definition(&mut self, tree: &'a str, node: &'a Node) -> Result<Rc<Definition>, Fault> {
        if let Some(known) = self.definitions.get(&(tree, &node.id)) {
            return Ok(known.clone());
        }
        let bare = Node {
            id: node.id.clone(),
            name: node.name.clone(),
            kind: node.kind,
            ..Node::default()
        };
        let source = if node.disabled { &bare } else { node };
        let definition =
            Rc::new(Definition::new(self.sandbox, self.program, tree, source, self.own_params)?);
        self.files.extend(definition.script.iter().map(|script| FileId::script(&script.name)));
        self.definitions.insert((tree, &node.id), definition.clone());
        Ok(definition)
    }

    /// Builds a branch, and returns the first frame after those that it uses.
    fn place(&mut self, node: &'a Node, index: Index, place: Place<'a>) -> Result<u32, Fault> {
        let (rule, definition) = (Rule::of(node), self.definition(place.tree, node)?);
        let mut below = Place { frame: place.frame + 1, ..place };
        let children: Vec<&Node> = match rule {
            Rule::Disabled => Vec::new(),
            Rule::Subtree => {
                (below.tree, below.scope) = (&node.tree, take(&mut self.counts.scopes, 1));
                vec![self.root_of(&node.tree)?]
            }
            Rule::Sequence { .. } | Rule::Priority { .. } | Rule::Weighted | Rule::Parallel(_) => {
                node.children.iter().map(AsRef::as_ref).filter(|child| !child.disabled).collect()
            }
            _ => node.children.iter().map(AsRef::as_ref).collect(),
        };
        if matches!(rule, Rule::Cooldown | Rule::Limit) {
            below.counter = index;
        }

        let (first, count) = (self.nodes.len() as Index, children.len() as u32);
        self.nodes.resize_with(self.nodes.len() + children.len(), || None);
        let has_extra = definition.needs.me || matches!(definition.params, Params::PerRun(_));
        self.nodes[index as usize] = Some(Flat {
            rule,
            recheck: node.recheck,
            required: node.required,
            plain: definition.script.is_none()
                && definition.amount.is_none()
                && !has_extra
                && rule != Rule::Subtree,
            children: first..first + count,
            frame: place.frame,
            numbers: take(&mut self.counts.numbers, rule.numbers(count)),
            copy: take(&mut self.counts.copies, definition.script.is_some().into()),
            extra: take(&mut self.counts.extras, has_extra.into()),
            scope: place.scope,
            counter: place.counter,
            definition,
        });

        let mut end = below.frame;
        for (child, index) in children.into_iter().zip(first..) {
            end = end.max(self.place(child, index, below)?);
            if matches!(rule, Rule::Parallel(_)) {
                below.frame = end;
            }
        }
        Ok(end)
    }
}

/// The first of the next `count` places, or [`NONE`] if there are to be none.
fn take(next: &mut u32, count: u32) -> u32 {
    if count == 0 { NONE } else { std::mem::replace(next, *next + count) }
}
