//! Under a utility selector or a schedule, a child that fails or is skipped is spent: it is passed
//! over until its gate has closed and opened again. The parent keeps a mark for each child.

use super::prelude::*;

const FRESH: f64 = 0.0;
const SEEN_CLOSED: f64 = 1.0;
const SEEN_OPEN: f64 = 2.0;

/// The marks of one parent's children, which start at `first` among its numbers.
#[derive(Clone, Copy)]
pub struct Spent<'a> {
    pub node: &'a CompiledNode,
    pub first: usize,
}

impl Spent<'_> {
    fn place(self, child: Index) -> usize {
        self.first + (child - self.node.children.start) as usize
    }

    pub fn holds(self, brain: &BrainState, child: Index) -> bool {
        brain.numbers(self.node)[self.place(child)] != FRESH
    }

    /// Whether the child could be tried if its gate were now found open.
    pub fn could_be_freed(self, brain: &BrainState, child: Index) -> bool {
        brain.numbers(self.node)[self.place(child)] != SEEN_OPEN
    }

    pub fn free(self, brain: &mut BrainState, child: Index) {
        brain.numbers_mut(self.node)[self.place(child)] = FRESH;
    }

    pub fn add(self, brain: &mut BrainState, child: Index, is_open: bool) {
        brain.numbers_mut(self.node)[self.place(child)] =
            if is_open { SEEN_OPEN } else { SEEN_CLOSED };
    }

    /// Notes a spent child's gate, and frees the child if that has just opened.
    pub fn note(self, brain: &mut BrainState, child: Index, is_open: bool) {
        match &mut brain.numbers_mut(self.node)[self.place(child)] {
            mark if is_open && *mark == SEEN_CLOSED => *mark = FRESH,
            _ => self.add(brain, child, is_open),
        }
    }

    pub fn clear(self, brain: &mut BrainState) {
        brain.numbers_mut(self.node)[self.first..][..self.node.children.len()].fill(FRESH);
    }

    pub fn save(self, writer: &SaveWriter, saved: &mut SavedNode) {
        if saved.running {
            saved.marks = writer.marks(self.node, &writer.state.numbers(self.node)[self.first..]);
        }
    }

    pub fn restore(self, walk: &mut Walk, saved: Option<&SavedNode>) {
        restore::marks(walk, self.node, self.first, saved.map_or(&[], |saved| &saved.marks));
    }
}
