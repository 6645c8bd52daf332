use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::run::{Length, SavedGame};
use super::{CliError, ProjectFolder, add_up, say, write_report};
use crate::explore::sweep::{self, MOST_SEEDS, Measure, Report, Tuning, Varied};
use crate::project::Output;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct SweepArgs {
    /// A scene's name, such as commuter
    #[arg(required_unless_present = "add", requires = "seeds")]
    scene: Option<String>,
    /// The first seed and the last, such as 1..1000
    #[arg(long, value_name = "A..B", value_parser = seeds)]
    seeds: Option<RangeInclusive<u64>>,
    /// Run every seed with each of these values of AGENT.FIELD, AGENT.bb.KEY, AGENT.args.NAME or shared.KEY
    #[arg(long, value_name = "WHAT=V1,V2,…", value_parser = varied)]
    vary: Vec<Varied>,
    /// Read this at the end of each run, beside the scene's own measures; true counts as 1
    #[arg(long, value_name = "NAME=LUA", value_parser = measure)]
    measure: Vec<Measure>,
    /// End a run once this is true [default: the scene's own]
    #[arg(long, value_name = "LUA", allow_hyphen_values = true)]
    until: Option<String>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    start: SavedGame,
    /// Also write the report to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a row for each run to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// How many seeds to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Run nothing: add up these reports, which --json wrote for other seeds each
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["scene", "seeds", "vary", "measure", "until", "ticks", "seconds", "days", "threads", "load_game"])]
    add: Vec<PathBuf>,
}

pub fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends = text
        .split_once("..")
        .and_then(|(first, last)| Some((first.trim().parse().ok()?, last.trim().parse().ok()?)));
    match ends.ok_or("expected two whole numbers, such as 1..1000")? {
        (first, last) if first > last => Err("the first seed is above the last".to_owned()),
        (first, last) if last - first >= MOST_SEEDS => {
            Err(format!("a sweep is limited to {MOST_SEEDS} seeds"))
        }
        (first, last) => Ok(first..=last),
    }
}

fn varied(text: &str) -> Result<Varied, &'static str> {
    let (what, values) =
        text.split_once('=').ok_or("expected WHAT=V1,V2,…, such as hero.health=100,150")?;
    Ok(Varied::new(what.trim(), values))
}

fn measure(text: &str) -> Result<Measure, &'static str> {
    let parts = text.split_once('=').filter(|(_, lua)| !lua.starts_with('='));
    let (name, lua) = parts.ok_or("expected NAME=LUA, such as gold=shared.gold")?;
    Ok(Measure { name: name.trim().to_owned(), lua: lua.to_owned() })
}

impl SweepArgs {
    /// The scene's own, with the flags laid over it.
    fn tuning(&self, scene: &Scene) -> Result<Option<Tuning>, CliError> {
        let mut tuning = Tuning::of(scene, self.vary.clone());
        tuning.until = self.until.clone().unwrap_or(tuning.until);
        for (index, measure) in self.measure.iter().enumerate() {
            if self.measure[..index].iter().any(|earlier| earlier.name == measure.name) {
                let name = &measure.name;
                return Err(CliError::WrongCall(format!("two measures are named \"{name}\"")));
            }
            tuning.measures.retain(|own| own.name != measure.name);
            tuning.measures.push(measure.clone());
        }
        Ok((self.csv.is_some() || !tuning.is_empty()).then_some(tuning))
    }

    pub(super) fn run(self, folder: &ProjectFolder) -> Result<(), CliError> {
        let json = folder.output(Output::Sweep, self.json.as_ref())?;
        let csv = folder.output(Output::Runs, self.csv.as_ref())?;
        if self.csv.is_some() && self.csv == self.json {
            return Err(CliError::WrongCall("--csv and --json name the same file".to_owned()));
        }
        let (report, is_sound) = match self.scene.clone().zip(self.seeds.clone()) {
            Some((scene, seeds)) => {
                let (project, is_sound) = folder.open_scene(&scene)?;
                let stage = project.stage(&scene)?;
                let sweep = sweep::Sweep {
                    project,
                    scene,
                    start: self.start.open()?,
                    seeds,
                    ticks: self.length.ticks(stage.clock),
                    tuning: self.tuning(&stage.scene)?,
                    threads: self.threads,
                };
                sweep.verify().map_err(if is_sound {
                    CliError::WrongCall
                } else {
                    CliError::Errors
                })?;
                let total = format!("{} runs", sweep.runs());
                (super::progress::showing(total, |progress| sweep.run(progress))?, is_sound)
            }
            None => (add_up(&self.add, Report::open, Report::add)?, true),
        };
        say(&report);
        if let Some(file) = csv {
            let lack =
                "these reports list no runs, since their sweeps had no --csv and measured nothing";
            file.write(report.to_csv().ok_or(lack)?.as_bytes())?;
        }
        write_report(json, || report.write())?;
        CliError::unless(is_sound && report.is_clean())
    }
}
