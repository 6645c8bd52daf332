//! The view that suits the selected node, or a node above it: a day's hours, scores, states or a dialogue.

mod dialogue;
mod schedule;
mod scores;
mod states;

use eframe::egui::{self, Ui};

use crate::editor::pane::Pane;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::icon_of;
use crate::editor::widgets::{hint, labelled, shortened};
use crate::explore::{NodePath, TreeUse};
use crate::tree::{Field, Kind, Node, Tree};

#[derive(Default)]
pub struct Detail {
    /// The id of the node in view. It stays in view while the selection is changed from this pane.
    subject: Option<String>,
    /// The selected node as it was last seen, and whether this pane has been used since.
    selected: Option<(String, Kind)>,
    is_in_use: bool,
    schedule: schedule::ScheduleView,
    scores: scores::ScoresView,
    states: states::StatesView,
}

/// What each view looks at.
struct DetailSubject<'a> {
    studio: &'a Studio,
    tree: &'a Tree,
    node: &'a Node,
    in_view: TreeUse,
}

impl DetailSubject<'_> {
    fn path(&self, node: &Node) -> NodePath {
        self.in_view.node(&node.id)
    }

    /// Whether the watched agent is in this child now.
    fn is_current(&self, child: &Node) -> bool {
        self.studio.watched().is_some_and(|watched| {
            watched.running.contains(&self.path(child))
                || watched.resting.contains(&self.path(child))
        })
    }

    fn is_selected(&self, child: &Node) -> bool {
        self.studio.selection().last().is_some_and(|id| child.walk().any(|node| node.id == *id))
    }

    fn select(&self, node: &Node) {
        self.studio.request(Request::Select(vec![node.id.clone()]));
        if let Some(tree) = &self.studio.trees.current {
            self.studio.request(Request::FollowSelection(tree.clone()));
        }
        self.studio.ask_to_activate(crate::tree::FileKind::Tree);
    }

    /// Adds a child, which is named after `stem` unless it has words already, and offers to rename it.
    fn add(&self, parent: &Node, stem: &str, child: Node) {
        let is_answer = child.option.is_some();
        let name =
            if is_answer { String::new() } else { format!("{stem} {}", parent.children.len() + 1) };
        let spot = crate::editor::gestures::last_under(parent);
        self.studio.request(Request::AddNodes(
            vec![Node { kind: Kind::Sequence, name, ..child }],
            Some(spot),
        ));
        if !is_answer {
            self.studio.request(Request::Run(crate::editor::command::Command::Rename));
        }
    }
}

fn has_detail_view(node: &Node) -> bool {
    matches!(node.kind, Kind::Schedule | Kind::States | Kind::Choice) || node.reads(Field::Score)
}

fn has_view(studio: &Studio, node: &Node) -> bool {
    has_detail_view(node) || dialogue::lines_param(studio, node).is_some()
}

impl Detail {
    pub fn catch_up(&mut self, studio: &Studio) {
        let selected = studio.node().map(|node| (node.id.clone(), node.kind));
        if self.selected != selected {
            self.selected = selected;
            if !self.is_in_use {
                self.subject = None;
                if studio.node().is_some_and(has_detail_view) && studio.beat.is_none() {
                    studio.request(Request::Offer(Pane::Detail));
                }
            }
        }
        self.is_in_use = false;
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, detail: &mut Detail) {
    let advice = "Select a schedule, a utility selector, states or a dialogue to see it here.";
    let (Some(name), Some(tree)) = (&studio.trees.current, studio.tree()) else {
        return hint(ui, advice);
    };
    let kept =
        detail.subject.as_ref().and_then(|id| tree.node(id)).filter(|node| has_view(studio, node));
    let above = std::iter::successors(studio.node().or(kept), |node| tree.parent(&node.id));
    let mut trail = Vec::from_iter(above.filter(|node| has_view(studio, node)));
    trail.extend(tree.nodes().find(|node| has_view(studio, node)).filter(|_| trail.is_empty()));
    // A line is read best within the dialogue that it belongs to.
    let nearest = trail
        .iter()
        .find(|node| has_detail_view(node))
        .filter(|node| node.kind == Kind::Choice)
        .or(trail.first());
    let Some(mut node) = kept.or(nearest.copied()) else { return hint(ui, advice) };
    ui.horizontal_wrapped(|ui| {
        for step in trail.iter().rev() {
            let title = studio.title_of(step);
            let button =
                egui::Button::selectable(step.id == node.id, (icon_of(step), shortened(&title)));
            if labelled(ui.add(button), &format!("View {title}")).clicked() {
                node = step;
            }
        }
    });
    detail.subject = Some(node.id.clone());
    detail.is_in_use = ui.rect_contains_pointer(ui.max_rect());
    let subject = DetailSubject { studio, tree, node, in_view: studio.use_in_view(name) };
    ui.push_id((name, &node.id), |ui| match node.kind {
        Kind::Schedule => detail.schedule.show(ui, &subject),
        Kind::States => detail.states.show(ui, &subject),
        _ if node.reads(Field::Score) => detail.scores.show(ui, &subject),
        _ => dialogue::show(ui, &subject),
    });
}
