//! What the log and the timeline call a run of a node: "Lunch: move to tavern".

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use crate::nav::BodyId;
use crate::project::language::Replacing;
use crate::project::words::{deed, test_words, title};
use crate::project::{Infos, Project, built_in_scripts};
use crate::runtime::probe::{ScriptInfo, probe};
use crate::runtime::tooling::Compilations;
use crate::sim::{Caption, Happening, Record, Simulation, Watcher};
use crate::trace::{Level, What};
use crate::tree::{FileKind, Json, Kind, Meta, Node, Tree};
use crate::words::data_words;
use crate::{Bundle, Library, NodeInfo};

/// A node, and the id of its parent.
type Placed = (Arc<Node>, Option<String>);

#[derive(Default)]
pub struct Captions {
    trees: FxHashMap<String, FxHashMap<String, Placed>>,
    metas: FxHashMap<String, Meta>,
    /// By tree and id, from a game's bundle.
    labels: BTreeMap<String, BTreeMap<String, String>>,
    /// Of the nodes that have no expressions among their parameters.
    fixed: FxHashMap<Arc<NodeInfo>, Option<Arc<Caption>>>,
    /// Of each agent's latest run of any other.
    latest: FxHashMap<(BodyId, Arc<NodeInfo>), Option<Arc<Caption>>>,
}

impl Captions {
    /// Takes up the trees that the library runs now.
    pub fn read(&mut self, project: &Project, library: &Library) {
        let trees = library.tooling().tree_names();
        self.place(trees.iter().filter_map(|name| Some((name.as_str(), &**project.tree(name)?))));
        self.metas = project
            .names(FileKind::Script)
            .filter_map(|name| Some((name.to_owned(), library.meta(name)?)))
            .collect();
    }

    /// For a game's bundle. Its scripts are never run here, so all that is known of those that are
    /// not built in is the label that the export gave each node.
    pub fn of_game(bundle: &Bundle) -> Self {
        static BUILT_IN: LazyLock<Infos> = LazyLock::new(|| {
            probe(&built_in_scripts().collect(), &Compilations::of_tools(), |_| true)
                .unwrap_or_default()
        });
        let metas = BUILT_IN.iter().map(|(name, info)| (name.clone(), info.meta.clone())).collect();
        let mut captions = Self { metas, labels: bundle.digest.labels.clone(), ..Self::default() };
        captions.place(bundle.trees.iter().map(|(name, tree)| (&**name, &**tree)));
        captions
    }

    fn place<'a>(&mut self, trees: impl Iterator<Item = (&'a str, &'a Tree)>) {
        self.fixed.clear();
        for (name, tree) in trees {
            let below = tree.live_nodes().flat_map(|parent| {
                let below = parent.services.iter().chain(&parent.children);
                below.map(|child| (child.clone(), Some(parent.id.clone())))
            });
            let nodes = tree.root.iter().map(|root| (root.clone(), None)).chain(below);
            self.trees.insert(
                name.to_owned(),
                nodes.map(|placed| (placed.0.id.clone(), placed)).collect(),
            );
        }
    }

    fn meta(&self, tree: &str, node: &Node) -> Option<Cow<'_, Meta>> {
        self.metas.get(&node.script).map(Cow::Borrowed).or_else(|| {
            let label = self.labels.get(tree)?.get(&node.id)?.clone();
            let fits = node.kind == Kind::Action && !label.contains('{');
            fits.then(|| Cow::Owned(Meta { label, ..Meta::default() }))
        })
    }

    /// The node, and its parent in the same tree.
    pub fn node(&self, tree: &str, id: &str) -> Option<(&Node, Option<&Node>)> {
        let (node, parent) = self.placed(tree, id)?;
        Some((node, parent.as_ref().and_then(|id| Some(&*self.placed(tree, id)?.0))))
    }

    fn placed(&self, tree: &str, id: &str) -> Option<&Placed> {
        self.trees.get(tree)?.get(id)
    }

    /// What the node's card says.
    pub fn card(&self, info: &NodeInfo) -> String {
        let words = self.placed(&info.tree, &info.id).map_or_else(
            || info.label.clone(),
            |(node, _)| title(node, self.meta(&info.tree, node).as_deref()),
        );
        // Sentences put a card in quotes, which that of an answer has already.
        let answer = words.strip_prefix('“').and_then(|rest| rest.strip_suffix('”'));
        answer.map(str::to_owned).unwrap_or(words)
    }

    /// The node and all above it, through subtrees, from the brain's root down.
    fn chain(&self, info: &NodeInfo) -> Vec<&Node> {
        let mut chain = Vec::new();
        for NodeInfo { tree, id, .. } in
            std::iter::successors(Some(info), |info| info.caller.as_deref())
        {
            let above = std::iter::successors(self.placed(tree, id), |(_, parent)| {
                self.placed(tree, parent.as_ref()?)
            });
            chain.extend(above.map(|(node, _)| &**node));
        }
        chain.reverse();
        chain
    }

    /// None for a node that is neither a leaf nor a part. The parts are the entries, states and needs that have
    /// names. Where there are no such kinds, the outermost named branch below the root is the part.
    fn make(&self, info: &NodeInfo, params: &BTreeMap<String, Json>) -> Option<Arc<Caption>> {
        let chain = self.chain(info);
        let (&node, _) = chain.split_last()?;
        let is_leaf = |node: &Node| {
            node.kind.spec().acts || (node.children.is_empty() && node.kind != Kind::Subtree)
        };
        let named = || {
            chain
                .windows(2)
                .filter(|pair| !pair[1].name.is_empty() || pair[1].kind == Kind::Subtree)
        };
        let mut parts =
            Vec::from_iter(named().filter(|pair| pair[0].has_named_parts()).map(|pair| pair[1]));
        if parts.is_empty() {
            parts.extend(named().map(|pair| pair[1]).find(|node| {
                !is_leaf(node) && node.kind != Kind::States && node.kind != Kind::Schedule
            }));
        }
        let is_part = parts.pop_if(|part| std::ptr::eq(*part, node)).is_some();
        if !(is_part || info.is_activity && is_leaf(node)) {
            return None;
        }
        let does = deed(node, self.meta(&info.tree, node).as_deref(), &|name, value| {
            params.get(name).map(data_words).or(value.as_expr().map(test_words))
        });
        let own = if node.name.is_empty() { &does } else { &node.name };
        let names = Vec::from_iter(parts.into_iter().map(|part| title(part, None)));
        let line = match (is_leaf(node), is_part && info.label != does && node.kind.spec().acts) {
            (false, _) => String::new(),
            (true, true) => line_of([&names[..], std::slice::from_ref(own)].concat(), &does, true),
            _ => line_of(names.clone(), own, node.name.is_empty()),
        };
        Some(Arc::new(Caption { title: own.clone(), within: names.join(" › "), line }))
    }

    /// The node is entered, with these values from its expressions.
    pub fn begin(&mut self, agent: BodyId, info: &Arc<NodeInfo>, params: &BTreeMap<String, Json>) {
        if params.is_empty() {
            self.latest.remove(&(agent, info.clone()));
        } else {
            self.latest.insert((agent, info.clone()), self.make(info, params));
        }
    }

    /// Of the agent's latest run of the node.
    pub fn of(&mut self, agent: BodyId, info: &Arc<NodeInfo>) -> Option<Arc<Caption>> {
        if let Some(known) = self.latest.get(&(agent, info.clone())).or(self.fixed.get(info)) {
            return known.clone();
        }
        let caption = self.make(info, &BTreeMap::new());
        self.fixed.entry(info.clone()).or_insert(caption).clone()
    }
}

/// Gives a simulation's records their captions.
#[derive(Default)]
pub struct Captioner {
    captions: RefCell<Captions>,
    /// The values of the node that is about to be entered.
    params: RefCell<BTreeMap<String, Json>>,
    /// The one in which captions quote the trees' texts.
    language: RefCell<Option<String>>,
}

impl Captioner {
    pub(super) fn attach(simulation: &Simulation, project: &Project) -> Rc<Self> {
        let captioner = Rc::<Self>::default();
        captioner.read(project, &simulation.library);
        simulation.add_watcher(captioner.clone());
        let listener = captioner.clone();
        simulation.library.trace(Level::Params);
        simulation.library.on_event(move |event| {
            if let What::Params { params } = &event.what {
                listener.params.replace(params.clone());
            }
        });
        captioner
    }

    pub(super) fn read(&self, project: &Project, library: &Library) {
        let translated = self.language.borrow().as_ref().and_then(|language| {
            let infos = project.names(FileKind::Script).filter_map(|name| {
                let info = ScriptInfo { meta: library.meta(name)?, ..ScriptInfo::default() };
                Some((name.to_owned(), info))
            });
            project.in_language(&infos.collect(), language, Replacing::All).ok()
        });
        self.captions.borrow_mut().read(translated.as_ref().unwrap_or(project), library);
    }

    pub(super) fn set_language(
        &self,
        language: Option<String>,
        project: &Project,
        library: &Library,
    ) {
        self.language.replace(language);
        self.read(project, library);
    }

    pub fn card(&self, node: &NodeInfo) -> String {
        self.captions.borrow().card(node)
    }

    pub fn caption(&self, agent: BodyId, node: &Arc<NodeInfo>) -> Option<Arc<Caption>> {
        self.captions.borrow_mut().of(agent, node)
    }
}

impl Watcher for Captioner {
    fn on_record(&self, agent: Option<BodyId>, record: &mut Record) {
        let Some(agent) = agent else { return };
        if let Happening::Enter(node) = &record.what {
            self.captions.borrow_mut().begin(agent, node, &self.params.take());
        }
        if let Happening::Enter(node) | Happening::Exit(node, _) = &record.what {
            record.caption = self.caption(agent, node);
        }
    }
}

/// "Lunch: move to tavern". A part is left out if the next words begin with its name.
fn line_of(mut parts: Vec<String>, words: &str, may_lower: bool) -> String {
    parts.dedup();
    let begins_with = |name: &mut String| {
        let rest = words.to_lowercase().strip_prefix(&name.to_lowercase()).map(str::to_owned);
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    parts.pop_if(begins_with);
    match parts.join(" › ") {
        parts if parts.is_empty() => words.to_owned(),
        parts if may_lower => format!("{parts}: {}", lowered(words)),
        parts => format!("{parts}: {words}"),
    }
}

fn lowered(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
