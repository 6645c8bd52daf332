//! The checkpoints that are put into compiled Lua, to count its work, change nothing that it does.

use fastrand::Rng;

use super::*;

const PRELUDE: &str = "
    local a, b, log = 1, 2, {}
    local function note(...) log[#log + 1] = select('#', ...) .. ':' .. table.concat({ ... }, ',') end
    local function several(n) return table.unpack({ 7, 8, 9 }, 1, n % 4) end
    local closing = setmetatable({}, { __close = function() note('closed') end })";

fn test(random: &mut Rng) -> &'static str {
    let tests =
        ["a % 2 == 0", "a < b", "b >= 500", "a % 3 == 0 or b % 2 == 1", "not (a > 9 and a ~= b)"];
    random.choice(tests).unwrap()
}

fn statement(random: &mut Rng, depth: u32, in_loop: bool) -> String {
    let inner = |random: &mut Rng, in_loop| block(random, depth - 1, in_loop);
    let label = format!("l{}", random.u32(..));
    match random.u8(..if depth == 0 { 8 } else { 18 }) {
        0 => "a, b = (a * 7 + b) % 1009, a".to_owned(),
        1 => "note(a, several(b))".to_owned(),
        2 => "b = b + #{ a, several(a) }".to_owned(),
        3 => format!("b = ({}) and a or b + 1", test(random)),
        4 => format!("note(tostring({}))", test(random)),
        5 => "a = (a + 3) % 1009 note(several(a)) ".repeat(random.usize(1..25)),
        6 if in_loop => format!("if {} then break end", test(random)),
        6 | 7 => format!("if {} and b % 5 == 0 then return several(a) end", test(random)),
        8 => format!("for i = {}, 3 do a = a + i {} end", random.u8(1..5), inner(random, true)),
        9 => format!("for x = 1, 0, -0.5 do note(x) {} end", inner(random, true)),
        10 => {
            format!("for _, v in ipairs({{ several(a) }}) do b = b + v {} end", inner(random, true))
        }
        11 => format!("local n = 0 while n < 3 do n = n + 1 do {} end end", inner(random, true)),
        12 => format!("local m = 0 repeat m = m + 1 do {} end until m > 1", inner(random, true)),
        13 => format!(
            "local k = 0 ::{label}:: k = k + 1 do {} end if k < 2 then goto {label} end",
            inner(random, in_loop)
        ),
        14 => format!(
            "if {} then {} else {} end",
            test(random),
            inner(random, in_loop),
            inner(random, in_loop)
        ),
        15 => format!("note((function(...) do {} end return ... end)(a, b))", inner(random, false)),
        16 => format!("do local _ <close> = closing {} end", inner(random, in_loop)),
        _ => format!(
            "for v in coroutine.wrap(function() coroutine.yield(a) do {} end coroutine.yield(b) end) do note(v) break end",
            inner(random, false)
        ),
    }
}

fn block(random: &mut Rng, depth: u32, in_loop: bool) -> String {
    let count = random.u8(..4);
    Vec::from_iter((0..count).map(|_| statement(random, depth, in_loop))).join(";\n")
}

#[test]
fn random_programs_do_the_same_in_the_sandbox_as_in_plain_lua() {
    let plain = mlua::Lua::new();
    let mut noted = 0;
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let body = [0; 3].map(|_| block(random, 3, false)).join(";\n");
        let program = format!(
            "{PRELUDE} note((function() {body} end)()) return a .. ' ' .. b .. ' ' .. table.concat(log, ' ')"
        );
        let expected: String = plain.load(&program).eval().unwrap();
        let script =
            format!("local function work() {program} end function enter() bb.found = work() end");
        let bundle =
            bundle(json!({ "t": tree_file(action("a", "s", json!({}))) }), json!({ "s": script }));
        let library = Library::load(&bundle).unwrap();
        library.on_message(move |message| panic!("seed {seed}: {message:?}"));
        let mut brain = library.spawn("t", Spawn::new()).unwrap();
        brain.tick(0.1).unwrap();
        assert_eq!(brain.bb().get::<String>("found").unwrap(), expected, "{program}");
        noted += expected.len();
    }
    assert!(noted > 50_000, "{noted}");
}

#[test]
fn a_loaded_chunk_may_have_any_value_as_its_globals() {
    let source = "function enter() print(load('return name', 'formula', 't', self)()) end";
    assert_eq!(Rig::of_script(source).tick(), "S");
}
