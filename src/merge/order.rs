//! The order of one parent's children, from that of three versions.

use std::collections::{HashMap, HashSet};

/// Takes base, ours and theirs, each cut down to the children that the parent ends up with. Says
/// whether the sides agree; where they do not, ours stands. Additions at one spot come ours first.
pub fn merge(lists: [Vec<&str>; 3]) -> (Vec<&str>, bool) {
    let [in_base, in_ours, in_theirs] =
        lists.each_ref().map(|list| HashSet::<&str>::from_iter(list.iter().copied()));
    let is_shared = |id: &str| {
        in_ours.contains(id)
            && in_theirs.contains(id)
            && (in_base.is_empty() || in_base.contains(id))
    };
    let [base, ours, theirs] = lists
        .each_ref()
        .map(|list| Vec::from_iter(list.iter().copied().filter(|id| is_shared(id))));

    let pick = |place: usize| match (base.get(place), ours[place], theirs[place]) {
        (Some(base), ours, theirs) if *base == ours => Some(theirs),
        (base, ours, theirs) => (ours == theirs || base == Some(&theirs)).then_some(ours),
    };
    let merged = Option::<Vec<_>>::from_iter((0..ours.len()).map(pick))
        .filter(|merged| HashSet::<&&str>::from_iter(merged).len() == merged.len());
    let agree = merged.is_some();
    let merged = merged.unwrap_or(ours);

    let mut after = HashMap::<Option<&str>, Vec<&str>>::new();
    let mut placed = HashSet::new();
    for list in &lists[1..] {
        // What was added at the end stays at the end.
        let mut anchor = None;
        let last = list.iter().copied().rfind(|id| is_shared(id));
        for &id in list {
            if is_shared(id) {
                anchor = if Some(id) == last { merged.last().copied() } else { Some(id) };
            } else if placed.insert(id) {
                after.entry(anchor).or_default().push(id);
            }
        }
    }
    let anchors = [None].into_iter().chain(merged.into_iter().map(Some));
    (
        anchors
            .flat_map(|anchor| anchor.into_iter().chain(after.remove(&anchor).unwrap_or_default()))
            .collect(),
        agree,
    )
}

/// The child that was dragged past the others, if a reordering comes to that. Of a swapped pair, both.
pub fn dragged<'a>(before: &[&'a str], after: &[&'a str]) -> Vec<&'a str> {
    let mut changed = before.iter().zip(after).filter(|(old, new)| old != new);
    let (Some(first), Some(last)) = (changed.next(), changed.next_back()) else {
        return Vec::new();
    };
    [(first, last), (last, first)]
        .into_iter()
        .filter(|(one, other)| one.0 == other.1)
        .map(|(one, _)| *one.0)
        .collect()
}
