//! Scenes by mouse.

use serde_json::json;

use super::*;
use crate::support::{action, tree_file, with};

const SCENE: &str = "assets/scenes/s.json";

/// A scene of eight cells by five that is being edited, and where each cell is on the screen.
fn yard() -> (Folder, Window, impl Fn(i32, i32) -> Pos2) {
    let folder = Folder::new();
    let declared = json!({ "args": { "pace": { "type": "number" } }, "blackboard": { "gold": { "type": "number" } } });
    folder.json(
        "trees/t.json",
        &with(tree_file(action("n", "std/wait_event", json!({ "event": "Bell" }))), declared),
    );
    let agents = json!([{ "name": "a", "at": [0.5, 0.5] }, { "name": "b", "at": [7.5, 4.5] }]);
    folder.scene(json!({ "map": { "rows": vec!["........"; 5] }, "agents": agents }));
    let mut window = Window::open(folder.root());
    window.key(Key::F4);
    let (first, last) = (window.rect("Handle a 1").center(), window.rect("Handle b 1").center());
    (folder, window, move |x, y| first + (last - first) * Vec2::new(x as f32 / 7.0, y as f32 / 4.0))
}

impl Window {
    fn tap(&mut self, at: Pos2) -> &mut Self {
        self.click_at(at, Modifiers::NONE)
    }
}

#[test]
fn walls_and_terrain_are_painted_a_stroke_to_an_undo_step() {
    let (folder, mut window, cell) = yard();
    window.click("Paint walls").drag(cell(1, 1), cell(6, 1)).drag(cell(1, 3), cell(6, 3));
    window
        .press(CTRL, Key::Z)
        .key(Key::Num4)
        .drag(cell(0, 2), cell(0, 4))
        .key(Key::Num3)
        .tap(cell(3, 1));
    window.fill("Width", "9");
    let rows = json!([".........", ".##.###..", "3........", "3........", "3........"]);
    assert_eq!(window.saved_json(&folder, SCENE)["map"]["rows"], rows);
}

#[test]
fn things_are_placed_moved_renamed_and_removed() {
    let (folder, mut window, cell) = yard();
    window
        .click("Mark places")
        .tap(cell(2, 2))
        .click("Draw a route")
        .tap(cell(2, 2))
        .tap(cell(5, 2))
        .key(Key::Escape)
        .tap(cell(1, 4));
    window
        .key(Key::Delete)
        .click("Place and link waypoints")
        .tap(cell(1, 0))
        .tap(cell(3, 0))
        .tap(cell(3, 1))
        .tap(cell(1, 0));
    window
        .click("Draw zones")
        .drag(cell(4, 3), cell(5, 4))
        .click("Place doors")
        .tap(cell(7, 0))
        .click("Shut at the start");
    window.click("Select and move").drag(cell(5, 2), cell(6, 1));
    window
        .drag(window.rect("Handle zone1 2").center(), cell(6, 3) + (cell(7, 4) - cell(6, 3)) / 2.0);
    window.drag(cell(2, 2), cell(2, 3)).fill("Name", "колодец").drag(cell(0, 0), cell(2, 3));
    let scene = window.saved_json(&folder, SCENE);
    assert_eq!(scene["places"], json!({ "колодец": [2.5, 3.5] }));
    assert_eq!(
        (&scene["routes"], &scene["agents"][0]["at"]),
        (&json!({ "route1": ["колодец", [6.5, 1.5]] }), &json!("колодец"))
    );
    assert_eq!(
        (&scene["zones"], &scene["doors"]),
        (
            &json!({ "zone1": { "rect": [4, 3, 3, 1] } }),
            &json!({ "door1": { "at": [7.5, 0.5], "shut": true } })
        )
    );
    assert_eq!(scene["waypoints"]["way3"], json!({ "at": [3.5, 1.5], "links": ["way2", "way1"] }));
    assert_eq!(folder.problems(), [""; 0]);

    // Undo selects what its edit had selected: here the place, whose users stay where it was.
    window.press(CTRL, Key::Z).press(CTRL, Key::Z).key(Key::Delete);
    let scene = window.saved_json(&folder, SCENE);
    assert_eq!(
        (&scene["places"], &scene["routes"]["route1"][0]),
        (&Value::Null, &json!([2.5, 3.5]))
    );
}

#[test]
fn an_agent_is_set_up_and_hears_a_scheduled_event() {
    let (folder, mut window, cell) = yard();
    window
        .click("Place agents")
        .tap(cell(3, 2))
        .fill("Name", "guard")
        .click("Pick a tree to add")
        .click("t");
    window
        .fill("pace", "2")
        .fill("gold", "5")
        .fill("New key", "mood")
        .fill("mood", "calm")
        .fill("Tags", "town, armed");
    window
        .click("Pick whom it has a relation to")
        .click("b")
        .click("Body and senses")
        .scroll_to("Sight")
        .fill("Sight", "4");
    window
        .scroll_to("Name")
        .click("Scene settings")
        .click("Schedule an event")
        .fill("Event", "Bell")
        .fill("To", "guard")
        .fill("Time", "8:01");
    window
        .fill("New field", "loud")
        .fill("loud", "true")
        .key(Key::F5)
        .sees("hears Bell (loud true)");
    let scene = window.saved_json(&folder, SCENE);
    let guard = json!({
        "name": "guard", "trees": ["t"], "at": [3.5, 2.5], "sight": 4, "tags": ["town", "armed"],
        "relations": { "b": "enemy" }, "args": { "pace": 2 }, "bb": { "gold": 5, "mood": "calm" },
    });
    assert_eq!(scene["agents"][2], guard);
    assert_eq!(
        scene["events"],
        json!([{ "time": "08:01", "to": "guard", "event": "Bell", "data": { "loud": true } }])
    );
}

#[test]
fn keys_and_clicks_drive_the_player() {
    let (_folder, mut window, cell) = yard();
    window.tap(cell(0, 0)).click("You play it").key(Key::F5);
    let start = window.rect("Agent a").center();
    let step = cell(1, 1) - cell(0, 0);
    window
        .tap(start + Vec2::new(0.0, 2.0 * step.y))
        .until("a walk", |window| window.rect("Agent a").center().y > start.y + 1.5 * step.y);
    window.0.key_down(Key::ArrowRight);
    window.until("a drive", |window| window.rect("Agent a").center().x > start.x + step.x);
}

#[test]
fn nodes_follow_a_renamed_agent_and_play_watches_the_one_with_a_tree() {
    let (folder, mut window, cell) = yard();
    folder.tree("t", action("n", "std/move_to", json!({ "target": "a" })));
    window.sees("Node Move to a").tap(cell(7, 4)).click("Pick a tree to add").click("t");
    window
        .tap(cell(0, 0))
        .fill("Name", "вор")
        .click("Rename everywhere")
        .key(Key::F5)
        .sees("Node Move to вор, running");
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn items_and_things_are_placed_and_outlast_a_change_of_settings() {
    let (folder, mut window, cell) = yard();
    window.click("Place items to pick up").tap(cell(2, 1)).fill("Name", "herb").tap(cell(3, 1));
    window.click("Place things to use").tap(cell(5, 2)).fill("Name", "well").fill("Places", "2");
    window.click("Scene settings").click("Schedule an event");
    let scene = window.saved_json(&folder, SCENE);
    assert_eq!(
        scene["items"],
        json!({ "herb": { "at": [2.5, 1.5] }, "herb1": { "at": [3.5, 1.5] } })
    );
    assert_eq!(scene["things"], json!({ "well": { "at": [5.5, 2.5], "places": 2 } }));
}
