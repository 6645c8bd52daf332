//! In a large crowd a tick mostly waits for memory. A scene knows whom it ticks next, so it asks the processor for
//! their data ahead of time. The addresses are only hints: a stale one costs nothing but the guess.

use crate::Brain;
use crate::prefetch::prefetch;

/// Fewer agents than this fit in the processor's cache.
const LEAST_AGENTS: usize = 200;
const AHEAD: usize = 6;
/// Ticks between two looks at where an agent's data lies.
const REFRESH: u64 = 32;

#[derive(Default)]
pub struct Lookahead(Vec<[usize; 6]>);

impl Lookahead {
    #[inline]
    pub fn fetch_after(&mut self, agent: usize, brains: &[Vec<Brain>], tick: u64) {
        if brains.len() < LEAST_AGENTS {
            return;
        }
        self.0.resize(brains.len(), [0; 6]);
        if let Some(first) = brains[agent].first().filter(|_| tick % REFRESH == 2) {
            self.0[agent] = first.hot_addresses();
        }
        if let Some((later, hot)) = brains.get(agent + AHEAD).zip(self.0.get(agent + AHEAD)) {
            for offset in [0, 64, size_of::<Brain>() - 1] {
                prefetch(later.as_ptr().addr() + offset);
            }
            for address in hot.iter().filter(|address| **address != 0) {
                for offset in [0, 39] {
                    prefetch(address + offset);
                }
            }
        }
    }
}
