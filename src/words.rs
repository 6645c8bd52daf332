//! Numbers and values in a designer's words.

use crate::tree::Json;

/// A number with at most two decimals, or with two digits if it is smaller than that.
pub fn rounded(number: f64) -> String {
    match number.abs() {
        1e-9..0.01 => format!("{number:.1e}").parse().unwrap_or(number).to_string(),
        1e15.. => format!("{number:.2e}"),
        _ => ((number * 100.0).round() / 100.0 + 0.0).to_string(),
    }
}

/// With one decimal, or with as many as it takes to tell it from none and from all.
pub fn percent(share: f64) -> String {
    let nearest_end = (100.0 * share.min(1.0 - share)).abs();
    let decimals = if (1e-12..0.1).contains(&nearest_end) {
        (-nearest_end.log10() - 1e-9).ceil() as usize
    } else {
        1
    };
    let digits = format!("{:.decimals$}", 100.0 * share);
    format!("{}%", digits.strip_suffix(".0").unwrap_or(&digits))
}

/// `1 story`, `12 stories`.
pub fn counted(count: impl Into<u64>, one: &str, several: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { several })
}

/// What a value has come to in a run: numbers are rounded, and a table is a list in brackets.
pub fn data_words(data: &Json) -> String {
    const MOST_PARTS: usize = 12;
    const LONGEST: usize = 300;
    let list = |parts: &mut dyn ExactSizeIterator<Item = String>| {
        let more = (parts.len() > MOST_PARTS).then(|| "…".to_owned());
        format!("({})", Vec::from_iter(parts.take(MOST_PARTS).chain(more)).join(", "))
    };
    let mut words = match data {
        Json::Null => "nothing".to_owned(),
        Json::Bool(truth) => truth.to_string(),
        Json::Number(number) => {
            number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), rounded)
        }
        Json::String(text) => text.clone(),
        Json::Array(items) => list(&mut items.iter().map(data_words)),
        Json::Object(fields) => {
            list(&mut fields.iter().map(|(name, item)| format!("{name} {}", data_words(item))))
        }
    };
    if let Some((cut, _)) = words.char_indices().nth(LONGEST) {
        words.replace_range(cut.., "…");
    }
    words
}

/// A value as a designer would write it in Lua, or for a table as JSON, cut short if it is long.
pub fn shown(value: &Json) -> String {
    const LONGEST: usize = 300;
    let mut text = if value.is_null() { "nil".to_owned() } else { value.to_string() };
    if let Some((cut, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(cut.., "…");
    }
    text
}
