//! `edit`: a person's own version of a run's spec, plan or review.

use std::fs;
use std::path::{Path, PathBuf};

use accord_engine::{Command, Edited, Goal, Refusal, Review, State};
use accord_formats::{Digest, RepoPath, Text};
use accord_gate::SpecState;
use accord_git::write_atomically;
use accord_project::decisions::approval::{self, StateChange};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::inspect::bundle;
use accord_project::{Error, Project, Result};

use crate::documents::target;
use crate::goal_file;
use crate::local::{Driver, Journal, refused};

/// The documents of a run that a person can edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    /// The spec, or the goal file.
    Spec,
    /// The planner's plan.
    Plan,
    /// The last review.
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
    let driver = Driver::open_for_person(project, journal, "edit the documents of")?;
    let state = driver.state()?;
    if state.has_ended() {
        return Err(refused(Refusal::Ended(journal.id.clone())));
    }
    let (name, old) = current(&driver, &state, document)?;
    let old_digest = Digest::of([old.as_bytes()]).cut(8);
    let copy = journal.folder.join(format!("edit-{old_digest}-{name}"));
    if !copy.exists() {
        write_atomically(&copy, old.as_bytes())?;
    }
    editor(&copy)?;
    let with_kept_note = |error: Error| {
        let help = format!("{}; your text is kept for the next `accord edit`", error.help);
        error.with_help(help)
    };
    let new = read(&copy).map_err(with_kept_note)?;
    if current(&driver, &state, document)?.1 != old {
        return Err(Error::refused(
            "the spec was changed in the worktree while your editor was open",
            format!("edit it again; what you wrote is in {}", copy.display()),
        ));
    }
    let half_saved = half_saved(journal, &copy, &name, &old);
    // Only a spec is a file. Any other document is in the journal, so it cannot be half saved.
    let is_file = document == Document::Spec && state.start.goal.file().is_none();
    let is_changed = new.lines().ne(old.lines()) || (is_file && half_saved.is_some());
    if is_changed {
        let edited = match (document, &state.start.goal) {
            (Document::Plan, _) => Ok(Some(Edited::Plan { text: new })),
            (Document::Review, _) => parse_review(&new).map(|review| Some(Edited::Review(review))),
            (Document::Spec, Goal::File(goal)) => {
                goal_file::reread(goal, &copy, driver.source.top()?)
                    .map(|new| Some(Edited::Goal(new)))
            }
            (Document::Spec, _) => save_spec(&driver, &state, &old, &new),
        };
        if let Some(edited) = edited.map_err(with_kept_note)? {
            driver.submit(Command::Edit { edited, by: project.user()? })?;
        }
    }
    for file in half_saved.into_iter().chain([copy]) {
        let _ = fs::remove_file(file);
    }
    is_changed.then(|| journal.replay().map(State::at_rest)).transpose()
}

/// The copy left by an edit that was interrupted after it had written `text` to the document, and
/// before it was recorded.
fn half_saved(journal: &Journal, copy: &Path, name: &str, text: &str) -> Option<PathBuf> {
    let files = fs::read_dir(&journal.folder).into_iter().flatten().flatten();
    let copies = files.filter(|file| {
        file.file_name().to_str().is_some_and(|it| it.starts_with("edit-") && it.ends_with(name))
    });
    copies.map(|file| file.path()).find(|it| it != copy && read(it).is_ok_and(|own| own == text))
}

/// A name for the document's copy, and its text.
fn current(driver: &Driver<'_>, state: &State, document: Document) -> Result<(String, String)> {
    let run = &state.start.run;
    Ok(match (document, &state.start.goal) {
        (Document::Plan, _) => ("plan.md".into(), state.work.plan.clone()),
        (Document::Review, _) => {
            let review = state.work.review.as_ref().ok_or_else(|| {
                Error::refused(
                    format!("{run} has no review yet"),
                    format!("to tell the agents something: accord note {run} TEXT"),
                )
            })?;
            ("review.md".into(), format!("{}\n\n{}\n", review.verdict(), review.reason))
        }
        (Document::Spec, Goal::File(goal)) => (
            Path::new(&goal.path).file_name().unwrap_or_default().display().to_string(),
            goal.text.clone(),
        ),
        (Document::Spec, _) => (
            "spec.md".into(),
            read(&driver.journal.worktree().join(spec_file(driver, state)?.as_str()))?,
        ),
    })
}

fn spec_file(driver: &Driver<'_>, state: &State) -> Result<RepoPath> {
    let run = &state.start.run;
    let slug = state.start.goal.spec().map_or("", |slug| slug.as_str());
    let found = driver.worktree_project().and_then(|work| bundle::find(&work, slug));
    let spec = found.ok().and_then(|bundle| bundle.spec).ok_or_else(|| {
        Error::refused(format!("{run} has no spec yet"), format!("accord resume {run}"))
    })?;
    Ok(spec.path)
}

/// Writes and submits the spec. Returns `None` if the approved contract is unchanged, as by a note.
fn save_spec(driver: &Driver<'_>, state: &State, old: &str, new: &str) -> Result<Option<Edited>> {
    let file = spec_file(driver, state)?;
    let work = driver.worktree_project()?;
    let slug = state.start.goal.spec().map_or("", |slug| slug.as_str());
    let target = target(slug);
    let submit = || -> Result<bool> {
        let spec_state = approval::show(&work, target)?.overview.state;
        if spec_state == SpecState::Approved {
            return Ok(false);
        }
        if spec_state != SpecState::Escalated {
            approval::decide(&work, target, StateChange::Submit, DecisionOptions::default())?;
        }
        Ok(true)
    };
    work.write(&file, new)?;
    let needs_approval = submit().or_else(|error| work.write(&file, old).and(Err(error)))?;
    driver.keep_hand_edits()?;
    Ok(needs_approval.then_some(Edited::Spec))
}

fn parse_review(text: &str) -> Result<Review> {
    let text = text.trim();
    let (first, reason) = text.split_once(['\n', ':']).unwrap_or((text, ""));
    let approved = match first.trim().to_uppercase().replace([' ', '-'], "_").as_str() {
        "APPROVED" | "APPROVE" => true,
        "REQUEST_CHANGES" => false,
        _ => {
            return Err(Error::invalid(
                "the review has no verdict",
                "make its first line APPROVED or REQUEST_CHANGES",
            ));
        }
    };
    Ok(Review { approved, reason: reason.trim().to_owned() })
}

fn read(path: &Path) -> Result<String> {
    let unreadable = |cause: String, help: String| {
        Error::invalid(format!("cannot read {}: {cause}", path.display()), help)
    };
    let bytes = fs::read(path)
        .map_err(|error| unreadable(error.to_string(), "try again".into()).caused_by(error))?;
    let text = Text::decode(bytes)
        .map_err(|fault| unreadable(fault.problem.message, fault.problem.help))?;
    Ok(text.as_str().trim_start_matches('\u{feff}').to_owned())
}
