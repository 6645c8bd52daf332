//! A script's syntax tree with its names resolved.

mod expressions;
mod origins;
mod parse;
mod statements;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub use origins::MOST_FOLLOWED;

use super::stdlib::STRING_FUNCTIONS;

/// A place in [`Syntax::nodes`].
pub type Id = usize;

/// Stands in a text for a part that is worked out while the script runs.
pub const UNKNOWN_PART: &str = "…";

pub enum Expr {
    Nil,
    Boolean(bool),
    /// As it is written.
    Number(String),
    /// With its escapes read.
    Text(String),
    Global(String),
    /// A place in [`Syntax::locals`].
    Local(usize),
    /// An object and a key.
    Field(Id, Id),
    Call(Id, Vec<Id>),
    /// `written` is the source of the arguments.
    Method {
        object: Id,
        name: String,
        arguments: Vec<Id>,
        written: String,
    },
    Unary(String, Id),
    Binary(String, Id, Id),
    /// Each value with its key, unless it is an item of the list.
    Table(Vec<(Option<Id>, Id)>),
    /// A place in [`Syntax::functions`].
    Function(usize),
    Unknown,
}

pub struct SyntaxNode {
    pub expr: Expr,
    pub line: u32,
    /// It stands on the left of an assignment.
    pub is_target: bool,
    /// The innermost function that it stands in, as a place in [`Syntax::functions`].
    pub function: usize,
}

/// How a text is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    /// As a string.
    Quoted,
    /// As in `bb.gold`. The span takes in the dot.
    Dotted,
    /// As in `{ gold = 1 }`, or in a function's heading.
    Bare,
}

/// Where an [`Expr::Text`] stands.
pub struct Literal {
    pub id: Id,
    /// Bytes of the source.
    pub span: Range<usize>,
    pub spelling: Spelling,
}

pub struct Local {
    pub name: String,
    pub is_parameter: bool,
    /// How many functions stand round its declaration.
    depth: usize,
}

impl Local {
    pub fn is_at_top_level(&self) -> bool {
        self.depth <= 1
    }
}

#[derive(Default)]
pub struct Function {
    pub line: u32,
    /// The locals of outer functions that it or a function inside it uses.
    pub upvalues: BTreeSet<usize>,
    /// The globals that it or a function inside it uses.
    pub globals: BTreeSet<String>,
    pub parameters: Vec<usize>,
    has_varargs: bool,
    /// The first value of each `return`.
    pub results: Vec<Id>,
}

#[derive(Default)]
pub struct Syntax {
    /// The text compiles. If it does not, the tree is empty.
    pub is_parsed: bool,
    pub is_expression: bool,
    /// Every expression, each after its parts.
    pub nodes: Vec<SyntaxNode>,
    pub locals: Vec<Local>,
    /// The first is the top level.
    pub functions: Vec<Function>,
    /// Each target with its value.
    pub assignments: Vec<(Id, Id)>,
    pub literals: Vec<Literal>,
    /// Each parameter of the script's own functions, as a place in `locals`, with an argument that it is given.
    pub passed: Vec<(usize, Id)>,
    /// The values that are returned, or handed to a loop's iterator.
    pub handed_on: Vec<Id>,
    /// Each call that ends a list of values, with the expression that stands for its further results.
    pub further_results: Vec<(Id, Id)>,
    /// The lines that begin with the bracket of a call from the line before.
    pub late_brackets: Vec<u32>,
    /// The lines on which a function that takes `...` uses an `arg` from outside it.
    pub outer_args: Vec<u32>,
    /// What each variable or field is ever given, by its [`place`](Self::place).
    values: HashMap<String, Vec<Id>>,
}

impl Syntax {
    pub fn expr(&self, id: Id) -> &Expr {
        &self.nodes[id].expr
    }

    pub fn ids(&self) -> Range<Id> {
        0..self.nodes.len()
    }

    /// What the top level returns first.
    pub fn result(&self) -> Option<Id> {
        self.functions.first()?.results.first().copied()
    }

    /// The text, if the expression is one as it stands.
    pub fn text(&self, id: Id) -> Option<&str> {
        match self.expr(id) {
            Expr::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The name of a global or of a local.
    pub fn variable(&self, id: Id) -> Option<&str> {
        match self.expr(id) {
            Expr::Global(name) => Some(name),
            Expr::Local(local) => Some(&self.locals[*local].name),
            _ => None,
        }
    }

    /// The name of a global, also where it is written as a field of `_G` or `_ENV`.
    pub fn global(&self, id: Id) -> Option<&str> {
        match self.expr(id) {
            Expr::Global(name) => Some(name),
            Expr::Field(object, key) if matches!(self.variable(*object), Some("_G" | "_ENV")) => {
                self.text(*key)
            }
            _ => None,
        }
    }

    /// What a call is plainly of, such as `print` or `math.floor`. `text:rep(2)` is of `string.rep`.
    pub fn function_called(&self, call: Id) -> Option<String> {
        match self.expr(call) {
            Expr::Method { name, .. } if STRING_FUNCTIONS.contains(&name.as_str()) => {
                Some(format!("string.{name}"))
            }
            Expr::Call(callee, _) => match (self.global(*callee), self.expr(*callee)) {
                (Some(name), _) => Some(name.to_owned()),
                (None, Expr::Field(library, key)) => {
                    Some(format!("{}.{}", self.global(*library)?, self.text(*key)?))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The values that a table's constructor gives this key, or with none any key.
    pub fn fields_of(&self, table: Id, name: Option<&str>) -> Vec<Id> {
        let Expr::Table(fields) = self.expr(table) else { return Vec::new() };
        let fits = |key: &Option<Id>| name.is_none() || key.and_then(|key| self.text(key)) == name;
        fields.iter().filter(|(key, _)| fits(key)).map(|(_, value)| *value).collect()
    }
}
