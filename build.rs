//! Tells Cargo which files `include_dir!` embeds, and fits the program out for Windows.

fn main() {
    for folder in ["assets", "docs", "lua", "trees"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    #[cfg(feature = "tools")]
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        fit_out_for_windows();
    }
}

#[cfg(feature = "tools")]
fn fit_out_for_windows() {
    // The main thread gets the 8 MB of stack that it has on Linux and macOS, in place of 1 or 2.
    let is_msvc = std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
    let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);

    winresource::WindowsResource::new()
        .set("ProductName", "Pleach")
        .set("FileDescription", "Pleach")
        .set_icon("assets/desktop/icon.ico")
        .set_manifest_file("assets/desktop/pleach.manifest")
        .compile_for("pleach")
        .expect("the icon and the manifest need the Windows SDK's rc, or MinGW's windres");
}
