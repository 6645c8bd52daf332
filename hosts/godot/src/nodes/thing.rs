use std::rc::{Rc, Weak};

use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::world::game_for;
use super::{has_position, is_in_editor, warnings};
use crate::game::Game;
use crate::game::landmarks::Thing;
use crate::names::{kind_of, name_of};
use crate::scene::address_of;

/// Makes its parent a thing that agents use, such as a bed, or an item that they pick up.
///
/// Trees know it by its parent's name: "old well" for a node called OldWell. An item's parent is hidden once it has been picked up.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct PleachThing {
    /// It is picked up, and not used.
    #[export]
    is_item: bool,
    /// What trees ask for when any of its kind will do. If it is empty, that is the name without a number at its end.
    #[export]
    kind: GString,
    /// For an item, how many an agent gets. For a thing, how many agents can use it at once.
    #[export(range = (1.0, 100.0, or_greater))]
    #[init(val = 1)]
    count: i32,
    /// The title of the node of Yarn that begins when the player interacts with it. If it is empty, the Pleach project's scenes say which.
    #[export]
    dialogue: GString,
    /// With the name that it has there.
    game: Option<(Weak<Game>, String)>,
    base: Base<Node>,
}

#[godot_api]
impl INode for PleachThing {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.enter(),
            NodeNotification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_placed = self.base().get_parent().is_some_and(|parent| has_position(&parent));
        warnings(
            (!is_placed).then(|| {
                "Make it the child of a Node2D or a Node3D, which is the thing.".to_owned()
            }),
        )
    }
}

impl PleachThing {
    fn enter(&mut self) {
        if is_in_editor() {
            return;
        }
        let Some(node) = self.base().get_parent().filter(has_position) else { return };
        let Some(game) = game_for(&self.base()) else { return };
        let name = name_of(&node);
        let kind =
            if self.kind.is_empty() { kind_of(&name).to_owned() } else { self.kind.to_string() };
        let count = self.count.max(1) as u32;
        let dialogue = self.dialogue.to_string();
        let thing = Thing {
            address: address_of(&node),
            name,
            kind,
            node,
            count: self.is_item.then_some(count),
            places: count,
            dialogue,
        };
        self.game = Some((Rc::downgrade(&game), game.add_thing(thing)));
    }

    fn leave(&mut self) {
        let Some((game, name)) = self.game.take() else { return };
        if let Some((game, node)) = game.upgrade().zip(self.base().get_parent()) {
            game.remove_thing(&name, &node);
        }
    }
}
