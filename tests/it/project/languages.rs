//! Texts on their way to translators and back.

use pleach::project::language::{TranslationRow, TranslationSheet, sheet_text};
use pleach::tree::FileId;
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

fn say(id: &str, text: &str) -> serde_json::Value {
    action(id, "std/say", json!({ "text": text }))
}

/// The tree `t` has the texts `t:a:text` and `t:b:text`, and the project has its sheet.
fn two_texts() -> Folder {
    let folder = Folder::with_root(parent("sequence", [say("a", "Shut it."), say("b", "Hello.")]));
    assert_eq!(folder.pleach(&["translate", "fr"]).code, 0);
    folder
}

fn sheet(folder: &Folder, path: &str) -> TranslationSheet {
    let text = sheet_text(&std::fs::read(folder.path(path)).unwrap()).unwrap();
    TranslationSheet::read(&text).unwrap()
}

/// As a translator would.
fn edit(folder: &Folder, from: &str, to: &str, change: impl FnOnce(&mut TranslationSheet)) {
    let mut sheet = sheet(folder, from);
    change(&mut sheet);
    folder.write(to, sheet.bytes_for(to.as_ref()).unwrap());
}

fn translations(folder: &Folder) -> Vec<String> {
    sheet(folder, SHEET).rows.into_iter().map(|row| row.translation).collect()
}

fn take_in(folder: &Folder, path: &str) -> Output {
    folder.pleach(&["translate", "fr", "--from", path])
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
    let rows = sheet(&folder, SHEET).rows;
    assert_eq!(
        [&rows[0].source, &rows[0].translation, &rows[0].source_was],
        ["Go away.", "Bonjour.", "Hello."]
    );
    assert_one(&folder.problems(), &["fr.csv:2", "reworded"]);

    edit(&folder, SHEET, SHEET, |sheet| sheet.rows[0].translation = "Va-t'en.".into());
    assert_eq!(folder.problems(), [""; 0]);
    folder.pleach(&["translate", "fr"]);
    assert_eq!(sheet(&folder, SHEET).rows[0].source_was, "");
}

#[test]
fn any_text_comes_back_as_it_went_and_none_is_written_as_a_formula() {
    let pieces = "= + - @ ' \" , ; \n \t 1 0s / s a é 中 < & _x000D_ \u{1}".split(' ').chain([" "]);
    let pieces = proptest::collection::vec(proptest::sample::select(Vec::from_iter(pieces)), 0..8);
    let check = |texts: Vec<String>| {
        let row = |(number, text): (usize, &String)| TranslationRow {
            id: format!("k{number}"),
            translation: text.clone(),
            ..TranslationRow::default()
        };
        let mut sheet = TranslationSheet::default();
        sheet.rows.extend(texts.iter().enumerate().map(row));
        let is_plain = texts.iter().all(|text| !text.contains("\",\"="));
        prop_assert!(!(is_plain && sheet.write().contains("\",\"=")));
        for name in ["a.csv", "a.xlsx"] {
            let text = sheet_text(&sheet.bytes_for(name.as_ref()).unwrap()).unwrap();
            let rows = TranslationSheet::read(&text).unwrap().rows;
            prop_assert_eq!(&Vec::from_iter(rows.into_iter().map(|row| row.translation)), &texts);
        }
        Ok(())
    };
    seeded(10)
        .run(&proptest::collection::vec(pieces.prop_map(String::from_iter), 100), check)
        .unwrap();
}

#[test]
fn a_sheet_that_is_ambiguous_is_refused_with_its_line_and_changes_nothing() {
    let folder = dialogue("Hello.");
    folder.pleach(&["translate", "fr"]);
    let before = folder.read(SHEET);
    for (sheet, place, cause) in [
        (&b"key,text\n"[..], "back.csv:1", "headings"),
        (b"id,translation\nk,Oui, merci\n", "back.csv:2", "more cells"),
        (b"id,translation,source was\nk,Oui, merci,\n", "back.csv:2", "more cells"),
        (b"id,translation,source was\n\nk,Oui, merci\n", "back.csv:3", "more cells"),
        (b"id,translation\n<<<<<<< HEAD\nk,Oui\n", "back.csv:2", "merge conflict"),
        (b"id,translation,Translation\nk,Oui,Ja\n", "back.csv:1", "two columns"),
        (b"PK\x03\x04 cut short", "back.csv", ".xlsx"),
        (b"\xD0\xCF\x11\xE0", "back.csv", ".xls workbook"),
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

#[test]
fn a_sheet_is_read_as_spreadsheets_save_it() {
    let folder = two_texts();
    let tabs = "\u{feff}id\ttranslation\r\nt:a:text\tÀ\r\n";
    for bytes in [
        "sep=;\r\nid;translation\r\nt:a:text;À\r\n".into(),
        "French, first pass\n\n ID ,Translation,,\nt:a:text,À,,\n,,,\n".into(),
        "id, translation, source was\nt:a:text, À, \n".into(),
        Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_le_bytes)),
        Vec::from_iter(tabs.encode_utf16().flat_map(u16::to_be_bytes)),
    ] {
        folder.write(SHEET, "id,translation\n").write("back.txt", &bytes);
        assert_eq!(take_in(&folder, "back.txt").code, 0);
        assert_eq!(translations(&folder), ["À", ""]);
        folder.write(SHEET, &bytes).pleach(&["translate", "fr"]);
        assert_eq!(translations(&folder), ["À", ""]);
    }
}

#[test]
fn an_apostrophe_that_belongs_to_the_words_stays() {
    for (cell, words) in [
        ("'s Avonds om 8", None),
        ("'90s", None),
        ("'Room 8", Some("Room 8")),
        ("'- Oui", Some("- Oui")),
    ] {
        let rows = TranslationSheet::read(&format!("id,translation\nk,{cell}\n")).unwrap().rows;
        assert_eq!(rows[0].translation, words.unwrap_or(cell));
    }
}

#[test]
fn an_empty_file_is_refused_as_that() {
    assert!(TranslationSheet::read("\n").unwrap_err().message.starts_with("the file is empty"));
}

#[test]
fn an_id_gets_no_apostrophe_and_what_may_be_a_date_does() {
    let sheet = TranslationSheet::read("id,translation\nline:a1,May 3 9:30\n").unwrap();
    assert_one(&[sheet.write()], &["\n\"line:a1\",\"'May 3 9:30\""]);
}

#[test]
fn what_a_spreadsheet_has_damaged_is_neither_taken_in_nor_shipped() {
    let folder = two_texts();
    for damaged in ["#NAME?", "#NOM?", "#ИМЯ?", "#N/A", "Err:509", "TRUE", "2027-05-01", "?????"]
    {
        folder.write(SHEET, "id,translation\nt:a:text,Ferme.\n");
        folder.write("back.csv", format!("id,translation\nt:a:text,{damaged}\nt:b:text,#1 !\n"));
        assert_one(&[take_in(&folder, "back.csv").err], &["row 2", damaged, "left out"]);
        assert_eq!(translations(&folder), ["Ferme.", "#1 !"]);
    }
    folder.write(SHEET, "id,translation\nt:a:text,#NAME?\n");
    assert_one(&folder.problems(), &["fr.csv:2", "formula"]);
    folder.pleach(&["export", "--out", "out", "--language", "fr"]);
    assert!(!folder.read("out/bundle.json").contains("#NAME?"));
}

#[test]
fn a_workbook_goes_out_and_comes_back_with_the_columns_that_were_added() {
    let folder = two_texts();
    assert_eq!(folder.pleach(&["translate", "fr", "--to", "fr.xlsx"]).code, 0);
    edit(&folder, "fr.xlsx", "fr.xlsx", |sheet| {
        sheet.added.push("notes".into());
        sheet.rows[1].translation = "- Vrai".into();
        sheet.rows[1].added.push("take 3".into());
    });
    let again = folder.pleach(&["translate", "fr", "--to", "fr.xlsx"]);
    assert_one(&[again.err], &["fr.xlsx is there already", "take it in first"]);
    assert_eq!(take_in(&folder, "fr.xlsx").err, "");
    assert_eq!(folder.pleach(&["translate", "fr", "--to", "fr.xlsx"]).code, 0);
    for path in [SHEET, "fr.xlsx"] {
        let TranslationSheet { rows, added, .. } = sheet(&folder, path);
        assert_eq!(
            [&added[0], &rows[1].added[0], &rows[1].translation],
            ["notes", "take 3", "- Vrai"]
        );
    }
}

#[test]
fn a_language_may_be_kept_as_a_workbook() {
    const BOOK: &str = "assets/languages/fr.xlsx";
    let folder = two_texts();
    edit(&folder, SHEET, BOOK, |sheet| sheet.rows[1].translation = "Salut {nom}".into());
    assert_one(&folder.problems(), &["fr.xlsx", "is not used"]);
    std::fs::remove_file(folder.path(SHEET)).unwrap();
    folder.write("assets/languages/~$fr.xlsx", "Excel's lock");
    assert_one(&folder.problems(), &["fr.xlsx:3", "{nom}"]);
    folder.tree("u", say("c", "New."));
    assert!(folder.pleach(&["translate", "fr"]).out.contains("fr.xlsx: 1 of 3"));
    assert!(std::fs::read(folder.path(BOOK)).unwrap().starts_with(b"PK"));
    assert_eq!(sheet(&folder, BOOK).rows[1].translation, "Salut {nom}");
}

#[test]
fn columns_keep_their_order_and_notes_outlive_their_text() {
    let folder = two_texts();
    folder.write(SHEET, "voice,translation,id\ntake 1,Ferme.,t:a:text\nv2,,t:gone:text\n");
    folder.pleach(&["translate", "fr"]);
    assert!(folder.read(SHEET).starts_with("\u{feff}\"voice\",\"translation\",\"id\",\"where\""));
    let voices =
        Vec::from_iter(sheet(&folder, SHEET).rows.into_iter().map(|row| row.added.concat()));
    assert_eq!(voices, ["take 1", "", "v2"]);
    assert!(folder.read(SHEET).contains("\n\"take 1\","));
}

#[test]
fn an_older_sheet_does_not_undo_a_correction() {
    for is_stamped in [true, false] {
        let folder = two_texts();
        edit(&folder, SHEET, SHEET, |sheet| sheet.rows[0].translation = "Frme.".into());
        if is_stamped {
            folder.pleach(&["translate", "fr"]);
        }
        edit(&folder, SHEET, "one.csv", |sheet| sheet.rows[0].translation = "Ferme.".into());
        edit(&folder, SHEET, "two.csv", |sheet| sheet.rows[1].translation = "Salut.".into());
        assert_one(
            &[take_in(&folder, "one.csv").err],
            &["t:a:text", "“Ferme.” has replaced “Frme.”"],
        );
        assert_eq!(sheet(&folder, SHEET).rows[0].translation_was, "Frme.");
        assert_one(&[take_in(&folder, "two.csv").err], &["t:a:text", "“Ferme.” was kept"]);
        assert_eq!(translations(&folder), ["Ferme.", "Salut."]);

        // Whoever has seen the correction may undo it.
        edit(&folder, SHEET, "three.csv", |sheet| sheet.rows[0].translation = "Frme.".into());
        take_in(&folder, "three.csv");
        assert_eq!(translations(&folder)[0], "Frme.");
        folder.pleach(&["translate", "fr", "--from", "one.csv", "--overwrite"]);
        assert_eq!(translations(&folder), ["Ferme.", "Salut."]);
    }
}

#[test]
fn the_sheet_of_another_language_is_refused_once_there_is_work_to_lose() {
    let folder = two_texts();
    folder.pleach(&["translate", "de", "--to", "de.xlsx"]);
    edit(&folder, "de.xlsx", "de.xlsx", |sheet| sheet.rows[0].translation = "Zu.".into());
    edit(&folder, SHEET, SHEET, |sheet| sheet.rows[0].translation = "Ferme.".into());
    let refused = take_in(&folder, "de.xlsx");
    assert_one(&[refused.err], &["de.xlsx", "written for \"de\""]);
    assert_eq!((refused.code, translations(&folder)), (1, vec!["Ferme.".into(), String::new()]));
    assert!(folder.pleach(&["translate", "de-AT", "--from", "de.xlsx"]).out.contains("1 of 2"));
}

#[test]
fn a_text_takes_no_other_s_translation_but_keeps_its_own_when_it_moves() {
    let folder = Folder::new();
    for name in ["ann", "bob", "cy"] {
        folder.tree(name, say("a", "Ready."));
    }
    folder
        .write(SHEET, "id,source,translation\nann:a:text,Ready.,Prête.\nbob:a:text,Ready.,Prêt.\n");
    folder.pleach(&["translate", "fr", "--to", "sent.csv"]);
    assert_eq!(translations(&folder), ["Prête.", "Prêt.", ""]);

    folder.project().rename(&FileId::tree("bob"), "npcs/bob").unwrap();
    folder.tree("npcs/bob", say("a", "Set."));
    std::fs::rename(folder.path("trees/ann.json"), folder.path("trees/anna.json")).unwrap();
    folder.pleach(&["translate", "fr"]);
    let rows = sheet(&folder, SHEET).rows.into_iter();
    assert_eq!(
        Vec::from_iter(rows.map(|row| [row.id, row.translation, row.source_was].join(" "))),
        ["anna:a:text Prête. ", "cy:a:text  ", "npcs/bob:a:text Prêt. Ready."]
    );
}

#[test]
fn a_sheet_holds_every_text_and_name_with_its_speaker() {
    let folder = Folder::new();
    let lines = json!(["Hi.", { "who": "me", "text": "Hi." }, { "id": "x", "text": "A" }, { "id": "x", "text": "B" }]);
    let steps = [
        action("talk", "std/talk_to", json!({ "npc": "ann", "lines": lines })),
        json!({ "id": "sub", "kind": "subtree", "tree": "bark" }),
        action("get", "std/take", json!({ "item": "flour" })),
    ];
    let args =
        json!({ "hello": { "type": "text", "default": "Default" }, "bye": { "type": "text" } });
    let root = parent("sequence", steps);
    folder.json(
        "trees/t.json",
        &json!({ "format": "pleach-tree", "version": 2, "args": args, "root": root }),
    );
    folder.tree("bark", say("b", "Fine weather.")).tree("idle", say("c", "Hm."));
    let scene = |player: bool| {
        let tom =
            json!({ "name": "tom", "trees": ["t"], "args": { "bye": "Given" }, "player": player });
        folder.scene(json!({ "agents": [tom, { "name": "ann" }] })).pleach(&["translate", "fr"]);
        let rows = sheet(&folder, SHEET).rows.into_iter();
        Vec::from_iter(rows.map(|row| format!("{}|{}", row.speaker, row.source))).join(" ")
    };
    let texts =
        "tom|Fine weather. whoever runs idle|Hm. tom|Default ann|Hi. tom|Hi. ann|A ann|B tom|Given";
    assert_eq!(scene(false), format!("{texts} |flour"));
    assert_eq!(scene(true), format!("{texts} |ann |tom |flour"));
}

#[test]
fn an_export_warns_of_each_doubtful_translation_that_it_ships() {
    let folder = two_texts();
    folder.tree("other", say("c", "Else."));
    folder.write(
        SHEET,
        "id,source,translation\nt:a:text,Open it.,Ouvre.\nt:b:text,Hello.,{nom}\nother:c:text,Old.,Vieux.\n",
    );
    folder.write("assets/languages/de.csv", "no headings");
    let done = folder.pleach(&["export", "--out", "out", "--tree", "t"]);
    let warnings = Vec::from_iter(done.err.lines());
    assert_eq!((done.code, warnings.len()), (0, 3), "{}", done.err);
    for (warning, words) in warnings.iter().zip(["de is left out", "reworded", "{nom}"]) {
        assert!(warning.contains(words) && warning.matches("warning").count() == 1, "{warning}");
    }
}

const MILL: &str = "title: Mill
---
Miller: You have {$gold} [plural value={$gold} one=\"coin\" other=\"coins\"/]. #line:a #sly
<<set $gold to 2>>
<<topics Miller>>
-> [b]Pay[/b] #line:b
    Miller: Thanks. #line:c
    <<give flour>>
-> Go #line:d
<<quest_stage mill \"Mend the wheel\">>
Miller: Thanks. #shadow:c
===
title: Wheel
for: Miller
topic: The wheel?
---
It creaks. #line:e
===
";

#[test]
fn a_sheet_holds_yarn_s_lines_in_the_order_of_the_file_with_where_and_who() {
    let folder = Folder::new();
    folder.write("assets/dialogue/mill.yarn", MILL).pleach(&["translate", "fr"]);
    let rows = sheet(&folder, SHEET).rows.into_iter();
    let rows = Vec::from_iter(rows.map(|row| [row.place, row.speaker, row.source].join("|")));
    assert_eq!(
        rows,
        [
            "mill.yarn, Mill #sly|Miller|You have {$gold} [plural value={$gold} one=\"coin\" other=\"coins\"/].",
            "mill.yarn, Mill, an option|the player|[b]Pay[/b]",
            "mill.yarn, Mill|Miller|Thanks.",
            "mill.yarn, Mill, an option|the player|Go",
            "mill.yarn, Mill, <<std/quest_stage>>||Mend the wheel",
            "mill.yarn, Wheel, a topic|the player|The wheel?",
            "mill.yarn, Wheel||It creaks.",
            "A speaker's name||Miller",
            "An item's name||flour",
        ]
    );
}

#[test]
fn a_translation_of_yarn_keeps_its_values_and_has_sound_markup() {
    let folder = Folder::new();
    folder.write("assets/dialogue/mill.yarn", MILL);
    let forms =
        |more: &str| format!("{{$gold}} [plural value={{$gold}} one=\"a\" {more} other=\"b\"/]");
    for (id, translation, cause) in [
        ("a", forms("few=\"c\" many=\"d\""), ""),
        ("a", forms("few=\"many\""), "lacks the form \"many\""),
        ("a", forms("few=«c d»"), "misspelt or never closed"),
        ("a", "\\{$gold\\}".to_owned(), "has {$gold}"),
        ("b", "[b]Да[/b] \\[1\\]".to_owned(), ""),
        ("b", "[b]Да".to_owned(), "never closed"),
        ("b", "Да".to_owned(), "only one of the two has [b]"),
    ] {
        let cell = translation.replace('"', "\"\"");
        folder.write("assets/languages/ru.csv", format!("id,translation\nline:{id},\"{cell}\"\n"));
        let mut problems = folder.problems();
        problems.retain(|problem| problem.contains("ru.csv"));
        match cause {
            "" => assert_eq!(problems, [""; 0]),
            _ => assert_one(&problems, &["ru.csv:2", cause]),
        }
    }
}
