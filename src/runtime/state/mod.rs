//! What is kept between ticks: by each brain, and by the library for all of them.

mod brain;
mod core;
mod life;
mod names;
mod self_object;
mod writer;

pub use self::core::Core;
pub use brain::{BrainState, ColdState, Frame, Plan, Root, RunParams, Shortcut};
pub use life::Life;
pub use self_object::{SelfObject, own_fields};
pub use writer::SaveWriter;
