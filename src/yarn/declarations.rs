//! Gathers the enums and the variables of all files.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::DEEPEST_EXPRESSION;
use super::expression::too_deep;
use super::syntax::{Declaration, Enum, Expression, File, Piece, StatementKind, walk};
use super::term::{Term, ValueType};
use super::types::Scope;
use crate::tree::{FileId, Json, Problem};

/// A type travels one assignment further in each.
const MOST_ROUNDS: usize = 16;

/// A variable that a conversation declares, or gives a type by its use.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub of: Option<ValueType>,
    /// With none, it is smart or not declared.
    pub default: Option<Json>,
    pub is_smart: bool,
    /// The file's name and the line.
    pub declared_at: Option<(String, u32)>,
}

pub struct Declarations<'a> {
    pub scope: Scope,
    pub problems: Vec<Problem>,
    declared: BTreeMap<&'a str, (&'a str, &'a Declaration)>,
}

/// A place where an expression stands.
enum Use<'a> {
    Value(&'a Expression, Option<ValueType>),
    Assignment(&'a String, &'a Expression),
}

fn uses_in(file: &File) -> Vec<Use<'_>> {
    let mut uses = Vec::new();
    let mut conditions = Vec::from_iter(file.lines.iter().flat_map(|line| &line.condition));
    for node in &file.nodes {
        conditions.extend(&node.when);
        for statement in walk(&node.body) {
            match &statement.kind {
                StatementKind::Set { variable, value } => {
                    uses.push(Use::Assignment(variable, value))
                }
                StatementKind::Call(call) => uses.push(Use::Value(call, None)),
                StatementKind::Jump { target, .. } => {
                    uses.push(Use::Value(target, Some(ValueType::String)));
                }
                StatementKind::If(clauses) => {
                    conditions.extend(clauses.iter().flat_map(|clause| &clause.condition));
                }
                _ => {}
            }
        }
    }
    let tests = conditions.into_iter().filter_map(|condition| condition.test.as_ref());
    uses.extend(tests.map(|test| Use::Value(test, Some(ValueType::Bool))));
    let values = file.lines.iter().flat_map(|line| &line.values);
    uses.extend(values.map(|(_, value)| Use::Value(value, None)));
    for piece in file.commands.iter().flat_map(|command| &command.text) {
        if let Piece::Value(value) = piece {
            uses.push(Use::Value(value, None));
        }
    }
    uses.extend(file.declarations.iter().map(|own| Use::Assignment(&own.variable, &own.value)));
    uses
}

fn is_smart(declaration: &Declaration) -> bool {
    !matches!(declaration.value, Expression::Constant(_) | Expression::Case { .. })
}

/// Its cases with their values, or the line at fault and the cause.
fn cases_of(declared: &Enum) -> Result<Vec<(String, Json)>, (u32, String)> {
    let Some(first) = declared.cases.first() else {
        return Err((declared.line, format!("the enum {} has no cases", declared.name)));
    };
    let mut cases = Vec::<(String, Json)>::new();
    let mut names = HashSet::new();
    let mut values = HashSet::new();
    for case in &declared.cases {
        let refuse = |cause: &str| Err((case.line, cause.to_owned()));
        let value = match &case.value {
            _ if case.value.is_some() != first.value.is_some() => {
                return refuse("give each case of an enum a value, or none");
            }
            None => cases.len().into(),
            Some(Expression::Constant(value)) if !value.is_boolean() => value.clone(),
            Some(_) => return refuse("the value of a case is a plain number or a text"),
        };
        if !names.insert(&case.name) {
            return refuse("the enum has another case of this name");
        } else if !values.insert(value.to_string()) {
            return refuse("the enum has another case with this value");
        } else if cases.first().is_some_and(|(_, other)| other.is_string() != value.is_string()) {
            return refuse("the values of an enum are all numbers or all texts");
        }
        cases.push((case.name.clone(), value));
    }
    Ok(cases)
}

impl<'a> Declarations<'a> {
    pub fn of(files: &[(&'a str, &'a File)]) -> Self {
        let mut all =
            Self { scope: Scope::default(), problems: Vec::new(), declared: BTreeMap::new() };
        for (name, file) in files {
            for declared in &file.enums {
                all.add_enum(name, declared);
            }
        }
        for (name, file) in files {
            for declaration in &file.declarations {
                if let Err(message) = all.declare(name, declaration) {
                    all.refuse(name, declaration.line, message);
                }
            }
        }
        all.infer(&Vec::from_iter(files.iter().flat_map(|(_, file)| uses_in(file))));
        for name in Vec::from_iter(all.declared.keys().copied()) {
            all.resolve_smart(name, &mut Vec::new());
        }
        all
    }

    fn refuse(&mut self, file: &str, line: u32, message: String) {
        self.problems.push(Problem::error(&FileId::dialogue(file), message).at_line(line));
    }

    fn add_enum(&mut self, file: &str, declared: &Enum) {
        match cases_of(declared) {
            Ok(_) if self.scope.enums.contains_key(&declared.name) => {
                self.refuse(
                    file,
                    declared.line,
                    format!("there is another enum {}", declared.name),
                );
            }
            Ok(cases) => _ = self.scope.enums.insert(declared.name.clone(), cases),
            Err((line, message)) => self.refuse(file, line, message),
        }
    }

    fn declare(&mut self, file: &'a str, declaration: &'a Declaration) -> Result<(), String> {
        let Declaration { variable, value, of, .. } = declaration;
        if let Some((other, earlier)) = self.declared.get(variable.as_str()) {
            let path = FileId::dialogue(*other).usual_path();
            return Err(format!("${variable} is declared at {path}:{} too", earlier.line));
        }
        self.declared.insert(variable, (file, declaration));
        let stated = of.as_deref().map(|of| self.type_named(of)).transpose()?;
        if let Some(of) = stated.or_else(|| self.scope.type_of(value)) {
            self.scope.types.insert(variable.clone(), of);
        }
        if !is_smart(declaration)
            && let Term::Constant(default) =
                self.scope.term(value, self.scope.types.get(variable))?
        {
            self.scope.defaults.insert(variable.clone(), default);
        }
        Ok(())
    }

    fn type_named(&self, name: &str) -> Result<ValueType, String> {
        match name.to_lowercase().as_str() {
            _ if self.scope.enums.contains_key(name) => Ok(ValueType::Enum(name.to_owned())),
            "number" => Ok(ValueType::Number),
            "string" => Ok(ValueType::String),
            "bool" | "boolean" => Ok(ValueType::Bool),
            _ => Err(format!("{name} is no type; write number, string, bool or an enum's name")),
        }
    }

    fn infer(&mut self, uses: &[Use]) {
        let scope = &mut self.scope;
        for _ in 0..MOST_ROUNDS {
            let known = scope.types.len();
            for one in uses {
                match one {
                    Use::Value(value, wanted) => scope.infer(value, wanted.as_ref()),
                    Use::Assignment(variable, value) => {
                        let of =
                            scope.types.get(*variable).cloned().or_else(|| scope.type_of(value));
                        scope.infer(value, of.as_ref());
                        scope.types.extend(of.map(|of| ((*variable).clone(), of)));
                    }
                }
            }
            if scope.types.len() == known {
                break;
            }
        }
    }

    /// Works out what a smart variable stands for, after those that it reads. `path` holds those that wait for it.
    fn resolve_smart(&mut self, name: &'a str, path: &mut Vec<&'a str>) {
        let Some((file, declaration)) = self.declared.get(name).copied() else { return };
        if !is_smart(declaration) || self.scope.smart.contains_key(name) {
            return;
        }
        let result = if path.contains(&name) {
            Err(format!("${name} is worked out from itself: ${} → ${name}", path.join(" → $")))
        } else if path.len() > DEEPEST_EXPRESSION {
            Err(too_deep())
        } else {
            path.push(name);
            for part in declaration.value.walk() {
                if let Expression::Variable(other) = part {
                    self.resolve_smart(other, path);
                }
            }
            path.pop();
            self.scope.term(&declaration.value, self.scope.types.get(name))
        };
        if !self.scope.smart.contains_key(name) {
            let term = result.map_err(|message| self.refuse(file, declaration.line, message));
            self.scope.smart.insert(name.to_owned(), term.ok());
        }
    }

    pub fn variables(&self) -> BTreeMap<String, Variable> {
        let Scope { types, defaults, smart, .. } = &self.scope;
        let places = HashMap::<_, _>::from_iter(
            self.declared.iter().map(|(name, (file, own))| (*name, (file.to_string(), own.line))),
        );
        let variable = |name: &str| Variable {
            of: types.get(name).cloned(),
            default: defaults.get(name).cloned(),
            is_smart: smart.contains_key(name),
            declared_at: places.get(name).cloned(),
        };
        let names = types.keys().map(String::as_str).chain(self.declared.keys().copied());
        names.map(|name| (name.to_owned(), variable(name))).collect()
    }
}
