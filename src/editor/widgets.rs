//! Small pieces that several panes share.

use std::sync::Arc;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob, TextWrapping};
use eframe::egui::{
    self, Color32, FontId, Galley, Painter, Response, RichText, Ui, WidgetInfo, WidgetType,
};

use super::theme::colors;
use crate::tree::Severity;
pub use crate::words::rounded;

/// Gives a widget that shows only an icon its words, for screen readers and as a tooltip.
pub fn described(response: Response, words: &str) -> Response {
    labelled(response, words).on_hover_text(words)
}

/// Names a button for screen readers, without its icon.
pub fn labelled(response: Response, words: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, response.enabled(), words));
    response
}

/// A field of one line, whose hint is also its name for screen readers.
pub fn query_field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    let field = ui.add(
        egui::TextEdit::singleline(text)
            .id_salt(hint)
            .hint_text(hint.to_owned())
            .desired_width(width),
    );
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(hint));
    field
}

/// Gives a text field the keyboard, with these letters selected.
pub fn focus(ctx: &egui::Context, id: egui::Id, letters: std::ops::Range<usize>) {
    select(ctx, id, letters.clone());
    ctx.memory_mut(|memory| memory.request_focus(id));
    // A click elsewhere in this same frame takes the keyboard away again.
    if ctx.input(|input| input.pointer.any_click() || input.pointer.any_pressed()) {
        ctx.data_mut(|data| data.insert_temp(egui::Id::NULL, Some((id, letters))));
        ctx.request_repaint();
    }
}

/// Gives the keyboard to the field of this name that is about to be made. That field calls [`take_focus`].
pub fn focus_next(ctx: &egui::Context, name: impl std::hash::Hash + std::fmt::Debug) {
    let pass = ctx.cumulative_pass_nr();
    ctx.data_mut(|data| data.insert_temp(egui::Id::new(("wants focus", name)), pass));
    ctx.request_repaint();
}

pub fn take_focus(field: &Response, name: impl std::hash::Hash + std::fmt::Debug) {
    let asked =
        field.ctx.data_mut(|data| data.remove_temp::<u64>(egui::Id::new(("wants focus", name))));
    if asked.is_some_and(|pass| pass + 3 >= field.ctx.cumulative_pass_nr()) {
        focus(&field.ctx, field.id, 0..usize::MAX);
        field.scroll_to_me(None);
    }
}

/// Finishes what [`focus`] began in the last frame.
pub fn settle_focus(ctx: &egui::Context) {
    if let Some((id, letters)) = ctx.data_mut(|data| data.remove_temp(egui::Id::NULL)).flatten() {
        focus(ctx, id, letters);
    }
}

pub fn select(ctx: &egui::Context, id: egui::Id, letters: std::ops::Range<usize>) {
    let mut state = egui::TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(
        CCursor::new(letters.start),
        CCursor::new(letters.end),
    )));
    state.store(ctx, id);
}

pub fn icon_button(ui: &mut Ui, icon: &str, words: &str) -> Response {
    described(ui.add(egui::Button::new(icon).frame_when_inactive(false)), words)
}

/// A line of a list: a coloured icon, then words that are cut short if need be.
pub fn list_row(
    ui: &mut Ui,
    selected: bool,
    (color, icon): (Color32, &str),
    words: &str,
) -> Response {
    let button = egui::Button::selectable(
        selected,
        (
            RichText::new(icon).color(color),
            egui::AtomExt::atom_shrink(words, true),
            egui::Atom::grow(),
        ),
    );
    let response = ui.add(
        button
            .truncate()
            .sense(egui::Sense::click_and_drag())
            .min_size(egui::vec2(ui.available_width(), 0.0)),
    );
    labelled(response, words)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.label(RichText::new(title.to_uppercase()).small().weak());
}

/// What an empty pane says.
pub fn hint(ui: &mut Ui, words: &str) {
    ui.add_space(8.0);
    ui.vertical_centered(|ui| ui.add(egui::Label::new(RichText::new(words).weak()).wrap()));
}

/// A strip across a pane that needs attention.
pub fn banner(ui: &mut Ui, color: Color32, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new()
        .fill(colors(ui).panel.lerp_to_gamma(color, 0.2))
        .inner_margin(5)
        .corner_radius(4);
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.horizontal_wrapped(contents);
    });
}

/// Text on one line, ending in `…` if it is wider than `width`.
pub fn one_line(
    painter: &Painter,
    text: &str,
    size: f32,
    color: Color32,
    width: f32,
) -> Arc<Galley> {
    // Each size takes room in the font atlas, so zooming goes in steps.
    let mut job = LayoutJob::simple_singleline(
        text.to_owned(),
        FontId::proportional((size * 2.0).round() / 2.0),
        color,
    );
    job.wrap = TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}

/// A name that is to stand among other controls. A long one loses its middle.
pub fn shortened(name: &str) -> String {
    const LONGEST: usize = 25;
    let letters = Vec::from_iter(name.chars());
    if letters.len() <= LONGEST {
        return name.to_owned();
    }
    let [first, last] = [&letters[..LONGEST / 2], &letters[letters.len() - LONGEST / 2..]];
    format!("{}…{}", String::from_iter(first), String::from_iter(last))
}

/// Names a painted thing for screen readers.
pub fn announce(
    ui: &Ui,
    rect: egui::Rect,
    id: impl std::hash::Hash + std::fmt::Debug,
    words: impl Fn() -> String,
) {
    let response = ui.interact(rect, ui.id().with(id), egui::Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, words()));
}

/// Words that lead somewhere.
pub fn link(ui: &mut Ui, words: impl Into<egui::WidgetText>) -> Response {
    ui.add(egui::Label::new(words).wrap().sense(egui::Sense::click()))
        .on_hover_cursor(egui::CursorIcon::PointingHand)
}

pub fn problem_line(ui: &mut Ui, severity: Severity, words: &str) -> egui::Response {
    let (color, glyph) = colors(ui).of_severity(severity);
    ui.horizontal_top(|ui| {
        ui.label(egui::RichText::new(glyph).color(color));
        ui.add(egui::Label::new(words).wrap().sense(egui::Sense::click()))
    })
    .inner
}

const POINTS_IN_A_LINE: f32 = 40.0;

/// Pan and zoom of a pane that shows a plane.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// The point of the plane in the middle of the pane.
    pub centre: egui::Pos2,
    /// Screen points for one unit.
    pub zoom: f32,
    /// It keeps everything in view until the designer moves it.
    pub fitting: bool,
    pub pane: egui::Rect,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: egui::Pos2::ZERO, zoom: 1.0, fitting: true, pane: egui::Rect::ZERO }
    }
}

impl Camera {
    pub fn to_screen(self, point: egui::Pos2) -> egui::Pos2 {
        self.pane.center() + (point - self.centre) * self.zoom
    }

    pub fn to_plane(self, point: egui::Pos2) -> egui::Pos2 {
        self.centre + (point - self.pane.center()) / self.zoom
    }

    pub fn rect_to_screen(self, rect: egui::Rect) -> egui::Rect {
        egui::Rect::from_min_max(self.to_screen(rect.min), self.to_screen(rect.max))
    }

    /// The part of the plane that is in view.
    pub fn view(self) -> egui::Rect {
        egui::Rect::from_min_max(self.to_plane(self.pane.min), self.to_plane(self.pane.max))
    }

    /// A wheel or a pinch zooms; two fingers, or a drag with the middle or right button, pan.
    /// While it is fitting, it shows `whole`, no larger than `fit_zoom`.
    pub fn update(
        &mut self,
        ui: &Ui,
        response: &Response,
        whole: egui::Rect,
        fit_zoom: f32,
        zooms: egui::Rangef,
    ) {
        self.pane = response.rect;
        let mut shift = egui::Vec2::ZERO;
        let mut factor = 1.0;
        if response.dragged_by(egui::PointerButton::Middle)
            || response.dragged_by(egui::PointerButton::Secondary)
        {
            shift = response.drag_delta();
        }
        if response.contains_pointer() {
            ui.input(|input| {
                for event in &input.events {
                    match event {
                        egui::Event::MouseWheel {
                            unit: egui::MouseWheelUnit::Point,
                            delta,
                            modifiers,
                            ..
                        } if !modifiers.command => shift += *delta,
                        // Windows and X11 count two fingers in lines too, but in fractions of one, or sideways.
                        egui::Event::MouseWheel { delta, modifiers, .. }
                            if (delta.y.fract() != 0.0 || delta.x != 0.0) && !modifiers.command =>
                        {
                            shift += *delta * POINTS_IN_A_LINE
                        }
                        egui::Event::MouseWheel { delta, .. } => {
                            factor *= 1.15f32.powf(delta.y.clamp(-1.0, 1.0))
                        }
                        egui::Event::Zoom(pinch) => factor *= pinch,
                        _ => {}
                    }
                }
            });
        }
        if shift != egui::Vec2::ZERO || factor != 1.0 {
            let pivot = response.hover_pos().unwrap_or(self.pane.center());
            let before = self.to_plane(pivot);
            self.zoom = zooms.clamp(self.zoom * factor);
            self.centre += before - self.to_plane(pivot) - shift / self.zoom;
            self.fitting = false;
        }
        if self.fitting && whole.is_positive() && !response.dragged() {
            self.centre = whole.center();
            self.zoom = zooms.clamp((self.pane.size() / whole.size()).min_elem().min(fit_zoom));
        }
    }
}

pub fn byte_of(text: &str, letter: usize) -> usize {
    text.char_indices().nth(letter).map_or(text.len(), |(byte, _)| byte)
}

/// The selected letters of a text field.
pub fn cursor_of(ctx: &egui::Context, id: egui::Id) -> Option<std::ops::Range<usize>> {
    let range = egui::TextEdit::load_state(ctx, id)?.cursor.char_range()?;
    let [a, b]: [usize; 2] = [range.primary.index.into(), range.secondary.index.into()];
    Some(a.min(b)..a.max(b))
}
