//! Values that are not among the choices which an argument, a key or a parameter lists.

use super::{CheckSubject, Source};
use crate::analysis::spellings::Role;
use crate::scene::Scene;
use crate::tree::{Declarations, FileId, Json, Param, Problem, Tree};

pub fn check_tree(name: &str, tree: &Tree, problems: &mut Vec<Problem>) {
    for (word, declarations) in [("blackboard key", &tree.blackboard), ("argument", &tree.args)] {
        for (key, declared) in declarations {
            let param = declared.as_param(key);
            let default =
                param.refusal_by_choices(&param.default).map(|fault| ("the default", fault));
            let choices = param.choices.iter().filter_map(|choice| param.refusal(choice));
            for (what, fault) in default.into_iter().chain(choices.map(|fault| ("a choice", fault)))
            {
                let message = format!("{word} \"{key}\": {what} {fault}");
                problems.push(Problem::error(&FileId::tree(name), message));
            }
        }
    }
}

pub fn check_comparisons(subject: &CheckSubject, sources: &[Source], problems: &mut Vec<Problem>) {
    for source in sources {
        for spelt in &source.facts.spellings.used {
            let Role::ValueOf(table, name) = &spelt.role else { continue };
            let param = compared(subject, source, table, name);
            let fault =
                param.and_then(|param| param.refusal_by_choices(&spelt.name.as_str().into()));
            problems.extend(fault.map(|fault| {
                source.warning(spelt, format!("what {table}.{name} is compared with {fault}"))
            }));
        }
    }
}

/// The declaration of `params.NAME` in a script, or of `args.NAME` in a tree.
fn compared(subject: &CheckSubject, source: &Source, table: &str, name: &str) -> Option<Param> {
    match table {
        "params" => subject.infos.get(source.script()?)?.meta.param(name).cloned(),
        _ => Some(subject.bundle.trees[source.tree()?].args.get(name)?.as_param(name)),
    }
}

pub fn check_scene(subject: &CheckSubject, name: &str, scene: &Scene, problems: &mut Vec<Problem>) {
    let refusal = |declarations: &Declarations, (name, data): (&String, &Json)| {
        let fault = declarations.get(name)?.as_param(name).refusal_by_choices(data)?;
        Some(format!("\"{name}\" {fault}"))
    };

    for agent in scene.all_agents() {
        for tree in agent.trees.iter().filter_map(|tree| subject.bundle.trees.get(tree)) {
            let boards = [
                ("argument", &tree.args, &agent.args),
                ("blackboard key", &tree.blackboard, &agent.bb),
            ];
            for (word, declarations, values) in boards {
                for fault in values.iter().filter_map(|value| refusal(declarations, value)) {
                    let message = format!("agent \"{}\": {word} {fault}", agent.name);
                    problems.push(Problem::error(&FileId::scene(name), message));
                }
            }
        }
    }
}
