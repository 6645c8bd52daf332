//! Colours for Lua.

use eframe::egui::text::LayoutJob;

use crate::analysis::lexer::{Class, tokens};
use crate::api;
use crate::editor::controls::text::format;
use crate::editor::theme::Colors;
use crate::runtime::Hook;

pub fn colored(source: &str, colors: &Colors) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, color| job.append(text, 0.0, format(color));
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
