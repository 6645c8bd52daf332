//! Tells chatter from what can make a difference.
//!
//! Each step has an *exit*: the next point at which something happens that counts. A branch whose ways all have the same
//! exit is chatter, and what it tests and remembers is left out. A variable counts if something that counts reads it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Place;
use crate::analysis::KeySet;
use crate::yarn::{Candidate, Function, Guard, Node, Offer, Program, StepKind, Term};

/// Beyond so many branches in a row, the next is taken to count.
const DEEPEST: usize = 100;
/// If so many passes have each found more that counts, everything is taken to.
const MOST_PASSES: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    /// What a conversation does.
    Effects,
    /// Also which lines it can come to.
    Lines,
    /// Nothing is taken for chatter.
    Everything,
}

/// Nodes go by their places in the list of the scene's, and a title by that of its first node.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Exit {
    Step(usize, usize),
    /// A node of this title is picked and entered.
    Title(usize),
    Jump(usize),
    Return,
    Stop,
}

/// What counts of the nodes that have one title.
#[derive(Default)]
pub struct Counted {
    /// The lines whose expressions and draws count.
    pub lines: BTreeSet<Place>,
    /// Other lines whose expressions are read.
    pub watched: BTreeSet<Place>,
    pub once: BTreeSet<String>,
    /// The ids of the members of each group.
    pub groups: BTreeSet<Vec<String>>,
    /// The titles and keys whose visits it tests, each with the count from which more make no difference.
    pub visits: BTreeMap<String, u64>,
    pub reads_stages: bool,
}

#[derive(Default)]
pub struct Relevance {
    pub titles: HashMap<String, Counted>,
    /// By a node's key and a mark, what stands for the time while that line is read or that idle question is asked.
    pub exits_at_marks: HashMap<String, HashMap<String, Exit>>,
    /// The options and topics that lead nowhere else than the others do.
    pub idle_options: HashSet<Place>,
}

impl Relevance {
    /// `variables` are those that anything but Yarn's own expressions reads.
    pub fn of(
        program: &Program,
        titles: &BTreeSet<String>,
        variables: KeySet,
        focus: Focus,
    ) -> Self {
        let nodes = Vec::from_iter(titles.iter().flat_map(|title| program.nodes_titled(title)));
        let mut pass = Pass {
            program,
            places: nodes.iter().map(|(key, _)| key.as_str()).zip(0..).collect(),
            returning: returning_titles(program, &nodes),
            nodes,
            focus,
            variables,
            observed: HashSet::new(),
            has_grown: false,
            exits: HashMap::new(),
            open: HashMap::new(),
            found: Self::default(),
        };
        for _ in 0..MOST_PASSES {
            if !pass.run() {
                return pass.found;
            }
        }
        pass.focus = Focus::Everything;
        pass.run();
        pass.found
    }
}

/// The titles that a detour or a topic leads to.
fn returning_titles<'a>(program: &'a Program, nodes: &[(&String, &'a Node)]) -> KeySet {
    let mut titles = KeySet::default();
    for step in nodes.iter().flat_map(|(_, node)| &node.steps) {
        match &step.kind {
            StepKind::Detour { title, .. } => match title.as_text() {
                Some(title) => _ = titles.named.insert(title.to_owned()),
                None => titles.is_anything = true,
            },
            StepKind::Options { topics, .. } => {
                titles.named.extend(topics.iter().map(|key| program.nodes[key].title.clone()));
            }
            _ => {}
        }
    }
    titles
}

fn is_sure(guard: &Guard) -> bool {
    guard.once.is_none() && guard.test.is_none()
}

/// An option or a topic.
struct Way<'a> {
    node: usize,
    line: u32,
    guards: &'a [Guard],
    values: &'a [(String, Term)],
    exit: Exit,
}

struct Pass<'a> {
    program: &'a Program,
    nodes: Vec<(&'a String, &'a Node)>,
    places: HashMap<&'a str, usize>,
    returning: KeySet,
    focus: Focus,
    variables: KeySet,
    /// The titles of which something that counts asks whether they have been visited, or can run.
    observed: HashSet<&'a str>,
    has_grown: bool,
    /// By node and step.
    exits: HashMap<(usize, usize), Exit>,
    /// The branches that are being worked out, and whether some way has led back to each.
    open: HashMap<(usize, usize), bool>,
    found: Relevance,
}

impl<'a> Pass<'a> {
    /// True if it has found more that counts, and so must be run again.
    fn run(&mut self) -> bool {
        self.has_grown = false;
        self.exits.clear();
        self.found = Relevance::default();
        let steps = |(node, (_, own)): (usize, &(_, &'a Node))| {
            own.steps.iter().enumerate().map(move |(at, step)| (node, at, &step.kind))
        };
        let steps = Vec::from_iter(self.nodes.iter().enumerate().flat_map(steps));
        // A loop counts at the step by which it is entered, which for a hub is to be its options.
        for (node, at, kind) in &steps {
            if matches!(kind, StepKind::Options { .. }) {
                self.exit(*node, *at);
            }
        }
        let mut last_of_run = 0;
        let mut run_begins = (usize::MAX, 0);
        for (node, at, kind) in steps.into_iter().rev() {
            self.exit(node, at);
            if let StepKind::Line { speech } = kind {
                if std::mem::replace(&mut run_begins, (node, at)) != (node, at + 1) {
                    last_of_run = at;
                }
                let after = match self.focus {
                    Focus::Effects => self.exit(node, at + 1),
                    Focus::Lines => Exit::Step(node, last_of_run),
                    Focus::Everything => Exit::Step(node, at),
                };
                let lines =
                    self.found.exits_at_marks.entry(self.nodes[node].0.clone()).or_default();
                lines.insert(speech.id.clone(), after);
            }
        }
        for title in BTreeSet::from_iter(self.nodes.iter().map(|(_, node)| &node.title)) {
            self.enter(title);
            // A topic that is idle in one hub may count in another.
            for place in &self.found.titles.entry(title.clone()).or_default().lines {
                self.found.idle_options.remove(place);
            }
        }
        self.has_grown
    }

    fn counted(&mut self, node: usize) -> &mut Counted {
        self.found.titles.entry(self.nodes[node].1.title.clone()).or_default()
    }

    fn place(&self, node: usize, line: u32) -> Place {
        (self.nodes[node].1.file.clone(), line)
    }

    /// It may change something or raise an error, so it counts wherever it stands.
    fn is_risky(&self, term: &Term) -> bool {
        term.walk().any(|term| match term {
            _ if self.focus == Focus::Everything => true,
            Term::Call(name, _) => {
                let is_draw = name == "dice" || name.starts_with("random");
                Function::named(name).is_none()
                    || ["number", "bool", "format"].contains(&name.as_str())
                    || (is_draw && self.focus == Focus::Lines)
            }
            Term::Operation(operator, _) => ["/", "%"].contains(operator),
            Term::Constant(_) | Term::Variable(..) => false,
        })
    }

    fn has_risk(&self, guards: &[Guard]) -> bool {
        let mut tests = guards.iter().flat_map(|guard| &guard.test);
        self.focus == Focus::Everything || tests.any(|test| self.is_risky(test))
    }

    fn keep(&mut self, node: usize, line: u32, terms: impl IntoIterator<Item = &'a Term>) {
        let place = self.place(node, line);
        self.counted(node).lines.insert(place);
        for term in terms {
            self.read(node, term, u64::MAX);
        }
    }

    fn keep_guards(&mut self, node: usize, guards: &'a [Guard]) {
        for guard in guards {
            self.counted(node).once.extend(guard.once.clone());
            self.keep(node, guard.line, &guard.test);
        }
    }

    /// They are chatter, which a search for lines must still be able to make true.
    fn watch_guards(&mut self, node: usize, guards: &'a [Guard]) {
        let tests = guards.iter().filter_map(|guard| Some((guard.line, guard.test.as_ref()?)));
        for (line, test) in tests {
            if self.focus == Focus::Lines {
                let place = self.place(node, line);
                self.counted(node).watched.insert(place);
                self.read(node, test, u64::MAX);
            }
        }
    }

    /// The term's values from `cap` up are all the same to what it stands in.
    fn read(&mut self, node: usize, term: &'a Term, cap: u64) {
        let mut inner_cap = u64::MAX;
        match term {
            Term::Variable(name, _) if !self.variables.contains(name) => {
                self.variables.named.insert(name.clone());
                self.has_grown = true;
            }
            Term::Call(name, arguments) => match name.as_str() {
                "stage" => self.counted(node).reads_stages = true,
                "visited" => self.observe(node, &arguments[0], 1),
                "visited_count" => self.observe(node, &arguments[0], cap),
                "has_any_content" => self.observe(node, &arguments[0], 0),
                _ => {}
            },
            Term::Operation("==" | "!=" | "<" | "<=" | ">" | ">=", sides) => {
                let number = |side: &Term| match side {
                    Term::Constant(value) => value.as_f64(),
                    _ => None,
                };
                let bound = sides.iter().find_map(number);
                inner_cap = bound.map_or(u64::MAX, |bound| (bound as u64).saturating_add(1));
            }
            _ => {}
        }
        for operand in term.operands() {
            self.read(node, operand, inner_cap);
        }
    }

    /// With a `cap` of 0 it is asked whether the title can run, and not how often it has.
    fn observe(&mut self, node: usize, name: &Term, cap: u64) {
        let program = self.program;
        let names = match name.as_text() {
            Some(name) => vec![name.to_owned()],
            None => Vec::from_iter(
                self.nodes.iter().flat_map(|(key, node)| [(*key).clone(), node.title.clone()]),
            ),
        };
        for name in names {
            let title = program.nodes.get(&name).map(|node| &node.title);
            if let Some(title) =
                title.or(program.titles.get_key_value(&name).map(|(title, _)| title))
            {
                self.has_grown |= self.observed.insert(title);
            }
            let known = self.counted(node).visits.entry(name).or_default();
            *known = cap.max(*known);
        }
    }

    fn end_of(&self, node: usize) -> Exit {
        if self.returning.contains(&self.nodes[node].1.title) { Exit::Return } else { Exit::Stop }
    }

    fn is_observed(&self, node: usize) -> bool {
        self.focus == Focus::Everything || self.observed.contains(self.nodes[node].1.title.as_str())
    }

    /// Steps are counted from 0 here, and from 1 in the program.
    fn exit(&mut self, node: usize, mut at: usize) -> Exit {
        let mut passed = Vec::new();
        let exit = loop {
            if let Some(known) = self.exits.get(&(node, at)) {
                break *known;
            }
            let Some(step) = self.nodes[node].1.steps.get(at) else { break self.end_of(node) };
            let here = Exit::Step(node, at);
            passed.push(at);
            let (counts, terms) = match &step.kind {
                StepKind::Go { to } => {
                    at = to - 1;
                    continue;
                }
                StepKind::Return => break self.end_of(node),
                StepKind::Stop => break Exit::Stop,
                StepKind::Fail { .. } => break here,
                StepKind::Line { speech } => {
                    (false, Vec::from_iter(speech.values.iter().map(|(_, value)| value)))
                }
                StepKind::Set { variable, value } => {
                    (self.variables.contains(variable), vec![value])
                }
                StepKind::Call { value } => (true, vec![value]),
                StepKind::Command { text, call, .. } => (call.is_some(), vec![text]),
                _ => {
                    if let Some(is_in_loop) = self.open.get_mut(&(node, at)) {
                        *is_in_loop = true;
                        break here;
                    } else if self.open.len() >= DEEPEST {
                        passed.pop();
                        break here;
                    }
                    self.open.insert((node, at), false);
                    let exit = self.branch(node, at);
                    let is_in_loop = self.open.remove(&(node, at)) == Some(true);
                    break exit.filter(|_| !is_in_loop).unwrap_or(here);
                }
            };
            if counts || terms.iter().any(|term| self.is_risky(term)) {
                self.keep(node, step.line, terms);
                break here;
            }
            at += 1;
        };
        self.exits.extend(passed.into_iter().map(|at| ((node, at), exit)));
        exit
    }

    /// None if it counts.
    fn branch(&mut self, node: usize, at: usize) -> Option<Exit> {
        let step = &self.nodes[node].1.steps[at];
        match &step.kind {
            StepKind::Test { guard, otherwise } => {
                let guards = std::slice::from_ref(guard);
                let exits = [self.exit(node, at + 1), self.exit(node, otherwise - 1)];
                let exit = self.common(&exits, (node, at));
                if exit.is_none() || self.focus != Focus::Effects || self.has_risk(guards) {
                    self.keep_guards(node, guards);
                    return None;
                }
                exit
            }
            StepKind::Group { candidates, after } => self.group((node, at), candidates, *after),
            StepKind::Options { topics, options, after, mark } => {
                let exit = self.options((node, at), topics, options, *after)?;
                let marks = self.found.exits_at_marks.entry(self.nodes[node].0.clone());
                marks.or_default().insert(mark.clone(), exit);
                Some(exit)
            }
            StepKind::Jump { title } | StepKind::Detour { title, .. }
                if title.as_text().is_none() =>
            {
                self.keep(node, step.line, [title]);
                None
            }
            StepKind::Jump { title } => {
                let (first, exit) = self.enter(title.as_text()?)?;
                let only_goes_there = self.end_of(node) == Exit::Stop && !self.is_observed(node);
                Some(match exit {
                    _ if !only_goes_there => Exit::Jump(first),
                    Exit::Return => Exit::Stop,
                    exit => exit,
                })
            }
            StepKind::Detour { title, .. } => {
                let (_, exit) = self.enter(title.as_text()?)?;
                (exit == Exit::Return).then(|| self.exit(node, at + 1))
            }
            _ => None,
        }
    }

    /// The exit that all the ways of the branch have, unless it is the head of a loop.
    fn common(&self, exits: &[Exit], branch: (usize, usize)) -> Option<Exit> {
        let is_in_loop = self.open.get(&branch) == Some(&true);
        exits.first().copied().filter(|first| !is_in_loop && exits.iter().all(|exit| exit == first))
    }

    /// Its first node, and its exit.
    fn enter(&mut self, title: &str) -> Option<(usize, Exit)> {
        let keys = self.program.titles.get(title)?;
        let members = keys.iter().map(|key| self.places.get(key.as_str()).copied());
        let members = members.collect::<Option<Vec<_>>>()?;
        let first = *members.first()?;
        let when = |pass: &Self, member: usize| -> &'a [Guard] { &pass.nodes[member].1.when };
        let mut exits = Vec::from_iter(members.iter().map(|member| self.exit(*member, 0)));
        let may_pick_none = !members.iter().any(|member| when(self, *member).iter().all(is_sure));
        exits.extend(may_pick_none.then(|| self.end_of(first)));
        let is_chatter = exits.iter().all(|exit| *exit == exits[0])
            && (exits.len() == 1 || self.focus == Focus::Effects)
            && !self.is_observed(first)
            && !members.iter().any(|member| self.has_risk(when(self, *member)));
        if is_chatter {
            return Some((first, exits[0]));
        }
        for member in members {
            self.keep_guards(member, when(self, member));
        }
        self.counted(first).groups.extend((keys.len() > 1).then(|| keys.clone()));
        Some((first, Exit::Title(first)))
    }

    fn group(
        &mut self,
        branch: (usize, usize),
        candidates: &'a [Candidate],
        after: usize,
    ) -> Option<Exit> {
        let node = branch.0;
        let steps = &self.nodes[node].1.steps;
        let mut exits = Vec::from_iter(candidates.iter().map(|one| self.exit(node, one.to - 1)));
        if candidates.iter().all(|one| one.guard.is_some()) {
            exits.push(self.exit(node, after - 1));
        }
        let has_only_lines = || {
            let is_plain = |kind: &_| matches!(kind, StepKind::Line { .. } | StepKind::Go { .. });
            steps[branch.1 + 1..after - 1].iter().all(|step| is_plain(&step.kind))
        };
        let exit = self.common(&exits, branch).filter(|_| {
            !candidates.iter().any(|one| self.has_risk(one.guard.as_slice()))
                && (self.focus == Focus::Effects || has_only_lines())
        });
        for one in candidates {
            if exit.is_some() {
                self.watch_guards(node, one.guard.as_slice());
            } else {
                self.keep(node, steps[one.to - 1].line, []);
                self.keep_guards(node, one.guard.as_slice());
            }
        }
        if exit.is_none() {
            self.counted(node).groups.insert(candidates.iter().map(|one| one.id.clone()).collect());
        }
        exit.filter(|_| {
            self.focus == Focus::Effects || candidates.iter().all(|one| one.guard.is_none())
        })
    }

    fn options(
        &mut self,
        branch: (usize, usize),
        topics: &[String],
        options: &'a [Offer],
        after: usize,
    ) -> Option<Exit> {
        let node = branch.0;
        let mut ways = Vec::new();
        for key in topics {
            let own = self.places[key.as_str()];
            let Node { topic: Some(speech), when, .. } = self.nodes[own].1 else { continue };
            let comes_back = !self.is_observed(own) && self.exit(own, 0) == Exit::Return;
            let exit = if comes_back { self.exit(node, after - 1) } else { Exit::Title(own) };
            ways.push(Way {
                node: own,
                line: speech.line,
                guards: when,
                values: &speech.values,
                exit,
            });
        }
        for Offer { speech, guard, to } in options {
            let exit = self.exit(node, to - 1);
            ways.push(Way {
                node,
                line: speech.line,
                guards: guard.as_slice(),
                values: &speech.values,
                exit,
            });
        }
        let is_open = |way: &Way| way.guards.iter().all(is_sure);
        let mut sure = Vec::from_iter(ways.iter().filter(|way| is_open(way)).map(|way| way.exit));
        let mut exits = Vec::from_iter(ways.iter().map(|way| way.exit));
        exits.extend(sure.is_empty().then(|| self.exit(node, after - 1)));
        let has_risk = |pass: &Self, way: &Way| {
            pass.has_risk(way.guards) || way.values.iter().any(|(_, value)| pass.is_risky(value))
        };
        let exit = self.common(&exits, branch).filter(|_| {
            self.focus == Focus::Effects && !ways.iter().any(|way| has_risk(self, way))
        });
        let here = Exit::Step(node, branch.1);
        sure.extend((!sure.is_empty()).then_some(here));
        for way in ways {
            let is_needless = exit.is_some()
                || (sure.contains(&way.exit) && (way.exit == here || !is_open(&way)));
            if !is_needless || has_risk(self, &way) {
                self.keep_guards(way.node, way.guards);
                let risky = Vec::from_iter(
                    way.values.iter().map(|(_, value)| value).filter(|value| self.is_risky(value)),
                );
                self.keep(way.node, way.line, risky);
            } else if self.focus == Focus::Effects {
                let place = self.place(way.node, way.line);
                self.found.idle_options.insert(place);
            } else {
                self.watch_guards(way.node, way.guards);
            }
        }
        exit
    }
}
