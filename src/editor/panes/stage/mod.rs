//! The preview pane: the scene as a small game.

mod art;
mod dialogue_box;
mod figures;
mod ground;
mod journal;
mod labels;
mod props;
mod tools;

use eframe::egui::{self, Pos2, Rect, Ui};
use egui_phosphor::regular as icon;

use labels::Labels;

use crate::debug::{Figure, Snapshot};
use crate::editor::command::{Command, Tool};
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, banner, described, hint};
use crate::explore::Input;
use crate::nav::Point;
use crate::nav::motion::Overlay;
use crate::tree::{FileId, FileKind};

#[derive(Default)]
pub struct StagePane {
    camera: Camera,
    tools: tools::Tools,
    /// The way that the keys pointed the player's agent in the last frame.
    way: Point,
}

impl StagePane {
    pub fn fit(&mut self) {
        self.camera.fitting = true;
    }

    pub fn pick_tool(&mut self, tool: Tool) {
        self.tools.tool = tool;
    }
}

fn pos(point: Point) -> Pos2 {
    Pos2::new(point.x as f32, point.y as f32)
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut StagePane) {
    if studio.player.runner.is_none() {
        hint(ui, "A scene is where agents live out their trees.");
        ui.vertical_centered(|ui| {
            controls::button(ui, studio, Command::NewScene, egui::Button::new("Make a scene…"))
        });
        return;
    }
    match &studio.player.game {
        Some(game) if game.status.count == 0 && !game.is_file() => {
            return hint(ui, "Start the game. Its agents will show here.");
        }
        Some(_) => {}
        None => header(ui, studio),
    }
    if let Some(why) = studio.player.stopped.as_ref().filter(|_| !studio.edits_scene) {
        banner(ui, colors(ui).failure, |ui| {
            drop(ui.label(why.lines().take(4).collect::<Vec<_>>().join("\n")))
        });
    }
    let is_editing = studio.edits_scene;
    if is_editing {
        pane.tools.bar(ui, studio);
    }
    let snapshot = if is_editing { studio.scenery() } else { &studio.player.snapshot }.clone();
    let response = ui.interact(
        ui.available_rect_before_wrap(),
        ui.id().with("stage"),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Preview stage"));
    let camera = &mut pane.camera;
    if response.dragged_by(egui::PointerButton::Primary) && !is_editing {
        camera.centre -= response.drag_delta() / camera.zoom;
        camera.fitting = false;
    }
    camera.update(ui, &response, extent(&snapshot), 64.0, (0.05..=160.0).into());
    let camera = *camera;

    let painter = ui.painter_at(camera.pane);
    painter.rect_filled(camera.pane, 4, colors(ui).canvas);
    ground::paint(ui, &painter, camera, &snapshot, is_editing);
    let mut labels = Labels::new(ui, &painter, camera.pane);
    props::paint(ui, &mut labels, camera, &snapshot);
    figures::paint_shapes(&painter, camera, &snapshot);
    let watched = studio.player.watched.filter(|_| !is_editing);
    let between_ticks = studio.player.between_ticks;
    let view = figures::View { camera, snapshot: &snapshot, watched, between_ticks };
    figures::paint(ui, &mut labels, view);
    let paint_words = |labels: &mut Labels| {
        figures::paint_words(labels, view);
        ground::paint_names(ui, labels, camera, &snapshot);
        props::paint_names(ui, labels, camera, &snapshot);
    };
    if is_editing {
        paint_words(&mut labels);
        let words = painter.layout(
            pane.tools.advice(studio).to_owned(),
            egui::FontId::proportional(12.0),
            colors(ui).faint,
            camera.pane.width() - 12.0,
        );
        let corner = camera.pane.left_bottom() + egui::vec2(6.0, -4.0 - words.size().y);
        painter.rect_filled(
            Rect::from_min_size(corner, words.size()).expand(3.0),
            3,
            colors(ui).canvas.gamma_multiply(0.85),
        );
        painter.galley(corner, words, colors(ui).faint);
        return pane.tools.handle(ui, &response, studio, &mut pane.camera, &mut labels);
    }

    props::paint_rain(
        ui,
        &painter,
        camera.rect_to_screen(extent(&snapshot)).intersect(camera.pane),
        &snapshot,
    );
    let player = snapshot.figures.iter().find(|figure| figure.player);
    let has_quests = |figure: &&Figure| !figure.belongings.journal.is_empty();
    if let Some(figure) =
        studio.watched_figure().filter(has_quests).or(player).or(studio.watched_figure())
    {
        journal::paint(ui, &mut labels, camera.pane, &figure.belongings);
    }
    paint_words(&mut labels);
    let has_player = studio.player.past.is_none() && player.is_some();
    if let Some(point) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let distance = |figure: &&Figure| {
            camera.to_screen(pos(figure.at)).distance(point) - figure.radius as f32 * camera.zoom
        };
        let nearest = snapshot
            .figures
            .iter()
            .filter(|figure| distance(figure) < 12.0)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        // While the scene plays, a click on someone else is the player's. With Shift, or paused, it looks inside.
        let is_the_players =
            has_player && studio.player.playing && !ui.input(|input| input.modifiers.shift);
        if is_the_players && snapshot.talk.waits_for_reader {
            dialogue_box::go_on(studio, &snapshot.talk);
        } else if let Some(figure) = nearest.filter(|figure| figure.player || !is_the_players) {
            studio.request(Request::Watch(figure.clone()));
        } else if let Some(name) = nearest
            .map(|figure| &*figure.name)
            .or(props::at(camera, &snapshot, point).map(|spec| &*spec.name))
            .filter(|_| has_player)
        {
            interact(studio, name);
        } else if has_player {
            // In hundredths of a cell, so that a playtest made from this run can be read.
            let at = (camera.to_plane(point) * 100.0).round();
            let [x, y] = [at.x, at.y].map(|part| f64::from(part) / 100.0);
            studio.request(Request::Input(Input::GoTo(Point::new(x, y))));
            studio.ask_to_activate(FileKind::Scene);
        }
    }
    if has_player {
        send_keys(ui, studio, &mut pane.way);
    }
    dialogue_box::show(ui, studio, &snapshot.talk, camera.pane);
}

/// Whoever plays by hand reads and answers by hand too.
fn take_over(studio: &Studio) {
    if !studio.player.latest.asks && !studio.player.latest.has_stand_ins {
        studio.request(Request::AskDesigner(true));
    }
}

fn interact(studio: &Studio, name: &str) {
    take_over(studio);
    studio.request(Request::Input(Input::Interact(name.to_owned())));
    studio.ask_to_activate(FileKind::Scene);
}

/// Once the preview has been clicked, the keyboard drives the player's agent.
fn send_keys(ui: &Ui, studio: &Studio, last_way: &mut Point) {
    use egui::Key::*;
    const WAYS: [(Point, [egui::Key; 2]); 4] = [
        (Point::NEG_X, [ArrowLeft, A]),
        (Point::X, [ArrowRight, D]),
        (Point::NEG_Y, [ArrowUp, W]),
        (Point::Y, [ArrowDown, S]),
    ];
    let listening = studio.active == FileKind::Scene
        && !studio.is_asking
        && !studio.was_typing
        && ui.memory(|memory| memory.focused().is_none());
    let mut way = Point::ZERO;
    ui.input(|input| {
        if listening && !input.modifiers.command {
            let is_down = |key: &egui::Key| input.key_down(*key) || input.key_pressed(*key);
            way =
                WAYS.iter().filter(|(_, keys)| keys.iter().any(is_down)).map(|(way, _)| *way).sum();
            for event in &input.events {
                if let egui::Event::Key { key, pressed: true, repeat: false, .. } = event
                    && !(F1..=F35).contains(key)
                    && !dialogue_box::take_key(studio, &studio.player.snapshot.talk, *key)
                {
                    studio.request(Request::Input(Input::Key(key.name().to_owned())));
                    if *key == E {
                        interact(studio, "");
                    }
                }
            }
        }
    });
    if std::mem::replace(last_way, way) != way {
        studio.request(Request::Input(Input::Steer(way)));
    }
    if way != Point::ZERO {
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        ui.ctx().request_repaint();
    }
}

/// The whole map, or on open ground everything that stands on it.
fn extent(snapshot: &Snapshot) -> Rect {
    if !snapshot.grid.is_endless() {
        return Rect::from_min_max(Pos2::ZERO, pos(snapshot.grid.size().as_dvec2())).expand(0.2);
    }
    let points = snapshot
        .figures
        .iter()
        .map(|figure| figure.at)
        .chain(snapshot.landmarks.places.values().copied());
    // In coarse steps, so that the view does not shake with every move.
    let (low, high) = points.fold((Point::INFINITY, Point::NEG_INFINITY), |(low, high), point| {
        (low.min(point), high.max(point))
    });
    Rect::from_min_max(
        pos(((low - 1.5) / 4.0).floor() * 4.0),
        pos(((high + 1.5) / 4.0).ceil() * 4.0),
    )
}

fn header(ui: &mut Ui, studio: &Studio) {
    let colors = colors(ui);
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let player = &studio.player;
            let config = egui::containers::menu::MenuConfig::new()
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
            let button = egui::Button::new(icon::EYE).frame_when_inactive(false);
            let (button, _) = egui::containers::menu::MenuButton::from_button(button)
                .config(config)
                .ui(ui, |ui| {
                    let mut overlays = player.overlays.clone();
                    let mut asks = player.latest.asks;
                    for overlay in Overlay::ALL {
                        let mut shown = overlays.remove(&overlay);
                        ui.checkbox(&mut shown, format!("{overlay:?}"));
                        overlays.extend(shown.then_some(overlay));
                    }
                    ui.separator();
                    if ui.checkbox(&mut asks, "Let me answer dialogues").changed() {
                        studio.request(Request::AskDesigner(asks));
                    }
                    let mut stands_in = player.latest.has_stand_ins;
                    if ui.checkbox(&mut stands_in, "Let the stand-in play").changed() {
                        studio.request(Request::Input(Input::StandIn(stands_in)));
                        if stands_in && asks {
                            studio.request(Request::AskDesigner(false));
                        }
                    }
                    let spoken = player.language.as_ref().map(|(name, _)| name.as_str());
                    let languages =
                        Vec::from_iter(studio.workspace.saved.names(FileKind::Language).map(Some));
                    for language in [None]
                        .into_iter()
                        .filter(|_| !languages.is_empty())
                        .chain(languages.iter().copied())
                    {
                        if ui
                            .radio(
                                language == spoken,
                                format!("Speak {}", language.unwrap_or("as written")),
                            )
                            .clicked()
                        {
                            studio.request(Request::SetLanguage(language.map(str::to_owned)));
                        }
                    }
                    if overlays != player.overlays {
                        studio.request(Request::SetOverlays(overlays));
                    }
                });
            described(button, "Overlays and dialogues");
            let edit =
                egui::Button::selectable(studio.edits_scene, (Command::EditScene.icon(), "Edit"));
            controls::button(ui, studio, Command::EditScene, edit);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if studio.edits_scene {
                    ui.weak("Play saves and runs it.");
                } else if studio.workspace.unsaved().next().is_some() {
                    let button =
                        egui::Button::new((icon::FLOPPY_DISK, "Save to see your edits here"))
                            .fill(colors.panel.lerp_to_gamma(colors.running, 0.3));
                    if ui.add(button.truncate()).clicked() {
                        studio.request(Request::Run(Command::Save));
                    }
                } else {
                    let scene =
                        studio.player.scene.as_ref().and_then(|name| studio.workspace.scene(name));
                    ui.add(
                        egui::Label::new(
                            egui::RichText::new(scene.map_or("", |scene| &scene.note)).weak(),
                        )
                        .truncate(),
                    );
                }
            });
        });
    });
    if let Some(name) = studio.player.scene.clone() {
        controls::file_warnings(ui, studio, &FileId::scene(name));
    }
    if let Some((_, tree)) = studio.player.trial.clone() {
        banner(ui, colors.selection, |ui| {
            ui.label(format!("Trying {tree}."));
            if ui.button("End the trial").clicked() {
                studio.request(Request::Try(None));
            }
        });
    }
    if studio.player.past.is_some() && studio.player.snapshot.figures.is_empty() {
        banner(ui, colors.selection, |ui| {
            drop(
                ui.label(
                    "The recording no longer holds this tick. “Go on from here” replays to it.",
                ),
            )
        });
    }
}
