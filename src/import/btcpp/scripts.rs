//! BehaviorTree.CPP's scripting language: in `Script` nodes, and in attributes such as `_skipIf`.

use super::Reader;
use crate::import::Foreign;
use crate::import::expression::{expression, statements};
use crate::import::nodes::*;
use crate::project::xml::Element;
use crate::tree::{Node, Value, brief};

const UNTRANSLATED: &str = "could not be put into Lua";

impl Reader<'_, '_> {
    pub(super) fn test(&mut self, code: String, foreign: &mut Foreign) -> Option<String> {
        let lua = expression(&code, &mut |key| self.scopes.read(self.tree, key));
        let is_bare = |part: &str| {
            !part.contains(['=', '<', '>']) && !["true", "false"].contains(&part.trim())
        };
        if lua.is_none() {
            foreign.caveat(format!("`{code}` {UNTRANSLATED}"));
        } else if code.split("&&").flat_map(|part| part.split("||")).any(is_bare) {
            foreign.caveat(format!("in `{code}` the number 0 was false; in Lua it is true"));
        }
        lua
    }

    fn lines(&mut self, code: &str, foreign: &mut Foreign) -> Option<Vec<String>> {
        let lines = statements(code, &mut |key, is_written| {
            if is_written {
                self.written_key(key, foreign);
            }
            self.scopes.read(self.tree, key)
        });
        if lines.is_none() {
            foreign.caveat(format!("`{code}` {UNTRANSLATED}"));
        }
        lines
    }

    pub(super) fn script(&mut self, code: &str, foreign: &mut Foreign) -> Option<Node> {
        let source =
            format!("function enter()\n  {}\nend\n", self.lines(code, foreign)?.join("\n  "));
        Some(Node {
            name: brief(&Value::plain(code)),
            ..action(&self.builder.script("Script", source), [])
        })
    }

    /// Wraps the node in what its attributes with a `_` ask for.
    pub(super) fn surround(
        &mut self,
        element: &Element,
        mut node: Node,
        foreign: &mut Foreign,
    ) -> Node {
        let afters = [
            ("_onSuccess", "status == \"success\""),
            ("_onFailure", "status == \"failure\""),
            ("_post", "status ~= \"aborted\""),
            ("_onHalted", "status == \"aborted\""),
        ];
        let mut exit = String::new();
        for (name, test) in afters {
            if let Some(lines) = element.get(name).and_then(|code| self.lines(code, foreign)) {
                exit += &format!("  if {test} then\n    {}\n  end\n", lines.join("\n    "));
            }
        }
        if !exit.is_empty() {
            node = Node {
                script: self.builder.script("after", format!("function exit(status)\n{exit}end\n")),
                ..sequence([node])
            };
        }
        // The last is tested first.
        let befores = ["_while", "_skipIf", "_successIf", "_failureIf"];
        for name in befores {
            let Some(lua) = element.get(name).and_then(|code| self.test(code.to_owned(), foreign))
            else {
                continue;
            };
            node = match name {
                "_while" => {
                    foreign.caveat("when its _while turned false it was skipped; now it fails");
                    Node { when: lua, recheck: true, ..sequence([node]) }
                }
                "_successIf" => priority([condition(lua), node]),
                _ => Node {
                    when: format!("not ({lua})"),
                    required: name == "_failureIf",
                    ..sequence([node])
                },
            };
        }
        let known = [
            "_description",
            "_autoremap",
            "__autoremap",
            "__shared_blackboard",
            "_uid",
            "_fullpath",
        ];
        let is_known = |name: &str| {
            known.contains(&name)
                || befores.contains(&name)
                || afters.iter().any(|(own, _)| *own == name)
        };
        let others =
            element.attributes.iter().filter(|(name, _)| name.starts_with('_') && !is_known(name));
        foreign
            .params
            .extend(others.map(|(name, value)| (name.clone(), Value::plain(value.as_str()))));
        node
    }
}
