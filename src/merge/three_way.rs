//! Decides each node's parent, then which nodes stay, and then builds the tree.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::node_table::NodeTable;
use super::{fields, order};
use crate::tree::{Arity, Conflict, Field, Json, Move, Node, Parent, Side, Tree, json, limits};

struct Merger<'a> {
    base: NodeTable<'a>,
    ours: NodeTable<'a>,
    theirs: NodeTable<'a>,
    /// Of every node on either side: ours first, parents first.
    ids: Vec<&'a str>,
    parents: HashMap<&'a str, Parent>,
    /// For a node that was wrapped where it stood, the new node that takes its place in the order.
    wrappers: HashMap<&'a str, &'a str>,
    /// The other way round, where the wrapper has taken the node's role over.
    wrapped: HashMap<&'a str, &'a str>,
    conflicts: Vec<Conflict>,
    /// Their nodes that found no room under their parent. They become drafts.
    homeless: Vec<&'a str>,
}

/// The conflicts that the sides already hold, apart from those of the ancestor that one of them has settled.
pub fn unsettled([base, ours, theirs]: [&[Conflict]; 3]) -> Vec<Conflict> {
    let is_open = |conflict: &&Conflict| {
        !base.contains(conflict) || (ours.contains(conflict) && theirs.contains(conflict))
    };
    let from_theirs = theirs.iter().filter(|conflict| !ours.contains(conflict));
    ours.iter().chain(from_theirs).filter(is_open).cloned().collect()
}

/// What could not be decided is in the result's `conflicts`. It fails only past a limit.
pub fn merge(base: &Tree, ours: &Tree, theirs: &Tree) -> Result<Tree, String> {
    let lists = [base, ours, theirs].map(|side| &side.conflicts[..]);
    let conflicts = unsettled(lists);
    let [mut base, ours, theirs] = [base, ours, theirs].map(NodeTable::new);
    base.doubt_what_both_settled(lists);
    let ids = ours.tree.nodes().chain(theirs.tree.nodes().filter(|node| !ours.has(&node.id)));
    let ids = ids.map(|node| node.id.as_str()).collect();
    let mut merger = Merger {
        base,
        ours,
        theirs,
        ids,
        parents: HashMap::new(),
        wrappers: HashMap::new(),
        wrapped: HashMap::new(),
        conflicts,
        homeless: Vec::new(),
    };
    merger.choose_parents();
    merger.find_wrappers();
    merger.find_crossed_moves();
    merger.break_cycles();
    merger.delete();
    merger.build()
}

impl<'a> Merger<'a> {
    fn sides(&self) -> [&NodeTable<'a>; 3] {
        [&self.base, &self.ours, &self.theirs]
    }

    /// The added nodes right above one, nearest first.
    fn new_ancestors(&self, side: &NodeTable<'a>, id: &str) -> Vec<&'a str> {
        let ancestors =
            std::iter::successors(side.parent_node(id), |node| side.parent_node(&node.id));
        ancestors.map(|node| node.id.as_str()).take_while(|id| !self.base.has(id)).collect()
    }

    fn misplaced(&mut self, node: &str, moved: &[&str]) {
        let moves = moved.iter().filter_map(|id| self.theirs.move_of(id)).collect();
        let wrappers = [&self.ours, &self.theirs]
            .into_iter()
            .flat_map(|side| self.new_ancestors(side, node))
            .map(str::to_owned)
            .collect();
        self.conflicts.push(Conflict::Place { node: node.to_owned(), moves, wrappers });
    }

    fn choose_parents(&mut self) {
        for id in self.ids.clone() {
            let [base, ours, theirs] = self.sides().map(|side| side.parent(id).cloned());
            let chosen = match (ours, theirs) {
                (Some(ours), Some(theirs)) if base.as_ref() == Some(&ours) => Some(theirs),
                (Some(ours), Some(theirs)) if ours != theirs && base.as_ref() != Some(&theirs) => {
                    self.misplaced(id, &[id]);
                    Some(ours)
                }
                (ours, theirs) => ours.or(theirs),
            };
            self.parents.extend(chosen.map(|parent| (id, parent)));
        }
    }

    fn above(&self, id: &str) -> Option<&'a str> {
        let Parent::Under(parent) = self.parents.get(id)? else { return None };
        self.parents.get_key_value(parent.as_str()).map(|(id, _)| *id)
    }

    /// Neither side has a cycle of its own, so each holds a move of theirs, which is taken back.
    fn break_cycles(&mut self) {
        let mut grounded = HashSet::new();
        for start in self.ids.clone() {
            let mut path = Vec::new();
            let mut seen = HashMap::new();
            let mut next = Some(start);
            while let Some(id) = next.filter(|id| !grounded.contains(id)) {
                let Some(first) = seen.insert(id, path.len()) else {
                    path.push(id);
                    next = self.above(id);
                    continue;
                };
                let cycle = path.split_off(first);
                let is_their_move = |id: &&&str| {
                    self.ours.parent(id).is_some_and(|ours| *ours != self.parents[**id])
                };
                let Some(&culprit) = cycle.iter().find(is_their_move) else { break };
                self.parents.insert(culprit, self.ours.entries[culprit].parent.clone());
                let moved = cycle
                    .iter()
                    .copied()
                    .filter(|id| *id == culprit || self.theirs.parent(id) != self.parents.get(id));
                self.misplaced(culprit, &Vec::from_iter(moved));
                path = Vec::new();
                seen = HashMap::new();
                next = Some(start);
            }
            grounded.extend(path);
        }
    }

    fn find_wrappers(&mut self) {
        for &id in self.ids.iter().filter(|id| self.base.has(id)) {
            let ancestors = std::iter::successors(self.above(id), |id| self.above(id));
            let top = ancestors.take(limits::DEPTH).take_while(|id| !self.base.has(id)).last();
            self.wrappers.extend(
                top.filter(|top| self.parents.get(top) == self.base.parent(id))
                    .map(|top| (id, top)),
            );
        }
        for &id in &self.ids {
            let Some(&wrapper) = self.wrappers.get(id) else { continue };
            let has_no_role = |side: &&NodeTable| {
                side.has(wrapper)
                    && side.entries.get(id).is_some_and(|entry| {
                        !Field::ROLE.iter().any(|field| entry.node.has(*field))
                    })
            };
            if [&self.ours, &self.theirs].iter().any(has_no_role) {
                self.wrapped.entry(wrapper).or_insert(id);
            }
        }
    }

    /// One side took a node to another parent, and the other dragged it past its siblings.
    fn find_crossed_moves(&mut self) {
        for parent in self.base.tree.nodes().map(|node| Parent::Under(node.id.clone())) {
            for side in [Side::Ours, Side::Theirs] {
                let own = if side == Side::Ours { &self.ours } else { &self.theirs };
                let stayed = |id: &&str| own.parent(id) == self.base.parent(id);
                let [before, after] = [&self.base, own]
                    .map(|side| Vec::from_iter(side.children(&parent).into_iter().filter(stayed)));
                for id in order::dragged(&before, &after) {
                    if self.parents[id] != parent && !self.wrappers.contains_key(id) {
                        self.parents.insert(id, self.ours.entries[id].parent.clone());
                        self.misplaced(id, &[id]);
                    }
                }
            }
        }
    }

    /// A deleted branch goes, unless the other side has changed something in it.
    fn delete(&mut self) {
        let mut gone = HashSet::<&str>::new();
        for by in [Side::Ours, Side::Theirs] {
            let (deleter, keeper) = if by == Side::Ours {
                (&self.ours, &self.theirs)
            } else {
                (&self.theirs, &self.ours)
            };
            let base = &self.base;
            // For each deleted node, the highest of its branch.
            let mut tops = HashMap::<&str, &str>::new();
            for node in
                keeper.tree.nodes().filter(|node| base.has(&node.id) && !deleter.has(&node.id))
            {
                let above =
                    keeper.parent_node(&node.id).and_then(|parent| tops.get(parent.id.as_str()));
                tops.insert(&node.id, above.copied().unwrap_or(&node.id));
            }
            // A state to which the other side has added a transition is still wanted.
            let [old_ways, ways] = [base, keeper].map(|side| {
                let ways = side.tree.nodes().flat_map(|node| {
                    node.transitions().map(move |way| (node.id.as_str(), way.to.as_str()))
                });
                HashSet::<(&str, &str)>::from_iter(ways)
            });
            let wanted = HashSet::<&str>::from_iter(ways.difference(&old_ways).map(|(_, to)| *to));
            let is_changed = |id: &str| {
                let here = Parent::Under(id.to_owned());
                let stayed = base
                    .children(&here)
                    .into_iter()
                    .filter(|child| keeper.parent(child) == Some(&here));
                wanted.contains(id)
                    || base.fields(id) != keeper.fields(id)
                    || base.parent(id) != keeper.parent(id)
                    || !stayed.eq(keeper.children(&here))
            };
            let mut kept: HashSet<&str> =
                tops.iter().filter(|(id, _)| is_changed(id)).map(|(_, top)| *top).collect();
            // Nodes of the deleting side that the other has put into such a branch.
            let mut guests = HashMap::<&str, Vec<Move>>::new();
            for id in self.ids.iter().filter(|id| !tops.contains_key(*id)) {
                if let Some(top) = self.above(id).and_then(|parent| tops.get(parent)) {
                    kept.insert(top);
                    guests.entry(top).or_default().extend(deleter.move_of(id));
                }
            }
            gone.extend(tops.iter().filter(|(_, top)| !kept.contains(*top)).map(|(id, _)| *id));
            for top in self.ids.iter().filter(|id| kept.contains(*id)) {
                let moves = guests.remove(top).unwrap_or_default();
                self.conflicts.push(Conflict::Deleted { node: (*top).to_owned(), by, moves });
            }
        }
        self.parents.retain(|id, _| !gone.contains(id));
    }

    fn children(&mut self, parent: &Parent, arity: Arity) -> Vec<&'a str> {
        let mut lists = self.sides().map(|side| {
            let is_here = |id: &&str| self.parents.get(id) == Some(parent);
            let in_place = |id: &'a str| {
                Some(id).filter(is_here).or(self.wrappers.get(id).copied().filter(is_here))
            };
            let mut seen = HashSet::new();
            Vec::from_iter(
                side.children(parent)
                    .into_iter()
                    .filter_map(in_place)
                    .filter(|id| seen.insert(*id)),
            )
        });
        if !self.base.knows_order(parent) {
            lists[0].clear();
        }
        let their_order = lists[2].clone();
        let (mut children, agree) = order::merge(lists);
        if !agree && let Parent::Under(node) = parent {
            let last = |id: &str| Move { id: id.to_owned(), to: parent.clone(), before: None };
            self.conflicts.push(Conflict::Order {
                node: node.clone(),
                moves: their_order.into_iter().map(last).collect(),
            });
        }
        let room = match arity {
            Arity::None => 0,
            Arity::One => 1,
            Arity::Many => usize::MAX,
        };
        // A side that had too many children by itself keeps them.
        let is_own_doing = |side: &NodeTable| {
            let own = side.children(parent);
            let Parent::Under(id) = parent else { return false };
            children.iter().all(|child| own.contains(child))
                && side
                    .entries
                    .get(id.as_str())
                    .is_some_and(|entry| entry.node.kind.arity() == arity)
        };
        if children.len() > room && !is_own_doing(&self.ours) && !is_own_doing(&self.theirs) {
            children.sort_by_key(|id| self.ours.parent(id) != Some(parent));
            for id in children.split_off(room) {
                self.conflicts.push(Conflict::Place {
                    node: id.to_owned(),
                    moves: vec![Move { id: id.to_owned(), to: parent.clone(), before: None }],
                    wrappers: Vec::new(),
                });
                self.homeless.push(id);
            }
        }
        children
    }

    /// A node's fields on one side. Wrapping a node hands its role to the wrapper, so the role that a
    /// side has given a node counts as the wrapper's if only the other side has wrapped it.
    fn fields_of(&self, side: &NodeTable, id: &str) -> Option<Json> {
        let wrapped = self
            .wrapped
            .get(id)
            .filter(|_| !side.has(id))
            .and_then(|inner| side.entries.get(inner));
        let mut node = match (wrapped, self.wrappers.get(id)) {
            (Some(inner), _) => {
                let own =
                    [&self.ours, &self.theirs].into_iter().find_map(|side| side.entries.get(id))?;
                let mut wrapper = own.node.clone();
                wrapper.swap_role(&mut inner.node.clone());
                wrapper
            }
            (_, Some(wrapper)) if !side.has(wrapper) && self.wrapped.get(wrapper) == Some(&id) => {
                let mut inner = side.entries.get(id)?.node.clone();
                inner.swap_role(&mut Node::default());
                inner
            }
            _ => return side.fields(id),
        };
        node.children.clear();
        serde_json::to_value(node).ok()
    }

    fn branch(&mut self, id: &'a str, depth: usize) -> Result<Arc<Node>, String> {
        if depth > limits::DEPTH {
            return Err(format!(
                "the merged tree would be past the limit of {} nodes deep",
                limits::DEPTH
            ));
        }
        let [base, ours, theirs] = self.sides().map(|side| self.fields_of(side, id));
        let fields = match (&ours, &theirs) {
            (Some(_), Some(_)) => fields::merge(
                Some(id),
                Vec::new(),
                [&base, &ours, &theirs].map(Option::as_ref),
                &mut self.conflicts,
            ),
            _ => ours.or(theirs),
        };
        let mut node: Box<Node> =
            json::from_json(fields.unwrap_or_default()).map_err(|fault| fault.message)?;
        for child in self.children(&Parent::Under(id.to_owned()), node.kind.arity()) {
            node.children.push(self.branch(child, depth + 1)?);
        }
        Ok(node.into())
    }

    fn build(mut self) -> Result<Tree, String> {
        let headers = self.sides().map(NodeTable::header);
        let header =
            fields::merge(None, Vec::new(), headers.each_ref().map(Some), &mut self.conflicts);
        let mut tree: Tree =
            json::from_json(header.unwrap_or_default()).map_err(|fault| fault.message)?;
        tree.root = self
            .children(&Parent::Root, Arity::One)
            .pop()
            .map(|id| self.branch(id, 1))
            .transpose()?;
        for id in self.children(&Parent::Drafts, Arity::Many) {
            tree.drafts.push(self.branch(id, 1)?);
        }
        while let Some(id) = self.homeless.pop() {
            tree.drafts.push(self.branch(id, 1)?);
        }
        tree.mend_transitions(|id| self.base.has(id));
        tree.conflicts = self.conflicts;
        tree.excess().map_or(Ok(tree), Err)
    }
}
