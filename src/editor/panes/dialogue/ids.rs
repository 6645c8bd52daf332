//! Keeps the lines' ids out of the text that is typed in, and with their lines through any edit.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::yarn::File;
use crate::yarn::syntax::TokenKind;

/// An id that the editor does not show.
#[derive(Clone)]
struct HiddenId {
    /// The byte of the shown line before which it stands.
    at: usize,
    /// With the spaces before it.
    text: String,
}

/// The ids of lines that have been cut or deleted, by those lines' text. A line that is pasted gets its own back.
pub type LooseIds = HashMap<String, String>;

/// A file, and the text that the editor shows for it. The two have the same lines.
pub struct ShownFile {
    pub file: Arc<File>,
    pub text: String,
    /// For each line.
    ids: Vec<Option<HiddenId>>,
}

/// The byte at which a line takes an id. None if it takes none.
/// One that is half typed, or has been made a comment, keeps its id at its end.
fn place_for_id(line: &str) -> Option<usize> {
    const HEAD: &str = "title: a\n---\n";
    let file = File::parse(format!("{HEAD}{line}\n===").into());
    let is_only = |kind| matches!(&file.tokens.iter().find(|token| token.line == 3), Some(first) if first.kind == kind);
    match file.lines.first() {
        Some(own) => own.id_at.map(|at| at - HEAD.len()),
        None => (!file.errors.is_empty() || is_only(TokenKind::Comment))
            .then_some(line.trim_end().len()),
    }
}

fn shared<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

/// For each new line, the old one that it was, among lines that an edit has touched.
fn origins(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut by_words = HashMap::<&str, VecDeque<usize>>::new();
    for (index, line) in old.iter().enumerate() {
        by_words.entry(line.trim()).or_default().push_back(index);
    }
    let mut origins =
        Vec::from_iter(new.iter().map(|line| by_words.get_mut(line.trim())?.pop_front()));
    let mut is_free = vec![false; old.len()];
    for index in by_words.into_values().flatten() {
        is_free[index] = true;
    }
    let mut pairs = Vec::new();
    if old.len() == new.len() {
        pairs.extend((0..old.len()).map(|index| (index, index)));
    } else if let (Some(old_last), Some(new_last)) = (old.last(), new.last()) {
        // Lines were split or joined. Whichever end has kept more of its line goes first.
        let start = shared(old[0].trim().chars(), new[0].trim().chars());
        let end = shared(old_last.trim().chars().rev(), new_last.trim().chars().rev());
        let mut ends = [(start, (0, 0)), (end, (old.len() - 1, new.len() - 1))];
        ends.sort_by_key(|(kept, _)| std::cmp::Reverse(*kept));
        pairs.extend(ends.into_iter().filter(|(kept, _)| *kept > 1).map(|(_, pair)| pair));
    }
    for (from, to) in pairs {
        if origins[to].is_none() && std::mem::take(&mut is_free[from]) {
            origins[to] = Some(from);
        }
    }
    origins
}

impl ShownFile {
    pub fn new(file: Arc<File>, hides_ids: bool) -> Self {
        let source = &file.source;
        let mut ids = vec![None; source.split('\n').count()];
        let mut text = String::new();
        let mut copied = 0;
        for token in file.tokens.iter().filter(|token| hides_ids && token.kind == TokenKind::LineId)
        {
            let id = &mut ids[token.line as usize - 1];
            if id.is_none() {
                let before = source[copied..token.span.start].trim_end_matches([' ', '\t']);
                let at = before.rsplit('\n').next().unwrap_or_default().len();
                *id = Some(HiddenId {
                    at,
                    text: source[copied + before.len()..token.span.end].to_owned(),
                });
                text.push_str(before);
                copied = token.span.end;
            }
        }
        text.push_str(&source[copied..]);
        Self { file, text, ids }
    }

    /// The bytes of the file's source that are not shown, in order.
    pub fn hidden(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.file.source.split('\n').zip(&self.ids).filter_map(move |(line, id)| {
            let own = start;
            start += line.len() + 1;
            id.as_ref().map(|id| own + id.at..own + id.at + id.text.len())
        })
    }

    /// Makes the file what it must be for this text to be shown.
    pub fn edit(&mut self, text: &str, loose: &mut LooseIds) {
        if text == self.text {
            return;
        }
        let old = Vec::from_iter(self.text.split('\n'));
        let new = Vec::from_iter(text.split('\n'));
        let head = shared(old.iter(), new.iter());
        let tail = shared(old[head..].iter().rev(), new[head..].iter().rev());
        let touched = head..old.len() - tail;
        let before = &old[touched.clone()];
        let after = &new[head..new.len() - tail];

        let mut unclaimed = self.ids[touched.clone()].to_vec();
        let mut ids = vec![None; after.len()];
        for ((line, id), origin) in after.iter().zip(&mut ids).zip(origins(before, after)) {
            let kept = origin.filter(|from| unclaimed[*from].is_some());
            if let Some(from) = kept.filter(|from| before[*from] == *line) {
                *id = unclaimed[from].take();
            } else if (kept.is_some() || loose.contains_key(line.trim()))
                && let Some(at) = place_for_id(line)
            {
                let text =
                    loose.remove(line.trim()).or_else(|| Some(unclaimed[kept?].take()?.text));
                *id = text.map(|text| HiddenId { at, text });
            }
        }
        for (line, id) in before.iter().zip(unclaimed) {
            loose.extend(id.map(|id| (line.trim().to_owned(), id.text)));
        }
        self.ids.splice(touched, ids);

        let mut source = String::with_capacity(self.file.source.len() + 64);
        for (line, id) in new.iter().zip(&self.ids) {
            match id {
                Some(id) => source.extend([&line[..id.at], &id.text, &line[id.at..]]),
                None => source.push_str(line),
            }
            source.push('\n');
        }
        source.pop();
        self.file = File::parse(source.into()).into();
        self.text = text.to_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "A: One. #line:a\n-> Two #line:b #sad // why\n    A: Three.  #line:c";

    /// The body of the file after the editor has shown each of these bodies in turn.
    fn after(bodies: &[&str]) -> String {
        let node = |body: &str| format!("title: T\n---\n{body}\n===\n");
        let mut shown = ShownFile::new(File::parse(node(BODY).into()).into(), true);
        assert_eq!(shown.text, node("A: One.\n-> Two #sad // why\n    A: Three."));
        let mut loose = LooseIds::new();
        for body in bodies {
            shown.edit(&node(body), &mut loose);
        }
        shown.file.source["title: T\n---\n".len()..].trim_end_matches("\n===\n").to_owned()
    }

    #[test]
    fn an_id_stays_with_its_line_while_that_is_typed_in_split_or_joined() {
        let rest = "\n-> Two #sad // why\n    A: Three.";
        for (typed, wanted) in [
            ("A: One. More", "A: One. More #line:a"),
            ("A: One. {$", "A: One. {$ #line:a"),
            ("A: One. // note", "A: One. #line:a // note"),
            ("\nA: One.", "\nA: One. #line:a"),
            ("A: On\ne.", "A: On #line:a\ne."),
            ("A: One.\nA: One.", "A: One. #line:a\nA: One."),
            ("A: One. #line:mine", "A: One. #line:mine"),
            ("<<wait 1>>", "<<wait 1>>"),
            ("", ""),
        ] {
            assert_eq!(
                after(&[&format!("{typed}{rest}")]),
                BODY.replace("A: One. #line:a", wanted)
            );
        }
        assert_eq!(after(&["Three."]), "Three.  #line:c");
    }

    #[test]
    fn a_line_that_is_cut_and_pasted_takes_its_id_along() {
        let moved = after(&[
            "-> Two #sad // why\n    A: Three.",
            "-> Two #sad // why\n    A: Three.\n    A: One.",
        ]);
        assert_eq!(
            moved,
            "-> Two #line:b #sad // why\n    A: Three.  #line:c\n    A: One. #line:a"
        );
    }
}
