//! Making, renaming and deleting files.

use eframe::egui::Ui;

use super::{Dialog, buttons, main_field};
use crate::analysis::write::quote;
use crate::editor::form;
use crate::editor::gestures::TreeChange;
use crate::editor::request::{NewFilePurpose, Request};
use crate::editor::studio::Studio;
use crate::nav::Point;
use crate::project::extraction::{ensure_not_overridden, extract};
use crate::project::{BIN, Content};
use crate::scene::{Scene, SceneEdit, USUAL_SIZE};
use crate::tree::{Edit, FileId, FileKind, Kind, Node, Tree, Variant};

const ACTION_TEMPLATE: &str = include_str!("../../../assets/templates/action.lua");
const GUARD_TEMPLATE: &str = include_str!("../../../assets/templates/guard.lua");
const PLAYTEST_TEMPLATE: &str = include_str!("../../../assets/templates/playtest.lua");
const NAME_HINT: &str = "Its name; use / for a folder";

fn typed_name(kind: FileKind, typed: &str) -> FileId {
    FileId::new(kind, typed.trim().trim_end_matches(kind.endings()[0]))
}

pub struct NewFile {
    kind: FileKind,
    name: String,
    purpose: NewFilePurpose,
    /// A new scene's first agent is to run the tree in view.
    takes_tree: bool,
    error: String,
}

impl NewFile {
    pub fn new(kind: FileKind, name: String, purpose: NewFilePurpose) -> Self {
        Self { kind, name, purpose, takes_tree: false, error: String::new() }
    }

    fn create(&self, studio: &mut Studio) -> Result<(), String> {
        let file = typed_name(self.kind, &self.name);
        studio.workspace.saved.ensure_free(&file, None)?;
        let user = match (&self.purpose, studio.tree()) {
            (NewFilePurpose::Extract(id), Some(tree)) => {
                let project = studio.workspace.edited();
                if let Some((base, branch)) = studio.trees.current.as_ref().zip(tree.node(id)) {
                    ensure_not_overridden(&project, base, branch)?;
                }
                let (inner, edits) = extract(&project, tree, id, &file.name)?;
                studio.workspace.write_extracted(&file, Content::Tree(inner.into()))?;
                studio.apply(TreeChange { edits, selection: Some(vec![id.clone()]) });
                return Ok(());
            }
            (NewFilePurpose::VariantOf(base), _) => {
                studio.workspace.write(&file, Content::Variant(Variant::of(base).into()))?;
                studio.open(&file);
                studio.request(Request::BeginDrawing);
                return Ok(());
            }
            (NewFilePurpose::For(id), Some(tree)) => tree.node(id).cloned(),
            _ => None,
        };
        studio.workspace.write(&file, self.first_content(studio, user.as_ref()))?;
        if let Some(mut node) = user {
            *if file.kind == FileKind::Tree { &mut node.tree } else { &mut node.script } =
                file.name.clone();
            studio.edit_tree(vec![Edit::Set { node: node.into() }], None, None);
        }
        studio.reveal(&file, None, (file.kind == FileKind::Tree).then_some("root"));
        if file.kind == FileKind::Tree {
            studio.request(Request::BeginDrawing);
        }
        Ok(())
    }

    fn first_content(&self, studio: &Studio, user: Option<&Node>) -> Content {
        match self.kind {
            FileKind::Tree => {
                let root = Node { id: "root".to_owned(), kind: Kind::Sequence, ..Node::default() };
                Content::Tree(Tree { root: Some(root.into()), ..Tree::default() }.into())
            }
            FileKind::Scene => {
                let mut scene = Scene::default();
                scene.resize(USUAL_SIZE);
                let trees =
                    studio.trees.current.iter().filter(|_| self.takes_tree).cloned().collect();
                let first_agent = SceneEdit::AddAgent { at: Some(Point::splat(2.5)), trees };
                let scene = scene
                    .edited(first_agent, None, &Default::default())
                    .map_or(scene, |(scene, _)| scene);
                Content::Scene(scene.into())
            }
            FileKind::Playtest => {
                let figure = studio
                    .player
                    .snapshot
                    .figures
                    .iter()
                    .find(|figure| Some(figure.id) == studio.player.watched);
                let scene = studio.player.scene.as_deref();
                let agent = figure.map(|figure| &*figure.name);
                let [scene, agent] = [scene, agent].map(|name| quote(name.unwrap_or_default()));
                Content::Script(
                    format!("load_scene({scene}, 1)\nlocal who = {agent}\n{PLAYTEST_TEMPLATE}")
                        .into(),
                )
            }
            FileKind::Dialogue => studio.first_dialogue(&typed_name(self.kind, &self.name).name),
            _ if user.is_some_and(|node| node.kind != Kind::Action) => {
                Content::Script(GUARD_TEMPLATE.into())
            }
            _ => Content::Script(ACTION_TEMPLATE.into()),
        }
    }
}

impl Dialog for NewFile {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading(match &self.purpose {
            NewFilePurpose::VariantOf(base) => format!("New variant of {base}"),
            NewFilePurpose::Extract(_) => "Extract to a subtree".to_owned(),
            _ => format!("New {}", self.kind.word()),
        });
        let entered = main_field(ui, NAME_HINT, &mut self.name);
        if let Some(tree) = studio.trees.current.as_ref().filter(|_| self.kind == FileKind::Scene) {
            ui.checkbox(&mut self.takes_tree, format!("Its first agent runs {tree}"));
        }
        match buttons(ui, &self.error, &["Create", "Cancel"]).or(entered.then_some("Create")) {
            Some("Create") => self.create(studio).map_err(|cause| self.error = cause).is_ok(),
            pressed => pressed.is_some(),
        }
    }
}

pub struct RenameFile {
    file: FileId,
    name: String,
    error: String,
}

impl RenameFile {
    pub fn new(file: FileId) -> Self {
        Self { name: file.name.clone(), file, error: String::new() }
    }
}

impl Dialog for RenameFile {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading(format!("Rename or move {}", self.file.name));
        let entered = main_field(ui, NAME_HINT, &mut self.name);
        ui.weak("Every file that uses it is changed to match.");
        let to = typed_name(self.file.kind, &self.name);
        match buttons(ui, &self.error, &["Rename it", "Cancel"]).or(entered.then_some("Rename it"))
        {
            Some("Rename it") if to != self.file => {
                match studio.workspace.rename(&self.file, &to.name) {
                    Ok(users) => {
                        studio.follow_rename(&self.file, Some(&to.name));
                        studio.tell(Ok(format!(
                            "Renamed to {}. Files changed to match: {users}.",
                            to.name
                        )));
                        true
                    }
                    Err(cause) => {
                        self.error = cause;
                        false
                    }
                }
            }
            pressed => pressed.is_some(),
        }
    }
}

pub struct DeleteFile {
    file: FileId,
    uses: usize,
    replacement: Option<String>,
}

impl DeleteFile {
    pub fn new(studio: &Studio, file: FileId) -> Self {
        Self { uses: studio.workspace.edited().users(&file).len(), file, replacement: None }
    }
}

impl Dialog for DeleteFile {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading(format!("Delete {}?", self.file.name));
        ui.label(format!("It goes to {BIN} in the project, and the File menu can bring it back."));
        if self.uses > 0 {
            ui.label(format!("Places that use it: {}.", self.uses));
            let others =
                studio.workspace.saved.names(self.file.kind).filter(|name| *name != self.file.name);
            let options: Vec<_> = [(None, "nothing")]
                .into_iter()
                .chain(others.map(|name| (Some(name.to_owned()), name)))
                .collect();
            form::row(ui, "Use instead", "", |ui| {
                form::choice(ui, &mut self.replacement, &options)
            });
        }
        let is_base = self.file.kind == FileKind::Tree
            && studio.workspace.variants.below(&self.file.name).next().is_some();
        if is_base {
            ui.label(match &self.replacement {
                None => {
                    "Its variants keep all that they had from it, and run as before.".to_owned()
                }
                Some(other) => format!("Its variants become variants of {other}."),
            });
        }
        let pressed = buttons(ui, "", &["Delete it", "Cancel"]);
        if pressed == Some("Delete it") {
            let deleted = studio.workspace.delete(&self.file, self.replacement.as_deref());
            if !studio.workspace.saved.files.contains_key(&self.file) {
                studio.follow_rename(&self.file, None);
            }
            studio.tell(deleted.map(|()| format!("Deleted {}.", self.file.name)));
        }
        pressed.is_some()
    }
}

pub struct ChooseEditor(pub String);

impl Dialog for ChooseEditor {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("My text editor");
        let entered = main_field(
            ui,
            "The program's name or path. Left empty, the system chooses.",
            &mut self.0,
        );
        let pressed = buttons(ui, "", &["Use it", "Cancel"]).or(entered.then_some("Use it"));
        if pressed == Some("Use it") {
            self.0.trim().trim_matches('"').clone_into(&mut studio.settings.text_editor);
        }
        pressed.is_some()
    }
}
