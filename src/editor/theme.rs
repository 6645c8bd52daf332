//! One set of named colours, in a light and a dark version.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use eframe::egui::mutex::Mutex;
use eframe::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, Theme, Visuals};
use egui_phosphor::regular as icon;

use crate::Status;
use crate::tree::{Category, Kind, Node, Preset, Severity};

pub struct Colors {
    pub panel: Color32,
    pub canvas: Color32,
    pub field: Color32,
    pub card: Color32,
    pub edge: Color32,
    pub wire: Color32,
    pub text: Color32,
    pub faint: Color32,
    pub selection: Color32,
    pub composite: Color32,
    pub decorator: Color32,
    pub condition: Color32,
    pub action: Color32,
    pub running: Color32,
    pub success: Color32,
    pub failure: Color32,
    pub ground: Color32,
    pub rough: Color32,
    pub wall: Color32,
    pub wall_side: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Colors = Colors {
    panel: rgb(0x22252b),
    canvas: rgb(0x1a1c21),
    field: rgb(0x16181c),
    card: rgb(0x2d3139),
    edge: rgb(0x444a56),
    wire: rgb(0x666e7d),
    text: rgb(0xe2e5ea),
    faint: rgb(0x9aa2b0),
    selection: rgb(0x6cb2ff),
    composite: rgb(0x6ea8f5),
    decorator: rgb(0xb392f0),
    condition: rgb(0xe6cf5c),
    action: rgb(0x4fc9b8),
    running: rgb(0xffa630),
    success: rgb(0x62c073),
    failure: rgb(0xe27d78),
    ground: rgb(0x6f9a5c),
    rough: rgb(0x6b5d3e),
    wall: rgb(0xb9ad9a),
    wall_side: rgb(0x756b5e),
};

pub const LIGHT: Colors = Colors {
    panel: rgb(0xf3f4f6),
    canvas: rgb(0xe9ebef),
    field: rgb(0xffffff),
    card: rgb(0xffffff),
    edge: rgb(0xc3c8d1),
    wire: rgb(0x929aa8),
    text: rgb(0x20242b),
    faint: rgb(0x5f6774),
    selection: rgb(0x1668d4),
    composite: rgb(0x2a6fd1),
    decorator: rgb(0x7d4fd0),
    condition: rgb(0x9c7d00),
    action: rgb(0x0c8a7b),
    running: rgb(0xd97700),
    success: rgb(0x258a3c),
    failure: rgb(0xbb463f),
    ground: rgb(0x93bd7b),
    rough: rgb(0x94825a),
    wall: rgb(0xd9cfbf),
    wall_side: rgb(0x94887a),
};

/// Colours of the little world, which are the same in both themes.
pub const INK: Color32 = rgb(0x20242b);
pub const PAPER: Color32 = rgb(0xfdfbf5);
pub const NIGHT: Color32 = rgb(0x0b1340);
pub const BLOOD: Color32 = rgb(0xd3271f);
pub const LAMP: Color32 = rgb(0xffd27a);
pub const AGENTS: [Color32; 6] =
    [rgb(0x3f86e0), rgb(0xe0793f), rgb(0x9a6be0), rgb(0x2fb3ad), rgb(0xd9b531), rgb(0xd95f8d)];

pub fn colors(ui: &egui::Ui) -> &'static Colors {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Colors {
    pub fn of_kind(&self, kind: Kind) -> Color32 {
        match kind.spec().category {
            Category::Composite | Category::Subtree => self.composite,
            Category::Decorator => self.decorator,
            Category::Condition | Category::Wait => self.condition,
            Category::Action => self.action,
        }
    }

    /// A card's ground tells its family.
    pub fn of_card(&self, kind: Kind) -> Color32 {
        self.card.lerp_to_gamma(self.of_kind(kind), 0.2)
    }

    /// A status never shows by colour alone.
    pub fn of_status(&self, status: Status) -> (Color32, &'static str) {
        match status {
            Status::Running => (self.running, icon::PLAY),
            Status::Success => (self.success, icon::CHECK),
            Status::Failure => (self.failure, icon::X),
            Status::Skipped => (self.faint, icon::SKIP_FORWARD),
            Status::Aborted => (self.faint, icon::STOP),
        }
    }

    pub fn of_severity(&self, severity: Severity) -> (Color32, &'static str) {
        match severity {
            Severity::Error => (self.failure, icon::WARNING_OCTAGON),
            Severity::Warning => (self.condition, icon::WARNING),
        }
    }
}

/// Phosphor's icons, by their names in capitals.
pub static GLYPHS: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| icon::ICONS.iter().copied().collect());

pub fn icon_of(node: &Node) -> &'static str {
    GLYPHS[Preset::of(node).icon]
}

/// The words that have been given a colour, each with its place among them.
type Hues = Arc<Mutex<HashMap<String, usize>>>;

/// The same words always get the same colour, which is as far as can be from those that were given just before.
pub fn hue_of(ctx: &egui::Context, words: &str) -> Color32 {
    const GOLDEN_TURN: f32 = 0.381_966;
    let hues = ctx.data_mut(|data| data.get_temp_mut_or_default::<Hues>(egui::Id::NULL).clone());
    let mut hues = hues.lock();
    let count = hues.len();
    let place =
        hues.get(words).copied().unwrap_or_else(|| *hues.entry(words.to_owned()).or_insert(count));
    let (s, v) = [(0.65, 0.85), (0.45, 0.95), (0.85, 0.65)][place / 5 % 3];
    egui::ecolor::HsvaGamma { h: (0.55 + place as f32 * GOLDEN_TURN).fract(), s, v, a: 1.0 }.into()
}

/// Another scene begins with the most distinct colours again.
pub fn forget_hues(ctx: &egui::Context) {
    ctx.data_mut(|data| data.remove::<Hues>(egui::Id::NULL));
}

pub fn install(ctx: &egui::Context) {
    for (theme, mut visuals, colors) in
        [(Theme::Dark, Visuals::dark(), &DARK), (Theme::Light, Visuals::light(), &LIGHT)]
    {
        visuals.panel_fill = colors.panel;
        visuals.window_fill = colors.panel;
        visuals.extreme_bg_color = colors.field;
        visuals.weak_text_color = Some(colors.faint);
        visuals.error_fg_color = colors.failure;
        visuals.warn_fg_color = colors.condition;
        visuals.hyperlink_color = colors.selection;
        visuals.selection.bg_fill = colors.panel.lerp_to_gamma(colors.selection, 0.3);
        visuals.selection.stroke = Stroke::new(1.0, colors.text);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = colors.text;
        widgets.inactive.fg_stroke.color = colors.text;
        widgets.noninteractive.bg_stroke.color = colors.panel.lerp_to_gamma(colors.edge, 0.7);
        widgets.inactive.weak_bg_fill = colors.panel.lerp_to_gamma(colors.edge, 0.45);
        widgets.inactive.bg_fill = colors.panel.lerp_to_gamma(colors.edge, 0.8);
        for state in
            [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open]
        {
            state.corner_radius = CornerRadius::same(4);
        }
        ctx.style_mut_of(theme, |style| {
            style.visuals = visuals;
            style.spacing.button_padding = egui::vec2(6.0, 2.0);
            style.spacing.item_spacing = egui::vec2(6.0, 4.0);
            style.interaction.selectable_labels = false;
            style.text_styles.insert(TextStyle::Heading, FontId::proportional(16.0));
            style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        });
    }
}
