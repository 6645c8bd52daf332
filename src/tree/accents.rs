//! A letter with an accent can be stored as one character, or as a letter and a mark. The two look
//! the same, and are one name. File names from macOS often have the second form.

use unicode_normalization::UnicodeNormalization;

/// The name in the first form, which is how files are known.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// What `find` gives for the name as it is, or else in one of its two forms.
pub fn in_either_form<T>(name: &str, mut find: impl FnMut(&str) -> Option<T>) -> Option<T> {
    let found = find(name);
    if found.is_some() || name.is_ascii() {
        return found;
    }
    find(&composed(name)).or_else(|| find(&String::from_iter(name.nfd())))
}
