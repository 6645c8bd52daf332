//! The names that the project's files give and ask for. A check that looks across files looks only here.

use std::collections::BTreeMap;

use crate::analysis::Summary;
use crate::tree::{FileId, Problem};

/// What a file does with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// A key of the blackboard is declared, or is given a value.
    KeyWritten,
    /// It is given a value which is worked out from its own.
    KeyAddedTo,
    KeyRead,
    /// A script that does not compile spells it, and so may write it.
    KeySpelled,

    /// A node begins the quest, gives the item or sets the shared key.
    Given(StorySort),
    /// A scene or a script does.
    AlsoGiven(StorySort),
    Wanted(StorySort),
    QuestEnded,
    Status,
    /// The name is empty: some script writes a shared key whose name is computed.
    WritesAnyShared,
    /// A text that is handed round as a value, and so may reach a node that gives a name; and the beginning of one.
    StoryValue,
    StoryBeginning,

    EventSent,
    EventHeard,
    /// A node's parameter listens for it.
    EventOfNode,
    /// A text that is handed round as a value, and so may be sent or listened for anywhere.
    EventValue,

    Subtree,
    /// A scene gives this tree to an agent.
    AgentsTree,
    NodeScript,
    Module,
    /// A script's name, a line break, and a parameter that a node gives it.
    Parameter,
    Argument,
    /// One of the project's scripts defines it.
    Defined,
    /// The name is empty: a node tests a quest in the journal of whoever runs it.
    TestsOwnQuest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StorySort {
    Quest,
    Item,
    SharedKey,
}

pub type UsedName = (Usage, String);

/// What one file adds to the index. A `Problem` here only marks a place in that file, and gets its message later.
#[derive(Default)]
pub struct Survey(BTreeMap<UsedName, Vec<Problem>>);

impl Survey {
    pub fn add(&mut self, usage: Usage, name: impl Into<String>) {
        self.0.entry((usage, name.into())).or_default();
    }

    pub fn add_all<S: Into<String>>(&mut self, usage: Usage, names: impl IntoIterator<Item = S>) {
        for name in names {
            self.add(usage, name);
        }
    }

    pub fn add_at(&mut self, usage: Usage, name: &str, place: Problem) {
        self.0.entry((usage, name.to_owned())).or_default().push(place);
    }

    /// Adds each text that the summary spells.
    pub fn add_texts(&mut self, usage: Usage, values: Summary) {
        self.add_all(usage, values.texts.words.into_iter().chain(values.texts.table_keys));
    }
}

#[derive(Default)]
struct Entry {
    files: usize,
    places: Vec<Problem>,
}

#[derive(Default)]
pub struct Index {
    entries: BTreeMap<Usage, BTreeMap<String, Entry>>,
    by_file: BTreeMap<FileId, Vec<UsedName>>,
}

/// What taking a file's new survey in has changed.
#[derive(Default)]
pub struct Difference {
    /// The file uses other names than it did.
    pub has_other_names: bool,
    /// Those that no file used before, or that none uses now.
    pub come_or_gone: Vec<UsedName>,
}

impl Index {
    pub fn replace(&mut self, file: &FileId, survey: Survey, difference: &mut Difference) {
        let old = self.by_file.remove(file).unwrap_or_default();
        difference.has_other_names |= !old.iter().eq(survey.0.keys());
        for (usage, name) in &old {
            if let Some(entry) = self.entries.get_mut(usage).and_then(|all| all.get_mut(name)) {
                entry.files -= 1;
                entry.places.retain(|place| place.file != *file);
            }
        }
        let mut new = Vec::with_capacity(survey.0.len());
        for ((usage, name), places) in survey.0 {
            let entry =
                self.entries.entry(usage).or_default().entry(name.clone()).or_insert_with(|| {
                    difference.come_or_gone.push((usage, name.clone()));
                    Entry::default()
                });
            entry.files += 1;
            entry.places.extend(places);
            new.push((usage, name));
        }
        self.by_file.insert(file.clone(), new);
        for (usage, name) in old {
            let all = self.entries.entry(usage).or_default();
            if all.get(&name).is_some_and(|entry| entry.files == 0) {
                all.remove(&name);
                difference.come_or_gone.push((usage, name));
            }
        }
    }

    fn entry(&self, usage: Usage, name: &str) -> Option<&Entry> {
        self.entries.get(&usage)?.get(name)
    }

    pub fn has(&self, usage: Usage, name: &str) -> bool {
        self.entry(usage, name).is_some()
    }

    /// In alphabetical order.
    pub fn names(&self, usage: Usage) -> impl Iterator<Item = &str> + Clone {
        self.entries.get(&usage).into_iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    pub fn names_in(&self, file: &FileId, usage: Usage) -> impl Iterator<Item = &str> {
        let all = self.by_file.get(file).into_iter().flatten();
        all.filter(move |(own, _)| *own == usage).map(|(_, name)| name.as_str())
    }

    /// What follows `beginning` in each name that has it.
    pub fn endings(&self, usage: Usage, beginning: String) -> impl Iterator<Item = &str> {
        let later = self.entries.get(&usage).map(|all| all.range(beginning.clone()..));
        later.into_iter().flatten().map_while(move |(name, _)| name.strip_prefix(&beginning))
    }

    /// In the order of their files.
    pub fn places(&self, usage: Usage, name: &str) -> Vec<&Problem> {
        let mut places =
            Vec::from_iter(self.entry(usage, name).into_iter().flat_map(|entry| &entry.places));
        places.sort_by_key(|place| &place.file);
        places
    }
}

/// A warning about a name, for the places that use it so.
pub struct Finding {
    pub usage: Usage,
    pub name: String,
    pub message: String,
}

impl Index {
    /// A finding for each name for which `fault` has words.
    pub fn find(
        &self,
        usage: Usage,
        findings: &mut Vec<Finding>,
        fault: impl Fn(&str) -> Option<String>,
    ) {
        for name in self.names(usage) {
            findings.extend(fault(name).map(|message| Finding {
                usage,
                name: name.to_owned(),
                message,
            }));
        }
    }

    pub fn problems(&self, finding: &Finding) -> impl Iterator<Item = Problem> {
        let mut places = self.places(finding.usage, &finding.name);
        // One declaration mends all of these, so one place is enough.
        if finding.usage == Usage::KeyAddedTo {
            places.truncate(1);
        }
        places
            .into_iter()
            .map(|place| Problem { message: finding.message.clone(), ..place.clone() })
    }
}
