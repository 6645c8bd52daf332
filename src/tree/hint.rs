//! Suggests the name that was meant.

use std::cell::Cell;

/// `; did you mean "target"?` if one of `known` is close to `typed`, else nothing.
pub fn did_you_mean<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> String {
    let lower = typed.to_lowercase();
    let length = lower.chars().count();
    let allowed = (length / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|name| name.as_ref() != typed)
        .filter(|name| length < 200 && name.as_ref().chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed && *distance < length)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| Hints::suggestion(typed, name.as_ref()))
        .unwrap_or_default()
}

/// Suggests names for a job that may miss thousands, as a check does after a folder was renamed.
/// Each search looks at every known name, so only the first ones are made.
#[derive(Default)]
pub struct Hints {
    looked_at: Cell<usize>,
}

impl Hints {
    const MOST_LOOKS: usize = 30_000;

    /// The words that offer `meant` in the place of `typed`.
    pub fn suggestion(typed: &str, meant: &str) -> String {
        let differs_in_case = typed.to_lowercase() == meant.to_lowercase();
        let cause = if differs_in_case { "; letter case matters" } else { "" };
        format!("{cause}; did you mean \"{meant}\"?")
    }

    /// As [`did_you_mean`], until the allowance is used up.
    pub fn near<S: AsRef<str>>(&self, typed: &str, known: impl IntoIterator<Item = S>) -> String {
        if self.looked_at.get() > Self::MOST_LOOKS {
            return String::new();
        }
        did_you_mean(typed, known.into_iter().inspect(|_| self.looked_at.update(|count| count + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::{Hints, did_you_mean};

    #[test]
    fn thousands_of_missing_names_do_not_each_look_at_thousands() {
        let hints = Hints::default();
        let known = vec!["target"; 2000];
        let found = Vec::from_iter((0..2000).map(|_| hints.near("targte", &known)));
        assert_eq!((found[0].as_str(), found[1999].as_str()), ("; did you mean \"target\"?", ""));
        assert!(hints.looked_at.get() <= Hints::MOST_LOOKS + 2000);
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        let known = ["target", "seconds"];
        assert_eq!(did_you_mean("targte", known), "; did you mean \"target\"?");
        assert_eq!(
            did_you_mean("SECONDS", known),
            "; letter case matters; did you mean \"seconds\"?"
        );
        assert_eq!(did_you_mean("speed", known), "");
        assert_eq!(did_you_mean("x", ["y"]), "");
    }
}
