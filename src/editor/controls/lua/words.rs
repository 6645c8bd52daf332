//! The names that may stand at a place in a script, each with its help.

use crate::analysis::lexer::{Class, tokens};
use crate::api;
use crate::editor::controls::completion::{Candidates, Word};
use crate::editor::workspace::Workspace;
use crate::runtime::Hook;
use crate::tree::{Declaration, FileId, FileKind};

impl From<&api::ApiEntry> for Word {
    fn from(entry: &api::ApiEntry) -> Self {
        Self {
            name: entry.name.to_owned(),
            usage: entry.usage(),
            help: entry.help.replace('`', ""),
        }
    }
}

fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The words that could stand at the end of `before`. None in a comment or a string.
pub fn candidates(workspace: &Workspace, script: &FileId, before: &str) -> Option<Candidates> {
    let lead = before.trim_end_matches(is_letter);
    let probe = format!("{lead}x");
    tokens(&probe)
        .last()
        .filter(|token| token.class == Class::Name && token.range.end == probe.len())?;
    let owner = lead.strip_suffix(['.', ':']).filter(|rest| !rest.ends_with(['.', ':']));
    let owner = owner.map(|rest| &rest[rest.trim_end_matches(is_letter).len()..]);
    let word = |name: &str, help: String| Word {
        name: name.to_owned(),
        usage: format!("{}.{name}", owner.unwrap_or_default()),
        help,
    };
    let trees = || workspace.saved.names(FileKind::Tree).filter_map(|name| workspace.tree(name));
    let words = match owner {
        None if script.kind == FileKind::Playtest => {
            api::playtest_entries().iter().map(Word::from).collect()
        }
        Some("bb") => {
            let help =
                |key: &String| trees().find_map(|tree| tree.blackboard.get(key)).map(declared);
            let keys = workspace.checked.keys.iter().filter(|key| key.chars().all(is_letter));
            keys.map(|key| {
                word(
                    key,
                    help(key)
                        .unwrap_or_else(|| "A blackboard key that no tree declares.".to_owned()),
                )
            })
            .collect()
        }
        Some("args") => {
            let own = workspace.tree(&script.name).filter(|_| script.kind == FileKind::Tree);
            let users = trees()
                .filter(|tree| {
                    own.is_none()
                        && tree.nodes_and_services().any(|node| node.script == script.name)
                })
                .chain(own);
            users.flat_map(|tree| &tree.args).map(|(name, arg)| word(name, declared(arg))).collect()
        }
        Some("params") => {
            let params =
                workspace.checked.meta(&script.name).into_iter().flat_map(|meta| meta.params());
            params
                .map(|param| word(&param.name, format!("{}. {}", param.of.word(), param.help)))
                .collect()
        }
        _ => of_api(owner, lead.ends_with(':')),
    };
    let typed = before[lead.len()..].to_owned();
    let is_eager = lead.ends_with(['.', ':']) || typed.len() >= 3;
    Some(Candidates { typed, words, is_eager, minds_case: true })
}

fn declared(Declaration { of, default, help, .. }: &Declaration) -> String {
    let start = if default.is_null() { String::new() } else { format!(", {default} at first") };
    format!("{}{start}. {help}", of.word())
}

fn of_api(owner: Option<&str>, is_call: bool) -> Vec<Word> {
    // A method of some other name is most likely another agent's.
    let owner = owner
        .map(|owner| if is_call && !["world", "self"].contains(&owner) { "agent" } else { owner });
    let fits = |entry: &&api::ApiEntry| match owner {
        None => entry.owner.is_empty(),
        Some(owner) => {
            !owner.is_empty() && entry.owner == owner && entry.parameters.is_some() == is_call
        }
    };
    let words = api::entries().iter().filter(fits).map(Word::from);
    let hooks = Hook::ALL.into_iter().filter(|_| owner.is_none()).map(|hook| {
        let (parameters, help) = match hook {
            Hook::Detect => ("", "A hook. Return whether the node may run."),
            Hook::Enter => ("", "A hook, called when the node starts."),
            Hook::Update => ("dt", "A hook, called in each later tick of an action."),
            Hook::Trigger => ("event, data", "A hook, called for each event while an action runs."),
            Hook::Exit => ("status", "A hook, called however the node ends."),
        };
        Word {
            name: hook.word().to_owned(),
            usage: format!("{}({parameters})", hook.word()),
            help: help.to_owned(),
        }
    });
    words.chain(hooks).collect()
}
