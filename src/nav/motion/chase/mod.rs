//! Chasing and evading. None of these looks for a way round walls.

mod axis;
mod evade;
mod flee;
mod intercept;
mod line;

pub use axis::AxisChase;
pub use evade::Evade;
pub use flee::Flee;
pub use intercept::Intercept;
#[cfg(feature = "internals")]
pub use intercept::meeting_point;
pub use line::LineChase;
