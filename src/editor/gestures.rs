//! Each gesture on a tree, as the edits that it comes to.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::project::inlining::Inlined;
use crate::tree::json::{self, Fault};
use crate::tree::{Arity, Comment, Direction, Edit, Json, Kind, Layout, Node, Spot, Tree};

pub struct TreeChange {
    pub edits: Vec<Edit>,
    /// What is selected afterwards; none leaves the selection as it is.
    pub selection: Option<Vec<String>>,
}

impl TreeChange {
    pub fn keeping_selection(edits: Vec<Edit>) -> Self {
        Self { edits, selection: None }
    }

    pub fn moving(id: &str, to: Spot) -> Self {
        Self {
            edits: vec![Edit::Move { id: id.to_owned(), to }],
            selection: Some(vec![id.to_owned()]),
        }
    }
}

pub fn has_room(node: &Node) -> bool {
    node.kind.arity() == Arity::Many
        || (node.kind.arity() == Arity::One && node.children.is_empty())
}

pub fn last_under(parent: &Node) -> Spot {
    Spot::Child { parent: parent.id.clone(), index: parent.children.len() }
}

/// Where a new node goes: under the selected node if it has room, else after it or after one of
/// its parents. With no such spot it is a draft at `free`.
pub fn spot_beside(tree: &Tree, selected: Option<&Node>, free: [i32; 2]) -> Spot {
    match selected.or(tree.root.as_deref()) {
        None => Spot::Root,
        Some(node) if has_room(node) => last_under(node),
        Some(node) => spot_after(tree, &node.id).unwrap_or(Spot::Draft(free)),
    }
}

pub fn spot_after(tree: &Tree, id: &str) -> Option<Spot> {
    let Spot::Child { parent, index } = tree.spot(id)? else { return None };
    if has_room(tree.node(&parent)?) {
        Some(Spot::Child { parent, index: index + 1 })
    } else {
        spot_after(tree, &parent)
    }
}

pub fn random_id() -> String {
    (0..6).map(|_| fastrand::digit(36)).collect()
}

/// Gives every node of these branches a short random id that the tree does not have. A transition
/// to one of them follows it.
fn with_new_ids(tree: &Tree, mut nodes: Vec<Node>) -> Vec<Node> {
    let mut taken: HashSet<String> =
        tree.nodes_and_services().map(|node| node.id.clone()).collect();
    let mut renamed = HashMap::new();
    for node in &mut nodes {
        node.for_each_mut(&mut |node| {
            let id = std::iter::repeat_with(random_id)
                .find(|id| taken.insert(id.clone()))
                .unwrap_or_default();
            // A copy does not take over the saved games of its original.
            node.was.clear();
            renamed.insert(std::mem::replace(&mut node.id, id.clone()), id);
        });
    }
    for node in &mut nodes {
        node.for_each_mut(&mut |node| {
            for way in node.transitions_mut().filter(|way| !way.to.is_empty()) {
                if let Some(id) = renamed.get(&way.to) {
                    way.to.clone_from(id);
                }
            }
        });
    }
    nodes
}

/// Adds branches one after another from `spot`. Those that find no room there become drafts.
pub fn add(tree: &Tree, nodes: Vec<Node>, spot: Spot, free: [i32; 2]) -> TreeChange {
    let mut nodes = with_new_ids(tree, nodes);
    let selection = Some(nodes.iter().map(|node| node.id.clone()).collect());
    let takes_many = match &spot {
        Spot::Child { parent, .. } => {
            tree.node(parent).is_some_and(|parent| parent.kind.arity() == Arity::Many)
        }
        other => *other != Spot::Root,
    };
    let rest = nodes.split_off(if takes_many { nodes.len() } else { nodes.len().min(1) });
    let mut edits = vec![Edit::Add { nodes, to: spot }];
    edits.extend((!rest.is_empty()).then_some(Edit::Add { nodes: rest, to: Spot::Draft(free) }));
    TreeChange { edits, selection }
}

/// Puts a new parent between a node and whatever it hangs from.
pub fn wrap(tree: &Tree, id: &str, wrapper: Node) -> Option<TreeChange> {
    let nodes = with_new_ids(tree, vec![wrapper]);
    let to = Spot::Draft([0, 0]);
    let mut change = insert_above(tree, id, nodes.first()?)?;
    change.edits.insert(0, Edit::Add { nodes, to });
    Some(change)
}

/// As [`wrap`], with a node that the tree has. It has room, and `id` is not in its branch.
pub fn insert_above(tree: &Tree, id: &str, wrapper: &Node) -> Option<TreeChange> {
    let mut inner = tree.node(id)?.clone();
    // The parent above reads a weight, hours or transitions from its own child.
    let mut outer = wrapper.clone();
    outer.swap_role(&mut inner);
    let edits = match tree.spot(id)? {
        // Taking the wrapper out may shift its new siblings, so it goes in beside the child.
        to @ Spot::Child { .. } if tree.parent(id).is_some_and(has_room) => {
            [(&outer.id, to), (&inner.id, last_under(wrapper))].to_vec()
        }
        to => [(&inner.id, Spot::Draft([0, 0])), (&outer.id, to), (&inner.id, last_under(wrapper))]
            .to_vec(),
    };
    let mut edits: Vec<Edit> =
        edits.into_iter().map(|(id, to)| Edit::Move { id: id.clone(), to }).collect();
    let selection = Some(vec![outer.id.clone()]);
    edits.extend([inner, outer].map(|node| Edit::Set { node: node.into() }));
    Some(TreeChange { edits, selection })
}

/// Takes a node out, and leaves its children in its place. The first of them takes on its role.
pub fn unwrap(tree: &Tree, node: &Node) -> Result<TreeChange, &'static str> {
    let spot = tree.spot(&node.id).ok_or("the node is gone")?;
    let mut children = Vec::from_iter(node.children.iter().map(|child| Node::clone(child)));
    let has_room_for_all = children.len() == 1
        || matches!(spot, Spot::Draft(_))
        || tree.parent(&node.id).is_some_and(|parent| parent.kind.arity() == Arity::Many);
    let first = children.first_mut().ok_or("it has no children to leave in its place")?;
    if !has_room_for_all {
        return Err("there is room for only one of its children in its place");
    }
    first.swap_role(&mut node.clone());
    // Transitions and saved games know a state by its id.
    if tree.parent(&node.id).is_some_and(|parent| parent.kind == Kind::States) {
        let own = std::mem::replace(&mut first.id, node.id.clone());
        first.was.retain(|id| *id != own);
    }
    let selection = Some(children.iter().map(|child| child.id.clone()).collect());
    let edits = vec![
        Edit::Remove { ids: [node.id.clone()].into() },
        Edit::Add { nodes: children, to: spot },
    ];
    Ok(TreeChange { edits, selection })
}

pub fn inline(tree: &Tree, Inlined { branch, blackboard }: Inlined) -> Option<TreeChange> {
    let id = branch.id.clone();
    let was = branch.was.clone();
    let next = branch.next.clone();
    let copy = with_new_ids(tree, vec![branch]).pop()?;
    let nodes = vec![Node { id: id.clone(), was, next, ..copy }];
    let Tree { note, loops, args, .. } = tree.clone();
    let edits = vec![
        Edit::Remove { ids: [id.clone()].into() },
        Edit::Add { nodes, to: tree.spot(&id)? },
        Edit::SetHeader { note, loops, blackboard, args },
    ];
    Some(TreeChange { edits, selection: Some(vec![id]) })
}

/// Makes a node the last child of the sibling before it.
pub fn indent(tree: &Tree, node: &Node) -> Option<TreeChange> {
    let Spot::Child { parent, index } = tree.spot(&node.id)? else { return None };
    let before = &tree.node(&parent)?.children[index.checked_sub(1)?];
    Some(TreeChange::moving(&node.id, last_under(before)))
}

/// Puts a node after its parent.
pub fn outdent(tree: &Tree, node: &Node) -> Option<TreeChange> {
    Some(TreeChange::moving(&node.id, spot_after(tree, &tree.parent(&node.id)?.id)?))
}

/// Puts a new node in the place of a branch. It keeps the id and the role, so whatever led there still does.
pub fn replace(tree: &Tree, id: &str, new: Node) -> Option<TreeChange> {
    let mut new = Node { id: id.to_owned(), ..new };
    new.swap_role(&mut tree.node(id)?.clone());
    let to = tree.spot(id)?;
    let edits =
        vec![Edit::Remove { ids: [id.to_owned()].into() }, Edit::Add { nodes: vec![new], to }];
    Some(TreeChange { edits, selection: Some(vec![id.to_owned()]) })
}

/// Gives the node a service that runs the script of `new`. A condition never runs, so its parent gets it.
pub fn add_service(tree: &Tree, node: &Node, new: Node) -> TreeChange {
    let parent = tree.parent(&node.id).filter(|_| node.kind == Kind::Condition);
    let mut owner = parent.unwrap_or(node).clone();
    let service = Node { script: new.script, params: new.params, ..Node::default() };
    owner.services.extend(with_new_ids(tree, vec![service]).into_iter().map(Arc::new));
    TreeChange {
        selection: Some(vec![owner.id.clone()]),
        edits: vec![Edit::Set { node: owner.into() }],
    }
}

/// Gives a parent the script of `new`. A leaf, or a node that has a script, is wrapped in `new` instead.
pub fn put_script_on(tree: &Tree, node: &Node, new: Node) -> Option<TreeChange> {
    if node.kind.arity() == Arity::None || !node.script.is_empty() {
        return wrap(tree, &node.id, new);
    }
    let node = Node { script: new.script, params: new.params, ..node.clone() };
    Some(TreeChange {
        selection: Some(vec![node.id.clone()]),
        edits: vec![Edit::Set { node: node.into() }],
    })
}

pub fn can_become(node: &Node, kind: Kind) -> bool {
    match kind.arity() {
        Arity::None => node.children.is_empty(),
        Arity::One => node.children.len() <= 1,
        Arity::Many => true,
    }
}

/// `old` as the kind of `new`, and with its script if it has one. What all kinds have is kept.
pub fn recast(mut old: Node, mut new: Node) -> Node {
    new.swap_role(&mut old);
    if new.script.is_empty() || new.script == old.script {
        new.script = old.script;
        new.params = old.params;
    }
    Node {
        id: old.id,
        name: old.name,
        note: old.note,
        when: old.when,
        recheck: old.recheck,
        uninterruptible: old.uninterruptible,
        chance: old.chance,
        required: old.required,
        disabled: old.disabled,
        services: old.services,
        unknown: old.unknown,
        children: old.children,
        ..new
    }
}

/// A comment round the selected branches, or with none by itself.
pub fn comment(tree: &Tree, selection: &[String], at: [i32; 2]) -> TreeChange {
    let nodes = selected_branches(tree, selection).iter().map(|node| node.id.clone()).collect();
    let id = format!("note-{}", random_id());
    let mut layout = Layout::clone(&tree.layout);
    layout.comments.insert(
        id.clone(),
        Comment { text: "Comment".to_owned(), nodes, at, ..Comment::default() },
    );
    TreeChange { edits: vec![Edit::SetLayout(layout)], selection: Some(vec![id]) }
}

/// The selected nodes that are not below another selected node, in the tree's order.
pub fn selected_branches<'a>(tree: &'a Tree, selection: &[String]) -> Vec<&'a Node> {
    let selected: HashSet<&String> = selection.iter().collect();
    let mut found = Vec::new();
    let mut waiting = tree.tops().collect::<Vec<_>>();
    waiting.reverse();
    while let Some(node) = waiting.pop() {
        if selected.contains(&node.id) {
            found.push(node)
        } else {
            waiting.extend(node.children.iter().rev().map(Arc::as_ref))
        }
    }
    found
}

pub fn delete(tree: &Tree, selection: &[String]) -> TreeChange {
    let branches = selected_branches(tree, selection);
    let parent =
        branches.first().and_then(|first| tree.parent(&first.id)).map(|parent| parent.id.clone());
    let ids: HashSet<String> = selection.iter().cloned().collect();
    let mut layout = Layout::clone(&tree.layout);
    layout.comments.retain(|id, _| !ids.contains(id));
    let edits = vec![Edit::SetLayout(layout), Edit::Remove { ids }];
    TreeChange { edits, selection: Some(parent.into_iter().collect()) }
}

pub fn duplicate(tree: &Tree, selection: &[String], free: [i32; 2]) -> Option<TreeChange> {
    let branches = selected_branches(tree, selection);
    let spot = spot_after(tree, &branches.last()?.id).unwrap_or(Spot::Draft(free));
    Some(add(tree, branches.into_iter().cloned().collect(), spot, free))
}

/// Swaps a node, with the decorators that stand on it, with the sibling after or before it.
pub fn shift(tree: &Tree, node: &Node, later: bool) -> Option<TreeChange> {
    let decorator_of =
        |node: &&Node| tree.parent(&node.id).filter(|parent| parent.kind.arity() == Arity::One);
    let top = std::iter::successors(Some(node), decorator_of).last()?;
    let Spot::Child { parent, index } = tree.spot(&top.id)? else { return None };
    let to = Spot::Child { parent, index: if later { index + 2 } else { index.checked_sub(1)? } };
    Some(TreeChange { selection: Some(vec![node.id.clone()]), ..TreeChange::moving(&top.id, to) })
}

/// The old root is kept as a draft.
pub fn make_root(tree: &Tree, node: &Node, free: [i32; 2]) -> Option<TreeChange> {
    let mut change = TreeChange::moving(&node.id, Spot::Root);
    match &tree.root {
        Some(root) if root.id == node.id => return None,
        Some(root) => {
            change.edits.insert(0, Edit::Move { id: root.id.clone(), to: Spot::Draft(free) })
        }
        None => {}
    }
    Some(change)
}

/// Hangs a node under a new parent. If it was the root, the top of its new branch takes its place.
pub fn connect(tree: &Tree, id: &str, to: Spot) -> TreeChange {
    let mut change = TreeChange::moving(id, to.clone());
    if let (Some(Spot::Root), Spot::Child { parent, .. }) = (tree.spot(id), &to)
        && let Some(top) =
            tree.drafts.iter().find(|draft| draft.walk().any(|node| node.id == *parent))
    {
        change.edits.push(Edit::Move { id: top.id.clone(), to: Spot::Root });
    }
    change
}

/// The selected branches as a JSON list, for the clipboard.
pub fn to_text(tree: &Tree, selection: &[String]) -> String {
    json::write(&serde_json::json!(selected_branches(tree, selection)))
}

/// A list of nodes, or one node.
pub fn from_text(text: &str) -> Result<Vec<Node>, Fault> {
    // The strict reader is slow on thousands of nodes, and is needed only to say what is wrong.
    if let Ok(nodes) = serde_json::from_str(text) {
        return Ok(nodes);
    }
    json::from_json(match json::parse(text)? {
        list @ Json::Array(_) => list,
        one => Json::Array(vec![one]),
    })
}

/// Disables the selected nodes, or enables them if the one that was selected last is disabled.
pub fn toggle_disabled(selection: &[String], last: &Node) -> TreeChange {
    TreeChange::keeping_selection(vec![Edit::Disable {
        ids: selection.iter().cloned().collect(),
        disabled: !last.disabled,
    }])
}

pub fn toggle_fold(tree: &Tree, node: &Node) -> TreeChange {
    let mut layout = Layout::clone(&tree.layout);
    if !layout.folded.remove(&node.id) && !node.children.is_empty() {
        layout.folded.insert(node.id.clone());
    }
    TreeChange::keeping_selection(vec![Edit::SetLayout(layout)])
}

/// Puts every card back in its usual place. With `turns`, the tree then runs the other way.
pub fn tidy(tree: &Tree, turns: bool) -> TreeChange {
    let mut layout = Layout::clone(&tree.layout);
    layout.offsets.clear();
    if turns {
        let was_down = layout.direction == Direction::TopDown;
        layout.direction = if was_down { Direction::LeftToRight } else { Direction::TopDown };
    }
    TreeChange::keeping_selection(vec![Edit::SetLayout(layout)])
}
