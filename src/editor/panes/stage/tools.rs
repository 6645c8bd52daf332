//! What clicks and drags do to a scene that is being edited.

use eframe::egui::{self, PointerButton, Pos2, Rect, Response, Stroke, StrokeKind, Ui, Vec2};

use super::labels::{Labels, Side};
use super::pos;
use crate::editor::command::{Command, Tool};
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{INK, LAMP, PAPER, colors};
use crate::editor::widgets::{Camera, announce};
use crate::nav::{Point, cell_of, centre};
use crate::scene::{Handle, Scene, SceneEdit, Thing};
use crate::tree::FileKind;

/// Each tool, the command that picks it, and how it is used.
const TOOLS: [(Tool, Command, &str); 12] = [
    (
        Tool::Select,
        Command::SelectTool,
        "Click a thing to set it up; drag it to move it. Alt leaves the grid.",
    ),
    (Tool::Wall, Command::WallTool, "Drag to paint walls."),
    (Tool::Ground, Command::GroundTool, "Drag to clear walls and terrain."),
    (Tool::Terrain, Command::TerrainTool, "Drag to paint ground that is slow to cross."),
    (Tool::Agent, Command::AgentTool, "Click to add an agent."),
    (Tool::Place, Command::PlaceTool, "Click to add a place."),
    (
        Tool::Route,
        Command::RouteTool,
        "Click each stop in turn, and name the route in the inspector. Escape ends it.",
    ),
    (
        Tool::Waypoint,
        Command::WaypointTool,
        "Click to add a linked waypoint, or to link two. Escape ends the chain.",
    ),
    (Tool::Zone, Command::ZoneTool, "Drag across the zone."),
    (Tool::Door, Command::DoorTool, "Click to add a door."),
    (
        Tool::Item,
        Command::ItemTool,
        "Click to add an item to pick up, or one more like the selected one.",
    ),
    (
        Tool::Usable,
        Command::UsableTool,
        "Click to add a thing to use, or one more like the selected one.",
    ),
];
/// Screen points within which a handle is hit.
const REACH: f32 = 9.0;
const MOST_NAMED: usize = 300;

pub struct Tools {
    pub tool: Tool,
    /// What the terrain tool paints.
    cost: u8,
    /// Where a drag began or has last painted, and what it holds.
    drag: Option<(Point, Option<Handle>)>,
    /// Where the last click fell, unless the designer has been elsewhere since.
    last_click: Option<Point>,
}

impl Default for Tools {
    fn default() -> Self {
        Self { tool: Tool::default(), cost: 3, drag: None, last_click: None }
    }
}

/// The pointer over the scene, in one frame.
struct StagePointer<'a> {
    studio: &'a Studio,
    scene: &'a Scene,
    handles: &'a [Handle],
    selected: Option<Thing>,
    at: Point,
    /// Cells within which a handle is hit.
    reach: f64,
}

impl StagePointer<'_> {
    fn handles_at(&self, point: Point) -> Vec<&Handle> {
        self.handles.iter().filter(|handle| handle.at.distance(point) <= self.reach).collect()
    }

    fn is_selected(&self, handle: &Handle) -> bool {
        Some(&handle.thing) == self.selected.as_ref()
    }

    fn is_on_map(&self) -> bool {
        let grid = &self.studio.scenery().grid;
        grid.is_endless() || grid.index(cell_of(self.at)).is_some()
    }

    fn select(&self, thing: Option<Thing>) {
        if thing != self.selected {
            self.studio.request(Request::SelectThing(thing));
        }
    }
}

impl Tools {
    pub fn bar(&mut self, ui: &mut Ui, studio: &Studio) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            ui.spacing_mut().button_padding.x = 4.0;
            for (tool, command, _) in TOOLS {
                let glyph = egui::RichText::new(command.icon()).size(15.0);
                controls::button(
                    ui,
                    studio,
                    command,
                    egui::Button::selectable(self.tool == tool, glyph),
                );
            }
            if self.tool == Tool::Terrain {
                ui.add(egui::DragValue::new(&mut self.cost).range(2..=9).prefix("cost "));
            }
        });
    }

    pub fn advice(&self, studio: &Studio) -> &'static str {
        match studio.scene() {
            Some(scene) if self.brush().is_some() && !scene.map.file.is_empty() => {
                "This map is painted in its own editor."
            }
            _ => TOOLS.iter().find(|(tool, ..)| *tool == self.tool).map_or("", |(.., words)| words),
        }
    }

    /// The cost that the tool paints, if it paints.
    fn brush(&self) -> Option<u8> {
        match self.tool {
            Tool::Wall => Some(0),
            Tool::Ground => Some(1),
            Tool::Terrain => Some(self.cost),
            _ => None,
        }
    }

    pub fn handle(
        &mut self,
        ui: &Ui,
        response: &Response,
        studio: &Studio,
        camera: &mut Camera,
        labels: &mut Labels,
    ) {
        let Some(scene) = studio.scene() else { return };
        self.last_click.take_if(|_| studio.active != FileKind::Scene);
        let view = *camera;
        let selected = studio.thing();
        let handles = scene.handles(&studio.scenery().landmarks);
        let painter = ui.painter_at(view.pane);
        paint_handles(ui, labels, view, scene, &handles, selected.as_ref());
        let Some(on_screen) = response.interact_pointer_pos().or(response.hover_pos()) else {
            return;
        };
        let on_ground =
            |at: Pos2| Point::new(view.to_plane(at).x.into(), view.to_plane(at).y.into());
        let at = on_ground(on_screen);
        let reach = f64::from((REACH / view.zoom).max(0.45));
        let pointer = StagePointer { studio, scene, handles: &handles, selected, at, reach };

        if response.is_pointer_button_down_on() || response.clicked() {
            studio.ask_to_activate(FileKind::Scene);
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        if response.drag_started_by(PointerButton::Primary) {
            self.begin_drag(
                &pointer,
                ui.input(|input| input.pointer.press_origin()).map_or(at, on_ground),
            );
        }
        if self.tool != Tool::Select {
            let from = self
                .drag
                .as_ref()
                .filter(|_| self.tool == Tool::Zone)
                .map_or(at, |(from, _)| *from);
            let cells =
                Rect::from_min_max(pos(from.min(at).floor()), pos(from.max(at).floor() + 1.0));
            painter.rect_stroke(view.rect_to_screen(cells), 2, (1.5, PAPER), StrokeKind::Inside);
        }
        let edit = match self.drag {
            Some(_) => self.go_on_dragging(ui, response, &pointer, camera),
            None if response.clicked() => self.click(&pointer),
            None => None,
        };
        if let Some(edit) = edit {
            // Painting may give open ground a map, which must not move the view under the brush.
            camera.fitting &= !studio.scenery().grid.is_endless();
            studio
                .request(Request::EditScene(edit, self.drag.as_ref().map(|_| response.id.value())));
        }
        self.drag.take_if(|_| !response.dragged());
    }

    /// Of things on one spot, the selected one is dragged.
    fn begin_drag(&mut self, pointer: &StagePointer, from: Point) {
        let under = pointer.handles_at(from);
        let held = under.iter().find(|handle| pointer.is_selected(handle)).or(under.first());
        let held = held
            .filter(|_| self.brush().is_none() && self.tool != Tool::Zone)
            .map(|handle| Handle::clone(handle));
        if let Some(handle) = &held {
            pointer.studio.request(Request::SelectThing(Some(handle.thing.clone())));
        }
        self.drag = Some((from, held));
    }

    fn go_on_dragging(
        &mut self,
        ui: &Ui,
        response: &Response,
        pointer: &StagePointer,
        camera: &mut Camera,
    ) -> Option<SceneEdit> {
        let brush = self.brush();
        let (from, held) = self.drag.as_mut()?;
        let to = pointer.at;
        if let Some(cost) = brush {
            Some(SceneEdit::Paint {
                from: cell_of(std::mem::replace(from, to)),
                to: cell_of(to),
                cost,
            })
        } else if let Some(held) = held {
            let is_held =
                |handle: &&Handle| (&handle.thing, handle.part) == (&held.thing, held.part);
            let handle = pointer.handles.iter().find(is_held)?.clone();
            let snaps = !ui.input(|input| input.modifiers.alt);
            let may_go = pointer.is_on_map() || matches!(held.thing, Thing::Zone(_));
            may_go.then_some(SceneEdit::Drag { handle, to, snaps })
        } else if self.tool == Tool::Zone {
            let grid = &pointer.studio.scenery().grid;
            let within = |corner: Point| {
                if grid.is_endless() {
                    corner
                } else {
                    corner.clamp(Point::ZERO, grid.size().as_dvec2() - 0.5)
                }
            };
            response.drag_stopped().then(|| SceneEdit::AddZone(within(*from), within(to)))
        } else {
            camera.centre -= response.drag_delta() / camera.zoom;
            camera.fitting = false;
            None
        }
    }

    fn click(&mut self, pointer: &StagePointer) -> Option<SceneEdit> {
        let cell = cell_of(pointer.at);
        let at = centre(cell_of(pointer.at));
        let name_for_tool = |thing: Option<&Thing>| match (self.tool, thing?) {
            (Tool::Route, Thing::Route(name)) | (Tool::Waypoint, Thing::Waypoint(name)) => {
                Some(name.clone())
            }
            _ => None,
        };
        let selected = name_for_tool(pointer.selected.as_ref());
        let clicked = pointer
            .handles_at(pointer.at)
            .iter()
            .find_map(|handle| name_for_tool(Some(&handle.thing)));
        Some(
            match if self.brush().is_some() || pointer.is_on_map() {
                self.tool
            } else {
                Tool::Select
            } {
                Tool::Select => {
                    self.select_at(pointer);
                    return None;
                }
                Tool::Wall | Tool::Ground | Tool::Terrain => {
                    SceneEdit::Paint { from: cell, to: cell, cost: self.brush()? }
                }
                Tool::Agent => SceneEdit::AddAgent { at: Some(at), trees: Vec::new() },
                Tool::Place => SceneEdit::AddPlace(at),
                Tool::Door => SceneEdit::AddDoor(at),
                Tool::Item => SceneEdit::AddItem(at),
                Tool::Usable => SceneEdit::AddUsable(at),
                Tool::Zone => SceneEdit::AddZone(at, at),
                Tool::Route => SceneEdit::AddStop { route: selected, at },
                Tool::Waypoint => match (selected, clicked) {
                    (linked, None) => SceneEdit::AddWaypoint { linked, at },
                    (Some(from), Some(to)) => SceneEdit::ToggleLink { from, to },
                    (None, Some(clicked)) => {
                        pointer.select(Some(Thing::Waypoint(clicked)));
                        return None;
                    }
                },
            },
        )
    }

    /// Of things on one spot, each click selects the next.
    fn select_at(&mut self, pointer: &StagePointer) {
        let under = pointer.handles_at(pointer.at);
        let spot = centre(cell_of(pointer.at));
        let is_again = self.last_click.replace(spot) == Some(spot);
        let selected =
            under.iter().position(|handle| pointer.is_selected(handle)).filter(|_| is_again);
        let next = under.get(selected.map_or(0, |index| (index + 1) % under.len()));
        let mut zones = pointer.studio.scenery().landmarks.zones.iter();
        let zone = zones.find(|(name, zone)| {
            zone.contains(pointer.at) && pointer.scene.zones.contains_key(*name)
        });
        pointer.select(
            next.map(|handle| handle.thing.clone())
                .or(zone.map(|(name, _)| Thing::Zone(name.clone()))),
        );
    }
}

fn paint_handles(
    ui: &Ui,
    labels: &mut Labels,
    camera: Camera,
    scene: &Scene,
    handles: &[Handle],
    selected: Option<&Thing>,
) {
    let painter = labels.painter;
    let in_view =
        handles.iter().filter(|handle| camera.pane.contains(camera.to_screen(pos(handle.at))));
    for (number, Handle { thing, part, at }) in in_view.enumerate() {
        let at = camera.to_screen(pos(*at));
        let name = scene.name_of(thing).map_or("", String::as_str);
        let square = Rect::from_center_size(at, Vec2::splat((camera.zoom * 0.3).clamp(4.0, 8.0)));
        match thing {
            Thing::Route(_) | Thing::Waypoint(_) | Thing::Zone(_) => {
                _ = painter.rect(square, 2, LAMP, (1.0, INK), StrokeKind::Middle)
            }
            _ => {}
        }
        if Some(thing) == selected {
            let radius = if matches!(
                thing,
                Thing::Agent(_)
                    | Thing::Place(_)
                    | Thing::Door(_)
                    | Thing::Item(_)
                    | Thing::Usable(_)
            ) {
                (camera.zoom * 0.55).max(9.0)
            } else {
                9.0
            };
            painter.circle_stroke(at, radius, Stroke::new(2.0, PAPER));
            painter.circle_stroke(at, radius + 1.5, Stroke::new(1.5, colors(ui).selection));
        }
        if number < MOST_NAMED {
            if *part == 0 && matches!(thing, Thing::Route(_) | Thing::Waypoint(_) | Thing::Door(_))
            {
                labels.tag(
                    square.expand(3.0),
                    name,
                    Side::Above,
                    3,
                    [INK, LAMP.gamma_multiply(0.85)],
                );
            }
            announce(ui, square, (thing, part), || format!("Handle {name} {}", part + 1));
        }
    }
}
