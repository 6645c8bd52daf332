//! What a merge could not decide. The tree itself holds our side, and each conflict holds theirs.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::{Edit, EditError, Json, Node, Spot, Tree, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Ours,
    Theirs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Parent {
    Root,
    Drafts,
    Under(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
pub struct Move {
    pub id: String,
    pub to: Parent,
    /// The sibling that it stands before; with none, it is the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Conflict {
    /// With no node, a field of the tree itself. Null stands for a field that is not set.
    Field { node: Option<String>, field: Vec<String>, ours: Json, theirs: Json },
    /// One item of a list, such as a dialogue's line, which stands at `index`. Null stands for an item that was deleted;
    /// the list then holds the other side's.
    Item { node: Option<String>, field: Vec<String>, index: usize, ours: Json, theirs: Json },
    /// The items of a list were reordered in both. `theirs` has them in their order.
    Items { node: Option<String>, field: Vec<String>, theirs: Vec<Json> },
    /// The branch is kept. Before it goes, `moves` take out the nodes that the deleting side has elsewhere.
    Deleted { node: String, by: Side, moves: Vec<Move> },
    /// `moves` put it where they have it. `wrappers` were put round it, and go if they are left empty.
    Place {
        node: String,
        moves: Vec<Move>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        wrappers: Vec<String>,
    },
    /// `moves` put its children in their order.
    Order { node: String, moves: Vec<Move> },
}

/// `["params", "speed"]` as `parameter "speed"`.
pub fn field_words(field: &[String]) -> String {
    match Vec::from_iter(field.iter().map(String::as_str))[..] {
        ["params", name] => format!("parameter \"{name}\""),
        ["args", name] => format!("argument \"{name}\""),
        ["blackboard", name] => format!("blackboard key \"{name}\""),
        ["args" | "blackboard", _, part] => format!("the {part} of {}", field_words(&field[..2])),
        ["params" | "args", _, .., part] | ["blackboard", _, _, .., part] => {
            format!("\"{part}\" in {}", field_words(&field[..field.len() - 1]))
        }
        ["overrides", id] => format!("the override of [{id}]"),
        ["overrides", _, _, ..] => {
            format!("{} in {}", field_words(&field[2..]), field_words(&field[..2]))
        }
        ["layout", "comments", ..] => "a comment".to_owned(),
        _ => field.join(" "),
    }
}

pub fn value_words(value: &Json) -> String {
    match value["expr"].as_str() {
        Some(lua) if value["live"] == true => format!("ƒ {lua} (live)"),
        Some(lua) => format!("ƒ {lua}"),
        None if value.is_null() => "nothing".to_owned(),
        None if *value == Conflict::removal() => "removed".to_owned(),
        None => value.to_string(),
    }
}

/// A line as its words, and any other item as its data.
fn item_words(item: &Json) -> String {
    match (item["who"].as_str(), item.get("text")) {
        (Some(who), Some(text)) => format!("{text} (said by {who})"),
        (None, Some(text)) => text.to_string(),
        _ if item.is_null() => "deleted".to_owned(),
        _ => value_words(item),
    }
}

/// What settling a conflict does to one field.
pub(super) struct FieldChange {
    /// With none, it is a field of the tree itself.
    pub node: Option<String>,
    pub field: Vec<String>,
    pub new_value: Box<dyn FnOnce(&Json) -> Json>,
}

impl Conflict {
    /// Stands for the null by which a variant removes a field, since null itself stands for a field that is not set.
    pub fn removal() -> Json {
        serde_json::json!({ "$removed": true })
    }

    /// None if it is not about a field, or if the file already holds what `side` has.
    pub(super) fn field_change(self, side: Side) -> Option<FieldChange> {
        let change = |node, field, new_value| Some(FieldChange { node, field, new_value });
        match (self, side) {
            (Self::Field { node, field, theirs, .. }, Side::Theirs) => {
                change(node, field, Box::new(|_| theirs))
            }
            (Self::Item { node, field, index, ours, theirs }, side) => {
                let held = if ours.is_null() { theirs.clone() } else { ours.clone() };
                let wanted = if side == Side::Ours { ours } else { theirs };
                if held == wanted {
                    return None;
                }
                change(node, field, Box::new(move |list| with_item(list, index, &held, &wanted)))
            }
            (Self::Items { node, field, theirs }, Side::Theirs) => {
                change(node, field, Box::new(move |list| in_order(list, &theirs)))
            }
            _ => None,
        }
    }

    pub fn node(&self) -> Option<&str> {
        match self {
            Self::Field { node, .. } | Self::Item { node, .. } | Self::Items { node, .. } => {
                node.as_deref()
            }
            Self::Deleted { node, .. } | Self::Place { node, .. } | Self::Order { node, .. } => {
                Some(node)
            }
        }
    }

    /// It does not name its own node.
    pub fn words(&self, tree: &Tree) -> String {
        let mention =
            |id: &str| tree.node(id).map_or("a node that is gone".to_owned(), Node::mention);
        match self {
            Self::Field { field, ours, theirs, .. } => {
                format!(
                    "{} is {} in ours, and {} in theirs",
                    field_words(field),
                    value_words(ours),
                    value_words(theirs)
                )
            }
            Self::Item { field, index, ours, theirs, .. } => format!(
                "item {} of {} is {} in ours, and {} in theirs",
                index + 1,
                field_words(field),
                item_words(ours),
                item_words(theirs)
            ),
            Self::Items { field, theirs, .. } => {
                let order = Vec::from_iter(theirs.iter().take(12).map(item_words)).join(", then ");
                format!("{} was reordered in both; theirs has {order}", field_words(field))
            }
            Self::Deleted { by: Side::Ours, .. } => {
                "this branch was deleted in ours, and changed in theirs".to_owned()
            }
            Self::Deleted { .. } => {
                "this branch was changed in ours, and deleted in theirs".to_owned()
            }
            Self::Place { node, moves, .. } => {
                match moves.iter().find(|step| step.id == *node).map(|step| &step.to) {
                    Some(Parent::Under(parent)) => {
                        format!("in theirs it stands under {}", mention(parent))
                    }
                    Some(Parent::Root) => "in theirs it is the root".to_owned(),
                    _ => "in theirs it is a draft".to_owned(),
                }
            }
            Self::Order { moves, .. } => {
                let order = Vec::from_iter(moves.iter().take(12).map(|step| mention(&step.id)));
                format!("its children were reordered in both; theirs has {}", order.join(", then "))
            }
        }
    }
}

pub(super) fn with_field<T: Serialize + serde::de::DeserializeOwned>(
    owner: &T,
    field: &[String],
    change: impl FnOnce(&Json) -> Json,
) -> Result<T, EditError> {
    let unfit = || EditError::Unfit(field_words(field));
    let mut data = serde_json::to_value(owner).map_err(|_| unfit())?;
    let (last, above) = field.split_last().ok_or_else(unfit)?;
    let holder = above.iter().try_fold(&mut data, |data, key| {
        Some(data.as_object_mut()?.entry(key).or_insert_with(|| serde_json::json!({})))
    });
    let fields = holder.and_then(Json::as_object_mut).ok_or_else(unfit)?;
    match change(fields.get(last).unwrap_or(&Json::Null)) {
        Json::Null => fields.shift_remove(last),
        value if value == Conflict::removal() => fields.insert(last.clone(), Json::Null),
        value => fields.insert(last.clone(), value),
    };
    json::from_json(data).map_err(|_| unfit())
}

/// What an item is found by after its list has been edited: its id, or else all of it.
fn item_key(item: &Json) -> &Json {
    item.get("id").unwrap_or(item)
}

fn items_of(list: &Json) -> Vec<Json> {
    match list {
        Json::Null => Vec::new(),
        Json::Array(items) => items.clone(),
        one => vec![one.clone()],
    }
}

/// The list with `wanted` in place of `held`, which stood at `index` when it was merged.
fn with_item(list: &Json, index: usize, held: &Json, wanted: &Json) -> Json {
    let mut items = items_of(list);
    let places = (0..items.len()).filter(|&place| item_key(&items[place]) == item_key(held));
    let found = places.min_by_key(|place| place.abs_diff(index));
    if let Some(place) = found {
        items.remove(place);
    }
    if !wanted.is_null() {
        items.insert(found.unwrap_or(index).min(items.len()), wanted.clone());
    }
    items.into()
}

/// The list with its items as `order` has them. One that is not in `order` keeps its place.
fn in_order(list: &Json, order: &[Json]) -> Json {
    let items = items_of(list);
    let mut places = HashMap::<&Json, VecDeque<usize>>::new();
    for (place, item) in items.iter().enumerate() {
        places.entry(item_key(item)).or_default().push_back(place);
    }
    let sources =
        Vec::from_iter(order.iter().filter_map(|item| places.get_mut(item_key(item))?.pop_front()));
    let mut targets = sources.clone();
    targets.sort_unstable();
    let mut sorted = items.clone();
    for (source, target) in sources.into_iter().zip(targets) {
        sorted[target] = items[source].clone();
    }
    sorted.into()
}

impl Tree {
    /// What a conflict says of nodes that have been deleted since is passed over.
    pub(super) fn settle(&mut self, index: usize, side: Side) -> Result<(), EditError> {
        if index >= self.conflicts.len() {
            return Ok(());
        }
        match (self.conflicts.remove(index), side) {
            (Conflict::Deleted { node, by, moves }, side) if side == by => {
                self.make_moves(moves)?;
                self.apply(Edit::Remove { ids: HashSet::from([node]) })
            }
            (Conflict::Order { moves, .. }, Side::Theirs) => self.make_moves(moves),
            (Conflict::Place { moves, wrappers, .. }, side) => {
                if side == Side::Theirs {
                    self.make_moves(moves)?;
                }
                wrappers.into_iter().try_for_each(|id| {
                    let is_empty = self.node(&id).is_some_and(|node| node.children.is_empty());
                    self.apply(Edit::Remove { ids: is_empty.then_some(id).into_iter().collect() })
                })
            }
            (conflict, side) => match conflict.field_change(side) {
                Some(change) => self.change_field(change),
                None => Ok(()),
            },
        }
    }

    fn change_field(&mut self, change: FieldChange) -> Result<(), EditError> {
        const STRUCTURE: [&str; 5] = ["id", "children", "root", "drafts", "conflicts"];
        let FieldChange { node, field, new_value } = change;
        if field.first().is_some_and(|first| STRUCTURE.contains(&first.as_str())) {
            return Err(EditError::Unfit(field_words(&field)));
        }
        let Some(id) = node else {
            *self = with_field(self, &field, new_value)?;
            return Ok(());
        };
        let Some(node) = self.node(&id) else { return Ok(()) };
        self.apply(Edit::Set { node: with_field(node, &field, new_value)?.into() })
    }

    /// All are taken out before any is put back, so that they are not in each other's way.
    fn make_moves(&mut self, mut moves: Vec<Move>) -> Result<(), EditError> {
        moves.retain(|step| self.node(&step.id).is_some());
        let aside = |id: &String| Edit::Move { id: id.clone(), to: Spot::Draft([0, 200]) };
        for step in &moves {
            self.apply(aside(&step.id))?;
        }
        for Move { id, to, before } in moves {
            let to = match to {
                Parent::Root => {
                    if let Some(root) = self.root.clone() {
                        self.apply(aside(&root.id))?;
                    }
                    Spot::Root
                }
                Parent::Drafts => continue,
                Parent::Under(parent) => {
                    let Some(holder) = self.node(&parent).cloned() else { continue };
                    if holder.kind.arity() == super::Arity::One {
                        for child in &holder.children {
                            self.apply(aside(&child.id))?;
                        }
                    }
                    let index =
                        holder.children.iter().position(|child| Some(&child.id) == before.as_ref());
                    Spot::Child { parent, index: index.unwrap_or(usize::MAX) }
                }
            };
            self.apply(Edit::Move { id, to })?;
        }
        Ok(())
    }
}
