use std::io::{BufRead, IsTerminal};

use serde_json::json;

use super::{CliError, ProjectFolder, say, warn};
use crate::Saying;
use crate::explore::rehearsal::{Beat, Rehearsal};
use crate::project::supervise;
use crate::tree::{FileKind, Json};

const ORDERS: &str = "start NODE, set $name = VALUE or saliency NAME";

#[derive(clap::Args)]
pub struct TalkArgs {
    /// The title of the node to begin with; otherwise type `start NODE`
    node: Option<String>,
    /// Print a record of JSON for each line, set of options, command and end
    #[arg(long)]
    json: bool,
    /// The same seed gives the same draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Show the words in this language of assets/languages
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
}

fn words_of(saying: &Saying) -> String {
    match &saying.name {
        Some(name) => format!("{name}: {}", saying.text),
        None => saying.text.clone(),
    }
}

fn record_of(beat: &Beat) -> Json {
    let option = |Saying { id, name, text, available, tags, .. }: &Saying| json!({ "id": id, "speaker": name, "text": text, "available": available, "tags": tags });
    match beat {
        Beat::Line(Saying { id, name, text, tags, markup, .. }) => {
            let mut record =
                json!({ "type": "line", "id": id, "speaker": name, "text": text, "tags": tags });
            if !markup.is_empty() {
                record["markup"] = json!(markup);
            }
            record
        }
        Beat::Options(options) => {
            json!({ "type": "options", "options": Vec::from_iter(options.iter().map(option)) })
        }
        Beat::Command(text) => json!({ "type": "command", "text": text }),
        Beat::End(_) => json!({ "type": "end" }),
    }
}

fn show(beat: &Beat) {
    match beat {
        Beat::Line(line) => say(words_of(line)),
        Beat::Options(options) => {
            for (option, number) in options.iter().zip(1..) {
                let note = if option.available { "" } else { " (not available)" };
                say(format_args!("  {number}. {}{note}", words_of(option)));
            }
        }
        Beat::Command(text) => say(format_args!("<<{text}>>")),
        Beat::End(_) => say("(end)"),
    }
}

struct Reading {
    rehearsal: Rehearsal,
    is_json: bool,
    /// Those that wait for a number.
    options: Option<Vec<Saying>>,
    has_failed: bool,
}

impl Reading {
    /// Prints up to the next options, or to the end.
    fn read_on(&mut self) -> Result<(), String> {
        self.options = None;
        loop {
            let beat = self.rehearsal.next_beat().map_err(|error| error.to_string())?;
            if self.is_json {
                say(record_of(&beat))
            } else {
                show(&beat)
            }
            match beat {
                Beat::Line(_) | Beat::Command(_) => continue,
                Beat::Options(options) => self.options = Some(options),
                Beat::End(Some(error)) => {
                    warn(format_args!("error: {error}"));
                    self.has_failed = true;
                }
                Beat::End(None) => {}
            }
            return Ok(());
        }
    }

    fn obey(&mut self, typed: &str) -> Result<(), String> {
        if let Some(options) = &self.options {
            let is_taken = match typed.parse() {
                Ok(0) => options.iter().all(|option| !option.available),
                Ok(number) => self.rehearsal.answer(number).map_err(|error| error.to_string())?,
                Err(_) => false,
            };
            if !is_taken {
                return Err(format!(
                    "\"{typed}\" is not the number of an option that is available, or 0 if none is"
                ));
            }
            return self.read_on();
        }
        let (order, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let rest = rest.trim();
        let result = match (order, rest.split_once('=').or(rest.split_once(" to "))) {
            ("start", _) => return self.rehearsal.start(rest).and_then(|()| self.read_on()),
            ("saliency", _) => self.rehearsal.library.kit().call("set_saliency", rest),
            ("set", Some((name, value))) => {
                let value = serde_json::from_str(value).unwrap_or_else(|_| json!(value.trim()));
                self.rehearsal.set(name.trim().trim_start_matches('$'), &value)
            }
            _ => {
                return Err(format!("no conversation is running, and \"{typed}\" is not {ORDERS}"));
            }
        };
        result.map_err(|error| error.to_string())
    }
}

impl TalkArgs {
    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let project = folder.open()?;
        CliError::unless(supervise(move || self.read(&project))??)
    }

    /// True if there was no error.
    fn read(self, project: &crate::project::Project) -> Result<bool, String> {
        let rehearsal = Rehearsal::new(project, self.seed).map_err(|error| error.to_string())?;
        rehearsal
            .library
            .kit()
            .set_language(self.language.as_deref())
            .map_err(|error| error.to_string())?;
        let files = project.files.iter().filter(|(file, _)| file.kind == FileKind::Dialogue);
        let unreadable = files.filter_map(|(_, file)| file.content.as_ref().err());
        let mut has_failed = false;
        for problem in unreadable.chain(&rehearsal.problems).filter(|problem| problem.is_error()) {
            warn(format_args!("error: {problem}"));
            has_failed = true;
        }
        let mut reading = Reading { rehearsal, is_json: self.json, options: None, has_failed };
        let is_typed = std::io::stdin().is_terminal();
        match &self.node {
            Some(node) => reading.obey(&format!("start {node}"))?,
            None if is_typed => warn(format_args!("Type {ORDERS}.")),
            None => {}
        }
        for (line, number) in std::io::stdin().lock().lines().zip(1..) {
            let line = line
                .map_err(|error| format!("line {number} of the input cannot be read: {error}"))?;
            let typed = line.trim_start_matches('\u{feff}').trim();
            match if typed.is_empty() { Ok(()) } else { reading.obey(typed) } {
                Ok(()) => {}
                Err(cause) if is_typed => warn(cause),
                Err(cause) => return Err(format!("line {number} of the input: {cause}")),
            }
        }
        Ok(!reading.has_failed)
    }
}
