//! The nodes of one file, and where each leads.

use crate::editor::controls::graph::Graph;
use crate::yarn::syntax::TokenKind;
use crate::yarn::{File, Program, StepKind};

/// Jumps are taken from the text, so that they stay while a node has an error. Topics are the last check's.
pub fn graph_of(file: &File, program: &Program) -> Graph {
    let mut graph = Graph::default();
    let titled = || file.nodes.iter().filter(|node| !node.title.is_empty());
    for node in titled() {
        graph.add_own(&node.title, node.error.is_some());
    }
    let mut targets = file.tokens.iter().filter(|token| token.kind == TokenKind::Target).peekable();
    for node in titled() {
        while let Some(target) = targets.next_if(|target| target.line < node.rows.end) {
            graph.link(&node.title, &file.source[target.span.clone()], false);
        }
    }
    for node in program.nodes.values() {
        for step in &node.steps {
            let StepKind::Options { topics, .. } = &step.kind else { continue };
            for topic in topics.iter().map(|key| &program.nodes[key].title) {
                if graph.is_own(&node.title) || graph.is_own(topic) {
                    graph.link(&node.title, topic, true);
                }
            }
        }
    }
    graph.mark_others_faulty(|title| !program.titles.contains_key(title));
    graph.lay_out();
    graph
}
