//! The manual's pages, which are built into the program.

use std::cell::OnceCell;

use eframe::egui::{self, TextureHandle, Ui};
use egui_commonmark::{CommonMarkCache, CommonMarkViewer};
use include_dir::{Dir, include_dir};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::editor::theme::colors;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs");

/// A piece of a page, as Markdown. A page is shown in pieces because the viewer does not wrap a
/// table's cells, makes no anchors of headings, and draws a list's code block over the item's text.
enum PagePiece {
    Text(String),
    /// Where a heading begins, by the name that a link gives it.
    Anchor(String),
    TableRow(Vec<String>),
    /// Its words, its texture once it has been shown, and its file's bytes.
    Picture(String, OnceCell<Option<TextureHandle>>, &'static [u8]),
}

#[derive(Default)]
pub struct Manual {
    /// The name of the page that is open, and what it holds.
    page: Option<(String, Vec<PagePiece>)>,
    /// The heading that is to be scrolled to, as a link writes it; empty for the top.
    anchor: Option<String>,
    cache: CommonMarkCache,
}

impl Manual {
    /// Takes a page's name, or a link such as `days.md#needs`.
    pub fn open(&mut self, link: &str) {
        let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
        let name = name.trim_end_matches(".md");
        if let Some(text) = text_of(name) {
            let text = hook_links(text, &mut self.cache);
            self.page = Some((name.to_owned(), split(&text)));
        }
        self.anchor = Some(anchor.to_owned());
    }

    pub fn show(&mut self, ctx: &egui::Context) {
        let Some((name, pieces)) = &self.page else { return };
        let anchor = self.anchor.take();
        let mut is_open = true;
        let mut next = None;
        let window = egui::Window::new("Manual")
            .open(&mut is_open)
            .default_size([520.0, 520.0])
            .default_pos(ctx.content_rect().center() - egui::vec2(260.0, 280.0));
        window.show(ctx, |ui| {
            next = pick_page(ui, name);
            ui.visuals_mut().code_bg_color = colors(ui).field;
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                // The viewer hangs a list's numbers of two digits out to the left.
                let margin = egui::Frame::new().inner_margin(egui::Margin::symmetric(8, 0));
                let page =
                    margin.show(ui, |ui| show_page(ui, pieces, anchor.as_deref(), &mut self.cache));
                if let Some(link) = page.inner {
                    next = Some(link);
                }
            });
        });
        if !is_open {
            self.page = None;
        } else if let Some(link) = next {
            self.open(&link);
        }
    }
}

fn text_of(page: &str) -> Option<&'static str> {
    PAGES.get_file(format!("{page}.md"))?.contents_utf8()
}

fn title_of(page: &str) -> Option<&'static str> {
    text_of(page)?.lines().next()?.strip_prefix("# ")
}

/// Has the viewer report clicks on links within the manual. Of any other link only its words stay.
fn hook_links(page: &str, cache: &mut CommonMarkCache) -> String {
    let mut text = page.to_owned();
    cache.link_hooks_clear();
    for (event, range) in Parser::new(page).into_offset_iter() {
        let Event::Start(Tag::Link { dest_url, .. }) = event else { continue };
        let link = &page[range];
        if !dest_url.contains('/') {
            cache.add_link_hook(dest_url);
        } else if let Some((words, _)) = link[1..].rsplit_once("](") {
            text = text.replace(link, words);
        }
    }
    text
}

fn split(page: &str) -> Vec<PagePiece> {
    let mut pieces = Vec::new();
    let mut cells = Vec::new();
    let mut text_start = 0;
    for (event, range) in Parser::new_ext(page, Options::ENABLE_TABLES).into_offset_iter() {
        let source = page[range.clone()].trim();
        match event {
            Event::Start(Tag::Heading { .. }) => {
                pieces.push(PagePiece::Text(page[text_start..range.start].to_owned()));
                pieces.push(PagePiece::Anchor(anchor_of(source)));
                text_start = range.start;
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                pieces.push(PagePiece::Text(page[text_start..range.start].to_owned()));
                let words = source[2..].rsplit_once("](").unwrap_or_default().0.to_owned();
                let file = PAGES.get_file(&*dest_url);
                pieces.extend(
                    file.map(|file| PagePiece::Picture(words, OnceCell::new(), file.contents())),
                );
                text_start = range.end;
            }
            Event::Start(Tag::Table(_)) => {
                pieces.push(PagePiece::Text(page[text_start..range.start].to_owned()));
                text_start = range.end;
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let before = &page[text_start..range.start];
                let new_line = format!("\n{}", &before[before.trim_end_matches(' ').len()..]);
                pieces.push(PagePiece::Text(before.to_owned()));
                pieces.push(PagePiece::Text(source.replace(&new_line, "\n")));
                text_start = range.end;
            }
            Event::Start(Tag::TableCell) => {
                cells.push(source.replace("\\|", "|").replace("<br>", "\\\n"));
            }
            Event::End(TagEnd::TableHead) => {
                let bold =
                    |cell: String| if cell.is_empty() { cell } else { format!("**{cell}**") };
                pieces.push(PagePiece::TableRow(cells.drain(..).map(bold).collect()));
            }
            Event::End(TagEnd::TableRow) => {
                pieces.push(PagePiece::TableRow(std::mem::take(&mut cells)));
            }
            _ => {}
        }
    }
    pieces.push(PagePiece::Text(page[text_start..].to_owned()));
    pieces
}

fn anchor_of(heading: &str) -> String {
    heading
        .replace(|letter: char| !letter.is_alphanumeric() && !matches!(letter, ' ' | '-'), "")
        .trim()
        .to_lowercase()
        .replace(' ', "-")
}

/// The list of pages. Returns the one that was picked.
fn pick_page(ui: &mut Ui, open_page: &str) -> Option<String> {
    let mut picked = None;
    egui::ComboBox::from_id_salt("page")
        .width(300.0)
        .height(500.0)
        .selected_text(title_of(open_page).unwrap_or_default())
        .show_ui(ui, |ui| {
            for page in PAGES.files().filter_map(|file| file.path().file_stem()?.to_str()) {
                if let Some(title) = title_of(page)
                    && ui.selectable_label(page == open_page, title).clicked()
                {
                    picked = Some(page.to_owned());
                }
            }
        });
    picked
}

fn load_picture(ui: &Ui, name: &str, bytes: &[u8]) -> Option<TextureHandle> {
    let picture = image::load_from_memory(bytes).ok()?.into_rgba8();
    let size = [picture.width(), picture.height()].map(|side| side as usize);
    let pixels = egui::ColorImage::from_rgba_unmultiplied(size, &picture);
    Some(ui.ctx().load_texture(name, pixels, egui::TextureOptions::LINEAR))
}

/// Returns the link that was clicked.
fn show_page(
    ui: &mut Ui,
    pieces: &[PagePiece],
    anchor: Option<&str>,
    cache: &mut CommonMarkCache,
) -> Option<String> {
    let mut clicked = None;
    let mut show = |ui: &mut Ui, markdown: &str| {
        CommonMarkViewer::new().show(ui, cache, markdown.trim());
        if let Some((link, _)) = cache.link_hooks().iter().find(|(_, is_clicked)| **is_clicked) {
            clicked = Some(link.clone());
        }
    };
    if anchor == Some("") {
        ui.scroll_to_cursor(Some(egui::Align::TOP));
    }
    for piece in pieces {
        match piece {
            PagePiece::Text(markdown) if markdown.trim().is_empty() => {}
            PagePiece::Text(markdown) => {
                show(ui, markdown);
                ui.add_space(4.0);
            }
            PagePiece::Anchor(name) if anchor == Some(name) => {
                ui.scroll_to_cursor(Some(egui::Align::TOP))
            }
            PagePiece::Anchor(_) => {}
            PagePiece::Picture(words, texture, bytes) => {
                if let Some(texture) = texture.get_or_init(|| load_picture(ui, words, bytes)) {
                    ui.add(
                        egui::Image::new(texture).max_width(ui.available_width()).alt_text(words),
                    );
                }
            }
            PagePiece::TableRow(cells) => {
                ui.columns(cells.len(), |columns| {
                    for (ui, cell) in columns.iter_mut().zip(cells) {
                        show(ui, cell);
                    }
                });
                ui.add(egui::Separator::default().spacing(2.0));
            }
        }
    }
    clicked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_link_within_the_manual_leads_to_a_page_and_a_heading() {
        let mut anchors = 0;
        for file in PAGES.files().filter(|file| file.path().extension() == Some("md".as_ref())) {
            let mut cache = CommonMarkCache::default();
            hook_links(file.contents_utf8().unwrap(), &mut cache);
            for link in cache.link_hooks().keys() {
                let (page, anchor) = link.split_once('#').unwrap_or((link, ""));
                let target = if page.is_empty() { Some(file) } else { PAGES.get_file(page) };
                let text = target.and_then(|file| file.contents_utf8()).expect(link);
                if !anchor.is_empty() {
                    let is_it = |piece| matches!(piece, PagePiece::Anchor(name) if name == anchor);
                    assert!(split(text).into_iter().any(is_it), "{link} in {:?}", file.path());
                    anchors += 1;
                }
            }
        }
        assert!(anchors > 10);
    }
}
