//! Parses a file into nodes, and each node's rows into blocks. It goes on after an error.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use super::row::Row;
use super::scanner::Scanner;
use super::syntax::{
    Branch, Clause, Condition, Enum, Error, File, Line, Node, Role, Statement, StatementKind,
    TokenKind,
};
use super::{DEEPEST_BLOCK, LONGEST_LINE, ids};
use crate::tree::composed;

const TAB_WIDTH: usize = 8;

/// A row, with what its place in a block hangs on.
struct PlacedRow {
    row: Row,
    line: u32,
    indent: usize,
    /// The indent of an empty line that stands right below the row before.
    gap_before: Option<usize>,
}

/// A node whose `===` has not been reached.
#[derive(Default)]
struct OpenNode {
    node: Node,
    has_body: bool,
    rows: Vec<PlacedRow>,
    /// For the next row's `gap_before`.
    gap: Option<usize>,
    errors_before: usize,
}

impl File {
    /// What is wrong with the text is in the file's `errors`. Its `source` has plain line ends.
    pub fn parse(mut source: Arc<str>) -> Self {
        if source.contains('\r') {
            source = source.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let mut file = Self { source: source.clone(), language: "en".into(), ..Self::default() };
        let is_marker = |text: &str| text.starts_with("<<<<<<< ") || text.starts_with(">>>>>>> ");
        if let Some(index) = source.lines().position(is_marker) {
            file.refuse(index as u32 + 1, "the file has a merge conflict; settle it in the text");
            return file;
        }
        let mut open = None;
        let mut start = 0;
        let mut last = 0;
        for (text, line) in source.split_inclusive('\n').zip(1..) {
            let span = start..start + text.trim_end_matches('\n').len();
            start += text.len();
            last = line;
            if span.len() > LONGEST_LINE {
                file.refuse(line, format!("this line is past the limit of {LONGEST_LINE} bytes"));
            } else {
                file.read_line(&mut open, &source, span, line);
            }
        }
        if let Some(node) = open {
            let missing = if node.has_body { "=== at its end" } else { "--- below its headers" };
            file.refuse(node.node.rows.start, format!("this node lacks the line {missing}"));
            file.close(node, last);
        }
        ids::derive(&mut file);
        file.errors.sort_by_key(|error| error.line);
        file
    }

    fn refuse(&mut self, line: u32, message: impl Into<String>) {
        self.errors.push(Error { line, message: message.into() });
    }

    fn read_line(
        &mut self,
        open: &mut Option<OpenNode>,
        source: &str,
        span: Range<usize>,
        line: u32,
    ) {
        let mut tokens = std::mem::take(&mut self.tokens);
        let mut scanner = Scanner::new(source, span, line, &mut tokens);
        let spaces = scanner.take_while(char::is_whitespace);
        let indent = spaces.chars().map(|space| if space == '\t' { TAB_WIDTH } else { 1 }).sum();
        let result = match open {
            Some(_) if scanner.eat("===") => {
                self.close(open.take().unwrap_or_default(), line);
                Ok(())
            }
            Some(node) if node.has_body => self.read_rows(node, &mut scanner, indent),
            _ if scanner.is_done() => Ok(()),
            None if scanner.is_at("#") => {
                self.read_file_tags(&mut scanner);
                Ok(())
            }
            _ => {
                let node = open.get_or_insert_with(|| OpenNode {
                    node: Node { rows: line..line, lines: self.lines.len()..0, ..Node::default() },
                    errors_before: self.errors.len(),
                    ..OpenNode::default()
                });
                node.has_body = scanner.eat("---");
                if node.has_body { Ok(()) } else { self.read_header(&mut node.node, &mut scanner) }
            }
        };
        self.tokens = tokens;
        if let Err(message) = result {
            self.refuse(line, message);
        }
    }

    fn read_file_tags(&mut self, scanner: &mut Scanner) {
        while let Some(tag) = scanner.tag() {
            if let Some(language) = tag.strip_prefix("language:") {
                language.clone_into(&mut self.language);
            }
        }
    }

    fn read_header(&mut self, node: &mut Node, scanner: &mut Scanner) -> Result<(), String> {
        let key = scanner.name(TokenKind::Header, "").ok().filter(|_| scanner.eat(":"));
        let key =
            key.ok_or("this is no header; a node begins with title: NAME, and then a line ---")?;
        match key.as_str() {
            "title" if !node.title.is_empty() => return Err("this node has two titles".into()),
            "title" => {
                node.title_line = scanner.line;
                node.title = scanner.name(TokenKind::Title, "a title that begins with a letter")?;
                if !scanner.is_done() {
                    return Err("a title may hold only letters, digits and _".to_owned());
                }
            }
            "when" => node.when.push(scanner.when()?),
            "for" => {
                node.offered_by.push(scanner.speaker_before(",")?);
                while scanner.eat(",") {
                    node.offered_by.push(scanner.speaker_before(",")?);
                }
            }
            "topic" => node.topic = Some(self.add_line(scanner.line(Role::Topic)?)),
            _ => {
                let value = scanner.rest().split("//").next().unwrap_or_default();
                scanner.at += value.len();
                match key.as_str() {
                    "subtitle" => node.subtitle = composed(value.trim()),
                    "tracking" => node.is_untracked = value.trim() == "never",
                    _ => {}
                }
            }
        }
        if scanner.is_done() { Ok(()) } else { Err(scanner.missing("the end of the line")) }
    }

    fn read_rows(
        &mut self,
        node: &mut OpenNode,
        scanner: &mut Scanner,
        indent: usize,
    ) -> Result<(), String> {
        let line = scanner.line;
        if scanner.peek().is_none() && node.rows.last().is_some_and(|last| last.line + 1 == line) {
            node.gap = Some(indent);
        }
        while !scanner.is_done() {
            let row = scanner.row()?;
            node.rows.push(PlacedRow { row, line, indent, gap_before: node.gap.take() });
        }
        Ok(())
    }

    fn add_line(&mut self, line: Line) -> usize {
        self.lines.push(line);
        self.lines.len() - 1
    }

    fn close(&mut self, open: OpenNode, last_line: u32) {
        let OpenNode { mut node, has_body, rows, gap, errors_before } = open;
        let is_empty_branch = |last: &&PlacedRow| {
            matches!(last.row, Row::Option(_)) && gap.is_some_and(|gap| gap > last.indent)
        };
        let empty_branch = rows.last().filter(is_empty_branch).map(|last| last.line + 1);
        if node.title.is_empty() && self.errors.len() == errors_before {
            self.refuse(node.rows.start, "this node has no title");
        } else if !has_body && self.errors.len() == errors_before {
            self.refuse(last_line, "this node lacks the line --- below its headers");
        }
        // A row that could not be read may be the very one that a block misses.
        let errors_of_rows = self.errors.len();
        let mut blocks = Blocks { file: self, rows: rows.into_iter().peekable(), depth: 0 };
        node.body = blocks.body();
        if errors_of_rows > errors_before {
            self.errors.truncate(errors_of_rows);
        }
        node.error = self.errors.get(errors_before).cloned();
        node.rows.end = last_line + 1;
        node.lines.end = self.lines.len();
        if let Some(line) = empty_branch {
            self.refuse(
                line,
                "this indented line below an option is empty; fill it in or remove it",
            );
        }
        self.nodes.push(node);
    }
}

struct Blocks<'a> {
    file: &'a mut File,
    rows: Peekable<std::vec::IntoIter<PlacedRow>>,
    depth: usize,
}

/// What a row that ends a block belongs to.
fn opener_of(row: &Row) -> Option<&'static str> {
    match row {
        Row::ElseIf(_) | Row::EndIf => Some("<<if>>"),
        Row::Else => Some("<<if>> or <<once>>"),
        Row::EndOnce => Some("<<once>>"),
        Row::Case(_) | Row::EndEnum => Some("<<enum>>"),
        _ => None,
    }
}

impl Blocks<'_> {
    fn body(&mut self) -> Vec<Statement> {
        let mut body = self.block(0);
        while let Some(PlacedRow { row, line, .. }) = self.rows.next() {
            let opener = opener_of(&row).unwrap_or_default();
            self.file.refuse(line, format!("there is no {opener} for this to belong to"));
            body.extend(self.block(0));
        }
        body
    }

    /// The statements up to a row that is indented less, or that ends a block.
    fn block(&mut self, least: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        self.depth += 1;
        let is_inside = |next: &PlacedRow| next.indent >= least && opener_of(&next.row).is_none();
        while let Some(next) = self.rows.next_if(is_inside) {
            let line = next.line;
            if self.depth > DEEPEST_BLOCK {
                self.file.refuse(line, format!("this is past the limit of {DEEPEST_BLOCK} levels"));
                self.rows = Vec::new().into_iter().peekable();
            } else if let Some(kind) = self.statement(next, least) {
                statements.push(Statement { line, kind });
            }
        }
        self.depth -= 1;
        statements
    }

    /// None for a declaration, which holds for all files and is not run.
    fn statement(&mut self, first: PlacedRow, least: usize) -> Option<StatementKind> {
        Some(match first.row {
            Row::Line(line) => StatementKind::Line(self.file.add_line(line)),
            Row::Option(_) | Row::Topics(_) | Row::GroupLine(_) => self.branches(first, least),
            Row::If(condition) | Row::Once(condition) => self.clauses(condition, least),
            Row::Set(variable, value) => StatementKind::Set { variable, value },
            Row::Call(call) => StatementKind::Call(call),
            Row::Jump { target, is_detour } => StatementKind::Jump { target, is_detour },
            Row::Return => StatementKind::Return,
            Row::Stop => StatementKind::Stop,
            Row::Command(command) => {
                self.file.commands.push(command);
                StatementKind::Command(self.file.commands.len() - 1)
            }
            Row::Declare(declaration) => {
                self.file.declarations.push(declaration);
                return None;
            }
            Row::Enum(name) => {
                self.read_enum(name, first.line);
                return None;
            }
            Row::ElseIf(_)
            | Row::Else
            | Row::EndIf
            | Row::EndOnce
            | Row::Case(_)
            | Row::EndEnum => {
                return None;
            }
        })
    }

    /// Options that follow each other, or lines of a group. An empty line after one ends the group.
    fn branches(&mut self, first: PlacedRow, least: usize) -> StatementKind {
        let is_group = matches!(first.row, Row::GroupLine(_));
        let mut topics_of = Vec::new();
        let mut branches = Vec::new();
        let mut next = Some(first);
        while let Some(PlacedRow { row, indent, .. }) = next {
            let is_topics = matches!(row, Row::Topics(_));
            match row {
                Row::Option(line) | Row::GroupLine(line) => {
                    let line = self.file.add_line(line);
                    branches.push(Branch { line, body: self.block(indent + 1) });
                }
                Row::Topics(speaker) => topics_of.push(speaker),
                _ => {}
            }
            next = self.rows.next_if(|next| {
                let is_alike = match next.row {
                    Row::GroupLine(_) => is_group,
                    Row::Option(_) | Row::Topics(_) => !is_group,
                    _ => false,
                };
                let is_apart = !is_topics && next.gap_before.is_some_and(|gap| gap <= indent);
                is_alike && next.indent >= least && !is_apart
            });
        }
        if is_group {
            StatementKind::LineGroup(branches)
        } else {
            StatementKind::Options { topics_of, options: branches }
        }
    }

    fn clauses(&mut self, first: Condition, least: usize) -> StatementKind {
        let Condition { line, is_once, .. } = first;
        let mut clauses = vec![Clause { condition: Some(first), body: self.block(least) }];
        loop {
            let has_else = clauses.last().is_some_and(|last| last.condition.is_none());
            let belongs = |next: &PlacedRow| match next.row {
                Row::ElseIf(_) => !is_once && !has_else,
                Row::Else => !has_else,
                Row::EndIf => !is_once,
                Row::EndOnce => is_once,
                _ => false,
            };
            let condition = match self.rows.next_if(belongs).map(|next| next.row) {
                Some(Row::ElseIf(condition)) => Some(condition),
                Some(Row::Else) => None,
                Some(_) => break,
                None => {
                    let word = if is_once { "once" } else { "if" };
                    self.file.refuse(line, format!("this <<{word}>> has no <<end{word}>>"));
                    break;
                }
            };
            clauses.push(Clause { condition, body: self.block(least) });
        }
        StatementKind::If(clauses)
    }

    fn read_enum(&mut self, name: String, line: u32) {
        let mut cases = Vec::new();
        while let Some(PlacedRow { row: Row::Case(case), .. }) =
            self.rows.next_if(|next| matches!(next.row, Row::Case(_)))
        {
            cases.push(case);
        }
        if self.rows.next_if(|next| matches!(next.row, Row::EndEnum)).is_none() {
            self.file.refuse(line, "this <<enum>> has no <<endenum>> after its cases");
        }
        self.file.enums.push(Enum { line, name, cases });
    }
}
