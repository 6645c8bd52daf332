//! Imports print what their sources print, and end as they end.

use pleach::import::ImportReport;
use serde_json::{Value, json};

use crate::import::{imported, xml};
use crate::support::*;

const SAY: &str = "function enter() print(tostring(params.m)) end";
const SLOW: &str = "local left
    function enter() left = params.ticks print('start ' .. params.m) end
    function update() left = left - 1 if left <= 0 then print('done ' .. params.m) return SUCCESS end end
    function exit(status) if status == 'aborted' then print('halted ' .. params.m) end end";

/// What the first run of the root prints, and how that ends.
fn story((folder, report): &(Folder, ImportReport)) -> String {
    let main = &report.files[0].name;
    folder.script(&format!("{main}/Say"), SAY).script(&format!("{main}/Slow"), SLOW);
    let mut words = Vec::new();
    for record in folder.run(30).0 {
        let text = |field: &str| record[field].as_str().map(str::to_owned);
        words.extend(text("text").or(text("message")));
        if record["type"] == "exit" && record["tree"] == **main && record["node"] == "n1" {
            words.extend(text("status"));
            break;
        }
    }
    words.join(", ")
}

/// `<Main>`, `<A>` and `<B>` stand for trees, and `[code]` for a `Script`.
fn btcpp(text: &str) -> (Folder, ImportReport) {
    let whole = if text.contains("<Main>") {
        text.to_owned()
    } else {
        format!("<Main><Sequence>{text}</Sequence></Main>")
    };
    let trees = ["Main", "A", "B"].iter().fold(whole, |text, id| {
        text.replace(&format!("<{id}>"), &format!("<BehaviorTree ID='{id}'>"))
            .replace(&format!("</{id}>"), "</BehaviorTree>")
    });
    xml(4, &trees.replace('[', "<Script code=\"").replace(']', "\"/>"))
}

#[test]
fn behaviortree_cpp_trees_run_as_they_do_there_with_no_note() {
    for (tree, expected) in [
        ("<LoopInt queue='3;4' value='{n}'><Say m='{n}'/></LoopInt><Say m='on'/>", "3, 4, on, success"),
        ("<LoopString queue='007;b' value='{n}' if_empty='FAILURE'><Say m='{n}'/></LoopString>", "007, b, failure"),
        // Ports.
        (
            "[n := 1]<Parallel><Slow ticks='3' m='{n}'/><Sequence><Slow ticks='1' m='x'/>[n := 2]</Sequence></Parallel>",
            "start 1, start x, done x, done 2, success",
        ),
        ("<Say m='1.10'/><Say m='007'/><Say m='1e3'/><Say m='Tom & Ann &lt;3'/>", "1.10, 007, 1e3, Tom & Ann <3, success"),
        (
            "<Main><Sequence><Say m='False'/><Say/></Sequence></Main>
             <TreeNodesModel><Action ID='Say'><input_port name='m' type='bool' default='1'/></Action></TreeNodesModel>",
            "false, true, success",
        ),
        (
            "<Main><Sequence><SubTree ID='A' goal='door'/><SubTree ID='A' _autoremap='true' goal='gate'/></Sequence></Main>
             <A><SubTree ID='B' _autoremap='true'/></A><B><Say m='{goal}'/></B>",
            "door, gate, success",
        ),
        (
            "<Main><SubTree ID='A'/></Main><A><Say m='{speed}'/></A>
             <TreeNodesModel><SubTree ID='A'><input_port name='speed' default='5'/></SubTree></TreeNodesModel>",
            "5, success",
        ),
        (
            "<Main><Sequence>[halt := false]<Parallel><Sequence><Slow ticks='2' m='timer'/>[halt := true]</Sequence>
             <SubTree ID='A' stop='{halt}'/></Parallel></Sequence></Main>
             <A><ReactiveSequence><ScriptCondition code='stop == false'/><Slow ticks='8' m='walk'/></ReactiveSequence></A>",
            "start timer, start walk, done timer, halted walk, failure",
        ),
        (
            "<Main><Sequence>[a := 1; b := 5; own := 0]<SubTree ID='A' n='{a}'/><SubTree ID='A' n='{b}'/><SubTree ID='A' n='7'/><SubTree ID='B'/>
             <Say m='{a}'/><Say m='{b}'/><Say m='{own}'/></Sequence></Main><A><Sequence>[n += 1]<Say m='{n}'/></Sequence></A><B>[own := 9; @a += 1]</B>",
            "2, 6, 8, 3, 6, 0, success",
        ),
        // The scripting language.
        (
            "[x := 1; y := 0.1 + 0.2; z := 0; n := !z]<Say m='a' _skipIf='x != true'/><Say m='b' _skipIf='y != 0.3'/>
             <Say m='c' _skipIf='n != true'/><Say m='d' _skipIf='z'/><Say m='e' _skipIf='x'/>",
            "a, b, c, d, success",
        ),
        ("[x := 3]<ScriptCondition code='1 &lt; x &lt; 5 && x != 0'/><ScriptCondition code='1 &lt; x &lt; 2'/>", "failure"),
        ("[s := 'a'; s += 'b'; n := s == 'ab' ? 6 ^ 3 : 0]<Say m='{s}'/><Say m='{n}'/>", "ab, 5, success"),
        ("<SetBlackboard output_key='k' value='2.0'/><Switch2 variable='{k}' case_1='1' case_2='2'><AlwaysFailure/>[k := 1]<AlwaysFailure/></Switch2>", "success"),
        // What skipped means, and conditions before and after.
        ("<Fallback><Sequence><AlwaysSuccess/><Say m='no' _skipIf='true'/></Sequence><Say m='fell'/></Fallback>", "success"),
        ("<Say m='no' _failureIf='false' _successIf='false' _skipIf='true'/>", "skipped"),
        ("[r := 'unset']<AlwaysFailure _successIf='1 == 1' _onSuccess=\"r := 'set'\"/><Say m='{r}'/>", "set, success"),
        (
            "[w := true]<Parallel><KeepRunningUntilFailure><Inverter _skipIf='w'><Say m='late'/></Inverter></KeepRunningUntilFailure>
             <Sequence><Slow ticks='2' m='a'/>[w := false]</Sequence></Parallel>",
            "start a, done a, late, failure",
        ),
        ("[w := false]<Parallel><Sequence><Precondition if='w' else='RUNNING'>[x := 1]</Precondition><Say m='now'/></Sequence><Slow ticks='1' m='a' _post='w := true'/></Parallel>", "start a, done a, now, success"),
        ("<ParallelAll><AlwaysFailure/><Slow ticks='1' m='a'/></ParallelAll>", "start a, done a, failure"),
        ("[n := 0]<Repeat num_cycles='0'><Sleep msec='9'/></Repeat><RetryUntilSuccessful num_attempts='{n}'><Sleep msec='9'/></RetryUntilSuccessful>", "failure"),
    ] {
        let import = btcpp(tree);
        assert_eq!((story(&import).as_str(), &import.1.notes), (expected, &vec![]), "{tree}");
    }
}

#[test]
fn each_kind_of_difference_is_one_line_with_a_count() {
    let skipping = "<Parallel><Say m='a' _skipIf='c != BLUE'/><Say m='b'/></Parallel>";
    let import = btcpp(&format!("[c := RED]{skipping}{skipping}"));
    assert_eq!((story(&import).as_str(), import.1.notes.len()), ("b, b, success", 2));
    assert_one(&import.1.notes, &["3 nodes: it reads what looks like an enum", "BLUE; RED"]);
    assert_one(&import.1.notes, &["2 nodes: it tried a skipped child again"]);
    let twice = btcpp(
        "<Main><Sequence><SubTree ID='A'/><SubTree ID='A'/></Sequence></Main><A>[n := 1]</A>",
    );
    assert_one(&twice.1.notes, &["2 nodes: each use of its tree had a key of its own", ": n"]);
}

#[test]
fn behavior3_trees_run_as_they_do_there() {
    let of = |name: &str, children: &[Value]| json!({ "name": name, "children": children });
    let leaf = |name: &str, fields: Value| with(json!({ "name": name }), fields);
    let log = |words: &str| leaf("Log", json!({ "args": { "message": words } }));
    let (off, no) = (with(log("off"), json!({ "disabled": true })), of("JustFailure", &[]));
    let list = leaf("Let", json!({ "args": { "value": [4, 5] }, "input": [""], "output": ["l"] }));
    let each = json!({ "input": ["l"], "output": ["x"], "children": [leaf("Log", json!({ "args": { "message": "x" }, "input": ["x"] }))] });
    let second =
        leaf("Index", json!({ "args": { "index": "1" }, "input": ["l", ""], "output": ["x"] }));
    for (root, expected) in [
        (
            of("Selector", &[of("AlwaysSuccess", std::slice::from_ref(&off)), log("fell")]),
            "success",
        ),
        (
            of("Sequence", &[of("Invert", &[off.clone(), no.clone()]), of("Selector", &[off])]),
            "failure",
        ),
        (
            of(
                "Sequence",
                &[
                    of(
                        "IfElse",
                        &[leaf("Check", json!({ "args": { "value": "1 > 2" } })), log("then")],
                    ),
                    log("on"),
                ],
            ),
            "failure",
        ),
        (
            of("Selector", &[no.clone(), of("AlwaysFailure", &[log("inside")]), log("last")]),
            "inside, last, success",
        ),
        (
            of(
                "Switch",
                &[
                    of("Case", &[no.clone(), log("a")]),
                    of("Case", &[log("b"), no.clone()]),
                    of("Case", &[log("c"), log("d")]),
                ],
            ),
            "b, failure",
        ),
        (of("Sequence", &[list.clone(), leaf("ForEach", each)]), "x\t4, x\t5, success"),
        (
            of(
                "Sequence",
                &[list, second, leaf("Cmp", json!({ "args": { "eq": 5 }, "input": ["x"] }))],
            ),
            "success",
        ),
        (
            of(
                "Sequence",
                &[with(of("Repeat", &[no]), json!({ "args": { "count": 0 } })), log("on")],
            ),
            "on, success",
        ),
    ] {
        let source = Folder::new();
        let settings =
            json!([{ "name": "Bite", "type": "Action", "input": [{ "name": "victim" }, "how"] }]);
        source.json("game.b3-setting", &settings).json("t.json", &json!({ "root": root }));
        assert_eq!(story(&imported(&source.path("t.json"))), expected, "{root}");
    }
}

#[test]
fn xlua_trees_run_as_they_do_in_their_editor() {
    let leaf = |script: &str, kind: u8, weight: u8| json!({ "type": kind, "scriptName": format!("scripts/{script}"), "weight": weight });
    let prints = |root: Value| {
        let source = Folder::new();
        source.json("Resources/tree/t.json", &root);
        for (name, text) in [
            ("stay", "function enter() print('stay') end"),
            (
                "rest",
                "function update() if self.elapsed < 0.2 then return false end self:Break() end",
            ),
            ("shut", "function detect() return false end"),
            ("rare", "function enter() print('rare') self:Break() end"),
        ] {
            source.write(&format!("Resources/scripts/{name}.txt"), text);
        }
        let trace = imported(&source.path("Resources/tree/t.json")).0.run(200);
        Vec::from_iter(trace.all("print").iter().map(|record| record["tick"].as_u64().unwrap()))
    };
    assert_eq!(prints(leaf("stay", 1, 1)), [1]);
    assert_eq!(
        prints(json!({ "type": 1, "children": [leaf("rest", 0, 1), leaf("stay", 0, 1)] })),
        [5]
    );
    let rare = prints(json!({ "type": 2, "children": [leaf("shut", 0, 9), leaf("rare", 0, 1)] }));
    assert!((8..35).contains(&rare.len()), "{rare:?}");
}
