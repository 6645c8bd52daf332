//! Most ticks need no walk. After each change, a brain works out what its next tick has to do.

use super::Status;
use super::compile::{Index, NONE, ROOT, Rule};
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
        let (selector, epoch) = (self.tree.node(selector), self.core.epoch.get());
        let higher = self.interrupter(selector);
        self.tested = Some((selector.frame, higher));
        let was_told = self.state.link.as_ref().is_some_and(|link| link.woken.get());
        higher.is_none() && !was_told && epoch == self.core.epoch.get()
    }

    pub(super) fn plan(&self) -> Plan {
        match self.state.deep.root {
            Root::Due(_) => Plan::Walk,
            Root::Running => self.plan_below(ROOT, Plan::Nothing),
            Root::Ended | Root::Stopped => Plan::Nothing,
        }
    }

    /// `plan`, with what this running branch adds to it.
    fn plan_below(&self, mut index: Index, plan: Plan) -> Plan {
        loop {
            let node = self.tree.node(index);
            let frame = &self.state.deep.frames[node.frame as usize];
            match node.rule {
                _ if node.recheck || frame.settled.is_some() => return Plan::Walk,
                Rule::Timeout => return Plan::Walk,
                Rule::Repeat { .. } if !self.is_running(frame.child) => return Plan::Walk,
                Rule::Priority { interrupt: true } if frame.child > node.children.start => {
                    return match (plan, self.plan_below(frame.child, plan)) {
                        (Plan::Nothing, Plan::Update(below)) if below.watcher == NONE => {
                            Plan::Update(Shortcut { watcher: index, ..below })
                        }
                        _ => Plan::Walk,
                    };
                }
                Rule::Action => {
                    return match (self.hooks(node).get(Hook::Update), plan) {
                        (None, _) => plan,
                        (Some(hook), Plan::Nothing) => {
                            let (args, run) = (self.args_slot(node), frame.run);
                            Plan::Update(Shortcut { node: index, hook, args, run, watcher: NONE })
                        }
                        (Some(_), _) => Plan::Walk,
                    };
                }
                Rule::Parallel(_) => {
                    let running = node.children.clone().filter(|child| self.is_running(*child));
                    // Gates in one branch are tested only after the pass has been through those before it.
                    return match running.fold(plan, |plan, child| self.plan_below(child, plan)) {
                        Plan::Update(shortcut) if shortcut.watcher != NONE => Plan::Walk,
                        plan => plan,
                    };
                }
                _ => index = frame.child,
            }
        }
    }
}
