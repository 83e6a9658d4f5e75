//! Which paths hold accord's documents.

use accord_formats::config::Paths;
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId};

/// Ends the name of a returned version, which is kept beside its spec and never judged.
const RETURNED: &str = ".rejected";

/// The folders that hold documents.
///
/// There can be two sets, since a change that moves the folders is judged in the old and the new.
#[derive(Clone, Debug)]
pub struct Layout(Vec<Paths>);

/// What a file is to accord, going by its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A spec.
    Spec,
    /// A PRD, or another file in the plans folder.
    Plan,
    /// One of a task's files.
    Task(TaskRef, TaskFile),
    /// Anything else, such as source code.
    Other,
}

/// A task, known by where its files are: those of one ID in one folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskRef {
    /// The ID as the file names spell it, which need not be a valid one.
    pub name: String,
    /// The folder that holds the files.
    pub folder: RepoPath,
}

impl TaskRef {
    /// The path of one of its files, whether or not that exists.
    pub fn file(&self, kind: TaskFile) -> RepoPath {
        self.folder.join(&format!("{}{}", self.name, kind.suffix()))
    }

    /// Whether it has this ID, in any letter case.
    pub fn has_id(&self, id: &TaskId) -> bool {
        self.name.eq_ignore_ascii_case(id.as_str())
    }
}

impl Layout {
    /// A layout that covers the folders of each `[paths]` table.
    pub fn new(paths: impl IntoIterator<Item = Paths>) -> Self {
        let mut paths: Vec<Paths> = paths.into_iter().collect();
        paths.dedup();
        Self(paths)
    }

    /// The folders of one kind, without those that lie inside another.
    fn folders(&self, pick: fn(&Paths) -> &RepoPath) -> Vec<&RepoPath> {
        let mut folders: Vec<&RepoPath> = self.0.iter().map(pick).collect();
        folders.sort();
        folders.dedup_by(|inner, outer| inner.is_within(outer));
        folders
    }

    /// The folders that hold specs.
    pub fn spec_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.specs)
    }

    /// The folders that hold tasks.
    pub fn task_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.tasks)
    }

    /// The folders that hold PRDs.
    pub fn plan_folders(&self) -> Vec<&RepoPath> {
        self.folders(|paths| &paths.plans)
    }

    /// Datarim's lists of active and waiting tasks, beside the tasks folder.
    pub fn task_indexes(&self) -> Vec<RepoPath> {
        let folders = self.task_folders().into_iter().map(RepoPath::parent);
        folders.flat_map(|folder| [folder.join("backlog.md"), folder.join("tasks.md")]).collect()
    }

    /// What kind of file `path` is.
    pub fn kind_of(&self, path: &RepoPath) -> FileKind {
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

    /// The task that `path` is a file of.
    pub(crate) fn task_of(&self, path: &RepoPath) -> Option<TaskRef> {
        match self.kind_of(path) {
            FileKind::Task(task, _) => Some(task),
            FileKind::Spec | FileKind::Plan | FileKind::Other => None,
        }
    }

    /// Where the `number`th returned version of a spec is kept.
    pub fn returned_copy(spec: &RepoPath, number: usize) -> RepoPath {
        spec.parent().join(&format!("{}.v{number}{RETURNED}.md", spec.stem()))
    }

    /// Whether `path` is the kept copy of a returned version of `spec`.
    pub fn is_returned_copy(path: &RepoPath, spec: &RepoPath) -> bool {
        let rest =
            path.file_name().strip_prefix(spec.stem()).and_then(|rest| rest.strip_prefix(".v"));
        let number = rest.and_then(|rest| rest.split('.').next()?.parse().ok());
        number.is_some_and(|number| Self::returned_copy(spec, number) == *path)
    }

    /// Whether `path` has the place and name of a spec.
    pub fn is_spec(&self, path: &RepoPath) -> bool {
        self.kind_of(path) == FileKind::Spec
    }

    /// Whether `path` is one of accord's own documents or records, and so no part of the work.
    pub fn is_document(&self, path: &RepoPath) -> bool {
        self.kind_of(path) != FileKind::Other
            || path.is_within(&RepoPath::listed(".accord"))
            || (path.is_markdown()
                && self
                    .0
                    .iter()
                    .any(|paths| path.is_within(&paths.tasks) || path.is_within(&paths.specs)))
            || (matches!(path.file_name(), "backlog.md" | "tasks.md")
                && self.task_indexes().contains(path))
    }
}
