//! Tiled's maps, as its specification has them.

use std::io::Write;

use base64::Engine;
use pleach::nav::Cell;
use pleach::scene::Stage;

use super::maps::with_map;
use super::*;

/// Tile 1 is plain, 2 has a post in its top right corner, and 3 is twice as tall as a cell.
const TILES: &str = "<tileset firstgid='1' tilewidth='10' tileheight='10'><image source='t.png'/>
  <tile id='1'><objectgroup><object x='7' y='0' width='3' height='3'/></objectgroup></tile>
  <tile id='2'><image source='t.png' width='10' height='20'/>
    <objectgroup><object x='0' y='0' width='10' height='10'/></objectgroup></tile></tileset>";

fn tmx(inside: &str) -> String {
    format!(
        "<map orientation='orthogonal' width='4' height='3' tilewidth='10' tileheight='10'>{inside}</map>"
    )
}

fn layer(fields: &str, tiles: &str) -> String {
    format!("<layer {fields}><data encoding='csv'>{tiles}</data></layer>")
}

fn stage(folder: &Folder) -> Stage {
    folder.project().stage("s").unwrap()
}

/// The first three rows, as a scene would write them.
fn walls(folder: &Folder) -> String {
    let grid = stage(folder).grid;
    let row = |y| {
        String::from_iter((0..4).map(|x| if grid.is_open(Cell::new(x, y)) { '.' } else { '#' }))
    };
    [0, 1, 2].map(row).join(" ")
}

#[test]
fn walls_lie_where_tiled_shows_them() {
    let objects = |inside: &str| format!("<objectgroup name='walls'>{inside}</objectgroup>");
    let corner = "1,0,0,0, 0,0,0,0, 0,0,0,0";
    let middle = |tile: u32| layer("", &format!("0,0,0,0, 0,{tile},0,0, 0,0,0,0"));
    for (inside, wanted) in [
        (objects("<object x='10' width='10' height='20'/>"), ".#.. .#.. ...."),
        // A pixel too many closes no doorway, and a fence between two centres still stops a walker.
        (objects("<object x='9' y='-1' width='12' height='12'/>"), ".#.. .... ...."),
        (objects("<object x='20' width='2' height='30'/>"), "..#. ..#. ..#."),
        (objects("<object x='2' y='22'><polyline points='0,0 20,0'/></object>"), ".... .... ##.."),
        (objects("<object><polygon points='0,0 31,0 0,31'/></object>"), "###. ##.. #..."),
        (objects("<object x='2' y='2' width='26' height='26'><ellipse/></object>"), ".#.. ###. .#.."),
        (objects("<object x='40' width='30' height='10' rotation='90'/>"), "...# ...# ...#"),
        (objects("<object x='5' y='5'><point/></object>"), ".... .... ...."),
        (objects("<object gid='1' x='10' y='30' width='20' height='10'/>"), ".... .... .##."),
        (
            "<objectgroup><object width='10' height='10'><properties><property name='wall' value='true'/></properties></object></objectgroup>".into(),
            "#... .... ....",
        ),
        (format!("<group offsetx='10'>{}</group>", layer("name='Walls' offsety='20'", corner)), ".... .... .#.."),
        (layer("name='walls' x='2' y='1' width='1' height='1'", "1"), ".... ..#. ...."),
        (middle(2), ".... .#.. ...."),
        // The tall tile's shape is its upper half: upright, upside down, and turned to the right.
        (middle(3), ".#.. .... ...."),
        (middle(3 | 1 << 30), ".... .#.. ...."),
        (middle(3 | 1 << 31 | 1 << 29), ".... ..#. ...."),
    ] {
        let folder = with_map("m.tmx", &tmx(&format!("{TILES}{inside}")), json!({}));
        assert_eq!((walls(&folder).as_str(), folder.problems()), (wanted, vec![]), "{inside}");
    }
    let moved = TILES.replace("<image source='t.png'/>", "<tileoffset x='10'/>")
        + &layer("name='walls'", corner);
    assert_eq!(walls(&with_map("m.tmx", &tmx(&moved), json!({}))), ".#.. .... ....");
    let shapes = tmx(&(TILES.to_owned() + &middle(2)));
    assert_eq!(
        walls(&with_map("m.tmx", &shapes, json!({ "collision_shapes": false }))),
        ".... .... ...."
    );
}

#[test]
fn every_packing_of_a_layer_gives_the_same_tiles() {
    let tiles = [0u32, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1];
    let bytes = tiles.map(u32::to_le_bytes).concat();
    let (mut zlib, mut gzip) = (
        flate2::write::ZlibEncoder::new(Vec::new(), Default::default()),
        flate2::write::GzEncoder::new(Vec::new(), Default::default()),
    );
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let in_xml = |data: String| ("m.tmx", tmx(&format!("<layer name='walls'>{data}</layer>")));
    let in_json = |fields| {
        let layer = with(json!({ "type": "tilelayer", "name": "walls" }), fields);
        let size = json!({ "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 8, "tileheight": 8 });
        (
            "m.tmj",
            with(size, json!({ "layers": [{ "type": "group", "layers": [layer] }] })).to_string(),
        )
    };
    let mut files = vec![
        in_xml(format!(
            "<data>{}</data>",
            tiles.map(|gid| format!("<tile gid='{gid}'/>")).concat()
        )),
        in_json(json!({ "data": tiles })),
        in_json(json!({ "chunks": [{ "x": 0, "y": 0, "width": 4, "height": 3, "data": tiles }] })),
    ];
    for (how, packed) in [
        ("", bytes),
        ("zlib", zlib.finish().unwrap()),
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd),
    ] {
        let text = base64::prelude::BASE64_STANDARD.encode(packed);
        files.push(in_xml(format!(
            "<data encoding='base64' compression='{how}'>\n {text}\n</data>"
        )));
        files.push(in_json(json!({ "encoding": "base64", "compression": how, "data": text })));
    }
    for (name, text) in files {
        assert_eq!(walls(&with_map(name, &text, json!({}))), ".#.. .... ...#", "{text}");
    }
}

#[test]
fn places_follow_groups_templates_and_alignment_and_may_share_a_name() {
    let inside = "<group offsetx='20' offsety='10'><objectgroup>
        <object name='hen' x='5' y='5'/><object name='hen' x='-5' y='5'><point/></object>
        <object template='sub/well.tj' x='0' y='0'/></objectgroup></group>";
    let folder = with_map("m.tmx", &tmx(inside), json!({}));
    let template = json!({ "type": "template", "tileset": { "firstgid": 7, "source": "set.tsx" }, "object": { "name": "well", "gid": 7 } });
    folder.json("assets/maps/sub/well.tj", &template);
    let set = "<tileset tilewidth='10' tileheight='10' objectalignment='topright'/>";
    let places = |folder: &Folder| {
        Vec::from_iter(
            stage(folder).landmarks.places.iter().map(|(name, at)| format!("{name} {at}")),
        )
    };
    assert_eq!(
        places(folder.write("assets/maps/sub/set.tsx", set)),
        ["hen [2.5, 1.5]", "hen#2 [1.5, 1.5]", "well [1.5, 1.5]"]
    );
    assert_eq!(
        places(folder.write("assets/maps/sub/set.tsx", set.replace("topright", "bottomleft")))[2],
        "well [2.5, 0.5]"
    );
}

#[test]
fn what_a_map_can_do_without_is_a_warning() {
    let ground = tmx(&(TILES.to_owned() + &layer("name='ground'", &"0,".repeat(12))));
    let solid = "<tileset><tile><properties><property name='solid' value='true'/></properties></tile></tileset>";
    for (text, settings, wanted) in [
        (ground.replace("t.png", "gone.png"), json!({}), "without the picture gone.png"),
        (ground.replace("t.png", "../../../up.png"), json!({}), "outside the project"),
        (tmx("<tileset source='gone.tsx'/>"), json!({}), "without the tileset gone.tsx"),
        (
            tmx("<objectgroup><object template='gone.tx'/></objectgroup>"),
            json!({}),
            "template gone.tx",
        ),
        (tmx(solid), json!({ "wall_property": "soild" }), "\"soild\"; did you mean \"solid\"?"),
        (ground.clone(), json!({ "walls": "ground" }), "\"ground\" has nothing on the map"),
    ] {
        let folder = with_map("m.tmx", &text, settings);
        assert_one(&folder.problems(), &["Warning: assets/maps/m.tmx", wanted]);
        assert_eq!(folder.pleach(&["run", "s", "--ticks", "1"]).code, 0);
    }
}

#[test]
fn an_infinite_map_says_when_it_was_moved_and_can_be_pinned() {
    let chunks = "<layer name='walls'><data encoding='csv'><chunk x='-1' y='0' width='3' height='1'>1,0,1</chunk></data></layer>";
    let text = tmx(chunks).replace("<map ", "<map infinite='1' ");
    assert_one(
        &with_map("m.tmx", &text, json!({})).problems(),
        &["moved by 16, 0 cells", "[-16, 0]"],
    );
    let pinned = with_map("m.tmx", &text, json!({ "origin": [-16, 0] }));
    assert_eq!((stage(&pinned).grid.cost(Cell::new(17, 0)), pinned.problems()), (0, vec![]));
    let cut = with_map("m.tmx", &text, json!({ "origin": [0, 0] }));
    assert_eq!(walls(&cut), ".#.. .... ....");
    assert_one(&cut.problems(), &["is left out"]);
}

#[cfg(feature = "editor")]
#[test]
fn art_is_flipped_tinted_and_stacked_as_in_tiled() {
    let set = "<tileset firstgid='1' tilewidth='2' tileheight='2'><image source='t.bmp' trans='0000ff'/></tileset>";
    let drawn = |inside: String| {
        let text =
            format!("<map width='1' height='1' tilewidth='2' tileheight='2'>{set}{inside}</map>");
        let folder = with_map("m.tmx", &text, json!({}));
        let pixels = vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255];
        image::RgbImage::from_raw(2, 2, pixels)
            .unwrap()
            .save(folder.path("assets/maps/t.bmp"))
            .unwrap();
        let art =
            pleach::project::map::Art::read(&folder.project().art(&stage(&folder).scene).unwrap())
                .unwrap();
        let name = |pixel: &image::Rgba<u8>| match pixel.0 {
            [255, 0, 0, 255] => 'r',
            [0, 255, 0, 255] => 'g',
            [255, 255, 255, 255] => 'w',
            [0, 0, 0, 255] => 'k',
            [0, 0, 0, 0] => '.',
            _ => '?',
        };
        String::from_iter(art.draw(Point::ZERO, Point::ONE, [2, 2]).pixels().map(name))
    };
    for (inside, wanted) in [
        (layer("", "1"), "rg.w"),
        (layer("", "2147483649"), "grw."),
        (layer("", "536870913"), "r.gw"),
        (layer("tintcolor='#ff0000'", "1"), "rk.r"),
        (format!("<group visible='0'>{}</group>", layer("", "1")), "...."),
        (layer("", "1") + &layer("offsetx='1'", "1"), "rr.w"),
        (layer("", "1") + &layer("mode='multiply'", "2147483649"), "kkww"),
        ("<objectgroup><object gid='1' rotation='90'/></objectgroup>".to_owned(), ".rwg"),
        ("<imagelayer offsetx='1' repeatx='1'><image source='t.bmp' trans='0000ff'/></imagelayer>".to_owned(), "grw."),
    ] {
        assert_eq!(drawn(inside.clone()), wanted, "{inside}");
    }
}

#[test]
fn walls_are_known_by_the_usual_names_of_layers_and_classes() {
    let block =
        |class: &str, x: u32| format!("<object type='{class}' x='{x}' width='10' height='10'/>");
    let group =
        |fields: &str, inside: String| format!("<objectgroup {fields}>{inside}</objectgroup>");
    let collides = "<properties><property name='Collides' value='true'/></properties>";
    for (inside, wanted) in [
        (group("name='Collisions'", block("", 0)), "#..."),
        (group("name='Collision Layer 2'", block("", 0)), "#..."),
        (group("name='Rocks' class='Collider'", block("", 0)), "#..."),
        (group("name='Things'", block("collision", 10) + &block("event", 20)), ".#.."),
        // A name that may only mean art counts where there are no other walls.
        (
            format!("<tileset firstgid='1'><tile id='0'>{collides}</tile></tileset>")
                + &layer("", &format!("1,{}", "0,".repeat(11))),
            "#...",
        ),
        (group("name='Obstacles'", block("", 0)), "#..."),
        (group("name='Obstacles'", block("", 0)) + "<objectgroup name='Collisions'/>", "#..."),
        (
            group("name='Obstacles'", block("", 0)) + &group("name='Things'", block("Wall", 20)),
            "#.#.",
        ),
        (
            group("name='collision'", block("", 0)) + &group("name='Things'", block("Wall", 20)),
            "#.#.",
        ),
        (group("name='Wall'", block("", 0)) + &group("name='collision'", block("", 30)), "...#"),
    ] {
        let folder = with_map("m.tmx", &tmx(&inside), json!({}));
        assert_eq!((&walls(&folder)[..4], folder.problems()), (wanted, vec![]), "{inside}");
    }
}

#[test]
fn a_map_with_no_walls_says_so_unless_it_is_meant_to_be_open() {
    let floor = layer("name='Wallpaper'", &"1,".repeat(12));
    let problems = with_map("m.tmx", &tmx(&floor), json!({})).problems();
    assert_one(&problems, &["Warning: assets/maps/m.tmx", "has no walls", "\"Wallpaper\""]);
    let open = "<objectgroup name='walls'/>";
    assert_eq!(with_map("m.tmx", &tmx(&(floor + open)), json!({})).problems(), [""; 0]);
}

#[test]
fn a_class_gives_its_members_to_objects_tiles_templates_and_layers() {
    let project = |is_wall: bool| {
        json!({ "propertyTypes": [
            { "name": "Rock", "type": "class", "useAs": ["object", "tile", "layer"],
              "members": [{ "name": "wall", "type": "bool", "value": is_wall }] },
            { "name": "Mud", "type": "class", "useAs": ["tile"], "members": [{ "name": "cost", "value": 4 }] },
        ] })
    };
    let inside = format!(
        "<tileset firstgid='1' tilewidth='10' tileheight='10'><tile id='0' class='Rock'/><tile id='1' type='Mud'/></tileset>
        {}{}<objectgroup><object type='Rock' y='20' width='10' height='10'/><object template='r.tx' x='10' y='20'/>
        <object gid='1' x='20' y='30'/><object type='Rock' x='30' y='20' width='10' height='10'>
        <properties><property name='wall' value='false'/></properties></object></objectgroup>",
        layer("", "1,2,0,0, 0,0,0,0, 0,0,0,0"),
        layer("class='Rock'", "0,0,0,0, 0,0,0,2, 0,0,0,0"),
    );
    let folder = with_map("m.tmx", &tmx(&inside), json!({}));
    folder.write(
        "assets/maps/r.tx",
        "<template><object type='Rock' width='10' height='10'/></template>",
    );
    assert_eq!(walls(&folder), ".... .... ....");
    assert_eq!(walls(folder.json("game.tiled-project", &project(true))), "#... ...# ###.");
    assert_eq!(stage(&folder).grid.cost(Cell::new(1, 0)), 4);
    assert_eq!(walls(folder.json("game.tiled-project", &project(false))), ".... .... ....");

    let older = "<objecttypes><objecttype name='Rock'><property name='wall' default='true'/></objecttype></objecttypes>";
    folder
        .write("kinds.xml", older)
        .json("game.tiled-project", &json!({ "objectTypesFile": "kinds.xml" }));
    assert_eq!(walls(&folder), "#... .... ###.");
    let problems = folder.write("game.tiled-project", "{").problems();
    assert_one(&problems, &["without the classes of game.tiled-project"]);
}
