//! XML as elements, each with its line.

use quick_xml::events::{BytesStart, Event};

use crate::tree::json::Fault;
use crate::tree::limits;

/// Decodes each entity that is known. Any other `&` stands for itself, as in `a && b`, which
/// BehaviorTree.CPP's own reader lets pass.
fn unescape(raw: &str) -> String {
    let mut pieces = raw.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let (name, rest) = piece.split_at(piece.find(';').map_or(0, |end| end + 1));
        let entity = format!("&{name}");
        text + quick_xml::escape::unescape(&entity).as_deref().unwrap_or(&entity) + rest
    })
}

#[derive(Default)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    pub line: u32,
}

impl Element {
    fn new(start: &BytesStart, line: u32) -> Result<Self, quick_xml::Error> {
        let mut element = Self {
            tag: String::from_utf8_lossy(start.name().as_ref()).into_owned(),
            line,
            ..Self::default()
        };
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = unescape(&String::from_utf8_lossy(&attribute.value));
            element
                .attributes
                .push((String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), value));
        }
        Ok(element)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn need(&self, name: &str) -> Result<&str, Fault> {
        self.get(name).ok_or_else(|| self.fault(format!("<{}> lacks {name}=\"...\"", self.tag)))
    }

    pub fn fault(&self, words: String) -> Fault {
        Fault::new(words).on_line(self.line)
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    /// This element and all its descendants.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            stack.pop().inspect(|element| stack.extend(element.children.iter().rev()))
        })
    }
}

/// The document's one element.
pub fn parse(text: &str) -> Result<Element, Fault> {
    parse_with(text, |parent, child| parent.children.push(child))
}

pub fn too_deep() -> Fault {
    Fault::new(format!("the file is nested past the limit of {} levels", limits::DEPTH))
}

/// `adopt` gives a finished element to its parent.
pub fn parse_with(text: &str, adopt: impl Fn(&mut Element, Element)) -> Result<Element, Fault> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut open = vec![Element::default()];
    let mut line = 1;
    let mut counted = 0;
    reader.config_mut().allow_dangling_amp = true;
    let lines = |from: usize, to: u64| {
        text.as_bytes()
            .get(from..to as usize)
            .unwrap_or_default()
            .iter()
            .filter(|byte| **byte == b'\n')
            .count() as u32
    };
    loop {
        line += lines(counted, reader.buffer_position());
        counted = reader.buffer_position() as usize;
        let refuse =
            |error: quick_xml::Error| Fault::new(format!("not valid XML: {error}")).on_line(line);
        let closed = match reader.read_event().map_err(refuse)? {
            Event::Start(_) if open.len() > limits::DEPTH + 2 => {
                return Err(too_deep().on_line(line));
            }
            Event::Start(start) => {
                open.push(Element::new(&start, line).map_err(refuse)?);
                None
            }
            Event::Empty(start) => Some(Element::new(&start, line).map_err(refuse)?),
            Event::End(_) => open.pop(),
            Event::Eof => break,
            other => {
                let words = match other {
                    Event::Text(words) => String::from_utf8_lossy(&words).into_owned(),
                    Event::CData(words) => String::from_utf8_lossy(&words).into_owned(),
                    Event::GeneralRef(name) => {
                        unescape(&format!("&{};", String::from_utf8_lossy(&name)))
                    }
                    _ => String::new(),
                };
                let is_wanted =
                    |inner: &&mut Element| !(inner.text.is_empty() && words.trim().is_empty());
                if let Some(inner) = open.last_mut().filter(is_wanted) {
                    inner.text += &words;
                }
                None
            }
        };
        if let Some((parent, child)) = open.last_mut().zip(closed) {
            adopt(parent, child);
        }
    }
    let mut last = open.pop().unwrap_or_default();
    match (open.is_empty(), last.children.len()) {
        (false, _) => Err(last.fault(format!("<{}> is never closed", last.tag))),
        (true, 1) => Ok(last.children.remove(0)),
        (true, count) => {
            Err(Fault::new(format!("XML has one outermost element, but this has {count}")))
        }
    }
}
