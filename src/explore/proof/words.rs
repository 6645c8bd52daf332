//! A proof's report as a designer reads it.

use std::fmt;

use super::report::Unreached;
use super::{Finding, Report};
use crate::words::{counted, rounded};

const MOST_NAMES: usize = 12;

impl Finding {
    /// How far its story is from the seed's own, and when the fault shows.
    pub fn setting(&self) -> String {
        let story = match self.departures {
            0 => "In the seed's own story".to_owned(),
            count => format!("With {}", counted(count, "departure", "departures")),
        };
        format!("{story}, at {} (tick {})", self.when, self.tick)
    }
}

impl Report {
    pub fn headline(&self) -> String {
        let stories = counted(self.stories, "story", "stories");
        let sound = if self.rules.is_empty() {
            "no script had an error"
        } else {
            "no rule broke and no script had an error"
        };
        let verdict = match self.covered {
            _ if !self.findings.is_empty() => format!(
                "{} found, after {stories}",
                counted(self.findings.len() as u64, "fault", "faults")
            ),
            _ if self.is_whole && self.stories == 1 => format!("{sound} in its only story"),
            _ if self.is_whole => format!("{sound} in all {stories}"),
            None => "no story was played to its end".to_owned(),
            Some(0) => {
                format!("{sound} in {stories}, which are not yet all of those with one departure")
            }
            Some(most) => format!(
                "{sound} in {stories}, among them all with up to {}",
                counted(most, "departure", "departures")
            ),
        };
        let parts = Vec::from_iter(self.parts.iter().map(u32::to_string)).join(", ");
        let share = if self.parts.len() < self.of_parts as usize {
            format!(", only part {parts} of {}", self.of_parts)
        } else {
            String::new()
        };
        format!("{}{share}: {verdict}.", self.scene)
    }

    /// What the headline rests on, and what it leaves out.
    pub fn terms(&self) -> Vec<String> {
        let mut terms = Vec::new();
        if self.findings.is_empty() && !self.is_whole {
            terms.push(
                "More stories are left. A higher limit on stories plays more of them.".to_owned(),
            );
        }
        terms.push(match self.rules.len() {
            0 => "The scene has no rules, so only errors were looked for.".to_owned(),
            _ => format!("Rules: {}.", self.rules.join("; ")),
        });
        terms.extend(
            (!self.surprises.is_empty())
                .then(|| format!("Surprises: {}.", self.surprises.join("; "))),
        );
        terms.push(format!("Each story departs from seed {}, and was played for {} s, or longer for a deadline, or until the trees that matter had ended.", self.seed, rounded(self.seconds)));
        if self.others > 0 {
            let more = self
                .kept_to
                .len()
                .checked_sub(MOST_NAMES + 1)
                .map(|more| format!("{} more", more + 1));
            let names = Vec::from_iter(self.kept_to.iter().take(MOST_NAMES).cloned().chain(more));
            let names =
                if names.is_empty() { "the scene itself".to_owned() } else { names.join(", ") };
            let others = counted(self.others, "other agent was", "other agents were");
            terms.push(format!("It kept to the choices of {names}, which can matter to the rules. {others} played as the seed has it."));
        }
        if self.put_off > 0 {
            let stories = counted(self.put_off, "story", "stories");
            terms.push(format!("In {stories} a deadline passed only because the player put things off, which is no fault."));
        }
        terms
    }

    /// The nodes that no story reached, leaving out those whose parents are among them.
    pub fn outermost_unreached(&self) -> impl Iterator<Item = &Unreached> {
        let all = std::collections::HashSet::<_>::from_iter(
            self.unreached.iter().map(|node| (&node.tree, &node.id)),
        );
        let is_outermost = move |node: &&Unreached| {
            node.parent.as_ref().is_none_or(|parent| !all.contains(&(&node.tree, parent)))
        };
        self.unreached.iter().filter(|_| self.findings.is_empty()).filter(is_outermost)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        for finding in &self.findings {
            writeln!(f, "\n{}:", finding.setting())?;
            for beat in &finding.story {
                writeln!(f, "  {beat};")?;
            }
            writeln!(f, "  {}.", finding.words)?;
        }
        for line in &self.terms() {
            write!(f, "\n{line}")?;
        }
        for (index, node) in self.outermost_unreached().enumerate() {
            let heading = if index == 0 { "\n\nNo story reached" } else { "" };
            write!(f, "{heading}\n  “{}” in {}", node.label, node.tree)?;
        }
        Ok(())
    }
}
