//! Colours for Lua.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{FontId, Galley, Ui};

use crate::analysis::lexer::{Class, tokens};
use crate::api;
use crate::editor::theme::{Colors, colors};
use crate::runtime::Hook;

/// The coloured text. Its tokens are read again only when it, or the theme, changes.
pub fn layout(ui: &Ui, source: &str) -> Arc<Galley> {
    let id = ui.id().with("highlight");
    let dark = ui.visuals().dark_mode;
    let kept = ui
        .data(|data| data.get_temp::<(bool, Arc<LayoutJob>)>(id))
        .filter(|(was, job)| *was == dark && job.text == source);
    let job = kept.map_or_else(|| Arc::new(colored(source, colors(ui))), |(_, job)| job);
    ui.data_mut(|data| data.insert_temp(id, (dark, job.clone())));
    ui.painter().layout_job(LayoutJob::clone(&job))
}

fn colored(source: &str, colors: &Colors) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, color| {
        job.append(text, 0.0, TextFormat::simple(FontId::monospace(12.5), color))
    };
    let mut done = 0;
    for token in tokens(source) {
        let is_ours = || {
            token.text == "meta"
                || api::entries()
                    .iter()
                    .any(|entry| entry.owner.is_empty() && entry.name == token.text)
        };
        let color = match token.class {
            Class::Keyword => colors.decorator,
            Class::Text => colors.success,
            Class::Number => colors.running,
            Class::Comment => colors.faint,
            Class::Name if Hook::ALL.iter().any(|hook| hook.word() == token.text) => {
                colors.composite
            }
            Class::Name if is_ours() => colors.action,
            Class::Name | Class::Symbol => continue,
        };
        if let Some(between) = source.get(done..token.range.start) {
            add(between, colors.text);
            add(token.text, color);
            done = token.range.end;
        }
    }
    add(&source[done..], colors.text);
    job
}
