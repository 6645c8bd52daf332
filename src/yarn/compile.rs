//! Compiles the files of a project into one program. A node with an error fails when it is reached, and the others run.

use std::collections::{HashMap, HashSet};

use super::command::{self, Actions};
use super::declarations::Declarations;
use super::functions::Function;
use super::ids::digest;
use super::program::{Candidate, Guard, Node, Offer, Program, Speech, Step, StepKind};
use super::syntax::{
    self, Branch, Clause, Condition, Error, Expression, File, Line, Statement, StatementKind,
};
use super::term::{Term, ValueType};
use super::types::Scope;
use crate::tree::{FileId, Problem};

/// A node as it is written, with the key that it goes by.
struct Entry<'a> {
    key: String,
    file_name: &'a str,
    file: &'a File,
    node: &'a syntax::Node,
}

fn error_at(file: &str, line: u32, message: impl Into<String>) -> Problem {
    Problem::error(&FileId::dialogue(file), message).at_line(line)
}

fn place(file: &str, line: u32) -> String {
    format!("{}:{line}", FileId::dialogue(file).usual_path())
}

/// `files` have their names.
pub fn compile(files: &[(&str, &File)], actions: &Actions) -> Program {
    let mut declarations = Declarations::of(files);
    let mut program = Program { variables: declarations.variables(), ..Program::default() };
    for (name, file) in files {
        program
            .problems
            .extend(file.errors.iter().map(|own| error_at(name, own.line, &own.message)));
    }
    program.problems.append(&mut declarations.problems);
    check_ids(files, &mut program.problems);
    let entries = list_nodes(files, &mut program);
    let mut topics = HashMap::<String, Vec<String>>::new();
    for Entry { key, node, .. } in &entries {
        for speaker in node.offered_by.iter().filter(|_| node.topic.is_some()) {
            topics.entry(speaker.to_lowercase()).or_default().push(key.clone());
        }
    }
    for entry in &entries {
        let mut compiler = Compiler {
            entry,
            scope: &declarations.scope,
            actions,
            topics: &topics,
            program: &program,
            steps: Vec::new(),
            marks: HashMap::new(),
            problems: Vec::new(),
            fatal: entry.node.error.clone(),
        };
        let node = compiler.node();
        let problems = compiler.problems;
        program.problems.extend(problems);
        program.nodes.insert(entry.key.clone(), node);
    }
    note_visits(&entries, &declarations.scope, &mut program);
    program
}

fn check_ids(files: &[(&str, &File)], problems: &mut Vec<Problem>) {
    let lines =
        || files.iter().flat_map(|(name, file)| file.lines.iter().map(move |line| (*name, line)));
    let mut by_id = HashMap::<&str, (&str, &Line)>::new();
    for (name, line) in lines() {
        let (first_file, first) = *by_id.entry(&line.id).or_insert((name, line));
        // Two ids that are both derived are alike only in nodes of one title, which have their own error.
        if !std::ptr::eq(first, line) && (line.id_at.is_none() || first.id_at.is_none()) {
            let other = place(first_file, first.number);
            let message =
                format!("{other} has the id #{} too; remove it from one of them", line.id);
            problems.push(error_at(name, line.number, message));
        }
    }
    for (name, line) in lines() {
        let Some(id) = &line.shadows else { continue };
        let message = match by_id.get(id.as_str()) {
            None => format!("there is no #{id} for this line to shadow"),
            Some(_) if !line.values.is_empty() => "a shadow line cannot show values".to_owned(),
            Some((_, source)) if (&source.speaker, &source.text) == (&line.speaker, &line.text) => {
                continue;
            }
            Some((file, source)) => {
                format!("a shadow line needs the very words of {}", place(file, source.number))
            }
        };
        problems.push(error_at(name, line.number, message));
    }
}

/// Fills in the program's titles. Of two nodes that clash, the first is kept.
fn list_nodes<'a>(files: &[(&'a str, &'a File)], program: &mut Program) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    let mut firsts = HashMap::<&str, (&str, &syntax::Node)>::new();
    let mut keys = HashSet::new();
    for (file_name, file) in files.iter().copied() {
        for node in file.nodes.iter().filter(|node| !node.title.is_empty()) {
            let mut key = file.key_of(node);
            let (first_file, first) = *firsts.entry(&node.title).or_insert((file_name, node));
            let is_grouped = !node.when.is_empty() && !first.when.is_empty();
            if keys.contains(&key) && node.subtitle.is_empty() {
                key = format!("{key}.{}", program.titles[&node.title].len());
            }
            let message = if !is_grouped && !std::ptr::eq(first, node) {
                format!(
                    "{} has the title {} too; rename one, or give each a when: header",
                    place(first_file, first.title_line),
                    node.title
                )
            } else if !keys.insert(key.clone()) {
                format!("another node {} has the subtitle {} too", node.title, node.subtitle)
            } else {
                program.titles.entry(node.title.clone()).or_default().push(key.clone());
                entries.push(Entry { key, file_name, file, node });
                continue;
            };
            program.problems.push(error_at(file_name, node.title_line, message));
        }
    }
    entries
}

/// Has the visits of those nodes counted that some expression asks about.
fn note_visits(entries: &[Entry], scope: &Scope, program: &mut Program) {
    let mut asked = HashSet::new();
    let mut may_ask_any = false;
    for node in program.nodes.values() {
        for (line, whole) in node.terms() {
            for term in whole.walk() {
                let Term::Call(name, arguments) = term else { continue };
                if Function::named(name).is_none_or(|function| function.names != "nodes") {
                    continue;
                }
                let Some(title) = arguments[0].as_text() else {
                    may_ask_any = true;
                    continue;
                };
                if !program.titles.contains_key(title) && !program.nodes.contains_key(title) {
                    let hint = scope.hints.near(title, program.titles.keys());
                    let message = format!("there is no node \"{title}\"{hint}");
                    program.problems.push(error_at(&node.file, line, message).into_warning());
                }
                asked.insert(title.to_owned());
            }
        }
    }
    for entry in entries.iter().filter(|entry| !entry.node.is_untracked) {
        if let Some(node) = program.nodes.get_mut(&entry.key) {
            node.counts_title = may_ask_any || asked.contains(&node.title);
            node.counts_key =
                entry.key != node.title && (may_ask_any || asked.contains(&entry.key));
        }
    }
}

/// As Yarn Spinner reckons it: the more specific content wins.
fn complexity(condition: &Condition) -> u32 {
    let is_logic =
        |part: &&Expression| matches!(part, Expression::Operation("not" | "and" | "or" | "xor", _));
    let of_test =
        condition.test.as_ref().map_or(0, |test| 1 + test.walk().filter(is_logic).count());
    of_test as u32 + u32::from(condition.is_once)
}

/// Compiles one node.
struct Compiler<'a> {
    entry: &'a Entry<'a>,
    scope: &'a Scope,
    actions: &'a Actions,
    /// The keys of the topics of each speaker, whose name is in lower case.
    topics: &'a HashMap<String, Vec<String>>,
    program: &'a Program,
    steps: Vec<Step>,
    /// How often each name has been given.
    marks: HashMap<String, usize>,
    problems: Vec<Problem>,
    /// The first error that keeps the node from running. Half a node could pay and never note that it has.
    fatal: Option<Error>,
}

impl Compiler<'_> {
    fn node(&mut self) -> Node {
        let Entry { key, file_name, file, node } = self.entry;
        let when = node.when.iter().map(|condition| self.guard(condition, key.clone())).collect();
        let topic = node.topic.map(|topic| self.speech(&file.lines[topic]));
        if node.topic.is_some() == node.offered_by.is_empty() {
            let message = "a topic needs both headers: for: SPEAKER and topic: WORDS";
            self.warn(node.title_line, message.to_owned());
        }
        self.block(&node.body);
        if let Some(Error { line, message }) = self.fatal.take() {
            self.steps = vec![Step { line, kind: StepKind::Fail { message } }];
        }
        Node {
            title: node.title.clone(),
            file: (*file_name).to_owned(),
            line: node.title_line,
            language: file.language.clone(),
            when,
            complexity: node.when.iter().map(complexity).sum(),
            topic,
            steps: std::mem::take(&mut self.steps),
            ..Node::default()
        }
    }

    fn refuse(&mut self, line: u32, message: String) {
        self.problems.push(error_at(self.entry.file_name, line, &message));
        self.fatal.get_or_insert(Error { line, message });
    }

    fn warn(&mut self, line: u32, message: String) {
        self.problems.push(error_at(self.entry.file_name, line, message).into_warning());
    }

    fn or_refuse(&mut self, line: u32, term: Result<Term, String>) -> Term {
        term.unwrap_or_else(|message| {
            self.refuse(line, message);
            Term::Constant(false.into())
        })
    }

    fn term(&mut self, line: u32, expression: &Expression, wanted: Option<&ValueType>) -> Term {
        self.or_refuse(line, self.scope.term(expression, wanted))
    }

    /// A name that no other step of the node has, and that other edits of the node leave as it is.
    fn mark(&mut self, name: String) -> String {
        let count = self.marks.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}:{count}") }
    }

    /// The number that the next step will have.
    fn next(&self) -> usize {
        self.steps.len() + 1
    }

    /// Gives the step's place, for it to be filled in once its targets are known.
    fn reserve(&mut self, line: u32) -> usize {
        self.push(line, StepKind::Return);
        self.steps.len() - 1
    }

    fn push(&mut self, line: u32, kind: StepKind) {
        self.steps.push(Step { line, kind });
    }

    /// Makes each of these reserved steps lead to the next one that comes.
    fn join(&mut self, exits: Vec<usize>) {
        for exit in exits {
            self.steps[exit].kind = StepKind::Go { to: self.next() };
        }
    }

    fn guard(&mut self, condition: &Condition, name: String) -> Guard {
        let Condition { line, text, is_once, test } = condition;
        let test = test.as_ref().map(|test| self.term(*line, test, Some(&ValueType::Bool)));
        Guard { line: *line, text: text.clone(), once: is_once.then_some(name), test }
    }

    fn guard_of(&mut self, line: &Line) -> Option<Guard> {
        line.condition.as_ref().map(|condition| self.guard(condition, line.id.clone()))
    }

    fn speech(&mut self, line: &Line) -> Speech {
        let value = |(name, value): &(String, Expression)| {
            (name.clone(), self.term(line.number, value, None))
        };
        Speech {
            line: line.number,
            id: line.id.clone(),
            shadows: line.shadows.clone(),
            speaker: line.speaker.clone(),
            text: line.text.clone(),
            values: line.values.iter().map(value).collect(),
            tags: line.tags.clone(),
        }
    }

    fn say(&mut self, line: &Line) {
        let speech = self.speech(line);
        self.push(line.number, StepKind::Line { speech });
    }

    fn block(&mut self, body: &[Statement]) {
        let file = self.entry.file;
        for Statement { line, kind } in body {
            let line = *line;
            match kind {
                StatementKind::Line(own) => self.line(&file.lines[*own]),
                StatementKind::Options { topics_of, options } => {
                    self.options(line, topics_of, options)
                }
                StatementKind::LineGroup(branches) => self.group(line, branches),
                StatementKind::If(clauses) => self.clauses(line, clauses),
                StatementKind::Set { variable, value } => self.set(line, variable, value),
                StatementKind::Call(call) => {
                    let value = self.term(line, call, None);
                    self.push(line, StepKind::Call { value });
                }
                StatementKind::Command(own) => self.command(&file.commands[*own]),
                StatementKind::Jump { target, is_detour } => self.jump(line, target, *is_detour),
                StatementKind::Return => self.push(line, StepKind::Return),
                StatementKind::Stop => self.push(line, StepKind::Stop),
            }
        }
    }

    fn line(&mut self, line: &Line) {
        if let Some(guard) = self.guard_of(line) {
            self.push(line.number, StepKind::Test { guard, otherwise: self.next() + 2 });
        }
        self.say(line);
    }

    fn options(&mut self, line: u32, topics_of: &[String], branches: &[Branch]) {
        let mut topics = Vec::new();
        for speaker in topics_of {
            match self.topics.get(&speaker.to_lowercase()) {
                Some(keys) => topics.extend(keys.iter().cloned()),
                None => {
                    let hint = self.scope.hints.near(&speaker.to_lowercase(), self.topics.keys());
                    if !hint.is_empty() {
                        self.warn(line, format!("no node is a topic for {speaker}{hint}"));
                    }
                }
            }
        }
        let mark = self.mark("options".to_owned());
        let head = self.reserve(line);
        let mut options = Vec::new();
        let mut exits = Vec::new();
        for branch in branches {
            let own = &self.entry.file.lines[branch.line];
            options.push(Offer {
                speech: self.speech(own),
                guard: self.guard_of(own),
                to: self.next(),
            });
            self.block(&branch.body);
            exits.push(self.reserve(own.number));
        }
        self.join(exits);
        // Written options are found again by the id of any of them.
        let mark = options.first().map_or(mark, |first| first.speech.id.clone());
        self.steps[head].kind = StepKind::Options { mark, topics, options, after: self.next() };
    }

    fn group(&mut self, line: u32, branches: &[Branch]) {
        let head = self.reserve(line);
        let mut candidates = Vec::new();
        let mut exits = Vec::new();
        for branch in branches {
            let own = &self.entry.file.lines[branch.line];
            candidates.push(Candidate {
                id: own.id.clone(),
                guard: self.guard_of(own),
                complexity: own.condition.as_ref().map_or(0, complexity),
                to: self.next(),
            });
            self.say(own);
            self.block(&branch.body);
            exits.push(self.reserve(own.number));
        }
        self.join(exits);
        self.steps[head].kind = StepKind::Group { candidates, after: self.next() };
    }

    fn clauses(&mut self, line: u32, clauses: &[Clause]) {
        let mut exits = Vec::new();
        for Clause { condition, body } in clauses {
            let Some(condition) = condition else {
                self.block(body);
                break;
            };
            let name = if condition.is_once { self.name_of_once(body) } else { String::new() };
            let guard = self.guard(condition, name);
            let head = self.reserve(condition.line);
            self.block(body);
            exits.push(self.reserve(line));
            self.steps[head].kind = StepKind::Test { guard, otherwise: self.next() };
        }
        self.join(exits);
    }

    /// It goes by the first line or command within it, so that a block which a patch adds does not count as seen.
    fn name_of_once(&mut self, body: &[Statement]) -> String {
        let Entry { file, key, .. } = self.entry;
        let name = |statement: &Statement| match &statement.kind {
            StatementKind::Line(line) => Some(file.lines[*line].id.clone()),
            StatementKind::Options { options: branches, .. }
            | StatementKind::LineGroup(branches) => {
                Some(file.lines[branches.first()?.line].id.clone())
            }
            StatementKind::Command(own) => {
                Some(format!("{key}:{}", digest(&file.commands[*own].source)))
            }
            StatementKind::Set { variable, .. } => Some(format!("{key}:{variable}")),
            _ => None,
        };
        let first = syntax::walk(body).find_map(name).unwrap_or_else(|| key.clone());
        self.mark(format!("once:{first}"))
    }

    fn set(&mut self, line: u32, variable: &str, value: &Expression) {
        if self.scope.smart.contains_key(variable) {
            self.refuse(line, format!("${variable} is worked out from others, and cannot be set"));
        }
        let value = self.term(line, value, self.scope.types.get(variable));
        self.push(line, StepKind::Set { variable: variable.to_owned(), value });
    }

    fn command(&mut self, command: &syntax::Command) {
        let line = command.line;
        let mark = self.mark(format!("command:{}", digest(&command.source)));
        let text = self.or_refuse(line, command::joined(self.scope, &command.text));
        let action = command.action_name().and_then(|name| self.actions.get(&name));
        let mut call = None;
        match action.map(|action| (action, command.arguments(action))) {
            // Written for another tool, it may well be a command of the game's that has a `std/` script's name.
            Some((action, Err(cause))) if action.file.name.starts_with("std/") => {
                self.warn(line, format!("this command goes to the game, since {cause}"));
            }
            Some((action, _)) => match command::call(self.scope, command, action) {
                Ok(found) => call = Some(found),
                Err(message) => self.refuse(line, message),
            },
            None => {}
        }
        self.push(line, StepKind::Command { mark, written: command.source.clone(), text, call });
    }

    fn jump(&mut self, line: u32, target: &Expression, is_detour: bool) {
        let title = self.term(line, target, Some(&ValueType::String));
        let titles = &self.program.titles;
        // A node that has yet to be written keeps nothing before the jump from being read.
        if let Some(missing) = title.as_text().filter(|title| !titles.contains_key(*title)) {
            let hint = self.scope.hints.near(missing, titles.keys());
            let message = format!("there is no node \"{missing}\"{hint}");
            self.problems.push(error_at(self.entry.file_name, line, message));
        }
        if is_detour {
            let mark = self.mark(format!("detour:{}", title.as_text().unwrap_or_default()));
            self.push(line, StepKind::Detour { mark, title });
        } else {
            self.push(line, StepKind::Jump { title });
        }
    }
}
