//! Pushing a result, and opening its pull request with `gh`.

use std::process::Command;
use std::time::Duration;

use accord_formats::markdown::escape_cell;
use accord_formats::{one_line, shortened};
use accord_gate::{Report, Selection};
use accord_git::GitOptions;
use accord_project::judge::gate::{self, Range};
use accord_project::{Error, Project, Result};
use accord_prove::process::{self, ProcessEnd, ProcessOutput};
use serde::Serialize;
use serde_json::Value;

use super::github::Repository;
use crate::engine::{Choice, Decider, Event, Goal, Outcome, State, Status, Wait};
use crate::journal::Journal;
use crate::worktree::Checkout;

/// GitHub takes 65,536 characters.
const MAX_BODY: usize = 60_000;
const MAX_TITLE: usize = 100;
const GH_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct PullRequest {
    pub title: String,
    /// Markdown.
    pub body: String,
    pub remote: String,
    pub head: String,
    /// With none, `gh` takes the repository's default branch.
    pub base: Option<String>,
    /// Where it is opened, as `HOST/OWNER/NAME`. `None` if the remote is a folder.
    pub repository: Option<String>,
    /// Who owns the repository that has `head`.
    #[serde(skip)]
    owner: Option<String>,
    #[serde(skip)]
    is_from_fork: bool,
}

/// The pull request that the run would open as it stands. Nothing is sent.
pub fn pull_request(project: &Project, journal: &Journal) -> Result<PullRequest> {
    draft(project, &journal.replay()?)
}

/// Asks for a pull request. It is opened, or waits for approval, when the run is next driven.
pub fn request_pr(project: &Project, journal: &Journal) -> Result<State> {
    let _seat = journal.take_seat()?;
    let state = super::approved(journal)?;
    let state = crate::records::take_in_late(project, journal, state)?;
    // Asking again must not wipe out an attempt whose outcome is unknown.
    if state.end.is_some() && !(state.opens_pr && state.status() == Status::Success) {
        journal.append(&Event::PrRequested)?;
    } else if let Some(Wait::StepFailed { .. }) = state.wait {
        let by = Decider::Person(project.user()?);
        journal.append(&Event::Decided { choice: Choice::Continue, comment: String::new(), by })?;
    }
    Ok(journal.replay()?.at_rest())
}

fn draft(project: &Project, state: &State) -> Result<PullRequest> {
    let start = &state.start;
    let project = project.at(project.top()?)?;
    let range = Range { base: Some(&start.base), head: Some(&state.commit) };
    let report = gate::judge(&project, &range, Selection::InScope)?.report;
    let own = report.specs.iter().find(|spec| Some(&spec.spec) == start.goal.spec());
    let title = match &start.goal {
        Goal::File(brief) => brief.goal.trim().lines().next().map(str::to_owned),
        _ => own.map(|spec| spec.title.clone().unwrap_or_else(|| spec.spec.to_string())),
    };
    let remote = start.settings.delivery.remote.clone().unwrap_or_else(|| "origin".into());
    let here = Checkout(project.top()?);
    let pushed = Repository::pushed_to(here, &remote);
    let chosen = pushed.as_ref().map(|it| Repository::chosen(here, it)).transpose()?.flatten();
    let target = chosen.as_ref().or(pushed.as_ref());
    Ok(PullRequest {
        repository: target.map(ToString::to_string),
        is_from_fork: (target.zip(pushed.as_ref()))
            .is_some_and(|(target, own)| !target.owner.eq_ignore_ascii_case(&own.owner)),
        owner: pushed.map(|own| own.owner),
        title: shortened(&one_line(&title.unwrap_or_else(|| start.run.to_string())), MAX_TITLE),
        body: body(state, &report),
        remote,
        head: start.branch.clone(),
        base: gate::trunk_of(&project, &state.commit)?,
    })
}

fn body(state: &State, report: &Report) -> String {
    let yes = |holds: bool| if holds { "yes" } else { "**no**" }.to_owned();
    let criteria = report.acceptance_coverage.iter().map(|row| {
        let evidence: Vec<String> = row.evidence.iter().map(text).collect();
        let status = row.status.map(text).unwrap_or_default();
        [text(row.id), text(&row.requirement), status, evidence.join("<br>"), yes(row.covered)]
    });
    let wishes = report.expectations.iter().flat_map(|task| {
        task.wishes.iter().map(|wish| [text(&task.task), text(&wish.id), text(wish.status)])
    });
    let results = state.checks.iter().flat_map(|checks| &checks.results);
    let checks = results.map(|check| [text(&check.name), yes(check.passed)]);
    let mut lines = vec![format!("The gate says **{}**.", report.verdict())];
    if let Goal::File(brief) = &state.start.goal {
        lines = vec![format!("Goal: {}", text(&brief.goal))];
    }
    lines.push(match &state.approver {
        Some(Decider::Person(name)) => format!("The code was approved by {}.", text(name)),
        _ => "The code was approved automatically; no person has read it.".into(),
    });
    if !state.skipped_checks.is_empty() {
        lines.push(format!("It went on without {}.", text(state.skipped_checks.join(", "))));
    }
    let unproven = state.checks.iter().flat_map(|checks| &checks.unproven);
    lines.extend(unproven.map(|line| format!("Note: {}.", text(line))));
    let refusals = report.findings.iter().filter(|finding| finding.is_error());
    let parts = [
        lines.join("\n") + "\n",
        table("Coverage", ["ID", "Requirement", "Status", "Evidence", "Covered"], criteria),
        table("Wishes", ["Task", "Wish", "Status"], wishes),
        table("Checks", ["Check", "Passed"], checks),
        table("Refused", ["Code", "Why"], refusals.map(|it| [text(it.code), text(&it.message)])),
    ];
    shortened(&parts.concat(), MAX_BODY)
}

fn table<const N: usize>(
    title: &str,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("\n## {title}\n\n| {} |\n|{}\n{rows}", heads.join(" | "), " --- |".repeat(N))
}

/// Words that stay words: no markup, and no `@name` or `closes #1` that GitHub would act on.
fn text(words: impl ToString) -> String {
    escape_cell(&words.to_string()).replace('@', "@\u{2060}").replace('#', "#\u{2060}")
}

/// Both halves can be done twice: the push names one commit, and an open request is reused.
pub(crate) fn publish(home: &Project, state: &State, report: &dyn Fn(&str)) -> Result<Outcome> {
    let request = draft(home, state)?;
    let top = home.top()?;
    let gh = |args: &[&str], input: &str| -> Result<ProcessOutput> {
        let mut command = Command::new("gh");
        command.args(args).current_dir(top);
        command.args(request.repository.iter().flat_map(|name| ["--repo", name]));
        Ok(process::watch(command, input.as_bytes(), GH_TIMEOUT, &mut |_, _| {})?)
    };
    let fields = "url,headRepositoryOwner";
    let open =
        gh(&["pr", "list", "--head", &request.head, "--state", "open", "--json", fields], "")?;
    if matches!(open.ending, ProcessEnd::NotStarted) {
        let reason =
            format!("{}; install GitHub's `gh`, which opens the pull request", open.stderr);
        return Ok(Outcome::Failed { reason });
    }
    report(&format!("pushing {} to {}", request.head, request.remote));
    let refspec = format!("{}:refs/heads/{}", state.commit, request.head);
    // From the user's checkout, so that the hooks are the user's and not the agent's.
    let manner = GitOptions { with_hooks: true, ..GitOptions::default() };
    if let Err(Error { message: reason, .. }) =
        Checkout(top).git_in(manner, &["push", "-q", "--", &request.remote, &refspec])
    {
        return Ok(Outcome::Failed { reason });
    }
    let listed: Vec<Value> = serde_json::from_str(&open.stdout).unwrap_or_default();
    // Another fork may have a branch of the same name.
    let is_own = |found: &&Value| {
        let owners = found["headRepositoryOwner"]["login"].as_str().zip(request.owner.as_ref());
        owners.is_none_or(|(theirs, ours)| theirs.eq_ignore_ascii_case(ours))
    };
    if let Some(url) = listed.iter().find(is_own).and_then(|found| found["url"].as_str()) {
        report("the branch has an open pull request already");
        return Ok(Outcome::Published { url: url.to_owned() });
    }
    let head = match &request.owner {
        Some(owner) if request.is_from_fork => format!("{owner}:{}", request.head),
        _ => request.head.clone(),
    };
    let mut args = vec!["pr", "create", "--head", &head, "--title", &request.title];
    args.extend(request.base.iter().flat_map(|base| ["--base", base]));
    args.extend(["--body-file", "-"]);
    let created = gh(&args, &request.body)?;
    // A failure can follow the address of a request that was opened.
    let url = created.stdout.split_whitespace().rfind(|word| word.starts_with("http"));
    Ok(match (url, created.exit_code()) {
        (Some(url), _) => Outcome::Published { url: url.to_owned() },
        (None, Some(0)) => Outcome::Published { url: one_line(&created.stdout) },
        (None, _) => Outcome::Failed {
            reason: format!(
                "the branch is pushed, but `gh pr create` failed: {}",
                accord_prove::tail(&created.output())
            ),
        },
    })
}
