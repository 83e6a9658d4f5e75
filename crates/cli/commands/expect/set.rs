//! `expect set` and `expect override`, which record how a wish stands.

use accord_formats::expectations::edit::NewOverride;
use accord_formats::expectations::{OverrideAuthor, OverrideClass, WishStatus};
use accord_formats::{TaskId, WishId};
use accord_project::Result;
use accord_project::author::expect::{self, StatusChange};
use accord_project::results::{DecisionOutput, WishOverrideOutput, WishesOutput};

use crate::commands::flags::{Key, non_empty};
use crate::context::Context;
use crate::render::spec::describe_decision;
use crate::render::status_line;

#[derive(clap::Args)]
pub(crate) struct SetArgs {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// The wish's ID, as `accord expect show` lists it
    wish: WishId,
    /// pending, met, partial, missed, n-a or deleted
    status: WishStatus,
    /// What you saw that gives it this status
    #[arg(long, value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    reason: String,
    /// The phase of the work that this belongs to
    #[arg(long, value_parser = non_empty)]
    phase: Option<String>,
    /// The pipeline step that the history line names, such as /dr-qa [default: accord]
    #[arg(long, value_parser = non_empty)]
    stage: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct OverrideArgs {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// The wish's ID, as `accord expect show` lists it
    wish: WishId,
    /// Why the wish may stay unmet; at least 10 characters
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,
    /// Who overrides: operator or agent; an agent must give --class and --artifact
    #[arg(long, value_name = "WHO", default_value = "operator")]
    by: OverrideAuthor,
    /// The kind of reason: time-dependent, external-blocker, operator-authorized or plan-scope-boundary
    #[arg(long)]
    class: Option<OverrideClass>,
    /// The follow-up task, which the protected branch's backlog must list
    #[arg(long, value_name = "ID")]
    artifact: Option<TaskId>,
    #[command(flatten)]
    key: Key,
}

pub(super) fn set(args: &SetArgs, context: &Context) -> Result<()> {
    let SetArgs { task, wish, status, reason, phase, stage } = args;
    let change =
        StatusChange { status: *status, reason, phase: phase.as_deref(), stage: stage.as_deref() };
    let project = context.project()?;
    let (before, edited) = expect::set(&project, task, wish, &change)?;
    context.out.warn(&expect::dropped_warnings(&project, &edited));
    context.out.warn(&expect::old_override_warnings(&edited, before));
    context.out.print_result(&WishesOutput::from(&edited), || {
        status_line(
            "Set",
            format_args!("wish `{wish}` from {before} to {status} in {}", edited.path),
        )
    });
    Ok(())
}

pub(super) fn override_wish(args: &OverrideArgs, context: &Context) -> Result<()> {
    let OverrideArgs { task, wish, reason, by, class, artifact, key } = args;
    let new = NewOverride { reason, by: *by, class: *class, artifact: artifact.as_ref() };
    let project = context.project()?;
    let (edited, decision) = expect::override_wish(&project, task, wish, &new, key.file())?;
    context.out.warn(expect::follow_up_warning(&project, task, wish, &new).as_slice());
    let decision = decision.as_ref().map(DecisionOutput::from);
    let result = WishOverrideOutput { edited: WishesOutput::from(&edited), decision };
    context.out.print_result(&result, || {
        let what = format!("the {by}'s override of wish `{wish}` in {}", edited.path);
        let is_written = edited.wishes.iter().any(|wish| wish.status.is_failing());
        let written = if is_written { status_line("Recorded", what) } else { String::new() };
        written + &result.decision.as_ref().map(describe_decision).unwrap_or_default()
    });
    Ok(())
}
