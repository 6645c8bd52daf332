//! In BehaviorTree.CPP each subtree has a blackboard of its own, and ports tie its keys to the
//! caller's. Here an agent has one. So a subtree's own key gets its tree's name before it, and a tied
//! key becomes the caller's. Where callers differ, an argument holds the key's name. A port that
//! only ever carries a constant is a plain argument.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::language::ScriptType;
use crate::analysis::write::field;
use crate::tree::{Json, Value, limits};

/// What a call gives for one of its tree's keys.
#[derive(Clone)]
pub enum Tie {
    Constant(Json),
    /// One of the caller's keys.
    Key(String),
    Nothing,
}

/// One `<SubTree>`.
pub struct SubtreeCall<'a> {
    pub caller: &'a str,
    pub ports: HashMap<&'a str, Tie>,
    /// Keys with no port are the caller's of the same name.
    pub autoremap: bool,
}

impl SubtreeCall<'_> {
    fn tie(&self, key: &str) -> Tie {
        match self.ports.get(key) {
            Some(tie) => tie.clone(),
            None if self.autoremap && !key.starts_with('_') => Tie::Key(key.to_owned()),
            None => Tie::Nothing,
        }
    }
}

/// A tree, and a key as that tree calls it.
type Name<'a> = (&'a str, String);

/// Keys that ports tie together, and what is known of them all.
#[derive(Clone, Copy, Default)]
pub struct Group {
    /// How often the file writes it.
    pub writes: usize,
    /// What it always holds; none if the file never gives it a value.
    pub of: Option<ScriptType>,
    /// It must stand on the blackboard.
    is_stored: bool,
}

impl Group {
    fn add(&mut self, other: Self) {
        self.writes += other.writes;
        self.is_stored |= other.is_stored;
        self.of = self.of.into_iter().chain(other.of).reduce(ScriptType::or);
    }
}

/// Every use of a key is told in a first reading. The answers are right after [`settle`](Self::settle).
#[derive(Default)]
pub struct Scopes<'a> {
    pub main: &'a str,
    /// By the tree that is called, in the file's order.
    pub calls: HashMap<&'a str, Vec<SubtreeCall<'a>>>,
    /// By tree and key.
    groups: HashMap<&'a str, BTreeMap<String, Group>>,
    /// The one blackboard key that every caller ties a key to, if they agree.
    fixed: HashMap<Name<'a>, Option<String>>,
    is_settled: bool,
    /// Blackboard keys that start with a value.
    pub defaults: BTreeMap<String, Json>,
}

impl<'a> Scopes<'a> {
    fn name(&self, tree: &'a str, key: &str) -> Name<'a> {
        key.strip_prefix('@').map_or((tree, key.to_owned()), |key| (self.main, key.to_owned()))
    }

    fn calls_of(&self, tree: &str) -> &[SubtreeCall<'a>] {
        self.calls.get(tree).filter(|_| tree != self.main).map_or(&[], Vec::as_slice)
    }

    /// Tells of a use, which writes a value of some type or only reads.
    pub fn note(&mut self, tree: &'a str, key: &str, written: Option<ScriptType>) -> Group {
        let (tree, key) = self.name(tree, key);
        let group = self.groups.entry(tree).or_default().entry(key).or_default();
        if self.is_settled {
            return *group;
        }
        group.add(Group {
            writes: written.iter().count(),
            of: written,
            is_stored: written.is_some(),
        });
        Group { of: Some(ScriptType::Unknown), ..*group }
    }

    /// Follows the ports, and gives each key what is known of all that it is tied to.
    pub fn settle(&mut self) {
        let uses =
            self.groups.iter().flat_map(|(tree, keys)| keys.keys().map(|key| (*tree, key.clone())));
        let mut waiting = Vec::from_iter(uses);
        let mut seen = BTreeMap::new();
        let mut links = HashMap::<Name, Vec<Name>>::new();
        while let Some(name) = waiting.pop() {
            if seen.contains_key(&name) {
                continue;
            }
            let mut group = self
                .groups
                .get(name.0)
                .and_then(|keys| keys.get(&name.1))
                .copied()
                .unwrap_or_default();
            group.is_stored |= self.calls_of(name.0).is_empty();
            for call in self.calls_of(name.0) {
                match call.tie(&name.1) {
                    Tie::Constant(data) => {
                        group.add(Group { of: Some(ScriptType::of(&data)), ..Group::default() })
                    }
                    Tie::Nothing => group.is_stored = true,
                    Tie::Key(key) => {
                        let above = self.name(call.caller, &key);
                        links.entry(name.clone()).or_default().push(above.clone());
                        links.entry(above.clone()).or_default().push(name.clone());
                        waiting.push(above);
                    }
                }
            }
            seen.insert(name, group);
        }
        let mut done = HashSet::new();
        for start in seen.keys() {
            let mut waiting = vec![start];
            let mut members = Vec::new();
            let mut whole = Group::default();
            while let Some(name) = waiting.pop() {
                if done.insert(name) {
                    whole.add(seen[name]);
                    members.push(name);
                    waiting.extend(links.get(name).into_iter().flatten());
                }
            }
            for (tree, key) in members {
                self.groups.entry(tree).or_default().insert(key.clone(), whole);
            }
        }
        self.is_settled = true;
        self.fixed = HashMap::new();
        self.defaults = BTreeMap::new();
    }

    /// The blackboard key that one call ties a key to, unless that is for the caller's caller to say.
    fn tied_key(&mut self, (tree, key): &Name<'a>, call: usize, depth: usize) -> Option<String> {
        let given = &self.calls_of(tree)[call];
        match given.tie(key) {
            Tie::Nothing => Some(format!("{tree}.{key}")),
            Tie::Key(key) => self.fixed_key(self.name(given.caller, &key), depth + 1),
            Tie::Constant(data) => {
                let own = format!("{tree} {}.{key}", call + 1);
                self.defaults.insert(own.clone(), data);
                Some(own)
            }
        }
    }

    fn fixed_key(&mut self, name: Name<'a>, depth: usize) -> Option<String> {
        let calls = self.calls_of(name.0).len();
        if calls == 0 {
            return Some(name.1);
        } else if depth < limits::DEPTH && !self.fixed.contains_key(&name) {
            self.fixed.insert(name.clone(), None);
            let mut keys =
                BTreeSet::from_iter((0..calls).map(|call| self.tied_key(&name, call, depth)));
            let only = keys.pop_first().flatten().filter(|_| keys.is_empty());
            self.fixed.insert(name.clone(), only);
        }
        self.fixed.get(&name)?.clone()
    }

    /// The name of the blackboard key that a key stands for.
    pub fn key_name(&mut self, tree: &'a str, key: &str) -> Value {
        let name = self.name(tree, key);
        self.fixed_key(name, 0).map_or_else(|| Value::Expr(field("args", key)), Value::plain)
    }

    /// The Lua that reads or writes a key.
    pub fn place(&mut self, tree: &'a str, key: &str) -> String {
        if !self.note(tree, key, None).is_stored {
            return field("args", key);
        }
        match self.key_name(tree, key) {
            Value::Expr(lua) | Value::Live(lua) => format!("bb[{lua}]"),
            Value::Plain(name) => field("bb", name.as_str().unwrap_or_default()),
        }
    }

    /// The arguments of one call.
    pub fn args(&mut self, tree: &'a str, call: usize) -> BTreeMap<String, Value> {
        let keys = self.groups.get(tree).filter(|_| self.is_settled && tree != self.main).cloned();
        let arg = |(key, group): (String, Group)| {
            let given = &self.calls[tree][call];
            let name = (tree, key.clone());
            let value = match (given.caller, given.tie(&key)) {
                (_, Tie::Constant(data)) if !group.is_stored => Value::Plain(data),
                (caller, Tie::Key(own)) if !group.is_stored => {
                    Value::Expr(self.place(caller, &own))
                }
                _ if self.fixed_key(name.clone(), 0).is_some() => return None,
                (caller, Tie::Key(own)) => self.key_name(caller, &own),
                _ => Value::plain(self.tied_key(&name, call, 0)?),
            };
            Some((key, value))
        };
        keys.into_iter().flatten().filter_map(arg).collect()
    }

    /// The keys that each use of the tree had for itself at this call, and that uses now share.
    pub fn shared_keys(&self, tree: &str, call: usize) -> Vec<&str> {
        let calls = self.calls_of(tree);
        let mut above = Vec::new();
        let Some(given) = calls.get(call) else { return above };
        let callers = std::iter::successors(Some(given.caller), |caller| {
            Some(self.calls_of(caller).first()?.caller)
        });
        let is_caller_repeated =
            callers.take(limits::DEPTH).any(|caller| self.calls_of(caller).len() > 1);
        for (key, group) in
            self.groups.get(tree).into_iter().flatten().filter(|(_, group)| group.writes > 0)
        {
            let is_own = |call: &&SubtreeCall| matches!(call.tie(key), Tie::Nothing);
            let is_shared = match given.tie(key) {
                Tie::Nothing => is_caller_repeated || calls.iter().filter(is_own).nth(1).is_some(),
                Tie::Constant(_) => is_caller_repeated && group.is_stored,
                Tie::Key(_) => false,
            };
            above.extend(is_shared.then_some(key.as_str()));
        }
        above
    }
}
