//! Finds all the documents that belong to one feature.

use accord_formats::decision::Subject;
use accord_formats::prd::Prd;
use accord_formats::spec::Spec;
use accord_formats::task::{Description, TaskFile};
use accord_formats::{RepoPath, Slug, TaskId};
use accord_gate::{Document, FileKind, Layout, Snapshot};

use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// The spec, task, PRD and decisions of one feature in the work tree.
pub struct FeatureDocuments {
    /// The spec's slug. For a task with no spec, the slug that its spec will get.
    pub slug: Slug,
    /// Where the spec is, or will be.
    pub spec_path: RepoPath,
    /// The spec, if it exists.
    pub spec: Option<Document<Spec>>,
    /// The task, if there is one.
    pub task: Option<TaskId>,
    /// Those of the task's files that exist.
    pub task_files: Vec<RepoPath>,
    /// The PRD that the spec or the task comes from.
    pub prd: Option<RepoPath>,
    /// The decisions on the spec and the task, and the spec's returned versions.
    pub records: Vec<RepoPath>,
}

/// Finds the feature that has the spec or task `name`.
pub fn find(project: &Project, name: &str) -> Result<FeatureDocuments> {
    let (disk, settings, layout) = project.on_disk()?;
    let (spec, id) = match (lookup::find_spec(&layout, &disk, name), name.parse::<TaskId>()) {
        (Ok(path), _) => {
            let spec = Document::<Spec>::read(&disk, &path)?;
            let id = spec.as_ref().and_then(|spec| spec.parsed.task.clone());
            (spec, id)
        }
        (Err(several), Ok(id))
            if disk.spec_index(&layout)?.iter().any(|spec| spec.task.as_ref() == Some(&id)) =>
        {
            return Err(several);
        }
        (Err(_), Ok(id)) if layout.find_task(&disk, &id)?.is_some() => (None, Some(id)),
        (Err(_), Ok(id)) => {
            return Err(Error::not_found(
                format!("there is no task {id}"),
                "`accord new TITLE --level L2` writes one down",
            ));
        }
        (Err(unknown), _) => return Err(unknown),
    };
    let task = id.as_ref().map(|id| layout.find_task(&disk, id)).transpose()?.flatten();
    let (slug, spec_path, prd) = match (&spec, &task) {
        (Some(spec), _) => (spec.slug(), spec.path.clone(), spec.parsed.prd.clone()),
        (None, task) => {
            let description = task
                .as_ref()
                .map(|task| Document::<Description>::read(&disk, &task.file(TaskFile::Description)))
                .transpose()?
                .flatten();
            let path_of = |slug: &Slug| settings.paths.specs.join(&format!("{slug}.md"));
            let titled =
                description.and_then(|description| Slug::from_title(&description.parsed.title?));
            let slug = titled
                .filter(|slug| matches!(disk.has(&path_of(slug)), Ok(false)))
                .unwrap_or_else(|| Slug::from_file_stem(&name.to_lowercase()));
            (slug.clone(), path_of(&slug), find_prd(&disk, &layout, id.as_ref())?)
        }
    };
    let mut task_files = Vec::new();
    for path in task.iter().flat_map(|task| TaskFile::ALL.map(|kind| task.file(kind))) {
        task_files.extend(disk.has(&path)?.then_some(path));
    }
    let mut records = Vec::new();
    for subject in id.clone().map(Subject::Task).into_iter().chain([Subject::Spec(slug.clone())]) {
        records.extend(disk.list(&subject.folder())?);
    }
    let copies = (1..).map(|number| Layout::returned_copy(&spec_path, number));
    records.extend(copies.take_while(|copy| matches!(disk.has(copy), Ok(true))));
    Ok(FeatureDocuments { slug, spec_path, spec, task: id, task_files, prd, records })
}

/// The PRD that names `task`. Of several, the last by name.
fn find_prd(
    files: &dyn Snapshot,
    layout: &Layout,
    task: Option<&TaskId>,
) -> Result<Option<RepoPath>> {
    for folder in layout.plan_folders() {
        for path in files
            .list(folder)?
            .into_iter()
            .rev()
            .filter(|path| layout.kind_of(path) == FileKind::Plan)
        {
            if Document::<Prd>::read(files, &path)?
                .is_some_and(|prd| prd.parsed.task.as_ref() == task)
            {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
