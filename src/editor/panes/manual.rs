//! The manual's pages, which are built into the program.

use eframe::egui::{self, RichText, Ui};
use include_dir::{Dir, include_dir};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::editor::theme::colors;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/docs");

#[derive(Clone, Default)]
struct Span {
    text: String,
    is_strong: bool,
    is_emphasised: bool,
    is_code: bool,
    link: Option<String>,
}

enum Block {
    Heading(String),
    /// With the mark of its item, if it is in a list.
    Paragraph(Option<String>, Vec<Span>),
    Code(String),
    Row(Vec<Vec<Span>>),
}

#[derive(Default)]
pub struct Manual {
    /// The name of the page that is open, and what it holds.
    page: Option<(String, Vec<Block>)>,
    /// The heading that is to be scrolled to, as a link writes it; empty for the top.
    anchor: Option<String>,
}

fn text_of(page: &str) -> Option<&'static str> {
    PAGES.get_file(format!("{page}.md"))?.contents_utf8()
}

fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut spans = Vec::<Span>::new();
    let mut cells = Vec::new();
    let mut style = Span::default();
    let mut number = None;
    let mut mark = None;
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let text = |spans: &mut Vec<Span>| String::from_iter(spans.drain(..).map(|span| span.text));
        match event {
            Event::Text(text) => spans.push(Span { text: text.into_string(), ..style.clone() }),
            Event::Code(text) => {
                spans.push(Span { text: text.into_string(), is_code: true, ..style.clone() })
            }
            Event::SoftBreak => spans.push(Span { text: " ".to_owned(), ..Span::default() }),
            Event::InlineHtml(_) => spans.push(Span { text: "\n".to_owned(), ..Span::default() }),
            Event::Start(Tag::Strong | Tag::TableHead) | Event::End(TagEnd::Strong) => {
                style.is_strong ^= true
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                style.is_emphasised ^= true
            }
            Event::Start(Tag::Link { dest_url, .. }) => style.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => style.link = None,
            Event::Start(Tag::List(first)) => number = first,
            Event::Start(Tag::Item) => {
                mark = Some(number.map_or("•".to_owned(), |number| format!("{number}.")));
                number = number.map(|number| number + 1);
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::CodeBlock(_))
                if !spans.is_empty() =>
            {
                blocks.push(Block::Paragraph(mark.take(), std::mem::take(&mut spans)))
            }
            Event::End(TagEnd::Heading(_)) => blocks.push(Block::Heading(text(&mut spans))),
            Event::End(TagEnd::CodeBlock) => blocks.push(Block::Code(text(&mut spans))),
            Event::End(TagEnd::TableCell) => cells.push(std::mem::take(&mut spans)),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                style.is_strong = false;
                blocks.push(Block::Row(std::mem::take(&mut cells)));
            }
            _ => {}
        }
    }
    blocks
}

/// Returns the link that was clicked.
fn paragraph(ui: &mut Ui, spans: &[Span]) -> Option<String> {
    let show = |ui: &mut Ui, span: &Span| {
        let mut words = RichText::new(&span.text);
        words = if span.is_code { words.monospace().color(colors(ui).action) } else { words };
        words = if span.is_strong { words.strong() } else { words };
        words = if span.is_emphasised { words.color(colors(ui).condition) } else { words };
        let link = span.link.clone().filter(|link| link.contains(".md") || link.starts_with('#'));
        let response = if link.is_some() { ui.link(words) } else { ui.label(words) };
        link.filter(|_| response.clicked())
    };
    let wrapped = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 1.0);
        spans.iter().filter_map(|span| show(ui, span)).last()
    });
    wrapped.inner
}

impl Manual {
    /// Takes a page's name, or a link such as `days.md#needs`.
    pub fn open(&mut self, link: &str) {
        let (name, anchor) = link.split_once('#').unwrap_or((link, ""));
        let name = name.trim_end_matches(".md");
        self.page = text_of(name).map(|text| (name.to_owned(), blocks(text))).or(self.page.take());
        self.anchor = Some(anchor.to_owned());
    }

    pub fn show(&mut self, ctx: &egui::Context) {
        let Some((name, blocks)) = &self.page else { return };
        let mut is_open = true;
        let mut next = None;
        let anchor = self.anchor.take();
        let window = egui::Window::new("Manual")
            .open(&mut is_open)
            .default_size([520.0, 520.0])
            .default_pos(ctx.content_rect().center() - egui::vec2(260.0, 280.0));
        window.show(ctx, |ui| {
            let title = |page: &str| text_of(page)?.lines().next()?.strip_prefix("# ");
            egui::ComboBox::from_id_salt("page")
                .width(300.0)
                .height(500.0)
                .selected_text(title(name).unwrap_or_default())
                .show_ui(ui, |ui| {
                    for (page, title) in PAGES
                        .files()
                        .filter_map(|file| file.path().file_stem()?.to_str())
                        .filter_map(|page| Some((page, title(page)?)))
                    {
                        next = ui
                            .selectable_label(page == name, title)
                            .clicked()
                            .then(|| page.to_owned())
                            .or(next.take());
                    }
                });
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for (index, block) in blocks.iter().enumerate() {
                    next = show_block(
                        ui,
                        block,
                        anchor.as_deref().filter(|anchor| !anchor.is_empty() || index == 0),
                    )
                    .or(next.take());
                }
            });
        });
        next.inspect(|link| self.open(link));
        self.page.take_if(|_| !is_open);
    }
}

/// Returns the link that was clicked.
fn show_block(ui: &mut Ui, block: &Block, anchor: Option<&str>) -> Option<String> {
    match block {
        Block::Heading(words) => {
            ui.add_space(8.0);
            let own = words
                .to_lowercase()
                .replace(|letter: char| !letter.is_alphanumeric() && letter != ' ', "")
                .replace(' ', "-");
            let heading = ui.heading(words);
            anchor
                .filter(|anchor| anchor.is_empty() || *anchor == own)
                .inspect(|_| heading.scroll_to_me(Some(egui::Align::TOP)));
            None
        }
        Block::Paragraph(mark, spans) => {
            let item = |ui: &mut Ui| {
                mark.as_ref().map(|mark| ui.add_sized([22.0, 18.0], egui::Label::new(mark)));
                ui.vertical(|ui| paragraph(ui, spans)).inner
            };
            ui.horizontal_top(item).inner
        }
        Block::Code(code) => {
            egui::Frame::new()
                .fill(colors(ui).field)
                .inner_margin(6)
                .corner_radius(4)
                .show(ui, |ui| ui.monospace(code.trim_end()));
            None
        }
        Block::Row(cells) => {
            let clicked = ui.columns(cells.len(), |columns| {
                columns.iter_mut().zip(cells).filter_map(|(ui, cell)| paragraph(ui, cell)).last()
            });
            ui.add(egui::Separator::default().spacing(2.0));
            clicked
        }
    }
}
