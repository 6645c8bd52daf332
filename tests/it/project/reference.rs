//! `docs/lua-api.md` is made from `assets/api.lua` and the `std/` scripts.

use std::fmt::Write;

use pleach::api;
use pleach::project::check;

use crate::support::*;

fn page() -> Result<String, std::fmt::Error> {
    let mut page = "# Lua reference\n\nA **target** is a place's name, an agent, an agent's name or `{ x =, y = }`.\n".to_owned();
    for section in
        [api::entries(), api::playtest_entries()].concat().chunk_by(|a, b| a.section == b.section)
    {
        writeln!(page, "\n## {}\n\n| Name | Is |\n|---|---|", section[0].section)?;
        section
            .iter()
            .try_for_each(|entry| writeln!(page, "| `{}` | {} |", entry.usage(), entry.help))?;
    }
    writeln!(
        page,
        "\n## The `std/` scripts\n\nParameters in bold must be given.\n\n| Script | Does | Parameters |\n|---|---|---|"
    )?;
    for (name, info) in check(&Folder::new().project())
        .scripts
        .iter()
        .filter(|(name, _)| !name.starts_with("std/lib/"))
    {
        assert!(
            !info.meta.help.is_empty() && info.meta.params.is_some(),
            "{name} does not describe itself"
        );
        let params = info.meta.params().iter().map(|param| {
            assert!(!param.help.is_empty(), "{name}: {} has no help", param.name);
            let bold = if param.required { "**" } else { "" };
            let default = if param.default.is_null() {
                String::new()
            } else {
                format!(" (default {})", param.default)
            };
            format!("{bold}`{}`{bold}: {}{default}", param.name, param.help)
        });
        writeln!(
            page,
            "| `{name}` | {} | {} |",
            info.meta.help,
            params.collect::<Vec<_>>().join("<br>")
        )?;
    }
    Ok(page)
}

#[test]
fn the_reference_page_is_up_to_date() {
    let (path, page) = (repository().join("docs/lua-api.md"), page().unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "run `UPDATE_DOCS=1 cargo test reference`"
    );
}
