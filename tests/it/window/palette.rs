//! The words by which designers look for a node.

use super::*;
use crate::support::parent;

#[test]
fn the_words_that_designers_type_find_the_right_scripts() {
    let folder = Folder::with_root(parent("sequence", []));
    let mut window = Window::of_size(folder.root(), [1600.0, 1400.0]);
    window.click("The workspace for drawing");
    for (word, titles) in [
        ("hear", &["Listen", "Make a noise", "Wait for an event"][..]),
        ("alert", &["Call for help", "Listen", "Watch for someone", "Meter", "Send an event"]),
        ("strafe", &["Circle"]),
        ("patrol", &["Follow a route", "Walk a pattern", "Wander"]),
        ("cover", &["Find cover"]),
    ] {
        window.find(word);
        let tops = titles.iter().map(|title| window.rect(&format!("Add {title}")).top());
        let highest = tops.fold(f32::INFINITY, f32::min);
        assert_eq!(window.rect(&format!("Add {}", titles[0])).top(), highest, "{word}");
    }
}
