//! JSON Schemas of trees and scenes, made from the types that read them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use crate::scene::Scene;
use crate::tree::json::{self, Format};
use crate::tree::{Hour, Json, Tree, Type, Value};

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

fn schema<T: JsonSchema>(format: &Format) -> Json {
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value();
    schema["properties"]["format"] = json!({ "const": format.name });
    schema["properties"]["version"] = json!({ "enum": Vec::from_iter(1..=format.version) });
    schema["required"] = json!(["format", "version"]);
    schema
}

/// Lets each field of the table that `schema` describes be null, as it may be in a variant.
fn allow_nulls(schema: &mut Json) {
    let allow = |field: &mut Json| *field = json!({ "anyOf": [field.take(), { "type": "null" }] });
    if let Some(Json::Object(fields)) = schema.get_mut("properties") {
        fields.values_mut().for_each(allow);
    } else if let Some(field) = schema.get_mut("additionalProperties") {
        allow(field);
    }
}

/// A tree file is a whole tree, or a variant.
fn tree_schema() -> Json {
    let mut schema = schema::<Tree>(&Tree::FORMAT);
    let mut fields = schema["definitions"]["Node"]["properties"].clone();
    fields["every"] = schema["definitions"]["Service"]["properties"]["every"].clone();
    schema["definitions"]["Override"] = json!({ "type": "object", "properties": fields });
    for place in [
        "/definitions/Override",
        "/definitions/Declaration",
        "/definitions/Layout/properties/offsets",
        "/definitions/Layout/properties/boxes",
        "/definitions/Layout/properties/comments",
        "/definitions/Layout",
        "/properties/args",
        "/properties/blackboard",
    ] {
        if let Some(table) = schema.pointer_mut(place) {
            allow_nulls(table);
        }
    }
    schema["properties"]["extends"] = json!({ "description": "In place of root: the tree of which this is a variant.", "type": "string" });
    schema["properties"]["overrides"] = json!({
        "description": "By the id of a node of the base: fields to lay over it, or with a kind, a branch to replace it.",
        "type": "object",
        "additionalProperties": { "$ref": "#/definitions/Override" },
    });
    schema
}

/// Each schema's path in `folder`, and its text.
pub fn schemas(folder: &Path) -> [(PathBuf, String); 2] {
    [
        (folder.join("tree.schema.json"), json::write(&tree_schema())),
        (folder.join("scene.schema.json"), json::write(&schema::<Scene>(&Scene::FORMAT))),
    ]
}

/// What makes VS Code, and the editors built on it, use the schemas in `types/`.
pub fn editor_settings() -> String {
    json::write(&json!({ "json.schemas": [
        { "fileMatch": ["/trees/**/*.json"], "url": "./types/tree.schema.json" },
        { "fileMatch": ["/assets/scenes/**/*.json"], "url": "./types/scene.schema.json" },
    ] }))
}
