//! The lists that a row's terms are picked from, and the fields for what is typed.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{self, AtomExt, Response, RichText, Ui};
use egui_phosphor::regular as icon;

use super::Scope;
use crate::analysis::rows::{Board, Comparison, FACTS, Fact, Row, Sign, Sum, Term, Test};
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, query_field, section};
use crate::tree::{Hour, Type};

const MOST_NAMES: usize = 200;

/// A button with a menu, which closes once `contents` has returned something.
pub fn menu<T>(
    ui: &mut Ui,
    title: impl Into<RichText>,
    name: &str,
    contents: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    let config = MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
    // In a wrapping row, a button that is told to cut its words short would do so rather than go to the next line.
    let title: RichText = title.into();
    let button = egui::Button::new(title.atom_max_width((ui.max_rect().width() - 16.0).max(30.0)));
    let (button, inner) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
        ui.set_width(190.0);
        let picked = egui::ScrollArea::vertical().max_height(420.0).show(ui, contents).inner;
        if picked.is_some() {
            ui.close();
        }
        picked
    });
    described(button, name);
    inner?.inner
}

/// What a new term of this type starts as.
pub fn blank(of: &Type) -> Term {
    match of {
        Type::Number | Type::Any => Term::Number("1".to_owned()),
        Type::Boolean => Term::Truth(true),
        _ => Term::Text(String::new()),
    }
}

/// What typed text means as a term of this type.
fn parse(of: &Type, text: &str) -> Option<Term> {
    let number = Term::number(&text.trim().replace(',', "."));
    match of {
        Type::Number => number,
        Type::Time => number.or_else(|| {
            Hour::try_from(crate::tree::Json::from(text))
                .ok()
                .map(|hour| Term::Text(hour.to_string()))
        }),
        Type::Any | Type::Boolean => {
            number.or_else(|| Some(text.parse().map_or(Term::Text(text.to_owned()), Term::Truth)))
        }
        _ => Some(Term::Text(text.to_owned())),
    }
}

#[derive(Clone, Copy)]
pub struct Lists<'a> {
    pub studio: &'a Studio,
    pub scope: Scope,
}

impl Lists<'_> {
    /// As it is declared, or else as its value in the scene or the run is.
    pub fn type_of(self, term: &Term) -> Type {
        let tree = self.studio.tree();
        let scene = self.studio.scene();
        let (declared, value) = match term {
            Term::Fact(fact, _) if fact.lua == "agent:quest_status" => {
                return Type::Unknown("status".to_owned());
            }
            Term::Fact(fact, _) => return fact.gives.clone(),
            Term::Key(Board::Own, key) => (
                tree.and_then(|tree| tree.blackboard.get(key)),
                self.studio.watched().map(|watched| &watched.bb[key]),
            ),
            Term::Key(Board::Arguments, key) => (tree.and_then(|tree| tree.args.get(key)), None),
            Term::Key(Board::Shared, key) => (None, scene.and_then(|scene| scene.shared.get(key))),
            _ => (None, None),
        };
        match (
            declared.filter(|declared| !declared.of.is_any()),
            declared.map(|declared| &declared.default).or(value),
        ) {
            (Some(declared), _) => declared.of.clone(),
            (_, Some(value)) if value.is_number() => Type::Number,
            (_, Some(value)) if value.is_string() => Type::String,
            _ => Type::Any,
        }
    }

    fn names(self, of: &Type) -> Vec<String> {
        match of {
            Type::Unknown(_) => {
                crate::QuestStatus::ALL.map(|status| status.word().to_owned()).into()
            }
            _ => self.studio.names(of),
        }
    }

    fn fact(fact: &'static Fact) -> Term {
        let input = |(of, place): (&Type, usize)| {
            if *of == Type::Time {
                Term::Text(["08:00", "18:00"][place].to_owned())
            } else {
                blank(of)
            }
        };
        Term::Fact(fact, fact.inputs.iter().zip(0..).map(input).collect())
    }

    /// The keys, the arguments and the facts that could give a value of this type. Typing narrows them, or names a new key.
    pub fn sources(self, ui: &mut Ui, of: &Type) -> Option<Term> {
        let id = ui.id().with("query");
        let mut query = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_default();
        let field = query_field(ui, &mut query, "Find, or name a new key", f32::INFINITY);
        if !field.lost_focus() && ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let arguments = self
            .studio
            .tree()
            .filter(|_| self.scope == Scope::Node)
            .map(|tree| tree.args.keys().cloned().collect());
        let keys = [
            (Board::Arguments, arguments.unwrap_or_default()),
            (Board::Own, self.studio.names(&Type::Key)),
            (Board::Shared, self.studio.names(&Type::Shared)),
        ];
        let keys = keys.map(|(board, names)| {
            (
                board.words(),
                Vec::from_iter(
                    names.into_iter().map(|name| (name.clone(), Term::Key(board, name))),
                ),
            )
        });
        let is_offered = |fact: &&Fact| {
            let fits = matches!(of, Type::Any | Type::Boolean) || fact.gives == *of;
            let needs_a_node = fact.lua.starts_with("self") || fact.lua == "heard";
            fits && (self.scope == Scope::Node || !needs_a_node)
                && (self.scope == Scope::Breakpoint || !fact.is_for_breakpoints())
        };
        let facts = (
            "The world",
            Vec::from_iter(
                FACTS
                    .iter()
                    .filter(is_offered)
                    .map(|fact| (fact.title.to_owned(), Self::fact(fact))),
            ),
        );
        let wanted = query.trim();
        let mut lists = Vec::from(keys);
        lists.insert(if *of == Type::Boolean { 0 } else { lists.len() }, facts);
        for (_, list) in &mut lists {
            list.retain(|(words, _)| words.to_lowercase().contains(&wanted.to_lowercase()));
        }
        let exact = lists
            .iter()
            .flat_map(|(_, list)| list)
            .find(|(words, _)| words.eq_ignore_ascii_case(wanted))
            .cloned();
        if exact.is_none() && !wanted.is_empty() {
            let new =
                |board, words| (format!("{words} “{wanted}”"), Term::Key(board, wanted.to_owned()));
            lists.push((
                "New",
                vec![new(Board::Own, "The key"), new(Board::Shared, "The shared key")],
            ));
        }
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let mut picked = exact
            .or(lists.iter().flat_map(|(_, list)| list).next().cloned())
            .filter(|_| is_entered)
            .map(|(_, term)| term);
        for (heading, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            section(ui, heading);
            picked = list
                .into_iter()
                .take(MOST_NAMES)
                .filter(|(words, _)| ui.button(words).clicked())
                .last()
                .map(|(_, term)| term)
                .or(picked);
        }
        if picked.is_none() {
            ui.data_mut(|data| data.insert_temp(id, query));
        }
        picked
    }

    /// A new test, which starts as it is most often meant.
    pub fn tests(self, ui: &mut Ui) -> Option<Test> {
        let term = self.sources(ui, &Type::Boolean)?;
        let (comparison, value) = match (&term, self.type_of(&term)) {
            (Term::Fact(fact, _), _) if fact.lua == "agent:distance_to" => {
                (Comparison::AtMost, Term::Number("2".to_owned()))
            }
            (_, Type::Boolean | Type::Any | Type::Table) => return Some(Row::Holds(term).into()),
            (_, Type::Number) => (Comparison::AtLeast, blank(&Type::Number)),
            (_, of) => (Comparison::Is, blank(&of)),
        };
        Some(Row::Compare(term.into(), comparison, value.into()).into())
    }

    /// With `can_grow`, a sum of numbers has a button that adds a term. Returns its first field.
    pub fn sum(
        self,
        ui: &mut Ui,
        sum: &mut Sum,
        of: &Type,
        name: &str,
        can_grow: bool,
    ) -> Option<Response> {
        let is_number = matches!(of, Type::Number | Type::Any) || !sum.rest.is_empty();
        let mut field = self.term(
            ui,
            &mut sum.first,
            if sum.rest.is_empty() { of } else { &Type::Number },
            name,
        );
        let mut number = 1;
        sum.rest.retain_mut(|(sign, term)| {
            number += 1;
            let name = format!("{name}, term {number}");
            let picked = menu(ui, sign.words(), &format!("Sign of {name}"), |ui| {
                let options = Sign::ALL
                    .iter()
                    .map(|sign| (Some(*sign), sign.words()))
                    .chain([(None, "Remove this term")]);
                options.filter(|(_, words)| ui.button(*words).clicked()).last()
            });
            field = field.take().or(self.term(ui, term, &Type::Number, &name));
            picked.map_or(Some(*sign), |(picked, _)| picked).map(|picked| *sign = picked).is_some()
        });
        if can_grow
            && is_number
            && described(
                ui.add(egui::Button::new(icon::PLUS_MINUS).frame_when_inactive(false)),
                &format!("Add a term to {name}"),
            )
            .clicked()
        {
            sum.rest.push((Sign::Plus, blank(&Type::Number)));
            crate::editor::widgets::focus_next(ui.ctx(), format!("{name}, term {}", number + 1));
        }
        field
    }

    /// Returns its first field, if it has any.
    pub fn term(self, ui: &mut Ui, term: &mut Term, of: &Type, name: &str) -> Option<Response> {
        let mut field = None;
        let before = term.clone();
        let title = match term {
            Term::Brackets(sum) => {
                ui.label("(");
                let field =
                    self.sum(ui, sum, &Type::Number, &format!("{name}, in brackets"), false);
                if sum.rest.is_empty() {
                    *term = sum.first.clone();
                }
                ui.label(")");
                return field;
            }
            Term::Number(text) | Term::Text(text) => {
                // A value of another type than was expected is still shown, and can be changed.
                let of = if parse(of, text).is_some() { of } else { &Type::Any };
                let text = text.clone();
                let size = egui::vec2(
                    (text.chars().count() as f32 * 7.5 + 14.0)
                        .clamp(if *of == Type::Number { 36.0 } else { 60.0 }, 150.0),
                    18.0,
                );
                let builder = egui::UiBuilder::new()
                    .id(ui.id().with(name))
                    .max_rect(ui.allocate_space(size).1)
                    .layout(egui::Layout::left_to_right(egui::Align::Center));
                let (response, parsed) =
                    form::typed(&mut ui.new_child(builder), text, of.word(), |text| {
                        parse(of, text)
                    });
                ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
                crate::editor::widgets::take_focus(&response, name.to_owned());
                *term = parsed.unwrap_or(before.clone());
                if let Term::Text(typed) = term
                    && let Some(name) = form::suggest(ui, &response, typed, || self.names(of))
                {
                    *typed = name;
                }
                field = Some(response);
                RichText::new(icon::CARET_DOWN).small()
            }
            Term::Fact(fact, inputs) if !inputs.is_empty() => {
                RichText::new(fact.lead()).color(colors(ui).condition)
            }
            _ => RichText::new(before.words()).color(colors(ui).condition),
        };
        let picked = menu(ui, title, &format!("Pick {name}"), |ui| {
            let names = self.names(of);
            let plain = [
                ("A number", blank(&Type::Number)),
                ("A text", blank(&Type::String)),
                ("true", Term::Truth(true)),
                ("false", Term::Truth(false)),
                ("nothing", Term::Nothing),
            ];
            let plain = plain
                .into_iter()
                .take(if matches!(of, Type::Any | Type::Boolean) { 5 } else { 0 })
                .map(|(words, term)| (words.to_owned(), term));
            let own = (!matches!(of, Type::Any | Type::Boolean))
                .then(|| ("Type it in".to_owned(), blank(of)));
            let options = names
                .into_iter()
                .take(MOST_NAMES)
                .map(|name| (name.clone(), Term::Text(name)))
                .chain(own)
                .chain(plain);
            let picked = options
                .filter(|(words, _)| ui.button(words).clicked())
                .last()
                .map(|(_, term)| term);
            self.sources(ui, of).or(picked)
        });
        if let Term::Fact(fact, inputs) = term {
            for ((input, of), number) in inputs.iter_mut().zip(fact.inputs).zip(1..) {
                if number > 1 {
                    ui.weak("and");
                }
                field =
                    field.or(self.term(ui, input, of, &format!("{name}, {} {number}", of.word())));
            }
        }
        if let Some(picked) = picked {
            *term = picked;
        }
        field
    }
}
