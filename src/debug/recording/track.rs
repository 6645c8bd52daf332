//! How one thing changed over a run.

use std::collections::VecDeque;

/// Changes, oldest first. Methods that add or drop some keep count of their bytes.
pub struct Track<T> {
    changes: VecDeque<(u64, T)>,
}

pub trait Weighed {
    /// Bytes that it alone holds elsewhere.
    fn heap(&self) -> usize {
        0
    }
}

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self { changes: VecDeque::new() }
    }
}

impl<T: Weighed> Track<T> {
    /// A list may have as much room to spare as it has in use.
    fn weight(value: &T) -> usize {
        2 * size_of::<(u64, T)>() + value.heap()
    }

    pub fn push(&mut self, tick: u64, value: T, bytes: &mut usize) {
        *bytes += Self::weight(&value);
        self.changes.push_back((tick, value));
    }

    /// True if it is a change.
    pub fn set(&mut self, tick: u64, value: T, bytes: &mut usize) -> bool
    where
        T: PartialEq,
    {
        let differs = self.last() != Some(&value);
        if differs {
            self.push(tick, value, bytes);
        }
        differs
    }

    /// Keeps only what is needed to tell how it stood from `tick` on.
    pub fn forget_before(&mut self, tick: u64, bytes: &mut usize) {
        let stale = self.count_to(tick).saturating_sub(1);
        *bytes -= self.changes.drain(..stale).map(|(_, value)| Self::weight(&value)).sum::<usize>();
        self.changes.shrink_to_fit();
    }
}

impl<T> Track<T> {
    pub fn last(&self) -> Option<&T> {
        self.changes.back().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn get(&self, index: usize) -> Option<&(u64, T)> {
        self.changes.get(index)
    }

    /// How many changes there had been by the end of `tick`.
    pub fn count_to(&self, tick: u64) -> usize {
        self.changes.partition_point(|(at, _)| *at <= tick)
    }

    /// The last change up to the end of `tick`.
    pub fn at(&self, tick: u64) -> Option<&(u64, T)> {
        self.changes.get(self.count_to(tick).checked_sub(1)?)
    }

    pub fn value_at(&self, tick: u64) -> Option<&T> {
        self.at(tick).map(|(_, value)| value)
    }
}
