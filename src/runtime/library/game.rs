//! Saves a whole game, and goes on from such a save.

use mlua::{ObjectLike, Table, Value};

use super::api::Library;
use super::roster::{Member, SharedInstance};
use crate::locale::CLocale;
use crate::runtime::brain::{Instance, snapshot};
use crate::runtime::load::Writes;
use crate::runtime::report::{Error, Message};
use crate::runtime::sandbox::LuaFault;
use crate::runtime::save::{
    GameFile, GameSave, NestedSave, SavedAgent, SavedBoard, fields_of, refusal,
};
use crate::tree::Json;
use crate::tree::json::Fault;

impl Library {
    /// Every brain under its agent's name, the shared blackboard and the kit. Each agent needs a name of its own.
    pub fn save(&self) -> Result<GameSave, Error> {
        let writes = self.core.program.borrow().bundle.digest.writes.clone();
        self.save_with(&writes)
    }

    /// As [`save`](Self::save), for a bundle that does not say what its scripts write.
    pub(crate) fn save_with(&self, writes: &Writes) -> Result<GameSave, Error> {
        self.ensure_saveable()?;
        self.core.settle_late_fields();
        let roster = self.roster.borrow();
        let mut file = GameFile { runs: self.core.runs.get(), ..GameFile::default() };
        for (name, member) in &roster.members {
            let mut left_out = Vec::new();
            let agent = self.save_agent(member, writes, &mut left_out)?;
            file.left_out.extend(left_out.iter().map(|path| format!("{name}: {path}")));
            if agent != SavedAgent::default() {
                file.agents.insert(name.clone(), agent);
            }
        }
        for (name, unclaimed) in &roster.unclaimed {
            let agent = file.agents.entry(name.clone()).or_default();
            agent.blackboard = unclaimed.blackboard.clone().or(agent.blackboard.take());
            agent.brains.extend(unclaimed.brains.iter().cloned());
        }
        let mut packer = self.core.game_packer();
        let values = packer.pack_table(self.shared(), "shared");
        file.shared = board_of(values, "shared", &packer.left_out);
        if let Some(kit) = self.core.kit.get() {
            file.kit = packer.pack(&kit.call_method("save", ())?, "kit");
        }
        file.left_out.append(&mut packer.left_out);
        self.core.sandbox.surroundings.pass_panic_on();
        if file.left_out.iter().any(|path| path.starts_with("kit.")) {
            return Err(refusal(Fault::new("the kit holds more values than one save can")));
        }
        Ok(GameSave(file.into()))
    }

    /// Refuses in the middle of a tick, and where a save could not tell the agents apart.
    fn ensure_saveable(&self) -> Result<(), Error> {
        self.core.ensure_idle()?;
        for member in self.roster.borrow().members.values() {
            for brain in member.brains() {
                let brain = brain.try_borrow_mut().map_err(|_| Error::Busy)?;
                if let Some(flaw) = &member.flaw {
                    let words = format!("{flaw} (one runs tree \"{}\")", brain.tree.name);
                    return Err(refusal(Fault::new(words)));
                }
            }
        }
        Ok(())
    }

    fn save_agent(
        &self,
        member: &Member,
        writes: &Writes,
        left_out: &mut Vec<String>,
    ) -> Result<SavedAgent, Error> {
        let core = &*self.core;
        let shared = Vec::from_iter(member.brains());
        let brains = Vec::from_iter(shared.iter().map(|brain| brain.borrow()));
        let first_bb = self.blackboard_of(member);
        let pack = |bb: &Table, left_out: &mut Vec<String>| {
            let mut packer = core.game_packer();
            let users = brains.iter().filter(|brain| brain.bb() == *bb).map(|brain| &*brain.tree);
            let values = snapshot::pack_blackboard(&mut packer, core, bb, users, writes);
            left_out.append(&mut packer.left_out);
            values
        };
        let mut agent = SavedAgent::default();
        if let Some(bb) = &first_bb {
            agent.blackboard = Some(board_of(pack(bb, left_out)?, "bb", left_out));
        }
        for brain in &brains {
            let mut saved = brain.save_nodes(core.game_packer())?;
            if Some(brain.bb()) != first_bb {
                saved.0.bb = pack(&brain.bb(), left_out)?;
            }
            // A parameter that is left out is worked out again, and so is no loss.
            left_out
                .extend(saved.0.left_out.iter().filter(|path| !path.contains(": params")).cloned());
            agent.brains.push(NestedSave(saved));
        }
        Ok(agent)
    }

    fn blackboard_of(&self, member: &Member) -> Option<Table> {
        let added = member.added.as_ref().and_then(|(_, bb)| bb.as_ref());
        match added {
            Some(bb) => self.core.sandbox.store.get(bb.slot).ok(),
            None => member.brains().next().map(|brain| brain.borrow().bb()),
        }
    }

    /// Goes on from a saved game. Running nodes are aborted, and each brain takes up what the save holds for its agent
    /// and its tree, or else starts at its root. A brain that is spawned later takes up its part then.
    /// A save that is refused changes nothing.
    pub fn restore(&self, save: &GameSave) -> Result<(), Error> {
        let file = &*save.0;
        let core = &*self.core;
        self.ensure_saveable()?;
        let kit_state = self.read_kit_state(&file.kit)?;
        let mut members = Vec::new();
        for (name, member) in &self.roster.borrow().members {
            members.push((
                name.clone(),
                self.blackboard_of(member),
                Vec::from_iter(member.brains()),
            ));
        }
        for brain in members.iter().flat_map(|(_, _, brains)| brains) {
            brain.borrow_mut().abort();
        }
        core.runs.set(core.runs.get().max(file.runs));
        core.late_fields.take();
        self.restore_board(self.shared(), &file.shared)?;
        self.roster.borrow_mut().unclaimed = file.agents.clone();
        self.roster.borrow_mut().has_unclaimed_runs = true;
        if let Some(state) = kit_state {
            self.kit().call::<()>("restore", state)?;
        }
        for (name, bb, brains) in members {
            self.restore_agent(&name, bb, &brains)?;
        }
        for (agent, tree) in save.brains() {
            if !core.program.borrow().bundle.trees.contains_key(tree) {
                let words =
                    format!("the save has {agent} running tree \"{tree}\", which the game lacks");
                core.sandbox.surroundings.tell(Message::Warning(&words));
            }
        }
        core.sandbox.surroundings.pass_panic_on();
        Ok(())
    }

    /// None if there is no kit to restore.
    fn read_kit_state(&self, packed: &Json) -> Result<Option<Value>, Error> {
        if packed.is_null() && self.core.kit.get().is_none() {
            return Ok(None);
        }
        let _locale = CLocale::enter();
        let mut unpacker = self.core.unpacker();
        unpacker.is_quiet = true;
        let state = self.kit_table()?.call_method("read", unpacker.unpack(packed)?);
        state.map(Some).map_err(|error| refusal(Fault::new(LuaFault::from(error).message)))
    }

    fn restore_agent(
        &self,
        name: &str,
        bb: Option<Table>,
        brains: &[SharedInstance],
    ) -> Result<(), Error> {
        if let Some(bb) = bb {
            self.claim_blackboard(name, &bb)?;
        }
        for brain in brains {
            let brain = &mut *brain.borrow_mut();
            if !self.claim_saved_brain(name, brain)? {
                brain.restart(brain.tree.clone(), None)?;
                brain.fill_blackboard()?;
            }
        }
        Ok(())
    }

    /// The agent's saved blackboard goes into the first table that asks for it.
    fn claim_blackboard(&self, name: &str, bb: &Table) -> mlua::Result<()> {
        let mut roster = self.roster.borrow_mut();
        let board = roster.unclaimed.get_mut(name).and_then(|agent| agent.blackboard.take());
        drop(roster);
        board.map_or(Ok(()), |board| self.restore_board(bb, &board))
    }

    /// False if the restored game holds no further brain of this tree for the agent.
    pub(super) fn claim_saved_brain(
        &self,
        name: &str,
        brain: &mut Instance,
    ) -> Result<bool, Error> {
        let mut roster = self.roster.borrow_mut();
        let Some(agent) = roster.unclaimed.get_mut(name) else { return Ok(false) };
        let place = agent.brains.iter().position(|saved| saved.0.tree() == brain.tree.name);
        let saved = place.map(|place| agent.brains.remove(place).0);
        drop(roster);
        let bb = brain.bb();
        let Some(saved) = saved else {
            self.claim_blackboard(name, &bb)?;
            brain.fill_blackboard()?;
            return Ok(false);
        };
        if saved.0.bb.is_null() {
            self.claim_blackboard(name, &bb)?;
        } else {
            self.restore_board(&bb, &SavedBoard { values: saved.0.bb.clone(), kept: Vec::new() })?;
        }
        // Spawning it has given these keys their defaults.
        for key in &saved.0.unset {
            bb.raw_remove(key.as_str())?;
        }
        let tree = self.compiled_for(&brain.tree.name, Some(&saved));
        brain.restart(tree.unwrap_or_else(|_| brain.tree.clone()), Some(saved))?;
        brain.fill_blackboard()?;
        Ok(true)
    }

    /// The table stays the same one, since the game and scripts may hold it.
    fn restore_board(&self, table: &Table, board: &SavedBoard) -> mlua::Result<()> {
        let mut kept = Vec::new();
        for key in &board.kept {
            kept.push((key.as_str(), table.raw_get::<Value>(key.as_str())?));
        }
        table.clear()?;
        for (key, value) in kept {
            table.raw_set(key, value)?;
        }
        let mut unpacker = self.core.unpacker();
        unpacker.is_quiet = true;
        for (key, value) in fields_of(&board.values) {
            unpacker.losses = 0;
            unpacker.unpack_field(table, &key, value)?;
            if unpacker.losses > 0 {
                let table = self.core.sandbox.store.hold(table);
                self.core.late_fields.borrow_mut().push((table, key, value.clone()));
            }
        }
        Ok(())
    }

    /// The game goes on, so a saved brain that has not been spawned by now keeps no place and holds nobody in talk.
    pub(crate) fn finish_restoring(&self) {
        if !std::mem::take(&mut self.roster.borrow_mut().has_unclaimed_runs) {
            return;
        }
        self.core.settle_late_fields();
        let mut runs = Vec::new();
        for agent in self.roster.borrow_mut().unclaimed.values_mut() {
            for NestedSave(saved) in &mut agent.brains {
                runs.extend(saved.runs());
                saved.forget_runs();
            }
        }
        for run in runs {
            self.core.tell_kit("drop_run", run);
        }
    }
}

/// The keys whose whole values are left out keep whatever the game gives them.
fn board_of(values: Json, name: &str, left_out: &[String]) -> SavedBoard {
    let keys = left_out.iter().filter_map(|path| path.strip_prefix(name)?.strip_prefix('.'));
    let kept = keys.filter(|key| !key.contains(['.', '['])).map(str::to_owned).collect();
    SavedBoard { values, kept }
}
