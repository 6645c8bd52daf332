//! Collects what an import makes, under names that are free.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::report::Caveats;
use super::stub::{Stub, StubRole};
use super::traits::Traits;
use super::{Foreign, ImportReport, nodes};
use crate::analysis::LuaText;
use crate::project::{Project, import_script, validate_name};
use crate::tree::json::Fault;
use crate::tree::{FileId, FileKind, Kind, Node, Tree, Until, brief, limits};

/// Starts each line of a node's note that tells of an approximation.
const CAVEAT: &str = "Imported: ";

#[derive(Clone)]
pub struct ImportBuilder<'a> {
    pub project: &'a Project,
    /// The main tree's name, and the folder of all else.
    pub home: String,
    /// What the other tool says of its kinds of node.
    pub models: HashMap<String, Stub>,
    /// Notes about the whole file, rather than about one node.
    pub notes: Vec<String>,
    /// By name, where they are known.
    pub script_traits: HashMap<String, Traits>,
    pub tree_traits: HashMap<String, Traits>,
    trees: Vec<(String, Tree)>,
    /// By kind and role: the script's name, and what its uses have shown.
    stubs: BTreeMap<(String, StubRole), (String, Stub)>,
    scripts: Vec<(String, String)>,
    /// The name of each script that was made, by its source.
    made: HashMap<String, String>,
    /// In lower case, as some systems see them.
    taken: HashSet<FileId>,
    /// For each name that was wanted, how often.
    wanted: HashMap<FileId, usize>,
    nodes: usize,
}

/// As one part of a file's name.
fn plain(name: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || " -".contains(c) { c } else { '_' };
    let name: String = name.trim().chars().take(50).map(kept).collect();
    if validate_name(&name).is_ok() { name } else { format!("{name}_") }
}

impl<'a> ImportBuilder<'a> {
    pub fn new(project: &'a Project, path: &Path) -> Self {
        let stem = plain(&path.file_stem().unwrap_or_default().to_string_lossy());
        let is_free = |home: &String| {
            let lower = home.to_lowercase();
            let folder = format!("{}/", home.to_lowercase());
            let is_there = |kind: FileKind| project.root.join(kind.folder()).join(home).exists();
            project.ensure_free(&FileId::tree(home), None).is_ok()
                && ![FileKind::Tree, FileKind::Script].into_iter().any(is_there)
                && !project
                    .files
                    .keys()
                    .any(|file| file.name.to_lowercase().starts_with(&folder) && lower != "std")
                && lower != "std"
        };
        let home = [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}-{number}")))
            .find(is_free)
            .unwrap_or(stem);
        let (models, notes, trees, stubs, scripts, taken, wanted) = Default::default();
        let (script_traits, tree_traits, made) = Default::default();
        Self {
            project,
            home,
            models,
            notes,
            script_traits,
            tree_traits,
            trees,
            stubs,
            scripts,
            made,
            taken,
            wanted,
            nodes: 0,
        }
    }

    /// A name in the import's folder.
    pub fn new_name(&mut self, kind: FileKind, wanted: &str) -> String {
        let wanted = format!("{}/{}", self.home, plain(wanted));
        let count = self.wanted.entry(FileId::new(kind, wanted.to_lowercase())).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { wanted.clone() } else { format!("{wanted}-{count}") };
            if self.taken.insert(FileId::new(kind, name.to_lowercase())) {
                return name;
            }
        }
    }

    /// The name under which the node that is being mapped may remember a value.
    pub fn new_arg(&self) -> String {
        format!("noted{}", self.nodes)
    }

    pub fn add_tree(&mut self, name: String, tree: Tree) {
        self.tree_traits.extend(tree.root.as_ref().map(|root| (name.clone(), self.traits(root))));
        let place = if name == self.home { 0 } else { self.trees.len() };
        self.trees.insert(place, (name, tree));
    }

    pub fn add_script(&mut self, name: String, source: String) {
        self.scripts.push((name, source));
    }

    /// A script in the import's folder. Returns its name.
    pub fn script(&mut self, wanted: &str, source: String) -> String {
        if let Some(name) = self.made.get(&source) {
            return name.clone();
        }
        let name = self.new_name(FileKind::Script, wanted);
        let has = |hook| source.contains(&format!("\nfunction {hook}("));
        let waits = has("update") || has("trigger");
        self.script_traits
            .insert(name.clone(), if waits { Traits::WAITING } else { Traits::INSTANT });
        self.made.insert(source.clone(), name.clone());
        self.add_script(name.clone(), source);
        name
    }

    /// As [`script`](Self::script), for one of those in `assets/import`.
    pub fn ready_script(&mut self, name: &str) -> String {
        self.script(name, import_script(name).unwrap_or_default())
    }

    /// The script to fill in for this kind of node.
    pub fn stub(&mut self, kind: &str, role: StubRole) -> &mut (String, Stub) {
        let key = (kind.to_owned(), role);
        let name = if self.stubs.contains_key(&key) {
            String::new()
        } else {
            self.new_name(FileKind::Script, kind)
        };
        self.stubs.entry(key).or_insert_with(|| {
            (name, Stub { role, ..self.models.get(kind).cloned().unwrap_or_default() })
        })
    }

    /// For a kind that Pleach does not have. `role` is what the file says of it.
    pub fn unknown(&mut self, foreign: &mut Foreign, role: Option<StubRole>) -> Node {
        let guess = if foreign.children.is_empty() { StubRole::Action } else { StubRole::Parent };
        let role = role.or(self.models.get(&foreign.kind).map(|model| model.role)).unwrap_or(guess);
        let (script, stub) = self.stub(&foreign.kind, role);
        for (name, value) in &foreign.params {
            stub.note_use(name, value);
        }
        let node = match role {
            StubRole::Action => Node::default(),
            StubRole::Condition => nodes::condition(""),
            StubRole::Parent => {
                let lower = foreign.kind.to_lowercase();
                let children = foreign.take_children();
                let node = match ["select", "fallback", "priority", "roundrobin"]
                    .iter()
                    .any(|word| lower.contains(word))
                {
                    true => nodes::priority(children),
                    false if lower.contains("parallel") => nodes::parallel(Until::All, children),
                    false => {
                        let says_random =
                            ["random", "shuffle"].iter().any(|word| lower.contains(word));
                        let shuffle = says_random && lower.contains("sequence");
                        Node { shuffle, ..nodes::sequence(children) }
                    }
                };
                foreign.caveat_on("its rule is not known, so another kind stands in for it, and its script holds the parameters", format!("a {}", node.kind.word()));
                let uninterruptible = lower.contains("uninterrupt");
                Node { name: foreign.kind.clone(), uninterruptible, ..node }
            }
        };
        Node { script: script.clone(), params: std::mem::take(&mut foreign.params), ..node }
    }

    /// Gives the mapped node the other's name and note, and accounts for whatever was not mapped.
    pub fn dress(&mut self, mut foreign: Foreign, mut node: Node) -> Result<Node, Fault> {
        self.nodes += 1;
        if self.nodes > limits::EXPANDED_NODES {
            return Err(Fault::new(format!(
                "there are more nodes than the limit of {}",
                limits::EXPANDED_NODES
            )));
        }
        for (name, value) in std::mem::take(&mut foreign.params) {
            let value = value.as_plain().map_or_else(|| brief(&value), ToString::to_string);
            foreign.caveat_on("a parameter is not used", format!("{name} = {value}"));
        }
        let idle = foreign.take_children();
        if idle.iter().any(|child| !child.disabled) {
            foreign.caveat("it had children that it does not run; they follow it, disabled");
        }
        if !foreign.name.is_empty() {
            node.name = foreign.name;
        }
        let caveats = foreign.caveats.iter().map(|words| {
            format!("{CAVEAT}{}: {words}", foreign.kind.replace(": ", ":")).replace('\n', " ")
        });
        let lines =
            [foreign.note, node.note].into_iter().chain(caveats).filter(|line| !line.is_empty());
        node.note = Vec::from_iter(lines).join("\n");
        Ok(if idle.is_empty() {
            node
        } else {
            nodes::sequence(
                [node]
                    .into_iter()
                    .chain(idle.into_iter().map(|child| Node { disabled: true, ..child })),
            )
        })
    }

    /// Declares the arguments that subtree nodes give, and the keys that expressions read.
    fn declare(&mut self) {
        let mut given = HashMap::<String, Vec<String>>::new();
        for node in self
            .trees
            .iter()
            .flat_map(|(_, tree)| tree.nodes())
            .filter(|node| node.kind == Kind::Subtree)
        {
            given.entry(node.tree.clone()).or_default().extend(node.args.keys().cloned());
        }
        let scripts: HashMap<_, _> =
            self.scripts.iter().map(|(name, source)| (name, source.as_str())).collect();
        for (name, tree) in &mut self.trees {
            let mut keys = HashSet::new();
            for node in tree.nodes() {
                let expressions =
                    node.expressions().into_iter().map(|(_, text)| LuaText::Expression(text));
                for lua in expressions
                    .chain(scripts.get(&node.script).map(|source| LuaText::Script(source)))
                {
                    keys.extend(lua.facts().bb.names_read().map(str::to_owned));
                }
            }
            for key in keys {
                tree.blackboard.entry(key).or_default();
            }
            for arg in given.remove(name).into_iter().flatten() {
                tree.args.entry(arg).or_default();
            }
        }
    }

    /// The report, and the text of each of its files.
    pub fn finish(mut self, format: &'static str) -> Result<(ImportReport, Vec<String>), Fault> {
        self.declare();
        let mut files = Vec::new();
        let mut notes = self.notes;
        let mut caveats = Caveats::default();
        for (name, mut tree) in self.trees {
            let mut count = 0;
            for top in tree.root.iter_mut().chain(&mut tree.drafts) {
                Arc::make_mut(top).for_each_mut(&mut |node| {
                    count += 1;
                    node.id = format!("n{count}");
                    for line in node.note.lines().filter_map(|line| line.strip_prefix(CAVEAT)) {
                        caveats.add(format!("{name}, {}", node.mention()), line);
                    }
                });
            }
            if let Some(excess) = tree.excess() {
                return Err(Fault::new(excess));
            }
            files.push((FileId::tree(name), tree.write()));
        }
        files.extend(self.scripts.into_iter().map(|(name, source)| (FileId::script(name), source)));
        notes.extend(caveats.lines());
        let whole = files.len();
        files.extend(
            self.stubs
                .into_iter()
                .map(|((kind, _), (name, stub))| (FileId::script(name), stub.source(&kind))),
        );
        if files.is_empty() {
            return Err(Fault::new("it holds no tree"));
        }
        let (files, texts): (Vec<_>, _) = files.into_iter().unzip();
        Ok((ImportReport { format, stubs: files[whole..].to_vec(), files, notes }, texts))
    }
}
