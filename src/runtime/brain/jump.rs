//! Takes a machine to a state of the designer's choice. The brain goes on as from a save that stands in that state.

use super::api::Brain;
use super::instance::{Instance, Reloading};
use crate::runtime::load::{CompiledNode, Index, NONE};
use crate::runtime::report::{Error, NodeInfo, Status};
use crate::runtime::save::matching::match_nodes;
use crate::runtime::save::{Quantity, Save, SavedNode, SavedRoot};
use crate::runtime::tick::{Walk, passes};
use crate::tree::Kind;

impl Brain {
    /// The first state that `is_meant` picks. One of a running machine goes first.
    pub(crate) fn find_state(&self, is_meant: impl Fn(&NodeInfo) -> bool) -> Option<Index> {
        let Instance { state, tree, .. } = &*self.instance.borrow();
        let machine_of = |node: &CompiledNode| {
            tree.nodes.get(node.parent as usize).filter(|parent| parent.kind == Kind::States)
        };
        let states = tree.nodes.iter().filter(|node| !node.disabled && is_meant(&node.info));
        let states =
            states.filter_map(|node| Some((!state.is_running(machine_of(node)?), node.index)));
        states.min().map(|(_, index)| index)
    }

    /// Aborts what stands in the way, and starts the state in the next tick. The nodes above it are not tested.
    /// Those that go on running are entered again, as after a restore; so are all, if no state is given.
    pub(crate) fn jump(&mut self, state: Option<Index>) -> Result<(), Error> {
        let instance = &mut *self.instance.borrow_mut();
        let tree = instance.tree.clone();
        let mut path = Vec::from_iter(state);
        while let Some(parent) =
            path.last().map(|last| tree.node(*last).parent).filter(|at| *at != NONE)
        {
            path.push(parent);
        }
        let is_in_the_way = |index: Index| {
            let parent = tree.node(index).parent;
            Some(index) == state
                || !path.contains(&index)
                    && path.contains(&parent)
                    && !tree.node(parent).is_parallel
                    && !tree.node(index).info.is_service
        };
        let root = instance.state.cold.root;
        let mut walk = Walk::begin(&instance.core, &tree, &mut instance.state);
        passes::abort_where(&mut walk, is_in_the_way);
        passes::end(&mut walk);
        instance.state.cold.root = root;

        let Save(mut file) = instance.set_aside(Reloading::CarryOn)?;
        // A brain that has yet to enter the nodes of a save had nothing to abort.
        let found = match_nodes(&tree, &file.nodes);
        let mut is_cut = vec![false; tree.nodes.len()];
        for node in &tree.nodes {
            let index = node.index as usize;
            is_cut[index] =
                node.parent != NONE && (is_cut[node.parent as usize] || is_in_the_way(node.index));
            if let Some(place) = found[index].filter(|_| is_cut[index]) {
                file.nodes[place].running = false;
            }
        }
        for (step, pair) in path.windows(2).enumerate() {
            let child = &tree.node(pair[0]).info.id;
            let is_machine = step == 0;
            let saved = match found[pair[1] as usize] {
                Some(place) => &mut file.nodes[place],
                None if is_machine => file.nodes.push_mut(SavedNode::blank(tree.node(pair[1]))),
                None => continue,
            };
            saved.child = Some(child.clone());
            if is_machine {
                saved.running = true;
                saved.resume = Some(child.clone());
                saved[Quantity::StateBegan] = file.clock;
                saved[Quantity::IsWaiting] = 0.0;
                file.root = SavedRoot::Running;
                file.status = Status::Running;
            }
        }
        Ok(instance.resume(tree, Save(file))?)
    }
}
