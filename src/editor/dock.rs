//! Where the panes stand.

use eframe::egui::{self, Ui};
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};

use super::dispatch::{DockChange, Window};
use super::pane::Pane;
use super::theme::colors;

pub type Dock = DockState<Pane>;

pub fn standard() -> Dock {
    let mut dock = DockState::new(vec![Pane::Tree, Pane::Days]);
    let panes = dock.main_surface_mut();
    let [rest, left] = panes.split_left(NodeIndex::root(), 0.145, vec![Pane::Files, Pane::Search]);
    panes.split_below(left, 0.45, vec![Pane::Palette]);
    let [centre, right] = panes.split_right(rest, 0.775, vec![Pane::Inspector, Pane::Reference]);
    panes.split_below(right, 0.62, vec![Pane::Why, Pane::Profile]);
    let [top, bottom] = panes.split_below(
        centre,
        0.62,
        vec![Pane::Timeline, Pane::Detail, Pane::Script, Pane::Playtests, Pane::Sweep],
    );
    panes.split_right(top, 0.6, vec![Pane::Preview]);
    panes.split_right(bottom, 0.6, vec![Pane::Log, Pane::Problems, Pane::Breakpoints]);
    dock
}

/// Whether a remembered arrangement has every pane.
pub fn is_whole(dock: &Dock) -> bool {
    standard().iter_all_tabs().all(|(_, pane)| dock.find_tab(pane).is_some())
}

pub fn show(ui: &mut Ui, dock: &mut Dock, window: &mut Window) {
    for change in window.dock_changes.drain(..) {
        match change {
            DockChange::BringToFront(pane) => {
                _ = dock.find_tab(&pane).map(|path| dock.set_active_tab(path))
            }
            DockChange::Reset => *dock = standard(),
        }
    }
    let colors = colors(ui);
    let mut style = egui_dock::Style::from_egui(ui.style());
    style.tab_bar.bg_fill = colors.canvas;
    style.tab_bar.corner_radius = egui::CornerRadius::ZERO;
    style.tab.tab_body.corner_radius = egui::CornerRadius::ZERO;
    style.tab.tab_body.inner_margin = 5.into();
    style.tab.tab_body.stroke = egui::Stroke::NONE;
    style.tab.inactive.bg_fill = colors.canvas;
    style.tab.inactive.outline_color = colors.canvas;
    style.tab.inactive.text_color = colors.faint;
    style.separator.extra = 80.0;
    let area = DockArea::new(dock).style(style).show_close_buttons(false).tab_context_menus(false);
    area.show_leaf_close_all_buttons(false)
        .show_leaf_collapse_buttons(false)
        .show_inside(ui, window);
}

impl TabViewer for Window {
    type Tab = Pane;

    fn id(&mut self, pane: &mut Pane) -> egui::Id {
        egui::Id::new(*pane)
    }

    fn title(&mut self, pane: &mut Pane) -> egui::WidgetText {
        let count = match pane {
            Pane::Log => self.studio.player.errors.len(),
            Pane::Problems => self.studio.workspace.checked.problems.len(),
            _ => 0,
        };
        let glyph = pane.icon();
        match count {
            0 => format!("{glyph} {pane:?}").into(),
            _ => egui::RichText::new(format!("{glyph} {pane:?} ({count})"))
                .color(self.studio.ctx.global_style().visuals.error_fg_color)
                .into(),
        }
    }

    fn on_tab_button(&mut self, pane: &mut Pane, response: &egui::Response) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("{pane:?} pane"))
        });
    }

    fn ui(&mut self, ui: &mut Ui, pane: &mut Pane) {
        self.panes.show(ui, &self.studio, *pane);
        self.serve();
    }

    fn is_closeable(&self, _: &Pane) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Pane) -> [bool; 2] {
        [false, false]
    }
}
