//! Which state takes over the saved games that stand in a state which has just been deleted.

use eframe::egui::{self, Ui};

use super::{Dialog, buttons};
use crate::editor::studio::Studio;
use crate::tree::{Edit, Orphan};

/// It asks about one state after another.
pub struct ChooseHeirs(pub Vec<Orphan>);

impl Dialog for ChooseHeirs {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        let (Some(orphan), Some(tree)) = (self.0.first(), studio.tree().cloned()) else {
            return true;
        };
        let Some(machine) = tree.node(&orphan.machine) else { return true };
        ui.heading(format!("Which state takes over from “{}”?", studio.title_of(&orphan.state)));
        ui.label("A saved game that stands in the deleted state goes on at the start of the one that you pick.");
        ui.label("With none, this part of the tree fails in such a game. That is harmless if no player has one.");
        let mut heir = None;
        egui::ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            for state in machine.enabled_children() {
                if ui.button(format!("Go on at “{}”", studio.title_of(state))).clicked() {
                    heir = Some(state.clone());
                }
            }
        });
        let is_declined = buttons(ui, "", &["None"]).is_some();
        if let Some(mut heir) = heir {
            heir.was.extend(orphan.ids().cloned());
            studio.edit_tree(vec![Edit::Set { node: heir.into() }], None, None);
        } else if !is_declined {
            return false;
        }
        self.0.remove(0);
        self.0.is_empty()
    }
}
