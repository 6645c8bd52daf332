//! Tests and values as rows, and their Lua.

use pleach::analysis::rows::{Board, Comparison, FACTS, Join, Row, Sign, Sum, Term, Test};
use pleach::project::words::test_words;
use pleach::words::data_words;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::seeded;

fn sums(
    term: impl Strategy<Value = Term> + Clone,
    least: usize,
) -> impl Strategy<Value = Sum> + Clone {
    (term.clone(), vec((select(Sign::ALL), term), least..3))
        .prop_map(|(first, rest)| Sum { first, rest })
}

fn terms() -> BoxedStrategy<Term> {
    let texts = prop_oneof!["[a-z_]{1,5}", "[ -~\n\r\t\u{0}é家]{0,6}", Just("end".to_owned())];
    let plain = prop_oneof![
        "-?[0-9]{1,3}(\\.[0-9])?".prop_map(Term::Number),
        texts.clone().prop_map(Term::Text),
        any::<bool>().prop_map(Term::Truth),
        Just(Term::Nothing),
        (select(Board::ALL), texts).prop_map(|(board, key)| Term::Key(board, key)),
    ];
    let fact = |(index, inputs): (usize, Vec<Term>)| {
        Term::Fact(&FACTS[index], inputs[..FACTS[index].inputs.len()].into())
    };
    let nested = move |term: BoxedStrategy<Term>| {
        prop_oneof![
            (0..FACTS.len(), vec(term.clone(), 2)).prop_map(fact),
            sums(term, 1).prop_map(|sum| Term::Brackets(sum.into()))
        ]
    };
    plain.prop_recursive(2, 4, 2, nested).boxed()
}

fn tests_of(rows: impl Strategy<Value = Row> + 'static) -> impl Strategy<Value = Test> {
    let test = |(is_negated, row)| Test { is_negated, row };
    (any::<bool>(), rows).prop_map(test).prop_recursive(2, 6, 3, move |inner| {
        let group = (select(&[Join::All, Join::Any][..]), vec(inner, 2..4))
            .prop_map(|(join, tests)| Row::Group(join, tests));
        (any::<bool>(), group).prop_map(test)
    })
}

#[test]
fn rows_come_back_from_their_lua() {
    let rows = prop_oneof![
        (sums(terms(), 0), select(Comparison::ALL), sums(terms(), 0))
            .prop_map(|(left, comparison, right)| Row::Compare(left, comparison, right)),
        terms()
            .prop_filter("a sum is no test", |term| !matches!(term, Term::Brackets(_)))
            .prop_map(Row::Holds),
        select(&["#bb.list > 2", "math.abs(bb.x)", "bb.a.b", "bb.n % 2 == 0"][..])
            .prop_map(|lua| Row::Code(lua.to_owned())),
    ];
    let cases = (tests_of(rows), sums(terms(), 0));
    let outcome = seeded(400).run(&cases, |(test, sum)| {
        prop_assert_eq!(Test::from_lua(&test.to_lua()), Some(test));
        prop_assert_eq!(Sum::from_lua(&sum.to_lua()), Some(sum));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn no_text_makes_the_reader_of_rows_panic() {
    let read = std::cell::Cell::new(0);
    let outcome = seeded(2000).run(&r#"[ab01 .exp_`'"\\(){}\[\]=<~:#$é\n-]{0,12}"#, |text| {
        let written = Test::from_lua(&text).map(|test| test.to_lua());
        read.set(read.get() + usize::from(written.is_some() && !text.trim().is_empty()));
        prop_assert!(written.is_none_or(|lua| Test::from_lua(&lua).is_some()));
        Ok(())
    });
    outcome.unwrap();
    assert!(read.get() > 0, "none of the texts was a test");
}

#[test]
fn lua_finds_true_what_the_rows_say() {
    fn holds(test: &Test, bits: u8) -> bool {
        test.is_negated
            ^ match &test.row {
                Row::Group(Join::All, tests) => tests.iter().all(|test| holds(test, bits)),
                Row::Group(Join::Any, tests) => tests.iter().any(|test| holds(test, bits)),
                Row::Holds(Term::Key(_, key)) => bits >> key.len() & 1 == 1,
                _ => unreachable!(),
            }
    }
    let (lua, keys) =
        (mlua::Lua::new(), "k{1,4}".prop_map(|key| Row::Holds(Term::Key(Board::Own, key))));
    let outcome = seeded(300).run(&(tests_of(keys), any::<u8>()), |(test, bits)| {
        lua.globals().set(
            "bb",
            lua.create_table_from(
                (1..5).map(|length| ("k".repeat(length), bits >> length & 1 == 1)),
            )?,
        )?;
        prop_assert_eq!(
            lua.load(format!("return {}", test.to_lua())).eval::<bool>()?,
            holds(&test, bits)
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn tests_are_put_into_words_and_other_lua_stays_as_it_is() {
    for (lua, words) in [
        ("bb.gold >= 10 and not shared.rain", "gold is at least 10 and not rain"),
        ("(bb.a or bb.b) and args.c", "(a or b) and c"),
        ("world:between('12:00', '13:00')", "it is between 12:00 and 13:00"),
        ("not agent:can_see('thief')", "does not see thief"),
        ("agent:carries('herb') >= 3", "has 3 × herb"),
        ("agent:distance_to(args.place) <= 2", "is within 2 of place"),
        ("(1 + bb.gifts) * 2", "(1 + gifts) × 2"),
        ("#bb.list > 2 or heard('Noise')", "#bb.list > 2 or hears Noise"),
        ("bb.a -- why", "bb.a -- why"),
        ("1 +", "1 +"),
    ] {
        assert_eq!(test_words(lua), words);
    }
    assert_eq!(
        data_words(&json!({ "at": [1.0 / 3.0, 2.0, 0.00123], "by": null })),
        "(at (0.33, 2, 0.0012), by nothing)"
    );
}

#[test]
fn deep_brackets_do_not_overflow_the_stack() {
    let nested = |depth| format!("{}bb.a{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(test_words(&nested(240)), "a");
    assert_eq!(Test::from_lua(&nested(100_000)), None);
}
