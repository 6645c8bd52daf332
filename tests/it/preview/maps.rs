//! Map files.

use pleach::nav::Cell;
use pleach::scene::Stage;

use super::*;

const TMX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="8">
 <tileset firstgid="1" name="t" tilewidth="16" tileheight="8" tilecount="4" columns="2">
  <image source="t.png" width="32" height="16"/>
  <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
  <tile id="2"><properties><property name="cost" type="int" value="4"/></properties></tile>
 </tileset>
 <layer id="1" name="Floor" width="3" height="2"><data encoding="csv">1,2,1,1,1,2147483651</data></layer>
 <group id="2" name="Rocks"><layer id="3" name="Big" width="3" height="2" visible="0"><data encoding="csv">0,0,1,0,0,0</data></layer></group>
 <objectgroup id="4" name="Things">
  <object id="1" name="well" x="8" y="12"><point/></object>
  <object id="2" name="round" x="8" y="4"><polyline points="0,0 0,8"/></object>
  <object id="3" name="pond" x="0" y="0" width="32" height="8"/>
 </objectgroup>
</map>"#;

pub fn with_map(name: &str, text: &str, settings: Value) -> Folder {
    let folder = Folder::new();
    folder.write(&format!("assets/maps/{name}"), text).write("assets/maps/t.png", "");
    folder.scene(json!({ "agents": [], "map": with(json!({ "file": name }), settings) }));
    folder
}

fn stage(folder: &Folder) -> Stage {
    assert_eq!(folder.problems(), [""; 0]);
    folder.project().stage("s").unwrap()
}

fn costs(stage: &Stage) -> Vec<u8> {
    (0..6).map(|index| stage.grid.cost(Cell::new(index % 3, index / 3))).collect()
}

#[test]
fn tiled_walls_come_from_a_chosen_layer_or_tile_property() {
    assert_eq!(
        costs(&stage(&with_map("m.tmx", TMX, json!({ "walls": "Rocks" })))),
        [1, 1, 0, 1, 1, 4]
    );
    assert_eq!(
        costs(&stage(&with_map(
            "m.tmx",
            &format!("\u{feff}{TMX}"),
            json!({ "wall_property": "solid" })
        ))),
        [1, 0, 1, 1, 1, 4]
    );
}

#[test]
fn tiled_objects_become_landmarks() {
    let Stage { landmarks, .. } = stage(&with_map("m.tmx", TMX, json!({})));
    assert_eq!(
        (landmarks.places["well"], &landmarks.routes["round"][..]),
        (Point::new(0.5, 1.5), &[Point::splat(0.5), Point::new(0.5, 1.5)][..])
    );
    assert!(
        landmarks.zones["pond"].contains(Point::new(1.9, 0.9))
            && !landmarks.zones["pond"].contains(Point::new(1.9, 1.1))
    );
}

#[test]
fn a_moving_ai_map_has_ground_at_dots_and_g() {
    assert_eq!(
        costs(&stage(&with_map(
            "m.map",
            "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@G\r\nT..\r\n",
            json!({})
        ))),
        [1, 0, 1, 0, 1, 1]
    );
}

#[test]
fn a_bad_map_is_named_with_its_cause() {
    for (name, text, settings, wanted) in [
        (
            "m.map",
            "type octile\nheight 2\nwidth 3\nmap\n...\n..".to_owned(),
            json!({}),
            "m.map:6: this row has 2 cells",
        ),
        (
            "m.map",
            "height 9999999999\nwidth 9999999999\nmap".to_owned(),
            json!({}),
            "limit of 4096",
        ),
        ("m.png", String::new(), json!({}), "a map is a Tiled .tmx or .tmj file"),
        (
            "m.tmx",
            TMX.to_owned(),
            json!({ "walls": "Rock" }),
            "no layer \"Rock\"; did you mean \"Rocks\"?",
        ),
        ("m.tmx", TMX.replace("orthogonal", "isometric"), json!({}), "only orthogonal"),
        ("m.tmx", TMX.replace("1,2,1,1,1,", ""), json!({}), "do not match its size"),
        (
            "m.tmx",
            TMX.replace("width=\"3\"", "width=\"16384\""),
            json!({}),
            "m.tmx:8: the map is past the limit",
        ),
        (
            "m.tmx",
            TMX.replace("</map>", &"<group>".repeat(20_000)),
            json!({}),
            "limit of 128 levels",
        ),
        (
            "m.tmj",
            format!(
                "{{\"type\": \"map\", {}\"x\": 0{}}}",
                "\"layers\": [{".repeat(20_000),
                "}]".repeat(20_000)
            ),
            json!({}),
            "limit of 128 levels",
        ),
        ("m.tmj", "{\n\"type\": map}".to_owned(), json!({}), "m.tmj:2: not valid JSON"),
        (
            "m.tmx",
            TMX.replace(
                "</map>",
                &("<layer width='4096' height='4096'><data>1</data></layer>".repeat(17) + "</map>"),
            ),
            json!({}),
            "cells in all",
        ),
        (
            "m.tmx",
            TMX.replace("x=\"8\" y=\"12\"", "x=\"NaN\" y=\"12\""),
            json!({}),
            "object \"well\" has no real position",
        ),
        ("m.tmx", TMX[..300].to_owned(), json!({}), "m.tmx:"),
    ] {
        let output = with_map(name, &text, settings).pleach(&["check"]);
        assert!(
            output.out.starts_with("error: assets/maps/m.")
                && output.out.contains(wanted)
                && output.err.is_empty(),
            "{}{}",
            output.out,
            output.err
        );
    }
}
