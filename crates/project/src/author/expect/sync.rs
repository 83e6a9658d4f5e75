//! `expect sync`: a wish for each criterion that has none.

use std::collections::{BTreeMap, BTreeSet};

use accord_formats::expectations::{Expectations, HistoryEntry, Wish, WishStatus, edit};
use accord_formats::markdown::PLACEHOLDER;
use accord_formats::spec::{Criterion, Spec};
use accord_formats::task::TaskFile;
use accord_formats::{RepoPath, TaskId, wording};
use accord_gate::{Document, Snapshot};

use super::add::{Addition, NewWish, WishWriter};
use super::file::{Edited, open};
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::templates::Templates;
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

/// The path and new text of a task's expectations file after its spec has changed from `old` to
/// `new`. `None` if nothing changes.
///
/// A wish that only repeats a criterion's old words is marked deleted, and each new wording gets a
/// wish.
pub(crate) fn follow_spec(
    project: &Project,
    editor: &Editor,
    old: &Spec,
    new: &Spec,
) -> Result<Option<(RepoPath, String)>> {
    const REASON: &str = "the plan has changed";
    let task = new.task.as_ref().map(|id| editor.layout.find_task(&editor.disk, id)).transpose()?;
    let Some(path) = task.flatten().map(|task| task.file(TaskFile::Expectations)) else {
        return Ok(None);
    };
    let Some(file) = Document::<Expectations>::read(&editor.disk, &path)? else { return Ok(None) };
    let is_in = |spec: &Spec, row: &Criterion| {
        spec.criterion(row.id)
            .is_some_and(|it| wording(&it.requirement) == wording(&row.requirement))
    };
    let is_outdated = |wish: &&Wish| {
        let row = wish.links.first().and_then(|id| old.criterion(*id));
        let mut words =
            [Some(&wish.title), wish.wish.as_ref(), wish.criterion.as_ref()].into_iter();
        wish.links.len() == 1
            && row.filter(|row| !is_in(new, row)).is_some_and(|row| {
                words.all(|text| text.is_none_or(|it| wording(it) == wording(&row.requirement)))
            })
    };
    let wanted = file.parsed.wishes.iter().filter(|wish| wish.status != WishStatus::Deleted);
    let (outdated, kept): (Vec<&Wish>, Vec<&Wish>) = wanted.partition(is_outdated);
    let needs_wish = |row: &&Criterion| {
        let is_for = |wish: &&Wish| wish.links.contains(&row.id) || wish.title == row.requirement;
        !is_in(old, row) && !kept.iter().any(is_for) && !row.requirement.contains(PLACEHOLDER)
    };
    let wishes: Vec<NewWish> = new.criteria.iter().filter(needs_wish).map(wish_for).collect();
    if outdated.is_empty() && wishes.is_empty() {
        return Ok(None);
    }
    if file.is_malformed() && !file.parsed.only_lacks_wishes() {
        return Err(malformed(&file));
    }
    let templates = Templates::new(project, &editor.disk);
    let now = jiff::ZonedDateTime::now();
    let stage = "append-merge";
    let labels = file.parsed.labels;
    let to = WishStatus::Deleted;
    let deleted = outdated.iter().flat_map(|wish| {
        let entry = HistoryEntry { at: &now, stage, from: wish.status, to, reason: REASON };
        edit::set_status(&file.text, wish, &entry)
    });
    let mut file = Document::<Expectations>::new(&path, file.text.spliced(deleted.collect()));
    if !wishes.is_empty() {
        let writer = WishWriter { templates: &templates, labels, now: &now, stage, reason: REASON };
        let items = writer.render(&wishes, &file.parsed)?.into_iter().map(|(_, item)| item);
        let splices = edit::append(&file.text, &file.parsed, &items.collect::<Vec<_>>());
        file = Document::new(&path, file.text.spliced(splices.ok_or_else(|| malformed(&file))?));
    }
    if file.is_malformed() {
        return Err(
            Templates::unusable("wish.md", "a malformed document").with_findings(file.findings())
        );
    }
    Ok(Some((path, file.text.as_str().to_owned())))
}

fn wish_for(row: &Criterion) -> NewWish {
    NewWish { links: vec![row.id], ..NewWish::new(row.requirement.clone()) }
}

/// The specs of `task`, or of every task. A malformed one is an error.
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
        Some(task) if specs.is_empty() => Err(Error::not_found(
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
    let mut wishes = Vec::new();
    let mut sources = Vec::new();
    let mut numbers = BTreeSet::new();
    for spec in specs {
        for row in &spec.parsed.criteria {
            // A link names no spec, so it stands for the first one that has its number.
            let owns_number = numbers.insert(row.id);
            let is_known = known.iter().any(|wish| {
                (owns_number && wish.links.contains(&row.id)) || wish.title == row.requirement
            });
            if !is_known && !row.requirement.contains(PLACEHOLDER) {
                wishes.push(wish_for(row));
                sources.push(spec.path.as_str());
            }
        }
    }
    sources.dedup();
    (wishes, sources)
}
