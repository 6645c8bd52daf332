//! The pane that finds words, or a file's uses, across the project.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::form;
use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{focus, hint, labelled, list_row, query_field};
use crate::project::mentions::NameSort;
use crate::project::search::{MOST_HITS, SearchHit};
use crate::tree::FileId;

#[derive(Default)]
pub struct SearchPane {
    /// Its field is to get the keyboard.
    opening: bool,
    query: String,
    /// With one, only the names of that sort are looked for.
    sort: Option<NameSort>,
    /// Shown in place of the query's hits.
    uses_of: Option<FileId>,
    /// The revision of the project that has been searched for what is asked now.
    searched: Option<u64>,
    job: Job<Vec<SearchHit>>,
    hits: Vec<SearchHit>,
}

impl SearchPane {
    pub fn focus(&mut self) {
        self.opening = true;
    }

    pub fn find_uses(&mut self, file: FileId) {
        *self = Self { uses_of: Some(file), ..Self::default() };
    }

    pub fn is_settled(&self) -> bool {
        !self.job.is_running()
    }

    pub fn catch_up(&mut self) {
        if let Some(hits) = self.job.take() {
            self.hits = hits;
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, search: &mut SearchPane) {
    let workspace = &studio.workspace;
    let field = query_field(ui, &mut search.query, "Search the project", f32::INFINITY);
    if std::mem::take(&mut search.opening) {
        focus(ui.ctx(), field.id, 0..search.query.chars().count());
    }
    let before = search.sort;
    let sorts = NameSort::ALL.map(|sort| (Some(sort), sort.plural()));
    let sorts = [&[(None, "Any words")], &sorts[..]].concat();
    labelled(
        ui.horizontal(|ui| form::choice(ui, &mut search.sort, &sorts)).inner,
        "What to search for",
    );
    if field.changed() || search.sort != before {
        search.uses_of = None;
        search.searched = None;
    }
    if search.uses_of.is_none() && search.query.trim().is_empty() {
        return hint(
            ui,
            "Finds words in every tree, script, conversation and scene. Right-click a file to find its uses.",
        );
    }
    if search.is_settled()
        && search.searched.replace(workspace.revision) != Some(workspace.revision)
    {
        let project = workspace.edited();
        let query = search.query.clone();
        let used = search.uses_of.clone();
        let sort = search.sort;
        let checked = workspace.checked.clone();
        search.job = Job::start(ui.ctx(), move || match (used, sort) {
            (Some(file), _) => project.users(&file),
            (None, Some(sort)) => project.mentions(&checked).search(sort, &query),
            (None, None) => project.search(&query),
        });
    }
    let count = format!(
        "{}{}",
        search.hits.len(),
        if search.hits.len() == MOST_HITS { " or more" } else { "" }
    );
    ui.weak(
        search
            .uses_of
            .as_ref()
            .map_or(format!("Found: {count}"), |file| format!("Uses of {}: {count}", file.name)),
    );

    let mut clicked = None;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for hits in search.hits.chunk_by(|a, b| a.file == b.file) {
            ui.add_space(4.0);
            ui.add(
                egui::Label::new(
                    RichText::new(workspace.saved.shown_path(&hits[0].file)).small().weak(),
                )
                .truncate(),
            );
            for hit in hits {
                let glyph =
                    if hit.node.is_some() { icon::TREE_STRUCTURE } else { icon::TEXT_ALIGN_LEFT };
                let words =
                    hit.line.map_or(hit.words.clone(), |line| format!("{line}: {}", hit.words));
                if list_row(ui, false, (colors(ui).faint, glyph), &words)
                    .on_hover_text(&words)
                    .clicked()
                {
                    clicked = Some(hit.clone());
                }
            }
        }
    });
    if let Some(hit) = clicked {
        studio.request(Request::reveal(&hit.file, hit.line, hit.node.as_deref()));
    }
}
