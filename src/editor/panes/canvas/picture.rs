//! A tree as an SVG picture, for a design document.

use std::sync::Arc;

use eframe::egui::{Color32, Pos2, Rect, Stroke, Vec2, vec2};

use super::face::{INDENT, PADDING};
use super::layout::CardLayout;
use super::wire::wire;
use crate::editor::studio::Studio;
use crate::editor::theme::LIGHT;
use crate::tree::{Arity, Tree};

fn hex(color: Color32) -> String {
    format!("#{:02x}{:02x}{:02x}", color.r(), color.g(), color.b())
}

fn rect(rect: Rect, fill: Color32, edge: Color32) -> String {
    let Pos2 { x, y } = rect.min;
    let Vec2 { x: width, y: height } = rect.size();
    format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="6" fill="{}" stroke="{}"/>"#,
        hex(fill),
        hex(edge)
    )
}

/// `at` is level with the middle of the letters.
fn text(at: Pos2, anchor: &str, size: f32, ink: Color32, words: &str) -> String {
    let words = words.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    let x = at.x;
    let y = at.y + 0.35 * size;
    let words = quick_xml::escape::escape(&words);
    format!(
        r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" font-size="{size}" fill="{}">{words}</text>"#,
        hex(ink)
    )
}

/// It has the light theme's colours, and no statuses.
pub fn picture_of(studio: &Studio, name: &str, tree: &Arc<Tree>) -> String {
    let sheet =
        CardLayout::new(&studio.ctx, &studio.workspace, (name, tree), Default::default(), None);
    let colors = &LIGHT;
    let mut parts = Vec::new();
    let whole = Some(sheet.bounds).filter(Rect::is_positive).unwrap_or(Rect::ZERO).expand(20.0);
    parts.push(rect(whole, colors.card, colors.card));
    for note in &sheet.notes {
        parts.push(rect(note.rect, colors.card.lerp_to_gamma(colors.condition, 0.07), colors.edge));
        let letters = Vec::from_iter(note.text.chars());
        let lines = letters
            .split(|letter| *letter == '\n')
            .flat_map(|line| line.chunks((note.title.width() / 7.0) as usize));
        let spots = (0..)
            .map(|row| note.title.min + vec2(7.0, 12.0 + 18.0 * row as f32))
            .take_while(|at| note.title.contains(*at));
        parts.extend(
            lines
                .zip(spots)
                .map(|(line, at)| text(at, "start", 13.0, colors.text, &String::from_iter(line))),
        );
    }
    for card in sheet.cards.iter().filter(|card| !card.is_stacked) {
        let Some(parent) = card.parent.map(|parent| &sheet.cards[parent]) else { continue };
        let curve = wire(
            sheet.sockets(parent.rect).0,
            sheet.sockets(card.rect).1,
            sheet.onward(),
            Stroke::NONE,
        );
        let [a, b, c, d] = curve.points.map(|point| format!("{:.1} {:.1}", point.x, point.y));
        parts.push(format!(
            r#"<path d="M{a} C{b} {c} {d}" fill="none" stroke="{}" stroke-width="1.4"/>"#,
            hex(colors.wire)
        ));
    }
    for card in &sheet.cards {
        let family = if card.idle { colors.edge } else { colors.of_kind(card.node.kind) };
        parts.push(rect(card.rect, colors.card.lerp_to_gamma(family, 0.16), family));
        let is_numbered =
            card.parent.is_some_and(|parent| sheet.cards[parent].node.kind.arity() == Arity::Many);
        let mark = card.odds.clone().or(is_numbered.then(|| (card.place + 1).to_string()));
        parts.extend(mark.map(|mark| {
            text(
                card.rect.left_top() + vec2(INDENT / 2.0, 12.0),
                "middle",
                10.5,
                colors.faint,
                &mark,
            )
        }));
        let mut at = card.rect.min + vec2(INDENT, PADDING);
        for (role, line) in &card.face.lines {
            // The reader's font may be a little wider than the one that was measured.
            parts.push(text(
                at + vec2(0.0, role.height() / 2.0),
                "start",
                role.font_size() - 0.5,
                role.ink(colors),
                line,
            ));
            at.y += role.height();
        }
    }
    let Pos2 { x, y } = whole.min;
    let Vec2 { x: width, y: height } = whole.size();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" width=\"{width:.0}\" height=\"{height:.0}\" font-family=\"Ubuntu, Arial, sans-serif\">\n{}\n</svg>\n",
        parts.join("\n")
    )
}
