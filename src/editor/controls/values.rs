//! The widget that suits each declared type.

use std::collections::BTreeMap;

use eframe::egui::{self, AtomExt, Response, Ui};
use egui_phosphor::regular as icon;

use crate::analysis::write::literal;
use crate::editor::command::Command;
use crate::editor::controls::{conversation, rows};
use crate::editor::form::{adder, adder_from, choice, complain, pick, row, suggest, typed};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::{described, focus_next, icon_button};
use crate::tree::{Json, Line, Param, Type, Value, json};

/// Rows shown for one list or table.
const MOST_PARTS: usize = 100;

/// What typed text means for a value of this type. Empty means "not set".
fn parse(of: &Type, text: &str) -> Option<Json> {
    match of {
        _ if text.is_empty() => Some(Json::Null),
        Type::Number => {
            text.trim().replace(',', ".").parse().ok().map(json::number).filter(Json::is_number)
        }
        Type::Time => parse(&Type::Number, text)
            .or(Some(text.into()))
            .filter(|time| of.refuses(time).is_none()),
        Type::Table => json::parse(text).ok(),
        Type::Target if is_point(text) => json::parse(&format!("[{text}]")).ok(),
        Type::Target | Type::Route if text.starts_with(['[', '{']) => json::parse(text).ok(),
        Type::Any | Type::Lines | Type::Unknown(_) if text.starts_with(['[', '{']) => {
            json::parse(text).ok()
        }
        Type::Any | Type::Unknown(_) => json::parse(text).ok().or_else(|| Some(text.into())),
        _ => Some(text.into()),
    }
}

/// `3, 4.5`.
fn is_point(text: &str) -> bool {
    text.split_once(',')
        .is_some_and(|(x, y)| [x, y].iter().all(|side| side.trim().parse::<f64>().is_ok()))
}

/// The text that [`parse`] reads back as `data`.
fn shown(of: &Type, data: &Json) -> String {
    match data {
        Json::Null => String::new(),
        Json::String(text) if parse(of, text).as_ref() == Some(data) => text.clone(),
        other => other.to_string(),
    }
}

/// Edits plain data; null means "not set", and then the default shows as a hint.
pub fn plain(ui: &mut Ui, studio: &Studio, param: &Param, data: &mut Json) -> Response {
    if !param.choices.is_empty() || param.of == Type::Boolean {
        let options = if param.choices.is_empty() {
            vec![true.into(), false.into()]
        } else {
            param.choices.clone()
        };
        let words = |option: &Json| shown(&param.of, option);
        let unset = if param.default.is_null() {
            "not set".to_owned()
        } else {
            format!("{} (default)", words(&param.default))
        };
        let options: Vec<_> = [(Json::Null, unset)]
            .into_iter()
            .chain(
                options
                    .into_iter()
                    .filter(|option| *option != param.default || option == data)
                    .map(|option| (option.clone(), words(&option))),
            )
            .collect();
        return choice(
            ui,
            data,
            &options
                .iter()
                .map(|(option, words)| (option.clone(), words.as_str()))
                .collect::<Vec<_>>(),
        );
    }
    if param.of == Type::Dialogue {
        let mut title = data.as_str().unwrap_or_default().to_owned();
        conversation::button(
            ui,
            studio,
            &mut title,
            studio.trees.current.as_deref().unwrap_or("talk"),
            "",
        );
        if !title.is_empty() {
            *data = title.into();
        }
    }
    let is_listed = matches!(
        param.of,
        Type::Target
            | Type::Place
            | Type::Agent
            | Type::Agents
            | Type::Route
            | Type::Event
            | Type::Key
            | Type::Shared
            | Type::Thing
            | Type::Item
            | Type::Subject
            | Type::Quest
            | Type::Dialogue
    );
    let names = || studio.names(&param.of);
    if let Some(name) = is_listed.then(|| pick(ui, &param.name, names)).flatten() {
        *data = name.into();
    }
    let hint = match (param.min, param.max) {
        _ if !param.default.is_null() => shown(&param.of, &param.default),
        (Some(min), Some(max)) => format!("{min}–{max}"),
        _ => param.of.word().to_owned(),
    };
    if let (Some(min), Some(max)) = (param.min, param.max)
        && param.of == Type::Number
        && ui.available_width() > 110.0
    {
        let mut number = data.as_f64().or(param.default.as_f64()).unwrap_or(min);
        ui.spacing_mut().slider_width = ui.available_width() - 56.0;
        let slider = egui::Slider::new(&mut number, min..=max)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        let slider = ui.add(slider.max_decimals(2));
        slider.widget_info(|| {
            egui::WidgetInfo::slider(true, number, format!("{} slider", param.name))
        });
        if slider.changed() {
            *data = json::number(number);
        }
    }
    let (response, parsed) =
        typed(ui, shown(&param.of, data), &hint, |text| parse(&param.of, text));
    *data = parsed.unwrap_or_else(|| data.take());
    let typed = data.as_str().unwrap_or_default();
    if let Some(name) = is_listed.then(|| suggest(ui, &response, typed, names)).flatten() {
        *data = name.into();
    }
    response
}

/// A row for the only texts that a declaration takes, with commas between them.
pub fn choices(ui: &mut Ui, of: &Type, choices: &mut Vec<Json>) {
    if !matches!(of, Type::String | Type::Any) && choices.is_empty() {
        return;
    }
    let written = Vec::from_iter(choices.iter().map(|choice| shown(of, choice))).join(", ");
    let read = |text: &str| {
        let parts = text.split(',').map(str::trim).filter(|part| !part.is_empty());
        parts.map(|part| parse(of, part)).collect()
    };
    row(ui, "Choices", "The only values that it takes, with commas between them", |ui| {
        let (response, parsed) = typed(ui, written, "any", read);
        *choices = parsed.unwrap_or_else(|| std::mem::take(choices));
        response
    });
}

/// A row for a value that may also be worked out.
pub fn value(ui: &mut Ui, studio: &Studio, label: &str, param: &Param, value: &mut Option<Value>) {
    if param.of == Type::Lines && label == "lines" && !matches!(value, Some(Value::Expr(_))) {
        return script_row(ui, studio, label, param, value);
    }
    if let Some(Value::Expr(lua)) = value {
        if !rows::value(ui, studio, label, param, lua) {
            *value = json::parse(lua).ok().map(Value::Plain);
        }
        return;
    }
    row(ui, label, &param.help, |ui| {
        let standing = value.as_ref().and_then(Value::as_plain).unwrap_or(&param.default);
        if let Some(lua) = rows::value_menu(ui, studio, label, &param.of, standing) {
            *value = Some(Value::Expr(lua));
            return ui.response();
        }
        let mut data = value.as_ref().and_then(Value::as_plain).cloned().unwrap_or_default();
        let response = plain(ui, studio, param, &mut data);
        *value = (!data.is_null()).then(|| Value::try_from(data).ok()).flatten();
        response
    });
    if matches!(value, Some(Value::Expr(_))) {
        return;
    }
    let mut data = value.as_ref().and_then(Value::as_plain).cloned().unwrap_or_default();
    let outside = data.as_f64().filter(|number| {
        param.min.is_some_and(|min| *number < min) || param.max.is_some_and(|max| *number > max)
    });
    let bounds = [("at least", param.min), ("at most", param.max)]
        .into_iter()
        .filter_map(|(words, bound)| Some(format!("{words} {}", bound?)));
    complain(
        ui,
        outside.map(|_| format!("It must be {}.", bounds.collect::<Vec<_>>().join(" and "))),
    );
    parts(ui, studio, label, &param.of, &mut data);
    *value = (!data.is_null()).then(|| Value::try_from(data).ok()).flatten();
}

/// A dialogue's lines are written in the Detail pane, where each has its speaker and keeps its id.
fn script_row(ui: &mut Ui, studio: &Studio, label: &str, param: &Param, value: &mut Option<Value>) {
    let data = value.as_ref().and_then(Value::as_plain).cloned().unwrap_or_default();
    row(ui, label, &param.help, |ui| {
        if described(ui.selectable_label(false, icon::FUNCTION), &format!("Write {label} in Lua"))
            .clicked()
        {
            *value = Some(Value::Expr(literal(&data)));
        }
        let words = Line::all_in(&data)
            .first()
            .map_or("Write them…".to_owned(), |line| format!("“{}”", line.text));
        let button =
            ui.add(egui::Button::new((icon::PENCIL_SIMPLE, words.atom_shrink(true))).truncate());
        if button.clicked() {
            studio.request(Request::Run(Command::ShowDetail));
        }
        button
    });
}

/// Under a value that is a list or a table: a row for each thing in it.
pub fn parts(ui: &mut Ui, studio: &Studio, label: &str, of: &Type, data: &mut Json) {
    if !(data.is_array()
        || data.is_object()
        || (matches!(of, Type::Table | Type::Lines) && data.is_null()))
        || matches!(of, Type::Target)
    {
        return;
    }
    ui.indent(label, |ui| {
        let inner = Param {
            name: label.to_owned(),
            of: if *of == Type::Route { Type::Target } else { Type::Any },
            ..Param::default()
        };
        let mut count = 0;
        let mut part = |ui: &mut Ui, name: Option<&str>, item: &mut Json| {
            count += 1;
            let name = name.map_or(format!("{label} {count}"), str::to_owned);
            count > MOST_PARTS || removable(ui, studio, &name, &inner, item)
        };
        match data {
            Json::Array(items) => items.retain_mut(|item| part(ui, None, item)),
            Json::Object(fields) => fields.retain(|name, item| part(ui, Some(name), item)),
            _ => {}
        }
        let is_empty = count == 0;
        if (is_empty || data.is_array())
            && described(
                ui.small_button(format!("{} item", icon::PLUS)),
                &format!("Add an item to {label}"),
            )
            .clicked()
        {
            *data =
                data.as_array().into_iter().flatten().cloned().chain([Json::from("")]).collect();
            focus_next(ui.ctx(), format!("{label} {}", count + 1).as_str());
        } else if let Some(name) =
            (is_empty || data.is_object()).then(|| adder(ui, "field")).flatten()
        {
            let mut fields = data.as_object().cloned().unwrap_or_default();
            fields.entry(name).or_insert("".into());
            *data = fields.into();
        }
    });
}

/// A row with a button that removes it. False if that was pressed.
fn removable(ui: &mut Ui, studio: &Studio, label: &str, param: &Param, data: &mut Json) -> bool {
    let mut kept = true;
    row(ui, label, &param.help, |ui| {
        kept = !icon_button(ui, icon::X, &format!("Remove {label}")).clicked();
        // An empty field is an empty text here, since a list cannot hold "not set".
        let mut shown = Some(data.clone()).filter(|data| *data != "").unwrap_or_default();
        let response = plain(ui, studio, param, &mut shown);
        if response.changed() || !shown.is_null() {
            *data = if shown.is_null() { "".into() } else { shown };
        }
        response
    });
    parts(ui, studio, label, &param.of, data);
    kept
}

/// Plain values by name: a row for each that is declared, and for any other that is set.
/// With `what`, others can be added.
pub fn named(
    ui: &mut Ui,
    studio: &Studio,
    declared: &[Param],
    values: &mut BTreeMap<String, Json>,
    what: Option<&str>,
) {
    for param in declared {
        let before = values.get(&param.name).cloned().unwrap_or_default();
        let mut data = before.clone();
        row(ui, &param.name, &param.help, |ui| plain(ui, studio, param, &mut data));
        parts(ui, studio, &param.name, &param.of, &mut data);
        if data != before {
            values.remove(&param.name);
            if !data.is_null() {
                values.insert(param.name.clone(), data);
            }
        }
    }
    values.retain(|name, data| {
        declared.iter().any(|param| param.name == *name)
            || removable(ui, studio, name, &Param::default(), data)
    });
    if let Some(name) = what.and_then(|what| adder_from(ui, what, || studio.names(&Type::Key))) {
        values.entry(name).or_insert(0.into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_a_field_shows_reads_back_as_the_same_value() {
        for data in [
            json!("3"),
            json!(3),
            json!("true"),
            json!("[x"),
            json!("a \"b\""),
            json!(["a", 1.5]),
            json!(null),
        ] {
            assert_eq!(parse(&Type::Any, &shown(&Type::Any, &data)), Some(data));
        }
    }
}
