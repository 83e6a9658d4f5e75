//! Which file is which module of a crate, by rustc's rules.

use std::path::{Path, PathBuf};

use accord_os::RealPath;
use accord_source::MAX_SOURCE_BYTES;
use accord_source::rust::{Declaration, declarations};

/// Files that include each other twice over would otherwise never end.
const MAX_MODULES: usize = 100_000;

/// A module of a crate.
pub(super) struct Module {
    /// Its path from the crate's root; empty for the root itself.
    pub(super) path: Vec<String>,
    /// Its file, with links resolved; `None` for `mod name { … }`.
    pub(super) file: Option<PathBuf>,
}

/// Every module that the crate has under any `cfg`.
pub(super) fn of_crate(root: &Path) -> Vec<Module> {
    let mut walk = Walk { found: Vec::new(), open: Vec::new() };
    walk.file(root, &[], None);
    walk.found
}

/// The module that `file` is if a macro declares it in the usual place.
pub(super) fn usual_path(root: &Path, file: &Path) -> Option<Vec<String>> {
    let below = file.strip_prefix(root.parent()?).ok()?.with_extension("");
    let mut path: Vec<String> = below.iter().map(|part| part.display().to_string()).collect();
    path.pop_if(|last| last == "mod");
    (!path.is_empty()).then_some(path)
}

/// The content of a source file. It is empty if the file cannot be read, which the compiler will
/// report.
pub(super) fn source(file: &Path) -> Vec<u8> {
    let fits = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SOURCE_BYTES);
    if fits { std::fs::read(file).unwrap_or_default() } else { Vec::new() }
}

/// The files that rustc read, for each of which its dep-info file has an empty make rule.
pub(super) fn compiled(dep_info: &str, workspace: &Path) -> impl Iterator<Item = PathBuf> {
    let rules = dep_info.lines().filter(|line| !line.starts_with("# "));
    let files = rules.filter_map(|line| line.strip_suffix(':'));
    files.filter_map(|file| workspace.join(file.replace("\\ ", " ")).real_path().ok())
}

struct Walk {
    found: Vec<Module>,
    open: Vec<PathBuf>,
}

/// The folders that names are looked up from.
#[derive(Clone, Copy)]
struct Folders<'a> {
    includes: &'a Path,
    path_attributes: &'a Path,
    modules: &'a Path,
}

impl Walk {
    /// Adds the module in `file` and all below it. `subfolder` holds the modules of a file that is
    /// neither a root nor a `mod.rs`.
    fn file(&mut self, file: &Path, path: &[String], subfolder: Option<&str>) {
        let (Ok(real), Some(folder)) = (file.real_path(), file.parent()) else { return };
        if self.open.contains(&real) || self.found.len() >= MAX_MODULES {
            return;
        }
        self.found.push(Module { path: path.to_vec(), file: Some(real.clone()) });
        self.open.push(real);
        let modules = &folder.join(subfolder.unwrap_or_default());
        let folders = Folders { includes: folder, path_attributes: folder, modules };
        self.parts(&declarations(&source(file)), path, folders);
        self.open.pop();
    }

    fn parts(&mut self, parts: &[Declaration], outer: &[String], folders: Folders<'_>) {
        for part in parts {
            let (name, places, inline) = match part {
                Declaration::Module { name, paths, inline } => (name, paths, inline),
                Declaration::Include(file) => {
                    self.file(&folders.includes.join(file), outer, None);
                    continue;
                }
            };
            let path = [outer, std::slice::from_ref(name)].concat();
            for place in places {
                let place = place.as_ref().map(|place| folders.path_attributes.join(place));
                match (inline, place) {
                    (Some(parts), place) if self.found.len() < MAX_MODULES => {
                        self.found.push(Module { path: path.clone(), file: None });
                        let folder = &place.unwrap_or_else(|| folders.modules.join(name));
                        let inner = Folders { path_attributes: folder, modules: folder, ..folders };
                        self.parts(parts, &path, inner);
                    }
                    (Some(_), _) => {}
                    (None, Some(file)) => self.file(&file, &path, None),
                    (None, None) => {
                        self.file(&folders.modules.join(format!("{name}.rs")), &path, Some(name));
                        self.file(&folders.modules.join(name).join("mod.rs"), &path, None);
                    }
                }
            }
        }
    }
}
