//! The ids of lines. One that is not written is derived, and is the same once it has been written.

use std::collections::{HashMap, HashSet};

use super::syntax::{Condition, File, Node};
use crate::chance::derive_seed;

/// Eight letters and digits.
pub fn digest(text: &str) -> String {
    let mut rest = derive_seed(0, text);
    let mut digest = String::new();
    for _ in 0..8 {
        digest.extend(char::from_digit((rest % 36) as u32, 36));
        rest /= 36;
    }
    digest
}

fn conditions_of(node: &Node) -> String {
    Vec::from_iter(node.when.iter().map(|Condition { text, .. }| text.as_str())).join("\n")
}

pub fn derive(file: &mut File) {
    let mut taken = HashSet::<String>::from_iter(file.lines.iter().map(|line| line.id.clone()));
    let mut repeats = HashMap::<String, usize>::new();
    for node in &file.nodes {
        let place = format!("{}\n{}\n{}", node.title, node.subtitle, conditions_of(node));
        for line in &mut file.lines[node.lines.clone()] {
            while line.id.is_empty() {
                let words = format!("{place}\n{}\n{}", line.speaker, line.text);
                let count = repeats.entry(words.clone()).or_default();
                *count += 1;
                let id = format!("line:{}", digest(&format!("{words}\n{count}")));
                if taken.insert(id.clone()) {
                    line.id = id;
                }
            }
        }
    }
}

impl File {
    /// The text with an id after each line that has none, and nothing else changed. None if each has one.
    pub fn with_ids(&self) -> Option<String> {
        let mut text = String::new();
        let mut copied = 0;
        let sound = self.nodes.iter().filter(|node| node.error.is_none());
        for line in sound.flat_map(|node| &self.lines[node.lines.clone()]) {
            if let Some(at) = line.id_at {
                text.push_str(&self.source[copied..at]);
                text.push_str(" #");
                text.push_str(&line.id);
                copied = at;
            }
        }
        (copied > 0).then(|| text + &self.source[copied..])
    }

    /// What a node goes by in a program and in saves. Those of a group share their title, and so have more.
    pub fn key_of(&self, node: &Node) -> String {
        let title = &node.title;
        let mut body =
            self.lines[node.lines.clone()].iter().skip(usize::from(node.topic.is_some()));
        if !node.subtitle.is_empty() {
            format!("{title}.{}", node.subtitle)
        } else if node.when.is_empty() {
            title.clone()
        } else if let Some(first) = body.next() {
            format!("{title}.{}", first.id.trim_start_matches("line:"))
        } else {
            format!("{title}.{}", digest(&conditions_of(node)))
        }
    }
}
