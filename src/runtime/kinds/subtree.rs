//! Runs another tree, whose root is its one child. Its state is that tree's `args`.

use super::decorator::Decorator;
use super::prelude::*;
use crate::runtime::tick::inputs;

pub struct Subtree;

impl Decorator for Subtree {}

impl NodeState for Subtree {
    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            let scope = writer.tree.node(node.children.start).scope;
            let names = node.definition.args.iter().map(|arg| &arg.name);
            saved.args = writer.args(scope, names, &format!("node {}: args", saved.id));
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let args = restore::values(walk, node, saved.map_or(&[], |saved| &saved.args))?;
        inputs::make_args(walk, node, &args)
    }

    fn prepare(&self, walk: &mut Walk, node: &CompiledNode) -> Result<(), Failed> {
        inputs::make_args(walk, node, &[])
    }
}
