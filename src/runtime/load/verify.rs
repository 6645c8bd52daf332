//! The problems that keep a bundle from running at all.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::bundle::Bundle;
use super::probe::{Infos, ScriptInfo};
use crate::runtime::report::Error;
use crate::runtime::sandbox::{Compilations, Sandbox};
use crate::tree::{Declaration, FileId, Hints, Kind, Node, Problem, Tree, limits, shape_problems};

pub fn verify(
    bundle: &Bundle,
    infos: &Infos,
    compilations: &Compilations,
) -> Result<Vec<Problem>, Error> {
    let mut found = Vec::new();
    let used = node_scripts(bundle);
    for (name, info) in infos {
        Verifier::check_script(name, info, used.contains(name.as_str()), &mut found);
    }
    let verifier = Verifier::new(bundle, compilations)?;
    for name in bundle.trees.keys() {
        verifier.check_tree(name, |_| false, &mut found);
    }
    Ok(found)
}

pub struct Verifier<'a> {
    bundle: &'a Bundle,
    sandbox: Sandbox,
    /// Those of the scripts, and of the trees. They are listed once one is missed.
    names: OnceCell<[KnownNames<'a>; 2]>,
}

impl<'a> Verifier<'a> {
    pub fn new(bundle: &'a Bundle, compilations: &Compilations) -> Result<Self, Error> {
        Ok(Self { bundle, sandbox: Sandbox::new(compilations)?, names: OnceCell::new() })
    }

    pub fn check_script(name: &str, info: &ScriptInfo, is_on_node: bool, found: &mut Vec<Problem>) {
        let bad_meta = info.bad_meta.iter().filter(|_| is_on_node);
        for fault in info.broken.iter().chain(bad_meta) {
            found.push(Problem::error(&FileId::script(name), &fault.message).at_line(fault.line));
        }
    }

    /// `exists` says whether a file that the bundle lacks is merely unreadable, and reported elsewhere.
    pub fn check_tree(
        &self,
        name: &str,
        exists: impl Fn(&FileId) -> bool,
        found: &mut Vec<Problem>,
    ) {
        let bundle = self.bundle;
        let tree = &bundle.trees[name];
        let file = FileId::tree(name);
        if tree.root.is_none() {
            found.push(Problem::error(&file, "the tree has no \"root\" node"));
        }
        for node in tree.live_nodes() {
            let faults = self.node_faults(node, &exists).into_iter();
            found.extend(faults.map(|message| Problem::error(&file, message).at_node(node)));
        }
        let disagreement = declarations(bundle, [name]).err();
        found.extend(disagreement.map(|message| Problem::error(&file, message)));
        let mut sizes = Sizes::new(|name| bundle.trees.get(name).map(AsRef::as_ref));
        sizes.check(name);
        found.append(&mut sizes.found);
    }

    fn node_faults(&self, node: &Node, exists: impl Fn(&FileId) -> bool) -> Vec<String> {
        let bundle = self.bundle;
        let names = || {
            self.names
                .get_or_init(|| [KnownNames::of(&bundle.scripts), KnownNames::of(&bundle.trees)])
        };
        let mut faults = shape_problems(node);
        let script = &node.script;
        if !script.is_empty()
            && !bundle.scripts.contains_key(script)
            && !bundle.bytecode.contains_key(script)
            && !exists(&FileId::script(script))
        {
            let hint = names()[0].hint(script.trim_end_matches(".lua"));
            faults.push(format!("there is no script \"{script}\"{hint}"));
        }
        if let Some(tree) = subtree_of(node)
            .filter(|tree| !bundle.trees.contains_key(*tree) && !exists(&FileId::tree(*tree)))
        {
            faults.push(format!("there is no tree \"{tree}\"{}", names()[1].hint(tree)));
        }
        for (field, text) in node.expressions() {
            let fault = self.sandbox.expression_fault(text);
            faults.extend(
                fault.map(|fault| format!("{field} is not a Lua expression: {}", fault.message)),
            );
        }
        faults
    }
}

/// The scripts that nodes run, as opposed to modules.
pub fn node_scripts(bundle: &Bundle) -> BTreeSet<&str> {
    bundle
        .trees
        .values()
        .flat_map(|tree| tree.live_nodes())
        .map(|node| node.script.as_str())
        .collect()
}

/// The names of one kind of file, from which to suggest one for a name that is missing.
struct KnownNames<'a> {
    all: Vec<&'a str>,
    /// By what follows the last slash. Those of `std/` win.
    by_last_part: HashMap<&'a str, &'a str>,
    hints: Hints,
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

impl<'a> KnownNames<'a> {
    fn of<T>(files: &'a BTreeMap<String, T>) -> Self {
        let all = Vec::from_iter(files.keys().map(String::as_str));
        let ranked = all.iter().chain(all.iter().filter(|name| name.starts_with("std/")));
        let by_last_part = ranked.map(|name| (last_part(name), *name)).collect();
        Self { all, by_last_part, hints: Hints::default() }
    }

    /// A file of the same name in another folder, or else a name that is spelt much like it.
    fn hint(&self, missing: &str) -> String {
        match self.by_last_part.get(last_part(missing)) {
            Some(moved) => format!("; did you mean \"{moved}\"?"),
            None => self.hints.near(missing, &self.all),
        }
    }
}

pub fn subtree_of(node: &Node) -> Option<&str> {
    (node.kind == Kind::Subtree && !node.tree.is_empty()).then_some(node.tree.as_str())
}

/// These trees and all that they use as subtrees, by name.
pub fn reachable<'a>(
    bundle: &'a Bundle,
    roots: impl IntoIterator<Item = &'a str>,
) -> BTreeMap<&'a str, &'a Tree> {
    let mut found = BTreeMap::new();
    let mut waiting = Vec::from_iter(roots);
    while let Some(name) = waiting.pop() {
        if let Some(tree) = bundle.trees.get(name)
            && found.insert(name, tree.as_ref()).is_none()
        {
            waiting.extend(tree.live_nodes().filter_map(subtree_of));
        }
    }
    found
}

/// The blackboard that these trees and their subtrees declare, or how they disagree.
pub fn declarations<'a>(
    bundle: &'a Bundle,
    roots: impl IntoIterator<Item = &'a str>,
) -> Result<BTreeMap<&'a str, &'a Declaration>, String> {
    let mut seen = BTreeMap::<&str, Vec<(&str, &Declaration)>>::new();
    for (name, tree) in reachable(bundle, roots) {
        for (key, declaration) in &tree.blackboard {
            let earlier = seen.entry(key).or_default();
            for (other, first) in earlier.iter() {
                if let Some(how) = first.disagreement(declaration) {
                    return Err(format!(
                        "trees \"{other}\" and \"{name}\" disagree on blackboard key \"{key}\": {how}"
                    ));
                }
            }
            if earlier.iter().all(|(_, first)| {
                (&first.of, &first.default) != (&declaration.of, &declaration.default)
            }) {
                earlier.push((name, declaration));
            }
        }
    }
    let fullest = |all: Vec<(&str, &'a Declaration)>| {
        all.iter().map(|(_, one)| *one).min_by_key(|one| one.default.is_null())
    };
    Ok(seen.into_iter().filter_map(|(key, all)| Some((key, fullest(all)?))).collect())
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    depth: usize,
}

/// Measures trees with their subtrees in place, without building them, and finds cycles.
pub struct Sizes<'a, F> {
    /// Finds a tree by its name.
    tree_named: F,
    known: HashMap<&'a str, Size>,
    open: Vec<&'a str>,
    found: Vec<Problem>,
}

impl<'a, F: Fn(&str) -> Option<&'a Tree>> Sizes<'a, F> {
    pub fn new(tree_named: F) -> Self {
        Self { tree_named, known: HashMap::new(), open: Vec::new(), found: Vec::new() }
    }

    /// How many nodes a brain of this tree has. It is 0 for a tree that cannot run.
    #[cfg(feature = "world")]
    pub fn nodes(&mut self, name: &'a str) -> usize {
        self.of_tree(name, 0)
            .map(|size| size.nodes)
            .filter(|nodes| *nodes <= limits::EXPANDED_NODES)
            .unwrap_or(0)
    }

    fn check(&mut self, name: &'a str) {
        let size = self.of_tree(name, 0);
        let excess = match size {
            None => Some(format!("is deeper than the limit of {} nodes", limits::EXPANDED_DEPTH)),
            Some(size) if size.nodes > limits::EXPANDED_NODES => {
                Some(format!("has more nodes than the limit of {}", limits::EXPANDED_NODES))
            }
            Some(_) => None,
        };
        let message = excess.map(|excess| format!("with its subtrees in place, the tree {excess}"));
        self.found.extend(message.map(|message| Problem::error(&FileId::tree(name), message)));
    }

    /// None if, standing below `above` levels, it would be too deep.
    fn of_tree(&mut self, name: &'a str, above: usize) -> Option<Size> {
        let Some(root) = (self.tree_named)(name).and_then(|tree| tree.root.as_ref()) else {
            return Some(Size::default());
        };
        if !self.known.contains_key(name) {
            self.open.push(name);
            let size = self.of_node(root, above);
            self.open.pop();
            self.known.insert(name, size?);
        }
        Some(self.known[name]).filter(|size| above + size.depth <= limits::EXPANDED_DEPTH)
    }

    fn of_node(&mut self, node: &'a Node, above: usize) -> Option<Size> {
        if above >= limits::EXPANDED_DEPTH {
            return None;
        }
        let mut below = Size::default();
        match subtree_of(node) {
            _ if node.disabled => {}
            // A cycle is reported from the first of its trees in the alphabet.
            Some(tree)
                if self.open.contains(&tree)
                    && (self.open[0] != tree || self.open.iter().any(|open| *open < tree)) => {}
            Some(tree) if self.open.contains(&tree) => {
                let message =
                    format!("subtrees form a cycle: {} -> {tree}", self.open.join(" -> "));
                let problem =
                    Problem::error(&FileId::tree(*self.open.last()?), message).at_node(node);
                if !self.found.contains(&problem) {
                    self.found.push(problem);
                }
            }
            Some(tree) => below = self.of_tree(tree, above + 1)?,
            None => {
                for child in &node.children {
                    let size = self.of_node(child, above + 1)?;
                    below = Size {
                        nodes: below.nodes.saturating_add(size.nodes),
                        depth: below.depth.max(size.depth),
                    };
                }
            }
        }
        Some(Size {
            nodes: below.nodes.saturating_add(1 + node.services.len()),
            depth: below.depth + 1,
        })
    }
}
