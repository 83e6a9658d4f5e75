//! The title, the text and the target of a run's pull request.

use accord_engine::{Decider, Goal, StepInput};
use accord_formats::markdown::escape_cell;
use accord_formats::{one_line, shortened};
use accord_gate::{Report, Selection};
use accord_git::Checkout;
use accord_project::judge::gate::{self, Range};
use accord_project::{Project, Result};
use schemars::JsonSchema;
use serde::Serialize;

use super::github::Repository;

/// GitHub takes 65,536 characters.
const MAX_BODY: usize = 60_000;
const MAX_TITLE: usize = 100;

/// A pull request that is ready to be opened.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PullRequest {
    /// The spec's title, or the goal's first line.
    pub title: String,
    /// Its text, in Markdown.
    pub body: String,
    /// The remote that the branch is pushed to.
    pub remote: String,
    /// The run's branch.
    pub head: String,
    /// The branch to merge into. With none, `gh` takes the repository's default branch.
    pub base: Option<String>,
    /// Where it is opened, as `HOST/OWNER/NAME`. There is none if the remote is a folder.
    pub repository: Option<String>,
    /// Who owns the repository that has `head`.
    #[serde(skip)]
    pub(super) owner: Option<String>,
    #[serde(skip)]
    pub(super) is_from_fork: bool,
}

impl PullRequest {
    /// The pull request for the commit of `input`.
    pub(crate) fn draft(project: &Project, input: &StepInput) -> Result<Self> {
        let start = &input.start;
        let project = project.open_checkout(project.top()?)?;
        let range = Range { base: Some(&start.base), head: Some(&input.commit) };
        let report = gate::judge(&project, &range, Selection::InScope)?.report;
        let own = report.specs.iter().find(|spec| Some(&spec.spec) == start.goal.spec());
        let title = match &start.goal {
            Goal::File(file) => file.goal.trim().lines().next().map(str::to_owned),
            _ => own.map(|spec| spec.title.clone().unwrap_or_else(|| spec.spec.to_string())),
        };
        let remote = start.settings.delivery.remote.clone().unwrap_or_else(|| "origin".into());
        let checkout = Checkout::new(project.top()?);
        let pushed = Repository::pushed_to(checkout, &remote);
        let chosen =
            pushed.as_ref().map(|it| Repository::chosen(checkout, it)).transpose()?.flatten();
        let target = chosen.as_ref().or(pushed.as_ref());
        Ok(Self {
            repository: target.map(ToString::to_string),
            is_from_fork: (target.zip(pushed.as_ref()))
                .is_some_and(|(target, own)| !target.owner.eq_ignore_ascii_case(&own.owner)),
            owner: pushed.map(|own| own.owner),
            title: shortened(&one_line(&title.unwrap_or_else(|| start.run.to_string())), MAX_TITLE),
            body: body(input, &report),
            remote,
            head: start.branch.clone(),
            base: gate::trunk_of(&project, &input.commit)?,
        })
    }
}

fn body(input: &StepInput, report: &Report) -> String {
    let yes = |holds: bool| if holds { "yes" } else { "**no**" }.to_owned();
    let criteria = report.acceptance_coverage.iter().map(|row| {
        let evidence: Vec<String> = row.evidence.iter().map(text).collect();
        let status = row.status.map(text).unwrap_or_default();
        [text(row.id), text(&row.requirement), status, evidence.join("<br>"), yes(row.covered)]
    });
    let wishes = report.expectations.iter().flat_map(|task| {
        task.wishes.iter().map(|wish| [text(&task.task), text(&wish.id), text(wish.status)])
    });
    let results = input.work.checks.iter().flat_map(|checks| &checks.results);
    let checks = results.map(|check| [text(&check.name), yes(check.passed)]);
    let mut lines = vec![format!("The gate says **{}**.", report.verdict())];
    if let Goal::File(file) = &input.start.goal {
        lines = vec![format!("Goal: {}", text(&file.goal))];
    }
    lines.push(match &input.approver {
        Some(Decider::Person(name)) => format!("The code was approved by {}.", text(name)),
        _ => "The code was approved automatically; no person has read it.".into(),
    });
    if !input.instructions.skipped_checks.is_empty() {
        lines.push(format!(
            "It went on without {}.",
            text(input.instructions.skipped_checks.join(", "))
        ));
    }
    let unproven = input.work.checks.iter().flat_map(|checks| &checks.unproven);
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

/// A section with a Markdown table. It is empty if there are no rows.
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

/// `words` as plain text: no markup, and no `@name` or `closes #1` that GitHub would act on.
fn text(words: impl ToString) -> String {
    escape_cell(&words.to_string()).replace('@', "@\u{2060}").replace('#', "#\u{2060}")
}
