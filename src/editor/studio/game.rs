//! Listening for a game, and opening a game's recording.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use super::Studio;
use crate::Link;
use crate::debug::game::{Lines, Listener, new_token};
use crate::editor::pane::Pane;
use crate::editor::request::Request;
use crate::project::{Output, OutputFile};

impl Studio {
    pub fn open_recording(&mut self, path: &Path) -> Result<(), String> {
        Lines::open(path)?;
        self.player.open_recording(&self.workspace.saved, path);
        self.turn_to_game(Pane::Timeline);
        Ok(())
    }

    fn turn_to_game(&mut self, pane: Pane) {
        self.edits_scene = false;
        self.heat = None;
        self.workspace.show_foreign(Vec::new());
        self.request(Request::BeginPlaying);
        self.request(Request::BringToFront(pane));
    }

    /// The address that was typed, which may lack a port, or else the usual one.
    fn address(&self) -> Result<SocketAddr, String> {
        let text = self.settings.link_address.trim();
        let usual = Link::USUAL_ADDRESS;
        let alone = || text.parse::<IpAddr>().map(|address| (address, usual.port()).into());
        let typed = if text.is_empty() { Ok(usual) } else { text.parse().or_else(|_| alone()) };
        typed.map_err(|_| format!("“{text}” is not an address such as {usual}."))
    }

    /// Only loopback goes without a token. The token is kept, so that a game's build goes on working.
    pub fn listen(&mut self, address: Option<SocketAddr>) {
        let listening = address.map_or_else(|| self.address(), Ok).and_then(|address| {
            if address.ip().is_loopback() {
                return Listener::bind(address, "");
            } else if self.settings.link_token.is_empty() {
                self.settings.link_token = new_token()?;
            }
            Listener::bind(address, &self.settings.link_token)
        });
        match listening {
            Ok(listener) => {
                self.player.listen(&self.workspace.saved, listener);
                self.turn_to_game(Pane::Game);
            }
            Err(cause) => {
                self.tell(Err(cause));
                self.request(Request::BringToFront(Pane::Game));
            }
        }
    }

    /// Lets the attached game have the project's files, from now on and when it connects again.
    pub fn accept_game(&mut self) {
        let Some(game) = self.player.game.as_mut() else { return };
        game.is_accepted = true;
        self.settings.places[0].accepted_games.add(&game.status.first_bundle);
        self.notice = None;
        self.player.send_files();
    }

    /// Goes back to the scene.
    pub fn leave_game(&mut self) {
        self.player.load(&self.workspace.saved, self.player.scene.clone());
        self.request(Request::FitStage);
    }

    /// Copies all that the game has sent so far.
    pub fn save_recording(&self, path: &Path) -> Result<(), String> {
        let copy = OutputFile::new(&self.workspace.saved.root, path, Output::Recording)?;
        let recording = self.player.runner.as_ref().map(|runner| runner.recording());
        let whole = recording
            .and_then(|recording| Some(recording.game.as_ref()?.passage_to_show(u64::MAX)));
        whole.ok_or("No game has been recorded yet.")?.save_all_before(&copy)
    }

    pub(super) fn follow_game(&mut self) {
        let news = self.player.catch_up_with_game();
        let has_other_files = news.files.is_some();
        if let Some(notice) = news.notice {
            self.tell(notice);
        }
        if let Some(files) = news.files.or_else(|| self.player.game.is_none().then(Vec::new)) {
            self.workspace.show_foreign(files);
        }
        if news.is_refused {
            self.request(Request::BringToFront(Pane::Game));
        }
        if let Some(game) = self.player.game.as_mut().filter(|game| !game.is_file()) {
            let accepted = &mut self.settings.places[0].accepted_games;
            if news.has_begun {
                game.is_accepted = accepted.holds(&game.status.first_bundle, &self.workspace.saved);
            }
            // It shows the files that it has been sent when it connects again.
            if game.is_accepted && (news.has_begun || has_other_files) {
                accepted.add(&game.bundle);
            }
        }
        if news.has_begun {
            self.awaited_agent = Some(None);
            self.request(Request::FitStage);
        }
    }
}
