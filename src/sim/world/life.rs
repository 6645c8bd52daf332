//! Health, damage, death and removal.

use serde_json::json;

use super::Blow;
use crate::nav::BodyId;
use crate::sim::WorldState;
use crate::tree::json::number;

impl WorldState {
    /// The victim hears `Damaged`. If it dies it hears `Died` too, and whoever did it `Killed`.
    pub fn damage(&mut self, id: BodyId, amount: f64, by: Option<BodyId>) {
        if !self[id].is_alive() {
            return;
        }
        let victim = &mut self.agents[id.index()];
        let health = (victim.health - amount).max(0.0);
        victim.damage_taken += victim.health - health;
        victim.health = health;
        let tick = self.nav.clock.tick;
        let earlier =
            victim.last_blow.filter(|blow| blow.tick == tick).map_or(0.0, |blow| blow.amount);
        victim.last_blow = Some(Blow { tick, amount: earlier + amount, by });
        let culprit = by.map(|by| self[by].name.clone());
        self.raise(
            id,
            "Damaged",
            json!({ "amount": number(amount), "by": culprit, "health": number(health) }),
            None,
        );
        if health > 0.0 {
            return;
        }
        // Its running nodes hear of this before its move fails.
        self.raise(id, "Died", json!({ "by": culprit }), None);
        self.kill(id);
        if let Some(by) = by {
            self.raise(
                by,
                "Killed",
                json!({ "kind": self[id].kind(), "name": self[id].name }),
                None,
            );
            self.count_kill(by, id);
        }
    }

    /// It stays for one more tick, so that its brains can hear of it.
    pub fn kill(&mut self, id: BodyId) {
        self.nav.kill(id);
        self.leaving.push((id, self.nav.clock.tick + 1));
    }

    pub fn heal(&mut self, id: BodyId, amount: f64) {
        if self[id].is_alive() {
            let agent = &mut self.agents[id.index()];
            agent.health = (agent.health + amount).min(agent.max_health);
        }
    }

    /// Takes a body out of the world at once.
    pub fn remove(&mut self, id: BodyId) {
        if let Some(body) = self.nav.remove(id) {
            self.agents[id.index()].remains = Some(body.into());
            self.removed.push(id);
        }
    }

    pub fn step_deaths(&mut self) {
        if self.leaving.is_empty() {
            return;
        }
        let now = self.nav.clock.tick;
        for (id, _) in self.leaving.extract_if(.., |(_, last)| *last <= now).collect::<Vec<_>>() {
            self.remove(id);
        }
    }
}
