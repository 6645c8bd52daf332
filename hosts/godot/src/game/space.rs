//! Cells, pixels and metres, and what Godot's physics and navigation say of the ground.

use std::cell::{Cell, RefCell};

use godot::classes::{ClassDb, Engine};
use godot::prelude::*;

/// In cells. A ray in 3D runs this high above the two ends.
const EYE_HEIGHT: f32 = 0.5;
/// So many bodies that are no walls may stand on one ray.
const MOST_PASSED: usize = 32;
/// In cells. A navigation mesh keeps a walker's radius away from the walls.
const MESH_MARGIN: f32 = 0.4;

/// A point in cells. In 3D, `at` holds Godot's x and z.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Spot {
    pub at: Vector2,
    pub height: f32,
}

impl Spot {
    pub fn distance_to(self, other: Self) -> f32 {
        self.at.distance_to(other.at)
    }

    pub fn shifted(self, by: Vector2) -> Self {
        Self { at: self.at + by, ..self }
    }
}

pub struct Space {
    pixels_per_cell: f32,
    metres_per_cell: f32,
    wall_layers: u32,
    is_3d: Cell<bool>,
    /// The `World2D` or `World3D` of the agents.
    world: RefCell<Variant>,
}

impl Space {
    pub fn new(pixels_per_cell: f32, metres_per_cell: f32, wall_layers: u32) -> Self {
        Self {
            pixels_per_cell: pixels_per_cell.max(0.001),
            metres_per_cell: metres_per_cell.max(0.001),
            wall_layers,
            is_3d: Cell::new(false),
            world: RefCell::default(),
        }
    }

    /// From now on, questions are about the world in which this node stands.
    pub fn follow(&self, node: &Gd<Node>) {
        let is_3d = node.is_class("Node3D");
        if is_3d || node.is_class("Node2D") {
            self.is_3d.set(is_3d);
            self.world.replace(
                node.clone().call(if is_3d { "get_world_3d" } else { "get_world_2d" }, &[]),
            );
        }
    }

    pub fn is_3d(&self) -> bool {
        self.is_3d.get()
    }

    /// `Area2D` or `Area3D` for `Area`.
    pub fn class(&self, stem: &str) -> String {
        format!("{stem}{}", if self.is_3d() { "3D" } else { "2D" })
    }

    /// Pixels or metres.
    pub fn length(&self, cells: f32) -> f32 {
        cells * if self.is_3d() { self.metres_per_cell } else { self.pixels_per_cell }
    }

    pub fn vector2(&self, spot: Spot) -> Vector2 {
        spot.at * self.pixels_per_cell
    }

    pub fn vector3(&self, spot: Spot) -> Vector3 {
        Vector3::new(spot.at.x, spot.height, spot.at.y) * self.metres_per_cell
    }

    pub fn vector(&self, spot: Spot) -> Variant {
        if self.is_3d() { self.vector3(spot).to_variant() } else { self.vector2(spot).to_variant() }
    }

    fn spot_of_2d(&self, vector: Vector2) -> Spot {
        Spot { at: vector / self.pixels_per_cell, height: 0.0 }
    }

    fn spot_of_3d(&self, vector: Vector3) -> Spot {
        let cells = vector / self.metres_per_cell;
        Spot { at: Vector2::new(cells.x, cells.z), height: cells.y }
    }

    /// None for anything but a `Vector2` or a `Vector3`.
    pub fn spot_of(&self, vector: &Variant) -> Option<Spot> {
        match vector.get_type() {
            VariantType::VECTOR2 => Some(self.spot_of_2d(vector.to())),
            VariantType::VECTOR3 => Some(self.spot_of_3d(vector.to())),
            _ => None,
        }
    }

    pub fn spots_of(&self, vectors: &Variant) -> Vec<Spot> {
        if vectors.get_type() == VariantType::PACKED_VECTOR2_ARRAY {
            let flat: PackedVector2Array = vectors.to();
            return flat.as_slice().iter().map(|vector| self.spot_of_2d(*vector)).collect();
        }
        let solid = vectors.try_to::<PackedVector3Array>().unwrap_or_default();
        solid.as_slice().iter().map(|vector| self.spot_of_3d(*vector)).collect()
    }

    /// None if the node has no position, or is not in the scene.
    pub fn position_of(&self, node: &Gd<Node>) -> Option<Spot> {
        if !node.is_instance_valid() || !node.is_inside_tree() {
            return None;
        }
        match node.clone().try_cast::<Node2D>() {
            Ok(flat) => Some(self.spot_of_2d(flat.get_global_position())),
            Err(node) => {
                Some(self.spot_of_3d(node.try_cast::<Node3D>().ok()?.get_global_position()))
            }
        }
    }

    pub fn put(&self, node: &Gd<Node>, spot: Spot) {
        node.clone().set("global_position", &self.vector(spot));
    }

    fn ask_world(&self, method: &str) -> Option<Variant> {
        let world = self.world.borrow().clone();
        (!world.is_nil()).then(|| world.call(method, &[])).filter(|answer| !answer.is_nil())
    }

    fn query(&self, class: &str) -> Variant {
        let query = ClassDb::singleton().instantiate(&self.class(class));
        query.call("set_collision_mask", &[self.wall_layers.to_variant()]);
        query
    }

    fn at_eye_height(&self, spot: Spot) -> Variant {
        self.vector(Spot { height: spot.height + EYE_HEIGHT, ..spot })
    }

    /// Whether the line meets only bodies that `may_pass`.
    pub fn is_clear(&self, from: Spot, to: Spot, may_pass: impl Fn(InstanceId) -> bool) -> bool {
        let Some(state) = self.ask_world("get_direct_space_state") else { return true };
        let query = self.query("PhysicsRayQueryParameters");
        query.call("set_from", &[self.at_eye_height(from)]);
        query.call("set_to", &[self.at_eye_height(to)]);
        let mut passed = Array::<Rid>::new();
        for _ in 0..MOST_PASSED {
            let hit: VarDictionary = state.call("intersect_ray", std::slice::from_ref(&query)).to();
            let Some(rid) = hit.get("rid") else { return true };
            if !collider_of(&hit).is_some_and(&may_pass) {
                return false;
            }
            passed.push(rid.to::<Rid>());
            query.call("set_exclude", &[passed.to_variant()]);
        }
        false
    }

    /// Whether an agent can stand there.
    pub fn is_open(&self, spot: Spot, may_pass: impl Fn(InstanceId) -> bool) -> bool {
        if let Some(is_on_mesh) = self.is_on_mesh(spot) {
            return is_on_mesh;
        }
        let Some(state) = self.ask_world("get_direct_space_state") else { return true };
        let query = self.query("PhysicsPointQueryParameters");
        query.call("set_position", &[self.at_eye_height(spot)]);
        let hits: Array<VarDictionary> = state.call("intersect_point", &[query]).to();
        hits.iter_shared().all(|hit| collider_of(&hit).is_some_and(&may_pass))
    }

    fn ask_map(&self, method: &str, arguments: &[Variant]) -> Option<Variant> {
        let mut server = Engine::singleton().get_singleton(&self.class("NavigationServer"))?;
        let map = self.ask_world("get_navigation_map")?;
        Some(server.call(method, &[&[map], arguments].concat()))
    }

    pub fn has_navigation(&self) -> bool {
        self.ask_map("map_get_regions", &[]).is_some_and(|regions| regions.booleanize())
    }

    /// Godot takes a frame or more to build its map, and must not be asked before.
    pub fn is_navigation_ready(&self) -> bool {
        self.has_navigation()
            && self.ask_map("map_get_iteration_id", &[]).is_some_and(|count| count.booleanize())
    }

    /// None while there is no navigation mesh.
    pub fn is_on_mesh(&self, spot: Spot) -> Option<bool> {
        let point = self
            .is_navigation_ready()
            .then(|| self.ask_map("map_get_closest_point", &[self.vector(spot)]));
        Some(self.spot_of(&point??)?.distance_to(spot) <= MESH_MARGIN)
    }

    /// None if there is no way. With no navigation mesh, the way is straight.
    pub fn path(&self, from: Spot, to: Spot) -> Option<Vec<Spot>> {
        if !self.is_navigation_ready() {
            return Some(vec![from, to]);
        }
        let path =
            self.ask_map("map_get_path", &[self.vector(from), self.vector(to), true.to_variant()])?;
        let path = self.spots_of(&path);
        (path.last()?.distance_to(to) <= 1.0).then_some(path)
    }
}

fn collider_of(hit: &VarDictionary) -> Option<InstanceId> {
    InstanceId::try_from_i64(hit.get("collider_id")?.try_to().ok()?)
}

pub fn length_of(path: &[Spot]) -> f32 {
    path.windows(2).map(|pair| pair[0].distance_to(pair[1])).sum()
}
