//! What a tuning came to: its chart, the value that meets the designer's aim, and its tables.

use eframe::egui::{DragValue, Ui};

use super::chart::{self, Plot};
use super::{Finished, setup, values};
use crate::editor::studio::Studio;
use crate::editor::widgets::{described, section};
use crate::explore::sweep::{Setting, Varied};
use crate::scene::{Scene, SceneEdit};
use crate::tree::json::number;

pub struct View {
    /// The name of the quantity in the chart.
    pub charted: String,
    /// The rate that the designer is after, as a percentage.
    aim: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { charted: String::new(), aim: 50.0 }
    }
}

/// Returns what to vary, with its values, if another sweep is asked for.
pub fn show(
    ui: &mut Ui,
    studio: &Studio,
    view: &mut View,
    latest: &mut Finished,
    mut previous: Option<&mut Finished>,
) -> Option<(String, String)> {
    let mut names = latest.quantities.iter().map(|quantity| &quantity.name);
    let charted = names.clone().find(|name| **name == view.charted).or(names.next())?.clone();
    ui.horizontal_wrapped(|ui| {
        for quantity in &latest.quantities {
            let button = ui.selectable_label(quantity.name == charted, &quantity.name);
            if described(button, &format!("Chart {}", quantity.name)).clicked() {
                view.charted.clone_from(&quantity.name);
            }
        }
    });
    let plot = Plot::of(latest, &charted)?;
    let earlier = previous.as_deref().and_then(|previous| Plot::of(previous, &charted));
    let earlier = earlier.filter(|earlier| earlier.fits_beside(&plot));
    let has_aim = plot.quantity.is_rate && plot.tuning.varied.len() == 1;
    let aim = has_aim.then_some(view.aim / 100.0);
    let clicked = chart::show(ui, &plot, earlier.as_ref(), aim);
    let next = aim.and_then(|_| aim_row(ui, studio, &mut view.aim, &plot));
    match (clicked, &mut previous) {
        (Some((subject, true)), Some(previous)) => previous.open(studio, subject),
        (Some((subject, _)), _) => latest.open(studio, subject),
        (None, _) => {}
    }
    tables(ui, studio, latest, "Results, with 95% confidence intervals");
    if let Some(previous) = previous.filter(|previous| previous.results.is_some()) {
        ui.push_id("previous", |ui| tables(ui, studio, previous, "The sweep before"));
    }
    next
}

fn tables(ui: &mut Ui, studio: &Studio, finished: &mut Finished, title: &str) {
    section(ui, title);
    let combination = finished.results.as_mut().and_then(|results| results.show(ui));
    let run = finished.listed.as_mut().and_then(|runs| runs.folding(ui, true));
    if let Some(subject) = combination.or(run) {
        finished.open(studio, subject);
    }
}

/// Says at which value the rate meets the aim, if just one number is varied.
fn aim_row(ui: &mut Ui, studio: &Studio, aim: &mut f64, plot: &Plot) -> Option<(String, String)> {
    let [Varied { what, .. }] = &plot.tuning.varied[..] else { return None };
    let points = plot.curve(|estimate| Some(estimate.mean)).filter(|points| points.len() > 1)?;
    let mut next = None;
    ui.horizontal_wrapped(|ui| {
        let field = DragValue::new(aim).range(0.0..=100.0).prefix("Aim for ").suffix("%");
        described(ui.add(field.max_decimals(1)), "The rate to aim for");
        let Some((value, [low, high])) = values::crossing(&points, *aim / 100.0) else {
            ui.label("No value in this range gives that.");
            if ui.button("Sweep further").clicked() {
                next = Some(values::further(what, &points, *aim / 100.0));
            }
            return;
        };
        let value = values::tidy(what, value);
        ui.label(format!("at about {value}{}", margin(plot, what, *aim / 100.0)))
            .on_hover_text("It is read off the line between two values. Sweep closer to be surer.");
        if ui.button("Sweep closer").on_hover_text(format!("From {low} to {high}")).clicked() {
            next = Some(values::between(what, low, high));
        }
        let button = ui.button(format!("Use {value}"));
        if button.on_hover_text(format!("Sets {what} in the scene")).clicked()
            && let Some(edit) = studio.scene().and_then(|scene| edit_that_sets(scene, what, value))
        {
            setup::edit_scene(studio, edit);
        }
    });
    next.map(|values| (what.clone(), values))
}

/// ` (51 to 57)`: where the ends of the intervals meet the aim, if both do.
fn margin(plot: &Plot, what: &str, aim: f64) -> String {
    let meeting = |end: usize| {
        let points = plot.curve(|estimate| Some(estimate.interval?[end]))?;
        Some(values::tidy(what, values::crossing(&points, aim)?.0))
    };
    let ends = meeting(0).zip(meeting(1));
    ends.map(|(a, b)| format!(" ({} to {})", a.min(b), a.max(b))).unwrap_or_default()
}

fn edit_that_sets(scene: &Scene, what: &str, value: f64) -> Option<SceneEdit> {
    let setting = Setting::named(scene, what).ok()?;
    let mut scene = scene.clone();
    setting.set(&mut scene, &number(value)).ok()?;
    Some(match setting.owner(&scene) {
        Some(thing) => SceneEdit::SetAgent(thing.clone(), scene.agent(&thing)?.clone().into()),
        None => SceneEdit::SetSettings(scene.into()),
    })
}
