//! Ground, walls, places, and the light of the hour.

use std::sync::Arc;

use eframe::egui::{
    self, Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, Ui, Vec2,
};

use super::art::Pictures;
use super::labels::{Labels, Side};
use super::pos;
use crate::debug::Snapshot;
use crate::editor::theme::{Colors, INK, LAMP, NIGHT, PAPER, colors};
use crate::editor::widgets::Camera;
use crate::nav::{Cell, Grid};

/// With fewer screen points to a cell, the map is one picture and nothing is drawn cell by cell.
const DETAILED: f32 = 8.0;
/// With more zones, only the one under the pointer is named.
const MOST_NAMED_ZONES: usize = 12;

/// With `marks_walls`, the cells show through a map's own art.
pub fn paint(ui: &Ui, painter: &Painter, camera: Camera, snapshot: &Snapshot, marks_walls: bool) {
    let colors = colors(ui);
    let grid = &snapshot.grid;
    let map = if grid.is_endless() {
        camera.view()
    } else {
        Rect::from_min_max(Pos2::ZERO, pos(grid.size().as_dvec2()))
    };
    let on_screen = camera.rect_to_screen(map);
    painter.rect_filled(on_screen, 0, colors.ground);
    let art = snapshot.art.as_ref().map(|source| Pictures::of(ui, camera, map, source));
    let paint_picture = |tint| {
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
        painter.image(picture(ui, grid).id(), on_screen, whole, tint);
    };
    if art.as_ref().is_some_and(Pictures::show_everything) {
        // The tiles show the walls.
    } else if camera.zoom >= DETAILED {
        paint_cells(painter, camera, grid, map.intersect(camera.view()), colors);
    } else if !grid.is_endless() {
        paint_picture(Color32::WHITE);
    }
    let shows_fences = marks_walls || !art.as_ref().is_some_and(Pictures::show_everything);
    if let Some(art) = art {
        art.paint(painter, camera);
        if marks_walls {
            paint_picture(Color32::WHITE.gamma_multiply(0.55));
        }
    }

    if shows_fences && camera.zoom >= DETAILED && !grid.fences().is_empty() {
        paint_fences(painter, camera, grid, map.intersect(camera.view()), colors);
    }

    for cell in snapshot.landmarks.doors.values() {
        let frame = camera.rect_to_screen(
            Rect::from_min_size(pos(cell.as_dvec2()), Vec2::splat(1.0)).shrink(0.08),
        );
        painter.rect(
            frame,
            2,
            if grid.is_open(*cell) { Color32::TRANSPARENT } else { colors.rough },
            (2.0, colors.rough),
            egui::StrokeKind::Inside,
        );
    }
    let dark = if snapshot.clock.shows_hours() { darkness(snapshot.clock.hour()) } else { 0.0 };
    painter.rect_filled(on_screen, 0, NIGHT.gamma_multiply(0.55 * dark));
    for at in snapshot.landmarks.places.values() {
        let centre = camera.to_screen(pos(*at));
        if !camera.pane.expand(60.0).contains(centre) {
            continue;
        }
        for ring in 1..=5 {
            painter.circle_filled(
                centre,
                camera.zoom * 0.3 * ring as f32,
                LAMP.gamma_multiply(0.06 * dark),
            );
        }
        painter.rect(
            Rect::from_center_size(centre, Vec2::splat(camera.zoom * 0.8)),
            camera.zoom * 0.2,
            PAPER.gamma_multiply(0.3),
            (1.0, PAPER.gamma_multiply(0.7)),
            egui::StrokeKind::Inside,
        );
    }
}

/// Of zones and places.
pub fn paint_names(ui: &Ui, labels: &mut Labels, camera: Camera, snapshot: &Snapshot) {
    if camera.zoom < DETAILED {
        return;
    }
    let cell_at =
        |at| Rect::from_center_size(camera.to_screen(pos(at)), Vec2::splat(camera.zoom * 0.8));
    let pointer = ui.ctx().pointer_hover_pos().map(|at| camera.to_plane(at));
    let pointer = pointer.map(|at| crate::nav::Point::new(at.x.into(), at.y.into()));
    let zones = &snapshot.landmarks.zones;
    for (name, zone) in zones {
        if zones.len() <= MOST_NAMED_ZONES || pointer.is_some_and(|at| zone.contains(at)) {
            labels.tag(
                cell_at(zone.middle()),
                name,
                Side::Upon,
                2,
                [INK, PAPER.gamma_multiply(0.6)],
            );
        }
    }
    for (name, at) in &snapshot.landmarks.places {
        if camera.pane.intersects(cell_at(*at)) {
            labels.tag(cell_at(*at), name, Side::Above, 2, [INK, PAPER.gamma_multiply(0.8)]);
        }
    }
}

/// 0 by day and 1 by night, with two hours of dusk and of dawn.
fn darkness(hour: f64) -> f32 {
    (((hour - 12.5).abs() - 5.5) / 2.0).clamp(0.0, 1.0) as f32
}

fn color_of(cost: u8, colors: &Colors) -> Color32 {
    match cost {
        0 => colors.wall,
        1 => colors.ground,
        _ => colors.ground.lerp_to_gamma(colors.rough, (0.35 + 0.08 * f32::from(cost)).min(1.0)),
    }
}

fn paint_fences(painter: &Painter, camera: Camera, grid: &Grid, view: Rect, colors: &Colors) {
    for y in view.min.y as i32..=view.max.y as i32 {
        for x in view.min.x as i32..=view.max.x as i32 {
            for fence in grid.fences().of(Cell::new(x, y)) {
                let [from, to] = fence.ends().map(pos);
                let strip = camera.rect_to_screen(Rect::from_min_max(from, to).expand(0.06));
                painter.rect_filled(strip, 0, color_of(0, colors));
            }
        }
    }
}

fn paint_cells(painter: &Painter, camera: Camera, grid: &Grid, view: Rect, colors: &Colors) {
    // One mesh with no feathered edges, so that no seams show between cells.
    let mut mesh = egui::Mesh::default();
    for y in view.top().floor() as i32..view.bottom().ceil() as i32 {
        for x in view.left().floor() as i32..view.right().ceil() as i32 {
            let cell = Cell::new(x, y);
            let rect = camera.rect_to_screen(Rect::from_min_size(
                Pos2::new(x as f32, y as f32),
                Vec2::splat(1.0),
            ));
            let speckle =
                (x.wrapping_mul(7919) ^ y.wrapping_mul(104_729)).rem_euclid(5) as f32 * 0.012;
            mesh.add_colored_rect(
                rect,
                color_of(grid.cost(cell), colors).lerp_to_gamma(INK, speckle),
            );
            let is_wall = |step: i32| {
                grid.index(cell + Cell::new(0, step)).is_some()
                    && !grid.is_open(cell + Cell::new(0, step))
            };
            match (is_wall(-1), is_wall(0), is_wall(1)) {
                (_, true, false) => mesh
                    .add_colored_rect(rect.split_top_bottom_at_fraction(0.68).1, colors.wall_side),
                (true, false, _) => mesh.add_colored_rect(
                    rect.split_top_bottom_at_fraction(0.2).0,
                    INK.gamma_multiply(0.2),
                ),
                _ => {}
            }
        }
    }
    painter.add(mesh);
}

/// The map at one pixel a cell, or fewer if it is larger than a texture may be.
fn picture(ui: &Ui, grid: &Arc<Grid>) -> TextureHandle {
    let id = ui.id().with("map");
    let dark = ui.visuals().dark_mode;
    let kept = ui.data(|data| data.get_temp::<(Arc<Grid>, bool, TextureHandle)>(id));
    if let Some((.., texture)) =
        kept.filter(|(drawn, was, _)| Arc::ptr_eq(drawn, grid) && *was == dark)
    {
        return texture;
    }
    let mode =
        (grid.size().max_element() as usize).div_ceil(ui.input(|input| input.max_texture_side));
    let [width, height] = grid.size().to_array().map(|side| (side as usize).div_ceil(mode));
    let cells = (0..height)
        .flat_map(|y| (0..width).map(move |x| Cell::new((x * mode) as i32, (y * mode) as i32)));
    let image = ColorImage::new(
        [width, height],
        cells.map(|cell| color_of(grid.cost(cell), colors(ui))).collect(),
    );
    let texture = ui.ctx().load_texture("map", image, TextureOptions::NEAREST);
    ui.data_mut(|data| data.insert_temp(id, (grid.clone(), dark, texture.clone())));
    texture
}
