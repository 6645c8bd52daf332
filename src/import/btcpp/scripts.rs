//! Code in a tree: in `Script` nodes, and in attributes such as `_skipIf`.

use super::BtcppReader;
use super::language::{self, ScriptScope, ScriptType};
use crate::analysis::write::{field, quote};
use crate::import::Foreign;
use crate::import::nodes::*;
use crate::project::xml::Element;
use crate::tree::{Node, Value, brief};

/// One node's code, as it is being translated.
struct CodeTranslator<'r, 'a, 'b> {
    reader: &'r mut BtcppReader<'a, 'b>,
    foreign: &'r mut Foreign,
}

impl ScriptScope for CodeTranslator<'_, '_, '_> {
    fn variable(&mut self, name: &str, written: Option<ScriptType>) -> (String, ScriptType) {
        let BtcppReader { scopes, tree, .. } = &mut *self.reader;
        let of = scopes.note(tree, name, written).of;
        if of.is_none() && name == name.to_uppercase() {
            self.foreign.caveat_on("it reads what looks like an enum, whose value the file does not give; until the blackboard has that, its name stands for it", name);
            scopes.defaults.insert(name.to_owned(), name.into());
            return (field("bb", name), ScriptType::Unknown);
        } else if of.is_none() {
            self.foreign.caveat_on("it reads a key or an enum that the file gives no value; put that on the blackboard", name);
        }
        (scopes.place(tree, name), of.unwrap_or(ScriptType::Unknown))
    }

    fn values(&mut self) -> String {
        self.reader.values()
    }

    fn caveat(&mut self, words: &str) {
        self.foreign.caveat(words);
    }
}

impl BtcppReader<'_, '_> {
    pub(super) fn values(&mut self) -> String {
        format!("require({})", quote(&self.builder.ready_script("values")))
    }

    fn translated<T>(
        &mut self,
        code: &str,
        foreign: &mut Foreign,
        translate: impl FnOnce(&mut CodeTranslator) -> Option<T>,
    ) -> Option<T> {
        let lua = translate(&mut CodeTranslator { reader: self, foreign });
        if lua.is_none() {
            foreign.caveat_on("its code could not be put into Lua", format!("`{code}`"));
        }
        lua
    }

    pub(super) fn test(&mut self, code: &str, foreign: &mut Foreign) -> Option<String> {
        self.translated(code, foreign, |around| language::test(code, around))
    }

    fn lines(&mut self, code: &str, foreign: &mut Foreign) -> Option<Vec<String>> {
        self.translated(code, foreign, |around| language::statements(code, around))
    }

    pub(super) fn script(&mut self, code: &str, foreign: &mut Foreign) -> Option<Node> {
        let source =
            format!("function enter()\n  {}\nend\n", self.lines(code, foreign)?.join("\n  "));
        Some(Node {
            name: brief(&Value::plain(code)),
            ..action(&self.builder.script("Script", source), [])
        })
    }

    /// Wraps the node so that, when it ends, the code of each attribute whose test holds is run.
    fn with_afters(
        &mut self,
        element: &Element,
        afters: &[(&str, &str)],
        node: Node,
        foreign: &mut Foreign,
    ) -> Node {
        let mut exit = String::new();
        for (name, test) in afters {
            if let Some(lines) = element.get(name).and_then(|code| self.lines(code, foreign)) {
                exit += &format!("  if {test} then\n    {}\n  end\n", lines.join("\n    "));
            }
        }
        if exit.is_empty() {
            return node;
        }
        Node {
            script: self.builder.script("after", format!("function exit(status)\n{exit}end\n")),
            ..sequence([node])
        }
    }

    /// Wraps the node in what its attributes with a `_` ask for.
    pub(super) fn apply_conditions(
        &mut self,
        element: &Element,
        node: Node,
        foreign: &mut Foreign,
    ) -> Node {
        const HALTED: [(&str, &str); 1] = [("_onHalted", "status == \"aborted\"")];
        const ENDED: [(&str, &str); 3] = [
            ("_onSuccess", "status == \"success\""),
            ("_onFailure", "status == \"failure\""),
            ("_post", "status == \"success\" or status == \"failure\""),
        ];
        // The last is tested first.
        const BEFORES: [&str; 4] = ["_while", "_skipIf", "_successIf", "_failureIf"];
        const OTHERS: [&str; 6] = [
            "_description",
            "_autoremap",
            "__autoremap",
            "__shared_blackboard",
            "_uid",
            "_fullpath",
        ];

        let traits = self.builder.traits(&node);
        if traits.may_skip && element.get("_onHalted").is_some() {
            foreign.caveat(
                "its _onHalted also ran after all its children were skipped; now it does not",
            );
        }
        let mut node = self.with_afters(element, &HALTED, node, foreign);
        for name in BEFORES {
            let Some(lua) = element.get(name).and_then(|code| self.test(code, foreign)) else {
                continue;
            };
            node = match name {
                "_while" => {
                    if traits.may_run {
                        foreign.caveat("when its _while turned false it was skipped; now it fails");
                    }
                    Node { when: lua, recheck: true, ..sequence([node]) }
                }
                "_skipIf" => guarded(format!("not ({lua})"), node),
                "_successIf" => priority([guarded(lua, constant(true)), node]),
                _ => sequence([Node { negate: true, ..condition(lua) }, node]),
            };
        }
        let is_known = |name: &str| {
            OTHERS.contains(&name)
                || BEFORES.contains(&name)
                || HALTED.iter().chain(&ENDED).any(|(own, _)| *own == name)
        };
        let others =
            element.attributes.iter().filter(|(name, _)| name.starts_with('_') && !is_known(name));
        foreign
            .params
            .extend(others.map(|(name, value)| (name.clone(), Value::plain(value.as_str()))));
        self.with_afters(element, &ENDED, node, foreign)
    }
}
