//! What a tuning's runs came to: each quantity for each combination, and the runs as CSV.

use super::tuning::value_text;
use super::{Estimate, Outcome, Report};
use crate::nav::Clock;
use crate::project::spreadsheet::{BYTE_ORDER_MARK, is_taken_for_a_value};
use crate::tree::Json;
use crate::words::{percent, rounded};

/// A measure, or the length of the runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub name: String,
    /// It was only ever true or false.
    pub is_rate: bool,
    /// For each of the report's outcomes. True is 1.
    pub samples: Vec<Option<f64>>,
    /// For each combination.
    pub estimates: Vec<Option<Estimate>>,
}

impl Quantity {
    pub fn words(&self, amount: f64) -> String {
        if self.is_rate { percent(amount) } else { rounded(amount) }
    }

    /// What it came to in one of the report's outcomes.
    pub fn words_of_run(&self, run: usize) -> String {
        match self.samples[run] {
            None => "error".to_owned(),
            Some(truth) if self.is_rate => if truth > 0.0 { "yes" } else { "no" }.to_owned(),
            Some(amount) => rounded(amount),
        }
    }

    /// `62% (55.1% to 68.4%)`.
    pub fn words_of(&self, estimate: Estimate) -> String {
        let mean = self.words(estimate.mean);
        match estimate.interval.map(|ends| ends.map(|end| self.words(end))) {
            Some([low, high]) if low != high => format!("{mean} ({low} to {high})"),
            _ => mean,
        }
    }
}

impl Report {
    pub(super) fn seconds_in(&self, ticks: u64) -> f64 {
        Clock { step: self.tick_seconds, ..Clock::default() }.seconds_in(ticks)
    }

    /// Where one combination's runs stand among the outcomes.
    pub fn runs_of(&self, combination: usize) -> std::ops::Range<usize> {
        let start = |of| self.outcomes.partition_point(|outcome| outcome.combination < of);
        start(combination)..start(combination + 1)
    }

    /// Each measure, and then `seconds`. A sweep with no tuning has none.
    pub fn quantities(&self) -> Vec<Quantity> {
        let Some(tuning) = &self.tuning else { return Vec::new() };
        let quantity = |name: &str, is_rate, sample: &dyn Fn(&Outcome) -> Option<f64>| {
            let samples = Vec::from_iter(self.outcomes.iter().map(sample));
            let estimate = |combination| {
                let own = samples[self.runs_of(combination)].iter().flatten().copied();
                let own = Vec::from_iter(own);
                if is_rate { Estimate::of_rate(&own) } else { Estimate::of_mean(&own) }
            };
            let estimates = (0..tuning.combinations()).map(estimate).collect();
            Quantity { name: name.to_owned(), is_rate, samples, estimates }
        };
        let mut all = Vec::new();
        for (index, measure) in tuning.measures.iter().enumerate() {
            let is_rate = self.outcomes.iter().all(|outcome| !outcome.values[index].is_number());
            all.push(quantity(&measure.name, is_rate, &|outcome| {
                let value = &outcome.values[index];
                value.as_f64().or(value.as_bool().map(f64::from))
            }));
        }
        all.push(quantity("seconds", false, &|outcome| Some(self.seconds_in(outcome.ticks))));
        all
    }

    /// A row for each run. None for a sweep with no tuning, which lists no runs.
    pub fn to_csv(&self) -> Option<String> {
        let tuning = self.tuning.as_ref()?;
        let text =
            |text: &str| format!("{}{text}", if is_taken_for_a_value(text) { "'" } else { "" });
        let cell = |value: &Json| value.as_str().map_or_else(|| value_text(value), text);
        let mut writer = csv::Writer::from_writer(Vec::new());
        let mut columns = vec!["seed".to_owned()];
        columns.extend(tuning.varied.iter().map(|varied| text(&varied.what)));
        columns.extend(tuning.measures.iter().map(|measure| text(&measure.name)));
        columns.push("seconds".to_owned());
        writer.write_record(columns).ok()?;
        for outcome in &self.outcomes {
            let mut row = vec![outcome.seed.to_string()];
            row.extend(tuning.values(outcome.combination).into_iter().map(cell));
            row.extend(outcome.values.iter().map(|value| match value {
                Json::Null => String::new(),
                Json::Bool(truth) => u8::from(*truth).to_string(),
                number => cell(number),
            }));
            row.push(self.seconds_in(outcome.ticks).to_string());
            writer.write_record(row).ok()?;
        }
        let table = String::from_utf8(writer.into_inner().ok()?).ok()?;
        // Other programs may take the mark for part of the first heading, so plain ASCII goes without it.
        Some(if table.is_ascii() { table } else { format!("{BYTE_ORDER_MARK}{table}") })
    }
}
