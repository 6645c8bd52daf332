//! Outcomes as the JUnit XML that build servers read.

use std::io::Result;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Outcome;

/// XML has no way to hold most control characters.
fn legal(text: &str) -> String {
    let is_illegal = |letter: char| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
}

pub fn junit(outcomes: &[Outcome]) -> Result<Vec<u8>> {
    let failures = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        let counts = [
            ("name", "playtests"),
            ("tests", &outcomes.len().to_string()),
            ("failures", &failures.to_string()),
        ];
        let suite = xml.create_element("testsuite").with_attributes(counts);
        suite
            .write_inner_content(|xml| outcomes.iter().try_for_each(|outcome| case(xml, outcome)))
            .map(drop)
    })?;
    Ok(xml.into_inner())
}

fn case(xml: &mut Writer<Vec<u8>>, outcome: &Outcome) -> Result<()> {
    let name = legal(&outcome.name);
    let file = legal(&outcome.path);
    let time = format!("{:.3}", outcome.took.as_secs_f64());
    let case = xml.create_element("testcase").with_attributes([
        ("name", &*name),
        ("classname", "playtests"),
        ("file", &file),
        ("time", &time),
    ]);
    let Some(failure) = &outcome.failure else { return case.write_empty().map(drop) };
    case.write_inner_content(|xml| {
        let element = xml
            .create_element("failure")
            .with_attribute(("message", &*legal(&outcome.headline(failure))));
        element.write_text_content(BytesText::new(&legal(&outcome.to_string()))).map(drop)
    })
    .map(drop)
}
