//! The Lua runtime with objects that behave as XLua's do: userdata whose lists count from 0, and whose methods
//! refuse an argument too many.

use super::*;

const XLUA: &str = "
    local fields = {}
    local function class(shape)
      local function set(object, key, value)
        if fields[object][key] == nil then error('cannot set ' .. key .. ', no such field') end
        fields[object][key] = value
      end
      return { shape = shape, __index = function(object, key) return fields[object][key] end, __newindex = set }
    end
    local function new(of, own)
      local object = io.tmpfile()
      object:close()
      debug.setmetatable(object, of)
      fields[object] = own
      return object
    end
    xlua, CS = {}, { System = { Collections = { IList = 'list', IDictionary = 'dictionary' } } }
    function typeof(shape) return { IsInstanceOfType = function(_, object) return getmetatable(object).shape == shape end } end";

const GAME: &str = "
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
    let result = in_built_in_lua(&lua_with_debug(), &folder, &format!("{XLUA} {GAME}"));
    assert_eq!(result, "mill|near|3c# exception:not today,stack: at Npc.Sulk ()|ann3nil");
}

/// `Npc` has `int Hp`, `string maxMood`, `Go(string place = "home")`, `Hit(Npc foe, int times)`, and both
/// `Say(string)` and `Say(int, int)`. Without `is_reflected`, it is as in a build that has been stripped.
const NPC: &str = "
    local notes = {}
    local function array(items)
      local result = { Length = #items }
      for index, item in ipairs(items) do result[index - 1] = item end
      return result
    end
    local function has_hp(_, object) return fields[object].Hp ~= nil end
    local function method(name, ...)
      local parameters = {}
      for index, of in ipairs({ ... }) do parameters[index] = { ParameterType = { Name = of, IsInstanceOfType = has_hp }, IsDefined = function() end } end
      return { Name = name, GetParameters = function() return array(parameters) end }
    end
    CS.System.Reflection = { BindingFlags = { __CastFrom = tonumber } }
    local npc_type = {
      GetMethods = function(_, flags) return array(not flags and {} or { method('Go', 'String'), method('Hit', 'Npc', 'Int32'), method('Say', 'String'), method('Say', 'Int32', 'Int32') }) end,
      GetProperty = function(_, name) return name == 'Hp' and { PropertyType = { Name = 'Int32' } } or nil end,
      GetField = function() end,
    }
    local function taking_one_text(name)
      return function(_, text, ...)
        if select('#', ...) > 0 or type(text or '') ~= 'string' then error('invalid arguments to ' .. name) end
        notes[#notes + 1] = name .. ' ' .. (text or 'home')
      end
    end
    local Npc = class()
    local function unity_object(own)
      own.GetInstanceID, own.Alive = print, true
      function own.Equals(object, other) return other == nil and fields[object].is_destroyed == true end
      return new(Npc, own)
    end
    local wolf = unity_object({ Hp = 1 })
    local npc = unity_object({
      Hp = 3, maxMood = 'calm', Target = wolf, Chest = unity_object({}), Go = taking_one_text('Go'), Say = taking_one_text('Say'),
      Hit = function(_, _, times) notes[#notes + 1] = 'Hit ' .. times end,
      Slay = function() fields[wolf].is_destroyed = true end,
      GetType = is_reflected and function() return npc_type end or nil,
    })
    local function note(text) notes[#notes + 1] = text end
    local options = { on_print = note, on_error = function(fault) note(fault.message:match('[^:]*$')) end }
    require('pleach').load(require('bundle'), options):spawn('t', { agent = npc }):tick(0)
    return table.concat(notes, '|')";

#[test]
fn members_are_written_as_they_are_read_and_a_value_of_the_wrong_type_fails_its_node() {
    for (is_reflected, code, expected) in [
        (
            false,
            "agent.hp = agent.hp - 1 agent.max_mood = 'glad' print(agent.Hp, agent.maxMood)",
            "2\tglad",
        ),
        (false, "agent.mana = 1", "cannot set mana, no such field"),
        (false, "agent:go('mill', {}) agent:go()", "Go mill|Go home"),
        (false, "agent:go({ x = 1 })", " invalid arguments to Go"),
        (
            false,
            "local foe = agent.target agent:slay() print(foe.alive, agent.target, agent.alive)",
            "false\tnil\ttrue",
        ),
        (
            true,
            "agent:go('mill', {}) agent:say('hail', 2) agent:hit(agent.target, 2, 'more')",
            "Go mill|Say hail|Hit 2",
        ),
        (true, "agent:go({ x = 1 })", "bad argument #1 to 'Go' (string expected, got table)"),
        (true, "agent:hit('wolf', 1)", "bad argument #1 to 'Hit' (Npc expected, got string)"),
        (
            true,
            "agent:hit(agent.chest, 1)",
            "bad argument #1 to 'Hit' (Npc expected, got userdata)",
        ),
        (
            true,
            "agent:hit(agent.target, 1.5)",
            "bad argument #2 to 'Hit' (whole number expected, got 1.5)",
        ),
        (true, "agent.hp = 'full'", "cannot set hp (whole number expected, got string)"),
    ] {
        let folder = Folder::with_root(action("n", "s", json!({})));
        export(folder.script("s", &format!("function enter() {code} end")), &[]);
        let game = format!("local is_reflected = {is_reflected} {XLUA} {NPC}");
        assert_eq!(
            in_built_in_lua(&lua_with_debug(), &folder, &game).trim(),
            expected.trim(),
            "{code}"
        );
    }
}
