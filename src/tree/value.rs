//! A field that holds either plain data or a Lua expression.

use serde::{Deserialize, Serialize};

use super::Json;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Json", into = "Json")]
pub enum Value {
    /// A string here is always plain text.
    Plain(Json),
    /// Written `{"expr": "..."}`.
    Expr(String),
    /// A parameter that is worked out again in each update pass. Written `{"expr": "...", "live": true}`.
    Live(String),
}

impl Value {
    pub fn plain(data: impl Into<Json>) -> Self {
        Self::Plain(data.into())
    }

    pub fn as_plain(&self) -> Option<&Json> {
        match self {
            Self::Plain(data) => Some(data),
            Self::Expr(_) | Self::Live(_) => None,
        }
    }

    pub fn as_expr(&self) -> Option<&str> {
        match self {
            Self::Plain(_) => None,
            Self::Expr(text) | Self::Live(text) => Some(text),
        }
    }

    pub fn is_live(&self) -> bool {
        matches!(self, Self::Live(_))
    }

    pub fn as_number(&self) -> Option<f64> {
        self.as_plain()?.as_f64()
    }
}

impl TryFrom<Json> for Value {
    type Error = &'static str;

    fn try_from(data: Json) -> Result<Self, Self::Error> {
        let live = data.get("live");
        let has_other_fields =
            data.as_object().is_some_and(|fields| fields.len() > 1 + usize::from(live.is_some()));
        match (data.get("expr").filter(|_| !has_other_fields), live) {
            (None, _) => Ok(Self::Plain(data)),
            (Some(Json::String(text)), None | Some(Json::Bool(false))) => {
                Ok(Self::Expr(text.clone()))
            }
            (Some(Json::String(text)), Some(Json::Bool(true))) => Ok(Self::Live(text.clone())),
            (Some(Json::String(_)), Some(_)) => Err("\"live\" is true or false"),
            (Some(_), _) => {
                Err("an expression is Lua in quotes, such as {\"expr\": \"bb.gold + 1\"}")
            }
        }
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        match value {
            Value::Plain(mut data) => {
                // Reading sorts the fields, and a file must not change by being read and written again.
                data.sort_all_objects();
                data
            }
            Value::Expr(text) => serde_json::json!({ "expr": text }),
            Value::Live(text) => serde_json::json!({ "expr": text, "live": true }),
        }
    }
}
