//! Turns full_moon's tree into a [`Syntax`].

use full_moon::LuaVersion;
use full_moon::ast::{
    Block, Call, Expression, Field, FunctionArgs, FunctionBody, Index, LastStmt, Parameter, Prefix,
    Stmt, Suffix, TableConstructor, Var,
};
use full_moon::node::Node as _;
use full_moon::tokenizer::{StringLiteralQuoteType, TokenReference, TokenType};

use super::{Expr, Function, Id, Local, Node, Syntax};
use crate::analysis::lexer::{Class, tokens};

/// The parser's calls are large, and Lua lets a text nest 200 deep.
const PARSER_STACK: usize = 128 << 20;

impl Syntax {
    /// Its value is the [`result`](Self::result).
    pub fn of_expression(text: &str) -> Self {
        Self::of(&format!("return {text}"))
    }

    /// `source` is a script that compiles.
    pub fn of(source: &str) -> Self {
        stacker::maybe_grow(PARSER_STACK / 2, PARSER_STACK, || {
            let ast =
                full_moon::parse_fallible(&for_parser(source), LuaVersion::lua54()).into_ast();
            let mut builder = Builder::default();
            builder.syntax.functions.push(Function { has_varargs: true, ..Function::default() });
            builder.open.push(0);
            builder.block(ast.nodes());
            builder.pass_arguments();
            builder.insert_items();
            builder.syntax
        })
    }
}

/// The source with spaces for what the parser does not know: empty statements, and a `break` inside a block.
fn for_parser(source: &str) -> String {
    let mut text = source.to_owned();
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

fn word(token: &TokenReference) -> String {
    token.token().to_string()
}

fn line_of(token: &TokenReference) -> u32 {
    token.token().start_position().line() as u32
}

/// The value of a string. The rarer escapes stay as they are written, less the backslash.
fn text_of(token: &TokenReference) -> String {
    let TokenType::StringLiteral { literal, quote_type, .. } = token.token_type() else {
        return word(token);
    };
    if *quote_type == StringLiteralQuoteType::Brackets {
        return literal.to_string();
    }
    let mut text = String::new();
    let mut letters = literal.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            text.push(letter);
            continue;
        }
        let (radix, most) = if letters.next_if_eq(&'x').is_some() { (16, 2) } else { (10, 3) };
        let digits: String =
            (0..most).map_while(|_| letters.next_if(|digit| digit.is_digit(radix))).collect();
        match u8::from_str_radix(&digits, radix) {
            Ok(byte) => text.push(byte.into()),
            Err(_) => text.extend(letters.next().map(|letter| match letter {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                other => other,
            })),
        }
    }
    text
}

#[derive(Default)]
struct Builder {
    syntax: Syntax,
    /// The locals that are in scope, and the functions that have not ended, innermost last.
    scope: Vec<usize>,
    open: Vec<usize>,
}

impl Builder {
    fn add(&mut self, expr: Expr, line: u32) -> Id {
        self.syntax.nodes.push(Node { expr, line, is_target: false });
        self.syntax.nodes.len() - 1
    }

    fn declare(&mut self, name: String, is_parameter: bool) -> usize {
        self.syntax.locals.push(Local { name, is_parameter, depth: self.open.len() });
        self.scope.push(self.syntax.locals.len() - 1);
        self.syntax.locals.len() - 1
    }

    fn innermost(&mut self) -> &mut Function {
        &mut self.syntax.functions[self.open[self.open.len() - 1]]
    }

    fn give_local(&mut self, local: usize, value: Id) {
        self.syntax.values.entry(format!("#{local}")).or_default().push(value);
    }

    fn assign(&mut self, target: Id, value: Id) {
        self.syntax.nodes[target].is_target = true;
        self.syntax.assignments.push((target, value));
        if let Some(place) = self.syntax.place(target) {
            self.syntax.values.entry(place).or_default().push(value);
        }
    }

    fn define(&mut self, name: &TokenReference, value: Id) {
        let local = self.declare(word(name), false);
        let target = self.add(Expr::Local(local), line_of(name));
        self.assign(target, value);
    }

    /// Gives the parameters of the script's own functions what they are called with.
    fn pass_arguments(&mut self) {
        let mut passed = Vec::new();
        for node in &self.syntax.nodes {
            let Expr::Call(callee, arguments) = &node.expr else { continue };
            for origin in self.syntax.origins(*callee) {
                if let Expr::Function(function) = self.syntax.expr(origin) {
                    let parameters = &self.syntax.functions[*function].parameters;
                    passed.extend(parameters.iter().copied().zip(arguments.iter().copied()));
                }
            }
        }
        // The runtime calls `trigger` with the event's name.
        let event = self.add(Expr::Global("event".to_owned()), 0);
        for (target, value) in &self.syntax.assignments {
            if let Expr::Function(function) = self.syntax.expr(*value)
                && self.syntax.variable(*target) == Some("trigger")
            {
                passed.extend(
                    self.syntax.functions[*function]
                        .parameters
                        .first()
                        .map(|first| (*first, event)),
                );
            }
        }
        for (parameter, value) in passed {
            self.give_local(parameter, value);
        }
    }

    /// Gives each list what `table.insert` puts into it.
    fn insert_items(&mut self) {
        for id in 0..self.syntax.nodes.len() {
            if let Expr::Call(callee, arguments) = self.syntax.expr(id)
                && let [list, .., item] = arguments[..]
                && self.syntax.is_named(*callee, "table.insert")
                && let Some(place) = self.syntax.place_of_items(list)
            {
                self.syntax.values.entry(place).or_default().push(item);
            }
        }
    }

    fn block(&mut self, block: &Block) {
        let outer = self.scope.len();
        self.statements(block);
        self.scope.truncate(outer);
    }

    fn statements(&mut self, block: &Block) {
        for statement in block.stmts() {
            self.statement(statement);
        }
        if let Some(LastStmt::Return(last)) = block.last_stmt() {
            let results = self.list(last.returns());
            self.innermost().results.extend(results.first());
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let outer = self.scope.len();
        match statement {
            Stmt::Assignment(assignment) => {
                let mut values = self.list(assignment.expressions()).into_iter();
                for variable in assignment.variables() {
                    let target = self.variable(variable);
                    let value = values.next().unwrap_or_else(|| self.add(Expr::Unknown, 0));
                    self.assign(target, value);
                }
            }
            Stmt::LocalAssignment(assignment) => {
                let mut values = self.list(assignment.expressions()).into_iter();
                let rest =
                    if assignment.expressions().is_empty() { Expr::Nil } else { Expr::Unknown };
                let rest = self.add(rest, 0);
                for name in assignment.names() {
                    self.define(name, values.next().unwrap_or(rest));
                }
                return;
            }
            Stmt::LocalFunction(function) => {
                self.declare(word(function.name()), false);
                let target = self.name(function.name());
                let value = self.function(function.body(), false);
                return self.assign(target, value);
            }
            Stmt::FunctionDeclaration(function) => {
                let method = function.name().method_name();
                let mut names = function.name().names().iter().chain(method);
                let Some(first) = names.next() else { return };
                let mut target = self.name(first);
                for name in names {
                    target = self.field(target, name);
                }
                let value = self.function(function.body(), method.is_some());
                self.assign(target, value);
            }
            Stmt::FunctionCall(call) => _ = self.chain(call.prefix(), call.suffixes()),
            Stmt::Do(inner) => self.block(inner.block()),
            Stmt::While(repeated) => {
                self.expression(repeated.condition());
                self.block(repeated.block());
            }
            Stmt::Repeat(repeated) => {
                self.statements(repeated.block());
                self.expression(repeated.until());
            }
            Stmt::If(branch) => {
                self.expression(branch.condition());
                self.block(branch.block());
                for other in branch.else_if().into_iter().flatten() {
                    self.expression(other.condition());
                    self.block(other.block());
                }
                if let Some(last) = branch.else_block() {
                    self.block(last);
                }
            }
            Stmt::NumericFor(repeated) => {
                let mut value = self.expression(repeated.start());
                self.expression(repeated.end());
                if let Some(step) = repeated.step() {
                    let step = self.expression(step);
                    value = self.add(
                        Expr::Binary("+".to_owned(), value, step),
                        self.syntax.nodes[step].line,
                    );
                }
                self.define(repeated.index_variable(), value);
                self.block(repeated.block());
            }
            Stmt::GenericFor(repeated) => {
                let iterator = self.list(repeated.expressions()).first().copied();
                let unknown = self.add(Expr::Unknown, 0);
                let values =
                    iterator.map_or([unknown; 2], |iterator| self.loop_values(iterator, unknown));
                for (index, name) in repeated.names().iter().enumerate() {
                    self.define(name, values.get(index).copied().unwrap_or(unknown));
                }
                self.block(repeated.block());
            }
            _ => {}
        }
        self.scope.truncate(outer);
    }

    /// What a loop gives its first two variables.
    fn loop_values(&mut self, iterator: Id, unknown: Id) -> [Id; 2] {
        match self.syntax.expr(iterator) {
            Expr::Call(callee, arguments)
                if matches!(self.syntax.variable(*callee), Some("pairs" | "ipairs"))
                    && !arguments.is_empty() =>
            {
                [unknown, self.add(Expr::Field(arguments[0], unknown), 0)]
            }
            _ => [iterator, iterator],
        }
    }

    fn function(&mut self, body: &FunctionBody, is_method: bool) -> Id {
        let line = line_of(body.parameters_parentheses().tokens().0);
        let outer = self.scope.len();
        let function = self.syntax.functions.len();
        self.syntax.functions.push(Function { line, ..Function::default() });
        self.open.push(function);
        if is_method {
            let own = self.declare("self".to_owned(), true);
            self.innermost().parameters.push(own);
        }
        for parameter in body.parameters() {
            match parameter {
                Parameter::Name(name) => {
                    let local = self.declare(word(name), true);
                    self.innermost().parameters.push(local);
                }
                _ => self.innermost().has_varargs = true,
            }
        }
        self.block(body.block());
        self.open.pop();
        self.scope.truncate(outer);
        self.add(Expr::Function(function), line)
    }

    fn list<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Id> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn expression(&mut self, expression: &Expression) -> Id {
        // A long row of operators is as deep as it is long.
        stacker::maybe_grow(1 << 20, 16 << 20, || match expression {
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let left = self.expression(lhs);
                let right = self.expression(rhs);
                self.add(Expr::Binary(word(binop.token()), left, right), line_of(binop.token()))
            }
            Expression::UnaryOperator { unop, expression } => {
                let operand = self.expression(expression);
                self.add(Expr::Unary(word(unop.token()), operand), line_of(unop.token()))
            }
            Expression::Parentheses { expression, .. } => self.expression(expression),
            Expression::Function(function) => self.function(function.body(), false),
            Expression::FunctionCall(call) => self.chain(call.prefix(), call.suffixes()),
            Expression::TableConstructor(table) => self.table(table),
            Expression::Number(number) => self.add(Expr::Number(word(number)), line_of(number)),
            Expression::String(text) => self.text(text),
            Expression::Symbol(symbol) => {
                let expr = match word(symbol).as_str() {
                    "nil" => Expr::Nil,
                    "true" | "false" => Expr::Boolean,
                    _ => Expr::Unknown,
                };
                self.add(expr, line_of(symbol))
            }
            Expression::Var(variable) => self.variable(variable),
            _ => self.add(Expr::Unknown, 0),
        })
    }

    /// A string, or a name that serves as a key.
    fn text(&mut self, token: &TokenReference) -> Id {
        self.add(Expr::Text(text_of(token)), line_of(token))
    }

    fn table(&mut self, table: &TableConstructor) -> Id {
        let mut fields = Vec::new();
        for field in table.fields() {
            fields.push(match field {
                Field::ExpressionKey { key, value, .. } => {
                    (Some(self.expression(key)), self.expression(value))
                }
                Field::NameKey { key, value, .. } => (Some(self.text(key)), self.expression(value)),
                Field::NoKey(value) => (None, self.expression(value)),
                _ => continue,
            });
        }
        self.add(Expr::Table(fields), line_of(table.braces().tokens().0))
    }

    fn variable(&mut self, variable: &Var) -> Id {
        match variable {
            Var::Name(name) => self.name(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.add(Expr::Unknown, 0),
        }
    }

    fn name(&mut self, token: &TokenReference) -> Id {
        let name = word(token);
        let local =
            self.scope.iter().rev().copied().find(|local| self.syntax.locals[*local].name == name);
        let depth = local.map_or(0, |local| self.syntax.locals[local].depth);
        for inner in &self.open[depth..] {
            let function = &mut self.syntax.functions[*inner];
            match local {
                Some(local) => function.upvalues.insert(local),
                None => function.globals.insert(name.clone()),
            };
            if name == "arg" && function.has_varargs && *inner > 0 {
                self.syntax.outer_args.push(line_of(token));
            }
        }
        self.add(local.map_or(Expr::Global(name), Expr::Local), line_of(token))
    }

    fn field(&mut self, object: Id, name: &TokenReference) -> Id {
        let key = self.text(name);
        self.add(Expr::Field(object, key), line_of(name))
    }

    /// Something like `a.b[c]:d(e)`.
    fn chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) -> Id {
        let mut value = match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(expression) => self.expression(expression),
            _ => self.add(Expr::Unknown, 0),
        };
        let mut end = prefix.end_position();
        for suffix in suffixes {
            let line = end.map_or(0, |end| end.line() as u32);
            value = match suffix {
                Suffix::Index(Index::Dot { name, .. }) => self.field(value, name),
                Suffix::Index(Index::Brackets { expression, .. }) => {
                    let key = self.expression(expression);
                    self.add(Expr::Field(value, key), line)
                }
                Suffix::Call(Call::AnonymousCall(given)) => {
                    let arguments = self.arguments(given, line);
                    self.add(Expr::Call(value, arguments), line)
                }
                Suffix::Call(Call::MethodCall(call)) => {
                    let line = line_of(call.name());
                    let arguments = self.arguments(call.args(), line);
                    let written = match call.args() {
                        FunctionArgs::Parentheses { arguments, .. } => arguments.to_string(),
                        other => other.to_string(),
                    };
                    let name = word(call.name());
                    self.add(Expr::Method { object: value, name, arguments, written }, line)
                }
                _ => value,
            };
            end = suffix.end_position();
        }
        value
    }

    /// `line` is that on which what is called ends.
    fn arguments(&mut self, given: &FunctionArgs, line: u32) -> Vec<Id> {
        match given {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                let opening = line_of(parentheses.tokens().0);
                if opening > line {
                    self.syntax.late_brackets.push(opening);
                }
                self.list(arguments)
            }
            FunctionArgs::String(text) => vec![self.text(text)],
            FunctionArgs::TableConstructor(table) => vec![self.table(table)],
            _ => Vec::new(),
        }
    }
}
