//! A world that the runtime can ask directly.

use crate::runtime::sandbox::Plain;

/// What the simulation tells of its `world` and its agents, so that Lua need not ask them.
pub trait KnownWorld {
    fn hour(&self) -> f64;

    fn day(&self) -> f64;

    /// Whether the object at this address is an agent. It then stays one.
    fn is_agent(&self, address: usize) -> bool;

    /// A number or a flag of the agent at this address.
    fn agent_field(&self, address: usize, key: &[u8]) -> Option<Plain>;

    /// Whether this method of an agent changes nothing, and gives the same until the revision changes.
    fn is_steady(&self, method: &str) -> bool;

    fn revision(&self) -> u64;
}
