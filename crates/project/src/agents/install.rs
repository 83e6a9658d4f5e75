//! `agents install | uninstall`: every file is edited, or none.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use accord_formats::{Digest, RepoPath};
use accord_gate::{Place, read_text};
use serde::{Deserialize, Serialize};

use super::entry::EditError;
use super::record_file::LockedRecord;
use super::registration::{Agent, Part};
use crate::workspace::editor::Editor;
use crate::workspace::program;
use crate::{Error, Project, Result, Warning};

const BOM: &str = "\u{feff}";

/// What `agents install` or `agents uninstall` did.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Installed {
    /// The agents that were meant.
    pub agents: Vec<Agent>,
    /// Whether any file was edited.
    pub changed: bool,
    /// What happened to each settings file.
    pub files: Vec<ChangedFile>,
    /// Whether AGENTS.md has accord's lines.
    #[serde(skip)]
    pub has_guide: bool,
    /// What may keep the agents from using accord.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// What happened to one settings file.
#[derive(Serialize, schemars::JsonSchema)]
pub struct ChangedFile {
    /// The file, from the top of the work tree.
    pub path: &'static str,
    /// Which entry it is about, in words.
    pub what: &'static str,
    /// What happened to that entry.
    pub action: FileChange,
}

/// What happened to an entry in a settings file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileChange {
    /// It was written.
    Added,
    /// It was taken out.
    Removed,
    /// It was there already.
    Unchanged,
}

/// Copies of settings files from before `install`, by path.
///
/// When an entry is removed, nothing shows whether its empty list or file was there before. A file
/// is copied here if `uninstall` could not otherwise restore it byte for byte.
#[derive(Default, Serialize, Deserialize)]
struct Originals {
    files: BTreeMap<String, Original>,
}

#[derive(Serialize, Deserialize)]
struct Original {
    text: String,
    /// The digest of the file as `install` left it.
    installed: Digest,
}

impl Originals {
    /// The file that now has `text`, as it would be without accord. Its copy is forgotten.
    fn take(&mut self, part: Part, text: &str) -> Result<Option<String>> {
        match self.files.remove(part.file()) {
            Some(original) if original.installed == Digest::of([text]) => Ok(Some(original.text)),
            _ => removed(part, text),
        }
    }
}

/// A settings file's text before and after. `None` means that there is no file.
struct Edit {
    part: Part,
    old: Option<String>,
    new: Option<String>,
}

fn originals_path(project: &Project) -> PathBuf {
    project.repo.git_dir().join("accord/agent-settings.json")
}

/// Registers accord with `agents`, by default those that the repository has files of. `with_guide`
/// also edits AGENTS.md.
pub fn install(project: &Project, agents: &[Agent], with_guide: bool) -> Result<Installed> {
    let editor = project.editor()?;
    let top = project.top()?;
    let agents = select_agents(agents, |agent| agent.is_used_in(top));
    if agents.is_empty() {
        return Err(Error::invalid(
            "this repository shows no sign of Claude Code, Codex or Cursor",
            "name the one that you use: accord agents install claude|codex|cursor",
        ));
    }
    let record = LockedRecord::lock_at(&originals_path(project))?;
    let mut originals: Originals = record.read().unwrap_or_default();
    let mut edits = Vec::new();
    let mut warnings = Vec::new();
    for part in Part::of(&agents).into_iter().chain(with_guide.then_some(Part::Guide)) {
        let old = read(&editor, part)?;
        let new = edited(part, old.as_deref().unwrap_or_default(), Part::add)?;
        if old.as_ref() != Some(&new) {
            let before = match &old {
                // An earlier install has written a part of the entry.
                Some(text) if part.is_in(text) => originals.take(part, text)?,
                _ => old.clone(),
            };
            originals.files.remove(part.file());
            if let Some(text) = before
                && removed(part, &new)?.as_ref() != Some(&text)
            {
                let original = Original { text, installed: Digest::of([&new]) };
                originals.files.insert(part.file().to_owned(), original);
            }
        }
        if project.repo.ignores(part.file())? {
            let message = format!("git ignores {}, so teammates will not get it", part.file());
            warnings.push(Warning::new(message, "each of them can run `accord agents install`"));
        }
        edits.push(Edit { part, old, new: Some(new) });
    }
    record.write(&originals)?;
    apply(&editor, &edits)?;
    if !program::exists(top, "accord") && !accord_git::hooks::has_binary(&project.repo) {
        warnings.push(Warning::new(
            "agents will not find accord: it is not on PATH, and the git hooks have no copy",
            "run `accord hooks install`, which keeps a copy in the git directory",
        ));
    }
    Ok(Installed { warnings, ..report(&editor, agents, &edits, FileChange::Added) })
}

/// Removes accord from the settings of `agents`, by default all. The lines in AGENTS.md go with the
/// last agent.
pub fn uninstall(project: &Project, agents: &[Agent]) -> Result<Installed> {
    let editor = project.editor()?;
    let agents = select_agents(agents, |_| true);
    let record = LockedRecord::lock_at(&originals_path(project))?;
    let mut originals: Originals = record.read().unwrap_or_default();
    let others: Vec<Agent> = Agent::ALL.into_iter().filter(|it| !agents.contains(it)).collect();
    let is_last = !Part::of(&others).into_iter().any(|part| is_installed(&editor, part));
    let mut edits = Vec::new();
    for part in Part::of(&agents).into_iter().chain(is_last.then_some(Part::Guide)) {
        // A file that accord is not in need not be readable.
        let bytes = fs::read(editor.disk.0.join(part.file())).unwrap_or_default();
        let is_mentioned =
            ["accord", "xtask"].iter().any(|it| String::from_utf8_lossy(&bytes).contains(it));
        if !is_mentioned || (matches!(part, Part::Guide) && read(&editor, part).is_err()) {
            continue;
        }
        let Some(old) = read(&editor, part)? else { continue };
        let new = originals.take(part, &old)?;
        edits.push(Edit { part, old: Some(old), new });
    }
    edits.retain(|edit| edit.old != edit.new);
    apply(&editor, &edits)?;
    record.write(&originals)?;
    Ok(report(&editor, agents, &edits, FileChange::Removed))
}

/// The `named` agents, or else those chosen `by_default`: each once, in a fixed order.
fn select_agents(named: &[Agent], by_default: impl Fn(Agent) -> bool) -> Vec<Agent> {
    let is_meant = |it: &Agent| if named.is_empty() { by_default(*it) } else { named.contains(it) };
    Agent::ALL.into_iter().filter(is_meant).collect()
}

fn uneditable(part: Part, help: &str) -> Error {
    Error::invalid(format!("{} cannot be edited, so nothing was changed", part.file()), help)
        .at(Place::file(&RepoPath::listed(part.file())))
}

fn read(editor: &Editor, part: Part) -> Result<Option<String>> {
    let text = read_text(&editor.disk, &RepoPath::listed(part.file()))?.transpose();
    let text =
        text.map_err(|fault| uneditable(part, &fault.problem.help).because(fault.problem.message))?;
    Ok(text.map(|text| text.as_str().to_owned()))
}

fn is_installed(editor: &Editor, part: Part) -> bool {
    read(editor, part).ok().flatten().is_some_and(|text| part.is_in(&text))
}

fn edited(
    part: Part,
    text: &str,
    edit: fn(Part, &str) -> Result<String, EditError>,
) -> Result<String> {
    let (bom, rest) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
    let new = edit(part, rest)
        .map_err(|cause| uneditable(part, "fix it, then try again").because(cause))?;
    Ok(format!("{bom}{new}"))
}

/// `text` without the entry. `None` if the file holds nothing else.
fn removed(part: Part, text: &str) -> Result<Option<String>> {
    Ok(Some(edited(part, text, Part::remove)?).filter(|rest| !matches!(rest.as_str(), "" | BOM)))
}

/// Makes all of `edits`, or none.
fn apply(editor: &Editor, edits: &[Edit]) -> Result<()> {
    let edits: Vec<&Edit> = edits.iter().filter(|edit| edit.old != edit.new).collect();
    for (done, edit) in edits.iter().enumerate() {
        if let Err(error) = write_or_delete(editor, edit.part, edit.new.as_deref()) {
            edits[..done]
                .iter()
                .for_each(|edit| drop(write_or_delete(editor, edit.part, edit.old.as_deref())));
            return Err(error);
        }
    }
    Ok(())
}

fn write_or_delete(editor: &Editor, part: Part, content: Option<&str>) -> Result<()> {
    let path = RepoPath::listed(part.file());
    if let Some(content) = content {
        return editor.write(&path, content);
    }
    let file = editor.disk.0.join(part.file());
    fs::remove_file(&file).map_err(|error| Error::io("remove", &file, error))?;
    let mut folder = path.parent();
    // This fails, as it should, unless the folder is empty.
    while !folder.is_root() && fs::remove_dir(editor.disk.0.join(folder.as_str())).is_ok() {
        folder = folder.parent();
    }
    Ok(())
}

fn report(editor: &Editor, agents: Vec<Agent>, edits: &[Edit], action: FileChange) -> Installed {
    let touched = |edit: &Edit| ChangedFile {
        path: edit.part.file(),
        what: edit.part.description(),
        action: if edit.old == edit.new { FileChange::Unchanged } else { action },
    };
    Installed {
        agents,
        changed: edits.iter().any(|edit| edit.old != edit.new),
        files: edits.iter().map(touched).collect(),
        has_guide: is_installed(editor, Part::Guide),
        warnings: Vec::new(),
    }
}
