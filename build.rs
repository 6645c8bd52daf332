//! `include_dir!` does not tell Cargo which files it embeds.

fn main() {
    for folder in ["assets", "docs", "lua", "trees"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
