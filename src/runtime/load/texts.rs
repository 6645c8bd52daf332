//! A bundle's tables of text, which `assets/kit/texts.lua` reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::tree::Json;

/// Strings by strings.
type Strings = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextTables {
    /// The one in which a game begins. With none, words are shown as they were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The words of each text of the trees as they were written, by its id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: Strings,
    /// The ids of the texts of `TREE:NODE`, of the defaults of `TREE:`, and of what scenes give `:AGENT`, by slot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scopes: BTreeMap<String, Strings>,
    /// Translations, by language and id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub languages: BTreeMap<String, Strings>,
    /// By language, as `assets/kit/plurals.lua` describes them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub plurals: BTreeMap<String, Json>,
}

impl TextTables {
    /// Lays the other's texts over its own. The language in which a game begins stays.
    pub fn take_up(&mut self, other: &Self) {
        self.sources.extend(other.sources.clone());
        self.scopes.extend(other.scopes.clone());
        self.plurals.extend(other.plurals.clone());
        for (language, words) in &other.languages {
            self.languages.entry(language.clone()).or_default().extend(words.clone());
        }
    }

    /// What the kit is given. It asks for translations one by one, so that Lua holds only those that are shown.
    pub fn without_translations(&self) -> Json {
        let names = self.languages.keys().map(|language| (language, true));
        serde_json::json!({
            "language": self.language,
            "sources": self.sources,
            "scopes": self.scopes,
            "languages": BTreeMap::from_iter(names),
            "plurals": self.plurals,
        })
    }
}
