//! Tests and transitions in a designer's words. What has no plain words stays as it is written.

use super::lua::{Class, tokens};
use crate::tree::{On, Transition};

/// Runs of tokens, and their words. `$` stands for a name, a number or a text, and `{}` for the next of those.
const PHRASES: [(&str, &str); 21] = [
    ("heard ( $ )", "hears {}"),
    ("world : between ( $ , $ )", "it is between {} and {}"),
    ("self . elapsed >= $", "after {} s"),
    ("self . elapsed > $", "after {} s"),
    ("agent : carries ( $ )", "{} carried"),
    ("agent : can_see ( $ )", "sees {}"),
    ("agent : in_zone ( $ )", "in {}"),
    ("agent : distance_to ( $ )", "distance to {}"),
    ("bb . $", "{}"),
    ("shared . $", "{}"),
    ("args . $", "{}"),
    ("agent . $", "{}"),
    ("world . $", "the {}"),
    (">=", "is at least"),
    ("<=", "is at most"),
    (">", "is above"),
    ("<", "is below"),
    ("==", "is"),
    ("~=", "is not"),
    ("nil", "nothing"),
    ("*", "×"),
];

pub fn test_words(expression: &str) -> String {
    let code = Vec::from_iter(
        tokens(expression).into_iter().filter(|token| token.class != Class::Comment),
    );
    let (mut words, mut at) = (String::new(), 0);
    while let Some(first) = code.get(at) {
        let fit = |(pattern, phrase): (&str, &str)| {
            let (mut phrase, parts) = (phrase.to_owned(), Vec::from_iter(pattern.split(' ')));
            for (part, token) in parts.iter().zip(code.get(at..at + parts.len())?) {
                match (*part, token.class) {
                    ("$", Class::Name | Class::Number | Class::Text) => {
                        let own = if token.class == Class::Name {
                            &token.text.replace('_', " ")
                        } else {
                            token.unquoted().unwrap_or(token.text)
                        };
                        phrase = phrase.replacen("{}", own, 1);
                    }
                    _ if *part == token.text => {}
                    _ => return None,
                }
            }
            Some((phrase, parts.len()))
        };
        let is_field = at > 0 && matches!(code[at - 1].text, "." | ":");
        let (phrase, length) = PHRASES
            .into_iter()
            .filter(|_| !is_field)
            .find_map(fit)
            .unwrap_or((first.text.to_owned(), 1));
        let is_spaced = at > 0
            && (code[at - 1].range.end < first.range.start
                || phrase.starts_with("is")
                || words.ends_with(char::is_alphabetic) && first.class == Class::Number);
        words += if is_spaced { " " } else { "" };
        words += &phrase;
        at += length;
    }
    words
}

pub fn transition_words(transition: &Transition) -> String {
    let on = transition.on.map(|on| match on {
        On::Success => "once it succeeds",
        On::Failure => "once it fails",
        On::End => "once it ends",
    });
    match (on, transition.test().map(test_words)) {
        (Some(on), Some(test)) => format!("{on}, if {test}"),
        (Some(on), None) => on.to_owned(),
        (None, Some(test)) => test,
        (None, None) => "when?".to_owned(),
    }
}
