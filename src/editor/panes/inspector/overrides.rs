//! Marks the fields that a variant overrides, each with the base's value and a button that brings that back.

use eframe::egui::{self, Rect, RichText, Ui};

use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, link, section};
use crate::project::words::test_words;
use crate::tree::{FileId, Json, Node, Origin, field_words};

/// The marks of one node's fields, or of the tree's own. Outside a variant it draws nothing.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    pub studio: &'a Studio,
    /// The id of the node or the service.
    pub node: Option<&'a str>,
}

impl Marks<'_> {
    /// Shows a field's rows, and marks them if the variant overrides that field.
    pub fn around<T>(self, ui: &mut Ui, field: &[&str], rows: impl FnOnce(&mut Ui) -> T) -> T {
        let top = ui.cursor().top();
        let result = rows(ui);
        let owner = self.node.into_iter().flat_map(|id| ["overrides", id]);
        let path = Vec::from_iter(owner.chain(field.iter().copied()));
        let Some(inherited) =
            self.studio.variant().and_then(|resolved| resolved.overridden_value(&path))
        else {
            return result;
        };
        let path = Vec::from_iter(path.into_iter().map(str::to_owned));
        let name = field_words(&path[path.len() - field.len()..]);
        let color = colors(ui).decorator;
        ui.horizontal(|ui| {
            let button = ui.small_button(RichText::new(Command::Revert.icon()).color(color));
            if described(button, &format!("Revert {name}")).clicked() {
                self.studio.request(Request::Revert(vec![path]));
            }
            let words = RichText::new(base_words(field, &inherited)).small().color(color);
            ui.add(egui::Label::new(words).truncate());
        });
        let left = ui.max_rect().left();
        let bar = Rect::from_x_y_ranges(
            left - 4.0..=left - 2.0,
            top..=ui.cursor().top() - ui.spacing().item_spacing.y,
        );
        ui.painter()
            .with_clip_rect(ui.clip_rect().expand2([4.0, 0.0].into()))
            .rect_filled(bar, 1, color);
        result
    }

    /// As [`around`](Self::around), for fields that share a line. Each mark names its field.
    pub fn around_each(self, ui: &mut Ui, fields: &[&str], rows: impl FnOnce(&mut Ui)) {
        rows(ui);
        for field in fields {
            self.around(ui, &[field], |_| ());
        }
    }
}

fn base_words(field: &[&str], value: &Json) -> String {
    let name = field.last().copied().unwrap_or_default();
    let words = match value {
        Json::Null => return format!("The base has no “{name}”"),
        Json::String(lua) if matches!(field, ["when" | "test"]) => test_words(lua),
        Json::String(text) => text.clone(),
        Json::Bool(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        Json::Array(items) if items.iter().any(Json::is_object) => {
            format!("a list of {}", items.len())
        }
        _ if let Some(lua) = value["expr"].as_str() => test_words(lua),
        _ if field.len() == 2 && value.get("default").is_some() => value["default"].to_string(),
        _ => value.to_string(),
    };
    format!("The base's “{name}”: {words}")
}

/// Says where a variant's node comes from.
pub fn origin(ui: &mut Ui, studio: &Studio, node: &Node) {
    let Some(resolved) = studio.variant() else { return };
    let color = colors(ui).decorator;
    let words = match resolved.origin(&node.id) {
        Origin::Replacement => {
            let old = resolved.in_base(&node.id).map(|old| studio.title_of(old));
            format!("Replaces the base's “{}”.", old.unwrap_or_default())
        }
        Origin::Own => "Only this variant has it.".to_owned(),
        _ if studio.overrides_of(node).is_empty() => "As in the base.".to_owned(),
        _ => "Differs from the base.".to_owned(),
    };
    // The row keeps its height, so that no field jumps while it is being typed in.
    ui.horizontal(|ui| {
        controls::icon_button(ui, studio, Command::Revert);
        ui.add(egui::Label::new(RichText::new(words).color(color)).truncate());
    });
}

/// Lists the variants of the tree in view.
pub fn variants(ui: &mut Ui, studio: &Studio, name: &str) {
    const MOST: usize = 50;
    section(ui, "Variants");
    for (variant, _) in studio.workspace.variants.below(name).take(MOST) {
        if link(ui, RichText::new(variant).color(colors(ui).selection)).clicked() {
            studio.request(Request::Open(FileId::tree(variant)));
        }
    }
    let button = egui::Button::new((Command::NewVariant.icon(), "New variant…"));
    controls::button(ui, studio, Command::NewVariant, button);
}
