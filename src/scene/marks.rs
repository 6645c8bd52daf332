//! A scene's places, zones, doors, routes, waypoints and quests, checked.
//! They are added to the map's own, and win over those of the same name.

use std::collections::HashMap;
use std::sync::Arc;

use super::Scene;
use super::stage::{StageBuilder, steps};
use crate::nav::{Grid, Point, Waypoint, Zone, cell_of};
use crate::tree::did_you_mean;
use crate::tree::json::PathPart;

impl StageBuilder<'_> {
    pub fn marks(&mut self, scene: &Scene) {
        for (name, at) in &scene.places {
            let at = self.point(steps!["places", name.as_str()], &format!("place \"{name}\""), *at);
            self.landmarks.places.insert(name.clone(), at);
        }
        self.zones(scene);
        for (name, stops) in &scene.routes {
            let here = steps!["routes", name.as_str()];
            let what = format!("route \"{name}\"");
            let points: Vec<Point> =
                stops.iter().filter_map(|stop| self.locate(here, &what, stop)).collect();
            if stops.is_empty() {
                self.error(here, format!("{what} has no points"));
            }
            for at in &points {
                self.not_in_a_wall(here, &what, *at);
            }
            self.landmarks.routes.insert(name.clone(), points);
        }
        self.doors(scene, |_| 1);
        self.waypoints(scene);
        self.doors(scene, |shut| (!shut).into());
        for (name, quest) in &scene.quests {
            let here = steps!["quests", name.as_str()];
            self.unknown(here, &quest.unknown, &["kill", "count"]);
            self.number(
                here,
                &format!("quest \"{name}\": \"count\""),
                Some(quest.count.into()),
                1.0..=1e6,
            );
        }
    }

    pub fn not_in_a_wall(&mut self, here: &[PathPart], what: &str, at: Point) {
        if self.grid.index(cell_of(at)).is_some() && !self.grid.is_open(cell_of(at)) {
            self.error(here, format!("{what} has a point in a wall, at [{}, {}]", at.x, at.y));
        }
    }

    fn zones(&mut self, scene: &Scene) {
        for (name, zone) in &scene.zones {
            let here = steps!["zones", name.as_str()];
            let what = format!("zone \"{name}\"");
            self.unknown(here, &zone.unknown, &["rect", "at", "radius"]);
            let is_size = |size: f64| size > 0.0 && size <= Grid::FARTHEST;
            let area = match (zone.rect, &zone.at, zone.radius) {
                (Some([x, y, width, height]), None, None) if is_size(width) && is_size(height) => {
                    Some(Zone::rectangle(
                        self.point(here, &what, [x, y]),
                        Point::new(width, height),
                    ))
                }
                (None, Some(at), Some(radius)) if is_size(radius) => {
                    self.locate(here, &what, at).map(|at| Zone::Circle { at, radius })
                }
                _ => {
                    self.error(here, format!("{what} needs \"rect\": [x, y, width, height], or \"at\" and \"radius\", with a size above 0"));
                    None
                }
            };
            self.landmarks.zones.extend(area.map(|area| (name.clone(), area)));
        }
    }

    /// Gives each door's cell the cost that `cost` says, from whether it is shut.
    fn doors(&mut self, scene: &Scene, cost: impl Fn(bool) -> u8) {
        for (name, door) in &scene.doors {
            let here = steps!["doors", name.as_str()];
            let what = format!("door \"{name}\"");
            self.unknown(here, &door.unknown, &["at", "shut"]);
            if self.grid.is_endless() {
                self.error(here, format!("{what} needs a map"));
            } else if let Some(cell) = self.locate(here, &what, &door.at).map(cell_of) {
                Arc::make_mut(&mut self.grid).set_door(cell, cost(door.shut));
                self.landmarks.doors.insert(name.clone(), cell);
            }
        }
    }

    /// Every door is open meanwhile, since a link may pass through one.
    fn waypoints(&mut self, scene: &Scene) {
        let indexes: HashMap<&String, usize> = scene.waypoints.keys().zip(0..).collect();
        for (name, waypoint) in &scene.waypoints {
            let here = steps!["waypoints", name.as_str()];
            let what = format!("waypoint \"{name}\"");
            self.unknown(here, &waypoint.unknown, &["at", "links"]);
            let at = self.locate(here, &what, &waypoint.at).unwrap_or_default();
            self.not_in_a_wall(here, &what, at);
            self.landmarks.waypoints.push(Waypoint { at, links: Vec::new() });
        }
        for (from, (name, waypoint)) in scene.waypoints.iter().enumerate() {
            for link in &waypoint.links {
                let graph = &mut self.landmarks.waypoints;
                let fault = match indexes.get(link) {
                    None => format!(
                        "there is no waypoint \"{link}\"{}",
                        did_you_mean(link, scene.waypoints.keys())
                    ),
                    Some(to) if !self.grid.is_clear(graph[from].at, graph[*to].at, 0.0) => {
                        format!("a wall cuts its link to \"{link}\"")
                    }
                    Some(to) => {
                        graph[from].links.push(*to);
                        graph[*to].links.push(from);
                        continue;
                    }
                };
                self.error(
                    steps!["waypoints", name.as_str(), "links"],
                    format!("waypoint \"{name}\": {fault}"),
                );
            }
        }
    }
}
