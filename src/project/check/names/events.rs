//! Events that are listened for and never sent, or sent and never heard, under a name that is nearly another's.

use std::collections::BTreeSet;

use super::likeness::{Likeness, Reach};
use super::{CheckSubject, Source};
use crate::analysis::Summary;
use crate::analysis::spellings::Role;
use crate::api;
use crate::project::mentions::{Deed, NameSort, deeds_of_param};
use crate::tree::{FileId, FileKind, Problem, Type, Value};

/// Each event with a place that names it. A `Problem` only marks a place, and gets its message at the end.
type Mentions<'a> = Vec<(&'a str, Problem)>;

#[derive(Default)]
struct Survey<'a> {
    sent: Mentions<'a>,
    heard: Mentions<'a>,
    /// Texts that are handed round as values, and so may be sent or listened for anywhere.
    values: Summary,
}

/// Returns the events that scenes and scripts send, that nodes name, and that the world raises.
pub fn check(
    subject: &CheckSubject,
    sources: &[Source],
    likeness: &Likeness,
    problems: &mut Vec<Problem>,
) -> BTreeSet<String> {
    let mut survey = Survey::default();
    survey.add_scenes(subject);
    survey.add_nodes(subject);
    let mut named = BTreeSet::from_iter(survey.heard.iter().map(|(event, _)| *event));
    for source in sources {
        let spellings = &source.facts.spellings;
        survey.values.texts.words.extend(spellings.loose_texts.iter().cloned());
        for (role, mentions) in [(&Role::Sent, &mut survey.sent), (&Role::Heard, &mut survey.heard)]
        {
            let own = spellings.with_role(role);
            mentions.extend(own.map(|one| (one.name.as_str(), source.warning(one, String::new()))));
        }
    }
    let worlds = BTreeSet::from_iter(api::events().iter().map(|event| event.name));
    let [sent, heard] = [&survey.sent, &survey.heard]
        .map(|mentions| BTreeSet::from_iter(mentions.iter().map(|(event, _)| *event)));
    let sides = [(&survey.heard, &sent, "sends"), (&survey.sent, &heard, "listens for")];
    for (mentions, others, verb) in sides {
        // A scene may rightly send what only some of its trees, or none yet, listen for.
        for (event, place) in mentions.iter().filter(|(_, at)| at.file.kind != FileKind::Scene) {
            if worlds.contains(event) || others.contains(event) || survey.values.texts.spells(event)
            {
                continue;
            }
            // The world's events are for listening; a designer's own may well be named like one.
            let reach = if verb == "sends" { Reach::Far } else { Reach::Near };
            let hint = likeness.hint(event, others.iter().copied(), Reach::Near);
            let hint = hint.or_else(|| likeness.hint(event, worlds.iter().copied(), reach));
            problems.extend(hint.map(|hint| Problem {
                message: format!("nothing here {verb} the event \"{event}\"{hint}"),
                ..place.clone()
            }));
        }
    }
    named.extend(sent.into_iter().chain(worlds));
    named.into_iter().filter(|event| !event.is_empty()).map(str::to_owned).collect()
}

impl<'a> Survey<'a> {
    fn add_scenes(&mut self, subject: &CheckSubject<'a>) {
        let project = subject.project;
        for name in project.names(FileKind::Scene) {
            let Some(scene) = project.scene(name) else { continue };
            let surprises = scene.surprises.iter().flat_map(|surprise| &surprise.event);
            for event in scene.events.iter().map(|event| &event.event).chain(surprises) {
                self.sent.push((event, Problem::warning(&FileId::scene(name), "")));
            }
            let given =
                scene.all_agents().flat_map(|agent| agent.args.values().chain(agent.bb.values()));
            for data in given.chain(scene.shared_values().map(|(_, data)| data)) {
                self.values.add_data(data);
            }
        }
    }

    fn add_nodes(&mut self, subject: &'a CheckSubject) {
        for (name, tree) in &subject.bundle.trees {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                self.values.add_data(&declared.default);
            }
            for node in tree.live_nodes() {
                let meta = subject.infos.get(&node.script).map(|info| &info.meta);
                let is_event = |name: &str| {
                    meta.and_then(|meta| meta.param(name))
                        .is_some_and(|param| param.of == Type::Event)
                };
                let others =
                    node.params.iter().filter(|(name, _)| !is_event(name)).chain(&node.args);
                for data in others.filter_map(|(_, value)| value.as_plain()) {
                    self.values.add_data(data);
                }
                let Some((meta, facts)) = meta.zip(subject.facts.get(&node.script)) else {
                    continue;
                };
                for param in meta.params().iter().filter(|param| param.of == Type::Event) {
                    let given =
                        node.params.get(&param.name).map_or(Some(&param.default), Value::as_plain);
                    let Some(event) = given.and_then(|given| given.as_str()) else { continue };
                    let deeds = deeds_of_param(node, meta, facts, param);
                    let sends = deeds.contains(&(NameSort::Event, Deed::Sends));
                    let mentions = if sends { &mut self.sent } else { &mut self.heard };
                    mentions.push((event, Problem::warning(&FileId::tree(name), "").at_node(node)));
                }
            }
        }
    }
}
