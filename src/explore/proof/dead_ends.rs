//! Looks for a situation from which a goal can no longer be met, and says what it lacks there.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::graph::NodeIndex;

use super::game::{Effect, Game, Standing};
use super::goal::{Aim, Goal};
use super::graph::{leading_to, shortest_story};
use super::inquiry::{Inquiry, Proceedings};
use super::moves::Move;
use super::notes::Fault;
use super::report::Stage;
use super::search::{Graph, Model, Search, root};
use super::story::{self, Claim};
use super::talk::Hearing;
use super::units::Unit;
use crate::QuestStatus;
use crate::analysis::LuaText;
use crate::explore::NodeKey;
use crate::project::words::test_words;
use crate::project::{outline_name, place_in_yarn};
use crate::tree::Kind;

/// What must stay within reach.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Met,
    /// Of an optional quest: it is not active.
    Ended,
}

pub struct DeadEnds {
    goal: usize,
    target: Target,
    /// Situations that only looked dead, by the state with which they were searched.
    excused: HashSet<NodeIndex>,
}

/// What came of searching afresh from one state.
enum Confirmation {
    /// All the moves of a way to the target.
    Escape(Vec<Move>),
    Dead(Aftermath),
    Unknown,
}

/// All that can still happen after a dead end.
struct Aftermath {
    /// Each node that has run, and whether it has ever succeeded.
    nodes: HashMap<NodeKey, bool>,
    hearing: Hearing,
}

impl DeadEnds {
    pub fn new(goal: usize) -> Self {
        Self { goal, target: Target::Met, excused: HashSet::new() }
    }

    fn is_there(&self, mark: &[Standing]) -> bool {
        match self.target {
            Target::Met => mark[self.goal].is_met,
            Target::Ended => mark[self.goal].status != QuestStatus::Active,
        }
    }

    fn gets_there(&self, effect: &Effect) -> bool {
        let goals = if self.target == Target::Met { &effect.done } else { &effect.ended };
        !effect.is_suggested && goals.contains(&self.goal)
    }

    /// For each situation, whether the target can be reached from it. `is_unknown` picks those that are taken to lead there.
    fn alive(&self, graph: &Graph<Game>, is_unknown: impl Fn(NodeIndex) -> bool) -> Vec<bool> {
        let is_goal = |at: &NodeIndex| {
            (*at != root() && self.is_there(&graph[*at].mark))
                || graph.edges(*at).any(|edge| self.gets_there(&edge.weight().effect))
                || is_unknown(*at)
        };
        leading_to(graph, graph.node_indices().filter(is_goal), |edge| !edge.effect.is_suggested)
    }

    fn hopeful(&self, graph: &Graph<Game>) -> Vec<bool> {
        self.alive(graph, |at| graph[at].is_open() || self.excused.contains(&at))
    }

    pub fn is_ever_met(&self, search: &Search<Game>) -> bool {
        Self::new(self.goal).alive(&search.graph, |_| false)[root().index()]
    }

    pub fn look_for(&mut self, proceedings: &mut Proceedings) {
        let goal = &proceedings.inquiry.goals[self.goal];
        let is_optional = matches!(goal.aim, Aim::Quest { is_optional: true, .. });
        while !proceedings.is_cancelled && !proceedings.has_finding(goal) {
            let graph = &proceedings.search.graph;
            self.target = Target::Met;
            if is_optional && self.hopeful(graph)[root().index()] {
                self.target = Target::Ended;
            }
            let alive = self.hopeful(graph);
            let Some((dead, _)) = shortest_story(graph, |at| at != root() && !alive[at.index()])
            else {
                return proceedings.require_some_way(self.goal);
            };
            self.excused.insert(dead);
            let claim = Claim::Situation(graph[dead].key);
            let Some(shown) = proceedings.shortest(proceedings.stories_to(dead), &claim, false)
            else {
                // A run that has been ended has no story of its own: that is told as the fault which ended it.
                if graph.edges(dead).next().is_some() {
                    proceedings.add_finding(None, "a dead end");
                }
                continue;
            };
            match self.confirm(proceedings, shown.moves.clone()) {
                Confirmation::Escape(moves) => {
                    proceedings.search.follow(&mut proceedings.game, &moves);
                    proceedings.explore();
                }
                Confirmation::Unknown => {}
                Confirmation::Dead(aftermath) => {
                    self.excused.remove(&dead);
                    let is_from_the_start = !alive[root().index()];
                    let inquiry = proceedings.inquiry;
                    let ending = |game: &Game, _: &_| {
                        self.fault(inquiry, game, aftermath, is_from_the_start)
                    };
                    let finding = story::tell(inquiry, &shown, &claim, false, ending);
                    return proceedings.add_finding(finding, "a dead end");
                }
            }
        }
    }

    /// Another state with the same key may have had less time left, so a dead end is searched afresh from this very one.
    fn confirm(&self, proceedings: &Proceedings, moves: Vec<Move>) -> Confirmation {
        let mut game = Game::new(proceedings.inquiry, false);
        game.has_suggested_surprises = false;
        game.listen();
        // A count that has outgrown its ceiling may be brought down again, step by step.
        game.replay(&moves);
        game.driver.viewer.headroom = game.driver.view.excess;
        let mut search = Search::new(&mut game, moves, proceedings.search.limits);
        search.is_strict = true;
        let mut escape = None;
        let count = proceedings.search.graph.node_count() - 1;
        search.run(&mut game, |search, edge| {
            let graph = &search.graph;
            let is_there =
                graph.edge_endpoints(edge).is_some_and(|(_, to)| self.is_there(&graph[to].mark));
            if is_there || self.gets_there(&graph[edge].effect) {
                escape = Some(search.moves_so_far());
            }
            escape.is_none() && (proceedings.listener)(count)
        });
        match escape {
            Some(moves) => Confirmation::Escape(moves),
            None if search.is_whole() || proceedings.search.is_whole() => {
                let notes = &game.driver.notes;
                let hearing = notes.hearing.take().unwrap_or_default();
                Confirmation::Dead(Aftermath { nodes: notes.take_nodes(), hearing })
            }
            None => Confirmation::Unknown,
        }
    }

    fn fault(
        &self,
        inquiry: &Inquiry,
        game: &Game,
        mut aftermath: Aftermath,
        is_from_the_start: bool,
    ) -> Fault {
        let goal = &inquiry.goals[self.goal];
        let rule = goal.rule.map(|rule| &inquiry.plan.rules[rule]);
        let player = inquiry.plan.player_name.clone();
        let agent = rule.map_or(player.clone(), |rule| {
            Some(rule.agent.clone()).filter(|agent| !agent.is_empty())
        });
        if let Some(play) = &game.driver.play {
            let brains = play.simulation.state.agents.iter().flat_map(|agent| &agent.brains);
            for node in brains.flat_map(|brain| brain.running()) {
                aftermath.nodes.entry((node.tree.clone(), node.id.clone())).or_default();
            }
        }
        let (lack, node) = lack(inquiry, goal, &aftermath);
        let nothing = if is_from_the_start { "nothing" } else { "now nothing" };
        let words = match (&goal.aim, rule) {
            (Aim::Quest { agent, quest, .. }, _) if self.target == Target::Ended => {
                format!("{nothing} can end {}{lack}", game.title(agent, quest))
            }
            (Aim::Quest { agent, quest, .. }, _) => {
                format!("{nothing} can finish {}{lack}", game.title(agent, quest))
            }
            (_, Some(rule)) => format!("{nothing} can meet the rule “{}”{lack}", rule.words()),
            (_, None) => {
                format!("{nothing} gets {} out of the dialogue", player.unwrap_or_default())
            }
        };
        let place = goal.rule.map_or("the dialogue".to_owned(), Fault::place_of_rule);
        Fault { place, words, agent, node }
    }

    /// A quest's stages and endings, in the order in which they were first seen.
    pub fn stages(&self, proceedings: &Proceedings) -> Vec<Stage> {
        let graph = &proceedings.search.graph;
        let has_fault = proceedings.has_finding(&proceedings.inquiry.goals[self.goal]);
        let alive = self.hopeful(graph);
        let game = &proceedings.game;
        let stage_in = |at: NodeIndex| graph[at].mark[self.goal].stage;
        let steps = Vec::from_iter(
            game.steps.iter().filter(|(goal, from, to)| *goal == self.goal && from != to),
        );
        let mut seen = BTreeSet::from_iter(graph.node_indices().skip(1).map(stage_in));
        seen.extend(steps.iter().flat_map(|(_, from, to)| [from, to]));
        let places = BTreeMap::from_iter(seen.iter().zip(0..));
        let stage = |seen: &u32| {
            let (status, words) = game.stages.get(*seen as usize).cloned().unwrap_or_default();
            Stage { status, words, ..Stage::default() }
        };
        let mut stages = Vec::from_iter(seen.iter().map(stage));
        for at in graph.node_indices().skip(1).filter(|at| has_fault && !alive[at.index()]) {
            stages[places[&stage_in(at)]].is_dead_end = true;
        }
        for (_, from, to) in steps {
            stages[places[from]].next.insert(places[to]);
        }
        stages
    }
}

/// What the goal's own trees wait for in vain, such as ", which needs …", and the node that does.
fn lack(
    inquiry: &Inquiry,
    goal: &Goal,
    Aftermath { nodes, hearing }: &Aftermath,
) -> (String, Option<NodeKey>) {
    const MOST_TOLD: usize = 2;
    let plan = &inquiry.plan;
    let succeeds = goal.rule.and_then(|rule| plan.rules[rule].succeeds.as_ref());
    let is_its_own = |unit: &&Unit| match succeeds {
        Some(tree) => unit.trees.contains(tree),
        None => goal
            .reads
            .iter()
            .any(|read| read.part != super::site::Part::Life && unit.may_write(read)),
    };
    let trees = inquiry.slice.members.iter().filter(is_its_own).flat_map(|unit| &unit.trees);
    let mut closed = Vec::new();
    let mut stuck = Vec::new();
    let mut top = None;
    for (name, tree) in trees.filter_map(|name| Some((name, plan.whole.project.tree(name)?))) {
        let key = |id: &String| (name.clone(), id.clone());
        top = top.or(tree.root.as_ref().map(|root| key(&root.id)));
        for node in tree.live_nodes().filter(|node| nodes.get(&key(&node.id)).is_some()) {
            let is_leaf = matches!(node.kind, Kind::Action | Kind::Await | Kind::Condition);
            if is_leaf && !nodes[&key(&node.id)] {
                stuck.push((format!("“{}”", plan.card(name, &node.id)), key(&node.id)));
            }
            for child in
                node.enabled_children().filter(|child| !nodes.contains_key(&key(&child.id)))
            {
                if let Some(guard) = child.guard() {
                    closed.push((!is_about_items(guard), test_words(guard), key(&child.id)));
                }
            }
        }
    }
    let beginnings = inquiry.slice.members.iter().filter_map(|unit| unit.beginning.as_ref());
    for outline in
        beginnings.flat_map(|beginning| &beginning.titles).map(|title| outline_name(title).name)
    {
        let tests =
            plan.whole.project.tree(&outline).into_iter().flat_map(|tree| tree.live_nodes());
        for test in tests.filter(|node| node.kind == Kind::Condition) {
            let Some((file, line)) = place_in_yarn(&test.id) else { continue };
            let place = (file.to_owned(), line);
            if let Some(text) =
                hearing.failed_test(&place).filter(|_| inquiry.slice.talk.lines.contains(&place))
            {
                let words = Some(test_words(&test.when)).filter(|words| words.starts_with("has "));
                let key = (outline.clone(), test.id.clone());
                closed.push((!is_about_items(&test.when), words.unwrap_or(text.to_owned()), key));
            }
        }
    }
    closed.sort_by_key(|(is_other, ..)| *is_other);
    let list = |all: Vec<&String>, joint| {
        Vec::from_iter(all.into_iter().take(MOST_TOLD).cloned()).join(joint)
    };
    match (closed.first(), stuck.first()) {
        (Some((is_other, words, node)), stuck) if !is_other || stuck.is_none() => {
            (needs(words), Some(node.clone()))
        }
        (_, Some((_, node))) => (
            format!(
                ", which gets no further than {}",
                list(stuck.iter().map(|(words, _)| words).collect(), " and ")
            ),
            Some(node.clone()),
        ),
        _ => (String::new(), top),
    }
}

fn is_about_items(test: &str) -> bool {
    let facts = LuaText::Expression(test).facts();
    facts.calls("carries") && facts.calls.methods.len() == 1
}

fn needs(test: &str) -> String {
    match test.strip_prefix("has ") {
        Some(items) => format!(", which needs {items}"),
        None => format!(", which needs “{test}” to be true"),
    }
}
