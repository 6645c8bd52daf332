//! Follows what is said in a search: the lines that have yet to be heard, and the tests that have never held.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Place, TalkScope};
use crate::explore::proof::report::Unreached;
use crate::project::{id_in_outline, outline_name};
use crate::yarn::{Node, Program, Speech, StepKind};
use crate::{Change, Saying};

#[derive(Default)]
pub struct Hearing {
    unheard: BTreeMap<Place, Unreached>,
    /// The line that always follows each.
    next: HashMap<Place, u32>,
    /// Chatter is not drawn in every way, so a line of such a group counts as heard once it could have been picked.
    /// These are the lines with no condition, by the place of their group, and the places of those that have one.
    groups: HashMap<Place, Vec<u32>>,
    guarded: BTreeSet<Place>,
    /// The text of each test that has been made, and whether it has ever held.
    tests: BTreeMap<Place, (String, bool)>,
}

impl Hearing {
    pub fn new(program: &Program, scope: &TalkScope) -> Self {
        let mut hearing = Self::default();
        for (_, node) in scope.titles.iter().flat_map(|title| program.nodes_titled(title)) {
            let place = |line| (node.file.clone(), line);
            hearing.unheard.extend(
                node.speeches()
                    .into_iter()
                    .map(|speech| (place(speech.line), unreached(node, speech))),
            );
            for pair in node.steps.windows(2) {
                if pair.iter().all(|step| matches!(step.kind, StepKind::Line { .. })) {
                    hearing.next.insert(place(pair[0].line), pair[1].line);
                }
            }
            for step in node.steps.iter().filter(|step| !scope.lines.contains(&place(step.line))) {
                let StepKind::Group { candidates, .. } = &step.kind else { continue };
                for candidate in candidates {
                    let line = node.steps[candidate.to - 1].line;
                    match candidate.guard {
                        Some(_) => _ = hearing.guarded.insert(place(line)),
                        None => hearing.groups.entry(place(step.line)).or_default().push(line),
                    }
                }
            }
        }
        hearing
    }

    pub fn has_heard_all(&self) -> bool {
        self.unheard.is_empty()
    }

    pub fn into_unheard(self) -> Vec<Unreached> {
        self.unheard.into_values().collect()
    }

    /// The text of the test on this line, if it has been made and has never held.
    pub fn failed_test(&self, place: &Place) -> Option<&str> {
        let (text, has_held) = self.tests.get(place)?;
        (!has_held).then_some(text)
    }

    fn hear(&mut self, mut place: Place) {
        while self.unheard.remove(&place).is_some()
            && let Some(next) = self.next.get(&place)
        {
            place.1 = *next;
        }
    }

    fn hear_saying(&mut self, saying: &Saying) {
        if let Some(place) = saying.file.clone().zip(saying.line).filter(|_| saying.available) {
            self.hear(place);
        }
    }

    pub fn follow(&mut self, change: &Change) {
        match change {
            Change::Line { saying, .. } | Change::Bark { saying, .. } => self.hear_saying(saying),
            Change::Options { options, .. } => {
                for option in options {
                    self.hear_saying(option);
                }
            }
            Change::Step { file, line, test: None, .. } => {
                for own in self.groups.remove(&(file.clone(), *line)).unwrap_or_default() {
                    self.hear((file.clone(), own));
                }
            }
            Change::Step { file, line, test: Some(text), holds, is_spent, .. } => {
                let place = (file.clone(), *line);
                if *holds && self.guarded.remove(&place) {
                    self.hear(place.clone());
                }
                if !is_spent {
                    self.tests.entry(place).or_insert_with(|| (text.clone(), false)).1 |= holds;
                }
            }
            _ => {}
        }
    }
}

fn unreached(node: &Node, speech: &Speech) -> Unreached {
    let colon = if speech.speaker.is_empty() { "" } else { ": " };
    Unreached {
        tree: outline_name(&node.title).name,
        id: id_in_outline(&node.file, speech.line, 0),
        label: node.title.clone(),
        lines: vec![format!("{}{colon}{}", speech.speaker, speech.text)],
        parent: None,
    }
}
