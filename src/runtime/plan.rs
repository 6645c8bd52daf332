//! Most ticks need no walk. After each change, a brain works out what its next tick has to do.

use super::Status;
use super::compile::{Index, NONE, ROOT};
use super::kinds::dispatch;
use super::sandbox::Arg;
use super::script::Hook;
use super::state::{Plan, Root, Shortcut};
use super::walk::Walk;

impl Walk<'_> {
    /// A tick with no events. The tree is walked only if this action does not simply go on.
    #[inline]
    pub(super) fn update_only(&mut self, shortcut: Shortcut, dt: f64) {
        let Shortcut { node, hook, args, run, watcher } = shortcut;
        if watcher != NONE && !self.is_undisturbed(watcher) {
            return self.tick(dt);
        } else if node == NONE {
            return;
        }
        let node = self.tree.node(node);
        if self.tree.uses_args {
            self.bind_args(node.scope, args);
        }
        let status = self.act(node, Hook::Update, hook, run, &[Arg::Number(dt)]);
        if status != Status::Running {
            self.settled = Some((run, status));
            self.tick(dt);
        }
    }

    /// Tests the selector's gates. Their scripts may also end an action, or be switched off.
    #[inline]
    fn is_undisturbed(&mut self, selector: Index) -> bool {
        let selector = self.tree.node(selector);
        let epoch = self.core.epoch.get();
        let higher = self.interrupter(selector);
        self.tested = Some((selector.frame, higher));
        let was_told = self.state.link.as_ref().is_some_and(|link| link.woken.get());
        higher.is_none() && !was_told && epoch == self.core.epoch.get()
    }

    pub(super) fn plan(&self) -> Plan {
        match self.state.cold.root {
            Root::Due(_) => Plan::Walk,
            Root::Running => self.plan_below(ROOT, Plan::Nothing),
            Root::Ended | Root::Stopped => Plan::Nothing,
        }
    }

    /// The plan holds only until this time on the brain's clock. It is given up a little early, so
    /// that the walk alone decides in which tick the time has come.
    pub(super) fn wake_by(&self, time: f64) {
        self.wake.set(self.wake.get().min(time * (1.0 - 1e-12) - 1e-6));
    }

    /// `plan`, with what this running branch adds to it.
    pub(super) fn plan_below(&self, index: Index, plan: Plan) -> Plan {
        let node = self.tree.node(index);
        let frame = self.state.frame(node);
        match node.recheck || frame.node != index || frame.settled.is_some() {
            true => Plan::Walk,
            false => dispatch!(node.rule, plan(self, node, plan)),
        }
    }
}
