//! `bundle.lua` and `pleach.lua`.

use std::fmt::Write;

use serde_json::{Map, json};

use crate::analysis::write::{field, literal, quote};
use crate::project::runtime_modules;
use crate::runtime::KIT_MODULES;
use crate::tree::{Field, Json, Kind};

/// Lua limits how deep one expression nests and how many constants one function holds, so a table
/// past these sizes is built in steps.
const DEEPEST: usize = 3;
const MOST_VALUES: usize = 300;
const STATEMENTS_A_FUNCTION: usize = 100;

/// The runtime's modules as one file, which needs nothing else. Defold takes each call of `require` for a file that
/// it must find, so the modules reach each other by another name.
pub fn runtime() -> String {
    let mut text = format!(
        "-- Pleach {}: runs an exported bundle on Lua 5.1 to 5.4 and LuaJIT. MIT OR Apache-2.0.\n\
         -- Written by `pleach export --lua`; an export overwrites it.\n\n\
         local modules, loaded = {{}}, {{}}\n\n\
         local function module_named(name)\n  loaded[name] = loaded[name] or modules[name]()\n  return loaded[name]\nend\n",
        env!("CARGO_PKG_VERSION")
    );
    let kit =
        KIT_MODULES.iter().map(|&(name, source)| (name.to_owned(), source.replace("\r\n", "\n")));
    for (name, source) in runtime_modules().chain(kit).chain([("kinds".to_owned(), kinds())]) {
        let _ = write!(text, "\n{} = function()\n{source}end\n", field("modules", &name));
    }
    (text + "\nreturn require(\"pleach\")\n").replace("require(\"", "module_named(\"")
}

/// The module that holds the table of kinds, each with its file of `kinds/`.
fn kinds() -> String {
    let row = |kind: &Kind| {
        let spec = kind.spec();
        let modes = spec.presets.iter().map(|preset| json!(preset.mode));
        let untils = spec.untils.iter().map(|(until, _)| json!(until));
        let choices = [("mode", Vec::from_iter(modes)), ("until", untils.collect())]
            .into_iter()
            .filter_map(|(field, words)| {
                let words: Map<_, _> = words
                    .iter()
                    .filter_map(|word| Some((word.as_str()?.to_owned(), json!(true))))
                    .collect();
                (!words.is_empty()).then_some((field, words))
            });
        format!(
            "  [{}] = {{ rule = require({}), children = {}, amount = {}, choices = {} }},\n",
            quote(spec.word),
            quote(&format!("kinds/{}", spec.word)),
            quote(&format!("{:?}", kind.arity()).to_lowercase()),
            literal(&json!(kind.amount().map(Field::word))),
            literal(&choices.collect()),
        )
    };
    format!("return {{\n{}}}\n", String::from_iter(Kind::ALL.iter().map(row)))
}

/// A chunk that returns this data.
pub fn bundle(data: &Json) -> String {
    let mut steps = Steps::default();
    let whole = steps.expression(data);
    let mut text = "-- Written by `pleach export --lua`; an export overwrites it.\nlocal part, build = {}, nil\n".to_owned();
    for statements in steps.statements.chunks(STATEMENTS_A_FUNCTION) {
        let _ = write!(text, "function build()\n{}\nend\nbuild()\n", statements.join("\n"));
    }
    // The word stands only in strings, where Defold would take it for a call too. 101 is the letter e.
    (text + &format!("return {whole}\n")).replace("require", "requir\\101")
}

#[derive(Default)]
struct Steps {
    statements: Vec<String>,
    parts: usize,
}

/// Whether `data` has room in `depth` levels and `room` values.
fn fits(data: &Json, depth: usize, room: &mut usize) -> bool {
    let has_room = room.checked_sub(1).map(|left| *room = left).is_some();
    has_room
        && match data {
            Json::Array(items) => depth > 0 && items.iter().all(|item| fits(item, depth - 1, room)),
            Json::Object(fields) => {
                depth > 0 && fields.values().all(|item| fits(item, depth - 1, room))
            }
            _ => true,
        }
}

impl Steps {
    fn expression(&mut self, data: &Json) -> String {
        let items: Vec<(String, &Json)> = match data {
            _ if fits(data, DEEPEST, &mut { MOST_VALUES }) => return literal(data),
            Json::Object(fields) => fields.iter().map(|(key, item)| (quote(key), item)).collect(),
            list => list
                .as_array()
                .into_iter()
                .flatten()
                .zip(1..)
                .map(|(item, index)| (index.to_string(), item))
                .collect(),
        };
        self.parts += 1;
        let name = format!("part[{}]", self.parts);
        self.statements.push(format!("  {name} = {{}}"));
        for (key, item) in items {
            let value = self.expression(item);
            self.statements.push(format!("  {name}[{key}] = {value}"));
        }
        name
    }
}
