//! Parses what one line of a node's body holds. The parser then puts these rows into blocks.

use super::scanner::{Scanner, is_name_letter};
use super::syntax::{
    Case, Command, Condition, Declaration, Expression, Line, Piece, Role, TokenKind, Word,
};
use crate::tree::composed;

/// The words that begin a command of the language itself.
pub const KEYWORDS: [&str; 17] = [
    "if", "elseif", "else", "endif", "once", "endonce", "set", "declare", "call", "jump", "detour",
    "return", "stop", "enum", "case", "endenum", "topics",
];

pub enum Row {
    Line(Line),
    Option(Line),
    GroupLine(Line),
    Topics(String),
    If(Condition),
    ElseIf(Condition),
    Else,
    EndIf,
    Once(Condition),
    EndOnce,
    Set(String, Expression),
    Declare(Declaration),
    Call(Expression),
    Jump { target: Expression, is_detour: bool },
    Return,
    Stop,
    Enum(String),
    Case(Case),
    EndEnum,
    Command(Command),
}

fn push_text(pieces: &mut Vec<Piece>, letter: char) {
    match pieces.last_mut() {
        Some(Piece::Text(text)) => text.push(letter),
        _ => pieces.push(Piece::Text(letter.into())),
    }
}

impl Scanner<'_> {
    /// A command may be followed by another row on its line.
    pub fn row(&mut self) -> Result<Row, String> {
        if self.eat("->") {
            self.line(Role::Option).map(Row::Option)
        } else if self.eat("=>") {
            self.line(Role::Line).map(Row::GroupLine)
        } else if self.eat("<<") {
            let row = self.command()?;
            self.expect(">>")?;
            while self.tag().is_some() {}
            Ok(row)
        } else {
            self.line(Role::Line).map(Row::Line)
        }
    }

    pub fn tag(&mut self) -> Option<String> {
        if !self.is_at("#") {
            return None;
        }
        let start = self.at;
        self.take_while(|letter| letter == '#' || letter.is_whitespace());
        let rest = self.rest();
        let length = rest.find(|letter: char| letter.is_whitespace() || "#<".contains(letter));
        let tag = rest[..length.unwrap_or(rest.len())].split("//").next().unwrap_or_default();
        self.at += tag.len();
        self.note(if tag.starts_with("line:") { TokenKind::LineId } else { TokenKind::Tag }, start);
        Some(tag.to_owned())
    }

    pub fn line(&mut self, role: Role) -> Result<Line, String> {
        let mut line = Line { number: self.line, role, ..Line::default() };
        self.skip_spaces();
        let mut end = self.words(&mut line)?;
        if line.text.is_empty() && line.speaker.is_empty() {
            return Err("this line has no words; to begin one with #, write \\#".to_owned());
        }
        while !self.is_done() {
            match self.tag() {
                Some(tag) if tag.starts_with("line:") && !line.id.is_empty() => {
                    return Err("this line has two ids".to_owned());
                }
                Some(tag) if tag.starts_with("line:") => line.id = tag,
                Some(tag) if tag.starts_with("shadow:") => {
                    line.shadows = Some(tag.replacen("shadow:", "line:", 1));
                }
                Some(tag) if !tag.is_empty() => line.tags.push(tag),
                None if self.eat("<<") => self.line_condition(&mut line)?,
                _ => {
                    return Err(
                        "a # begins a tag, and ends the words; to show it, write \\#".into()
                    );
                }
            }
            end = self.at;
        }
        let needs_id = line.id.is_empty() && line.shadows.is_none() && role != Role::Topic;
        line.id_at = needs_id.then_some(end);
        Ok(line)
    }

    fn line_condition(&mut self, line: &mut Line) -> Result<(), String> {
        if line.condition.is_some() || !matches!(self.peek_word(), "if" | "once") {
            return Err("only one <<if>> or <<once>> may follow a line's words; \
                        put any other command on a line of its own"
                .to_owned());
        }
        line.condition = Some(self.condition()?);
        self.expect(">>")
    }

    /// Reads the speaker and the text, and gives the byte at which they end.
    fn words(&mut self, line: &mut Line) -> Result<usize, String> {
        let start = self.at;
        let mut markup_start = None;
        // A speaker's name stands before any markup.
        let mut may_name_speaker = true;
        while !["#", "<<", "//"].iter().any(|sign| self.rest().starts_with(sign)) {
            let at = self.at;
            let Some(letter) = self.next_letter() else { break };
            match letter {
                '\\' => match self.peek() {
                    Some('\\' | '{' | '}' | '[' | ']') => {
                        line.text.push('\\');
                        line.text.extend(self.next_letter());
                    }
                    Some('<' | '>' | '#' | '/' | ':' | '"' | '%') if markup_start.is_some() => {
                        line.text.push('\\');
                        line.text.extend(self.next_letter());
                    }
                    Some('<' | '>' | '#' | '/' | ':') => line.text.extend(self.next_letter()),
                    _ => line.text.push_str("\\\\"),
                },
                '{' => {
                    self.at = at;
                    self.placeholder(line)?;
                }
                ':' if may_name_speaker && self.ends_speaker(&line.text) => {
                    let name = self.since(start)[..at - start].trim_end();
                    self.note_span(TokenKind::Speaker, start..start + name.len());
                    line.speaker = composed(std::mem::take(&mut line.text).trim_end());
                    may_name_speaker = false;
                }
                _ => {
                    if letter == '[' {
                        may_name_speaker = false;
                        markup_start = Some(at);
                    } else if let Some(opened) = markup_start.take_if(|_| letter == ']') {
                        self.note(TokenKind::Markup, opened);
                    }
                    line.text.push(letter);
                }
            }
        }
        line.text = composed(line.text.trim());
        Ok(start + self.since(start).trim_end().len())
    }

    /// Whether the colon that has just been read follows a name. That in 12:30 does not.
    fn ends_speaker(&self, before: &str) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        !(before.is_empty() || before.ends_with(is_digit) && self.rest().starts_with(is_digit))
    }

    /// It goes by the expression's own text, which a translator can understand.
    fn placeholder(&mut self, line: &mut Line) -> Result<(), String> {
        let start = self.at;
        let value = self.braced()?;
        let written = self.since(start);
        let mut name = composed(written[1..written.len() - 1].trim()).replace(['{', '}', '\\'], "");
        // Each call is made anew, since `dice(6)` need not give the same twice.
        let has_call = value.walk().any(|part| matches!(part, Expression::Call(..)));
        if has_call && line.values.iter().any(|(known, _)| *known == name) {
            name = format!("{name} ({})", line.values.len() + 1);
        }
        line.text.push_str(&format!("{{{name}}}"));
        if line.values.iter().all(|(known, _)| *known != name) {
            line.values.push((name, value));
        }
        Ok(())
    }

    fn braced(&mut self) -> Result<Expression, String> {
        self.expect("{")?;
        let value = self.expression()?;
        self.expect("}").map(|()| value)
    }

    /// `if TEST`, `elseif TEST`, `once` or `once if TEST`.
    fn condition(&mut self) -> Result<Condition, String> {
        let is_once = self.eat_keyword("once");
        let has_test = self.eat_keyword("if") || self.eat_keyword("elseif");
        self.test(is_once, has_test)
    }

    /// What follows `when:`.
    pub fn when(&mut self) -> Result<Condition, String> {
        if self.eat_keyword("always") {
            return self.test(false, false);
        }
        if self.peek_word() == "once" { self.condition() } else { self.test(false, true) }
    }

    fn test(&mut self, is_once: bool, has_test: bool) -> Result<Condition, String> {
        let start = self.at;
        let test = has_test.then(|| self.expression()).transpose()?;
        let written = self.since(start).trim();
        let text = match (is_once, has_test) {
            (true, true) => format!("once if {written}"),
            (true, false) => "once".to_owned(),
            (false, _) => written.to_owned(),
        };
        Ok(Condition { line: self.line, text, is_once, test })
    }

    /// What stands between `<<` and `>>`.
    fn command(&mut self) -> Result<Row, String> {
        let word = self.peek_word();
        let after = &self.rest()[word.len()..];
        let is_bare = after.trim_start().starts_with(">>");
        let is_keyword = match word {
            // A game may have commands of its own by these names.
            "stop" => is_bare,
            "topics" => !is_bare,
            _ => KEYWORDS.contains(&word) && !after.starts_with(['-', '.', '/', ':']),
        };
        if !is_keyword {
            return self.game_command().map(Row::Command);
        }
        match word {
            "if" => return self.condition().map(Row::If),
            "elseif" => return self.condition().map(Row::ElseIf),
            "once" => return self.condition().map(Row::Once),
            _ => self.eat_keyword(word),
        };
        Ok(match word {
            "else" if self.peek_word() == "if" => return Err("write elseif as one word".into()),
            "else" => Row::Else,
            "endif" => Row::EndIf,
            "endonce" => Row::EndOnce,
            "endenum" => Row::EndEnum,
            "return" => Row::Return,
            "stop" => Row::Stop,
            "set" => self.assignment()?,
            "declare" => Row::Declare(self.declaration()?),
            "enum" => Row::Enum(self.name(TokenKind::TypeName, "the enum's name")?),
            "case" => {
                let name = self.name(TokenKind::TypeName, "the name of the case")?;
                let value = self.eat_assignment().then(|| self.expression()).transpose()?;
                Row::Case(Case { line: self.line, name, value })
            }
            "call" => match self.expression()? {
                call @ Expression::Call(..) => Row::Call(call),
                _ => return Err("<<call>> takes a function, as in <<call ring_bell()>>".into()),
            },
            "topics" => Row::Topics(self.speaker_before(">>")?),
            _ => Row::Jump { target: self.target()?, is_detour: word == "detour" },
        })
    }

    /// A name that may have spaces in it.
    pub fn speaker_before(&mut self, end: &str) -> Result<String, String> {
        self.skip_spaces();
        let before = self.rest().split(end).next().unwrap_or_default();
        let name = before.split("//").next().unwrap_or_default().trim_end();
        if name.is_empty() || name.contains('{') {
            return Err(self.missing("a speaker's name"));
        }
        self.at += name.len();
        self.note(TokenKind::Speaker, self.at - name.len());
        Ok(composed(name))
    }

    fn target(&mut self) -> Result<Expression, String> {
        if self.is_at("{") {
            return self.braced();
        }
        let title = self.name(TokenKind::Target, "the title of a node")?;
        Ok(Expression::Constant(title.into()))
    }

    fn eat_assignment(&mut self) -> bool {
        self.eat_keyword("to") || self.eat("=")
    }

    fn assignment(&mut self) -> Result<Row, String> {
        let variable = self.variable()?;
        let operator = ["+=", "-=", "*=", "/=", "%="].into_iter().find(|sign| self.eat(sign));
        if operator.is_none() && !self.eat_assignment() {
            return Err(self.missing("= or to"));
        }
        let mut value = self.expression()?;
        if let Some(sign) = operator {
            let operands = vec![Expression::Variable(variable.clone()), value];
            value = Expression::Operation(&sign[..1], operands);
        }
        Ok(Row::Set(variable, value))
    }

    fn declaration(&mut self) -> Result<Declaration, String> {
        let variable = self.variable()?;
        if !self.eat_assignment() {
            return Err(format!("${variable} needs a value, as in <<declare ${variable} = 0>>"));
        }
        let value = self.expression()?;
        let of = self.eat_keyword("as").then(|| self.name(TokenKind::TypeName, "a type"));
        Ok(Declaration { line: self.line, variable, value, of: of.transpose()? })
    }

    fn game_command(&mut self) -> Result<Command, String> {
        let mut command = Command { line: self.line, ..Command::default() };
        let start = self.at;
        let mut end = start;
        while !self.is_at(">>") && self.peek().is_some() {
            for space in self.since(end).chars() {
                push_text(&mut command.text, space);
            }
            let word = self.word(&mut command.text, command.words.is_empty())?;
            command.words.push(word);
            end = self.at;
        }
        if command.words.is_empty() {
            return Err("this command is empty".to_owned());
        }
        command.source = self.since(start).trim_end().to_owned();
        Ok(command)
    }

    /// One word of a command. All of it, as it is written, is added to `text`.
    fn word(&mut self, text: &mut Vec<Piece>, is_first: bool) -> Result<Word, String> {
        let mut word = Word::default();
        let name = self.peek_word();
        let start = self.at;
        if !is_first
            && name.starts_with(is_name_letter)
            && self.rest()[name.len()..].starts_with('=')
        {
            word.name = Some(name.to_owned());
            self.at += name.len() + 1;
        }
        let closing = match self.peek() {
            Some('"') => Some('"'),
            Some('“') => Some('”'),
            _ => None,
        };
        word.is_quoted = closing.is_some();
        if word.is_quoted {
            self.next_letter();
        }
        for letter in self.since(start).chars() {
            push_text(text, letter);
        }
        word.span = self.at..self.at;
        while let Some(letter) = self.peek().filter(|_| !self.rest().starts_with(">>")) {
            if letter == '{' {
                let value = self.braced()?;
                text.push(Piece::Value(value.clone()));
                word.pieces.push(Piece::Value(value));
            } else if letter.is_whitespace() && !word.is_quoted {
                break;
            } else {
                self.next_letter();
                push_text(text, letter);
                if Some(letter) == closing {
                    break;
                }
                let is_escape =
                    letter == '\\' && word.is_quoted && matches!(self.peek(), Some('"' | '\\'));
                let escaped = is_escape.then(|| self.next_letter()).flatten();
                if let Some(escaped) = escaped {
                    push_text(text, escaped);
                }
                push_text(&mut word.pieces, escaped.unwrap_or(letter));
            }
            word.span.end = self.at;
        }
        let kind = if is_first { TokenKind::Command } else { TokenKind::Argument };
        self.note_span(kind, word.span.clone());
        Ok(word)
    }
}
