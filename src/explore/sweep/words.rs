//! A report as a designer reads it.

use std::fmt;

use super::{Finding, NodeReport, Report, Span};
use crate::tree::Kind;
use crate::words::counted;

fn percent(part: u64, whole: u64) -> String {
    let words = crate::words::percent(part as f64 / whole.max(1) as f64);
    if words.contains('.') { words } else { words.replace('%', ".0%") }
}

/// `(12×, first with seed 3)`
fn tally(span: Span) -> String {
    format!(
        "({}×{})",
        span.count,
        span.seed.map(|seed| format!(", first with seed {seed}")).unwrap_or_default()
    )
}

/// A heading, and lines that are each about a node.
pub type Section<'a> = (&'static str, Vec<(&'a NodeReport, String)>);

impl Report {
    pub fn title(&self) -> String {
        let stretches: Vec<_> =
            self.seeds.iter().take(8).map(|[first, last]| format!("{first}..{last}")).collect();
        let more = if self.seeds.len() > stretches.len() { ", …" } else { "" };
        format!(
            "{}: {} runs of {} ticks (seeds {}{more})",
            self.scene,
            self.runs(),
            self.ticks,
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
        format!(
            "{} [{} of {} runs; seed {}, tick {}]",
            finding.words,
            finding.runs,
            self.runs(),
            finding.seed,
            finding.tick
        )
    }

    fn seconds(&self, ticks: f64) -> String {
        format!("{:.1} s", ticks * self.tick_seconds)
    }

    fn lengths(&self, span: Span) -> String {
        let [mean, shortest, longest] = [
            span.ticks as f64 / span.count.max(1) as f64,
            span.shortest as f64,
            span.longest as f64,
        ]
        .map(|ticks| self.seconds(ticks));
        if shortest == longest { mean } else { format!("{mean} ({shortest} to {longest})") }
    }

    fn endings(&self, root: &NodeReport) -> String {
        let words = root.endings.iter().map(|(ending, span)| {
            let ending = if ending == "running" { "still running" } else { ending };
            format!(
                "{ending} {} after {} {}",
                percent(span.count, root.total().count),
                self.lengths(*span),
                tally(*span)
            )
        });
        format!(
            "{} ran {}×: {}",
            root.tree,
            root.total().count,
            words.collect::<Vec<_>>().join("; ")
        )
    }

    fn children<'a>(&'a self, parent: &'a NodeReport) -> impl Iterator<Item = &'a NodeReport> {
        self.nodes
            .iter()
            .filter(|node| node.tree == parent.tree && node.parent.as_ref() == Some(&parent.id))
    }

    /// How a parent's time is shared among its children.
    fn shares(&self, parent: &NodeReport) -> String {
        let share = |child: &NodeReport| {
            format!(
                "“{}” {} ({}×)",
                child.label,
                percent(child.total().ticks, parent.total().ticks),
                child.total().count
            )
        };
        format!(
            "“{}” in {}: {}",
            parent.label,
            parent.tree,
            Vec::from_iter(self.children(parent).map(share)).join(", ")
        )
    }

    fn odds(&self, selector: &NodeReport) -> String {
        let odds: Vec<_> = self
            .children(selector)
            .map(|child| {
                format!(
                    "“{}” {} {}",
                    child.label,
                    percent(child.total().count, selector.total().count),
                    tally(child.total())
                )
            })
            .collect();
        format!(
            "“{}” in {}, {}×: {}",
            selector.label,
            selector.tree,
            selector.total().count,
            odds.join(", ")
        )
    }

    /// The report's sections, leaving out the empty ones.
    pub fn sections(&self) -> Vec<Section<'_>> {
        let ran = || self.nodes.iter().filter(|node| node.runs > 0);
        let mut actions: Vec<_> =
            ran().filter(|node| node.kind == Kind::Action || node.kind == Kind::Await).collect();
        actions.sort_by_key(|node| std::cmp::Reverse(node.total().ticks));
        let time = |node: &NodeReport| {
            let total = node.total();
            let failed = node.endings.get("failure");
            let failed = failed
                .map(|failed| {
                    format!(", failing {} {}", percent(failed.count, total.count), tally(*failed))
                })
                .unwrap_or_default();
            let each_run = self.seconds(total.ticks as f64 / self.runs().max(1) as f64);
            format!(
                "{each_run} a run in “{}” of {}: {}× for {}{failed}",
                node.label,
                node.tree,
                total.count,
                self.lengths(total)
            )
        };
        let idle = self.nodes.iter().filter(|node| node.runs == 0);
        let sections: [Section; 6] = [
            (
                "How each tree ended",
                ran()
                    .filter(|node| node.parent.is_none())
                    .map(|node| (node, self.endings(node)))
                    .collect(),
            ),
            (
                "Real odds of weighted choices",
                ran().filter(|node| node.weighted).map(|node| (node, self.odds(node))).collect(),
            ),
            (
                "Answers that were picked",
                ran()
                    .filter(|node| node.kind == Kind::Choice)
                    .map(|node| (node, self.odds(node)))
                    .collect(),
            ),
            (
                "Time in each entry, state and need",
                ran()
                    .filter(|node| {
                        node.utility || matches!(node.kind, Kind::Schedule | Kind::States)
                    })
                    .map(|node| (node, self.shares(node)))
                    .collect(),
            ),
            (
                "Never ran",
                idle.map(|node| (node, format!("“{}” in {}", node.label, node.tree))).collect(),
            ),
            (
                "Time in each action, over all agents",
                actions.into_iter().map(|node| (node, time(node))).collect(),
            ),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        if let Some(line) = &self.headline() {
            writeln!(f, "{line}")?;
        }
        for (heading, lines) in self.sections() {
            writeln!(f, "\n{heading}")?;
            for (_, line) in &lines {
                writeln!(f, "  {line}")?;
            }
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
