//! Reports the errors of scripts and expressions, with where they happened.

use mlua::{Table, Value};

use super::walk::{Failed, Walk};
use crate::runtime::load::{CompiledNode, Expression, ParamSource};
use crate::runtime::report::{Hook, Message, ScriptError, Status};
use crate::runtime::sandbox::{LuaFault, Slot};

#[cold]
pub fn report(walk: &Walk, node: &CompiledNode, fault: LuaFault) -> Failed {
    if walk.core.fatal.borrow().is_none() {
        let agent = walk.state.cold.name.as_deref().map(str::to_owned);
        let error = ScriptError { node: Some(node.info.clone()), agent, ..fault.into() };
        walk.core.sandbox.surroundings.tell(Message::Error(&error));
    }
    Failed
}

/// Reports a failure of the runtime's own work in Lua.
pub fn or_report<T>(
    walk: &Walk,
    node: &CompiledNode,
    result: mlua::Result<T>,
) -> Result<T, Failed> {
    result.map_err(|error| report(walk, node, error.into()))
}

#[cold]
pub fn hook_failed(walk: &Walk, node: &CompiledNode, hook: Hook) -> Failed {
    let fault = walk.core.sandbox.take_fault();
    if let Some(script) = &node.definition.script {
        walk.core.blame(&script.code, &fault);
        if hook == Hook::Exit && fault.spent.is_some() {
            script.exit_off.set(true);
        }
    }
    script_failed(walk, node, fault)
}

#[cold]
pub fn expression_failed(walk: &Walk, node: &CompiledNode, expression: &Expression) -> Failed {
    let fault = walk.core.sandbox.take_fault();
    walk.core.blame(&expression.code, &fault);
    let message = format!("in {}: {}", expression.field, fault.message);
    report(walk, node, naming_missing(walk, node, &expression.text, LuaFault { message, ..fault }))
}

#[cold]
pub fn bad_return(walk: &Walk, node: &CompiledNode, hook: Hook, function: Slot) -> Status {
    let function = walk.core.sandbox.store.get::<mlua::Function>(function);
    let line =
        function.ok().and_then(|function| function.info().line_defined).map(|line| line as u32);
    let message = format!(
        "{} returned {}; return SUCCESS, FAILURE, RUNNING or nothing",
        hook.word(),
        describe_result(walk)
    );
    script_failed(walk, node, LuaFault { line, ..LuaFault::new(message) });
    Status::Failure
}

/// The value in [`Slot::RESULT`], for a message.
pub fn describe_result(walk: &Walk) -> String {
    match walk.core.sandbox.take_result() {
        Value::String(text) => {
            format!("\"{}\"", text.to_string_lossy().chars().take(60).collect::<String>())
        }
        plain @ (Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_)) => {
            plain.to_string().unwrap_or_default()
        }
        other => format!("a {}", other.type_name()),
    }
}

#[cold]
fn script_failed(walk: &Walk, node: &CompiledNode, mut fault: LuaFault) -> Failed {
    let own = node.definition.script.as_ref().map(|script| &script.name);
    if let (Some(own), Some(culprit)) = (own, &fault.script)
        && own != culprit
        && fault.spent.is_some()
    {
        fault.message = format!("called from \"{own}\", which {}", fault.message);
    }
    fault.script = fault.script.or(own.cloned());
    let source = fault
        .script
        .as_ref()
        .and_then(|name| walk.core.program.borrow().bundle.scripts.get(name).cloned());
    let line = source
        .as_ref()
        .zip(fault.line)
        .and_then(|(source, line)| source.lines().nth(line.checked_sub(1)? as usize));
    report(walk, node, naming_missing(walk, node, line.unwrap_or_default(), fault))
}

/// The keys of `owner` that the code names, as `owner.key` or `owner["key"]`.
fn keys_in<'c>(code: &'c str, owner: &'c str) -> impl Iterator<Item = &'c str> {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let uses = code
        .match_indices(owner)
        .filter(move |(at, _)| !code[..*at].ends_with(|letter| is_letter(letter) || letter == '.'));
    uses.filter_map(move |(at, _)| match code[at + owner.len()..].split_at_checked(1)? {
        (".", rest) => rest.split(|letter| !is_letter(letter)).next(),
        ("[", rest) => rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next(),
        _ => None,
    })
}

/// The fault, with the names of whatever `code` reads that has no value, if it is about a nil.
#[cold]
pub fn naming_missing(
    walk: &Walk,
    node: &CompiledNode,
    code: &str,
    mut fault: LuaFault,
) -> LuaFault {
    let store = &walk.core.sandbox.store;
    let lacks = |table: &Option<Table>, key: &str| {
        table.as_ref().is_none_or(|table| matches!(table.raw_get(key), Ok(Value::Nil)))
    };
    let mut codes = vec![code];
    // A parameter with no value has that from its expression.
    if let (ParamSource::PerRun(inputs), params) =
        (&node.definition.params, walk.computed_params(node))
    {
        let unset = inputs.iter().filter(|input| {
            lacks(&params, &input.name) && keys_in(code, "params").any(|key| key == input.name)
        });
        codes.extend(unset.filter_map(|input| Some(input.expression.as_ref()?.text.as_str())));
    }
    let boards = [
        ("bb", "key", store.get(walk.state.bb_slot()).ok()),
        ("args", "argument", store.get(walk.args_slot(node)).ok()),
        ("shared", "shared key", Some(walk.core.shared.clone())),
    ];
    for (owner, word, table) in
        boards.iter().filter(|_| fault.message.contains("nil")).collect::<Vec<_>>()
    {
        for key in codes
            .iter()
            .flat_map(|code| keys_in(code, owner))
            .filter(|key| lacks(table, key))
            .take(8)
        {
            let words = format!("; the {word} \"{key}\" has no value");
            if !fault.message.contains(&words) {
                fault.message += &words;
            }
        }
    }
    fault
}
