//! Lua that has been compiled, kept by its text.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::chunk::Chunk;
use super::fault::LuaFault;

/// Bytes of text and of code that are kept. Past that, all is forgotten.
const CAPACITY: usize = 64 << 20;

/// What a text is compiled as.
#[derive(Clone, PartialEq)]
pub enum Form {
    Own,
    Expression,
    Script(String),
    OpenScript(String),
}

#[derive(Default)]
struct Chunks {
    by_text: FxHashMap<Box<str>, Vec<(Form, Arc<Chunk>)>>,
    bytes: usize,
}

/// Sandboxes that share this compile each text only once.
#[derive(Clone, Default)]
pub struct Compilations(Arc<Mutex<Chunks>>);

impl Compilations {
    /// The one that all of the editor's checks, runs, sweeps and proofs share.
    #[cfg(feature = "tools")]
    pub fn of_tools() -> Self {
        static SHARED: std::sync::LazyLock<Compilations> =
            std::sync::LazyLock::new(Default::default);
        SHARED.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Chunks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get_or_compile(
        &self,
        form: Form,
        text: &str,
        compile: impl FnOnce() -> Result<Chunk, LuaFault>,
    ) -> Result<Arc<Chunk>, LuaFault> {
        if let Some((_, known)) =
            self.lock().by_text.get(text).into_iter().flatten().find(|(own, _)| *own == form)
        {
            return Ok(known.clone());
        }
        let chunk = Arc::new(compile()?);
        let mut chunks = self.lock();
        if chunks.bytes > CAPACITY {
            *chunks = Chunks::default();
        }
        chunks.bytes += text.len() + chunk.code.len();
        chunks.by_text.entry(text.into()).or_default().push((form, chunk.clone()));
        Ok(chunk)
    }
}
