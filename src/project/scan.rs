//! Finds and reads a project's files. Names are only ever looked up among what is found here,
//! so no name can lead outside the project.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::files::{has_ending, real_path};
use super::{Content, File, Project, built_in_scripts, read_text};
use crate::tree::{FileId, FileKind, Problem};

/// Links that lead to folders with more such links could otherwise multiply without end.
const MOST_LINKED_FOLDERS: usize = 1000;

pub fn scan(known: &Project) -> Result<Project, String> {
    let root = Some(real_path(&known.root)).filter(|root| root.is_dir());
    let root = root.ok_or_else(|| format!("{}: there is no such folder", known.root.display()))?;
    let mut files = BTreeMap::new();
    let mut unfollowed = Vec::new();
    let mut linked = 0;
    for kind in FileKind::ALL {
        let folder = root.join(kind.folder());
        let visible =
            |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        let walk = WalkDir::new(&folder).min_depth(1).follow_links(true).sort_by_file_name();
        let mut entries = walk.into_iter().filter_entry(visible);
        while let Some(entry) = entries.next() {
            let found = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => match error.path() {
                    _ if error.depth() == 0 => continue,
                    Some(link) if link.is_symlink() => link,
                    Some(gone) if !gone.exists() => continue,
                    _ => return Err(error.to_string()),
                },
            };
            let parts = found.strip_prefix(&folder).into_iter().flatten();
            let inner = Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/");
            let path = format!("{}/{inner}", kind.folder());
            if inner.split('/').any(|part| part.starts_with('.')) {
                continue;
            } else if found.is_dir() {
                linked += usize::from(found.is_symlink());
                if let Some(why) = reason_not_to_follow(&root, found, linked) {
                    let message = format!("this link was not followed, since {why}");
                    let problem = Problem::warning(&FileId::new(kind, &inner), message);
                    unfollowed.push(Problem { path, ..problem });
                    if entry.is_ok() {
                        entries.skip_current_dir();
                    }
                }
                continue;
            }
            let Some(name) = name_of(kind, &inner) else { continue };
            let id = FileId::new(kind, name);
            if kind == FileKind::Language && has_ending(found, "xlsx") {
                // Excel keeps such a file beside a workbook while that is open.
                if found.file_name().is_some_and(|name| name.to_string_lossy().starts_with("~$")) {
                    continue;
                } else if let Some(File { path: Some(other), .. }) = files.get(&id) {
                    let message = format!(
                        "this workbook is not used, since {other} is the language's sheet; take it in, or remove one"
                    );
                    unfollowed.push(Problem { path, ..Problem::warning(&id, message) });
                    continue;
                }
            }
            let mut file = read(&root, found, &id, known.files.get(&id));
            if let Some(File { path: Some(other), .. }) = files.get(&id) {
                let message =
                    format!("{other} has the same name, \"{name}\"; rename or remove one");
                file.content = Err(Problem::error(&id, message));
            }
            if let Err(problem) = &mut file.content {
                problem.path.clone_from(&path);
            }
            files.insert(id, File { path: Some(path), ..file });
        }
    }
    for (name, source) in built_in_scripts() {
        let file = File {
            path: None,
            text: source.clone(),
            content: Ok(Content::Script(source)),
            modified: None,
        };
        files.entry(FileId::script(name)).or_insert(file);
    }
    let mut project = Project { root: known.root.clone(), files, unfollowed, ..Project::default() };
    project.dialogue = known.dialogue.clone();
    project.dialogue.outdate();
    project.variants = known.variants.updated(&project.tree_files());
    Ok(project)
}

/// `linked` counts the linked folders so far.
fn reason_not_to_follow(root: &Path, folder: &Path, linked: usize) -> Option<String> {
    let real = folder.is_symlink().then(|| real_path(folder))?;
    if !real.starts_with(root) {
        Some("it leads out of the project".to_owned())
    } else if folder.ancestors().skip(1).map(real_path).any(|above| above == real) {
        Some("it leads to a folder that holds it".to_owned())
    } else {
        (linked > MOST_LINKED_FOLDERS)
            .then(|| format!("it is past the limit of {MOST_LINKED_FOLDERS} linked folders"))
    }
}

/// The file's name without the longest of its kind's endings, in any letter case.
pub(super) fn name_of(kind: FileKind, inner: &str) -> Option<&str> {
    let stems = kind.endings().iter().filter_map(|ending| {
        let (stem, end) = inner.split_at_checked(inner.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    });
    stems.min_by_key(|stem| stem.len())
}

fn read(root: &Path, path: &Path, id: &FileId, known: Option<&File>) -> File {
    let modified = path.metadata().and_then(|data| data.modified()).ok();
    let failed = |problem| File { path: None, text: "".into(), content: Err(problem), modified };
    // The system's call is the quicker, but fails on some drives, such as a RAM disk.
    let real = path.canonicalize().unwrap_or_else(|_| real_path(path));
    if !real.starts_with(root) || !real.is_file() {
        return failed(Problem::error(
            id,
            "this is not a plain file inside the project (a link that leads outside?)",
        ));
    }
    let text: Arc<str> = match id.kind {
        FileKind::Map => "".into(),
        kind => match read_text(path, kind.most_bytes()) {
            Ok(text) => text.into(),
            Err(fault) => return failed(fault.into_problem(id)),
        },
    };
    match known.filter(|known| known.text == text && !text.is_empty()) {
        Some(known) => File { modified, ..known.clone() },
        None => File { path: None, content: Content::parse(id, &text), text, modified },
    }
}
