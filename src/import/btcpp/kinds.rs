//! BehaviorTree.CPP's built-in nodes, and Nav2's `RecoveryNode`.

use super::BtcppReader;
use crate::analysis::write::literal;
use crate::import::Foreign;
use crate::import::nodes::*;
use crate::import::traits::Traits;
use crate::tree::{Json, Kind, Node, Until, Value};

fn lua_of(value: Option<Value>) -> String {
    match value {
        Some(Value::Expr(lua) | Value::Live(lua)) => lua,
        Some(Value::Plain(data)) => literal(&data),
        None => "nil".to_owned(),
    }
}

fn is_false(value: Option<Value>) -> bool {
    ["false", "0"].contains(&lua_of(value).to_lowercase().trim_matches('"'))
}

/// How many of the children a port asks for; -1 is all of them.
fn take_threshold(foreign: &mut Foreign, names: &[&str]) -> Option<f64> {
    let name = names
        .iter()
        .find(|name| foreign.params.get(**name).is_some_and(|own| own.as_number().is_some()))?;
    let given = foreign.params.remove(*name)?.as_number()?;
    Some(if given < 0.0 { foreign.children.len() as f64 + given + 1.0 } else { given })
}

/// Each goes through a queue, and writes its items to the port `value`.
pub(super) const LOOPS: [&str; 4] = ["LoopDouble", "LoopInt", "LoopBool", "LoopString"];

const NOT_TRIED_AGAIN: &str =
    "it tried a skipped child again in every tick; now a skipped child is not tried again";
const NEVER_SKIPPED: &str = "it was skipped when its branch was; now it succeeds";

impl BtcppReader<'_, '_> {
    fn counting_parallel(&mut self, foreign: &mut Foreign) -> Node {
        let count = foreign.children.len() as f64;
        let is_exact = foreign.params.get("success_count").and_then(Value::as_number) > Some(0.0);
        let only_successes = take_threshold(foreign, &["threshold"]);
        let successes = take_threshold(foreign, &["success_count", "success_threshold"])
            .or(only_successes)
            .unwrap_or(count);
        let failures = take_threshold(foreign, &["failure_count", "failure_threshold"])
            .unwrap_or(if only_successes.is_some() { count } else { 1.0 });
        let until = match (successes, failures) {
            (_, 1.0..) if successes >= count => Until::All,
            (1.0, _) if failures >= count => Until::Any,
            (1.0, 1.0) => Until::First,
            // There too it fails once too few are left, so a higher count of failures plays no part.
            (1.0.., _) if successes + failures > count && successes.fract() == 0.0 => Until::Some,
            (1.0.., _) if successes.fract() == 0.0 => {
                let counts = format!("{failures} had to fail");
                foreign.caveat_on("it failed after so many failures; now it fails only once too few children are left to succeed", counts);
                Until::Some
            }
            _ => {
                let counts = format!("{successes} had to succeed, and {failures} to fail");
                foreign
                    .caveat_on("it counted its children's results; now all must succeed", counts);
                Until::All
            }
        };
        let mut children = foreign.take_children();
        if self.builder.any_may_skip(&children) {
            if is_exact || until != Until::All || self.builder.any_may_run(&children) {
                foreign.caveat(NOT_TRIED_AGAIN);
            }
            // There, skipped children count as having succeeded.
            if until == Until::All
                && children.iter().all(|child| self.builder.traits(child).may_skip)
            {
                children.push(constant(true));
            }
        }
        Node {
            need: (until == Until::Some).then_some(successes as u32),
            ..parallel(until, children)
        }
    }

    /// Lets every child finish, and counts the failures.
    fn parallel_all(&mut self, foreign: &mut Foreign) -> Node {
        let most = take_threshold(foreign, &["max_failures"]).unwrap_or(1.0);
        let arg = self.builder.new_arg();
        let children = foreign.take_children();
        if self.builder.any_may_skip(&children) {
            foreign.caveat(NOT_TRIED_AGAIN);
        }
        let count = self.builder.remembering(&arg, format!("args.{arg} + 1"), Node::default());
        let count = Node { name: "Count a failure".to_owned(), ..count };
        let all = parallel(
            Until::All,
            children.into_iter().map(|child| priority([child, count.clone()])),
        );
        self.builder.remembering(
            &arg,
            "0".to_owned(),
            sequence([all, condition(format!("args.{arg} < {most}"))]),
        )
    }

    fn switch(&mut self, foreign: &mut Foreign) -> Node {
        if self.builder.any_may_run(&foreign.children) {
            foreign.caveat("it changed to another case while one was running; now it chooses once");
        }
        let variable = lua_of(foreign.take(&["variable"]));
        let children = foreign.take_children();
        let tests = (1..children.len()).map(|case| {
            let value = lua_of(foreign.take(&[&format!("case_{case}")]));
            format!("{}.matches({variable}, {value}) and {case} or ", self.values())
        });
        let lua = format!("{}{}", String::from_iter(tests), children.len());
        self.builder.choose(lua, children)
    }

    fn if_then_else(&mut self, foreign: &mut Foreign) -> Node {
        if foreign.kind == "WhileDoElse" && self.builder.any_may_run(&foreign.children[1..]) {
            foreign.caveat("it tested its first child again in every tick; now it does so once");
        }
        let mut children = foreign.take_children().into_iter();
        let [test, then, otherwise] = [(); 3].map(|()| children.next().unwrap_or(constant(false)));
        let may_skip = self.builder.any_may_skip([&then, &otherwise]);
        let node = self.builder.first_case(vec![(test, then)], otherwise);
        if may_skip && node.kind == Kind::Sequence {
            foreign.caveat(NEVER_SKIPPED);
        }
        node
    }

    /// A count of rounds. Only -1 means no end.
    fn take_rounds(&mut self, foreign: &mut Foreign, name: &str) -> Option<Value> {
        match foreign.take_number(&[name], 1.0)? {
            Value::Expr(lua) => {
                if self.has_changing_port {
                    foreign.caveat("it read its count again in every tick; now it does so once");
                }
                let lua = format!("tonumber({lua})");
                Some(Value::Expr(format!("{lua} == -1 and math.huge or {lua}")))
            }
            plain => Some(plain).filter(|times| times.as_number() != Some(-1.0)),
        }
    }

    /// Each round is followed by a wait for the next tick, unless a repeat has one there anyway.
    fn keep_running(&mut self, child: Node) -> Node {
        let round = if self.builder.traits(&child) == Traits::INSTANT {
            child
        } else {
            sequence([child, action(&self.builder.ready_script("NextTick"), [])])
        };
        repeat(None, Some(Until::Failure), round)
    }

    /// None if it names no key for its items.
    fn queue_loop(&mut self, foreign: &mut Foreign) -> Option<Node> {
        let key = foreign.params.get("value")?.as_plain()?.as_str()?.to_owned();
        foreign.take(&["value"]);
        let list = match foreign.take(&["queue"]) {
            Some(Value::Plain(Json::String(items))) => {
                let item =
                    |text: &str| match text.parse().ok().filter(|_| foreign.kind != "LoopString") {
                        Some(data @ (Json::Number(_) | Json::Bool(_))) => data,
                        _ => Json::from(text),
                    };
                Value::Plain(items.split(';').filter(|text| !text.is_empty()).map(item).collect())
            }
            Some(Value::Plain(only)) => Value::plain([only]),
            queue => {
                foreign.caveat("it took the items out of its queue; now it goes through a copy");
                Value::Expr(lua_of(queue))
            }
        };
        let ending = foreign.take_text("if_empty");
        if !["", "SUCCESS", "FAILURE"].contains(&ending.as_str()) {
            foreign.caveat_on(
                "it had a status of its own for an empty queue; now it succeeds",
                &ending,
            );
        }
        let rounds = self.builder.for_each(list, key, foreign.take_child());
        Some(if ending == "FAILURE" { force(false, rounds) } else { rounds })
    }

    fn run_once(&mut self, foreign: &mut Foreign) -> Node {
        let keeps_result = is_false(foreign.take(&["then_skip"]));
        let child = foreign.take_child();
        let traits = self.builder.traits(&child);
        if keeps_result {
            foreign
                .caveat("once its child had run, it gave the same result again; now it is skipped");
        }
        let is_counted_alike =
            child.kind == Kind::Action && !(traits.may_run && self.context.may_be_halted);
        if self.context.may_be_repeated && !is_counted_alike {
            foreign.caveat("any run that ended used it up; now one that is halted does too, and one that fails before any action does not");
        }
        Node { required: false, ..limit(Value::plain(1), child) }
    }

    /// Runs the child if `when` holds, and else ends with the status that the port `otherwise` names.
    fn precondition(&mut self, when: String, otherwise: &str, foreign: &mut Foreign) -> Node {
        let otherwise = foreign.take_text(otherwise);
        let child = foreign.take_child();
        let traits = self.builder.traits(&child);
        if self.context.may_be_repeated
            && (traits.may_skip || traits.may_run && self.context.may_be_halted)
        {
            foreign.caveat("once its child had been halted or skipped, it ran it again with no test; now it tests each time");
        }
        match otherwise.as_str() {
            "SKIPPED" => guarded(when, child),
            "SUCCESS" => priority([guarded(format!("not ({when})"), constant(true)), child]),
            "RUNNING" => {
                if traits.may_skip {
                    foreign.caveat(NEVER_SKIPPED);
                }
                sequence([repeat(None, Some(Until::Success), condition(when)), child])
            }
            _ => sequence([condition(when), child]),
        }
    }
}

impl BtcppReader<'_, '_> {
    /// None for a kind that is the game's own.
    pub(super) fn map(&mut self, foreign: &mut Foreign) -> Option<Node> {
        let kind = foreign.kind.clone();
        let count = foreign.children.len();
        Some(match kind.as_str() {
            "Sequence" => self.builder.counting_conditions(foreign.take_children()),
            "Fallback" => priority(foreign.take_children()),
            "AsyncSequence" | "AsyncFallback" => {
                if self.context.may_be_halted {
                    foreign.caveat("it let the rest of the tree run between two of its children; now it goes straight on");
                }
                if kind == "AsyncSequence" {
                    self.builder.counting_conditions(foreign.take_children())
                } else {
                    priority(foreign.take_children())
                }
            }
            "SequenceStar" | "SequenceWithMemory" => {
                foreign.caveat("after a failure it went on from the child that had failed; now it does so only after being aborted");
                Node { resume: true, ..self.builder.counting_conditions(foreign.take_children()) }
            }
            "ReactiveSequence" => self.builder.reactive_sequence(foreign),
            "ReactiveFallback" => self.builder.reactive_selector(foreign),
            "Parallel" => self.counting_parallel(foreign),
            "ParallelAll" => self.parallel_all(foreign),
            "IfThenElse" | "WhileDoElse" if (2..=3).contains(&count) => self.if_then_else(foreign),
            "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => self.switch(foreign),
            "TryCatch" if count > 1 => {
                let mut children = foreign.take_children();
                let catch = force(false, children.pop()?);
                let tried = self.builder.counting_conditions(children);
                if self.builder.traits(&tried).may_skip {
                    foreign.caveat(
                        "it was skipped when all that it tried was; now it runs its last child",
                    );
                }
                priority([tried, catch])
            }
            "RecoveryNode" if count == 2 => {
                foreign.caveat("it gave up when its second child failed, and did not run that after the last try; now it uses all its tries");
                let tries = match foreign
                    .take_number(&["number_of_retries"], 1.0)
                    .unwrap_or(Value::plain(1))
                {
                    Value::Expr(lua) => Value::Expr(format!("{lua} + 1")),
                    plain => Value::Plain(crate::tree::json::number(plain.as_number()? + 1.0)),
                };
                let [work, recovery] = foreign.take_children().try_into().ok()?;
                repeat(Some(tries), Some(Until::Success), priority([work, force(false, recovery)]))
            }
            "Inverter" => invert(foreign.take_child()),
            "ForceSuccess" | "ForceFailure" => force(kind == "ForceSuccess", foreign.take_child()),
            "Repeat" => {
                let times = self.take_rounds(foreign, "num_cycles");
                self.builder.rounds(foreign, times, Until::Failure, true)
            }
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
                let times = self.take_rounds(foreign, "num_attempts");
                self.builder.rounds(foreign, times, Until::Success, false)
            }
            kind if LOOPS.contains(&kind) && count == 1 => self.queue_loop(foreign)?,
            "KeepRunningUntilFailure" => self.keep_running(foreign.take_child()),
            "Timeout" => timeout(
                foreign
                    .take_number(&["msec"], 1000.0)
                    .filter(|seconds| seconds.as_number() != Some(0.0)),
                foreign.take_child(),
            ),
            "Delay" => {
                if self.builder.any_may_skip(&foreign.children) {
                    foreign.caveat(NEVER_SKIPPED);
                }
                sequence([wait(foreign.take_number(&["delay_msec"], 1000.0)), foreign.take_child()])
            }
            "Sleep" => wait(foreign.take_number(&["msec"], 1000.0)),
            "RunOnce" => self.run_once(foreign),
            "Precondition" => {
                let code = foreign.params.get("if")?.as_plain()?.as_str()?.to_owned();
                let when = self.test(&code, foreign)?;
                foreign.take(&["if"]);
                self.precondition(when, "else", foreign)
            }
            "BlackboardCheckInt"
            | "BlackboardCheckDouble"
            | "BlackboardCheckString"
            | "BlackboardCheckBool" => {
                let [a, b] = ["value_A", "value_B"].map(|name| lua_of(foreign.take(&[name])));
                foreign.caveat("it compared again in every tick; now it does so once");
                let when = format!("{}.matches({a}, {b})", self.values());
                self.precondition(when, "return_on_mismatch", foreign)
            }
            "AlwaysSuccess" | "AlwaysFailure" => constant(kind == "AlwaysSuccess"),
            "SetBlackboard" => action(
                "std/set",
                [
                    ("key", Some(foreign.take(&["output_key"])?)),
                    ("value", foreign.take(&["value"])),
                ],
            ),
            "UnsetBlackboard" => action("std/set", [("key", Some(foreign.take(&["key"])?))]),
            "Script" | "ScriptCondition" => {
                let code = foreign.params.get("code")?.as_plain()?.as_str()?.to_owned();
                let node = if kind == "Script" {
                    self.script(&code, foreign)
                } else {
                    self.test(&code, foreign).map(condition)
                };
                let role = if kind == "Script" {
                    crate::import::stub::StubRole::Action
                } else {
                    crate::import::stub::StubRole::Condition
                };
                if node.is_some() {
                    foreign.take(&["code"]);
                }
                node.unwrap_or_else(|| self.builder.unknown(foreign, Some(role)))
            }
            _ => return None,
        })
    }
}
