//! Checks one version of a project after another, and each time looks again only at what the changes touch.
//!
//! Each file is *surveyed* for the names that it uses, which go into the [`Index`], and is *checked* for its own
//! problems. Both are done again if it has changed, if something that it uses has, or if it has gained or lost a user.
//! Slips in names are then found in the index alone. Once a file comes or goes, all is done anew.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::graph::Graph;
use super::index::{Difference, Finding, Index, Survey, Usage};
use super::names::Likeness;
use super::scenes::{StagedScene, TreeOutline};
use super::{
    CheckSubject, Checked, blackboard, days, dialogue, flow, journals, names, nodes, scenes,
    scripts, states, story, variants,
};
use crate::Bundle;
use crate::analysis::{Facts, LuaText};
use crate::project::arguments::Types;
use crate::project::language::Text;
use crate::project::{Content, Project, same, title_of_outline};
use crate::runtime::probe::probe;
use crate::runtime::tooling::{Compilations, file_fault};
use crate::runtime::verify::{Verifier, reachable};
use crate::tree::json::line_of;
use crate::tree::{FileId, FileKind, Hints, Problem};

#[derive(Default)]
pub struct Review {
    /// The version that was last checked.
    project: Option<Arc<Project>>,
    /// Every readable tree, whole, with the outlines of conversations; and every readable script.
    bundle: Bundle,
    /// Of the project's own scripts, and of the built-in ones that it uses.
    facts: BTreeMap<String, Arc<Facts>>,
    graph: Graph,
    index: Index,
    outlines: BTreeMap<String, TreeOutline>,
    scenes: BTreeMap<String, StagedScene>,
    /// For each tree, the scenes that run it.
    scenes_by_tree: BTreeMap<String, BTreeSet<String>>,
    /// Each tree's texts, in a project that has translations.
    texts: BTreeMap<String, Vec<Text>>,
    /// By the file whose check has found them. None is empty.
    problems: BTreeMap<FileId, Vec<Problem>>,
    findings: Vec<Finding>,
    of_paths: Vec<Problem>,
    of_languages: Vec<Problem>,
    of_dialogue: Vec<Problem>,
    /// Without its problems.
    checked: Checked,
}

fn is_built_in(project: &Project, file: &FileId) -> bool {
    project.files.get(file).is_some_and(|file| file.path.is_none())
}

impl Review {
    /// Runs the top levels of scripts, so call it under [`supervise`](crate::project::supervise).
    pub fn check(&mut self, project: &Arc<Project>) -> Checked {
        let changed = self.changed_files(project).unwrap_or_else(|| {
            *self = Self { of_paths: project.unportable_names(), ..Self::default() };
            project.files.keys().cloned().chain(project.all_outlines()).collect()
        });
        let result = self.update(project, &changed);
        self.project = result.is_ok().then(|| project.clone());
        let problems = result.unwrap_or_else(|error| {
            vec![Problem::error(&FileId::script("*"), format!("Lua could not start: {error}"))]
        });
        let (problems, inherited) = finished(project, problems);
        Checked { problems, inherited, ..self.checked.clone() }
    }

    /// None if all is to be done anew.
    fn changed_files(&self, project: &Project) -> Option<BTreeSet<FileId>> {
        let before =
            self.project.as_ref().filter(|before| before.files.len() == project.files.len())?;
        let mut changed = BTreeSet::new();
        for ((id, old), (new_id, new)) in before.files.iter().zip(&project.files) {
            if (id, &old.path, old.content.is_ok()) != (new_id, &new.path, new.content.is_ok())
                || (id.kind == FileKind::Map && old != new)
            {
                return None;
            }
            // A scene's problems have their lines from its text.
            if old.content != new.content
                || (id.kind == FileKind::Scene && !same(&old.text, &new.text))
            {
                changed.insert(id.clone());
            }
        }
        for (name, _) in project.variants.iter() {
            if !Arc::ptr_eq(before.tree(name)?, project.tree(name)?) {
                changed.insert(FileId::tree(name));
            }
        }
        if before.variants.iter().any(|(name, _)| project.variants.get(name).is_none()) {
            return None;
        }
        if !Arc::ptr_eq(&self.checked.dialogue, project.dialogue()) {
            if !project.all_outlines().eq(before.all_outlines()) {
                return None;
            }
            changed.extend(project.all_outlines());
        }
        Some(changed)
    }

    /// Returns every problem, in no order.
    fn update(
        &mut self,
        project: &Project,
        changed: &BTreeSet<FileId>,
    ) -> Result<Vec<Problem>, crate::Error> {
        self.checked.dialogue = project.dialogue().clone();
        let own = changed.iter().filter(|file| !is_built_in(project, file));
        let relinked = self.graph.update(project, own.cloned());
        let affected = BTreeSet::from_iter(self.graph.with_users(changed).cloned());
        let mut stale = affected.clone();
        stale.extend(self.graph.with_uses(&relinked).cloned());
        self.take_up_files(project, changed, &affected, &stale)?;

        let difference = self.survey(project, changed, &stale);
        self.add_dependants(project, &difference, &mut stale);
        self.stage_scenes(project, changed, &affected, &mut stale);

        let trees = stale.iter().filter(|file| file.kind == FileKind::Tree).map(|file| &*file.name);
        let staged = self.scenes.values().filter(|scene| scene.problems.is_none());
        let of_scenes = Vec::from_iter(staged.flat_map(|scene| scene.trees.iter().cloned()));
        let trees = trees.chain(of_scenes.iter().map(String::as_str));
        let types = Types::of(&self.checked.scripts, reachable(&self.bundle, trees));
        let subject = CheckSubject {
            project,
            bundle: &self.bundle,
            infos: &self.checked.scripts,
            facts: &self.facts,
            graph: &self.graph,
            index: &self.index,
            types,
            hints: Hints::default(),
            likeness: Likeness::default(),
        };
        for scene in self.scenes.values_mut() {
            scene.check(&subject);
        }
        let verifier = Verifier::new(subject.bundle, &Compilations::of_tools())?;
        for file in &stale {
            let problems =
                check_file(&subject, &verifier, &self.scenes, &self.scenes_by_tree, file);
            match problems.is_empty() {
                true => self.problems.remove(file),
                false => self.problems.insert(file.clone(), problems),
            };
        }

        let mut names = None;
        let only_trees = changed
            .iter()
            .all(|file| file.kind == FileKind::Tree && title_of_outline(file).is_none());
        if difference.has_other_names || !only_trees {
            self.findings.clear();
            names = Some((
                blackboard::judge(&self.index, &mut self.findings),
                story::judge(&subject, &mut self.findings),
                names::judge_events(&subject, &mut self.findings),
            ));
        }
        if !only_trees {
            self.of_dialogue = dialogue::check(&subject);
        }
        if project.names(FileKind::Language).next().is_some() {
            let mut has_other_texts = !only_trees;
            for file in &affected {
                let Some(tree) = project.tree_in(file) else { continue };
                let texts = project.texts_of_tree(subject.infos, &file.name, tree);
                has_other_texts |= self.texts.get(&file.name) != Some(&texts);
                self.texts.insert(file.name.clone(), texts);
            }
            let scripts =
                |(usage, _): &(Usage, _)| matches!(usage, Usage::NodeScript | Usage::Argument);
            if has_other_texts || difference.come_or_gone.iter().any(scripts) {
                self.of_languages = project.language_problems(subject.infos);
            }
        }

        let mut problems = Vec::from_iter(
            project.files.values().filter_map(|file| file.content.as_ref().err().cloned()),
        );
        variants::check(project, &mut problems);
        journals::check(&subject, &mut problems);
        let of_scenes = self.scenes.values().flat_map(|scene| &scene.problems);
        let lists = [&self.of_paths, &self.of_languages, &self.of_dialogue].into_iter();
        problems.extend(lists.chain(of_scenes).chain(self.problems.values()).flatten().cloned());
        problems.extend(self.findings.iter().flat_map(|finding| self.index.problems(finding)));
        drop(subject);
        if let Some((keys, story, events)) = names {
            self.checked.keys = keys.into();
            self.checked.story = story.into();
            self.checked.events = events.into();
        }
        Ok(problems)
    }

    /// Brings the bundle, and what is known of each script, up to date.
    fn take_up_files(
        &mut self,
        project: &Project,
        changed: &BTreeSet<FileId>,
        affected: &BTreeSet<FileId>,
        stale: &BTreeSet<FileId>,
    ) -> Result<(), crate::Error> {
        let source =
            |file: &FileId| project.script(&file.name).filter(|_| file.kind == FileKind::Script);
        for file in changed {
            if let Some(tree) = project.tree_in(file) {
                self.bundle.trees.insert(file.name.clone(), tree.clone());
            } else if let Some(source) = source(file) {
                self.bundle.scripts.insert(file.name.clone(), source.clone());
            }
        }

        let scripts = Vec::from_iter(affected.iter().filter(|file| source(file).is_some()));
        if !scripts.is_empty() {
            let needed = self.graph.with_uses(scripts);
            let sources =
                needed.filter_map(|file| Some((file.name.clone(), source(file)?.clone())));
            let is_affected = |name: &str| affected.contains(&FileId::script(name));
            let mut infos = probe(&sources.collect(), &Compilations::of_tools(), is_affected)?;
            infos.retain(|name, info| {
                is_affected(name) && self.checked.scripts.get(name) != Some(info)
            });
            if !infos.is_empty() {
                Arc::make_mut(&mut self.checked.scripts).extend(infos);
            }
        }

        // Parsing the built-in scripts that nothing uses would take a good part of a check.
        for file in stale {
            let Some(source) = source(file) else { continue };
            match self.graph.with_users([file]).all(|user| is_built_in(project, user)) {
                true => self.facts.remove(&file.name),
                false => self.facts.insert(file.name.clone(), LuaText::Script(source).facts()),
            };
        }
        Ok(())
    }

    fn survey(
        &mut self,
        project: &Project,
        changed: &BTreeSet<FileId>,
        stale: &BTreeSet<FileId>,
    ) -> Difference {
        let mut difference = Difference::default();
        // A scene's names are all in its own file.
        for file in
            stale.iter().filter(|file| file.kind != FileKind::Scene || changed.contains(file))
        {
            let subject =
                super::SurveySubject { project, infos: &self.checked.scripts, facts: &self.facts };
            let mut survey = Survey::default();
            if let Some(part) = subject.part(file) {
                blackboard::survey(&subject, file, part, &mut survey);
                story::survey(&subject, file, part, &mut survey);
                names::survey(&subject, file, part, &mut survey);
                super::survey_structure(&subject, file, part, &mut survey);
            }
            self.index.replace(file, survey, &mut difference);
        }
        difference
    }

    /// Adds the files whose checks look for a name that has come or gone.
    fn add_dependants(
        &self,
        project: &Project,
        difference: &Difference,
        stale: &mut BTreeSet<FileId>,
    ) {
        let has = |usages: &[Usage]| {
            difference.come_or_gone.iter().any(|(usage, _)| usages.contains(usage))
        };
        if has(&[Usage::Defined, Usage::Argument]) {
            stale.extend(project.files.keys().cloned().chain(project.all_outlines()));
        }
        if has(&[Usage::EventSent, Usage::EventOfNode]) {
            stale.extend(self.problems.keys().cloned());
        }
        for (usage, name) in &difference.come_or_gone {
            match usage {
                Usage::Subtree | Usage::AgentsTree => stale.insert(FileId::tree(name)),
                Usage::NodeScript | Usage::Module | Usage::Parameter => {
                    stale.insert(FileId::script(name.lines().next().unwrap_or_default()))
                }
                _ => false,
            };
        }
    }

    /// Stages each scene that has changed, or one of whose trees shows it another outline.
    fn stage_scenes(
        &mut self,
        project: &Project,
        changed: &BTreeSet<FileId>,
        affected: &BTreeSet<FileId>,
        stale: &mut BTreeSet<FileId>,
    ) {
        let mut reshaped = Vec::new();
        for file in affected {
            let Some(outline) = project.tree_in(file).map(|tree| TreeOutline::of(tree)) else {
                continue;
            };
            let is_same =
                self.outlines.get(&file.name) == Some(&outline) && !outline.has_loose_args();
            if !is_same || title_of_outline(file).is_some() {
                reshaped.push(file);
            }
            self.outlines.insert(file.name.clone(), outline);
        }
        let disturbed = BTreeSet::from_iter(self.graph.with_users(reshaped));
        let hints = Hints::default();
        for file in affected.iter().filter(|file| file.kind == FileKind::Scene) {
            let is_tight = self.scenes.get(&file.name).is_some_and(|scene| scene.is_near_limit);
            if !(changed.contains(file) || disturbed.contains(file) || is_tight) {
                continue;
            }
            let Ok(stage) = project.stage_with_hints(&file.name, &hints) else { continue };
            let scene = StagedScene::new(stage, &self.bundle);
            let before = self.scenes.remove(&file.name).map(|old| old.trees).unwrap_or_default();
            for tree in before.symmetric_difference(&scene.trees) {
                let scenes = self.scenes_by_tree.entry(tree.clone()).or_default();
                if !scenes.remove(&file.name) {
                    scenes.insert(file.name.clone());
                }
            }
            if changed.contains(file) {
                stale.extend(before.union(&scene.trees).map(FileId::tree));
            } else {
                stale.extend(before.symmetric_difference(&scene.trees).map(FileId::tree));
            }
            self.scenes.insert(file.name.clone(), scene);
        }
    }
}

/// The problems that show in one file, with what it uses.
fn check_file(
    subject: &CheckSubject,
    verifier: &Verifier,
    staged: &BTreeMap<String, StagedScene>,
    scenes_by_tree: &BTreeMap<String, BTreeSet<String>>,
    file: &FileId,
) -> Vec<Problem> {
    let project = subject.project;
    let name = &file.name;
    let mut found = Vec::new();
    let problems = &mut found;
    if project.files.get(file).is_some_and(|file| file.path.is_some()) {
        problems.extend(project.unbounded_requires(file).into_iter().map(Problem::into_warning));
    }
    match (file.kind, project.content(file)) {
        (FileKind::Tree, _) if let Some(tree) = subject.bundle.trees.get(name) => {
            if title_of_outline(file).is_none() {
                verifier.check_tree(name, |file| project.files.contains_key(file), problems);
                flow::check(subject, name, tree, problems);
                days::check(subject, name, tree, problems);
                states::check(subject, name, tree, problems);
            }
            nodes::check(subject, name, tree, problems);
            dialogue::check_tree(subject, name, tree, problems);
            let running = scenes_by_tree.get(name).into_iter().flatten();
            let running = Vec::from_iter(running.map(|scene| &staged[scene]));
            scenes::check_tree(subject, &running, name, tree, problems);
        }
        (FileKind::Script, _) if let Some(info) = subject.infos.get(name) => {
            Verifier::check_script(
                name,
                info,
                subject.index.has(Usage::NodeScript, name),
                problems,
            );
            scripts::check(subject, name, info, problems);
        }
        (FileKind::Scene, _) if let Some(scene) = staged.get(name) => {
            scenes::check_rules(subject, &scene.stage, problems);
        }
        (FileKind::Playtest, Some(Content::Script(source))) => {
            let fault = file_fault(name, source);
            problems
                .extend(fault.map(|fault| Problem::error(file, fault.message).at_line(fault.line)));
        }
        _ => {}
    }
    names::check(subject, file, problems);
    found
}

/// The problems with their paths and lines, in order; and those that a variant only shares with its base.
fn finished(project: &Project, problems: Vec<Problem>) -> (Vec<Problem>, Vec<Problem>) {
    let mut problems = Vec::from_iter(problems.into_iter().filter_map(dialogue::moved_into_yarn));
    for problem in &mut problems {
        problem.path = project.shown_path(&problem.file);
    }
    problems.extend(project.unfollowed.iter().cloned());
    let mut seen = HashSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    find_lines(project, &mut problems);
    let inherited = variants::take_inherited(project, &mut problems);
    problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    (problems, inherited)
}

/// Gives problems of nodes their lines in the saved file. Each takes a reading of it, so only so many get one.
fn find_lines(project: &Project, problems: &mut [Problem]) {
    const MOST: usize = 50;
    for problem in problems
        .iter_mut()
        .filter(|problem| problem.file.kind == FileKind::Tree && problem.node.is_some())
        .take(MOST)
    {
        let line = || {
            let (id, _) = problem.node.as_ref()?;
            let path = match project.variant(&problem.file.name) {
                Some(variant) => variant.path_to(id)?,
                None => project.tree(&problem.file.name)?.path_to(id)?,
            };
            line_of(
                Some(&*project.files[&problem.file].text).filter(|text| !text.is_empty())?,
                &path,
            )
        };
        problem.line = problem.line.or_else(line);
    }
}
