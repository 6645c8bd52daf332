//! A script gives the preview's result in every Lua, or the export names its line.

use super::*;

/// Each version as `--lua-version` names it, with its interpreter.
const VERSIONS: [(&str, &str); 4] =
    [("5.1", "lua5.1"), ("luajit", "luajit"), ("5.3", "lua5.3"), ("5.4", "lua5.4")];

/// The body of a function, and the versions in which it cannot be loaded or gives another result.
const DIFFERENT: &[(&str, &str)] = &[
    (
        "local all = '' for part in ('a,b'):gmatch('[^,]*') do all = all .. '<' .. part end return all",
        "5.1 luajit",
    ),
    ("local any = '%w*' return (string.gsub('a b', any, 'x'))", "5.1 luajit"),
    (
        "local split = string.gmatch local n = 0 for _ in split('ab', '(%a-)b?') do n = n + 1 end return n",
        "5.1 luajit",
    ),
    ("return ('a b'):gmatch('%a', 2)()", "5.1 luajit 5.3"),
    ("return ('a!'):match('%g+')", "5.1"),
    ("return [[a [[ b]]", "5.1"),
    ("--[[ a [[ b ]] return 1", "5.1"),
    ("return tostring\n(1)", "5.1 luajit"),
    ("local arg = 5 return (function(...) return type(arg) end)()", "5.1"),
    ("return 'gold ' .. 10 / 2", "5.1 luajit"),
    ("local function half(n) return n * 0.5 end return ('%s'):format(half(4))", "5.1 luajit"),
    ("return table.concat({ 2 ^ 3 })", "5.1 luajit"),
    ("local all = {} table.insert(all, math.sqrt(4)) return table.concat(all)", "5.1 luajit"),
    ("local all = {} all[#all + 1] = 4 / 2 return table.concat(all)", "5.1 luajit"),
    ("return (('n'):gsub('n', 4 / 2))", "5.1 luajit"),
    ("bb.share = 4 / 2 return 'is ' .. bb.share", "5.1 luajit"),
    ("return tostring(tonumber('2.0'))", "5.1 luajit"),
    ("local debt = tonumber('0') return 'owes ' .. -debt", "5.1 luajit"),
    ("return tostring('1' + 1)", "5.3"),
    ("return tostring(100000000000000)", "5.1 luajit"),
    ("local seed = 2147483647 return seed * 1103515245 % 1000", "5.1 luajit"),
    ("return 5 % math.huge == 5", "5.1 luajit"),
    ("return ('%.1f'):format(0.25)", "luajit"),
    ("return ('%s'):format(1 < 2)", "5.1"),
    ("return ('%q'):format(1)", "5.1 luajit"),
    ("return ('a'):rep(2, '-')", "5.1"),
    ("local atan = math.atan return atan(1, -1) > 2", "5.1 luajit"),
    ("return math.log(8, 2) > 2.9", "5.1"),
    ("return tonumber('inf') == nil", "5.1 luajit"),
    ("return #setmetatable({}, { __len = function() return 3 end })", "5.1 luajit"),
    (
        "local n = 0 for _ in ipairs(setmetatable({}, { __index = { 1 } })) do n = n + 1 end return n",
        "5.1 luajit",
    ),
    ("return coroutine.wrap(function() pcall(coroutine.yield, 1) return 2 end)()", "5.1"),
    ("return 7 // 2", "5.1 luajit"),
    ("local a <const> = 1 return a", "5.1 luajit 5.3"),
    ("local function f() ; end return 1", "5.1 luajit"),
    ("return '\\x41'", "5.1"),
    ("return utf8.len('a')", "5.1 luajit"),
    ("return _VERSION", "5.1 luajit 5.3"),
];

/// These give one result everywhere, and draw no warning.
const ALIKE: &[&str] = &[
    "local all = '' for part in ('a,b'):gmatch('[^,]+') do all = all .. '<' .. part end return all",
    "return (('a  '):gsub('%s*$', ''))",
    "return [=[a [[ b]=]",
    "local a = 1; local b = { 1; 2 }; return a + #b",
    "return 'gold ' .. math.floor(10 / 2) .. 1.5",
    "return ('%d %g'):format(3, 4 / 2)",
    "return 'left ' .. math.ceil(-0.5) .. math.floor(-0.0) .. math.modf(-0.5)",
    "return select('#', table.unpack({ 1, 2 })) .. table.pack(1).n",
    "return select(2, xpcall(math.max, print, 1, 2))",
];

fn too_many_upvalues() -> String {
    let names = Vec::from_iter((1..=61).map(|number| format!("v{number}"))).join(", ");
    format!("local {names} return (function() return select('#', {names}) end)()")
}

#[test]
fn each_difference_is_named_for_just_the_versions_that_have_it() {
    let upvalues = too_many_upvalues();
    let alike = ALIKE.iter().map(|body| (*body, ""));
    let bodies = Vec::from_iter(
        DIFFERENT.iter().copied().chain(alike).chain([(upvalues.as_str(), "5.1 luajit")]),
    );
    let folder = Folder::new();
    for (index, (body, _)) in bodies.iter().enumerate() {
        let name = format!("s{index}");
        let source =
            format!("local function f() {body} end function enter() bb.result = tostring(f()) end");
        folder.script(&name, &source).tree(&name, action("n", &name, json!({})));
    }
    let library = pleach::Library::load(&export(&folder, &[])).unwrap();
    // Each script is loaded alone, since one that does not compile has its whole bundle refused.
    let game = format!(
        "local all, results = require('bundle'), {{}}
        for index = 0, {} do
          local name = 's' .. index
          local own = {{ format = all.format, version = all.version, trees = {{ [name] = all.trees[name] }}, scripts = {{ [name] = all.scripts[name] }} }}
          local ok, library = pcall(require('pleach').load, own, {{ on_error = function() end }})
          local brain = ok and library:spawn(name)
          results[#results + 1] = brain and brain:tick(0) and brain.bb.result or 'fails'
        end
        return table.concat(results, '\\n')",
        bodies.len() - 1
    );
    let played = in_every_lua(&folder, &game);

    let mut wrong = Vec::new();
    for (version, program) in VERSIONS {
        let said = folder.pleach(&["export", "--out", "other", "--lua-version", version]).err;
        let results = played.iter().find(|(lua, _)| lua == program);
        for (index, (body, versions)) in bodies.iter().enumerate() {
            let is_expected = versions.split(' ').any(|own| own == version);
            if said.contains(&format!("lua/s{index}.lua:")) != is_expected {
                wrong.push(format!("{version} warns: {}: {body}", !is_expected));
            }
            let mut brain = library.spawn(&format!("s{index}"), pleach::Spawn::new()).unwrap();
            brain.tick(0.0).unwrap();
            let preview: String = brain.bb().get("result").expect(body);
            let result = results.and_then(|(_, results)| results.lines().nth(index));
            if result.is_some_and(|result| (result != preview) != is_expected) {
                wrong.push(format!("{version} gives {result:?}, the preview {preview}: {body}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_export_for_lua_with_no_version_warns_for_them_all() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", "function enter()\n bb.n = 7 // 2\nend");
    let said = |more: &[&str]| folder.pleach(&[&["export", "--out", "out"], more].concat()).err;
    assert_eq!(said(&[]), "");
    assert_eq!(said(&["--lua"]), "warning: lua/s.lua:2: Lua 5.1 or LuaJIT lacks the operator //\n");
    assert_eq!(said(&["--lua", "--lua-version", "5.3"]), "");
    assert_eq!(said(&["--lua", "--bytecode"]), "");
}

#[test]
fn a_change_to_a_standard_library_is_named_in_every_version() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", "local table = {} table.n = 1\nfunction math.round() end");
    let said = folder.pleach(&["export", "--out", "out", "--lua", "--lua-version", "5.4"]).err;
    assert_eq!(
        said,
        "warning: lua/s.lua:2: Lua 5.4 shows this change of math to all scripts, and the preview to this one alone\n"
    );
}

#[test]
fn the_samples_and_the_built_in_scripts_draw_no_warning() {
    let out = Folder::new();
    let done = pleach_in(repository(), &["export", "--lua", "--out", out.root().to_str().unwrap()]);
    assert_eq!((done.code, done.err.as_str()), (0, ""));
}

#[test]
fn a_float_is_followed_from_one_script_or_tree_to_another() {
    let nodes = [
        action("a", "std/set", json!({ "key": "share", "value": { "expr": "10 / 2" } })),
        action("b", "std/set", json!({ "key": "count", "value": 5 })),
        action("c", "s", json!({ "far": { "expr": "agent.x" } })),
    ];
    let folder = Folder::with_root(parent("sequence", nodes));
    folder.script(
        "s",
        "function enter()\n print(bb.share)\n print(bb.count)\n print(params.far + 1)\nend",
    );
    let said = folder.pleach(&["export", "--out", "out", "--lua-version", "luajit"]).err;
    let places = Vec::from_iter(said.lines().filter_map(|line| line.split(' ').nth(1)));
    assert_eq!(places, ["lua/s.lua:2:", "lua/s.lua:4:"]);
}

#[test]
fn the_largest_and_the_deepest_script_are_read() {
    let long = format!("bb.text = 'a'{}", " + bb.n".repeat(20_000));
    let deep = format!("bb.n = {}1{}", "(".repeat(180), ")".repeat(180));
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", &format!("function enter() {long} {deep}\nprint(1 // 1) end"));
    let done = folder.pleach(&["export", "--out", "out", "--lua-version", "5.1"]);
    assert_eq!(done.err, "warning: lua/s.lua:2: Lua 5.1 lacks the operator //\n");
}

#[test]
fn a_number_in_a_text_is_written_alike_in_every_lua_and_never_as_minus_zero() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let source = "function enter()
          local texts = {}
          for index, number in ipairs({ 0.3 - 0.1 - 0.2, -0.004, -0.0, -0.5, 0.125, 100, 4 / 2, 1 / 3, 2 ^ 53 }) do
            bb.n = number
            texts[index] = require('std/lib/text')('{n}')
          end
          bb.texts = table.concat(texts, ' ')
        end";
    export(folder.script("s", source), &[]);
    let game = "local brain = require('pleach').load(require('bundle')):spawn('t') brain:tick(0) return brain.bb.texts";
    assert_in_every_lua(&folder, game, "0 0 0 -0.5 0.13 100 2 0.33 9007199254740992");
}

#[test]
fn a_lua_with_integers_of_32_bits_draws_the_same_numbers_and_overflows_none() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let source = "function enter() for _ = 1, 9 do bb.drawn = (bb.drawn or '') .. math.random(1000000) .. ' ' end end";
    export(folder.script("s", source), &[]);
    // The hook looks at every register after every instruction.
    let game = "local library, drawn, largest = require('pleach').load(require('bundle')), '', 0
        debug.sethook(function()
          for index = 1, 255 do
            local name, value = debug.getlocal(2, index)
            if not name then break end
            if math.type(value) == 'integer' then largest = math.max(largest, value, -1 - value) end
          end
        end, '', 1)
        for _, seed in ipairs({ 0, 7, 2147483647, 2 ^ 53 }) do
          local brain = library:spawn('t', { seed = seed })
          brain:tick(0)
          drawn = drawn .. brain.bb.drawn
        end
        debug.sethook()
        return drawn .. (largest >= 2 ^ 31 and 'overflows' or 'fits')";
    let usual = in_built_in_lua(&lua_with_debug(), &folder, game);
    let short = in_built_in_lua(
        &lua_with_debug(),
        &folder,
        &format!("math.maxinteger = 2147483647 {game}"),
    );
    assert!(usual.ends_with("overflows"));
    assert_eq!(short, usual.replace("overflows", "fits"));
}
