//! Where each card stands. Children keep their order, and no two branches overlap, until the
//! designer shifts one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use eframe::egui::{Pos2, Rect, Vec2, vec2};

use super::face::{CardFace, TextMeasurer};
use crate::project::Checked;
use crate::tree::{
    Direction, Field, FileId, Kind, Mode, Node, Origin, ResolvedVariant, Severity, Tree,
};

/// A usual card. In a tree that runs from the top down, all are this wide.
pub const CARD: Vec2 = vec2(172.0, 24.0);
/// The widest parent and the widest leaf of a tree that runs from left to right.
const WIDEST: [f32; 2] = [230.0, 300.0];

pub struct Card {
    pub node: Arc<Node>,
    pub rect: Rect,
    pub parent: Option<usize>,
    /// Its index among its siblings.
    pub place: usize,
    /// Its branch is the cards from its own up to this one.
    pub end: usize,
    /// It is in a draft or a disabled branch.
    pub idle: bool,
    /// Only a variant's cards have one.
    pub origin: Option<Origin>,
    pub face: Arc<CardFace>,
    /// Its share of a weighted selector's draws.
    pub odds: Option<String>,
    pub problem: Option<(Severity, String)>,
}

/// A comment's box.
pub struct Note {
    pub id: String,
    pub text: String,
    pub rect: Rect,
    /// The part that holds its words, and takes clicks.
    pub title: Rect,
    /// It stands round no card, and so can be dragged.
    pub is_loose: bool,
}

const NOTE_LINE: f32 = 18.0;
const NOTE_PADDING: f32 = 10.0;

/// The height of a comment's words. Round cards they have at most three lines.
fn title_height(text: &str, is_loose: bool) -> f32 {
    let lines: usize = text
        .lines()
        .map(|line| line.chars().count().div_ceil(if is_loose { 32 } else { 26 }).max(1))
        .sum();
    lines.clamp(1, if is_loose { 40 } else { 3 }) as f32 * NOTE_LINE + 6.0
}

/// A tree's cards, parents first.
pub struct CardLayout {
    pub cards: Vec<Card>,
    pub notes: Vec<Note>,
    /// The room that comments need before and after a node's branch.
    margins: HashMap<String, [f32; 2]>,
    pub index: HashMap<String, usize>,
    pub bounds: Rect,
    pub direction: Direction,
    pub tree: Arc<Tree>,
    pub checked: Arc<Checked>,
}

/// Where cards get their faces from.
struct Faces<'a> {
    ruler: TextMeasurer,
    earlier: Option<&'a CardLayout>,
}

impl CardLayout {
    /// Cards that have not changed since `earlier` keep their faces.
    pub fn new(
        ctx: &eframe::egui::Context,
        name: &str,
        tree: &Arc<Tree>,
        checked: &Arc<Checked>,
        earlier: Option<&Self>,
    ) -> Self {
        let earlier = earlier.filter(|old| {
            old.direction == tree.layout.direction && old.checked.scripts == checked.scripts
        });
        let faces = Faces { ruler: TextMeasurer::new(ctx), earlier };
        let direction = tree.layout.direction;
        let count = tree.nodes().count();
        let cards = Vec::with_capacity(count);
        let index = HashMap::with_capacity(count);
        let bounds = Rect::NOTHING;
        let mut margins = HashMap::<String, [f32; 2]>::new();
        for comment in tree.layout.comments.values() {
            if let (Some(first), Some(last)) = (comment.nodes.first(), comment.nodes.last()) {
                let title = if direction == Direction::TopDown {
                    0.0
                } else {
                    title_height(&comment.text, false)
                };
                margins.entry(first.clone()).or_default()[0] += NOTE_PADDING + title;
                margins.entry(last.clone()).or_default()[1] += NOTE_PADDING;
            }
        }
        let notes = Vec::new();
        let mut sheet = Self {
            cards,
            notes,
            margins,
            index,
            bounds,
            direction,
            tree: tree.clone(),
            checked: checked.clone(),
        };
        let mut next_lane = 0.0;
        for (number, top) in tree.root.iter().chain(&tree.drafts).enumerate() {
            let first = sheet.cards.len();
            let is_draft = number > 0 || tree.root.is_none();
            let pinned = tree.layout.offsets.get(&top.id).filter(|_| is_draft);
            let mut lane = next_lane;
            sheet.place(top, None, (0, 0.0), is_draft, &mut lane, &faces);
            // The root stays where it is as the tree grows, so drafts keep their places beside it.
            let wanted = pinned
                .map(|[x, y]| Pos2::new(*x as f32, *y as f32))
                .or((!is_draft).then_some(Pos2::ZERO));
            let shift = wanted.map_or(Vec2::ZERO, |wanted| wanted - sheet.cards[first].rect.min);
            sheet.apply_offsets(first, shift);
            if pinned.is_none() {
                next_lane = lane + sheet.across(shift.to_pos2()) + 20.0;
            }
        }
        sheet.place_notes();
        let mut owners = HashMap::new();
        for (index, card) in sheet.cards.iter().enumerate() {
            owners.extend(card.node.services.iter().map(|service| (service.id.clone(), index)));
        }
        for problem in checked.with_inherited().filter(|problem| problem.file.name == name) {
            let card_of = |(id, _): &(String, String)| sheet.index.get(id).or(owners.get(id));
            if let Some(index) = problem.node.as_ref().and_then(card_of) {
                let (severity, words) =
                    sheet.cards[*index].problem.get_or_insert((problem.severity, String::new()));
                *severity = problem.severity.min(*severity);
                *words = format!("{words}\n{}", problem.message);
            }
        }
        let broken: HashSet<&FileId> = checked.errors().map(|problem| &problem.file).collect();
        for card in sheet
            .cards
            .iter_mut()
            .filter(|card| card.problem.is_none() && !broken.is_empty() && !card.idle)
        {
            let used = [FileId::tree(&card.node.tree), FileId::script(&card.node.script)];
            let file = used.iter().find(|file| broken.contains(file));
            card.problem = file.map(|file| {
                (Severity::Error, format!("The {} {} has errors.", file.kind.word(), file.name))
            });
        }
        sheet
    }

    /// A card counts as overridden if one of its services is.
    pub fn mark_origins(&mut self, resolved: &ResolvedVariant) {
        for card in &mut self.cards {
            let origin = resolved.origin(&card.node.id);
            let is_changed =
                |service: &Arc<Node>| resolved.origin(&service.id) != Origin::Inherited;
            let has_changed_service =
                origin == Origin::Inherited && card.node.services.iter().any(is_changed);
            card.origin = Some(if has_changed_service { Origin::Overridden } else { origin });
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

    fn face(&self, node: &Arc<Node>, parent: Option<usize>, faces: &Faces) -> Arc<CardFace> {
        let parent_of = |sheet: &'_ Self, parent: Option<usize>| {
            parent.map(|parent| (sheet.cards[parent].node.kind, sheet.cards[parent].node.mode))
        };
        let kept = faces.earlier.and_then(|old| {
            let card = &old.cards[*old.index.get(&node.id)?];
            let is_same = Arc::ptr_eq(&card.node, node)
                && parent_of(old, card.parent) == parent_of(self, parent)
                && old.is_folded(node) == self.is_folded(node);
            is_same.then(|| card.face.clone())
        });
        let widest = if self.direction == Direction::TopDown {
            CARD.x
        } else {
            WIDEST[usize::from(node.children.is_empty())]
        };
        let parent = parent.map(|parent| &*self.cards[parent].node);
        kept.unwrap_or_else(|| {
            CardFace::new(node, parent, &self.checked, self.is_folded(node), widest, &faces.ruler)
                .into()
        })
    }

    fn is_folded(&self, node: &Node) -> bool {
        !node.children.is_empty() && self.tree.layout.folded.contains(&node.id)
    }

    /// A point's position along a row of siblings.
    pub fn across(&self, point: Pos2) -> f32 {
        if self.direction == Direction::TopDown { point.x } else { point.y }
    }

    /// The way from a parent towards its children.
    pub fn onward(&self) -> Vec2 {
        if self.direction == Direction::TopDown { Vec2::Y } else { Vec2::X }
    }

    /// Where a wire leaves a card that stands at `rect`, and where one arrives.
    pub fn sockets(&self, rect: Rect) -> (Pos2, Pos2) {
        let reach = self.onward() * rect.size() / 2.0;
        (rect.center() + reach, rect.center() - reach)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.cards[parent].end;
        std::iter::successors(Some(parent + 1).filter(|first| *first < end), move |child| {
            Some(self.cards[*child].end).filter(|next| *next < end)
        })
    }

    /// Each leaf takes the next lane, and a parent stands midway between its first and last child. Returns
    /// where its middle is along the lanes.
    fn place(
        &mut self,
        node: &Arc<Node>,
        parent: Option<usize>,
        (place, depth): (usize, f32),
        idle: bool,
        lane: &mut f32,
        faces: &Faces,
    ) -> f32 {
        let face = self.face(node, parent, faces);
        let index = self.cards.len();
        let idle = idle || node.disabled;
        let folded = self.is_folded(node);
        self.index.insert(node.id.clone(), index);
        self.cards.push(Card {
            node: node.clone(),
            rect: Rect::ZERO,
            parent,
            place,
            end: 0,
            idle,
            origin: None,
            face: face.clone(),
            odds: None,
            problem: None,
        });

        let top_down = self.direction == Direction::TopDown;
        let size = if top_down { vec2(CARD.x, face.size.y) } else { face.size };
        // A utility selector's wires carry bars.
        let gap = if node.reads(Field::Score) {
            76.0
        } else if node.reads(Field::Weight) {
            52.0
        } else {
            32.0
        };
        let next_depth = depth + if top_down { size.y + 52.0 } else { size.x + gap };
        let [before, after] = self.margins.get(&node.id).copied().unwrap_or_default();
        *lane += before;
        let mut span = None;
        let start = *lane;
        let mut odds = odds(node).into_iter();
        for (place, child) in node.children.iter().enumerate().filter(|_| !folded) {
            let child_index = self.cards.len();
            let across = self.place(child, Some(index), (place, next_depth), idle, lane, faces);
            self.cards[child_index].odds = odds.next();
            span = Some((span.map_or(across, |(first, _)| first), across));
        }
        let (breadth, between) = if top_down { (size.x, 14.0) } else { (size.y, 5.0) };
        let across = span.map_or(start, |(first, last)| start.max((first + last - breadth) / 2.0));
        *lane = lane.max(across + breadth + between) + after;
        let corner = if top_down { Pos2::new(across, depth) } else { Pos2::new(depth, across) };
        self.cards[index].rect = Rect::from_min_size(corner, size);
        self.cards[index].end = self.cards.len();
        across + breadth / 2.0
    }

    fn apply_offsets(&mut self, index: usize, mut shift: Vec2) {
        let card = &mut self.cards[index];
        if let Some([x, y]) =
            self.tree.layout.offsets.get(&card.node.id).filter(|_| card.parent.is_some())
        {
            shift += vec2(*x as f32, *y as f32);
        }
        card.rect = card.rect.translate(shift);
        self.bounds = self.bounds.union(card.rect);
        for child in self.children(index).collect::<Vec<_>>() {
            self.apply_offsets(child, shift);
        }
    }
}

/// Each child's odds in the first draw; if an expression decides them, its weight instead.
fn odds(node: &Node) -> Vec<String> {
    if node.kind != Kind::Selector || node.mode != Some(Mode::Weighted) {
        return Vec::new();
    }
    let weight = |child: &Arc<Node>| match &child.weight {
        _ if child.disabled => Some(0.0),
        None => Some(1.0),
        Some(weight) => weight.as_number().map(|weight| weight.max(0.0)),
    };
    let total: Option<f64> = node.children.iter().map(weight).sum();
    let share = |child| match (weight(child), total) {
        (Some(weight), Some(total)) => {
            format!("{:.0}%", 100.0 * weight / total.max(f64::MIN_POSITIVE))
        }
        (Some(weight), None) => format!("×{weight}"),
        (None, _) => "×?".to_owned(),
    };
    node.children.iter().map(share).collect()
}
