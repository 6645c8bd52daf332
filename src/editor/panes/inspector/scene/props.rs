//! An item, or a thing to use, as its scene sets it up.

use std::collections::BTreeMap;

use eframe::egui::Ui;

use crate::editor::controls::conversation;
use crate::editor::form;
use crate::editor::prop_icons::icon_names;
use crate::editor::studio::Studio;
use crate::scene::{Item, SceneEdit, Usable, kind_in};
use crate::tree::Type;

fn looks(
    ui: &mut Ui,
    name: &str,
    kind: &mut String,
    icon: &mut String,
    kinds: impl Fn() -> Vec<String>,
) {
    form::name(
        ui,
        "Kind",
        "Nodes ask for a kind to get the nearest one",
        kind_in(name, ""),
        kind,
        kinds,
    );
    form::name(ui, "Icon", "Any name from Phosphor Icons", "by its kind", icon, icon_names);
}

pub fn item(
    ui: &mut Ui,
    studio: &Studio,
    name: &str,
    items: &BTreeMap<String, Item>,
) -> Option<SceneEdit> {
    let mut item = items.get(name)?.clone();
    looks(ui, name, &mut item.kind, &mut item.icon, || studio.names(&Type::Item));
    conversation::row(ui, studio, &mut item.dialogue, name, false);
    form::whole(ui, "Count", "How many are picked up at once", "1", &mut item.count);
    let mut grows = item.regrow.is_some();
    form::flag(ui, &mut grows, "Grows back", "It is there again some time after it was picked up");
    if grows {
        form::number(ui, "Seconds", "Until it is back", 30.0, &mut item.regrow);
    }
    item.regrow = grows.then(|| item.regrow.unwrap_or(30.0));
    ui.weak("While it is selected, the item tool places more like it.");
    (item != items[name]).then(|| SceneEdit::SetItem(name.to_owned(), item))
}

pub fn usable(
    ui: &mut Ui,
    studio: &Studio,
    name: &str,
    things: &BTreeMap<String, Usable>,
) -> Option<SceneEdit> {
    let mut thing = things.get(name)?.clone();
    looks(ui, name, &mut thing.kind, &mut thing.icon, || studio.names(&Type::Thing));
    conversation::row(ui, studio, &mut thing.dialogue, name, false);
    form::whole(
        ui,
        "Places",
        "How many can use it at once; the others queue",
        "1",
        &mut thing.places,
    );
    form::flag(
        ui,
        &mut thing.on,
        "Stand on it",
        "As on a bed; otherwise its users stand beside it",
    );
    ui.weak("While it is selected, the thing tool places more like it.");
    (thing != things[name]).then(|| SceneEdit::SetUsable(name.to_owned(), thing))
}
