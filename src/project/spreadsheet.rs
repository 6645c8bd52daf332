//! What spreadsheets make of the cells of a CSV file. An apostrophe before a cell keeps it text.

/// Excel reads a file as UTF-8 only if it starts with this.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn is_taken_for_a_formula(text: &str) -> bool {
    text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
}

/// Whether every spreadsheet would take this text for a formula, a number or a truth value.
pub fn is_taken_for_a_value(text: &str) -> bool {
    is_taken_for_a_formula(text)
        || (text.contains(|letter: char| letter.is_ascii_digit())
            && !text.contains(char::is_alphabetic))
        || ["true", "false"].contains(&text.trim().to_lowercase().as_str())
}
