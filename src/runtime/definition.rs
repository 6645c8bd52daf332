//! A node of a tree file with its Lua compiled. Every use of the tree shares it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::probe::Infos;
use super::sandbox::{Held, LuaFault, Sandbox};
use super::script::{Expression, Hooks, Needs, Script};
use super::{Bundle, NodeInfo, Status, data};
use crate::tree::{
    Field, Hour, Json, Kind, Mode, Node, On, Outcome, Transition, Until, Value, label,
};

/// A checked bundle, with its scripts compiled.
#[derive(Default)]
pub(super) struct Program {
    pub bundle: Bundle,
    pub scripts: HashMap<String, Rc<Script>>,
    pub infos: Infos,
}

/// A field that must give a number.
pub(super) enum Number {
    Fixed(f64),
    Computed(Expression),
    /// The error to report when it is read.
    Invalid(String),
}

/// A parameter or an argument: what its expression gives, or else its plain value.
pub(super) struct Input {
    pub name: String,
    pub plain: Json,
    pub expression: Option<Expression>,
}

pub(super) enum Params {
    /// No Lua of this node can see them.
    Unseen,
    /// The same for every run, so all brains share one read-only table.
    Fixed(Held),
    PerRun(Vec<Input>),
}

/// A transition of a state machine.
pub(super) struct Way {
    pub target: Target,
    /// None for a watch.
    pub on: Option<On>,
    pub when: Option<Expression>,
    /// Its place in its list in the file, from 1.
    pub number: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// The state at this place among the machine's enabled children.
    State(u32),
    End(Status),
}

/// When an entry of a schedule may run.
pub(super) struct Hours {
    pub from: f64,
    pub to: f64,
    /// A bit for each weekday, from the lowest; none if it runs on every day.
    pub days: Option<u8>,
    pub once: bool,
}

/// What a node's parent reads from it.
pub(super) enum Role {
    None,
    /// Its weight or its score.
    Number(Number),
    Entry(Hours),
    State {
        next: Vec<Way>,
        /// The ids of the states whose saved games it takes over.
        was: Vec<String>,
    },
    Answer(Input),
}

/// The Lua that is particular to a kind.
pub(super) enum Own {
    None,
    Test(Expression),
    FromAny(Vec<Way>),
    /// What reads `world.hour`, and `world.day`.
    Clock(Box<[Number; 2]>),
}

/// A node's parent, as its definition needs it.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub node: &'a Node,
    /// From [`state_places`].
    pub places: &'a HashMap<&'a str, u32>,
}

/// For a machine, each enabled state's place by its id.
pub(super) fn state_places(node: &Node) -> HashMap<&str, u32> {
    let states = node.enabled_children().take_while(|_| node.kind == Kind::States);
    states.map(|state| state.id.as_str()).zip(0..).collect()
}

pub(super) struct Definition {
    pub when: Option<Expression>,
    pub script: Option<Rc<Script>>,
    pub params: Params,
    pub args: Vec<Input>,
    /// Its `times` or its `seconds`.
    pub amount: Option<Number>,
    pub chance: Option<Number>,
    pub role: Role,
    pub own: Own,
    pub needs: Needs,
    /// Its script's top level only defines things, and so does the same for every copy.
    pub inert: bool,
    /// The one copy of a script that turned out to keep no state.
    pub common_hooks: OnceCell<(Hooks, Held)>,
    /// As a save names its kind.
    pub word: &'static str,
    /// The node's info as the root tree has it. A use in a subtree gets a copy that names its caller.
    pub info: Arc<NodeInfo>,
}

impl Definition {
    pub fn new(
        sandbox: &Sandbox,
        program: &Program,
        tree: &str,
        node: &Node,
        parent: Option<Parent>,
        own_params: bool,
    ) -> Result<Self, LuaFault> {
        let script = program.scripts.get(&node.script).cloned();
        let probed = program.infos.get(&node.script);
        let meta = probed.map(|probed| &probed.meta);
        let info = NodeInfo {
            tree: tree.to_owned(),
            id: node.id.clone(),
            label: program
                .bundle
                .label(tree, &node.id)
                .map_or_else(|| label(node, meta), str::to_owned),
            is_action: node.kind == Kind::Action,
            is_activity: node.is_activity(parent.map(|parent| parent.node)),
            caller: None,
        };
        let needs = script.as_ref().map(|script| script.code.needs).unwrap_or_default();
        let mut fields = Fields { sandbox, info: &info, needs };

        let declared =
            meta.iter().flat_map(|meta| meta.params()).map(|param| (&param.name, &param.default));
        let params = fields.inputs("parameter", declared, &node.params)?;
        let args = match program.bundle.trees.get(&node.tree).filter(|_| node.kind == Kind::Subtree)
        {
            Some(inner) => fields.inputs(
                "argument",
                inner.args.iter().map(|(name, arg)| (name, &arg.default)),
                &node.args,
            )?,
            None => Vec::new(),
        };
        let amount = match node.kind.amount() {
            Some(Field::Times) => fields.number("times", &node.times)?,
            Some(_) => fields.number("seconds", &node.seconds)?,
            None => None,
        };
        let when =
            node.guard().map(|text| fields.expression("when".to_owned(), text)).transpose()?;
        let chance = fields.number("chance", &node.chance)?;
        let role = parent.map_or(Ok(Role::None), |parent| fields.role(node, parent))?;
        let own = fields.own(node)?;
        // A choice's options and its pick live in its `self`.
        let needs = Needs {
            self_object: fields.needs.self_object || node.kind == Kind::Choice,
            ..fields.needs
        };
        Ok(Self {
            params: if own_params && needs.params {
                Params::PerRun(params)
            } else {
                Params::new(sandbox, params, needs)?
            },
            inert: probed.is_some_and(|probed| probed.inert),
            common_hooks: OnceCell::new(),
            word: match node.mode.filter(|_| node.kind == Kind::Selector) {
                _ if node.disabled => "disabled",
                Some(Mode::Priority) => "priority",
                Some(Mode::Weighted) => "weighted",
                Some(Mode::Utility) => "utility",
                None if node.until == Some(Until::Some) => "some",
                None => node.kind.word(),
            },
            info: Arc::new(info),
            when,
            script,
            args,
            amount,
            chance,
            role,
            own,
            needs,
        })
    }
}

impl Params {
    fn new(sandbox: &Sandbox, inputs: Vec<Input>, needs: Needs) -> mlua::Result<Self> {
        // A script could change a table, so each run gets a copy of its own.
        let is_table = |input: &Input| input.plain.is_array() || input.plain.is_object();
        if inputs
            .iter()
            .any(|input| input.expression.is_some() || (needs.params && is_table(input)))
        {
            return Ok(Self::PerRun(inputs));
        }
        if !needs.params {
            return Ok(Self::Unseen);
        }
        let fields = sandbox.lua.create_table()?;
        for input in inputs {
            fields.raw_set(input.name, data::to_lua(&sandbox.lua, &input.plain)?)?;
        }
        Ok(Self::Fixed(sandbox.store.hold(sandbox.view(&fields)?)))
    }
}

/// Compiles one node's expressions, and gathers what they need.
struct Fields<'a> {
    sandbox: &'a Sandbox,
    info: &'a NodeInfo,
    needs: Needs,
}

impl Fields<'_> {
    fn expression(&mut self, field: String, text: &str) -> Result<Expression, LuaFault> {
        let expression =
            Expression::new(self.sandbox, &self.info.tree, &self.info.id, field, text)?;
        self.needs = self.needs.or(expression.code.needs);
        Ok(expression)
    }

    fn number(&mut self, field: &str, value: &Option<Value>) -> Result<Option<Number>, LuaFault> {
        Ok(match value {
            None => None,
            Some(Value::Expr(text)) => {
                Some(Number::Computed(self.expression(field.to_owned(), text)?))
            }
            Some(Value::Plain(data)) => Some(match data.as_f64() {
                Some(number) => Number::Fixed(number),
                None => Number::Invalid(format!("{field} must be a number, not {data}")),
            }),
        })
    }

    fn role(
        &mut self,
        node: &Node,
        Parent { node: parent, places }: Parent,
    ) -> Result<Role, LuaFault> {
        Ok(match parent.kind {
            Kind::Selector if parent.reads(Field::Score) => {
                self.number("score", &node.score)?.map_or(Role::None, Role::Number)
            }
            Kind::Selector if parent.reads(Field::Weight) => {
                self.number("weight", &node.weight)?.map_or(Role::None, Role::Number)
            }
            Kind::Schedule => {
                let [from, to] = node
                    .hours
                    .as_ref()
                    .map_or([0.0, 24.0], |hours| hours.each_ref().map(Hour::value));
                let bits = (0..7).filter(|bit| node.begins_on(bit + 1)).map(|bit| 1 << bit).sum();
                Role::Entry(Hours {
                    from,
                    to,
                    days: node.days.as_ref().map(|_| bits),
                    once: node.once,
                })
            }
            Kind::States => {
                Role::State { next: self.ways("next", &node.next, places)?, was: node.was.clone() }
            }
            Kind::Choice => {
                let text = node.option.as_ref().and_then(Value::as_expr);
                Role::Answer(Input {
                    name: node.id.clone(),
                    plain: node
                        .option
                        .as_ref()
                        .and_then(Value::as_plain)
                        .cloned()
                        .unwrap_or_default(),
                    expression: text
                        .map(|text| self.expression("option".to_owned(), text))
                        .transpose()?,
                })
            }
            _ => Role::None,
        })
    }

    fn own(&mut self, node: &Node) -> Result<Own, LuaFault> {
        Ok(match node.kind {
            _ if node.disabled => Own::None,
            Kind::Await => Own::Test(self.expression("test".to_owned(), &node.test)?),
            Kind::States => {
                Own::FromAny(self.ways("from_any", &node.from_any, &state_places(node))?)
            }
            Kind::Schedule => {
                let mut read =
                    |text| self.expression("the clock".to_owned(), text).map(Number::Computed);
                Own::Clock([read("world.hour")?, read("world.day")?].into())
            }
            _ => Own::None,
        })
    }

    /// Those that lead to a disabled state are left out.
    fn ways(
        &mut self,
        word: &str,
        transitions: &[Transition],
        places: &HashMap<&str, u32>,
    ) -> Result<Vec<Way>, LuaFault> {
        let mut ways = Vec::new();
        for (transition, number) in transitions.iter().zip(1..) {
            let end = transition.end.map(|end| Target::End(Status::of(end == Outcome::Success)));
            let Some(target) =
                end.or(places.get(transition.to.as_str()).copied().map(Target::State))
            else {
                continue;
            };
            let when = transition
                .test()
                .map(|text| self.expression(format!("{word} {number}"), text))
                .transpose()?;
            ways.push(Way { target, on: transition.on, when, number });
        }
        Ok(ways)
    }

    /// The given values over the declared defaults, in the order of their names.
    fn inputs<'d>(
        &mut self,
        word: &str,
        defaults: impl Iterator<Item = (&'d String, &'d Json)>,
        given: &BTreeMap<String, Value>,
    ) -> Result<Vec<Input>, LuaFault> {
        let input = |name: &String, plain: &Json| Input {
            name: name.clone(),
            plain: plain.clone(),
            expression: None,
        };
        let mut inputs: BTreeMap<String, Input> =
            defaults.map(|(name, plain)| (name.clone(), input(name, plain))).collect();
        for (name, value) in given {
            let input = inputs.entry(name.clone()).or_insert_with(|| input(name, &Json::Null));
            match value {
                Value::Plain(Json::Null) => {}
                Value::Plain(data) => input.plain = data.clone(),
                Value::Expr(text) => {
                    input.expression = Some(self.expression(format!("{word} \"{name}\""), text)?)
                }
            }
        }
        Ok(inputs.into_values().collect())
    }
}
