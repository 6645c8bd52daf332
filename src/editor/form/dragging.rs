//! Dragging a number sideways changes it.

use eframe::egui::{self, CursorIcon, Response, Sense, Ui};

use crate::editor::widgets::focus;

const POINTS_IN_A_STEP: f32 = 6.0;

/// The number's text after so many steps of its last digit. With `is_fine`, of the digit after that.
fn stepped(text: &str, steps: f64, is_fine: bool) -> Option<String> {
    let decimals =
        text.split_once('.').map_or(0, |(_, digits)| digits.len()).min(6) + usize::from(is_fine);
    let number = text.parse::<f64>().ok()? + steps / 10f64.powi(decimals as i32);
    // Adding zero turns a negative zero into a plain one.
    Some(format!("{:.decimals$}", number + 0.0))
}

/// Call it for a field that holds `text` and is not being typed in. Returns what the drag has made of that.
pub fn drag_number(ui: &Ui, field: &Response, text: &str) -> Option<String> {
    let id = field.id.with("drag");
    text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    let handle = ui.interact(field.rect, id, Sense::CLICK | Sense::DRAG);
    if handle.clicked() {
        focus(ui.ctx(), field.id, 0..usize::MAX);
    }
    if handle.drag_started() {
        ui.data_mut(|data| data.insert_temp(id, text.to_owned()));
    }
    let handle = handle.on_hover_cursor(CursorIcon::ResizeHorizontal);
    let steps = (handle.total_drag_delta()?.x / POINTS_IN_A_STEP).round();
    let start = ui.data(|data| data.get_temp::<String>(id))?;
    let is_fine = ui.input(|input| input.modifiers.matches_logically(egui::Modifiers::SHIFT));
    stepped(&start, steps.into(), is_fine).filter(|new| new != text)
}
