//! Adds statements and functions to a [`Syntax`](super::Syntax).

use full_moon::ast::{Block, Expression, FunctionBody, LastStmt, Parameter, Stmt};

use super::expressions::{line_of, word};
use super::parse::SyntaxBuilder;
use super::{Expr, Function, Id};

impl SyntaxBuilder {
    pub fn block(&mut self, block: &Block) {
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
            self.syntax.handed_on.extend(results);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        let outer = self.scope.len();
        match statement {
            Stmt::Assignment(assignment) => {
                let targets = assignment.variables();
                let values = self.assigned_values(assignment.expressions(), targets.len());
                for (variable, value) in targets.iter().zip(values) {
                    let target = self.variable(variable);
                    self.assign(target, value);
                }
            }
            Stmt::LocalAssignment(assignment) => {
                let names = assignment.names();
                let values = self.assigned_values(assignment.expressions(), names.len());
                for (name, value) in names.iter().zip(values) {
                    self.define(name, value);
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
                    target = self.field(target, None, name);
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
                let given = self.list(repeated.expressions());
                self.syntax.handed_on.extend(given.iter().skip(1));
                let iterator = given.first().copied();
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

    /// A value for each of `count` variables.
    fn assigned_values<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expression>,
        count: usize,
    ) -> Vec<Id> {
        let mut values = self.list(expressions);
        if values.len() < count {
            let last = values.last().copied();
            let rest = self.add(if last.is_some() { Expr::Unknown } else { Expr::Nil }, 0);
            self.syntax.further_results.extend(last.map(|call| (call, rest)));
            values.resize(count, rest);
        }
        values
    }

    /// What a loop gives its first two variables.
    fn loop_values(&mut self, iterator: Id, unknown: Id) -> [Id; 2] {
        match self.syntax.expr(iterator) {
            Expr::Call(callee, arguments)
                if matches!(self.syntax.variable(*callee), Some("pairs" | "ipairs"))
                    && !arguments.is_empty() =>
            {
                let line = self.syntax.nodes[iterator].line;
                [unknown, self.add(Expr::Field(arguments[0], unknown), line)]
            }
            _ => [iterator, iterator],
        }
    }

    pub fn function(&mut self, body: &FunctionBody, is_method: bool) -> Id {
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
}
