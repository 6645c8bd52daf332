//! A state machine as boxes and arrows. A drag from a box's dot to another box adds a transition.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use eframe::egui::epaint::QuadraticBezierShape;
use eframe::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2,
    vec2,
};
use egui_phosphor::regular as icon;

use super::DetailSubject;
use crate::editor::command::Menu;
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, announce, labelled, one_line};
use crate::project::words::transition_words;
use crate::tree::{Edit, Layout, Node, On, Outcome, Transition};

const BOX: Vec2 = vec2(104.0, 26.0);

/// What a box stands for. A state goes by its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
enum Stop {
    State(usize),
    Any,
    End { succeeds: bool },
}

#[derive(Default)]
pub struct StatesView {
    camera: Camera,
    machine: String,
}

struct Diagram<'a> {
    subject: &'a DetailSubject<'a>,
    camera: Camera,
    boxes: BTreeMap<Stop, Rect>,
}

/// The states stand round an ellipse, clockwise from the left, unless they have been dragged. The machine's ends
/// stand to the right of them, and "any state" to the left.
fn lay_out(machine: &Node, layout: &Layout) -> BTreeMap<Stop, Rect> {
    let count = machine.children.len() as f32;
    let radii = vec2(240.0, 82.0) * vec2((count / 7.0).max(1.0), (count / 5.0).max(1.0));
    let states = machine.children.iter().enumerate().map(|(place, state)| {
        let usual = (Vec2::angled(PI + TAU * place as f32 / count) * radii).to_pos2();
        (
            Stop::State(place),
            layout.boxes.get(&state.id).map_or(usual, |at| Pos2::from(at.map(|side| side as f32))),
        )
    });
    let corner = radii + vec2(72.0, 24.0);
    let others = [
        (Stop::Any, pos2(-corner.x, corner.y)),
        (Stop::End { succeeds: true }, pos2(corner.x, -corner.y)),
        (Stop::End { succeeds: false }, corner.to_pos2()),
    ];
    states.chain(others).map(|(stop, at)| (stop, Rect::from_center_size(at, BOX))).collect()
}

impl StatesView {
    pub(super) fn show(&mut self, ui: &mut Ui, subject: &DetailSubject) {
        self.camera.fitting |=
            std::mem::replace(&mut self.machine, subject.node.id.clone()) != subject.node.id;
        let response = ui.interact(
            ui.available_rect_before_wrap(),
            ui.id().with("diagram"),
            Sense::CLICK | Sense::DRAG,
        );
        let boxes = lay_out(subject.node, &subject.tree.layout);
        let whole =
            boxes.values().copied().fold(Rect::NOTHING, Rect::union).expand2(vec2(10.0, 16.0));
        if ui.ctx().dragged_id().is_none_or(|id| id == response.id) {
            self.camera.update(ui, &response, whole, 1.25, (0.05..=2.0).into());
        }
        if response.double_clicked() {
            self.camera.fitting = true;
        }
        let diagram = Diagram { subject, camera: self.camera, boxes };
        let painter = ui.painter_at(response.rect);
        painter.rect_filled(response.rect, 4, colors(ui).canvas);
        let labels = diagram.paint_arrows(ui, &painter);
        for stop in diagram.boxes.keys() {
            diagram.show_box(ui, &painter, *stop);
        }
        for label in labels {
            diagram.show_label(ui, &painter, label);
        }
        let corner = Rect::from_min_size(response.rect.min + vec2(4.0, 4.0), vec2(90.0, 20.0));
        if labelled(ui.put(corner, egui::Button::new((icon::PLUS, "Add a state"))), "Add a state")
            .clicked()
        {
            subject.add(subject.node, "State", Node::default());
        }
    }
}

/// Where the words of an arrow go, the box that it leaves, and the words.
type Label = (Pos2, Stop, String);

impl Diagram<'_> {
    fn rect(&self, stop: Stop) -> Rect {
        self.camera.rect_to_screen(self.boxes[&stop])
    }

    /// The node that holds the transitions which leave this box.
    fn owner(&self, stop: Stop) -> Option<&Node> {
        match stop {
            Stop::State(place) => Some(&self.subject.node.children[place]),
            Stop::Any => Some(self.subject.node),
            Stop::End { .. } => None,
        }
    }

    /// Transitions between the same two boxes share an arrow.
    fn paint_arrows(&self, ui: &Ui, painter: &Painter) -> Vec<Label> {
        let machine = self.subject.node;
        let places: BTreeMap<&String, Stop> =
            machine.children.iter().map(|state| &state.id).zip((0..).map(Stop::State)).collect();
        let mut arrows = BTreeMap::<_, Vec<String>>::new();
        for (state, way) in machine.machine_transitions() {
            let to = way
                .end
                .map(|end| Stop::End { succeeds: end == Outcome::Success })
                .or(places.get(&way.to).copied());
            if let Some(to) = to {
                arrows
                    .entry((state.map_or(Stop::Any, |state| places[&state.id]), to))
                    .or_default()
                    .push(transition_words(way));
            }
        }
        let paint = |((from, to), words): (&(Stop, Stop), &Vec<String>)| {
            let start = self.rect(*from);
            let end = self.rect(*to);
            let zoom = self.camera.zoom;
            let points = if from == to {
                [
                    start.center_top() - vec2(18.0, 0.0) * zoom,
                    start.center_top() - vec2(0.0, 44.0) * zoom,
                    start.center_top() + vec2(18.0, 0.0) * zoom,
                ]
            } else {
                // Two that lead opposite ways bend apart.
                let bend = if arrows.contains_key(&(*to, *from)) { 34.0 } else { 0.0 };
                let middle = start.center().lerp(end.center(), 0.5)
                    + (end.center() - start.center()).normalized().rot90() * bend * zoom;
                let edge = |rect: Rect| {
                    rect.expand(2.0)
                        .intersects_ray_from_center((middle - rect.center()).normalized())
                };
                [edge(start), middle, edge(end)]
            };
            let is_live = matches!(from, Stop::State(_))
                && self.owner(*from).is_some_and(|state| self.subject.is_current(state));
            let middle = paint_arrow(
                painter,
                points,
                if is_live { colors(ui).running } else { colors(ui).wire },
            );
            // The words of a loop stand beside it, on the side that faces away from the other states.
            let outward = (self.boxes[from].center().x - 1.0).signum() * f32::from(from == to);
            (middle + vec2(62.0 * outward, -6.0 * outward.abs()) * zoom, *from, words.join("; or "))
        };
        arrows.iter().map(paint).collect()
    }

    fn show_label(&self, ui: &Ui, painter: &Painter, (at, from, words): Label) {
        let colors = colors(ui);
        let size = (11.0 * self.camera.zoom.min(1.1) * 2.0).round() / 2.0;
        let mut job = egui::text::LayoutJob::simple(
            words.clone(),
            FontId::proportional(size),
            colors.text,
            112.0 * self.camera.zoom,
        );
        job.halign = egui::Align::Center;
        job.wrap.max_rows = 3;
        let galley = painter.layout_job(job);
        let rect = Rect::from_center_size(at, galley.size() + vec2(4.0, 0.0));
        painter.rect_filled(rect, 3, colors.canvas.gamma_multiply(0.88));
        painter.galley(rect.center_top(), galley, colors.text);
        let response = ui.interact(
            rect.intersect(self.camera.pane),
            ui.id().with((from, &words)),
            Sense::CLICK,
        );
        if labelled(response, &format!("Transition {words}"))
            .on_hover_text(format!("{words}\nClick to change it in the inspector."))
            .clicked()
            && let Some(owner) = self.owner(from)
        {
            self.subject.select(owner);
        }
    }

    fn show_box(&self, ui: &Ui, painter: &Painter, stop: Stop) {
        let rect = self.rect(stop);
        let colors = colors(ui);
        let zoom = self.camera.zoom;
        let state = self.owner(stop).filter(|_| stop != Stop::Any);
        let (title, ink) = match (stop, state) {
            (_, Some(state)) => (
                self.subject.studio.title_of(state),
                if state.disabled { colors.faint } else { colors.text },
            ),
            (Stop::End { succeeds: true }, _) => ("Ends well".to_owned(), colors.success),
            (Stop::End { succeeds: false }, _) => ("Ends badly".to_owned(), colors.failure),
            _ => ("Any state".to_owned(), colors.faint),
        };
        let border = match state {
            Some(state) if self.subject.is_current(state) => Stroke::new(2.0, colors.running),
            _ => Stroke::new(1.0, colors.edge),
        };
        painter.rect(
            rect,
            if state.is_some() { 5.0 } else { 13.0 } * zoom,
            if state.is_some() { colors.card } else { colors.canvas },
            border,
            StrokeKind::Inside,
        );
        if state.is_some_and(|state| self.subject.is_selected(state)) {
            painter.rect_stroke(
                rect.expand(2.5),
                7.0 * zoom,
                (1.5, colors.selection),
                StrokeKind::Middle,
            );
        }
        let is_first = state.map(|state| &state.id)
            == self.subject.node.enabled_children().next().map(|state| &state.id)
            && state.is_some();
        let galley = one_line(
            painter,
            &if is_first { format!("{} {title}", icon::FLAG) } else { title.clone() },
            12.5 * zoom,
            ink,
            rect.width() - 10.0 * zoom,
        );
        painter.galley(
            Align2::CENTER_CENTER.anchor_size(rect.center(), galley.size()).min,
            galley,
            ink,
        );
        let Some(owner) = self.owner(stop).filter(|_| rect.intersects(self.camera.pane)) else {
            return announce(ui, rect.intersect(self.camera.pane), stop, || format!("Box {title}"));
        };
        let body = labelled(
            ui.interact(
                rect.intersect(self.camera.pane),
                ui.id().with(stop),
                Sense::CLICK | Sense::DRAG,
            ),
            &format!("Box {title}"),
        );
        if state.is_some() {
            body.context_menu(|ui| controls::menu(ui, self.subject.studio, Menu::Node));
        }
        if body.clicked() || body.secondary_clicked() {
            self.subject.select(owner);
        } else if let Some(at) =
            body.interact_pointer_pos().filter(|_| body.dragged() && state.is_some())
        {
            let mut layout = Layout::clone(&self.subject.tree.layout);
            let at = self.camera.to_plane(self.camera.pane.clamp(at));
            layout.boxes.insert(owner.id.clone(), [at.x as i32, at.y as i32]);
            self.subject.studio.request(Request::EditTree(
                vec![Edit::SetLayout(layout)],
                self.subject.studio.gesture(),
            ));
        }
        painter.circle(
            rect.right_center(),
            4.5 * zoom.max(0.7),
            colors.canvas,
            (1.5, colors.composite),
        );
        let dot = ui.interact(
            Rect::from_center_size(rect.right_center(), Vec2::splat(14.0)),
            ui.id().with((stop, "dot")),
            Sense::DRAG,
        );
        let dot = labelled(dot, &format!("Lead from {title}"))
            .on_hover_text("Drag to another box to add a transition.");
        let Some(at) = dot.interact_pointer_pos() else { return };
        paint_arrow(
            painter,
            [rect.right_center(), rect.right_center().lerp(at, 0.5), at],
            colors.selection,
        );
        let under = self.boxes.keys().find(|other| self.rect(**other).contains(at));
        if let Some(to) = under
            && dot.drag_stopped()
            && !dot.rect.contains(at)
        {
            self.connect(stop, owner, *to);
        }
    }

    /// A state's first transition is taken once it succeeds. Any other waits for its test to be given in the inspector.
    fn connect(&self, from: Stop, owner: &Node, to: Stop) {
        let mut way = match to {
            Stop::State(place) => Transition {
                to: self.subject.node.children[place].id.clone(),
                ..Transition::default()
            },
            Stop::End { succeeds } => Transition {
                end: Some(if succeeds { Outcome::Success } else { Outcome::Failure }),
                ..Transition::default()
            },
            Stop::Any => return,
        };
        let mut changed = owner.clone();
        let is_settled = owner.next.iter().any(|way| way.on.is_some() && way.when.is_empty());
        way.on = (from != Stop::Any && !is_settled).then_some(On::Success);
        if from == Stop::Any { &mut changed.from_any } else { &mut changed.next }.push(way);
        self.subject.studio.ask_to_set(changed);
        self.subject.select(owner);
    }
}

/// Returns the arrow's middle.
fn paint_arrow(painter: &Painter, points: [Pos2; 3], color: Color32) -> Pos2 {
    let curve = QuadraticBezierShape::from_points_stroke(
        points,
        false,
        Color32::TRANSPARENT,
        Stroke::new(1.5, color),
    );
    let middle = curve.sample(0.5);
    let back = (points[1] - points[2]).normalized() * 9.0;
    painter.add(curve);
    let head = vec![
        points[2],
        points[2] + back + back.rot90() * 0.45,
        points[2] + back - back.rot90() * 0.45,
    ];
    painter.add(egui::Shape::convex_polygon(head, color, Stroke::NONE));
    middle
}
