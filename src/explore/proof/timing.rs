//! A situation holds no times, so a move is played as early as it can be. Yet what it sets going may end before some time
//! that is due, or after it, and the player may pick his moment. So each wait that follows a move of his is also played
//! with that move put off: once so that the time comes just after the wait begins, and once just before it would end.

use std::collections::BTreeSet;

use super::moves::{Act, Move};
use super::search::Retiming;
use super::situation::View;

/// Of the times that are due after a wait, so many are tried. For a wait that a walk or a dialogue ends, and no timer, it is
/// only the first, and only just after the wait begins.
const MOST_TIMES: usize = 2;

/// The player's last move that set something going while some time was due.
#[derive(Clone)]
pub struct Chain {
    pub act: Act,
    began: u64,
    /// He could have put it off until this tick.
    latest: u64,
    /// That move and all since.
    length: usize,
}

impl Chain {
    /// The chain once a move has been played that began in this tick.
    pub fn after(chain: Option<Self>, played: &Move, began: u64) -> Option<Self> {
        match played.act {
            Act::Dawdle(_) => None,
            _ if played.slack == 0 => chain.map(|chain| Self { length: chain.length + 1, ..chain }),
            _ => Some(Self {
                act: played.act.clone(),
                began,
                latest: began + u64::from(played.slack),
                length: 1,
            }),
        }
    }

    /// For its last wait, which ran between these ticks while `dues` were pending. Each comes with a number that
    /// tells it from the others of that wait.
    pub fn retimings(
        &self,
        [from, to]: [u64; 2],
        dues: &BTreeSet<u64>,
    ) -> Vec<(usize, Retiming<Move>)> {
        let is_timed = dues.range(to.saturating_sub(3)..=to + 1).next().is_some();
        let mut moments = vec![from + 1];
        moments.extend(Some(to.saturating_sub(2)).filter(|last| is_timed && *last > from + 1));
        let later = dues.range(to + 1..).take(if is_timed { MOST_TIMES } else { 1 });
        let delays = later.flat_map(|due| moments.iter().map(move |moment| due - moment));
        let retiming = |(number, delay): (usize, u64)| {
            let lead = self.latest.checked_sub(self.began + delay).filter(|lead| *lead > 0)?;
            let pause = Act::Dawdle(lead.try_into().ok()?).into();
            Some((number, Retiming { pause, moves_back: self.length }))
        };
        delays.enumerate().filter_map(retiming).collect()
    }
}

/// None unless a move that has led from one view to the other has set something going. Otherwise the tick at which
/// the last timer that it has started ends, or 0.
pub fn set_going(before: &View, after: &View) -> Option<u64> {
    // A due tick is rounded anew at each look.
    let is_new = |due: &u64| before.dues.range(due.saturating_sub(1)..=due + 1).next().is_none();
    let last_new = after.dues.iter().copied().rfind(is_new);
    last_new.or(after.is_busy.then_some(0)).filter(|_| before.key() != after.key())
}
