//! A report as a designer reads it.

use std::fmt;

use super::{Finding, Report, Table};
use crate::words::{counted, rounded};

impl Report {
    pub fn title(&self) -> String {
        let stretches: Vec<_> =
            self.seeds.iter().take(8).map(|[first, last]| format!("{first}..{last}")).collect();
        let more = if self.seeds.len() > stretches.len() { ", …" } else { "" };
        let has_until = self.tuning.as_ref().is_some_and(|tuning| !tuning.until.is_empty());
        let length = match self.in_seconds {
            true => format!("{} s", rounded(self.seconds_in(self.ticks))),
            false => format!("{} ticks", self.ticks),
        };
        format!(
            "{}: {} runs of {}{length} (seeds {}{more})",
            self.scene,
            self.runs(),
            if has_until { "up to " } else { "" },
            stretches.join(", ")
        )
    }

    /// Each sort of finding, under its heading.
    pub fn findings(&self) -> [(&'static str, &[Finding]); 4] {
        [
            ("Broken rules", &self.broken),
            ("Unfinished", &self.unfinished),
            ("Script errors", &self.errors),
            ("Stuck", &self.stuck),
        ]
    }

    /// What was found, in one sentence. None if nothing was.
    pub fn headline(&self) -> Option<String> {
        let in_runs = |finding: &Finding| {
            format!("{}, in {} of {} runs", finding.place, finding.runs, self.runs())
        };
        let counts = [
            (&self.broken, "broken rule", "broken rules"),
            (&self.errors, "script error", "script errors"),
            (&self.stuck, "place to get stuck", "places to get stuck"),
        ];
        let counts = counts
            .into_iter()
            .filter(|(findings, ..)| !findings.is_empty())
            .map(|(findings, one, several)| counted(findings.len() as u64, one, several));
        let parts = Vec::from_iter(counts.chain(self.unfinished.iter().map(in_runs)));
        (!parts.is_empty()).then(|| format!("Found: {}.", parts.join("; ")))
    }

    pub fn words_of(&self, finding: &Finding) -> String {
        let tuning = self.tuning.as_ref().filter(|tuning| !tuning.varied.is_empty());
        let values = tuning.map(|tuning| tuning.words(finding.combination) + ", ");
        let when = match self.in_seconds {
            true => format!("at {} s", rounded(self.seconds_in(finding.tick))),
            false => format!("tick {}", finding.tick),
        };
        format!(
            "{} [{} of {} runs; {}seed {}, {when}]",
            finding.words,
            finding.runs,
            self.runs(),
            values.unwrap_or_default(),
            finding.seed
        )
    }
}

/// Its title, and then its lines with their columns lined up.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A longer cell pushes the rest of its own row to the right.
        const WIDEST: usize = 60;
        let mut lines = vec![Vec::from_iter(&self.columns)];
        lines.extend(self.rows.iter().map(|row| row.cells.iter().map(|cell| &cell.text).collect()));
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(WIDEST)
        };
        let widths = Vec::from_iter((0..self.columns.len()).map(width));
        writeln!(f, "{}", self.title)?;
        for line in &lines {
            let cells = line.iter().zip(&widths).map(|(text, width)| format!("  {text:<width$}"));
            writeln!(f, "{}", String::from_iter(cells).replace(char::is_control, " ").trim_end())?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        if let Some(line) = &self.headline() {
            writeln!(f, "{line}")?;
        }
        for table in self.results(&self.quantities()).into_iter().chain(self.tables()) {
            write!(f, "\n{table}")?;
        }
        for (heading, findings) in self.findings() {
            write!(f, "\n{heading}{}", if findings.is_empty() { ": none" } else { "" })?;
            for finding in findings {
                write!(f, "\n  {}", self.words_of(finding))?;
            }
        }
        Ok(())
    }
}
