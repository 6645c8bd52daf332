//! Stops a script between two of its lines, and reads its call stack there.

use std::ffi::{CStr, c_char};

use mlua::Lua;
use mlua::ffi::{self, lua_Debug, lua_State};

use crate::runtime::sandbox::data;
use crate::runtime::sandbox::meter::Meter;
use crate::tree::Json;

const MOST_FRAMES: usize = 50;
/// Where a value waits in the registry, on its way from the stack to safe code.
const PASSAGE: &CStr = c"pleach.variable";

/// Is told of each line of a script before it runs. The script waits, and no budget is spent.
pub trait Tracer {
    fn line(&self, halt: &Halt);
}

#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    pub script: String,
    pub line: u32,
    /// Empty where Lua does not know it, as for a hook.
    pub function: String,
    /// Its locals, after those of the script that it uses.
    pub variables: Vec<(String, Json)>,
}

pub struct Halt<'a> {
    pub script: &'a str,
    pub line: u32,
    /// Tells one call of a hook from the next.
    pub call: u32,
    state: *mut lua_State,
    lua: Lua,
}

/// The objects that every script has are shown by their most telling fields.
fn shown(name: &str, value: &mlua::Value) -> Json {
    use mlua::ObjectLike;
    let fields = match name {
        "self" => ["name", "elapsed", "memory"],
        "agent" => ["name", "x", "y"],
        "world" => ["tick", "hour", "day"],
        _ => return data::to_json(value),
    };
    let Some(object) = value.as_userdata() else { return data::to_json(value) };
    fields
        .iter()
        .map(|field| (*field, data::to_json(&object.get(*field).unwrap_or_default())))
        .collect()
}

/// # Safety
/// `text` is null or a C string that outlives the result.
unsafe fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: as the caller promises.
    if text.is_null() { "" } else { unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default() }
}

/// # Safety
/// The arguments are those of a line hook.
pub(super) unsafe fn trace(
    tracer: &dyn Tracer,
    lua: &mlua::WeakLua,
    meter: &Meter,
    state: *mut lua_State,
    event: *mut lua_Debug,
) {
    // SAFETY: a hook may ask about its own event.
    let (source, line) = unsafe {
        ffi::lua_getinfo(state, c"S".as_ptr(), event);
        (text((*event).source), (*event).currentline as u32)
    };
    if let (Some(script), Some(lua)) = (source.strip_prefix('@'), lua.try_upgrade()) {
        meter
            .suspend(|| tracer.line(&Halt { script, line, call: meter.call_number(), state, lua }));
    }
}

impl Halt<'_> {
    /// Innermost first.
    fn levels(&self) -> impl Iterator<Item = lua_Debug> {
        // SAFETY: the thread stands in its hook for as long as `self` lives, and a zeroed record
        // is valid to fill.
        (0..200).map_while(|level| unsafe {
            let mut record: lua_Debug = std::mem::zeroed();
            (ffi::lua_getstack(self.state, level, &mut record) != 0).then_some(record)
        })
    }

    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.levels().count()
    }

    pub fn stack(&self) -> Vec<StackFrame> {
        self.levels().filter_map(|record| self.frame(record)).take(MOST_FRAMES).collect()
    }

    fn frame(&self, mut record: lua_Debug) -> Option<StackFrame> {
        let state = self.state;
        // SAFETY: the record is of a live level, and a hook has room for 20 values. "f" pushes the
        // function, which is popped at the end; each name that is not null comes with a value,
        // which `lua_setfield` pops. No allocation is refused while the meter is suspended.
        unsafe {
            ffi::lua_getinfo(state, c"Sln".as_ptr(), &mut record);
            let script = text(record.source).strip_prefix('@')?.to_owned();
            ffi::lua_getinfo(state, c"f".as_ptr(), &mut record);
            let given = |name: *const c_char| (!name.is_null()).then(|| text(name));
            let outer = (1..).map_while(|index| given(ffi::lua_getupvalue(state, -1, index)));
            let own = (1..).map_while(|index| given(ffi::lua_getlocal(state, &record, index)));
            let mut variables = Vec::new();
            for name in outer.chain(own) {
                ffi::lua_setfield(state, ffi::LUA_REGISTRYINDEX, PASSAGE.as_ptr());
                if !(name.starts_with('(') || name.starts_with("__") || name == "_ENV") {
                    let value =
                        self.lua.named_registry_value(text(PASSAGE.as_ptr())).unwrap_or_default();
                    variables.retain(|(hidden, _)| hidden != name);
                    variables.push((name.to_owned(), shown(name, &value)));
                }
            }
            ffi::lua_settop(state, -2);
            Some(StackFrame {
                script,
                line: record.currentline as u32,
                function: text(record.name).to_owned(),
                variables,
            })
        }
    }
}
