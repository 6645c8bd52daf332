//! A check that follows edits must find just what a fresh one finds.

use std::sync::Arc;

use fastrand::Rng;
use pleach::project::{Content, Project, Review, check};
use pleach::tree::{FileId, FileKind};

use crate::support::*;

/// The file with one word replaced by another of the project's, or with one line gone. None if it no longer reads.
fn edited(project: &Project, file: &FileId, words: &[&str], random: &mut Rng) -> Option<Content> {
    let mut text = project.content(file)?.to_text();
    let is_line = random.u8(..4) == 0;
    let pieces = if is_line { text.lines().collect() } else { words_in(&text) };
    let piece = random.choice(pieces)?;
    let start = piece.as_ptr().addr() - text.as_ptr().addr();
    text.replace_range(
        start..start + piece.len(),
        if is_line { "" } else { random.choice(words)? },
    );
    Content::parse(file, &Arc::from(text)).ok()
}

fn words_in(text: &str) -> Vec<&str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric() && !"_/".contains(letter));
    pieces.filter(|piece| !piece.is_empty()).collect()
}

#[test]
fn a_review_agrees_with_a_fresh_check_after_random_edits() {
    let whole = Project::open(repository()).unwrap();
    let mut different = 0;
    for (seed, scene) in sample_scenes(&whole).into_iter().enumerate() {
        let original = whole.narrowed_to(&whole.uses([FileId::scene(scene)]));
        let own = original.files.iter().filter(|(_, file)| file.path.is_some());
        let own = own.filter(|(id, _)| {
            matches!(id.kind, FileKind::Tree | FileKind::Script | FileKind::Scene)
                || (id.kind == FileKind::Dialogue && scene == "hamlet")
        });
        let own = Vec::from_iter(own.filter(|(id, _)| !id.name.starts_with("std/")));
        let mut words = Vec::from_iter(own.iter().flat_map(|(_, file)| words_in(&file.text)));
        words.sort_unstable();
        words.dedup();

        let mut random = Rng::with_seed(seed as u64);
        let mut project = original.clone();
        let mut review = Review::default();
        let mut last = review.check(&Arc::new(project.clone()));
        for step in 0..cases() {
            let (file, _) = random.choice(&own).unwrap();
            let content = match random.u8(..4) {
                0 => original.content(file).cloned(),
                _ => (0..20).find_map(|_| edited(&project, file, &words, &mut random)),
            };
            project.set_all(content.map(|content| ((*file).clone(), content)));
            let found = review.check(&Arc::new(project.clone()));
            let fresh = check(&project);
            assert_eq!(found.problems, fresh.problems, "{scene}, step {step}, {file:?}");
            assert!(found == fresh, "{scene}, step {step}, {file:?}");
            different += usize::from(found.problems != last.problems);
            last = found;
        }
    }
    assert!(different > 50, "only {different} edits changed the problems");
}

fn cases() -> usize {
    std::env::var("PLEACH_EDITS").map_or(20, |count| count.parse().unwrap())
}
