//! What each row of a test comes to, and which of them decide it.

use std::collections::HashMap;
use std::rc::Rc;

use crate::analysis::rows::{Join, Row, Sum, Term, Test};
use crate::runtime::tooling::{Handle, Tooling};
use crate::tree::Json;
use crate::words::data_words;

/// Begins the line of a row that has decided its test.
pub const DECIDED: &str = "→ ";

/// A test, and Lua that works out every row of it and every term in those.
struct Probe {
    test: Test,
    compiled: Handle,
}

/// By the text of their tests. There is none for a test that has no rows.
#[derive(Default)]
pub struct Probes(HashMap<String, Option<Rc<Probe>>>);

fn leaves(test: &Test) -> Vec<&Test> {
    match &test.row {
        Row::Group(_, tests) => tests.iter().flat_map(leaves).collect(),
        _ => vec![test],
    }
}

fn terms_of_sum(sum: &Sum) -> Vec<&Term> {
    let terms = [&sum.first].into_iter().chain(sum.rest.iter().map(|(_, term)| term));
    terms.flat_map(variable_terms).collect()
}

fn variable_terms(term: &Term) -> Vec<&Term> {
    match term {
        Term::Key(..) => vec![term],
        Term::Fact(_, inputs) => {
            [term].into_iter().chain(inputs.iter().flat_map(variable_terms)).collect()
        }
        Term::Brackets(sum) => terms_of_sum(sum),
        _ => Vec::new(),
    }
}

/// The keys and the facts whose values the row hangs on.
fn terms(row: &Row) -> Vec<&Term> {
    match row {
        Row::Compare(left, _, right) => [terms_of_sum(left), terms_of_sum(right)].concat(),
        // The row's own outcome says all of a fact that is true or false.
        Row::Holds(Term::Fact(_, inputs)) => inputs.iter().flat_map(variable_terms).collect(),
        Row::Holds(term) => variable_terms(term),
        Row::Group(..) | Row::Code(_) => Vec::new(),
    }
}

/// Each row is a list of its truth and its terms. Each of those is a list of its value, or `false` if that cannot be had.
fn lua_of(test: &Test) -> String {
    let tried = |lua: String| format!("try(function() return {lua} end)");
    let row = |leaf: &Test| {
        // Code may change something, so it is not run a second time.
        let is_code = matches!(leaf.row, Row::Code(_));
        let truth = if is_code {
            "false".to_owned()
        } else {
            tried(format!("not not ({})", leaf.to_lua()))
        };
        let terms = terms(&leaf.row).into_iter().map(|term| tried(term.to_lua()));
        format!("{{ {} }}", Vec::from_iter([truth].into_iter().chain(terms)).join(", "))
    };
    let rows = Vec::from_iter(leaves(test).into_iter().map(row)).join(", ");
    format!(
        "(function(try) return {{ {rows} }} end)(function(f) local ok, value = pcall(f) return ok and {{ value }} end)"
    )
}

/// The test's truth, and the rows that have decided it. `truths` are those of its rows, and `next` is the first of them.
fn decide(test: &Test, truths: &[Option<bool>], next: &mut usize) -> Option<(bool, Vec<usize>)> {
    let Row::Group(join, tests) = &test.row else {
        *next += 1;
        return Some((truths[*next - 1]?, vec![*next - 1]));
    };
    let members = Vec::from_iter(tests.iter().map(|member| decide(member, truths, next)));
    let settles = *join == Join::Any;
    let settled = members.iter().flatten().find(|(truth, _)| *truth == settles).cloned();
    let all = || Some(members.iter().cloned().collect::<Option<Vec<_>>>()?.into_iter());
    let (truth, rows) =
        settled.or_else(|| Some((!settles, all()?.flat_map(|(_, rows)| rows).collect())))?;
    Some((truth != test.is_negated, rows))
}

impl Probes {
    /// What follows "was true" or "was false". Call it while the test's return is being told of.
    pub fn explain(&mut self, tooling: &Tooling, text: &str) -> Option<String> {
        if !self.0.contains_key(text) {
            let has_rows = |test: &Test| !matches!(test.row, Row::Code(_));
            let probe = Test::from_lua(text).filter(has_rows).and_then(|test| {
                Some(Probe { compiled: tooling.compile("/why", &lua_of(&test)).ok()?, test }.into())
            });
            self.0.insert(text.to_owned(), probe);
        }
        let Probe { test, compiled } = &**self.0[text].as_ref()?;
        let found = tooling.evaluate_beside_test("/why", compiled)?;
        let leaves = leaves(test);
        let truths = Vec::from_iter((0..leaves.len()).map(|row| found[row][0][0].as_bool()));
        let values = |row: usize| {
            let known = terms(&leaves[row].row).into_iter().zip(1..).filter_map(|(term, place)| {
                let value =
                    Some(&found[row][place]).filter(|value| !matches!(value, Json::Bool(_)))?;
                Some(format!("{} was {}", term.words(), data_words(&value[0])))
            });
            Vec::from_iter(known).join(", ")
        };
        if leaves.len() == 1 {
            return Some(
                Some(values(0))
                    .filter(|all| !all.is_empty())
                    .map_or(String::new(), |all| format!(": {all}")),
            );
        }
        let deciding = decide(test, &truths, &mut 0).map(|(_, rows)| rows).unwrap_or_default();
        let line = |(row, leaf): (usize, &&Test)| {
            let mark = if deciding.contains(&row) { DECIDED } else { "" };
            let truth = match truths[row] {
                Some(true) => "yes",
                Some(false) => "no",
                None => "not known",
            };
            let values = Some(values(row)).filter(|all| !all.is_empty());
            let values = values.map(|all| format!(" ({all})")).unwrap_or_default();
            format!("\n{mark}{}: {truth}{values}", leaf.words())
        };
        Some(leaves.iter().enumerate().map(line).collect())
    }
}
