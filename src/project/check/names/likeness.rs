//! When a name is a slip for another. A game has methods and events of its own, of which Pleach knows nothing, so a
//! name that is only unknown is no fault: `walk_to` is not a slip for `talk_to`, nor `Wave2` for `Wave1`.

use std::cell::Cell;

use crate::tree::Hints;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// One wrong letter, or another ending such as `-ed`. Letter case and underscores do not count.
    Near,
    /// Also one wrong letter in every four, up to three.
    Far,
}

/// Each search looks at every known name, so only so many are looked at in one check.
pub struct Likeness {
    looks_left: Cell<usize>,
}

impl Default for Likeness {
    fn default() -> Self {
        Self { looks_left: Cell::new(300_000) }
    }
}

fn plain(name: &str) -> Vec<char> {
    name.chars().filter(|letter| *letter != '_').flat_map(char::to_lowercase).collect()
}

fn has_other_ending(longer: &[char], shorter: &[char]) -> bool {
    let ending = longer.strip_prefix(shorter).map(String::from_iter);
    ending.is_some_and(|ending| ["ed", "ing", "ure"].contains(&ending.as_str()))
}

/// How many letters are wrong, if so few that `typed` may be a slip for `known`.
fn distance(typed: &[char], known: &[char], reach: Reach) -> Option<usize> {
    let digits = |name: &[char]| Vec::from_iter(name.iter().copied().filter(char::is_ascii_digit));
    if typed.len().abs_diff(known.len()) > 3 || typed.len().max(known.len()) < 3 {
        return None;
    }
    let starts_alike = typed.first() == known.first()
        || typed.get(1..) == Some(known)
        || known.get(1..) == Some(typed)
        || (typed.first(), typed.get(1)) == (known.get(1), known.first());
    if !starts_alike || digits(typed) != digits(known) {
        return None;
    }
    let wrong = strsim::osa_distance(&String::from_iter(typed), &String::from_iter(known));
    let allowed = if reach == Reach::Far { (typed.len() / 4).clamp(1, 3) } else { 1 };
    let is_inflected = has_other_ending(typed, known) || has_other_ending(known, typed);
    (wrong <= allowed || is_inflected).then_some(wrong)
}

impl Likeness {
    /// `; did you mean "target"?`, with the nearest of `known` for which `typed` may be a slip.
    pub fn hint<'a>(
        &self,
        typed: &str,
        known: impl IntoIterator<Item = &'a str>,
        reach: Reach,
    ) -> Option<String> {
        const LONGEST: usize = 100;
        if typed.len() > LONGEST {
            return None;
        }
        let letters = plain(typed);
        let looked_at = known.into_iter().take(self.looks_left.get()).filter(|name| *name != typed);
        let near = looked_at.filter_map(|name| {
            self.looks_left.update(|left| left - 1);
            // Telling the two apart by their lengths saves nearly all the work.
            let length = name.chars().filter(|letter| *letter != '_').count();
            if name.is_ascii() && length.abs_diff(letters.len()) > 3 {
                return None;
            }
            Some((distance(&letters, &plain(name), reach)?, name))
        });
        near.min().map(|(_, name)| Hints::suggestion(typed, name))
    }
}
