//! Makes the static library, in a release build or with the feature `static`.
//!
//! The one that Cargo makes has Lua under Lua's own names, so it cannot be linked into a game that has
//! a Lua too. Cargo can run nothing after a build. So this script has that library built in a folder of
//! its own, and writes a copy with other names beside the shared library.

use std::collections::HashSet;
use std::error::Error;
use std::ffi::OsString;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// It is set for the build that this script starts, in which the script has nothing to do.
const INNER_BUILD: &str = "PLEACH_C_INNER_BUILD";
/// Every name of Lua's begins with the first. The second is as long, so nothing in an object file moves.
const LUA_PREFIX: &[u8] = b"lua";
const OWN_PREFIX: &[u8] = b"plu";

fn main() -> Outcome {
    println!("cargo::rerun-if-changed=build.rs");
    let is_release = env::var("PROFILE")? == "release";
    let is_wanted = is_release || env::var_os("CARGO_FEATURE_STATIC").is_some();
    if !is_wanted || env::var_os(INNER_BUILD).is_some() {
        return Ok(());
    }
    for source in ["src", "../../src", "../../assets", "../../lua", "../../trees"] {
        println!("cargo::rerun-if-changed={source}");
    }
    for manifest in ["Cargo.toml", "../../Cargo.toml", "../../Cargo.lock"] {
        println!("cargo::rerun-if-changed={manifest}");
    }

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV")? == "msvc";
    let name = if is_msvc { "pleach_c.lib" } else { "libpleach_c.a" };
    let kind = match env::var("CARGO_CFG_TARGET_VENDOR")?.as_str() {
        "apple" => ArchiveKind::Darwin,
        _ if is_msvc => ArchiveKind::Coff,
        _ => ArchiveKind::Gnu,
    };
    let plain = fs::read(build(&out, is_release)?.join(name))?;
    let scripts = out.ancestors().find(|folder| folder.ends_with("build"));
    let products = scripts.and_then(Path::parent).ok_or("OUT_DIR is not in a folder `build`")?;
    fs::write(products.join(name), with_lua_renamed(&plain, kind)?)?;
    Ok(())
}

/// Builds this package as a static library under `out`, and returns the folder that holds it.
fn build(out: &Path, is_release: bool) -> Outcome<PathBuf> {
    let target = env::var("TARGET")?;
    let status = Command::new(env::var_os("CARGO").unwrap_or(OsString::from("cargo")))
        .args(["rustc", "--locked", "--lib", "--crate-type", "staticlib", "--target", &target])
        .args(is_release.then_some("--release"))
        .env("CARGO_TARGET_DIR", out)
        .env("CARGO_BUILD_BUILD_DIR", out)
        .env(INNER_BUILD, "1")
        .status()?;
    if !status.success() {
        return Err("the static library could not be built".into());
    }
    Ok(out.join(target).join(if is_release { "release" } else { "debug" }))
}

fn with_lua_renamed(archive: &[u8], kind: ArchiveKind) -> Outcome<Vec<u8>> {
    let mut originals = Vec::new();
    for member in ArchiveFile::parse(archive)?.members() {
        let member = member?;
        let data = member.data(archive)?;
        originals.push((String::from_utf8_lossy(member.name()), data, global_names(data)?));
    }
    // Apple's C, and that of 32-bit Windows, put an underscore before each name.
    let lua_names: HashSet<&[u8]> = originals
        .iter()
        .flat_map(|(_, _, names)| names)
        .map(|name| name.strip_prefix(b"_").unwrap_or(name))
        .filter(|name| name.starts_with(LUA_PREFIX))
        .collect();

    let mut members = Vec::new();
    for (file_name, data, names) in &originals {
        let mut renamed = data.to_vec();
        // An object file may keep one name as the end of another, so every name that ends in one of Lua's changes.
        let ends = names.iter().flat_map(|name| (0..name.len()).map(|start| &name[start..]));
        for end in ends.filter(|end| end.starts_with(LUA_PREFIX) && lua_names.contains(end)) {
            let start = end.as_ptr().addr() - data.as_ptr().addr();
            renamed[start..start + OWN_PREFIX.len()].copy_from_slice(OWN_PREFIX);
        }
        members.push(NewArchiveMember::new(renamed, &DEFAULT_OBJECT_READER, file_name.to_string()));
    }
    let mut written = Cursor::new(Vec::new());
    ar_archive_writer::write_archive_to_stream(&mut written, &members, kind, false, Some(false))?;
    Ok(written.into_inner())
}

/// The names that an object file defines for others or takes from them, as slices of it.
fn global_names(member: &[u8]) -> Outcome<Vec<&[u8]>> {
    // An archive for Windows also holds imports, which are no object files.
    let Ok(file) = object::File::parse(member) else { return Ok(Vec::new()) };
    let globals = file.symbols().filter(|symbol| symbol.is_global());
    Ok(globals.map(|symbol| symbol.name_bytes()).collect::<Result<_, _>>()?)
}
