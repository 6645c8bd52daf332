//! What lies under a point of the canvas, and where a node that is dropped there goes.

use std::ops::Range;

use eframe::egui::{Pos2, Rect, Stroke};

use super::super::layout::{CARD, Card, CardLayout, Flow};
use super::super::wire::{DETAILED, READABLE, wire};
use crate::editor::gestures::{has_room, last_under};
use crate::editor::widgets::Camera;
use crate::tree::Spot;

/// Screen points within which a socket or a wire is hit.
const REACH: f32 = 9.0;

#[derive(Clone, Copy, PartialEq)]
pub enum CanvasHit {
    Card(usize),
    /// Where a card's wires to its children leave.
    Out(usize),
    /// Where the wire from its parent arrives.
    In(usize),
    /// A comment's words.
    Note(usize),
    Nothing,
}

/// A laid-out tree as the camera shows it. `except` is always a branch that is being dragged.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub sheet: &'a CardLayout,
    pub camera: Camera,
}

impl View<'_> {
    pub fn hit(&self, point: Pos2, except: &Range<usize>) -> CanvasHit {
        let has_sockets = self.camera.zoom >= DETAILED && self.sheet.flow != Flow::List;
        let reach = if has_sockets { REACH / self.camera.zoom.min(1.0) } else { 0.0 };
        let cards =
            self.sheet.cards.iter().enumerate().rev().filter(|(index, _)| !except.contains(index));
        let mut hits = cards
            .filter(|(_, card)| card.rect.expand(reach).contains(point))
            .filter_map(|(index, card)| {
                let (out, into) = self.sheet.sockets(card.rect);
                match () {
                    () if !card.is_own() => card
                        .rect
                        .contains(point)
                        .then(|| CanvasHit::Card(self.sheet.own_card(index))),
                    () if self.sheet.has_outlet(index) && out.distance(point) < reach => {
                        Some(CanvasHit::Out(index))
                    }
                    () if !card.is_stacked && into.distance(point) < reach => {
                        Some(CanvasHit::In(index))
                    }
                    () => card.rect.contains(point).then_some(CanvasHit::Card(index)),
                }
            });
        let note = || {
            self.sheet
                .notes
                .iter()
                .rposition(|note| note.title.contains(point))
                .map(CanvasHit::Note)
        };
        hits.next().or_else(note).unwrap_or(CanvasHit::Nothing)
    }

    /// As it is drawn, where [`card_at`](Self::card_at) gives the subtree node for a card of its subtree.
    pub fn drawn_card_at(&self, point: Pos2) -> Option<usize> {
        self.sheet.cards.iter().rposition(|card| card.rect.contains(point))
    }

    pub fn fold_button_at(&self, point: Pos2) -> Option<usize> {
        let is_hit = |index: &usize| {
            self.sheet.fold_button(*index).is_some_and(|button| button.contains(point))
        };
        (0..self.sheet.cards.len()).find(is_hit).filter(|_| self.camera.zoom >= READABLE)
    }

    pub fn card_at(&self, point: Pos2, except: &Range<usize>) -> Option<usize> {
        match self.hit(point, except) {
            CanvasHit::Card(index) | CanvasHit::Out(index) | CanvasHit::In(index) => Some(index),
            CanvasHit::Note(_) | CanvasHit::Nothing => None,
        }
    }

    /// The child whose wire passes by `point`.
    pub fn wire_at(&self, point: Pos2, except: &Range<usize>) -> Option<usize> {
        let distance = |child: usize| {
            let has_wire =
                |card: &&Card| card.is_own() && !card.is_stacked && self.sheet.flow != Flow::List;
            let card = Some(&self.sheet.cards[child]).filter(has_wire)?;
            let from = self.sheet.sockets(self.sheet.cards[card.parent?].rect).0;
            let to = self.sheet.sockets(card.rect).1;
            let curve = Rect::from_two_pos(from, to)
                .expand(REACH)
                .contains(point)
                .then(|| wire(from, to, self.sheet.onward(), Stroke::NONE))?;
            let nearest = (0..=40)
                .map(|step| curve.sample(step as f32 / 40.0).distance(point))
                .fold(f32::INFINITY, f32::min);
            (nearest < REACH).then_some((child, nearest))
        };
        (0..self.sheet.cards.len())
            .filter(|child| !except.contains(child))
            .filter_map(distance)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(child, _)| child)
    }

    /// The spot among a card's children that is level with `point`.
    pub fn spot_under(&self, parent: usize, point: Pos2) -> Spot {
        let sheet = self.sheet;
        let later = sheet
            .children(parent)
            .find(|child| sheet.across(sheet.cards[*child].rect.center()) > sheet.across(point));
        later.map_or(last_under(&sheet.cards[parent].node), |child| Spot::Child {
            parent: sheet.cards[parent].node.id.clone(),
            index: sheet.cards[child].place,
        })
    }

    /// Where something dropped on a card goes: under it, or beside it if it has no room.
    pub fn spot_on(&self, index: usize, point: Pos2) -> Option<Spot> {
        let cards = &self.sheet.cards;
        if has_room(&cards[index].node) {
            Some(last_under(&cards[index].node))
        } else {
            Some(self.spot_under(cards[self.sheet.top_of_stack(index)].parent?, point))
        }
    }

    pub fn draft_at(&self, point: Pos2) -> Spot {
        match self.sheet.tree.root {
            Some(_) => {
                Spot::Draft([(point.x - CARD.x / 2.0) as i32, (point.y - CARD.y / 2.0) as i32])
            }
            None => Spot::Root,
        }
    }
}
