//! A quantity against the first thing that is varied: a line with confidence intervals, and a dot for each run.

use eframe::egui::{self, Align2, Color32, FontId, Pos2, Rect, Sense, Shape, Ui, pos2, vec2};

use super::Finished;
use crate::editor::theme::{AGENTS, colors};
use crate::editor::widgets::{described, labelled};
use crate::explore::sweep::{Estimate, Quantity, Report, Subject, Tuning, value_text};

const HEIGHT: f32 = 190.0;
/// Of more runs, only a sample gets dots. The tables list them all.
const MOST_DOTS: usize = 4000;
const MOST_IN_LEGEND: usize = 12;
/// Points from a mean to the nearest and to the farthest of its runs' dots.
const STRIP: [f32; 2] = [8.0, 28.0];

pub struct Plot<'a> {
    report: &'a Report,
    pub tuning: &'a Tuning,
    pub quantity: &'a Quantity,
    /// For each value along the bottom: where it stands, and its words.
    columns: Vec<(f64, String)>,
    /// The values are numbers, and stand at their own places.
    is_numeric: bool,
}

impl<'a> Plot<'a> {
    pub fn of(finished: &'a Finished, name: &str) -> Option<Self> {
        let tuning = finished.report.tuning.as_ref()?;
        let quantity = finished.quantities.iter().find(|quantity| quantity.name == name)?;
        let values = tuning.varied.first().map_or(&[][..], |varied| &varied.values);
        let is_numeric = !values.is_empty() && values.iter().all(|value| value.is_number());
        let mut columns = Vec::from_iter(values.iter().zip(0..).map(|(value, index)| {
            (value.as_f64().filter(|_| is_numeric).unwrap_or(index.into()), value_text(value))
        }));
        if columns.is_empty() {
            columns.push((0.0, String::new()));
        }
        Some(Self { report: &finished.report, tuning, quantity, columns, is_numeric })
    }

    fn what(&self) -> &str {
        self.tuning.varied.first().map_or("", |varied| &varied.what)
    }

    /// Whether the two can share their axes, and still be read.
    pub fn fits_beside(&self, other: &Self) -> bool {
        self.what() == other.what()
            && self.line_count().max(other.line_count()) == 1
            && self.quantity.is_rate == other.quantity.is_rate
            && (self.is_numeric && other.is_numeric || self.columns == other.columns)
    }

    /// There is a line for each combination of the other things that are varied.
    fn line_count(&self) -> usize {
        self.tuning.combinations() / self.columns.len()
    }

    fn x(&self, combination: usize) -> f64 {
        self.columns[combination / self.line_count()].0
    }

    /// The combinations of one line, from left to right.
    fn line(&self, line: usize) -> Vec<usize> {
        let mut own = Vec::from_iter((line..self.tuning.combinations()).step_by(self.line_count()));
        own.sort_by(|a, b| self.x(*a).total_cmp(&self.x(*b)));
        own
    }

    /// The points of its first line, if the values are numbers. `height` picks a mean, or an end of its interval.
    pub fn curve(&self, height: impl Fn(Estimate) -> Option<f64>) -> Option<Vec<[f64; 2]>> {
        let point = |combination: usize| {
            Some([self.x(combination), height(self.quantity.estimates[combination]?)?])
        };
        self.is_numeric.then(|| self.line(0).into_iter().filter_map(point).collect())
    }

    fn heights(&self) -> impl Iterator<Item = f64> {
        let ends = self.quantity.estimates.iter().flatten().filter_map(|one| one.interval);
        self.quantity.samples.iter().flatten().copied().chain(ends.flatten())
    }

    fn words_of_run(&self, run: usize) -> String {
        let outcome = &self.report.outcomes[run];
        let values = self.tuning.words(outcome.combination);
        let Quantity { name, .. } = self.quantity;
        let reading = self.quantity.words_of_run(run);
        format!("Open seed {}\n{name}: {reading}\n{values}", outcome.seed).trim_end().to_owned()
    }
}

/// The least and the greatest, set apart if they are equal.
fn extent(numbers: impl Iterator<Item = f64>) -> [f64; 2] {
    let ends = numbers.map(|number| [number; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] = ends.unwrap_or_default();
    if low < high { [low, high] } else { [low - 1.0, high + 1.0] }
}

/// The latest values get at least half of the width. Of the earlier sweep, only what lies near them is in view.
fn across(plot: &Plot, earlier: Option<&Plot>) -> [f64; 2] {
    let own = plot.columns.iter().map(|(x, _)| *x);
    let [low, high] = extent(own.clone());
    let margin = if plot.columns.len() > 1 { (high - low) / 2.0 } else { f64::INFINITY };
    let others = earlier.into_iter().flat_map(|earlier| &earlier.columns);
    extent(own.chain(others.map(|(x, _)| x.clamp(low - margin, high + margin))))
}

struct Axes {
    area: Rect,
    across: [f64; 2],
    up: [f64; 2],
}

impl Axes {
    fn at(&self, x: f64, y: f64) -> Pos2 {
        let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)) as f32;
        self.area.lerp_inside(vec2(share(x, self.across), 1.0 - share(y, self.up)))
    }

    fn paint(&self, ui: &Ui, whole: Rect, plot: &Plot) {
        let colors = colors(ui);
        let label = |at, anchor, words: &str| {
            ui.painter().text(at, anchor, words, FontId::proportional(11.0), colors.faint)
        };
        let [low, high] = self.up;
        let power = 10f64.powf(((high - low) / 5.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        let step = steps.find(|step| (high - low) / step <= 5.001).unwrap_or(10.0 * power);
        let marks = (0..7).map(|count| ((low / step).ceil() + f64::from(count)) * step);
        for height in marks.filter(|height| *height <= high + step * 1e-6) {
            let y = self.at(0.0, height).y;
            let left = self.area.left() - 8.0;
            ui.painter().hline(left..=whole.right(), y, (1.0, colors.edge.gamma_multiply(0.6)));
            label(pos2(left - 3.0, y), Align2::RIGHT_CENTER, &plot.quantity.words(height));
        }
        let mut free_from = f32::MIN;
        for combination in plot.line(0) {
            let (x, words) = &plot.columns[combination / plot.line_count()];
            let at = pos2(self.at(*x, 0.0).x, self.area.bottom() + 9.0);
            if at.x - 3.5 * words.chars().count() as f32 > free_from {
                free_from = label(at, Align2::CENTER_TOP, words).right() + 4.0;
            }
        }
        label(pos2(self.area.center().x, whole.bottom() - 2.0), Align2::CENTER_BOTTOM, plot.what());
    }
}

/// Returns what was clicked, and whether that belongs to the `earlier` plot. `aim` is drawn as a line across.
pub fn show(
    ui: &mut Ui,
    plot: &Plot,
    earlier: Option<&Plot>,
    aim: Option<f64>,
) -> Option<(Subject, bool)> {
    let colors = colors(ui);
    let (whole, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
    let response = labelled(response, &format!("The chart of {}", plot.quantity.name));
    ui.painter().rect_filled(whole, 4, colors.field);
    let both = || [plot].into_iter().chain(earlier);
    let axes = Axes {
        area: Rect::from_min_max(
            whole.min + vec2(52.0, 14.0),
            whole.max - vec2(STRIP[1] + 6.0, 38.0),
        ),
        across: across(plot, earlier),
        up: if plot.quantity.is_rate { [0.0, 1.0] } else { extent(both().flat_map(Plot::heights)) },
    };
    axes.paint(ui, whole, plot);
    if let Some(aim) = aim {
        let ends = axes.across.map(|x| axes.at(x, aim));
        ui.painter().extend(Shape::dashed_line(&ends, (1.0, colors.running), 5.0, 4.0));
    }
    let dots = dots(plot, &axes);
    // The more there are in a strip, the fainter each is, so that they do not outweigh the line.
    let strength = (20.0 * plot.columns.len() as f32 / dots.len() as f32).clamp(0.2, 0.6);
    for (run, at) in &dots {
        let line = plot.report.outcomes[*run].combination % plot.line_count();
        ui.painter().circle_filled(*at, 1.4, line_color(line).gamma_multiply(strength));
    }
    let of_earlier = earlier.and_then(|earlier| lines(ui, earlier, &axes, true));
    let of_latest = lines(ui, plot, &axes, false);
    let mut clicked = of_latest.map(|one| (one, false)).or(of_earlier.map(|one| (one, true)));
    let nearest = response.hover_pos().or(response.interact_pointer_pos()).and_then(|pointer| {
        let near = dots.iter().filter(|(_, at)| at.distance(pointer) < 8.0);
        near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer)))
    });
    if let Some((run, at)) = nearest {
        ui.painter().circle_stroke(*at, 4.0, (1.5, colors.text));
        let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
        if response.on_hover_text_at_pointer(plot.words_of_run(*run)).clicked() {
            clicked = Some((Subject::Run(*run), false));
        }
    }
    legend(ui, plot, earlier.is_some());
    clicked
}

fn line_color(line: usize) -> Color32 {
    AGENTS[line % AGENTS.len()]
}

/// Each run with its place, in a strip to the right of its combination's mean.
fn dots(plot: &Plot, axes: &Axes) -> Vec<(usize, Pos2)> {
    let outcomes = &plot.report.outcomes;
    let gaps = plot.line(0).into_iter().map(|combination| axes.at(plot.x(combination), 0.0).x);
    let gap =
        Vec::from_iter(gaps).windows(2).map(|pair| pair[1] - pair[0]).fold(f32::MAX, f32::min);
    let strip = STRIP[0]..=(gap - STRIP[0]).clamp(STRIP[0], STRIP[1]);
    let dot = |run: usize| {
        // Multiples of irrational numbers fill the strip evenly. The runs of a rate would lie on two lines.
        let [across, up] =
            [0.754_877_666, 0.569_840_291].map(|step| (run as f64 * step).fract() as f32);
        let up = if plot.quantity.is_rate { 16.0 * up - 8.0 } else { 0.0 };
        let at = axes.at(plot.x(outcomes[run].combination), plot.quantity.samples[run]?);
        Some((run, at + vec2(egui::lerp(strip.clone(), across), up)))
    };
    (0..outcomes.len()).step_by(outcomes.len().div_ceil(MOST_DOTS).max(1)).filter_map(dot).collect()
}

/// Draws the means with their intervals. Returns the one that was clicked.
fn lines(ui: &Ui, plot: &Plot, axes: &Axes, is_earlier: bool) -> Option<Subject> {
    let view = axes.area.expand(20.0);
    let painter = ui.painter_at(view);
    let mut clicked = None;
    for line in 0..plot.line_count() {
        let color = if is_earlier { colors(ui).faint } else { line_color(line) };
        // Each line stands a little to the left of the one before, so that their intervals do not hide each other.
        let shift = if is_earlier { 6.0 } else { 3.0 * (line % AGENTS.len()) as f32 };
        let at = |x, y| axes.at(x, y) - vec2(shift, 0.0);
        let mut path = Vec::new();
        for combination in plot.line(line) {
            let Some(estimate) = plot.quantity.estimates[combination] else { continue };
            let x = plot.x(combination);
            let mean = at(x, estimate.mean);
            path.push(mean);
            if !view.contains(mean) {
                continue;
            }
            if let Some(ends) = estimate.interval.map(|ends| ends.map(|y| at(x, y))) {
                painter.line_segment(ends, (1.5, color));
                for end in ends {
                    painter.hline(end.x - 3.0..=end.x + 3.0, end.y, (1.5, color));
                }
            }
            painter.circle_filled(mean, if is_earlier { 2.5 } else { 3.5 }, color);
            let id = ui.id().with((is_earlier, combination));
            let point =
                ui.interact(Rect::from_center_size(mean, vec2(8.0, 12.0)), id, Sense::CLICK);
            let lead = if is_earlier { "Before, at" } else { "At" };
            let words = format!(
                "{lead} {}: {}. Click for its runs.",
                Some(plot.tuning.words(combination))
                    .filter(|words| !words.is_empty())
                    .as_deref()
                    .unwrap_or("the scene's values"),
                plot.quantity.words_of(estimate)
            );
            if described(point, &words).clicked() {
                clicked = Some(Subject::Combination(combination));
            }
        }
        if plot.is_numeric && is_earlier {
            painter.line(path, (1.0, color));
        } else if plot.is_numeric {
            painter.line(path, (1.5, color));
        }
    }
    clicked
}

fn legend(ui: &mut Ui, plot: &Plot, has_earlier: bool) {
    let mut entries = Vec::new();
    for line in (0..plot.line_count().min(MOST_IN_LEGEND)).filter(|_| plot.tuning.varied.len() > 1)
    {
        let others = plot.tuning.varied.iter().zip(plot.tuning.values(line)).skip(1);
        let words =
            others.map(|(varied, value)| format!("{} = {}", varied.what, value_text(value)));
        entries.push((line_color(line), Vec::from_iter(words).join(", ")));
    }
    entries.extend(has_earlier.then(|| (colors(ui).faint, "the sweep before".to_owned())));
    if entries.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (color, words) in entries {
            ui.add(
                egui::Label::new(egui::RichText::new(format!("— {words}")).small().color(color))
                    .extend(),
            );
        }
    });
}
