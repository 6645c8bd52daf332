//! Undo and redo for any document, by keeping its earlier states.

use std::collections::VecDeque;

/// The oldest step is dropped past this many.
const STEPS: usize = 1000;

#[derive(Clone, Debug)]
pub struct History<T> {
    now: T,
    past: VecDeque<T>,
    undone: Vec<T>,
    /// The gesture that made the newest step, while it may still go on.
    gesture: Option<u64>,
}

impl<T> History<T> {
    pub fn new(state: T) -> Self {
        Self { now: state, past: VecDeque::new(), undone: Vec::new(), gesture: None }
    }

    pub fn now(&self) -> &T {
        &self.now
    }

    /// For changes that are no step of their own, such as the selection.
    pub fn now_mut(&mut self) -> &mut T {
        &mut self.now
    }

    /// Makes `state` the present. Changes of one `gesture` (a drag, a word typed) are one step.
    pub fn record(&mut self, state: T, gesture: Option<u64>) {
        let before = std::mem::replace(&mut self.now, state);
        if gesture.is_none() || gesture != self.gesture {
            if self.past.len() == STEPS {
                self.past.pop_front();
            }
            self.past.push_back(before);
        }
        self.gesture = gesture;
        self.undone.clear();
    }

    /// Every state, for a change that undo is not to take back.
    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.past.iter_mut().chain([&mut self.now]).chain(&mut self.undone)
    }

    /// The state that redo would bring.
    pub fn next(&self) -> Option<&T> {
        self.undone.last()
    }

    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(state) = self.past.pop_back() {
            self.undone.push(std::mem::replace(&mut self.now, state));
        }
        self.end_gesture();
    }

    pub fn redo(&mut self) {
        if let Some(state) = self.undone.pop() {
            self.past.push_back(std::mem::replace(&mut self.now, state));
        }
        self.end_gesture();
    }
}
