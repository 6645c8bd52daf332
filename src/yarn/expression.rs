//! Parses an expression, by precedence climbing.

use super::DEEPEST_EXPRESSION;
use super::scanner::Scanner;
use super::syntax::{Expression, TokenKind};
use super::term::number;

/// Each spelling, the operator that it stands for, and how tightly that binds. A longer sign comes before its beginning.
const OPERATORS: [(&str, &str, u8); 24] = [
    ("and", "and", 1),
    ("&&", "and", 1),
    ("or", "or", 1),
    ("||", "or", 1),
    ("xor", "xor", 1),
    ("^", "xor", 1),
    ("==", "==", 2),
    ("is", "==", 2),
    ("eq", "==", 2),
    ("!=", "!=", 2),
    ("neq", "!=", 2),
    ("<=", "<=", 3),
    ("lte", "<=", 3),
    (">=", ">=", 3),
    ("gte", ">=", 3),
    ("<", "<", 3),
    ("lt", "<", 3),
    (">", ">", 3),
    ("gt", ">", 3),
    ("+", "+", 4),
    ("-", "-", 4),
    ("*", "*", 5),
    ("/", "/", 5),
    ("%", "%", 5),
];

pub fn too_deep() -> String {
    format!("this expression is past the limit of {DEEPEST_EXPRESSION} levels")
}

impl Scanner<'_> {
    pub fn expression(&mut self) -> Result<Expression, String> {
        self.operations(0, 0)
    }

    fn operations(&mut self, looser: u8, mut depth: usize) -> Result<Expression, String> {
        let mut left = self.operand(depth)?;
        while let Some((operator, binding)) = self.operator(looser) {
            depth += 1;
            left = Expression::Operation(operator, vec![left, self.operations(binding, depth)?]);
        }
        if self.is_at("=") && !self.is_at("==") {
            return Err("to compare two values, write == and not =".to_owned());
        }
        Ok(left)
    }

    fn operator(&mut self, looser: u8) -> Option<(&'static str, u8)> {
        if self.is_at(">>") || self.is_at("//") {
            return None;
        }
        let word = self.peek_word();
        let rest = self.rest();
        let fits = |spelling: &str| match word {
            "" => rest.starts_with(spelling),
            word => word == spelling,
        };
        let (spelling, operator, binding) =
            OPERATORS.into_iter().find(|(spelling, ..)| fits(spelling))?;
        (binding > looser && (self.eat_keyword(spelling) || self.eat(spelling)))
            .then_some((operator, binding))
    }

    fn operand(&mut self, depth: usize) -> Result<Expression, String> {
        if depth > DEEPEST_EXPRESSION {
            return Err(too_deep());
        }
        if self.eat("(") {
            let inner = self.operations(0, depth + 1)?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("-") {
            return Ok(match self.operand(depth + 1)? {
                Expression::Constant(value) if let Some(value) = value.as_f64() => {
                    Expression::Constant(number(-value))
                }
                other => Expression::Operation("-", vec![other]),
            });
        }
        if self.eat("!") || self.eat_keyword("not") {
            return Ok(Expression::Operation("not", vec![self.operand(depth + 1)?]));
        }
        if self.eat(".") {
            let name = self.name(TokenKind::TypeName, "the name of a case")?;
            return Ok(Expression::Case { of: None, name });
        }
        match self.peek() {
            Some('$') => self.variable().map(Expression::Variable),
            Some('"') => self.string().map(|text| Expression::Constant(text.into())),
            Some('0'..='9') => self.number(),
            Some('\'' | '“' | '„' | '‘') => {
                Err("a text in an expression needs straight quotation marks, as in \"herb\"".into())
            }
            _ if self.eat_keyword("true") => Ok(Expression::Constant(true.into())),
            _ if self.eat_keyword("false") => Ok(Expression::Constant(false.into())),
            _ => self.call_or_case(depth),
        }
    }

    pub fn variable(&mut self) -> Result<String, String> {
        if !self.eat("$") {
            return Err(self.missing("a variable such as $gold"));
        }
        self.name(TokenKind::Variable, "the variable's name")
    }

    fn number(&mut self) -> Result<Expression, String> {
        let start = self.at;
        let digits = self.take_while(|letter| letter.is_ascii_digit() || letter == '.');
        self.note(TokenKind::Number, start);
        match digits.parse::<f64>() {
            Ok(value) if value.is_finite() => Ok(Expression::Constant(number(value))),
            _ => Err(format!("{digits} is not a number")),
        }
    }

    fn string(&mut self) -> Result<String, String> {
        self.eat("\"");
        let start = self.at;
        let mut text = String::new();
        while self.peek() != Some('"') {
            match self.next_letter() {
                Some('\\') if matches!(self.peek(), Some('"' | '\\')) => {
                    text.extend(self.next_letter());
                }
                Some(letter) => text.push(letter),
                None => return Err("a quotation mark that opens a text is never closed".into()),
            }
        }
        self.note(TokenKind::Text, start);
        self.eat("\"");
        Ok(text)
    }

    fn call_or_case(&mut self, depth: usize) -> Result<Expression, String> {
        let length = self.peek_word().len();
        let is_case = self.rest()[length..].trim_start().starts_with('.');
        let kind = if is_case { TokenKind::TypeName } else { TokenKind::Function };
        let word = self.name(kind, "a value")?;
        if self.eat(".") {
            let name = self.name(TokenKind::TypeName, "the name of a case")?;
            return Ok(Expression::Case { of: Some(word), name });
        }
        if !self.eat("(") {
            return Err(format!(
                "{word} means nothing here; write ${word} for a variable, or \"{word}\" for a text"
            ));
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.missing(")"));
            }
            arguments.push(self.operations(0, depth + 1)?);
        }
        Ok(Expression::Call(word, arguments))
    }
}
