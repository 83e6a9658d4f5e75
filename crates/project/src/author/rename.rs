//! `rename`: gives a spec or task another name, in its files, its links and its decisions.

use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::rename::{Links, replace};
use accord_formats::spec::{Spec, edit};
use accord_formats::task::TaskFile;
use accord_formats::{CriterionRef, Digest, RepoPath, Slug, TaskId, Text, record, yaml_string};
use accord_gate::{Content, Decisions, FileKind, Layout, Snapshot, TaskRef, read_text};
use schemars::JsonSchema;
use serde::Serialize;

use super::new::{refuse_landed_slug, refuse_taken_slug};
use crate::decisions::decide::{self, DecisionOptions};
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::{lookup, task_id};
use crate::{Error, Project, Result};

/// What `rename` did.
#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    /// The old name.
    pub from: String,
    /// The new name.
    pub to: String,
    /// The documents that have another path now. Their decisions have moved with them.
    pub moved: Vec<Moved>,
    /// The other documents whose links were updated.
    pub updated: Vec<RepoPath>,
}

/// A document that was moved.
#[derive(Serialize, JsonSchema)]
pub struct Moved {
    /// Its old path.
    pub from: RepoPath,
    /// Its new path.
    pub to: RepoPath,
}

/// What a rename changes.
struct Plan {
    from: Subject,
    to: Subject,
    moved: Vec<Moved>,
    /// Each old name or path as a document spells it, with the new one.
    names: Vec<(String, String)>,
}

/// The files to write, and those to delete.
#[derive(Default)]
struct Edits {
    files: Vec<(RepoPath, Vec<u8>)>,
    removed: Vec<RepoPath>,
}

/// Renames the spec or task `old` to `new`. All of it is done, or none.
pub fn rename(project: &Project, old: &str, new: &str) -> Result<Renamed> {
    if project.repo.has_conflicts()? {
        return Err(Error::refused(
            "git has stopped on a conflict, so a file may hold two documents",
            "run `git merge --abort` or `git rebase --abort`, rename, commit, and merge again",
        ));
    }
    let editor = project.editor()?;
    let id = old.parse::<TaskId>().ok();
    let task = id.as_ref().map(|id| editor.layout.find_task(&editor.disk, id)).transpose()?;
    let plan = match id.zip(task.flatten()) {
        Some((id, task)) => plan_task(project, &editor, id, &task, new)?,
        None => plan_spec(project, &editor, old, new)?,
    };
    let mut edits = Edits::default();
    let mut updated = Vec::new();
    for path in documents(&editor)? {
        let to = plan.moved.iter().find(|it| it.from == path).map(|it| it.to.clone());
        let text = match read_text(&editor.disk, &path)? {
            Some(Ok(text)) => text,
            Some(Err(fault)) if to.is_some() => {
                return Err(Error::refused(
                    format!("{path}: {}", fault.problem.message),
                    fault.problem.help,
                ));
            }
            _ => continue,
        };
        let edited = plan.relinked(&editor.layout, &path, &text);
        if to.is_some() || edited.as_str() != text.as_str() {
            edits.files.push((to.clone().unwrap_or(path.clone()), edited.as_str().into()));
            if to.is_some() { &mut edits.removed } else { &mut updated }.push(path);
        }
    }
    let new_paths = Vec::from_iter(plan.moved.iter().map(|it| (it.to.clone(), String::new())));
    editor.require_creatable(&new_paths)?;
    move_decisions(project, &editor, &plan.from, &plan.to, &mut edits)?;
    for Moved { from, to } in &plan.moved {
        let from = Subject::Path(from.clone());
        if !Decisions::read(&editor.disk, &from)?.records.is_empty() {
            move_decisions(project, &editor, &from, &Subject::Path(to.clone()), &mut edits)?;
        }
    }
    editor.write_and_delete(&edits.files, &edits.removed)?;
    Ok(Renamed {
        from: plan.from.name().into(),
        to: plan.to.name().into(),
        moved: plan.moved,
        updated,
    })
}

fn plan_task(
    project: &Project,
    editor: &Editor,
    id: TaskId,
    task: &TaskRef,
    new: &str,
) -> Result<Plan> {
    let to: TaskId =
        new.parse().map_err(|help| Error::invalid(format!("`{new}` is no task ID"), help))?;
    if task_id::used(project, editor)?.contains(&to) {
        let free = task_id::pick(project, editor)?;
        let message = format!("there is a task {to} already, here or on another branch");
        return Err(Error::refused(message, format!("take a free ID: accord rename {id} {free}")));
    }
    let renamed = TaskRef { name: to.to_string(), folder: task.folder.clone() };
    let mut moved = Vec::new();
    let mut names =
        vec![(id.to_string(), to.to_string()), (id.as_str().to_lowercase(), to.to_string())];
    for kind in TaskFile::ALL {
        let (from, to) = (task.file(kind), renamed.file(kind));
        names.push((from.file_name().into(), to.file_name().into()));
        moved.extend(editor.disk.has(&from)?.then_some(Moved { from, to }));
    }
    Ok(Plan { from: Subject::Task(id), to: Subject::Task(to), moved, names })
}

fn plan_spec(project: &Project, editor: &Editor, old: &str, new: &str) -> Result<Plan> {
    let spec = lookup::open_spec(&editor.layout, &editor.disk, old)?;
    if spec.is_malformed() {
        return Err(malformed(&spec));
    }
    let to = Slug::from_title(new).filter(|slug| slug.as_str() == new).ok_or_else(|| {
        let help = "use up to 60 lower-case letters, digits and hyphens, as in account-lockout";
        Error::invalid(format!("`{new}` is not a slug"), help)
    })?;
    refuse_taken_slug(editor, &to)?;
    refuse_landed_slug(project, editor, &to)?;
    let index = editor.disk.spec_index(&editor.layout)?;
    if let Some(other) = index.iter().find(|it| it.supersedes.iter().any(|old| old.spec == to)) {
        let message = format!("{} supersedes criteria of an earlier {to}", other.path.stem());
        return Err(Error::refused(message, "choose another name"));
    }
    let from = spec.slug();
    // Its returned versions and its PRD are named after it: `SLUG.v1.rejected.md`, `SLUG-DATE.md`.
    let renamed = |path: &RepoPath| {
        let rest = path.file_name().strip_prefix(from.as_str())?;
        Some(Moved { from: path.clone(), to: path.parent().join(&format!("{to}{rest}")) })
    };
    let mut copies = editor.disk.list(&spec.path.parent())?;
    copies.retain(|path| Layout::is_returned_copy(path, &spec.path));
    let is_own = |prd: &&RepoPath| {
        editor.layout.kind_of(prd) == FileKind::Plan
            && super::generate::undated(prd.stem()) == from.as_str()
            && editor.disk.has(prd).unwrap_or(false)
    };
    let paths =
        [&spec.path].into_iter().chain(&copies).chain(spec.parsed.prd.iter().filter(is_own));
    let moved = Vec::from_iter(paths.filter_map(renamed));
    let names = moved.iter().map(|it| (it.from.to_string(), it.to.to_string())).collect();
    Ok(Plan { from: Subject::Spec(from), to: Subject::Spec(to), moved, names })
}

/// Every file that can link to a spec or task.
fn documents(editor: &Editor) -> Result<Vec<RepoPath>> {
    let layout = &editor.layout;
    let mut paths = layout.task_indexes();
    for folder in [layout.spec_folders(), layout.task_folders(), layout.plan_folders()].concat() {
        paths.extend(editor.disk.list(folder)?.into_iter().filter(RepoPath::is_markdown));
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

impl Plan {
    /// `text`, the document at `path`, with its links updated.
    fn relinked(&self, layout: &Layout, path: &RepoPath, text: &Text) -> Text {
        let kind = layout.kind_of(path);
        let links = match kind {
            FileKind::Task(_, TaskFile::Description) => Links::Everywhere,
            FileKind::Task(..) => Links::Labels,
            FileKind::Other if layout.task_indexes().contains(path) => Links::Everywhere,
            FileKind::Spec | FileKind::Plan | FileKind::Other => Links::Frontmatter,
        };
        let text = text.spliced(replace(text, links, &self.names));
        let (Subject::Spec(from), FileKind::Spec) = (&self.from, kind) else { return text };
        let is_renamed = |old: &CriterionRef| *old == CriterionRef::new(from.as_str(), old.id);
        let supersedes = Spec::parse(&text, path).supersedes;
        let item = |old: &CriterionRef| {
            let slug = if is_renamed(old) { self.to.name() } else { old.spec.as_str() };
            yaml_string(&CriterionRef::new(slug, old.id).to_string())
        };
        let list = format!("[{}]", Vec::from_iter(supersedes.iter().map(item)).join(", "));
        let edit = edit::set_field(&text, "supersedes", &list);
        text.spliced(Vec::from_iter(edit.filter(|_| supersedes.iter().any(is_renamed))))
    }
}

/// Moves the records on `from` as they are, since they may be signed, and adds one that says so.
fn move_decisions(
    project: &Project,
    editor: &Editor,
    from: &Subject,
    to: &Subject,
    edits: &mut Edits,
) -> Result<()> {
    let old = Decisions::read(&editor.disk, from)?;
    if !old.findings.is_empty() {
        let message = format!("a decision on {} cannot be read; nothing was changed", from.name());
        return Err(Error::refused(message, "restore it from git").with_findings(old.findings));
    }
    let kind = DecisionKind::Rename { from: from.clone() };
    let digest = Digest::of([from.name(), to.name()]);
    let rename = decide::create(
        project,
        &editor.disk,
        to.clone(),
        kind,
        digest,
        DecisionOptions::default(),
    )?;
    let after = old.iter().map(|it| it.sequence.saturating_add(1)).max().unwrap_or_default();
    let rename = Decision { sequence: rename.sequence.max(after), ..rename };
    edits.files.push((rename.path(), record::write(&rename).into()));
    for (path, _) in old.records {
        if let Some(Content::Bytes(bytes)) = editor.disk.read(&path, u64::MAX)? {
            edits.files.push((to.folder().join(path.file_name()), bytes));
            edits.removed.push(path);
        }
    }
    Ok(())
}
