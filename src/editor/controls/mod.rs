//! Controls that several panes show. Like a pane, each reads the studio and makes requests.

mod commands;
pub mod completion;
pub mod conversation;
mod files;
pub mod graph;
pub mod lua;
mod nodes;
pub mod rows;
mod start;
pub mod text;
pub mod values;

pub use commands::{button, file_button, icon_button, menu};
use eframe::egui::Ui;
use egui_phosphor::regular as icon;
pub use files::{file_tabs, file_title, file_warnings};
pub use lua::expression;
pub use nodes::{node_choices, service_choices};
pub use start::start_page;

use super::request::Request;
use super::studio::Studio;
use super::widgets::described;

pub fn plot_button(ui: &mut Ui, studio: &Studio, key: &str, is_number: bool) {
    let is_plotted = studio.plotted.contains(key);
    let words = format!("Plot {key} on the timeline");
    if (is_number || is_plotted)
        && described(ui.selectable_label(is_plotted, icon::CHART_LINE), &words).clicked()
    {
        studio.request(Request::TogglePlot(key.to_owned()));
    }
}
