//! Brings other tools' trees into a project. Each format's reader turns its file into [`Foreign`]
//! nodes and maps those to Pleach's; [`ImportBuilder`] collects the trees, the scripts and the report.

mod behavior3;
mod behavior3_editor;
mod btcpp;
mod builder;
mod expression;
mod foreign;
mod nodes;
mod report;
mod stub;
mod traits;
mod xlua;

use std::path::Path;

use builder::ImportBuilder;
use foreign::Foreign;
pub use report::ImportReport;

use crate::project::map::tool_of;
use crate::project::{Batch, Content, Project, Replaces, read_text, supervise};
use crate::tree::json::{self, Fault};
use crate::tree::{FileKind, Json, limits};

const FORMATS: &str = "BehaviorTree.CPP or Groot XML, or the JSON of behavior3, behavior3editor or an XLua node editor";

/// Writes only files that are not there yet, and none if the import fails.
pub fn import(project: &Project, path: &Path) -> Result<ImportReport, String> {
    let own = project.clone();
    let path = path.to_owned();
    let (report, texts) = supervise(move || {
        let mut builder = ImportBuilder::new(&own, &path);
        let format = read(&mut builder, &path)?;
        builder.finish(format).map_err(|fault| fault.in_file(&path))
    })
    .map_err(|lost| lost.to_string())??;
    let mut batch = Batch::new(&project.root);
    for (file, text) in report.files.iter().zip(texts) {
        let path = project.disk_path(file);
        Content::ensure_readable(file, &path, &text.as_str().into())?;
        batch.write(&path, text, Replaces::Nothing)?;
    }
    batch.commit("the import")?;
    Ok(report)
}

/// Hands a file's text to `read`. A fault names the file and its line.
fn with_text<T>(path: &Path, read: impl FnOnce(&str) -> Result<T, Fault>) -> Result<T, String> {
    let text = read_text(path, limits::FILE_BYTES).map_err(|fault| fault.in_file(path))?;
    read(&text).map_err(|fault| fault.located_in(&text).in_file(path))
}

fn read(builder: &mut ImportBuilder, path: &Path) -> Result<&'static str, String> {
    type Reader = fn(&mut ImportBuilder, &Path) -> Result<(), String>;
    if let Some(tool) = tool_of(path) {
        let words =
            format!("this is a file of {tool}, which Pleach cannot import; it imports {FORMATS}");
        return Err(Fault::new(words).in_file(path));
    }
    let (format, reader) = with_text(path, |text| -> Result<(&str, Reader), Fault> {
        if text.trim_start().starts_with('<') {
            return Ok(("BehaviorTree.CPP XML", btcpp::read));
        }
        let data = json::parse(text)?;
        let has = |data: &Json, key: &str| data.get(key).is_some();
        if has(&data, "format") {
            Err(Fault::new(format!(
                "it is one of Pleach's own files; copy a tree into {}/ instead",
                FileKind::Tree.folder()
            )))
        } else if [&data, &data["data"]]
            .iter()
            .any(|data| has(data, "trees") || data["nodes"].is_object())
        {
            Ok(("behavior3 JSON", behavior3::read))
        } else if has(&data, "type") || has(&data, "scriptName") {
            Ok(("an XLua node editor's JSON", xlua::read))
        } else if data["root"].is_object() || data[0]["type"].is_string() {
            Ok(("behavior3editor JSON", behavior3_editor::read))
        } else {
            Err(Fault::new(format!("it is in none of the formats that can be imported: {FORMATS}")))
        }
    })?;
    reader(builder, path).map(|()| format)
}
