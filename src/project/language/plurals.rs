//! CLDR's plural rules, as the tables that `assets/kit/plurals.lua` reads.

use std::collections::BTreeSet;

use icu_plurals::provider::rules::reference::ast::{
    Operand, Operator, RangeListItem, Relation, Rule,
};
use icu_plurals::provider::{Baked, PluralRulesData, PluralsCardinalV1, PluralsOrdinalV1};
use icu_plurals::{PluralCategory, PluralRules, PluralRulesPreferences};
use icu_provider::prelude::icu_locale_core::Locale;
use icu_provider::prelude::*;
use serde_json::json;

use crate::tree::Json;

/// The rules of a language such as `fr` or `pt-PT`. In one that CLDR lacks, every number is "other".
pub fn plural_rules(language: &str) -> Json {
    json!({
        "cardinal": rules_of::<PluralsCardinalV1>(language),
        "ordinal": rules_of::<PluralsOrdinalV1>(language),
    })
}

fn preferences(language: &str) -> Option<PluralRulesPreferences> {
    Some((&language.replace('_', "-").parse::<Locale>().ok()?).into())
}

/// The categories of the whole numbers that a game usually shows. That of French millions is not among them.
pub(super) fn usual_categories(language: &str, is_ordinal: bool) -> BTreeSet<&'static str> {
    let make =
        if is_ordinal { PluralRules::try_new_ordinal } else { PluralRules::try_new_cardinal };
    let Some(rules) = preferences(language).and_then(|locale| make(locale).ok()) else {
        return BTreeSet::new();
    };
    let word = |number: u32| match rules.category_for(number) {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    };
    (0..=120).map(word).collect()
}

fn rules_of<M>(language: &str) -> Vec<Json>
where
    M: DataMarker<DataStruct = PluralRulesData<'static>>,
    Baked: DataProvider<M>,
{
    let Some(preferences) = preferences(language) else { return Vec::new() };
    let locale = M::make_locale(preferences.locale_preferences);
    let id = DataIdentifierBorrowed::for_locale(&locale);
    let Ok(response) = Baked.load(DataRequest { id, ..Default::default() }) else {
        return Vec::new();
    };
    let PluralRulesData { zero, one, two, few, many } = response.payload.get();
    let mut rules = Vec::new();
    for (category, rule) in
        [("zero", zero), ("one", one), ("two", two), ("few", few), ("many", many)]
    {
        if let Some(rule) = rule.as_ref().map(Rule::from) {
            let any =
                rule.condition.0.iter().map(|all| Json::from_iter(all.0.iter().map(table_of)));
            rules.push(json!({ "category": category, "any": Json::from_iter(any) }));
        }
    }
    rules
}

fn table_of(relation: &Relation) -> Json {
    let operand = match relation.expression.operand {
        Operand::N => "n",
        Operand::I => "i",
        Operand::V => "v",
        Operand::W => "w",
        Operand::F => "f",
        Operand::T => "t",
        Operand::C | Operand::E => "e",
    };
    let ranges = relation.range_list.0.iter().map(|item| match item {
        RangeListItem::Range(range) => json!([range.start().0, range.end().0]),
        RangeListItem::Value(value) => json!([value.0, value.0]),
    });
    let mut table = json!({ "operand": operand, "ranges": Json::from_iter(ranges) });
    if let Some(modulus) = &relation.expression.modulus {
        table["modulus"] = modulus.0.into();
    }
    if relation.operator == Operator::NotEq {
        table["is_negated"] = true.into();
    }
    table
}
