//! The run from its start, to be dragged through.

mod tracks;

use eframe::egui::{self, Rect, RichText, Ui, vec2};
use egui_phosphor::regular as icon;

use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{banner, hint, icon_button};
use crate::nav::Clock;
use tracks::{NAMES, TimeAxis};

const RULER_HEIGHT: f32 = 18.0;
const PLOT_HEIGHT: f32 = 34.0;
/// Ticks across the pane, at the closest.
const NARROWEST: f64 = 10.0;
/// Ticks across the pane when a run begins.
const SHORTEST: u64 = 200;

#[derive(Default)]
pub struct TimelinePane {
    /// The first tick in view and how many there are, unless the whole run is in view.
    view: Option<(f64, f64)>,
    /// The agents whose rows are open.
    open: std::collections::HashSet<crate::nav::BodyId>,
}

pub fn show(ui: &mut Ui, studio: &Studio, timeline: &mut TimelinePane) {
    let Some(recording) = studio.player.runner.as_ref().map(|runner| runner.recording()) else {
        return hint(ui, "Open a scene and press Play. Its past shows here.");
    };
    let last = recording.last_tick();
    let differs_at = recording.differs_at;
    let earlier_end = recording.earlier_end();
    let detail_from = recording.detail_from;
    let departure = recording.departure;
    let origin = recording.first_tick.saturating_sub(1);
    // A game's file is read again for the ticks that are no longer held.
    let detail_from = if recording.game.is_some() { 0 } else { detail_from };
    drop(recording);
    header(ui, studio, timeline, last, differs_at, earlier_end);
    if let Some(departure) = departure {
        banner(ui, colors(ui).running, |ui| {
            ui.label(format!("Warning: {departure}."));
            if ui.button("Show me").clicked() {
                studio.request(Request::LookAt(departure.when.tick));
            }
        });
    }
    let clock = studio.player.latest.clock;
    let end = last.max(earlier_end.unwrap_or(0)).saturating_sub(origin);
    let day = match clock {
        _ if studio.player.is_recording() => end.max(4),
        Clock { is_foreign: true, .. } => end.max(SHORTEST).next_power_of_two(),
        Clock { turn_based: true, .. } => 40,
        Clock { in_seconds: true, .. } => clock.ticks_in(40.0).max(1),
        _ => clock.ticks_in(clock.day_seconds).max(1),
    };
    // It grows by doubling up to a day, and then by quarters of one.
    let quarter = day.div_ceil(4);
    let halves = std::iter::successors(Some(4 * quarter), |span| Some(span / 2));
    let whole = halves
        .take_while(|span| *span >= end.max(SHORTEST))
        .last()
        .unwrap_or(end.div_ceil(quarter).max(4) * quarter) as f64;

    let pane = ui.available_rect_before_wrap();
    let across = egui::Rangef::new(
        pane.left() + NAMES,
        (pane.right() - 12.0).max(pane.left() + NAMES + 1.0),
    );
    let (first, span) = timeline.steer(ui, pane, across, whole);
    let ruler = TimeAxis {
        across,
        first: first + origin as f64,
        span,
        latest: studio.player.latest.clone(),
        last,
    };
    let painter = ui.painter_at(pane);
    painter.rect_filled(pane, 4, colors(ui).canvas);

    let (top, mut response) = ui.allocate_exact_size(
        vec2(pane.width(), RULER_HEIGHT),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    let scale = Rect::from_x_y_ranges(across, top.y_range());
    crate::editor::widgets::announce(ui, scale, "ruler", || "Timeline ruler".to_owned());
    ruler.paint_scale(ui, scale, pane.bottom());
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut picked = None;
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .scroll_source(egui::scroll_area::ScrollSource {
            drag: Default::default(),
            ..egui::scroll_area::ScrollSource::MOUSE_WHEEL
                | egui::scroll_area::ScrollSource::SCROLL_BAR
        })
        .show(ui, |ui| {
            let Some(recording) = studio.player.runner.as_ref().map(|runner| runner.recording())
            else {
                return;
            };
            let watched = studio.player.watched.and_then(|id| recording.lives.get(id.index()));
            let plots = || {
                watched
                    .into_iter()
                    .flat_map(|life| studio.plotted.iter().map(move |key| (life, key)))
            };
            let lives = || {
                recording
                    .lives
                    .iter()
                    .filter(|life| !life.figure.trees.is_empty() && life.is_recorded())
            };
            let height = plots().count() as f32 * PLOT_HEIGHT
                + lives()
                    .map(|life| TimeAxis::height_of(life, timeline.open.contains(&life.figure.id)))
                    .sum::<f32>();
            let (all, rows) = ui.allocate_exact_size(
                vec2(ui.available_width(), height.max(ui.available_height())),
                egui::Sense::CLICK | egui::Sense::DRAG,
            );
            let mut y = all.top();
            let mut next_row = |height: f32| {
                let row = Rect::from_x_y_ranges(all.x_range(), y..=y + height);
                y += height;
                ui.is_rect_visible(row).then_some(row)
            };
            for (life, key) in plots() {
                if let Some(row) = next_row(PLOT_HEIGHT) {
                    ruler.paint_plot(ui, row, life, key, studio.player.tick());
                }
            }
            for life in lives() {
                let is_open = timeline.open.contains(&life.figure.id);
                let Some(row) = next_row(TimeAxis::height_of(life, is_open)) else { continue };
                let pointer = rows.hover_pos().filter(|at| row.contains(*at));
                let (words, node) = ruler.paint_life(
                    ui,
                    row,
                    life,
                    [Some(life.figure.id) == studio.player.watched, is_open],
                    pointer,
                );
                let name = ui.interact(
                    row.with_max_x(across.min - 4.0),
                    ui.id().with(life.figure.id),
                    egui::Sense::CLICK,
                );
                if crate::editor::widgets::described(
                    name,
                    &format!("Open or close the details of {}", life.figure.name),
                )
                .clicked()
                {
                    picked = Some((life.figure.clone(), None));
                    if !timeline.open.remove(&life.figure.id) {
                        timeline.open.insert(life.figure.id);
                    }
                }
                if !words.is_empty() && !rows.dragged() {
                    rows.clone().on_hover_text_at_pointer(words);
                }
                if pointer.is_some() && rows.clicked() {
                    picked = Some((life.figure.clone(), node));
                }
            }
            response = response.union(rows);
        });

    let colors = colors(ui);
    let painter = painter.with_clip_rect(Rect::from_x_y_ranges(across.expand(5.0), pane.y_range()));
    if detail_from > 0 {
        painter.rect_filled(
            Rect::from_x_y_ranges(across.min..=ruler.x(detail_from), pane.y_range()),
            0,
            colors.canvas.gamma_multiply(0.5),
        );
    }
    for (tick, color) in [(differs_at, colors.decorator), (Some(studio.player.tick()), colors.text)]
    {
        let Some(x) = tick.map(|tick| ruler.x(tick)) else { continue };
        painter.vline(x, pane.y_range(), (1.5, color));
        painter.add(egui::Shape::convex_polygon(
            [(-5.0, 0.0), (5.0, 0.0), (0.0, 7.0)]
                .map(|(dx, dy)| egui::pos2(x + dx, pane.top() + dy))
                .into(),
            color,
            egui::Stroke::NONE,
        ));
    }
    let grabbed = ui
        .input(|input| input.pointer.press_origin())
        .or(response.interact_pointer_pos())
        .is_some_and(|at| at.x > across.min - 4.0);
    if let Some(at) = response.interact_pointer_pos().filter(|_| grabbed) {
        studio.request(Request::LookAt(ruler.tick_at(at.x)));
    }
    if let Some((figure, node)) = picked {
        studio.request(Request::Watch(figure.clone()));
        if let Some(node) = &node {
            studio.request(Request::RevealUse(node.clone()));
        }
    }
}

impl TimelinePane {
    /// A pinch, or the wheel with Ctrl, zooms; scrolling sideways pans.
    fn steer(&mut self, ui: &Ui, pane: Rect, across: egui::Rangef, whole: f64) -> (f64, f64) {
        let (mut first, mut span) = self.view.unwrap_or((0.0, whole));
        if let Some(at) = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(pane)) {
            let (zoom, shift) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta.x));
            let share = f64::from((at.x - across.min) / across.span());
            let before = span;
            span = (span / f64::from(zoom)).max(NARROWEST);
            first += share * (before - span) - f64::from(shift / across.span()) * span;
        }
        self.view = (span < whole).then(|| (first.clamp(0.0, whole - span), span));
        self.view.unwrap_or((0.0, whole))
    }
}

fn header(
    ui: &mut Ui,
    studio: &Studio,
    timeline: &mut TimelinePane,
    last: u64,
    differs_at: Option<u64>,
    earlier_end: Option<u64>,
) {
    let colors = colors(ui);
    ui.horizontal(|ui| {
        for command in [Command::StepBack, Command::Step, Command::ToNow] {
            controls::icon_button(ui, studio, command);
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for command in [Command::OpenRun, Command::SaveRun, Command::KeepRun] {
                controls::icon_button(ui, studio, command);
            }
            if timeline.view.is_some()
                && icon_button(ui, icon::ARROWS_OUT_LINE_HORIZONTAL, "Show the whole run").clicked()
            {
                timeline.view = None;
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if let Some(goal) = studio.player.replaying_to {
                    if ui.button("Stop here").clicked() {
                        studio.request(Request::StopReplaying);
                    }
                    ui.add(
                        egui::ProgressBar::new(last as f32 / goal.max(1) as f32)
                            .text(format!("Replaying: tick {last} of {goal}")),
                    );
                    return;
                }
                if let Some(game) = &studio.player.game {
                    return match game.status.progress {
                        Some(share) => drop(
                            ui.add(egui::ProgressBar::new(share).text("Reading the recording")),
                        ),
                        None => drop(
                            ui.add(
                                egui::Label::new(
                                    RichText::new("Drag to look back. Ctrl and the wheel zoom.")
                                        .weak(),
                                )
                                .truncate(),
                            ),
                        ),
                    };
                }
                if studio.player.past.is_some() {
                    controls::button(
                        ui,
                        studio,
                        Command::GoOnFromHere,
                        egui::Button::new("Go on from here"),
                    );
                }
                let words = match (differs_at, earlier_end) {
                    (Some(tick), _) => {
                        if ui
                            .button(
                                RichText::new(format!("First differs at tick {tick}"))
                                    .color(colors.decorator),
                            )
                            .clicked()
                        {
                            studio.request(Request::LookAt(tick));
                        }
                        return;
                    }
                    _ if studio.player.past.is_some() => "Edit anything, then go on.",
                    (None, Some(end)) if last <= end => "The same as before, so far.",
                    _ => "Drag to look back. Ctrl and the wheel zoom.",
                };
                ui.add(egui::Label::new(RichText::new(words).weak()).truncate());
            });
        });
    });
    if let Some(file) = studio.player.foreign.first() {
        let path = file.usual_path();
        let more = studio.player.foreign.len() - 1;
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        banner(ui, colors.selection, |ui| {
            ui.label(format!("This run has its own version of {path}{more}."));
            if ui.button("Replay it with mine").clicked() {
                studio.request(Request::ReplayWithOwnFiles);
            }
        });
    }
}
