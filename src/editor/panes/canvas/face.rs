//! What a card says, line by line, and so how large it is.

use eframe::egui::{self, FontId, Vec2, vec2};

use crate::editor::theme::Colors;
use crate::project::Checked;
use crate::project::words::{deed, test_words, title, value_words};
use crate::runtime::Hook;
use crate::tree::{Field, Kind, Meta, Node, Param, Type, Value, sentence};

/// Where a card's words start, and the room after them.
pub const INDENT: f32 = 29.0;
const MARGIN: f32 = 20.0;
pub const PADDING: f32 = 3.5;
pub const ROW_HEIGHT: f32 = 20.0;
const NARROWEST: f32 = 84.0;
/// Past so many lines, a guard is no longer meant to be read on a card.
const MOST_LINES: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum TextRole {
    Title,
    Guard,
    Detail,
    Service,
}

impl TextRole {
    pub fn font_size(self) -> f32 {
        if self == Self::Title { 13.5 } else { 12.0 }
    }

    pub fn ink(self, colors: &Colors) -> egui::Color32 {
        match self {
            Self::Title => colors.text,
            Self::Guard => colors.condition.lerp_to_gamma(colors.text, 0.25),
            Self::Detail => colors.faint.lerp_to_gamma(colors.text, 0.35),
            Self::Service => colors.decorator.lerp_to_gamma(colors.text, 0.55),
        }
    }

    pub fn height(self) -> f32 {
        self.font_size() + 3.0
    }
}

/// Measures words, with the widths of common letters looked up once.
pub struct TextMeasurer {
    ctx: egui::Context,
    /// For a font of size 1.
    ascii: [f32; 128],
}

impl TextMeasurer {
    pub fn new(ctx: &egui::Context) -> Self {
        let mut ruler = Self { ctx: ctx.clone(), ascii: [0.0; 128] };
        ruler.ascii = std::array::from_fn(|code| ruler.look_up((code as u8).max(b' ').into()));
        ruler
    }

    fn look_up(&self, letter: char) -> f32 {
        self.ctx.fonts_mut(|fonts| fonts.glyph_width(&FontId::proportional(13.5), letter)) / 13.5
    }

    /// Breaks the text into lines, between words where it can. Returns the width of the widest.
    fn wrap(
        &self,
        text: &str,
        role: TextRole,
        room: f32,
        lines: &mut Vec<(TextRole, String)>,
    ) -> f32 {
        let mut start = 0;
        let mut width = 0.0;
        let mut widest = 0.0f32;
        let mut space = None;
        let most = lines.len() + MOST_LINES;
        for (at, letter) in text.char_indices() {
            let own =
                self.ascii.get(letter as usize).copied().unwrap_or_else(|| self.look_up(letter))
                    * role.font_size();
            if width + own > room && at > start {
                let (end, used) = space.take().unwrap_or((at, width));
                lines.push((role, text[start..end].trim_end().to_owned()));
                start = end;
                width -= used;
                widest = widest.max(used);
                if lines.len() == most {
                    lines.push((role, "…".to_owned()));
                    return widest;
                }
            }
            width += own;
            space = (letter == ' ').then_some((at + 1, width)).or(space);
        }
        if start < text.len() {
            lines.push((role, text[start..].to_owned()));
        }
        widest.max(width)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct FaceForm {
    /// How many of the nodes below it are folded away.
    pub hidden: usize,
    /// With none, all its words stand in one row, of whatever width.
    pub widest: Option<f32>,
}

pub struct CardFace {
    pub form: FaceForm,
    pub title: String,
    pub lines: Vec<(TextRole, String)>,
    /// The index in `lines` at which each service begins.
    pub service_starts: Vec<usize>,
    pub size: Vec2,
}

impl CardFace {
    pub fn new(
        node: &Node,
        parent: Option<&Node>,
        checked: &Checked,
        form: FaceForm,
        ruler: &TextMeasurer,
    ) -> Self {
        let title = title(node, checked.meta(&node.script));
        let mut lines = Vec::new();
        let texts = [
            (TextRole::Title, &title),
            (TextRole::Guard, &guard(node, parent, checked)),
            (TextRole::Detail, &detail(node, parent, checked, &title, form.hidden)),
        ];
        let Some(widest) = form.widest else {
            lines.extend(texts.map(|(role, text)| (role, text.clone())));
            let services = node.services.iter().take(MOST_LINES);
            lines.extend(services.map(|one| (TextRole::Service, service_words(one, checked))));
            lines.retain(|(_, text)| !text.is_empty());
            let size = vec2(NARROWEST, ROW_HEIGHT);
            return Self { form, title, lines, service_starts: Vec::new(), size };
        };
        let room = widest - INDENT - MARGIN;
        let mut width = texts
            .into_iter()
            .map(|(role, text)| ruler.wrap(text, role, room, &mut lines))
            .fold(0.0, f32::max);
        let mut service_starts = Vec::new();
        for service in node.services.iter().take(MOST_LINES) {
            service_starts.push(lines.len());
            width = width.max(ruler.wrap(
                &service_words(service, checked),
                TextRole::Service,
                room,
                &mut lines,
            ));
        }
        if node.services.len() > MOST_LINES {
            lines.push((TextRole::Service, "…".to_owned()));
        }
        let height =
            lines.iter().map(|(role, _)| role.height()).sum::<f32>().max(TextRole::Title.height());
        Self {
            form,
            title,
            lines,
            service_starts,
            size: vec2((width + INDENT + MARGIN).max(NARROWEST), height + 2.0 * PADDING),
        }
    }
}

/// Whether the script's label is written to follow "if", as that of a script for parents is.
fn is_labelled_guard(node: &Node, meta: &Meta) -> bool {
    meta.on_parent && !meta.label.is_empty() && !node.kind.spec().acts
}

/// The numbers that the node gives its script, apart from those that the script's label shows.
fn tuned_numbers(node: &Node, checked: &Checked) -> Vec<String> {
    let Some(meta) = checked.meta(&node.script) else { return Vec::new() };
    let has_label =
        node.kind.spec().acts || node.kind == Kind::Condition || is_labelled_guard(node, meta);
    let is_shown = |name: &str| match meta.label.as_str() {
        "" => has_label && node.params.len() == 1,
        label => has_label && label.contains(&format!("{{{name}}}")),
    };
    let numbers =
        meta.params().iter().filter(|param| param.of == Type::Number && !is_shown(&param.name));
    let words = |param: &Param| {
        let value = node.params.get(&param.name)?;
        let name = param.name.replace('_', " ");
        let words = value_words(value);
        // A key or an argument often has the name of the parameter that it is handed to.
        Some(match value.as_expr() {
            Some(_) if words == name || words == param.name => format!("its {name}"),
            _ => format!("{name} {words}"),
        })
    };
    numbers.filter_map(words).collect()
}

fn service_words(service: &Node, checked: &Checked) -> String {
    let mut parts = vec![title(service, checked.meta(&service.script))];
    parts.extend(tuned_numbers(service, checked));
    parts.extend(service.every.as_ref().map(|every| format!("every {every} s")));
    parts.extend(service.disabled.then(|| "disabled".to_owned()));
    parts.join(" · ")
}

/// All that decides whether the node runs, unless its title says that.
fn guard(node: &Node, parent: Option<&Node>, checked: &Checked) -> String {
    let is_condition = node.kind == Kind::Condition;
    let is_named = !node.name.is_empty();
    let is_entry = parent.is_some_and(|parent| parent.reads(Field::Hours))
        && [Field::Hours, Field::Days, Field::Once].into_iter().any(|field| node.has(field));
    let lead = if node.recheck {
        "while"
    } else if is_condition && node.negate && node.script.is_empty() {
        "unless"
    } else {
        "if"
    };
    let when = node.guard().filter(|_| !is_condition || is_named || !node.script.is_empty());
    let detects = !is_condition
        && checked.scripts.get(&node.script).is_some_and(|info| info.has(Hook::Detect));
    let chance = node.chance.as_ref().map(|chance| match chance.as_number() {
        Some(chance) => {
            format!("{}% chance", crate::words::rounded(chance.clamp(0.0, 1.0) * 100.0))
        }
        None => format!("chance {}", value_words(chance)),
    });
    let parts = [
        is_entry.then(|| node.hours_words()),
        when.map(|when| format!("{lead} {}", test_words(when))),
        detects.then(|| {
            match checked.meta(&node.script).filter(|meta| is_labelled_guard(node, meta)) {
                Some(meta) => {
                    let Node { script, params, .. } = node.clone();
                    format!(
                        "{lead} {}",
                        title(&Node { script, params, ..Node::default() }, Some(meta))
                    )
                }
                None => format!("{lead} “{}” allows it", sentence(&node.script)),
            }
        }),
        chance,
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// Whatever else changes how the node runs.
fn detail(
    node: &Node,
    parent: Option<&Node>,
    checked: &Checked,
    title: &str,
    hidden: usize,
) -> String {
    let role = |field, value| {
        Option::as_ref(value).filter(|_| parent.is_some_and(|parent| parent.reads(field)))
    };
    let score =
        role(Field::Score, &node.score).map(|score| format!("score {}", value_words(score)));
    // A sequence's icon says what it is, and a condition's guard does.
    let is_plain =
        node.kind == Kind::Sequence || (node.kind == Kind::Condition && node.script.is_empty());
    let does = (!node.name.is_empty() && !is_plain).then(|| {
        deed(node, checked.meta(&node.script), &|_, value| value.as_expr().map(test_words))
    });
    let parts = [
        (hidden > 0).then(|| format!("+{hidden} hidden")),
        role(Field::Option, &node.option).map(|option| format!("“{}”", value_words(option))),
        score,
        does,
    ];
    let flags = [
        (node.disabled, "disabled"),
        (node.interrupt, "interrupts"),
        (node.resume, "resumes"),
        (node.shuffle, "shuffles"),
        (node.uninterruptible, "uninterruptible"),
        (node.params.values().any(Value::is_live), "live"),
        (node.required, "required"),
        (node.recheck && node.guard().is_none(), "rechecks"),
    ];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned());
    let parts = parts.into_iter().flatten().filter(|part| part != title);
    Vec::from_iter(parts.chain(tuned_numbers(node, checked)).chain(flags)).join(" · ")
}
