//! The menus, and the controls of the preview.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::command::{Command, Menu};
use super::controls;
use super::pane::{Arrangement, Pane};
use super::player::SPEEDS;
use super::request::Request;
use super::studio::Studio;
use super::theme::colors;
use crate::tree::{FileId, FileKind};

pub fn show(ui: &mut Ui, studio: &Studio, arrangement: Arrangement) {
    ui.add_space(3.0);
    // A narrow window has two rows.
    let start_width = if studio.player.start.is_some() { 70.0 } else { 0.0 };
    let is_narrow = ui.available_width() < 1250.0 + start_width;
    ui.horizontal(|ui| {
        ui.set_min_height(24.0);
        for (title, which) in [
            ("File", Menu::File),
            ("Edit", Menu::Edit),
            ("Node", Menu::Node),
            ("Scene", Menu::Scene),
            ("View", Menu::View),
            ("Run", Menu::Run),
            ("Debug", Menu::Debug),
            ("Help", Menu::Help),
        ] {
            ui.spacing_mut().item_spacing.x = 1.0;
            let button = egui::Button::new(title).frame_when_inactive(false);
            egui::containers::menu::MenuButton::from_button(button)
                .ui(ui, |ui| controls::menu(ui, studio, which));
        }
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.separator();
        for command in [Command::Save, Command::Undo, Command::Redo] {
            controls::icon_button(ui, studio, command);
        }
        ui.separator();
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            controls::button(
                ui,
                studio,
                Command::Export,
                egui::Button::new((icon::EXPORT, "Export")),
            );
            ui.separator();
            ui.spacing_mut().item_spacing.x = 2.0;
            let commands = [
                Command::DrawWorkspace,
                Command::PlayWorkspace,
                Command::TestWorkspace,
                Command::AllWorkspace,
            ];
            for (own, command) in Arrangement::ALL.into_iter().zip(commands).rev() {
                controls::button(
                    ui,
                    studio,
                    command,
                    egui::Button::selectable(own == arrangement, format!("{own:?}")),
                );
            }
            let problems = &studio.workspace.checked.problems;
            if let Some((color, glyph)) = problems
                .iter()
                .map(|problem| problem.severity)
                .min()
                .map(|worst| colors(ui).of_severity(worst))
            {
                let button = egui::Button::new(
                    RichText::new(format!("{glyph} {}", problems.len())).color(color),
                )
                .frame_when_inactive(false);
                if super::widgets::described(ui.add(button), "Show the problems").clicked() {
                    studio.request(Request::BringToFront(Pane::Problems));
                }
            }
            if !is_narrow {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    transport(ui, studio)
                });
            }
        });
    });
    if is_narrow {
        ui.horizontal(|ui| transport(ui, studio));
    }
    ui.add_space(1.0);
}

fn transport(ui: &mut Ui, studio: &Studio) {
    let colors = colors(ui);
    let game = studio.player.game.as_ref();
    let (sign, shown) = match game {
        Some(game) => (Pane::Game.icon(), &*game.title),
        None => (icon::MAP_TRIFOLD, studio.player.scene.as_deref().unwrap_or("No scene")),
    };
    let scenes = egui::ComboBox::from_id_salt("scene")
        .width(110.0)
        .height(400.0)
        .selected_text(format!("{sign} {shown}"));
    let list = |ui: &mut Ui| {
        for name in
            studio.workspace.saved.names(FileKind::Scene).map(str::to_owned).collect::<Vec<_>>()
        {
            if ui.selectable_label(game.is_none() && shown == name, &name).clicked() {
                studio.request(Request::Open(FileId::scene(name)));
            }
        }
    };
    ui.allocate_ui([110.0, 22.0].into(), |ui| scenes.truncate().show_ui(ui, list));

    let is_playing = studio.player.playing && studio.player.can_run();
    let (glyph, words) = if is_playing { (icon::PAUSE, "Pause") } else { (icon::PLAY, "Play") };
    let play =
        egui::Button::new(RichText::new(format!("{glyph} {words}")).color(colors.field).strong());
    controls::button(
        ui,
        studio,
        Command::Play,
        play.fill(if is_playing { colors.running } else { colors.success })
            .min_size([72.0, 22.0].into()),
    );
    if game.is_none() && studio.player.scene.is_some() {
        starts(ui, studio);
    }
    controls::icon_button(ui, studio, Command::Step);
    controls::icon_button(ui, studio, Command::Restart);

    let player = &studio.player;
    let mut seed = studio.player.seed;
    if !player.is_live() {
        speeds(ui, studio);
    }
    if player.runner.is_none() {
        return;
    }
    let field = egui::DragValue::new(&mut seed).prefix("seed ").speed(0.1);
    if game.is_none() && ui.add(field).on_hover_text("Decides every draw").changed() {
        studio.request(Request::SetSeed(seed));
    }
    ui.separator();
    let clock = player.snapshot.clock;
    if player.past.is_some() {
        let words = RichText::new(format!("{} {clock}", icon::CLOCK_COUNTER_CLOCKWISE));
        let button = egui::Button::new(words.monospace().color(colors.running));
        controls::button(ui, studio, Command::ToNow, button);
    } else if game.is_none() {
        let glyph = match clock.hour() {
            _ if clock.in_seconds => icon::TIMER,
            6.0..20.0 => icon::SUN,
            _ => icon::MOON,
        };
        ui.label(RichText::new(glyph).size(15.0).color(colors.condition));
        ui.monospace(clock.to_string());
    } else if clock.is_foreign {
        ui.monospace(clock.to_string());
    }
    if game.is_none() {
        let tick = RichText::new(format!("tick {}", clock.tick)).small().weak();
        ui.add(egui::Label::new(tick).truncate());
    }
}

/// The list of the moments from which the scene can begin.
fn starts(ui: &mut Ui, studio: &Studio) {
    let chosen = studio.player.start.as_deref();
    let title = match chosen {
        Some(name) => format!("{} {name}", icon::BOOKMARK_SIMPLE),
        None => icon::BOOKMARK_SIMPLE.to_owned(),
    };
    let list = |ui: &mut Ui| {
        let scene = studio.player.scene.as_deref().unwrap_or_default();
        for start in [None].into_iter().chain(studio.workspace.saved.starts_of(scene).map(Some)) {
            if ui.selectable_label(start == chosen, start.unwrap_or("From the beginning")).clicked()
            {
                studio.request(Request::BeginFrom(start.map(str::to_owned)));
            }
        }
        ui.separator();
        let keep = Command::KeepStart;
        controls::button(ui, studio, keep, egui::Button::new((keep.icon(), keep.words())));
    };
    let width = if chosen.is_some() { 110.0 } else { 40.0 };
    let starts =
        egui::ComboBox::from_id_salt("start").width(width).height(400.0).selected_text(title);
    let shown = ui.allocate_ui([width, 22.0].into(), |ui| starts.truncate().show_ui(ui, list));
    super::widgets::described(shown.inner.response, "Begin from a start");
}

fn speeds(ui: &mut Ui, studio: &Studio) {
    let now = studio.player.speed;
    let speeds = egui::ComboBox::from_id_salt("speed")
        .width(60.0)
        .height(400.0)
        .selected_text(format!("{now}×"));
    let speeds = speeds.show_ui(ui, |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(now == speed, format!("{speed}×")).clicked() {
                studio.request(Request::SetSpeed(speed));
            }
        }
    });
    speeds.response.on_hover_text("Speed (F7 and F8)");
}
