//! What the preview's Lua 5.4 has, and a game's Lua may lack or do otherwise.

use crate::project::lua::{Class, Token, tokens};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Dialect {
    #[value(name = "5.1")]
    Lua51,
    #[value(name = "luajit")]
    LuaJit,
    #[value(name = "5.3")]
    Lua53,
    #[value(name = "5.4")]
    Lua54,
}

/// Library functions that came with Lua 5.3.
const NEWER: [(&str, &[&str]); 3] = [
    ("math", &["type", "tointeger", "ult", "maxinteger", "mininteger"]),
    ("string", &["pack", "unpack", "packsize"]),
    ("utf8", &["char", "charpattern", "codes", "codepoint", "len", "offset"]),
];

impl Dialect {
    /// Each has all the syntax of those before it.
    pub const ALL: [Self; 4] = [Self::Lua51, Self::LuaJit, Self::Lua53, Self::Lua54];

    pub fn title(self) -> &'static str {
        ["Lua 5.1", "LuaJIT", "Lua 5.3", "Lua 5.4"][self as usize]
    }

    /// The line of each thing in `source` that this Lua lacks or does otherwise, with words that
    /// follow its name.
    pub fn differences(self, source: &str) -> Vec<(u32, String)> {
        let mut code = tokens(source);
        code.retain(|token| token.class != Class::Comment);
        let found = (0..code.len()).filter_map(|at| {
            let lack = newer(&code, at).map(|(first, what)| (first, format!("lacks {what}")));
            let (first, words) = lack
                .or_else(|| changed(&code, at).map(|(first, words)| (first, words.to_owned())))?;
            ((self as u8) < first as u8).then_some((code[at].line, words))
        });
        let mut found = Vec::from_iter(found);
        found.dedup();
        found
    }
}

/// The arguments of the call whose bracket opens at this token.
fn arguments<'c, 's>(code: &'c [Token<'s>], open: usize) -> Vec<&'c [Token<'s>]> {
    const LONGEST_CALL: usize = 500;
    let (mut depth, mut start, mut found) = (0, open + 1, Vec::new());
    for (at, token) in code.iter().enumerate().skip(open).take(LONGEST_CALL) {
        depth += i32::from(["(", "{", "["].contains(&token.text))
            - i32::from([")", "}", "]"].contains(&token.text));
        if at > open && (depth == 0 || depth == 1 && token.text == ",") {
            found.push(&code[std::mem::replace(&mut start, at + 1)..at]);
        }
        if depth == 0 {
            break;
        }
    }
    found
}

/// The first dialect in which what starts at this token gives the preview's result, if that is not
/// the oldest, and what the older ones do.
fn changed(code: &[Token], at: usize) -> Option<(Dialect, &'static str)> {
    use Dialect::*;
    let text = |back: usize| at.checked_sub(back).map_or("", |at| code[at].text);
    let name = code[at].unquoted().unwrap_or(code[at].text);
    let is_call =
        code[at].class == Class::Name && code.get(at + 1).is_some_and(|next| next.text == "(");
    let given = if is_call { arguments(code, at + 1) } else { Vec::new() };
    // A method's own string is its first argument.
    let (library, count) = match text(1) {
        ":" => ("string", given.len() + 1),
        "." => (text(2), given.len()),
        _ => ("", given.len()),
    };
    let quoted = |part: &str| {
        given
            .iter()
            .copied()
            .flatten()
            .any(|token| token.class == Class::Text && token.text.contains(part))
    };
    Some(match (library, name) {
        (_, "__len") => (Lua53, "ignores __len on a table"),
        (_, "__close") => (Lua54, "ignores __close"),
        (_, "__name") => (Lua53, "ignores __name"),
        ("math", "atan") if count > 1 => (Lua53, "ignores the second argument of math.atan"),
        ("math", "log") if count > 1 => (LuaJit, "ignores the base given to math.log"),
        ("string", "rep") if count > 2 => (LuaJit, "ignores the separator given to string.rep"),
        ("string", "gmatch") if count > 2 => (Lua54, "ignores the start given to string.gmatch"),
        ("string", "find" | "match" | "gmatch" | "gsub") if quoted("%g") => {
            (LuaJit, "takes %g in a pattern for the letter g")
        }
        ("string", "format") if quoted("%q") => {
            (Lua53, "writes numbers and control characters otherwise for %q")
        }
        ("coroutine", "running") => (Lua53, "gives no second result from coroutine.running"),
        ("coroutine", "isyieldable") => (LuaJit, "lacks coroutine.isyieldable"),
        ("", "tonumber") if count > 1 => {
            (Lua53, "reads signs and prefixes otherwise when tonumber is given a base")
        }
        ("", "load") if is_call => (Lua53, "loads only its own version's syntax with load"),
        _ => return None,
    })
}

/// The first dialect that has what starts at this token, if that is not the oldest.
fn newer(code: &[Token], at: usize) -> Option<(Dialect, String)> {
    let text = |offset: isize| {
        at.checked_add_signed(offset).and_then(|at| code.get(at)).map_or("", |token| token.text)
    };
    let token = &code[at];
    let ends_block = |word| ["", "end", "else", "elseif", "until"].contains(&word);
    let (first, what) = match (token.class, token.text) {
        (Class::Symbol, "<") if matches!(text(1), "const" | "close") && text(2) == ">" => {
            (Dialect::Lua54, format!("<{}>", text(1)))
        }
        (Class::Symbol, sign @ ("//" | "&" | "|" | "~" | "<<" | ">>")) => {
            (Dialect::Lua53, format!("the operator {sign}"))
        }
        (Class::Keyword, "goto") | (Class::Symbol, "::") => {
            (Dialect::LuaJit, "goto and labels".to_owned())
        }
        (Class::Keyword, "break") if !ends_block(text(if text(1) == ";" { 2 } else { 1 })) => {
            (Dialect::Lua53, "break before the end of its block".to_owned())
        }
        (Class::Symbol, ";") if ["", ";", "do", "then", "else", "repeat"].contains(&text(-1)) => {
            (Dialect::Lua53, "empty statements".to_owned())
        }
        (Class::Name, "_ENV") => (Dialect::Lua53, "_ENV".to_owned()),
        (Class::Name, "rawlen") => (Dialect::Lua53, "rawlen".to_owned()),
        (Class::Name, "table") if (text(1), text(2)) == (".", "move") => {
            (Dialect::LuaJit, "table.move".to_owned())
        }
        (Class::Name, "coroutine") if (text(1), text(2)) == (".", "close") => {
            (Dialect::Lua54, "coroutine.close".to_owned())
        }
        (Class::Name, library)
            if text(1) == "."
                && NEWER.iter().any(|(own, names)| *own == library && names.contains(&text(2))) =>
        {
            (Dialect::Lua53, format!("{library}.{}", text(2)))
        }
        (Class::Number, number)
            if number.to_lowercase().starts_with("0x") && number.contains(['.', 'p', 'P']) =>
        {
            (Dialect::LuaJit, "hexadecimal fractions".to_owned())
        }
        (Class::Text, string) if string.starts_with(['"', '\'']) => {
            let plain = string.replace("\\\\", "");
            (
                Dialect::LuaJit,
                format!(
                    "the escape {}",
                    ["\\x", "\\z", "\\u"].into_iter().find(|escape| plain.contains(escape))?
                ),
            )
        }
        _ => return None,
    };
    Some((first, what))
}
