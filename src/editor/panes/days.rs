//! One table of everyone's day in the scene.

use std::collections::BTreeMap;

use eframe::egui::{self, Rangef, Rect, Ui, vec2};

use crate::analysis::rows::{Board, Sum, Term};
use crate::editor::hour_strip::{HourStrip, paint_bar, paint_name, weekday};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{colors, hue_of};
use crate::editor::widgets::{announce, hint};
use crate::project::words::{test_words, value_words};
use crate::scene::Agent;
use crate::tree::{DAY_MINUTES, Json, Kind, Node, Type, Value, WEEKDAYS, limits};
use crate::words::data_words;

const ROW: f32 = 26.0;
const MOST_SUBTREES: usize = 4;

type Arguments = BTreeMap<String, Json>;

#[derive(Default)]
pub struct Days {
    /// The weekday in view, unless that is the run's.
    weekday: Option<u8>,
    /// Each bar says where the agent is, and not what he does.
    shows_places: bool,
}

/// The first schedule in a tree or in its subtrees, with the name of the tree that it stands in.
fn schedule_in<'a>(
    studio: &'a Studio,
    tree: &'a str,
    seen: &mut Vec<&'a str>,
) -> Option<(&'a str, &'a Node)> {
    let document = studio
        .workspace
        .tree(tree)
        .filter(|_| !seen.contains(&tree) && seen.len() < limits::DEPTH)?;
    seen.push(tree);
    document.live_nodes().find_map(|node| match node.kind {
        Kind::Schedule => Some((tree, node)),
        Kind::Subtree => schedule_in(studio, &node.tree, seen),
        _ => None,
    })
}

/// The first place or thing that the branch sends the agent to. `given` has the values of its tree's arguments.
fn place_in(
    studio: &Studio,
    agent: &Agent,
    (tree, branch): (&str, &Node),
    given: &Arguments,
    depth: usize,
) -> Option<String> {
    let document = studio.workspace.tree(tree).filter(|_| depth < MOST_SUBTREES)?;
    let known = |value: &Value| {
        let Some(lua) = value.as_expr() else { return value.as_plain().cloned() };
        let (own, declared) = match Sum::from_lua(lua)?.first {
            Term::Key(Board::Arguments, name) => (given.get(&name), document.args.get(&name)),
            Term::Key(Board::Own, key) => (agent.bb.get(&key), document.blackboard.get(&key)),
            _ => return None,
        };
        own.or(declared.map(|declared| &declared.default)).filter(|data| !data.is_null()).cloned()
    };
    branch.walk_where(|node| !node.disabled).find_map(|node| {
        if node.kind == Kind::Subtree {
            let given =
                node.args.iter().filter_map(|(name, value)| Some((name.clone(), known(value)?)));
            let root = studio.workspace.tree(&node.tree)?.root.as_deref()?;
            return place_in(studio, agent, (&node.tree, root), &given.collect(), depth + 1);
        }
        let params = studio.workspace.checked.meta(&node.script)?.params().iter();
        let mut places = params.filter(|param| {
            node.kind == Kind::Action
                && matches!(param.of, Type::Target | Type::Place | Type::Thing | Type::Route)
        });
        let value = places.find_map(|param| node.params.get(&param.name))?;
        Some(known(value).map_or_else(|| value_words(value), |data| data_words(&data)))
    })
}

pub fn show(ui: &mut Ui, studio: &Studio, days: &mut Days) {
    let agents = studio.scene().into_iter().flat_map(|scene| &scene.agents).enumerate();
    let rows = agents.filter_map(|(index, agent)| {
        Some((
            index,
            agent,
            agent.trees.iter().find_map(|tree| schedule_in(studio, tree, &mut Vec::new()))?,
        ))
    });
    let rows = Vec::from_iter(rows);
    let clock = studio.player.snapshot.clock;
    if rows.is_empty() {
        return hint(
            ui,
            "Nobody in this scene has a day yet. Give an agent a tree with a Schedule.",
        );
    }
    let shown = days.weekday.unwrap_or(weekday(clock));
    ui.horizontal_wrapped(|ui| {
        ui.selectable_value(&mut days.weekday, None, "Today");
        for (name, day) in WEEKDAYS.into_iter().zip(1..) {
            ui.selectable_value(&mut days.weekday, Some(day), name);
        }
        ui.separator();
        ui.selectable_value(&mut days.shows_places, false, "Activities");
        ui.selectable_value(&mut days.shows_places, true, "Places");
    });
    let strip = HourStrip::after(ui, 90.0);
    strip.scale(ui);
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows.len(), |ui, range| {
        for (index, agent, (tree, schedule)) in &rows[range] {
            let (row, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW), egui::Sense::CLICK);
            let body = studio.scene().map(|scene| scene.first_body(*index));
            if body == studio.player.watched {
                ui.painter().rect_filled(row, 0, colors(ui).selection.gamma_multiply(0.15));
            }
            let name = agent
                .count
                .filter(|count| *count > 1)
                .map_or(agent.name.clone(), |count| format!("{} ×{count}", agent.name));
            paint_name(ui.painter(), row, strip, &name, colors(ui).text);
            let words_of = |entry: &Node| match days.shows_places {
                true => place_in(studio, agent, (tree, entry), &agent.args, 0)
                    .unwrap_or("anywhere".to_owned()),
                false => studio.title_of(entry),
            };
            let pointed = paint_day(ui, &words_of, strip, row, (&agent.name, schedule), shown)
                .into_iter()
                .rfind(|(rect, _)| response.hover_pos().is_some_and(|at| rect.contains(at)));
            if shown == weekday(clock) {
                strip.paint_now(ui.painter(), colors(ui), row.y_range(), clock);
            }
            if response.clicked() {
                let figure =
                    studio.player.snapshot.figures.iter().find(|figure| Some(figure.id) == body);
                if let Some(figure) = figure {
                    studio.request(Request::Watch(figure.clone()));
                }
                if let Some((_, entry)) = pointed {
                    studio.request(Request::reveal_node(tree, &entry.id));
                }
            }
            if let Some((_, entry)) = pointed {
                let guard = entry
                    .guard()
                    .map(|guard| format!(", if {}", test_words(guard)))
                    .unwrap_or_default();
                response.on_hover_text_at_pointer(format!(
                    "{}\n{}{guard}",
                    studio.title_of(entry),
                    entry.hours_words()
                ));
            }
        }
    });
}

/// Each minute goes to the first entry that always has it. An entry with a guard is a thin line above. Returns the bars.
fn paint_day<'a>(
    ui: &Ui,
    words_of: &dyn Fn(&Node) -> String,
    strip: HourStrip,
    row: Rect,
    (agent, schedule): (&str, &'a Node),
    day: u8,
) -> Vec<(Rect, &'a Node)> {
    let painter = ui.painter();
    let colors = colors(ui);
    strip.paint_ground(painter, colors, row.y_range());
    let mut owners = vec![[None::<&Node>; 2]; DAY_MINUTES as usize];
    let mut bars = Vec::new();
    for entry in schedule.enabled_children() {
        let is_guarded = entry.guard().is_some()
            || entry.chance.is_some()
            || entry.leading_conditions().next().is_some();
        let (from, length) = entry.span();
        for minute in (from..from + length).filter(|minute| {
            entry.begins_on(if *minute < DAY_MINUTES { day } else { (day + 5) % 7 + 1 })
        }) {
            let owners = &mut owners[(minute % DAY_MINUTES) as usize];
            if owners[0].is_none() {
                owners[usize::from(is_guarded)].get_or_insert(entry);
            }
        }
    }
    for (layer, down) in [
        Rangef::new(row.top() + 7.0, row.bottom() - 2.0),
        Rangef::new(row.top() + 2.0, row.top() + 6.0),
    ]
    .into_iter()
    .enumerate()
    {
        let mut minute = 0;
        for run in owners.chunk_by(|left, right| {
            left[layer].map(|entry| &entry.id) == right[layer].map(|entry| &entry.id)
        }) {
            let rect =
                Rect::from_x_y_ranges(strip.x(minute)..=strip.x(minute + run.len() as u32), down);
            if let Some(entry) = run[0][layer] {
                let title = words_of(entry);
                let span = [minute, minute + run.len() as u32].map(crate::tree::Hour::at_minute);
                paint_bar(
                    painter,
                    colors,
                    rect,
                    colors.canvas.lerp_to_gamma(hue_of(ui.ctx(), &title), 0.55),
                    &title,
                );
                announce(ui, rect, (agent, layer, minute), || {
                    format!("{agent}: {title} {}–{}", span[0], span[1])
                });
                bars.push((rect, entry));
            }
            minute += run.len() as u32;
        }
    }
    bars
}
