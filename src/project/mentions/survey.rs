//! Goes through every file for its names, and works out which quest opens which.

use std::collections::{BTreeMap, BTreeSet};

use super::deeds::{Found, deeds_of_param, in_lua, in_text, text_of};
use super::{Deed, Mentions, Name, NameSort, Usage};
use crate::analysis::LuaText;
use crate::project::search::SearchHit;
use crate::project::words::{test_words, title};
use crate::project::{Checked, Content, Project, outline_name, place_in_yarn};
use crate::scene::{Scene, Thing, kind_in};
use crate::tree::{FileId, FileKind, Kind, Node, Tree, Type};
use crate::yarn;
use crate::yarn::syntax::{Statement, StatementKind};

/// A tree, or a node of Yarn.
#[derive(Default)]
struct Passage {
    found: Found,
    /// Each quest that it begins, with what must have been tested or done before.
    beginnings: Vec<(String, Found)>,
}

fn begun(found: &Found) -> impl Iterator<Item = &String> {
    found.iter().filter(|(.., deed)| *deed == Deed::Begins).map(|(_, quest, _)| quest)
}

struct Survey<'a> {
    project: &'a Project,
    checked: &'a Checked,
    /// The names, kinds and tags of all agents.
    people: BTreeSet<String>,
    mentions: Mentions,
    passages: Vec<Passage>,
}

impl Project {
    pub fn mentions(&self, checked: &Checked) -> Mentions {
        let scenes = self.names(FileKind::Scene).filter_map(|name| Some((name, self.scene(name)?)));
        let scenes = Vec::from_iter(scenes);
        let agents = scenes.iter().flat_map(|(_, scene)| scene.all_agents());
        let people =
            agents.flat_map(|agent| agent.tags.iter().chain([&agent.name])).cloned().collect();
        let mut survey = Survey {
            project: self,
            checked,
            people,
            mentions: Mentions::default(),
            passages: Vec::new(),
        };
        for (name, scene) in scenes {
            survey.add_scene(&FileId::scene(name), scene);
        }
        for (id, _) in self.files.iter().filter(|(_, file)| file.path.is_some()) {
            match self.content(id) {
                _ if let Some(tree) = self.tree_in(id) => survey.add_tree(id, tree),
                Some(Content::Script(source)) if id.kind == FileKind::Script => {
                    survey.add(
                        &in_lua(&LuaText::Script(source).facts()),
                        &SearchHit::new(id, "its Lua"),
                    );
                }
                Some(Content::Dialogue(file)) => survey.add_yarn(id, file),
                _ => {}
            }
        }
        survey.finish()
    }
}

impl Survey<'_> {
    fn add(&mut self, found: &Found, place: &SearchHit) {
        for (sort, name, deed) in found.iter().filter(|(_, name, _)| !name.is_empty()) {
            let name = if *sort == NameSort::Person { crate::nav::kind_of(name) } else { name };
            let uses = self.mentions.names.entry((*sort, name.to_owned())).or_default();
            let usage = Usage { deed: *deed, place: place.clone() };
            if !uses.iter().rev().take_while(|own| own.place == *place).any(|own| *own == usage) {
                uses.push(usage);
            }
        }
    }

    fn add_one(&mut self, sort: NameSort, name: &str, deed: Deed, place: &SearchHit) {
        self.add(&vec![(sort, name.to_owned(), deed)], place);
    }

    fn add_scene(&mut self, id: &FileId, scene: &Scene) {
        let at = |thing: Thing, words: &str| SearchHit {
            node: Some(thing.key()),
            ..SearchHit::new(id, words)
        };
        for (name, item) in &scene.items {
            let place = at(Thing::Item(name.clone()), &format!("{name}, on the ground"));
            self.add_one(NameSort::Item, kind_in(name, &item.kind), Deed::Gives, &place);
        }
        let templates = scene.templates.iter().zip((0..).map(Thing::Template));
        for (agent, thing) in scene.agents.iter().zip((0..).map(Thing::Agent)).chain(templates) {
            let place = at(thing, &agent.name);
            for word in [&agent.name].into_iter().chain(&agent.tags) {
                self.add_one(NameSort::Person, word, Deed::Places, &place);
            }
            for item in agent.items.keys() {
                self.add_one(NameSort::Item, item, Deed::Gives, &place);
            }
            for key in agent.bb.keys() {
                self.add_one(NameSort::Key, key, Deed::Declares, &place);
            }
        }
        for (key, _) in scene.shared_values() {
            self.add_one(
                NameSort::SharedKey,
                key,
                Deed::Declares,
                &SearchHit::new(id, "the scene"),
            );
        }
        let surprises = scene.surprises.iter().flat_map(|surprise| &surprise.event);
        for event in scene.events.iter().map(|event| &event.event).chain(surprises) {
            self.add_one(NameSort::Event, event, Deed::Sends, &SearchHit::new(id, "the scene"));
        }
        for text in scene.expressions() {
            let place = SearchHit::new(id, &test_words(text));
            self.add(&in_lua(&LuaText::Expression(text).facts()), &place);
        }
    }

    /// Apart from its children, and from what its script does whatever node runs it.
    fn in_node(&self, node: &Node) -> Found {
        let mut found = Found::new();
        for (_, text) in node.expressions() {
            found.extend(in_lua(&LuaText::Expression(text).facts()));
        }
        found.extend(node.written_key().map(|key| (NameSort::Key, key.to_owned(), Deed::Sets)));
        for text in self.project.texts_of(&self.checked.scripts, "", node) {
            found.extend(in_text(&text.source));
        }
        let script = self.checked.meta(&node.script).zip(self.project.script(&node.script));
        let Some((meta, source)) = script else { return found };
        let facts = LuaText::Script(source).facts();
        for param in meta.params() {
            let Some(name) = text_of(node, param) else { continue };
            let deeds = deeds_of_param(node, meta, &facts, param);
            found.extend(deeds.into_iter().map(|(sort, deed)| (sort, name.to_owned(), deed)));
            if matches!(param.of, Type::Target | Type::Subject) && self.people.contains(name) {
                found.push((NameSort::Person, name.to_owned(), Deed::Names));
            }
        }
        found
    }

    fn add_tree(&mut self, id: &FileId, tree: &Tree) {
        for (key, _) in tree.blackboard.iter().filter(|(_, own)| !own.default.is_null()) {
            self.add_one(NameSort::Key, key, Deed::Declares, &SearchHit::new(id, "its blackboard"));
        }
        let mut passage = Passage::default();
        if let Some(root) = tree.root.as_deref().filter(|root| !root.disabled) {
            self.add_branch(id, root, &mut Found::new(), &mut passage);
        }
        self.passages.push(passage);
    }

    /// `before` holds what has been tested and done on the way here. What the branch itself does is added to it.
    fn add_branch(&mut self, id: &FileId, node: &Node, before: &mut Found, passage: &mut Passage) {
        for part in node.with_services().filter(|part| !part.disabled) {
            let found = self.in_node(part);
            if self.project.variants.author_of(&id.name, &part.id) == id.name {
                let words = title(part, self.checked.meta(&part.script));
                self.add(&found, &SearchHit::of_node(id, part, words));
            }
            before.extend(found.iter().cloned());
            for quest in begun(&found) {
                // Its later stages are not what opens it.
                if passage.beginnings.iter().all(|(known, _)| known != quest) {
                    passage.beginnings.push((quest.clone(), before.clone()));
                }
            }
            passage.found.extend(found);
        }
        let own = before.len();
        for child in node.enabled_children() {
            if !matches!(node.kind, Kind::Sequence | Kind::States) {
                before.truncate(own);
            }
            self.add_branch(id, child, before, passage);
        }
    }

    fn add_yarn(&mut self, id: &FileId, file: &yarn::File) {
        let mut by_line = BTreeMap::<u32, Found>::new();
        for title in BTreeSet::from_iter(file.nodes.iter().map(|node| &node.title)) {
            let outline = self.project.tree(&outline_name(title).name);
            for node in outline.into_iter().flat_map(|tree| tree.live_nodes()) {
                if let Some((_, line)) = place_in_yarn(&node.id).filter(|(own, _)| *own == id.name)
                {
                    by_line.entry(line).or_default().extend(self.in_node(node));
                }
            }
        }
        for declared in &file.declarations {
            let is_stored = |own: &yarn::Variable| own.default.is_some();
            if self.project.dialogue().variables.get(&declared.variable).is_some_and(is_stored) {
                let own = (NameSort::SharedKey, declared.variable.clone(), Deed::Declares);
                by_line.entry(declared.line).or_default().push(own);
            }
        }
        let rows = Vec::from_iter(file.source.lines());
        for (line, found) in &by_line {
            let words = rows.get(*line as usize - 1).and_then(|row| row.split(" #line:").next());
            let place = SearchHit::new(id, words.unwrap_or_default());
            self.add(found, &SearchHit { line: Some(*line), ..place });
        }
        for node in &file.nodes {
            let place =
                SearchHit { line: Some(node.title_line), ..SearchHit::new(id, &node.title) };
            let speakers =
                file.lines[node.lines.clone()].iter().map(|line| line.speaker.to_lowercase());
            for speaker in BTreeSet::from_iter(speakers) {
                if let Some(person) = self.people.iter().find(|own| own.to_lowercase() == speaker) {
                    self.add_one(NameSort::Person, &person.clone(), Deed::Speaks, &place);
                }
            }
            let on_line = |line: u32| by_line.get(&line).cloned().unwrap_or_default();
            let found =
                by_line.range(node.rows.clone()).flat_map(|(_, found)| found.clone()).collect();
            let mut passage = Passage { found, beginnings: Vec::new() };
            let before = node.when.iter().flat_map(|when| on_line(when.line)).collect();
            note_beginnings(file, &node.body, before, &on_line, &mut passage);
            self.passages.push(passage);
        }
    }

    fn finish(mut self) -> Mentions {
        // A key or an item that comes with the end of a quest stands for that quest.
        let mut rewards = BTreeMap::<Name, BTreeSet<&String>>::new();
        for Passage { found, .. } in &self.passages {
            let ended = found.iter().filter(|(.., deed)| *deed == Deed::Ends);
            let ended = BTreeSet::from_iter(ended.map(|(_, quest, _)| quest));
            for (sort, name, deed) in found.iter().filter(|_| ended.len() == 1) {
                if matches!(deed, Deed::Sets | Deed::Gives | Deed::Sends) {
                    rewards.entry((*sort, name.clone())).or_default().extend(&ended);
                }
            }
        }
        for (quest, before) in self.passages.iter().flat_map(|passage| &passage.beginnings) {
            for (sort, name, deed) in before {
                let is_asked = matches!(deed, Deed::Tests | Deed::Hears | Deed::Takes);
                let first = match sort {
                    NameSort::Quest if *deed != Deed::Begins => Some(name),
                    _ => {
                        let uses = self.mentions.names.get(&(*sort, name.clone()));
                        let makers = uses
                            .into_iter()
                            .flatten()
                            .filter(|usage| usage.deed.writes() && usage.deed != Deed::Declares);
                        let has_one_maker = is_asked && makers.count() == 1;
                        let quests = rewards.get(&(*sort, name.clone())).filter(|_| has_one_maker);
                        quests.and_then(|quests| quests.first().copied())
                    }
                };
                let first = first.filter(|first| *first != quest);
                self.mentions.openings.extend(first.map(|first| (first.clone(), quest.clone())));
            }
        }
        for uses in self.mentions.names.values_mut() {
            uses.sort_by_key(|usage| usage.deed);
        }
        self.mentions
    }
}

fn note_beginnings(
    file: &yarn::File,
    body: &[Statement],
    mut before: Found,
    on_line: &dyn Fn(u32) -> Found,
    passage: &mut Passage,
) {
    for statement in body {
        let branches = match &statement.kind {
            StatementKind::Options { options: branches, .. }
            | StatementKind::LineGroup(branches) => Vec::from_iter(
                branches.iter().map(|one| (Some(file.lines[one.line].number), &one.body)),
            ),
            StatementKind::If(clauses) => Vec::from_iter(
                clauses.iter().map(|one| (one.condition.as_ref().map(|test| test.line), &one.body)),
            ),
            _ => {
                let found = on_line(statement.line);
                passage
                    .beginnings
                    .extend(begun(&found).map(|quest| (quest.clone(), before.clone())));
                before.extend(found);
                continue;
            }
        };
        for (line, body) in branches {
            let before = [before.clone(), line.map(on_line).unwrap_or_default()].concat();
            note_beginnings(file, body, before, on_line, passage);
        }
    }
}
