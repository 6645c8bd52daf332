//! Everything a game needs to run trees: the trees, and the source of their scripts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::texts::TextTables;
use crate::runtime::report::Error;
use crate::runtime::sandbox::data;
use crate::tree::json::{self, Fault, Format, is_default};
use crate::tree::{FileId, Json, Tree};

pub type Sources = BTreeMap<String, Arc<str>>;

/// The contents of a `bundle.json`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    pub(crate) trees: BTreeMap<String, Arc<Tree>>,
    pub(crate) scripts: Sources,
    /// Scripts that come without their source.
    pub(crate) bytecode: BTreeMap<String, Arc<[u8]>>,
    pub(crate) digest: Digest,
    pub(crate) texts: Arc<TextTables>,
    /// The compiled conversations, as `assets/kit/yarn/run.lua` describes them. Null if there are none.
    pub(crate) dialogue: Arc<Json>,
    pub(crate) trusts_bytecode: bool,
}

/// What a runtime that does not read `meta` must be told.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    /// By script and parameter.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub defaults: BTreeMap<String, BTreeMap<String, Json>>,
    /// By tree and id: `self.name`, for nodes that have no name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, BTreeMap<String, String>>,
    /// The groups of the kit that the scripts may use. With none given, they may use any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kit: Option<NameSet>,
    #[serde(skip_serializing_if = "is_default")]
    pub writes: Writes,
}

/// A set of names in the form that suits Lua: each with `true`.
pub type NameSet = BTreeMap<String, bool>;

/// The keys of each blackboard that scripts may write. With none given, they may write any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Writes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bb: Option<NameSet>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<NameSet>,
}

impl Writes {
    pub fn spares_bb(&self, key: &str) -> bool {
        self.bb.as_ref().is_some_and(|written| !written.contains_key(key))
    }

    pub fn spares_shared(&self, key: &str) -> bool {
        self.shared.as_ref().is_some_and(|written| !written.contains_key(key))
    }
}

#[derive(Serialize, Deserialize)]
struct BundleFile {
    trees: BTreeMap<String, Json>,
    scripts: Sources,
    /// In hexadecimal.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    bytecode: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    texts: Arc<TextTables>,
    #[serde(default, skip_serializing_if = "is_default")]
    dialogue: Arc<Json>,
    #[serde(flatten)]
    digest: Digest,
}

const FORMAT: Format = Format { name: "pleach-bundle", version: 3 };

impl Bundle {
    /// Reads the text of a `bundle.json`.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let refuse = |place: &str, fault: Fault| {
            let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
            Error::Invalid(vec![format!("bundle{line}{place}: {}", fault.message)])
        };
        let mut data = json::parse(text).map_err(|fault| refuse("", fault.located_in(text)))?;
        // Reading the trees as a part of the file would copy each of them once more.
        let unread = data.get_mut("trees").and_then(Json::as_object_mut).map(std::mem::take);
        let file = FORMAT.open::<BundleFile>(data);
        let file = file.map_err(|fault| refuse("", fault.located_in(text)))?;
        let mut trees = BTreeMap::new();
        for (name, data) in unread.into_iter().flatten() {
            let tree = Tree::from_json(data).map_err(|fault| {
                let fault = fault.within(&["trees", &name]).located_in(text);
                refuse(&format!(", tree \"{name}\""), fault)
            })?;
            trees.insert(name, Arc::new(tree));
        }
        let decode = |(name, hex): (String, String)| match data::from_hex(&hex) {
            Some(code) => Ok((name, code.into())),
            None => {
                Err(refuse(&format!(", script \"{name}\""), Fault::new("its bytecode is damaged")))
            }
        };
        let bytecode = file.bytecode.into_iter().map(decode).collect::<Result<_, _>>()?;
        Ok(Self {
            trees,
            scripts: file.scripts,
            bytecode,
            digest: file.digest,
            texts: file.texts,
            dialogue: file.dialogue,
            trusts_bytecode: false,
        })
    }

    /// Lets a library load a bundle that was exported with `--bytecode`. Lua does not check
    /// bytecode, so a damaged or hostile one can crash the game or escape the sandbox: call this
    /// only for bundles that you ship yourself.
    pub fn trust_bytecode(self) -> Self {
        Self { trusts_bytecode: true, ..self }
    }

    pub(crate) fn label(&self, tree: &str, id: &str) -> Option<&str> {
        self.digest.labels.get(tree)?.get(id).map(String::as_str)
    }

    /// The text of a `bundle.json`. The same bundle always gives the same bytes.
    pub fn to_json(&self) -> String {
        json::write(&self.to_data())
    }

    pub(crate) fn to_data(&self) -> Json {
        let bytecode =
            self.bytecode.iter().map(|(name, code)| (name.clone(), data::to_hex(code))).collect();
        let mut data = FORMAT.wrap(&BundleFile {
            trees: BTreeMap::new(),
            scripts: self.scripts.clone(),
            bytecode,
            texts: self.texts.clone(),
            dialogue: self.dialogue.clone(),
            digest: self.digest.clone(),
        });
        // Writing the trees as a part of the file would copy each of them once more.
        data["trees"] = self.trees.iter().map(|(name, tree)| (name, tree.to_json())).collect();
        data
    }

    /// The names that [`Library::spawn`](crate::Library::spawn) takes.
    pub fn tree_names(&self) -> impl Iterator<Item = &str> {
        self.trees.keys().map(String::as_str)
    }

    /// Lays the other's trees and scripts over its own. Bytecode is never taken.
    pub(crate) fn take_up(&mut self, mut other: Self) {
        for name in other.scripts.keys() {
            self.bytecode.remove(name);
            self.digest.defaults.remove(name);
        }
        self.trees.append(&mut other.trees);
        self.scripts.append(&mut other.scripts);
        self.digest.defaults.append(&mut other.digest.defaults);
        self.digest.labels.append(&mut other.digest.labels);
        Arc::make_mut(&mut self.texts).take_up(&other.texts);
        if !other.dialogue.is_null() {
            self.dialogue = other.dialogue;
        }
        self.digest.kit = None;
        self.digest.writes = Writes::default();
    }

    /// The same, holding the other's copy of each file that is alike in both.
    pub(crate) fn sharing(mut self, other: &Self) -> Self {
        fn share<T: PartialEq + Clone>(own: &mut BTreeMap<String, T>, other: &BTreeMap<String, T>) {
            for (name, file) in own {
                if let Some(alike) = other.get(name).filter(|alike| *alike == file) {
                    file.clone_from(alike);
                }
            }
        }
        share(&mut self.trees, &other.trees);
        share(&mut self.scripts, &other.scripts);
        self
    }

    /// The files that only one of the two has, or that run differently.
    pub(crate) fn differences(&self, other: &Self) -> Vec<FileId> {
        let scripts = differing(&self.scripts, &other.scripts)
            .chain(differing(&self.bytecode, &other.bytecode));
        let trees = differing(&self.trees, &other.trees).map(FileId::tree);
        // A script may have changed from source to bytecode.
        let distinct = BTreeSet::from_iter(trees.chain(scripts.map(FileId::script)));
        distinct.into_iter().collect()
    }
}

fn differing<'a, T: PartialEq>(
    a: &'a BTreeMap<String, T>,
    b: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = &'a String> {
    let changed = a.iter().filter(|(name, file)| b.get(*name) != Some(file)).map(|(name, _)| name);
    changed.chain(b.keys().filter(|name| !a.contains_key(*name)))
}
