//! Our script in git's hooks folder itself, which first runs the hook that was there.
//!
//! That hook moves to a sibling folder, `hooks.pre-accord`, under its own name, with links to the
//! other files of the hooks folder. So it still finds its name, its helpers and the repository from
//! `$0`.

use std::fs;
use std::path::{Path, PathBuf};

use super::script::{LAST_LINE, Place, ScriptWriter, is_gate, is_ours};
use super::{Hook, Outcome};
use crate::{Error, Result};

/// The names that a hook's file gets from pre-commit, prek and lefthook.
const SUFFIXES: [&str; 3] = ["", ".legacy", ".old"];

/// The folder that holds the hooks which were in `folder` before ours.
fn saved_folder(folder: &Path) -> PathBuf {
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

/// The lines that people and tools have appended to our script at `path`. `None` if the script
/// lacks our last line.
fn appended_lines(path: &Path) -> Option<Vec<u8>> {
    let text = fs::read(path).ok()?;
    let start = memchr::memmem::find(&text, LAST_LINE.as_bytes())? + LAST_LINE.len();
    Some(text[start..].to_vec())
}

/// Keeps a copy of our script at `path` if someone has added lines to it.
fn keep_copy_if_edited(path: &Path, outcome: &mut Outcome) -> Result<()> {
    let is_untouched = match appended_lines(path) {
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

/// Writes our script to `path`. Lines that were appended to the old one stay at its end.
pub(super) fn write_gate(path: &Path, script: String, outcome: &mut Outcome) -> Result<()> {
    let mut script = script.into_bytes();
    match appended_lines(path) {
        Some(lines) => script.extend(lines),
        None => keep_copy_if_edited(path, outcome)?,
    }
    outcome.write_script(path, &script)
}

/// Removes our script, and keeps a copy if someone has added lines to it.
pub(super) fn remove_gate(path: &Path, outcome: &mut Outcome) -> Result<()> {
    keep_copy_if_edited(path, outcome)?;
    outcome.remove(path)
}

/// Installs `hook` in `folder` under the name `file`, and moves aside what was there.
pub(super) fn install(
    folder: &Path,
    file: &str,
    hook: Hook,
    writer: &ScriptWriter<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let path = folder.join(file);
    let saved_folder = saved_folder(folder);
    if exists(&path) && !is_ours(&path) {
        let saved = saved_folder.join(hook.name());
        fs::create_dir_all(&saved_folder)
            .map_err(|error| Error::io("create", &saved_folder, error))?;
        if exists(&saved) && fs::read(&saved).ok() != fs::read(&path).ok() {
            let older = free_name(&saved);
            rename(&saved, &older)?;
            outcome.notes.push(format!(
                "an older {hook} hook, which another had replaced, is kept as {}",
                older.display()
            ));
        }
        rename(&path, &saved)?;
        outcome.notes.push(format!(
            "your {hook} hook still runs, before accord's; it is now {}",
            saved.display()
        ));
    }
    link_neighbours(folder, &saved_folder);
    // lefthook has put it there, and refuses to install over a second one.
    let stale = folder.join(format!("{hook}.old"));
    if is_ours(&stale) {
        remove_gate(&stale, outcome)?;
    }
    write_gate(&path, writer.render(hook, Place::Hooks), outcome)
}

/// Links the other files of `folder` beside the moved hooks, which may use them. A failure is
/// ignored, since most hooks use none.
fn link_neighbours(folder: &Path, saved_folder: &Path) {
    for entry in
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| saved_folder.is_dir())
    {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_slot = Hook::ALL.iter().any(|hook| {
            name.strip_prefix(hook.name()).is_some_and(|rest| SUFFIXES.contains(&rest))
        });
        if !is_slot && !name.ends_with(".sample") {
            let _ = accord_os::symlink(&neighbour(folder, &name), &saved_folder.join(&name));
        }
    }
}

fn neighbour(folder: &Path, name: &str) -> PathBuf {
    Path::new("..").join(folder.file_name().unwrap_or_default()).join(name)
}

/// Removes our scripts from `folder`, and puts the earlier hooks back.
pub(super) fn uninstall(folder: &Path, outcome: &mut Outcome) -> Result<()> {
    let saved_folder = saved_folder(folder);
    for hook in Hook::ALL {
        let files = SUFFIXES.map(|suffix| folder.join(format!("{hook}{suffix}")));
        let ours: Vec<&PathBuf> = files.iter().filter(|file| is_ours(file)).collect();
        for file in &ours {
            remove_gate(file, outcome)?;
        }
        let saved = saved_folder.join(hook.name());
        let original = ours.first().copied().unwrap_or(&files[0]);
        if exists(&saved) && exists(original) {
            outcome.notes.push(format!(
                "{hook} was replaced since; the hook from before accord stays in {}",
                saved.display()
            ));
        } else if exists(&saved) {
            rename(&saved, original)?;
            outcome.notes.push(format!("your {hook} hook is back in its place"));
        }
    }
    for entry in fs::read_dir(&saved_folder).into_iter().flatten().flatten() {
        if fs::read_link(entry.path())
            .is_ok_and(|to| to == neighbour(folder, &entry.file_name().to_string_lossy()))
        {
            outcome.remove(&entry.path())?;
        }
    }
    // Stays if it still holds something of the user's.
    let _ = fs::remove_dir(&saved_folder);
    Ok(())
}
