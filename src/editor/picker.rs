//! A list that narrows as the designer types. Up, Down and Enter pick from it.

use eframe::egui::{self, Color32, Key, Modifiers, Ui};

use super::widgets::{hint, list_row};

pub struct PickerItem<T> {
    pub icon: (Color32, &'static str),
    pub title: String,
    /// Faint words at the end of its row.
    pub aside: String,
    pub help: String,
    /// More words that find it. The first line is another name for it.
    pub keywords: String,
    /// Words that designers type for it. They count for more than its help.
    pub synonyms: Vec<String>,
    pub value: T,
}

/// The choices that hold every word of `query`, with matches at the start of a title first.
pub fn matching<T>(mut choices: Vec<PickerItem<T>>, query: &str) -> Vec<PickerItem<T>> {
    let query = query.trim().to_lowercase();
    let holds_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    choices.retain(|choice| {
        let PickerItem { title, aside, help, keywords, synonyms, .. } = choice;
        holds_all(
            &format!("{title} {aside} {help} {keywords} {}", synonyms.join(" ")).to_lowercase(),
        )
    });
    choices.sort_by_cached_key(|choice| {
        let title = choice.title.to_lowercase();
        let other = choice.keywords.lines().next().unwrap_or(&title).to_lowercase();
        let last = other.rsplit('/').next().unwrap_or_default();
        let names = [title.as_str(), &other, last, &last.replace('_', " ")];
        (
            !query.is_empty() && title != query,
            !query.is_empty() && !names.contains(&query.as_str()),
            !names.iter().any(|name| name.starts_with(&query)),
            !query.is_empty()
                && !choice.synonyms.iter().any(|word| word.to_lowercase().starts_with(&query)),
            !holds_all(&title),
            !holds_all(&choice.help.to_lowercase()),
        )
    });
    choices
}

#[derive(Clone, Default)]
pub struct Picker {
    query: String,
    row: usize,
}

impl Picker {
    pub fn show<T>(&mut self, ui: &mut Ui, prompt: &str, choices: Vec<PickerItem<T>>) -> Option<T> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let up = pressed(Key::ArrowUp);
        let down = pressed(Key::ArrowDown);
        let enter = pressed(Key::Enter);
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.query)
                .hint_text(prompt.to_owned())
                .desired_width(f32::INFINITY),
        );
        if !field.has_focus() {
            field.request_focus();
        }
        let mut choices = matching(choices, &self.query);
        let row = if field.changed() {
            0
        } else {
            (self.row + usize::from(down)).saturating_sub(up.into())
        };
        self.row = row.min(choices.len().saturating_sub(1));

        let mut picked = (enter && !choices.is_empty()).then_some(self.row);
        egui::ScrollArea::vertical()
            .max_height(260.0)
            .min_scrolled_height(260.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                for (index, choice) in choices.iter().enumerate() {
                    let response = list_row(ui, index == self.row, choice.icon, &choice.title);
                    let at = response.rect.right_center() - egui::vec2(6.0, 0.0);
                    let font = egui::FontId::proportional(12.0);
                    ui.painter().text(
                        at,
                        egui::Align2::RIGHT_CENTER,
                        &choice.aside,
                        font,
                        ui.visuals().weak_text_color(),
                    );
                    if index == self.row && (up || down) {
                        response.scroll_to_me(None);
                    }
                    if response.clicked() {
                        picked = Some(index);
                    }
                }
                if choices.is_empty() {
                    hint(ui, "Nothing matches.");
                }
            });
        if let Some(choice) = choices.get(self.row) {
            ui.separator();
            ui.add(egui::Label::new(egui::RichText::new(&choice.help).weak()).wrap());
        }
        picked.map(|index| choices.swap_remove(index).value)
    }
}
