//! The variables in which a script keeps something from one call of a hook to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::LuaText;
use super::stdlib::TABLE_CHANGERS;
use super::syntax::{Expr, Id, Syntax};

const LATER_HOOKS: [&str; 4] = ["detect", "update", "trigger", "exit"];

/// A global, or a place in [`Syntax::locals`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable<'a> {
    Global(&'a str),
    Local(usize),
}

fn variable(syntax: &Syntax, id: Id) -> Option<Variable<'_>> {
    match syntax.expr(id) {
        Expr::Local(local) => Some(Variable::Local(*local)),
        _ => syntax.global(id).map(Variable::Global),
    }
}

/// The top-level local that the expression is, or is a field of.
fn root_local(syntax: &Syntax, mut id: Id) -> Option<usize> {
    loop {
        match syntax.expr(id) {
            Expr::Field(object, _) => id = *object,
            Expr::Local(local) => return syntax.locals[*local].is_at_top_level().then_some(*local),
            _ => return None,
        }
    }
}

/// Which of a script's functions may run when another does.
struct CallGraph<'a> {
    /// The functions that are assigned to each variable, or to a field of it.
    held_by: HashMap<Variable<'a>, Vec<usize>>,
    /// For each function, the variables that it names and the functions that stand in it.
    named: Vec<Vec<Variable<'a>>>,
    nested: Vec<Vec<usize>>,
}

impl<'a> CallGraph<'a> {
    fn of(syntax: &'a Syntax) -> Self {
        let count = syntax.functions.len();
        let mut graph = Self {
            held_by: HashMap::new(),
            named: vec![Vec::new(); count],
            nested: vec![Vec::new(); count],
        };
        for (target, value) in &syntax.assignments {
            let holder =
                variable(syntax, *target).or(root_local(syntax, *target).map(Variable::Local));
            if let (Some(holder), Expr::Function(function)) = (holder, syntax.expr(*value)) {
                graph.held_by.entry(holder).or_default().push(*function);
            }
        }
        for (id, node) in syntax.nodes.iter().enumerate() {
            match node.expr {
                Expr::Function(inner) => graph.nested[node.function].push(inner),
                _ => graph.named[node.function].extend(variable(syntax, id)),
            }
        }
        graph
    }

    fn reached_from(&self, hooks: &[&'a str]) -> BTreeSet<usize> {
        let held =
            |variable: &Variable<'a>| self.held_by.get(variable).into_iter().flatten().copied();
        let mut waiting =
            Vec::from_iter(hooks.iter().flat_map(|hook| held(&Variable::Global(hook))));
        let mut reached = BTreeSet::new();
        while let Some(function) = waiting.pop() {
            if reached.insert(function) {
                waiting.extend(self.named[function].iter().flat_map(held));
                waiting.extend(&self.nested[function]);
            }
        }
        reached
    }
}

/// Whether the expression is worked out from this local.
fn reads_local(syntax: &Syntax, id: Id, local: usize) -> bool {
    let mut waiting = vec![id];
    while let Some(id) = waiting.pop() {
        match syntax.expr(id) {
            Expr::Local(own) if *own == local => return true,
            Expr::Unary(_, operand) => waiting.push(*operand),
            Expr::Binary(_, left, right) | Expr::Field(left, right) => {
                waiting.extend([left, right])
            }
            _ => {}
        }
    }
    false
}

/// Each expression that is assigned to, or whose table a standard function changes.
pub(super) fn changes(syntax: &Syntax) -> impl Iterator<Item = Id> {
    let changed_table = |call: Id| match syntax.expr(call) {
        Expr::Call(_, arguments)
            if TABLE_CHANGERS.contains(&syntax.function_called(call)?.as_str()) =>
        {
            arguments.first().copied()
        }
        _ => None,
    };
    syntax
        .assignments
        .iter()
        .map(|(target, _)| *target)
        .chain(syntax.ids().filter_map(changed_table))
}

impl LuaText<'_> {
    /// The top-level locals that hooks change and that `enter` does not set again, so that a save loses them.
    /// Each comes with the first line that changes it.
    pub fn locals_lost_by_a_save(self) -> Vec<(String, u32)> {
        let syntax = &*self.syntax();
        let is_made_elsewhere = |(target, value): &(Id, Id)| {
            syntax.global(*target) == Some("enter")
                && !matches!(syntax.expr(*value), Expr::Function(_))
        };
        if !syntax.is_parsed || syntax.assignments.iter().any(is_made_elsewhere) {
            return Vec::new();
        }
        let graph = CallGraph::of(syntax);
        let on_entry = graph.reached_from(&["enter"]);
        let later = graph.reached_from(&LATER_HOOKS);
        let mut lost = BTreeMap::new();
        for id in changes(syntax) {
            let node = &syntax.nodes[id];
            if let Some(local) = root_local(syntax, id)
                && (on_entry.contains(&node.function) || later.contains(&node.function))
            {
                let line = lost.entry(local).or_insert(node.line);
                *line = node.line.min(*line);
            }
        }
        for (target, value) in &syntax.assignments {
            if let Some(local) = root_local(syntax, *target)
                && on_entry.contains(&syntax.nodes[*target].function)
                && !reads_local(syntax, *value, local)
            {
                lost.remove(&local);
            }
        }
        lost.into_iter().map(|(local, line)| (syntax.locals[local].name.clone(), line)).collect()
    }
}
