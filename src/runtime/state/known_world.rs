//! A world that the runtime can ask directly.

/// What the simulation tells of its `world` and its agents, so that Lua need not ask them.
pub trait KnownWorld {
    fn hour(&self) -> f64;

    fn day(&self) -> f64;

    /// Whether this method of an agent changes nothing, and gives the same until the revision changes.
    fn is_steady(&self, method: &str) -> bool;

    fn revision(&self) -> u64;
}
