//! Finds the documents that git ignores. On a user's machine they are judged from disk.

use accord_formats::RepoPath;
use accord_gate::{Code, Content, Finding, Layout, Place, Snapshot};
use accord_git::{Files, Repo};

use crate::Result;

/// The documents in the work tree that git ignores and `head` lacks. The search walks folders, so
/// unless `is_thorough` it skips those that `head` has and no ignore rule mentions.
pub(super) fn ignored_documents(
    repo: &Repo,
    head: &Files<'_>,
    layout: &Layout,
    is_thorough: bool,
) -> Result<Vec<RepoPath>> {
    let Some(top) = repo.work_tree() else { return Ok(Vec::new()) };
    let mut rules = match head.read(&RepoPath::listed(".gitignore"), 1 << 20)? {
        Some(Content::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => String::new(),
    };
    rules.push_str(&repo.private_ignore_rules());
    let indexes = layout.task_indexes();
    let mut folders = Vec::new();
    for folder in [layout.task_folders(), layout.spec_folders(), layout.plan_folders()].concat() {
        let is_worth_a_look = is_thorough
            || head.folder_id(folder)?.is_none()
            || folder.parts().any(|part| rules.contains(part));
        folders.extend((is_worth_a_look && top.join(folder.as_str()).is_dir()).then_some(folder));
    }
    let mut may_have_some = false;
    for index in indexes.iter().filter(|_| !folders.is_empty()) {
        may_have_some |= top.join(index.as_str()).symlink_metadata().is_ok() && !head.has(index)?;
    }
    for folder in &folders {
        may_have_some = may_have_some || head.may_miss_files_on_disk(folder)?;
    }
    if !may_have_some {
        return Ok(Vec::new());
    }
    let mut ignored = Vec::new();
    for path in repo.ignored_files(&[folders, indexes.iter().collect()].concat())? {
        if layout.is_document(&path) && !head.has(&path)? {
            log::debug!("git ignores {path}, so it is read from disk");
            ignored.push(path);
        }
    }
    Ok(ignored)
}

/// The finding that tells the user that CI will not see the folder of `example`.
pub(super) fn ignored_warning(example: &RepoPath) -> Finding {
    Finding::new(
        Code::IgnoredDocuments,
        Place::file(example),
        format!(
            "git ignores {}/, so its documents were read from disk; CI cannot see them",
            example.parent()
        ),
        "take the folder out of .gitignore and commit it; until then a task is judged only if the \
         branch name, a trailer or a spec names it",
    )
}
