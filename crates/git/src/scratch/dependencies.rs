//! Links the user's `node_modules` and virtual environments into a scratch checkout, so that
//! nothing is installed twice.
//!
//! One link to the whole folder would be wrong: workspace links and editable installs in it lead
//! back to the user's own code. So its upper levels are copied, with those pointing at the scratch
//! checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use accord_os::RealPath;

use super::lock::git;
use crate::{Error, Repo, Result};

/// Folders that test runners write to. They are not linked, so that nothing is written among the
/// user's files.
const CACHES: [&str; 5] = [".cache", ".vite", ".vite-temp", ".vitest", "__pycache__"];
const MAX_SCRIPT_BYTES: u64 = 256 * 1024;

/// Links the dependencies of the work tree `top` into the checkout `root`.
pub(super) fn link_into(repo: &Repo, top: &Path, root: &Path) -> Result<()> {
    let git_dir = repo.git_dir().to_string_lossy();
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    let own = ["--git-dir", &git_dir, "--work-tree", "."];
    let ignored = git(top, &[&own[..], &list].concat())?;
    let is_dependency_folder = |folder: &&Path| {
        folder.ends_with("node_modules") || top.join(folder).join("pyvenv.cfg").is_file()
    };
    let folders: BTreeSet<&Path> = ignored
        .split_terminator('\0')
        .filter_map(|path| Path::new(path).ancestors().filter(is_dependency_folder).last())
        .collect();
    for folder in folders {
        let theirs = top.join(folder);
        let ours = root.join(folder);
        if theirs.is_dir() && !ours.exists() && ours.parent().is_some_and(Path::is_dir) {
            let linker = Linker { top, root, is_node: folder.ends_with("node_modules") };
            linker.mirror(&theirs, &ours).map_err(|error| Error::io("link to", &theirs, error))?;
        }
    }
    Ok(())
}

struct Linker<'a> {
    top: &'a Path,
    root: &'a Path,
    is_node: bool,
}

impl Linker<'_> {
    fn mirror(&self, theirs: &Path, ours: &Path) -> io::Result<()> {
        fs::create_dir(ours)?;
        for entry in fs::read_dir(theirs)? {
            let entry = entry?;
            let from = entry.path();
            let to = ours.join(entry.file_name());
            let found = entry.metadata()?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if CACHES.contains(&name.as_str()) {
                continue;
            }
            if found.is_symlink() {
                if let Ok(real) = from.real_path() {
                    accord_os::link(&moved(&real, self.top, self.root).unwrap_or(real), &to)?;
                }
            } else if found.is_dir() && self.holds_packages(theirs, &name) {
                self.mirror(&from, &to)?;
            } else if found.is_file()
                && found.len() <= MAX_SCRIPT_BYTES
                && let Ok(text) = fs::read_to_string(&from)
            {
                fs::write(&to, self.redirected(&text))?;
                fs::set_permissions(&to, found.permissions())?;
            } else {
                accord_os::link(&from, &to)?;
            }
        }
        Ok(())
    }

    /// Whether the folder `name` contains packages, as opposed to being one.
    fn holds_packages(&self, parent: &Path, name: &str) -> bool {
        if self.is_node {
            return name == ".bin" || name.starts_with('@');
        }
        // uv takes a package whose record is a link for missing, and would install it through the links.
        let is_record = name.ends_with(".dist-info");
        is_record || (!parent.ends_with("site-packages") && !["include", "share"].contains(&name))
    }

    /// A launcher or `.pth` file, with the scratch in place of the user's checkout.
    fn redirected(&self, text: &str) -> String {
        let top = self.top.to_string_lossy();
        let root = self.root.to_string_lossy();
        let is_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let mut result = String::new();
        let mut done = 0;
        for (at, _) in text.match_indices(&*top) {
            let end = at + top.len();
            if !text[..at].ends_with(is_name) && !text[end..].starts_with(is_name) {
                result.extend([&text[done..at], &root]);
                done = end;
            }
        }
        result + &text[done..]
    }
}

/// Where `path`, a file below `top`, lies below `root`.
fn moved(path: &Path, top: &Path, root: &Path) -> Option<PathBuf> {
    Some(root.join(path.strip_prefix(top).ok()?))
}

/// The search paths that lead into `top`, changed to lead into `root`.
pub(super) fn environment(top: Option<&Path>, root: &Path) -> Vec<(&'static str, String)> {
    let is_python = ["pyproject.toml", "setup.py"].iter().any(|name| root.join(name).exists());
    let mut changed = Vec::new();
    for name in ["PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH"] {
        let old: Vec<PathBuf> = env::var_os(name).iter().flat_map(env::split_paths).collect();
        let mut new = Vec::new();
        // An editable install in an environment outside the repository names the user's checkout.
        if name == "PYTHONPATH" && is_python {
            if !accord_os::JOINS_PATHS_WITH_COLON {
                // The usual command puts `.:` in front, which then spoils only an empty entry.
                new.extend(["", "."].map(PathBuf::from));
            }
            let sources = root.join("src");
            let holds_packages = sources.is_dir() && !sources.join("__init__.py").exists();
            new.push(if holds_packages { sources } else { root.to_owned() });
        }
        new.extend(old.iter().map(|path| {
            let ours = top.and_then(|top| moved(path, top, root));
            ours.filter(|ours| name != "PATH" || ours.exists()).unwrap_or_else(|| path.clone())
        }));
        if new != old
            && let Ok(joined) = env::join_paths(new)
        {
            changed.push((name, joined.to_string_lossy().into_owned()));
        }
    }
    changed
}
