//! The nodes that trees know by name: places, zones, routes, doors, things and items.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use godot::classes::node::ProcessMode;
use godot::prelude::*;

use super::space::{Space, Spot};
use crate::names::key_of;
use crate::scene::{address_of, is_doomed};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Place,
    Zone,
    Route,
    Door,
}

const CLASSES: [(Sort, [&str; 2]); 4] = [
    (Sort::Place, ["Marker2D", "Marker3D"]),
    (Sort::Zone, ["Area2D", "Area3D"]),
    (Sort::Route, ["Path2D", "Path3D"]),
    (Sort::Door, ["StaticBody2D", "StaticBody3D"]),
];

/// What a `PleachThing` says of its parent.
pub struct Thing {
    pub name: String,
    pub address: String,
    pub kind: String,
    pub node: Gd<Node>,
    /// For an item, how many are picked up.
    pub count: Option<u32>,
    pub places: u32,
    pub dialogue: String,
}

#[derive(Default)]
pub struct Landmarks {
    nodes: RefCell<HashMap<(Sort, String), Vec<InstanceId>>>,
    keys: RefCell<HashMap<InstanceId, (Sort, String)>>,
    /// By the keys of their names.
    pub things: RefCell<BTreeMap<String, Rc<Thing>>>,
    /// The addresses of the items that have been picked up.
    pub taken: RefCell<BTreeSet<String>>,
    /// By its address, whether each door that a script has set is open.
    pub doors: RefCell<BTreeMap<String, bool>>,
}

/// An absent node is not drawn, and its bodies leave the physics.
pub fn set_present(node: &Gd<Node>, is_present: bool) {
    let mut node = node.clone();
    node.set("visible", &is_present.to_variant());
    let mode = if is_present { ProcessMode::INHERIT } else { ProcessMode::DISABLED };
    node.set_deferred("process_mode", &mode.to_variant());
}

/// A door's own method `set_open` does the work, if it has one.
fn swing(door: &Gd<Node>, is_open: bool) {
    if door.has_method("set_open") {
        door.clone().call_deferred("set_open", &[is_open.to_variant()]);
    } else {
        set_present(door, !is_open);
    }
}

impl Landmarks {
    /// None if the node is of no use to trees, or was never given a name.
    pub fn add(&self, node: &Gd<Node>) -> Option<Sort> {
        let is_of = |classes: &[&str; 2]| classes.iter().any(|class| node.is_class(*class));
        let (sort, _) = CLASSES.iter().find(|(_, classes)| is_of(classes))?;
        let name = node.get_name().to_string();
        let is_unnamed = name.trim_start_matches('@').starts_with(&node.get_class().to_string());
        if is_unnamed || self.keys.borrow().contains_key(&node.instance_id()) {
            return None;
        }
        let key = (*sort, key_of(&name));
        self.nodes.borrow_mut().entry(key.clone()).or_default().push(node.instance_id());
        self.keys.borrow_mut().insert(node.instance_id(), key);
        if let Some(is_open) = (*sort == Sort::Door)
            .then(|| self.doors.borrow().get(&address_of(node)).copied())
            .flatten()
        {
            swing(node, is_open);
        }
        Some(*sort)
    }

    pub fn remove(&self, id: InstanceId) {
        let Some(key) = self.keys.borrow_mut().remove(&id) else { return };
        let mut nodes = self.nodes.borrow_mut();
        let namesakes = nodes.entry(key.clone()).or_default();
        namesakes.retain(|other| *other != id);
        if namesakes.is_empty() {
            nodes.remove(&key);
        }
    }

    pub fn find_all(&self, sort: Sort, name: &str) -> Vec<Gd<Node>> {
        let ids = self.nodes.borrow().get(&(sort, key_of(name))).cloned().unwrap_or_default();
        ids.into_iter()
            .filter_map(|id| Gd::try_from_instance_id(id).ok())
            .filter(|node| !is_doomed(node))
            .collect()
    }

    pub fn find(&self, sort: Sort, name: &str) -> Option<Gd<Node>> {
        self.find_all(sort, name).into_iter().next()
    }

    pub fn thing(&self, name: &str) -> Option<Rc<Thing>> {
        self.things.borrow().get(&key_of(name)).cloned()
    }

    pub fn is_there(&self, thing: &Thing) -> bool {
        !self.taken.borrow().contains(&thing.address)
    }

    /// A zone, a door, a thing or an item serves as a place too.
    pub fn place(&self, name: &str) -> Option<Gd<Node>> {
        let thing = || Some(self.thing(name)?.node.clone());
        let other = || self.find(Sort::Zone, name).or_else(|| self.find(Sort::Door, name));
        self.find(Sort::Place, name).or_else(thing).or_else(other)
    }

    /// The points of a path's curve.
    pub fn route(&self, space: &Space, name: &str) -> Option<Vec<Spot>> {
        let mut path = self.find(Sort::Route, name)?;
        let curve = Some(path.get("curve")).filter(|curve| !curve.is_nil())?;
        let count: i64 = curve.call("get_point_count", &[]).to();
        let point = |index: i64| {
            let local = curve.call("get_point_position", &[index.to_variant()]);
            space.spot_of(&path.call("to_global", &[local]))
        };
        (0..count).map(point).collect()
    }

    /// False if there is no such door.
    pub fn set_door(&self, name: &str, is_open: bool) -> bool {
        let Some(door) = self.find(Sort::Door, name) else { return false };
        self.doors.borrow_mut().insert(address_of(&door), is_open);
        swing(&door, is_open);
        true
    }

    /// A door that has been set only since the save is shut again.
    pub fn restore_doors(&self, saved: BTreeMap<String, bool>) {
        let before = self.doors.replace(saved.clone());
        let keys = self.keys.borrow().clone();
        let doors = keys.into_iter().filter(|(_, (sort, _))| *sort == Sort::Door);
        for door in doors.filter_map(|(id, _)| Gd::<Node>::try_from_instance_id(id).ok()) {
            let address = address_of(&door);
            if let Some(is_open) =
                saved.get(&address).copied().or(before.contains_key(&address).then_some(false))
            {
                swing(&door, is_open);
            }
        }
    }
}
