//! A Tiled map's own looks. The part in view is drawn on another thread, and shown as one picture.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use eframe::egui::{
    Color32, ColorImage, Context, FontId, Painter, Pos2, Rect, TextureFilter, TextureHandle,
    TextureOptions, Ui, Vec2, pos2,
};

use super::pos;
use crate::editor::widgets::Camera;
use crate::nav::Point;
use crate::project::map::{Art, ArtSource};

/// Pixels on the longer side of the picture of the whole map, which shows wherever a sharper one
/// is still being drawn.
const OVERVIEW: f32 = 1024.0;

/// The cells that a picture shows, and how many pixels it gives to each.
#[derive(Clone, Copy, PartialEq)]
struct ArtRegion {
    cells: Rect,
    sharpness: f32,
}

struct SharedArt {
    source: Arc<ArtSource>,
    art: OnceLock<Option<Art>>,
    /// The whole map, and then the part that was last in view.
    pictures: Mutex<Vec<(ArtRegion, TextureHandle)>>,
}

impl SharedArt {
    fn pictures(&self) -> std::sync::MutexGuard<'_, Vec<(ArtRegion, TextureHandle)>> {
        self.pictures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn draw(&self, ctx: &Context, part: ArtRegion) {
        let Some(art) = self.art.get_or_init(|| Art::read(&self.source)) else { return };
        let point = |cells: Vec2| Point::new(cells.x.into(), cells.y.into());
        let most = Point::splat(ctx.input(|input| input.max_texture_side) as f64);
        let pixels =
            point(part.cells.size()) * art.cell_size().min(Point::splat(part.sharpness.into()));
        let pixels = pixels.ceil().clamp(Point::ONE, most).as_uvec2().to_array();
        let drawn = art.draw(point(part.cells.min.to_vec2()), point(part.cells.size()), pixels);
        let image = ColorImage::from_rgba_premultiplied(pixels.map(|side| side as usize), &drawn);
        let options =
            TextureOptions { magnification: TextureFilter::Nearest, ..TextureOptions::LINEAR };
        let texture = ctx.load_texture("map art", image, options);
        let mut pictures = self.pictures();
        pictures.truncate(1);
        pictures.push((part, texture));
    }
}

/// What there is to show of a map so far.
pub struct Pictures(Arc<SharedArt>);

impl Pictures {
    /// Has the part in view drawn, unless that is done or under way. `map` is all its cells.
    pub fn of(ui: &Ui, camera: Camera, map: Rect, source: &Arc<ArtSource>) -> Self {
        let id = ui.id().with("art");
        let kept = ui.data(|data| data.get_temp::<Arc<SharedArt>>(id));
        let shared = kept.filter(|kept| kept.source == *source).unwrap_or_else(|| {
            Arc::new(SharedArt {
                source: source.clone(),
                art: OnceLock::new(),
                pictures: Mutex::default(),
            })
        });
        ui.data_mut(|data| data.insert_temp(id, shared.clone()));

        // In steps of two, so that most zooming needs no new picture.
        let sharpness = (camera.zoom * ui.pixels_per_point()).log2().ceil().exp2();
        let view = camera.view().intersect(map);
        let wanted = match (shared.art.get(), shared.pictures().last()) {
            (None, _) => {
                Some(ArtRegion { cells: map, sharpness: OVERVIEW / map.size().max_elem() })
            }
            (Some(Some(art)), Some((last, _))) if view.is_positive() => {
                let sharpness = sharpness.min(art.cell_size().max_element() as f32);
                let wide = view.expand2(view.size() / 8.0);
                let cells = Rect::from_min_max(wide.min.floor(), wide.max.ceil()).intersect(map);
                let is_served = last.sharpness == sharpness && last.cells.contains_rect(view);
                (!is_served).then_some(ArtRegion { cells, sharpness })
            }
            _ => None,
        };
        // A third holder is the thread that draws.
        if let Some(part) = wanted.filter(|_| Arc::strong_count(&shared) <= 2) {
            let shared = shared.clone();
            let ctx = ui.ctx().clone();
            std::thread::spawn(move || {
                shared.draw(&ctx, part);
                drop(shared);
                ctx.request_repaint();
            });
        }
        Self(shared)
    }

    fn art(&self) -> Option<&Art> {
        self.0.art.get()?.as_ref()
    }

    /// Whether they stand in for the plain cells.
    pub fn show_everything(&self) -> bool {
        self.art().is_some_and(Art::is_whole) && !self.0.pictures().is_empty()
    }

    pub fn paint(&self, painter: &Painter, camera: Camera) {
        let pictures = self.0.pictures();
        let fills_view = |(part, _): &(ArtRegion, _)| {
            pictures.first().is_some_and(|(whole, _)| {
                part.cells.contains_rect(camera.view().intersect(whole.cells))
            })
        };
        // Only one is shown, since what is half transparent must not be painted twice.
        if let Some((part, texture)) = pictures.iter().rev().find(|picture| fills_view(picture)) {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(texture.id(), camera.rect_to_screen(part.cells), whole, Color32::WHITE);
        }
        let Some(art) = self.art() else { return };
        for (text, corner, size) in art.texts() {
            let rect = camera.rect_to_screen(Rect::from_min_max(pos(corner), pos(corner + size)));
            let height = ((text.height / art.cell_size().y) as f32 * camera.zoom).round();
            if (4.0..=200.0).contains(&height) && camera.pane.intersects(rect) {
                let [red, green, blue, alpha] = (text.color * 255.0).as_u8vec4().to_array();
                let color = Color32::from_rgba_unmultiplied(red, green, blue, alpha);
                let width = if text.wraps { rect.width() } else { f32::INFINITY };
                let words =
                    painter.layout(text.words.clone(), FontId::proportional(height), color, width);
                let room = (rect.size() - words.size()) * pos(text.alignment).to_vec2();
                painter.galley(rect.min + room, words, color);
            }
        }
    }
}
