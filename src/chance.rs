//! Chance. Every draw of a brain, a body or a scene is made by [`Random::choose`], so that a tool
//! which explores a scene can answer each one itself.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

const FIRST_MODULUS: u64 = 2_147_483_563;
const SECOND_MODULUS: u64 = 2_147_483_399;
/// The largest prime below 2^26.
const HALF: u64 = 67_108_859;

/// What a draw decides. Its answer is always a fraction from 0 up to, but not including, 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice<'a> {
    /// Whether something with these odds happens. It does if the fraction is below them.
    Chance(f64),
    /// One of so many equally likely things, each of which has an equal stretch of the fractions.
    OneOf(f64),
    /// One of several things, each with a stretch in proportion to its weight.
    Weighted(&'a [f64]),
    /// The fraction itself.
    Fraction,
    /// One of the answers in a dialogue between these two agents, each with an equal stretch.
    Answer { options: &'a [String], between: [u32; 2] },
    /// Which of so many things the player's stand-in goes to next, each with an equal stretch.
    /// The run files of older proofs decide these.
    Errand(usize),
    /// A fraction that a proof leaves as it was drawn, such as the wobble of a walk.
    Noise,
}

/// The fraction in the middle of the stretch of one of `count` equal things.
#[cfg(feature = "world")]
pub fn fraction_of(index: usize, count: usize) -> f64 {
    (index as f64 + 0.5) / count as f64
}

/// The fraction that decides a choice which comes to `usual` unless it is being answered.
pub fn decide(choice: Choice<'_>, usual: f64) -> f64 {
    CHOOSER.with(|chooser| chooser.borrow_mut().as_mut().map_or(usual, |ask| ask(choice, usual)))
}

/// It is given a choice and the fraction that was drawn, and returns the fraction to use.
type Chooser = Box<dyn FnMut(Choice<'_>, f64) -> f64>;

thread_local! {
    /// It has no destructor, so that a game's own exit handlers can still stop brains.
    static CHOOSER: ManuallyDrop<RefCell<Option<Chooser>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Runs `work` with every draw on this thread answered by `chooser`. One thread owns a whole scene,
/// so that is all of its draws. Streams advance as they otherwise would.
pub fn answering<T>(
    chooser: impl FnMut(Choice<'_>, f64) -> f64 + 'static,
    work: impl FnOnce() -> T,
) -> T {
    struct Restore(Option<Chooser>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CHOOSER.with(|chooser| chooser.replace(self.0.take()));
        }
    }
    let _restore = Restore(CHOOSER.with(|own| own.replace(Some(Box::new(chooser)))));
    work()
}

/// A stream of draws: L'Ecuyer's combined generator (CACM 31(6), 1988).
/// Every intermediate value is below 2^53, so plain Lua of any version can draw the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random(u32, u32);

impl Random {
    /// Squaring the halves into each other makes neighbouring seeds unrelated.
    pub fn new(seed: u64) -> Self {
        let (mut low, mut high) = (seed % HALF, seed / HALF % HALF);
        let top = seed / HALF / HALF;
        for round in 1..=8 {
            (low, high) = ((high + low * low + 7_368_787 * round + top) % HALF, low);
        }
        let spread = |a: u64, b: u64, modulus: u64| (1 + (a * 32 + b % 32) % (modulus - 1)) as u32;
        Self(spread(low, high, FIRST_MODULUS), spread(high, low, SECOND_MODULUS))
    }

    pub fn state(self) -> [f64; 2] {
        [self.0.into(), self.1.into()]
    }

    pub fn from_state([first, second]: [f64; 2]) -> Option<Self> {
        let fits =
            |half: f64, modulus: u64| half.fract() == 0.0 && (1.0..modulus as f64).contains(&half);
        (fits(first, FIRST_MODULUS) && fits(second, SECOND_MODULUS))
            .then_some(Self(first as u32, second as u32))
    }

    /// A fraction from 0 up to, but not including, 1, which decides `choice`.
    pub fn choose(&mut self, choice: Choice<'_>) -> f64 {
        decide(choice, self.draw())
    }

    /// Another stream, seeded from this one.
    pub fn split(&mut self) -> Self {
        Self::new((self.draw() * 1e15) as u64)
    }

    fn draw(&mut self) -> f64 {
        let first = u64::from(self.0) * 40_014 % FIRST_MODULUS;
        let second = u64::from(self.1) * 40_692 % SECOND_MODULUS;
        *self = Self(first as u32, second as u32);
        let span = FIRST_MODULUS - 1;
        ((first + span - second) % span) as f64 / span as f64
    }
}

/// A seed for one named user of chance, so that adding another changes nobody else's draws.
pub fn derive_seed(seed: u64, name: &str) -> u64 {
    let bytes = seed.to_le_bytes().into_iter().chain(name.bytes());
    // FNV-1a, cut to what a Lua number holds exactly.
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    }) >> 12
}

#[cfg(test)]
mod tests {
    use super::Random;

    #[test]
    fn first_draws_of_neighbouring_seeds_are_even_and_unrelated() {
        let draws: Vec<f64> = (0..20_000).map(|seed| Random::new(seed).draw()).collect();
        let mut pairs = [[0; 4]; 4];
        for pair in draws.windows(2) {
            pairs[(pair[0] * 4.0) as usize][(pair[1] * 4.0) as usize] += 1;
        }
        assert!(pairs.as_flattened().iter().all(|count| (1120..1380).contains(count)), "{pairs:?}");
    }
}
