//! The tree pane. It is only a view: it paints the cards that are in sight, and asks for edits.

mod face;
mod glow;
mod layout;
mod minimap;
mod paint;
mod picture;
mod pointer;
mod review;
mod variant;
mod wire;

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{self, Pos2, Rect, Ui, Vec2};

use crate::editor::command::{Command, Menu};
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, banner};
use crate::project::Uses;
use crate::tree::{FileId, FileKind};
use layout::CardLayout;
pub use picture::picture_of;
use review::Comparison;

#[derive(Default)]
pub struct TreePane {
    canvases: HashMap<String, Canvas>,
    /// While the tree in view is compared with the last commit.
    comparison: Option<Comparison>,
}

impl TreePane {
    pub fn canvas(&mut self, tree: &str) -> &mut Canvas {
        self.canvases.entry(tree.to_owned()).or_default()
    }

    pub fn follow_rename(&mut self, old: &str, new: Option<String>) {
        let canvas = self.canvases.remove(old);
        self.canvases.extend(new.zip(canvas));
    }

    pub fn toggle_comparison(&mut self) {
        self.comparison = self.comparison.is_none().then(Comparison::default);
    }

    pub fn catch_up(&mut self) {
        if let Some(comparison) = &mut self.comparison {
            comparison.catch_up();
        }
    }

    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        self.comparison.as_ref().is_none_or(Comparison::is_settled)
    }
}

/// How one tree is shown.
#[derive(Default)]
pub struct Canvas {
    camera: Camera,
    /// The selection is to be brought into view.
    follows_selection: bool,
    sheet: Option<CardLayout>,
    drag: Option<pointer::Drag>,
}

impl Canvas {
    pub fn fit(&mut self) {
        self.camera.fitting = true;
    }

    pub fn follow_selection(&mut self) {
        self.follows_selection = true;
    }

    /// Where on the screen something new appears: at the pointer, or else below the selected node.
    pub fn focus(&self, ctx: &egui::Context, selected: Option<&String>) -> Pos2 {
        let card = || {
            let sheet = self.sheet.as_ref()?;
            Some(
                self.camera
                    .rect_to_screen(sheet.cards[*sheet.index.get(selected?)?].rect)
                    .left_bottom(),
            )
        };
        let pointer = ctx.pointer_hover_pos().filter(|at| self.camera.pane.contains(*at));
        pointer.or_else(card).unwrap_or(self.camera.pane.center())
    }

    pub fn to_plane(&self, on_screen: Pos2) -> [i32; 2] {
        let at = self.camera.to_plane(on_screen);
        [at.x as i32, at.y as i32]
    }

    /// A place for a draft, below everything else.
    pub fn free_place(&self) -> [i32; 2] {
        let bounds = self.sheet.as_ref().map(|sheet| sheet.bounds).filter(Rect::is_positive);
        bounds.map_or([0, 80], |bounds| [bounds.left() as i32, bounds.bottom() as i32 + 40])
    }

    /// The node that an arrow key leads to: the parent, the first child, or the next at this depth.
    pub fn neighbour(&self, from: Option<&str>, way: Vec2) -> Option<String> {
        let sheet = self.sheet.as_ref()?;
        let Some(&index) = from.and_then(|id| sheet.index.get(id)) else {
            return Some(sheet.cards.first()?.node.id.clone());
        };
        let depth = |index: usize| {
            std::iter::successors(Some(index), |index| sheet.cards[*index].parent).count()
        };
        let level = |other: &usize| depth(*other) == depth(index);
        let next = match way.dot(sheet.onward()) {
            1.0 => sheet.children(index).next(),
            -1.0 => sheet.cards[index].parent,
            _ if way.x + way.y > 0.0 => (index + 1..sheet.cards.len()).find(level),
            _ => (0..index).rev().find(level),
        };
        Some(sheet.cards[next?].node.id.clone())
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut TreePane) {
    let Some(name) = studio.trees.current.clone() else { return controls::start_page(ui, studio) };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for command in [Command::Fit, Command::Tidy, Command::AddNode] {
                controls::icon_button(ui, studio, command);
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if let Some((tree, _)) = studio.came_from() {
                    let button = egui::Button::new((Command::Back.icon(), tree.clone()));
                    controls::button(ui, studio, Command::Back, button);
                }
                controls::file_tabs(ui, studio, FileKind::Tree)
            });
        });
    });
    let file = FileId::tree(&name);
    controls::file_warnings(ui, studio, &file);
    variant::show(ui, studio, &name);
    let Some(tree) = studio.workspace.tree(&name).cloned() else { return };
    review::show(ui, studio, &name, &tree, &mut pane.comparison);
    if studio.player.game.is_none() {
        offer_trial(ui, studio, &file);
    }

    let canvas = pane.canvases.entry(name.clone()).or_default();
    let checked = &studio.workspace.checked;
    let sheet = match canvas.sheet.take() {
        Some(sheet) if Arc::ptr_eq(&sheet.tree, &tree) && Arc::ptr_eq(&sheet.checked, checked) => {
            sheet
        }
        earlier => {
            let mut sheet = CardLayout::new(ui.ctx(), &name, &tree, checked, earlier.as_ref());
            if let Some(resolved) = studio.variant() {
                sheet.mark_origins(resolved);
            }
            sheet
        }
    };
    // Not focusable: the tree's keys work exactly while nothing has the keyboard.
    let response = ui.interact(
        ui.available_rect_before_wrap(),
        ui.id().with("canvas"),
        egui::Sense::CLICK | egui::Sense::DRAG,
    );
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Tree canvas"));
    canvas.camera.update(
        ui,
        &response,
        sheet.bounds.expand2(Vec2::new(if studio.heat.is_some() { 110.0 } else { 14.0 }, 10.0)),
        1.1,
        (0.002..=2.5).into(),
    );
    if std::mem::take(&mut canvas.follows_selection)
        && let Some(index) = studio.selection().last().and_then(|id| sheet.index.get(id))
    {
        let card = sheet.cards[*index].rect.expand(10.0);
        let view = canvas.camera.view();
        canvas.camera.centre +=
            (card.max - view.max).max(Vec2::ZERO) + (card.min - view.min).min(Vec2::ZERO);
    }
    let glows = glow::glows(studio, &name, &sheet, pane.comparison.as_ref());
    paint::paint(ui, studio, &sheet, &glows, canvas.camera, canvas.drag.as_ref());
    pointer::handle(ui, &response, studio, &sheet, &mut canvas.camera, &mut canvas.drag);
    if !studio.settings.hides_minimap {
        minimap::show(ui, &sheet, &mut canvas.camera);
    }
    canvas.sheet = Some(sheet);
    response.context_menu(|ui| controls::menu(ui, studio, Menu::Node));
}

/// A tree that nobody in the scene runs can be lent to an agent.
fn offer_trial(ui: &mut Ui, studio: &Studio, file: &FileId) {
    let workspace = &studio.workspace;
    let player = &studio.player;
    let roots = player
        .scene
        .iter()
        .map(FileId::scene)
        .chain(player.trial.iter().map(|(_, tree)| FileId::tree(tree)));
    let key = egui::Id::new((
        &workspace.saved.root,
        workspace.revision,
        &player.scene,
        &player.trial,
        file,
    ));
    // Who uses what takes a pass over the project's files, so it is worked out once for each state.
    let cached = ui
        .data(|data| data.get_temp::<(egui::Id, bool, Option<String>)>(ui.id().with("trial")))
        .filter(|(known, ..)| *known == key);
    let (_, in_use, home) = cached.unwrap_or_else(|| {
        let project = workspace.edited();
        // A base counts as run when one of its variants is.
        let variants = project.variants.below(&file.name).map(|(name, _)| FileId::tree(name));
        let family = Vec::from_iter(variants.chain([file.clone()]));
        let is_among = |uses: Uses| family.iter().any(|file| uses.0.contains(file));
        let home = project
            .names(FileKind::Scene)
            .find(|scene| is_among(project.uses([FileId::scene(*scene)])));
        (key, is_among(project.uses(roots)), home.map(str::to_owned))
    });
    ui.data_mut(|data| data.insert_temp(ui.id().with("trial"), (key, in_use, home.clone())));
    if in_use {
        return;
    }
    let figures = &studio.scenery().figures;
    let watched =
        figures.iter().find(|figure| Some(figure.id) == player.watched).or(figures.first());
    let who = watched.map_or("an agent".to_owned(), |figure| figure.name.to_string());
    banner(ui, colors(ui).selection, |ui| {
        ui.label("Nobody in the preview runs this tree.");
        if let Some(home) = home.filter(|home| ui.button(format!("Open scene {home}")).clicked()) {
            studio.request(Request::Open(FileId::scene(home)));
            studio.request(Request::Open(file.clone()));
        }
        let lead = if studio.workspace.unsaved().next().is_some() { "Save and try" } else { "Try" };
        if ui
            .button(format!("{lead} it on {who}"))
            .on_hover_text("The scene is not changed.")
            .clicked()
        {
            studio.request(Request::Try(Some(file.name.clone())));
        }
    });
}
