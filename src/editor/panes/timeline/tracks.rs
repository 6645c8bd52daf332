//! Paints the timeline's scale, bars, marks and plots.

use std::ops::RangeInclusive;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Painter, Pos2, Rangef, Rect, Shape, Ui, pos2, vec2};

use crate::debug::Snapshot;
use crate::debug::{Life, Topic};
use crate::editor::theme::{colors, hue_of};
use crate::editor::widgets::{announce, one_line};
use crate::{NodeInfo, Status};

/// The width of the column of names.
pub const NAMES: f32 = 76.0;
const LANE: f32 = 17.0;
const MARKS: f32 = 10.0;

/// Where ticks stand on the screen.
pub struct TimeAxis {
    pub across: Rangef,
    pub first: f64,
    pub span: f64,
    /// For its clock.
    pub latest: Arc<Snapshot>,
    /// The last that has been run.
    pub last: u64,
}

fn words(painter: &Painter, at: Pos2, text: &str, color: Color32, width: f32) {
    let galley = one_line(painter, text, 11.0, color, width);
    painter.galley(Align2::LEFT_CENTER.anchor_size(at, galley.size()).min, galley, color);
}

impl TimeAxis {
    /// An open row shows what goes on within each part as well.
    pub fn height_of(life: &Life, is_open: bool) -> f32 {
        let [parts, details] = life.lanes();
        (parts + if is_open { details } else { 0 }).max(1) as f32 * LANE + MARKS
    }

    pub fn x(&self, tick: u64) -> f32 {
        self.across.min + ((tick as f64 - self.first) / self.span) as f32 * self.across.span()
    }

    pub fn tick_at(&self, x: f32) -> u64 {
        (self.first + f64::from((x - self.across.min) / self.across.span()) * self.span).round()
            as u64
    }

    fn ticks(&self) -> RangeInclusive<u64> {
        self.tick_at(self.across.min)..=self.tick_at(self.across.max)
    }

    /// The ticks in so many points.
    fn ticks_in_points(&self, points: f32) -> u64 {
        (self.span * f64::from(points / self.across.span())) as u64
    }

    pub fn paint_scale(&self, ui: &Ui, rect: Rect, bottom: f32) {
        let colors = colors(ui);
        let painter = ui.painter_at(rect.with_max_y(bottom));
        let clock = self.latest.clock;
        let hour = clock.day_seconds / 24.0 / clock.step;
        let least = self.ticks_in_points(84.0).max(1) as f64;
        let by_hours = clock.shows_hours() && least > hour / 12.0;
        let round =
            (0..18).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let hours = [1.0 / 6.0, 0.5, 1.0, 2.0, 4.0, 8.0, 12.0]
            .into_iter()
            .chain(round.clone().map(|days| days * 24.0));
        let interval = if by_hours {
            hours.map(|hours| hours * hour).find(|ticks| *ticks >= least)
        } else if clock.in_seconds {
            round.clone().map(|tenths| tenths / 10.0 / clock.step).find(|ticks| *ticks >= least)
        } else {
            round.clone().find(|ticks| *ticks >= least)
        };
        let interval = interval.unwrap_or(least);
        let marks = ((self.first / interval) as u64..)
            .map(|count| (count as f64 * interval).round() as u64);
        for tick in marks.take_while(|tick| tick <= self.ticks().end()).take(100) {
            let text = if by_hours {
                self.latest.clock_at(tick).to_string()
            } else if clock.in_seconds {
                format!("{} s", crate::words::rounded(self.latest.clock_at(tick).time()))
            } else {
                format!("tick {tick}")
            };
            painter.vline(
                self.x(tick),
                rect.top()..=bottom,
                (1.0, colors.edge.gamma_multiply(0.5)),
            );
            if self.x(tick) + 70.0 < rect.right() {
                words(
                    &painter,
                    pos2(self.x(tick) + 7.0, rect.center().y),
                    &text,
                    colors.faint,
                    90.0,
                );
            }
        }
    }

    /// Returns the words for what is under the pointer, and its node if it is a bar.
    pub fn paint_life(
        &self,
        ui: &Ui,
        row: Rect,
        life: &Life,
        [is_watched, is_open]: [bool; 2],
        pointer: Option<Pos2>,
    ) -> (String, Option<Arc<NodeInfo>>) {
        let colors = colors(ui);
        if is_watched {
            ui.painter().rect_filled(row, 0, colors.selection.gamma_multiply(0.1));
        }
        words(
            ui.painter(),
            row.left_top() + vec2(5.0, LANE / 2.0 + 1.0),
            &format!(
                "{} {}",
                match life.lanes() {
                    [_, 0] => "",
                    _ if is_open => egui_phosphor::regular::CARET_DOWN,
                    _ => egui_phosphor::regular::CARET_RIGHT,
                },
                life.figure.name
            ),
            if is_watched { colors.text } else { colors.faint },
            NAMES - 8.0,
        );
        let painter = ui.painter_at(Rect::from_x_y_ranges(self.across, row.y_range()));
        let mut pointed = (String::new(), None);
        let mut bars = life.bars(self.ticks(), self.ticks_in_points(1.0));
        if !is_open {
            // A part that starts again as soon as it has ended reads as one stretch of the day.
            bars.retain(|bar| bar.caption.within.is_empty());
            bars.dedup_by(|next, bar| {
                let follows = bar.end.is_some_and(|(end, status)| {
                    status == Status::Success && next.from <= end + 1 + self.ticks_in_points(1.0)
                });
                let is_same = follows && (next.lane, &next.caption) == (bar.lane, &bar.caption);
                is_same.then(|| bar.end = next.end).is_some()
            });
        }
        for bar in bars {
            let (to, status) = bar.end.unwrap_or((self.last, Status::Running));
            let left = self.x(bar.from).max(self.across.min - 4.0);
            let top = row.top() + 2.0 + bar.lane as f32 * LANE;
            let right = (self.x(to) - 1.0).max(left + 1.5).min(self.across.max + 4.0);
            let rect = Rect::from_min_max(pos2(left, top), pos2(right, top + LANE - 2.0));
            let hue = hue_of(ui.ctx(), &bar.caption.title);
            painter.rect_filled(
                rect,
                2,
                colors.canvas.lerp_to_gamma(hue, if rect.width() < 4.0 { 0.9 } else { 0.5 }),
            );
            let (color, glyph) = colors.of_status(status);
            let is_cut = matches!(status, Status::Failure | Status::Aborted) && rect.width() > 14.0;
            if is_cut {
                words(
                    &painter,
                    rect.right_center() - vec2(13.0, 0.0),
                    glyph,
                    color.lerp_to_gamma(colors.text, 0.5),
                    20.0,
                );
            }
            if rect.width() > 30.0 {
                words(
                    &painter,
                    rect.left_center() + vec2(4.0, 0.0),
                    &bar.caption.title,
                    colors.text,
                    rect.width() - if is_cut { 18.0 } else { 6.0 },
                );
            }
            announce(ui, rect, (life.figure.id, bar.lane, bar.from), || {
                format!("Bar {} of {}", bar.caption.title, life.figure.name)
            });
            if pointer.is_some_and(|at| rect.expand2(vec2(1.0, 0.0)).contains(at)) {
                pointed = (
                    format!(
                        "{}\n{} to {}: {status}",
                        if bar.caption.line.is_empty() {
                            &bar.caption.title
                        } else {
                            &bar.caption.line
                        },
                        self.latest.clock_at(bar.from),
                        self.latest.clock_at(to)
                    ),
                    Some(bar.node),
                );
            }
        }
        let y = row.bottom() - MARKS / 2.0;
        for (tick, mark) in life.marks(self.ticks(), self.ticks_in_points(2.0)) {
            let (color, size) = match mark.topic {
                Topic::Error => (colors.failure, 4.5),
                Topic::Print | Topic::Talk => (colors.faint, 2.5),
                _ => (colors.decorator, 3.5),
            };
            let corners = [(0.0, -size), (size, 0.0), (0.0, size), (-size, 0.0)]
                .map(|(dx, dy)| pos2(self.x(*tick) + dx, y + dy));
            painter.add(Shape::convex_polygon(corners.into(), color, (0.0, color)));
        }
        if let Some(at) = pointer.filter(|at| at.y > row.bottom() - MARKS) {
            let near = life.marks(self.tick_at(at.x - 4.0)..=self.tick_at(at.x + 4.0), 0).take(8);
            pointed = (
                near.map(|(tick, mark)| format!("{}: {}", self.latest.clock_at(*tick), mark.text))
                    .collect::<Vec<_>>()
                    .join("\n"),
                None,
            );
        }
        pointed
    }

    pub fn paint_plot(&self, ui: &Ui, row: Rect, life: &Life, key: &str, now: u64) {
        let colors = colors(ui);
        let ticks = self
            .ticks()
            .step_by(self.ticks_in_points(1.0).max(1) as usize)
            .take_while(|tick| *tick < self.last)
            .chain([self.last]);
        let samples: Vec<_> =
            ticks.filter_map(|tick| Some((self.x(tick), life.number_at(key, tick)?))).collect();
        let (low, high) = samples.iter().fold((f64::MAX, f64::MIN), |(low, high), (_, value)| {
            (low.min(*value), high.max(*value))
        });
        let y = |value: f64| {
            row.bottom()
                - 4.0
                - ((value - low) / (high - low).max(1e-12)) as f32 * (row.height() - 8.0)
        };
        let steps = samples.windows(2).flat_map(|pair| {
            [
                pos2(pair[0].0, y(pair[0].1)),
                pos2(pair[1].0, y(pair[0].1)),
                pos2(pair[1].0, y(pair[1].1)),
            ]
        });
        let mut points: Vec<_> = steps.collect();
        points.dedup();
        ui.painter_at(Rect::from_x_y_ranges(self.across, row.y_range()))
            .line(points, (1.5, colors.action));
        let brief = |value: f64| (value * 100.0).round() / 100.0;
        let value = life
            .number_at(key, now)
            .map_or("no number".to_owned(), |value| brief(value).to_string());
        words(ui.painter(), row.left_top() + vec2(5.0, 10.0), key, colors.action, NAMES - 8.0);
        words(ui.painter(), row.left_top() + vec2(5.0, 24.0), &value, colors.faint, NAMES - 8.0);
        announce(ui, row, key, || {
            format!("Plot of {key}: {value}, from {} to {}", brief(low), brief(high))
        });
    }
}
