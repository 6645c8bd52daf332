//! Events that are listened for and never sent, or sent and never heard, under a name that is nearly another's.

use std::collections::BTreeSet;

use super::Source;
use super::likeness::Reach;
use crate::analysis::Summary;
use crate::analysis::spellings::Role;
use crate::api;
use crate::project::check::index::{Finding, Index, Survey, Usage};
use crate::project::check::{CheckSubject, Part, SurveySubject};
use crate::project::mentions::{Deed, NameSort, deeds_of_param};
use crate::scene::Scene;
use crate::tree::{FileId, FileKind, Node, Problem, Type, Value};

pub fn survey(
    subject: &SurveySubject,
    file: &FileId,
    part: Part,
    sources: &[Source],
    survey: &mut Survey,
) {
    let mut values = Summary::default();
    match part {
        Part::Scene(scene) => add_scene(scene, &mut values, survey),
        Part::Tree(tree) => {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                values.add_data(&declared.default);
            }
            for node in tree.live_nodes() {
                add_node(subject, file, node, &mut values, survey);
            }
        }
        Part::Script(..) => {}
    }
    for source in sources {
        let spellings = &source.facts.spellings;
        survey.add_all(Usage::EventValue, &spellings.loose_texts);
        for (role, usage) in [(&Role::Sent, Usage::EventSent), (&Role::Heard, Usage::EventHeard)] {
            for one in spellings.with_role(role) {
                match file.kind {
                    FileKind::Scene => survey.add(usage, &one.name),
                    _ => survey.add_at(usage, &one.name, source.warning(one, String::new())),
                }
            }
        }
    }
    survey.add_texts(Usage::EventValue, values);
}

/// A scene may rightly send what only some of its trees, or none yet, listen for. So it gives no place to warn at.
fn add_scene(scene: &Scene, values: &mut Summary, survey: &mut Survey) {
    let surprises = scene.surprises.iter().flat_map(|surprise| &surprise.event);
    survey
        .add_all(Usage::EventSent, scene.events.iter().map(|event| &event.event).chain(surprises));
    let given = scene.all_agents().flat_map(|agent| agent.args.values().chain(agent.bb.values()));
    for data in given.chain(scene.shared_values().map(|(_, data)| data)) {
        values.add_data(data);
    }
}

fn add_node(
    subject: &SurveySubject,
    file: &FileId,
    node: &Node,
    values: &mut Summary,
    survey: &mut Survey,
) {
    let meta = subject.infos.get(&node.script).map(|info| &info.meta);
    let is_event = |name: &str| {
        meta.and_then(|meta| meta.param(name)).is_some_and(|param| param.of == Type::Event)
    };
    let others = node.params.iter().filter(|(name, _)| !is_event(name)).chain(&node.args);
    for data in others.filter_map(|(_, value)| value.as_plain()) {
        values.add_data(data);
    }
    let Some((meta, facts)) = meta.zip(subject.facts.get(&node.script)) else { return };
    for param in meta.params().iter().filter(|param| param.of == Type::Event) {
        let given = node.params.get(&param.name).map_or(Some(&param.default), Value::as_plain);
        let Some(event) = given.and_then(|given| given.as_str()) else { continue };
        let place = Problem::warning(file, "").at_node(node);
        if deeds_of_param(node, meta, facts, param).contains(&(NameSort::Event, Deed::Sends)) {
            survey.add_at(Usage::EventSent, event, place);
        } else {
            survey.add_at(Usage::EventHeard, event, place);
            survey.add(Usage::EventOfNode, event);
        }
    }
}

/// Whether a scene or a script sends it, a node names it, or the world raises it.
pub fn is_named(index: &Index, event: &str) -> bool {
    index.has(Usage::EventSent, event)
        || index.has(Usage::EventOfNode, event)
        || api::event(event).is_some()
}

/// Returns the events that are [named](is_named).
pub fn judge(subject: &CheckSubject, findings: &mut Vec<Finding>) -> Vec<String> {
    let CheckSubject { index, likeness, .. } = subject;
    let worlds = BTreeSet::from_iter(api::events().iter().map(|event| event.name));
    // The world's events are for listening; a designer's own may well be named like one.
    let sides = [
        (Usage::EventHeard, Usage::EventSent, "sends", Reach::Far),
        (Usage::EventSent, Usage::EventHeard, "listens for", Reach::Near),
    ];
    for (own, other, verb, reach) in sides {
        index.find(own, findings, |event| {
            if worlds.contains(event)
                || index.has(other, event)
                || index.has(Usage::EventValue, event)
            {
                return None;
            }
            let hint = likeness.hint(event, index.names(other), Reach::Near);
            let hint = hint.or_else(|| likeness.hint(event, worlds.iter().copied(), reach))?;
            Some(format!("nothing here {verb} the event \"{event}\"{hint}"))
        });
    }
    let named = index.names(Usage::EventSent).chain(index.names(Usage::EventOfNode)).chain(worlds);
    BTreeSet::from_iter(named)
        .into_iter()
        .filter(|event| !event.is_empty())
        .map(str::to_owned)
        .collect()
}
