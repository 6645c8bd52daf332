//! What stays put while a scene runs: places, zones, routes, waypoints and doors.

use std::collections::BTreeMap;

use super::motion::OverlayShape;
use super::{Cell, Point, centre, direction};

/// An area that raises events when it is entered and left.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    Circle { at: Point, radius: f64 },
    Polygon(Vec<Point>),
}

impl Zone {
    pub fn rectangle(corner: Point, size: Point) -> Self {
        Self::Polygon(
            [Point::ZERO, Point::X, Point::ONE, Point::Y].map(|share| corner + share * size).into(),
        )
    }

    pub fn contains(&self, point: Point) -> bool {
        match self {
            Self::Circle { at, radius } => at.distance(point) <= *radius,
            Self::Polygon(corners) => {
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                let crosses = |(a, b): &(&Point, &Point)| {
                    (a.y > point.y) != (b.y > point.y)
                        && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
                };
                edges.filter(crosses).count() % 2 == 1
            }
        }
    }

    /// The corners of the least box that holds it.
    pub fn bounds(&self) -> [Point; 2] {
        match self {
            Self::Circle { at, radius } => [*at - *radius, *at + *radius],
            Self::Polygon(corners) => [Point::min, Point::max]
                .map(|outer| corners.iter().copied().reduce(outer).unwrap_or_default()),
        }
    }

    pub fn middle(&self) -> Point {
        match self {
            Self::Circle { at, .. } => *at,
            Self::Polygon(corners) => corners.iter().sum::<Point>() / corners.len().max(1) as f64,
        }
    }

    pub fn sketch(&self) -> OverlayShape {
        let mut edge = match self {
            Self::Circle { at, radius } => (0..32)
                .map(|step| {
                    *at + direction(f64::from(step) * std::f64::consts::TAU / 32.0) * *radius
                })
                .collect(),
            Self::Polygon(corners) => corners.clone(),
        };
        edge.extend(edge.first().copied());
        OverlayShape::Trail(edge)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    pub at: Point,
    /// Indexes of its neighbours. Every link goes both ways.
    pub links: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landmarks {
    pub places: BTreeMap<String, Point>,
    pub zones: BTreeMap<String, Zone>,
    pub routes: BTreeMap<String, Vec<Point>>,
    pub waypoints: Vec<Waypoint>,
    /// A shut door is a wall.
    pub doors: BTreeMap<String, Cell>,
    /// Where things and items stand.
    pub things: BTreeMap<String, Point>,
}

impl Landmarks {
    /// Where a place is, or else the middle of a zone or a door, or a thing.
    pub fn spot(&self, name: &str) -> Option<Point> {
        let zone = || self.zones.get(name).map(Zone::middle);
        self.places
            .get(name)
            .copied()
            .or_else(zone)
            .or_else(|| self.doors.get(name).copied().map(centre))
            .or_else(|| self.things.get(name).copied())
    }

    /// The names that [`spot`](Self::spot) knows.
    pub fn spots(&self) -> impl Iterator<Item = &String> {
        self.places
            .keys()
            .chain(self.zones.keys())
            .chain(self.doors.keys())
            .chain(self.things.keys())
    }

    /// Routes and the waypoint graph.
    pub fn sketch_ways(&self) -> Vec<OverlayShape> {
        let mut shapes: Vec<OverlayShape> =
            self.routes.values().cloned().map(OverlayShape::Trail).collect();
        for (index, waypoint) in self.waypoints.iter().enumerate() {
            let later = waypoint.links.iter().filter(|link| **link > index);
            shapes.extend(
                later.map(|link| OverlayShape::Trail(vec![waypoint.at, self.waypoints[*link].at])),
            );
            shapes.push(OverlayShape::Ring { at: waypoint.at, radius: 0.2 });
        }
        shapes
    }
}
