//! The names in the work tree that a shell can complete.

use accord_formats::Slug;
use accord_formats::spec::{Criterion, Spec};
use accord_gate::{Document, Snapshot};

use crate::{Project, Result};

/// Each spec's slug, with its criteria.
pub fn specs(project: &Project) -> Result<Vec<(Slug, Vec<Criterion>)>> {
    let (disk, settings, layout) = project.on_disk()?;
    let mut specs = Vec::new();
    for path in disk.list(&settings.paths.specs)?.iter().filter(|path| layout.is_spec(path)) {
        specs
            .extend(Document::<Spec>::read(&disk, path)?.map(|it| (it.slug(), it.parsed.criteria)));
    }
    Ok(specs)
}

/// The ID of each task.
pub fn tasks(project: &Project) -> Result<Vec<String>> {
    let (disk, _, layout) = project.on_disk()?;
    Ok(disk.tasks(&layout)?.iter().map(|task| task.name.clone()).collect())
}
