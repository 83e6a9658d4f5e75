//! `explain --schema`: which JSON Schema describes the result of which command.

use accord_formats::config::Config;
use accord_project::agents::Installed;
use accord_project::author::generate::Generated;
use accord_project::author::import;
use accord_project::author::new::Scaffold;
use accord_project::author::relink::Relinked;
use accord_project::author::stubs::Stubbed;
use accord_project::decisions::approval;
use accord_project::judge::validator::{SurveyOutput, TaskCheck};
use accord_project::results::{self, Either, NamedSchema, schema_of};
use accord_project::{Error, Result};
use accord_run::inspect::{self, RunSummary};
use schemars::{JsonSchema, Schema};
use serde::Serialize;

use super::manual::ManualOutput;
use crate::output::Output;

/// The schemas of the command line. A name is a command, with a dash between its words.
const SCHEMAS: &[NamedSchema] = &[
    (&["config"], Config::schema),
    (&["error"], schema_of::<results::ErrorOutput>),
    (&["agents-answer"], schema_of::<results::AgentAnswerOutput<'_>>),
    (&["agents-install"], schema_of::<results::AgentsInstallOutput<'_>>),
    (&["agents-uninstall"], schema_of::<Installed>),
    (&["allow"], schema_of::<results::AllowOutput>),
    (&["apply"], schema_of::<Either<inspect::ApplyOutput<'_>, inspect::DriveOutput>>),
    (&["doctor"], schema_of::<results::DoctorOutput>),
    (&["edit"], schema_of::<inspect::EditOutput>),
    (&["expect-add", "expect-link", "expect-set"], schema_of::<results::WishesOutput<'_>>),
    (&["expect-check"], schema_of::<Either<TaskCheck, SurveyOutput>>),
    (&["expect-override"], schema_of::<results::WishOverrideOutput<'_>>),
    (&["expect-show"], schema_of::<results::TaskWishesOutput<'_>>),
    (&["expect-sync"], schema_of::<results::WishSyncOutput<'_>>),
    (
        &["explain"],
        schema_of::<Either<results::CodeOutput, Either<results::CodeListOutput, SchemaList>>>,
    ),
    (&["gate"], schema_of::<results::GateOutput<'_>>),
    (&["hooks-install", "hooks-uninstall"], schema_of::<results::HooksChangeOutput<'_>>),
    (&["hooks-recover"], schema_of::<results::HooksRecoverOutput>),
    (&["hooks-status"], schema_of::<results::HooksStatusOutput<'_>>),
    (&["import"], schema_of::<Either<import::Report, results::PlanListOutput<'_>>>),
    (&["init"], schema_of::<results::InitOutput<'_>>),
    (&["log"], schema_of::<Either<inspect::LogOutput<'_>, inspect::RunListOutput>>),
    (&["man", "completions"], schema_of::<ManualOutput>),
    (&["new"], schema_of::<Scaffold>),
    (&["note", "stop"], schema_of::<RunSummary>),
    (&["prove"], schema_of::<results::ProveOutput<'_>>),
    (&["rename"], schema_of::<accord_project::author::rename::Renamed>),
    (&["retire"], schema_of::<results::RetireOutput>),
    (&["review-resolve"], schema_of::<results::ReviewResolveOutput<'_>>),
    (&["review-scan"], schema_of::<results::ReviewListOutput>),
    (
        &["review-submit", "review-strip"],
        schema_of::<Either<results::ReviewSubmitOutput<'_>, inspect::DriveOutput>>,
    ),
    (&["run", "answer", "attach", "decide", "redo", "resume"], schema_of::<inspect::DriveOutput>),
    (&["runs"], schema_of::<inspect::RunListOutput>),
    (
        &["spec-approve", "spec-reject", "spec-return", "spec-submit"],
        schema_of::<approval::StateChanged>,
    ),
    (&["spec-check"], schema_of::<results::SpecCheckOutput<'_>>),
    (&["spec-generate"], schema_of::<Generated>),
    (&["spec-log"], schema_of::<approval::Log>),
    (&["spec-rebase"], schema_of::<approval::Rebased>),
    (&["spec-relink"], schema_of::<Relinked>),
    (&["spec-set", "spec-accept", "spec-waive"], schema_of::<results::CriterionEditOutput>),
    (&["spec-show"], schema_of::<approval::Shown>),
    (&["spec-stubs"], schema_of::<Stubbed>),
    (&["status"], schema_of::<inspect::StatusOutput>),
];

/// The result of `explain --schema` with no name.
#[derive(Serialize, JsonSchema)]
struct SchemaList {
    /// The names of each schema. Its file in accord's `schemas/` folder has the first.
    schemas: Vec<&'static [&'static str]>,
}

fn all() -> impl Iterator<Item = &'static NamedSchema> {
    let all = SCHEMAS.iter();
    #[cfg(feature = "serve")]
    let all = all.chain(accord_serve::web::SCHEMAS);
    all
}

pub(super) fn list(out: &Output) {
    let list = SchemaList { schemas: all().map(|(names, _)| *names).collect() };
    out.print_result(&list, || list.schemas.iter().map(|names| names.join(", ") + "\n").collect());
}

/// Generates the schema called `name`, in which a space counts as a dash.
pub(crate) fn find(name: &str) -> Option<Schema> {
    let dashed = name.replace(' ', "-");
    all().find(|(names, _)| names.contains(&&*dashed)).map(|(_, generate)| generate())
}

/// Prints the schema as it is, in either format.
pub(super) fn print(name: &str, out: &Output) -> Result<()> {
    let schema = find(name).ok_or_else(|| {
        let help = "`accord explain --schema` lists them";
        Error::not_found(format!("there is no schema `{name}`"), help)
    })?;
    out.print_raw(&format!("{:#}\n", schema.as_value()));
    Ok(())
}
