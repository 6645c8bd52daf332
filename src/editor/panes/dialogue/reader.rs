//! The box in which a conversation is read through, with no scene.
//!
//! Each reading is played anew from what the reader has done so far, so it follows every edit.

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls::{conversation, values};
use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, hint, icon_button, labelled, link, problem_line};
use crate::explore::rehearsal::{Beat, Rehearsal};
use crate::project::{Project, supervise};
use crate::tree::{FileId, Json, Param, Severity, Type};
use crate::yarn::syntax::TokenKind;
use crate::yarn::{File, ValueType};
use crate::{Error, Saying};

/// Only the end of a longer reading is shown.
const MOST_SHOWN: usize = 300;

#[derive(Clone, PartialEq)]
enum Act {
    Start(String),
    /// Counted from 1.
    Answer(usize),
}

/// All that a reading hangs on, besides the files.
#[derive(Clone, Default, PartialEq)]
struct Plan {
    /// The variables that do not begin with their declared values.
    values: BTreeMap<String, Json>,
    acts: Vec<Act>,
    seed: u64,
}

enum Entry {
    Start(String),
    Beat(Beat),
    Answer(Saying),
}

#[derive(Default)]
struct Reading {
    entries: Vec<Entry>,
    /// How many of the plan's acts could be done. An edit may have taken an option away.
    acts_done: usize,
}

impl Reading {
    fn of(project: &Project, plan: &Plan) -> Self {
        let mut reading = Self::default();
        if let Err(cause) = reading.play(project, plan) {
            reading.entries.push(Entry::Beat(Beat::End(Some(cause))));
        }
        reading
    }

    fn play(&mut self, project: &Project, plan: &Plan) -> Result<(), String> {
        let words = |error: Error| error.to_string();
        let mut rehearsal = Rehearsal::new(project, plan.seed).map_err(words)?;
        for (name, value) in &plan.values {
            rehearsal.set(name, value).map_err(words)?;
        }
        for act in &plan.acts {
            match act {
                Act::Start(title) => {
                    self.entries.push(Entry::Start(title.clone()));
                    rehearsal.start(title)?;
                }
                Act::Answer(number) => {
                    let option = self.options().get(number - 1).filter(|option| option.available);
                    let Some(option) = option.cloned() else { break };
                    rehearsal.answer(*number).map_err(words)?;
                    self.entries.pop();
                    self.entries.push(Entry::Answer(option));
                }
            }
            self.acts_done += 1;
            let mut waits = false;
            while !waits {
                let beat = rehearsal.next_beat().map_err(words)?;
                waits = match &beat {
                    Beat::Options(options) => options.iter().any(|option| option.available),
                    Beat::End(_) => true,
                    Beat::Line(_) | Beat::Command(_) => false,
                };
                self.entries.push(Entry::Beat(beat));
            }
        }
        Ok(())
    }

    /// Those that wait for an answer.
    fn options(&self) -> &[Saying] {
        match self.entries.last() {
            Some(Entry::Beat(Beat::Options(options))) => options,
            _ => &[],
        }
    }
}

#[derive(Default)]
pub struct Reader {
    plan: Plan,
    /// The plan and the project's revision of the last reading that was begun.
    played: (Plan, u64),
    job: Job<Reading>,
    reading: Reading,
    shows_values: bool,
    /// The newest entry is to come into view.
    follows: bool,
}

impl Reader {
    pub fn catch_up(&mut self) {
        if let Some(reading) = self.job.take() {
            self.reading = reading;
        }
    }

    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        !self.job.is_running()
    }

    fn act(&mut self, act: Act) {
        self.plan.acts.truncate(self.reading.acts_done);
        self.plan.acts.push(act);
        self.follows = true;
    }

    fn play_if_outdated(&mut self, studio: &Studio) {
        let now = (self.plan.clone(), studio.workspace.revision);
        if self.job.is_running() || self.played == now {
            return;
        }
        self.played = now;
        if self.plan.acts.is_empty() {
            self.reading = Reading::default();
            return;
        }
        let project = studio.workspace.edited();
        let plan = self.plan.clone();
        self.job = Job::start(&studio.ctx, move || {
            supervise(move || Reading::of(&project, &plan)).unwrap_or_else(|lost| Reading {
                entries: vec![Entry::Beat(Beat::End(Some(lost.to_string())))],
                acts_done: 0,
            })
        });
    }

    /// `title` is that of the node at the cursor.
    pub fn show(&mut self, ui: &mut Ui, studio: &Studio, file: &File, title: &str) {
        ui.horizontal(|ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.buttons(ui, title)
            });
        });
        let area = egui::ScrollArea::vertical().id_salt(self.shows_values).auto_shrink(false);
        area.show(ui, |ui| {
            if self.shows_values {
                self.values(ui, studio, file);
            } else if self.plan.acts.is_empty() {
                hint(ui, "Read the node at the cursor as a player would. No command is run.");
            } else {
                self.entries(ui, studio);
            }
        });
        self.play_if_outdated(studio);
    }

    fn buttons(&mut self, ui: &mut Ui, title: &str) {
        described(
            ui.toggle_value(&mut self.shows_values, "$"),
            "The variables that a reading begins with",
        );
        ui.add_enabled_ui(!self.plan.acts.is_empty(), |ui| {
            if icon_button(ui, icon::ERASER, "Forget all that has been read").clicked() {
                self.plan.acts.clear();
                self.plan.seed += 1;
            }
            if icon_button(ui, icon::ARROW_U_UP_LEFT, "Take back the last answer").clicked() {
                self.plan.acts.truncate(self.reading.acts_done.saturating_sub(1));
            }
        });
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            let words = format!("Read {title}");
            let button = ui.add_enabled(
                !title.is_empty(),
                egui::Button::new(format!("{} {words}", icon::PLAY)).truncate(),
            );
            let help =
                "Variables, and what has been said once, stay as the last reading has left them.";
            if labelled(button, &words).on_hover_text(help).clicked() {
                self.shows_values = false;
                self.act(Act::Start(title.to_owned()));
            }
        });
    }

    fn values(&mut self, ui: &mut Ui, studio: &Studio, file: &File) {
        let named = file.tokens.iter().filter(|token| token.kind == TokenKind::Variable);
        let named = BTreeSet::from_iter(named.map(|token| &file.source[token.span.clone()]));
        let mut params = Vec::new();
        for (name, variable) in &studio.workspace.checked.dialogue.variables {
            if !variable.is_smart
                && (named.contains(name.as_str()) || self.plan.values.contains_key(name))
            {
                let of = match variable.of {
                    Some(ValueType::Number) => Type::Number,
                    Some(ValueType::Bool) => Type::Boolean,
                    Some(ValueType::String) => Type::String,
                    _ => Type::Any,
                };
                let default = variable.default.clone().unwrap_or_default();
                params.push(Param { name: name.clone(), of, default, ..Param::default() });
            }
        }
        if params.is_empty() {
            hint(ui, "This file names no variable.");
        }
        values::named(ui, studio, &params, &mut self.plan.values, None);
    }

    fn entries(&mut self, ui: &mut Ui, studio: &Studio) {
        let colors = colors(ui);
        let is_current = !self.job.is_running() && self.played.0 == self.plan;
        let entries = &self.reading.entries;
        let mut picked = None;
        for (index, entry) in
            entries.iter().enumerate().skip(entries.len().saturating_sub(MOST_SHOWN))
        {
            match entry {
                Entry::Start(title) => {
                    _ = ui.label(RichText::new(title).small().color(colors.composite))
                }
                Entry::Beat(Beat::Line(line)) => {
                    said(ui, studio, line, conversation::line(ui, line))
                }
                Entry::Answer(option) => {
                    let words = RichText::new(format!("{} {}", icon::ARROW_RIGHT, option.text));
                    said(ui, studio, option, words.color(colors.selection));
                }
                Entry::Beat(Beat::Command(text)) => {
                    _ = ui.label(RichText::new(format!("<<{text}>>")).color(colors.action))
                }
                Entry::Beat(Beat::Options(options)) => {
                    let number = conversation::options(ui, options, index + 1 == entries.len());
                    picked = picked.or(number);
                }
                Entry::Beat(Beat::End(None)) => _ = ui.weak("The end."),
                Entry::Beat(Beat::End(Some(cause))) => _ = problem_line(ui, Severity::Error, cause),
            }
        }
        if is_current && std::mem::take(&mut self.follows) {
            ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
        }
        if let Some(number) = picked.filter(|_| is_current) {
            self.act(Act::Answer(number));
        }
    }
}

/// A click on it goes to its line.
fn said(ui: &mut Ui, studio: &Studio, saying: &Saying, words: impl Into<egui::WidgetText>) {
    if link(ui, words).clicked()
        && let Some(file) = &saying.file
    {
        studio.request(Request::reveal(&FileId::dialogue(file), saying.line, None));
    }
}
