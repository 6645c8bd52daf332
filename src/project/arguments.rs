//! The types of trees' arguments. One that is declared loosely has the type of the parameter that it is handed on to.

use std::collections::{BTreeMap, HashMap};

use super::{Infos, Project};
use crate::analysis::rows::{Board, Sum, Term};
use crate::tree::{Meta, Node, Tree, Type, Value};

pub struct Types<'a> {
    infos: &'a Infos,
    /// By tree and argument.
    arguments: HashMap<(&'a str, &'a str), &'a Type>,
}

/// Whether a value of this type could be anything, for all that the type says.
pub fn is_loose(of: &Type) -> bool {
    matches!(of, Type::Any | Type::String)
}

impl<'a> Types<'a> {
    pub fn new(project: &'a Project, infos: &'a Infos) -> Self {
        Self::of(infos, project.trees().collect())
    }

    /// `trees` holds the subtrees of each.
    pub fn of(infos: &'a Infos, trees: BTreeMap<&'a str, &'a Tree>) -> Self {
        let trees = || trees.iter().map(|(name, tree)| (*name, *tree));
        let declared = trees().flat_map(|(name, tree)| {
            tree.args.iter().map(move |(arg, declared)| ((name, arg.as_str()), &declared.of))
        });
        let mut types = Self { infos, arguments: declared.collect() };
        // For each argument of a subtree, the arguments that are handed on to it.
        let mut givers = HashMap::<_, Vec<_>>::new();
        let mut typed = Vec::new();
        for (name, tree) in
            trees().filter(|(_, tree)| tree.args.values().any(|arg| is_loose(&arg.of)))
        {
            let handed = |value: &Value| match Sum::from_lua(value.as_expr()?)? {
                Sum { first: Term::Key(Board::Arguments, arg), rest } if rest.is_empty() => {
                    Some((name, tree.args.get_key_value(&arg)?.0.as_str()))
                }
                _ => None,
            };
            for node in tree.live_nodes() {
                typed.extend(
                    node.params.iter().filter_map(|(param, value)| {
                        handed(value).zip(types.of_param(node, param))
                    }),
                );
                for (arg, giver) in
                    node.args.iter().filter_map(|(arg, value)| Some((arg.as_str(), handed(value)?)))
                {
                    givers.entry((node.tree.as_str(), arg)).or_default().push(giver);
                    typed.extend(types.of_argument(&node.tree, arg).map(|of| (giver, of)));
                }
            }
        }
        while let Some((argument, of)) = typed.pop() {
            if !is_loose(of) && is_loose(types.arguments[&argument]) {
                types.arguments.insert(argument, of);
                typed.extend(givers.get(&argument).into_iter().flatten().map(|giver| (*giver, of)));
            }
        }
        types
    }

    pub fn meta(&self, node: &Node) -> Option<&'a Meta> {
        Some(&self.infos.get(&node.script)?.meta)
    }

    pub fn of_param(&self, node: &Node, name: &str) -> Option<&'a Type> {
        Some(&self.meta(node)?.param(name)?.of)
    }

    pub fn of_argument(&self, tree: &str, name: &str) -> Option<&'a Type> {
        let arguments: &HashMap<(&str, &str), &'a Type> = &self.arguments;
        arguments.get(&(tree, name)).copied()
    }
}
