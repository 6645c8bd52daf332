//! The way in: a piece of Lua, whose syntax tree and facts are worked out once for each text.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::syntax::Syntax;
use super::{Facts, Requires};

/// A syntax tree takes about a hundred times the bytes of its text, so fewer of those are kept.
static SYNTAX: LazyLock<Cache<Syntax>> = LazyLock::new(|| Cache::new(1 << 20));
static FACTS: LazyLock<Cache<Facts>> = LazyLock::new(|| Cache::new(16 << 20));

#[derive(Clone, Copy, Debug)]
pub enum LuaText<'a> {
    Script(&'a str),
    /// A script that sees the playtests' functions.
    Playtest(&'a str),
    Expression(&'a str),
}

impl<'a> LuaText<'a> {
    pub fn as_str(self) -> &'a str {
        let (Self::Script(text) | Self::Playtest(text) | Self::Expression(text)) = self;
        text
    }

    pub(super) fn is_expression(self) -> bool {
        matches!(self, Self::Expression(_))
    }

    pub(super) fn syntax(self) -> Arc<Syntax> {
        SYNTAX.get_or_make(self, || Syntax::parse(self))
    }

    pub fn facts(self) -> Arc<Facts> {
        FACTS.get_or_make(self, || Facts::of(&self.syntax()))
    }

    /// The same as the facts' `requires`, without parsing a text that lacks the word.
    pub fn requires(self) -> Requires {
        if self.as_str().contains("require") {
            self.facts().requires.clone()
        } else {
            Requires::default()
        }
    }
}

/// Forgets everything once its texts are longer than `capacity` bytes in all.
struct Cache<T> {
    capacity: usize,
    held: Mutex<Cached<T>>,
}

struct Cached<T> {
    /// Of scripts, and of expressions.
    by_text: [HashMap<Box<str>, Arc<T>>; 2],
    bytes: usize,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self { by_text: Default::default(), bytes: 0 }
    }
}

impl<T> Cache<T> {
    fn new(capacity: usize) -> Self {
        Self { capacity, held: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Cached<T>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_make(&self, lua: LuaText, make: impl FnOnce() -> T) -> Arc<T> {
        /// What even the shortest text counts as, since its value takes some room too.
        const LEAST_BYTES: usize = 100;
        let text = lua.as_str();
        let kind = usize::from(lua.is_expression());
        if let Some(known) = self.lock().by_text[kind].get(text) {
            return known.clone();
        }
        // The lock is not held meanwhile, so that a long script on one thread does not hold up the window.
        let made = Arc::new(make());
        let mut held = self.lock();
        if held.bytes > self.capacity {
            *held = Cached::default();
        }
        held.bytes += text.len().max(LEAST_BYTES);
        held.by_text[kind].insert(text.into(), made.clone());
        made
    }
}
