use std::collections::{BTreeSet, HashMap};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::console::Console;
use super::timeline::TextTimeline;
use super::{CliError, warn};
use crate::debug::Explainer;
use crate::debug::game::{Cast, Cause, Lines, News, Turn};
use crate::nav::{BodyId, Clock};
use crate::runtime::recording::format::Step;
use crate::sim::Record;
use crate::trace::{Called, Hook, What};
use crate::tree::did_you_mean;
use crate::words::data_words;

#[derive(clap::Args)]
pub struct ShowArgs {
    /// A recording that a game has written
    file: PathBuf,
    /// Show only the brains that were spawned with this name
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Add each reason, with the values that it read, and who wrote each key
    #[arg(long)]
    why: bool,
}

/// What is remembered of one brain.
#[derive(Default)]
struct ShownBrain {
    /// Its own count, at its last line.
    tick: u64,
    /// The steps of its state, which wait for the tick that follows and gives their time.
    held: Vec<Turn>,
    /// The reasons of its last tick. They are not given again while they stay the same.
    reasons: Vec<String>,
}

struct Printer<W: Write> {
    show: ShowArgs,
    timeline: TextTimeline<W>,
    brains: HashMap<(BodyId, usize), ShownBrain>,
    explainers: HashMap<BodyId, Explainer>,
}

/// Entries and exits are in the timeline already, and a hook that only ran is no reason.
fn is_reason(what: &What) -> bool {
    match what {
        What::Enter | What::Exit { .. } => false,
        What::Return { called: Called::Hook { hook, .. }, answer: Some(answer) } => {
            *hook == Hook::Detect || answer.raised || !answer.value.is_null()
        }
        _ => true,
    }
}

impl<W: Write> Printer<W> {
    fn reason(&mut self, tick: u64, turn: &Turn, step: &Step) -> Option<String> {
        let explainer = self.explainers.entry(turn.body).or_default();
        let words = explainer.note_recorded(tick, turn, step).filter(|_| is_reason(&step.what));
        let What::Wrote { key, value, .. } = &step.what else {
            return Some(format!("  “{}”: {}", step.node.as_ref()?.label, words?));
        };
        let writer = explainer.writer(key).map(|writer| format!(" ({writer})"));
        Some(format!("  {key} is {}{}", data_words(value), writer.unwrap_or_default()))
    }

    fn print(&mut self, tick: u64, turn: &Turn) {
        let reasons = turn
            .steps
            .iter()
            .map(|(step, _)| self.show.why.then(|| self.reason(tick, turn, step)).flatten());
        let reasons = Vec::from_iter(reasons);
        let given = Vec::from_iter(reasons.iter().flatten().cloned());
        let shown = self.brains.entry((turn.body, turn.slot)).or_default();
        let is_new = given != shown.reasons || turn.steps.iter().any(|(step, _)| step.is_news());
        if matches!(turn.cause, Cause::Tick(_)) {
            shown.reasons = given;
        }
        for (step, reason) in turn.steps.iter().zip(reasons) {
            if let Some(record) = turn.record(tick, step) {
                self.timeline.add(&record);
            }
            if is_new && let Some(words) = reason {
                self.timeline.line(Clock::foreign().at(tick), &turn.name, &words);
            }
        }
    }

    fn take(&mut self, turn: Turn) {
        let shown = self.brains.entry((turn.body, turn.slot)).or_default();
        match turn.cause {
            Cause::Tick(tick) => shown.tick = tick,
            Cause::Gone => {}
            _ => return shown.held.extend((!turn.steps.is_empty()).then_some(turn)),
        }
        let tick = shown.tick;
        let held = std::mem::take(&mut shown.held);
        for turn in held.iter().chain([&turn]) {
            self.print(tick, turn);
        }
    }

    fn is_wanted(&self, cast: &Cast, body: BodyId) -> bool {
        self.show.agent.as_ref().is_none_or(|name| cast.is_called(body, name))
    }

    fn read(&mut self, lines: &mut Lines, cast: &mut Cast) -> Result<(), String> {
        while let Some(line) = lines.next(None)? {
            match cast.take(line).map_err(|cause| lines.blame(&cause))? {
                Some(News::Turn(turn)) if self.is_wanted(cast, turn.body) => self.take(turn),
                Some(News::Reloaded(files)) => {
                    self.timeline.add(&Record::of_reload(cast.frame, &files))
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl ShowArgs {
    pub(super) fn run(self) -> Result<(), CliError> {
        let (mut lines, bundle) = Lines::open(&self.file)?;
        let mut cast = Cast::new(bundle.into(), 0);
        let timeline = TextTimeline::new(Clock::foreign(), BufWriter::new(Console));
        let mut printer =
            Printer { show: self, timeline, brains: HashMap::new(), explainers: HashMap::new() };
        let read = printer.read(&mut lines, &mut cast);
        printer.timeline.count_repeats(u64::MAX);
        for wait in cast.waits() {
            if printer.is_wanted(&cast, wait.body) {
                let since =
                    wait.since.map_or("all along".to_owned(), |tick| format!("since tick {tick}"));
                let lack =
                    wait.lack().map(|lack| format!(": it waits for {lack}")).unwrap_or_default();
                let words = format!("is still at “{}”, {since}{lack}", wait.title);
                printer.timeline.line("The end  ", cast.name(wait.body), &words);
            }
        }
        // The errors of the game's scripts are what the recording has to tell, and no fault of the command.
        printer.timeline.finish();
        read?;
        if lines.was_cut {
            warn(format_args!(
                "warning: {}",
                lines.blame("the last line is cut short, and is left out")
            ));
        }
        match printer
            .show
            .agent
            .filter(|name| cast.number_of(|body, _| cast.is_called(body, name)).is_none())
        {
            Some(name) => {
                let hint = did_you_mean(&name, BTreeSet::from_iter(cast.given_names()));
                Err(CliError::WrongCall(format!(
                    "{} holds no brain named \"{name}\"{hint}",
                    printer.show.file.display()
                )))
            }
            None => Ok(()),
        }
    }
}
