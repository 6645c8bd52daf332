//! A stand-in for the game's server. It counts kills, and judges when a quest is complete.

use std::collections::BTreeMap;

use serde_json::json;

use crate::nav::BodyId;
use crate::scene::Quest;
use crate::sim::WorldState;
use crate::tree::Json;

#[derive(Default)]
pub struct Server {
    pub quests: BTreeMap<String, Quest>,
    /// For each agent: its kills towards each quest that it has accepted.
    pub progress: BTreeMap<BodyId, BTreeMap<String, u32>>,
    pub victims: BTreeMap<BodyId, Vec<BodyId>>,
}

impl WorldState {
    /// The server understands `AcceptQuest` with a `quest`. A quest is accepted only once.
    pub fn notify_server(&mut self, id: BodyId, message: &str, data: &Json) {
        if let Some(quest) = data["quest"]
            .as_str()
            .filter(|quest| message == "AcceptQuest" && self.server.quests.contains_key(*quest))
        {
            self.server.progress.entry(id).or_default().entry(quest.to_owned()).or_default();
        }
    }

    /// Whom the agent has killed, in order.
    pub fn victims(&self, id: BodyId) -> &[BodyId] {
        self.server.victims.get(&id).map_or(&[], Vec::as_slice)
    }

    pub(super) fn count_kill(&mut self, killer: BodyId, victim: BodyId) {
        self.server.victims.entry(killer).or_default().push(victim);
        let mut news = Vec::new();
        for (name, kills) in self.server.progress.get_mut(&killer).into_iter().flatten() {
            let quest = &self.server.quests[name];
            if *kills < quest.count && self.nav[victim].is_a(&quest.kill) {
                *kills += 1;
                news.push((
                    "QuestProgress",
                    json!({ "kills": kills, "needed": quest.count, "quest": name }),
                ));
                news.extend(
                    (*kills == quest.count).then(|| ("QuestComplete", json!({ "quest": name }))),
                );
            }
        }
        for (event, data) in news {
            self.raise(killer, event, data, None);
        }
    }
}
