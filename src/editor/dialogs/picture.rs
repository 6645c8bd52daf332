//! Saving a tree as a picture.

use eframe::egui::Ui;

use super::Dialog;
use super::folder::{FolderAnswer, PathField};
use crate::editor::studio::Studio;
use crate::project::{Output, OutputFile};

pub struct SavePicture {
    field: PathField,
    svg: String,
}

impl SavePicture {
    pub fn new(studio: &Studio, svg: String) -> Self {
        let name = studio.trees.current.as_deref().unwrap_or_default().replace('/', " ");
        Self {
            field: PathField::file(
                &studio.workspace.saved.root.join("pictures").join(format!("{name}.svg")),
                true,
            ),
            svg,
        }
    }
}

impl Dialog for SavePicture {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Save the tree as a picture");
        let mut path = match self.field.show(
            ui,
            &studio.workspace.saved.root,
            ["The SVG file", "Save it"],
            |_| {},
        ) {
            FolderAnswer::Waiting => return false,
            FolderAnswer::Cancelled => return true,
            FolderAnswer::Chosen(path) => path,
        };
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
            path.as_mut_os_string().push(".svg");
        }
        let saved = OutputFile::new(&studio.workspace.saved.root, &path, Output::Picture)
            .and_then(|file| file.write(self.svg.as_bytes()))
            .map(|()| studio.tell(Ok(format!("Saved {}.", path.display()))));
        saved.map_err(|cause| self.field.error = cause).is_ok()
    }
}
