//! Texts on their way to translators and back.

use pleach::project::language::{TranslationRow, TranslationSheet};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const SHEET: &str = "assets/languages/fr.csv";

/// Agent `a` has one line with `b`, and takes the only answer.
fn dialogue(line: &str) -> Folder {
    let folder = Folder::new();
    write_dialogue(&folder, line);
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "gold": 7 } }, { "name": "b", "at": [1.5, 0.5] }] }));
    folder
}

fn write_dialogue(folder: &Folder, line: &str) {
    let answer = with(action("yes", "std/wait", json!({})), json!({ "option": "Yes" }));
    let params = json!({ "npc": "b", "lines": [{ "id": "l1", "text": line }] });
    folder.tree(
        "t",
        with(
            parent("choice", [answer]),
            json!({ "id": "ask", "script": "std/ask", "params": params }),
        ),
    );
}

#[test]
fn a_sheet_that_comes_back_is_spoken_in_the_preview_and_exported() {
    let folder = dialogue("You have {gold}.");
    assert!(folder.pleach(&["translate", "fr"]).out.contains("0 of 2"));
    folder.write("back.csv", "\u{feff}Translation;ID;notes\r\n\"Tu as {gold}; \"\"]]\"\"\";t:ask:l1;\r\nOui;t:yes:option;ok\r\n;;\r\n");
    assert!(folder.pleach(&["translate", "fr", "--from", "back.csv"]).out.contains("2 of 2"));
    let run = folder.pleach(&["run", "s", "--ticks", "60", "--language", "fr"]);
    assert!(run.code == 0 && run.out.contains("Oui"), "{}{}", run.out, run.err);
    assert_eq!(folder.pleach(&["export", "--out", "out", "--language", "fr"]).code, 0);
    assert!(folder.read("out/bundle.json").contains(r#"Tu as {gold}; \"]]\""#));
    assert!(folder.pleach(&["run", "s", "--language", "fra"]).err.contains("did you mean \"fr\""));
}

#[test]
fn a_reworded_line_keeps_its_translation_and_is_flagged() {
    let folder = dialogue("Hello.");
    folder.write(SHEET, "id,source,translation\nt:ask:l1,Hello.,Bonjour.\n");
    write_dialogue(&folder, "Go away.");
    assert_one(&folder.problems(), &["fr.csv:2", "reworded"]);
    folder.pleach(&["translate", "fr"]);
    let rows =
        TranslationSheet::read(folder.read(SHEET).trim_start_matches('\u{feff}')).unwrap().rows;
    assert_eq!(
        [&rows[0].source, &rows[0].translation, &rows[0].source_was],
        ["Go away.", "Bonjour.", "Hello."]
    );
}

#[test]
fn any_text_comes_back_as_it_went_and_none_is_written_as_a_formula() {
    let letters = proptest::collection::vec(
        proptest::sample::select(Vec::from_iter("=+-@'\",;\n\t 1/aé中".chars())),
        0..8,
    );
    let check = |text: String| {
        let written = TranslationSheet {
            rows: vec![TranslationRow {
                id: "k".into(),
                translation: text.clone(),
                ..TranslationRow::default()
            }],
        }
        .write();
        prop_assert!(!written.contains("\",\"=") || text.contains("\",\"="), "{written}");
        prop_assert_eq!(
            &TranslationSheet::read(written.trim_start_matches('\u{feff}')).unwrap().rows[0]
                .translation,
            &text
        );
        Ok(())
    };
    seeded(500).run(&letters.prop_map(String::from_iter), check).unwrap();
}

#[test]
fn a_sheet_that_is_ambiguous_is_refused_with_its_line_and_changes_nothing() {
    let folder = dialogue("Hello.");
    folder.pleach(&["translate", "fr"]);
    let before = folder.read(SHEET);
    for (sheet, place, cause) in [
        (&b"key,text\n"[..], "back.csv:1", "headings"),
        (b"id,translation\nk,Oui, merci\n", "back.csv:2", "more cells"),
        (b"id,translation\nk,\"Oui\nj,Non\n", "back.csv:2", "never closed"),
        (b"id,translation\nk,Oui\nk,Non\n", "back.csv:3", "another translation"),
        (b"id,translation\nk,caf\xe9\n", "back.csv:2", "not UTF-8"),
    ] {
        let refused =
            folder.write("back.csv", sheet).pleach(&["translate", "fr", "--from", "back.csv"]);
        assert_one(&[refused.err], &[place, cause]);
        assert_eq!((refused.code, &folder.read(SHEET)), (1, &before));
    }
}
