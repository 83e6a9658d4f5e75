//! A person's `REVIEW:` comments in the worktree: triaged by an agent, closed by an approval.

use std::path::PathBuf;

use accord_formats::review::{Class, ClassifiedBy, markers};
use accord_formats::{RepoPath, one_line, shortened, wording};
use accord_gate::{ReviewItemStatus, Selection};
use accord_project::author::review::{self, ScanScope};
use accord_project::decisions::decide::DecisionOptions;
use accord_project::judge::gate::{self, Range};
use accord_project::{Error, Project, Result};
use serde_json::json;

use super::{Local, Performed, Turn, hands};
use crate::engine::{Checks, Event, Outcome, Remark, State, Status, Step, Wait};
use crate::journal::Journal;
use crate::worktree::{Checkout, commit_work};

/// Hands the comments in the worktree to the run. Triage comes when it is next driven.
pub fn submit_remarks(project: &Project, journal: &Journal) -> Result<State> {
    let _seat = journal.take_seat()?;
    let local = Local::new(project, journal)?;
    let driver = local.driver();
    let id = &journal.id;
    let state = driver.catch_up()?.at_rest();
    // Triage leads on to the builder, and must not lead past a spec that has no approval.
    let has_code = state.step >= Step::Build
        && !state.is_begun
        && !matches!(state.wait, Some(Wait::SourcesChanged { .. } | Wait::Clash { .. }));
    if !has_code || (state.end.is_some() && state.status() != Status::Success) {
        return Err(Error::refused(
            format!("{id} has no code that waits for a review"),
            format!("see where it stands: accord log {id}"),
        ));
    }
    if !state.start.worktree.exists() || untriaged(&local, &state)?.is_empty() {
        return Err(Error::refused(
            format!("there is no new REVIEW comment in {}", state.start.worktree.display()),
            "write one in the code there, such as `// REVIEW: handle the empty list`",
        ));
    }
    driver.record(&Event::RemarksSubmitted)
}

/// The files that the run has changed, for `review` to look in. `None` if there is none.
pub(super) fn changed_files(state: &State) -> Result<Option<Vec<PathBuf>>> {
    let tree = Checkout(&state.start.worktree);
    let changed = tree.changed_since(&state.start.base)?.into_iter().map(|path| tree.0.join(path));
    let is_file = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file());
    Ok(Some(changed.filter(is_file).collect::<Vec<_>>()).filter(|paths| !paths.is_empty()))
}

/// Whether its comment was there before the run, which makes it none of the run's business.
fn is_inherited(state: &State, item: &ReviewItemStatus) -> bool {
    let name = format!("{}:{}", state.start.base, item.path);
    let before = Checkout(&state.start.worktree).git(&["cat-file", "blob", &name]);
    before.is_ok_and(|text| markers(&item.path, text.as_bytes()).iter().any(|it| it.id == item.id))
}

fn triaged_as(state: &State, item: &ReviewItemStatus) -> Option<Class> {
    state.triaged.iter().find(|remark| remark.id == item.id).map(|remark| remark.class)
}

fn untriaged(local: &Local<'_>, state: &State) -> Result<Vec<ReviewItemStatus>> {
    let Some(paths) = changed_files(state)? else { return Ok(Vec::new()) };
    let mut items = review::scan(&local.work(state)?, &ScanScope { paths: &paths, exclude: &[] })?;
    items.retain(|item| {
        !item.resolved && triaged_as(state, item).is_none() && !is_inherited(state, item)
    });
    Ok(items)
}

/// The wording of each comment that a person has written during the run.
fn written_by_hand(turn: &Turn<'_>) -> Result<Vec<String>> {
    let mut written = Vec::new();
    for (before, after) in &turn.state.hand_edits {
        for path in turn.tree.between(before, after)?.into_iter().map(RepoPath::listed) {
            let at = |commit: &str| -> Vec<String> {
                let text = turn.text_at(commit, &path).unwrap_or_default();
                markers(&path, text.as_bytes()).iter().map(|it| wording(&it.text)).collect()
            };
            let old = at(before);
            written.extend(at(after).into_iter().filter(|text| !old.contains(text)));
        }
    }
    Ok(written)
}

/// The run's items that are on record and open.
fn open_on_record(work: &Project, state: &State) -> Result<Vec<ReviewItemStatus>> {
    let range = Range { base: Some(&state.start.base), head: None };
    let mut open = gate::judge(work, &range, Selection::InScope)?.report.into_data().reviews;
    open.retain(|item| !is_inherited(state, item));
    Ok(open)
}

/// An agent's own blocking comment goes back to the builder. All else is for the approver to see.
pub(super) fn account_for(turn: &Turn<'_>, mut checks: Checks) -> Result<Checks> {
    let new = untriaged(turn.local, turn.state)?;
    let by_hand = if new.is_empty() { Vec::new() } else { written_by_hand(turn)? };
    let mut open = open_on_record(&turn.work, turn.state)?;
    open.retain(|item| !item.resolved && new.iter().all(|it| it.id != item.id));
    let line = |item: &ReviewItemStatus, aside: &str| {
        format!("{}:{} ({}{aside}): {}", item.path, item.line, item.class, one_line(&item.text))
    };
    for mut item in open {
        item.class = triaged_as(turn.state, &item).unwrap_or(item.class);
        checks.open_items.push(line(&item, ""));
    }
    for item in &new {
        if by_hand.contains(&wording(&item.text)) {
            checks.open_items.push(line(item, ", never submitted, so no agent was asked"));
        } else if item.class.needs_action() {
            let what = line(item, ", a REVIEW comment that an agent left");
            checks.refusals.push(format!("{what}; settle it and remove the comment, or ask"));
        } else {
            checks.open_items.push(line(item, ", left by an agent"));
        }
    }
    Ok(checks)
}

pub(super) fn triage(turn: &Turn<'_>) -> Performed {
    let items = untriaged(turn.local, turn.state)?;
    turn.ask(json!({ "items": items }), |answer| {
        if let Some(paths) = changed_files(turn.state)? {
            review::submit(&turn.work, &ScanScope { paths: &paths, exclude: &[] })?;
        }
        let remark = |item: &ReviewItemStatus| {
            let said = answer.object["classes"][item.id.as_str()].as_str();
            let class = match said.and_then(|class| class.parse().ok()) {
                // A person's own tag outranks the agent.
                _ if item.classified_by != ClassifiedBy::Guess => item.class,
                Some(class) => class,
                // A guess alone never lets a remark go unanswered.
                None if item.class == Class::Question => Class::Question,
                None => Class::Fix,
            };
            let place = format!("{}:{}", item.path, item.line);
            Remark { id: item.id.clone(), place, text: item.text.clone(), class }
        };
        Ok(Outcome::Triaged { remarks: items.iter().map(remark).collect() })
    })
}

impl Local<'_> {
    /// A person who approves the code closes its open items, in their own name and with their key.
    pub(crate) fn close_remarks(&self, state: &State, voice: DecisionOptions<'_>) -> Result<()> {
        let tree = Checkout(&state.start.worktree);
        if let Err(error) = self.resolve_all(state, voice) {
            let written = tree.changed_since("HEAD")?;
            if !written.is_empty() {
                let text = hands::undo(state, "HEAD", &written, "what the failed approval left")?;
                self.journal.append(&Event::Activity { text })?;
            }
            return Err(error);
        }
        commit_work("Close the review's remarks", state).map(drop)
    }

    fn resolve_all(&self, state: &State, voice: DecisionOptions<'_>) -> Result<()> {
        let work = self.work(state)?;
        if let Some(paths) = changed_files(state)? {
            review::submit(&work, &ScanScope { paths: &paths, exclude: &[] })?;
        }
        for item in open_on_record(&work, state)? {
            let class = triaged_as(state, &item);
            let mut why = format!("Approved with the code of {}. {}", state.start.run, voice.why);
            if class == Some(Class::Question) && !state.reply.is_empty() {
                why += &format!(" The builder said: {}", shortened(&one_line(&state.reply), 2000));
            }
            let harmless = class.filter(|class| !class.needs_action());
            review::resolve(
                &work,
                item.id.as_str(),
                harmless,
                DecisionOptions { why: &why, ..voice },
            )?;
        }
        Ok(())
    }
}
