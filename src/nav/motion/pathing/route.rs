//! Walks from each point of a route to the next: once, in a loop, or back and forth.

use crate::nav::motion::{Aim, Intent, Motion, MotionContext, MoveTo, Overlay, OverlayShape};
use crate::nav::{Body, MoveEvent, Navigation, Point, Target};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RouteMode {
    Once,
    Loop,
    BackAndForth,
}

pub struct Route {
    points: Vec<Point>,
    mode: RouteMode,
    /// Points passed since the route's start, counting every round.
    passed: usize,
    walk: Option<MoveTo>,
}

impl Route {
    /// It begins as if it had passed so many points.
    pub fn new(points: Vec<Point>, mode: RouteMode, passed: usize) -> Self {
        Self { points, mode, passed, walk: None }
    }

    /// The index of the point to make for.
    fn next(&self) -> Option<usize> {
        let last = self.points.len().checked_sub(1)?;
        match self.mode {
            RouteMode::Once => (self.passed <= last).then_some(self.passed),
            RouteMode::Loop => Some(self.passed % (last + 1)),
            RouteMode::BackAndForth => Some(last - last.abs_diff(self.passed % (2 * last).max(1))),
        }
    }
}

impl Motion for Route {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        // One point a tick at most, in case they all lie together.
        for may_pass in [true, false] {
            let index = self.next().ok_or(Intent::Done)?;
            let is_last = self.mode == RouteMode::Once && index + 1 == self.points.len();
            let aim =
                Aim { target: Target::Point(self.points[index]), near: (!is_last).then_some(0.3) };
            let walk = self.walk.get_or_insert_with(|| MoveTo::new(aim));
            match walk.steer(turn).unwrap_or_else(|end| end) {
                Intent::Done if !is_last && may_pass => {
                    self.passed += 1;
                    self.walk = None;
                    *turn.news = Some(MoveEvent::RoutePoint { index, passed: self.passed });
                }
                Intent::Done if !is_last => break,
                intent => return Ok(intent),
            }
        }
        Ok(Intent::Go(Point::ZERO))
    }

    fn sketch(&self, _: &Navigation, _: &Body) -> (Overlay, Vec<OverlayShape>) {
        let closing = self.points.first().filter(|_| self.mode == RouteMode::Loop);
        let route = OverlayShape::Trail(self.points.iter().chain(closing).copied().collect());
        (
            Overlay::Pathing,
            [route]
                .into_iter()
                .chain(self.next().map(|index| OverlayShape::Mark(self.points[index])))
                .collect(),
        )
    }

    fn way(&self) -> &[Point] {
        self.walk.as_ref().map_or(&[], MoveTo::way)
    }

    fn goal(&self) -> Option<Point> {
        self.walk.as_ref()?.goal()
    }
}
