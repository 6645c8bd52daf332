//! Opening the editor, from a terminal or by a double-click.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use super::{Cli, CliError};
use crate::debug::game::Lines;
use crate::project::Project;

/// Opens the project or the recording that was named, or else the project in `current`.
pub(super) fn run(
    named: Option<PathBuf>,
    current: PathBuf,
    listen: Option<Option<SocketAddr>>,
) -> Result<(), CliError> {
    let listen = listen.map(|address| address.unwrap_or(crate::Link::USUAL_ADDRESS));
    let opened = match named {
        Some(file) if file.is_file() => match Lines::open(&file) {
            Ok(_) => open(chosen_or_new(current), Some(file), None),
            Err(cause) => Err(CliError::WrongCall(format!(
                "the editor opens a project's folder or a game's recording; {cause}"
            ))),
        },
        named => open(named.unwrap_or_else(|| chosen_or_new(current)), None, listen),
    };
    #[cfg(all(windows, feature = "editor"))]
    if let Err(CliError::Errors(words) | CliError::WrongCall(words)) = &opened
        && std::os::windows::io::AsRawHandle::as_raw_handle(&std::io::stderr()).is_null()
    {
        // After a double-click there is no console in which the error could be read.
        show_dialog(words);
    }
    opened
}

#[cfg(feature = "editor")]
fn show_dialog(words: &str) {
    let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
    dialog.set_title("Pleach").set_description(words).show();
}

/// After a double-click, the current folder is the program's own, the home folder or the root, and
/// a designer's files do not belong among what is there. They get a folder of their own instead.
fn chosen_or_new(current: PathBuf) -> PathBuf {
    let is_chosen = current != Path::new(".")
        || std::io::stdin().is_terminal()
        || is_empty(&current)
        || Project::open(&current).is_ok_and(|project| !project.is_empty());
    let home = std::env::home_dir().filter(|_| !is_chosen);
    home.and_then(|home| empty_folder_in(&home.join("Pleach"))).unwrap_or(current)
}

/// Files whose names begin with a dot do not count, since file managers leave some of their own.
fn is_empty(folder: &Path) -> bool {
    let is_hidden = |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().starts_with('.');
    folder.read_dir().is_ok_and(|entries| entries.flatten().all(is_hidden))
}

/// The first of `Project 1`, `Project 2` and so on that is empty or can be made.
fn empty_folder_in(parent: &Path) -> Option<PathBuf> {
    let mut folders = (1..).map(|number| parent.join(format!("Project {number}")));
    let folder = folders.find(|folder| !folder.exists() || is_empty(folder))?;
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}

#[cfg_attr(not(feature = "editor"), expect(unused_variables))]
fn open(
    folder: PathBuf,
    recording: Option<PathBuf>,
    listen: Option<SocketAddr>,
) -> Result<(), CliError> {
    if !folder.is_dir() {
        let name = folder.to_string_lossy();
        let hint = crate::tree::did_you_mean(
            &name,
            <Cli as clap::CommandFactory>::command().get_subcommands().map(clap::Command::get_name),
        );
        return Err(CliError::WrongCall(format!(
            "\"{name}\" is neither a folder nor a command (see `pleach --help`){hint}"
        )));
    }
    #[cfg(feature = "editor")]
    return crate::editor::open_window(folder, recording, listen).map_err(|error| {
        let cause = error.cause;
        // On Windows every error of a double-click gets a dialog.
        if error.lacks_opengl && !std::io::stderr().is_terminal() {
            let words = format!(
                "Pleach needs OpenGL 2 or later, and this computer does not offer it. That is common in a virtual \
                 machine or over a remote desktop. Switch 3D graphics on there, or update the graphics driver.\n\n{cause}"
            );
            if !cfg!(windows) {
                show_dialog(&words);
            }
            return CliError::Errors(words);
        }
        CliError::Errors(format!(
            "the editor needs a display with OpenGL, and no window could be opened: {cause}\n\
             Without one, `pleach run SCENE` plays a scene and prints its timeline."
        ))
    });
    #[cfg(not(feature = "editor"))]
    Err(CliError::WrongCall(
        "this build has no editor; `pleach --help` lists its commands".to_owned(),
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_double_click_gets_the_first_folder_that_holds_nobodys_work() {
        let home = tempfile::tempdir().unwrap();
        let next = || super::empty_folder_in(&home.path().join("Pleach")).unwrap();
        std::fs::write(next().join(".DS_Store"), "").unwrap();
        assert!(next().ends_with("Project 1"));
        std::fs::write(next().join("notes.txt"), "").unwrap();
        assert!(next().ends_with("Project 2"));
    }
}
