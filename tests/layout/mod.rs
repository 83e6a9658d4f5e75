//! Rules for the layout of this repository's own code.

mod imports;

use std::path::{Path, PathBuf};
use std::{fmt::Write, fs};

use imports::Crate;

/// The paths in `folder`, sorted.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn crates_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("crates")
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path).iter().flat_map(|entry| rust_files(entry)).collect()
    } else {
        path.extension().filter(|it| *it == "rs").map(|_| path.to_owned()).into_iter().collect()
    }
}

#[test]
fn every_source_file_says_what_it_is_for() {
    let mut files = rust_files(&crates_folder());
    assert!(files.len() > 100, "found only {files:?}");
    files.retain(|file| !fs::read_to_string(file).unwrap().starts_with("//! "));
    assert!(files.is_empty(), "start these files with a `//!` comment:\n{files:#?}");
}

#[test]
fn no_crate_has_an_import_cycle() {
    let mut report = String::new();
    for folder in entries(&crates_folder()).iter().filter(|path| path.is_dir()) {
        let root = if folder.join("src").is_dir() { folder.join("src") } else { folder.clone() };
        for cycle in Crate::read(&|file| fs::read_to_string(root.join(file)).ok()).cycles() {
            writeln!(report, "{}: {cycle}", folder.file_name().unwrap().display()).unwrap();
        }
    }
    assert!(report.is_empty(), "{report}Move what both sides need into a file of its own.");
}

fn cycles_in(files: &[(&str, &str)]) -> Vec<String> {
    let read = |file: &str| files.iter().find(|(name, _)| *name == file).map(|it| it.1.to_owned());
    Crate::read(&read).cycles()
}

#[test]
fn a_cycle_is_found_however_the_import_is_written() {
    for import in [
        "use crate::b::B;",
        "use super::{b::{self as other}};",
        "use crate::b::*;",
        "use crate::Exported;",
        "fn f() { use crate::b::{B}; }",
        "fn f() { println!(\"{:?}\", crate::Exported); }",
        "mod inner { use super::super::b::B; }",
        "pub use crate::b::B; struct Holder(B);",
    ] {
        let cycles = cycles_in(&[
            ("lib.rs", "mod a; mod b; pub use b::B as Exported;"),
            ("a.rs", import),
            ("b.rs", "use crate::a::A;"),
        ]);
        assert_eq!(cycles.len(), 1, "{import}: {cycles:?}");
        assert!(cycles[0].starts_with("files: a uses b"), "{import}: {cycles:?}");
    }
}

#[test]
fn folders_can_form_a_cycle_though_no_files_do() {
    let cycles = cycles_in(&[
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "mod high; mod low; pub use low::Low;"),
        ("a/high.rs", "use crate::b::B;"),
        ("a/low.rs", "pub struct Low;"),
        ("b.rs", "use crate::a::Low;"),
    ]);
    assert_eq!(cycles, ["folders: a uses b (B), which uses a (Low)"]);
}

#[test]
fn re_exports_tests_and_comments_make_no_cycle() {
    let child = "/// See [`crate::start`].
                 use crate::Shared;
                 pub(in crate) fn run() {}
                 #[cfg(test)] mod tests { use crate::start; }";
    let root = "mod child; mod shared; #[cfg(test)] mod tests;
                pub use shared::Shared;
                pub fn start() { child::run() }";
    let cycles = cycles_in(&[("lib.rs", root), ("child.rs", child), ("shared.rs", "")]);
    assert_eq!(cycles, [""; 0]);
}
