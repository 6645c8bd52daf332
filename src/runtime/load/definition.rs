//! A node of a tree file with its Lua compiled. Every use of the tree shares it.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::bundle::Bundle;
use super::fields::{
    ChildRole, FieldCompiler, KindCode, NamedInput, NumberSource, ParamSource, ParentNode,
};
use super::probe::Infos;
use super::script::{Expression, Hooks, Script, UsedLocals};
use crate::runtime::report::NodeInfo;
use crate::runtime::sandbox::{Held, LuaFault, Sandbox};
use crate::tree::{Field, Kind, Mode, Node, Until, label};

/// A checked bundle, with its scripts compiled.
#[derive(Default)]
pub struct Program {
    pub bundle: Bundle,
    pub scripts: HashMap<String, Rc<Script>>,
    pub infos: Infos,
}

pub struct NodeDefinition {
    pub when: Option<Expression>,
    pub script: Option<Rc<Script>>,
    pub params: ParamSource,
    pub args: Vec<NamedInput>,
    /// Its `times` or its `seconds`.
    pub amount: Option<NumberSource>,
    pub chance: Option<NumberSource>,
    pub role: ChildRole,
    pub own: KindCode,
    pub uses: UsedLocals,
    /// Its script's top level only defines things, and so does the same for every copy. False once one is made.
    pub inert: Cell<bool>,
    /// The one copy of a script that turned out to keep no state.
    pub common_hooks: OnceCell<(Hooks, Held)>,
    /// As a save names its kind.
    pub word: &'static str,
    /// The node's info as the root tree has it. A use in a subtree gets a copy that names its caller.
    pub info: Arc<NodeInfo>,
}

impl NodeDefinition {
    pub fn new(
        sandbox: &Sandbox,
        program: &Program,
        tree: &str,
        node: &Node,
        parent: Option<ParentNode>,
        own_params: bool,
    ) -> Result<Self, LuaFault> {
        let script = program.scripts.get(&node.script).cloned();
        let probed = program.infos.get(&node.script);
        let meta = probed.map(|probed| &probed.meta);
        let is_service = parent.is_some_and(|parent| parent.is_served);
        let info = NodeInfo {
            tree: tree.to_owned(),
            id: node.id.clone(),
            label: program
                .bundle
                .label(tree, &node.id)
                .map_or_else(|| label(node, meta), str::to_owned),
            is_action: node.kind == Kind::Action && !is_service,
            is_activity: node.is_activity(parent.map(|parent| parent.node)) && !is_service,
            is_service,
            caller: None,
        };
        let uses = script.as_ref().map(|script| script.code.uses).unwrap_or_default();
        let mut fields = FieldCompiler { sandbox, info: &info, uses };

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
        let role = parent.map_or(Ok(ChildRole::None), |parent| fields.role(node, parent))?;
        let own = fields.own(node)?;
        // A choice's options and its pick live in its `self`. Giving one to a node with duties lets all others skip those.
        let has_duties = node.uninterruptible
            || node.list().is_some()
            || node.enabled_services().next().is_some()
            || params.iter().any(|input| input.is_live);
        let uses = UsedLocals {
            self_object: fields.uses.self_object || node.kind == Kind::Choice || has_duties,
            ..fields.uses
        };
        Ok(Self {
            params: if own_params && uses.params {
                ParamSource::PerRun(params)
            } else {
                ParamSource::new(sandbox, params, uses)?
            },
            inert: probed.is_some_and(|probed| probed.inert).into(),
            common_hooks: OnceCell::new(),
            word: match node.mode.filter(|_| node.kind == Kind::Selector) {
                _ if node.disabled => "disabled",
                _ if is_service => "service",
                _ if node.list().is_some() => "each",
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
            uses,
        })
    }
}
