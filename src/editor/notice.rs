//! News at the bottom of the window.

use eframe::egui;

use super::studio::Studio;
use super::theme;

/// Seconds for which good news shows. Bad news stays until it is clicked.
const NOTICE_SECONDS: f64 = 4.0;

pub fn show(studio: &mut Studio) {
    let Some((news, since)) = &studio.notice else { return };
    let left = since + NOTICE_SECONDS - studio.ctx.input(|input| input.time);
    let area = egui::Area::new("notice".into())
        .anchor(egui::Align2::CENTER_BOTTOM, [0.0, -16.0])
        .order(egui::Order::Tooltip);
    let dismissed = area.show(&studio.ctx, |ui| {
        let colors = theme::colors(ui);
        let frame = egui::Frame::popup(ui.style())
            .inner_margin(10)
            .stroke((1.5, if news.is_ok() { colors.selection } else { colors.failure }));
        frame.show(ui, |ui| {
            ui.set_max_width(560.0);
            let (Ok(words) | Err(words)) = news;
            ui.label(words);
            news.is_err() && ui.button("Dismiss").clicked()
        })
    });
    if dismissed.inner.inner || (news.is_ok() && left <= 0.0) {
        studio.notice = None;
        studio.ctx.request_repaint();
    } else if news.is_ok() {
        studio.ctx.request_repaint_after_secs(left as f32);
    }
}
