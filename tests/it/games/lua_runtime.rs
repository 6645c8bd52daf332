//! What only the Lua runtime has to show.

use serde_json::json;

use super::*;

#[test]
fn no_global_leaks_and_errors_reach_the_callback() {
    let folder = Folder::with_root(parent(
        "parallel",
        [
            action("a", "std/set", json!({ "key": "k", "value": 1 })),
            action("n", "odd/one", json!({})),
        ],
    ));
    folder.script("odd/one", "leak = 1\nfunction enter() other = io\nerror('slip') end function exit(status) print(status, os) end");
    export(&folder, &[]);
    let game = "setmetatable(_G, { __newindex = function(_, name) error('leaked ' .. name) end })
        local said = {}
        local function say(words) said[#said + 1] = tostring(words) end
        local library = require('pleach').load(require('bundle'), { on_error = say, on_print = say })
        local brain = library:spawn('t', { name = 'tom' })
        say(brain:tick(1)) say(brain.bb.k) say(library:ticket())
        say(select(2, pcall(library.spawn, library, 'none')))
        say(select(2, pcall(library.spawn, library, 't', { restore = { format = 'pleach-save', version = 3 } })))
        say(select(2, pcall(library.spawn, library, 't', { restore = { format = 'pleach-save', version = 1 } })):sub(1, 27))
        say(select(2, pcall(require('pleach').load, { format = 'pleach-bundle', version = 4 })):match('version 4'))
        return table.concat(said, '|')";
    let expected = "odd/one:3: slip (tree \"t\", node \"n\", agent \"tom\")|failure\tnil|failure|1|nil|pleach: there is no tree \"none\"|\
        pleach: the save is version 3, and this runtime reads 1 and 2|pleach: the save is damaged|version 4";
    assert_in_every_lua(&folder, game, expected);
}

#[test]
fn a_tick_in_which_nothing_enters_or_exits_makes_no_garbage() {
    let gated = with(
        action("g", "picky", json!({ "list": [1, 2], "n": { "expr": "bb.n" } })),
        json!({ "chance": 0.5 }),
    );
    let inner = json!({ "kind": "subtree", "tree": "inner", "args": { "list": [1], "n": { "expr": "bb.n" } } });
    let busy = [
        action("w", "std/wait", json!({ "seconds": 1e6 })),
        action("e", "std/wait_event", json!({ "event": "Never" })),
    ];
    let timed = with(
        parent("timeout", [parent("parallel", busy)]),
        json!({ "seconds": 1e6, "recheck": true, "when": "not heard('Stop')" }),
    );
    let folder = Folder::with_root(with(
        parent("selector", [gated, inner, timed]),
        json!({ "mode": "priority", "interrupt": true }),
    ));
    let closed = with(action("n", "std/wait", json!({})), json!({ "when": "args.n" }));
    folder.json(
        "trees/inner.json",
        &with(tree_file(closed), json!({ "args": { "list": { "default": [3] }, "n": {} } })),
    );
    folder
        .tree("lone", action("w", "std/wait", json!({ "seconds": 1e6 })))
        .script("picky", "function detect() return params.n end function enter() end");
    export(&folder, &[]);
    let game = "if jit then jit.off() end
        local library, made = require('pleach').load(require('bundle'), { on_error = error }), {}
        for _, tree in ipairs({ 't', 'inner', 'lone' }) do
          local brain = library:spawn(tree)
          local function run() for tick = 1, 200 do if tick % 9 == 0 then brain:send('Noise') end brain:tick(0.05) end end
          collectgarbage('stop') run()
          local before = collectgarbage('count') run()
          local bytes = (collectgarbage('count') - before) * 1024
          made[#made + 1] = brain.status .. (' %d'):format(bytes)
        end
        return table.concat(made, ', ')";
    assert_in_every_lua(&folder, game, "running 0, skipped 0, running 0");
}

#[test]
fn a_reload_restarts_only_the_brains_that_use_a_changed_file() {
    let folder = Folder::with_root(action("n", "user", json!({})));
    let hooks = "function update() end function exit(status) print(self.name, status) end";
    folder
        .script("user", &format!("function enter() print(require('aid')) end {hooks}"))
        .script("aid", "return 'old'");
    folder.script("other", hooks).tree("u", action("n", "other", json!({})));
    export(&folder, &[]);
    let game = "local said, bundle = {}, require('bundle')
        local library = require('pleach').load(bundle, { on_print = function(text) said[#said + 1] = text end })
        local a, b = library:spawn('t'), library:spawn('u')
        a:tick(1) b:tick(1)
        bundle.scripts.aid = 'return ('
        said[#said + 1] = tostring(pcall(library.reload, library, bundle))
        bundle.scripts.aid = 'return \"new\"'
        library:reload(bundle)
        a:tick(1) b:tick(1)
        return table.concat(said, '|') .. '|' .. #b:running()";
    assert_in_every_lua(&folder, game, "old|false|User\taborted|new|1");
}

#[test]
fn a_bundle_from_a_games_json_reader_runs_as_the_lua_one_does() {
    let folder = Folder::with_root(action("n", "s", json!({ "count": 3, "none": null })));
    folder.script("s", "function enter() print(params.count, params.none) end");
    export(&folder, &[]);
    let game = "local said, bundle, null = nil, require('bundle'), {}
        bundle.version, bundle.trees.t.root.params = 1.0, { count = 3.0, none = null }
        require('pleach').load(bundle, { null = null, on_print = function(text) said = text end }):spawn('t'):tick(0)
        return said";
    assert_in_every_lua(&folder, game, "3\tnil");
}

#[test]
fn an_update_sees_its_own_agent_through_every_kind_of_function() {
    let own = json!({ "own": { "expr": "function() return agent .. bb.n end" } });
    let folder = Folder::with_root(action("n", "teller", own));
    let game = "local said = {}
        local library = require('pleach').load(require('bundle'), { on_print = function(text) said[#said + 1] = text end })
        local a, b = library:spawn('t', { agent = 'a', bb = { n = 1 } }), library:spawn('t', { agent = 'b', bb = { n = 2 } })
        for _ = 1, 2 do a:tick(1) b:tick(1) end
        return table.concat(said, ' ')";
    for unused in ["", "function forget() bb = nil end"] {
        let source = format!("function update() print(params.own(), agent) end {unused}");
        export(folder.script("teller", &source), &[]);
        assert_in_every_lua(&folder, game, "a1\ta b2\tb");
    }
}

#[test]
fn a_word_in_a_comment_or_a_string_does_not_give_a_script_a_self() {
    let prose = "-- load self\n--[==[ ]] self\n_G ]==] local _ = { 'it\\'s self', \"load\", [[_ENV]], 1 - 1 }\n";
    // A save holds `elapsed` only for a node that has a `self`.
    let game = "local brain = require('pleach').load(require('bundle')):spawn('t', {})
        brain:tick(1) brain:tick(1)
        return tostring(brain:save().nodes[1].elapsed ~= nil)";
    for (body, has_self) in [("", "false"), ("local _ = self", "true")] {
        let folder = Folder::with_root(action("n", "s", json!({})));
        folder.script("s", &format!("{prose}function update() {body} end"));
        export(&folder, &[]);
        assert_in_every_lua(&folder, game, has_self);
        assert_eq!(in_built_in_lua(&lua_with_debug(), &folder, game), has_self);
    }
}
