//! `edit`: a person's own version of a run's spec, plan or review.

use std::fs;
use std::path::{Path, PathBuf};

use accord_formats::{RepoPath, Text};
use accord_gate::SpecState;
use accord_git::write_atomically;
use accord_project::decisions::approval::{self, StateChange, Target};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};

use crate::engine::{Brief, Edited, Event, Goal, Review, State};
use crate::goal_file;
use crate::journal::Journal;
use crate::local::{Local, keep_edits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    Spec,
    Plan,
    Review,
}

/// Hands `editor` a copy of the document, and records what it makes of it. Returns `None` if it
/// changed nothing. A copy that cannot be used stays, and the next edit starts from it.
pub fn edit(
    project: &Project,
    journal: &Journal,
    document: Document,
    editor: &dyn Fn(&Path) -> Result<()>,
) -> Result<Option<State>> {
    let _seat = journal.take_seat()?;
    let local = Local::new(project, journal)?;
    let state = crate::person::unfinished(journal)?;
    let (name, old) = current(&local, &state, document)?;
    let old_digest = accord_formats::Digest::of([old.as_bytes()]).cut(8);
    let copy = journal.folder.join(format!("edit-{old_digest}-{name}"));
    if !copy.exists() {
        write_atomically(&copy, old.as_bytes())?;
    }
    editor(&copy)?;
    let kept = |error: Error| {
        let help = format!("{}; your text is kept for the next `accord edit`", error.help);
        error.with_help(help)
    };
    let new = read(&copy).map_err(kept)?;
    if current(&local, &state, document)?.1 != old {
        return Err(Error::refused(
            "the spec was changed in the worktree while your editor was open",
            format!("edit it again; what you wrote is in {}", copy.display()),
        ));
    }
    let half_saved = half_saved(journal, &copy, &name, &old);
    // Any other document lives in the journal, and has changed only if that says so.
    let is_file = document == Document::Spec && state.start.goal.brief().is_none();
    let is_changed = new.lines().ne(old.lines()) || (is_file && half_saved.is_some());
    if is_changed {
        let edited = match (document, &state.start.goal) {
            (Document::Plan, _) => Ok(Some(Edited::Plan { text: new })),
            (Document::Review, _) => review(&new).map(|review| Some(Edited::Review(review))),
            (Document::Spec, Goal::File(brief)) => goal(brief, &copy).map(Some),
            (Document::Spec, _) => spec(&local, journal, &state, (&old, &new)),
        };
        if let Some(edited) = edited.map_err(kept)? {
            journal.append(&Event::Edited { edited, by: project.user()? })?;
        }
    }
    for file in half_saved.into_iter().chain([copy]) {
        let _ = fs::remove_file(file);
    }
    is_changed.then(|| journal.replay().map(State::at_rest)).transpose()
}

/// The copy of an edit that was cut off once the document had its `text`, but the journal no word
/// of it.
fn half_saved(journal: &Journal, copy: &Path, name: &str, text: &str) -> Option<PathBuf> {
    let files = fs::read_dir(&journal.folder).into_iter().flatten().flatten();
    let copies = files.filter(|file| {
        file.file_name().to_str().is_some_and(|it| it.starts_with("edit-") && it.ends_with(name))
    });
    copies.map(|file| file.path()).find(|it| it != copy && read(it).is_ok_and(|own| own == text))
}

/// A name for the document's copy, and its text.
fn current(local: &Local<'_>, state: &State, document: Document) -> Result<(String, String)> {
    let run = &state.start.run;
    Ok(match (document, &state.start.goal) {
        (Document::Plan, _) => ("plan.md".into(), state.plan.clone()),
        (Document::Review, _) => {
            let review = state.review.as_ref().ok_or_else(|| {
                Error::refused(
                    format!("{run} has no review yet"),
                    format!("to tell the agents something: accord note {run} TEXT"),
                )
            })?;
            ("review.md".into(), format!("{}\n\n{}\n", review.verdict(), review.reason))
        }
        (Document::Spec, Goal::File(brief)) => {
            (brief.file.file_name().unwrap_or_default().display().to_string(), brief.text.clone())
        }
        (Document::Spec, _) => {
            ("spec.md".into(), read(&state.start.worktree.join(spec_file(local, state)?.as_str()))?)
        }
    })
}

fn spec_file(local: &Local<'_>, state: &State) -> Result<RepoPath> {
    let run = &state.start.run;
    let slug = state.start.goal.spec().map_or("", |slug| slug.as_str());
    let found = local.work(state).and_then(|work| bundle::find(&work, slug));
    let spec = found.ok().and_then(|bundle| bundle.spec).ok_or_else(|| {
        Error::refused(format!("{run} has no spec yet"), format!("accord resume {run}"))
    })?;
    Ok(spec.path)
}

/// An edit that leaves the approved contract as it is, such as a note, is a plain hand edit.
fn spec(
    local: &Local<'_>,
    journal: &Journal,
    state: &State,
    (old, new): (&str, &str),
) -> Result<Option<Edited>> {
    let file = spec_file(local, state)?;
    let work = local.work(state)?;
    let slug = state.start.goal.spec().map_or("", |slug| slug.as_str());
    let target = Target { spec: slug, ..Target::default() };
    let submit = || -> Result<bool> {
        let standing = approval::show(&work, target)?.overview.state;
        if standing == SpecState::Approved {
            return Ok(false);
        }
        if standing != SpecState::Escalated {
            approval::decide(&work, target, StateChange::Submit, DecisionOptions::default())?;
        }
        Ok(true)
    };
    work.write(&file, new)?;
    let needs_approval = submit().or_else(|error| work.write(&file, old).and(Err(error)))?;
    keep_edits(journal, state)?;
    Ok(needs_approval.then_some(Edited::Spec))
}

/// The run's goal as `path` has it. Rounds and tools stay as they were when the run began.
pub(crate) fn goal(old: &Brief, path: &Path) -> Result<Edited> {
    let new = goal_file::read(path, &old.variables, &mut Default::default())?;
    Ok(Edited::Goal(Brief { file: old.file.clone(), ..new }))
}

fn review(text: &str) -> Result<Review> {
    let text = text.trim();
    let (first, reason) = text.split_once(['\n', ':']).unwrap_or((text, ""));
    let approved = match first.trim().to_uppercase().replace([' ', '-'], "_").as_str() {
        "APPROVED" | "APPROVE" => true,
        "REQUEST_CHANGES" => false,
        _ => {
            return Err(Error::cannot(
                "the review has no verdict",
                "make its first line APPROVED or REQUEST_CHANGES",
            ));
        }
    };
    Ok(Review { approved, reason: reason.trim().to_owned() })
}

fn read(path: &Path) -> Result<String> {
    let unreadable = |cause: String, help: String| {
        Error::cannot(format!("cannot read {}: {cause}", path.display()), help)
    };
    let bytes =
        fs::read(path).map_err(|error| unreadable(error.to_string(), "try again".into()))?;
    let text = Text::decode(bytes)
        .map_err(|fault| unreadable(fault.problem.message, fault.problem.help))?;
    Ok(text.as_str().trim_start_matches('\u{feff}').to_owned())
}
