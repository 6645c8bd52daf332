//! Scripts give the preview's results whatever locale the game sets, and whenever it does.
#![cfg(target_os = "linux")]

use pleach::{Library, Spawn};

use super::*;

/// They have a decimal comma and an order of their own, and in the second the byte 228 is a letter.
const CHARSETS: [&str; 2] = ["UTF-8", "ISO-8859-1"];
const SCRIPT: &str = "local function seen()
      return table.concat({ 1.5 .. '', ('%g'):format(2.5), tostring('a' < 'B'), tostring(tonumber('1,5')), ('\\228'):upper():byte() }, ' ')
    end
    function enter() print(seen()) end function update() print(seen()) end function exit() print(seen()) end";
const IN_THE_PREVIEW: &str = "1.5 2.5 false nil 228\n";

/// A locale is the whole process's, so the test runs itself again in another, which has these.
#[test]
fn scripts_ignore_the_locale_in_both_runtimes_and_the_game_keeps_it() {
    if std::env::var_os("PLEACH_HAS_LOCALES").is_some() {
        for charset in CHARSETS {
            play_in(&format!("de_DE.{charset}"));
        }
        return;
    }
    if !std::path::Path::new("/usr/share/i18n/locales/de_DE").exists() {
        return eprintln!("skipped: the package `locales` is not installed");
    }
    let locales = Folder::new();
    for charset in CHARSETS {
        let mut localedef = Command::new("localedef");
        localedef
            .args(["-i", "de_DE", "-f", charset])
            .arg(locales.path(&format!("de_DE.{charset}")));
        assert!(localedef.status().unwrap().success());
    }
    let done = Command::new(std::env::current_exe().unwrap())
        .arg("games::locales::")
        .env("PLEACH_HAS_LOCALES", "1")
        .env("LOCPATH", locales.path(""))
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&done.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
}

fn play_in(locale: &str) {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let bundle = export(folder.script("s", SCRIPT), &[]);
    let game = format!(
        "os.setlocale('C')
        local pleach, said = require('pleach'), ''
        local library = pleach.load(require('bundle'), {{ on_print = function(text) said = said .. text .. '\\n' end }})
        local brain = library:spawn('t')
        assert(os.setlocale('{locale}'))
        brain:tick(0.5) brain:tick(0.5)
        assert(not pcall(brain.tick, brain, -1))
        brain.bb.half = 0.25
        local save = pleach.json.decode(pleach.json.encode(brain:save()))
        brain:stop()
        return said .. tostring(save.bb.half == 0.25) .. ' ' .. os.setlocale()"
    );
    assert_in_every_lua(&folder, &game, &format!("{}true {locale}", IN_THE_PREVIEW.repeat(3)));

    let own = mlua::Lua::new();
    own.load("os.setlocale('C')").exec().unwrap();
    let library = Library::load(&bundle).unwrap();
    let said = Lines::default();
    let mut write = said.writer();
    library.on_message(move |message| {
        if let pleach::Message::Print(text) = message {
            write(text);
        }
    });
    let mut brain = library.spawn("t", Spawn::new()).unwrap();
    own.load(format!("assert(os.setlocale('{locale}'))")).exec().unwrap();
    brain.tick(0.5).unwrap();
    brain.tick(0.5).unwrap();
    brain.stop().unwrap();
    assert_eq!(said.text(), IN_THE_PREVIEW.repeat(3));
    assert_eq!(own.load("('%.1f'):format(0.5)").eval::<String>().unwrap(), "0,5");
}
