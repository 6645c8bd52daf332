//! Turns a command's words into the values of a script's parameters, or of a tree's arguments.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::syntax::{Command, Piece, Word};
use super::term::{Term, number};
use super::types::Scope;
use crate::tree::{FileId, FileKind, Json, Param, Type};

/// A script or a tree that commands run.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub file: FileId,
    /// None for a script that does not list them.
    pub params: Option<Vec<Param>>,
    /// It may walk or talk, which the player cannot while he is held.
    pub frees_talkers: bool,
}

/// By [`Command::action_name`]. Any other command goes to the game.
pub type Actions = HashMap<String, Action>;

/// What one command runs, and with what.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Call {
    #[serde(skip)]
    pub file: FileId,
    /// The id of the node in the player's tree that runs it. Commands that give the same parameters share one.
    pub node: String,
    /// By the parameters' names, in alphabetical order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<(String, Term)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub frees_talkers: bool,
}

impl Command {
    /// `give`, or `run quests/pay`. None if that is worked out.
    pub fn action_name(&self) -> Option<String> {
        Some(match self.name()? {
            "run" => format!("run {}", self.words.get(1)?.text()?),
            name => name.to_owned(),
        })
    }

    /// Each argument, with the name of its parameter.
    pub fn arguments<'a>(&'a self, action: &'a Action) -> Result<Vec<(&'a str, &'a Word)>, String> {
        let words = &self.words[if action.file.kind == FileKind::Tree { 2 } else { 1 }..];
        let is_named = |name: &str| words.iter().any(|word| word.name.as_deref() == Some(name));
        let params = action.params.iter().flatten().map(|param| param.name.as_str());
        let mut unnamed = params.clone().filter(|name| !is_named(name));
        let mut arguments = Vec::<(&str, &Word)>::new();
        for word in words {
            let Some(name) = word.name.as_deref().or_else(|| unnamed.next()) else {
                let file = &action.file.name;
                return Err(match Vec::from_iter(params).join(", ") {
                    list if list.is_empty() => {
                        format!("\"{file}\" lists no parameters; write NAME=VALUE")
                    }
                    list => format!(
                        "\"{file}\" takes only {list}; put a text with spaces in quotation marks"
                    ),
                });
            };
            if arguments.iter().any(|(other, _)| *other == name) {
                return Err(format!("\"{name}\" is given twice"));
            }
            arguments.push((name, word));
        }
        Ok(arguments)
    }
}

/// The pieces as one text.
pub fn joined(scope: &Scope, pieces: &[Piece]) -> Result<Term, String> {
    let term = |piece: &Piece| match piece {
        Piece::Text(text) => Ok(Term::Constant(text.as_str().into())),
        Piece::Value(value) => scope.term(value, None),
    };
    match pieces {
        [only @ Piece::Text(_)] => term(only),
        _ => Ok(Term::Operation("join", pieces.iter().map(term).collect::<Result<_, _>>()?)),
    }
}

/// A word is a number or a truth value wherever its parameter would take one.
fn plain_value(text: &str, word: &Word, of: &Type) -> Json {
    let value = match text {
        "true" | "false" => Some(Json::from(text == "true")),
        _ => text.parse().ok().filter(|value: &f64| value.is_finite()).map(number),
    };
    let is_meant = |value: &Json| of.refuses(value).is_none() && !(word.is_quoted && of.is_any());
    value.filter(is_meant).unwrap_or_else(|| text.into())
}

pub fn call(scope: &Scope, command: &Command, action: &Action) -> Result<Call, String> {
    let mut values = BTreeMap::new();
    for (name, word) in command.arguments(action)? {
        let param = action.params.iter().flatten().find(|param| param.name == name);
        let of = param.map_or(&Type::Any, |param| &param.of);
        let value = match (word.text(), &word.pieces[..]) {
            (Some(text), _) => Term::Constant(plain_value(text, word, of)),
            (_, [Piece::Value(value)]) if !word.is_quoted => scope.term(value, None)?,
            (_, pieces) => joined(scope, pieces)?,
        };
        values.insert(name.to_owned(), value);
    }
    let mut node = command.action_name().unwrap_or_default();
    for name in values.keys() {
        node = format!("{node} {name}");
    }
    Ok(Call {
        file: action.file.clone(),
        node,
        values: Vec::from_iter(values),
        frees_talkers: action.frees_talkers,
    })
}
