//! Tiled's custom classes. A map holds only a class's name; its members stand in the Tiled project.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::model::Properties;
use crate::project::map::Sources;
use crate::project::xml;
use crate::tree::Json;
use crate::tree::json::{self, Fault};

/// What Tiled's files call the things that a class can be used for.
const USES: [&str; 3] = ["object", "tile", "layer"];

/// For each use and each class's name, the members with their defaults.
#[derive(Default)]
pub struct Classes(HashMap<&'static str, HashMap<String, Properties>>);

/// Whether the file is a Tiled project, or has a name that Tiled gives to exported types.
pub fn defines_classes(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".tiled-project")
        || ["propertytypes.json", "objecttypes.json", "objecttypes.xml"].contains(&name.as_str())
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

impl Classes {
    /// Reads those in the map's folder and above it. The nearest definition of a class holds.
    pub fn read(sources: &mut Sources, map: &Path, warnings: &mut BTreeSet<String>) -> Self {
        let mut classes = Self::default();
        let mut add = |path: &Path, sources: &mut Sources| {
            sources.text(path).and_then(|text| classes.add(&text)).unwrap_or_else(|fault| {
                let cause = fault.in_file(Path::new(path.file_name().unwrap_or_default()));
                warnings.insert(format!("the map does without the classes of {cause}"));
                None
            })
        };
        for path in sources.class_files(map) {
            if let Some(older) = add(&path, sources) {
                add(&path.with_file_name("").join(older), sources);
            }
        }
        classes
    }

    /// Returns the file of object types that a project from before Tiled 1.9 names.
    fn add(&mut self, text: &str) -> Result<Option<PathBuf>, Fault> {
        if text.trim_start().starts_with('<') {
            for class in xml::parse(text)?.all("objecttype") {
                let members = class.all("property").filter_map(|member| {
                    Some((member.get("name")?.to_owned(), member.get("default")?.to_owned()))
                });
                self.define(class.need("name")?, &USES[..2], members.collect());
            }
            return Ok(None);
        }
        let data = json::parse(text)?;
        for class in items(&data).chain(items(&data["propertyTypes"])) {
            let members = items(&class["members"]).chain(items(&class["properties"]));
            let members = members.filter_map(|member| {
                let value = &member["value"];
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                Some((member["name"].as_str()?.to_owned(), text)).filter(|_| !value.is_null())
            });
            let uses = match class.get("type") {
                // An object type has no `type`, and serves objects and tiles.
                None => USES[..2].to_vec(),
                Some(_) => {
                    let is_used = |word: &&str| items(&class["useAs"]).any(|used| used == *word);
                    USES.into_iter().filter(is_used).collect()
                }
            };
            self.define(class["name"].as_str().unwrap_or_default(), &uses, members.collect());
        }
        Ok(data["objectTypesFile"].as_str().filter(|name| !name.is_empty()).map(PathBuf::from))
    }

    fn define(&mut self, name: &str, uses: &[&'static str], members: Properties) {
        for used in uses.iter().filter(|_| !name.is_empty()) {
            let classes = self.0.entry(used).or_default();
            classes.entry(name.to_owned()).or_insert_with(|| members.clone());
        }
    }

    /// `used` is `object`, `tile` or `layer`.
    pub fn member(&self, used: &str, class: &str, name: &str) -> Option<&String> {
        self.0.get(used)?.get(class)?.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &Properties> {
        self.0.values().flat_map(HashMap::values)
    }
}
