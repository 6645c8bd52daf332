//! Renames in Yarn. Only the names change, so a file keeps its comments and its layout.

use std::ops::Range;

use super::{Renamer, RenamingPlan, Sort, type_by_name};
use crate::analysis::write::quote;
use crate::project::search::SearchHit;
use crate::project::{Content, Infos, Project};
use crate::tree::{FileId, FileKind, Json, Type, capitalised, composed};
use crate::yarn::syntax::{Command, TokenKind, Word};
use crate::yarn::{Action, File, Function};

/// Bytes of a file, and what takes their place.
type Replacement = (Range<usize>, String);

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// A variable or a title.
    Bare,
    /// In any letter case.
    Speaker,
    /// Between quotation marks.
    Quoted,
    /// A command's word, which needs quotation marks if it holds a space.
    Word,
}

/// A place that may name something.
pub(super) struct Mention {
    pub text: String,
    /// `Any` where that cannot be told.
    pub of: Type,
    span: Range<usize>,
    line: u32,
    spelling: Spelling,
}

fn type_of_argument(function: &str) -> Type {
    match Function::named(function).map(|function| function.names) {
        Some("items") => Type::Item,
        Some("quests") => Type::Quest,
        Some("keys") => Type::Key,
        Some("nodes") => Type::Dialogue,
        _ => Type::Any,
    }
}

fn mentions_in_tokens(file: &File) -> impl Iterator<Item = Mention> {
    file.tokens.iter().enumerate().filter_map(|(index, token)| {
        let (of, spelling) = match token.kind {
            TokenKind::Variable => (Type::Shared, Spelling::Bare),
            TokenKind::Title | TokenKind::Target => (Type::Dialogue, Spelling::Bare),
            TokenKind::Speaker => (Type::Agent, Spelling::Speaker),
            TokenKind::Text => {
                // A bracket and a quotation mark stand between a function and its first text.
                let callee = index.checked_sub(3).map(|place| &file.tokens[place]);
                let callee = callee.filter(|callee| callee.kind == TokenKind::Function);
                let of = callee.map(|callee| type_of_argument(&file.source[callee.span.clone()]));
                (of.unwrap_or(Type::Any), Spelling::Quoted)
            }
            _ => return None,
        };
        let text = composed(&file.source[token.span.clone()]);
        Some(Mention { text, of, span: token.span.clone(), line: token.line, spelling })
    })
}

fn spelling_of(word: &Word) -> Spelling {
    if word.is_quoted { Spelling::Quoted } else { Spelling::Word }
}

fn spelt(name: &str, spelling: Spelling) -> String {
    let is_plain = !name.contains(|letter: char| letter.is_whitespace() || "\"=".contains(letter));
    match spelling {
        Spelling::Word if !is_plain => quote(name),
        Spelling::Quoted => name.replace('\\', "\\\\").replace('"', "\\\""),
        _ => name.to_owned(),
    }
}

fn replaced(file: &File, mut replacements: Vec<Replacement>) -> File {
    replacements.sort_by_key(|(span, _)| (span.start, span.end));
    let mut source = file.source.to_string();
    for (span, new) in replacements.into_iter().rev() {
        source.replace_range(span, &new);
    }
    File::parse(source.into())
}

/// The byte at which the word begins, before any quotation mark but after any `name=`.
fn start_of(file: &File, word: &Word) -> usize {
    let before = &file.source[..word.span.start];
    before.len() - before.chars().next_back().filter(|_| word.is_quoted).map_or(0, char::len_utf8)
}

impl Project {
    /// The script or the tree that the command runs, and the word that names it.
    pub fn file_of_command<'a>(&self, command: &'a Command) -> Option<(FileId, &'a Word)> {
        match command.name()? {
            "run" => command.words.get(1).and_then(|word| Some((FileId::tree(word.text()?), word))),
            name => Some((self.script_of_command(name)?, &command.words[0])),
        }
    }

    /// The file with each command that runs `from` running `to`.
    pub fn retarget_yarn(&self, file: &File, from: &FileId, to: &str) -> File {
        let named = file.commands.iter().filter_map(|command| self.file_of_command(command));
        let own = named.filter(|(named, _)| named == from);
        replaced(
            file,
            own.map(|(_, word)| (word.span.clone(), spelt(to, spelling_of(word)))).collect(),
        )
    }

    fn action_of(&self, infos: &Infos, command: &Command) -> Option<Action> {
        let (file, _) = self.file_of_command(command)?;
        let params = match file.kind {
            FileKind::Tree => Some(self.tree(&file.name)?.params()),
            _ => infos.get(&file.name).and_then(|info| info.meta.params.clone()),
        };
        Some(Action { file, params, frees_talkers: false })
    }

    pub(super) fn mentions_in(&self, infos: &Infos, file: &File) -> Vec<Mention> {
        let mut mentions = Vec::from_iter(mentions_in_tokens(file));
        for command in &file.commands {
            let mut add = |word: &Word, of: Type| {
                mentions.extend(word.text().map(|text| Mention {
                    text: composed(text),
                    of,
                    span: word.span.clone(),
                    line: command.line,
                    spelling: spelling_of(word),
                }));
            };
            let action = self.action_of(infos, command);
            let Some((action, Ok(arguments))) =
                action.as_ref().map(|action| (action, command.arguments(action)))
            else {
                for word in command.words.iter().skip(1) {
                    add(word, Type::Any);
                }
                continue;
            };
            for (name, word) in arguments {
                let param = action.params.iter().flatten().find(|param| param.name == name);
                let of = param.map(|param| param.of.clone());
                let of = of.filter(|of| !matches!(of, Type::Any | Type::String));
                add(word, of.unwrap_or_else(|| type_by_name(name)));
            }
        }
        mentions
    }
}

impl Renamer<'_> {
    /// A speaker keeps his capital.
    fn speaker(&self, written: &str) -> Option<String> {
        let is_meant =
            self.sort.is_in_the_world() && written.to_lowercase() == self.old.to_lowercase();
        is_meant.then(|| match written {
            _ if written == self.old => self.new.to_owned(),
            _ if written == written.to_uppercase() => self.new.to_uppercase(),
            _ if written.starts_with(char::is_uppercase) => capitalised(self.new),
            _ => self.new.to_owned(),
        })
    }

    fn mention(&self, id: &FileId, mention: &Mention) -> Option<String> {
        if mention.spelling == Spelling::Speaker {
            return self.speaker(&mention.text);
        }
        let mut data = Json::from(mention.text.as_str());
        self.data(id, "", Some(&mention.of), &mut data);
        data.as_str().filter(|new| *new != mention.text).map(|new| spelt(new, mention.spelling))
    }

    /// A tree takes unnamed values in the alphabetical order of its arguments, so all get their names if that changes.
    fn arguments(&self, file: &File, command: &Command) -> Vec<Replacement> {
        let action = self.project.action_of(self.infos, command);
        let Some(action) = action.filter(|action| {
            action.file.kind == FileKind::Tree && self.scope.contains(&action.file)
        }) else {
            return Vec::new();
        };
        let renamed = |name: &str| if name == self.old { self.new } else { name }.to_owned();
        let keeps_order =
            action.params.iter().flatten().map(|param| renamed(&param.name)).is_sorted();
        let mut replacements = Vec::new();
        for (name, word) in command.arguments(&action).unwrap_or_default() {
            let start = start_of(file, word);
            let lead = format!("{}=", renamed(name));
            match &word.name {
                Some(_) if name == self.old => {
                    replacements.push((start - name.len() - 1..start, lead))
                }
                None if !keeps_order => replacements.push((start..start, lead)),
                _ => {}
            }
        }
        replacements
    }

    /// The file after the renaming, and the lines in which the old name stays though it may be meant.
    fn yarn_text(&self, id: &FileId, file: &File) -> (File, Vec<u32>) {
        let mut replacements = Vec::new();
        let mut doubts = Vec::new();
        for mention in self.project.mentions_in(self.infos, file) {
            match self.mention(id, &mention) {
                Some(new) => replacements.push((mention.span, new)),
                None if mention.of.is_any()
                    && mention.text == self.old
                    && self.sort != Sort::Argument =>
                {
                    doubts.push(mention.line)
                }
                None => {}
            }
        }
        replacements.extend(file.commands.iter().flat_map(|command| self.arguments(file, command)));
        doubts.sort_unstable();
        doubts.dedup();
        (replaced(file, replacements), doubts)
    }

    pub(super) fn yarn(
        &self,
        id: &FileId,
        before: &File,
        plan: &mut RenamingPlan,
    ) -> Result<Content, String> {
        let (mut after, doubts) = self.yarn_text(id, before);
        let kinds = |file: &File| Vec::from_iter(file.tokens.iter().map(|token| token.kind));
        if after.errors.len() > before.errors.len() || kinds(&after) != kinds(before) {
            return Err(format!(
                "“{}” cannot be written in {}. Use letters, digits and _, and begin with a letter.",
                self.new,
                self.project.shown_path(id)
            ));
        }
        let lines = Vec::from_iter(after.source.lines());
        let hit = |line: u32| SearchHit::in_yarn(id, &after, line);
        let pairs = before.source.lines().zip(lines).zip(1..);
        plan.changes.extend(pairs.filter(|((old, new), _)| old != new).map(|(_, line)| hit(line)));
        plan.doubts.extend(doubts.into_iter().map(hit));

        // An id that is not written hangs on the title and the words, and translations and saves know the old one.
        if after.lines.iter().zip(&before.lines).any(|(new, old)| new.id != old.id)
            && let Some(source) = before.with_ids()
        {
            after = self.yarn_text(id, &File::parse(source.into())).0;
        }
        Ok(Content::Dialogue(after.into()))
    }

    /// Renames in the `{…}` of a line's translation, where a value goes by the text of its expression.
    pub(super) fn yarn_template(&self, id: &FileId, words: &mut String) {
        if !words.contains('{') || !words.contains(self.old) {
            return;
        }
        let mut renamed = String::new();
        for piece in words.split_inclusive('}') {
            let (plain, value) = piece.split_at(piece.rfind('{').unwrap_or(piece.len()));
            let node = File::parse(format!("title: _\n---\n{value}\n===\n").into());
            let (node, _) = self.yarn_text(id, &node);
            renamed.extend([
                plain,
                node.source.lines().nth(2).filter(|_| !value.contains('\n')).unwrap_or(value),
            ]);
        }
        *words = renamed;
    }
}
