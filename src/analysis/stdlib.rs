//! What is known of Lua's own library.

/// Those that the sandbox gives to scripts.
pub const GLOBALS: [&str; 26] = [
    "_ENV",
    "_VERSION",
    "assert",
    "coroutine",
    "error",
    "getmetatable",
    "ipairs",
    "math",
    "next",
    "pairs",
    "pcall",
    "print",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "require",
    "select",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "tostring",
    "type",
    "utf8",
    "xpcall",
];

/// The globals through which code can change a table without an assignment.
pub const TABLE_WRITERS: [&str; 5] = ["getmetatable", "rawset", "require", "setmetatable", "table"];

pub const STRING_FUNCTIONS: [&str; 16] = [
    "byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "pack",
    "packsize", "rep", "reverse", "sub", "unpack", "upper",
];

/// Whether the function neither changes its arguments, nor keeps or returns them.
pub fn only_looks_at_arguments(function: &str) -> bool {
    matches!(function, "error" | "ipairs" | "pairs" | "print" | "tonumber" | "type")
        || function.starts_with("math.")
}

/// Whether the function makes a new text.
pub fn builds_text(function: &str) -> bool {
    match function.strip_prefix("string.") {
        Some(name) => !matches!(name, "byte" | "find" | "len" | "packsize"),
        None => matches!(function, "table.concat" | "utf8.char"),
    }
}

/// The standard functions that change the table which is their first argument.
pub const TABLE_CHANGERS: [&str; 4] = ["table.insert", "table.remove", "table.sort", "rawset"];
