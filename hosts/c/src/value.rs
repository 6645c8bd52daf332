//! Values as C sees them, and the pointers that they come by.

use std::ffi::{CStr, CString, c_char};

use serde_json::Value as Json;

use crate::Outcome;

pub const PLEACH_NIL: u32 = 0;
pub const PLEACH_BOOLEAN: u32 = 1;
pub const PLEACH_INTEGER: u32 = 2;
pub const PLEACH_NUMBER: u32 = 3;
pub const PLEACH_TEXT: u32 = 4;
pub const PLEACH_OBJECT: u32 = 5;
pub const PLEACH_LIST: u32 = 6;
pub const PLEACH_TABLE: u32 = 7;

/// A value of Lua's. All zeros is nil.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PleachValue {
    /// One of PLEACH_NIL to PLEACH_TABLE.
    pub kind: u32,
    /// How many `items` there are.
    pub count: u32,
    /// An integer, an object's id, or 0 or 1 for a boolean.
    pub integer: i64,
    /// A number. The library sets it for an integer too.
    pub number: f64,
    pub text: *const c_char,
    /// A list's values, or a table's keys and values in turns. An empty table comes as a list.
    pub items: *const PleachValue,
}

impl PleachValue {
    pub fn boolean(flag: bool) -> Self {
        Self { kind: PLEACH_BOOLEAN, integer: flag.into(), ..Self::default() }
    }

    pub fn integer(whole: i64) -> Self {
        Self { kind: PLEACH_INTEGER, integer: whole, number: whole as f64, ..Self::default() }
    }

    pub fn number(number: f64) -> Self {
        Self { kind: PLEACH_NUMBER, number, ..Self::default() }
    }
}

/// Holds what the pointers that go to C point to.
#[derive(Default)]
pub struct Arena {
    texts: Vec<CString>,
    lists: Vec<Vec<PleachValue>>,
}

impl Arena {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.lists.is_empty()
    }

    pub fn text(&mut self, text: &str) -> Outcome<*const c_char> {
        self.texts.push(
            CString::new(text)
                .map_err(|_| "a text with a zero byte in it cannot be handed to the game")?,
        );
        Ok(self.texts[self.texts.len() - 1].as_ptr())
    }

    pub fn data(&mut self, data: &Json) -> PleachValue {
        let nil = PleachValue::default();
        match data {
            Json::Null => nil,
            Json::Bool(flag) => PleachValue::boolean(*flag),
            Json::Number(number) => PleachValue {
                kind: if number.is_i64() { PLEACH_INTEGER } else { PLEACH_NUMBER },
                integer: number.as_i64().unwrap_or(0),
                number: number.as_f64().unwrap_or(0.0),
                ..nil
            },
            Json::String(text) => {
                self.texts.push(words(text));
                PleachValue {
                    kind: PLEACH_TEXT,
                    text: self.texts[self.texts.len() - 1].as_ptr(),
                    ..nil
                }
            }
            Json::Array(items) => {
                let items = items.iter().map(|item| self.data(item)).collect();
                self.list(PLEACH_LIST, items)
            }
            Json::Object(fields) => {
                let mut items = Vec::new();
                for (key, item) in fields {
                    items.extend([self.data(&key.as_str().into()), self.data(item)]);
                }
                self.list(PLEACH_TABLE, items)
            }
        }
    }

    pub fn list(&mut self, kind: u32, items: Vec<PleachValue>) -> PleachValue {
        let value = PleachValue {
            kind,
            count: items.len() as u32,
            items: items.as_ptr(),
            ..Default::default()
        };
        self.lists.push(items);
        value
    }
}

/// For words that must get through, whatever they hold.
pub fn words(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// `what` names the pointer in an error, here and below.
pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Outcome<&'a str> {
    // SAFETY: The caller's promise is the same.
    Ok(unsafe { optional_text(pointer, what) }?.ok_or_else(|| format!("{what} is null"))?)
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, what: &str) -> Outcome<Option<&'a str>> {
    // SAFETY: The header asks for a text that ends with a zero.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    Ok(text
        .transpose()
        .map_err(|error| format!("{what} is not UTF-8, from byte {} on", error.valid_up_to()))?)
}

pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    match (count, pointer.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(format!("{what} is null").into()),
        _ if count > 1 << 24 => {
            Err(format!("{what} is past the limit of {} entries", 1 << 24).into())
        }
        // SAFETY: The header asks for so many entries.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

/// Where a result goes.
pub fn out<T>(place: Option<&mut T>) -> Outcome<&mut T> {
    Ok(place.ok_or("the place for the result is null")?)
}
