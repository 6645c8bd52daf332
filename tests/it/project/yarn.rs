//! Reading and checking Yarn.

use pleach::yarn::{Actions, File, compile};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn each_slip_is_one_error_on_its_line() {
    let deep = format!("{{{}1{}}}", "(".repeat(60), ")".repeat(60));
    let long = format!("{{1{}}}", " + 1".repeat(60));
    let nested = "<<if true>>".repeat(70);
    let doubling =
        String::from_iter((0..12).map(|n| format!("<<declare $v{} = $v{n} + $v{n}>>", n + 1)));
    for (body, line, cause) in [
        ("<<if $a>>\nHi", 3, "has no <<endif>>"),
        ("Hi\n<<endif>>", 4, "there is no <<if>>"),
        ("<<if $a = 1>>\n<<endif>>", 3, "write == and not ="),
        ("<<if true>>\n<<else if $a>>\n<<endif>>", 4, "elseif as one word"),
        ("<<set gold = 1>>", 3, "a variable such as $gold is missing"),
        ("{gold}", 3, "write $gold for a variable"),
        ("<<if carries(“herb”) > 0>>\n<<endif>>", 3, "straight quotation marks"),
        (
            "<<if carries(\"herb\")>>\n<<endif>>",
            3,
            "carries() is a number, but here it must be true or false",
        ),
        ("You are #1 here", 3, "write \\#"),
        ("Hi <<set $a = 1>>", 3, "on a line of its own"),
        ("<<wave", 3, ">> is missing at the end of the line"),
        ("<<set $a = 1>>\n<<set $a = \"x\">>", 4, "must be a number"),
        ("<<declare $a = 1 + 1>>\n<<set $a = 1>>", 4, "cannot be set"),
        ("<<declare $a = not $a>>", 3, "worked out from itself"),
        (
            "<<declare $a = 1>>\n<<declare $a = 2>>",
            4,
            "is declared at assets/dialogue/t.yarn:3 too",
        ),
        ("<<enum E>>\n<<case A>>\n<<case A>>\n<<endenum>>", 5, "another case of this name"),
        ("{dice(1, 2)}", 3, "takes 1 value, not 2"),
        ("<<jump Stort>>", 3, "did you mean \"Start\"?"),
        ("A #line:x\nB #line:x", 4, "assets/dialogue/t.yarn:3 has the id #line:x too"),
        ("A #line:x\nB #shadow:x", 4, "the very words"),
        ("<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> theirs", 3, "merge conflict"),
        ("<<wait soon>>", 3, "must be a number"),
        ("<<give itme=herb>>", 3, "did you mean \"item\"?"),
        (&deep, 3, "limit of 48 levels"),
        (&long, 3, "limit of 48 levels"),
        (&nested, 3, "limit of 64 levels"),
        (&doubling, 3, "limit of 1000 terms"),
        (&"x".repeat(8001), 3, "limit of 8000 bytes"),
    ] {
        let folder = Folder::new();
        folder.yarn("t", &yarn_node("Start", body));
        assert_one(
            &folder.problems(),
            &[&format!("Error: assets/dialogue/t.yarn:{line}: "), cause],
        );
    }
}

#[test]
fn names_are_checked_against_the_rest_of_the_project() {
    let folder = Folder::new();
    let body = "<<declare $asked = false>>\nMillar: {twice(1)} {$askd}\n<<giev herb>>\n<<take herb 1>>\n\
                <<if carries(\"hreb\") > 0 and quest(\"rats\") == \"dnoe\">>\n<<endif>>\n\
                <<camera wide>>\nNarrator: {$asked == false}\n<<quest_stage rats Go>>\n<<if $name == \"\">><<set $name = \"x\">><<endif>>";
    folder.yarn("t", &(yarn_node("Start", body) + &yarn_node("Lost\nfor: Miller\ntopic: Eh?", "")));
    folder.tree("t", action("a", "std/converse", json!({ "node": "Strat" })));
    let agents = json!([{ "name": "miller", "trees": ["t"], "dialogue": "Nobody" }, { "name": "hero", "player": true }]);
    folder.scene(json!({ "agents": agents }));
    let problems = folder.problems();
    let expected: [&[&str]; 9] = [
        &["t.yarn:4: ", "no scene has an agent \"Millar\"; did you mean \"miller\"?"],
        &["t.yarn:4: ", "twice() is neither"],
        &["t.yarn:4: ", "\"askd\"", "did you mean \"asked\"?"],
        &["t.yarn:5: ", "goes to the game", "did you mean \"give\"?"],
        &["t.yarn:7: ", "\"hreb\"; did you mean \"herb\"?"],
        &["t.yarn:7: ", "\"dnoe\"; did you mean \"done\"?"],
        &["t.yarn:16: ", "never offered"],
        &["Error: trees/t.json", "did you mean \"Start\"?"],
        &["Error: assets/scenes/s.json:", "the dialogue of \"miller\""],
    ];
    for parts in expected {
        assert_one(&problems, parts);
    }
    let others = problems.iter().filter(|problem| !problem.contains("nothing else names the item"));
    assert_eq!(others.count(), expected.len(), "{problems:#?}");
}

#[test]
fn fmt_adds_ids_and_changes_nothing_else() {
    let written = "\u{feff}// Mine.\r\ntitle: A\r\nposition: 1,2\r\n---\r\n\tAnn: Hi.  // why\r\n\tAnn: Hi.\r\n\r\n\
                   -> Go <<if true>> #loud\r\n-> Stay #line:own\r\n<<wave>>\r\n===\r\n";
    let folder = Folder::new();
    folder.yarn("t", written);
    let ids = |folder: &Folder| {
        let project = folder.project();
        Vec::from_iter(
            project.dialogue_files().flat_map(|(_, file)| &file.lines).map(|line| line.id.clone()),
        )
    };
    let before = ids(&folder);
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 1);
    assert_eq!(folder.pleach(&["fmt"]).code, 0);
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 0);
    assert_eq!(ids(&folder), before);
    let expected = written
        .replace("Hi.  //", &format!("Hi. #{}  //", before[0]))
        .replace("Hi.\r", &format!("Hi. #{}\r", before[1]))
        .replace("#loud", &format!("#loud #{}", before[2]));
    assert_eq!(folder.read("assets/dialogue/t.yarn"), expected);
    assert_ne!(before[0], before[1]);
}

#[test]
fn line_ends_and_the_form_of_accents_make_no_difference() {
    let data = |text: &str| {
        let program = compile(&[("t", &File::parse(text.into()))], &Actions::new());
        assert_eq!(program.problems, []);
        program.to_data(["Café"])
    };
    let clean = yarn_node("Café", "Zoé: Un thé, {$été}?\n-> Oui\n    <<jump Café>>");
    for other in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), clean.replace('é', "e\u{301}")]
    {
        assert_eq!(data(&other), data(&clean));
    }
    assert_eq!(data(&clean)["nodes"]["Café"]["steps"][0]["speech"]["speaker"], "Zoé");
}

#[test]
fn an_export_ships_only_the_nodes_that_can_be_reached() {
    let folder = Folder::with_root(action("a", "std/bark", json!({ "node": "Open" })));
    let yarn = [
        yarn_node("Open", "<<jump Next>> // private"),
        yarn_node("Next", "<<heal 1>>"),
        yarn_node("Secret", "The end."),
    ];
    folder.yarn("t", &yarn.concat());
    let shipped = |more: &[&str]| {
        let done = folder.pleach(&[&["export", "--out", "out"], more].concat());
        assert_eq!(done.code, 0, "{}", done.err);
        ["Next", "std/heal", "The end.", "private"]
            .map(|word| folder.read("out/bundle.json").contains(word))
    };
    assert_eq!(shipped(&["--tree", "t"]), [true, true, false, false]);
    assert_eq!(shipped(&[]), [true, true, true, false]);
}

#[test]
fn an_older_scenes_own_dialogue_field_is_kept() {
    let folder = Folder::with_root(action("a", "std/say", json!({ "text": "Hi" })));
    let agents = json!([{ "name": "a", "trees": ["t"], "dialogue": ["Hello", "there"] }, { "name": "b", "dialogue": "intro" }]);
    folder.scene(json!({ "version": 2, "agents": agents }));
    assert!(folder.problems().iter().all(|problem| problem.starts_with("Warning")));
    assert_eq!(
        folder.project().scene("s").unwrap().agents[0].unknown["old_dialogue"],
        json!(["Hello", "there"])
    );
    assert_eq!(folder.run(2).exits("a"), [(1, "success")]);
}

#[test]
fn no_text_panics_the_compiler_and_ids_change_no_meaning() {
    let pieces = [
        "title: A\n---\n",
        "title: B\nwhen: once if $a\nfor: X\ntopic: T {$a}\n---\n",
        "\n===\n",
        "\n",
        "\n",
        "\n    ",
        "\n\t",
        "-> ",
        "=> ",
        "<<",
        ">>",
        "<<if ",
        "<<if $a>>",
        "<<else>>",
        "<<endif>>",
        "<<once>>",
        "<<endonce>>",
        "<<set $a = ",
        "<<declare $b = ",
        "<<jump A>>",
        "<<detour ",
        "<<topics X>>",
        "<<enum E>>",
        "<<case K>>",
        "<<endenum>>",
        "{",
        "}",
        "$a",
        "$b",
        ".K",
        "visited(",
        "(",
        ")",
        "\"",
        "\\",
        " + ",
        " and ",
        "1",
        "é",
        "字",
        "X: ",
        ":",
        "#",
        "#line:q",
        "#shadow:q",
        "//",
        "[",
        "]",
        " ",
        "words",
        "\r",
        "=",
        "\u{a0}",
    ];
    let texts = proptest::collection::vec(proptest::sample::select(pieces.to_vec()), 0..40);
    let check = |parts: Vec<&str>| {
        let file = File::parse(format!("title: S\n---\n{}\n===\n", parts.concat()).into());
        prop_assert!(file.tokens.is_sorted_by(|a, b| a.span.end <= b.span.start));
        prop_assert!(file.tokens.iter().all(|token| file.source.get(token.span.clone()).is_some()));
        let data = |file: &File| {
            let program = compile(&[("t", file)], &Actions::new());
            program.to_data(program.titles.keys().map(String::as_str))
        };
        let before = data(&file);
        if let Some(text) = file.with_ids() {
            let tagged = File::parse(text.into());
            prop_assert_eq!(tagged.with_ids(), None);
            prop_assert_eq!(data(&tagged), before);
        }
        Ok(())
    };
    seeded(5000).run(&texts, check).unwrap();
}
