//! Where a game's recording goes: one stream of lines, of which a file, a bounded buffer and the
//! editor each get the brains that they have asked for.

mod board;
mod recent;
mod recorder;
mod session;

pub use super::protocol::format;
pub use board::{BlackboardWatch, KeyChange};
pub use recent::{Brains, Recent, Ring};
pub use recorder::{Audience, FollowedAgent, FollowedBrain, LineRecorder, header_of};
pub use session::LinkSession;
