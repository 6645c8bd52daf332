//! A Lua error, taken apart into script, line and cause.

use mlua::Value;

use super::data;
use super::meter::Budget;
use super::raw::vm::Unwound;
use crate::runtime::report::ScriptError;

/// The chunk names that Lua may put before a message, other than scripts' own.
pub const EXPRESSION: &str = "expression";
pub const SANDBOX: &str = "sandbox";
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LuaFault {
    pub message: String,
    pub script: Option<String>,
    pub line: Option<u32>,
    /// Set if the call was stopped by a budget.
    pub spent: Option<Budget>,
}

impl From<LuaFault> for ScriptError {
    fn from(LuaFault { mut message, script, line, spent }: LuaFault) -> Self {
        if spent.is_some() {
            message += "; it is switched off until it is reloaded";
        }
        Self { message, script, line, node: None, agent: None }
    }
}

impl LuaFault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(super) fn syntax(chunk_name: &str, error: &mlua::Error) -> Self {
        let text = cause(error);
        let (line, message) =
            split(&text).map_or((None, text.as_str()), |(_, line, rest)| (Some(line), rest));
        let message = message.replace("<eof>", "the end");
        match chunk_name.strip_prefix('@') {
            Some(script) => Self { script: Some(script.to_owned()), line, ..Self::new(message) },
            None => Self::new(message),
        }
    }

    /// `is_script` tells a script's name from other words before a colon.
    pub(super) fn raised(
        unwound: Unwound,
        error: &Value,
        is_script: impl Fn(&str) -> bool,
    ) -> Self {
        let text = match error {
            Value::Error(error) => cause(error),
            Value::String(text) => text.to_string_lossy(),
            other => format!("error({})", data::to_json(other)),
        };
        let mut place = unwound.place;
        let mut message = text.as_str();
        // An error that passed through a coroutine or a module says where it began. Lua shortens
        // a long name to its end.
        while let Some((name, line, rest)) = split(message) {
            if is_script(name) {
                place = place.filter(|_| unwound.spent.is_some()).or(Some((name.to_owned(), line)));
            } else if !(name.starts_with("...") || [EXPRESSION, SANDBOX].contains(&name)) {
                break;
            }
            message = rest;
        }
        let too_deep =
            message.starts_with("stack overflow") || message.starts_with("C stack overflow");
        let spent = unwound.spent.or(too_deep.then_some(Budget::Depth));
        let message = spent
            .map_or_else(|| message.chars().take(LONGEST_MESSAGE).collect(), Budget::explanation);
        let (script, line) = place.unzip();
        Self { message, script, line, spent }
    }
}

impl From<mlua::Error> for LuaFault {
    fn from(error: mlua::Error) -> Self {
        Self::new(cause(&error))
    }
}

/// The words of an error, without mlua's wrapping and traceback.
fn cause(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause: inner, .. } => cause(inner),
        mlua::Error::SyntaxError { message, .. } => message.clone(),
        mlua::Error::RuntimeError(message) => {
            message.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        other => other.to_string(),
    }
}

/// `name:12: words` as its three parts.
fn split(message: &str) -> Option<(&str, u32, &str)> {
    message.match_indices(": ").find_map(|(end, _)| {
        let (name, line) = message[..end].rsplit_once(':')?;
        Some((name, line.parse().ok()?, &message[end + 2..]))
    })
}
