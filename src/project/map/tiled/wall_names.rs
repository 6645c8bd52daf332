//! Which layers, classes and properties are taken for walls, by what they are called.

use std::collections::BTreeSet;

/// Words that mean walls wherever they stand.
const USUAL: [&str; 6] =
    ["walls", "collision", "collisions", "collider", "colliders", "collisionline"];
/// Words that mean walls as a class, but may be the name of a layer of art.
const POSSIBLE: [&str; 9] = [
    "wall",
    "obstacle",
    "obstacles",
    "solid",
    "solids",
    "block",
    "blocked",
    "blocking",
    "impassable",
];
/// Words that add nothing to a name, as in `Collision Layer`.
const FILLERS: [&str; 6] = ["layer", "objects", "object", "tiles", "tile", "map"];

#[derive(Clone, Copy)]
pub enum WallNames<'a> {
    /// The layer that the scene names.
    Given(&'a str),
    Usual,
    Possible,
}

impl WallNames<'_> {
    /// Of the names of a map's properties, the one that is likeliest to mean a wall.
    pub fn property_among<'a>(self, names: &BTreeSet<&'a str>) -> Option<&'a str> {
        let mut words = vec!["wall", "collides", "collidable"];
        if matches!(self, Self::Possible) {
            words.extend(USUAL.iter().chain(&POSSIBLE));
        }
        words
            .into_iter()
            .find_map(|word| names.iter().copied().find(|name| name.eq_ignore_ascii_case(word)))
    }

    pub fn has_layer(self, name: &str, class: &str) -> bool {
        match self {
            Self::Given(layer) => name == layer,
            Self::Usual => is_among(name, &USUAL) || self.has_class(class),
            Self::Possible => self.has_class(name) || self.has_class(class),
        }
    }

    pub fn has_class(self, class: &str) -> bool {
        !matches!(self, Self::Given(_)) && (is_among(class, &USUAL) || is_among(class, &POSSIBLE))
    }
}

/// Letter case, numbers and punctuation play no part.
pub fn is_among(name: &str, words: &[&str]) -> bool {
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "");
    let shortened = FILLERS.iter().filter_map(|filler| letters.strip_suffix(filler));
    shortened.chain([letters.as_str()]).any(|word| words.contains(&word))
}
