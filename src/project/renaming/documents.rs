//! Renames in each kind of file.

use std::collections::BTreeMap;

use super::{Renamer, RenamingPlan, Sort, type_by_name};
use crate::analysis::LuaText;
use crate::project::Content;
use crate::project::language::name_id;
use crate::project::search::SearchHit;
use crate::project::starts;
use crate::scene::{Count, Scene, SceneEdit, Thing};
use crate::tree::{FileId, FileKind, Json, Node, Tree, Type, Value};

impl Renamer<'_> {
    pub(super) fn content(
        &self,
        file: &FileId,
        before: &Content,
        plan: &mut RenamingPlan,
    ) -> Result<Content, String> {
        let (after, whole) = match before {
            Content::Tree(tree) => (Content::Tree(self.tree(file, tree, plan).into()), None),
            Content::Variant(variant) => {
                (Content::Variant(self.variant(file, variant, plan).into()), None)
            }
            Content::Scene(scene) => {
                (Content::Scene(self.scene(file, scene)?.into()), Some("the scene"))
            }
            Content::Script(source) => {
                let lua = match file.kind {
                    FileKind::Playtest => LuaText::Playtest(source),
                    _ => LuaText::Script(source),
                };
                let (renamed, doubts) = self.code(file, lua);
                let lines = Vec::from_iter(renamed.lines());
                let hit = |line: u32| SearchHit {
                    line: Some(line),
                    ..SearchHit::new(file, lines.get(line as usize - 1).unwrap_or(&""))
                };
                plan.changes.extend(
                    source
                        .lines()
                        .zip(&lines)
                        .zip(1..)
                        .filter(|((old, new), _)| old != *new)
                        .map(|(_, line)| hit(line)),
                );
                plan.doubts.extend(doubts.into_iter().map(hit));
                (Content::Script(renamed.into()), None)
            }
            Content::Language(sheet) => {
                let mut sheet = sheet.with_ids_changed(|row| {
                    let is_meant = row.is_name() && self.sort.is_in_the_world();
                    Some(name_id(self.new)).filter(|_| is_meant && row.id == name_id(self.old))
                });
                for row in &mut sheet.rows {
                    let tree = FileId::tree(row.id.split(':').next().unwrap_or_default());
                    let is_yarn = row.id.starts_with("line:");
                    row.change_words(|words| {
                        if is_yarn {
                            self.yarn_template(file, words)
                        } else {
                            self.text(&tree, words)
                        }
                    });
                }
                (Content::Language(sheet.into()), Some("the translations"))
            }
            Content::Start(save) => {
                let renamed = match self.sort {
                    Sort::Argument => before.clone(),
                    Sort::Key | Sort::SharedKey => {
                        starts::rename_key(save, self.sort == Sort::SharedKey, self.old, self.new)
                    }
                    _ => starts::rename_names(save, &|word| self.word(word)),
                };
                (renamed, Some("the saved game"))
            }
            Content::Dialogue(own) => (self.yarn(file, own, plan)?, None),
            Content::Map => (before.clone(), None),
        };
        plan.changes
            .extend(whole.filter(|_| after != *before).map(|words| SearchHit::new(file, words)));
        Ok(after)
    }

    fn keys<T>(&self, map: &mut BTreeMap<String, T>, is_meant: bool) {
        if let Some(value) = is_meant.then(|| map.remove(self.old)).flatten() {
            map.insert(self.new.to_owned(), value);
        }
    }

    fn name(&self, word: &mut String, of: &Type) {
        if let Some(new) = self.word(word).filter(|_| self.sort.is_named_by(of)) {
            *word = new;
        }
    }

    /// Where the type says little, the name of the parameter or the field tells what the data is.
    pub(super) fn data(&self, file: &FileId, name: &str, of: Option<&Type>, data: &mut Json) {
        let of = of
            .filter(|of| !matches!(of, Type::Any | Type::String))
            .cloned()
            .unwrap_or_else(|| type_by_name(name));
        match data {
            Json::String(text) if matches!(of, Type::Text | Type::Lines) => self.text(file, text),
            Json::String(word) => self.name(word, &of),
            Json::Array(items) => {
                let of = if of == Type::Route { Type::Target } else { of };
                for item in items.iter_mut() {
                    self.data(file, name, Some(&of), item);
                }
            }
            Json::Object(fields) => {
                for (name, item) in fields {
                    self.data(
                        file,
                        name,
                        (of == Type::Lines && name == "text").then_some(&Type::Text),
                        item,
                    );
                }
            }
            _ => {}
        }
    }

    fn node(&self, file: &FileId, mut node: Node) -> Node {
        let types = Vec::from_iter(node.params.keys().map(|name| self.types.of_param(&node, name)));
        let params =
            node.params.iter_mut().zip(types).map(|((name, value), of)| (name.as_str(), of, value));
        let args = node
            .args
            .iter_mut()
            .map(|(name, value)| (name.as_str(), self.types.of_argument(&node.tree, name), value));
        for (name, of, value) in params
            .chain(args)
            .chain(node.option.iter_mut().map(|value| ("", Some(&Type::Text), value)))
        {
            if let Value::Plain(data) = value {
                self.data(file, name, of, data);
            }
        }
        if let Some(Value::Plain(list)) = &mut node.each {
            self.data(file, "each", Some(&Type::Target), list);
        }
        self.name(&mut node.item_key, &Type::Key);
        self.keys(&mut node.args, self.scope.contains(&FileId::tree(&node.tree)));
        for lua in node.expressions_mut() {
            *lua = self.code(file, LuaText::Expression(lua)).0;
        }
        node
    }

    pub(super) fn tree(&self, file: &FileId, before: &Tree, plan: &mut RenamingPlan) -> Tree {
        let mut tree = before.clone();
        for (name, declared) in &mut tree.args {
            self.data(file, name, self.types.of_argument(&file.name, name), &mut declared.default);
        }
        for (name, declared) in &mut tree.blackboard {
            self.data(file, name, Some(&declared.of), &mut declared.default);
        }
        self.keys(&mut tree.blackboard, self.sort == Sort::Key);
        self.keys(&mut tree.args, self.scope.contains(file));
        if tree.args != before.args || tree.blackboard != before.blackboard {
            plan.changes.push(SearchHit::new(file, "its declaration"));
        }
        tree.change_nodes(|node| Some(self.node(file, node.clone())).filter(|new| new != node));
        for (old, new) in before.nodes_and_services().zip(tree.nodes_and_services()) {
            let hit = || {
                SearchHit::of_node(
                    file,
                    new,
                    crate::project::words::title(new, self.types.meta(new)),
                )
            };
            let is_text = |value: &Value| value.as_plain().and_then(Json::as_str) == Some(self.old);
            let unknown = new
                .params
                .iter()
                .filter(|(name, _)| self.types.of_param(new, name).is_none_or(Type::is_any));
            if !std::ptr::eq(old, new)
                && (Node { children: new.children.clone(), ..old.clone() }) != *new
            {
                plan.changes.push(hit());
            }
            if unknown.chain(&new.args).any(|(_, value)| is_text(value))
                || new
                    .expressions()
                    .iter()
                    .any(|(_, lua)| !self.code(file, LuaText::Expression(lua)).1.is_empty())
            {
                plan.doubts.push(hit());
            }
        }
        tree
    }

    fn scene(&self, file: &FileId, before: &Scene) -> Result<Scene, String> {
        let mut scene = before.clone();
        let is_meant = |sort: Sort| {
            sort == self.sort || (sort.is_in_the_world() && self.sort.is_in_the_world())
        };
        let things = before
            .handles(&Default::default())
            .into_iter()
            .filter(|handle| handle.part == 0)
            .map(|handle| handle.thing);
        for thing in things
            .chain((0..before.templates.len()).map(Thing::Template))
            .filter(|thing| thing.sort().is_some_and(is_meant))
        {
            if let Some(new) = before.name_of(&thing).and_then(|name| self.word(name)) {
                let renamed =
                    scene.edited(SceneEdit::Rename(thing, new), None, &Default::default());
                scene = renamed.map_err(|cause| format!("In the scene {}, {cause}.", file.name))?.0;
            }
        }
        for item in scene.items.values_mut() {
            self.name(&mut item.kind, &Type::Item);
            self.name(&mut item.dialogue, &Type::Dialogue);
        }
        for thing in scene.things.values_mut() {
            self.name(&mut thing.kind, &Type::Thing);
            self.name(&mut thing.dialogue, &Type::Dialogue);
        }
        for agent in scene.agents.iter_mut().chain(&mut scene.templates) {
            for (name, data) in &mut agent.args {
                self.data(
                    file,
                    name,
                    agent.trees.iter().find_map(|tree| self.types.of_argument(tree, name)),
                    data,
                );
            }
            for (name, data) in &mut agent.bb {
                let declared = agent
                    .trees
                    .iter()
                    .find_map(|tree| self.project.tree(tree)?.blackboard.get(name));
                self.data(file, name, declared.map(|declared| &declared.of), data);
            }
            self.keys(
                &mut agent.args,
                agent.trees.iter().any(|tree| self.scope.contains(&FileId::tree(tree))),
            );
            self.keys(&mut agent.bb, self.sort == Sort::Key);
            self.keys(&mut agent.items, self.sort.is_in_the_world());
            self.keys(&mut agent.relations, self.sort.is_in_the_world());
            self.name(&mut agent.dialogue, &Type::Dialogue);
            for tag in &mut agent.tags {
                self.name(tag, &Type::Agent);
            }
        }
        for event in &mut scene.events {
            self.name(&mut event.event, &Type::Event);
            self.data(file, "", None, &mut event.data);
            self.keys(&mut event.set, self.sort == Sort::SharedKey);
        }
        for lua in scene.expressions_mut() {
            *lua = self.code(file, LuaText::Expression(lua)).0;
        }
        for rule in &mut scene.rules {
            if let Some(quest) = &mut rule.quest {
                self.name(quest, &Type::Quest);
            }
            match &mut rule.no_farming {
                Some(Count::Item(item)) => self.name(item, &Type::Item),
                Some(Count::Key(key)) => self.name(key, &Type::Key),
                None => {}
            }
        }
        for surprise in &mut scene.surprises {
            let owner = if surprise.to.is_empty() { Sort::SharedKey } else { Sort::Key };
            if let Some(event) = &mut surprise.event {
                self.name(event, &Type::Event);
            }
            if let Some(values) = &mut surprise.set {
                self.keys(values, self.sort == owner);
            }
            self.data(file, "", None, &mut surprise.data);
        }
        for quest in scene.quests.values_mut() {
            self.name(&mut quest.kill, &Type::Agent);
        }
        self.keys(&mut scene.shared, self.sort == Sort::SharedKey);
        self.keys(&mut scene.quests, self.sort == Sort::Quest);
        Ok(scene)
    }
}

impl Thing {
    /// None for a waypoint, which nothing outside its scene names.
    pub fn sort(&self) -> Option<Sort> {
        Some(match self {
            Self::Agent(_) | Self::Template(_) => Sort::Agent,
            Self::Place(_) | Self::Zone(_) | Self::Door(_) => Sort::Place,
            Self::Route(_) => Sort::Route,
            Self::Item(_) => Sort::Item,
            Self::Usable(_) => Sort::Thing,
            Self::Waypoint(_) => return None,
        })
    }
}
