//! Checks a scene, and works out everything that a run of it starts from.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Cast, Event, Location, Map, PropSpec, Repeat, Scene};
use crate::nav::{Clock, Grid, Landmarks, Point, cell_of};
use crate::tree::json::{PathPart, line_of};
use crate::tree::{FileId, FileKind, Hints, Problem, Tree, Unknown, did_you_mean, in_either_form};

/// Each problem's line takes a pass over the file to find.
const MOST_PROBLEMS: usize = 100;
const FIELDS: [&str; 22] = [
    "note",
    "map",
    "tick",
    "clock",
    "turns",
    "host",
    "answers",
    "shared",
    "places",
    "zones",
    "doors",
    "routes",
    "waypoints",
    "items",
    "things",
    "agents",
    "templates",
    "events",
    "rules",
    "surprises",
    "until",
    "measures",
];

/// The files that a scene may name: those of a project, or of a bundle.
pub trait Files {
    fn has(&self, file: &FileId) -> bool;
    fn names_of(&self, kind: FileKind) -> Vec<&str>;
    fn tree_named(&self, name: &str) -> Option<&Tree>;
    /// What the map file holds, with any warnings about it. None if there is no such file.
    fn ground(&self, map: &Map) -> Option<Result<(Ground, Vec<String>), Problem>>;
}

/// The cells of a map, and the places on it.
#[derive(Clone, Default)]
pub struct Ground {
    pub grid: Arc<Grid>,
    pub landmarks: Landmarks,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub name: String,
    pub scene: Arc<Scene>,
    pub grid: Arc<Grid>,
    pub landmarks: Arc<Landmarks>,
    pub clock: Clock,
    pub props: Arc<[PropSpec]>,
    pub cast: Vec<Cast>,
    pub templates: Vec<Cast>,
    /// If any is an error, the stage can be drawn but not run.
    pub problems: Vec<Problem>,
}

macro_rules! steps {
    ($($step:expr),*) => { &[$(PathPart::from($step)),*][..] };
}
pub(super) use steps;

impl Stage {
    /// `text` is that of the scene's file, for the lines of problems. Any `ground` takes the place of its own map.
    pub fn new(
        name: &str,
        scene: Arc<Scene>,
        text: &str,
        files: &dyn Files,
        hints: &Hints,
        ground: Option<&Ground>,
    ) -> Self {
        let Ground { grid, landmarks } = ground.cloned().unwrap_or_default();
        let file = FileId::scene(name);
        let mut builder =
            StageBuilder { files, hints, file, text, grid, landmarks, problems: Vec::new() };

        builder.unknown(&[], &scene.unknown, &FIELDS);
        if ground.is_none() {
            builder.map(&scene);
        }
        let clock = builder.clock(&scene);
        builder.marks(&scene);
        let props = builder.props(&scene).into();
        builder.reference(steps!["host"], &FileId::script(&scene.host));
        let (cast, templates) = builder.cast(&scene);
        let everyone = cast.iter().chain(&templates).map(|cast| &cast.agent);
        let names: HashSet<String> = everyone
            .flat_map(|agent| agent.names().into_iter().chain([agent.name.clone()]))
            .collect();
        for (index, event) in scene.events.iter().enumerate() {
            builder.event(index, event, &names);
        }

        builder.rules(&scene, &names);
        if let Some(turns) = &scene.turns {
            builder.unknown(steps!["turns"], &turns.unknown, &["hero"]);
            if !turns.hero.is_empty()
                && !cast.iter().any(|cast| cast.agent.names().contains(&turns.hero))
            {
                builder.error(
                    steps!["turns", "hero"],
                    format!("the hero \"{}\" is not among the agents", turns.hero),
                );
            }
        }
        let StageBuilder { grid, landmarks, problems, .. } = builder;
        let landmarks = landmarks.into();
        Self {
            name: name.to_owned(),
            scene,
            grid,
            landmarks,
            clock,
            props,
            cast,
            templates,
            problems,
        }
    }
}

pub(super) struct StageBuilder<'a> {
    pub files: &'a dyn Files,
    file: FileId,
    text: &'a str,
    hints: &'a Hints,
    pub grid: Arc<Grid>,
    pub landmarks: Landmarks,
    problems: Vec<Problem>,
}

impl StageBuilder<'_> {
    pub fn error(&mut self, path: &[PathPart], message: String) {
        self.report(path, Problem::error(&self.file, message));
    }

    fn report(&mut self, path: &[PathPart], problem: Problem) {
        if self.problems.iter().filter(|other| other.severity == problem.severity).count()
            < MOST_PROBLEMS
        {
            let lines = (1..=path.len())
                .rev()
                .filter(|_| !self.text.is_empty())
                .find_map(|known| line_of(self.text, &path[..known]));
            self.problems.push(problem.at_line(lines));
        }
    }

    pub fn unknown(&mut self, path: &[PathPart], fields: &Unknown, known: &[&str]) {
        for key in fields.keys().filter(|key| *key != "$schema") {
            let message =
                format!("unknown field \"{key}\" is kept but not used{}", did_you_mean(key, known));
            self.report(
                &[path, steps![key.as_str()]].concat(),
                Problem::warning(&self.file, message),
            );
        }
    }

    /// The value if it is given and in range.
    pub fn number(
        &mut self,
        path: &[PathPart],
        what: &str,
        value: Option<f64>,
        range: RangeInclusive<f64>,
    ) -> Option<f64> {
        let number = value?;
        if !range.contains(&number) {
            self.error(
                path,
                format!("{what} must be from {} to {}, not {number}", range.start(), range.end()),
            );
        }
        value.filter(|number| range.contains(number))
    }

    pub fn reference(&mut self, path: &[PathPart], file: &FileId) {
        if !file.name.is_empty() && !self.files.has(file) {
            let hint = self.hints.near(&file.name, self.files.names_of(file.kind));
            self.error(path, format!("there is no {} \"{}\"{hint}", file.kind.word(), file.name));
        }
    }

    fn map(&mut self, scene: &Scene) {
        let rows = &scene.map.rows;
        let file = FileId::new(FileKind::Map, &scene.map.file);
        self.unknown(
            steps!["map"],
            &scene.map.unknown,
            &["rows", "file", "terrain", "walls", "wall_property", "collision_shapes", "origin"],
        );
        self.reference(steps!["map", "file"], &file);
        if let Some(read) = self.files.ground(&scene.map) {
            if !rows.is_empty() {
                self.error(steps!["map"], "a map has \"rows\" or a \"file\", not both".to_owned());
            }
            return match read {
                Ok((ground, warnings)) => {
                    let warnings = warnings.into_iter().take(MOST_PROBLEMS);
                    self.problems.extend(warnings.map(|words| Problem::warning(&file, words)));
                    self.grid = ground.grid;
                    self.landmarks = ground.landmarks;
                }
                Err(problem) => self.problems.push(problem),
            };
        }
        let mut terrain = Vec::new();
        for (letter, cost) in &scene.map.terrain {
            match letter.parse() {
                Ok(letter) => terrain.push((letter, *cost)),
                Err(_) => self.error(
                    steps!["map", "terrain"],
                    format!("terrain \"{letter}\" must be one letter"),
                ),
            }
        }
        let width = rows.first().map_or(0, |row| row.chars().count());
        if width.max(rows.len()) > Grid::LONGEST_SIDE {
            return self.error(
                steps!["map"],
                format!("the map is past the limit of {} cells a side", Grid::LONGEST_SIDE),
            );
        }
        if let Some(index) = rows.iter().position(|row| row.chars().count() != width) {
            let length = rows[index].chars().count();
            let message = format!(
                "row {} of the map has {length} cells, but the first has {width}",
                index + 1
            );
            return self.error(steps!["map", "rows", index], message);
        }
        self.grid = Grid::from_rows(rows, &terrain).into();
    }

    fn clock(&mut self, scene: &Scene) -> Clock {
        let usual = Clock::default();
        self.unknown(
            steps!["clock"],
            &scene.clock.unknown,
            &["start", "day_seconds", "in_seconds", "stops_for_talk"],
        );
        let day = self.number(
            steps!["clock", "day_seconds"],
            "\"day_seconds\"",
            scene.clock.day_seconds,
            0.001..=1e9,
        );
        if scene.turns.is_some() && scene.tick.is_some_and(|tick| tick != 1.0) {
            self.error(
                steps!["tick"],
                "in a turn-based scene a tick is one turn; remove \"tick\"".to_owned(),
            );
        }
        let usual = Clock {
            turn_based: scene.turns.is_some(),
            in_seconds: scene.clock.in_seconds && scene.turns.is_none(),
            step: if scene.turns.is_some() { 1.0 } else { usual.step },
            ..usual
        };
        Clock {
            step: self
                .number(steps!["tick"], "\"tick\"", scene.tick, 0.0001..=3600.0)
                .unwrap_or(usual.step),
            start: scene.clock.start.map_or(usual.start, |start| start.hours() % 24.0),
            day_seconds: day.unwrap_or(usual.day_seconds),
            ..usual
        }
    }

    /// A point that is on the map, and not absurdly far off.
    pub fn point(&mut self, path: &[PathPart], what: &str, [x, y]: [f64; 2]) -> Point {
        let at = Point::new(x, y);
        let off_map = !self.grid.is_endless() && self.grid.index(cell_of(at)).is_none();
        if off_map || at.abs().max_element() > Grid::FARTHEST {
            self.error(path, format!("{what} at [{x}, {y}] is outside the map"));
        }
        at.clamp(Point::splat(-Grid::FARTHEST), Point::splat(Grid::FARTHEST))
    }

    pub fn locate(&mut self, path: &[PathPart], what: &str, location: &Location) -> Option<Point> {
        match location {
            Location::Point(at) => Some(self.point(path, what, *at)),
            Location::Place(name) => {
                let at = in_either_form(name, |name| self.landmarks.spot(name));
                if at.is_none() {
                    let hint = self.hints.near(name, self.landmarks.spots());
                    self.error(path, format!("{what}: there is no place \"{name}\"{hint}"));
                }
                at
            }
        }
    }

    fn event(&mut self, index: usize, event: &Event, names: &HashSet<String>) {
        let here = steps!["events", index];
        let what = format!("event \"{}\"", event.event);
        self.unknown(
            here,
            &event.unknown,
            &["tick", "time", "between", "repeat", "chance", "to", "event", "data", "set"],
        );
        if event.event.is_empty() && event.set.is_empty() {
            self.error(
                here,
                format!("event {} needs its name in \"event\", or values to \"set\"", index + 1),
            );
        }
        if [event.tick.is_some(), event.time.is_some(), event.between.is_some()]
            .iter()
            .filter(|given| **given)
            .count()
            != 1
        {
            self.error(
                here,
                format!("{what} needs exactly one of \"tick\", \"time\" and \"between\""),
            );
        }
        if event.tick == Some(0) {
            self.error(steps!["events", index, "tick"], format!("{what}: ticks count from 1"));
        }
        if let Some(Repeat::Seconds(seconds)) = event.repeat {
            self.number(
                steps!["events", index, "repeat"],
                &format!("{what}: \"repeat\""),
                Some(seconds),
                0.0001..=1e9,
            );
        }
        self.number(
            steps!["events", index, "chance"],
            &format!("{what}: \"chance\""),
            event.chance,
            0.0..=1.0,
        );
        self.agent(steps!["events", index, "to"], &what, &event.to, names);
    }
}
