//! Above the canvas: a merge's conflicts, and what has changed since the last commit.

use std::sync::Arc;

use eframe::egui::{self, Color32, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, colors};
use crate::editor::widgets::link;
use crate::editor::widgets::{banner, icon_button};
use crate::editor::workspace::Workspace;
use crate::merge::{ChangeKind, Difference, diff, last_committed};
use crate::tree::{Edit, Side, Tree};

const MOST_LINES: usize = 200;
const LIST_HEIGHT: f32 = 110.0;

/// One tree against its last commit.
#[derive(Default)]
pub struct Comparison {
    name: String,
    job: Job<Result<Tree, String>>,
    committed: Option<Result<Arc<Tree>, String>>,
    /// The tree that `changes` are of, or are being worked out for.
    compared: Option<Arc<Tree>>,
    comparing: Job<Vec<Difference>>,
    changes: Option<Vec<Difference>>,
    was_focused: bool,
}

impl Comparison {
    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        !self.job.is_running() && !self.comparing.is_running()
    }

    pub fn changes(&self, tree: &str) -> &[Difference] {
        self.changes.as_deref().filter(|_| self.name == tree).unwrap_or_default()
    }

    pub fn catch_up(&mut self) {
        if let Some(committed) = self.job.take() {
            self.committed = Some(committed.map(Arc::new));
            self.compared = None;
        }
        self.changes = self.comparing.take().or(self.changes.take());
    }

    fn follow(&mut self, ctx: &egui::Context, name: &str, workspace: &Workspace, tree: &Arc<Tree>) {
        if self.name != name {
            *self = Self { name: name.to_owned(), ..Self::default() };
        }
        // A commit is made in another window.
        let is_focused = ctx.input(|input| input.focused);
        let is_back = !std::mem::replace(&mut self.was_focused, is_focused) && is_focused;
        if !self.job.is_running() && (is_back || self.committed.is_none()) {
            let project = workspace.edited();
            let name = name.to_owned();
            self.job = Job::start(ctx, move || last_committed(&project, &name));
        }
        if let Some(Ok(old)) = self.committed.clone()
            && !self.comparing.is_running()
            && self.compared.as_ref().is_none_or(|compared| !Arc::ptr_eq(compared, tree))
        {
            let new = self.compared.insert(tree.clone()).clone();
            self.comparing = Job::start(ctx, move || diff(&old, &new));
        }
    }
}

pub fn color_of(colors: &Colors, kind: ChangeKind) -> Color32 {
    match kind {
        ChangeKind::Added => colors.success,
        ChangeKind::Removed => colors.failure,
        ChangeKind::Moved | ChangeKind::Reordered => colors.decorator,
        ChangeKind::Changed => colors.selection,
    }
}

pub fn show(
    ui: &mut Ui,
    studio: &Studio,
    name: &str,
    tree: &Arc<Tree>,
    shown: &mut Option<Comparison>,
) {
    conflict(ui, studio, name, tree);
    let Some(mut comparison) = shown.take() else { return };
    comparison.follow(ui.ctx(), name, &studio.workspace, tree);
    let mut stays = true;
    banner(ui, colors(ui).selection, |ui| {
        stays = !icon_button(ui, icon::X, "Stop comparing").clicked();
        ui.label(match (&comparison.committed, comparison.changes.as_ref().map(Vec::len)) {
            (Some(Err(cause)), _) => format!("There is nothing to compare with: {cause}"),
            (_, None) => "Asking git…".to_owned(),
            (_, Some(0)) => "No changes since the last commit.".to_owned(),
            (_, Some(1)) => "1 change since the last commit:".to_owned(),
            (_, Some(count)) => format!("{count} changes since the last commit:"),
        });
    });
    egui::ScrollArea::vertical()
        .id_salt("changes")
        .max_height(LIST_HEIGHT)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for change in comparison.changes(name).iter().take(MOST_LINES) {
                if link(
                    ui,
                    RichText::new(change.to_string()).color(color_of(colors(ui), change.kind)),
                )
                .clicked()
                    && let Some(id) = change.nodes.first()
                {
                    studio.request(Request::reveal_node(name, id));
                }
            }
        });
    *shown = stays.then_some(comparison);
}

/// Shows the selected node's conflict, or else the tree's first.
fn conflict(ui: &mut Ui, studio: &Studio, name: &str, tree: &Tree) {
    let selected = studio.selection().last().map(String::as_str);
    let index = tree.conflicts.iter().position(|conflict| conflict.node() == selected).unwrap_or(0);
    let Some(conflict) = tree.conflicts.get(index) else { return };
    let node = conflict.node().and_then(|id| tree.node(id));
    let title = node.map_or("This tree".to_owned(), |node| format!("“{}”", studio.title_of(node)));
    banner(ui, colors(ui).failure, |ui| {
        ui.vertical(|ui| {
            if link(
                ui,
                format!(
                    "Merge conflict {} of {}. {title}: {}.",
                    index + 1,
                    tree.conflicts.len(),
                    conflict.words(tree)
                ),
            )
            .clicked()
                && let Some(node) = node
            {
                studio.request(Request::reveal_node(name, &node.id));
            }
            ui.horizontal(|ui| {
                for (words, side) in [("Keep ours", Side::Ours), ("Take theirs", Side::Theirs)] {
                    if ui.button(words).clicked() {
                        studio.request(Request::EditTree(vec![Edit::Settle { index, side }], None));
                    }
                }
            });
        });
    });
}
