"""Gathers the licences of everything that is built into the program, the C library and the add-on for Godot."""

import re
import shutil
from pathlib import Path

NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice)(?!.*\.rs$)|/fonts/.*\.txt$", re.I)
# These crates bring the work of others, whose notice is not among their files. It is the MIT licence in each case.
BROUGHT_ALONG = {"egui-phosphor": "The icons are the Phosphor font, Copyright (c) 2020-2021 Phosphor Icons."}


def read(path):
    return path.read_text(encoding="utf-8", errors="replace").strip()


def notices(package, standard):
    """The package's own notices. One that has none gets the standard text of a licence that it offers."""
    root = Path(package["manifest_path"]).parent
    files = [path for path in sorted(root.rglob("*")) if path.is_file()]
    texts = [read(path) for path in files if NOTICE.search("/" + path.relative_to(root).as_posix())]
    if package["name"] in BROUGHT_ALONG:
        texts += [BROUGHT_ALONG[package["name"]], read(standard["MIT"])]
    if not any(NOTICE.search(path.name) for path in root.iterdir()):
        offered = [name for name in re.findall(r"[\w.-]+", package["license"]) if name not in ("OR", "AND")]
        known = [read(standard[name]) for name in offered if name in standard]
        texts.append(known[0] if known else f"Its licence is at https://spdx.org/licenses/{offered[0]}.html")
    return texts


def write(folder, target, packages, run):
    folder.mkdir()
    rust = Path(run("rustc", "--print", "sysroot").strip()) / "share/doc/rust"
    shutil.copy(rust / "COPYRIGHT-library.html", folder / "rust-standard-library.html")
    texts = [*Path("/usr/share/common-licenses").glob("*"), *(rust / "licenses").iterdir()]
    standard = {path.name.removesuffix(".txt"): path for path in texts}

    tree = run("cargo", "tree", "--locked", "--workspace", "--edges=normal,no-proc-macro", "--prefix=none", "--target", target)
    inside = set(re.findall(r"^(\S+) v(\S+)", tree, re.M))
    users = {}
    for package in packages:
        if package["source"] and (package["name"], package["version"]) in inside:
            authors = ", ".join(re.sub(r" *<.*>", "", author) for author in package["authors"]) or "its authors"
            credit = "{name} {version} ({license}), by {0}. Its source: {repository}".format(authors, **package)
            for text in notices(package, standard):
                users.setdefault(text, []).append(credit)
    rule = "\n" + "=" * 100 + "\n"
    sections = [rule + "\n".join(names) + rule + "\n" + text + "\n" for text, names in users.items()]
    (folder / "libraries-and-fonts.txt").write_text("".join(sections).lstrip(), encoding="utf-8")

    # Lua's notice is the last comment of its header.
    source = next(Path(package["manifest_path"]).parent for package in packages if package["name"] == "lua-src")
    header = read(next(source.glob("lua-5.4.*/lua.h")))
    (folder / "lua.txt").write_text(header[header.rindex("/****") : header.rindex("*/") + 2] + "\n")
    if "windows" in target:
        run("bash", ".ci/debian", "gcc-mingw-w64-x86-64-win32")
        for name, package in [("mingw-runtime", "mingw-w64-common"), ("gcc-runtime", "gcc-mingw-w64-base")]:
            shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{name}.txt")
