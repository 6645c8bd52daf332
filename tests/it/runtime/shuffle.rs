use std::collections::BTreeMap;

use super::*;

#[test]
fn the_leading_conditions_go_first_and_every_order_is_as_likely() {
    let children = [condition("print('?') or true"), ok("a"), ok("b"), ok("c")];
    let rig = Rig::new(with(parent("sequence", children), json!({ "shuffle": true })));
    let mut orders = BTreeMap::<String, u32>::new();
    for seed in 0..1200 {
        assert_eq!(rig.another(seed).tick(1.0).unwrap(), Status::Success);
        *orders.entry(rig.printed()).or_default() += 1;
    }
    assert_eq!(orders.len(), 6);
    assert!(
        orders.iter().all(|(order, count)| order.starts_with('?') && (150..250).contains(count))
    );
}

#[test]
fn with_resume_it_goes_on_at_the_aborted_child_and_then_with_the_untried() {
    let steps = ["a", "b", "c"].map(|name| job(name, 1, true));
    let round = with(parent("sequence", steps), json!({ "shuffle": true, "resume": true }));
    let noise = when(bad("noise"), "heard('Noise')");
    let mut rig = Rig::new(with(priority([noise, round]), json!({ "interrupt": true })));
    for seed in 0..20 {
        rig.brain = rig.another(seed);
        let all = [rig.ticks(2), rig.send("Noise").ticks(3)].join(" ");
        let entered =
            all.split([' ', '|']).filter(|word| word.starts_with('+') && *word != "+noise");
        let mut entered = Vec::from_iter(entered);
        assert_eq!(entered[1], entered[2], "{all}");
        entered.remove(2);
        entered.sort_unstable();
        assert_eq!(entered, ["+a", "+b", "+c"]);
        assert_eq!(rig.status(), Status::Success);
    }
}
