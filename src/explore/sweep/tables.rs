//! A report's figures as tables, for the window and for the command line.

use std::cmp::Ordering;

use super::{NodeReport, Quantity, Report, Span, names, value_text};
use crate::explore::NodeKey;
use crate::tree::{Json, Kind};
use crate::words::{percent, rounded};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub about: Subject,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Node(NodeKey),
    Combination(usize),
    /// Its place among the report's outcomes.
    Run(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    /// What it is sorted by, if not by its text.
    pub number: Option<f64>,
}

impl Cell {
    fn text(text: &str) -> Self {
        Self { text: text.to_owned(), number: None }
    }

    fn count(count: u64) -> Self {
        Self { text: count.to_string(), number: Some(count as f64) }
    }

    fn share(part: u64, whole: u64) -> Self {
        let share = part as f64 / whole.max(1) as f64;
        Self { text: percent(share), number: Some(share) }
    }

    fn value(value: &Json) -> Self {
        Self { text: value_text(value), number: value.as_f64() }
    }

    fn seed(span: Span) -> Self {
        span.seed.map(Self::count).unwrap_or_default()
    }

    fn compare(&self, other: &Self) -> Ordering {
        let by_number = self.number.partial_cmp(&other.number).unwrap_or(Ordering::Equal);
        by_number.then_with(|| self.text.to_lowercase().cmp(&other.text.to_lowercase()))
    }
}

impl Table {
    fn new(title: &str, columns: &[&str], rows: impl IntoIterator<Item = Row>) -> Self {
        Self {
            title: title.to_owned(),
            columns: columns.iter().map(|&column| column.to_owned()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    /// Equal rows keep their order.
    pub fn sort(&mut self, column: usize, is_descending: bool) {
        self.rows.sort_by(|a, b| {
            let order = a.cells[column].compare(&b.cells[column]);
            if is_descending { order.reverse() } else { order }
        });
    }
}

impl Report {
    /// A row for each combination, with each quantity and its interval. `quantities` are the report's own.
    pub fn results(&self, quantities: &[Quantity]) -> Option<Table> {
        let tuning = self.tuning.as_ref()?;
        let has_timeouts = self.outcomes.iter().any(|run| run.timed_out);
        let mut columns = Vec::from_iter(tuning.varied.iter().map(|varied| varied.what.as_str()));
        columns.extend(quantities.iter().map(|quantity| quantity.name.as_str()));
        columns.push("Runs");
        columns.extend(has_timeouts.then_some("Out of time"));
        let row = |combination| {
            let runs = &self.outcomes[self.runs_of(combination)];
            let mut cells = Vec::from_iter(tuning.values(combination).into_iter().map(Cell::value));
            cells.extend(quantities.iter().map(|quantity| match quantity.estimates[combination] {
                Some(one) => Cell { text: quantity.words_of(one), number: Some(one.mean) },
                None => Cell::default(),
            }));
            cells.push(Cell::count(runs.len() as u64));
            let timed_out = runs.iter().filter(|run| run.timed_out).count();
            cells.extend(has_timeouts.then(|| Cell::count(timed_out as u64)));
            Row { about: Subject::Combination(combination), cells }
        };
        let title = "Results, with 95% confidence intervals";
        Some(Table::new(title, &columns, (0..tuning.combinations()).map(row)))
    }

    /// A row for each run of one combination.
    pub fn runs_table(&self, quantities: &[Quantity], combination: usize) -> Table {
        let values = self.tuning.as_ref().map(|tuning| tuning.words(combination));
        let title = match values.filter(|words| !words.is_empty()) {
            Some(values) => format!("Runs with {values}"),
            None => "Runs".to_owned(),
        };
        let mut columns = vec!["Seed"];
        columns.extend(quantities.iter().map(|quantity| quantity.name.as_str()));
        let row = |run: usize| {
            let mut cells = vec![Cell::count(self.outcomes[run].seed)];
            cells.extend(quantities.iter().map(|quantity| Cell {
                text: quantity.words_of_run(run),
                number: quantity.samples[run],
            }));
            Row { about: Subject::Run(run), cells }
        };
        Table::new(&title, &columns, self.runs_of(combination).map(row))
    }

    /// The tables about nodes, leaving out the empty ones.
    pub fn tables(&self) -> Vec<Table> {
        let nodes = NodeTables {
            report: self,
            names: names::distinct(&self.nodes),
            parents: names::parents(&self.nodes),
        };
        let mut tables = vec![
            nodes.endings(),
            nodes.odds("Real odds of weighted choices", |node| node.weighted),
            nodes.odds("Answers that were picked", |node| node.kind == Kind::Choice),
            nodes.shares(),
            nodes.idle(),
            nodes.actions(),
        ];
        tables.retain(|table| !table.rows.is_empty());
        tables
    }
}

struct NodeTables<'a> {
    report: &'a Report,
    names: Vec<String>,
    parents: Vec<Option<usize>>,
}

impl NodeTables<'_> {
    fn nodes(&self) -> impl Iterator<Item = (usize, &NodeReport)> {
        self.report.nodes.iter().enumerate()
    }

    fn name(&self, index: usize) -> Cell {
        Cell::text(&self.names[index])
    }

    fn seconds(&self, ticks: u64, count: u64) -> Cell {
        let seconds = self.report.seconds_in(ticks) / count.max(1) as f64;
        Cell { text: format!("{} s", rounded(seconds)), number: Some(seconds) }
    }

    /// The mean, the shortest and the longest.
    fn lengths(&self, span: Span) -> [Cell; 3] {
        [(span.ticks, span.count), (span.shortest, 1), (span.longest, 1)]
            .map(|(ticks, count)| self.seconds(ticks, count))
    }

    /// Each child of the parents that ran and that `is_meant` picks, with its parent, family by family.
    fn children(&self, is_meant: fn(&NodeReport) -> bool) -> Vec<(usize, usize)> {
        let nodes = &self.report.nodes;
        let pairs =
            self.parents.iter().zip(0..).filter_map(|(parent, child)| Some(((*parent)?, child)));
        let pairs =
            pairs.filter(|(parent, _)| nodes[*parent].runs > 0 && is_meant(&nodes[*parent]));
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        pairs
    }

    fn endings(&self) -> Table {
        let mut rows = Vec::new();
        for root in self.report.nodes.iter().filter(|node| node.parent.is_none()) {
            for (ending, span) in &root.endings {
                let mut cells = vec![
                    Cell::text(&root.tree),
                    Cell::text(if ending == "running" { "still running" } else { ending }),
                    Cell::share(span.count, root.total().count),
                    Cell::count(span.count),
                ];
                cells.extend(self.lengths(*span));
                cells.push(Cell::seed(*span));
                rows.push(row(root, cells));
            }
        }
        let columns =
            ["Tree", "Ending", "Share", "Times", "Mean", "Shortest", "Longest", "First seed"];
        Table::new("How each tree ended", &columns, rows)
    }

    fn odds(&self, title: &str, is_meant: fn(&NodeReport) -> bool) -> Table {
        let nodes = &self.report.nodes;
        let rows = self.children(is_meant).into_iter().map(|(parent, child)| {
            let total = nodes[child].total();
            let cells = vec![
                self.name(child),
                Cell::share(total.count, nodes[parent].total().count),
                Cell::count(total.count),
                Cell::seed(total),
                self.name(parent),
                Cell::text(&nodes[child].tree),
            ];
            row(&nodes[child], cells)
        });
        Table::new(title, &["Node", "Odds", "Times", "First seed", "Under", "Tree"], rows)
    }

    /// How a parent's time is shared among its children.
    fn shares(&self) -> Table {
        let nodes = &self.report.nodes;
        let is_meant =
            |node: &NodeReport| node.utility || matches!(node.kind, Kind::Schedule | Kind::States);
        let rows = self.children(is_meant).into_iter().map(|(parent, child)| {
            let total = nodes[child].total();
            let cells = vec![
                self.name(child),
                Cell::share(total.ticks, nodes[parent].total().ticks),
                Cell::count(total.count),
                self.name(parent),
                Cell::text(&nodes[child].tree),
            ];
            row(&nodes[child], cells)
        });
        let columns = ["Node", "Share", "Times", "Under", "Tree"];
        Table::new("Time in each entry, state and need", &columns, rows)
    }

    fn idle(&self) -> Table {
        let idle = self.nodes().filter(|(_, node)| node.runs == 0);
        let rows =
            idle.map(|(index, node)| row(node, vec![self.name(index), Cell::text(&node.tree)]));
        Table::new("Never ran", &["Node", "Tree"], rows)
    }

    fn actions(&self) -> Table {
        let is_action = |node: &NodeReport| matches!(node.kind, Kind::Action | Kind::Await);
        let actions = self.nodes().filter(|(_, node)| node.runs > 0 && is_action(node));
        let rows = actions.map(|(index, node)| {
            let total = node.total();
            let failed = node.endings.get("failure").copied().unwrap_or_default();
            let mut cells = vec![
                self.name(index),
                self.seconds(total.ticks, self.report.runs()),
                Cell::count(total.count),
            ];
            cells.extend(self.lengths(total));
            cells.extend([
                Cell::share(failed.count, total.count),
                Cell::seed(failed),
                Cell::text(&node.tree),
            ]);
            row(node, cells)
        });
        let columns = [
            "Node",
            "In a run",
            "Times",
            "Mean",
            "Shortest",
            "Longest",
            "Fails",
            "With seed",
            "Tree",
        ];
        let mut table = Table::new("Time in each action, over all agents", &columns, rows);
        table.sort(1, true);
        table
    }
}

fn row(node: &NodeReport, cells: Vec<Cell>) -> Row {
    Row { about: Subject::Node((node.tree.clone(), node.id.clone())), cells }
}
