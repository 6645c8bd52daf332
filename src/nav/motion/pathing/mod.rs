//! Ways of getting somewhere other than the shortest path.

mod crumbs;
mod route;
mod stumble;
mod trace;
mod waypoints;

pub use crumbs::Crumbs;
pub use route::{Route, RouteMode};
pub use stumble::Stumble;
pub use trace::Trace;
pub use waypoints::Navigate;
