//! A report that a panic leaves behind, and the note about it at the next start.

use std::backtrace::Backtrace;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use eframe::egui;

/// The report has this name until it has been shown. Further panics add to it.
const UNSEEN: &str = "unseen.txt";

/// From now on, a panic on any thread is written into `folder`.
pub fn keep_reports_in(folder: PathBuf) {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let os = std::env::consts::OS;
        let arch = std::env::consts::ARCH;
        let version = env!("CARGO_PKG_VERSION");
        let thread = std::thread::current();
        let thread = thread.name().unwrap_or("unnamed");
        let trace = Backtrace::force_capture();
        let file = || std::fs::File::options().create(true).append(true).open(folder.join(UNSEEN));
        // If it cannot be written, standard error still gets it.
        let _ = std::fs::create_dir_all(&folder).and_then(|()| file()).and_then(|mut file| {
            writeln!(file, "Pleach {version} on {os} ({arch}), thread {thread}, {panic}\n\n{trace}")
        });
        usual(panic);
    }));
}

/// The report of an earlier run that has not been shown yet, with a name of its own from now on.
pub fn take_report(folder: &Path) -> Option<PathBuf> {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let path = folder.join(format!("crash-{seconds}.txt"));
    std::fs::rename(folder.join(UNSEEN), &path).ok().map(|()| path)
}

/// It is no dialog, since the offer to recover edits comes at the same moment.
pub fn show(ctx: &egui::Context, report: &mut Option<PathBuf>) {
    let Some(path) = report.clone() else { return };
    let window =
        egui::Window::new("Pleach had a fault last time").collapsible(false).resizable(false);
    window.anchor(egui::Align2::RIGHT_BOTTOM, [-16.0, -16.0]).show(ctx, |ui| {
        ui.label("It left this report, which has been sent to nobody. Please pass it on to whoever gave you Pleach.");
        ui.monospace(path.to_string_lossy());
        ui.horizontal(|ui| {
            if ui.button("Copy the report").clicked() {
                ctx.copy_text(std::fs::read_to_string(&path).unwrap_or_default());
            }
            report.take_if(|_| ui.button("Close this note").clicked());
        });
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_leaves_a_report_that_is_offered_once() {
        let folder = tempfile::tempdir().unwrap();
        super::keep_reports_in(folder.path().join("crashes"));
        std::thread::spawn(|| panic!("out of luck")).join().unwrap_err();
        drop(std::panic::take_hook());
        let report = super::take_report(&folder.path().join("crashes")).unwrap();
        let text = std::fs::read_to_string(report).unwrap();
        assert!(
            ["out of luck", "crash.rs", std::env::consts::OS]
                .iter()
                .all(|word| text.contains(word)),
            "{text}"
        );
        assert_eq!(super::take_report(&folder.path().join("crashes")), None);
    }
}
