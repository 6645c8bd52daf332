//! How much of a tree is shown, and in what form. None of this is kept in the tree's file.

use std::collections::HashSet;

use crate::editor::studio::Studio;
use crate::explore::{NodePath, TreeUse};
use crate::tree::Tree;

/// Its paths lead from the tree in view, whoever has called that.
#[derive(Clone, Default, PartialEq)]
pub struct Presentation {
    /// With a width, the cards stand one below the other, indented.
    pub list_width: Option<f32>,
    /// Every card of the list is one row of text.
    pub is_outline: bool,
    /// The subtree nodes that are open in place.
    pub opened: HashSet<NodePath>,
    pub followed: Option<Followed>,
    /// Changes when a font has loaded.
    pub font_count: usize,
}

/// What stays unfolded while the running path is followed.
#[derive(Clone, Default, PartialEq)]
pub struct Followed {
    pub running: HashSet<NodePath>,
    /// The node that was selected last, and then all above it.
    pub selected: Vec<NodePath>,
    /// The idle siblings of the running nodes are left out, for want of room.
    pub hides_idle: bool,
}

impl Followed {
    pub fn holds(&self, node: &NodePath) -> bool {
        self.running.contains(node) || self.selected.contains(node)
    }
}

/// The state of *Follow* for one tree.
#[derive(Default)]
pub struct Follow {
    pub is_on: bool,
    /// The designer has switched it off, so it does not switch itself on.
    is_declined: bool,
    seen_tick: u64,
    /// The last path that was not empty.
    running: HashSet<NodePath>,
    /// The height of a pane that was too low for the path and its idle siblings.
    too_low: f32,
}

/// The same path as seen from `in_view`. None if it does not lead through that.
pub fn seen_from(in_view: &TreeUse, (used, id): &NodePath) -> Option<NodePath> {
    let callers = used.callers.strip_prefix(&in_view.callers[..])?;
    let first_tree = callers.first().map_or(&used.tree, |(tree, _)| tree);
    let used = TreeUse { callers: callers.to_vec(), tree: used.tree.clone() };
    (*first_tree == in_view.tree).then(|| (used, id.clone()))
}

impl Follow {
    pub fn switch(&mut self, is_on: bool) {
        self.is_declined = !is_on && (self.is_on || self.is_declined);
        self.is_on = is_on;
    }

    /// It switches itself on when a run goes on in a tree that `is_too_small` to read.
    pub fn catch_up(&mut self, studio: &Studio, name: &str, is_too_small: bool) {
        let tick = studio.player.tick();
        let has_gone_on = std::mem::replace(&mut self.seen_tick, tick) != tick;
        let may_begin = has_gone_on && is_too_small && !self.is_declined;
        let Some(watched) = studio.watched().filter(|_| self.is_on || may_begin) else { return };
        let in_view = studio.use_in_view(name);
        let running = watched.running.iter().chain(&watched.resting);
        let running = HashSet::from_iter(running.filter_map(|path| seen_from(&in_view, path)));
        if !running.is_empty() {
            self.running = running;
            self.is_on = true;
        }
    }

    pub fn followed(&self, studio: &Studio, name: &str, tree: &Tree, height: f32) -> Followed {
        let own = TreeUse::root(name);
        let selected = std::iter::successors(studio.node(), |node| tree.parent(&node.id));
        let mut running = self.running.clone();
        running.extend(tree.root.iter().map(|root| own.node(&root.id)));
        Followed {
            running,
            selected: selected.map(|node| own.node(&node.id)).collect(),
            hides_idle: height <= self.too_low,
        }
    }

    pub fn note_too_low(&mut self, height: f32) {
        self.too_low = height;
    }
}
