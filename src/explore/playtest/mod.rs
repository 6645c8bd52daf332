//! Playtests: short Lua files that play a scene and expect things of it.
//! Each runs in a sandbox of its own, apart from the scene's scripts.

mod bindings;
mod from_run;
mod session;
mod sign;

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub use from_run::from_run;

use super::Run;
use crate::Library;
use crate::api;
use crate::project::{Content, Project, supervise};
use crate::runtime::tooling::Compilations;
use crate::runtime::tooling::LuaFault;
use crate::tree::FileId;
use session::Session;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub name: String,
    /// As messages show it.
    pub path: String,
    pub printed: Vec<String>,
    /// What its saves did not keep.
    pub losses: Vec<String>,
    pub ticks: u64,
    pub took: Duration,
    /// With how many seeds it failed, and with how many it was played, if it was given seeds.
    pub seeds: Option<[u64; 2]>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    pub line: Option<u32>,
    pub words: String,
    /// The agent that the playtest last named.
    pub agent: Option<String>,
    /// The moment, and what that agent was doing.
    pub circumstances: Vec<String>,
    /// Replays the scene up to the failure.
    pub run: Option<Run>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seeds = self
            .seeds
            .map(|[failed, all]| {
                format!(", with {} of {all} seeds", if failed > 0 { failed } else { all })
            })
            .unwrap_or_default();
        match &self.failure {
            None => write!(f, "ok    {} ({} ticks){seeds}", self.name, self.ticks)?,
            Some(failure) => {
                write!(f, "FAIL  {}{seeds}\n  {}", self.name, self.headline(failure))?;
                for line in &failure.circumstances {
                    write!(f, "\n  {line}")?;
                }
                for line in &self.printed {
                    write!(f, "\n  printed: {line}")?;
                }
            }
        }
        self.losses.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl Outcome {
    fn headline(&self, failure: &Failure) -> String {
        let line = failure.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", self.path, failure.words)
    }
}

pub fn run(project: &Project, name: &str) -> Outcome {
    run_with(project, name, None)
}

/// Plays it once with each seed in place of its own. The outcome is that of the first failure, if there is any.
pub fn run_with_seeds(project: &Project, name: &str, seeds: impl Iterator<Item = u64>) -> Outcome {
    let mut all = Outcome::default();
    for seed in seeds {
        let one = run_with(project, name, Some(seed));
        let [failed, played] = all.seeds.unwrap_or_default();
        let seeds = Some([failed + u64::from(one.failure.is_some()), played + 1]);
        let ticks = all.ticks + one.ticks;
        let took = all.took + one.took;
        all = Outcome { seeds, ticks, took, ..if all.failure.is_some() { all } else { one } };
    }
    all
}

fn run_with(project: &Project, name: &str, seed: Option<u64>) -> Outcome {
    let began = Instant::now();
    let own = project.clone();
    let file = FileId::playtest(name);
    let path = project.shown_path(&file);
    let outcome = supervise(move || play(own, &file, seed)).unwrap_or_else(|lost| Outcome {
        failure: Some(Failure { words: lost.to_string(), ..Failure::default() }),
        ..Outcome::default()
    });
    Outcome { name: name.to_owned(), path, took: began.elapsed(), ..outcome }
}

fn play(project: Project, file: &FileId, seed: Option<u64>) -> Outcome {
    let source = match project.files.get(file).map(|file| file.content.clone()) {
        Some(Ok(Content::Script(source))) => Ok(source),
        Some(Err(problem)) => {
            Err(LuaFault { line: problem.line, ..LuaFault::new(problem.message) })
        }
        _ => Err(LuaFault::new("there is no such playtest")),
    };
    let session = Rc::new(RefCell::new(Session::new(project, seed)));
    let played = source.and_then(|source| {
        let library = Library::blank(&Compilations::of_tools())?;
        let native = bindings::natives(&library, &session)?;
        library.tooling().run_file(&file.name, &source, api::PLAYTEST_PRELUDE, native)?;
        session.borrow().play().map(drop).map_err(LuaFault::new)
    });
    let session = session.borrow();
    let failure = played.err().map(|fault| session.failure(fault));
    Outcome {
        printed: session.printed.clone(),
        losses: session.losses.iter().take(20).cloned().collect(),
        ticks: session.ticks,
        failure,
        ..Outcome::default()
    }
}

impl Outcome {
    pub fn case(&self) -> super::junit::Case {
        super::junit::Case {
            name: self.name.clone(),
            file: Some(self.path.clone()),
            took: self.took,
            failure: self
                .failure
                .as_ref()
                .map(|failure| (self.headline(failure), self.to_string())),
            skipped: None,
        }
    }
}
