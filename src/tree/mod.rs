//! The tree document: nodes and their kinds, edits, layout hints and the JSON form.
//! Nothing here runs a tree or touches a file.

mod accents;
mod conflict;
mod declaration;
mod document;
mod edit;
mod field;
mod hint;
mod history;
mod hours;
pub mod json;
mod kind;
mod label;
pub mod limits;
mod lines;
pub mod migrate;
mod node;
mod problem;
mod service;
mod shape;
mod strip;
mod transition;
mod value;
#[cfg(feature = "tools")]
mod variant;

pub use accents::{composed, in_either_form};
pub use conflict::{Conflict, Move, Parent, Side, field_words, value_words};
pub use declaration::{Declaration, Declarations, Incidental, Meta, Param, Type};
pub use document::{Comment, Direction, Layout, Spot, Tree};
pub use edit::{Edit, EditError};
pub use field::Field;
pub use hint::{Hints, did_you_mean};
pub use history::History;
pub use hours::{DAY_MINUTES, Hour, TimeOfDay, WEEKDAYS};
pub use kind::{Arity, Category, Kind, Mode, Outcome, Preset, Until};
pub use label::{brief, capitalised, label, sentence};
pub use lines::{Line, placeholders};
pub use node::Node;
pub use problem::{FileId, FileKind, Problem, Severity};
pub use shape::shape_problems;
pub use transition::{On, Orphan, Transition};
pub use value::Value;
#[cfg(feature = "tools")]
pub use variant::{Origin, ResolvedVariant, Variant};

/// Plain JSON data.
pub type Json = serde_json::Value;
/// Fields that this version does not know. They are kept so that they survive a save.
pub type Unknown = std::collections::BTreeMap<String, Json>;
