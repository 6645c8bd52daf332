//! The standard functions and metamethods that another Lua lacks, or gives other results from.

use super::{BEFORE_53, BEFORE_54, Dialect, Findings, ONLY_51};
use crate::analysis::syntax::{Expr, Id, Syntax, UNKNOWN_PART};

/// Names, and the dialects that lack them.
const LACKING: [(&str, &[Dialect]); 3] = [
    ("table.move coroutine.isyieldable", ONLY_51),
    (
        "rawlen math.type math.tointeger math.ult math.maxinteger math.mininteger string.pack string.unpack \
         string.packsize utf8.char utf8.charpattern utf8.codes utf8.codepoint utf8.len utf8.offset",
        BEFORE_53,
    ),
    ("coroutine.close", BEFORE_54),
];
/// The preview has these, but a Lua of 5.3 or later only if it was built to.
const DEPRECATED: &str =
    "math.pow math.atan2 math.log10 math.cosh math.sinh math.tanh math.frexp math.ldexp";

/// In the preview each script has its own copy of these, and in `pleach.lua` all share one.
const LIBRARIES: [&str; 5] = ["coroutine", "math", "string", "table", "utf8"];

const METAMETHODS: [(&str, &[Dialect], &str); 6] = [
    ("__len", BEFORE_53, "ignores __len on a table"),
    ("__close", BEFORE_54, "ignores __close"),
    ("__name", BEFORE_53, "ignores __name"),
    ("__eq", BEFORE_53, "uses __eq only if both values have the same one"),
    ("__lt", BEFORE_53, "uses __lt only if both values have the same one"),
    ("__le", BEFORE_53, "uses __le only if both values have the same one"),
];

pub fn check(syntax: &Syntax, found: &mut Findings) {
    let mut yields = false;
    let mut protected_calls = Vec::new();
    for (id, node) in syntax.nodes.iter().enumerate() {
        for (name, dialects, words) in METAMETHODS {
            if syntax.text(id) == Some(name) {
                found.add(node.line, dialects, words);
            }
        }
        if matches!(node.expr, Expr::Global(_) | Expr::Field(..)) && !node.is_target {
            for name in syntax.names(id) {
                yields |= name == "coroutine.yield";
                check_name(&name, node.line, found);
            }
        }
        if let Expr::Field(table, _) = node.expr
            && let Expr::Global(name) = syntax.expr(table)
            && node.is_target
            && LIBRARIES.contains(&name.as_str())
        {
            let words = format!(
                "shows this change of {name} to all scripts, and the preview to this one alone"
            );
            found.add(node.line, &Dialect::ALL, words);
        }
        let Some((names, arguments)) = syntax.call(id) else { continue };
        for name in names {
            if name == "pcall" || name == "xpcall" {
                protected_calls.push(node.line);
            }
            // A method call names no function, so one that is lacking shows only here.
            if matches!(node.expr, Expr::Method { .. }) {
                check_name(&name, node.line, found);
            }
            check_call(syntax, &name, &arguments, &mut |dialects, words| {
                found.add(node.line, dialects, words)
            });
        }
    }
    for line in protected_calls.into_iter().filter(|_| yields) {
        found.add(line, ONLY_51, "cannot yield from inside pcall or xpcall");
    }
}

fn check_name(name: &str, line: u32, found: &mut Findings) {
    let is_in = |names: &str| names.split(' ').any(|own| own == name);
    for (names, dialects) in LACKING {
        if is_in(names) {
            found.add(line, dialects, format!("lacks {name}"));
        }
    }
    if is_in(DEPRECATED) {
        found.add(
            line,
            &[Dialect::Lua53, Dialect::Lua54],
            format!("has {name} only in some builds"),
        );
    }
    if name == "_VERSION" {
        found.add(line, BEFORE_54, "has another _VERSION");
    }
}

type Warn<'a> = &'a mut dyn FnMut(&[Dialect], &str);

fn check_call(syntax: &Syntax, name: &str, arguments: &[Id], warn: Warn) {
    match (name, arguments) {
        ("math.atan", [_, _, ..]) => warn(BEFORE_53, "ignores the second argument of math.atan"),
        ("math.log", [_, _, ..]) => warn(ONLY_51, "ignores the base given to math.log"),
        ("string.rep", [_, _, _, ..]) => warn(ONLY_51, "ignores the separator given to string.rep"),
        ("coroutine.running", _) => {
            warn(BEFORE_53, "gives no second result from coroutine.running")
        }
        ("tonumber", [_, _, ..]) => {
            warn(BEFORE_53, "reads signs and prefixes otherwise when tonumber is given a base")
        }
        ("tonumber", [text]) => {
            let text = syntax.joined_text(*text).to_lowercase();
            if ["inf", "nan", "0b"]
                .iter()
                .any(|start| text.trim_start_matches([' ', '-']).starts_with(start))
            {
                warn(BEFORE_53, "may take this text for a number");
            }
        }
        ("load", _) => warn(BEFORE_53, "loads only its own version's syntax with load"),
        ("string.format", [pattern, values @ ..]) => check_format(syntax, *pattern, values, warn),
        (
            "string.find" | "string.match" | "string.gmatch" | "string.gsub",
            [_, pattern, rest @ ..],
        ) => check_pattern(syntax, name, *pattern, rest, warn),
        (
            "ipairs" | "table.concat" | "table.insert" | "table.remove" | "table.unpack"
            | "table.move",
            [list, ..],
        ) if may_be_proxy(syntax, *list) => {
            warn(BEFORE_53, &format!("ignores __index and __newindex in {name}"))
        }
        _ => {}
    }
}

/// Whether the script gives the table a metatable in which `__index` or `__newindex` is set.
fn may_be_proxy(syntax: &Syntax, table: Id) -> bool {
    let tables = syntax.origins(table);
    let redirects = |meta: Id| {
        let has_hook = |origin| {
            ["__index", "__newindex"]
                .iter()
                .any(|hook| !syntax.fields_of(origin, Some(hook)).is_empty())
        };
        syntax.origins(meta).into_iter().any(has_hook)
    };
    syntax.nodes.iter().enumerate().any(|(id, node)| match &node.expr {
        Expr::Call(callee, given)
            if syntax.variable(*callee) == Some("setmetatable") && given.len() == 2 =>
        {
            let is_on_it = tables.contains(&id)
                || syntax.origins(given[0]).iter().any(|own| tables.contains(own));
            is_on_it && redirects(given[1])
        }
        _ => false,
    })
}

/// Each conversion of a format, such as `5.2f`.
pub fn conversions(format: &str) -> Vec<String> {
    let format = format.replace("%%", "");
    let conversion = |rest: &str| {
        Some(rest[..=rest.find(|letter: char| letter.is_ascii_alphabetic())?].to_owned())
    };
    format.split('%').skip(1).filter_map(conversion).collect()
}

fn check_format(syntax: &Syntax, format: Id, values: &[Id], warn: Warn) {
    let is_no_text = |origin: Id| match syntax.expr(origin) {
        Expr::Nil | Expr::Boolean(_) | Expr::Table(_) | Expr::Function(_) => true,
        Expr::Unary(sign, _) => sign == "not",
        Expr::Binary(sign, ..) => ["==", "~=", "<", "<=", ">", ">="].contains(&sign.as_str()),
        _ => false,
    };
    for format in syntax.origins(format) {
        for (index, conversion) in conversions(&syntax.joined_text(format)).iter().enumerate() {
            let origins = values.get(index).map_or(Vec::new(), |value| syntax.origins(*value));
            if conversion.ends_with('q') {
                warn(BEFORE_53, "writes numbers and control characters otherwise for %q");
            } else if conversion.ends_with(['a', 'A']) {
                warn(ONLY_51, "lacks %a in string.format");
            } else if conversion.ends_with('f') && conversion.contains('.') {
                warn(
                    &[Dialect::LuaJit],
                    &format!(
                        "rounds an exact half away from zero for %{conversion}, and the preview to even"
                    ),
                );
            } else if conversion.ends_with('s') && origins.into_iter().any(is_no_text) {
                warn(ONLY_51, "takes only strings and numbers for %s; use tostring");
            }
        }
    }
}

/// `rest` has the arguments after the pattern.
fn check_pattern(syntax: &Syntax, name: &str, pattern: Id, rest: &[Id], warn: Warn) {
    if name == "string.gmatch" && !rest.is_empty() {
        warn(BEFORE_54, "ignores the start given to string.gmatch");
    }
    let is_plain = name == "string.find" && rest.len() > 1;
    for origin in syntax.origins(pattern).into_iter().filter(|_| !is_plain) {
        let pattern = syntax.joined_text(origin);
        if pattern.replace("%%", "").to_lowercase().contains("%g") {
            warn(ONLY_51, "takes %g in a pattern for the letter g");
        }
        if pattern.contains('\0') {
            warn(BEFORE_53, "ends a pattern at a zero byte; write %z");
        }
        let matches_again = match name {
            "string.gmatch" => true,
            // An empty match that is replaced by nothing changes nothing.
            "string.gsub" => {
                !pattern.starts_with('^')
                    && rest.first().and_then(|with| syntax.text(*with)) != Some("")
            }
            _ => false,
        };
        if matches_again && (pattern == UNKNOWN_PART || can_match_nothing(&pattern)) {
            warn(
                BEFORE_53,
                &format!(
                    "finds an empty match after each real one in {name}, if the pattern can match nothing"
                ),
            );
        }
    }
}

/// Whether every item of a pattern is optional or has no width.
fn can_match_nothing(pattern: &str) -> bool {
    let mut letters = pattern.strip_suffix('$').unwrap_or(pattern).chars().peekable();
    let mut is_frontier = false;
    while let Some(letter) = letters.next() {
        match letter {
            '(' | ')' => continue,
            '%' => match letters.next() {
                Some('f') => {
                    is_frontier = true;
                    continue;
                }
                Some('1'..='9') => continue,
                Some('b') => return false,
                _ => {}
            },
            '[' => {
                letters.next_if_eq(&'^');
                // A set's first letter may be `]` itself.
                while let Some(member) = letters.next() {
                    if member == '%' {
                        letters.next();
                    }
                    if letters.next_if_eq(&']').is_some() {
                        break;
                    }
                }
            }
            _ => {}
        }
        if !std::mem::take(&mut is_frontier)
            && letters.next_if(|next| "*-?".contains(*next)).is_none()
        {
            return false;
        }
    }
    true
}
