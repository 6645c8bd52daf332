//! Checks a project in which a script's top level may never return.

use std::sync::Arc;

use super::{Checked, Review};
use crate::project::{LostJob, Project, supervise};
use crate::tree::{FileId, FileKind, Problem};

/// A script that got stuck costs a thread each time that it is run, so it stands as an unreadable
/// file until it has been changed.
#[derive(Default)]
pub struct Stuck {
    scripts: Vec<(Arc<str>, Problem)>,
    review: Review,
}

/// Each takes seconds to find, so the check gives up after so many.
const MOST_STUCK: usize = 2;

impl Stuck {
    pub fn check_around(&mut self, project: Project) -> Checked {
        let mut project = Arc::new(project);
        self.scripts.retain(|(source, problem)| project.script(&problem.file.name) == Some(source));
        loop {
            for (_, problem) in &self.scripts {
                let project = Arc::make_mut(&mut project);
                if let Some(file) = project.files.get_mut(&problem.file) {
                    file.content = Err(problem.clone());
                    project.dialogue.outdate();
                }
            }
            if self.scripts.len() >= MOST_STUCK {
                let mut problems =
                    Vec::from_iter(self.scripts.iter().map(|(_, problem)| problem.clone()));
                problems.push(Problem::error(
                    &FileId::script("*"),
                    format!("nothing else was checked, since the limit of {MOST_STUCK} stuck scripts was reached"),
                ));
                return Checked { problems, ..Checked::default() };
            }
            let copy = project.clone();
            let mut review = std::mem::take(&mut self.review);
            let lost = match supervise(move || (review.check(&copy), review)) {
                Ok((checked, review)) => {
                    self.review = review;
                    return checked;
                }
                Err(lost) => lost,
            };
            let is_stuck = |name: &&str| lost == LostJob::Stuck(format!("script \"{name}\""));
            let name = project.names(FileKind::Script).find(is_stuck).unwrap_or("*");
            let problem = Problem::error(&FileId::script(name), lost.to_string());
            match project.script(name) {
                Some(source) => self.scripts.push((source.clone(), problem)),
                None => return Checked { problems: vec![problem], ..Checked::default() },
            }
        }
    }
}
