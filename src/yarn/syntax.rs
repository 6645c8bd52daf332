//! A Yarn file as it is written.

use std::ops::Range;
use std::sync::Arc;

use crate::tree::Json;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub source: Arc<str>,
    /// That of its words, by the tag `#language:` at its top. It decides their plurals.
    pub language: String,
    pub nodes: Vec<Node>,
    /// Every line, option and topic of its nodes.
    pub lines: Vec<Line>,
    pub commands: Vec<Command>,
    pub declarations: Vec<Declaration>,
    pub enums: Vec<Enum>,
    /// In the order of the text. They do not overlap, and what lies between them is plain words.
    pub tokens: Vec<Token>,
    pub errors: Vec<Error>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub line: u32,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    /// Bytes of the source.
    pub span: Range<usize>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Comment,
    /// `---`, `===`, arrows, brackets and operators.
    Punctuation,
    Keyword,
    /// The key of a header.
    Header,
    /// A node's own title.
    Title,
    /// A title that is jumped or detoured to.
    Target,
    /// Before a line's colon, and after `for:` or `topics`.
    Speaker,
    /// Without its `$`.
    Variable,
    Function,
    /// An enum, one of its cases, or a type.
    TypeName,
    Number,
    /// What stands between the quotation marks of an expression's string.
    Text,
    /// A command's first word.
    Command,
    /// One of its further words, without any name or quotation marks.
    Argument,
    Markup,
    Tag,
    LineId,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub title: String,
    pub subtitle: String,
    /// From its first header to its `===`.
    pub rows: Range<u32>,
    pub title_line: u32,
    pub when: Vec<Condition>,
    /// Those among whose topics it stands.
    pub offered_by: Vec<String>,
    /// Its place in the file's `lines`.
    pub topic: Option<usize>,
    pub is_untracked: bool,
    pub body: Vec<Statement>,
    /// The places of its own in the file's `lines`.
    pub lines: Range<usize>,
    /// The first that keeps it from running.
    pub error: Option<Error>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub line: u32,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// By its place in the file's `lines`.
    Line(usize),
    Options {
        topics_of: Vec<String>,
        options: Vec<Branch>,
    },
    LineGroup(Vec<Branch>),
    /// `if` or `once`, with any `elseif` and `else`.
    If(Vec<Clause>),
    Set {
        variable: String,
        value: Expression,
    },
    Call(Expression),
    /// By its place in the file's `commands`.
    Command(usize),
    Jump {
        target: Expression,
        is_detour: bool,
    },
    Return,
    Stop,
}

/// An option, or a line of a group, with what is indented below it.
#[derive(Clone, Debug)]
pub struct Branch {
    pub line: usize,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// None for `else`.
    pub condition: Option<Condition>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, Default)]
pub struct Condition {
    pub line: u32,
    /// As it is written, such as `once if $gold > 3`.
    pub text: String,
    pub is_once: bool,
    pub test: Option<Expression>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Line,
    Option,
    Topic,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub number: u32,
    pub role: Role,
    /// Such as `line:a1`. One that is not written is derived from its words.
    pub id: String,
    /// The byte at which its id is to be written, if it needs one.
    pub id_at: Option<usize>,
    /// The id of the line that it repeats.
    pub shadows: Option<String>,
    /// The two are templates: `{NAME}` stands for one of `values`, and a backslash keeps `\`, `{`, `}`, `[` and `]` as they are.
    pub speaker: String,
    pub text: String,
    pub values: Vec<(String, Expression)>,
    pub tags: Vec<String>,
    pub condition: Option<Condition>,
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub line: u32,
    /// As it is written.
    pub source: String,
    pub text: Vec<Piece>,
    /// The first is its name.
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// `item` in `item=herb`.
    pub name: Option<String>,
    pub pieces: Vec<Piece>,
    pub is_quoted: bool,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Value(Expression),
}

impl Word {
    /// None if any of it is worked out.
    pub fn text(&self) -> Option<&str> {
        match &self.pieces[..] {
            [] => Some(""),
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }
}

impl Command {
    pub fn name(&self) -> Option<&str> {
        self.words.first()?.text()
    }
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub line: u32,
    pub variable: String,
    pub value: Expression,
    pub of: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub line: u32,
    pub name: String,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub line: u32,
    pub name: String,
    pub value: Option<Expression>,
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(Json),
    Variable(String),
    /// `Food.Pear`, or `.Pear`.
    Case {
        of: Option<String>,
        name: String,
    },
    Call(String, Vec<Expression>),
    /// With one operand or two. Each has one spelling: `not`, `and`, `or`, `xor`, `==`, `!=`, `<`, `<=`, `+` and so on.
    Operation(&'static str, Vec<Expression>),
}

impl Expression {
    /// It, and all that it holds.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            if let Self::Call(_, operands) | Self::Operation(_, operands) = next {
                waiting.extend(operands.iter().rev());
            }
            Some(next)
        })
    }
}

/// The statements, and all that are indented below them.
pub fn walk(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut waiting = Vec::from_iter(body.iter().rev());
    std::iter::from_fn(move || {
        let next = waiting.pop()?;
        match &next.kind {
            StatementKind::Options { options: branches, .. }
            | StatementKind::LineGroup(branches) => {
                waiting.extend(branches.iter().flat_map(|branch| &branch.body).rev());
            }
            StatementKind::If(clauses) => {
                waiting.extend(clauses.iter().flat_map(|clause| &clause.body).rev());
            }
            _ => {}
        }
        Some(next)
    })
}
