//! Gives brains to the agents who come, and stops those of the agents who leave.

use std::collections::{BTreeSet, HashSet};

use mlua::Value;

use super::{AgentState, Simulation};
use crate::chance::derive_seed;
use crate::nav::BodyId;
use crate::scene::{Agent, DIALOGUE_TREE};
use crate::tree::limits::SCENE_NODES;
use crate::tree::{Json, Node, Tree, Type};
use crate::{Brain, Error, JournalEntry, Spawn};

pub(super) fn node_count(brains: &[Brain]) -> usize {
    brains.iter().map(Brain::node_count).sum()
}

impl Simulation {
    /// Gives brains to the agents with whom the scene starts.
    pub(super) fn populate(&mut self) -> Result<(), Error> {
        let stage = self.stage.clone();
        for cast in &stage.cast {
            for _ in 0..cast.agent.count.unwrap_or(1) {
                self.state.env.add_actor(self.library.lua(), &cast.agent)?;
                self.add_brains(&cast.agent)?;
            }
        }
        Ok(())
    }

    /// Gives brains to those who have been spawned, and stops those of the removed.
    pub(super) fn update_population(&mut self) -> Result<(), Error> {
        let mut has_any_left = false;
        // A brain's last `exit` may spawn or remove someone else.
        loop {
            for template in self.state.env.newcomers.take() {
                let stage = self.stage.clone();
                self.add_brains(&stage.templates[template].agent)?;
            }
            let Some(id) = self.state.env.world.borrow_mut().removed.pop() else { break };
            self.with_brains(id, Brain::stop)?;
            self.state.env.tell_kit("leave", id)?;
            let brains = std::mem::take(&mut self.state.agents[id.index()].brains);
            self.state.node_count -= node_count(&brains);
            has_any_left = true;
            if let Some(copies) =
                self.state.copies.get_mut(self.state.env.world.borrow()[id].kind())
            {
                copies.remove(&id);
            }
        }
        if has_any_left {
            let world = self.state.env.world.borrow();
            self.state.present.retain(|id| world[*id].present);
        }
        Ok(())
    }

    /// One agent, all copies of one, or with no name everyone.
    pub fn agents_called(&self, name: &str) -> Vec<BodyId> {
        if name.is_empty() {
            return self.state.present.clone();
        }
        match self.state.copies.get(name) {
            Some(copies) => copies.iter().copied().collect(),
            None => Vec::from_iter(self.world().find(name)),
        }
    }

    /// What all of an agent's brains start with.
    pub(super) fn spawn_options(&self, id: BodyId) -> Spawn {
        let actor = &self.state.env.actors.borrow()[id.index()];
        Spawn::new()
            .agent(Value::UserData(actor.object.clone()))
            .world(self.state.env.world_object())
            .bb(actor.bb.clone())
            .life(actor.life.clone())
            .name(&*self.world()[id].name)
    }

    /// Gives the first body that has no brains those of this entry of the scene.
    pub(super) fn add_brains(&mut self, agent: &Agent) -> Result<(), Error> {
        let id = BodyId(self.state.agents.len() as u32);
        self.state.copies.entry(agent.name.clone()).or_default().insert(id);
        self.state.present.push(id);
        self.state.env.tooling.enlist(&Value::UserData(self.state.env.object(id)))?;
        let name = self.world()[id].name.clone();
        let mut brains = Vec::new();
        for (index, tree) in agent.trees.iter().enumerate() {
            let seed = derive_seed(self.state.seed, &format!("brain {index} of {name}"));
            let mut spawn = self.spawn_options(id).seed(seed);
            for (arg, value) in &agent.args {
                if self.bundle.trees.get(tree).is_some_and(|tree| tree.args.contains_key(arg)) {
                    spawn = spawn.arg(arg, value.clone());
                }
            }
            let brain = self.library.spawn(tree, spawn)?;
            self.count_nodes(0, brain.node_count())?;
            brains.push(brain);
        }
        self.list_quests(id, agent);
        self.state.agents.push(AgentState { brains, trees: agent.trees.as_slice().into() });
        Ok(())
    }

    /// Notes that brains of `old` nodes now have `new` ones, and refuses too many.
    pub(super) fn count_nodes(&mut self, old: usize, new: usize) -> Result<(), Error> {
        self.state.node_count = self.state.node_count - old + new;
        if self.state.node_count > SCENE_NODES {
            let words =
                format!("the agents' trees have more nodes in all than the limit of {SCENE_NODES}");
            return Err(mlua::Error::runtime(words).into());
        }
        Ok(())
    }

    /// Shows each quest that the agent's trees name in its journal, as waiting.
    fn list_quests(&mut self, id: BodyId, agent: &Agent) {
        if !self.quests.contains_key(&agent.name) {
            self.quests.insert(agent.name.clone(), self.quests_in(&agent.trees));
        }
        let mut world = self.state.env.world.borrow_mut();
        for quest in &self.quests[&agent.name] {
            if world.agents[id.index()].belongings.entry(quest).is_none() {
                world.show_quests(
                    id,
                    vec![JournalEntry { quest: quest.clone(), ..Default::default() }],
                );
            }
        }
    }

    fn quests_in(&self, trees: &[String]) -> BTreeSet<String> {
        let mut waiting = Vec::from_iter(trees);
        let mut seen = HashSet::new();
        let mut quests = BTreeSet::new();
        while let Some(name) = waiting.pop() {
            let Some(tree) = self.bundle.trees.get(name).filter(|_| seen.insert(name)) else {
                continue;
            };
            if name == DIALOGUE_TREE {
                quests.extend(self.quests_in_commands(tree));
            }
            for node in tree.live_nodes() {
                if !node.tree.is_empty() {
                    waiting.push(&node.tree);
                }
                quests.extend(self.quest_of(node));
            }
        }
        quests
    }

    /// `tree` has the nodes that run the conversations' commands.
    fn quests_in_commands(&self, tree: &Tree) -> BTreeSet<String> {
        let nodes = self.bundle.dialogue["nodes"].as_object().into_iter().flatten();
        let steps = nodes.filter_map(|(_, node)| node["steps"].as_array()).flatten();
        let quest = |step: &Json| {
            let values = step["call"]["values"].as_array()?;
            let given = values.iter().find(|value| value[0] == "quest")?;
            self.quest_given_to(tree.node(step["call"]["node"].as_str()?)?, &given[1])
        };
        steps.filter_map(quest).collect()
    }

    fn quest_of(&self, node: &Node) -> Option<String> {
        self.quest_given_to(node, node.params.get("quest")?.as_plain()?)
    }

    fn quest_given_to(&self, node: &Node, value: &Json) -> Option<String> {
        let quest = value.as_str()?;
        let meta = self.library.meta(&node.script)?;
        (meta.param("quest")?.of == Type::Quest).then(|| quest.to_owned())
    }
}
