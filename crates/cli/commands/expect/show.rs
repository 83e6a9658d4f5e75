//! `expect show`: a task's wishes and their verdict.

use accord_formats::expectations::{Wish, WishStatus};
use accord_formats::{TaskId, shortened};
use accord_gate::Code;
use accord_project::Result;
use accord_project::author::expect;
use accord_project::results::TaskWishesOutput;
use owo_colors::OwoColorize;

use crate::context::Context;
use crate::render::{describe_findings, sanitize, table};

pub(super) fn run(id: &TaskId, context: &Context) -> Result<()> {
    let (wishes, judged) = expect::show(&context.project()?, id)?;
    let result = TaskWishesOutput::new(id, &wishes, &judged.report);
    context.out.print_result(&result, || {
        // The table shows which wishes are pending.
        let findings = result.findings.iter().copied().filter(|it| it.code != Code::WishPending);
        let verdict = result.verdict.map(|verdict| verdict.to_string()).unwrap_or_default();
        let rows: Vec<_> = wishes.iter().map(row).collect();
        format!("{}{}: {verdict}\n{}", describe_findings(findings), id.bold(), table(&rows))
    });
    Ok(())
}

fn row(wish: &Wish) -> Vec<String> {
    let status = match wish.status {
        WishStatus::Met => wish.status.green().to_string(),
        status if status.is_failing() => status.red().to_string(),
        status => status.to_string(),
    };
    let links: Vec<String> = wish.links.iter().map(ToString::to_string).collect();
    vec![status, sanitize(&wish.id), sanitize(shortened(&wish.title, 70)), links.join(", ")]
}
