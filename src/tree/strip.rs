//! Takes out of a node what only the editor needs.

use std::sync::Arc;

use super::{Field, Node};

/// The branch without notes, unknown or idle fields, and the contents of disabled nodes. It shares every branch that
/// has none of those, since a copy of a large project's nodes would double its memory.
pub fn stripped(node: &Arc<Node>) -> Arc<Node> {
    if node.disabled {
        let id = node.id.clone();
        return Arc::new(Node { id, kind: node.kind, disabled: true, ..Node::default() });
    }
    let services = node.services.iter().filter(|service| !service.disabled);
    let services = Vec::from_iter(services.map(stripped));
    let children = Vec::from_iter(node.children.iter().map(|child| stripped_child(node, child)));
    let is_idle =
        |field: &Field| !Field::ROLE.contains(field) && node.has(*field) && !node.reads(*field);
    let idle = Vec::from_iter(Field::ALL.iter().copied().filter(is_idle));
    if idle.is_empty()
        && node.note.is_empty()
        && node.unknown.is_empty()
        && node.transitions().all(|transition| transition.unknown.is_empty())
        && are_same(&services, &node.services)
        && are_same(&children, &node.children)
    {
        return node.clone();
    }
    let mut copy = Node { services, children, ..Node::clone(node) };
    for field in idle {
        copy.swap(&mut Node::default(), field);
    }
    copy.note.clear();
    copy.unknown.clear();
    for transition in copy.transitions_mut() {
        transition.unknown.clear();
    }
    Arc::new(copy)
}

/// It also loses the fields of a role that its parent does not give it.
fn stripped_child(parent: &Node, child: &Arc<Node>) -> Arc<Node> {
    let mut child = stripped(child);
    for field in Field::ROLE {
        if child.has(field) && !parent.reads(field) {
            Arc::make_mut(&mut child).swap(&mut Node::default(), field);
        }
    }
    child
}

fn are_same(new: &[Arc<Node>], old: &[Arc<Node>]) -> bool {
    new.iter().map(Arc::as_ptr).eq(old.iter().map(Arc::as_ptr))
}
