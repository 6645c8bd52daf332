//! Finding and making nodes of Yarn.

use super::Studio;
use crate::project::Content;
use crate::tree::{FileId, FileKind, capitalised};
use crate::yarn;

/// The name with a capital, and with only the letters that a title may hold.
pub fn title_for(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name);
    let name = name.trim_start_matches(|letter: char| !letter.is_alphabetic());
    let title = capitalised(&name.replace(|letter: char| !letter.is_alphanumeric(), "_"));
    if title.is_empty() { "Start".to_owned() } else { title }
}

fn first_node(title: &str, speaker: &str) -> String {
    let lead = if speaker.is_empty() { String::new() } else { format!("{speaker}: ") };
    format!("title: {title}\n---\n{lead}Good day.\n===\n")
}

fn content_of(text: String) -> Content {
    Content::Dialogue(yarn::File::parse(text.into()).into())
}

impl Studio {
    /// The file and the line of the first node with this title.
    pub fn place_of_conversation(&self, title: &str) -> Option<(FileId, u32)> {
        self.workspace.dialogues().find_map(|(file, own)| {
            Some((file.clone(), own.nodes.iter().find(|node| node.title == title)?.title_line))
        })
    }

    pub fn line_with_id(&self, id: &str) -> Option<(&FileId, &yarn::syntax::Line)> {
        let mut files = self.workspace.dialogues();
        files.find_map(|(file, own)| Some((file, own.lines.iter().find(|line| line.id == id)?)))
    }

    /// What a new file of this name holds: one node, whose title no other has.
    pub fn first_dialogue(&self, name: &str) -> Content {
        let plain = title_for(name);
        let numbered = (2..).map(|number| format!("{plain}{number}"));
        let mut titles = [plain.clone()].into_iter().chain(numbered);
        let title = titles.find(|title| self.place_of_conversation(title).is_none());
        content_of(first_node(&title.unwrap_or_default(), ""))
    }

    /// A node that has to be made goes into the file that is named after it.
    pub fn open_conversation(&mut self, title: &str, speaker: &str) -> Result<(), String> {
        if self.place_of_conversation(title).is_none() {
            let node = first_node(title, speaker);
            let parsed = yarn::File::parse(first_node(title, "").into());
            if !parsed.errors.is_empty() || parsed.nodes[0].title != title {
                return Err(format!(
                    "“{title}” cannot be a title. Use letters, digits and _, and begin with a letter."
                ));
            }
            let name = title.to_lowercase();
            let known = self
                .workspace
                .saved
                .names(FileKind::Dialogue)
                .find(|own| own.to_lowercase() == name);
            let file = FileId::dialogue(known.unwrap_or(&name));
            if let Some(Content::Dialogue(own)) = self.workspace.content(&file) {
                let gap = if own.source.ends_with('\n') { "\n" } else { "\n\n" };
                let content = content_of(format!("{}{gap}{node}", own.source));
                self.workspace.change(&file, |document| document.edit(content, None, None));
            } else {
                self.workspace.saved.ensure_free(&file, None)?;
                self.workspace.write(&file, content_of(node))?;
            }
        }
        if let Some((file, line)) = self.place_of_conversation(title) {
            self.reveal(&file, Some(line), None);
        }
        Ok(())
    }
}
