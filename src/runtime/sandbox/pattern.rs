//! How much work Lua's own pattern matching would do. Lua cannot be stopped while it matches, and a short pattern can
//! keep it busy for years, so each search is first tried here, where the steps are counted.

/// Lua refuses a pattern that nests deeper, or has more captures.
const DEEPEST: usize = 200;
const MOST_CAPTURES: usize = 32;
/// Bytes that are compared in one step of a search for plain text.
const PLAIN_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum PatternSearch {
    /// `find` or `match`.
    First,
    /// `find` with `plain`.
    Plain,
    /// `gmatch`, in which `^` is no anchor.
    Each,
    /// `gsub`, up to so many matches.
    Replace(usize),
}

/// The steps of a search from the byte `start` on, or some number above `limit`.
pub fn steps(
    search: PatternSearch,
    text: &[u8],
    pattern: &[u8],
    start: usize,
    limit: usize,
) -> usize {
    let mut matcher = PatternMatcher { text, pattern, captures: Vec::new(), steps: 0, limit };
    // Once it has given up, the count is all that matters.
    let _ = match search {
        PatternSearch::First => matcher.search(start, true, 1),
        PatternSearch::Plain => matcher.search_plain(start),
        PatternSearch::Each => matcher.search(start, false, usize::MAX),
        PatternSearch::Replace(most) => matcher.search(start, true, most),
    };
    matcher.steps
}

/// The limit is reached, or the pattern is one that Lua will refuse at this point.
struct GivenUp;

/// Where the match ends, if there is one.
type MatchOutcome = Result<Option<usize>, GivenUp>;

#[derive(Clone, Copy)]
enum Capture {
    Open(usize),
    Closed(usize, usize),
    Position,
}

struct PatternMatcher<'a> {
    text: &'a [u8],
    pattern: &'a [u8],
    captures: Vec<Capture>,
    steps: usize,
    limit: usize,
}

/// Whether a byte is of the class that `%` and this letter name.
fn is_of_class(byte: u8, letter: u8) -> bool {
    let is_member = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return byte == letter,
    };
    is_member != letter.is_ascii_uppercase()
}

/// `set` is what stands between the brackets.
fn is_in_set(byte: u8, set: &[u8]) -> bool {
    let is_negated = set.first() == Some(&b'^');
    let mut rest = &set[usize::from(is_negated)..];
    loop {
        let (is_member, length) = match *rest {
            [] => return is_negated,
            [b'%', letter, ..] => (is_of_class(byte, letter), 2),
            [low, b'-', high, ..] => ((low..=high).contains(&byte), 3),
            [only, ..] => (byte == only, 1),
        };
        if is_member {
            return !is_negated;
        }
        rest = &rest[length..];
    }
}

impl PatternMatcher<'_> {
    fn count(&mut self, steps: usize) -> Result<(), GivenUp> {
        self.steps += steps;
        if self.steps > self.limit { Err(GivenUp) } else { Ok(()) }
    }

    fn search_plain(&mut self, start: usize) -> Result<(), GivenUp> {
        let mut compared = 0;
        for at in start..(self.text.len() + 1).saturating_sub(self.pattern.len()) {
            let same =
                self.pattern.iter().zip(&self.text[at..]).take_while(|(a, b)| a == b).count();
            compared += same + 1;
            self.count(compared / PLAIN_BYTES)?;
            compared %= PLAIN_BYTES;
            if same == self.pattern.len() {
                break;
            }
        }
        Ok(())
    }

    fn search(&mut self, mut at: usize, may_anchor: bool, most: usize) -> Result<(), GivenUp> {
        let is_anchored = may_anchor && self.pattern.first() == Some(&b'^');
        let mut found = 0;
        let mut last_end = None;
        while at <= self.text.len() && found < most {
            self.captures.clear();
            match self.match_from(at, usize::from(is_anchored), 1)? {
                Some(end) if Some(end) != last_end => {
                    found += 1;
                    last_end = Some(end);
                    at = end;
                }
                _ => at += 1,
            }
            if is_anchored {
                break;
            }
        }
        Ok(())
    }

    /// The length of the one class that begins at this place of the pattern.
    fn class_length(&mut self, place: usize) -> Result<usize, GivenUp> {
        let rest = &self.pattern[place..];
        let length = match rest[0] {
            b'%' => 2,
            b'[' => {
                let mut end = if rest.get(1) == Some(&b'^') { 2 } else { 1 };
                loop {
                    end += if *rest.get(end).ok_or(GivenUp)? == b'%' { 2 } else { 1 };
                    if rest.get(end) == Some(&b']') {
                        break end + 1;
                    }
                }
            }
            _ => 1,
        };
        self.count(length / 2)?;
        if length > rest.len() { Err(GivenUp) } else { Ok(length) }
    }

    /// Whether the text has a byte of this class at `at`.
    fn fits(&mut self, at: usize, class: &[u8]) -> Result<bool, GivenUp> {
        self.count(1 + class.len() / 4)?;
        Ok(self.text.get(at).is_some_and(|&byte| match class {
            [b'.'] => true,
            [b'%', letter] => is_of_class(byte, *letter),
            [b'[', set @ .., b']'] => is_in_set(byte, set),
            _ => byte == class[0],
        }))
    }

    /// Matches the pattern from `place` on against the text from `at` on.
    fn match_from(&mut self, mut at: usize, mut place: usize, depth: usize) -> MatchOutcome {
        if depth > DEEPEST {
            return Err(GivenUp);
        }
        self.count(1)?;
        loop {
            let end = match self.pattern[place..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Capture::Position, at, place + 2, depth),
                [b'(', ..] => return self.open(Capture::Open(at), at, place + 1, depth),
                [b')', ..] => return self.close(at, place + 1, depth),
                [b'%', b'b', open, close, ..] => {
                    place += 4;
                    self.balanced(at, open, close)?
                }
                [b'%', b'f', b'[', ..] => {
                    let length = self.class_length(place + 2)?;
                    let set = &self.pattern[place + 3..place + 1 + length];
                    place += 2 + length;
                    let before = at.checked_sub(1).map_or(0, |before| self.text[before]);
                    let here = self.text.get(at).copied().unwrap_or(0);
                    (!is_in_set(before, set) && is_in_set(here, set)).then_some(at)
                }
                [b'%', b'b' | b'f', ..] => return Err(GivenUp),
                [b'%', digit @ b'0'..=b'9', ..] => {
                    place += 2;
                    self.repeated(at, digit)?
                }
                _ => {
                    let length = self.class_length(place)?;
                    let class = &self.pattern[place..place + length];
                    let suffix =
                        self.pattern.get(place + length).filter(|sign| b"?*+-".contains(sign));
                    let is_fit = self.fits(at, class)?;
                    place += length + usize::from(suffix.is_some());
                    match (suffix, is_fit) {
                        (None | Some(b'+'), false) => None,
                        (_, false) => Some(at),
                        (None, true) => Some(at + 1),
                        (Some(b'?'), true) => match self.match_from(at + 1, place, depth + 1)? {
                            Some(end) => return Ok(Some(end)),
                            None => Some(at),
                        },
                        (Some(b'-'), true) => return self.shortest(at, class, place, depth),
                        (Some(b'+'), true) => return self.longest(at + 1, class, place, depth),
                        (Some(_), true) => return self.longest(at, class, place, depth),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            at = end;
        }
    }

    fn longest(&mut self, at: usize, class: &[u8], rest: usize, depth: usize) -> MatchOutcome {
        let mut farthest = at;
        while self.fits(farthest, class)? {
            farthest += 1;
        }
        for stop in (at..=farthest).rev() {
            if let Some(end) = self.match_from(stop, rest, depth + 1)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    fn shortest(&mut self, mut at: usize, class: &[u8], rest: usize, depth: usize) -> MatchOutcome {
        loop {
            let end = self.match_from(at, rest, depth + 1)?;
            if end.is_some() || !self.fits(at, class)? {
                return Ok(end);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, rest: usize, depth: usize) -> MatchOutcome {
        if self.captures.len() == MOST_CAPTURES {
            return Err(GivenUp);
        }
        self.captures.push(capture);
        let end = self.match_from(at, rest, depth + 1)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn close(&mut self, at: usize, rest: usize, depth: usize) -> MatchOutcome {
        let latest =
            self.captures.iter().enumerate().rev().find_map(|(index, capture)| match capture {
                Capture::Open(start) => Some((index, *start)),
                _ => None,
            });
        let (index, start) = latest.ok_or(GivenUp)?;
        self.captures[index] = Capture::Closed(start, at);
        let end = self.match_from(at, rest, depth + 1)?;
        if end.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(end)
    }

    /// `%b()`
    fn balanced(&mut self, at: usize, open: u8, close: u8) -> MatchOutcome {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        for next in at + 1..self.text.len() {
            self.count(1)?;
            if self.text[next] == close {
                unclosed -= 1;
            } else if self.text[next] == open {
                unclosed += 1;
            }
            if unclosed == 0 {
                return Ok(Some(next + 1));
            }
        }
        Ok(None)
    }

    /// `%1`
    fn repeated(&mut self, at: usize, digit: u8) -> MatchOutcome {
        match self.captures.get(usize::from(digit).wrapping_sub(b'1'.into())) {
            Some(&Capture::Closed(start, end)) => {
                self.count(1 + (end - start) / PLAIN_BYTES)?;
                Ok(self.text[at..].starts_with(&self.text[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position) => Ok(None),
            Some(Capture::Open(_)) | None => Err(GivenUp),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_just_where_lua_does() {
        let parts = "a b . %a %A %d %s [ab] [^a] [a-c%d] []] [%]] * + - ? ( ) () %1 %2 %b() %f[a] $ % [ %b %f";
        let parts = Vec::from_iter(parts.split(' '));
        let lua = mlua::Lua::new();
        let end_of =
            "return function(text, pattern) return (select(2, text:find('^' .. pattern))) end";
        let end_of: mlua::Function = lua.load(end_of).eval().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut matches = 0;
        for _ in 0..30_000 {
            let pattern: String =
                (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect();
            let text: String =
                (0..random.usize(..7)).map(|_| b"aab1 ()]"[random.usize(..8)] as char).collect();
            let mut matcher = PatternMatcher {
                text: text.as_bytes(),
                pattern: pattern.as_bytes(),
                captures: Vec::new(),
                steps: 0,
                limit: usize::MAX,
            };
            let found = matcher.match_from(0, 0, 1).ok();
            match end_of.call::<Option<usize>>((text.as_str(), pattern.as_str())) {
                Ok(end) => assert_eq!(found, Some(end), "{pattern:?} on {text:?}"),
                // Lua looks at its captures only after a match.
                Err(error) if error.to_string().contains("unfinished capture") => {}
                Err(_) => assert_eq!(found, None, "{pattern:?} on {text:?}"),
            }
            matches += usize::from(matches!(found, Some(Some(_))));
        }
        assert!(matches > 500, "{matches}");
    }
}
