//! Icons, and a system font for the letters that the built-in ones lack.

use eframe::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use eframe::egui::{self, FontData, FontDefinitions, FontFamily};

/// The first that is installed from each list is used: Chinese, Japanese, Korean, Thai, Arabic, Hebrew and Hindi.
const FALLBACKS: [&[&str]; 7] = [
    &[
        "Noto Sans CJK SC",
        "Source Han Sans SC",
        "Microsoft YaHei",
        "PingFang SC",
        "Hiragino Sans GB",
        "WenQuanYi Micro Hei",
    ],
    &["Yu Gothic", "Meiryo", "Hiragino Sans"],
    &["Malgun Gothic", "Apple SD Gothic Neo"],
    &["Noto Sans Thai", "Leelawadee UI", "Thonburi", "Tahoma", "Loma"],
    &["Noto Sans Arabic", "Segoe UI", "Geeza Pro", "DejaVu Sans"],
    &["Noto Sans Hebrew", "Segoe UI", "Arial Hebrew", "DejaVu Sans"],
    &["Noto Sans Devanagari", "Nirmala UI", "Kohinoor Devanagari", "Mangal", "Lohit Devanagari"],
];

pub fn install(ctx: &egui::Context) {
    let mut fonts = FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    ctx.set_fonts(fonts);

    // Finding and reading such a font takes longer than the first frame may.
    let ctx = ctx.clone();
    std::thread::spawn(move || {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        for names in FALLBACKS {
            let families: Vec<_> = names.iter().map(|name| fontdb::Family::Name(name)).collect();
            let face = system.query(&fontdb::Query { families: &families, ..Default::default() });
            let read =
                |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.to_vec()) };
            if let Some(data) = face.and_then(|face| system.with_face_data(face, read)) {
                let last = |family| InsertFontFamily { family, priority: FontPriority::Lowest };
                ctx.add_font(FontInsert::new(
                    names[0],
                    data,
                    [FontFamily::Proportional, FontFamily::Monospace].map(last).into(),
                ));
                ctx.request_repaint();
            }
        }
    });
}
