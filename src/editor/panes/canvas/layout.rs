//! The cards of a tree: which of its nodes have one, and what each says.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use eframe::egui::{self, Pos2, Rect, Vec2, vec2};

use super::arrangement::list_indent;
use super::face::{CardFace, FaceForm, ROW_HEIGHT, TextMeasurer};
use super::presentation::Presentation;
use crate::editor::workspace::Workspace;
use crate::explore::{NodePath, TreeUse};
use crate::project::Checked;
use crate::tree::{
    Arity, Direction, FileId, Kind, Mode, Node, Origin, ResolvedVariant, Severity, Tree,
};

/// A usual card. In a tree that runs from the top down, all are this wide.
pub const CARD: Vec2 = vec2(172.0, 24.0);
/// The widest parent and the widest leaf of a tree that runs from left to right.
const WIDEST: [f32; 2] = [230.0, 300.0];

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Across,
    Down,
    List,
}

pub struct Card {
    pub node: Arc<Node>,
    /// Its tree, as an index into [`CardLayout::uses`].
    pub usage: usize,
    pub rect: Rect,
    pub parent: Option<usize>,
    /// Its index among its siblings.
    pub place: usize,
    /// How many wires lie between it and its root.
    pub level: usize,
    /// Its branch is the cards from its own up to this one.
    pub end: usize,
    /// It stands right below its parent, which is a decorator, with no wire between them.
    pub is_stacked: bool,
    /// It is in a draft or a disabled branch.
    pub idle: bool,
    /// Only a variant's cards have one.
    pub origin: Option<Origin>,
    pub face: Arc<CardFace>,
    /// Its share of a weighted selector's draws.
    pub odds: Option<String>,
    pub problem: Option<(Severity, String)>,
}

impl Card {
    /// It belongs to the tree in view, and not to a subtree that is open in place.
    pub fn is_own(&self) -> bool {
        self.usage == 0
    }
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

/// A tree's cards, parents first.
pub struct CardLayout {
    pub cards: Vec<Card>,
    pub notes: Vec<Note>,
    /// The tree's own cards, by their nodes' ids.
    pub index: HashMap<String, usize>,
    /// The tree in view, and then each subtree that is open in place.
    pub uses: Vec<TreeUse>,
    subtree_cards: HashMap<NodePath, usize>,
    pub bounds: Rect,
    pub flow: Flow,
    pub presentation: Presentation,
    pub tree: Arc<Tree>,
    pub checked: Arc<Checked>,
}

/// Where cards get their faces and their subtrees from.
struct Sources<'a> {
    ruler: TextMeasurer,
    earlier: Option<&'a CardLayout>,
    workspace: &'a Workspace,
}

impl CardLayout {
    /// Cards that have not changed since `earlier` keep their faces.
    pub fn new(
        ctx: &egui::Context,
        workspace: &Workspace,
        (name, tree): (&str, &Arc<Tree>),
        presentation: Presentation,
        earlier: Option<&Self>,
    ) -> Self {
        let checked = &workspace.checked;
        let earlier = earlier.filter(|old| {
            old.presentation.font_count == presentation.font_count
                && old.checked.scripts == checked.scripts
        });
        let sources = Sources { ruler: TextMeasurer::new(ctx), earlier, workspace };
        let flow = match tree.layout.direction {
            _ if presentation.list_width.is_some() => Flow::List,
            Direction::TopDown => Flow::Down,
            Direction::LeftToRight => Flow::Across,
        };
        let count = earlier.map_or(0, |old| old.cards.len());
        let mut sheet = Self {
            cards: Vec::with_capacity(count),
            notes: Vec::new(),
            index: HashMap::with_capacity(count),
            uses: vec![TreeUse::root(name)],
            subtree_cards: HashMap::new(),
            bounds: Rect::NOTHING,
            flow,
            presentation,
            tree: tree.clone(),
            checked: checked.clone(),
        };
        for top in tree.root.iter().chain(&tree.drafts) {
            sheet.add_branch(top, None, 0, &sources);
        }
        sheet.arrange();
        sheet.mark_problems(name, checked);
        sheet
    }

    /// Returns the index of the node's card.
    fn add_branch(
        &mut self,
        node: &Arc<Node>,
        parent: Option<usize>,
        usage: usize,
        sources: &Sources,
    ) -> usize {
        let index = self.cards.len();
        let above = parent.map(|parent| &self.cards[parent]);
        let is_stacked = self.flow != Flow::List
            && above.is_some_and(|above| {
                above.node.kind.arity() == Arity::One && above.node.children.len() == 1
            });
        let level = above.map_or(0, |above| above.level + usize::from(!is_stacked));
        let is_draft = index > 0 || self.tree.root.is_none();
        let idle = node.disabled || above.map_or(is_draft, |above| above.idle);
        let shown =
            Vec::from_iter(node.children.iter().map(|child| self.shows(usage, node, child)));
        let hidden = node.children.iter().zip(&shown).filter(|(_, is_shown)| !**is_shown);
        let form = FaceForm {
            hidden: hidden.map(|(child, _)| child.walk().count()).sum(),
            widest: self.widest(usage, node, level),
        };
        let face = self.face(node, parent, usage, form, sources);
        if usage == 0 {
            self.index.insert(node.id.clone(), index);
        } else {
            self.subtree_cards.insert(self.uses[usage].node(&node.id), index);
        }
        self.cards.push(Card {
            node: node.clone(),
            usage,
            rect: Rect::ZERO,
            parent,
            place: 0,
            level,
            end: 0,
            is_stacked,
            idle,
            origin: None,
            face,
            odds: None,
            problem: None,
        });
        let mut odds = odds(node).into_iter();
        for (place, child) in node.children.iter().enumerate() {
            let odds = odds.next();
            if shown[place] {
                let child = self.add_branch(child, Some(index), usage, sources);
                self.cards[child].place = place;
                self.cards[child].odds = odds;
            }
        }
        if let Some(root) = self.open_subtree(index, sources.workspace) {
            let mut callers = self.uses[usage].callers.clone();
            callers.push((self.uses[usage].tree.clone(), node.id.clone()));
            self.uses.push(TreeUse { callers, tree: node.tree.clone() });
            self.add_branch(&root, Some(index), self.uses.len() - 1, sources);
        }
        self.cards[index].end = self.cards.len();
        index
    }

    fn shows(&self, usage: usize, parent: &Node, child: &Node) -> bool {
        let Some(followed) = &self.presentation.followed else {
            return usage > 0 || !self.tree.layout.folded.contains(&parent.id);
        };
        let used = &self.uses[usage];
        let parent = used.node(&parent.id);
        followed.holds(&used.node(&child.id))
            || followed.selected.iter().take(2).any(|selected| *selected == parent)
            || (followed.holds(&parent) && !followed.hides_idle)
    }

    /// The root of the card's subtree, if that is open in place.
    fn open_subtree(&self, index: usize, workspace: &Workspace) -> Option<Arc<Node>> {
        let node = Some(&self.cards[index].node).filter(|node| node.kind == Kind::Subtree)?;
        let path = self.path(index);
        let Presentation { opened, followed, .. } = &self.presentation;
        let is_running = followed.as_ref().is_some_and(|followed| followed.running.contains(&path));
        let root = workspace.tree(&node.tree)?.root.clone();
        root.filter(|_| is_running || opened.contains(&path))
    }

    /// None for a card that is one row.
    fn widest(&self, usage: usize, node: &Node, level: usize) -> Option<f32> {
        let Presentation { list_width, is_outline, followed, .. } = &self.presentation;
        match list_width {
            None if self.flow == Flow::Down => Some(CARD.x),
            None => Some(WIDEST[usize::from(node.children.is_empty())]),
            Some(width) => {
                let path = self.uses[usage].node(&node.id);
                let followed = followed.as_ref().filter(|_| !is_outline)?;
                followed.holds(&path).then(|| width - list_indent(level, *width))
            }
        }
    }

    fn face(
        &self,
        node: &Arc<Node>,
        parent: Option<usize>,
        usage: usize,
        form: FaceForm,
        sources: &Sources,
    ) -> Arc<CardFace> {
        let parent_of = |sheet: &'_ Self, parent: Option<usize>| {
            parent.map(|parent| (sheet.cards[parent].node.kind, sheet.cards[parent].node.mode))
        };
        let kept = sources.earlier.filter(|_| usage == 0).and_then(|old| {
            let card = &old.cards[*old.index.get(&node.id)?];
            let is_same = Arc::ptr_eq(&card.node, node)
                && parent_of(old, card.parent) == parent_of(self, parent)
                && card.face.form == form;
            is_same.then(|| card.face.clone())
        });
        let parent = parent.map(|parent| &*self.cards[parent].node);
        kept.unwrap_or_else(|| {
            CardFace::new(node, parent, &self.checked, form, &sources.ruler).into()
        })
    }

    fn mark_problems(&mut self, name: &str, checked: &Checked) {
        let mut owners = HashMap::new();
        for (index, card) in self.cards.iter().enumerate().filter(|(_, card)| card.is_own()) {
            owners.extend(card.node.services.iter().map(|service| (service.id.clone(), index)));
        }
        for problem in checked.with_inherited().filter(|problem| problem.file.name == name) {
            let card_of = |(id, _): &(String, String)| self.index.get(id).or(owners.get(id));
            if let Some(index) = problem.node.as_ref().and_then(card_of) {
                let (severity, words) =
                    self.cards[*index].problem.get_or_insert((problem.severity, String::new()));
                *severity = problem.severity.min(*severity);
                *words = format!("{words}\n{}", problem.message);
            }
        }
        let broken: HashSet<&FileId> = checked.errors().map(|problem| &problem.file).collect();
        for card in self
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
    }

    /// A card counts as overridden if one of its services is.
    pub fn mark_origins(&mut self, resolved: &ResolvedVariant) {
        for card in self.cards.iter_mut().filter(|card| card.is_own()) {
            let origin = resolved.origin(&card.node.id);
            let is_changed =
                |service: &Arc<Node>| resolved.origin(&service.id) != Origin::Inherited;
            let has_changed_service =
                origin == Origin::Inherited && card.node.services.iter().any(is_changed);
            card.origin = Some(if has_changed_service { Origin::Overridden } else { origin });
        }
    }

    /// The card's node, as seen from the tree in view.
    pub fn path(&self, index: usize) -> NodePath {
        let card = &self.cards[index];
        self.uses[card.usage].node(&card.node.id)
    }

    pub fn find(&self, path @ (used, id): &NodePath) -> Option<usize> {
        if *used == self.uses[0] { self.index.get(id) } else { self.subtree_cards.get(path) }
            .copied()
    }

    /// The card itself, or for one of a subtree, the card in the tree in view that leads to it.
    pub fn own_card(&self, index: usize) -> usize {
        let mut above = std::iter::successors(Some(index), |index| self.cards[*index].parent);
        above.find(|index| self.cards[*index].is_own()).unwrap_or(index)
    }

    pub fn top_of_stack(&self, index: usize) -> usize {
        (0..=index).rev().find(|index| !self.cards[*index].is_stacked).unwrap_or(index)
    }

    /// Whether wires to children can leave it.
    pub fn has_outlet(&self, index: usize) -> bool {
        self.flow != Flow::List
            && self.cards[index].node.kind.arity() != Arity::None
            && !self.cards.get(index + 1).is_some_and(|next| next.is_stacked)
    }

    /// Where a click opens or shuts a subtree, or a branch of the outline.
    pub fn fold_button(&self, index: usize) -> Option<Rect> {
        let Card { node, rect, .. } = &self.cards[index];
        let is_subtree = node.kind == Kind::Subtree && !node.tree.is_empty();
        let is_branch = self.presentation.followed.is_none()
            && self.cards[index].is_own()
            && !node.children.is_empty();
        let middle = match self.flow {
            Flow::List if is_subtree || is_branch => rect.min + vec2(4.0, ROW_HEIGHT / 2.0),
            _ if is_subtree => self.sockets(*rect).0,
            _ => return None,
        };
        Some(Rect::from_center_size(middle, Vec2::splat(16.0)))
    }

    /// A point's position along a row of siblings.
    pub fn across(&self, point: Pos2) -> f32 {
        if self.flow == Flow::Down { point.x } else { point.y }
    }

    /// The way from a parent towards its children.
    pub fn onward(&self) -> Vec2 {
        if self.flow == Flow::Down { Vec2::Y } else { Vec2::X }
    }

    /// Where a wire leaves a card that stands at `rect`, and where one arrives.
    pub fn sockets(&self, rect: Rect) -> (Pos2, Pos2) {
        if self.flow == Flow::List {
            return (rect.left_bottom() + vec2(4.0, 0.0), rect.min + vec2(0.0, ROW_HEIGHT / 2.0));
        }
        let reach = self.onward() * rect.size() / 2.0;
        (rect.center() + reach, rect.center() - reach)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.cards[parent].end;
        std::iter::successors(Some(parent + 1).filter(|first| *first < end), move |child| {
            Some(self.cards[*child].end).filter(|next| *next < end)
        })
    }

    /// The card that an arrow key leads to: the parent, the first child, or the next one beside it.
    pub fn neighbour(&self, from: usize, way: Vec2) -> Option<usize> {
        let card = &self.cards[from];
        let is_own = |other: &usize| self.cards[*other].is_own();
        let is_beside = |other: &usize| {
            let own = &self.cards[*other];
            own.is_own()
                && match self.flow {
                    Flow::List => true,
                    Flow::Across => own.level == card.level,
                    Flow::Down => own.level == card.level && !own.is_stacked,
                }
        };
        match way.dot(self.onward()) {
            1.0 => self.children(from).next().filter(is_own),
            -1.0 => card.parent,
            _ if way.x + way.y > 0.0 => (from + 1..self.cards.len()).find(is_beside),
            _ => (0..from).rev().find(is_beside),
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
