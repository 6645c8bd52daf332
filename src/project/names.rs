//! What a tree, script or scene may be called, so that every system can hold it.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::Project;
use crate::tree::Problem;

/// Windows holds 260 letters in a whole path, and the project's own folder needs some of them.
const LONGEST_PATH: usize = 200;

/// Refuses a name that would lead out of its folder, or that some system cannot hold.
pub fn validate_name(name: &str) -> Result<(), String> {
    if name.is_empty() {
        return Err("type a name".to_owned());
    }
    if let Some(bad) = name.chars().find(|c| is_forbidden(*c)) {
        return Err(format!("a name cannot hold {bad:?}; use / between folders"));
    }
    for part in name.split('/') {
        if part.is_empty() || part.starts_with(['.', ' ']) || part.ends_with(['.', ' ']) {
            return Err(
                "no part of a name can be empty, or start or end with a dot or a space".to_owned()
            );
        }
        unportable(part).map_or(Ok(()), Err)?;
    }
    Ok(())
}

/// Why Windows or macOS cannot hold a file or a folder of this name.
fn unportable(part: &str) -> Option<String> {
    let stem = part.split('.').next().unwrap_or(part).trim_end().to_lowercase();
    let numbered = stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c));
    if ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str())
        || matches!(numbered, Some("com" | "lpt"))
    {
        Some(format!("Windows cannot hold a file called \"{part}\": it reserves \"{stem}\""))
    } else if let Some(bad) = part.chars().find(|c| is_forbidden(*c)) {
        Some(format!("Windows cannot hold a name with {bad:?} in it"))
    } else if part.ends_with(['.', ' ']) {
        Some(format!("Windows cannot hold \"{part}\", which ends with a dot or a space"))
    } else {
        let is_damaged = part.contains(char::REPLACEMENT_CHARACTER);
        is_damaged.then(|| "Windows and macOS cannot hold a name that is not Unicode".to_owned())
    }
}

fn is_forbidden(letter: char) -> bool {
    letter.is_control() || "\\:*?\"<>|".contains(letter)
}

/// Two names with the same result are one on Windows or macOS.
pub(super) fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

impl Project {
    /// A warning for each file or folder that cannot be checked out on Windows or macOS.
    pub(super) fn unportable_names(&self) -> Vec<Problem> {
        let mut seen = HashMap::<String, Vec<&str>>::new();
        let mut problems = Vec::new();
        for (id, path) in self.files.iter().filter_map(|(id, file)| Some((id, file.path.as_ref()?)))
        {
            let mut warn = |why| problems.push(Problem::warning(id, format!("{why}; rename it")));
            for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
                let start = &path[..end];
                let alike = seen.entry(folded(&path[..end])).or_default();
                if alike.contains(&start) {
                    continue;
                }
                unportable(start.rsplit('/').next().unwrap_or(start)).map(&mut warn);
                if let Some(other) = alike.first() {
                    warn(format!(
                        "{start} and {other} clash on Windows or macOS, where they are one name"
                    ));
                }
                alike.push(start);
            }
            if path.chars().count() > LONGEST_PATH {
                warn(format!(
                    "a path of more than {LONGEST_PATH} letters may be too long for Windows"
                ));
            }
        }
        problems
    }
}

#[cfg(test)]
mod tests {
    use super::validate_name;

    #[test]
    fn names_stay_inside_the_project_on_every_system() {
        for good in ["quests/find", "守卫 巡逻", "été/v1.2", "console"] {
            assert_eq!(validate_name(good), Ok(()), "{good}");
        }
        for bad in ["", "../x", "/x", "a//b", "a\\b", "C:x", "x/", "nul", "a/COM1", "x "] {
            assert!(validate_name(bad).is_err(), "{bad}");
        }
    }
}
