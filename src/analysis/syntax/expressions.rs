//! Adds expressions to a [`Syntax`](super::Syntax).

use full_moon::ast::{
    Call, Expression, Field, FunctionArgs, Index, Prefix, Suffix, TableConstructor, Var,
};
use full_moon::node::Node as _;
use full_moon::tokenizer::{StringLiteralQuoteType, TokenReference, TokenType};

use super::parse::SyntaxBuilder;
use super::{Expr, Id, Literal, Spelling};

pub fn word(token: &TokenReference) -> String {
    token.token().to_string()
}

pub fn line_of(token: &TokenReference) -> u32 {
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

impl SyntaxBuilder {
    pub fn list<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<Id> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    pub fn expression(&mut self, expression: &Expression) -> Id {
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
            Expression::String(text) => self.text(text, text, Spelling::Quoted),
            Expression::Symbol(symbol) => {
                let expr = match word(symbol).as_str() {
                    "nil" => Expr::Nil,
                    "true" => Expr::Boolean(true),
                    "false" => Expr::Boolean(false),
                    _ => Expr::Unknown,
                };
                self.add(expr, line_of(symbol))
            }
            Expression::Var(variable) => self.variable(variable),
            _ => self.add(Expr::Unknown, 0),
        })
    }

    /// A string, or a name that serves as a key. Its span begins at `first`.
    fn text(&mut self, first: &TokenReference, token: &TokenReference, spelling: Spelling) -> Id {
        let id = self.add(Expr::Text(text_of(token)), line_of(token));
        let start = first.token().start_position().bytes() - self.prefix_bytes;
        let end = token.token().end_position().bytes() - self.prefix_bytes;
        self.syntax.literals.push(Literal { id, span: start..end, spelling });
        id
    }

    fn table(&mut self, table: &TableConstructor) -> Id {
        let mut fields = Vec::new();
        for field in table.fields() {
            fields.push(match field {
                Field::ExpressionKey { key, value, .. } => {
                    (Some(self.expression(key)), self.expression(value))
                }
                Field::NameKey { key, value, .. } => {
                    (Some(self.text(key, key, Spelling::Bare)), self.expression(value))
                }
                Field::NoKey(value) => (None, self.expression(value)),
                _ => continue,
            });
        }
        self.add(Expr::Table(fields), line_of(table.braces().tokens().0))
    }

    pub fn variable(&mut self, variable: &Var) -> Id {
        match variable {
            Var::Name(name) => self.name(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.add(Expr::Unknown, 0),
        }
    }

    pub fn name(&mut self, token: &TokenReference) -> Id {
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

    pub fn field(&mut self, object: Id, dot: Option<&TokenReference>, name: &TokenReference) -> Id {
        let key = match dot {
            Some(dot) => self.text(dot, name, Spelling::Dotted),
            None => self.text(name, name, Spelling::Bare),
        };
        self.add(Expr::Field(object, key), line_of(name))
    }

    /// Something like `a.b[c]:d(e)`.
    pub fn chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) -> Id {
        let mut value = match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(expression) => self.expression(expression),
            _ => self.add(Expr::Unknown, 0),
        };
        let mut end = prefix.end_position();
        for suffix in suffixes {
            let line = end.map_or(0, |end| end.line() as u32);
            value = match suffix {
                Suffix::Index(Index::Dot { dot, name }) => self.field(value, Some(dot), name),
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
            FunctionArgs::String(text) => vec![self.text(text, text, Spelling::Quoted)],
            FunctionArgs::TableConstructor(table) => vec![self.table(table)],
            _ => Vec::new(),
        }
    }
}
