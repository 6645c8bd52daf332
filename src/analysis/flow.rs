//! Where each value of a script goes. Every question takes time in proportion to the script, and misses no path.

use super::stdlib::{STRING_FUNCTIONS, only_looks_at_arguments};
use super::syntax::{Expr, Id, Syntax};
use crate::api::{self, Parameter};

/// An expression's [`Id`], or after those a local variable.
pub type Vertex = usize;

/// What is done with a value. One that is only tested, or serves as a key, has no use.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It becomes the value of a local, of a mention of one, or of an `and` or an `or`.
    Becomes(Vertex),
    Operand(Id),
    /// This field is taken of it.
    Object(Id),
    Callee(Id),
    /// This method is called on it.
    Receiver(Id),
    /// With the call, and its place among the arguments.
    Argument(Id, usize),
    /// It is the value of a whole expression of a tree or a rule.
    Result,
    /// It is put into a table or a global, or returned. It is not followed from there.
    Stored,
}

pub struct Flow<'a> {
    pub syntax: &'a Syntax,
    uses: Vec<Vec<Use>>,
    /// For each vertex, those that become its value.
    sources: Vec<Vec<Vertex>>,
}

impl<'a> Flow<'a> {
    pub fn of(syntax: &'a Syntax) -> Self {
        let count = syntax.nodes.len() + syntax.locals.len();
        let mut flow =
            Self { syntax, uses: vec![Vec::new(); count], sources: vec![Vec::new(); count] };
        for id in syntax.ids() {
            flow.add_parts_of(id);
        }
        for (target, value) in &syntax.assignments {
            match syntax.expr(*target) {
                Expr::Local(local) => flow.add(*value, Use::Becomes(flow.vertex_of(*local))),
                _ => flow.add(*value, Use::Stored),
            }
        }
        for (parameter, value) in &syntax.passed {
            flow.add(*value, Use::Becomes(flow.vertex_of(*parameter)));
        }
        for (call, rest) in &syntax.further_results {
            flow.add(*call, Use::Becomes(*rest));
        }
        for value in &syntax.handed_on {
            let is_result = syntax.is_expression && syntax.result() == Some(*value);
            flow.add(*value, if is_result { Use::Result } else { Use::Stored });
        }
        flow
    }

    fn vertex_of(&self, local: usize) -> Vertex {
        self.syntax.nodes.len() + local
    }

    fn add(&mut self, value: Vertex, usage: Use) {
        self.uses[value].push(usage);
        if let Use::Becomes(other) = usage {
            self.sources[other].push(value);
        }
    }

    fn add_parts_of(&mut self, id: Id) {
        let node = &self.syntax.nodes[id];
        match &node.expr {
            Expr::Local(local) if !node.is_target => {
                self.add(self.vertex_of(*local), Use::Becomes(id))
            }
            Expr::Field(object, _) => self.add(*object, Use::Object(id)),
            Expr::Call(callee, _) => self.add(*callee, Use::Callee(id)),
            Expr::Method { object, .. } => self.add(*object, Use::Receiver(id)),
            Expr::Unary(_, operand) => self.add(*operand, Use::Operand(id)),
            Expr::Binary(sign, _, right) if sign == "and" => self.add(*right, Use::Becomes(id)),
            Expr::Binary(sign, left, right) => {
                let usage = if sign == "or" { Use::Becomes(id) } else { Use::Operand(id) };
                self.add(*left, usage);
                self.add(*right, usage);
            }
            Expr::Table(fields) => {
                for (_, value) in fields {
                    self.add(*value, Use::Stored);
                }
            }
            _ => {}
        }
        if let Expr::Call(_, arguments) | Expr::Method { arguments, .. } = &node.expr {
            for (index, argument) in arguments.iter().enumerate() {
                self.add(*argument, Use::Argument(id, index));
            }
        }
    }

    pub fn uses(&self, value: Vertex) -> &[Use] {
        &self.uses[value]
    }

    /// For each vertex, whether it may hold the value of an expression that `is_source` picks.
    pub fn holders(&self, is_source: impl Fn(Id) -> bool) -> Vec<bool> {
        let sources = self.syntax.ids().filter(|id| is_source(*id)).collect();
        self.spread(sources, |vertex, next| next.extend(self.successors(vertex)))
    }

    /// For each vertex, whether it holds nothing but nil and the values of expressions that `is_source` picks.
    pub fn sure_holders(&self, is_source: impl Fn(Id) -> bool) -> Vec<bool> {
        let is_source = |vertex: Vertex| vertex < self.syntax.nodes.len() && is_source(vertex);
        let is_other = |vertex: &Vertex| {
            self.has_value_of_its_own(*vertex)
                && !is_source(*vertex)
                && !matches!(self.syntax.nodes.get(*vertex).map(|node| &node.expr), Some(Expr::Nil))
        };
        let may_hold_other =
            self.spread((0..self.uses.len()).filter(is_other).collect(), |vertex, next| {
                next.extend(self.successors(vertex).filter(|other| !is_source(*other)));
            });
        may_hold_other.into_iter().map(|may| !may).collect()
    }

    fn successors(&self, vertex: Vertex) -> impl Iterator<Item = Vertex> {
        self.uses[vertex].iter().filter_map(|usage| match usage {
            Use::Becomes(other) => Some(*other),
            _ => None,
        })
    }

    /// Whether it may have a value that none of its sources gives it.
    fn has_value_of_its_own(&self, vertex: Vertex) -> bool {
        match vertex.checked_sub(self.syntax.nodes.len()) {
            Some(local) => self.syntax.locals[local].is_parameter,
            None => {
                self.sources[vertex].is_empty() || matches!(self.syntax.expr(vertex), Expr::Unknown)
            }
        }
    }

    /// For each vertex, whether its value may come to a use that `is_sink` picks.
    pub fn reaching(&self, is_sink: impl Fn(Use) -> bool) -> Vec<bool> {
        self.spread(self.with_use(is_sink), |vertex, next| next.extend(&self.sources[vertex]))
    }

    /// For each vertex, whether its value or a table inside that may be changed.
    pub fn changed(&self) -> Vec<bool> {
        let sinks = self.with_use(|usage| match usage {
            Use::Object(field) => self.syntax.nodes[field].is_target,
            // No method of the API changes a table that it is given.
            Use::Argument(call, _) | Use::Receiver(call) => !self.is_known_call(call),
            _ => usage == Use::Stored,
        });
        self.spread(sinks, |vertex, next| {
            next.extend(&self.sources[vertex]);
            if let Some(Expr::Field(object, _)) =
                self.syntax.nodes.get(vertex).map(|node| &node.expr)
            {
                next.push(*object);
            }
        })
    }

    fn with_use(&self, is_wanted: impl Fn(Use) -> bool) -> Vec<Vertex> {
        let has_it = |vertex: &Vertex| self.uses[*vertex].iter().any(|usage| is_wanted(*usage));
        (0..self.uses.len()).filter(has_it).collect()
    }

    fn spread(
        &self,
        mut waiting: Vec<Vertex>,
        add_next: impl Fn(Vertex, &mut Vec<Vertex>),
    ) -> Vec<bool> {
        let mut is_reached = vec![false; self.uses.len()];
        while let Some(vertex) = waiting.pop() {
            if !is_reached[vertex] {
                is_reached[vertex] = true;
                add_next(vertex, &mut waiting);
            }
        }
        is_reached
    }

    /// The expressions whose value this one may have, and whether it may also have some other.
    pub fn values(&self, id: Id) -> (Vec<Id>, bool) {
        /// A value with a longer history counts as unknown.
        const MOST_STEPS: usize = 32;
        let mut seen = vec![id];
        let mut values = Vec::new();
        let mut has_others = false;
        let mut next = 0;
        while let Some(&vertex) = seen.get(next) {
            next += 1;
            if self.has_value_of_its_own(vertex) {
                if vertex < self.syntax.nodes.len() {
                    values.push(vertex);
                } else {
                    has_others = true;
                }
            }
            for source in &self.sources[vertex] {
                if seen.len() == MOST_STEPS {
                    return (values, true);
                }
                if !seen.contains(source) {
                    seen.push(*source);
                }
            }
        }
        (values, has_others)
    }

    /// Whether the call is of the API or of Lua's library, and leaves what it is given alone.
    fn is_known_call(&self, call: Id) -> bool {
        match self.syntax.expr(call) {
            Expr::Method { name, .. } => {
                api::method(name).is_some() || STRING_FUNCTIONS.contains(&name.as_str())
            }
            _ => self.only_looks(call),
        }
    }

    /// Whether the call is of a function of Lua's that neither changes its arguments, nor keeps or returns them.
    pub fn only_looks(&self, call: Id) -> bool {
        self.syntax.function_called(call).is_some_and(|name| only_looks_at_arguments(&name))
    }

    /// The parameter of the API that takes this argument of a call.
    pub fn parameter(&self, call: Id, index: usize) -> Option<&'static Parameter> {
        let entry = match self.syntax.expr(call) {
            Expr::Method { name, .. } => api::method(name),
            Expr::Call(callee, _) => api::entry("", self.syntax.global(*callee)?),
            _ => None,
        };
        entry?.typed_parameters.get(index)
    }

    /// The arguments that the value is called with, if this use calls it, directly or under `pcall`.
    pub fn as_call(&self, usage: Use) -> Option<&'a [Id]> {
        let (Use::Callee(call) | Use::Argument(call, 0)) = usage else { return None };
        let Expr::Call(callee, arguments) = self.syntax.expr(call) else { return None };
        match (usage, self.syntax.global(*callee)) {
            (Use::Callee(_), _) => Some(arguments),
            (_, Some("pcall")) => arguments.get(1..),
            (_, Some("xpcall")) => arguments.get(2..),
            _ => None,
        }
    }

    /// The other side, if this use is an `==` or a `~=`.
    pub fn compared_with(&self, value: Id, usage: Use) -> Option<Id> {
        let Use::Operand(operation) = usage else { return None };
        match self.syntax.expr(operation) {
            Expr::Binary(sign, left, right) if sign == "==" || sign == "~=" => {
                Some(if *left == value { *right } else { *left })
            }
            _ => None,
        }
    }
}
