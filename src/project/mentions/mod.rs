//! Who gives, takes, sets, tests and sends each of the names that a story hangs on.

mod deeds;
mod survey;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use deeds::{deeds_of_param, text_of, writes_journal};

use super::search::{MOST_HITS, SearchHit};
use crate::api;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NameSort {
    Quest,
    Item,
    SharedKey,
    Key,
    Event,
    Person,
}

impl NameSort {
    pub const ALL: [Self; 6] =
        [Self::Quest, Self::Item, Self::SharedKey, Self::Key, Self::Event, Self::Person];

    pub fn plural(self) -> &'static str {
        ["Quests", "Items", "Shared keys", "Keys", "Events", "People"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Begins,
    Ends,
    Gives,
    Takes,
    /// It gives a key its first value.
    Declares,
    Sets,
    Sends,
    Places,
    Tests,
    Hears,
    Speaks,
    Names,
}

impl Deed {
    /// What stands before the list of those who do it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Begins => "Begun or moved on by",
            Self::Ends => "Ended by",
            Self::Gives => "Gained in",
            Self::Takes => "Spent in",
            Self::Declares => "Has a first value in",
            Self::Sets => "Set by",
            Self::Sends => "Sent by",
            Self::Places => "Placed in",
            Self::Tests => "Tested or read by",
            Self::Hears => "Heard by",
            Self::Speaks => "Speaks in",
            Self::Names => "Named by",
        }
    }

    fn writes(self) -> bool {
        use Deed::*;
        matches!(self, Begins | Gives | Declares | Sets | Sends | Places)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    pub deed: Deed,
    pub place: SearchHit,
}

pub type Name = (NameSort, String);

#[derive(Default)]
pub struct Mentions {
    /// Each name's uses are in the order of their deeds.
    pub names: BTreeMap<Name, Vec<Usage>>,
    /// Pairs of quests. The second begins only after something that hangs on the first.
    pub openings: BTreeSet<(String, String)>,
}

impl Mentions {
    /// The uses of each name of this sort that holds `query`, in any letter case, by file.
    pub fn search(&self, sort: NameSort, query: &str) -> Vec<SearchHit> {
        let query = query.trim().to_lowercase();
        let is_meant = |(own, name): &Name| *own == sort && name.to_lowercase().contains(&query);
        let uses = self.names.iter().filter(|(name, _)| is_meant(name)).flat_map(|(_, uses)| uses);
        let mut hits = Vec::from_iter(uses.map(|usage| usage.place.clone()));
        hits.sort_by(|a, b| {
            (&a.file, a.line, &a.node, &a.words).cmp(&(&b.file, b.line, &b.node, &b.words))
        });
        hits.dedup();
        hits.truncate(MOST_HITS);
        hits
    }
}

/// Says so if a name is only written, or only read.
pub fn loose_end((sort, name): &Name, uses: &[Usage]) -> Option<&'static str> {
    let is_the_worlds = *sort == NameSort::Event && api::event(name).is_some();
    let is_written = is_the_worlds || uses.iter().any(|usage| usage.deed.writes());
    let is_read = uses.iter().any(|usage| !usage.deed.writes());
    Some(match (sort, is_written, is_read) {
        (_, true, true) | (NameSort::Person, true, _) => return None,
        (NameSort::Quest, true, _) => "never ended or tested",
        (NameSort::Quest, ..) => "never begun",
        (NameSort::Item, true, _) => "never spent or tested",
        (NameSort::Item, ..) => "never gained",
        (NameSort::Event, true, _) => "never heard",
        (NameSort::Event, ..) => "never sent",
        (NameSort::Person, ..) => "in no scene",
        (_, true, _) => "never read",
        _ => "never set",
    })
}
