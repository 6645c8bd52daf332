//! The files of one import: the one that was picked, those that it includes, and those beside
//! them that hold its subtrees.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::import::with_text;
use crate::project::real_path;
use crate::project::xml::{self, Element};
use crate::tree::in_either_form;

const MOST_FILES: usize = 1000;

pub struct XmlDocument {
    pub path: PathBuf,
    pub root: Element,
}

impl XmlDocument {
    fn open(path: &Path) -> Result<Self, String> {
        let root = with_text(path, |text| match xml::parse(text)? {
            root if root.tag == "root" => Ok(root),
            other => Err(other
                .fault(format!("a BehaviorTree.CPP file starts with <root>, not <{}>", other.tag))),
        })?;
        Ok(Self { path: path.to_owned(), root })
    }

    pub fn is_v4(&self) -> bool {
        self.root.get("BTCPP_format").is_some_and(|version| version != "3")
    }

    pub fn trees(&self) -> impl Iterator<Item = (&str, &Element)> {
        self.root.all("BehaviorTree").map(|tree| (tree.get("ID").unwrap_or("BehaviorTree"), tree))
    }

    fn included(&self) -> Result<Vec<PathBuf>, String> {
        let find = |include: &Element| {
            let name = include.need("path")?;
            let path_of = |name: &str| self.path.with_file_name(name.replace('\\', "/"));
            in_either_form(name, |name| Some(path_of(name)).filter(|path| path.is_file()))
                .ok_or_else(|| {
                    include.fault(format!(
                        "the included file \"{name}\" is not at {}",
                        path_of(name).display()
                    ))
                })
        };
        let paths: Result<_, _> = self.root.all("include").map(find).collect();
        paths.map_err(|fault| fault.in_file(&self.path))
    }
}

fn calls(tree: &Element) -> impl Iterator<Item = &str> {
    let is_call = |element: &&Element| ["SubTree", "SubTreePlus"].contains(&element.tag.as_str());
    tree.walk().filter(is_call).filter_map(|call| call.get("ID"))
}

/// The file itself comes first.
pub fn read(path: &Path) -> Result<Vec<XmlDocument>, String> {
    let mut seen = HashSet::new();
    let mut documents = with_includes(path.to_owned(), &mut seen)?;
    let trees = || documents.iter().flat_map(XmlDocument::trees);
    let defined = HashSet::<String>::from_iter(trees().map(|(id, _)| id.to_owned()));
    let called = trees().flat_map(|(_, tree)| calls(tree));
    let missing = Vec::from_iter(called.filter(|id| !defined.contains(*id)).map(str::to_owned));
    if !missing.is_empty() {
        let beside = neighbours(&documents, &mut seen);
        documents.extend(supplying(missing, defined, beside)?);
    }
    Ok(documents)
}

/// The file and all that it includes, but for those that have been `seen`.
fn with_includes(path: PathBuf, seen: &mut HashSet<PathBuf>) -> Result<Vec<XmlDocument>, String> {
    let mut documents = Vec::new();
    let mut waiting = vec![path];
    while let Some(path) = waiting.pop() {
        if !seen.insert(real_path(&path)) {
            continue;
        } else if documents.len() == MOST_FILES {
            let path = path.display();
            return Err(format!("{path}: more files are included than the limit of {MOST_FILES}"));
        }
        let document = XmlDocument::open(&path)?;
        waiting.extend(document.included()?);
        documents.push(document);
    }
    Ok(documents)
}

/// The other XML files in the folders of these, with what they include. One that cannot be read is passed over.
fn neighbours(documents: &[XmlDocument], seen: &mut HashSet<PathBuf>) -> Vec<XmlDocument> {
    let folders = BTreeSet::from_iter(documents.iter().map(|own| own.path.with_file_name(".")));
    let entries = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let mut found = Vec::new();
    for path in BTreeSet::from_iter(entries.map(|entry| entry.path())) {
        if path.is_file() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml")) {
            found.extend(with_includes(path, seen).unwrap_or_default());
        }
    }
    found
}

/// Those of `beside` that hold the missing trees or the trees that those call, cut down to just these trees.
fn supplying(
    mut missing: Vec<String>,
    mut defined: HashSet<String>,
    mut beside: Vec<XmlDocument>,
) -> Result<Vec<XmlDocument>, String> {
    let mut holders = HashMap::<&str, Vec<(&XmlDocument, &Element)>>::new();
    for document in &beside {
        for (id, tree) in document.trees() {
            holders.entry(id).or_default().push((document, tree));
        }
    }
    let mut wanted = HashSet::new();
    while let Some(id) = missing.pop() {
        if !defined.insert(id.clone()) {
            continue;
        }
        match holders.get(id.as_str()).map_or(&[][..], Vec::as_slice) {
            [] => {}
            [(_, tree)] => {
                missing.extend(calls(tree).map(str::to_owned));
                wanted.insert(id);
            }
            [(first, _), (second, tree), ..] => {
                let words = format!(
                    "the tree \"{id}\" is also in {}; name the right file in an <include path=\"...\"/>",
                    first.path.display()
                );
                return Err(tree.fault(words).in_file(&second.path));
            }
        }
    }
    for document in &mut beside {
        document.root.children.retain(|element| {
            element.tag != "BehaviorTree" || element.get("ID").is_some_and(|id| wanted.contains(id))
        });
    }
    beside.retain(|document| document.trees().next().is_some());
    Ok(beside)
}
