//! A score that is drawn as a curve over a blackboard key. Its file holds it as a call of `std/lib/curve`.

use super::LuaText;
use super::lexer::tokens;
use super::write::field;

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub key: String,
    /// Each is a value of the key and its score, in the order of the values.
    pub points: Vec<[f64; 2]>,
}

impl Curve {
    pub fn to_lua(&self) -> String {
        let numbers =
            String::from_iter(self.points.iter().flatten().map(|number| format!(", {number}")));
        format!("require(\"std/lib/curve\")({} or 0{numbers})", field("bb", &self.key))
    }

    /// None unless the expression is exactly such a call, apart from its spacing.
    pub fn from_lua(expression: &str) -> Option<Self> {
        let numbers =
            expression.rsplit_once(" or 0")?.1.trim_end().strip_suffix(')')?.split(',').skip(1);
        let numbers: Vec<f64> =
            numbers.map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
        let curve = Self {
            key: LuaText::Expression(expression).facts().bb.names_read().last()?.to_owned(),
            points: numbers.as_chunks().0.to_vec(),
        };
        let code =
            |source: &str| Vec::from_iter(tokens(source).iter().map(|token| token.text.to_owned()));
        let is_drawn =
            curve.points.len() > 1 && curve.points.is_sorted_by(|left, right| left[0] < right[0]);
        (is_drawn && code(&curve.to_lua()) == code(expression)).then_some(curve)
    }
}
