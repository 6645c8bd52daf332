//! Plays conversations with no scene, for a reader. It runs no command.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::json;

use crate::chance::derive_seed;
use crate::project::Project;
use crate::runtime::data;
use crate::tree::{FileId, Json, Problem, Tree, did_you_mean};
use crate::{Brain, Bundle, Change, Error, Library, Message, Saying, Spawn, Status, yarn};

const READER: &str = "reader";
const TREE: &str = "rehearsal";
/// Lines and commands with no options between them.
const LONGEST_SPEECH: usize = 100_000;

/// What comes next in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum Beat {
    Line(Saying),
    /// It waits for [`Rehearsal::answer`].
    Options(Vec<Saying>),
    Command(String),
    /// With the error that has ended it, if one has.
    End(Option<String>),
}

pub struct Rehearsal {
    pub library: Library,
    /// What is wrong with the files of Yarn. A node with an error fails when it is reached.
    pub problems: Vec<Problem>,
    titles: Vec<String>,
    reader: mlua::Value,
    seed: u64,
    brain: Option<Brain>,
    changes: Rc<RefCell<VecDeque<Change>>>,
    error: Rc<RefCell<Option<String>>>,
    beats_in_a_row: usize,
}

impl Rehearsal {
    /// A bundle with every conversation, and the tree `rehearsal`, whose argument `node` names the one that it holds.
    pub fn bundle(project: &Project) -> (Bundle, yarn::Program) {
        let files = Vec::from_iter(project.dialogue_files().map(|(name, file)| (name, &**file)));
        let program = yarn::compile(&files, &yarn::Actions::new());
        let mut bundle = project.bundle(&project.uses([FileId::script("std/converse")]));
        let mut data = program.to_data(program.titles.keys().map(String::as_str));
        for (name, variable) in &program.variables {
            if let Some(default) = &variable.default {
                data["variables"][name] = json!({ "default": default });
            }
        }
        bundle.dialogue = data.into();
        project.add_texts(&mut bundle);
        let root = json!({ "kind": "action", "script": "std/converse", "params": { "node": { "expr": "args.node" } } });
        let tree = json!({ "format": "pleach-tree", "version": 3, "loop": false, "args": { "node": {} }, "root": root });
        bundle.trees.extend(Tree::from_json(tree).map(|tree| (TREE.to_owned(), Arc::new(tree))));
        (bundle, program)
    }

    pub fn new(project: &Project, seed: u64) -> Result<Self, Error> {
        let (bundle, program) = Self::bundle(project);
        let library = Library::load(&bundle)?;
        let changes = Rc::new(RefCell::new(VecDeque::new()));
        let heard = changes.clone();
        library.on_change(move |change| heard.borrow_mut().push_back(change.clone()));
        let error = Rc::new(RefCell::new(None));
        let noted = error.clone();
        library.on_message(move |message| {
            if let Message::Error(error) = message {
                noted.replace(Some(error.message.clone()));
            }
        });
        let reader = mlua::Value::Table(library.lua().create_table()?);
        library.add(&reader, READER)?;
        library.kit().wait_for_reader(Some(READER))?;
        Ok(Self {
            library,
            problems: program.problems,
            titles: program.titles.into_keys().collect(),
            reader,
            seed,
            brain: None,
            changes,
            error,
            beats_in_a_row: 0,
        })
    }

    /// Any conversation that is running is broken off. Variables, and what has been seen, stay.
    pub fn start(&mut self, title: &str) -> Result<(), String> {
        if !self.titles.iter().any(|known| known == title) {
            return Err(format!(
                "there is no node \"{title}\"{}",
                did_you_mean(title, &self.titles)
            ));
        }
        self.spawn(title).map_err(|error| error.to_string())
    }

    fn spawn(&mut self, title: &str) -> Result<(), Error> {
        if let Some(mut brain) = self.brain.take() {
            brain.stop()?;
        }
        self.changes.take();
        self.beats_in_a_row = 0;
        self.seed = derive_seed(self.seed, title);
        let world = self.library.lua().create_table_from([("hour", 12)])?;
        let spawn = Spawn::new().agent(self.reader.clone()).world(mlua::Value::Table(world));
        self.brain = Some(
            self.library
                .spawn(TREE, spawn.name(READER).seed(self.seed).arg("node", json!(title)))?,
        );
        Ok(())
    }

    /// `name` has no `$`.
    pub fn set(&self, name: &str, value: &Json) -> Result<(), Error> {
        Ok(self.library.shared().raw_set(name, data::to_lua(self.library.lua(), value)?)?)
    }

    /// Picks an option, counted from 1. False if it is not available. If none is, go on with [`next_beat`](Self::next_beat).
    pub fn answer(&self, number: usize) -> Result<bool, Error> {
        self.library.kit().answer(READER, number)
    }

    /// Options are told again until one is picked.
    pub fn next_beat(&mut self) -> Result<Beat, Error> {
        self.beats_in_a_row += 1;
        if self.beats_in_a_row > LONGEST_SPEECH {
            self.brain.take().map(|mut brain| brain.stop()).transpose()?;
            let cause = format!(
                "the conversation is past the limit of {LONGEST_SPEECH} lines with no options"
            );
            return Ok(Beat::End(Some(cause)));
        }
        loop {
            let change = self.changes.borrow_mut().pop_front();
            match change {
                Some(Change::Line { saying, .. }) => return Ok(Beat::Line(saying)),
                Some(Change::Command { text, .. }) => return Ok(Beat::Command(text)),
                Some(Change::Options { options, .. }) => {
                    if options.iter().any(|option| option.available) {
                        self.beats_in_a_row = 0;
                    }
                    return Ok(Beat::Options(options));
                }
                Some(_) => {}
                None if self.brain.is_none() => return Ok(Beat::End(self.error.take())),
                None => self.step()?,
            }
        }
    }

    fn step(&mut self) -> Result<(), Error> {
        let Some(brain) = &mut self.brain else { return Ok(()) };
        let kit = self.library.kit();
        if kit.call("is_asked", READER)? {
            return kit.call("retell_talks", ());
        }
        kit.go_on(READER)?;
        self.library.update(0.0)?;
        if brain.tick(0.0)? != Status::Running {
            self.brain = None;
        }
        Ok(())
    }
}
