//! The icon that fits the name of an item or a thing.

use egui_phosphor::regular as icon;

use super::theme::GLYPHS;

/// Common kinds of thing that Phosphor has under another name, or under a name that means something else there.
const KINDS: &[(&str, &str)] = &[
    ("anvil forge smithy", icon::HAMMER),
    ("apple fruit orange pear", icon::ORANGE),
    ("armour armor mail", icon::T_SHIRT),
    ("arrow bow dart", icon::ARROW_UP_RIGHT),
    ("ale mead drink tankard", icon::BEER_STEIN),
    ("bed bunk cot", icon::BED),
    ("bench seat stool throne", icon::ARMCHAIR),
    ("berry berries cherry grape", icon::CHERRIES),
    ("bottle honey jam jar jug oil", icon::JAR),
    ("chest loot treasure", icon::TREASURE_CHEST),
    ("cog gear millstone wheel", icon::GEAR),
    ("crate box parcel", icon::PACKAGE),
    ("field barley corn flour grain wheat", icon::GRAINS),
    ("fire hearth", icon::CAMPFIRE),
    ("flower rose", icon::FLOWER),
    ("gem crystal emerald jewel ruby", icon::DIAMOND),
    ("gold coin money silver", icon::COINS),
    ("herb mushroom root seed", icon::PLANT),
    ("key", icon::KEY),
    ("letter", icon::ENVELOPE),
    ("loaf bun pie", icon::BREAD),
    ("map chart", icon::MAP_TRIFOLD),
    ("meat ham steak", icon::BONE),
    ("notice board sign", icon::SIGNPOST),
    ("ore iron rock stone coal", icon::MOUNTAINS),
    ("oven kiln stove", icon::OVEN),
    ("potion elixir poison", icon::FLASK),
    ("ring amulet necklace", icon::SEAL),
    ("sack pouch purse", icon::BAG),
    ("soup stew meal food", icon::BOWL_STEAM),
    ("spell staff wand", icon::MAGIC_WAND),
    ("stall counter market shop", icon::STOREFRONT),
    ("sword blade dagger spear weapon", icon::SWORD),
    ("table", icon::FORK_KNIFE),
    ("torch candle lantern", icon::FLAME),
    ("well water fountain", icon::DROP),
    ("wood plank timber", icon::LOG),
];

/// The first name of each kind, for a list.
pub fn icon_names() -> Vec<String> {
    KINDS.iter().filter_map(|(names, _)| names.split(' ').next()).map(str::to_owned).collect()
}

fn named(word: &str) -> Option<&'static str> {
    let own = KINDS.iter().find(|(names, _)| names.split(' ').any(|name| name == word));
    let own = own.map(|(_, glyph)| *glyph);
    own.or_else(|| GLYPHS.get(word.to_uppercase().replace([' ', '-'], "_").as_str()).copied())
}

/// The icon that is asked for, or else one that a word of the kind names, from the last word on. With no such word
/// it is the kind's first letter, so that kinds can still be told apart.
pub fn icon_of_prop(asked: &str, kind: &str) -> String {
    let lower = kind.to_lowercase();
    let words =
        lower.split(|letter: char| !letter.is_alphabetic()).rev().filter(|word| word.len() > 2);
    let forms =
        words.flat_map(|word| [Some(word), word.strip_suffix('s'), word.strip_suffix("es")]);
    let found = named(&asked.to_lowercase()).or_else(|| forms.flatten().find_map(named));
    found.map_or_else(|| kind.chars().take(1).flat_map(char::to_uppercase).collect(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_icon_fits_any_word_of_a_name_and_otherwise_is_its_initial() {
        let found = ["honey", "berries", "cog", "baker's bed", "Rusty_Swords", "zorblat"]
            .map(|kind| icon_of_prop("", kind));
        assert_eq!(found, [icon::JAR, icon::CHERRIES, icon::GEAR, icon::BED, icon::SWORD, "Z"]);
        assert_eq!(icon_of_prop("anchor", "cog"), icon::ANCHOR);
    }
}
