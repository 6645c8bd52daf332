//! The nested JSON of Unity XLua node editors. Their scripts run as they are, with a few lines
//! added where Pleach would otherwise end an action that the editor did not.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use serde::Deserialize;

use super::stub::{Stub, StubRole};
use super::traits::Traits;
use super::{Foreign, ImportBuilder, nodes, with_text};
use crate::analysis::LuaText;
use crate::project::{read_text, real_path, validate_name};
use crate::runtime::tooling::file_fault;
use crate::tree::json::{self, Fault, PathPart};
use crate::tree::{FileId, FileKind, Json, Node, Tree, Until, Value, limits};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a node such as {\"type\": 1}")]
struct XluaNode {
    name: Option<String>,
    #[serde(rename = "type")]
    kind: u8,
    script_name: Option<String>,
    weight: Option<f64>,
    /// A slot that was never wired is null.
    children: Option<Vec<Option<XluaNode>>>,
    #[serde(flatten)]
    rest: BTreeMap<String, Json>,
}

struct XluaReader<'a, 'b> {
    builder: &'a mut ImportBuilder<'b>,
    folder: &'a Path,
    /// By `scriptName` in lower case: the script's name here, and what is to be said of it.
    scripts: HashMap<String, (String, Vec<&'static str>)>,
}

pub fn read(builder: &mut ImportBuilder, path: &Path) -> Result<(), String> {
    let whole = real_path(path);
    let mut reader =
        XluaReader { builder, folder: whole.parent().unwrap_or(path), scripts: HashMap::new() };
    let root = with_text(path, |text| {
        reader.node(json::from_json(json::parse(text)?)?, Vec::new(), false)
    })?;
    builder.notes.push(
        "x and y are not kept: the tree is laid out anew, in the order of its children".to_owned(),
    );
    builder.add_tree(builder.home.clone(), Tree { root: Some(root.into()), ..Tree::default() });
    Ok(())
}

impl XluaReader<'_, '_> {
    fn node(
        &mut self,
        source: XluaNode,
        place: Vec<PathPart>,
        is_drawn: bool,
    ) -> Result<Node, Fault> {
        let XluaNode { name, kind, script_name, weight, children, rest } = source;
        let at = |field: &str| [&place[..], &[field.into()]].concat();
        let Some(word) = ["action", "sequence", "selector", "parallel"].get(usize::from(kind))
        else {
            return Err(Fault::new(format!("type {kind} is not known; 0 is an action, 1 a sequence, 2 a weighted selector and 3 a parallel")).at(at("type")));
        };
        // The editor takes any node with no children for an action.
        let kind = if children.iter().flatten().all(Option::is_none) { 0 } else { kind };
        let params = rest
            .into_iter()
            .filter(|(key, value)| key != "x" && key != "y" && !value.is_null())
            .map(|(key, value)| (key, Value::Plain(value)));
        let mut foreign = Foreign {
            kind: format!("a {word}").replace("a action", "an action"),
            name: name.unwrap_or_default(),
            params: params.collect(),
            ..Foreign::default()
        };
        for (index, child) in children.into_iter().flatten().enumerate() {
            let Some(child) = child else { continue };
            foreign.children.push(self.node(
                child,
                [at("children"), vec![index.into()]].concat(),
                kind == 2,
            )?);
        }
        let mut node = match kind {
            0 => Node::default(),
            1 => nodes::sequence(foreign.take_children()),
            2 => nodes::weighted(
                foreign.take_children().into_iter().map(|child| self.drawn_once(child)),
            ),
            _ => nodes::parallel(Until::All, foreign.take_children()),
        };
        match script_name.filter(|name| !name.trim().is_empty()) {
            Some(wanted) => {
                let (script, caveats) = self
                    .script(&wanted, kind == 0)
                    .map_err(|cause| Fault::new(cause).at(at("scriptName")))?;
                for words in caveats {
                    foreign.caveat(words);
                }
                node.script = script;
            }
            None if kind == 0 => {
                node.script.clone_from(&self.builder.stub(&foreign.name, StubRole::Action).0)
            }
            None => {}
        }
        let weight = weight
            .filter(|weight| *weight != 1.0 && (is_drawn || *weight != 0.0))
            .map(|weight| Value::Plain(json::number(weight)));
        Ok(Node { weight, ..self.builder.dress(foreign, node)? })
    }

    /// There is one draw, and a child whose `detect` is false ends the round.
    fn drawn_once(&self, mut child: Node) -> Node {
        if !self.builder.traits(&child).may_skip {
            return child;
        }
        let weight = child.weight.take();
        Node {
            weight,
            name: "Even if it is closed".to_owned(),
            ..nodes::force(true, Node { required: true, ..child })
        }
    }

    /// The project's own script of that name, or else the one that the editor would load, or else a
    /// new one. The editor's paths start at the folder `Resources`, which is above the tree's.
    fn script(
        &mut self,
        wanted: &str,
        is_action: bool,
    ) -> Result<(String, Vec<&'static str>), String> {
        let project = self.builder.project;
        let endings = FileKind::Script.endings();
        let name = endings
            .iter()
            .find_map(|ending| wanted.strip_suffix(ending))
            .unwrap_or(wanted)
            .replace('\\', "/");
        if let Some(known) = self.scripts.get(&name.to_lowercase()) {
            return Ok(known.clone());
        }
        validate_name(&name)
            .map_err(|cause| format!("\"{wanted}\" cannot be a script's name: {cause}"))?;
        let own =
            project.names(FileKind::Script).find(|own| own.to_lowercase() == name.to_lowercase());
        let beside = self.folder.ancestors().take(5).find_map(|folder| {
            endings
                .iter()
                .map(|ending| folder.join(format!("{name}{ending}")))
                .find(|path| path.is_file())
        });
        let mut caveats = Vec::new();
        let is_copied = own.is_none() && beside.is_some();
        let mut source = match (own, beside) {
            (Some(own), _) => project.script(own).map(ToString::to_string).unwrap_or_default(),
            (None, Some(path)) => {
                read_text(&path, limits::SCRIPT_BYTES).map_err(|fault| fault.in_file(&path))?
            }
            (None, None) => {
                caveats.push("its script is neither in the project nor beside or above the file, so an empty one stands in for it");
                Stub {
                    role: if is_action { StubRole::Action } else { StubRole::Parent },
                    ..Stub::default()
                }
                .source(&name)
            }
        };
        let facts = LuaText::Script(&source).facts();
        let names = &facts.names;
        if names.contains_key("CS") {
            caveats.push("its script uses CS, which only Unity has; call a method of agent or world, and give the scene a host script");
        }
        let has_source = is_copied || own.is_some();
        let ends_early =
            is_action && !names.contains_key("update") && !names.contains_key("trigger");
        let mut returning =
            BTreeSet::from_iter(facts.returning_functions.iter().map(String::as_str));
        returning.retain(|name| ["enter", "update", "trigger"].contains(name));
        let mut patch = String::from_iter(returning.iter().map(|hook| {
            format!("\n-- The XLua editor ignores what this returns.\nlocal own_{hook} = {hook}\nfunction {hook}(...) own_{hook}(...) end\n")
        }));
        if ends_early {
            patch +=
                "\n-- With this, the action runs until Break is called.\nfunction trigger() end\n";
        }
        if is_copied && file_fault(&name, &format!("{source}{patch}")).is_none() {
            source += &patch;
        } else if has_source {
            caveats.extend(ends_early.then_some("its script has neither update nor trigger, so it ends right after enter; to wait for Break, add an empty trigger"));
            caveats.extend(returning.first().map(|_| "its script returns a value from enter, update or trigger, which was ignored; now that ends the action"));
        }
        let traits = Traits {
            may_skip: has_source && names.contains_key("detect"),
            may_run: true,
            ..Traits::INSTANT
        };
        self.builder.script_traits.insert(own.unwrap_or(&name).to_owned(), traits);
        if own.is_none() {
            project
                .ensure_free(&FileId::script(&name), None)
                .map_err(|cause| format!("\"{wanted}\": {cause}"))?;
            self.builder.add_script(name.clone(), source);
        }
        Ok(self
            .scripts
            .entry(name.to_lowercase())
            .or_insert((own.map_or(name, str::to_owned), caveats))
            .clone())
    }
}
