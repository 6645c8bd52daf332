//! The box in which the player's conversation is read and answered.

use eframe::egui::{self, Key, Rect, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::debug::Talk;
use crate::editor::command::Command;
use crate::editor::controls::conversation;
use crate::editor::pane::Pane;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, labelled};
use crate::explore::Input;
use crate::sim::Dialogue;
use crate::tree::FileKind;

/// Points.
const WIDEST: f32 = 560.0;
const MARGIN: f32 = 6.0;

const DIGITS: [Key; 9] = {
    use Key::*;
    [Num1, Num2, Num3, Num4, Num5, Num6, Num7, Num8, Num9]
};

/// A paused scene plays on, so that something comes of the input.
fn give(studio: &Studio, input: Input) {
    studio.request(Request::Input(input));
    if !studio.player.playing {
        studio.request(Request::Run(Command::Play));
    }
    studio.ask_to_activate(FileKind::Scene);
}

/// In a conversation that goes by in its own time, this makes the next lines wait.
pub fn go_on(studio: &Studio, talk: &Talk) {
    if !talk.waits_for_reader {
        super::take_over(studio);
    } else if talk.in_box.as_ref().is_some_and(|dialogue| !dialogue.is_asking()) {
        give(studio, Input::Interact(String::new()));
    }
}

/// `number` counts all the options from 1.
fn answer(studio: &Studio, dialogue: &Dialogue, number: usize) {
    let figures = &studio.player.snapshot.figures;
    let agent = figures.iter().find(|figure| figure.id == dialogue.agent);
    let mut choices = 0..dialogue.choices.len();
    let choice = choices.find(|choice| dialogue.option_number(*choice) == Some(number));
    if let (Some(agent), Some(choice)) = (agent, choice.filter(|_| dialogue.is_asking())) {
        give(studio, Input::Answer { agent: agent.name.to_string(), choice });
    }
}

/// False if the key means nothing to the box.
pub fn take_key(studio: &Studio, talk: &Talk, key: Key) -> bool {
    let Some(dialogue) = &talk.in_box else { return false };
    if let Some(index) = DIGITS.iter().position(|digit| *digit == key) {
        answer(studio, dialogue, index + 1);
    } else if matches!(key, Key::Space | Key::Enter | Key::E) {
        go_on(studio, talk);
    } else {
        return false;
    }
    true
}

pub fn show(ui: &mut Ui, studio: &Studio, talk: &Talk, pane: Rect) {
    let Some(dialogue) = &talk.in_box else { return };
    if dialogue.line.is_none() && dialogue.options.is_empty() {
        return;
    }
    let frame = egui::Frame::popup(ui.style());
    let room = pane.shrink(MARGIN).size() - frame.total_margin().sum();
    let area = egui::Area::new(ui.id().with("dialogue box"))
        .order(egui::Order::Middle)
        .fade_in(false)
        .pivot(egui::Align2::CENTER_BOTTOM)
        .fixed_pos(pane.center_bottom() - egui::vec2(0.0, MARGIN))
        .sense(egui::Sense::CLICK);
    let shown = area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(room.x.clamp(0.0, WIDEST));
            let height = (room.y - ui.spacing().interact_size.y - MARGIN).max(0.0);
            egui::ScrollArea::vertical()
                .id_salt((dialogue.line.as_ref().map(|line| &line.text), &dialogue.choices))
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| words(ui, studio, dialogue));
            footer(ui, studio, talk, dialogue);
        });
    });
    // The box is placed by the size that it had in the last frame.
    let size = shown.response.rect.size();
    let id = shown.response.id.with("size");
    if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), size)) != size {
        ui.ctx().request_discard("the dialogue box has changed its size");
        ui.ctx().request_repaint();
    }
    if shown.response.clicked() {
        go_on(studio, talk);
    }
}

fn words(ui: &mut Ui, studio: &Studio, dialogue: &Dialogue) {
    if let Some(line) = &dialogue.line {
        ui.add(egui::Label::new(conversation::line(ui, line)).wrap().selectable(false));
    }
    if let Some(number) = conversation::options(ui, &dialogue.options, dialogue.is_asking()) {
        answer(studio, dialogue, number);
    }
}

fn footer(ui: &mut Ui, studio: &Studio, talk: &Talk, dialogue: &Dialogue) {
    let has_yarn_options = dialogue.options.iter().any(|option| option.file.is_some());
    let can_go_on = !dialogue.is_asking() && dialogue.answer.is_none();
    if !has_yarn_options && !can_go_on {
        return;
    }
    let small = |ui: &Ui, words: &str| {
        let words = RichText::new(words).small().color(colors(ui).faint);
        egui::Button::new(words).small().frame_when_inactive(false).sense(egui::Sense::CLICK)
    };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if can_go_on {
                let words = if talk.waits_for_reader { "Go on" } else { "Wait for me" };
                let button = ui.add(small(ui, &format!("{words} {}", icon::CARET_RIGHT)));
                if labelled(button, words).on_hover_text("Space, or a click").clicked() {
                    go_on(studio, talk);
                }
            }
            let why = has_yarn_options.then(|| ui.add(small(ui, "Why these options?")));
            if why.is_some_and(|why| described(why, "Why these options?").clicked()) {
                if studio.player.playing {
                    studio.request(Request::Run(Command::Play));
                }
                studio.request(Request::BringToFront(Pane::Why));
            }
        });
    });
}
