//! Problems inside a script.

use super::CheckSubject;
use super::index::Usage;
use crate::analysis::LuaText;
use crate::runtime::Hook;
use crate::runtime::probe::ScriptInfo;
use crate::tree::{FileId, FileKind, Problem, Type, did_you_mean};

pub fn missing_module(subject: &CheckSubject, module: &str) -> Option<String> {
    let project = subject.project;
    (!project.files.contains_key(&project.module(module))).then(|| {
        let hint = subject.hints.near(module, project.names(FileKind::Script));
        format!("there is no module \"{module}\" under lua/{hint}")
    })
}

pub fn check(subject: &CheckSubject, name: &str, info: &ScriptInfo, problems: &mut Vec<Problem>) {
    let is_on_node = subject.index.has(Usage::NodeScript, name);
    let file = FileId::script(name);
    let source = &subject.bundle.scripts[name];
    let Some(facts) = subject.facts.get(name) else { return };
    for (module, line) in facts.requires.names() {
        problems.extend(
            missing_module(subject, module)
                .map(|message| Problem::error(&file, message).at_line(line)),
        );
    }
    if let Some(fault) =
        info.raises.as_ref().filter(|_| is_on_node || subject.index.has(Usage::Module, name))
    {
        let at = fault.script.as_ref().map_or(file.clone(), FileId::script);
        if !fault.message.starts_with("there is no module") {
            problems.push(
                Problem::error(&at, format!("when the script is loaded: {}", fault.message))
                    .at_line(fault.line),
            );
        }
    }
    if !is_on_node {
        return;
    }

    if subject.project.files[&file].path.is_some() {
        for (local, line) in LuaText::Script(source).locals_lost_by_a_save() {
            let message = format!(
                "a saved game loses the local \"{local}\", which a hook changes and enter does not set again; \
                     keep it in self.memory or on the blackboard"
            );
            problems.push(Problem::warning(&file, message).at_line(line));
        }
    }
    let is_unused = |function: &String| facts.names.get(function) == Some(&1);
    let lacking = || Hook::ALL.into_iter().filter(|hook| !info.has(*hook)).map(Hook::word);
    for (function, line) in info.functions.iter().filter(|(function, _)| is_unused(function)) {
        let lower = function.to_lowercase();
        let bare =
            lower.strip_prefix("on").map_or(lower.as_str(), |rest| rest.trim_start_matches('_'));
        let hint = match lacking().find(|hook| *hook == bare) {
            Some(hook) => format!("; did you mean \"{hook}\"?"),
            None => did_you_mean(function, lacking()),
        };
        if !hint.is_empty() && Hook::ALL.iter().all(|hook| hook.word() != function) {
            let message = format!("\"{function}\" is not a hook, and is never called{hint}");
            problems.push(Problem::warning(&file, message).at_line(*line));
        }
    }
    for (function, line) in &facts.local_functions {
        if info.complete && lacking().any(|hook| hook == function) && is_unused(function) {
            let message =
                format!("a local \"{function}\" is not a hook; remove the word \"local\"");
            problems.push(Problem::warning(&file, message).at_line(*line));
        }
    }
    for param in info.meta.params() {
        let Some(fault) = super::nodes::declaration_fault(&param.of, &param.default) else {
            continue;
        };
        let mut names = LuaText::Script(source).occurrences().into_iter();
        let line = names.find(|name| name.text == param.name).map(|name| name.line);
        let problem =
            Problem::error(&file, format!("parameter \"{}\": {fault}", param.name)).at_line(line);
        let is_unknown_type = matches!(param.of, Type::Unknown(_));
        problems.push(if is_unknown_type { problem.into_warning() } else { problem });
    }
}
