//! The built-in nodes of behavior3lua and behavior3-ts. There, a disabled node is simply not there,
//! and nothing is ever skipped.

use std::sync::Arc;

use super::B3EditorReader;
use crate::analysis::write::{field, literal};
use crate::import::Foreign;
use crate::import::expression::{expression, tests_a_bare_value};
use crate::import::nodes::*;
use crate::tree::{Json, Node, Until, Value};

const PARENTS: &str = "Sequence Selector Parallel Race IfElse Switch Case Not Invert Inverter AlwaysSuccess \
    AlwaysFail AlwaysFailure Once Repeat Loop RepeatUntilSuccess RetryUntilSuccess RepeatUntilFailure \
    RetryUntilFailure ForEach Timeout";
const LEAVES: &str =
    "JustSuccess JustFailure Check Cmp IsNull NotNull Clear Let Calculate Now Wait WaitForEvent";
/// Each has a script of its name in `assets/import`.
const SCRIPTED: &str =
    "Log WaitForCount Push Includes Concat Index RandomIndex Random GetField SetField";

fn is_among(list: &str, kind: &str) -> bool {
    list.split_whitespace().any(|known| known == kind)
}

pub fn is_built_in(kind: &str) -> bool {
    [PARENTS, LEAVES, SCRIPTED].iter().any(|list| is_among(list, kind))
}

/// The first `count` children that are enabled, if there are at least `least`.
fn take_enabled(foreign: &mut Foreign, least: usize, count: usize) -> Option<Vec<Node>> {
    let is_enough = foreign.children.iter().filter(|child| !child.disabled).count() >= least;
    is_enough
        .then(|| foreign.children.extract_if(.., |child| !child.disabled).take(count).collect())
}

/// A parameter that holds code, a variable or plain data, as Lua.
fn take_lua(foreign: &mut Foreign, name: &str) -> Option<String> {
    let lua = match foreign.params.get(name)?.clone() {
        Value::Expr(lua) | Value::Live(lua) => lua,
        Value::Plain(Json::String(code)) => {
            let lua = expression(&code, &mut |name| field("bb", name));
            if lua.is_none() {
                foreign.caveat_on("its code could not be put into Lua", format!("`{code}`"));
            } else if tests_a_bare_value(&code)
                && (foreign.kind == "Check" || code.contains(['!', '&', '|']))
            {
                foreign.caveat_on(
                    "0 and empty text count as true, as in behavior3lua but not in behavior3-ts",
                    format!("`{code}`"),
                );
            }
            lua?
        }
        Value::Plain(data) => literal(&data),
    };
    foreign.params.remove(name).and(Some(lua))
}

/// A variable, or where that is not set the first of these parameters.
fn take_count(foreign: &mut Foreign, names: &[&str]) -> Option<Value> {
    match (foreign.take(&["input"]), foreign.take_number(names, 1.0)) {
        (Some(Value::Expr(lua)), usual) => {
            let usual = usual
                .and_then(|usual| usual.as_number())
                .map_or("math.huge".into(), |usual| usual.to_string());
            Some(Value::Expr(format!("({lua} or {usual})")))
        }
        (_, usual) => usual,
    }
}

fn store(foreign: &mut Foreign, value: Option<Value>) -> Node {
    match foreign.take(&["output"]) {
        Some(key) => action("std/set", [("key", Some(key)), ("value", value)]),
        None => constant(true),
    }
}

impl B3EditorReader<'_, '_> {
    /// None for a kind that is the game's own, or one that is not set up as the built-in one needs.
    pub(super) fn map(&mut self, foreign: &mut Foreign) -> Option<Node> {
        let kind = foreign.kind.clone();
        if is_among(SCRIPTED, &kind) {
            let source = crate::project::import_script(&kind)?;
            foreign.params.remove("level");
            let params = foreign
                .params
                .extract_if(.., |name, _| source.contains(&format!("name = \"{name}\"")))
                .collect();
            return Some(Node {
                script: self.builder.script(&kind, source),
                params,
                ..Node::default()
            });
        }
        if is_among(PARENTS, &kind) { self.parent(&kind, foreign) } else { leaf(&kind, foreign) }
    }

    fn parent(&mut self, kind: &str, foreign: &mut Foreign) -> Option<Node> {
        let is_empty = foreign.children.iter().all(|child| child.disabled);
        let only_child = |foreign: &mut Foreign| take_enabled(foreign, 1, 1)?.pop();
        Some(match kind {
            "Sequence" | "Parallel" | "AlwaysSuccess" if is_empty => constant(true),
            "Selector" | "Race" | "AlwaysFail" | "AlwaysFailure" if is_empty => constant(false),
            "Sequence" | "Case" => sequence(foreign.take_children()),
            "Selector" => priority(foreign.take_children()),
            "Race" => parallel(Until::Any, foreign.take_children()),
            "Parallel" => {
                let forced = |child: Node| if child.disabled { child } else { force(true, child) };
                parallel(Until::All, foreign.take_children().into_iter().map(forced))
            }
            "IfElse" => {
                let mut children = take_enabled(foreign, 2, 3)?.into_iter();
                let case = children.next().zip(children.next())?;
                self.builder.first_case(vec![case], children.next().unwrap_or(constant(false)))
            }
            "Switch" => {
                let case = |case: &Node| {
                    let mut parts = case
                        .children
                        .iter()
                        .filter(|part| !part.disabled)
                        .cloned()
                        .map(Arc::unwrap_or_clone);
                    parts.next().zip(parts.next())
                };
                let cases = foreign
                    .children
                    .iter()
                    .filter(|case| !case.disabled)
                    .map(case)
                    .collect::<Option<_>>()?;
                foreign.children.retain(|case| case.disabled);
                self.builder.first_case(cases, constant(false))
            }
            "Not" | "Invert" | "Inverter" => invert(only_child(foreign)?),
            "AlwaysSuccess" | "AlwaysFail" | "AlwaysFailure" => {
                force(kind == "AlwaysSuccess", only_child(foreign)?)
            }
            "Once" => {
                limit(Value::plain(1), force(true, only_child(foreign).unwrap_or(constant(true))))
            }
            "Timeout" => {
                let child = only_child(foreign)?;
                foreign.caveat(OWN_UNIT);
                timeout(take_count(foreign, &["time"]), child)
            }
            _ => {
                let child = only_child(foreign)?;
                let idle = std::mem::replace(&mut foreign.children, vec![child]);
                let node = self.looped(kind, foreign);
                foreign.children.extend(idle);
                node
            }
        })
    }

    fn looped(&mut self, kind: &str, foreign: &mut Foreign) -> Node {
        if kind == "ForEach" {
            return self.for_each_loop(foreign);
        }
        let times = take_count(foreign, &["count", "maxLoop", "max_loop"]);
        if ["Repeat", "Loop"].contains(&kind) {
            return self.builder.rounds(foreign, times, Until::Failure, true);
        }
        foreign.caveat(
            "it gave up one tick after its last try had ended at once; now it does so in that tick",
        );
        // It tries once even when it is allowed no try.
        let times = times.map(|times| match times {
            Value::Expr(lua) => Value::Expr(format!("math.max({lua}, 1)")),
            few if few.as_number() < Some(1.0) => Value::plain(1),
            more => more,
        });
        if kind.ends_with("Success") {
            repeat(times, Some(Until::Success), foreign.take_child())
        } else {
            invert(repeat(times, Some(Until::Failure), foreign.take_child()))
        }
    }

    fn for_each_loop(&mut self, foreign: &mut Foreign) -> Node {
        let list = Value::Expr(take_lua(foreign, "input").unwrap_or("{}".into()));
        let key =
            foreign.take(&["output"]).and_then(|key| Some(key.as_plain()?.as_str()?.to_owned()));
        let key = key.unwrap_or_else(|| self.builder.new_arg());
        let child = foreign.take_child();
        let Some(index_key) = foreign.take(&["output2"]) else {
            return self.builder.for_each(list, key, child);
        };
        let arg = format!("{}_place", self.builder.new_arg());
        let next = self.builder.remembering(&arg, format!("args.{arg} + 1"), Node::default());
        let index = Value::Expr(format!("args.{arg}"));
        let note = action("std/set", [("key", Some(index_key)), ("value", Some(index))]);
        let round = sequence([Node { name: "Next item".to_owned(), ..next }, note, child]);
        let rounds = self.builder.for_each(list, key, round);
        self.builder.remembering(&arg, "-1".to_owned(), rounds)
    }
}

const OWN_UNIT: &str = "its time was in the game's own unit, and is now taken as seconds";

fn leaf(kind: &str, foreign: &mut Foreign) -> Option<Node> {
    Some(match kind {
        "JustSuccess" | "JustFailure" => constant(kind == "JustSuccess"),
        "Check" => condition(take_lua(foreign, "value")?),
        "IsNull" => condition(format!("{} == nil", take_lua(foreign, "input")?)),
        "NotNull" => condition(format!("{} ~= nil", take_lua(foreign, "input")?)),
        "Cmp" => {
            let signs = [("gt", ">"), ("ge", ">="), ("eq", "=="), ("lt", "<"), ("le", "<=")];
            let (bound, sign) =
                signs.into_iter().find(|(name, _)| foreign.params.contains_key(*name))?;
            let values = ["input", "value"].into_iter().filter_map(|name| take_lua(foreign, name));
            let value = Some(Vec::from_iter(values).join(" or ")).filter(|lua| !lua.is_empty())?;
            let [left, right] = [value, take_lua(foreign, bound)?]
                .map(|side| if side.contains(' ') { format!("({side})") } else { side });
            condition(format!("{left} {sign} {right}"))
        }
        "Clear" => store(foreign, None),
        "Let" => {
            if foreign.params.contains_key("input") {
                foreign.caveat(
                    "it copies its input, as in behavior3-ts; behavior3lua stores nil instead",
                );
            }
            let value = foreign.take(&["input", "value"]);
            store(foreign, value)
        }
        "Calculate" => {
            let lua = take_lua(foreign, "value")?;
            store(foreign, Some(Value::Expr(lua)))
        }
        "Now" => {
            foreign.caveat(OWN_UNIT);
            store(foreign, Some(Value::Expr("world.time".to_owned())))
        }
        "Wait" => {
            foreign.caveat(OWN_UNIT);
            let time =
                ["input", "time"].into_iter().find_map(|name| foreign.take_number(&[name], 1.0));
            match (
                time,
                foreign.take_number(&["random"], 1.0).and_then(|spread| spread.as_number()),
            ) {
                (Some(time), Some(spread)) if spread != 0.0 => {
                    let middle =
                        time.as_plain().map_or(time.as_expr().unwrap_or_default().into(), literal);
                    wait(Some(Value::Expr(format!("{middle} + (math.random() - 0.5) * {spread}"))))
                }
                (time, _) => wait(time),
            }
        }
        "WaitForEvent" => action("std/wait_event", [("event", Some(foreign.take(&["event"])?))]),
        _ => return None,
    })
}
