//! Walkers on a bare map, with everything that must hold of them checked after every tick.

use std::sync::Arc;

use pleach::chance::Random;
use pleach::nav::motion::{Aim, MoveTo};
use pleach::nav::path::Pathfinder;
use pleach::nav::*;

#[derive(Clone, Debug)]
pub struct Throng {
    pub rows: Vec<String>,
    pub clock: Clock,
    pub walkers: Vec<Walker>,
}

#[derive(Clone, Copy, Debug)]
pub struct Walker {
    pub from: Point,
    pub to: Point,
    pub speed: f64,
    pub radius: f64,
}

impl Throng {
    /// Two rooms, joined by a passage one cell wide, with so many in each who make for the other.
    pub fn passage(
        room: usize,
        length: usize,
        counts: [usize; 2],
        speed: f64,
        radius: f64,
    ) -> Self {
        let row = |y| {
            let (floor, between) = (".".repeat(room), if y == room / 2 { "." } else { "#" });
            format!("{floor}{}{floor}", between.repeat(length))
        };
        let ends = [room / 3, 2 * room + length - 1 - room / 3]
            .map(|x| centre(Cell::new(x as i32, room as i32 / 2)));
        let from = |side: usize| {
            vec![Walker { from: ends[side], to: ends[1 - side], speed, radius }; counts[side]]
        };
        let walkers = [from(0), from(1)].concat();
        Self { rows: (0..room).map(row).collect(), clock: Clock::default(), walkers }
    }

    /// Scattered walls round an open square, so that there is always somewhere to let another pass.
    pub fn random(seed: u64) -> Self {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (side, walls) = (dice.i32(9..24), dice.f64() * 0.35);
        let middle = Cell::splat(side / 2);
        let cells = || (0..side).flat_map(|y| (0..side).map(move |x| Cell::new(x, y)));
        let letters: Vec<char> = cells()
            .map(|cell| (cell - middle).abs().max_element() > 2 && dice.f64() < walls)
            .map(|is_wall| if is_wall { '#' } else { '.' })
            .collect();
        let rows: Vec<String> = letters.chunks(side as usize).map(String::from_iter).collect();
        let (grid, mut finder) = (Grid::from_rows(&rows, &[]), Pathfinder::default());
        let open: Vec<Point> = cells()
            .filter(|cell| finder.find(&grid, middle, *cell).is_some())
            .map(centre)
            .collect();
        let mut pick = |values: &[f64]| values[dice.usize(..values.len())];
        let step = pick(&[0.01, 0.05, 0.05, 0.1, 0.25, 1.0, 60.0, 3600.0]);
        let speed = pick(&[0.5, 3.0, 3.0, 8.0, 30.0, 1000.0]);
        let radius = pick(&[0.05, 0.2, 0.3, 0.3, 0.4, 0.49]);
        let (is_mixed, turn_based) = (dice.u8(..3) == 0, dice.u8(..5) == 0);
        let goals = Vec::from_iter((0..dice.usize(2..40)).map(|_| open[dice.usize(..open.len())]));
        let walker = |_| Walker {
            from: open[dice.usize(..open.len())],
            to: goals[dice.usize(..goals.len())],
            speed: if is_mixed { speed * (0.3 + 0.7 * dice.f64()) } else { speed },
            radius: if is_mixed { 0.05 + 0.44 * dice.f64() } else { radius },
        };
        let walkers = (0..2 + seed as usize % (open.len() / 5)).map(walker).collect();
        Self { rows, clock: Clock { step, turn_based, ..Clock::default() }, walkers }
    }

    pub fn start(&self) -> Navigation {
        let grid = Arc::new(Grid::from_rows(&self.rows, &[]));
        let mut nav = Navigation::new(grid, Arc::default(), self.clock);
        for &Walker { from, to, speed, radius } in &self.walkers {
            let spec = BodySpec { speed, radius, ..BodySpec::default() };
            let id = nav.spawn([("walker".into(), from, spec, Random::new(0))])[0];
            let aim = Aim { target: Target::Point(to), near: None };
            nav.begin_move(id, None, Box::new(MoveTo::new(aim)));
        }
        nav
    }

    /// Runs until every walk has ended. Returns the ticks that it took, or what went wrong.
    pub fn run(&self, most: u64, mut watch: impl FnMut(&Navigation)) -> Result<u64, String> {
        let (mut nav, mut ended) = (self.start(), 0);
        while ended < self.walkers.len() {
            let before: Vec<Point> = nav.bodies().map(|body| body.at).collect();
            tick(&mut nav);
            watch(&nav);
            let tick = nav.clock.tick;
            are_apart(&nav, &before).map_err(|fault| format!("in tick {tick}, {fault}"))?;
            ended += nav.notices.len();
            for Notice { body, event, .. } in std::mem::take(&mut nav.notices) {
                let at = nav[body].at;
                if event != MoveEvent::MoveFinish {
                    return Err(format!("in tick {tick}, {body:?} at {at} heard {event:?}"));
                }
                // Whoever stops short stands at the edge of a crowd that reaches to its goal.
                let short = at.distance(self.walkers[body.index()].to);
                if short > 1.5 * ended as f64 + 0.5 {
                    return Err(format!("in tick {tick}, {body:?} at {at} stopped {short} short"));
                }
            }
            if tick > most {
                return Err(format!("after {tick} ticks only {ended} walks had ended"));
            }
        }
        Ok(nav.clock.tick)
    }
}

pub fn tick(nav: &mut Navigation) {
    nav.clock.tick += 1;
    if nav.clock.turn_based {
        for id in Vec::from_iter(nav.bodies().map(|body| body.id)) {
            nav.begin_turn(id);
            nav.end_turn(id);
        }
    }
    nav.step();
}

fn are_apart(nav: &Navigation, before: &[Point]) -> Result<(), String> {
    let bodies: Vec<&Body> = nav.bodies().collect();
    for (index, a) in bodies.iter().enumerate() {
        if !nav.grid.is_clear(a.at, a.at, a.spec.radius - 1e-6) {
            return Err(format!("{:?} at {} is in a wall", a.id, a.at));
        }
        for (other, b) in bodies[..index].iter().enumerate() {
            let (was, now) = (before[index] - before[other], a.at - b.at);
            let touching = a.spec.radius + b.spec.radius;
            if now.length() < touching - 0.05 {
                return Err(format!("{:?} at {} is in {:?}", a.id, a.at, b.id));
            }
            let closest = was.perp_dot(now).abs() / was.distance(now);
            if was.dot(now) < 0.0 && closest < touching / 4.0 && !nav.clock.turn_based {
                return Err(format!("{:?} at {} went through {:?}", a.id, a.at, b.id));
            }
        }
    }
    Ok(())
}
