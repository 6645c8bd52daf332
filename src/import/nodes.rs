//! The shapes that importers build.

use std::sync::Arc;

use super::{Foreign, ImportBuilder};
use crate::tree::{Kind, Mode, Node, Outcome, Until, Value};

pub fn parent(kind: Kind, children: impl IntoIterator<Item = Node>) -> Node {
    Node { kind, children: children.into_iter().map(Arc::new).collect(), ..Node::default() }
}

pub fn sequence(children: impl IntoIterator<Item = Node>) -> Node {
    parent(Kind::Sequence, children)
}

pub fn priority(children: impl IntoIterator<Item = Node>) -> Node {
    Node { mode: Some(Mode::Priority), ..parent(Kind::Selector, children) }
}

pub fn weighted(children: impl IntoIterator<Item = Node>) -> Node {
    Node { mode: Some(Mode::Weighted), ..parent(Kind::Selector, children) }
}

pub fn parallel(until: Until, children: impl IntoIterator<Item = Node>) -> Node {
    Node {
        until: Some(until).filter(|until| *until != Until::All),
        ..parent(Kind::Parallel, children)
    }
}

pub fn invert(child: Node) -> Node {
    parent(Kind::Invert, [child])
}

pub fn force(succeeds: bool, child: Node) -> Node {
    Node {
        result: Some(if succeeds { Outcome::Success } else { Outcome::Failure }),
        ..parent(Kind::Force, [child])
    }
}

pub fn repeat(times: Option<Value>, until: Option<Until>, child: Node) -> Node {
    Node { times, until, ..parent(Kind::Repeat, [child]) }
}

/// With no time, it only holds its child.
pub fn timeout(seconds: Option<Value>, child: Node) -> Node {
    match seconds {
        Some(_) => Node { seconds, ..parent(Kind::Timeout, [child]) },
        None => sequence([child]),
    }
}

/// It fails once it is used up.
pub fn limit(times: Value, child: Node) -> Node {
    Node { times: Some(times), required: true, ..parent(Kind::Limit, [child]) }
}

pub fn condition(lua: impl Into<String>) -> Node {
    Node { kind: Kind::Condition, when: lua.into(), ..Node::default() }
}

pub fn constant(succeeds: bool) -> Node {
    Node {
        name: if succeeds { "Succeed" } else { "Fail" }.to_owned(),
        ..condition(succeeds.to_string())
    }
}

pub fn action<'a>(
    script: &str,
    params: impl IntoIterator<Item = (&'a str, Option<Value>)>,
) -> Node {
    let params =
        params.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    Node { script: script.to_owned(), params, ..Node::default() }
}

pub fn wait(seconds: Option<Value>) -> Node {
    let is_sound = |seconds: &Value| seconds.as_number().is_none_or(|seconds| seconds >= 0.0);
    action("std/wait", [("seconds", seconds.filter(is_sound).or(Some(Value::plain(0))))])
}

pub fn subtree(tree: String) -> Node {
    Node { kind: Kind::Subtree, tree, ..Node::default() }
}

pub fn guarded(when: impl Into<String>, child: Node) -> Node {
    if child.kind != Kind::Condition && child.guard().is_none() && !child.required && !child.recheck
    {
        Node { when: when.into(), ..child }
    } else {
        Node { when: when.into(), ..sequence([child]) }
    }
}

impl ImportBuilder<'_> {
    /// Makes `node` note a value among its tree's arguments when it is entered.
    pub fn remembering(&mut self, arg: &str, lua: String, node: Node) -> Node {
        let params = [("name", Some(Value::plain(arg))), ("value", Some(Value::Expr(lua)))];
        let Node { script, params, .. } = action(&self.ready_script("Remember"), params);
        Node { script, params, ..node }
    }

    /// Ends as one of the branches does. `lua` is asked once for its place, counted from 1.
    pub fn choose(&mut self, lua: String, branches: impl IntoIterator<Item = Node>) -> Node {
        let arg = self.new_arg();
        self.remembering(&arg, lua, by_place(&arg, branches))
    }

    /// Runs the tests in turn, and ends as the branch of the first that succeeds, or as `otherwise`.
    pub fn first_case(&mut self, cases: Vec<(Node, Node)>, otherwise: Node) -> Node {
        let (tests, mut branches): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        branches.push(otherwise);
        let is_bare =
            |test: &Node| *test == Node { name: test.name.clone(), ..condition(&test.when) };
        if tests.iter().all(is_bare) {
            let each = tests
                .iter()
                .zip(1..)
                .map(|(test, place)| format!("({}) and {place} or ", test.when));
            return self.choose(format!("{}{}", String::from_iter(each), branches.len()), branches);
        }
        let arg = self.new_arg();
        let tests =
            tests.into_iter().map(Some).chain([None]).zip(1..).map(|(test, place): (_, u32)| {
                let note = self.remembering(&arg, place.to_string(), Node::default());
                let note = Node { name: format!("Take branch {place}"), ..note };
                match test {
                    Some(test) => sequence([test, note]),
                    None => note,
                }
            });
        sequence([priority(tests), by_place(&arg, branches)])
    }

    /// A sequence that succeeds once any child has, a condition too, and none has failed.
    pub fn counting_conditions(&self, mut children: Vec<Node>) -> Node {
        let (conditions, others): (Vec<_>, Vec<_>) = children
            .iter()
            .filter(|child| !child.disabled)
            .partition(|child| child.kind == Kind::Condition);
        if !conditions.is_empty()
            && !others.is_empty()
            && others.iter().all(|child| self.traits(child).may_skip)
        {
            children.push(Node { name: "Succeed".to_owned(), ..sequence([constant(true)]) });
        }
        sequence(children)
    }

    /// Whether a child is more than a condition, and one after it may take more than a tick.
    fn runs_after_more_than_conditions(&self, children: &[Node]) -> bool {
        let mut rest = children.iter().skip_while(|child| child.kind == Kind::Condition);
        rest.next().is_some() && self.any_may_run(rest)
    }

    /// As near as Pleach comes to a sequence that starts again from its first child in every tick.
    pub fn reactive_sequence(&self, foreign: &mut Foreign) -> Node {
        if self.runs_after_more_than_conditions(&foreign.children) {
            foreign.caveat("it ran all its earlier children again in every tick; now only the conditions at its start are tested again");
        }
        let node = self.counting_conditions(foreign.take_children());
        let recheck = node.leading_conditions().next().is_some();
        Node { recheck, ..node }
    }

    /// The same, for a selector.
    pub fn reactive_selector(&self, foreign: &mut Foreign) -> Node {
        if self.runs_after_more_than_conditions(&foreign.children) {
            foreign.caveat("it ran all its earlier children again in every tick; now one interrupts only when the conditions at its start turn true");
        }
        let node = priority(foreign.take_children());
        let earlier = &node.children[..node.children.len().saturating_sub(1)];
        let is_tested = |child: &Arc<Node>| {
            child.kind == Kind::Condition
                || child.guard().is_some()
                || child.leading_conditions().next().is_some()
        };
        Node { interrupt: earlier.iter().any(is_tested), ..node }
    }

    /// A round for each item of a list, until one fails. It succeeds with an empty list too.
    pub fn for_each(&self, list: Value, key: String, round: Node) -> Node {
        let rounds =
            Node { each: Some(list), item_key: key, ..repeat(None, Some(Until::Failure), round) };
        sequence([rounds, Node { name: "Succeed".to_owned(), ..sequence([constant(true)]) }])
    }

    /// Rounds of the one child. With none to do, it ends as `if_none` says; `times` may be endless.
    pub fn rounds(
        &mut self,
        foreign: &mut Foreign,
        times: Option<Value>,
        until: Until,
        if_none: bool,
    ) -> Node {
        let child = foreign.take_child();
        let traits = self.traits(&child);
        let is_single = times == Some(Value::plain(1));
        if traits.may_be_instant && !is_single {
            foreign
                .caveat("rounds that end at once were timed in its own way; now each takes a tick");
        }
        if traits.may_skip && !is_single {
            foreign.caveat(
                "a round that was skipped made it skipped; now it ends as the round before did",
            );
        }
        match times.clone() {
            Some(Value::Expr(lua)) => self.choose(
                format!("({lua}) > 0 and 1 or 2"),
                [repeat(times, Some(until), child), constant(if_none)],
            ),
            Some(none) if none.as_number() <= Some(0.0) => {
                foreign.children.push(Node { disabled: true, ..child });
                constant(if_none)
            }
            _ => repeat(times, Some(until), child),
        }
    }
}

fn by_place(arg: &str, branches: impl IntoIterator<Item = Node>) -> Node {
    priority(branches.into_iter().zip(1..).map(|(branch, place): (_, u32)| Node {
        when: format!("args.{arg} == {place}"),
        ..sequence([branch])
    }))
}
