//! `expect sync`: a wish for each criterion that has none.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::TaskId;
use accord_formats::expectations::Wish;
use accord_formats::markdown::PLACEHOLDER;
use accord_formats::spec::Spec;
use accord_gate::{Document, Snapshot};

use super::add::Addition;
use super::{Edited, NewWish, open};
use crate::project::{Editor, malformed};
use crate::{Error, Project, Result};

/// Adds a wish for each criterion of the task's specs that no wish links to or repeats.
/// With no `task`, does so for every task that has a spec.
pub fn sync(project: &Project, task: Option<&TaskId>) -> Result<Vec<Edited>> {
    let editor = project.editor()?;
    // Everything is read first, so that a broken document leaves every file as it is.
    let mut planned = Vec::new();
    for (id, specs) in specs_by_task(&editor, task)? {
        let (path, file) = open(&editor, &id)?;
        let known = file.as_ref().map_or(&[][..], |file| &file.parsed.wishes);
        let (wishes, sources) = unknown_criteria(&specs, known);
        // A file that has no wish yet is malformed until it gets one.
        if let Some(file) =
            file.filter(|file| file.is_malformed() && !file.parsed.only_lacks_wishes())
        {
            return Err(malformed(&file));
        }
        planned.push((id, path, wishes, format!("new criterion in {}", sources.join(", "))));
    }
    let mut done = Vec::new();
    for (id, path, wishes, reason) in planned {
        done.push(if wishes.is_empty() {
            Edited { path, wishes: Vec::new() }
        } else {
            Addition::of(project, &editor, &id, &wishes, "append-merge", &reason)?
                .save(&editor, None)?
        });
    }
    Ok(done)
}

fn specs_by_task(
    editor: &Editor,
    task: Option<&TaskId>,
) -> Result<BTreeMap<TaskId, Vec<Document<Spec>>>> {
    let index = editor.disk.spec_index(&editor.layout)?;
    let is_named = task.is_some() && index.iter().any(|spec| spec.task.as_ref() == task);
    let mut specs: BTreeMap<TaskId, Vec<_>> = BTreeMap::new();
    for summary in index.iter() {
        let is_wanted = match (&summary.task, task) {
            (Some(named), Some(task)) => named == task,
            (Some(named), None) => editor.layout.find_task(&editor.disk, named)?.is_some(),
            // Its `task:` line may be what is broken.
            (None, _) => !is_named,
        };
        if !is_wanted {
            continue;
        }
        match (Document::<Spec>::read(&editor.disk, &summary.path)?, &summary.task) {
            (Some(spec), _) if spec.is_malformed() => return Err(malformed(&spec)),
            (Some(spec), Some(id)) => specs.entry(id.clone()).or_default().push(spec),
            _ => {}
        }
    }
    match task {
        Some(task) if specs.is_empty() => Err(Error::cannot(
            format!("no spec has `task: {task}`"),
            "add that line to the spec's frontmatter",
        )),
        _ => Ok(specs),
    }
}

/// The wishes to add, and the paths of the specs that they come from.
fn unknown_criteria<'a>(
    specs: &'a [Document<Spec>],
    known: &[Wish],
) -> (Vec<NewWish>, Vec<&'a str>) {
    let (mut wishes, mut sources, mut numbers) = (Vec::new(), Vec::new(), BTreeSet::new());
    for spec in specs {
        for row in &spec.parsed.criteria {
            // A link names no spec, so it stands for the first one that has its number.
            let owns_number = numbers.insert(row.id);
            let is_known = known.iter().any(|wish| {
                (owns_number && wish.links.contains(&row.id)) || wish.title == row.requirement
            });
            if !is_known && !row.requirement.contains(PLACEHOLDER) {
                wishes
                    .push(NewWish { links: vec![row.id], ..NewWish::new(row.requirement.clone()) });
                sources.push(spec.path.as_str());
            }
        }
    }
    sources.dedup();
    (wishes, sources)
}
