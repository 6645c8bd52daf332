//! Files of tools that Pleach cannot read, so that a refusal can name the tool.

use std::io::Read;
use std::path::Path;

use quick_xml::events::Event;

/// Bytes at the start of a file that are looked at.
const HEAD: u64 = 64 << 10;

/// The tool that wrote the file, if it is one of those known. The file need not be text.
pub fn tool_of(path: &Path) -> Option<&'static str> {
    let mut head = Vec::new();
    if path.is_file() {
        std::fs::File::open(path).ok()?.take(HEAD).read_to_end(&mut head).ok()?;
    }
    // Without its zero bytes, the ASCII in UTF-16 reads as it does in UTF-8.
    head.retain(|byte| *byte != 0);
    let head = String::from_utf8_lossy(&head);
    let text = head.trim_start_matches(['\u{feff}', '\u{fffd}']).trim_start();
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    if name.ends_with(".ldtk") || name.ends_with(".ldtkl") || is_ldtk(text) {
        Some("LDtk")
    } else if name.ends_with(".bson.bytes") || is_behaviac(text) {
        Some("behaviac")
    } else if text.starts_with("[gd_") || text.starts_with("RSRC") {
        let marks =
            ["type=\"BehaviorTree\"", "type=\"BTPlayer\"", "type=\"LimboHSM\"", "root_task"];
        Some(if marks.iter().any(|mark| text.contains(mark)) { "LimboAI" } else { "Godot" })
    } else {
        None
    }
}

/// A project or a level, with or without the header that LDtk leaves out of a minified file.
fn is_ldtk(text: &str) -> bool {
    let has = |words: &str| text.contains(words);
    text.starts_with('{')
        && (has("\"LDtk Project JSON\"")
            || has("\"jsonVersion\"") && has("\"defaultGridSize\"")
            || has("\"layerInstances\"") && has("\"pxWid\""))
}

/// A tree as its designer saves it or exports it, its workspace, or its list of agents' types.
fn is_behaviac(text: &str) -> bool {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut events = std::iter::from_fn(|| reader.read_event().ok());
    let outermost = events.find_map(|event| match event {
        Event::Start(tag) | Event::Empty(tag) => {
            Some(String::from_utf8_lossy(tag.name().as_ref()).to_lowercase())
        }
        Event::Eof => Some(String::new()),
        _ => None,
    });
    let has = |words: &str| text.to_lowercase().contains(words);
    match outermost.as_deref() {
        _ if !text.starts_with('<') => {
            text.starts_with('{') && has("\"behavior\"") && has("\"agenttype\"")
        }
        Some("behavior") => true,
        Some("workspace") => has("<export") || has("behavior"),
        Some("meta" | "metas" | "agents") => has("behaviac") || has("classfullname"),
        _ => false,
    }
}
