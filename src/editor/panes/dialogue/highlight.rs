//! Colours for Yarn.

use eframe::egui::Color32;
use eframe::egui::text::LayoutJob;

use super::ids::ShownFile;
use crate::editor::controls::text::format;
use crate::editor::theme::Colors;
use crate::yarn::syntax::TokenKind;

fn color_of(kind: TokenKind, colors: &Colors) -> Color32 {
    match kind {
        TokenKind::Comment | TokenKind::Punctuation | TokenKind::Header | TokenKind::Tag => {
            colors.faint
        }
        TokenKind::LineId => colors.wire,
        TokenKind::Keyword | TokenKind::Markup => colors.decorator,
        TokenKind::Title | TokenKind::Target | TokenKind::TypeName => colors.composite,
        TokenKind::Speaker | TokenKind::Number => colors.running,
        TokenKind::Variable => colors.condition,
        TokenKind::Function | TokenKind::Command => colors.action,
        TokenKind::Text | TokenKind::Argument => colors.success,
    }
}

pub fn colored(shown: &ShownFile, colors: &Colors) -> LayoutJob {
    let source = &shown.file.source;
    let mut job = LayoutJob::default();
    let mut hidden = shown.hidden().peekable();
    let mut done = 0;
    let mut add_up_to = |end: usize, color| {
        while done < end {
            let skipped = hidden.next_if(|range| range.start < end).unwrap_or(end..end);
            if done < skipped.start {
                job.append(&source[done..skipped.start], 0.0, format(color));
            }
            done = skipped.end;
        }
    };
    for token in &shown.file.tokens {
        let has_sign =
            token.kind == TokenKind::Variable && source[..token.span.start].ends_with('$');
        add_up_to(token.span.start - usize::from(has_sign), colors.text);
        add_up_to(token.span.end, color_of(token.kind, colors));
    }
    add_up_to(source.len(), colors.text);
    if job.sections.is_empty() {
        job.append("", 0.0, format(colors.text));
    }
    job
}
