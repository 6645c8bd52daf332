//! Tests and values that are built from lists. Their Lua is all that is kept, and is one click away.

mod terms;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::expression;
use crate::analysis::rows::{Comparison, Join, Row, Sum, Term, Test};
use crate::analysis::write::literal;
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, focus_next, labelled};
use crate::tree::{Json, Param, Type};
use terms::{Lists, menu};

/// Where a test is tried, which decides what it can see.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Node,
    Breakpoint,
    Rule,
}

/// What a test is for.
#[derive(Clone, Copy)]
pub struct TestField<'a> {
    pub label: &'a str,
    pub help: &'a str,
    /// What it means to have none.
    pub unset: &'a str,
    pub scope: Scope,
}

/// Whether the designer has asked for the Lua of the field with this label. It stays so while that is typed.
fn shows_lua(ui: &Ui, label: &str) -> bool {
    ui.data(|data| data.get_temp(ui.id().with((label, "shows lua")))).unwrap_or(false)
}

fn show_lua(ui: &Ui, label: &str, shows: bool) {
    ui.data_mut(|data| data.insert_temp(ui.id().with((label, "shows lua")), shows));
    if shows {
        focus_next(ui.ctx(), format!("{label} as code").as_str());
    }
}

fn lua_button(ui: &mut Ui, label: &str, is_on: bool) -> bool {
    described(
        ui.selectable_label(is_on, RichText::new("Lua").small()),
        &format!("Write {label} in Lua"),
    )
    .clicked()
}

/// The field for the Lua itself. Once that has been typed in, it does not turn into rows under the cursor.
fn lua_field(ui: &mut Ui, studio: &Studio, label: &str, lua: &mut String) {
    let field = expression(ui, studio, label, lua);
    crate::editor::widgets::take_focus(&field, format!("{label} as code").as_str());
    if field.changed() {
        ui.data_mut(|data| data.insert_temp(ui.id().with((label, "shows lua")), true));
    }
}

pub fn test(
    ui: &mut Ui,
    studio: &Studio,
    TestField { label, help, unset, scope }: TestField,
    lua: &mut String,
) {
    let before = Test::from_lua(lua);
    let lists = Lists { studio, scope };
    let is_code = shows_lua(ui, label) || (before.is_none() && !lua.trim().is_empty());
    let mut after = before.clone();
    let mut toggles = false;
    form::row(ui, label, help, |ui| {
        toggles = lua_button(ui, label, is_code);
        if !is_code
            && let Some(new) =
                menu(ui, format!("{} test", icon::PLUS), &format!("Add a test to {label}"), |ui| {
                    lists.tests(ui)
                })
        {
            focus_next(ui.ctx(), new.to_lua());
            after = Some(match after.take() {
                Some(Test { is_negated: false, row: Row::Group(join, tests) }) => {
                    Row::Group(join, [tests, vec![new]].concat()).into()
                }
                Some(only) => Row::Group(Join::All, vec![only, new]).into(),
                None => new,
            });
        }
        let words = if lua.trim().is_empty() { unset } else { "" };
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.add(egui::Label::new(RichText::new(words).weak()).truncate())
        })
        .inner
    });
    if is_code {
        lua_field(ui, studio, label, lua);
    } else if after == before {
        let mut editor = RowEditor { lists, wants_lua: false };
        after = ui
            .push_id((label, "rows"), |ui| {
                after.take().and_then(|test| editor.test(ui, test, label))
            })
            .inner;
        toggles |= editor.wants_lua;
    }
    if after != before {
        *lua = after.map(|test| test.to_lua()).unwrap_or_default();
    }
    if toggles {
        show_lua(ui, label, !is_code);
    }
}

/// A button that offers keys, arguments and facts in place of a plain value. Returns the Lua of what is picked.
pub fn value_menu(
    ui: &mut Ui,
    studio: &Studio,
    label: &str,
    of: &Type,
    plain: &Json,
) -> Option<String> {
    menu(ui, icon::FUNCTION, &format!("Work {label} out"), |ui| {
        if ui.button("Write it in Lua").clicked() {
            ui.data_mut(|data| data.insert_temp(egui::Id::new("new lua"), label.to_owned()));
            return Some(literal(plain));
        }
        Lists { studio, scope: Scope::Node }.sources(ui, of).map(|term| term.to_lua())
    })
}

/// A value that is worked out. False if it is to be a plain one again.
pub fn value(ui: &mut Ui, studio: &Studio, label: &str, param: &Param, lua: &mut String) -> bool {
    if ui
        .data(|data| data.get_temp::<String>(egui::Id::new("new lua")))
        .is_some_and(|asked| asked == label)
    {
        ui.data_mut(|data| data.remove::<String>(egui::Id::new("new lua")));
        show_lua(ui, label, true);
    }
    let before = Sum::from_lua(lua).filter(|_| !shows_lua(ui, label));
    let mut toggles = false;
    let mut stays = true;
    form::row(ui, label, &param.help, |ui| {
        let button = described(
            ui.selectable_label(true, icon::FUNCTION),
            &format!("Make {label} a plain value"),
        );
        stays = !button.clicked();
        toggles = lua_button(ui, label, before.is_none());
        ui.response()
    });
    match before.clone() {
        Some(mut sum) => {
            let lists = Lists { studio, scope: Scope::Node };
            ui.push_id((label, "sum"), |ui| {
                plate(ui, |ui| {
                    drop(lists.sum(ui, &mut sum, &param.of, &format!("Value of {label}"), true))
                })
            });
            if Some(&sum) != before.as_ref() {
                *lua = sum.to_lua();
            }
        }
        None => lua_field(ui, studio, label, lua),
    }
    if toggles || !stays {
        show_lua(ui, label, stays && before.is_some());
    }
    stays
}

/// The ground on which one row stands.
fn plate(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::new().fill(colors(ui).canvas).inner_margin(3).corner_radius(4).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
        ui.spacing_mut().button_padding.x = 4.0;
        ui.horizontal_wrapped(contents);
    });
}

struct RowEditor<'a> {
    lists: Lists<'a>,
    wants_lua: bool,
}

impl RowEditor<'_> {
    /// Returns the test as it is afterwards, unless it was removed. `name` names it for screen readers.
    fn test(&mut self, ui: &mut Ui, mut test: Test, name: &str) -> Option<Test> {
        let lists = self.lists;
        let mut is_kept = true;
        let mut added = None;
        let lua = test.to_lua();
        plate(ui, |ui| {
            if test.is_negated {
                ui.colored_label(colors(ui).failure, "not");
            }
            if let Some(field) = self.row(ui, &mut test.row, name) {
                crate::editor::widgets::take_focus(&field, &lua);
            }
            menu(ui, icon::DOTS_THREE, &format!("More for {name}"), |ui| {
                let words =
                    if test.is_negated { "Take the “not” away" } else { "Not: the opposite" };
                let negates = ui.button(words).clicked();
                let removes = ui.button("Remove this test").clicked();
                test.is_negated ^= negates;
                is_kept = !removes;
                for (join, words) in [(Join::All, "And also…"), (Join::Any, "Or else…")] {
                    added = ui
                        .menu_button(words, |ui| lists.tests(ui))
                        .inner
                        .flatten()
                        .map(|new| (join, new))
                        .or(added.take());
                }
                (negates || removes || added.is_some()).then_some(())
            });
        });
        if let Row::Group(join, tests) = test.row {
            let mut member = |ui: &mut Ui, (test, number): (Test, u32)| {
                ui.push_id(number, |ui| self.test(ui, test, &format!("{name} {number}"))).inner
            };
            let left = ui
                .indent("members", |ui| {
                    tests.into_iter().zip(1..).filter_map(|test| member(ui, test)).collect()
                })
                .inner;
            let inner = Test::joined(join, left)?;
            test = Test { is_negated: inner.is_negated ^ test.is_negated, ..inner };
        }
        if let Some((_, new)) = &added {
            focus_next(ui.ctx(), new.to_lua());
        }
        is_kept.then(|| match (test, added) {
            (Test { is_negated: false, row: Row::Group(own, tests) }, Some((join, new)))
                if own == join =>
            {
                Row::Group(own, [tests, vec![new]].concat()).into()
            }
            (test, Some((join, new))) => Row::Group(join, vec![test, new]).into(),
            (test, None) => test,
        })
    }

    /// Returns the field that a new row of this kind is filled in from.
    fn row(&mut self, ui: &mut Ui, row: &mut Row, name: &str) -> Option<egui::Response> {
        let lists = self.lists;
        let mut comparison =
            if let Row::Compare(_, comparison, _) = row { Some(*comparison) } else { None };
        let mut pick_comparison = |ui: &mut Ui| {
            let words = comparison.map_or("is true", Comparison::words);
            let options = Comparison::ALL
                .iter()
                .map(|one| (Some(*one), one.words()))
                .chain([(None, "is true")]);
            let picked = menu(ui, words, &format!("Comparison of {name}"), |ui| {
                options.filter(|(_, words)| ui.button(*words).clicked()).last()
            });
            comparison = picked.map_or(comparison, |(picked, _)| picked);
            comparison
        };
        match row {
            Row::Group(join, _) => {
                for (own, words) in [(Join::All, "all"), (Join::Any, "any")] {
                    labelled(ui.selectable_value(join, own, words), &format!("{name}: {words}"));
                }
                ui.weak("of these");
                None
            }
            Row::Code(lua) => {
                let code =
                    egui::Button::new(RichText::new(&*lua).monospace().color(colors(ui).decorator))
                        .wrap();
                self.wants_lua |= ui
                    .add(code)
                    .on_hover_text("This has no row. Click to change its Lua.")
                    .clicked();
                None
            }
            Row::Holds(term) => {
                let field = lists.term(ui, term, &Type::Boolean, name);
                let is_a_question =
                    matches!(term, Term::Fact(fact, _) if fact.gives == Type::Boolean);
                if !is_a_question && let Some(comparison) = pick_comparison(ui) {
                    *row = Row::Compare(
                        term.clone().into(),
                        comparison,
                        terms::blank(&lists.type_of(term)).into(),
                    );
                }
                field
            }
            Row::Compare(left, comparison, right) => {
                let first = lists.sum(ui, left, &Type::Any, name, false);
                let picked = pick_comparison(ui);
                let second = lists.sum(
                    ui,
                    right,
                    &lists.type_of(&left.first),
                    &format!("Value of {name}"),
                    true,
                );
                match picked {
                    Some(picked) => *comparison = picked,
                    None => *row = Row::Holds(left.first.clone()),
                }
                first.or(second)
            }
        }
    }
}
