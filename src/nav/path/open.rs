//! The open list of a best-first search, as a radix heap (Ahuja and others, 1990). It relies on
//! no estimate being less than the last one taken.

/// Low bits of an estimate that do not decide its bucket.
const FINE: u32 = 64 + 13;

/// Each entry has its estimate in its upper half, and what breaks ties in its lower half.
pub struct Open {
    /// Those whose estimates are all but equal to the least, greatest first.
    next: Vec<u128>,
    /// The others, by the highest bit in which they differ from `least`.
    later: [Vec<u128>; 64],
    filled: u64,
    least: u64,
}

impl Default for Open {
    fn default() -> Self {
        Self { next: Vec::new(), later: std::array::from_fn(|_| Vec::new()), filled: 0, least: 0 }
    }
}

impl Open {
    pub fn clear(&mut self) {
        self.next.clear();
        for bucket in &mut self.later {
            bucket.clear();
        }
        self.filled = 0;
        self.least = 0;
    }

    /// False if the entry belongs with the next ones.
    #[inline]
    fn defer(&mut self, entry: u128) -> bool {
        let Some(bit) = ((entry >> FINE) as u64 ^ self.least).checked_ilog2() else { return false };
        self.later[bit as usize].push(entry);
        self.filled |= 1 << bit;
        true
    }

    #[inline]
    pub fn push(&mut self, entry: u128) {
        if !self.defer(entry) {
            let place = self.next.iter().rposition(|other| *other > entry).map_or(0, |at| at + 1);
            self.next.insert(place, entry);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u128> {
        if self.next.is_empty() && self.filled != 0 {
            let bit = self.filled.trailing_zeros() as usize;
            let mut bucket = std::mem::take(&mut self.later[bit]);
            self.filled &= self.filled - 1;
            self.least = bucket.iter().map(|entry| (entry >> FINE) as u64).min()?;
            for entry in bucket.drain(..) {
                if !self.defer(entry) {
                    self.next.push(entry);
                }
            }
            self.later[bit] = bucket;
            self.next.sort_unstable_by(|a, b| b.cmp(a));
        }
        self.next.pop()
    }
}
