//! The names that may stand at a place in Yarn, each with its help.

use std::collections::{BTreeMap, BTreeSet};

use crate::editor::controls::completion::{Candidates, Word};
use crate::editor::studio::Studio;
use crate::tree::{FileKind, Param, Type, capitalised};
use crate::yarn::syntax::TokenKind;
use crate::yarn::{FUNCTIONS, Function, KEYWORDS};

const KEYWORD_HELP: [(&str, &str); 10] = [
    ("if TEST", "What follows is said only if the test holds."),
    ("once", "What follows is said only the first time."),
    ("set $name = VALUE", "Sets a key of the shared blackboard."),
    ("declare $name = VALUE", "Gives a variable its type and its first value."),
    ("jump NODE", "Goes on in another node."),
    ("detour NODE", "Runs another node, and comes back."),
    ("return", "Comes back from a detour."),
    ("stop", "Ends the conversation."),
    ("topics SPEAKER", "Adds an option for each node that is a topic for that speaker."),
    ("run TREE", "Runs a tree for the player, and waits for it."),
];

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word(name: impl Into<String>, help: impl Into<String>) -> Word {
    let name = name.into();
    Word { usage: name.clone(), name, help: help.into() }
}

/// A list that opens by itself once so many letters have been typed.
fn after(letters: usize, typed: &str, words: Vec<Word>) -> Option<Candidates> {
    let is_eager = typed.chars().count() >= letters;
    Some(Candidates { typed: typed.to_owned(), words, is_eager, minds_case: false })
}

/// The words that could stand at the end of `before`.
pub fn candidates(studio: &Studio, before: &str) -> Option<Candidates> {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
    if line.contains("//") {
        return None;
    }
    let opened = |open: &str, close: &str| {
        line.rsplit_once(open).map(|(_, inside)| inside).filter(|inside| !inside.contains(close))
    };
    if let Some(code) = opened("{", "}").or(line.strip_prefix("when:")) {
        return in_expression(studio, code);
    }
    if let Some(command) = opened("<<", ">") {
        return in_command(studio, command.trim_start());
    }
    if let Some(names) = line.strip_prefix("for:") {
        return after(1, names.rsplit(',').next()?.trim_start(), speakers(studio, ""));
    }
    let typed = line.strip_prefix("=>").unwrap_or(line).trim_start();
    let is_name =
        typed.len() < 40 && typed.chars().all(|letter| is_letter(letter) || letter == ' ');
    after(2, typed, is_name.then(|| speakers(studio, ": "))?)
}

/// Those who speak already, as they are written, and every agent.
fn speakers(studio: &Studio, ending: &str) -> Vec<Word> {
    let workspace = &studio.workspace;
    let lines = workspace.dialogues().flat_map(|(_, file)| &file.lines);
    let spoken = BTreeSet::from_iter(lines.map(|line| line.speaker.as_str()));
    let mut names = BTreeMap::new();
    for name in spoken.into_iter().filter(|name| !name.is_empty() && !name.contains('{')) {
        names
            .entry(name.to_lowercase())
            .or_insert((name.to_owned(), "A speaker who is only a name."));
    }
    let scenes = workspace.saved.names(FileKind::Scene).filter_map(|name| workspace.scene(name));
    for agent in scenes.flat_map(|scene| scene.all_agents()) {
        let own = names.entry(agent.name.to_lowercase());
        own.or_insert_with(|| (capitalised(&agent.name), "")).1 = "An agent.";
    }
    let speaker =
        |(name, help): (String, &str)| Word { name: format!("{name}{ending}"), ..word(name, help) };
    names.into_values().map(speaker).collect()
}

fn titles(studio: &Studio) -> Vec<Word> {
    let mut titles = BTreeMap::new();
    for (file, own) in studio.workspace.dialogues() {
        titles.extend(own.nodes.iter().map(|node| (&node.title, &file.name)));
    }
    titles.into_iter().map(|(title, file)| word(title, format!("A node of {file}."))).collect()
}

fn variables(studio: &Studio, typed: &str) -> Vec<Word> {
    let known = &studio.workspace.checked.dialogue.variables;
    let shared = studio.names(&Type::Shared);
    // The last check may have seen the very name that is being typed.
    let is_real = |name: &&String| {
        let is_unfinished = typed.starts_with(name.as_str());
        !is_unfinished || known.get(*name).is_none_or(|own| own.of.is_some())
    };
    let names = BTreeSet::from_iter(known.keys().chain(&shared).filter(is_real));
    let help = |name: &String| match known.get(name) {
        Some(own) if own.is_smart => "It is worked out whenever it is read.".to_owned(),
        Some(own) if let Some(of) = &own.of => match &own.default {
            Some(default) => format!("It is {of}, and {default} at first."),
            None => format!("It is {of}."),
        },
        _ => "A key of the shared blackboard.".to_owned(),
    };
    let variable = |name: &String| Word { usage: format!("${name}"), ..word(name, help(name)) };
    names.into_iter().filter(|name| name.chars().all(is_letter)).map(variable).collect()
}

fn in_expression(studio: &Studio, code: &str) -> Option<Candidates> {
    if code.matches('"').count() % 2 == 1 {
        let (lead, typed) = code.rsplit_once('"')?;
        return after(0, typed, in_text(studio, lead.trim_end())?);
    }
    let lead = code.trim_end_matches(is_letter);
    let typed = &code[lead.len()..];
    if lead.ends_with('$') {
        return after(0, typed, variables(studio, typed));
    }
    let function = |own: &Function| {
        let parameters = own
            .parameters
            .iter()
            .map(|of| of.as_ref().map_or("a value".to_owned(), ToString::to_string));
        let usage = format!("{}({})", own.name, Vec::from_iter(parameters).join(", "));
        Word { usage, ..word(own.name, own.help) }
    };
    after(2, typed, FUNCTIONS.iter().map(function).collect())
}

/// What a text in quotation marks may be, after `lead`.
fn in_text(studio: &Studio, lead: &str) -> Option<Vec<Word>> {
    let (call, arguments) = lead.rsplit_once('(')?;
    let name = &call[call.trim_end_matches(is_letter).len()..];
    if name == "quest" && (arguments.ends_with('=') || arguments.ends_with(" is")) {
        return Some(
            crate::QuestStatus::ALL.map(|status| word(status.word(), "A quest's status.")).into(),
        );
    }
    let (of, help) = match Function::named(name).filter(|_| arguments.is_empty())?.names {
        "nodes" => return Some(titles(studio)),
        "items" => (Type::Item, "An item."),
        "quests" => (Type::Quest, "A quest."),
        "keys" => (Type::Key, "A key of the player's blackboard."),
        _ => return None,
    };
    Some(studio.names(&of).into_iter().map(|name| word(name, help)).collect())
}

fn usage_of(name: &str, params: &[Param]) -> String {
    params
        .iter()
        .fold(name.to_owned(), |usage, param| format!("{usage} {}", param.name.to_uppercase()))
}

fn commands(studio: &Studio, typed: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for name in KEYWORDS.into_iter().chain(["run"]) {
        let described =
            KEYWORD_HELP.iter().find(|(usage, _)| usage.split(' ').next() == Some(name));
        let (usage, help) = described.copied().unwrap_or((name, ""));
        words.push(Word { usage: usage.to_owned(), ..word(name, help) });
    }
    let mut others = BTreeMap::new();
    for (_, file) in studio.workspace.dialogues() {
        let names = file.tokens.iter().filter(|token| token.kind == TokenKind::Command);
        let names = names.map(|token| &file.source[token.span.clone()]);
        for name in names.filter(|name| *name != typed && *name != "run") {
            others.entry(name).or_insert_with(|| word(name, "It goes to the game."));
        }
    }
    for (script, info) in studio.workspace.checked.scripts.iter().filter(|(_, info)| info.acts()) {
        let name = script.trim_start_matches("std/");
        let file = studio.workspace.saved.script_of_command(name);
        if !name.contains("lib/")
            && !KEYWORDS.contains(&name)
            && file.is_some_and(|file| file.name == *script)
        {
            others.insert(
                name,
                Word { usage: usage_of(name, info.meta.params()), ..word(name, &info.meta.help) },
            );
        }
    }
    words.extend(others.into_values());
    words
}

/// The words of a command. The last is the one that is being typed, and may be empty.
fn split(command: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let is_gap = |letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    };
    let mut words = Vec::from_iter(command.split(is_gap));
    let last = words.pop();
    words.retain(|word| !word.is_empty());
    words.extend(last);
    words
}

fn in_command(studio: &Studio, command: &str) -> Option<Candidates> {
    let workspace = &studio.workspace;
    match split(command)[..] {
        [] => None,
        [typed] => after(0, typed, commands(studio, typed)),
        ["jump" | "detour", typed] => after(0, typed, titles(studio)),
        ["topics", ..] => after(0, command["topics".len()..].trim_start(), speakers(studio, "")),
        [keyword, ..] if KEYWORDS.contains(&keyword) => in_expression(studio, command),
        ["run", typed] => {
            let tree = |name| {
                Some(Word {
                    usage: usage_of(name, &workspace.tree(name)?.params()),
                    ..word(name, "A tree.")
                })
            };
            after(0, typed, workspace.saved.names(FileKind::Tree).filter_map(tree).collect())
        }
        ["run", tree, ref given @ .., typed] => {
            argument(studio, &workspace.tree(tree)?.params(), given, typed)
        }
        [name, ref given @ .., typed] => {
            let script = workspace.saved.script_of_command(name)?;
            argument(studio, workspace.checked.meta(&script.name)?.params(), given, typed)
        }
    }
}

/// The values of the parameter whose turn it is, and the names of those that are still to be given.
fn argument(studio: &Studio, params: &[Param], given: &[&str], typed: &str) -> Option<Candidates> {
    fn named(word: &str) -> Option<(&str, &str)> {
        word.split_once('=').filter(|(name, _)| name.chars().all(is_letter))
    }
    let help = |param: &Param| format!("{}: {}. {}", param.name, param.of.word(), param.help);
    let values = |param: &Param, is_quoted: bool| {
        let mut names = match param.of {
            Type::Boolean => vec!["true".to_owned(), "false".to_owned()],
            _ => studio.names(&param.of),
        };
        names.extend(
            param
                .choices
                .iter()
                .map(|choice| choice.as_str().map_or(choice.to_string(), str::to_owned)),
        );
        let value = |name: String| match is_quoted || name.contains(' ') {
            true => word(format!("\"{name}\""), help(param)),
            false => word(name, help(param)),
        };
        Vec::from_iter(names.into_iter().map(value))
    };
    if let Some((name, typed)) = named(typed) {
        let param = params.iter().find(|param| param.name == name)?;
        return after(0, typed, values(param, typed.starts_with('"')));
    }
    let names = Vec::from_iter(given.iter().filter_map(|word| Some(named(word)?.0)));
    let open = params.iter().filter(|param| !names.contains(&param.name.as_str()));
    let open = Vec::from_iter(open.skip(given.len() - names.len()));
    let mut words = values(open.first()?, typed.starts_with('"'));
    words.extend(open.iter().map(|param| word(format!("{}=", param.name), help(param))));
    after(0, typed, words)
}
