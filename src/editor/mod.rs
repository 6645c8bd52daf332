//! The window. This is the only place that names egui.
//!
//! Panes read the [`Studio`] and put requests on its queue, which `dispatch` serves. None keeps a
//! copy of a document.

mod accepted;
mod command;
mod controls;
mod crash;
mod dialogs;
mod dispatch;
mod dock;
mod fonts;
mod form;
mod gestures;
mod hour_strip;
mod job;
mod notice;
mod pane;
mod panes;
mod picker;
mod player;
mod prop_icons;
mod request;
mod settings;
mod shortcuts;
mod spreading;
mod studio;
mod tabs;
mod theme;
mod toolbar;
mod widgets;
mod workspace;

use std::net::SocketAddr;
use std::path::PathBuf;

use eframe::egui;

use dispatch::EditorWindow;
use request::{AfterSaving, DialogRequest};
use settings::Settings;
use studio::Studio;

const DOCK_KEY: &str = "workspaces";
const SETTINGS_KEY: &str = "settings";
const APP_ID: &str = "pleach";

pub struct Editor {
    window: EditorWindow,
    dock: dock::Docks,
    title: String,
    crash_report: Option<PathBuf>,
}

/// Why there can be no window.
pub struct WindowError {
    pub cause: String,
    /// There is a display, but its graphics are too old.
    pub lacks_opengl: bool,
}

/// Runs the editor until it is closed.
pub fn open_window(
    folder: PathBuf,
    recording: Option<PathBuf>,
    listen: Option<SocketAddr>,
) -> Result<(), WindowError> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/desktop/icon.png"));
    let viewport = egui::ViewportBuilder::default()
        .with_icon(icon.unwrap_or_default())
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([800.0, 500.0]);
    let options =
        eframe::NativeOptions { viewport: viewport.with_app_id(APP_ID), ..Default::default() };
    let crashes = eframe::storage_dir(APP_ID).map(|folder| folder.join("crashes"));
    if let Some(folder) = &crashes {
        crash::keep_reports_in(folder.clone());
    }
    let create = Box::new(move |creation: &eframe::CreationContext| {
        let recovery = eframe::storage_dir(APP_ID).map(|folder| folder.join("recovery"));
        let mut editor = Editor::new(creation, folder, recovery);
        editor.crash_report = crashes.as_deref().and_then(crash::take_report);
        let studio = &mut editor.window.studio;
        if let Some(Err(cause)) = recording.map(|path| studio.open_recording(&path)) {
            studio.tell(Err(cause));
        }
        if listen.is_some() {
            studio.listen(listen);
        }
        Ok(Box::new(editor) as _)
    });
    eframe::run_native("Pleach", options, create).map_err(|error| {
        // The window library puts its own source file before the cause.
        let words = error.to_string();
        let cause = words.rsplit(": ").next().unwrap_or(&words).to_owned();
        let lacks_display =
            matches!(error, eframe::Error::Winit(_) | eframe::Error::WinitEventLoop(_));
        WindowError { cause, lacks_opengl: !lacks_display }
    })
}

impl Editor {
    /// Unsaved edits are kept in `recovery_folder` against a crash.
    pub fn new(
        creation: &eframe::CreationContext,
        folder: PathBuf,
        recovery_folder: Option<PathBuf>,
    ) -> Self {
        theme::install(&creation.egui_ctx);
        fonts::install(&creation.egui_ctx);
        let settings: Settings = creation
            .storage
            .and_then(|storage| eframe::get_value(storage, SETTINGS_KEY))
            .unwrap_or_default();
        let dock = creation
            .storage
            .and_then(|storage| eframe::get_value(storage, DOCK_KEY))
            .filter(dock::Docks::is_whole);
        let studio =
            Studio::new(&creation.egui_ctx, &folder, Settings { recovery_folder, ..settings });
        Self {
            window: EditorWindow::new(studio),
            dock: dock.unwrap_or_default(),
            title: String::new(),
            crash_report: None,
        }
    }

    /// Whether the checks and the preview have caught up with everything that was asked of them.
    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        let EditorWindow { studio, panes, dialog, .. } = &self.window;
        studio.workspace.is_settled()
            && studio.player.is_settled()
            && panes.is_settled()
            && dialog.as_ref().is_none_or(|dialog| dialog.is_settled())
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.window.studio.workspace.unsaved().next().is_some()
    }

    fn keep_title(&mut self, ctx: &egui::Context) {
        let workspace = &self.window.studio.workspace;
        let unsaved = if self.has_unsaved_edits() { " •" } else { "" };
        let title = format!("{}{unsaved} – Pleach", workspace.name());
        if title != self.title {
            ctx.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for Editor {
    /// Unlike `ui`, this is also called while the window is minimised or covered.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        use egui::ViewportCommand::{CancelClose, Focus, Minimized};
        // A designer who looks at his game has this window covered, and his saved files must still reach it.
        self.window.serve();
        self.window.studio.catch_up();
        self.window.studio.pass_changes_on();
        if ctx.input(|input| input.viewport().close_requested()) && self.has_unsaved_edits() {
            for command in [CancelClose, Minimized(false), Focus] {
                ctx.send_viewport_cmd(command);
            }
            self.window.studio.ask(DialogRequest::Unsaved(AfterSaving::Quit));
        }
    }

    /// The system may end the program with no request to close, as Cmd+Q does on macOS.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.window.studio.workspace.close();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        let window = &mut self.window;
        window.serve();
        window.panes.catch_up(&window.studio);
        widgets::settle_focus(&ctx);
        shortcuts::read(&ctx, &window.studio);
        window.serve();

        egui::Panel::top("toolbar")
            .show(ui, |ui| toolbar::show(ui, &window.studio, self.dock.current));
        window.serve();
        dock::show(ui, &mut self.dock, window);
        window.panes.manual.show(&ctx);
        crash::show(&ctx, &mut self.crash_report);
        dialogs::show(&ctx, &mut window.studio, &mut window.dialog);
        window.serve();
        notice::show(&mut window.studio);
        window.studio.end_frame();
        self.keep_title(&ctx);
        // The system puts an input method's list below this rectangle, which egui makes the whole field.
        ctx.output_mut(|output| {
            if let Some(ime) = &mut output.ime {
                ime.rect = ime.cursor_rect;
            }
        });
    }

    fn auto_save_interval(&self) -> std::time::Duration {
        std::time::Duration::from_secs(5)
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, DOCK_KEY, &self.dock);
        eframe::set_value(storage, SETTINGS_KEY, self.window.studio.remember_place());
    }
}
