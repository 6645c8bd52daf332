//! Rows as a designer would say them.

use super::{Comparison, Row, Sum, Term, Test};

/// Puts each input's words in the place of a `{}`.
fn filled(pattern: &str, inputs: &[Term]) -> String {
    let inputs = inputs.iter().map(Term::words).chain([String::new()]);
    pattern.split("{}").zip(inputs).map(|(piece, input)| piece.to_owned() + &input).collect()
}

impl Test {
    pub fn words(&self) -> String {
        let member = |test: &Self| match test {
            Self { is_negated: false, row: Row::Group(..) } => format!("({})", test.words()),
            _ => test.words(),
        };
        let words = match &self.row {
            Row::Holds(Term::Fact(fact, inputs)) if self.is_negated && !fact.denial.is_empty() => {
                return filled(fact.denial, inputs);
            }
            Row::Holds(term) if self.is_negated => return format!("not {}", term.words()),
            Row::Holds(term) => term.words(),
            Row::Group(join, tests) => Vec::from_iter(tests.iter().map(member)).join(join.word()),
            Row::Compare(left, comparison, right) => compared(left, *comparison, &right.words()),
            Row::Code(lua) => lua.clone(),
        };
        if self.is_negated { format!("not ({words})") } else { words }
    }
}

fn compared(left: &Sum, comparison: Comparison, right: &str) -> String {
    if let (Term::Fact(fact, inputs), []) = (&left.first, &left.rest[..]) {
        let input = filled("{}", inputs);
        match (fact.lua, comparison) {
            ("agent:carries", Comparison::AtLeast) => return format!("has {right} × {input}"),
            ("agent:distance_to", Comparison::AtMost) => {
                return format!("is within {right} of {input}");
            }
            ("self.elapsed", Comparison::AtLeast) => return format!("{right} s have passed"),
            _ => {}
        }
    }
    format!("{} {} {right}", left.words(), comparison.words())
}

impl Sum {
    pub fn words(&self) -> String {
        self.rest.iter().fold(self.first.words(), |words, (sign, term)| {
            format!("{words} {} {}", sign.words(), term.words())
        })
    }
}

impl Term {
    pub fn words(&self) -> String {
        match self {
            Self::Text(text) if text.is_empty() => "…".to_owned(),
            Self::Number(text) | Self::Text(text) => text.clone(),
            Self::Truth(truth) => truth.to_string(),
            Self::Nothing => "nothing".to_owned(),
            Self::Key(_, key) => key.replace('_', " "),
            Self::Fact(fact, inputs) => filled(fact.words, inputs),
            Self::Brackets(sum) => format!("({})", sum.words()),
        }
    }
}
