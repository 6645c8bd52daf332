//! All conversations, compiled. As JSON it is what `assets/kit/yarn/run.lua` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;

use serde::Serialize;

use super::command::Call;
use super::declarations::Variable;
use super::term::Term;
use crate::tree::json::is_default;
use crate::tree::{Json, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// By their keys: a title, or for one of a group more than that.
    pub nodes: BTreeMap<String, Node>,
    /// The keys of the nodes that have each title, in the order of the files.
    pub titles: BTreeMap<String, Vec<String>>,
    pub variables: BTreeMap<String, Variable>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Node {
    pub title: String,
    /// The file's name, without its folder and ending.
    pub file: String,
    pub line: u32,
    pub language: String,
    /// Only one of a group has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub when: Vec<Guard>,
    #[serde(skip_serializing_if = "is_default")]
    pub complexity: u32,
    /// Some expression may ask how often its title, or its key, has been visited.
    #[serde(skip_serializing_if = "Not::not")]
    pub counts_title: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub counts_key: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<Speech>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// A condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Guard {
    pub line: u32,
    pub text: String,
    /// The name under which the kit notes that it has been passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Term>,
}

/// The words of a line, an option or a topic.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Speech {
    pub line: u32,
    pub id: String,
    /// The id under which a shadow line's words are looked up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadows: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub speaker: String,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<(String, Term)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Offer {
    pub speech: Speech,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<Guard>,
    pub to: usize,
}

/// A line of a group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<Guard>,
    pub complexity: u32,
    pub to: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub line: u32,
    #[serde(flatten)]
    pub kind: StepKind,
}

/// `to`, `otherwise` and `after` are steps of the same node, counted from 1.
/// A step at which a conversation can wait has a `mark`, by which a save finds it again after a patch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum StepKind {
    /// Its mark is its id.
    Line {
        speech: Speech,
    },
    Options {
        mark: String,
        /// The keys of the nodes that are offered before `options`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        topics: Vec<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        options: Vec<Offer>,
        after: usize,
    },
    Group {
        candidates: Vec<Candidate>,
        after: usize,
    },
    Test {
        guard: Guard,
        otherwise: usize,
    },
    Go {
        to: usize,
    },
    Set {
        variable: String,
        value: Term,
    },
    Call {
        value: Term,
    },
    Command {
        mark: String,
        written: String,
        text: Term,
        /// With none, it goes to the game.
        #[serde(skip_serializing_if = "Option::is_none")]
        call: Option<Call>,
    },
    Jump {
        title: Term,
    },
    Detour {
        mark: String,
        title: Term,
    },
    Return,
    Stop,
    /// It stands in for what could not be compiled.
    Fail {
        message: String,
    },
}

impl Node {
    /// Every expression that it evaluates, with its line.
    pub fn terms(&self) -> Vec<(u32, &Term)> {
        let mut terms = self.own_terms();
        for Step { line, kind } in &self.steps {
            if let StepKind::Set { value: term, .. }
            | StepKind::Command { text: term, call: Some(_), .. } = kind
            {
                terms.push((*line, term));
            }
        }
        terms
    }

    /// Those whose values it does not hand to a variable, a script or a tree.
    pub fn own_terms(&self) -> Vec<(u32, &Term)> {
        let mut guards = Vec::from_iter(&self.when);
        let mut terms = Vec::new();
        for Step { line, kind } in &self.steps {
            match kind {
                StepKind::Options { options, .. } => {
                    guards.extend(options.iter().flat_map(|option| &option.guard));
                }
                StepKind::Group { candidates, .. } => {
                    guards.extend(candidates.iter().flat_map(|candidate| &candidate.guard));
                }
                StepKind::Test { guard, .. } => guards.push(guard),
                StepKind::Call { value: term }
                | StepKind::Command { text: term, call: None, .. }
                | StepKind::Jump { title: term }
                | StepKind::Detour { title: term, .. } => terms.push((*line, term)),
                _ => {}
            }
        }
        for guard in guards {
            terms.extend(guard.test.iter().map(|test| (guard.line, test)));
        }
        for speech in self.speeches() {
            terms.extend(speech.values.iter().map(|(_, value)| (speech.line, value)));
        }
        terms
    }

    /// Those that it reads or sets.
    pub fn variables(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for term in self.terms().into_iter().flat_map(|(_, term)| term.walk()) {
            if let Term::Variable(name, _) = term {
                names.insert(name.as_str());
            }
        }
        for step in &self.steps {
            if let StepKind::Set { variable, .. } = &step.kind {
                names.insert(variable.as_str());
            }
        }
        names
    }

    /// Its topic, lines and options.
    pub fn speeches(&self) -> Vec<&Speech> {
        let mut speeches = Vec::from_iter(&self.topic);
        for step in &self.steps {
            match &step.kind {
                StepKind::Line { speech } => speeches.push(speech),
                StepKind::Options { options, .. } => {
                    speeches.extend(options.iter().map(|option| &option.speech));
                }
                _ => {}
            }
        }
        speeches
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Command { call, .. } => call.as_ref(),
            _ => None,
        })
    }
}

impl Program {
    /// The titles that the node may lead to or ask about. None stands for any, since one is worked out.
    pub fn titles_after<'a>(&'a self, node: &'a Node) -> Option<BTreeSet<&'a str>> {
        let mut titles = BTreeSet::new();
        for step in &node.steps {
            match &step.kind {
                StepKind::Jump { title } | StepKind::Detour { title, .. } => {
                    titles.insert(title.as_text()?);
                }
                StepKind::Options { topics, .. } => {
                    titles.extend(topics.iter().map(|key| self.nodes[key].title.as_str()));
                }
                _ => {}
            }
        }
        for term in node.terms().into_iter().flat_map(|(_, term)| term.walk()) {
            if let Term::Call(name, arguments) = term
                && name == "has_any_content"
            {
                titles.insert(arguments[0].as_text()?);
            }
        }
        Some(titles)
    }

    pub fn nodes_titled(&self, title: &str) -> impl Iterator<Item = (&String, &Node)> {
        self.titles.get(title).into_iter().flatten().map(|key| (key, &self.nodes[key]))
    }

    /// What a bundle holds of the nodes with these titles.
    pub fn to_data<'a>(&self, titles: impl IntoIterator<Item = &'a str>) -> Json {
        let titles = BTreeMap::from_iter(
            titles.into_iter().filter_map(|title| self.titles.get_key_value(title)),
        );
        let keys = titles.values().copied().flatten();
        let nodes = BTreeMap::from_iter(keys.map(|key| (key, &self.nodes[key])));
        let speakers =
            nodes.values().flat_map(|node| node.speeches()).map(|speech| &speech.speaker);
        let letters = speakers.flat_map(|name| name.chars()).filter(|letter| !letter.is_ascii());
        let cases =
            |letter: char| (letter.to_uppercase().to_string(), letter.to_lowercase().to_string());
        let letters =
            BTreeMap::from_iter(letters.map(cases).filter(|(capital, small)| capital != small));
        serde_json::json!({ "titles": titles, "nodes": nodes, "letters": letters })
    }
}
