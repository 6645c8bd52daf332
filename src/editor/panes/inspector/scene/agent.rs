//! An agent as its scene sets it up.

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::{self, Ui};

use crate::editor::controls::{conversation, values};
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::widgets::{icon_button, section};
use crate::nav::BodySpec;
use crate::scene::{Agent, AgentSpec};
use crate::tree::{Declarations, FileKind, Param, Tree, Type};

/// `whom` are the names and tags in the scene.
pub fn show(ui: &mut Ui, studio: &Studio, agent: &mut Agent, whom: &BTreeSet<String>) {
    form::whole(ui, "Count", "How many copies of it there are", "1", &mut agent.count);
    form::number(ui, "Speed", "Cells a second", BodySpec::default().speed, &mut agent.speed);
    form::flag(
        ui,
        &mut agent.player,
        "You play it",
        "Arrow keys and clicks move it in the preview",
    );

    let trees = || studio.workspace.saved.names(FileKind::Tree).map(str::to_owned).collect();
    if agent.player {
        let help = "The tree that plays it in sweeps and proofs, where nobody is there to";
        form::name(ui, "Stand-in", help, "Pleach's own", &mut agent.stand_in, trees);
    } else {
        conversation::row(ui, studio, &mut agent.dialogue, &agent.name, true);
    }
    section(ui, "Trees");
    agent.trees.retain(|tree| form::kept(ui, tree));
    ui.horizontal(|ui| {
        agent.trees.extend(form::pick(ui, "a tree to add", trees));
        ui.weak("Add a tree");
    });
    let declared = |of: fn(&Tree) -> &Declarations| -> Vec<Param> {
        let trees = agent.trees.iter().filter_map(|name| studio.workspace.tree(name));
        let all: BTreeMap<_, _> = trees.flat_map(|tree| of(tree)).collect();
        all.into_iter().map(|(name, declaration)| declaration.as_param(name)).collect()
    };
    let args = declared(|tree| &tree.args);
    let keys = declared(|tree| &tree.blackboard);
    if !(args.is_empty() && agent.args.is_empty()) {
        section(ui, "Its trees' arguments");
        ui.push_id("args", |ui| values::named(ui, studio, &args, &mut agent.args, None));
    }
    section(ui, "Blackboard at the start");
    ui.push_id("bb", |ui| values::named(ui, studio, &keys, &mut agent.bb, Some("key")));

    section(ui, "Carries at the start");
    ui.push_id("items", |ui| {
        agent.items.retain(|item, count| {
            let mut typed = Some(*count);
            form::whole(ui, item, "With 0, it is taken off the list", "", &mut typed);
            *count = typed.unwrap_or(*count);
            *count > 0
        });
        if let Some(item) = form::adder_from(ui, "item", || studio.names(&Type::Item)) {
            agent.items.entry(item).or_insert(1);
        }
    });
    section(ui, "Tags and relations");
    if let Some(tags) = form::committed(
        ui,
        "Tags",
        "Words that others know it by, with commas between",
        &agent.tags.join(", "),
    ) {
        agent.tags = tags
            .split([',', '，', '、'])
            .map(str::trim)
            .filter(|tag| !tag.is_empty())
            .map(str::to_owned)
            .collect();
    }
    ui.push_id("relations", |ui| {
        agent.relations.retain(|other, word| {
            let mut kept = true;
            form::row(ui, other, "Its word for them, such as enemy", |ui| {
                kept = !icon_button(ui, egui_phosphor::regular::X, &format!("Remove {other}"))
                    .clicked();
                form::listed(ui, "a relation", word, "enemy", || {
                    ["enemy", "friend"].map(str::to_owned).into()
                })
            });
            kept
        });
    });
    ui.horizontal(|ui| {
        if let Some(other) =
            form::pick(ui, "whom it has a relation to", || whom.iter().cloned().collect())
        {
            agent.relations.entry(other).or_insert_with(|| "enemy".to_owned());
        }
        ui.weak("Add a relation");
    });
    ui.add_space(4.0);
    egui::CollapsingHeader::new("Body and senses").show(ui, |ui| body(ui, agent));
}

fn body(ui: &mut Ui, agent: &mut Agent) {
    let usual =
        BodySpec { speed: agent.speed.unwrap_or(BodySpec::default().speed), ..BodySpec::default() };
    form::row(ui, "Colour", "", |ui| {
        let [r, g, b, _] =
            egui::Color32::from_hex(&agent.color).unwrap_or(egui::Color32::GRAY).to_array();
        let mut rgb = [r, g, b];
        if ui.color_edit_button_srgb(&mut rgb).changed() {
            agent.color = format!("#{:02x}{:02x}{:02x}", rgb[0], rgb[1], rgb[2]);
        }
        form::text(ui, &mut agent.color, "any")
    });
    for (label, help, usual, value) in [
        ("Facing", "Degrees from east, turning south", 0.0, &mut agent.facing),
        ("Radius", "Cells, under a half", usual.radius, &mut agent.radius),
        ("Health", "When it is unhurt", AgentSpec::default().health, &mut agent.health),
        ("Sight", "Cells", usual.sight, &mut agent.sight),
        ("View cone", "Degrees", 360.0, &mut agent.fov),
        ("Reaction", "Seconds by which it lags", usual.reaction, &mut agent.reaction),
        ("Aim error", "Degrees to either side", 0.0, &mut agent.aim_error),
        ("Force", "The most that its speed changes in a second", usual.force(), &mut agent.force),
        (
            "Turn rate",
            "Degrees a second",
            usual.turn_rate.to_degrees().round(),
            &mut agent.turn_rate,
        ),
    ] {
        form::number(ui, label, help, usual, value);
    }
    form::whole(ui, "Points", "Action points for each turn", "1", &mut agent.action_points);
    let mut solid = agent.solid.unwrap_or(usual.solid);
    if ui.checkbox(&mut solid, "Solid").on_hover_text("Others must go round it").changed() {
        agent.solid = (solid != usual.solid).then_some(solid);
    }
    form::flag(
        ui,
        &mut agent.crumbs,
        "Leaves crumbs",
        "It leaves a trail before anyone follows it",
    );
}
