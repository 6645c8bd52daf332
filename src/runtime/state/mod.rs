//! What is kept between ticks: by each brain, and by the library for all of them.

mod brain;
mod core;
mod known_world;
mod life;
mod memo;
mod names;
mod plan;
mod self_class;
mod self_object;
mod watch;
mod writer;

pub use self::core::Core;
pub use brain::{BrainState, ColdState, Frame, Root, RunParams, Sleep};
pub use known_world::KnownWorld;
pub use life::Life;
pub use memo::Memo;
pub use plan::{Plan, Shortcut};
pub use self_class::own_fields;
pub use self_object::SelfObject;
pub use watch::{Reading, Watch};
pub use writer::SaveWriter;
