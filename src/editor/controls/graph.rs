//! A small graph of titles, laid out from left to right.

use std::collections::{BTreeSet, HashMap, VecDeque};

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{self, Pos2, Rangef, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, described, one_line};

const CARD_HEIGHT: f32 = 24.0;
const GAP: Vec2 = vec2(26.0, 9.0);
const LETTER_WIDTH: f32 = 7.0;
/// A graph that would have to be smaller than this to fit shows only what is round the current card.
const LEAST_FITTING_ZOOM: f32 = 0.7;

struct Card {
    title: String,
    /// Otherwise only a link names it, and it is drawn faintly.
    is_own: bool,
    is_faulty: bool,
    rect: Rect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    from: usize,
    to: usize,
    is_dashed: bool,
}

#[derive(Default)]
pub struct Graph {
    cards: Vec<Card>,
    edges: BTreeSet<Edge>,
    by_title: HashMap<String, usize>,
}

impl Graph {
    pub fn is_empty(&self) -> bool {
        self.cards.is_empty()
    }

    pub fn add_own(&mut self, title: &str, is_faulty: bool) {
        let index = self.card(title);
        self.cards[index].is_own = true;
        self.cards[index].is_faulty |= is_faulty;
    }

    pub fn is_own(&self, title: &str) -> bool {
        self.by_title.get(title).is_some_and(|index| self.cards[*index].is_own)
    }

    pub fn mark_others_faulty(&mut self, is_faulty: impl Fn(&str) -> bool) {
        for card in self.cards.iter_mut().filter(|card| !card.is_own) {
            card.is_faulty = is_faulty(&card.title);
        }
    }

    fn card(&mut self, title: &str) -> usize {
        *self.by_title.entry(title.to_owned()).or_insert_with(|| {
            self.cards.push(Card {
                title: title.to_owned(),
                is_own: false,
                is_faulty: false,
                rect: Rect::ZERO,
            });
            self.cards.len() - 1
        })
    }

    pub fn link(&mut self, from: &str, to: &str, is_dashed: bool) {
        let edge = Edge { from: self.card(from), to: self.card(to), is_dashed };
        self.edges.insert(edge);
    }

    /// Each card stands to the right of the first that leads to it, and the cards that nothing leads to stand on the left.
    pub fn lay_out(&mut self) {
        let count = self.cards.len();
        let mut next = vec![Vec::new(); count];
        let mut is_led_to = vec![false; count];
        for edge in &self.edges {
            next[edge.from].push(edge.to);
            is_led_to[edge.to] = true;
        }
        let mut is_placed = vec![false; count];
        let mut children = vec![Vec::new(); count];
        let mut row = 0.0;
        for root in (0..count).filter(|index| !is_led_to[*index]).chain(0..count) {
            if std::mem::replace(&mut is_placed[root], true) {
                continue;
            }
            let mut waiting = VecDeque::from([root]);
            while let Some(from) = waiting.pop_front() {
                for to in &next[from] {
                    if !std::mem::replace(&mut is_placed[*to], true) {
                        children[from].push(*to);
                        waiting.push_back(*to);
                    }
                }
            }
            let width_of =
                |card: &Card| card.title.chars().count().clamp(3, 24) as f32 * LETTER_WIDTH + 14.0;
            let mut waiting = vec![(root, 0.0, width_of(&self.cards[root]))];
            while let Some((index, left, width)) = waiting.pop() {
                let top = row * (CARD_HEIGHT + GAP.y);
                self.cards[index].rect =
                    Rect::from_min_size(pos2(left, top), vec2(width, CARD_HEIGHT));
                let own = &children[index];
                let widest =
                    own.iter().map(|child| width_of(&self.cards[*child])).fold(0.0, f32::max);
                waiting
                    .extend(own.iter().rev().map(|child| (*child, left + width + GAP.x, widest)));
                if own.is_empty() {
                    row += 1.0;
                }
            }
        }
    }

    /// Gives the title that was clicked.
    pub fn show(
        &self,
        ui: &mut Ui,
        camera: &mut Camera,
        current: &str,
        running: &[&str],
    ) -> Option<&str> {
        let colors = colors(ui);
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        painter.rect_filled(response.rect, 4, colors.canvas);
        let current = self.by_title.get(current).copied();
        camera.fitting |= response.double_clicked();
        camera.update(
            ui,
            &response,
            self.part_to_show(response.rect.size(), current),
            1.0,
            Rangef::new(0.2, 2.0),
        );
        if response.dragged_by(egui::PointerButton::Primary) {
            camera.centre -= response.drag_delta() / camera.zoom;
            camera.fitting = false;
        }
        for edge in &self.edges {
            let is_loud = current == Some(edge.from);
            let [from, to] =
                [edge.from, edge.to].map(|index| camera.rect_to_screen(self.cards[index].rect));
            if from.union(to).intersects(response.rect) {
                let stroke = Stroke::new(1.2, if is_loud { colors.selection } else { colors.wire });
                wire(&painter, from, to, stroke, edge.is_dashed, camera.zoom);
            }
        }
        let mut clicked = None;
        for (index, card) in self.cards.iter().enumerate() {
            let rect = camera.rect_to_screen(card.rect);
            if !rect.intersects(response.rect) {
                continue;
            }
            let (glyph, border) = match () {
                () if running.contains(&card.title.as_str()) => {
                    (egui_phosphor::regular::PLAY, colors.running)
                }
                () if card.is_faulty => (egui_phosphor::regular::WARNING_OCTAGON, colors.failure),
                () if current == Some(index) => ("", colors.selection),
                () => ("", colors.edge),
            };
            let (fill, ink) = match card.is_own {
                true => (colors.card, colors.text),
                false => (colors.canvas, colors.faint),
            };
            painter.rect(rect, 4, fill, (1.2, border), StrokeKind::Inside);
            let words = one_line(
                &painter,
                &format!("{glyph}{}", card.title),
                12.5 * camera.zoom,
                ink,
                rect.width() - 2.0,
            );
            painter.galley(rect.center() - words.size() / 2.0, words, ink);
            let button = ui.interact(
                rect.intersect(response.rect),
                ui.id().with(&card.title),
                Sense::click(),
            );
            if described(button, &format!("Go to {}", card.title))
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .clicked()
            {
                clicked = Some(card.title.as_str());
            }
        }
        clicked
    }

    fn part_to_show(&self, pane: Vec2, current: Option<usize>) -> Rect {
        let whole = self
            .cards
            .iter()
            .fold(Rect::NOTHING, |whole, card| whole.union(card.rect))
            .expand(10.0);
        let Some(card) = self.cards.get(current.unwrap_or(0)) else { return whole };
        let size = whole.size().min(pane / LEAST_FITTING_ZOOM);
        let corner = (card.rect.center() - size / 2.0).min(whole.max - size).max(whole.min);
        Rect::from_min_size(corner, size)
    }
}

/// An arrow. One that leads back runs below the cards.
fn wire(painter: &egui::Painter, from: Rect, to: Rect, stroke: Stroke, is_dashed: bool, zoom: f32) {
    let bend = 14.0 * zoom;
    let (start, end, leaves, arrives) = if to.left() > from.right() {
        (from.right_center(), to.left_center(), vec2(bend, 0.0), vec2(-bend, 0.0))
    } else if to.right() < from.left() {
        let aside = vec2(0.0, 7.0 * zoom);
        (from.left_center() + aside, to.center_bottom(), vec2(-2.0 * bend, 0.0), vec2(0.0, bend))
    } else {
        let aside = vec2(0.0, 5.0 * zoom);
        (from.right_center() + aside, to.right_center() - aside, vec2(bend, 0.0), vec2(bend, 0.0))
    };
    let points = [start, start + leaves, end + arrives, end];
    let curve =
        CubicBezierShape::from_points_stroke(points, false, egui::Color32::TRANSPARENT, stroke);
    if is_dashed {
        painter.extend(egui::Shape::dashed_line(&curve.flatten(Some(0.3)), stroke, 4.0, 3.0));
    } else {
        painter.add(curve);
    }
    let back = arrives.normalized() * 6.0 * zoom;
    let head: Vec<Pos2> =
        vec![end, end + back + back.rot90() / 2.0, end + back - back.rot90() / 2.0];
    painter.add(egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
}
