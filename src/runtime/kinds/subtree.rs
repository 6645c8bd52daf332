//! Runs another tree, whose root is its one child. Its state is that tree's `args`.

use super::*;

#[derive(Clone, Copy)]
pub struct Subtree;

impl Behaviour for Subtree {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        walk.try_only_child(node)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        walk.visit_child(node, pass)
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.any_child_could_start(node)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        walk.plan_child(node, plan)
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running {
            let scope = writer.tree.node(node.children.start).scope;
            let names = node.definition.args.iter().map(|arg| &arg.name);
            saved.args = writer.args(scope, names, &format!("node {}: args", saved.id));
        }
    }

    fn restore<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        let args = walk.saved_values(node, saved.map_or(&[], |saved| &saved.args))?;
        walk.make_args(node, &args)
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        walk.resume_only_child(node, matches)
    }

    fn prepare<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Result<(), Failed> {
        walk.make_args(node, &[])
    }
}
