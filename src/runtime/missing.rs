//! Lua often says only that a value was nil. This finds the key or the argument that it came from.

use mlua::{Table, Value};

use super::compile::CompiledNode;
use super::definition::Params;
use super::sandbox::LuaFault;
use super::walk::Walk;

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

impl Walk<'_> {
    /// The fault, with the names of whatever `code` reads that has no value, if it is about a nil.
    #[cold]
    pub(super) fn naming_missing(
        &self,
        node: &CompiledNode,
        code: &str,
        mut fault: LuaFault,
    ) -> LuaFault {
        let store = &self.core.sandbox.store;
        let lacks = |table: &Option<Table>, key: &str| {
            table.as_ref().is_none_or(|table| matches!(table.raw_get(key), Ok(Value::Nil)))
        };
        let mut codes = vec![code];
        // A parameter with no value has that from its expression.
        if let (Params::PerRun(inputs), params) =
            (&node.definition.params, self.computed_params(node))
        {
            let unset = inputs.iter().filter(|input| {
                lacks(&params, &input.name) && keys_in(code, "params").any(|key| key == input.name)
            });
            codes.extend(unset.filter_map(|input| Some(input.expression.as_ref()?.text.as_str())));
        }
        let boards = [
            ("bb", "key", store.get(self.state.context.plus(2)).ok()),
            ("args", "argument", store.get(self.args_slot(node)).ok()),
            ("shared", "shared key", Some(self.core.shared.clone())),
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
}
