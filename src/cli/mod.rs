//! The command line: one file a command, each of which parses, calls and prints.

mod check;
mod console;
mod diff;
mod edit;
mod export;
mod fmt;
mod import;
mod merge;
mod new;
mod progress;
mod prove;
mod run;
mod schema;
mod show;
mod sweep;
mod talk;
mod test;
mod timeline;
mod translate;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::project::{
    Checked, Output, OutputFile, Project, Stuck, ensure_within, finish_interrupted,
};
use console::{say, warn};

/// A behaviour-tree editor with a living preview. With no command, it opens the editor.
#[derive(Parser)]
#[command(name = "pleach", version)]
struct Cli {
    /// The project, or a game's recording, to open in the editor [default: the current folder]
    dir: Option<PathBuf>,
    /// Listen for a game from the start, at this address [default: 127.0.0.1:7532]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, require_equals = true)]
    listen: Option<Option<std::net::SocketAddr>>,
    #[command(flatten)]
    project: ProjectFolder,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Args)]
struct ProjectFolder {
    /// The project's folder
    #[arg(long = "project", value_name = "DIR", default_value = ".", global = true)]
    root: PathBuf,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Make a small working project
    New(new::NewArgs),
    /// List every problem in the project
    Check,
    /// Save every tree and scene in canonical form, and give each line of Yarn an id
    Fmt(fmt::FmtArgs),
    /// Simulate a scene, and print its timeline
    Run(run::RunArgs),
    /// Print the timeline of a recording that a game has written
    Show(show::ShowArgs),
    /// Play conversations with no scene, answering from standard input
    Talk(talk::TalkArgs),
    /// Run the playtests
    Test(test::TestArgs),
    /// Run a scene over many seeds, and report on them
    Sweep(sweep::SweepArgs),
    /// Explore the ways that a scene can go, and find those that break its rules
    Prove(prove::ProveArgs),
    /// Write the trees and their scripts for a game
    Export(export::ExportArgs),
    /// Write every text to a sheet for translators, or take one back in
    Translate(translate::TranslateArgs),
    /// Bring another tool's trees into the project
    Import(import::ImportArgs),
    /// Tell what changed between two versions of a tree
    Diff(diff::DiffArgs),
    /// Merge two versions of a tree into the first, as a git merge driver does
    Merge(merge::MergeArgs),
    /// Write the JSON Schemas of trees and scenes
    Schema(schema::SchemaArgs),
}

/// Why a command did not succeed.
enum CliError {
    /// The project or the run has errors. Any words are still to be shown.
    Errors(String),
    WrongCall(String),
}

impl<E: std::fmt::Display> From<E> for CliError {
    fn from(error: E) -> Self {
        Self::Errors(error.to_string())
    }
}

impl CliError {
    /// Shows its words, and gives the exit code.
    fn report(self) -> u8 {
        let (code, words) = match self {
            Self::Errors(words) => (1, words),
            Self::WrongCall(words) => (2, words),
        };
        if !words.is_empty() {
            warn(format_args!("error: {words}"));
        }
        code
    }

    /// The errors have been shown already.
    fn unless(fine: bool) -> Result<(), Self> {
        if fine { Ok(()) } else { Err(Self::Errors(String::new())) }
    }
}

impl ProjectFolder {
    fn open(&self) -> Result<Project, CliError> {
        let project = Project::open(&self.root).map_err(CliError::WrongCall)?;
        if project.is_empty() {
            let root = self.root.display();
            return Err(CliError::WrongCall(format!(
                "{root} holds no project; give --project DIR, or make one with `pleach new DIR`"
            )));
        }
        Ok(project)
    }

    /// Refuses, before any work is done, a path whose file must not be replaced.
    fn output(&self, kind: Output, path: Option<&PathBuf>) -> Result<Option<OutputFile>, String> {
        path.map(|path| OutputFile::new(&self.root, path, kind)).transpose()
    }

    fn open_checked(&self) -> Result<(Project, Checked), CliError> {
        let project = self.open()?;
        Ok((project.clone(), Stuck::default().check_around(project)))
    }

    /// Shows the errors in the files that the scene uses, and says whether there were none.
    fn open_scene(&self, scene: &str) -> Result<(Project, bool), CliError> {
        let project = self.open()?;
        let is_sound = warn_of_errors(&project, scene).is_empty();
        Ok((project, is_sound))
    }
}

/// Shows the errors in the files that the scene uses, and returns them.
fn warn_of_errors(project: &Project, scene: &str) -> Vec<String> {
    let uses = project.uses([crate::tree::FileId::scene(scene)]);
    let mut stuck = Stuck::default();
    let mut checked = stuck.check_around(project.narrowed_to(&uses));
    // In the whole project it may have a better hint, or be only a warning.
    if checked.errors_in(&uses).next().is_some() {
        checked = stuck.check_around(project.clone());
    }
    let errors = Vec::from_iter(checked.errors_in(&uses).map(ToString::to_string));
    for error in &errors {
        warn(format_args!("error: {error}"));
    }
    errors
}

/// Adds up the reports in these files, of which there is at least one.
fn add_up<R>(
    paths: &[PathBuf],
    open: fn(&Path) -> Result<R, String>,
    add: fn(&mut R, R) -> Result<(), String>,
) -> Result<R, String> {
    paths[1..].iter().try_fold(open(&paths[0])?, |mut all, path| {
        add(&mut all, open(path)?).map_err(|cause| {
            format!("{} cannot be added to the reports before it: {cause}", path.display())
        })?;
        Ok(all)
    })
}

fn write_report(file: Option<OutputFile>, text: impl FnOnce() -> String) -> Result<(), String> {
    let Some(file) = file else { return Ok(()) };
    let text = text();
    ensure_within(file.path(), &text, crate::tree::limits::FILE_BYTES)?;
    file.write(text.as_bytes())
}

pub fn main() -> ExitCode {
    let code = match Cli::try_parse().map(run) {
        Ok(Ok(())) => 0,
        Ok(Err(failure)) => failure.report(),
        Err(usage) => {
            console::note_failure(usage.print());
            if usage.use_stderr() { 2 } else { 0 }
        }
    };
    match console::finish() {
        Ok(()) => code.into(),
        Err(cause) => CliError::from(cause).report().max(code).into(),
    }
}

fn run(Cli { dir, listen, project, command }: Cli) -> Result<(), CliError> {
    // The window does this itself, and shows the news.
    if command.is_some() {
        for news in finish_interrupted(&project.root) {
            let (Ok(words) | Err(words)) = news;
            warn(format_args!("warning: {words}"));
        }
    }
    match (command, dir) {
        (None, dir) => edit::run(dir, project.root, listen),
        (Some(_), Some(dir)) => {
            Err(CliError::WrongCall(format!("with a command, write --project {}", dir.display())))
        }
        (Some(CliCommand::New(new)), _) => new.run(),
        (Some(CliCommand::Check), _) => check::run(&project),
        (Some(CliCommand::Fmt(fmt)), _) => fmt.run(&project),
        (Some(CliCommand::Run(run)), _) => run.run(&project),
        (Some(CliCommand::Show(show)), _) => show.run(),
        (Some(CliCommand::Talk(talk)), _) => talk.run(&project),
        (Some(CliCommand::Test(test)), _) => test.run(&project),
        (Some(CliCommand::Sweep(sweep)), _) => sweep.run(&project),
        (Some(CliCommand::Prove(prove)), _) => prove.run(&project),
        (Some(CliCommand::Export(export)), _) => export.run(&project),
        (Some(CliCommand::Import(import)), _) => import.run(&project),
        (Some(CliCommand::Translate(translate)), _) => translate.run(&project),
        (Some(CliCommand::Diff(diff)), _) => diff.run(),
        (Some(CliCommand::Merge(merge)), _) => merge.run(),
        (Some(CliCommand::Schema(schema)), _) => schema.run(&project),
    }
}
