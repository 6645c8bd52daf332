//! Gives each line of Yarn an id that no other line has.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Workspace;
use crate::project::Content;
use crate::tree::FileId;
use crate::yarn::File;
use crate::yarn::syntax::{Line, TokenKind};

impl Workspace {
    /// The file without the ids that it repeats, or that it has taken from another file since it was `earlier`.
    /// An id stays with the line that still has the words that it had then. None if there is no such id.
    pub fn without_repeated_ids(
        &self,
        file: &FileId,
        now: &File,
        earlier: Option<&File>,
    ) -> Option<File> {
        let others = self.dialogues().filter(|(other, _)| *other != file);
        let elsewhere: HashSet<&str> =
            others.flat_map(|(_, other)| &other.lines).map(|line| &*line.id).collect();
        let earlier: HashMap<&str, &Line> =
            earlier.iter().flat_map(|file| &file.lines).map(|line| (&*line.id, line)).collect();
        let mut owners = HashMap::<&str, &Line>::new();
        for line in &now.lines {
            let was = earlier.get(&*line.id);
            let is_as_it_was = |line: &Line| was.is_some_and(|was| was.text == line.text);
            let is_better = |owner: &&Line| is_as_it_was(line) && !is_as_it_was(owner);
            if (was.is_some() || !elsewhere.contains(&*line.id))
                && owners.get(&*line.id).is_none_or(is_better)
            {
                owners.insert(&line.id, line);
            }
        }
        let sound: HashSet<u32> = now.lines.iter().map(|line| line.number).collect();
        let mut text = String::new();
        let mut copied = 0;
        for token in now.tokens.iter().filter(|token| token.kind == TokenKind::LineId) {
            let id = now.source[token.span.clone()].trim_start_matches(['#', ' ']);
            if sound.contains(&token.line)
                && owners.get(id).is_none_or(|owner| owner.number != token.line)
            {
                text.push_str(now.source[copied..token.span.start].trim_end_matches([' ', '\t']));
                copied = token.span.end;
            }
        }
        (copied > 0).then(|| File::parse((text + &now.source[copied..]).into()))
    }

    /// For a document that is about to be saved.
    pub(super) fn give_line_ids(&mut self, file: &FileId) {
        let Some(document) = self.documents.get(file) else { return };
        let Content::Dialogue(now) = &document.now().content else { return };
        let earlier = match document.base() {
            Some(Content::Dialogue(earlier)) => Some(&**earlier),
            _ => None,
        };
        let own = self.without_repeated_ids(file, now, earlier).map_or(now.clone(), Arc::new);
        let own = own.with_ids().map_or(own, |text| File::parse(text.into()).into());
        self.change(file, |document| document.amend(Content::Dialogue(own)));
    }
}
