//! Problems of conversations that no single file of Yarn shows.

use std::collections::{BTreeSet, HashSet};

use super::CheckSubject;
use crate::project::{FUNCTIONS_SCRIPT, place_in_yarn, title_of_outline};
use crate::scene::Scene;
use crate::tree::json::{PathPart, line_of};
use crate::tree::{FileId, FileKind, Problem, Tree, Type};
use crate::yarn::{FUNCTIONS, Function, KEYWORDS, StepKind, Term};

/// Those that show in the files of Yarn.
pub fn check(subject: &CheckSubject) -> Vec<Problem> {
    let mut problems = subject.project.dialogue().problems.clone();
    if subject.project.dialogue_files().next().is_some() {
        functions(subject, &mut problems);
        commands(subject, &mut problems);
        speakers(subject, &mut problems);
        topics(subject, &mut problems);
    }
    problems
}

/// A problem of an outline's node is one of the line that it stands for.
pub fn moved_into_yarn(problem: Problem) -> Option<Problem> {
    if title_of_outline(&problem.file).is_none() {
        return Some(problem);
    }
    let (id, _) = problem.node.as_ref()?;
    let (file, line) = place_in_yarn(id)?;
    Some(Problem { file: FileId::dialogue(file), line: Some(line), node: None, ..problem })
}

fn warning(file: &str, line: u32, message: String) -> Problem {
    Problem::warning(&FileId::dialogue(file), message).at_line(line)
}

fn missing_title(subject: &CheckSubject, title: &str) -> Option<String> {
    let titles = &subject.project.dialogue().titles;
    let hint = (!titles.contains_key(title)).then(|| subject.hints.near(title, titles.keys()))?;
    Some(format!("no file of assets/dialogue has a node \"{title}\"{hint}"))
}

/// The titles that a tree names.
pub fn check_tree(subject: &CheckSubject, name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    let missing = |title| missing_title(subject, title);
    for node in tree.live_nodes() {
        let params =
            subject.infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
        for param in params.filter(|param| param.of == Type::Dialogue) {
            let title = node.params.get(&param.name).and_then(|value| value.as_plain()?.as_str());
            let error = |message| Problem::error(&FileId::tree(name), message).at_node(node);
            problems.extend(title.and_then(missing).map(error));
        }
    }
}

/// The titles that a scene names.
pub fn check_scene(subject: &CheckSubject, name: &str, scene: &Scene, problems: &mut Vec<Problem>) {
    let project = subject.project;
    let titles = &project.dialogue().titles;
    let file = FileId::scene(name);
    for (holder, title) in scene.conversations() {
        let Some(message) = missing_title(subject, title) else { continue };
        let path: Vec<PathPart> = match scene.agents.iter().position(|agent| agent.name == holder) {
            Some(index) => vec!["agents".into(), index.into(), "dialogue".into()],
            None => vec!["things".into(), holder.into(), "dialogue".into()],
        };
        let line = line_of(&project.files[&file].text, &path);
        let problem =
            Problem::error(&file, format!("the dialogue of \"{holder}\": {message}")).at_line(line);
        // In a project with no Yarn, the field may be one of the user's own.
        problems.push(if titles.is_empty() { problem.into_warning() } else { problem });
    }
}

fn functions(subject: &CheckSubject, problems: &mut Vec<Problem>) {
    let project = subject.project;
    let mut own = BTreeSet::new();
    for file in project.uses([FileId::script(FUNCTIONS_SCRIPT)]).0 {
        if let Some(facts) = subject.facts.get(&file.name) {
            own.extend(facts.names.keys().chain(&facts.texts.table_keys).map(String::as_str));
        }
    }
    for node in project.dialogue().nodes.values() {
        for (line, whole) in node.terms() {
            for term in whole.walk() {
                if let Term::Call(name, _) = term
                    && Function::named(name).is_none()
                    && !own.contains(name.as_str())
                {
                    let known =
                        FUNCTIONS.iter().map(|function| function.name).chain(own.iter().copied());
                    let hint = subject.hints.near(name, known);
                    let message = format!(
                        "{name}() is neither Yarn's nor in lua/{FUNCTIONS_SCRIPT}.lua{hint}"
                    );
                    problems.push(warning(&node.file, line, message));
                }
            }
        }
    }
}

/// Any command may be the game's own, so only a near miss is warned of.
fn commands(subject: &CheckSubject, problems: &mut Vec<Problem>) {
    let project = subject.project;
    let scripts = project.names(FileKind::Script).filter(|name| !name.contains("lib/"));
    let known = Vec::from_iter(
        KEYWORDS.into_iter().chain(scripts.map(|name| name.trim_start_matches("std/"))),
    );
    for (file, own) in project.dialogue_files() {
        for command in &own.commands {
            let Some(name) = command.action_name() else { continue };
            let (what, hint) = match name.strip_prefix("run ") {
                Some(tree) if project.files.contains_key(&FileId::tree(tree)) => continue,
                Some(tree) => (
                    format!("tree \"{tree}\""),
                    subject.hints.near(tree, project.names(FileKind::Tree)),
                ),
                None if project.script_of_command(&name).is_some() => continue,
                None => (format!("script \"{name}\""), subject.hints.near(&name, &known)),
            };
            if !hint.is_empty() {
                let message =
                    format!("this command goes to the game, since there is no {what}{hint}");
                problems.push(warning(file, command.line, message));
            }
        }
    }
}

/// A speaker may be only a name, so only a near miss of an agent's is warned of.
fn speakers(subject: &CheckSubject, problems: &mut Vec<Problem>) {
    let project = subject.project;
    let mut names = BTreeSet::new();
    for scene in project.names(FileKind::Scene).filter_map(|name| project.scene(name)) {
        names.extend(scene.defined_names().map(|name| name.to_lowercase()));
    }
    let scenes = project.names(FileKind::Scene).filter_map(|name| project.scene(name));
    let agents = scenes.flat_map(|scene| scene.all_agents());
    let agents = BTreeSet::from_iter(agents.map(|agent| agent.name.to_lowercase()));
    for (file, own) in project.dialogue_files() {
        let mut seen = HashSet::new();
        for line in own.lines.iter().filter(|line| seen.insert(&line.speaker)) {
            let speaker = line.speaker.to_lowercase();
            let hint = (!names.contains(&speaker)).then(|| subject.hints.near(&speaker, &agents));
            if let Some(hint) = hint.filter(|hint| !hint.is_empty()) {
                problems.push(warning(
                    file,
                    line.number,
                    format!("no scene has an agent \"{}\"{hint}", line.speaker),
                ));
            }
        }
    }
}

fn topics(subject: &CheckSubject, problems: &mut Vec<Problem>) {
    let nodes = &subject.project.dialogue().nodes;
    let mut offered = HashSet::new();
    let mut has_failed = false;
    for step in nodes.values().flat_map(|node| &node.steps) {
        match &step.kind {
            StepKind::Options { topics, .. } => offered.extend(topics),
            StepKind::Fail { .. } => has_failed = true,
            _ => {}
        }
    }
    for (key, node) in nodes.iter().filter(|_| !has_failed) {
        if let Some(topic) = node.topic.as_ref().filter(|_| !offered.contains(key)) {
            let message = "this topic is never offered; write <<topics SPEAKER>> before options, with the name after for:";
            problems.push(warning(&node.file, topic.line, message.to_owned()));
        }
    }
}
