//! A scene's items and things to use, as its file holds them and as they are checked.

use serde::{Deserialize, Serialize};

use super::stage::{StageBuilder, steps};
use super::{Location, Scene};
use crate::nav::Point;
use crate::tree::Unknown;
use crate::tree::json::{PathPart, is_default};

/// The most that may use one thing at once.
const MOST_PLACES: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "an item such as {\"at\": [3.5, 1.5], \"kind\": \"herb\"}")]
pub struct Item {
    pub at: Location,
    /// With none, its name without the number at its end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub count: Option<u32>,
    /// Seconds after which it is back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub regrow: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub icon: String,
    /// The title of the node of Yarn that begins when the player interacts with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialogue: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a thing such as {\"at\": [3.5, 1.5], \"places\": 2}")]
pub struct Usable {
    pub at: Location,
    /// With none, its name without the number at its end.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: String,
    /// How many can use it at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub places: Option<u32>,
    /// Its user stands on it, as on a bed, and not beside it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub icon: String,
    /// The title of the node of Yarn that begins when the player interacts with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialogue: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Item {
    pub fn new(at: Location) -> Self {
        Self {
            at,
            kind: String::new(),
            count: None,
            regrow: None,
            icon: String::new(),
            dialogue: String::new(),
            unknown: Unknown::new(),
        }
    }
}

impl Usable {
    pub fn new(at: Location) -> Self {
        Self {
            at,
            kind: String::new(),
            places: None,
            on: false,
            icon: String::new(),
            dialogue: String::new(),
            unknown: Unknown::new(),
        }
    }
}

/// `herb` for `herb 2` or `herb#2`, unless a kind is given.
pub fn kind_in<'a>(name: &'a str, given: &'a str) -> &'a str {
    let stem = name
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .trim_end_matches([' ', '#', '_', '-']);
    [given, stem].into_iter().find(|kind| !kind.is_empty()).unwrap_or(name)
}

/// A thing as the scene sets it up.
#[derive(Clone, Debug, PartialEq)]
pub struct PropSpec {
    pub name: String,
    pub kind: String,
    pub at: Point,
    pub purpose: Purpose,
    pub icon: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// `count` are picked up at once. With `regrow`, it is back after so many seconds.
    Item { count: u32, regrow: Option<f64> },
    /// With `on`, its first user stands on it, and not beside it.
    Use { places: u32, on: bool },
}

impl StageBuilder<'_> {
    pub fn props(&mut self, scene: &Scene) -> Vec<PropSpec> {
        let mut props = Vec::new();
        for (name, item) in &scene.items {
            let here = steps!["items", name.as_str()];
            let what = format!("item \"{name}\"");
            self.unknown(
                here,
                &item.unknown,
                &["at", "kind", "count", "regrow", "icon", "dialogue"],
            );
            let count = self.number(
                here,
                &format!("{what}: \"count\""),
                item.count.map(f64::from),
                1.0..=1e6,
            );
            let regrow = self.number(here, &format!("{what}: \"regrow\""), item.regrow, 0.0..=1e9);
            let purpose = Purpose::Item { count: count.map_or(1, |count| count as u32), regrow };
            props.extend(self.prop(here, &what, [name, &item.kind, &item.icon], &item.at, purpose));
        }
        for (name, thing) in &scene.things {
            let here = steps!["things", name.as_str()];
            let what = format!("thing \"{name}\"");
            self.unknown(here, &thing.unknown, &["at", "kind", "places", "on", "icon", "dialogue"]);
            let places = self.number(
                here,
                &format!("{what}: \"places\""),
                thing.places.map(f64::from),
                1.0..=MOST_PLACES,
            );
            let purpose =
                Purpose::Use { places: places.map_or(1, |places| places as u32), on: thing.on };
            props.extend(self.prop(
                here,
                &what,
                [name, &thing.kind, &thing.icon],
                &thing.at,
                purpose,
            ));
        }
        props
    }

    fn prop(
        &mut self,
        here: &[PathPart],
        what: &str,
        [name, kind, icon]: [&String; 3],
        at: &Location,
        purpose: Purpose,
    ) -> Option<PropSpec> {
        let at = self.locate(here, what, at)?;
        self.not_in_a_wall(here, what, at);
        if self.landmarks.things.insert(name.clone(), at).is_some() {
            self.error(here, format!("an item and a thing are both named \"{name}\""));
        }
        Some(PropSpec {
            name: name.clone(),
            kind: kind_in(name, kind).to_owned(),
            at,
            purpose,
            icon: icon.clone(),
        })
    }
}
