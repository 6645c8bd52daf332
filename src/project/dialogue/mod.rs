//! The project's conversations, compiled, and how the rest of the tools see them.
//!
//! The tools know trees. So each title has an *outline*: a tree that never runs, whose nodes test, set and run whatever
//! the nodes of that title may. What uses a conversation uses its outline, and the analysis goes by that.

mod outline;
mod player_tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use serde_json::json;

pub use outline::{id_of as id_in_outline, place_of as place_in_yarn};

use super::{Content, Project, Uses};
use crate::Bundle;
use crate::api;
use crate::runtime::probe::probe;
use crate::runtime::tooling::Compilations;
use crate::scene::{CONVERSING_SCRIPTS, DIALOGUE_TREE};
use crate::tree::{FileId, FileKind, Json, Node, Param, Tree};
use crate::yarn::syntax::TokenKind;
use crate::yarn::{self, Action, Actions, Program};

/// The module whose table holds the project's own functions.
pub const FUNCTIONS_SCRIPT: &str = "dialogue/functions";
/// No file's name can begin so.
const OUTLINE_LEAD: &str = "yarn:";
/// Its outline has no nodes, and uses all the others. It stands for a title that is worked out.
pub const ANY_TITLE: &str = "*";

pub fn outline_name(title: &str) -> FileId {
    FileId::tree(format!("{OUTLINE_LEAD}{title}"))
}

pub fn title_of_outline(file: &FileId) -> Option<&str> {
    file.name.strip_prefix(OUTLINE_LEAD).filter(|_| file.kind == FileKind::Tree)
}

/// All that the compiled conversations hang on.
#[derive(Debug, Default, PartialEq)]
struct Inputs {
    files: Vec<(String, Arc<yarn::File>)>,
    /// By the name of each command that runs one.
    scripts: BTreeMap<String, (FileId, Arc<str>)>,
    trees: BTreeMap<String, (FileId, Vec<Param>)>,
    has_functions: bool,
}

#[derive(Debug)]
struct Compiled {
    inputs: Inputs,
    program: Arc<Program>,
    /// By title.
    outlines: HashMap<String, Arc<Tree>>,
    /// Without the nodes for commands, which depend on what is shipped.
    player_tree: Arc<Tree>,
    /// The files that name each variable, and under the empty name those with an enum or a smart variable.
    files_by_variable: HashMap<String, BTreeSet<String>>,
}

/// The conversations are compiled when they are first needed, and again only if what they hang on has changed.
#[derive(Clone, Debug, Default)]
pub struct DialogueCache {
    current: Arc<OnceLock<Arc<Compiled>>>,
    earlier: Option<Arc<Compiled>>,
}

impl PartialEq for DialogueCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl DialogueCache {
    pub fn outdate(&mut self) {
        if let Some(current) = std::mem::take(&mut self.current).get() {
            self.earlier = Some(current.clone());
        }
    }
}

/// Gives the bundle the plural rules of the languages that its Yarn is written in.
pub(super) fn add_plurals(bundle: &mut Bundle) {
    let nodes = bundle.dialogue["nodes"].as_object().into_iter().flatten();
    for language in BTreeSet::from_iter(nodes.filter_map(|(_, node)| node["language"].as_str())) {
        let plurals = &mut Arc::make_mut(&mut bundle.texts).plurals;
        plurals
            .entry(language.to_owned())
            .or_insert_with(|| super::language::plural_rules(language));
    }
}

impl Project {
    /// Each with its name.
    pub fn dialogue_files(&self) -> impl Iterator<Item = (&str, &Arc<yarn::File>)> {
        let files = self.files.range(FileId::dialogue("")..);
        files.filter_map(|(id, file)| match &file.content {
            Ok(Content::Dialogue(own)) => Some((id.name.as_str(), own)),
            _ => None,
        })
    }

    /// It may run the top level of each script that a command names, so the window takes it from its checks.
    pub fn dialogue(&self) -> &Arc<Program> {
        &self.compiled().program
    }

    /// The script that a command of this name runs.
    pub fn script_of_command(&self, name: &str) -> Option<FileId> {
        let files = [FileId::script(name), FileId::script(format!("std/{name}"))];
        files.into_iter().find(|file| self.script(&file.name).is_some())
    }

    fn compiled(&self) -> &Compiled {
        self.dialogue.current.get_or_init(|| {
            let inputs = self.dialogue_inputs();
            match &self.dialogue.earlier {
                Some(earlier) if earlier.inputs == inputs => earlier.clone(),
                _ => self.compile_dialogue(inputs).into(),
            }
        })
    }

    fn dialogue_inputs(&self) -> Inputs {
        let mut inputs =
            Inputs { has_functions: self.script(FUNCTIONS_SCRIPT).is_some(), ..Inputs::default() };
        inputs
            .files
            .extend(self.dialogue_files().map(|(name, file)| (name.to_owned(), file.clone())));
        let commands = self.dialogue_files().flat_map(|(_, file)| &file.commands);
        for name in BTreeSet::from_iter(commands.filter_map(|command| command.action_name())) {
            if let Some(file) = name.strip_prefix("run ").map(FileId::tree) {
                if let Some(tree) = self.content(&file).and_then(|_| self.tree(&file.name)) {
                    inputs.trees.insert(name, (file, tree.params()));
                }
            } else if let Some(file) = self.script_of_command(&name)
                && let Some(source) = self.script(&file.name)
            {
                inputs.scripts.insert(name, (file, source.clone()));
            }
        }
        inputs
    }

    fn actions(&self, inputs: &Inputs) -> Actions {
        let mut actions = Actions::new();
        for (name, (file, params)) in &inputs.trees {
            let action =
                Action { file: file.clone(), params: Some(params.clone()), frees_talkers: true };
            actions.insert(name.clone(), action);
        }
        if inputs.scripts.is_empty() {
            return actions;
        }
        let used = self.uses(inputs.scripts.values().map(|(file, _)| file.clone())).0;
        let source = |file: &FileId| Some((file.name.clone(), self.script(&file.name)?.clone()));
        let is_command = |name: &str| inputs.scripts.values().any(|(file, _)| file.name == name);
        let infos =
            probe(&used.iter().filter_map(source).collect(), &Compilations::of_tools(), is_command)
                .unwrap_or_default();
        let moves = api::entries().iter().filter(|entry| entry.is_in_group("moves"));
        let freeing = Vec::from_iter(moves.map(|entry| entry.name).chain(["talk_to", "converse"]));
        for (name, (file, _)) in &inputs.scripts {
            let params = infos.get(&file.name).and_then(|info| info.meta.params.clone());
            let frees_talkers = self.summary_of_files([file.clone()]).calls_any(&freeing);
            actions.insert(name.clone(), Action { file: file.clone(), params, frees_talkers });
        }
        actions
    }

    fn compile_dialogue(&self, inputs: Inputs) -> Compiled {
        let files =
            Vec::from_iter(inputs.files.iter().map(|(name, file)| (name.as_str(), &**file)));
        let program = yarn::compile(&files, &self.actions(&inputs));
        let outline = |title: &String| {
            (title.clone(), outline::of(&program, title, inputs.has_functions).into())
        };
        let outlines = program.titles.keys().chain([&ANY_TITLE.to_owned()]).map(outline).collect();
        let mut files_by_variable = HashMap::<_, BTreeSet<_>>::new();
        for (name, file) in files {
            let variables = file.tokens.iter().filter(|token| token.kind == TokenKind::Variable);
            let variables = variables.map(|token| &file.source[token.span.clone()]);
            for variable in BTreeSet::from_iter(variables.chain(file.enums.first().map(|_| ""))) {
                files_by_variable.entry(variable.to_owned()).or_default().insert(name.to_owned());
            }
        }
        let smart = program.variables.values().filter(|variable| variable.is_smart);
        let smart = smart.filter_map(|variable| Some(variable.declared_at.clone()?.0));
        files_by_variable.entry(String::new()).or_default().extend(smart);
        let player_tree = player_tree::of([], &BTreeMap::new()).into();
        Compiled { inputs, program: program.into(), outlines, player_tree, files_by_variable }
    }

    pub(super) fn tree_from_yarn(&self, name: &str) -> Option<&Arc<Tree>> {
        if let Some(title) = name.strip_prefix(OUTLINE_LEAD) {
            return self.compiled().outlines.get(title);
        }
        (name == DIALOGUE_TREE && self.dialogue_files().next().is_some())
            .then(|| &self.compiled().player_tree)
    }

    pub fn all_outlines(&self) -> impl Iterator<Item = FileId> {
        self.dialogue().titles.keys().map(|title| outline_name(title))
    }

    /// Those of the conversations that the node may hold.
    pub fn outlines_of(&self, node: &Node) -> Vec<FileId> {
        let title =
            node.params.get("node").filter(|_| CONVERSING_SCRIPTS.contains(&node.script.as_str()));
        match title.map(|title| title.as_plain()) {
            Some(Some(title)) => Vec::from_iter(title.as_str().map(outline_name)),
            Some(None) => vec![outline_name(ANY_TITLE)],
            None => Vec::new(),
        }
    }

    /// What an outline uses besides its own nodes: its files, those that bear on its variables, and where it may lead.
    pub(super) fn uses_of_outline(&self, name: &str) -> Vec<FileId> {
        let Some(title) = name.strip_prefix(OUTLINE_LEAD) else { return Vec::new() };
        if title == ANY_TITLE {
            return self.all_outlines().collect();
        }
        let Compiled { program, files_by_variable, .. } = self.compiled();
        let mut found = vec![FileId::tree(DIALOGUE_TREE)];
        let mut files = BTreeSet::new();
        for (_, node) in program.nodes_titled(title) {
            match program.titles_after(node) {
                Some(titles) => found.extend(titles.into_iter().map(outline_name)),
                None => found.push(outline_name(ANY_TITLE)),
            }
            files.insert(&node.file);
            let variables = node.variables().into_iter().chain([""]);
            files.extend(variables.filter_map(|name| files_by_variable.get(name)).flatten());
        }
        found.extend(files.into_iter().map(FileId::dialogue));
        found
    }

    /// Adds the conversations whose outlines are among the files, with the player's tree that runs their commands.
    pub(super) fn add_dialogue(&self, bundle: &mut Bundle, uses: &Uses) {
        if !bundle.trees.contains_key(DIALOGUE_TREE) {
            return;
        }
        let program = self.dialogue();
        let titles = BTreeSet::from_iter(uses.0.iter().filter_map(title_of_outline));
        let nodes =
            || titles.iter().flat_map(|title| program.nodes_titled(title)).map(|(_, node)| node);
        let mut data = program.to_data(titles.iter().copied());
        let summary = self.summary_of_files(uses.0.iter().cloned());
        let named = BTreeSet::from_iter(nodes().flat_map(|node| node.variables()));
        let writes = summary.writes();
        let mut variables = serde_json::Map::new();
        for (name, variable) in &program.variables {
            if let Some(default) = &variable.default
                && (named.contains(name.as_str()) || summary.shared.reads.contains(name))
            {
                variables.insert(
                    name.clone(),
                    json!({ "default": default, "is_tunable": writes.spares_shared(name) }),
                );
            }
        }
        data["variables"] = Json::Object(variables);
        bundle.dialogue = data.into();

        // Where two scenes give one name different conversations, one that is shipped wins.
        let mut scenes = Vec::from_iter(self.names(FileKind::Scene));
        scenes.sort_by_key(|name| uses.0.contains(&FileId::scene(*name)));
        let holders = scenes
            .into_iter()
            .filter_map(|name| self.scene(name))
            .flat_map(|scene| scene.conversations());
        let holders = holders.filter(|(_, title)| titles.contains(title)).collect();
        let tree = player_tree::of(nodes().flat_map(|node| node.calls()), &holders);
        bundle.trees.insert(DIALOGUE_TREE.to_owned(), tree.into());
    }

    /// The bundle as the analysis is to see it: with outlines in place of the commands of the player's tree.
    pub fn with_outlines(&self, mut bundle: Bundle, uses: &Uses) -> Bundle {
        let is_from_yarn =
            |file: &&FileId| title_of_outline(file).is_some() || file.name == DIALOGUE_TREE;
        for file in uses.0.iter().filter(is_from_yarn) {
            bundle.trees.extend(self.tree_in(file).map(|tree| (file.name.clone(), tree.clone())));
        }
        bundle
    }
}
