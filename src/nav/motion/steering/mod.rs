//! Steering behaviours (Reynolds, 1999).

mod arrive;
mod avoid_walls;
mod blend;
mod face;
mod seek;
mod wander;

pub use arrive::Arrive;
pub use avoid_walls::{AvoidWalls, along_walls};
pub use blend::Blend;
pub use face::Face;
pub use seek::Seek;
pub use wander::Wander;
