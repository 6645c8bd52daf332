//! How each kind of node behaves, one to a file. A kind decides results; it never calls `enter` or
//! `exit` itself.

mod action;
mod r#await;
mod choice;
mod condition;
mod cooldown;
mod decorator;
mod disabled;
mod each;
mod force;
mod invert;
mod limit;
mod parallel;
mod prelude;
mod repeat;
mod schedule;
mod selector;
mod sequence;
mod service;
mod shuffle;
mod some;
mod spent;
mod states;
mod subtree;
mod timeout;
mod utility;

use std::collections::BTreeMap;

use crate::runtime::load::{Compiled, Footprint, Program};
use crate::runtime::sandbox::{LuaFault, Sandbox};
use crate::runtime::tick::{Behaviour, Runnable};
use crate::tree::{Field, Kind, Node};

/// Compiles a tree of the program, and gives each of its nodes its behaviour.
/// With `own_params`, no two brains share a table of parameters.
pub fn compile(
    sandbox: &Sandbox,
    program: &Program,
    tree: &str,
    own_params: bool,
) -> Result<Runnable, LuaFault> {
    let mut behaviours = BTreeMap::new();
    let compiled =
        Compiled::new(sandbox, program, tree, own_params, &mut |node, info, index, children| {
            let behaviour = behaviours.entry(index).or_insert(behaviour_of(node, info.is_service));
            Footprint {
                numbers: behaviour.state_size(children),
                is_parallel: behaviour.is_parallel(),
                counts_runs: behaviour.counts_runs(),
            }
        })?;
    Ok(Runnable { compiled, behaviours: behaviours.into_values().collect() })
}

fn behaviour_of(node: &Node, is_service: bool) -> Box<dyn Behaviour> {
    match node.kind {
        _ if node.disabled => Box::new(disabled::Disabled),
        _ if is_service => Box::new(service::Service::new(node)),
        Kind::Action => Box::new(action::Action),
        Kind::Await => Box::new(r#await::Await),
        Kind::Choice => Box::new(choice::Choice),
        Kind::Condition => Box::new(condition::Condition),
        Kind::Cooldown => Box::new(cooldown::Cooldown),
        Kind::Force => Box::new(force::Force::new(node)),
        Kind::Invert => Box::new(invert::Invert),
        Kind::Limit => Box::new(limit::Limit),
        Kind::Parallel if node.reads(Field::Need) => Box::new(some::SomeOf::new(node)),
        Kind::Parallel => Box::new(parallel::Parallel::new(node)),
        Kind::Repeat if node.each.is_some() => Box::new(each::Each::new(node)),
        Kind::Repeat => Box::new(repeat::Repeat::new(node)),
        Kind::Schedule => Box::new(schedule::Schedule),
        Kind::Selector if node.reads(Field::Score) => Box::new(utility::Utility::new(node)),
        Kind::Selector => Box::new(selector::Selector::new(node)),
        Kind::Sequence if node.shuffle => Box::new(shuffle::Shuffle::new(node)),
        Kind::Sequence => Box::new(sequence::Sequence::new(node)),
        Kind::States => Box::new(states::States),
        Kind::Subtree => Box::new(subtree::Subtree),
        Kind::Timeout => Box::new(timeout::Timeout),
    }
}
