//! The tree pane. It is only a view: it paints the cards that are in sight, and asks for edits.

mod arrangement;
mod card;
mod distant;
mod face;
mod glow;
mod layout;
mod minimap;
mod paint;
mod picture;
mod pointer;
mod presentation;
mod review;
mod variant;
mod wire;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use eframe::egui::{self, Pos2, Rect, Ui, Vec2};

use crate::editor::command::{Command, Menu};
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, banner, shortened};
use crate::explore::NodePath;
use crate::project::Uses;
use crate::tree::{FileId, FileKind, Tree};
use glow::Glow;
use layout::{CardLayout, Flow};
pub use picture::picture_of;
use presentation::{Follow, Presentation};
use review::Comparison;
use wire::READABLE;

/// Points.
const SCROLL_BAR: f32 = 12.0;
const WIDEST_LIST: f32 = 900.0;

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

    /// Shows every tree whole again, until a run goes on.
    pub fn stop_following(&mut self) {
        for canvas in self.canvases.values_mut() {
            canvas.follow.is_on = false;
        }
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
    /// While the cards stand in a list, which is scrolled and not zoomed.
    list_camera: Option<Camera>,
    pub follow: Follow,
    /// The subtree nodes that are open in place.
    opened: HashSet<NodePath>,
    /// The selection is to be brought into view.
    follows_selection: bool,
    sheet: Option<CardLayout>,
    drag: Option<pointer::Drag>,
}

impl Canvas {
    pub fn fit(&mut self) {
        self.camera.fitting = true;
    }

    pub fn toggle_subtree(&mut self, node: NodePath) {
        if !self.opened.remove(&node) {
            self.opened.insert(node);
        }
    }

    pub fn follow_selection(&mut self) {
        self.follows_selection = true;
    }

    /// Where on the screen something new appears: at the pointer, or else below the selected node.
    pub fn focus(&self, ctx: &egui::Context, selected: Option<&String>) -> Pos2 {
        let camera = self.list_camera.unwrap_or(self.camera);
        let card = || {
            let sheet = self.sheet.as_ref()?;
            let card = &sheet.cards[*sheet.index.get(selected?)?];
            Some(camera.rect_to_screen(card.rect).left_bottom())
        };
        let pointer = ctx.pointer_hover_pos().filter(|at| camera.pane.contains(*at));
        pointer.or_else(card).unwrap_or(camera.pane.center())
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
        Some(sheet.cards[sheet.neighbour(index, way)?].node.id.clone())
    }

    fn presentation(&mut self, ui: &Ui, studio: &Studio, name: &str, tree: &Tree) -> Presentation {
        let is_outline = studio.settings.shows_outline;
        let is_too_small = self.camera.fitting && self.camera.zoom < READABLE && !is_outline;
        self.follow.catch_up(studio, name, is_too_small);
        let room = ui.available_size();
        let followed = self.follow.is_on.then(|| self.follow.followed(studio, name, tree, room.y));
        let width = (room.x - SCROLL_BAR).clamp(120.0, WIDEST_LIST).floor();
        Presentation {
            list_width: (is_outline || followed.is_some()).then_some(width),
            is_outline,
            opened: self.opened.clone(),
            followed,
            font_count: ui.fonts(|fonts| fonts.definitions().font_data.len()),
        }
    }

    /// The selected card, if it is to be brought into view now.
    fn take_wanted_card(&mut self, studio: &Studio, sheet: &CardLayout) -> Option<Rect> {
        let is_wanted = std::mem::take(&mut self.follows_selection);
        let id = studio.selection().last().filter(|_| is_wanted)?;
        Some(sheet.cards[*sheet.index.get(id)?].rect.expand(10.0))
    }

    fn show_graph(&mut self, ui: &mut Ui, studio: &Studio, sheet: &CardLayout, glows: &[Glow]) {
        let response = surface(ui, ui.available_rect_before_wrap());
        let margin = Vec2::new(if studio.heat.is_some() { 110.0 } else { 14.0 }, 10.0);
        self.list_camera = None;
        self.camera.update(ui, &response, sheet.bounds.expand2(margin), 1.1, (0.002..=2.5).into());
        if let Some(card) = self.take_wanted_card(studio, sheet) {
            let view = self.camera.view();
            self.camera.centre +=
                (card.max - view.max).max(Vec2::ZERO) + (card.min - view.min).min(Vec2::ZERO);
        }
        paint::paint(ui, studio, sheet, glows, self.camera, self.drag.as_ref());
        pointer::handle(ui, &response, studio, sheet, &mut self.camera, &mut self.drag);
        if !studio.settings.hides_minimap {
            minimap::show(ui, sheet, &mut self.camera);
        }
        response.context_menu(|ui| controls::menu(ui, studio, Menu::Node));
    }

    /// `wanted` is to be scrolled into view, unless the selection is.
    fn show_list(
        &mut self,
        ui: &mut Ui,
        studio: &Studio,
        (sheet, glows): (&CardLayout, &[Glow]),
        wanted: Option<Rect>,
    ) {
        let area = egui::ScrollArea::vertical().id_salt(&sheet.uses[0].tree).auto_shrink(false);
        area.animated(false).show_viewport(ui, |ui, viewport| {
            let origin = ui.max_rect().min.to_vec2();
            ui.set_min_height(sheet.bounds.height());
            let pane = viewport.translate(origin);
            let mut camera = Camera { centre: viewport.center(), zoom: 1.0, fitting: false, pane };
            if let Some(rect) = self.take_wanted_card(studio, sheet).or(wanted) {
                ui.scroll_to_rect(rect.translate(origin), None);
            }
            let response = surface(ui, pane);
            paint::paint(ui, studio, sheet, glows, camera, self.drag.as_ref());
            pointer::handle(ui, &response, studio, sheet, &mut camera, &mut self.drag);
            response.context_menu(|ui| controls::menu(ui, studio, Menu::Node));
            self.list_camera = Some(camera);
        });
    }
}

/// What takes the pointer. It is not focusable: the tree's keys work exactly while nothing has the keyboard.
fn surface(ui: &Ui, rect: Rect) -> egui::Response {
    let response =
        ui.interact(rect, ui.id().with("canvas"), egui::Sense::CLICK | egui::Sense::DRAG);
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Tree canvas"));
    response
}

/// All that the running cards take up, while they are followed.
fn running_path(sheet: &CardLayout) -> Option<Rect> {
    let running = sheet.presentation.followed.as_ref()?.running.iter();
    let cards = running.filter_map(|path| sheet.find(path));
    Some(cards.map(|index| sheet.cards[index].rect).reduce(Rect::union)?.expand(4.0))
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut TreePane) {
    let Some(name) = studio.trees.current.clone() else { return controls::start_page(ui, studio) };
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for command in [Command::Fit, Command::Tidy, Command::AddNode] {
                controls::icon_button(ui, studio, command);
            }
            let switches = [
                (Command::Outline, studio.settings.shows_outline),
                (Command::Follow, pane.canvas(&name).follow.is_on),
            ];
            for (command, is_on) in switches {
                let glyph = egui::RichText::new(command.icon()).size(15.0);
                controls::button(ui, studio, command, egui::Button::selectable(is_on, glyph));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if let Some((tree, _)) = studio.came_from() {
                    let button = egui::Button::new((Command::Back.icon(), shortened(tree)));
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
    let workspace = &studio.workspace;
    let presentation = canvas.presentation(ui, studio, &name, &tree);
    let mut wanted = None;
    let sheet = match canvas.sheet.take() {
        Some(sheet)
            if Arc::ptr_eq(&sheet.tree, &tree)
                && Arc::ptr_eq(&sheet.checked, &workspace.checked)
                && sheet.presentation == presentation =>
        {
            sheet
        }
        earlier => {
            let shown = (name.as_str(), &tree);
            let mut sheet =
                CardLayout::new(ui.ctx(), workspace, shown, presentation, earlier.as_ref());
            if let Some(resolved) = studio.variant() {
                sheet.mark_origins(resolved);
            }
            wanted = running_path(&sheet);
            if wanted.is_some_and(|path| path.height() > ui.available_height()) {
                canvas.follow.note_too_low(ui.available_height());
                ui.ctx().request_repaint();
            }
            sheet
        }
    };
    let glows = glow::glows(studio, &name, &sheet, pane.comparison.as_ref());
    match sheet.flow {
        Flow::List => canvas.show_list(ui, studio, (&sheet, &glows), wanted),
        Flow::Across | Flow::Down => canvas.show_graph(ui, studio, &sheet, &glows),
    }
    canvas.sheet = Some(sheet);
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
    let who = watched.map_or("an agent".to_owned(), |figure| shortened(&figure.name));
    banner(ui, colors(ui).selection, |ui| {
        ui.label("Nobody in the preview runs this tree.");
        if let Some(home) =
            home.filter(|home| ui.button(format!("Open scene {}", shortened(home))).clicked())
        {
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
