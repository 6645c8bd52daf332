//! Results as the JUnit XML that build servers read.

use std::io::Result;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub file: Option<String>,
    pub took: Duration,
    /// In one line, and in full.
    pub failure: Option<(String, String)>,
    /// Why it has neither passed nor failed.
    pub skipped: Option<String>,
}

/// XML has no way to hold most control characters.
fn legal(text: &str) -> String {
    let is_illegal = |letter: char| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
}

pub fn junit(suite: &str, cases: &[Case]) -> Result<Vec<u8>> {
    let failures = cases.iter().filter(|case| case.failure.is_some()).count();
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        let counts = [
            ("name", suite),
            ("tests", &cases.len().to_string()),
            ("failures", &failures.to_string()),
        ];
        let element = xml.create_element("testsuite").with_attributes(counts);
        element
            .write_inner_content(|xml| {
                cases.iter().try_for_each(|case| write_case(xml, suite, case))
            })
            .map(drop)
    })?;
    Ok(xml.into_inner())
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> Result<()> {
    let name = legal(&case.name);
    let file = case.file.as_deref().map(legal);
    let time = format!("{:.3}", case.took.as_secs_f64());
    let element = xml
        .create_element("testcase")
        .with_attributes([("name", &*name), ("classname", suite)])
        .with_attributes(file.as_deref().map(|file| ("file", file)))
        .with_attribute(("time", &*time));
    let (tag, message, text) = match (&case.failure, &case.skipped) {
        (Some((headline, text)), _) => ("failure", headline, text),
        (None, Some(why)) => ("skipped", why, why),
        (None, None) => return element.write_empty().map(drop),
    };
    let inside = |xml: &mut Writer<Vec<u8>>| {
        let element = xml.create_element(tag).with_attribute(("message", &*legal(message)));
        element.write_text_content(BytesText::new(&legal(text))).map(drop)
    };
    element.write_inner_content(inside).map(drop)
}
