use godot::classes::ResourceLoader;
use godot::prelude::*;
use pleach::Bundle;

/// Where `pleach export --godot` writes.
pub const USUAL_PATH: &str = "res://pleach/bundle.tres";

/// The trees, scripts and conversations of a Pleach project.
///
/// Pleach writes it when you export for Godot, and overwrites it each time.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct PleachBundle {
    /// The bundle, as JSON.
    #[var(usage_flags = [STORAGE])]
    json: GString,
    base: Base<Resource>,
}

#[godot_api]
impl PleachBundle {
    /// The names of its trees.
    #[func]
    fn get_tree_names(&self) -> PackedStringArray {
        self.read().iter().flat_map(Bundle::tree_names).map(GString::from).collect()
    }
}

impl PleachBundle {
    pub fn usual() -> Option<Gd<Self>> {
        ResourceLoader::singleton().exists(USUAL_PATH).then(|| try_load(USUAL_PATH).ok())?
    }

    pub fn text(&self) -> &GString {
        &self.json
    }

    pub fn read(&self) -> Result<Bundle, String> {
        // It ships with the game's own code, and is trusted as that is.
        let bundle = Bundle::from_json(&self.json.to_string()).map(Bundle::trust_bytecode);
        bundle.map_err(|error| format!("the PleachBundle \"{}\": {error}", self.base().get_path()))
    }
}
