//! Slips in the names that a story hangs on: quests and their statuses, items, and shared keys.
//! Each of these is a name that one node gives and another asks for, so a misspelt one raises no error.

use std::collections::BTreeSet;

use super::index::StorySort::{self, Item, Quest, SharedKey};
use super::index::Usage::{self, AlsoGiven, Given, Wanted};
use super::index::{Finding, Index, Survey};
use super::{CheckSubject, Part, SurveySubject};
use crate::QuestStatus;
use crate::analysis::{Facts, Key, LuaText, Summary};
use crate::api::STATUSES;
use crate::project::mentions::{Deed, NameSort, deeds_of_param, text_of, writes_journal};
use crate::scene::{Count, Scene, kind_in};
use crate::tree::{FileId, FileKind, Hints, Meta, Node, Problem, Type, did_you_mean, placeholders};

/// The names that the project gives, for the inspector's lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoryNames {
    pub quests: Vec<String>,
    pub items: Vec<String>,
}

struct StorySurvey<'a> {
    names: &'a mut Survey,
    /// Texts that are handed round as values, and so may reach a node that gives a name.
    values: Summary,
}

pub fn survey(subject: &SurveySubject, file: &FileId, part: Part, names: &mut Survey) {
    let mut survey = StorySurvey { names, values: Summary::default() };
    match part {
        Part::Scene(scene) => survey.add_scene(&file.name, scene),
        Part::Script(_, facts) if subject.is_own(file) => survey.add_script(&file.name, facts),
        Part::Script(..) => {}
        Part::Tree(tree) => {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                survey.values.add_data(&declared.default);
            }
            for node in tree.live_nodes() {
                survey.add_node(subject, &file.name, node);
            }
        }
    }
    let StorySurvey { names, mut values } = survey;
    names.add_all(Usage::StoryBeginning, std::mem::take(&mut values.texts.beginnings));
    names.add_texts(Usage::StoryValue, values);
}

impl StorySurvey<'_> {
    /// A name that is not filled in yet is another check's matter.
    fn mention(&mut self, usage: Usage, name: &str, place: &Problem) {
        if !name.is_empty() {
            self.names.add_at(usage, name, place.clone());
        }
    }

    fn add_scene(&mut self, name: &str, scene: &Scene) {
        for (name, item) in &scene.items {
            self.names
                .add_all(AlsoGiven(Item), [name.clone(), kind_in(name, &item.kind).to_owned()]);
        }
        for agent in scene.all_agents() {
            self.names.add_all(AlsoGiven(Item), agent.items.keys().cloned());
            for data in agent.args.values().chain(agent.bb.values()) {
                self.values.add_data(data);
            }
        }
        for (key, data) in scene.shared_values() {
            self.names.add(AlsoGiven(SharedKey), key.clone());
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
                self.mention(Wanted(Quest), quest, &place);
            }
            if let Some(Count::Item(item)) = &rule.no_farming {
                self.mention(Wanted(Item), item, &place);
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
                self.names.add(AlsoGiven(Quest), quest.to_owned());
            }
            self.mention(Wanted(Quest), quest, place);
        }
        for item in facts.named("items") {
            if facts.calls("add_item") {
                self.names.add(AlsoGiven(Item), item.to_owned());
            }
            self.mention(Wanted(Item), item, place);
        }
        for status in facts.named(STATUSES) {
            self.mention(Usage::Status, status, place);
        }
        for write in facts.shared.writes() {
            self.names.add_all(AlsoGiven(SharedKey), write.name().map(str::to_owned));
            if write.key == Key::Anything {
                self.names.add(Usage::WritesAnyShared, "");
            }
        }
        let mut seen = BTreeSet::new();
        for read in facts.shared.reads() {
            if let Some(key) = read.name().filter(|key| seen.insert(*key)) {
                let line = (place.file.kind == FileKind::Script).then_some(read.line);
                self.mention(Wanted(SharedKey), key, &place.clone().at_line(line));
            }
        }
    }

    fn add_node(&mut self, subject: &SurveySubject, tree: &str, node: &Node) {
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
                self.mention(Wanted(SharedKey), key, &place);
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
                    if deed == (NameSort::SharedKey, Deed::Sets)
                        && node.params.contains_key(&param.name)
                    {
                        self.names.add(Usage::WritesAnyShared, "");
                    }
                    continue;
                };
                let usage = match deed {
                    (NameSort::SharedKey, Deed::Sets) => Given(SharedKey),
                    (NameSort::SharedKey, _) => Wanted(SharedKey),
                    (NameSort::Quest, Deed::Begins) => Given(Quest),
                    (NameSort::Quest, Deed::Ends) => Usage::QuestEnded,
                    (NameSort::Quest, _) => Wanted(Quest),
                    (NameSort::Item, Deed::Gives) => Given(Item),
                    (NameSort::Item, _) => Wanted(Item),
                    _ => continue,
                };
                self.mention(usage, name, place);
            }
        }
    }
}

pub fn judge(subject: &CheckSubject, findings: &mut Vec<Finding>) -> StoryNames {
    let variables = subject.project.dialogue().variables.iter();
    let declared = variables.filter(|(_, variable)| variable.default.is_some());
    let judge = Judge {
        index: subject.index,
        hints: &subject.hints,
        variables: declared.map(|(name, _)| name.as_str()).collect(),
        is_sure: subject.project.names(FileKind::Scene).next().is_some(),
    };
    judge.quests(findings);
    judge.items(findings);
    judge.shared_keys(findings);
    let sorted =
        |sort| BTreeSet::from_iter(judge.known(sort)).into_iter().map(str::to_owned).collect();
    StoryNames { quests: sorted(Quest), items: sorted(Item) }
}

struct Judge<'a> {
    index: &'a Index,
    hints: &'a Hints,
    /// The shared keys that conversations declare.
    variables: BTreeSet<&'a str>,
    /// With no scene, the game may well give what nothing here does.
    is_sure: bool,
}

impl Judge<'_> {
    fn known(&self, sort: StorySort) -> impl Iterator<Item = &str> {
        let variables = self.variables.iter().copied().take_while(move |_| sort == SharedKey);
        self.index.names(Given(sort)).chain(self.index.names(AlsoGiven(sort))).chain(variables)
    }

    fn is_given_elsewhere(&self, sort: StorySort, name: &str) -> bool {
        self.index.has(AlsoGiven(sort), name)
            || (sort == SharedKey && self.variables.contains(name))
    }

    fn is_given(&self, sort: StorySort, name: &str) -> bool {
        self.index.has(Given(sort), name) || self.is_given_elsewhere(sort, name)
    }

    fn may_be_given(&self, sort: StorySort, name: &str) -> bool {
        self.is_given(sort, name)
            || self.index.has(Usage::StoryValue, name)
            || self.index.names(Usage::StoryBeginning).any(|beginning| name.starts_with(beginning))
    }

    fn is_used(&self, sort: StorySort, name: &str) -> bool {
        self.index.has(Wanted(sort), name) || self.is_given_elsewhere(sort, name)
    }

    fn quests(&self, findings: &mut Vec<Finding>) {
        let Self { index, hints, .. } = self;
        let never_begun = |quest: &str, is_sure: bool| {
            let hint =
                (!self.may_be_given(Quest, quest)).then(|| hints.near(quest, self.known(Quest)))?;
            (is_sure || !hint.is_empty())
                .then(|| format!("nothing begins the quest \"{quest}\"{hint}"))
        };
        index.find(Wanted(Quest), findings, |quest| {
            never_begun(quest, !index.has(Usage::QuestEnded, quest))
        });
        index.find(Usage::QuestEnded, findings, |quest| never_begun(quest, false));
        index.find(Given(Quest), findings, |quest| {
            if index.has(Usage::QuestEnded, quest) || self.is_used(Quest, quest) {
                return None;
            }
            // Its twin must stand in the same tree, since quests are often numbered.
            let files = index.places(Given(Quest), quest).into_iter().map(|place| &place.file);
            let twins = files.flat_map(|file| index.names_in(file, Usage::QuestEnded));
            let hint = hints.near(quest, BTreeSet::from_iter(twins));
            (!hint.is_empty()).then(|| format!("nothing ends or tests the quest \"{quest}\"{hint}"))
        });
        let statuses = QuestStatus::ALL.map(QuestStatus::word);
        index.find(Usage::Status, findings, |status| {
            let hint = Some(did_you_mean(status, statuses)).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| format!("; it is one of {}", statuses.join(", ")));
            (!statuses.contains(&status))
                .then(|| format!("a quest's status is never \"{status}\"{hint}"))
        });
    }

    fn items(&self, findings: &mut Vec<Finding>) {
        let Self { index, hints, .. } = self;
        index.find(Wanted(Item), findings, |item| {
            let hint =
                (!self.may_be_given(Item, item)).then(|| hints.near(item, self.known(Item)))?;
            (self.is_sure || !hint.is_empty())
                .then(|| format!("nothing provides the item \"{item}\"{hint}"))
        });
        index.find(Given(Item), findings, |item| {
            let others = index.names(Wanted(Item)).chain(index.names(AlsoGiven(Item)));
            let hint = (!self.is_used(Item, item)).then(|| hints.near(item, others))?;
            (!hint.is_empty()).then(|| format!("nothing else names the item \"{item}\"{hint}"))
        });
    }

    fn shared_keys(&self, findings: &mut Vec<Finding>) {
        let Self { index, hints, .. } = self;
        let is_sure = self.is_sure && !index.has(Usage::WritesAnyShared, "");
        index.find(Wanted(SharedKey), findings, |key| {
            let hint =
                (!self.is_given(SharedKey, key)).then(|| hints.near(key, self.known(SharedKey)))?;
            (is_sure || !hint.is_empty()).then(|| {
                format!("shared key \"{key}\" is read, but nothing gives it a value{hint}")
            })
        });
        index.find(Given(SharedKey), findings, |key| {
            let read = index.names(Wanted(SharedKey));
            let hint = (!self.is_used(SharedKey, key)).then(|| hints.near(key, read))?;
            (!hint.is_empty())
                .then(|| format!("shared key \"{key}\" is written, but never read{hint}"))
        });
    }
}
