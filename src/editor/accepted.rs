//! The games that the designer has let have a project's files.
//!
//! Any program can connect to the editor and say that it is a game, and a game has no name that it
//! could prove. So it is known again by the trees and scripts that it shows.

use serde::{Deserialize, Serialize};

use crate::Bundle;
use crate::chance::derive_seed;
use crate::export::{differs, files_of};
use crate::project::Project;

const MOST_REMEMBERED: usize = 64;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    /// Of the names of its trees.
    names: u64,
    /// Of all its files.
    contents: u64,
}

impl Fingerprint {
    fn of(game: &Bundle) -> Self {
        let names = game.tree_names().fold(0, derive_seed);
        let texts = files_of(game).map(|(_, content)| content.to_text());
        Self { names, contents: texts.fold(names, |sum, text| derive_seed(sum, &text)) }
    }
}

/// The newest is first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AcceptedGames(Vec<Fingerprint>);

impl AcceptedGames {
    pub fn add(&mut self, game: &Bundle) {
        let fingerprint = Fingerprint::of(game);
        self.0.retain(|known| *known != fingerprint);
        self.0.insert(0, fingerprint);
        self.0.truncate(MOST_REMEMBERED);
    }

    /// Whether it has the very files of an accepted game, or is a fresh export of that game's trees.
    pub fn holds(&self, game: &Bundle, project: &Project) -> bool {
        let fingerprint = Fingerprint::of(game);
        let is_own =
            |(file, _): &(_, _)| project.files.get(file).is_some_and(|own| own.path.is_some());
        let is_fresh_export = || {
            let own = Vec::from_iter(files_of(game).filter(is_own));
            !own.is_empty() && own.iter().all(|(file, _)| !differs(project, game, file))
        };
        self.0.contains(&fingerprint)
            || (self.0.iter().any(|known| known.names == fingerprint.names) && is_fresh_export())
    }
}
