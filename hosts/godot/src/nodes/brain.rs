use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use pleach::mlua::{self, MultiValue, ObjectLike};

use super::bundle::{PleachBundle, USUAL_PATH};
use super::declarations::{ARGUMENTS, Declaration, Declarations, KEYS, property};
use super::world::{game_for, world_for};
use super::{has_position, is_in_editor, warnings};
use crate::game::agent::{Agent, AgentSettings, Nodes};
use crate::game::values::json_of;
use crate::game::{Game, report};
use crate::names::agent_name_of;

/// Makes its parent an agent, and runs trees of Pleach's on it.
///
/// Scripts see the parent as "agent", with its methods and properties, and hear its script's signals as events. A method of the parent's script takes the place of Pleach's own of that name, such as move_to or say. The parent's groups are the agent's tags. The scene needs a PleachWorld.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct PleachBrain {
    /// The trees that it runs, side by side and with one blackboard. Their arguments and keys are listed below.
    #[export]
    #[var(set = set_trees)]
    trees: Array<GString>,
    /// What trees call it. If it is empty, that is the parent's name: "old miller" for OldMiller, and "wolf#2" for Wolf2.
    #[export]
    agent_name: GString,
    /// Conversations are with this agent, and it hears the keys that are pressed. It outlives its scene.
    #[export]
    is_player: bool,
    /// Its brains, items and journal wait for a node of the same name in another scene. The PleachWorld must be an autoload.
    #[export]
    outlives_scene: bool,
    /// The title of the node of Yarn that begins when the player interacts with it. If it is empty, the Pleach project's scenes say which.
    #[export]
    dialogue: GString,
    /// Its top speed.
    #[export(range = (0.0, 20.0, or_greater, suffix = "cells/s"))]
    #[init(val = 3.0)]
    speed: f32,
    /// How far it sees.
    #[export(range = (0.0, 50.0, or_greater, suffix = "cells"))]
    #[init(val = 8.0)]
    sight: f32,
    /// The angle of the cone in which it sees. In 3D it looks along -Z, and in 2D the way that it last moved.
    #[export(range = (0.0, 360.0, degrees))]
    #[init(val = 360.0)]
    field_of_view: f32,
    /// Its full health. If the parent has the properties health and max_health, those are used instead.
    #[export]
    #[init(val = 100.0)]
    max_health: f64,
    /// The arguments and keys that have been set, by the names of their properties.
    values: BTreeMap<String, Variant>,
    agent: Option<(Weak<Game>, Rc<Agent>)>,
    base: Base<Node>,
}

#[godot_api]
impl INode for PleachBrain {
    fn on_notification(&mut self, what: NodeNotification) {
        let act: fn(Gd<Self>) = match what {
            NodeNotification::ENTER_TREE => Self::enter,
            NodeNotification::EXIT_TREE => Self::leave,
            NodeNotification::PARENTED if is_in_editor() => {
                |mut this| this.update_configuration_warnings()
            }
            _ => return,
        };
        let this = self.to_gd();
        let _lent = self.base_mut();
        act(this);
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        let declared = self.declared();
        let known =
            declared.iter().map(|(name, own)| own.property(name, self.values.contains_key(name)));
        // A value whose declaration has gone is kept, and a warning names it.
        let others = self.values.iter().filter(|(name, _)| !declared.contains_key(*name));
        known
            .chain(others.map(|(name, value)| property(name, value, PropertyUsageFlags::DEFAULT)))
            .collect()
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let name = declared_name(&property)?;
        self.values.get(&name).cloned().or_else(|| Some(self.declared().get(&name)?.usual()))
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Some(name) = declared_name(&property) else { return false };
        let is_default =
            is_in_editor() && self.declared().get(&name).is_some_and(|own| own.is_default(&value));
        if is_default || value.is_nil() {
            self.values.remove(&name);
        } else {
            self.values.insert(name, value);
        }
        true
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        let name = declared_name(&property)?;
        Some(self.declared().get(&name).map(Declaration::usual).unwrap_or_default())
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name != "trees" || !is_in_editor() {
            return;
        }
        let Some(declarations) = self.declarations() else { return };
        let names = Vec::from_iter(declarations.tree_names()).join(",");
        let entry = format!("{}/{}:{names}", VariantType::STRING.ord(), PropertyHint::ENUM.ord());
        property.hint_info = PropertyHintInfo {
            hint: PropertyHint::TYPE_STRING,
            hint_string: GString::from(&entry),
        };
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut all = Vec::new();
        if !self.base().get_parent().is_some_and(|parent| has_position(&parent)) {
            all.push("Make it the child of the node that it is to move, such as a CharacterBody2D or a CharacterBody3D.".to_owned());
        }
        let trees = self.tree_names();
        if trees.is_empty() && !self.is_player && self.dialogue.is_empty() {
            all.push("It has nothing to do. Add a tree under Trees.".to_owned());
        }
        let Some(declarations) = self.declarations() else {
            all.push(format!("There is no {USUAL_PATH}. In Pleach, choose File > Export, and export for Godot into this project."));
            return warnings(all);
        };
        let unknown =
            trees.iter().filter(|tree| declarations.tree_names().all(|known| known != *tree));
        all.extend(unknown.map(|tree| {
            format!("The bundle has no tree \"{tree}\". Pick another, or export again.")
        }));
        let declared = self.declared();
        let stale = self.values.keys().filter(|name| !declared.contains_key(*name));
        all.extend(stale.map(|name| {
            format!("None of its trees has {name}. Revert that property to remove it.")
        }));
        warnings(all)
    }
}

fn declared_name(property: &StringName) -> Option<String> {
    Some(property.to_string()).filter(|name| name.starts_with(ARGUMENTS) || name.starts_with(KEYS))
}

#[godot_api]
impl PleachBrain {
    /// Its health has come to 0. Its node stays until the game frees it.
    #[signal]
    fn died();

    /// Sets the trees that it will run when it enters the scene.
    #[func]
    fn set_trees(&mut self, trees: Array<GString>) {
        self.trees = trees;
        if is_in_editor() {
            self.base_mut().notify_property_list_changed();
            self.base_mut().update_configuration_warnings();
        }
    }

    /// Its trees hear the event in the next tick.
    #[func(gd_self)]
    fn send(this: Gd<Self>, event: String) {
        Self::send_with(this, event, Variant::nil());
    }

    /// As send, for an event that has data.
    #[func(gd_self)]
    fn send_with(this: Gd<Self>, event: String, data: Variant) {
        Self::with_agent(&this, |game, agent| {
            game.post(agent, &event, game.to_lua(&data)?, None);
            Ok(())
        })
    }

    /// A key of its blackboard.
    #[func(gd_self)]
    fn get_key(this: Gd<Self>, key: String) -> Variant {
        Self::with_agent(&this, |game, agent| {
            game.to_godot(&blackboard(agent)?.get(key)?, VariantType::NIL)
        })
    }

    /// Sets a key of its blackboard.
    #[func(gd_self)]
    fn set_key(this: Gd<Self>, key: String, value: Variant) {
        Self::with_agent(&this, |game, agent| blackboard(agent)?.set(key, game.to_lua(&value)?))
    }

    /// Walks to a position, a node or a name, or as near as it can get.
    #[func(gd_self)]
    fn walk_to(this: Gd<Self>, target: Variant) {
        Self::with_agent(&this, |game, agent| {
            game.send_walking(agent, game.target_of(&game.to_lua(&target)?)?, false);
            Ok(())
        })
    }

    /// Walks up to a node or a name, and then talks to it, uses it or picks it up. With null, that is whatever is at hand.
    #[func(gd_self)]
    fn interact_with(this: Gd<Self>, target: Variant) {
        Self::with_agent(&this, |game, agent| {
            let target = if target.is_nil() {
                game.at_hand(agent)
            } else {
                Some(game.target_of(&game.to_lua(&target)?)?)
            };
            if let Some(target) = target.filter(|_| agent.talk_holder.borrow().is_none()) {
                game.send_walking(agent, target, true);
            }
            Ok(())
        })
    }

    /// Whether it is in a conversation. Pleach does not move it meanwhile, and neither should your game.
    #[func(gd_self)]
    fn is_talking(this: Gd<Self>) -> bool {
        Self::with_agent(&this, |_, agent| Ok(agent.talk_holder.borrow().is_some()))
    }

    /// Takes health from it. Its trees hear Damaged, and at 0 Died. The attacker is another agent's node, or null.
    #[func(gd_self)]
    fn damage(this: Gd<Self>, amount: f64, attacker: Option<Gd<Node>>) {
        Self::with_agent(&this, |game, agent| {
            game.damage(
                agent,
                amount.max(0.0),
                attacker.and_then(|node| game.roster.with_body(node.instance_id())).as_ref(),
            )
        })
    }

    /// How many of an item it carries.
    #[func(gd_self)]
    fn carries(this: Gd<Self>, item: String) -> i64 {
        Self::ask_kit(&this, "carries", &[item.to_variant()]).try_to().unwrap_or_default()
    }

    /// Gives it items.
    #[func(gd_self)]
    fn add_item(this: Gd<Self>, item: String, #[opt(default = 1)] count: i64) {
        Self::ask_kit(&this, "add_item", &[item.to_variant(), count.to_variant()]);
    }

    /// Takes items from it. False, and none is taken, if it has too few.
    #[func(gd_self)]
    fn remove_item(this: Gd<Self>, item: String, #[opt(default = 1)] count: i64) -> bool {
        Self::ask_kit(&this, "remove_item", &[item.to_variant(), count.to_variant()]).booleanize()
    }

    /// What it carries. Each entry has an item and a count.
    #[func(gd_self)]
    fn get_items(this: Gd<Self>) -> Array<VarDictionary> {
        entries(&Self::ask_kit(&this, "items", &[]))
    }

    /// Its quests. Each has a quest, a title, a status, a stage, and objectives with text, have and need.
    #[func(gd_self)]
    fn get_journal(this: Gd<Self>) -> Array<VarDictionary> {
        entries(&Self::ask_kit(&this, "journal", &[]))
    }

    /// A quest's status: waiting, active, done, failed or abandoned.
    #[func(gd_self)]
    fn get_quest_status(this: Gd<Self>, quest: String) -> String {
        Self::ask_kit(&this, "quest_status", &[quest.to_variant()]).try_to().unwrap_or_default()
    }

    /// The status of one of its trees: running, success, failure, skipped or aborted. It is empty if it has no such tree.
    #[func(gd_self)]
    fn get_tree_status(this: Gd<Self>, tree: String) -> String {
        Self::with_agent(&this, |_, agent| {
            // Its brains are lent out only while they run.
            let Ok(brains) = agent.brains.try_borrow() else { return Ok("running".to_owned()) };
            Ok(brains
                .iter()
                .find(|brain| brain.tree() == tree)
                .map_or("", |brain| brain.status().as_str())
                .to_owned())
        })
    }

    /// Reads any field that scripts see on "agent", such as "heading" or "health", or calls any of its methods with an array of arguments.
    #[func(gd_self)]
    fn ask(this: Gd<Self>, member: String, arguments: Variant) -> Variant {
        Self::with_agent(&this, |game, agent| {
            let object = agent.object();
            let Some(handle) = object.as_userdata() else { return Ok(Variant::nil()) };
            let mut result = handle.get(member)?;
            if let mlua::Value::Function(method) = &result {
                let list = game
                    .to_lua(&arguments)?
                    .as_table()
                    .map(|list| list.sequence_values().collect::<mlua::Result<MultiValue>>());
                result = method.call((&object, list.transpose()?.unwrap_or_default()))?;
            }
            game.to_godot(&result, VariantType::NIL)
        })
    }
}

fn blackboard(agent: &Agent) -> mlua::Result<mlua::Table> {
    let bb = agent.mind.borrow().as_ref().map(|mind| mind.bb.clone());
    bb.ok_or_else(|| mlua::Error::runtime(format!("{} has left the game", agent.name)))
}

/// An empty list comes from Lua as an empty dictionary.
fn entries(list: &Variant) -> Array<VarDictionary> {
    list.try_to::<VarArray>()
        .unwrap_or_default()
        .iter_shared()
        .filter_map(|entry| entry.try_to().ok())
        .collect()
}

impl PleachBrain {
    fn enter(mut this: Gd<Self>) {
        let Some(body) = this.get_parent().filter(|_| !is_in_editor()) else { return };
        let brain = this.clone().upcast();
        let Some(game) = game_for(&brain) else { return };
        let settings = this.bind().settings(&body);
        let earlier =
            this.bind_mut().agent.take().filter(|(own, _)| own.as_ptr() == Rc::as_ptr(&game));
        let agent =
            report(game.join(Nodes { body, brain }, settings, earlier.map(|(_, agent)| agent)));
        this.bind_mut().agent = agent.map(|agent| (Rc::downgrade(&game), agent));
    }

    fn leave(this: Gd<Self>) {
        if let Some((game, agent)) = Self::agent(&this) {
            game.detach(&agent);
        }
    }

    fn agent(this: &Gd<Self>) -> Option<(Rc<Game>, Rc<Agent>)> {
        let (game, agent) = this.bind().agent.clone()?;
        // Another node may have taken the agent over.
        Some((game.upgrade()?, agent))
            .filter(|(_, agent)| agent.brain_id.get() == this.instance_id())
    }

    /// Gives the default if the work fails, and says why.
    fn with_agent<T: Default>(
        this: &Gd<Self>,
        work: impl FnOnce(&Rc<Game>, &Rc<Agent>) -> mlua::Result<T>,
    ) -> T {
        let Some((game, agent)) = Self::agent(this) else {
            godot_error!(
                "Pleach: {} has no agent, since it is not in a scene with a PleachWorld",
                this.get_name()
            );
            return T::default();
        };
        let result = report(work(&game, &agent));
        game.tell_changes();
        result.unwrap_or_default()
    }

    fn ask_kit(this: &Gd<Self>, method: &str, arguments: &[Variant]) -> Variant {
        Self::with_agent(this, |game, agent| {
            let arguments = arguments
                .iter()
                .map(|argument| game.to_lua(argument))
                .collect::<mlua::Result<MultiValue>>()?;
            let result = game
                .library
                .kit()
                .call(method, (agent.name.as_str(), arguments))
                .map_err(mlua::Error::runtime)?;
            game.to_godot(&result, VariantType::NIL)
        })
    }

    fn tree_names(&self) -> Vec<String> {
        self.trees
            .iter_shared()
            .filter(|tree| !tree.is_empty())
            .map(|tree| tree.to_string())
            .collect()
    }

    fn declarations(&self) -> Option<Rc<Declarations>> {
        let bundle = world_for(&self.base())
            .map_or_else(PleachBundle::usual, |world| world.bind().bundle())?;
        Some(Declarations::of(bundle.bind().text()))
    }

    fn declared(&self) -> BTreeMap<String, Declaration> {
        self.declarations().map(|all| all.of_trees(&self.tree_names())).unwrap_or_default()
    }

    fn settings(&self, body: &Gd<Node>) -> AgentSettings {
        let under = |start: &str| {
            let values = self
                .values
                .iter()
                .filter_map(|(name, value)| Some((name.strip_prefix(start)?.to_owned(), value)));
            Vec::from_iter(values.map(|(name, value)| (name, json_of(value))))
        };
        let arguments_of = |tree: &str| {
            under(&format!("{ARGUMENTS}{tree}/"))
                .into_iter()
                .filter(|(name, _)| !name.contains('/'))
                .collect()
        };
        AgentSettings {
            name: if self.agent_name.is_empty() {
                agent_name_of(body)
            } else {
                self.agent_name.to_string()
            },
            trees: self
                .tree_names()
                .iter()
                .map(|tree| (tree.clone(), arguments_of(tree)))
                .collect(),
            keys: under(KEYS)
                .into_iter()
                .map(|(key, value)| (key, crate::game::values::variant_of_json(&value)))
                .collect(),
            speed: self.speed.max(0.0),
            sight: self.sight,
            field_of_view: self.field_of_view,
            max_health: self.max_health,
            dialogue: self.dialogue.to_string(),
            is_player: self.is_player,
            outlives_scene: self.outlives_scene || self.is_player,
        }
    }
}
