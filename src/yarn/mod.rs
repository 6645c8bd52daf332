//! The compiler of Yarn, the language of conversations. The kit runs what it makes.
//!
//! | Stage | Where |
//! |---|---|
//! | A file's text becomes its `syntax`, with the tokens that colour it | `scanner`, `expression`, `row`, `parser`, `ids` |
//! | The enums, declarations and variables of all files get their types | `declarations`, `functions`, `types` |
//! | Each node becomes a flat list of steps | `compile`, `command`, `program` |

mod command;
mod compile;
mod declarations;
mod expression;
mod functions;
mod ids;
mod parser;
mod program;
mod row;
mod scanner;
pub mod syntax;
mod term;
mod types;

pub use command::{Action, Actions, Call};
pub use compile::compile;
pub use declarations::Variable;
pub use functions::{FUNCTIONS, Function};
pub use program::{Candidate, Guard, Node, Offer, Program, Speech, StepKind};
pub use row::KEYWORDS;
pub use syntax::File;
pub use term::{Term, ValueType};

/// Bytes in one line.
const LONGEST_LINE: usize = 8000;
/// Levels of options, groups and conditions inside each other.
const DEEPEST_BLOCK: usize = 64;
/// Levels and terms of an expression, with every smart variable in its place.
const DEEPEST_EXPRESSION: usize = 48;
const LARGEST_EXPRESSION: usize = 1000;
