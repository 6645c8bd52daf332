//! Finds the types of variables that are not declared, and turns expressions into checked terms.

use std::collections::{BTreeMap, HashMap};

use super::expression::too_deep;
use super::functions::Function;
use super::syntax::Expression;
use super::term::{Term, ValueType};
use super::{DEEPEST_EXPRESSION, LARGEST_EXPRESSION};
use crate::tree::{Hints, Json};

/// The names that all files share.
#[derive(Default)]
pub struct Scope {
    /// Each with its cases and their values.
    pub enums: BTreeMap<String, Vec<(String, Json)>>,
    /// A variable of no known type is missing.
    pub types: HashMap<String, ValueType>,
    pub defaults: HashMap<String, Json>,
    /// What each smart variable stands for, or nothing if its declaration has an error.
    pub smart: HashMap<String, Option<Term>>,
    pub hints: Hints,
}

/// The type that both operands must have, if there is only one.
fn operand_type(operator: &str) -> Option<ValueType> {
    match operator {
        "not" | "and" | "or" | "xor" => Some(ValueType::Bool),
        "==" | "!=" | "+" => None,
        _ => Some(ValueType::Number),
    }
}

fn describe(expression: &Expression) -> String {
    match expression {
        Expression::Constant(value) => value.to_string(),
        Expression::Variable(name) => format!("${name}"),
        Expression::Case { name, .. } => format!(".{name}"),
        Expression::Call(name, _) => format!("{name}()"),
        Expression::Operation(operator, _) => format!("the result of {operator}"),
    }
}

impl Scope {
    fn enums_with<'a>(&'a self, case: &'a str) -> impl Iterator<Item = &'a String> {
        let has_it = move |cases: &[(String, Json)]| cases.iter().any(|(name, _)| name == case);
        self.enums.iter().filter(move |(_, cases)| has_it(cases)).map(|(name, _)| name)
    }

    pub fn type_of(&self, expression: &Expression) -> Option<ValueType> {
        match expression {
            Expression::Constant(value) => Some(ValueType::of(value)),
            Expression::Variable(name) => self.types.get(name).cloned(),
            Expression::Case { of: Some(of), .. } => Some(ValueType::Enum(of.clone())),
            Expression::Case { of: None, name } => {
                let mut owners = self.enums_with(name);
                owners.next().filter(|_| owners.next().is_none()).cloned().map(ValueType::Enum)
            }
            Expression::Call(name, _) => Function::named(name)?.result.clone(),
            Expression::Operation("+", operands) => self.common_type(operands),
            Expression::Operation("-" | "*" | "/" | "%", _) => Some(ValueType::Number),
            Expression::Operation(..) => Some(ValueType::Bool),
        }
    }

    fn common_type(&self, operands: &[Expression]) -> Option<ValueType> {
        operands.iter().find_map(|operand| self.type_of(operand))
    }

    /// Gives each variable of no type the one that its place in the expression asks for.
    pub fn infer(&mut self, expression: &Expression, wanted: Option<&ValueType>) {
        match expression {
            Expression::Variable(name) => {
                if let Some(wanted) = wanted.filter(|_| !self.types.contains_key(name)) {
                    self.types.insert(name.clone(), wanted.clone());
                }
            }
            Expression::Call(name, arguments) => {
                let parameters = Function::named(name).map_or(&[][..], |known| known.parameters);
                for (index, argument) in arguments.iter().enumerate() {
                    self.infer(argument, parameters.get(index).and_then(Option::as_ref));
                }
            }
            Expression::Operation(operator, operands) => {
                let own = operand_type(operator).or_else(|| self.common_type(operands));
                let wanted = own.as_ref().or(wanted.filter(|_| *operator == "+"));
                for operand in operands {
                    self.infer(operand, wanted);
                }
            }
            Expression::Constant(_) | Expression::Case { .. } => {}
        }
    }

    /// What a variable holds before anything has set it.
    pub fn unset_value(&self, name: &str) -> Json {
        match (self.defaults.get(name), self.types.get(name)) {
            (Some(default), _) => default.clone(),
            (_, Some(ValueType::Number)) => 0.into(),
            (_, Some(ValueType::Bool)) => false.into(),
            (_, Some(ValueType::Enum(of))) => {
                let first = self.enums.get(of).and_then(|cases| cases.first());
                first.map_or(0.into(), |(_, value)| value.clone())
            }
            (_, Some(ValueType::String) | None) => "".into(),
        }
    }

    pub fn term(
        &self,
        expression: &Expression,
        wanted: Option<&ValueType>,
    ) -> Result<Term, String> {
        let mut room = LARGEST_EXPRESSION;
        let term = self.checked(expression, wanted, &mut room)?;
        if term.depth() > DEEPEST_EXPRESSION { Err(too_deep()) } else { Ok(term) }
    }

    /// `room` counts down the terms that it may still have.
    fn checked(
        &self,
        expression: &Expression,
        wanted: Option<&ValueType>,
        room: &mut usize,
    ) -> Result<Term, String> {
        if let Some((found, wanted)) = self.type_of(expression).zip(wanted)
            && !self.fits(&found, wanted)
        {
            return Err(format!(
                "{} is {found}, but here it must be {wanted}",
                describe(expression)
            ));
        }
        let term = match expression {
            Expression::Constant(value) => Term::Constant(value.clone()),
            Expression::Variable(name) => match self.smart.get(name) {
                Some(Some(term)) => term.clone(),
                Some(None) => return Err(format!("the declaration of ${name} has an error")),
                None => Term::Variable(name.clone(), self.unset_value(name)),
            },
            Expression::Case { of, name } => {
                Term::Constant(self.case(of.as_ref(), name, wanted)?)
            }
            Expression::Call(name, arguments) => self.call(name, arguments, room)?,
            Expression::Operation(operator, operands) => {
                self.operation(operator, operands, room)?
            }
        };
        let size =
            if matches!(expression, Expression::Variable(_)) { term.walk().count() } else { 1 };
        *room = room.checked_sub(size).ok_or_else(|| {
            format!("this expression is past the limit of {LARGEST_EXPRESSION} terms")
        })?;
        Ok(term)
    }

    /// A case whose value is a text can stand for that text.
    fn fits(&self, found: &ValueType, wanted: &ValueType) -> bool {
        let is_text = |of: &ValueType| match of {
            ValueType::Enum(name) => self
                .enums
                .get(name)
                .is_some_and(|cases| cases.iter().all(|case| case.1.is_string())),
            _ => false,
        };
        found == wanted
            || *wanted == ValueType::String && is_text(found)
            || *found == ValueType::String && is_text(wanted)
    }

    fn case(
        &self,
        of: Option<&String>,
        name: &str,
        wanted: Option<&ValueType>,
    ) -> Result<Json, String> {
        let of = match (of, wanted) {
            (Some(of), _) | (None, Some(ValueType::Enum(of))) => of,
            (None, _) => match Vec::from_iter(self.enums_with(name))[..] {
                [only] => only,
                [] => return Err(format!("no enum has a case {name}")),
                [first, ..] => {
                    return Err(format!("several enums have .{name}; write {first}.{name}"));
                }
            },
        };
        let Some(cases) = self.enums.get(of) else {
            return Err(format!("there is no enum {of}{}", self.hints.near(of, self.enums.keys())));
        };
        match cases.iter().find(|(case, _)| case == name) {
            Some((_, value)) => Ok(value.clone()),
            None => {
                let hint = self.hints.near(name, cases.iter().map(|(case, _)| case));
                Err(format!("{of} has no case {name}{hint}"))
            }
        }
    }

    fn call(&self, name: &str, arguments: &[Expression], room: &mut usize) -> Result<Term, String> {
        let parameters = Function::named(name).map(|known| known.parameters);
        if let Some(count) = parameters.map(<[_]>::len).filter(|count| *count != arguments.len()) {
            let values = if count == 1 { "value" } else { "values" };
            return Err(format!("{name}() takes {count} {values}, not {}", arguments.len()));
        }
        let mut terms = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let wanted = parameters.and_then(|parameters| parameters[index].as_ref());
            terms.push(self.checked(argument, wanted, room)?);
        }
        Ok(Term::Call(name.to_owned(), terms))
    }

    fn operation(
        &self,
        operator: &'static str,
        operands: &[Expression],
        room: &mut usize,
    ) -> Result<Term, String> {
        let wanted = operand_type(operator).or_else(|| self.common_type(operands));
        if let ("+", Some(of @ (ValueType::Bool | ValueType::Enum(_)))) = (operator, &wanted) {
            return Err(format!("+ adds numbers or joins texts, but here it gets {of}"));
        }
        let terms = operands.iter().map(|operand| self.checked(operand, wanted.as_ref(), room));
        Ok(Term::Operation(operator, terms.collect::<Result<_, _>>()?))
    }
}
