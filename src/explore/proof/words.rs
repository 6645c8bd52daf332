//! A proof's report as a designer reads it, and as a build server does.

use std::collections::HashSet;
use std::fmt;

use super::notes::Fault;
use super::report::Unreached;
use super::{Finding, Outcome, Report};
use crate::explore::junit::Case;
use crate::words::counted;

impl Outcome {
    pub fn words(self) -> &'static str {
        match self {
            Self::Proved => "Proved",
            Self::NotProved => "Not proved",
            Self::Fault => "A fault",
        }
    }
}

impl Finding {
    pub fn setting(&self) -> String {
        format!("At {} (tick {})", self.when, self.tick)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:", self.setting())?;
        for beat in &self.story {
            writeln!(f, "  {beat};")?;
        }
        write!(f, "  {}.", self.words)
    }
}

impl Report {
    pub fn headline(&self) -> String {
        let situations = counted(self.situations, "situation", "situations");
        let sound = if self.rules.is_empty() { "no script had an error" } else { "no rule broke" };
        let verdict = match self.outcome() {
            Outcome::Fault => format!(
                "{} found in {situations}",
                counted(self.findings.len() as u64, "fault", "faults")
            ),
            Outcome::Proved => format!("Proved. No situation is left, and {sound} in {situations}"),
            Outcome::NotProved => {
                let doubts = Vec::from_iter(self.doubts.iter().map(String::as_str)).join("; ");
                let cause = if doubts.is_empty() { "the limit was reached" } else { &doubts };
                format!("Not proved, since {cause}. So far {sound} in {situations}")
            }
        };
        let parts = Vec::from_iter(self.parts.iter().map(u32::to_string)).join(", ");
        let is_partial = self.parts.len() < self.of_parts as usize;
        let share = if is_partial {
            format!(", only part {parts} of {}", self.of_parts)
        } else {
            String::new()
        };
        format!("{}{share}: {verdict}.", self.scene)
    }

    /// What the headline rests on.
    pub fn terms(&self) -> Vec<String> {
        let mut terms = Vec::new();
        if self.rules.is_empty() {
            terms.push("The scene has no rules, so only errors were looked for.".to_owned());
        }
        if !self.surprises.is_empty() {
            terms.push(format!("Surprises: {}.", self.surprises.join("; ")));
        }
        let idle = match self.idle_trees {
            0 => String::new(),
            count => {
                format!("{} that cannot matter to the rules, ", counted(count, "tree", "trees"))
            }
        };
        terms.push(format!(
            "It leaves out {idle}exact positions and times, and how far a count has grown beyond every number that the trees name."
        ));
        if self.has_open_lines {
            terms.push("The search for lines of Yarn that no play reaches was cut short, so there may be more.".to_owned());
        }
        terms
    }

    /// The nodes that no play reaches, leaving out those whose parents are among them.
    pub fn outermost_unreached(&self) -> impl Iterator<Item = &Unreached> {
        let all = HashSet::<_>::from_iter(self.unreached.iter().map(|node| (&node.tree, &node.id)));
        let is_outermost = move |node: &&Unreached| {
            node.place_in_yarn().is_none()
                && node.parent.as_ref().is_none_or(|parent| !all.contains(&(&node.tree, parent)))
        };
        self.unreached.iter().filter(is_outermost)
    }

    /// Each line of dialogue that no play reaches, with its node.
    pub fn unreached_lines(&self) -> impl Iterator<Item = (&Unreached, &String)> {
        self.unreached.iter().flat_map(|node| node.lines.iter().map(move |line| (node, line)))
    }

    /// One for each rule, and one for each other finding. With `needs_proof`, a rule that is not proved fails.
    pub fn cases(&self, needs_proof: bool) -> Vec<Case> {
        let case = |name: &str| Case { name: format!("{}: {name}", self.scene), ..Case::default() };
        let failure = |finding: &Finding| (finding.words.clone(), finding.to_string());
        let mut others = Vec::from_iter(&self.findings);
        let mut cases = Vec::new();
        for verdict in &self.verdicts {
            let mut own = case(&self.rules[verdict.rule]);
            let place = Fault::place_of_rule(verdict.rule);
            own.failure =
                others.extract_if(.., |finding| finding.place == place).next().map(failure);
            match verdict.outcome {
                Outcome::NotProved if needs_proof => {
                    own.failure = Some(("Not proved".to_owned(), self.headline()))
                }
                Outcome::NotProved => own.skipped = Some(self.headline()),
                Outcome::Proved | Outcome::Fault => {}
            }
            cases.push(own);
        }
        cases.extend(
            others
                .into_iter()
                .map(|finding| Case { failure: Some(failure(finding)), ..case(&finding.place) }),
        );
        if cases.is_empty() {
            cases.push(case("no script has an error"));
        }
        cases
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for finding in &self.findings {
            writeln!(f, "\n{finding}")?;
        }
        for verdict in &self.verdicts {
            write!(f, "\n{:<10}  {}", verdict.outcome.words(), self.rules[verdict.rule])?;
        }
        if !self.verdicts.is_empty() {
            writeln!(f)?;
        }
        for line in &self.terms() {
            write!(f, "\n{line}")?;
        }
        if !self.unreached.is_empty() {
            write!(f, "\n\nNo play reaches")?;
        }
        for node in self.outermost_unreached() {
            write!(f, "\n  “{}” in {}", node.label, node.tree)?;
        }
        for (node, line) in self.unreached_lines() {
            write!(f, "\n  the line “{line}” in {}", node.whereabouts())?;
        }
        Ok(())
    }
}
