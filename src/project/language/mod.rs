//! The words that players read: gathered for translators, and put back in another language.

mod sheet;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub use sheet::{TranslationRow, TranslationSheet};

use super::{Content, Infos, Project, read_text, validate_name};
use crate::tree::{
    FileId, FileKind, Json, Line, Node, Problem, Tree, Type, Value, did_you_mean, label, limits,
    placeholders,
};

/// Finds a text's translation: by its id, or else by its words, as after its node was copied or its tree renamed.
struct Dictionary<'a> {
    by_id: HashMap<&'a str, &'a TranslationRow>,
    by_source: HashMap<&'a str, &'a TranslationRow>,
}

impl<'a> Dictionary<'a> {
    fn of(sheet: &'a TranslationSheet) -> Self {
        let done = || sheet.rows.iter().rev().filter(|row| !row.translation.trim().is_empty());
        Self {
            by_id: done().map(|row| (row.id.as_str(), row)).collect(),
            by_source: done().map(|row| (row.source.as_str(), row)).collect(),
        }
    }

    fn find(&self, text: &TranslationRow) -> Option<&'a TranslationRow> {
        self.by_id.get(text.id.as_str()).or(self.by_source.get(text.source.as_str())).copied()
    }
}

/// What the source said when this row was translated, if it now says something else.
fn reworded_from<'a>(row: &'a TranslationRow, now: &str) -> Option<&'a String> {
    [&row.source_was, &row.source].into_iter().find(|old| !old.is_empty()).filter(|old| *old != now)
}

/// How far a language has come.
#[derive(Clone, Debug, PartialEq)]
pub struct TranslationProgress {
    pub path: String,
    pub texts: usize,
    pub translated: usize,
    pub reworded: usize,
}

impl std::fmt::Display for TranslationProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { path, texts, translated, reworded } = self;
        write!(f, "{path}: {translated} of {texts} texts are translated")?;
        if *reworded > 0 {
            write!(f, "; the source of {reworded} has been reworded since")
        } else {
            Ok(())
        }
    }
}

impl Project {
    /// The node with each of its texts shown to `translate`, and replaced by whatever that gives.
    fn with_texts(
        &self,
        infos: &Infos,
        tree: &str,
        node: &Node,
        translate: &mut impl FnMut(TranslationRow) -> Option<String>,
    ) -> Node {
        let meta = infos.get(&node.script).map(|info| &info.meta);
        // A text that a variant inherits is translated once, as its base's.
        let tree = self.variants.author_of(tree, &node.id);
        let mut changed = node.clone();
        let mut offer = |part: &str, speaker: &str, source: &str| {
            let id = format!("{tree}:{}:{part}", node.id);
            let place = label(node, meta);
            let row = TranslationRow {
                id,
                place,
                speaker: speaker.to_owned(),
                source: source.to_owned(),
                ..TranslationRow::default()
            };
            (!source.trim().is_empty()).then(|| translate(row)).flatten()
        };
        let npc =
            node.params.get("npc").and_then(|npc| npc.as_plain()?.as_str()).unwrap_or_default();
        let param_type = |name: &str| meta?.param(name).map(|param| param.of.clone());
        let arg_type = |name: &str| self.tree(&node.tree)?.args.get(name).map(|arg| arg.of.clone());
        let option = changed.option.iter_mut().map(|value| ("option", Some(Type::Text), value));
        let params =
            changed.params.iter_mut().map(|(name, value)| (name.as_str(), param_type(name), value));
        let args =
            changed.args.iter_mut().map(|(name, value)| (name.as_str(), arg_type(name), value));
        for (name, of, value) in option.chain(params).chain(args) {
            match (of, value) {
                (Some(Type::Text), Value::Plain(Json::String(text))) => {
                    if let Some(new) = offer(name, if name == "option" { "me" } else { "" }, text) {
                        *text = new;
                    }
                }
                (Some(Type::Lines), Value::Plain(data)) => {
                    let mut lines = Line::all_in(data);
                    let mut has_changed = false;
                    for line in &mut lines {
                        let usual = if name == "choices" { "me" } else { npc };
                        if let Some(new) = offer(
                            &line.id,
                            if line.who.is_empty() { usual } else { &line.who },
                            &line.text,
                        ) {
                            line.rest.insert(
                                "source".to_owned(),
                                std::mem::replace(&mut line.text, new).into(),
                            );
                            has_changed = true;
                        }
                    }
                    if has_changed {
                        *data = Line::list(lines);
                    }
                }
                _ => {}
            }
        }
        changed
    }

    /// The texts of one node, with no translations.
    pub fn texts_of(&self, infos: &Infos, tree: &str, node: &Node) -> Vec<TranslationRow> {
        let mut rows = Vec::new();
        if node.option.is_some() || !node.params.is_empty() || !node.args.is_empty() {
            self.with_texts(infos, tree, node, &mut |row| {
                rows.push(row);
                None
            });
        }
        rows
    }

    /// Every text that can be shown, in the order in which the trees are read.
    fn texts(&self, infos: &Infos) -> Vec<TranslationRow> {
        let trees = self.names(FileKind::Tree).filter_map(|name| Some((name, self.tree(name)?)));
        let nodes = trees.flat_map(|(name, tree)| tree.live_nodes().map(move |node| (name, node)));
        let mut seen = HashSet::new();
        nodes
            .flat_map(|(name, node)| self.texts_of(infos, name, node))
            .filter(|row| seen.insert(row.id.clone()))
            .collect()
    }

    fn sheet(&self, language: &str) -> Result<&Arc<TranslationSheet>, String> {
        match self.files.get(&FileId::language(language)).map(|file| &file.content) {
            Some(Ok(Content::Language(sheet))) => Ok(sheet),
            Some(Err(problem)) => Err(problem.to_string()),
            _ => Err(format!(
                "there is no language \"{language}\"{}",
                did_you_mean(language, self.names(FileKind::Language))
            )),
        }
    }

    /// The project with its trees' texts in this language, and the ids of those that are not translated and so stay as they are.
    pub fn in_language(
        &self,
        infos: &Infos,
        language: &str,
    ) -> Result<(Self, Vec<String>), String> {
        let dictionary = Dictionary::of(self.sheet(language)?);
        let mut trees = Vec::new();
        let mut missing = Vec::new();
        for (name, tree) in
            self.names(FileKind::Tree).filter_map(|name| Some((name, self.tree(name)?)))
        {
            let mut translate = |text: TranslationRow| {
                let found = dictionary.find(&text).map(|row| row.translation.clone());
                missing.extend(found.is_none().then_some(text.id));
                found
            };
            let translated = tree
                .live_nodes()
                .map(|node| (&node.id, self.with_texts(infos, name, node, &mut translate)));
            let translated = HashMap::<_, _>::from_iter(translated);
            let mut tree = Tree::clone(tree);
            tree.change_nodes(|node| translated.get(&node.id).cloned());
            trees.push((FileId::tree(name), Content::Tree(tree.into())));
        }
        let mut project = self.clone();
        project.set_all(trees);
        let mut seen = HashSet::new();
        missing.retain(|id| seen.insert(id.clone()));
        Ok((project, missing))
    }

    /// Writes the language's sheet anew with every text, and with the translations of a sheet that has come back.
    /// A translation whose text is gone stays at the end.
    pub fn update_language(
        &mut self,
        infos: &Infos,
        language: &str,
        returned: Option<&Path>,
    ) -> Result<TranslationProgress, String> {
        let file = FileId::language(language);
        validate_name(language)?;
        let mut known = match self.files.contains_key(&file) {
            true => TranslationSheet::clone(self.sheet(language)?),
            false => self.ensure_free(&file, None).map(|()| TranslationSheet::default())?,
        };
        if let Some(path) = returned {
            let sheet =
                read_text(path, limits::FILE_BYTES).and_then(|text| TranslationSheet::read(&text));
            known.take_in(sheet.map_err(|fault| fault.in_file(path))?);
        }
        let dictionary = Dictionary::of(&known);
        let mut rows = self.texts(infos);
        let mut used = HashSet::new();
        for row in &mut rows {
            if let Some(old) = dictionary.find(row) {
                row.source_was = reworded_from(old, &row.source).cloned().unwrap_or_default();
                row.translation.clone_from(&old.translation);
                used.insert(&old.id);
            }
        }
        let count = |field: fn(&TranslationRow) -> &String| {
            rows.iter().filter(|row| !field(row).is_empty()).count()
        };
        let texts = rows.len();
        let translated = count(|row| &row.translation);
        let reworded = count(|row| &row.source_was);
        let left = known
            .rows
            .iter()
            .filter(|row| !row.translation.trim().is_empty() && !used.contains(&row.id));
        rows.extend(
            left.map(|row| TranslationRow { place: "no longer used".to_owned(), ..row.clone() }),
        );
        self.save(&file, Content::Language(TranslationSheet { rows }.into()))?;
        Ok(TranslationProgress { path: self.shown_path(&file), texts, translated, reworded })
    }

    /// Translations that are out of date, or that show other values than their source does.
    pub(super) fn language_problems(&self, infos: &Infos) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut texts = None;
        for (name, sheet) in
            self.names(FileKind::Language).filter_map(|name| Some((name, self.sheet(name).ok()?)))
        {
            let dictionary = Dictionary::of(sheet);
            for (text, row) in texts
                .get_or_insert_with(|| self.texts(infos))
                .iter()
                .filter_map(|text| Some((text, dictionary.find(text)?)))
            {
                let [wanted, given] = [&text.source, &row.translation]
                    .map(|words| BTreeSet::from_iter(placeholders(words)));
                let message = match (
                    reworded_from(row, &text.source),
                    wanted.symmetric_difference(&given).next(),
                ) {
                    (Some(old), _) => format!(
                        "“{old}” has been reworded to “{}” since it was translated",
                        text.source
                    ),
                    (_, Some(key)) => {
                        format!("only one of “{}” and its translation has {{{key}}}", text.source)
                    }
                    _ => continue,
                };
                found.push(
                    Problem::warning(&FileId::language(name), message)
                        .at_line(Some(row.line).filter(|line| *line > 0)),
                );
            }
        }
        found
    }
}

impl TranslationSheet {
    /// Its translations win over those here. One that has been changed counts as up to date with its row's source.
    fn take_in(&mut self, returned: Self) {
        let places: HashMap<String, usize> =
            self.rows.iter().map(|row| row.id.clone()).zip(0..).collect();
        for row in returned.rows.into_iter().filter(|row| !row.translation.trim().is_empty()) {
            match places.get(&row.id).map(|place| &mut self.rows[*place]) {
                Some(known) => {
                    let source_was = if known.translation == row.translation {
                        row.source_was.clone()
                    } else {
                        String::new()
                    };
                    let source = if row.source.is_empty() {
                        known.source.clone()
                    } else {
                        row.source.clone()
                    };
                    *known = TranslationRow { source, source_was, ..row };
                }
                None => self.rows.push(row),
            }
        }
    }
}
