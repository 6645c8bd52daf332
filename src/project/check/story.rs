//! Slips in the names that a story hangs on: quests and their statuses, items, and shared keys.
//! Each of these is a name that one node gives and another asks for, so a misspelt one raises no error.

use std::collections::{BTreeMap, BTreeSet};

use super::CheckSubject;
use crate::QuestStatus;
use crate::analysis::{Facts, Key, LuaText, Summary};
use crate::api::STATUSES;
use crate::project::mentions::{Deed, NameSort, deeds_of_param, text_of, writes_journal};
use crate::scene::{Count, Scene, kind_in};
use crate::tree::{FileId, FileKind, Meta, Node, Problem, Type, did_you_mean, placeholders};

/// The names that the project gives, for the inspector's lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoryNames {
    pub quests: Vec<String>,
    pub items: Vec<String>,
}

/// Each name with the places that name it. A `Problem` only marks a place, and gets its message at the end.
#[derive(Default)]
struct Mentions(BTreeMap<String, Vec<Problem>>);

impl Mentions {
    /// A name that is not filled in yet is another check's matter.
    fn add(&mut self, name: &str, place: &Problem) {
        if !name.is_empty() {
            self.0.entry(name.to_owned()).or_default().push(place.clone());
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.0.keys()
    }

    /// Warns at each place of each name for which `fault` has words.
    fn warn(&self, problems: &mut Vec<Problem>, fault: impl Fn(&str) -> Option<String>) {
        for (name, places) in &self.0 {
            if let Some(message) = fault(name) {
                problems.extend(
                    places
                        .iter()
                        .map(|place| Problem { message: message.clone(), ..place.clone() }),
                );
            }
        }
    }
}

/// One sort of name: where it is given by a node, where it is asked for, and what else gives it.
#[derive(Default)]
struct Supply {
    given: Mentions,
    wanted: Mentions,
    /// By scenes and by scripts.
    also_given: BTreeSet<String>,
}

impl Supply {
    fn known(&self) -> impl Iterator<Item = &String> + Clone {
        self.given.names().chain(&self.also_given)
    }

    fn is_given(&self, name: &str) -> bool {
        self.given.has(name) || self.also_given.contains(name)
    }
}

#[derive(Default)]
struct Survey {
    /// A quest is given where it is begun.
    quests: Supply,
    ended_quests: Mentions,
    statuses: Mentions,
    items: Supply,
    shared: Supply,
    /// Some script writes a shared key whose name is computed.
    writes_any_shared: bool,
    /// Texts that are handed round as values, and so may reach a node that gives a name.
    values: Summary,
}

pub fn check(subject: &CheckSubject, problems: &mut Vec<Problem>) -> StoryNames {
    let project = subject.project;
    let mut survey = Survey::default();
    for name in project.names(FileKind::Scene) {
        if let Some(scene) = project.scene(name) {
            survey.add_scene(name, scene);
        }
    }
    for (name, facts) in &subject.facts {
        if project.files[&FileId::script(name)].path.is_some() {
            survey.add_script(name, facts);
        }
    }
    for (name, tree) in &subject.bundle.trees {
        for declared in tree.args.values().chain(tree.blackboard.values()) {
            survey.values.add_data(&declared.default);
        }
        for node in tree.live_nodes() {
            survey.add_node(subject, name, node);
        }
    }
    let declared =
        project.dialogue().variables.iter().filter(|(_, variable)| variable.default.is_some());
    survey.shared.also_given.extend(declared.map(|(name, _)| name.clone()));
    // With no scene, the game may well give what nothing here does.
    let has_scene = project.names(FileKind::Scene).next().is_some();
    survey.check_quests(subject, problems);
    survey.check_items(subject, has_scene, problems);
    survey.check_shared(subject, has_scene, problems);
    let sorted = |supply: &Supply| Vec::from_iter(BTreeSet::from_iter(supply.known().cloned()));
    StoryNames { quests: sorted(&survey.quests), items: sorted(&survey.items) }
}

impl Survey {
    fn add_scene(&mut self, name: &str, scene: &Scene) {
        for (name, item) in &scene.items {
            self.items.also_given.extend([name.clone(), kind_in(name, &item.kind).to_owned()]);
        }
        for agent in scene.all_agents() {
            self.items.also_given.extend(agent.items.keys().cloned());
            for data in agent.args.values().chain(agent.bb.values()) {
                self.values.add_data(data);
            }
        }
        for (key, data) in scene.shared_values() {
            self.shared.also_given.insert(key.clone());
            self.values.add_data(data);
        }
        for event in &scene.events {
            self.values.add_data(&event.data);
        }
        let place = Problem::warning(&FileId::scene(name), "");
        for text in scene.expressions() {
            self.add_lua(&LuaText::Expression(text).facts(), &place);
        }
        for rule in &scene.rules {
            if let Some(quest) = &rule.quest {
                self.quests.wanted.add(quest, &place);
            }
            if let Some(Count::Item(item)) = &rule.no_farming {
                self.items.wanted.add(item, &place);
            }
        }
    }

    /// A text that a script does not plainly hand to the API may go anywhere, as one in a table of loot does.
    fn add_script(&mut self, name: &str, facts: &Facts) {
        let named = BTreeSet::from_iter(facts.named("quests").chain(facts.named("items")));
        let spelled = facts.texts.words.iter().chain(&facts.texts.table_keys);
        self.values
            .texts
            .words
            .extend(spelled.filter(|word| !named.contains(word.as_str())).cloned());
        if writes_journal(facts) || facts.calls("add_item") {
            let beginnings = facts.texts.beginnings.iter().filter(|start| !start.is_empty());
            self.values.texts.beginnings.extend(beginnings.cloned());
        }
        self.add_lua(facts, &Problem::warning(&FileId::script(name), ""));
    }

    fn add_lua(&mut self, facts: &Facts, place: &Problem) {
        for quest in facts.named("quests") {
            if writes_journal(facts) {
                self.quests.also_given.insert(quest.to_owned());
            }
            self.quests.wanted.add(quest, place);
        }
        for item in facts.named("items") {
            if facts.calls("add_item") {
                self.items.also_given.insert(item.to_owned());
            }
            self.items.wanted.add(item, place);
        }
        for status in facts.named(STATUSES) {
            self.statuses.add(status, place);
        }
        for write in facts.shared.writes() {
            self.shared.also_given.extend(write.name().map(str::to_owned));
            self.writes_any_shared |= write.key == Key::Anything;
        }
        let mut seen = BTreeSet::new();
        for read in facts.shared.reads() {
            if let Some(key) = read.name().filter(|key| seen.insert(*key)) {
                let line = (place.file.kind == FileKind::Script).then_some(read.line);
                self.shared.wanted.add(key, &place.clone().at_line(line));
            }
        }
    }

    fn add_node(&mut self, subject: &CheckSubject, tree: &str, node: &Node) {
        let place = Problem::warning(&FileId::tree(tree), "").at_node(node);
        for data in node.args.values().filter_map(|value| value.as_plain()) {
            self.values.add_data(data);
        }
        for (_, text) in node.expressions() {
            self.add_lua(&LuaText::Expression(text).facts(), &place);
        }
        for text in
            node.params.values().chain(node.args.values()).filter_map(|value| value.as_expr())
        {
            let facts = LuaText::Expression(text).facts();
            if facts.calls.methods.is_empty() {
                self.values.texts.words.extend(facts.texts.words.iter().cloned());
                let beginnings = facts.texts.beginnings.iter().filter(|start| !start.is_empty());
                self.values.texts.beginnings.extend(beginnings.cloned());
            }
        }
        for text in subject.project.texts_of(subject.infos, tree, node) {
            for key in placeholders(&text.source).filter_map(|path| path.strip_prefix("shared.")) {
                self.shared.wanted.add(key, &place);
            }
        }
        let meta = subject.infos.get(&node.script).map(|info| &info.meta);
        if let Some((meta, facts)) = meta.zip(subject.facts.get(&node.script)) {
            self.add_params(node, meta, facts, &place);
        }
    }

    fn add_params(&mut self, node: &Node, meta: &Meta, facts: &Facts, place: &Problem) {
        for (name, value) in &node.params {
            let of = meta.param(name).map_or(&Type::Any, |param| &param.of);
            if let (Type::Any | Type::Table | Type::String, Some(data)) = (of, value.as_plain()) {
                self.values.add_data(data);
            }
        }
        for param in meta.params() {
            for deed in deeds_of_param(node, meta, facts, param) {
                let Some(name) = text_of(node, param) else {
                    self.writes_any_shared |= deed == (NameSort::SharedKey, Deed::Sets)
                        && node.params.contains_key(&param.name);
                    continue;
                };
                let mentions = match deed {
                    (NameSort::SharedKey, Deed::Sets) => &mut self.shared.given,
                    (NameSort::SharedKey, _) => &mut self.shared.wanted,
                    (NameSort::Quest, Deed::Begins) => &mut self.quests.given,
                    (NameSort::Quest, Deed::Ends) => &mut self.ended_quests,
                    (NameSort::Quest, _) => &mut self.quests.wanted,
                    (NameSort::Item, Deed::Gives) => &mut self.items.given,
                    (NameSort::Item, _) => &mut self.items.wanted,
                    _ => continue,
                };
                mentions.add(name, place);
            }
        }
    }

    fn check_quests(&self, subject: &CheckSubject, problems: &mut Vec<Problem>) {
        let quests = &self.quests;
        let may_begin = |quest: &str| quests.is_given(quest) || self.values.texts.may_hold(quest);
        let never_begun = |quest: &str, is_sure: bool| {
            let hint = (!may_begin(quest)).then(|| subject.hints.near(quest, quests.known()))?;
            (is_sure || !hint.is_empty())
                .then(|| format!("nothing begins the quest \"{quest}\"{hint}"))
        };
        quests.wanted.warn(problems, |quest| never_begun(quest, !self.ended_quests.has(quest)));
        self.ended_quests.warn(problems, |quest| never_begun(quest, false));
        quests.given.warn(problems, |quest| {
            if self.ended_quests.has(quest)
                || quests.wanted.has(quest)
                || quests.also_given.contains(quest)
            {
                return None;
            }
            // Its twin must stand in the same tree, since quests are often numbered.
            let files = BTreeSet::from_iter(quests.given.0[quest].iter().map(|place| &place.file));
            let is_beside =
                |places: &[Problem]| places.iter().any(|place| files.contains(&place.file));
            let twins = self.ended_quests.0.iter().filter(|(_, places)| is_beside(places));
            let hint = subject.hints.near(quest, twins.map(|(name, _)| name));
            (!hint.is_empty()).then(|| format!("nothing ends or tests the quest \"{quest}\"{hint}"))
        });
        let statuses = QuestStatus::ALL.map(QuestStatus::word);
        self.statuses.warn(problems, |status| {
            let hint = Some(did_you_mean(status, statuses)).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| format!("; it is one of {}", statuses.join(", ")));
            (!statuses.contains(&status))
                .then(|| format!("a quest's status is never \"{status}\"{hint}"))
        });
    }

    fn check_items(&self, subject: &CheckSubject, is_sure: bool, problems: &mut Vec<Problem>) {
        let items = &self.items;
        items.wanted.warn(problems, |item| {
            let is_given = items.is_given(item) || self.values.texts.may_hold(item);
            let hint = (!is_given).then(|| subject.hints.near(item, items.known()))?;
            (is_sure || !hint.is_empty())
                .then(|| format!("nothing provides the item \"{item}\"{hint}"))
        });
        items.given.warn(problems, |item| {
            let is_used = items.wanted.has(item) || items.also_given.contains(item);
            let hint = (!is_used)
                .then(|| subject.hints.near(item, items.wanted.names().chain(&items.also_given)))?;
            (!hint.is_empty()).then(|| format!("nothing else names the item \"{item}\"{hint}"))
        });
    }

    fn check_shared(&self, subject: &CheckSubject, is_sure: bool, problems: &mut Vec<Problem>) {
        let shared = &self.shared;
        shared.wanted.warn(problems, |key| {
            let hint = (!shared.is_given(key)).then(|| subject.hints.near(key, shared.known()))?;
            (is_sure && !self.writes_any_shared || !hint.is_empty()).then(|| {
                format!("shared key \"{key}\" is read, but nothing gives it a value{hint}")
            })
        });
        shared.given.warn(problems, |key| {
            let is_used = shared.wanted.has(key) || shared.also_given.contains(key);
            let hint = (!is_used).then(|| subject.hints.near(key, shared.wanted.names()))?;
            (!hint.is_empty())
                .then(|| format!("shared key \"{key}\" is written, but never read{hint}"))
        });
    }
}
