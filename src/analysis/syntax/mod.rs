//! A script's syntax tree with its names resolved, and what can be told from it about a value.

mod build;

use std::collections::{BTreeSet, HashMap};

/// A place in [`Syntax::nodes`].
pub type Id = usize;

/// Stands in a text for a part that is worked out while the script runs.
pub const UNKNOWN_PART: &str = "…";
/// How many expressions one question follows at most, so that no script makes an export slow.
pub const MOST_FOLLOWED: usize = 2000;
/// How deep a question goes into the parts of an expression.
const DEEPEST: usize = 4;

pub const STRING_FUNCTIONS: [&str; 16] = [
    "byte", "char", "find", "format", "gmatch", "gsub", "len", "lower", "match", "pack",
    "packsize", "rep", "reverse", "sub", "unpack", "upper",
];

pub enum Expr {
    Nil,
    Boolean,
    /// As it is written.
    Number(String),
    /// With its escapes read.
    Text(String),
    Global(String),
    /// A place in [`Syntax::locals`].
    Local(usize),
    /// An object and a key.
    Field(Id, Id),
    Call(Id, Vec<Id>),
    /// `written` is the source of the arguments.
    Method {
        object: Id,
        name: String,
        arguments: Vec<Id>,
        written: String,
    },
    Unary(String, Id),
    Binary(String, Id, Id),
    /// Each value with its key, unless it is an item of the list.
    Table(Vec<(Option<Id>, Id)>),
    /// A place in [`Syntax::functions`].
    Function(usize),
    Unknown,
}

pub struct Node {
    pub expr: Expr,
    pub line: u32,
    /// It stands on the left of an assignment.
    pub is_target: bool,
}

pub struct Local {
    pub name: String,
    pub is_parameter: bool,
    /// How many functions stand round its declaration.
    depth: usize,
}

#[derive(Default)]
pub struct Function {
    pub line: u32,
    /// The locals of outer functions that it or a function inside it uses.
    pub upvalues: BTreeSet<usize>,
    /// The globals that it or a function inside it uses.
    pub globals: BTreeSet<String>,
    parameters: Vec<usize>,
    has_varargs: bool,
    /// The first value of each `return`.
    results: Vec<Id>,
}

#[derive(Default)]
pub struct Syntax {
    /// Every expression, each after its parts.
    pub nodes: Vec<Node>,
    pub locals: Vec<Local>,
    /// The first is the top level.
    pub functions: Vec<Function>,
    /// Each target with its value.
    pub assignments: Vec<(Id, Id)>,
    /// The lines that begin with the bracket of a call from the line before.
    pub late_brackets: Vec<u32>,
    /// The lines on which a function that takes `...` uses an `arg` from outside it.
    pub outer_args: Vec<u32>,
    /// What each variable or field is ever given, by its [`place`](Self::place).
    values: HashMap<String, Vec<Id>>,
}

impl Syntax {
    pub fn expr(&self, id: Id) -> &Expr {
        &self.nodes[id].expr
    }

    /// What the top level returns first.
    pub fn result(&self) -> Option<Id> {
        self.functions.first()?.results.first().copied()
    }

    /// The text, if the expression is one as it stands.
    pub fn text(&self, id: Id) -> Option<&str> {
        match self.expr(id) {
            Expr::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A key for a variable, or for a field of one. All fields whose keys are computed count as one.
    fn place(&self, mut id: Id) -> Option<String> {
        let mut path = String::new();
        for _ in 0..=DEEPEST {
            match self.expr(id) {
                Expr::Global(name) => return Some(format!("{name}{path}")),
                Expr::Local(local) => return Some(format!("#{local}{path}")),
                Expr::Field(object, key) => {
                    path = format!(".{}{path}", self.text(*key).unwrap_or(UNKNOWN_PART));
                    id = *object;
                }
                _ => break,
            }
        }
        None
    }

    /// The expressions from which this one may have its value. It follows assignments, tables, `and`, `or`, and calls
    /// of the script's own functions, in whatever order they run.
    pub fn origins(&self, id: Id) -> Vec<Id> {
        self.origins_within(id, DEEPEST, &mut { MOST_FOLLOWED })
    }

    fn origins_within(&self, id: Id, depth: usize, room: &mut usize) -> Vec<Id> {
        let mut found = Vec::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop().filter(|_| *room > 0) {
            *room -= 1;
            if !seen.insert(id) {
                continue;
            }
            let given = self.place(id).and_then(|place| self.values.get(&place));
            waiting.extend(given.into_iter().flatten().take(*room));
            let mut origins_of = |part: &Id| match depth {
                0 => Vec::new(),
                _ => self.origins_within(*part, depth - 1, room),
            };
            match self.expr(id) {
                Expr::Binary(sign, _, right) if sign == "and" => waiting.push(*right),
                Expr::Binary(sign, left, right) if sign == "or" => waiting.extend([left, right]),
                Expr::Local(local) if !self.locals[*local].is_parameter => {}
                Expr::Global(_) if given.is_some() => {}
                Expr::Field(object, key) => {
                    for table in origins_of(object) {
                        waiting.extend(self.fields_of(table, self.text(*key)));
                    }
                    found.push(id);
                }
                Expr::Call(callee, _) => {
                    for function in origins_of(callee) {
                        if let Expr::Function(function) = self.expr(function) {
                            waiting.extend(&self.functions[*function].results);
                        }
                    }
                    found.push(id);
                }
                _ => found.push(id),
            }
        }
        found
    }

    /// The values that a table's constructor gives this key, or with none any key.
    pub fn fields_of(&self, table: Id, name: Option<&str>) -> Vec<Id> {
        let Expr::Table(fields) = self.expr(table) else { return Vec::new() };
        let fits = |key: &Option<Id>| name.is_none() || key.and_then(|key| self.text(key)) == name;
        fields.iter().filter(|(key, _)| fits(key)).map(|(_, value)| *value).collect()
    }

    /// The values that the script puts into a list, in its constructor or later.
    pub fn items_of(&self, list: Id) -> Vec<Id> {
        let first = self.origins(list).into_iter().flat_map(|table| self.fields_of(table, None));
        let later = self.place_of_items(list).and_then(|place| self.values.get(&place));
        first.chain(later.into_iter().flatten().copied()).collect()
    }

    fn place_of_items(&self, list: Id) -> Option<String> {
        Some(format!("{}.{UNKNOWN_PART}", self.place(list)?))
    }

    /// The keys that the script gives a table, in its constructor or later.
    pub fn keys_of(&self, table: Id) -> Vec<Id> {
        let tables = self.origins(table);
        let mut keys = Vec::new();
        for table in &tables {
            if let Expr::Table(fields) = self.expr(*table) {
                keys.extend(fields.iter().filter_map(|(key, _)| *key));
            }
        }
        for (target, _) in &self.assignments {
            if let Expr::Field(object, key) = self.expr(*target)
                && self.place(*object) == self.place(table)
            {
                keys.push(*key);
            }
        }
        keys
    }

    /// The name of a global or of a parameter.
    pub fn variable(&self, id: Id) -> Option<&str> {
        match self.expr(id) {
            Expr::Global(name) => Some(name),
            Expr::Local(local) => Some(&self.locals[*local].name),
            _ => None,
        }
    }

    /// The names that the value may have outside the script, such as `agent` and `math.atan`.
    pub fn names(&self, id: Id) -> Vec<String> {
        let mut names = Vec::new();
        for origin in self.origins(id) {
            names.extend(self.variable(origin).map(str::to_owned));
            if let Expr::Field(object, key) = self.expr(origin)
                && let Some(key) = self.text(*key)
            {
                let owners = self.origins(*object).into_iter().filter_map(|id| self.variable(id));
                names.extend(owners.map(|owner| format!("{owner}.{key}")));
            }
        }
        names
    }

    pub fn is_named(&self, id: Id, name: &str) -> bool {
        self.names(id).iter().any(|own| own == name)
    }

    /// The functions that a call may be of, and its arguments. `text:rep(2)` is `string.rep(text, 2)`.
    pub fn call(&self, id: Id) -> Option<(Vec<String>, Vec<Id>)> {
        match self.expr(id) {
            Expr::Call(callee, arguments) => Some((self.names(*callee), arguments.clone())),
            Expr::Method { object, name, arguments, .. }
                if STRING_FUNCTIONS.contains(&name.as_str()) =>
            {
                Some((vec![format!("string.{name}")], [&[*object], &arguments[..]].concat()))
            }
            _ => None,
        }
    }

    /// The text that an expression joins together, with [`UNKNOWN_PART`] for what cannot be told.
    pub fn joined_text(&self, id: Id) -> String {
        let mut joined = String::new();
        let mut waiting = vec![id];
        for _ in 0..MOST_FOLLOWED {
            let Some(part) = waiting.pop() else { break };
            let origins = self.origins(part);
            match origins.first().filter(|_| origins.len() == 1).map(|only| self.expr(*only)) {
                Some(Expr::Text(text)) => joined.push_str(text),
                Some(Expr::Binary(sign, left, right)) if sign == ".." => {
                    waiting.extend([right, left])
                }
                _ => joined.push_str(UNKNOWN_PART),
            }
        }
        joined
    }
}
