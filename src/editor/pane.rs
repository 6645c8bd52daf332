//! The names of the panes. The dock remembers its arrangement by them.

use egui_phosphor::regular as icon;
use serde::{Deserialize, Serialize};

use crate::tree::FileKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pane {
    Files,
    Palette,
    Tree,
    Preview,
    Inspector,
    Script,
    Log,
    Problems,
    Search,
    Reference,
    Timeline,
    Why,
    Breakpoints,
    Profile,
    Playtests,
    Sweep,
    Proof,
    Detail,
    Days,
    Agent,
    Game,
    Dialogue,
    Overview,
}

/// The panes as they stand for one job. The manual calls it a workspace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Arrangement {
    Draw,
    #[default]
    Play,
    Test,
    All,
}

impl Arrangement {
    pub const ALL: [Self; 4] = [Self::Draw, Self::Play, Self::Test, Self::All];
}

impl Pane {
    pub fn showing(kind: FileKind) -> Self {
        match kind {
            FileKind::Tree => Self::Tree,
            FileKind::Script | FileKind::Playtest => Self::Script,
            FileKind::Scene | FileKind::Map | FileKind::Start => Self::Preview,
            FileKind::Dialogue => Self::Dialogue,
            FileKind::Language => Self::Files,
        }
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Files => icon::FOLDER,
            Self::Palette => icon::SQUARES_FOUR,
            Self::Tree => icon::TREE_STRUCTURE,
            Self::Preview => icon::GAME_CONTROLLER,
            Self::Inspector => icon::SLIDERS_HORIZONTAL,
            Self::Script => icon::FILE_CODE,
            Self::Log => icon::LIST_DASHES,
            Self::Search => icon::MAGNIFYING_GLASS,
            Self::Reference => icon::BOOK_OPEN,
            Self::Timeline => icon::CLOCK_COUNTER_CLOCKWISE,
            Self::Why => icon::DETECTIVE,
            Self::Breakpoints => icon::HAND_PALM,
            Self::Profile => icon::GAUGE,
            Self::Playtests => icon::CHECKS,
            Self::Sweep => icon::DICE_FIVE,
            Self::Proof => icon::SEAL_CHECK,
            Self::Problems => icon::WARNING,
            Self::Detail => icon::FLOW_ARROW,
            Self::Days => icon::CALENDAR_DOTS,
            Self::Game => icon::PLUGS_CONNECTED,
            Self::Agent => icon::PERSON,
            Self::Dialogue => icon::CHATS,
            Self::Overview => icon::LIST_MAGNIFYING_GLASS,
        }
    }
}
