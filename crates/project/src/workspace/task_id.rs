//! Picking a task ID that nobody has taken.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use accord_formats::TaskId;
use accord_formats::task::listed_tasks;
use accord_gate::{Snapshot, read_text};
use accord_git::{Disk, Files};

use crate::workspace::editor::Editor;
use crate::{Error, Project, Result};

/// The IDs of the tasks that any ref or work tree has.
pub(crate) fn used(project: &Project, editor: &Editor) -> Result<BTreeSet<TaskId>> {
    let repo = &project.repo;
    let folder = &editor.settings.paths.tasks;
    let ids_in = |files: &dyn Snapshot| -> Result<Vec<TaskId>> {
        let paths = files.list(folder)?;
        let mut ids: Vec<TaskId> = paths
            .iter()
            .filter_map(|path| ids_in_name(path.file_name()).into_iter().next())
            .collect();
        for index in editor.layout.task_indexes() {
            ids.extend(
                read_text(files, &index)?
                    .iter()
                    .flatten()
                    .flat_map(listed_tasks)
                    .map(|listed| listed.id),
            );
        }
        Ok(ids)
    };
    let mut used = BTreeSet::new();
    for top in repo.work_trees()? {
        used.extend(ids_in(&Disk(top))?);
    }
    let mut seen = HashSet::new();
    for tip in repo.all_tips()? {
        let files = Files::of_commit(repo, tip)?;
        // Most branches have the same tasks, so each version of the folder is read once. A branch
        // where the folder is a symbolic link has none.
        if files.folder_id(folder).is_ok() && seen.insert(files.folder_id(&folder.parent())?) {
            used.extend(ids_in(&files)?);
        }
    }
    Ok(used)
}

/// The next number after all that are [`used`], or stand in a branch's name. The prefix is the
/// configured one, or the most used, or `TASK`.
pub(crate) fn pick(project: &Project, editor: &Editor) -> Result<TaskId> {
    let mut used = used(project, editor)?;
    let mut counts = BTreeMap::new();
    used.iter().for_each(|id| *counts.entry(id.prefix()).or_insert(0) += 1);
    let most_used =
        counts.into_iter().max_by_key(|(_, count)| *count).map_or("TASK", |(prefix, _)| prefix);
    let prefix = editor.settings.tasks.prefix.as_deref().unwrap_or(most_used).to_owned();
    used.extend(project.repo.branches()?.iter().flat_map(|branch| ids_in_name(&branch.name)));

    let numbers: BTreeSet<u32> =
        used.iter().filter(|id| id.prefix() == prefix).map(TaskId::number).collect();
    let next = numbers.last().map_or(1, |last| last + 1);
    let free = (next..10_000).chain(1..next).find(|number| !numbers.contains(number));
    let id = free.and_then(|number| format!("{prefix}-{number:04}").parse().ok());
    id.ok_or_else(|| {
        Error::refused(format!("every {prefix} ID is taken"), "pass `--task` with another prefix")
    })
}

/// The IDs in a file's or branch's name, where hyphens join words too: `fix-auth-0007-typo`.
fn ids_in_name(name: &str) -> Vec<TaskId> {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    words.windows(2).filter_map(|pair| pair.join("-").parse().ok()).collect()
}
