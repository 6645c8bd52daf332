//! Scripts give the preview's results whatever locale the game sets, and whenever it does.
#![cfg(target_os = "linux")]

use pleach::{Library, Spawn};

use super::*;

/// They have a decimal comma and an order of their own, and in the second the byte 228 is a letter.
const CHARSETS: [&str; 2] = ["UTF-8", "ISO-8859-1"];
const GERMAN: &str = r#"LC_NUMERIC
decimal_point ","
thousands_sep "."
grouping 3;3
END LC_NUMERIC
LC_CTYPE
upper <U0041>..<U005A>;<U00C4>
lower <U0061>..<U007A>;<U00E4>
alpha <U0041>..<U005A>;<U0061>..<U007A>;<U00C4>;<U00E4>
digit <U0030>..<U0039>
punct <U0021>..<U002F>;<U003A>..<U0040>;<U005B>..<U0060>;<U007B>..<U007E>
cntrl <U0000>..<U001F>;<U007F>
toupper (<U0061>,<U0041>);(<U00E4>,<U00C4>)
END LC_CTYPE
LC_COLLATE
order_start forward
<U0061>
<U0042>
UNDEFINED
order_end
END LC_COLLATE
"#;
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
    let locales = Folder::new();
    for charset in CHARSETS {
        define_locale(&locales, charset);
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

/// Compiles [`GERMAN`], so that the test needs no locale to be installed.
fn define_locale(folder: &Folder, charset: &str) {
    let mut charmap = format!("<code_set_name> {charset}\n<escape_char> /\n");
    charmap +=
        if charset == "UTF-8" { "<mb_cur_min> 1\n<mb_cur_max> 6\nCHARMAP\n" } else { "CHARMAP\n" };
    for code in 0..=u8::MAX {
        let bytes =
            if charset == "UTF-8" { char::from(code).to_string().into() } else { vec![code] };
        let bytes: String = bytes.iter().map(|byte| format!("/x{byte:02x}")).collect();
        charmap += &format!("<U{code:04X}> {bytes}\n");
    }
    folder.write("charmap", charmap + "END CHARMAP\n").write("german", GERMAN);
    let done = Command::new("localedef")
        .args(["--force", "-i", "./german", "-f", "./charmap", &format!("./de_DE.{charset}")])
        .current_dir(folder.root())
        .output()
        .unwrap();
    // It ends with 1 when it only warns, as it does of the categories that are left out.
    assert!(matches!(done.status.code(), Some(0 | 1)), "{done:?}");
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
    let in_the_game = "('%.1f %s %d'):format(0.5, 'a' < 'B', ('\\228'):upper():byte())";
    let upper = if locale.ends_with("UTF-8") { 228 } else { 196 };
    assert_eq!(own.load(in_the_game).eval::<String>().unwrap(), format!("0,5 true {upper}"));
}
