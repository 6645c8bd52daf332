//! Writes texts, data and keys as Lua.

use super::lexer::{Class, tokens};
use crate::tree::Json;

/// A Lua string, for any version of Lua, that holds exactly this text.
pub fn quote(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if c.is_ascii_control() => format!("\\{:03}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// A Lua expression for this data, in which text stays text.
pub fn literal(data: &Json) -> String {
    let table = |parts: Vec<String>| format!("{{ {} }}", parts.join(", "));
    match data {
        Json::Null => "nil".to_owned(),
        Json::String(text) => quote(text),
        Json::Array(items) => table(items.iter().map(literal).collect()),
        Json::Object(fields) => table(
            fields
                .iter()
                .map(|(key, item)| format!("[{}] = {}", quote(key), literal(item)))
                .collect(),
        ),
        other => other.to_string(),
    }
}

/// `owner.key`, or `owner["key"]` if the key is no Lua name.
pub fn field(owner: &str, key: &str) -> String {
    match &tokens(key)[..] {
        [only] if only.class == Class::Name && only.text == key && key.is_ascii() => {
            format!("{owner}.{key}")
        }
        _ => format!("{owner}[{}]", quote(key)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_written_as_lua_keeps_its_text() {
        let data = serde_json::json!({ "a\"]]": ["\\n\n\r\u{1}9 中", 2, true] });
        let lua = mlua::Lua::new();
        assert_eq!(crate::runtime::data::to_json(&lua.load(literal(&data)).eval().unwrap()), data);
        assert_eq!(
            ["a", "end", "a b"].map(|key| field("t", key)),
            ["t.a", "t[\"end\"]", "t[\"a b\"]"]
        );
    }
}
