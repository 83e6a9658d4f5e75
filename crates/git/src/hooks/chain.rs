//! A shim in the hooks folder itself, which first runs the hook that was there.
//!
//! That hook moves to a sibling folder, `hooks.pre-accord`, under its own name, with links to its
//! old neighbours. So it still finds its name, its helpers and the repository from `$0`.

use std::fs;
use std::path::{Path, PathBuf};

use super::shim::{LAST_LINE, Place, Shim, is_gate, is_ours};
use super::{Hook, Outcome};
use crate::{Error, Result};

/// The names that a hook's file gets from pre-commit, prek and lefthook.
const SUFFIXES: [&str; 3] = ["", ".legacy", ".old"];

fn shelf(folder: &Path) -> PathBuf {
    folder.with_added_extension("pre-accord")
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(|error| Error::io("move", from, error))
}

fn free_name(path: &Path) -> PathBuf {
    let mut names = (1..).map(|copy| path.with_added_extension(format!("{copy}")));
    names.find(|name| !exists(name)).unwrap_or_else(|| path.to_owned())
}

/// What people and tools have appended to our hook at `path`. `None` if it does not end as a hook
/// of this format does.
fn additions(path: &Path) -> Option<Vec<u8>> {
    let text = fs::read(path).ok()?;
    let start = memchr::memmem::find(&text, LAST_LINE.as_bytes())? + LAST_LINE.len();
    Some(text[start..].to_vec())
}

/// Added lines are not ours to delete.
fn keep_copy_if_edited(path: &Path, outcome: &mut Outcome) -> Result<()> {
    let is_untouched = match additions(path) {
        Some(lines) => lines.is_empty(),
        // How the first format ended.
        None => fs::read(path).is_ok_and(|text| text.ends_with(b"\nexit 0\n")),
    };
    if is_gate(path) && !is_untouched {
        let kept = free_name(&path.with_added_extension("edited"));
        fs::copy(path, &kept).map_err(|error| Error::io("copy", path, error))?;
        outcome.notes.push(format!(
            "lines were added at the end of accord's hook; it is kept as {}, which does not run",
            kept.display()
        ));
    }
    Ok(())
}

/// Lines that were added to the script at `path` stay at its end.
pub(super) fn write_gate(path: &Path, script: String, outcome: &mut Outcome) -> Result<()> {
    let mut script = script.into_bytes();
    match additions(path) {
        Some(lines) => script.extend(lines),
        None => keep_copy_if_edited(path, outcome)?,
    }
    outcome.write_script(path, &script)
}

pub(super) fn remove_gate(path: &Path, outcome: &mut Outcome) -> Result<()> {
    keep_copy_if_edited(path, outcome)?;
    outcome.remove(path)
}

/// `slot` is the file name under which the shim runs.
pub(super) fn install(
    folder: &Path,
    slot: &str,
    hook: Hook,
    shim: &Shim<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let path = folder.join(slot);
    let shelf = shelf(folder);
    if exists(&path) && !is_ours(&path) {
        let shelved = shelf.join(hook.name());
        fs::create_dir_all(&shelf).map_err(|error| Error::io("create", &shelf, error))?;
        if exists(&shelved) && fs::read(&shelved).ok() != fs::read(&path).ok() {
            let older = free_name(&shelved);
            rename(&shelved, &older)?;
            outcome.notes.push(format!(
                "an older {hook} hook, which another had replaced, is kept as {}",
                older.display()
            ));
        }
        rename(&path, &shelved)?;
        outcome.notes.push(format!(
            "your {hook} hook still runs, before accord's; it is now {}",
            shelved.display()
        ));
    }
    link_neighbours(folder, &shelf);
    // lefthook has put it there, and refuses to install over a second one.
    let stale = folder.join(format!("{hook}.old"));
    if is_ours(&stale) {
        remove_gate(&stale, outcome)?;
    }
    write_gate(&path, shim.render(hook, Place::Hooks), outcome)
}

/// Best effort: most hooks have no helpers.
fn link_neighbours(folder: &Path, shelf: &Path) {
    #[cfg(unix)]
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| shelf.is_dir()) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_slot = Hook::ALL.iter().any(|hook| {
            name.strip_prefix(hook.name()).is_some_and(|rest| SUFFIXES.contains(&rest))
        });
        if !is_slot && !name.ends_with(".sample") {
            let _ = std::os::unix::fs::symlink(neighbour(folder, &name), shelf.join(&name));
        }
    }
}

fn neighbour(folder: &Path, name: &str) -> PathBuf {
    Path::new("..").join(folder.file_name().unwrap_or_default()).join(name)
}

pub(super) fn uninstall(folder: &Path, outcome: &mut Outcome) -> Result<()> {
    let shelf = shelf(folder);
    for hook in Hook::ALL {
        let slots = SUFFIXES.map(|suffix| folder.join(format!("{hook}{suffix}")));
        let ours: Vec<&PathBuf> = slots.iter().filter(|slot| is_ours(slot)).collect();
        for slot in &ours {
            remove_gate(slot, outcome)?;
        }
        let shelved = shelf.join(hook.name());
        let home = ours.first().copied().unwrap_or(&slots[0]);
        if exists(&shelved) && exists(home) {
            outcome.notes.push(format!(
                "{hook} was replaced since; the hook from before accord stays in {}",
                shelved.display()
            ));
        } else if exists(&shelved) {
            rename(&shelved, home)?;
            outcome.notes.push(format!("your {hook} hook is back in its place"));
        }
    }
    for entry in fs::read_dir(&shelf).into_iter().flatten().flatten() {
        if fs::read_link(entry.path())
            .is_ok_and(|to| to == neighbour(folder, &entry.file_name().to_string_lossy()))
        {
            outcome.remove(&entry.path())?;
        }
    }
    // Stays if it still holds something of the user's.
    let _ = fs::remove_dir(&shelf);
    Ok(())
}
