//! Everything that decides a run, and the file that holds it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Decision, Input, checkpoints};
use crate::GameSave;
use crate::project::{Content, Output, OutputFile, Project, ensure_within, read_text};
use crate::scene::{Files, Scene, Shipped};
use crate::tree::json::{self, Fault, Format};
use crate::tree::{FileId, FileKind, Problem, limits};

const FORMAT: Format = Format { name: "pleach-run", version: 3 };

/// An input, given after so many ticks had run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub tick: u64,
    pub input: Input,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// As it was when the run began.
    pub project: Project,
    pub scene: String,
    pub seed: u64,
    /// The saved game from which it begins, if not from the scene's own beginning.
    pub start: Option<Arc<GameSave>>,
    pub ticks: u64,
    /// In order. Some may lie beyond `ticks`.
    pub cues: Arc<Vec<Cue>>,
    /// The draws that do not go as the seed has them.
    pub decisions: Arc<Vec<Decision>>,
    /// What happened in it, if it has been played. Some may lie beyond `ticks`.
    pub checkpoints: Arc<Vec<u32>>,
}

/// Files' texts, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Texts {
    scenes: BTreeMap<String, String>,
    trees: BTreeMap<String, String>,
    scripts: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    languages: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    dialogue: BTreeMap<String, String>,
}

impl Texts {
    pub fn of<'a>(project: &Project, files: impl IntoIterator<Item = &'a FileId>) -> Self {
        let mut texts = Self::default();
        for file in files {
            let (kind, text) = match project.content(file) {
                None => continue,
                _ if let Some(tree) = project.tree_in(file) => {
                    (&mut texts.trees, tree.stripped().to_json().to_string())
                }
                Some(Content::Scene(scene)) => (&mut texts.scenes, scene.write()),
                Some(Content::Script(source)) => (&mut texts.scripts, source.to_string()),
                Some(Content::Language(sheet)) => (&mut texts.languages, sheet.write()),
                Some(Content::Dialogue(own)) => (&mut texts.dialogue, own.source.to_string()),
                _ => continue,
            };
            kind.insert(file.name.clone(), text);
        }
        texts
    }

    /// A variant that was changed is among the texts, written out in full, so no other follows its base here.
    pub fn over(&self, project: Project) -> Result<Project, Problem> {
        let mut files = Vec::new();
        for (kind, texts) in [
            (FileKind::Scene, &self.scenes),
            (FileKind::Tree, &self.trees),
            (FileKind::Dialogue, &self.dialogue),
            (FileKind::Script, &self.scripts),
            (FileKind::Language, &self.languages),
        ] {
            for (name, text) in texts {
                let file = FileId::new(kind, name);
                let content = Content::parse(&file, &text.as_str().into())?;
                files.push((file, content));
            }
        }
        let mut project = project.written_out();
        project.set_all(files);
        Ok(project)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RunFile {
    scene: String,
    seed: u64,
    /// As its own text, since the reader of this file would make an integer of 3.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    ticks: u64,
    inputs: Vec<Cue>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    decisions: Vec<Decision>,
    files: Texts,
    /// Eight hexadecimal digits each. Version 1 has none.
    #[serde(default)]
    checkpoints: String,
}

impl Run {
    pub fn new(project: Project, scene: &str, seed: u64) -> Self {
        Self { project, scene: scene.to_owned(), seed, ..Self::default() }
    }

    /// As [`new`](Self::new), with nobody to play the players but their stand-ins.
    pub fn unattended(project: Project, scene: &str, seed: u64) -> Self {
        let has_player =
            project.scene(scene).is_some_and(|scene| scene.agents.iter().any(|agent| agent.player));
        let cues =
            Vec::from_iter(has_player.then_some(Cue { tick: 0, input: Input::StandIn(true) }));
        Self { cues: cues.into(), ..Self::new(project, scene, seed) }
    }

    /// Stands for the texts of the scene, its trees and its scripts, and for the ground that its map file makes.
    pub fn fingerprint(&self) -> String {
        let mut texts = serde_json::to_value(self.texts()).unwrap_or_default();
        let map = self.project.scene(&self.scene).and_then(|scene| self.project.ground(&scene.map));
        if let Some(Ok((ground, _))) = map {
            texts["ground"] =
                Shipped::write(&Scene::default(), Some(ground), Default::default()).into();
        }
        if let Some(start) = &self.start {
            texts["start"] = start.to_data();
        }
        format!("{:013x}", crate::chance::derive_seed(0, &texts.to_string()))
    }

    /// The same beginning with these files, and nothing done yet.
    pub fn afresh(&self, project: Project) -> Self {
        Self { start: self.start.clone(), ..Self::new(project, &self.scene, self.seed) }
    }

    /// The same seed and inputs, with these files from the very start.
    pub fn with_files(&self, project: Project) -> Self {
        let cues = self.cues.iter().filter(|cue| !matches!(cue.input, Input::Reload(_)));
        Self {
            project,
            scene: self.scene.clone(),
            start: self.start.clone(),
            cues: Arc::new(cues.cloned().collect()),
            checkpoints: Arc::default(),
            decisions: self.decisions.clone(),
            ..*self
        }
    }

    /// The scene and every tree and script that it uses, as they were when the run began.
    pub fn texts(&self) -> Texts {
        Texts::of(&self.project, &self.project.uses([FileId::scene(&self.scene)]).0)
    }

    /// It replaces no file but another run.
    pub fn save(&self, path: &Path) -> Result<(), String> {
        OutputFile::new(&self.project.root, path, Output::Run)?
            .write(self.to_text(path)?.as_bytes())
    }

    /// The text of its file. It refuses one that could not be read back from `path`.
    pub fn to_text(&self, path: &Path) -> Result<String, String> {
        let Self { scene, seed, ticks, .. } = self.clone();
        let checkpoints = self.checkpoints.iter().take(checkpoints::checkpoint_count(ticks));
        let checkpoints = checkpoints.map(|one| format!("{one:08x}")).collect();
        let file = RunFile {
            scene,
            seed,
            start: self.start.as_ref().map(|start| start.to_json()),
            ticks,
            inputs: self.cues.to_vec(),
            decisions: self.decisions.to_vec(),
            files: self.texts(),
            checkpoints,
        };
        let text = json::write(&FORMAT.wrap(&file));
        ensure_within(path, &text, limits::FILE_BYTES)?;
        Self::read(&text, &self.project).map_err(|fault| {
            format!(
                "{}: was not written, since it could not be read back: {}",
                path.display(),
                fault.message
            )
        })?;
        Ok(text)
    }

    /// Only maps are taken from `project`.
    pub fn open(path: &Path, project: &Project) -> Result<Self, String> {
        let read =
            |text: String| Self::read(&text, project).map_err(|fault| fault.located_in(&text));
        read_text(path, limits::FILE_BYTES).and_then(read).map_err(|fault| fault.in_file(path))
    }

    fn read(text: &str, project: &Project) -> Result<Self, Fault> {
        let data = json::parse(text)?;
        // Version 2 counted every node among what agents do, so that part of its checkpoints cannot be compared.
        let migrate =
            if data["version"] == 2 { checkpoints::movement_only } else { std::convert::identity };
        let RunFile { scene, seed, start, ticks, inputs, decisions, files, checkpoints } =
            FORMAT.open(data)?;
        let checkpoint =
            |at| u32::from_str_radix(checkpoints.get(at..at + 8)?, 16).ok().map(migrate);
        let checkpoints: Option<Vec<_>> =
            (0..checkpoints.len()).step_by(8).map(checkpoint).collect();
        let checkpoints = checkpoints.ok_or_else(|| {
            Fault::new("the checkpoints are damaged").at(vec!["checkpoints".into()])
        })?;
        if let Some(index) = inputs.windows(2).position(|pair| pair[0].tick > pair[1].tick) {
            return Err(Fault::new("the inputs are not in the order of their ticks")
                .at(vec!["inputs".into(), (index + 1).into()]));
        }
        if let Some(index) = decisions.iter().position(|one| !(0.0..1.0).contains(&one.fraction)) {
            return Err(Fault::new("a fraction must be at least 0, and below 1")
                .at(vec!["decisions".into(), index.into()]));
        }
        let start = start.map(|text| GameSave::read(&text)).transpose().map_err(|fault| {
            Fault::new(format!("in its start: {}", fault.message)).at(vec!["start".into()])
        })?;
        let mut project = project.clone();
        project.files.retain(|file, _| file.kind == FileKind::Map);
        let project = files.over(project).map_err(|problem| {
            Fault::new(format!("in its copy of {problem}")).at(vec!["files".into()])
        })?;
        Ok(Self {
            project,
            scene,
            seed,
            start: start.map(Arc::new),
            ticks,
            cues: inputs.into(),
            decisions: decisions.into(),
            checkpoints: checkpoints.into(),
        })
    }
}
