//! Where the panes stand.

use eframe::egui::{self, Ui};
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};
use serde::{Deserialize, Serialize};

use super::dispatch::{DockChange, EditorWindow};
use super::pane::{Arrangement, Pane};
use super::theme::colors;
use crate::tree::FileKind;

type Dock = DockState<Pane>;

#[derive(Serialize, Deserialize)]
pub struct Docks {
    /// One for each [`Arrangement`].
    docks: [Dock; 4],
    pub current: Arrangement,
    /// The pane that has the whole window.
    #[serde(skip)]
    enlarged: Option<Pane>,
}

fn standard(arrangement: Arrangement) -> Dock {
    use Pane::*;
    let first = match arrangement {
        Arrangement::Draw => vec![Tree, Dialogue, Preview, Days, Overview],
        Arrangement::Play => vec![Tree, Dialogue, Script, Days, Overview],
        Arrangement::Test => vec![Tree, Dialogue, Script, Preview, Inspector],
        Arrangement::All => vec![Tree, Dialogue, Days, Overview],
    };
    let mut dock = DockState::new(first);
    let root = NodeIndex::root();
    let panes = dock.main_surface_mut();
    match arrangement {
        Arrangement::Draw => {
            let [rest, left] = panes.split_left(root, 0.145, vec![Files, Search]);
            panes.split_below(left, 0.36, vec![Palette]);
            let [centre, _] = panes.split_right(rest, 0.745, vec![Inspector, Reference]);
            let [_, drawer] = panes.split_below(centre, 0.58, vec![Detail, Script, Problems]);
            panes[drawer].set_collapsed(true);
        }
        Arrangement::Play => {
            let [rest, right] = panes.split_right(root, 0.785, vec![Inspector, Files, Game]);
            panes.split_below(right, 0.56, vec![Agent]);
            let [top, bottom] = panes.split_below(rest, 0.68, vec![Timeline, Detail]);
            panes.split_right(top, 0.56, vec![Preview]);
            panes.split_right(bottom, 0.5, vec![Log, Why, Breakpoints, Profile]);
        }
        Arrangement::Test => {
            let [rest, _] = panes.split_left(root, 0.34, vec![Proof, Playtests, Sweep]);
            let [_, bottom] = panes.split_below(rest, 0.66, vec![Timeline, Log, Problems]);
            panes.split_right(bottom, 0.55, vec![Why, Agent]);
        }
        Arrangement::All => {
            let [rest, left] = panes.split_left(root, 0.145, vec![Files, Search, Game]);
            panes.split_below(left, 0.45, vec![Palette, Agent]);
            let [centre, right] = panes.split_right(rest, 0.775, vec![Inspector, Reference]);
            panes.split_below(right, 0.62, vec![Why, Profile]);
            let [top, bottom] = panes.split_below(
                centre,
                0.62,
                vec![Timeline, Detail, Script, Playtests, Sweep, Proof],
            );
            panes.split_right(top, 0.6, vec![Preview]);
            panes.split_right(bottom, 0.6, vec![Log, Problems, Breakpoints]);
        }
    }
    dock
}

impl Default for Docks {
    fn default() -> Self {
        Self {
            docks: Arrangement::ALL.map(standard),
            current: Arrangement::default(),
            enlarged: None,
        }
    }
}

impl Docks {
    /// Whether remembered docks have every pane that they should.
    pub fn is_whole(&self) -> bool {
        Self::default()
            .docks
            .iter()
            .zip(&self.docks)
            .all(|(usual, own)| usual.iter_all_tabs().all(|(_, pane)| own.find_tab(pane).is_some()))
    }

    /// False if the arrangement in view has no such pane.
    fn raise(&mut self, pane: Pane) -> bool {
        let dock = &mut self.docks[self.current as usize];
        let Some(path) = dock.find_tab(&pane) else { return false };
        dock[path.surface][path.node].set_collapsed(false);
        dock.set_active_tab(path).is_ok()
    }

    /// What is in front of the tree's group stays in front, if the tree's group has it in both workspaces.
    fn arrange(&mut self, arrangement: Arrangement) {
        let group_of_tree = |dock: &Dock| {
            let path = dock.find_tab(&Pane::Tree)?;
            dock[path.surface][path.node].get_leaf().cloned()
        };
        let old = group_of_tree(&self.docks[self.current as usize]);
        let new = group_of_tree(&self.docks[arrangement as usize]);
        self.current = arrangement;
        self.enlarged = None;
        let in_front = old.and_then(|old| old.tabs.get(old.active.0).copied());
        if let Some(pane) = in_front.filter(|pane| new.is_some_and(|new| new.tabs.contains(pane))) {
            self.raise(pane);
        }
    }

    fn change(&mut self, change: DockChange) {
        match change {
            DockChange::Offer(pane) => _ = self.raise(pane),
            DockChange::BringToFront(pane) => {
                self.enlarged.take_if(|enlarged| *enlarged != pane);
                for arrangement in [self.current].into_iter().chain(Arrangement::ALL) {
                    self.current = arrangement;
                    if self.raise(pane) {
                        break;
                    }
                }
            }
            DockChange::Arrange(arrangement) => self.arrange(arrangement),
            DockChange::Leave { from, to } if from.contains(&self.current) => self.arrange(to),
            DockChange::Leave { .. } => {}
            DockChange::Enlarge(pane) => self.enlarged = self.enlarged.is_none().then_some(pane),
            DockChange::Reset => *self = Self { current: self.current, ..Self::default() },
        }
    }
}

pub fn show(ui: &mut Ui, docks: &mut Docks, window: &mut EditorWindow) {
    for change in std::mem::take(&mut window.dock_changes) {
        docks.change(change);
        // The toolbar has been drawn already.
        ui.ctx().request_repaint();
    }
    window.is_still_pointed = false;
    let mut alone = docks.enlarged.map(|pane| DockState::new(vec![pane]));
    let dock = alone.as_mut().unwrap_or(&mut docks.docks[docks.current as usize]);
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
    style.buttons.collapse_tabs_bg_fill = colors.canvas;
    style.buttons.collapse_tabs_color = colors.faint;
    let area = DockArea::new(dock).style(style).show_close_buttons(false).tab_context_menus(false);
    area.show_leaf_close_all_buttons(false)
        .show_leaf_collapse_buttons(docks.current == Arrangement::Draw && docks.enlarged.is_none())
        .show_inside(ui, window);
}

impl TabViewer for EditorWindow {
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
        // A click opens a drawer that is shut, and sends the keys to the document in the pane.
        if response.clicked() {
            self.dock_changes.push(DockChange::Offer(*pane));
            match pane {
                Pane::Tree => self.studio.ask_to_activate(FileKind::Tree),
                Pane::Dialogue => self.studio.ask_to_activate(FileKind::Dialogue),
                Pane::Preview => self.studio.ask_to_activate(FileKind::Scene),
                _ => {}
            }
            response.ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut Ui, pane: &mut Pane) {
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.pointed = *pane;
            self.is_still_pointed = true;
        }
        let rect = ui.max_rect();
        let scope = ui.scope(|ui| {
            self.panes.show(ui, &self.studio, *pane);
            ui.unique_id()
        });
        // A screen reader tells which pane a control is in.
        ui.ctx().accesskit_node_builder(scope.inner, |node| {
            node.set_role(egui::accesskit::Role::Pane);
            node.set_description(format!("{pane:?}"));
            let [x0, y0, x1, y1] =
                [rect.left(), rect.top(), rect.right(), rect.bottom()].map(f64::from);
            node.set_bounds(egui::accesskit::Rect { x0, y0, x1, y1 });
        });
        self.serve();
    }

    fn is_closeable(&self, _: &Pane) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Pane) -> [bool; 2] {
        [false, false]
    }
}
