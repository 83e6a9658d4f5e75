//! `retire`: deletes all files of a spec or task, and records one decision that allows it.

mod documents;

use std::fs;
use std::path::PathBuf;

use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::{Digest, RepoPath};
use accord_gate::{Content, Decisions, Snapshot, content_digest};
use accord_git::write_atomically;

use self::documents::{Documents, Retirement};
use crate::decisions::decide::{self, DecisionOptions};
use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// What `retire` did.
#[derive(Default)]
pub struct Retired {
    /// Every file that the decision covers.
    pub files: Vec<RepoPath>,
    /// Those of `files` that were still there.
    pub deleted: Vec<RepoPath>,
    /// A sentence for each related document that stays, with the reason.
    pub kept: Vec<String>,
    /// The files that had uncommitted text, and where it is kept.
    pub copies: Vec<(RepoPath, PathBuf)>,
    /// The new decision. `None` if it was retired already.
    pub decision: Option<Decision>,
}

/// Retires the spec or task `name`.
pub fn retire(project: &Project, name: &str, options: DecisionOptions<'_>) -> Result<Retired> {
    options.require_reason()?;
    let editor = project.editor()?;
    let documents = Documents::find(project, &editor)?;
    let Retirement { subject, files, kept } = documents.retirement(name)?;
    let mut present = Vec::new();
    for path in &files {
        match editor.disk.read(path, u64::MAX)? {
            None => {}
            Some(Content::Bytes(bytes)) => present.push((path.clone(), bytes)),
            Some(_) => {
                let message = format!("{path} is, or lies behind, a symbolic link");
                return Err(Error::invalid(message, "remove the link yourself, then try again"));
            }
        }
    }
    if present.is_empty() && !files.iter().any(|path| documents.is_on_base(path)) {
        let counts = decide::verifier(project);
        if let Some((path, earlier)) = Decisions::read(&editor.disk, &subject)?.records.last() {
            let covers = matches!(&earlier.kind, DecisionKind::Retire { files: old }
                if files.iter().all(|path| old.contains(path)));
            if covers && counts(path, earlier)? {
                return Ok(Retired { files, kept, ..Retired::default() });
            }
        }
    }
    let kind = DecisionKind::Retire { files: files.clone() };
    let digest = Digest::of(files.iter().map(RepoPath::as_str));
    let decision = decide::create(project, &editor.disk, subject, kind, digest, options)?;
    let copies = keep_uncommitted(project, &editor, &present)?;
    decide::write(&editor, &decision)?;
    let deleted: Vec<RepoPath> = present.into_iter().map(|(path, _)| path).collect();
    for path in &deleted {
        log::debug!("deleting {path}");
        let file = editor.disk.0.join(path.as_str());
        fs::remove_file(&file).map_err(|error| Error::io("delete", &file, error))?;
    }
    Ok(Retired { files, deleted, kept, copies, decision: Some(decision) })
}

/// Copies into git's folder each file that the last commit does not have as it is.
fn keep_uncommitted(
    project: &Project,
    editor: &Editor,
    files: &[(RepoPath, Vec<u8>)],
) -> Result<Vec<(RepoPath, PathBuf)>> {
    let head = project.committed()?;
    let name = Digest::of(files.iter().map(|(_, bytes)| bytes)).cut(12);
    let folder = project.repo.state_dir().join("retired").join(name.as_str());
    let mut copies = Vec::new();
    for (path, bytes) in files {
        let committed = head.as_ref().map(|head| content_digest(head, path)).transpose()?.flatten();
        if committed != content_digest(&editor.disk, path)? {
            let copy = folder.join(path.as_str());
            write_atomically(&copy, bytes)?;
            copies.push((path.clone(), copy));
        }
    }
    Ok(copies)
}
