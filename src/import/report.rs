//! What an import tells the designer.

use std::collections::BTreeMap;
use std::fmt;

use crate::tree::FileId;

#[derive(Debug)]
pub struct ImportReport {
    pub format: &'static str,
    /// What was written; the main tree is first.
    pub files: Vec<FileId>,
    /// The scripts among them that are still to be filled in.
    pub stubs: Vec<FileId>,
    /// What does not behave exactly as it did, a line for each kind of difference.
    pub notes: Vec<String>,
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Imported from {}.", self.format)?;
        let whole = &self.files[..self.files.len() - self.stubs.len()];
        let sections = [
            ("Written", Vec::from_iter(whole.iter().map(FileId::usual_path))),
            ("Scripts to fill in", self.stubs.iter().map(FileId::usual_path).collect()),
            ("Approximated, and noted on each node", self.notes.clone()),
        ];
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            write!(f, "\n\n{heading}:")?;
            for line in lines {
                write!(f, "\n  {line}")?;
            }
        }
        Ok(())
    }
}

/// By the words of a caveat: the nodes that it is said of, and the details.
#[derive(Default)]
pub struct Caveats(BTreeMap<String, [Vec<String>; 2]>);

impl Caveats {
    /// `line` is from the node's note: the other tool's kind, the words, and any detail.
    pub fn add(&mut self, node: String, line: &str) {
        let mut parts = line.splitn(3, ": ");
        let [kind, words, detail] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let [nodes, details] = self.0.entry(words.to_owned()).or_default();
        nodes.push(format!("{node}, was {kind}"));
        if !detail.is_empty() {
            details.push(detail.to_owned());
        }
    }

    pub fn lines(self) -> impl Iterator<Item = String> {
        let some = |all: &[String], most: usize| match all.len().checked_sub(most) {
            Some(more @ 1..) => format!("{}; and {more} more", all[..most].join("; ")),
            _ => all.join("; "),
        };
        self.0.into_iter().map(move |(words, [mut nodes, mut details])| {
            nodes.dedup();
            details.sort();
            details.dedup();
            let count =
                if nodes.len() == 1 { "1 node".into() } else { format!("{} nodes", nodes.len()) };
            let colon = if details.is_empty() { "" } else { ": " };
            format!("{count}: {words}{colon}{}\n    in {}", some(&details, 20), some(&nodes, 3))
        })
    }
}
