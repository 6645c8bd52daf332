//! Turns a text into a [`Syntax`], by way of full_moon's tree.

use full_moon::LuaVersion;
use full_moon::tokenizer::TokenReference;

use super::expressions::{line_of, word};
use super::origins::{DEEPEST, MOST_FOLLOWED};
use super::{Expr, Function, Id, Local, Syntax, SyntaxNode};
use crate::analysis::LuaText;
use crate::analysis::lexer::{Class, tokens};

/// The parser's calls are large, and Lua lets a text nest 200 deep.
const PARSER_STACK: usize = 128 << 20;
const STACK_PER_BYTE: usize = 64 << 10;
/// For each expression of a script, how many may be followed to find the functions that it calls.
const FOLLOWED_PER_NODE: usize = 4;

impl Syntax {
    /// An expression's value is the [`result`](Self::result).
    pub fn parse(lua: LuaText) -> Self {
        let prefix = if lua.is_expression() { "return " } else { "" };
        let source = format!("{prefix}{}", lua.as_str());
        // full_moon sets no limit to nesting, and panics at some mistakes. So it only sees what Lua accepts.
        if !compiles(&source) {
            return Self::default();
        }
        // A short text cannot nest deeply, and is spared the cost of a new stack.
        let needed = (source.len() + 8).saturating_mul(STACK_PER_BYTE).min(PARSER_STACK / 2);
        stacker::maybe_grow(needed, 2 * needed, || {
            let parsed = full_moon::parse_fallible(&for_parser(&source), LuaVersion::lua54());
            let mut builder = SyntaxBuilder { prefix_bytes: prefix.len(), ..Default::default() };
            builder.syntax.is_parsed = parsed.errors().is_empty();
            builder.syntax.is_expression = lua.is_expression();
            builder.syntax.functions.push(Function { has_varargs: true, ..Function::default() });
            builder.open.push(0);
            builder.block(parsed.ast().nodes());
            builder.pass_arguments();
            builder.insert_items();
            builder.syntax
        })
    }
}

fn compiles(source: &str) -> bool {
    thread_local! {
        static LUA: mlua::Result<mlua::Lua> = mlua::Lua::new_with(mlua::StdLib::NONE, Default::default());
    }
    // Bytecode begins with an escape.
    !source.starts_with('\x1b')
        && LUA.with(|lua| lua.as_ref().is_ok_and(|lua| lua.load(source).into_function().is_ok()))
}

/// The source with spaces for what the parser does not know: empty statements, and a `break` inside a block.
fn for_parser(source: &str) -> String {
    let mut text = source.to_owned();
    if !source.contains(';') && !source.contains("break") {
        return text;
    }
    let code =
        Vec::from_iter(tokens(source).into_iter().filter(|token| token.class != Class::Comment));
    let mut brackets = Vec::new();
    for (at, token) in code.iter().enumerate() {
        match token.text {
            "{" | "function" | "do" | "if" | "repeat" => brackets.push(token.text),
            "}" | "end" | "until" => drop(brackets.pop()),
            "break" => text.replace_range(token.range.clone(), "     "),
            // A semicolon means something only in a table, and between a value and a bracket.
            ";" if brackets.last() != Some(&"{") => {
                let follows_value = code[..at].last().is_some_and(|last| {
                    !["do", "then", "else", "repeat", "break", ";"].contains(&last.text)
                });
                if !(follows_value && code.get(at + 1).is_some_and(|next| next.text == "(")) {
                    text.replace_range(token.range.clone(), " ");
                }
            }
            _ => {}
        }
    }
    text
}

#[derive(Default)]
pub(super) struct SyntaxBuilder {
    pub syntax: Syntax,
    /// The locals that are in scope, innermost last.
    pub scope: Vec<usize>,
    /// The functions that have not ended, innermost last.
    pub open: Vec<usize>,
    /// The length of what was put before the text to parse it.
    pub prefix_bytes: usize,
}

impl SyntaxBuilder {
    pub fn add(&mut self, expr: Expr, line: u32) -> Id {
        let function = self.open.last().copied().unwrap_or(0);
        self.syntax.nodes.push(SyntaxNode { expr, line, is_target: false, function });
        self.syntax.nodes.len() - 1
    }

    pub fn declare(&mut self, name: String, is_parameter: bool) -> usize {
        self.syntax.locals.push(Local { name, is_parameter, depth: self.open.len() });
        self.scope.push(self.syntax.locals.len() - 1);
        self.syntax.locals.len() - 1
    }

    pub fn innermost(&mut self) -> &mut Function {
        &mut self.syntax.functions[self.open[self.open.len() - 1]]
    }

    pub fn assign(&mut self, target: Id, value: Id) {
        self.syntax.nodes[target].is_target = true;
        self.syntax.assignments.push((target, value));
        if let Some(place) = self.syntax.place(target) {
            self.syntax.values.entry(place).or_default().push(value);
        }
    }

    pub fn define(&mut self, name: &TokenReference, value: Id) {
        let local = self.declare(word(name), false);
        let target = self.add(Expr::Local(local), line_of(name));
        self.assign(target, value);
    }

    /// Gives the parameters of the script's own functions what they are called with.
    fn pass_arguments(&mut self) {
        // The runtime calls `trigger` with the event's name.
        let event = self.add(Expr::Global("event".to_owned()), 0);
        self.syntax.nodes[event].is_target = true;
        let syntax = &self.syntax;
        let mut passed = Vec::new();
        for (target, value) in &syntax.assignments {
            if let Expr::Function(function) = syntax.expr(*value)
                && syntax.variable(*target) == Some("trigger")
                && let Some(first) = syntax.functions[*function].parameters.first()
            {
                passed.push((*first, event));
            }
        }
        let mut room = MOST_FOLLOWED + FOLLOWED_PER_NODE * syntax.nodes.len();
        for node in &syntax.nodes {
            let Expr::Call(callee, arguments) = &node.expr else { continue };
            for origin in syntax.origins_within(*callee, DEEPEST, &mut room) {
                if let Expr::Function(function) = syntax.expr(origin) {
                    let parameters = &syntax.functions[*function].parameters;
                    passed.extend(parameters.iter().copied().zip(arguments.iter().copied()));
                }
            }
        }
        for (parameter, value) in &passed {
            self.syntax.values.entry(format!("#{parameter}")).or_default().push(*value);
        }
        self.syntax.passed = passed;
    }

    /// Gives each list what `table.insert` puts into it.
    fn insert_items(&mut self) {
        for id in 0..self.syntax.nodes.len() {
            if let Expr::Call(_, arguments) = self.syntax.expr(id)
                && let [list, .., item] = arguments[..]
                && self.syntax.function_called(id).is_some_and(|name| name == "table.insert")
                && let Some(place) = self.syntax.place_of_items(list)
            {
                self.syntax.values.entry(place).or_default().push(item);
            }
        }
    }
}
