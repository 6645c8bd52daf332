//! The moves that need no path.

use std::rc::Rc;

use godot::prelude::*;

use super::walking::{Route, Walk, reach_of};
use super::{Intent, Stride};
use crate::game::target::Target;

/// In cells: how far ahead a wall is felt.
const FEELER: f32 = 1.5;

#[derive(Clone, Copy)]
pub enum Instruction {
    Step(f32),
    /// Radians to the right.
    Turn(f32),
    Wait(f32),
}

pub struct Flocking {
    pub radius: f32,
    /// Radians.
    pub field_of_view: f32,
    pub separation: f32,
    pub alignment: f32,
    pub cohesion: f32,
    /// With none, its mates are the agents of its own kind.
    pub tag: Option<String>,
    pub leader: Option<Target>,
    /// It flies on even with no mate in sight.
    pub cruises: bool,
}

pub enum Motion {
    Walk(Walk),
    Route(Route),
    /// It slows within `slow` cells, and with `leads` heads for where the target will be.
    Seek {
        target: Target,
        near: f32,
        slow: f32,
        leads: bool,
    },
    Flee {
        threat: Target,
        far: f32,
        leads: bool,
    },
    Face(Target),
    Wander {
        pace: f32,
        around: Option<(Target, f32)>,
    },
    AvoidWalls,
    Drive(Vector2),
    Flock(Flocking),
    /// `goal` is the heading or the point that the instruction at `place` leads to, or the seconds that it has left.
    Pattern {
        instructions: Vec<Instruction>,
        loops: bool,
        place: usize,
        goal: Option<Vector2>,
    },
    /// By weight. It ends when the first does.
    Blend(Vec<(Motion, f32)>),
}

impl Motion {
    pub fn intent(&mut self, stride: &Stride) -> Intent {
        let ahead = || Vector2::from_angle(stride.agent.heading(&stride.game.space));
        match self {
            Self::Walk(walk) => walk.intent(stride),
            Self::Route(route) => route.intent(stride),
            Self::Seek { target, near, slow, leads } => seek(stride, target, *near, *slow, *leads),
            Self::Flee { threat, far, leads } => flee(stride, threat, *far, *leads),
            Self::Face(target) => face(stride, target),
            Self::Wander { pace, around } => {
                Intent::Go(wander(stride, ahead(), around.as_ref()) * *pace * stride.speed)
            }
            Self::AvoidWalls => Intent::Go(clear_way(stride, ahead()) * stride.speed),
            Self::Drive(velocity) => Intent::Go(*velocity),
            Self::Flock(flocking) => Intent::Go(flock(stride, flocking, ahead()) * stride.speed),
            Self::Pattern { instructions, loops, place, goal } => {
                let Some(instruction) = instructions.get(*place) else { return Intent::Finish };
                follow(stride, *instruction, ahead(), goal).unwrap_or_else(|| {
                    *goal = None;
                    *place = if *loops { (*place + 1) % instructions.len() } else { *place + 1 };
                    Intent::Stand
                })
            }
            Self::Blend(parts) => blend(stride, parts),
        }
    }
}

fn foreseen(stride: &Stride, target: &Target, at: Vector2, leads: bool) -> Vector2 {
    let seconds = (at.distance_to(stride.here.at) / stride.speed.max(0.1)).min(3.0);
    if leads { at + target.velocity(stride.game) * seconds } else { at }
}

fn seek(stride: &Stride, target: &Target, near: f32, slow: f32, leads: bool) -> Intent {
    let Some(goal) = target.spot(stride.game) else { return Intent::Fail("gone") };
    let gap = stride.here.distance_to(goal);
    if gap <= reach_of(target, near) || stride.has_joined_crowd(goal) {
        return Intent::Finish;
    }
    match stride.towards(foreseen(stride, target, goal.at, leads)) {
        Intent::Go(velocity) if gap < slow => Intent::Go(velocity * (gap / slow).max(0.2)),
        other => other,
    }
}

fn flee(stride: &Stride, threat: &Target, far: f32, leads: bool) -> Intent {
    let spot = threat.spot(stride.game).filter(|spot| stride.here.distance_to(*spot) < far);
    let Some(spot) = spot else { return Intent::Finish };
    let away = (stride.here.at - foreseen(stride, threat, spot.at, leads)).try_normalized();
    Intent::Go(clear_way(stride, away.unwrap_or(Vector2::RIGHT)) * stride.speed)
}

fn face(stride: &Stride, target: &Target) -> Intent {
    let Some(goal) = target.spot(stride.game) else { return Intent::Fail("gone") };
    stride.agent.legs.stand(stride.game, stride.agent);
    let way = goal.at - stride.here.at;
    if way.is_zero_approx() || stride.agent.legs.turn(stride, way.angle()) {
        Intent::Finish
    } else {
        Intent::Stand
    }
}

/// The direction nearest to this one in which neither a wall nor the edge of the navigation mesh is near.
fn clear_way(stride: &Stride, wanted: Vector2) -> Vector2 {
    let turns = [0.0, 0.6, -0.6, 1.2, -1.2, 1.8, -1.8, 2.4, -2.4];
    let mut ways = turns.into_iter().map(|turn| wanted.rotated(turn));
    let is_free = |way: &Vector2| {
        let ahead = stride.here.shifted(*way * FEELER);
        stride.game.is_clear(stride.here, ahead, None)
            && stride.game.space.is_on_mesh(ahead).unwrap_or(true)
    };
    ways.find(is_free).unwrap_or(-wanted)
}

fn wander(stride: &Stride, ahead: Vector2, around: Option<&(Target, f32)>) -> Vector2 {
    let home = around.and_then(|(target, range)| {
        target.spot(stride.game).filter(|home| home.distance_to(stride.here) > *range)
    });
    let swerve = (stride.game.random.borrow_mut().f32() - 0.5) * 4.0 * stride.dt.sqrt();
    clear_way(
        stride,
        home.map_or(ahead.rotated(swerve), |home| stride.here.at.direction_to(home.at)),
    )
}

fn flock(stride: &Stride, flocking: &Flocking, ahead: Vector2) -> Vector2 {
    let Stride { game, agent, here, .. } = *stride;
    let mut apart = Vector2::ZERO;
    let mut along = Vector2::ZERO;
    let mut together = Vector2::ZERO;
    let mates =
        game.roster.crowd(&game.space, Some(flocking.tag.as_deref().unwrap_or(agent.kind())));
    for (spot, other) in mates.iter() {
        let way = spot.at - here.at;
        let is_in_view = way.length() <= flocking.radius
            && ahead.angle_to(way).abs() <= flocking.field_of_view / 2.0;
        if is_in_view && !Rc::ptr_eq(other, agent) {
            apart -= way / way.length_squared().max(0.01);
            along += other.current_velocity(&game.space);
            together += way;
        }
    }
    let leader = flocking.leader.as_ref().and_then(|leader| leader.spot(game));
    let onward = leader.map_or(ahead, |leader| (leader.at - here.at).limit_length(Some(2.0)));
    let pull = apart.limit_length(Some(1.0)) * flocking.separation
        + along.normalized_or_zero() * flocking.alignment
        + together.normalized_or_zero() * flocking.cohesion;
    if flocking.cruises {
        clear_way(stride, (onward * 2.0 + pull).normalized_or_zero())
    } else {
        pull
    }
}

/// None once the instruction has been carried out.
fn follow(
    stride: &Stride,
    instruction: Instruction,
    ahead: Vector2,
    goal: &mut Option<Vector2>,
) -> Option<Intent> {
    match instruction {
        Instruction::Step(cells) => {
            let goal = *goal.get_or_insert(stride.here.at + ahead * cells);
            (goal.distance_to(stride.here.at) > 0.01).then(|| stride.towards(goal))
        }
        Instruction::Turn(angle) => {
            let goal = goal.get_or_insert(ahead.rotated(angle));
            (!stride.agent.legs.turn(stride, goal.angle())).then_some(Intent::Stand)
        }
        Instruction::Wait(seconds) => {
            let left = &mut goal.get_or_insert(Vector2::splat(seconds)).x;
            *left -= stride.dt;
            (*left > 0.0).then_some(Intent::Stand)
        }
    }
}

fn blend(stride: &Stride, parts: &mut [(Motion, f32)]) -> Intent {
    let mut sum = Vector2::ZERO;
    let mut weights = 0.0;
    for (place, (motion, weight)) in parts.iter_mut().enumerate() {
        match motion.intent(stride) {
            Intent::Go(velocity) => {
                sum += velocity * *weight;
                weights += *weight;
            }
            ending @ (Intent::Finish | Intent::Fail(_)) if place == 0 => return ending,
            _ => {}
        }
    }
    Intent::Go(if weights > 0.0 { sum.limit_length(Some(stride.speed)) } else { Vector2::ZERO })
}
