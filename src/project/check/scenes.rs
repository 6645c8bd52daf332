//! Problems in a scene, and between a scene and the trees that its agents run.

use std::collections::{BTreeMap, BTreeSet};

use super::CheckSubject;
use crate::Bundle;
use crate::nav::kind_of;
use crate::project::arguments::is_loose;
use crate::runtime::tooling::syntax_fault;
use crate::runtime::verify::{Sizes, declarations, reachable, subtree_of};
use crate::scene::{Agent, CONVERSING_SCRIPTS, Purpose, Stage};
use crate::tree::limits::SCENE_NODES;
use crate::tree::{
    Declarations, FileId, Hints, Json, Node, Problem, Tree, Type, Value, did_you_mean,
    in_either_form,
};

/// All of a tree that a scene's own problems can hang on.
#[derive(PartialEq)]
pub struct TreeOutline {
    args: Declarations,
    blackboard: Declarations,
    subtrees: Vec<String>,
    converses: bool,
    /// While this stays the same, no scene's count of nodes can double.
    log_of_nodes: u32,
}

impl TreeOutline {
    pub fn of(tree: &Tree) -> Self {
        Self {
            args: tree.args.clone(),
            blackboard: tree.blackboard.clone(),
            subtrees: tree.live_nodes().filter_map(subtree_of).map(str::to_owned).collect(),
            converses: tree.live_nodes().any(|node| CONVERSING_SCRIPTS.contains(&&*node.script)),
            log_of_nodes: tree.live_nodes().count().max(1).ilog2(),
        }
    }

    /// The types of such arguments hang on the nodes that they are handed on to.
    pub fn has_loose_args(&self) -> bool {
        self.args.values().any(|arg| is_loose(&arg.of))
    }
}

pub struct StagedScene {
    pub stage: Stage,
    agents: BTreeSet<String>,
    /// Those that its agents run, with their subtrees.
    pub trees: BTreeSet<String>,
    /// It has over half the nodes that a scene may have.
    pub is_near_limit: bool,
    /// But for those of its rules. None until it has been checked.
    pub problems: Option<Vec<Problem>>,
}

impl StagedScene {
    pub fn new(stage: Stage, bundle: &Bundle) -> Self {
        let roots = stage.scene.all_agents().flat_map(Agent::all_trees).map(String::as_str);
        let mut sizes = Sizes::new(|name| bundle.trees.get(name).map(AsRef::as_ref));
        let mut nodes = 0_usize;
        for agent in &stage.scene.agents {
            let each: usize = agent.trees.iter().map(|tree| sizes.nodes(tree)).sum();
            nodes = nodes.saturating_add(each.saturating_mul(agent.count.unwrap_or(1) as usize));
        }
        Self {
            agents: stage.cast.iter().flat_map(|cast| cast.agent.names()).collect(),
            trees: reachable(bundle, roots).into_keys().map(str::to_owned).collect(),
            is_near_limit: nodes > SCENE_NODES / 2,
            problems: None,
            stage,
        }
    }

    pub fn check(&mut self, subject: &CheckSubject) {
        if self.problems.is_some() {
            return;
        }
        let Stage { name, scene, .. } = &self.stage;
        let mut problems = self.stage.problems.clone();
        agents(subject, &self.stage, &mut problems);
        let faults = scene.faults_of_measures().into_iter();
        problems.extend(faults.map(|fault| Problem::error(&FileId::scene(name), fault)));
        arguments(subject, self, &mut problems);
        super::dialogue::check_scene(subject, name, scene, &mut problems);
        super::names::check_given_choices(subject, name, scene, &mut problems);
        self.problems = Some(problems);
    }
}

/// Names in the tree that a scene which runs it lacks.
pub fn check_tree(
    subject: &CheckSubject,
    scenes: &[&StagedScene],
    name: &str,
    tree: &Tree,
    problems: &mut Vec<Problem>,
) {
    let file = FileId::tree(name);
    for node in tree.live_nodes().take_while(|_| !scenes.is_empty()) {
        for (of, value, is_declared) in named_things(subject, node) {
            let lacking: Vec<_> =
                scenes.iter().filter_map(|scene| scene.lacks(of, value, &subject.hints)).collect();
            // A tree may serve several scenes, and go to this place in only some of them.
            let in_none = is_declared && lacking.len() == scenes.len();
            problems.extend(lacking.into_iter().map(|message| {
                let problem = Problem::error(&file, message).at_node(node);
                if in_none { problem } else { problem.into_warning() }
            }));
        }
    }
}

/// Rules that could never hold, or never break.
pub fn check_rules(subject: &CheckSubject, stage: &Stage, problems: &mut Vec<Problem>) {
    let file = FileId::scene(&stage.name);
    for (rule, number) in stage.scene.rules.iter().zip(1..) {
        let fault = rule.lua().filter(|lua| !lua.is_empty()).and_then(syntax_fault);
        problems.extend(
            fault.map(|fault| Problem::error(&file, format!("rule {number} is not Lua: {fault}"))),
        );
        let is_meant = |agent: &&Agent| {
            rule.agent.is_empty() || [&rule.agent, kind_of(&rule.agent)].contains(&&*agent.name)
        };
        let agents = || stage.scene.all_agents().filter(is_meant);
        let who = if rule.agent.is_empty() {
            "no agent".to_owned()
        } else {
            format!("\"{}\" never", rule.agent)
        };
        if let Some(tree) =
            rule.succeeds.as_ref().filter(|tree| subject.bundle.trees.contains_key(*tree))
            && !reachable(subject.bundle, agents().flat_map(Agent::all_trees).map(String::as_str))
                .contains_key(tree.as_str())
        {
            problems.push(Problem::warning(
                &file,
                format!("rule {number} cannot hold: {who} runs the tree \"{tree}\""),
            ));
        }
        if let Some(message) =
            rule.notifies.as_ref().filter(|message| !message.is_empty() && rule.at_most != Some(0))
        {
            let words = BTreeSet::from_iter(
                agents().flat_map(|agent| subject.project.summary_of(agent).texts.words),
            );
            let hint = did_you_mean(message, &words);
            if !words.contains(message) && !hint.is_empty() {
                problems.push(Problem::warning(
                    &file,
                    format!("rule {number} cannot break: {who} sends \"{message}\"{hint}"),
                ));
            }
        }
    }
}

/// Names that the scene lacks, in what its agents give to their trees.
fn arguments(subject: &CheckSubject, names: &StagedScene, problems: &mut Vec<Problem>) {
    for agent in names.stage.scene.all_agents() {
        for (name, tree) in
            agent.trees.iter().filter_map(|name| subject.bundle.trees.get_key_value(name))
        {
            for (arg, declared) in &tree.args {
                let given = agent
                    .args
                    .get(arg)
                    .unwrap_or(&declared.default)
                    .as_str()
                    .zip(subject.types.of_argument(name, arg));
                if let Some(lack) =
                    given.and_then(|(text, of)| names.lacks(of, text, &subject.hints))
                {
                    let message = format!("agent \"{}\", argument \"{arg}\": {lack}", agent.name);
                    problems.push(Problem::warning(&FileId::scene(&names.stage.name), message));
                }
            }
        }
    }
}

fn agents(subject: &CheckSubject, stage: &Stage, problems: &mut Vec<Problem>) {
    let file = FileId::scene(&stage.name);
    for agent in stage.scene.all_agents() {
        let mut seen = BTreeSet::new();
        for tree in agent.trees.iter().filter(|tree| !seen.insert(*tree)) {
            let message = format!(
                "agent \"{}\" has the tree \"{tree}\" twice, so it does everything in it twice",
                agent.name
            );
            problems.push(Problem::warning(&file, message));
        }
        let mut error = |message| {
            problems.push(Problem::error(&file, format!("agent \"{}\": {message}", agent.name)))
        };
        match declarations(subject.bundle, agent.trees.iter().map(String::as_str)) {
            Err(disagreement) if agent.trees.len() > 1 => error(disagreement),
            Err(_) => {}
            Ok(declared) => {
                for (key, data) in &agent.bb {
                    if let Some(wanted) =
                        declared.get(key.as_str()).and_then(|declared| declared.of.refuses(data))
                    {
                        error(format!("blackboard key \"{key}\" must be {wanted}, not {data}"));
                    }
                }
            }
        }
        let trees = agent.trees.iter().filter_map(|name| subject.bundle.trees.get(name));
        let declared: BTreeMap<_, _> = trees.flat_map(|tree| &tree.args).collect();
        for (name, data) in &agent.args {
            match declared.get(name).map(|declared| declared.of.refuses(data)) {
                None => error(format!(
                    "unknown argument \"{name}\"{}",
                    did_you_mean(name, declared.keys())
                )),
                Some(Some(wanted)) => {
                    error(format!("argument \"{name}\" must be {wanted}, not {data}"))
                }
                Some(None) => {}
            }
        }
    }
}

/// The plain text of each of the node's parameters and arguments, given or default, with its type,
/// and whether that is declared. The speakers of its lines are among them.
fn named_things<'a>(subject: &'a CheckSubject, node: &'a Node) -> Vec<(&'a Type, &'a str, bool)> {
    let text = |given: Option<&'a Value>, default: &'a Json| {
        given.map_or(Some(default), Value::as_plain)?.as_str()
    };
    let params = subject.infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
    let inner = subtree_of(node).and_then(|name| subject.bundle.trees.get(name));
    let args = inner.into_iter().flat_map(|inner| &inner.args);
    let lines = params.clone().filter(|param| param.of == Type::Lines);
    let lines = lines.filter_map(|param| node.params.get(&param.name)?.as_plain());
    let lines =
        lines.flat_map(|lines| lines.as_array().map_or(std::slice::from_ref(lines), Vec::as_slice));
    let speakers =
        lines.filter_map(|line| line["who"].as_str()).filter(|who| !["me", ""].contains(who));
    params
        .filter_map(|param| {
            let given = text(node.params.get(&param.name), &param.default)?;
            // To wait for one who is not there is no error.
            Some((&param.of, given, param.of != Type::Subject))
        })
        .chain(speakers.map(|who| (&Type::Agent, who, false)))
        .chain(args.filter_map(|(name, arg)| {
            let of = subject.types.of_argument(&node.tree, name)?;
            Some((of, text(node.args.get(name), &arg.default)?, *of == arg.of))
        }))
        .collect()
}

impl StagedScene {
    /// A message, if a value of this type names something that the scene lacks.
    fn lacks(&self, of: &Type, name: &str, hints: &Hints) -> Option<String> {
        let mut message = None;
        let found = in_either_form(name, |name| match self.lacks_exactly(of, name, hints) {
            Some(lack) => {
                message.get_or_insert(lack);
                None
            }
            None => Some(()),
        });
        message.filter(|_| found.is_none())
    }

    fn lacks_exactly(&self, of: &Type, name: &str, hints: &Hints) -> Option<String> {
        let marks = &self.stage.landmarks;
        let is_spot = marks.spot(name).is_some();
        let is_spawned = || {
            name.contains('#')
                && self.stage.templates.iter().any(|cast| cast.agent.name == kind_of(name))
        };
        let is_agent = self.agents.contains(name) || is_spawned();
        let (word, hint) = match of {
            Type::Target if !is_spot && !is_agent => {
                ("place or agent", hints.near(name, marks.spots().chain(self.agents.iter())))
            }
            Type::Place if !is_spot => ("place", hints.near(name, marks.spots())),
            Type::Agent if !is_agent => ("agent", hints.near(name, self.agents.iter())),
            Type::Agents if !is_agent => {
                let words = || self.stage.scene.all_agents().map(|agent| &agent.name);
                ("agent", words().all(|word| word != name).then(|| hints.near(name, words()))?)
            }
            Type::Route if !marks.routes.contains_key(name) => {
                ("route", hints.near(name, marks.routes.keys()))
            }
            Type::Subject if !is_agent => {
                let scene = &self.stage.scene;
                let props = self.stage.props.iter().flat_map(|spec| [&spec.name, &spec.kind]);
                let words = scene
                    .agents
                    .iter()
                    .chain(&scene.templates)
                    .map(|agent| &agent.name)
                    .chain(props);
                let is_unknown = words.clone().all(|word| word != name);
                ("agent or thing", is_unknown.then(|| hints.near(name, words))?)
            }
            Type::Thing => {
                let things = self
                    .stage
                    .props
                    .iter()
                    .filter(|spec| matches!(spec.purpose, Purpose::Use { .. }));
                let words = things.flat_map(|spec| [&spec.name, &spec.kind]);
                ("thing", words.clone().all(|word| word != name).then(|| hints.near(name, words))?)
            }
            _ => return None,
        };
        Some(format!("scene \"{}\" has no {word} \"{name}\"{hint}", self.stage.name))
    }
}
