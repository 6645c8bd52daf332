//! Tests and values as rows of lists. A file holds only their Lua, and the rows are read back from that.

mod facts;
mod read;
mod words;

pub use facts::{FACTS, Fact};

use crate::analysis::write::{field, quote};

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub is_negated: bool,
    pub row: Row,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Row {
    /// Of two tests or more.
    Group(Join, Vec<Test>),
    Compare(Sum, Comparison, Sum),
    /// The term is neither false nor nothing.
    Holds(Term),
    /// Lua that has no row. It binds more tightly than `and`.
    Code(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    All,
    Any,
}

/// Terms with signs between them. As in Lua, multiplying and dividing go first.
#[derive(Clone, Debug, PartialEq)]
pub struct Sum {
    pub first: Term,
    pub rest: Vec<(Sign, Term)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// As it is written, since `3` and `3.0` are not quite the same in Lua.
    Number(String),
    Text(String),
    Truth(bool),
    Nothing,
    Key(Board, String),
    /// With a term for each of the fact's inputs.
    Fact(&'static Fact, Vec<Term>),
    /// Of two terms or more.
    Brackets(Box<Sum>),
}

/// Declares an enum whose variants each have their Lua and their words.
macro_rules! spelled {
    ($name:ident { $($variant:ident $lua:literal $words:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn lua(self) -> &'static str { match self { $(Self::$variant => $lua),* } }

            pub fn words(self) -> &'static str { match self { $(Self::$variant => $words),* } }

            fn from_lua(lua: &str) -> Option<Self> { Self::ALL.iter().copied().find(|one| one.lua() == lua) }
        }
    };
}

spelled!(Comparison {
    Is "==" "is",
    IsNot "~=" "is not",
    AtLeast ">=" "is at least",
    AtMost "<=" "is at most",
    Above ">" "is above",
    Below "<" "is below",
});

spelled!(Sign {
    Plus "+" "+",
    Minus "-" "−",
    Times "*" "×",
    Over "/" "÷",
});

spelled!(Board {
    Own "bb" "Keys",
    Arguments "args" "Arguments",
    Shared "shared" "Keys that all share",
});

impl Join {
    fn word(self) -> &'static str {
        if self == Self::All { " and " } else { " or " }
    }
}

impl From<Term> for Sum {
    fn from(first: Term) -> Self {
        Self { first, rest: Vec::new() }
    }
}

impl From<Row> for Test {
    fn from(row: Row) -> Self {
        Self { is_negated: false, row }
    }
}

impl Test {
    /// The tests joined so, or the only one, or none.
    pub fn joined(join: Join, mut tests: Vec<Self>) -> Option<Self> {
        if tests.len() > 1 { Some(Row::Group(join, tests).into()) } else { tests.pop() }
    }

    /// Whether a fact is asked about, or compared with, a name that was never filled in.
    pub fn has_blank(&self) -> bool {
        let is_blank = |term: &Term| matches!(term, Term::Text(text) if text.is_empty());
        match &self.row {
            Row::Group(_, tests) => tests.iter().any(Self::has_blank),
            Row::Holds(Term::Fact(_, inputs)) => inputs.iter().any(is_blank),
            Row::Compare(Sum { first: Term::Fact(_, inputs), .. }, _, right) => {
                inputs.iter().chain([&right.first]).any(is_blank)
            }
            _ => false,
        }
    }

    pub fn to_lua(&self) -> String {
        let member = |test: &Self| match test {
            Self { is_negated: false, row: Row::Group(..) } => format!("({})", test.to_lua()),
            _ => test.to_lua(),
        };
        let lua = match &self.row {
            Row::Group(join, tests) => Vec::from_iter(tests.iter().map(member)).join(join.word()),
            Row::Compare(left, comparison, right) => {
                format!("{} {} {}", left.to_lua(), comparison.lua(), right.to_lua())
            }
            Row::Holds(term) => term.to_lua(),
            Row::Code(lua) => lua.clone(),
        };
        match (self.is_negated, &self.row) {
            (false, _) => lua,
            (true, Row::Holds(_)) => format!("not {lua}"),
            (true, _) => format!("not ({lua})"),
        }
    }
}

impl Sum {
    pub fn to_lua(&self) -> String {
        self.rest.iter().fold(self.first.to_lua(), |lua, (sign, term)| {
            format!("{lua} {} {}", sign.lua(), term.to_lua())
        })
    }
}

impl Term {
    /// None unless the text is a number in plain decimals.
    pub fn number(text: &str) -> Option<Self> {
        let is_plain = text
            .trim_start_matches('-')
            .chars()
            .all(|letter| letter.is_ascii_digit() || letter == '.');
        (is_plain && text.parse::<f64>().is_ok()).then(|| Self::Number(text.to_owned()))
    }

    pub fn to_lua(&self) -> String {
        match self {
            Self::Number(digits) => digits.clone(),
            Self::Text(text) => quote(text),
            Self::Truth(truth) => truth.to_string(),
            Self::Nothing => "nil".to_owned(),
            Self::Key(board, key) => field(board.lua(), key),
            Self::Fact(fact, inputs) if inputs.is_empty() => fact.lua.to_owned(),
            Self::Fact(fact, inputs) => format!(
                "{}({})",
                fact.lua,
                Vec::from_iter(inputs.iter().map(Self::to_lua)).join(", ")
            ),
            Self::Brackets(sum) => format!("({})", sum.to_lua()),
        }
    }
}
