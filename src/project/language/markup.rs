//! Compares the markup of a Yarn line's translation with that of its source, by the kit's own reading of markup.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use mlua::{Function, Lua, Table};

use super::plurals::usual_categories;

/// Bytes. A longer line is not read for its markup, which would take long.
const LONGEST: usize = 8000;

/// What a player gets of a line's markup.
struct Reading {
    names: BTreeSet<String>,
    /// How many brackets are left in the words, since they are part of no sound tag.
    stray: usize,
}

#[derive(Default)]
pub struct MarkupCheck {
    /// Lua is started for the first line that has a bracket.
    render: OnceCell<Option<(Lua, Function)>>,
}

/// The template without the letters that a backslash makes plain.
pub fn without_escaped(template: &str) -> String {
    let mut plain = String::new();
    let mut letters = template.chars();
    while let Some(letter) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else {
            plain.push(letter);
        }
    }
    plain
}

fn start_lua() -> mlua::Result<(Lua, Function)> {
    let lua = Lua::new();
    let markup: Table = lua.load(include_str!("../../../assets/kit/yarn/markup.lua")).eval()?;
    let render = markup.get("render")?;
    Ok((lua, render))
}

/// The first form that a `plural` or an `ordinal` lacks, and that numbers in a game will need.
fn missing_form(template: &str, language: &str) -> Option<String> {
    for tag in template.split('[').skip(1).filter_map(|rest| Some(rest.split_once("/]")?.0)) {
        let name = tag.split_whitespace().next().unwrap_or_default();
        if name != "plural" && name != "ordinal" {
            continue;
        }
        // What stands outside the quotation marks.
        let keys =
            Vec::from_iter(tag.split('"').step_by(2).flat_map(|part| part.split([' ', '='])));
        let mut needed = usual_categories(language, name == "ordinal").into_iter();
        if let Some(form) = needed.find(|form| !keys.contains(form)) {
            return Some(format!("its [{name}] lacks the form \"{form}\", which {language} has"));
        }
    }
    None
}

impl MarkupCheck {
    fn read(&self, template: &str) -> Option<Reading> {
        let (lua, render) = self.render.get_or_init(|| start_lua().ok()).as_ref()?;
        let plural = lua.create_function(|_, ()| Ok("other")).ok()?;
        let (words, spans): (mlua::LuaString, Vec<Table>) =
            render.call((template, lua.create_table().ok()?, plural)).ok()?;
        let stray = words.as_bytes().iter().filter(|byte| b"[]".contains(byte)).count();
        Some(Reading {
            names: spans.iter().filter_map(|span| span.get("name").ok()).collect(),
            stray,
        })
    }

    /// Both are without their escaped letters.
    pub fn fault(&self, source: &str, translation: &str, language: &str) -> Option<String> {
        if translation.len() > LONGEST {
            return Some(format!("it is longer than the limit of {LONGEST} bytes"));
        } else if !source.contains('[') && !translation.contains(['[', ']']) {
            return None;
        }
        let wanted = self.read(source)?;
        let given = self.read(translation)?;
        if given.stray > wanted.stray {
            Some(
                "it has markup that is misspelt or never closed; write a plain bracket as \\["
                    .to_owned(),
            )
        } else if let Some(name) = wanted.names.symmetric_difference(&given.names).next() {
            Some(format!("only one of the two has [{name}]"))
        } else {
            missing_form(translation, language)
        }
    }
}
