//! JSON Schemas of trees and scenes, made from the types that read them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use crate::scene::Scene;
use crate::tree::json::{self, Format};
use crate::tree::{Hour, Tree, Type, Value};

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "Any JSON, or {\"expr\": \"Lua\"}.", "properties": { "expr": { "description": "A Lua expression." }, "live": { "description": "For a parameter: work it out again in each update." } } })
    }
}

impl JsonSchema for Hour {
    fn schema_name() -> Cow<'static, str> {
        "Hour".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "A time of day: \"08:30\" or 8.5.", "type": ["string", "number"] })
    }
}

impl JsonSchema for Type {
    fn schema_name() -> Cow<'static, str> {
        "Type".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Type::KNOWN })
    }
}

fn schema<T: JsonSchema>(format: &Format) -> String {
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value();
    schema["properties"]["format"] = json!({ "const": format.name });
    schema["properties"]["version"] = json!({ "enum": Vec::from_iter(1..=format.version) });
    schema["required"] = json!(["format", "version"]);
    json::write(&schema)
}

/// Each schema's path in `folder`, and its text.
pub fn schemas(folder: &Path) -> [(PathBuf, String); 2] {
    [
        (folder.join("tree.schema.json"), schema::<Tree>(&Tree::FORMAT)),
        (folder.join("scene.schema.json"), schema::<Scene>(&Scene::FORMAT)),
    ]
}

/// What makes VS Code, and the editors built on it, use the schemas in `types/`.
pub fn editor_settings() -> String {
    json::write(&json!({ "json.schemas": [
        { "fileMatch": ["/trees/**/*.json"], "url": "./types/tree.schema.json" },
        { "fileMatch": ["/assets/scenes/**/*.json"], "url": "./types/scene.schema.json" },
    ] }))
}
