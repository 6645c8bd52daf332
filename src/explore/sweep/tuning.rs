//! What a sweep varies, when it ends a run, and what it measures then.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::setting::Setting;
use crate::project::{Content, Project};
use crate::scene::Scene;
use crate::tree::json::{self, is_default};
use crate::tree::{FileId, Json};

const MOST_COMBINATIONS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    #[serde(skip_serializing_if = "is_default")]
    pub varied: Vec<Varied>,
    /// Lua. With none, a run goes on until its time is up.
    #[serde(skip_serializing_if = "is_default")]
    pub until: String,
    #[serde(skip_serializing_if = "is_default")]
    pub measures: Vec<Measure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    /// It gives a number, or true or false.
    pub lua: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Varied {
    /// `AGENT.FIELD`, `AGENT.bb.KEY`, `AGENT.args.NAME` or `shared.KEY`.
    pub what: String,
    pub values: Vec<Json>,
}

impl Varied {
    /// `values` are parted by commas. Each is JSON, or else a text as it stands.
    pub fn new(what: &str, values: &str) -> Self {
        let value = |text: &str| match json::parse(text) {
            _ if text.parse::<f64>().is_ok_and(f64::is_finite) => {
                json::number(text.parse().unwrap_or_default())
            }
            Ok(value) => value,
            Err(_) => text.into(),
        };
        let values = match json::parse(&format!("[{values}]")) {
            Ok(Json::Array(values)) => values,
            _ => values
                .split(',')
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(value)
                .collect(),
        };
        Self { what: what.to_owned(), values }
    }
}

/// A text without its quotes, and anything else as JSON.
pub fn value_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Tuning {
    /// With the scene's own `until` and measures.
    pub fn of(scene: &Scene, varied: Vec<Varied>) -> Self {
        let measures = scene.measures.clone().into_iter().map(|(name, lua)| Measure { name, lua });
        Self { varied, until: scene.until.clone(), measures: measures.collect() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn combinations(&self) -> usize {
        self.varied.iter().fold(1, |count, varied| count.saturating_mul(varied.values.len()))
    }

    /// One value for each of `varied`. The last changes from each combination to the next.
    pub fn values(&self, mut combination: usize) -> Vec<&Json> {
        let mut values = Vec::new();
        for varied in self.varied.iter().rev() {
            values.push(&varied.values[combination % varied.values.len()]);
            combination /= varied.values.len();
        }
        values.reverse();
        values
    }

    /// `hero.health = 100, shared.rain = true`.
    pub fn words(&self, combination: usize) -> String {
        let pairs = self.varied.iter().zip(self.values(combination));
        let pairs = pairs.map(|(varied, value)| format!("{} = {}", varied.what, value_text(value)));
        Vec::from_iter(pairs).join(", ")
    }

    pub(super) fn verify_size(&self) -> Result<(), String> {
        if let Some(Varied { what, .. }) = self.varied.iter().find(|one| one.values.is_empty()) {
            return Err(format!("cannot vary {what}: it is given no values"));
        }
        match self.combinations() {
            ..=MOST_COMBINATIONS => Ok(()),
            count => Err(format!(
                "the values make {count} combinations, past the limit of {MOST_COMBINATIONS}"
            )),
        }
    }

    /// Tries each value alone, so that a wrong one is named before anything runs.
    pub(super) fn verify(&self, project: &Project, name: &str) -> Result<(), String> {
        self.verify_size()?;
        let stage = project.stage(name).map_err(|problem| problem.to_string())?;
        let Self { until, measures, .. } = self.clone();
        let measures = measures.into_iter().map(|Measure { name, lua }| (name, lua)).collect();
        let scene = Scene { until, measures, ..Scene::clone(&stage.scene) };
        if let Some(fault) = scene.faults_of_measures().into_iter().next() {
            return Err(fault);
        }
        let is_sound = stage.problems.iter().all(|problem| !problem.is_error());
        let mut settings = Vec::new();
        for Varied { what, values } in &self.varied {
            let refusal = |cause: String| format!("cannot vary {what}: {cause}");
            let setting = Setting::named(&scene, what).map_err(refusal)?;
            if settings.contains(&setting) {
                return Err(refusal("it is named twice".to_owned()));
            }
            setting.verify(project, &scene, values).map_err(refusal)?;
            for (index, value) in values.iter().enumerate() {
                if values[..index].contains(value) {
                    return Err(refusal(format!("the value {value} is given twice")));
                }
                let mut changed = scene.clone();
                setting.set(&mut changed, value).map_err(refusal)?;
                let problems = with_scene(project, name, changed).stage(name);
                let problems = problems.map_or_else(|only| vec![only], |stage| stage.problems);
                if let Some(error) = problems.into_iter().find(|one| is_sound && one.is_error()) {
                    return Err(refusal(error.message));
                }
            }
            settings.push(setting);
        }
        Ok(())
    }

    /// The scene with the values of one combination.
    pub fn applied(&self, scene: &Scene, combination: usize) -> Result<Scene, String> {
        let mut scene = scene.clone();
        for (varied, value) in self.varied.iter().zip(self.values(combination)) {
            Setting::named(&scene, &varied.what)?.set(&mut scene, value)?;
        }
        Ok(scene)
    }
}

pub(super) fn with_scene(project: &Project, name: &str, scene: Scene) -> Project {
    let mut project = project.clone();
    project.set(&FileId::scene(name), Content::Scene(Arc::new(scene)));
    project
}
