//! BehaviorTree.CPP's scripting language as Lua. Where the types are known to mean the same in both,
//! the Lua is plain. Elsewhere it calls the module `values`, which has that language's rules.

use crate::analysis::write::quote;
use crate::import::expression::split;
use crate::runtime::tooling::file_fault;
use crate::tree::Json;

/// What a piece of Lua gives.
#[derive(Clone, Copy, PartialEq)]
pub enum ScriptType {
    Boolean,
    Whole,
    Number,
    Text,
    Unknown,
}

impl ScriptType {
    pub fn of(data: &Json) -> Self {
        match data {
            Json::Number(number) if number.is_f64() => Self::Number,
            Json::Number(_) => Self::Whole,
            Json::Bool(_) => Self::Boolean,
            _ => Self::Text,
        }
    }

    /// The type of what may be either.
    pub fn or(self, other: Self) -> Self {
        if self == other {
            self
        } else if self.is_number() && other.is_number() {
            Self::Number
        } else {
            Self::Unknown
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Number)
    }
}

/// What the translation needs of the tree that the code stands in.
pub trait ScriptScope {
    /// The Lua for a variable, and its type. `written` is the type of what is put into it.
    fn variable(&mut self, name: &str, written: Option<ScriptType>) -> (String, ScriptType);
    /// The Lua that gives the module `values`.
    fn values(&mut self) -> String;
    fn caveat(&mut self, words: &str);
}

// How tightly operators bind. Lua agrees on all that are written as its own operators.
const CHOICE: u8 = 1;
const OR: u8 = 2;
const AND: u8 = 3;
const COMPARISON: u8 = 4;
const BITS: u8 = 5;
const SUM: u8 = 7;
const PREFIX: u8 = 9;
const ATOM: u8 = 10;
/// Lua itself follows about 200 levels.
const DEEPEST: u32 = 60;
const LONGEST_LUA: usize = 20_000;

fn binding(sign: &str) -> Option<u8> {
    Some(match sign {
        "?" => CHOICE,
        "||" => OR,
        "&&" => AND,
        "==" | "!=" | "<" | ">" | "<=" | ">=" => COMPARISON,
        "|" | "^" => BITS,
        "&" => BITS + 1,
        "+" | "-" | ".." => SUM,
        "*" | "/" => SUM + 1,
        _ => return None,
    })
}

#[derive(Clone)]
struct TypedLua {
    lua: String,
    of: ScriptType,
    binds: u8,
}

impl TypedLua {
    fn new(lua: String, of: ScriptType, binds: u8) -> Self {
        Self { lua, of, binds }
    }

    /// Fit to stand beside an operator that binds so tightly.
    fn beside(self, binds: u8) -> String {
        if self.binds < binds { format!("({})", self.lua) } else { self.lua }
    }

    fn joined(self, sign: &str, right: Self, of: ScriptType, binds: u8) -> Self {
        Self::new(format!("{} {sign} {}", self.beside(binds), right.beside(binds + 1)), of, binds)
    }
}

struct Parser<'a, S> {
    tokens: std::iter::Peekable<std::vec::IntoIter<&'a str>>,
    around: &'a mut S,
    depth: u32,
}

/// None, here and below, if the code is more than can be put into Lua.
pub fn test(code: &str, around: &mut impl ScriptScope) -> Option<String> {
    let tokens = split(code.trim().trim_end_matches(';'))?.into_iter().peekable();
    let mut parser = Parser { tokens, around, depth: 0 };
    let term = parser.expression(CHOICE).filter(|_| parser.tokens.peek().is_none())?;
    Some(parser.truth(term).lua).filter(|lua| file_fault("", &format!("return {lua}")).is_none())
}

/// A line of Lua for each assignment.
pub fn statements(code: &str, around: &mut impl ScriptScope) -> Option<Vec<String>> {
    let mut parser = Parser { tokens: split(code)?.into_iter().peekable(), around, depth: 0 };
    let mut lines = Vec::new();
    while let Some(name) = parser.tokens.next() {
        if name != ";" {
            lines.push(parser.assignment(name)?);
        }
    }
    Some(lines).filter(|lines| file_fault("", &lines.join("\n")).is_none())
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || "_@".contains(first))
}

impl<S: ScriptScope> Parser<'_, S> {
    fn call(&mut self, function: &str, terms: &[TypedLua], of: ScriptType) -> TypedLua {
        let arguments = Vec::from_iter(terms.iter().map(|term| term.lua.as_str())).join(", ");
        TypedLua::new(format!("{}.{function}({arguments})", self.around.values()), of, ATOM)
    }

    fn number(&mut self, term: TypedLua) -> TypedLua {
        match term.of {
            ScriptType::Whole | ScriptType::Number => term,
            ScriptType::Boolean => {
                TypedLua::new(format!("{} and 1 or 0", term.beside(AND)), ScriptType::Whole, OR)
            }
            _ => self.call("number", &[term], ScriptType::Number),
        }
    }

    fn truth(&mut self, term: TypedLua) -> TypedLua {
        match term.of {
            ScriptType::Boolean => term,
            ScriptType::Whole | ScriptType::Number => TypedLua::new(
                format!("{} ~= 0", term.beside(BITS)),
                ScriptType::Boolean,
                COMPARISON,
            ),
            _ => self.call("truth", &[term], ScriptType::Boolean),
        }
    }

    fn assignment(&mut self, name: &str) -> Option<String> {
        let sign = self.tokens.next().filter(|_| is_name(name))?;
        let given = self.expression(CHOICE)?;
        let (value, written) = match sign {
            ":=" | "=" => (given.lua, given.of),
            "+=" | "-=" | "*=" | "/=" => {
                let (lua, of) = self.around.variable(name, None);
                let written = if sign == "/=" { ScriptType::Number } else { given.of };
                (self.binary(TypedLua::new(lua, of, ATOM), &sign[..1], given)?.lua, written)
            }
            _ => return None,
        };
        // Adding true to a key leaves a number in it.
        let written = if written == ScriptType::Boolean && sign.len() == 2 && sign != ":=" {
            ScriptType::Whole
        } else {
            written
        };
        Some(format!("{} = {value}", self.around.variable(name, Some(written)).0))
    }

    fn expression(&mut self, least: u8) -> Option<TypedLua> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < DEEPEST)?;
        let mut left = self.operand()?;
        while let Some(sign) = self.tokens.next_if(|sign| binding(sign) >= Some(least)) {
            left = match binding(sign)? {
                CHOICE => self.choice(left)?,
                COMPARISON => self.comparisons(left, sign)?,
                binds => {
                    let right = self.expression(binds + 1)?;
                    self.binary(left, sign, right)?
                }
            };
            if left.lua.len() > LONGEST_LUA {
                return None;
            }
        }
        self.depth -= 1;
        Some(left)
    }

    fn operand(&mut self) -> Option<TypedLua> {
        let token = self.tokens.next()?;
        Some(match token {
            "(" => self.expression(CHOICE).filter(|_| self.tokens.next() == Some(")"))?,
            "!" => {
                let term = self.expression(PREFIX)?;
                TypedLua::new(
                    format!("not {}", self.truth(term).beside(PREFIX)),
                    ScriptType::Boolean,
                    PREFIX,
                )
            }
            "-" | "~" => {
                let term = self.expression(PREFIX)?;
                let term = self.number(term);
                let of = term.of;
                TypedLua::new(format!("{token}{}", term.beside(ATOM)), of, PREFIX)
            }
            "true" | "false" => TypedLua::new(token.to_owned(), ScriptType::Boolean, ATOM),
            _ if token.starts_with(['"', '\'']) => {
                TypedLua::new(quote(&token[1..token.len() - 1]), ScriptType::Text, ATOM)
            }
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => {
                let is_whole =
                    token.starts_with("0x") || token.bytes().all(|digit| digit.is_ascii_digit());
                TypedLua::new(
                    token.to_owned(),
                    if is_whole { ScriptType::Whole } else { ScriptType::Number },
                    ATOM,
                )
            }
            _ if is_name(token) => {
                let (lua, of) = self.around.variable(token, None);
                TypedLua::new(lua, of, ATOM)
            }
            _ => return None,
        })
    }

    /// `a ? b : c`. Lua's `and` and `or` cannot choose false, so booleans become numbers.
    fn choice(&mut self, test: TypedLua) -> Option<TypedLua> {
        let then = self.expression(CHOICE).filter(|_| self.tokens.next() == Some(":"))?;
        let otherwise = self.expression(CHOICE)?;
        let [then, otherwise] = [then, otherwise].map(|term| match term.of {
            ScriptType::Boolean => self.number(term),
            ScriptType::Unknown => {
                TypedLua::new(format!("{} or 0", term.beside(OR)), ScriptType::Unknown, OR)
            }
            _ => term,
        });
        let of = then.of.or(otherwise.of);
        Some(self.truth(test).joined("and", then, of, AND).joined("or", otherwise, of, OR))
    }

    /// `a < b < c` holds if each pair does.
    fn comparisons(&mut self, mut left: TypedLua, first: &str) -> Option<TypedLua> {
        let mut sign = Some(first);
        let mut all = None::<TypedLua>;
        while let Some(own) = sign {
            let right = self.expression(COMPARISON + 1)?;
            let pair = self.compare(std::mem::replace(&mut left, right.clone()), own, right);
            all = Some(
                all.into_iter()
                    .fold(pair, |pair, all| all.joined("and", pair, ScriptType::Boolean, AND)),
            );
            sign = self.tokens.next_if(|sign| binding(sign) == Some(COMPARISON));
        }
        all
    }

    fn compare(&mut self, left: TypedLua, sign: &str, right: TypedLua) -> TypedLua {
        let both = left.of.or(right.of);
        let is_order = !["==", "!="].contains(&sign);
        let plainly = |left: TypedLua, right| {
            let left = TypedLua::new(left.beside(BITS), both, ATOM);
            left.joined(&sign.replace('!', "~"), right, ScriptType::Boolean, COMPARISON)
        };
        match both {
            ScriptType::Whole | ScriptType::Text => plainly(left, right),
            ScriptType::Number if is_order => plainly(left, right),
            ScriptType::Boolean if !is_order => plainly(left, right),
            _ if is_order => plainly(
                self.call("order", &[left, right], both),
                TypedLua::new("0".into(), both, ATOM),
            ),
            _ => {
                let equal = self.call("equal", &[left, right], ScriptType::Boolean);
                if sign == "==" {
                    equal
                } else {
                    TypedLua::new(format!("not {}", equal.lua), ScriptType::Boolean, PREFIX)
                }
            }
        }
    }

    fn binary(&mut self, left: TypedLua, sign: &str, right: TypedLua) -> Option<TypedLua> {
        let binds = binding(sign)?;
        let types = [left.of, right.of];
        Some(match sign {
            "&&" | "||" => {
                let [left, right] = [left, right].map(|term| self.truth(term));
                left.joined(
                    if sign == "&&" { "and" } else { "or" },
                    right,
                    ScriptType::Boolean,
                    binds,
                )
            }
            "+" if types == [ScriptType::Unknown; 2] => {
                self.call("add", &[left, right], ScriptType::Unknown)
            }
            "+" | ".." if sign == ".." || types.contains(&ScriptType::Text) => {
                if sign == ".." && types != [ScriptType::Text; 2] {
                    self.around.caveat("a number that is joined to text was often written with six decimals; now it has none that it does not need");
                }
                let [left, right] = [left, right].map(|term| {
                    if term.of == ScriptType::Boolean { self.number(term) } else { term }
                });
                TypedLua::new(
                    format!("{} .. {}", left.beside(SUM), right.beside(SUM)),
                    ScriptType::Text,
                    BITS,
                )
            }
            _ => {
                let [left, right] = [left, right].map(|term| self.number(term));
                let of = if sign == "/" { ScriptType::Number } else { left.of.or(right.of) };
                if binds < SUM {
                    let lua = format!(
                        "{} {} {}",
                        left.beside(SUM),
                        sign.replace('^', "~"),
                        right.beside(SUM)
                    );
                    TypedLua::new(lua, ScriptType::Whole, BITS)
                } else {
                    left.joined(sign, right, of, binds)
                }
            }
        })
    }
}
