//! A tree from afar. As on a map, the type keeps its size, and the names that matter most get the room.

use std::collections::HashSet;

use eframe::egui::{Align2, Rect, StrokeKind, Ui, Vec2, vec2};

use super::card::{CardPainter, dimness, severity, tint};
use super::glow::Glow;
use super::wire::DETAILED;
use crate::Status;
use crate::editor::widgets::{announce, one_line};

const FONT_SIZE: f32 = 11.0;
/// A name that matters may be this wide, however small its card is.
const WIDEST_NAME: f32 = 170.0;
/// The least card that holds a name of its own.
const LEAST_CARD: Vec2 = vec2(34.0, 10.0);
const MOST_TRIED: usize = 400;

/// Whose name is placed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    RunningOrSelected,
    NamedBranch,
    Other,
}

/// `in_view` has the index of each card, and where it is on the screen.
pub fn paint(
    ui: &Ui,
    cards: &CardPainter,
    in_view: &[(usize, Rect)],
    glows: &[Glow],
    selected: &HashSet<&String>,
) {
    let CardPainter { painter, colors, sheet, zoom } = *cards;
    let mut named = Vec::new();
    for &(index, rect) in in_view {
        let card = &sheet.cards[index];
        let glow = &glows[index];
        let is_running = glow.status == Some(Status::Running);
        let holds_name = rect.width() >= LEAST_CARD.x && rect.height() >= LEAST_CARD.y;
        let strength = if holds_name { 0.25 } else { 0.5 };
        let family = colors.card.lerp_to_gamma(colors.of_kind(card.node.kind), strength);
        let fill = match tint(colors, glow) {
            _ if is_running => colors.card.lerp_to_gamma(colors.running, 2.0 * strength - 0.1),
            Some(tint) => tint,
            None => family.lerp_to_gamma(colors.canvas, dimness(card)),
        };
        let block = Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(1.5)));
        painter.rect_filled(block, if zoom >= DETAILED { 2 } else { 0 }, fill);
        let is_selected = card.is_own() && selected.contains(&card.node.id);
        if is_selected {
            painter.rect_stroke(block.expand(1.0), 2, (2.0, colors.selection), StrokeKind::Outside);
        }
        let is_branch = !card.node.name.is_empty() && !card.node.children.is_empty();
        let rank = match () {
            () if is_running || is_selected => Rank::RunningOrSelected,
            () if is_branch || card.parent.is_none() => Rank::NamedBranch,
            () if holds_name => Rank::Other,
            () => continue,
        };
        if painter.clip_rect().intersects(rect) {
            named.push((rank, card.level, index, rect));
        }
    }
    named.sort_by_key(|(rank, level, index, _)| (*rank, *level, *index));

    let mut taken = Vec::<Rect>::new();
    for (rank, _, index, rect) in named.into_iter().take(MOST_TRIED) {
        let card = &sheet.cards[index];
        let glow = &glows[index];
        let mark = severity(card, glow).map(|severity| colors.of_severity(severity));
        let mark = mark.or(glow.status.map(|status| colors.of_status(status)));
        let words = match mark {
            Some((_, glyph)) => format!("{glyph} {}", card.face.title),
            None => card.face.title.clone(),
        };
        let ink = mark.map_or(colors.text, |(color, _)| colors.text.lerp_to_gamma(color, 0.5));
        let own_room = rect.width() - 4.0;
        let room = if rank == Rank::Other { own_room } else { own_room.max(WIDEST_NAME) };
        let galley = one_line(painter, &words, FONT_SIZE, ink, room);
        let size = vec2(galley.size().x + 4.0, FONT_SIZE);
        let is_free = |spot: &Rect| !taken.iter().any(|other| other.intersects(*spot));
        let spots = [
            Align2::LEFT_CENTER.anchor_size(rect.left_center(), size),
            Align2::RIGHT_CENTER.anchor_size(rect.right_center(), size),
        ];
        let Some(spot) = spots.into_iter().find(is_free) else { continue };
        if rank != Rank::Other && !rect.contains_rect(spot) {
            let edge = mark.map_or(colors.of_kind(card.node.kind), |(color, _)| color);
            let plate = spot.expand2(vec2(0.0, 1.5));
            let is_selected = card.is_own() && selected.contains(&card.node.id);
            let stroke = if is_selected { (2.0, colors.selection) } else { (1.0, edge) };
            painter.rect(plate, 3, colors.card, stroke, StrokeKind::Outside);
            taken.push(plate);
        } else {
            taken.push(spot.shrink(0.5));
        }
        painter.galley(spot.center() - galley.size() / 2.0, galley, ink);
        announce(ui, spot.intersect(painter.clip_rect()), ("name", index), || {
            format!("Name {}", card.face.title)
        });
    }
}
