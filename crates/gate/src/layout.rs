//! Where accord's documents lie.

use accord_formats::config::Paths;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId};

use crate::{ReadError, Snapshot};

/// The folders of documents. A change that moves them is judged in the old and the new ones.
#[derive(Clone, Debug)]
pub struct Layout(Vec<Paths>);

/// Ends the name of a returned version, which is kept beside its spec and never judged.
const RETURNED: &str = ".rejected";

/// What a file is to accord.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileKind {
    Spec,
    Plan,
    Task(TaskRef, TaskFile),
    /// Anything else: the work itself.
    Other,
}

/// A task's files: those of one ID in one folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskRef {
    /// As the file names spell it, which need not be a valid ID.
    pub name: String,
    pub folder: RepoPath,
}

impl TaskRef {
    pub fn file(&self, kind: TaskFile) -> RepoPath {
        self.folder.join(&format!("{}{}", self.name, kind.suffix()))
    }

    pub fn is(&self, id: &TaskId) -> bool {
        self.name.eq_ignore_ascii_case(id.as_str())
    }

    pub(crate) fn exists_in(&self, snapshot: &dyn Snapshot) -> Result<bool, ReadError> {
        for kind in TaskFile::ALL {
            if snapshot.has(&self.file(kind))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Layout {
    pub fn new(paths: impl IntoIterator<Item = Paths>) -> Self {
        let mut paths: Vec<Paths> = paths.into_iter().collect();
        paths.dedup();
        Self(paths)
    }

    fn folders(&self, pick: fn(&Paths) -> &RepoPath) -> Vec<&RepoPath> {
        let mut folders: Vec<&RepoPath> = self.0.iter().map(pick).collect();
        folders.sort();
        folders.dedup_by(|inner, outer| inner.is_within(outer));
        folders
    }

    pub fn spec_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.specs)
    }

    pub fn task_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.tasks)
    }

    pub fn plan_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.plans)
    }

    /// Datarim's lists of active and waiting tasks, beside the tasks folder.
    pub fn task_indexes(&self) -> Vec<RepoPath> {
        let folders = self.task_folders().into_iter().map(RepoPath::parent);
        folders.flat_map(|folder| [folder.join("backlog.md"), folder.join("tasks.md")]).collect()
    }

    pub fn role(&self, path: &RepoPath) -> FileKind {
        let within = |pick: fn(&Paths) -> &RepoPath| {
            self.0
                .iter()
                .map(pick)
                .filter(|folder| path.is_within(folder))
                .map(|f| f.as_str().len())
                .max()
        };
        if let Some((name, kind)) =
            TaskFile::classify(path.file_name()).filter(|_| within(|p| &p.tasks).is_some())
        {
            return FileKind::Task(TaskRef { name: name.to_owned(), folder: path.parent() }, kind);
        }
        // If one folder lies in the other, the inner one decides.
        match (within(|paths| &paths.specs), within(|paths| &paths.plans)) {
            _ if !path.is_markdown() => FileKind::Other,
            (None, None) => FileKind::Other,
            _ if path.stem().ends_with(RETURNED) => FileKind::Other,
            (specs, plans) if specs >= plans => FileKind::Spec,
            _ => FileKind::Plan,
        }
    }

    /// Where the `number`th returned version of a spec is kept.
    pub fn returned_copy(spec: &RepoPath, number: usize) -> RepoPath {
        spec.parent().join(&format!("{}.v{number}{RETURNED}.md", spec.stem()))
    }

    pub fn is_spec(&self, path: &RepoPath) -> bool {
        self.role(path) == FileKind::Spec
    }

    /// Whether `path` is one of accord's own documents, and so no part of the work.
    pub fn is_document(&self, path: &RepoPath) -> bool {
        self.role(path) != FileKind::Other
            || path.is_within(&RepoPath::listed(".accord"))
            || (path.is_markdown()
                && self
                    .0
                    .iter()
                    .any(|paths| path.is_within(&paths.tasks) || path.is_within(&paths.specs)))
            || (matches!(path.file_name(), "backlog.md" | "tasks.md")
                && self.task_indexes().contains(path))
    }

    /// Every file that has a spec's place and name.
    pub(crate) fn specs<S: Snapshot + ?Sized>(
        &self,
        snapshot: &S,
    ) -> Result<Vec<RepoPath>, ReadError> {
        let mut paths = Vec::new();
        for folder in self.spec_folders() {
            paths.extend(snapshot.list(folder)?.into_iter().filter(|path| self.is_spec(path)));
        }
        paths.sort();
        Ok(paths)
    }

    /// Every task, those in archive subfolders included.
    pub fn tasks<S: Snapshot + ?Sized>(&self, snapshot: &S) -> Result<Vec<TaskRef>, ReadError> {
        let mut tasks = Vec::new();
        for folder in self.task_folders() {
            tasks.extend(snapshot.list(folder)?.iter().filter_map(|path| match self.role(path) {
                FileKind::Task(task, _) => Some(task),
                _ => None,
            }));
        }
        tasks.sort();
        tasks.dedup();
        Ok(tasks)
    }

    pub fn find_task(
        &self,
        snapshot: &dyn Snapshot,
        id: &TaskId,
    ) -> Result<Option<TaskRef>, ReadError> {
        for folder in self.task_folders() {
            let usual = TaskRef { name: id.to_string(), folder: folder.clone() };
            if usual.exists_in(snapshot)? {
                return Ok(Some(usual));
            }
        }
        Ok(snapshot.tasks(self)?.iter().find(|task| task.is(id)).cloned())
    }
}
