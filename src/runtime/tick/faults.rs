//! Reports the errors of scripts and expressions, with where they happened.

use mlua::{Table, Value};

use super::walk::{Failed, Walk};
use crate::runtime::load::{CompiledNode, Expression, ParamSource};
use crate::runtime::report::{Hook, Message, ScriptError, Status};
use crate::runtime::sandbox::{FreeNames, LuaFault, Slot};

#[cold]
pub fn report(walk: &Walk, node: &CompiledNode, fault: LuaFault) -> Failed {
    walk.unsettle();
    walk.core.errors.set(walk.core.errors.get() + 1);
    if walk.core.fatal.get().is_none() {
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
    let message = naming_missing(walk, node, &expression.code.names, None, message);
    report(walk, node, LuaFault { message, ..fault })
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
    let own = node.definition.script.as_ref().map(|script| &*script.name);
    if let (Some(own), Some(culprit)) = (own, &fault.script)
        && own != culprit
        && fault.spent.is_some()
    {
        fault.message = format!("called from \"{own}\", which {}", fault.message);
    }
    fault.script = fault.script.or(own.map(str::to_owned));
    let culprit = fault
        .script
        .as_ref()
        .and_then(|name| walk.core.program.borrow().scripts.get(name).cloned());
    if let (Some(script), Some(line)) = (culprit, fault.line) {
        fault.message = naming_missing(walk, node, &script.code.names, Some(line), fault.message);
    }
    report(walk, node, fault)
}

/// Lua often says only that a value was nil. This adds to such a message each key and argument that
/// has no value, among those that the code uses on `line`, or with none anywhere.
#[cold]
pub fn naming_missing(
    walk: &Walk,
    node: &CompiledNode,
    names: &FreeNames,
    line: Option<u32>,
    mut message: String,
) -> String {
    const MOST_NAMED: usize = 8;
    if !message.contains("nil") {
        return message;
    }
    let lacks = |table: &Option<Table>, key: &str| {
        table.as_ref().is_none_or(|table| matches!(table.raw_get(key), Ok(Value::Nil)))
    };
    let mut suspects = vec![(names, line)];
    // A parameter with no value has that from its expression.
    if let ParamSource::PerRun(inputs) = &node.definition.params {
        let params = walk.computed_params(node);
        for input in inputs {
            if let Some(expression) = &input.expression
                && lacks(&params, &input.name)
                && names.keys_of("params", line).any(|key| key == input.name)
            {
                suspects.push((&expression.code.names, None));
            }
        }
    }
    let store = &walk.core.sandbox.store;
    let tables = [
        ("bb", "key", store.get(walk.state.bb_slot()).ok()),
        ("args", "argument", store.get(walk.args_slot(node)).ok()),
        ("shared", "shared key", Some(walk.core.shared.clone())),
    ];
    for (name, noun, table) in tables {
        let keys = suspects.iter().flat_map(|(names, line)| names.keys_of(name, *line));
        for key in keys.filter(|key| lacks(&table, key)).take(MOST_NAMED) {
            let words = format!("; the {noun} \"{key}\" has no value");
            if !message.contains(&words) {
                message += &words;
            }
        }
    }
    message
}
