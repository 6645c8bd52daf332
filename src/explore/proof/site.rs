//! What one node's script, or one expression, may read and change. It errs on the side of too much.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{Access, Facts, KeySet, KeyUses, LuaText, NumberUse};
use crate::api::{self, Changes};
use crate::project::{ANY_TITLE, Project, title_of_outline};
use crate::tree::{FileId, Incidental, Json, Meta, Node, Type};

/// A part of a game's state. Most have names within them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Key,
    Shared,
    Item,
    /// The items that lie about.
    Ground,
    Quest,
    Event,
    Message,
    /// Who is there, his health and his relations.
    Life,
    Place,
    Door,
    /// The claims on things.
    Thing,
    Module,
    /// What scripts set on an agent's object.
    Field,
    /// What the kit remembers of each title of Yarn.
    Yarn,
}

impl Part {
    const ALL: [Self; 14] = [
        Self::Key,
        Self::Shared,
        Self::Item,
        Self::Ground,
        Self::Quest,
        Self::Event,
        Self::Message,
        Self::Life,
        Self::Place,
        Self::Door,
        Self::Thing,
        Self::Module,
        Self::Field,
        Self::Yarn,
    ];

    pub fn is_count(self) -> bool {
        matches!(self, Self::Key | Self::Shared | Self::Item)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whose {
    Own,
    /// That of any agent whom its tree can name or come upon.
    Known,
    Anyone,
}

#[derive(Clone, Debug)]
pub struct Touch {
    pub part: Part,
    pub whose: Whose,
    pub names: KeySet,
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The id of its node, and the name of the script. Either may be empty.
    pub node: String,
    pub script: String,
    pub reads: Vec<Touch>,
    pub writes: Vec<Touch>,
    /// The words of `@reads` and `@writes` in `api.lua`, of the methods that it calls.
    pub uses: BTreeSet<&'static str>,
    /// The numbers and the texts that it holds or is given.
    pub numbers: Vec<f64>,
    pub words: BTreeSet<String>,
    /// The events that it is seen to wait for.
    pub hears: KeySet,
    /// The titles of the conversations in Yarn that it may begin.
    pub begins: BTreeSet<String>,
    /// It has Lua of the project's own, and not only that of `std/`.
    pub is_custom: bool,
    /// It may compare a count with a value that it does not hold itself.
    pub is_open: bool,
    pub scales: bool,
    pub moduli: Vec<f64>,
    pub clock: BTreeMap<&'static str, NumberUse>,
    pub fractions: Option<NumberUse>,
    pub reads_elapsed: bool,
    pub reads_restored: bool,
    pub keeps_state: bool,
    /// They count the ticks that are run.
    pub has_services: bool,
    /// The project's own scripts that it runs or requires.
    pub scripts: Vec<String>,
    pub incidental: Option<Incidental>,
}

/// Makes the sites of a project's nodes.
pub struct SiteMaker<'a> {
    pub project: &'a Project,
    pub meta_of: &'a dyn Fn(&str) -> Option<Meta>,
}

impl SiteMaker<'_> {
    /// One for its script with its parameters, one for each other expression, and one each for its list and its hours.
    pub fn sites_of(&self, node: &Node) -> Vec<Site> {
        let blank = Site { node: node.id.clone(), ..Site::default() };
        let mut own = Site { script: node.script.clone(), ..blank.clone() };
        let meta = (self.meta_of)(&node.script).unwrap_or_default();
        own.incidental = meta.incidental;
        own.has_services = !node.services.is_empty();
        let outlines = self.project.outlines_of(node);
        own.begins.extend(outlines.iter().filter_map(title_of_outline).map(str::to_owned));
        for param in meta.params().iter().filter(|param| !node.params.contains_key(&param.name)) {
            own.add_data(&param.default);
        }
        for data in
            node.params.values().chain(node.args.values()).filter_map(|value| value.as_plain())
        {
            own.add_data(data);
        }
        self.add_scripts(&mut own, vec![FileId::script(&node.script)], Some((node, &meta)));

        let mut sites = Vec::new();
        for (_, text) in node.expressions() {
            if node.params.values().any(|value| value.as_expr() == Some(text)) {
                own.is_open = true;
                self.add_expression(&mut own, text, Some(node));
            } else {
                let mut site = Site { numbers: own.numbers.clone(), ..blank.clone() };
                site.numbers.retain(|_| LuaText::Expression(text).facts().reads_global("params"));
                self.add_expression(&mut site, text, Some(node));
                sites.push(site);
            }
        }
        sites.push(own);
        if let Some((key, list)) = node.written_key().zip(node.list()) {
            let mut rounds = blank.clone();
            rounds.add_data(list.as_plain().unwrap_or(&Json::Null));
            rounds.write(Part::Key, Whose::Own, KeySet::one(key));
            sites.push(rounds);
        }
        if node.hours.is_some() || node.days.is_some() || node.once {
            let mut entry = Site { uses: ["hour"].into(), ..blank };
            entry.numbers.extend(node.hours.iter().flatten().map(|hour| hour.value()));
            entry.numbers.extend((node.once || node.hours.is_none()).then_some(0.0));
            entry.moduli.extend(node.days.is_some().then_some(7.0));
            sites.push(entry);
        }
        sites.into_iter().map(Site::finished).collect()
    }

    pub fn site_of_expression(&self, text: &str) -> Site {
        let mut site = Site::default();
        self.add_expression(&mut site, text, None);
        site.finished()
    }

    /// A host script may look at anything that happens, and act on it at any time.
    pub fn site_of_host(&self, script: &str) -> Site {
        let mut site = Site { script: script.to_owned(), ..Site::default() };
        self.add_scripts(&mut site, vec![FileId::script(script)], None);
        site.read(Part::Event, Whose::Anyone, KeySet::anything());
        site.finished()
    }

    fn add_expression(&self, site: &mut Site, text: &str, node: Option<&Node>) {
        let lua = LuaText::Expression(text);
        site.add_lua(&lua.facts(), node, &Meta::default(), true);
        self.add_scripts(site, self.project.modules_of(lua), None);
    }

    /// `user` is the node that runs the first of them.
    fn add_scripts(&self, site: &mut Site, roots: Vec<FileId>, user: Option<(&Node, &Meta)>) {
        let no_meta = Meta::default();
        for file in self.project.uses(roots.clone()).0 {
            let Some(source) = self.project.script(&file.name) else { continue };
            let is_custom = self.project.files.get(&file).is_some_and(|file| file.path.is_some());
            let (node, meta) = user.filter(|_| roots[0] == file).unzip();
            site.add_lua(
                &LuaText::Script(source).facts(),
                node,
                meta.unwrap_or(&no_meta),
                is_custom,
            );
            if is_custom {
                if node.is_none() {
                    site.read(Part::Module, Whose::Anyone, KeySet::one(&file.name));
                }
                site.scripts.push(file.name);
            }
        }
    }
}

impl Site {
    pub fn uses(&self, word: &str) -> bool {
        self.uses.contains(word)
    }

    pub fn largest_number(&self) -> f64 {
        self.numbers.iter().fold(0.0, |largest, number| number.abs().max(largest))
    }

    pub fn add_data(&mut self, data: &Json) {
        match data {
            Json::Number(number) => self.numbers.extend(number.as_f64()),
            Json::String(word) => _ = self.words.insert(word.clone()),
            Json::Array(items) => items.iter().for_each(|item| self.add_data(item)),
            Json::Object(fields) => fields.values().for_each(|item| self.add_data(item)),
            Json::Null | Json::Bool(_) => {}
        }
    }

    pub fn read(&mut self, part: Part, whose: Whose, names: KeySet) {
        self.reads.extend((!names.is_empty()).then_some(Touch { part, whose, names }));
    }

    pub fn write(&mut self, part: Part, whose: Whose, names: KeySet) {
        self.writes.extend((!names.is_empty()).then_some(Touch { part, whose, names }));
    }

    fn finished(mut self) -> Self {
        let counts = self.reads.iter().filter(|touch| touch.part.is_count());
        let names =
            counts.map(|touch| touch.names.named.len() + 2 * usize::from(touch.names.is_anything));
        self.is_open |= names.sum::<usize>() > 1;
        if self.keeps_state {
            let modules = self.reads.iter().filter(|touch| touch.part == Part::Module);
            self.writes.extend(Vec::from_iter(modules.cloned()));
        }
        self
    }

    fn add_lua(&mut self, facts: &Facts, node: Option<&Node>, meta: &Meta, is_custom: bool) {
        let users = Vec::from_iter(node);
        self.add_keys(facts, node, meta, is_custom);
        self.add_listening(facts, node, meta, is_custom);
        for call in &facts.deeds.calls {
            let needed = meta.only_with.get(call.method.name).zip(node);
            if needed.is_none_or(|(param, node)| node.params.contains_key(param)) {
                let whose = if call.is_on_agent { Whose::Own } else { Whose::Known };
                self.add_call(call.method, whose, KeySet::of(&call.names, facts, &users));
            }
        }
        let numbers = &facts.numbers;
        self.fractions = self.fractions.max(numbers.fractions);
        self.reads_elapsed |= facts.names.contains_key("elapsed");
        for (field, usage) in &numbers.clock {
            let known = self.clock.entry(field).or_insert(*usage);
            *known = (*known).max(*usage);
        }
        if !is_custom {
            return;
        }
        self.is_custom = true;
        self.begins.extend(facts.calls("converse").then(|| ANY_TITLE.to_owned()));
        self.is_open |= !facts.args.0.is_empty();
        self.numbers.extend(&numbers.written);
        self.moduli.extend(&numbers.moduli);
        self.scales |= numbers.scales;
        self.words.extend(facts.texts.words.iter().cloned());
        self.reads_restored |= facts.names.contains_key("restored");
        self.keeps_state |= facts.deeds.keeps_state;
        let fields = KeySet { named: facts.names.keys().cloned().collect(), is_anything: false };
        if ["x", "y", "vx", "vy", "heading", "moving"].iter().any(|field| fields.contains(field)) {
            self.use_part("senses", Whose::Known, KeySet::anything(), false);
        }
        self.read(Part::Field, Whose::Known, fields);
        self.write(Part::Field, Whose::Known, KeySet::of(&facts.deeds.fields_set, facts, &users));
        if facts.calls.has_unknown() {
            self.may_do_anything();
        }
    }

    fn may_do_anything(&mut self) {
        self.uses.extend(["rooms", "senses", "zones", "kills"]);
        for part in Part::ALL {
            self.read(part, Whose::Anyone, KeySet::anything());
            self.write(part, Whose::Anyone, KeySet::anything());
        }
    }

    fn add_keys(&mut self, facts: &Facts, node: Option<&Node>, meta: &Meta, is_custom: bool) {
        let users = Vec::from_iter(node);
        let keys = |uses: &KeyUses, is_meant: fn(Access) -> bool| {
            KeySet::of(
                uses.0.iter().filter(|usage| is_meant(usage.access)).map(|usage| &usage.key),
                facts,
                &users,
            )
        };
        let is_of_others = is_custom && facts.calls.other_changes >= Changes::Agents;
        let whose = if is_of_others { Whose::Known } else { Whose::Own };
        // To add to a key is not to test it, unless the node has more than a key and an amount, such as a bound.
        let only_adds = !is_custom
            && !meta.adds_to.is_empty()
            && node.is_some_and(|node| {
                node.params.keys().all(|param| *param == meta.adds_to || param == "amount")
            });
        for (part, whose, uses) in
            [(Part::Key, whose, &facts.bb), (Part::Shared, Whose::Anyone, &facts.shared)]
        {
            if !only_adds {
                self.read(part, whose, keys(uses, |access| access != Access::Write));
            }
            let is_write = match is_custom {
                true => |access| matches!(access, Access::Write | Access::Change),
                false => |access| access == Access::Write,
            };
            self.write(part, whose, keys(uses, is_write));
        }
    }

    fn add_listening(&mut self, facts: &Facts, node: Option<&Node>, meta: &Meta, is_custom: bool) {
        if !facts.names.contains_key("trigger") {
            return;
        }
        let mut hears =
            KeySet { named: facts.compared_events.iter().cloned().collect(), is_anything: false };
        for param in meta.params().iter().filter(|param| param.of == Type::Event) {
            let given = node.and_then(|node| node.params.get(&param.name));
            match given.map_or(Some(&param.default), |value| value.as_plain()) {
                Some(name) => hears.named.extend(name.as_str().map(str::to_owned)),
                None => hears.is_anything = true,
            }
        }
        hears.is_anything |= is_custom && hears.is_empty();
        self.read(
            Part::Event,
            Whose::Own,
            if is_custom { KeySet::anything() } else { hears.clone() },
        );
        self.hears.extend(&hears);
    }

    fn add_call(&mut self, method: &'static api::ApiEntry, whose: Whose, names: KeySet) {
        if method.name == "heard" {
            self.hears.extend(&names);
            return self.read(Part::Event, Whose::Own, names);
        }
        let moves = method.is_in_group("moves").then_some(&"places");
        for word in method.reads.iter().chain(moves) {
            self.use_part(word, whose, names.clone(), false);
        }
        for word in method.writes.iter().chain(moves) {
            self.use_part(word, whose, names.clone(), true);
        }
        let is_for_all = |event: &&&str| api::event(event).is_some_and(|event| !event.has_ticket);
        for event in method.raises.iter().filter(is_for_all) {
            self.write(Part::Event, Whose::Known, KeySet::one(event));
        }
        if method.changes >= Changes::Agents && method.writes.is_empty() {
            self.may_do_anything();
        }
    }

    /// `word` is one of `@reads` or `@writes`, and `names` are those of the call's first argument.
    fn use_part(&mut self, word: &'static str, whose: Whose, names: KeySet, is_write: bool) {
        self.uses.insert(word);
        let any = KeySet::anything;
        let server = || KeySet {
            named: ["QuestProgress", "QuestComplete"].map(String::from).into(),
            is_anything: false,
        };
        let touches = match word {
            "items" => vec![(Part::Item, whose, names)],
            "ground" if is_write => {
                vec![(Part::Ground, Whose::Anyone, names), (Part::Item, whose, any())]
            }
            "ground" => vec![(Part::Ground, Whose::Anyone, names)],
            "quests" => vec![(Part::Quest, whose, names)],
            "events" => vec![(Part::Event, whose, names)],
            "messages" => vec![(Part::Message, whose, names), (Part::Event, whose, server())],
            "things" if names.is_empty() => Vec::new(),
            "things" => vec![(Part::Thing, Whose::Anyone, names)],
            "doors" => vec![(Part::Door, Whose::Anyone, any())],
            "life" if is_write => {
                vec![(Part::Life, Whose::Known, any()), (Part::Event, Whose::Known, server())]
            }
            "life" => vec![(Part::Life, Whose::Known, any())],
            "kills" => vec![(Part::Life, Whose::Anyone, any())],
            "places" if is_write => vec![(Part::Place, whose, any())],
            "places" | "senses" => {
                vec![(Part::Place, Whose::Known, any()), (Part::Door, Whose::Anyone, any())]
            }
            "zones" => vec![(Part::Place, whose, any())],
            _ => Vec::new(),
        };
        for (part, whose, names) in touches {
            if is_write { self.write(part, whose, names) } else { self.read(part, whose, names) }
        }
    }
}
