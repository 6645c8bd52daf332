//! A node's fields, with their expressions compiled.

use std::collections::{BTreeMap, HashMap};

use super::script::{Expression, UsedLocals};
use crate::runtime::report::{NodeInfo, Status};
use crate::runtime::sandbox::{Held, LuaFault, Sandbox, data};
use crate::tree::{Field, Hour, Json, Kind, Node, On, Outcome, Transition, Value};

/// A field that must give a number.
pub enum NumberSource {
    Fixed(f64),
    Computed(Expression),
    /// The error to report when it is read.
    Invalid(String),
}

/// A parameter or an argument: what its expression gives, or else its plain value.
pub struct NamedInput {
    pub name: String,
    pub plain: Json,
    pub expression: Option<Expression>,
    /// Its expression is worked out again in each update pass.
    pub is_live: bool,
}

pub enum ParamSource {
    /// No Lua of this node can see them.
    Unseen,
    /// The same for every run, so all brains share one read-only table.
    Fixed(Held),
    PerRun(Vec<NamedInput>),
}

/// A transition of a state machine.
pub struct CompiledTransition {
    pub target: TransitionTarget,
    /// None for a watch.
    pub on: Option<On>,
    pub when: Option<Expression>,
    /// Its place in its list in the file, from 1.
    pub number: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TransitionTarget {
    /// The state at this place among the machine's enabled children.
    State(u32),
    End(Status),
}

/// When an entry of a schedule may run.
pub struct EntryHours {
    pub from: f64,
    pub to: f64,
    /// A bit for each weekday, from the lowest; none if it runs on every day.
    pub days: Option<u8>,
    pub once: bool,
}

/// What a node's parent reads from it.
pub enum ChildRole {
    None,
    /// Its weight or its score.
    Number(NumberSource),
    Entry(EntryHours),
    State {
        next: Vec<CompiledTransition>,
        /// The ids of the states whose saved games it takes over.
        was: Vec<String>,
    },
    Answer(NamedInput),
}

/// The Lua that is particular to a kind.
pub enum KindCode {
    None,
    Test(Expression),
    /// The list that a repeat goes through.
    Each(Box<NamedInput>),
    FromAny(Vec<CompiledTransition>),
    /// What reads `world.hour`, and `world.day`.
    Clock(Box<[NumberSource; 2]>),
}

/// A node's parent, as its definition needs it.
#[derive(Clone, Copy)]
pub struct ParentNode<'a> {
    pub node: &'a Node,
    /// From [`state_places`].
    pub places: &'a HashMap<&'a str, u32>,
    /// The node is one of its services, and no child.
    pub is_served: bool,
}

/// For a machine, each enabled state's place by its id.
pub fn state_places(node: &Node) -> HashMap<&str, u32> {
    let states = node.enabled_children().take_while(|_| node.kind == Kind::States);
    states.map(|state| state.id.as_str()).zip(0..).collect()
}

impl ParamSource {
    pub fn new(sandbox: &Sandbox, inputs: Vec<NamedInput>, uses: UsedLocals) -> mlua::Result<Self> {
        // A script could change a table, so each run gets a copy of its own.
        let is_table = |input: &NamedInput| input.plain.is_array() || input.plain.is_object();
        if inputs.iter().any(|input| input.expression.is_some() || (uses.params && is_table(input)))
        {
            return Ok(Self::PerRun(inputs));
        }
        if !uses.params {
            return Ok(Self::Unseen);
        }
        let fields = sandbox.lua.create_table_with_capacity(0, inputs.len())?;
        for input in inputs {
            let value = data::to_lua(&sandbox.lua, &input.plain)?;
            data::set_item(&fields, data::Name(&input.name), value)?;
        }
        Ok(Self::Fixed(sandbox.store.hold(sandbox.view(&fields)?)))
    }
}

/// Compiles one node's expressions, and gathers what they need.
pub struct FieldCompiler<'a> {
    pub sandbox: &'a Sandbox,
    pub info: &'a NodeInfo,
    pub uses: UsedLocals,
}

impl FieldCompiler<'_> {
    pub fn expression(&mut self, field: String, text: &str) -> Result<Expression, LuaFault> {
        let expression =
            Expression::new(self.sandbox, &self.info.tree, &self.info.id, field, text)?;
        self.uses = self.uses.or(expression.code.uses);
        Ok(expression)
    }

    pub fn number(
        &mut self,
        field: &str,
        value: &Option<Value>,
    ) -> Result<Option<NumberSource>, LuaFault> {
        Ok(match value {
            None => None,
            Some(Value::Expr(text) | Value::Live(text)) => {
                Some(NumberSource::Computed(self.expression(field.to_owned(), text)?))
            }
            Some(Value::Plain(data)) => Some(match data.as_f64() {
                Some(number) => NumberSource::Fixed(number),
                None => NumberSource::Invalid(format!("{field} must be a number, not {data}")),
            }),
        })
    }

    pub fn role(
        &mut self,
        node: &Node,
        ParentNode { node: parent, places, is_served }: ParentNode,
    ) -> Result<ChildRole, LuaFault> {
        Ok(match parent.kind {
            _ if is_served => ChildRole::None,
            Kind::Selector if parent.reads(Field::Score) => {
                self.number("score", &node.score)?.map_or(ChildRole::None, ChildRole::Number)
            }
            Kind::Selector if parent.reads(Field::Weight) => {
                self.number("weight", &node.weight)?.map_or(ChildRole::None, ChildRole::Number)
            }
            Kind::Schedule => {
                let [from, to] = node
                    .hours
                    .as_ref()
                    .map_or([0.0, 24.0], |hours| hours.each_ref().map(Hour::value));
                let bits = (0..7).filter(|bit| node.begins_on(bit + 1)).map(|bit| 1 << bit).sum();
                ChildRole::Entry(EntryHours {
                    from,
                    to,
                    days: node.days.as_ref().map(|_| bits),
                    once: node.once,
                })
            }
            Kind::States => ChildRole::State {
                next: self.ways("next", &node.next, places)?,
                was: node.was.clone(),
            },
            Kind::Choice => ChildRole::Answer(self.input("option", &node.id, &node.option)?),
            _ => ChildRole::None,
        })
    }

    pub fn own(&mut self, node: &Node) -> Result<KindCode, LuaFault> {
        Ok(match node.kind {
            _ if node.disabled => KindCode::None,
            Kind::Await => KindCode::Test(self.expression("test".to_owned(), &node.test)?),
            Kind::Repeat if node.each.is_some() => {
                KindCode::Each(self.input("each", &node.item_key, &node.each)?.into())
            }
            Kind::States => {
                KindCode::FromAny(self.ways("from_any", &node.from_any, &state_places(node))?)
            }
            Kind::Schedule => {
                let mut read = |text| {
                    self.expression("the clock".to_owned(), text).map(NumberSource::Computed)
                };
                KindCode::Clock([read("world.hour")?, read("world.day")?].into())
            }
            _ => KindCode::None,
        })
    }

    fn input(
        &mut self,
        field: &str,
        name: &str,
        value: &Option<Value>,
    ) -> Result<NamedInput, LuaFault> {
        let text = value.as_ref().and_then(Value::as_expr);
        Ok(NamedInput {
            name: name.to_owned(),
            plain: value.as_ref().and_then(Value::as_plain).cloned().unwrap_or_default(),
            expression: text.map(|text| self.expression(field.to_owned(), text)).transpose()?,
            is_live: false,
        })
    }

    /// Those that lead to a disabled state are left out.
    fn ways(
        &mut self,
        word: &str,
        transitions: &[Transition],
        places: &HashMap<&str, u32>,
    ) -> Result<Vec<CompiledTransition>, LuaFault> {
        let mut ways = Vec::new();
        for (transition, number) in transitions.iter().zip(1..) {
            let end = transition
                .end
                .map(|end| TransitionTarget::End(Status::of(end == Outcome::Success)));
            let Some(target) =
                end.or(places.get(transition.to.as_str()).copied().map(TransitionTarget::State))
            else {
                continue;
            };
            let when = transition
                .test()
                .map(|text| self.expression(format!("{word} {number}"), text))
                .transpose()?;
            ways.push(CompiledTransition { target, on: transition.on, when, number });
        }
        Ok(ways)
    }

    /// The given values over the declared defaults, in the order of their names.
    pub fn inputs<'d>(
        &mut self,
        word: &str,
        defaults: impl Iterator<Item = (&'d String, &'d Json)>,
        given: &BTreeMap<String, Value>,
    ) -> Result<Vec<NamedInput>, LuaFault> {
        let input = |name: &String, plain: &Json| NamedInput {
            name: name.clone(),
            plain: plain.clone(),
            expression: None,
            is_live: false,
        };
        let mut inputs: BTreeMap<String, NamedInput> =
            defaults.map(|(name, plain)| (name.clone(), input(name, plain))).collect();
        for (name, value) in given {
            let input = inputs.entry(name.clone()).or_insert_with(|| input(name, &Json::Null));
            input.is_live = value.is_live();
            match value {
                Value::Plain(Json::Null) => {}
                Value::Plain(data) => input.plain = data.clone(),
                Value::Expr(text) | Value::Live(text) => {
                    input.expression = Some(self.expression(format!("{word} \"{name}\""), text)?)
                }
            }
        }
        Ok(inputs.into_values().collect())
    }
}
