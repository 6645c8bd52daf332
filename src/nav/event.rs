//! What navigation tells those who use it.

use super::BodyId;

/// Whoever began a move, as two numbers of the caller's own. Navigation only compares them and hands them back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(pub u64, pub u64);

/// An event of one body. With an owner, it is meant for that owner alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub body: BodyId,
    pub event: MoveEvent,
    pub owner: Option<Owner>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum MoveEvent {
    MoveFinish,
    MoveFail(MoveFailure),
    /// The body has come to this point of its route, counted from 0, and has passed so many in all.
    RoutePoint {
        index: usize,
        passed: usize,
    },
    ZoneEnter(String),
    ZoneExit(String),
}

/// Why a move did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveFailure {
    NoPath,
    Blocked,
    /// The body or its target was removed.
    Gone,
    /// Another owner began a move.
    Replaced,
    Halted,
    Died,
}
