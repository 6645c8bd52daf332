//! How deep a line of Lua stands.

use crate::analysis::lexer::tokens;
use crate::editor::controls::text::indent_of;

const CLOSERS: [&str; 5] = ["end", "else", "elseif", "until", "}"];

/// The indent of the line that follows this one.
pub fn indent_after(line: &str) -> String {
    let depth = tokens(line).iter().fold(0, |depth: i32, token| match token.text {
        "function" | "then" | "do" | "repeat" | "{" => depth + 1,
        "else" => depth.max(1),
        "end" | "until" | "}" | "elseif" => (depth - 1).max(0),
        _ => depth,
    });
    format!("{}{}", indent_of(line), if depth > 0 { "  " } else { "" })
}

/// By how many spaces the last line of `typed` is to move: out once it says `end`, and back in if
/// that turns out to be the start of `ending`.
pub fn shift_of_last_line(typed: &str) -> isize {
    let mut lines = typed.rsplit('\n');
    let line = lines.next().unwrap_or_default();
    let word = line.trim_start_matches(' ');
    let above = lines.find(|line| !line.trim().is_empty());
    let indent = line.len() - word.len();
    let usual = indent_after(above.unwrap_or_default()).len();
    let mut letters = word.chars();
    let grew = letters.next_back().is_some_and(|last| last.is_alphanumeric() || last == '_')
        && CLOSERS.contains(&letters.as_str());
    match () {
        () if CLOSERS.contains(&word) && indent == usual && indent >= 2 => -2,
        () if grew
            && !CLOSERS.iter().any(|closer| closer.starts_with(word))
            && indent + 2 == usual =>
        {
            2
        }
        () => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_leaves_a_block_open_deepens_the_next() {
        assert_eq!(indent_after("  if a then"), "    ");
        assert_eq!(indent_after("  if a then b() end -- do"), "  ");
        assert_eq!(indent_after("elseif 'end' then"), "  ");
    }

    #[test]
    fn a_word_that_closes_a_block_steps_out_and_a_longer_one_back_in() {
        let shifts = ["  end", "end", "endi", "elsei", "end)", "  x"]
            .map(|line| shift_of_last_line(&format!("if a then\n\n{line}")));
        assert_eq!(shifts, [-2, 0, 2, 0, 0, 0]);
    }
}
