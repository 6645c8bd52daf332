//! Renames in Lua, and in the `{key}` of a text.

use super::{Renamer, Sort, type_by_name};
use crate::analysis::write::{field, quote};
use crate::analysis::{Context, LuaText, Occurrence, Spelling};
use crate::api::{self, Parameter};
use crate::tree::{FileId, FileKind, Type};

enum Decision {
    Keep,
    /// The old name stays, though it may be meant.
    Doubt,
    Replace(String),
}

/// What a string names, as far as the code round it tells.
fn type_in(context: &Context) -> Type {
    match context {
        Context::Argument(parameter) => type_of(parameter),
        Context::ComparedWith(name) if name == "name" => Type::Agent,
        Context::AssignedTo(name) | Context::ComparedWith(name) => type_by_name(name),
        _ => Type::Any,
    }
}

fn type_of(parameter: &Parameter) -> Type {
    match parameter.names {
        None => type_by_name(parameter.name),
        Some("places" | "zones" | "doors") => Type::Target,
        Some("agents" | "tags" | "templates" | "query") => Type::Agent,
        Some("things") => Type::Thing,
        Some("items") => Type::Item,
        Some("quests") => Type::Quest,
        Some("routes") => Type::Route,
        Some("shared") => Type::Shared,
        Some(api::SENT | api::HEARD) => Type::Event,
        Some(_) => Type::Any,
    }
}

impl Renamer<'_> {
    /// The source after the renaming, and the lines in which the old name stays though it may be meant.
    pub(super) fn code(&self, file: &FileId, lua: LuaText) -> (String, Vec<u32>) {
        let source = lua.as_str();
        let mut renamed = String::new();
        let mut copied = 0;
        let mut doubts = Vec::new();
        let occurrences = if source.contains(self.old) { lua.occurrences() } else { Vec::new() };
        for occurrence in occurrences {
            let decision = match occurrence.spelling {
                Spelling::Quoted => self.decide_string(file, &occurrence),
                _ => self.decide_key(file, &occurrence),
            };
            match decision {
                Decision::Keep => {}
                Decision::Doubt => doubts.push(occurrence.line),
                Decision::Replace(new) => {
                    renamed.extend([&source[copied..occurrence.span.start], &new]);
                    copied = occurrence.span.end;
                }
            }
        }
        doubts.dedup();
        (renamed + &source[copied..], doubts)
    }

    /// For a name such as that in `bb.gold` or `{ gold = 1 }`.
    fn decide_key(&self, file: &FileId, key: &Occurrence) -> Decision {
        let Some(owner) = self.owner_in(file).filter(|_| key.text == self.old) else {
            return Decision::Keep;
        };
        match key.context {
            Context::KeyOf(table) if table != owner => Decision::Keep,
            Context::KeyOf(_) if key.spelling == Spelling::Dotted => {
                Decision::Replace(field("", self.new))
            }
            _ => Decision::Doubt,
        }
    }

    fn decide_string(&self, file: &FileId, string: &Occurrence) -> Decision {
        if file.kind == FileKind::Playtest
            && let Some(card) = self.cards.get(&string.text)
        {
            return Decision::Replace(quote(card));
        }
        let Some(new) = self.word(&string.text) else { return Decision::Keep };
        let owner = self.owner_in(file);
        let of = type_in(&string.context);
        if owner.is_some_and(|owner| string.context == Context::KeyOf(owner))
            || self.sort.is_named_by(&of)
        {
            Decision::Replace(quote(&new))
        } else if of.is_any() && (self.sort != Sort::Argument || owner.is_some()) {
            Decision::Doubt
        } else {
            Decision::Keep
        }
    }

    /// Renames the key in a text that players read.
    pub(super) fn text(&self, file: &FileId, text: &mut String) {
        let leads = self
            .owner_in(file)
            .map(|owner| format!("{owner}."))
            .into_iter()
            .chain((self.sort == Sort::Key).then(String::new));
        for lead in leads {
            *text = text
                .replace(&format!("{{{lead}{}}}", self.old), &format!("{{{lead}{}}}", self.new));
        }
    }
}
