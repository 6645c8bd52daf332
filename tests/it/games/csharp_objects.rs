//! The Lua runtime with objects that behave as XLua's do: userdata whose lists count from 0, and whose methods
//! refuse an argument too many.

use super::*;

const XLUA: &str = "
    local fields = {}
    local function class(shape)
      return { shape = shape, __index = function(object, key) return fields[object][key] end }
    end
    local function new(of, own)
      local object = io.tmpfile()
      object:close()
      debug.setmetatable(object, of)
      fields[object] = own
      return object
    end
    xlua, CS = {}, { System = { Collections = { IList = 'list', IDictionary = 'dictionary' } } }
    function typeof(shape) return { IsInstanceOfType = function(_, object) return getmetatable(object).shape == shape end } end
    local Npc, List, notes = class(), class('list'), {}
    local other = new(class(), { Name = 'ann' })
    local npc = new(Npc, {
      MoveTo = function(_, target, ...)
        if select('#', ...) > 0 then error('invalid arguments to MoveTo') end
        notes[#notes + 1] = target
      end,
      stop = function() end,
      all_within = function(_, _, options) notes[#notes + 1] = rawget(options, 'store') return new(List, { [0] = other, Count = 1 }) end,
      sulk = function() error('c# exception:not today,stack:\\n  at Npc.Sulk ()\\n  at Reflection', 0) end,
    })
    local library = require('pleach').load(require('bundle'), { on_error = function(fault) notes[#notes + 1] = fault.line .. fault.message end })
    local brain = library:spawn('t', { agent = npc })
    brain:tick(0)
    for _, event in ipairs({ 'MoveFinish', 'Gift' }) do
      brain:send(event, new(class(), { Kind = 'rose', Count = 3 }))
      brain:tick(0)
    end
    return table.concat(notes, '|') .. '|' .. brain.bb.seen .. brain.bb.gift .. tostring(npc.move_to)";

#[test]
fn overloads_lists_params_event_data_and_exceptions_work_as_in_the_preview() {
    let nodes = [
        action("a", "std/move_to", json!({ "target": "mill" })),
        action(
            "b",
            "std/store_event",
            json!({ "event": "Gift", "match": { "kind": "rose" }, "field": "count", "store": "gift" }),
        ),
        action("c", "std/find_all", json!({ "range": 5, "store": "near" })),
        action("d", "s", json!({})),
    ];
    let folder = Folder::new();
    folder.tree("t", parent("sequence", nodes));
    export(
        folder.script("s", "function enter()\n bb.seen = bb.near[1].name\n agent:sulk()\n end"),
        &[],
    );
    // SAFETY: The chunks that it runs are the test's and the export's, and use `debug` only to make userdata.
    #[expect(unsafe_code)]
    let lua = unsafe { mlua::Lua::unsafe_new() };
    let result = in_built_in_lua(&lua, &folder, XLUA);
    assert_eq!(result, "mill|near|3c# exception:not today,stack: at Npc.Sulk ()|ann3nil");
}
