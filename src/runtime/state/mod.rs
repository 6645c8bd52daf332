//! What is kept between ticks: by each brain, and by the library for all of them.

mod brain;
mod core;
mod life;
mod memo;
mod names;
mod self_class;
mod self_object;
mod watch;
mod writer;

pub use self::core::Core;
pub use brain::{BrainState, ColdState, Frame, Plan, Root, RunParams, Shortcut, Sleep};
pub use life::Life;
pub use memo::{KnownWorld, Memo};
pub use self_class::own_fields;
pub use self_object::SelfObject;
pub use watch::{Reading, Watch};
pub use writer::SaveWriter;
