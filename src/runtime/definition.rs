//! A node of a tree file with its Lua compiled. Every use of the tree shares it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::probe::Infos;
use super::sandbox::{Held, LuaFault, Sandbox};
use super::script::{Expression, Hooks, Needs, Script};
use super::{Bundle, NodeInfo, data};
use crate::tree::{Field, Json, Kind, Mode, Node, Value, label};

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

pub(super) struct Definition {
    pub when: Option<Expression>,
    pub script: Option<Rc<Script>>,
    pub params: Params,
    pub args: Vec<Input>,
    /// Its `times` or its `seconds`.
    pub amount: Option<Number>,
    pub chance: Option<Number>,
    pub weight: Option<Number>,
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
        let (chance, weight) =
            (fields.number("chance", &node.chance)?, fields.number("weight", &node.weight)?);
        let needs = fields.needs;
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
                None => node.kind.word(),
            },
            info: Arc::new(info),
            when,
            script,
            args,
            amount,
            chance,
            weight,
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
