//! Every quest, item, key, event and person, with who gives, takes, sets, tests and sends it.

use std::collections::HashSet;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls::graph::Graph;
use crate::editor::job::Job;
use crate::editor::prop_icons::icon_of_prop;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{Camera, hint, list_row, query_field, section};
use crate::project::mentions::{Mentions, Name, NameSort, Usage, loose_end};

#[derive(Default)]
pub struct Overview {
    query: String,
    sort: Option<NameSort>,
    only_loose: bool,
    /// The names whose uses are listed.
    open: HashSet<Name>,
    /// The revision of the project that was last asked about.
    surveyed: Option<u64>,
    job: Job<Mentions>,
    mentions: Mentions,
    quests: Graph,
    camera: Camera,
}

/// The list is drawn as rows of one height, so that only those in view cost anything.
enum Row<'a> {
    Heading(NameSort),
    Name(&'a Name, &'a [Usage]),
    /// With whether it is the first of its deed.
    Use(&'a Usage, bool),
}

impl Overview {
    pub fn is_settled(&self) -> bool {
        !self.job.is_running()
    }

    pub fn catch_up(&mut self) {
        let Some(mentions) = self.job.take() else { return };
        self.quests = Graph::default();
        for (name, uses) in mentions.names.iter().filter(|((sort, _), _)| *sort == NameSort::Quest)
        {
            self.quests.add_own(&name.1, loose_end(name, uses).is_some());
        }
        for (first, second) in &mentions.openings {
            self.quests.link(first, second, false);
        }
        self.quests.lay_out();
        self.mentions = mentions;
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let query = self.query.trim().to_lowercase();
        let mut rows = Vec::new();
        let mut heading = None;
        for (name @ (sort, word), uses) in &self.mentions.names {
            if self.sort.is_some_and(|wanted| wanted != *sort)
                || !word.to_lowercase().contains(&query)
                || (self.only_loose && loose_end(name, uses).is_none())
            {
                continue;
            }
            if heading.replace(*sort) != Some(*sort) {
                rows.push(Row::Heading(*sort));
            }
            rows.push(Row::Name(name, uses));
            for group in uses.chunk_by(|a, b| a.deed == b.deed).filter(|_| self.open.contains(name))
            {
                rows.extend(
                    group.iter().enumerate().map(|(place, usage)| Row::Use(usage, place == 0)),
                );
            }
        }
        rows
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, overview: &mut Overview) {
    let workspace = &studio.workspace;
    // What scripts do with their parameters is known only once they have been checked.
    let is_due = overview.is_settled() && workspace.is_settled();
    if is_due && overview.surveyed.replace(workspace.revision) != Some(workspace.revision) {
        let project = workspace.edited();
        let checked = workspace.checked.clone();
        overview.job = Job::start(ui.ctx(), move || project.mentions(&checked));
    }
    ui.horizontal_wrapped(|ui| {
        query_field(ui, &mut overview.query, "Find a name", 110.0);
        ui.selectable_value(&mut overview.sort, None, "All");
        for sort in NameSort::ALL {
            ui.selectable_value(&mut overview.sort, Some(sort), sort.plural());
        }
        ui.toggle_value(&mut overview.only_loose, format!("{} Loose ends", icon::WARNING))
            .on_hover_text("Only what is written and never read, or read and never written");
    });
    if overview.mentions.names.is_empty() {
        return hint(
            ui,
            "The project's quests, items, keys, events and people will be listed here.",
        );
    }
    if !overview.quests.is_empty() && overview.sort.is_none_or(|sort| sort == NameSort::Quest) {
        let panel =
            egui::Panel::bottom(ui.id().with("quests")).frame(egui::Frame::NONE).resizable(true);
        let height = ui.available_height();
        panel.default_size(height * 0.3).size_range(60.0..=height.max(100.0) * 0.8).show(
            ui,
            |ui| {
                section(ui, "Which quest opens which");
                if let Some(quest) =
                    overview.quests.show(ui, &mut overview.camera, &overview.query, &[])
                {
                    overview.query = quest.to_owned();
                    overview.open.insert((NameSort::Quest, quest.to_owned()));
                }
            },
        );
    }
    let rows = overview.rows();
    let mut toggled = None;
    let height = ui.spacing().interact_size.y + 2.0;
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        height,
        rows.len(),
        |ui, range| {
            for row in &rows[range] {
                let layout = egui::Layout::left_to_right(egui::Align::Center);
                ui.allocate_ui_with_layout(
                    egui::vec2(ui.available_width(), height),
                    layout,
                    |ui| {
                        ui.set_min_height(height);
                        match row {
                            Row::Heading(sort) => {
                                _ = ui.label(
                                    RichText::new(sort.plural().to_uppercase()).small().weak(),
                                )
                            }
                            Row::Name(name, uses) => {
                                if name_row(ui, name, uses, overview.open.contains(name)).clicked()
                                {
                                    toggled = Some(Name::clone(name));
                                }
                            }
                            Row::Use(usage, is_first) => use_row(ui, studio, usage, *is_first),
                        }
                    },
                );
            }
        },
    );
    if let Some(name) = toggled.filter(|name| !overview.open.remove(name)) {
        overview.open.insert(name);
    }
}

fn name_row(
    ui: &mut Ui,
    name @ (sort, word): &Name,
    uses: &[Usage],
    is_open: bool,
) -> egui::Response {
    let glyph = match sort {
        NameSort::Quest => icon::SCROLL.to_owned(),
        NameSort::Item => icon_of_prop("", word),
        NameSort::SharedKey | NameSort::Key => icon::TAG.to_owned(),
        NameSort::Event => icon::BELL_SIMPLE.to_owned(),
        NameSort::Person => icon::PERSON.to_owned(),
    };
    let caret = if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT };
    let counts = uses.chunk_by(|a, b| a.deed == b.deed);
    let counts =
        counts.map(|group| format!("{} {}", group[0].deed.words().to_lowercase(), group.len()));
    let counts = Vec::from_iter(counts).join(", ");
    let colors = colors(ui);
    let loose = loose_end(name, uses);
    let warning = loose.map(|words| format!("{} {words}", icon::WARNING)).unwrap_or_default();
    let mut job = egui::text::LayoutJob::default();
    let parts = [
        (format!("{caret} {glyph}"), colors.faint),
        (word.clone(), colors.text),
        (warning, colors.condition),
        (counts, colors.faint),
    ];
    for (words, color) in parts.iter().filter(|(words, _)| !words.is_empty()) {
        job.append(
            words,
            7.0,
            egui::TextFormat::simple(egui::TextStyle::Body.resolve(ui.style()), *color),
        );
    }
    let label = ui.add(egui::Label::new(job).truncate().sense(egui::Sense::click()));
    let spoken =
        loose.map_or(format!("Uses of {word}"), |words| format!("Uses of {word}, {words}"));
    crate::editor::widgets::labelled(label, &spoken).on_hover_cursor(egui::CursorIcon::PointingHand)
}

fn use_row(ui: &mut Ui, studio: &Studio, Usage { deed, place }: &Usage, is_first: bool) {
    let width = (ui.available_width() * 0.35).min(170.0);
    let lead = RichText::new(if is_first { deed.words() } else { "" }).weak();
    let layout = egui::Layout::right_to_left(egui::Align::Center);
    ui.allocate_ui_with_layout(egui::vec2(width, ui.available_height()), layout, |ui| {
        ui.set_min_width(width);
        ui.add(egui::Label::new(lead).truncate());
    });
    let glyph = crate::editor::pane::Pane::showing(place.file.kind).icon();
    let words = format!("{}: {}", place.file.name, place.words);
    if list_row(ui, false, (colors(ui).selection, glyph), &words).clicked() {
        studio.request(Request::reveal(&place.file, place.line, place.node.as_deref()));
    }
}
