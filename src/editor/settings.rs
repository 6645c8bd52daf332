//! What the editor remembers from one start to the next.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

const RECENT_PROJECTS: usize = 8;

/// Where the designer was in a project.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecentProject {
    pub root: PathBuf,
    pub scene: Option<String>,
    pub tree: Option<String>,
    pub export_to: Option<PathBuf>,
    pub export: crate::export::Options,
    pub accepted_games: super::accepted::AcceptedGames,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The open project's is first.
    pub places: Vec<RecentProject>,
    /// The program behind "Open in my editor"; empty for the system's choice.
    pub text_editor: String,
    pub hides_minimap: bool,
    /// Trees are shown as indented text.
    pub shows_outline: bool,
    /// Trees start again when their files are saved, and do not carry on.
    pub starts_again: bool,
    /// Where to listen for a game, as it was typed; empty for the usual address.
    pub link_address: String,
    /// Made when it is first needed.
    pub link_token: String,
    /// Where unsaved edits are kept against a crash.
    #[serde(skip)]
    pub recovery_folder: Option<PathBuf>,
}

impl Settings {
    /// Makes this project's place the first.
    pub fn visit(&mut self, root: PathBuf) -> RecentProject {
        let known = self.places.extract_if(.., |place| place.root == root).last();
        self.places.truncate(RECENT_PROJECTS);
        self.places.insert(0, known.unwrap_or(RecentProject { root, ..RecentProject::default() }));
        self.places[0].clone()
    }
}
