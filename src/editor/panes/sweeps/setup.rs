//! What a sweep varies, what it measures, and when it ends a run. The last two are kept in the scene.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{presets, values};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::{described, icon_button, labelled, rounded};
use crate::editor::{controls, form};
use crate::explore::sweep::{Measure, Tunable, tunables};
use crate::scene::{Scene, SceneEdit};
use crate::tree::FileKind;

/// The most entries of one menu.
const MOST_OFFERED: usize = 200;

/// `charted` becomes the name of a measure that is picked.
pub fn show(
    ui: &mut Ui,
    studio: &Studio,
    before: &Scene,
    varied: &mut Vec<(String, String)>,
    charted: &mut String,
) {
    let mut scene = before.clone();
    ui.horizontal_wrapped(|ui| {
        menu(ui, "Vary a number", |ui| varied.extend(number(ui, studio, varied)));
        menu(ui, "Measure", |ui| {
            if let Some(name) = add_measure(ui, &mut scene) {
                *charted = name;
            }
        });
    });
    varied.retain_mut(|(what, values)| {
        let mut kept = true;
        form::row(ui, what, "The values to try, with commas between them", |ui| {
            kept = !icon_button(ui, icon::X, &format!("Stop varying {what}")).clicked();
            form::text(ui, values, "100, 150, 200")
        });
        kept
    });
    measures(ui, studio, &mut scene);
    until(ui, studio, &mut scene);
    if scene != *before {
        edit_scene(studio, SceneEdit::SetSettings(scene.into()));
    }
}

/// Undo is then about the scene.
pub fn edit_scene(studio: &Studio, edit: SceneEdit) {
    studio.ask_to_activate(FileKind::Scene);
    studio.request(Request::EditScene(edit, studio.gesture()));
}

fn menu(ui: &mut Ui, words: &str, contents: impl FnOnce(&mut Ui)) {
    labelled(ui.menu_button((icon::PLUS, words), contents).response, words);
}

/// A button for each of `all`. Returns the one that was clicked.
fn offer<T>(ui: &mut Ui, all: Vec<T>, words: impl Fn(&T) -> String) -> Option<T> {
    if all.is_empty() {
        ui.weak("This scene has none.");
    }
    list(ui, |ui| {
        all.into_iter().take(MOST_OFFERED).filter(|one| ui.button(words(one)).clicked()).last()
    })
}

/// A menu's entries, which scroll if they are many.
fn list<T>(ui: &mut Ui, entries: impl FnOnce(&mut Ui) -> T) -> T {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::vertical().max_height(360.0).show(ui, entries).inner
}

fn submenu<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> Option<T>) -> Option<T> {
    let menu = ui.menu_button(title, contents);
    labelled(menu.response, title);
    menu.inner.flatten()
}

/// The numbers that are not varied yet, agent by agent. Returns the one that was picked, with values to try.
fn number(ui: &mut Ui, studio: &Studio, varied: &[(String, String)]) -> Option<(String, String)> {
    let project = studio.workspace.edited();
    let mut all = tunables(&project, &project.stage(studio.player.scene.as_ref()?).ok()?);
    let what = |one: &Tunable| format!("{}.{}", one.owner, one.path);
    all.retain(|one| varied.iter().all(|(known, _)| *known != what(one)));
    let words = |one: &&Tunable| {
        let name = one.path.strip_prefix("args.").or(one.path.strip_prefix("bb."));
        format!("{} ({})", name.unwrap_or(&one.path).replace('_', " "), rounded(one.value))
    };
    let picked = list(ui, |ui| {
        let owners = all.chunk_by(|a, b| a.owner == b.owner).take(MOST_OFFERED);
        let picks = owners.filter_map(|own| {
            let menu = ui.menu_button(&own[0].owner, |ui| offer(ui, Vec::from_iter(own), words));
            labelled(menu.response, &format!("The numbers of {}", own[0].owner));
            menu.inner.flatten()
        });
        picks.last()
    });
    picked.map(|one| (what(one), values::around(&what(one), one.value)))
}

/// Returns the name of the quantity that was picked.
fn add_measure(ui: &mut Ui, scene: &mut Scene) -> Option<String> {
    let fight = submenu(ui, "Who won", |ui| {
        offer(ui, presets::fights(scene), |fight| fight.victory.name.clone())
    });
    let length = submenu(ui, "How long it took", |ui| {
        offer(ui, presets::endings(scene), |ending| format!("until {}", ending.words))
    });
    let mut picked = None;
    for (title, presets) in [
        ("Damage", presets::damage as fn(&Scene) -> Vec<Measure>),
        ("Deaths", presets::deaths),
        ("A shared value", presets::shared),
    ] {
        let measure = submenu(ui, title, |ui| offer(ui, presets(scene), |one| one.name.clone()));
        picked = picked.or(measure);
    }
    if ui.button("Something else, in Lua").clicked() {
        let is_free = |name: &String| !scene.measures.contains_key(name);
        let name = (1..).map(|number| format!("measure {number}")).find(is_free);
        picked = name.map(|name| Measure { name, lua: String::new() });
    }
    if let Some(ending) = length {
        scene.until = ending.lua;
        return Some("seconds".to_owned());
    }
    if let Some(fight) = fight {
        if scene.until.is_empty() {
            scene.until = fight.ending.lua;
        }
        picked = Some(fight.victory);
    }
    let measure = picked?;
    scene.measures.insert(measure.name.clone(), measure.lua);
    Some(measure.name)
}

fn measures(ui: &mut Ui, studio: &Studio, scene: &mut Scene) {
    for (name, mut lua) in scene.measures.clone() {
        let mut kept = true;
        let mut new_name = None;
        ui.push_id(&name, |ui| {
            let mut shows_lua = false;
            form::row(ui, "Measures", "It is read at the end of each run", |ui| {
                kept = !icon_button(ui, icon::X, &format!("Stop measuring {name}")).clicked();
                shows_lua = lua_switch(ui, &name, lua.is_empty());
                let left = egui::Layout::left_to_right(egui::Align::Center);
                ui.with_layout(left, |ui| ui.add(egui::Label::new(&name).truncate())).inner
            });
            if shows_lua {
                controls::expression(ui, studio, "The measure", &mut lua);
                new_name = form::committed_as(ui, "Name", "Its column", &name, |new| {
                    let is_taken = new != name && scene.measures.contains_key(new);
                    (!new.is_empty() && !is_taken).then(|| new.to_owned())
                });
            }
        });
        scene.measures.remove(&name);
        if kept {
            scene.measures.insert(new_name.unwrap_or(name), lua);
        }
    }
}

/// A button that shows and hides the Lua of something. True while that is shown, as it is if it `must_show`.
fn lua_switch(ui: &mut Ui, what: &str, must_show: bool) -> bool {
    let id = ui.id().with("shows lua");
    let mut shows = must_show || ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let button = ui.selectable_label(shows, RichText::new("Lua").small());
    shows ^= described(button, &format!("Write {what} in Lua")).clicked();
    ui.data_mut(|data| data.insert_temp(id, shows));
    shows
}

fn until(ui: &mut Ui, studio: &Studio, scene: &mut Scene) {
    let endings = presets::endings(scene);
    let mut options = vec![(String::new(), "its time is up")];
    options.extend(endings.iter().take(MOST_OFFERED).map(|one| (one.lua.clone(), &*one.words)));
    let is_own = options.iter().all(|(lua, _)| *lua != scene.until);
    options.extend(is_own.then(|| (scene.until.clone(), "this is true")));
    let mut shows_lua = false;
    form::row(ui, "A run ends when", "It also ends when its time is up", |ui| {
        shows_lua = lua_switch(ui, "the ending", is_own);
        form::choice(ui, &mut scene.until, &options)
    });
    if shows_lua {
        controls::expression(ui, studio, "The ending", &mut scene.until);
    }
}
