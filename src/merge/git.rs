//! What is asked of git: a tree as it was committed, and a merge of texts.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Version;
use crate::project::Project;
use crate::tree::{FileId, ResolvedVariant, Tree};

fn git(folder: &Path, args: &[&std::ffi::OsStr]) -> Result<Output, String> {
    let mut command = Command::new("git");
    // This is CREATE_NO_WINDOW. Without it, git would open a console beside the editor.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000);
    let output = command.arg("-C").arg(folder).args(args).stdin(Stdio::null()).output();
    output.map_err(|error| format!("git could not be started: {error}"))
}

/// A file that the last commit does not hold counts as an empty tree. A variant is laid over its base as the
/// project has that now, so that only its own changes show.
pub fn last_committed(project: &Project, name: &str) -> Result<Tree, String> {
    let path = &project.disk_path(&FileId::tree(name));
    let folder = path.parent().unwrap_or(path);
    let head = git(folder, &["rev-parse", "--verify", "HEAD"].map(AsRef::as_ref))?;
    if !head.status.success() {
        return Err(format!(
            "git finds no commit here: {}",
            String::from_utf8_lossy(&head.stderr).trim()
        ));
    }
    let mut name = OsString::from("HEAD:./");
    name.push(path.file_name().unwrap_or_default());
    let text = git(folder, &["cat-file".as_ref(), "blob".as_ref(), &name])?.stdout;
    let version = Version::read(&String::from_utf8_lossy(&text)).map_err(|fault| {
        format!("the committed version cannot be read: {}", fault.in_file(path))
    })?;
    let Some(variant) = version.variant else { return Ok(version.tree) };
    let base = project.tree(&variant.extends).ok_or_else(|| {
        format!("the committed version extends \"{}\", which is not there", variant.extends)
    })?;
    Ok(Tree::clone(&ResolvedVariant::new(variant.into(), base.clone())?.tree))
}

/// Base, ours and theirs merged line by line, with git's markers round each conflict. None if git cannot do that.
pub fn merge_as_text([base, ours, theirs]: [&Path; 3]) -> Option<String> {
    let words = ["merge-file", "--stdout", "-L", "ours", "-L", "base", "-L", "theirs", "--"];
    let mut args = Vec::from_iter(words.map(std::ffi::OsStr::new));
    args.extend([ours, base, theirs].map(Path::as_os_str));
    let output = git(Path::new("."), &args).ok()?;
    // Its exit code counts the conflicts, up to 127.
    output.status.code().filter(|code| (0..=127).contains(code))?;
    String::from_utf8(output.stdout).ok()
}
