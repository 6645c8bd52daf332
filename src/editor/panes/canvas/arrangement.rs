//! Where each card stands. Children keep their order, and no two branches overlap, until the designer shifts one.

use std::collections::HashMap;
use std::ops::Range;

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::layout::{CARD, CardLayout, Flow, Note};
use crate::tree::Field;

const NOTE_LINE: f32 = 18.0;
const NOTE_PADDING: f32 = 10.0;

/// The room that comments need before and after a node's branch, by the node's id.
type Margins = HashMap<String, [f32; 2]>;

/// The height of a comment's words. Round cards they have at most three lines.
fn title_height(text: &str, is_loose: bool) -> f32 {
    let lines: usize = text
        .lines()
        .map(|line| line.chars().count().div_ceil(if is_loose { 32 } else { 26 }).max(1))
        .sum();
    lines.clamp(1, if is_loose { 40 } else { 3 }) as f32 * NOTE_LINE + 6.0
}

/// Where a card of a list begins. A deep tree still leaves room for words.
pub fn list_indent(level: usize, width: f32) -> f32 {
    8.0 + (level as f32 * 15.0).min(width * 0.5)
}

impl CardLayout {
    pub(super) fn arrange(&mut self) {
        match self.presentation.list_width {
            Some(width) => self.arrange_list(width),
            None => self.arrange_graph(),
        }
    }

    fn arrange_list(&mut self, width: f32) {
        let mut top = 4.0;
        for (index, card) in self.cards.iter_mut().enumerate() {
            if index > 0 && card.parent.is_none() {
                top += 10.0;
            }
            let bottom = top + card.face.size.y;
            let left = list_indent(card.level, width);
            card.rect = Rect::from_min_max(pos2(left, top), pos2(width, bottom));
            top = bottom + if self.presentation.is_outline { 0.0 } else { 2.0 };
        }
        self.bounds = Rect::from_min_max(Pos2::ZERO, pos2(width, top + 4.0));
    }

    fn arrange_graph(&mut self) {
        let margins = self.margins();
        let tree = self.tree.clone();
        let mut next_lane = 0.0;
        let mut first = 0;
        while let Some(top) = self.cards.get(first) {
            let is_draft = first > 0 || tree.root.is_none();
            let pinned = tree.layout.offsets.get(&top.node.id).filter(|_| is_draft);
            let mut lane = next_lane;
            self.place(first, 0.0, &mut lane, &margins);
            // The root stays where it is as the tree grows, so drafts keep their places beside it.
            let wanted = pinned
                .map(|[x, y]| Pos2::new(*x as f32, *y as f32))
                .or((!is_draft).then_some(Pos2::ZERO));
            let shift = wanted.map_or(Vec2::ZERO, |wanted| wanted - self.cards[first].rect.min);
            self.apply_offsets(first, shift);
            if pinned.is_none() {
                next_lane = lane + self.across(shift.to_pos2()) + 20.0;
            }
            first = self.cards[first].end;
        }
        self.place_notes();
    }

    fn margins(&self) -> Margins {
        let mut margins = Margins::new();
        for comment in self.tree.layout.comments.values() {
            if let (Some(first), Some(last)) = (comment.nodes.first(), comment.nodes.last()) {
                let title =
                    if self.flow == Flow::Down { 0.0 } else { title_height(&comment.text, false) };
                margins.entry(first.clone()).or_default()[0] += NOTE_PADDING + title;
                margins.entry(last.clone()).or_default()[1] += NOTE_PADDING;
            }
        }
        margins
    }

    /// This card, and those that are stacked below it.
    fn stack(&self, top: usize) -> Range<usize> {
        top..top + 1 + self.cards[top + 1..].iter().take_while(|card| card.is_stacked).count()
    }

    /// Each leaf takes the next lane, and a parent stands midway between its first and last child. Returns
    /// where its middle is along the lanes.
    fn place(&mut self, top: usize, depth: f32, lane: &mut f32, margins: &Margins) -> f32 {
        let top_down = self.flow == Flow::Down;
        let stack = self.stack(top);
        let foot = stack.end - 1;
        let mut size = Vec2::ZERO;
        let mut margin_after = 0.0;
        for card in &self.cards[stack.clone()] {
            let width = if top_down { CARD.x } else { card.face.size.x };
            size = vec2(size.x.max(width), size.y + card.face.size.y);
            if let Some([before, after]) = margins.get(&card.node.id).filter(|_| card.is_own()) {
                *lane += before;
                margin_after += after;
            }
        }
        // A utility selector's wires carry bars.
        let gap = match &self.cards[foot].node {
            node if node.reads(Field::Score) => 76.0,
            node if node.reads(Field::Weight) => 52.0,
            _ => 32.0,
        };
        let next_depth = depth + if top_down { size.y + 52.0 } else { size.x + gap };
        let start = *lane;
        let mut span = None;
        for child in Vec::from_iter(self.children(foot)) {
            let across = self.place(child, next_depth, lane, margins);
            span = Some((span.map_or(across, |(first, _)| first), across));
        }
        let (breadth, between) = if top_down { (size.x, 14.0) } else { (size.y, 5.0) };
        let across = span.map_or(start, |(first, last)| start.max((first + last - breadth) / 2.0));
        *lane = lane.max(across + breadth + between) + margin_after;
        let mut corner = if top_down { pos2(across, depth) } else { pos2(depth, across) };
        for card in &mut self.cards[stack] {
            card.rect = Rect::from_min_size(corner, vec2(size.x, card.face.size.y));
            corner.y = card.rect.bottom();
        }
        across + breadth / 2.0
    }

    /// A stack moves as one.
    fn apply_offsets(&mut self, top: usize, mut shift: Vec2) {
        let stack = self.stack(top);
        for card in self.cards[stack.clone()].iter().filter(|card| card.is_own()) {
            let offset = self.tree.layout.offsets.get(&card.node.id);
            if let Some([x, y]) = offset.filter(|_| card.parent.is_some()) {
                shift += vec2(*x as f32, *y as f32);
            }
        }
        for card in &mut self.cards[stack.clone()] {
            card.rect = card.rect.translate(shift);
            self.bounds = self.bounds.union(card.rect);
        }
        for child in Vec::from_iter(self.children(stack.end - 1)) {
            self.apply_offsets(child, shift);
        }
    }

    fn place_notes(&mut self) {
        for (id, comment) in &self.tree.layout.comments {
            let heads = comment.nodes.iter().filter_map(|id| self.index.get(id).copied());
            let cards = heads.flat_map(|head| &self.cards[head..self.cards[head].end]);
            let held = cards
                .map(|card| card.rect)
                .reduce(Rect::union)
                .map(|rect| rect.expand(NOTE_PADDING));
            let height = title_height(&comment.text, held.is_none());
            let title = match held {
                Some(held) => Rect::from_min_size(
                    held.min - vec2(0.0, height - 4.0),
                    vec2(held.width(), height),
                ),
                None => {
                    // The tree may have grown over it.
                    let rect = Rect::from_min_size(
                        Pos2::from(comment.at.map(|at| at as f32)),
                        vec2(240.0, height),
                    );
                    let is_covered = self.cards.iter().any(|card| card.rect.intersects(rect));
                    rect.translate(vec2(
                        0.0,
                        if is_covered { self.bounds.bottom() + 16.0 - rect.top() } else { 0.0 },
                    ))
                }
            };
            let rect = title.union(held.unwrap_or(title));
            self.bounds = self.bounds.union(rect);
            self.notes.push(Note {
                id: id.clone(),
                text: comment.text.clone(),
                rect,
                title,
                is_loose: held.is_none(),
            });
        }
    }
}
