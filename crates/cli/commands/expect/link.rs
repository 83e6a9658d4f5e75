//! `expect link`, and the flags that it shares with `expect add`.

use accord_formats::expectations::EvidenceType;
use accord_formats::expectations::edit::NewProof;
use accord_formats::spec::Evidence;
use accord_formats::{RepoPath, TaskId, WishId};
use accord_project::author::expect;
use accord_project::results::WishesOutput;
use accord_project::{Project, Result};

use crate::commands::flags::non_empty;
use crate::context::Context;
use crate::render::{next_step, status_line};

#[derive(clap::Args)]
pub(crate) struct ProofFlags {
    /// What proves the wish: check:NAME, PATH::TEST or a file; repeat for more
    #[arg(long, value_name = "EVIDENCE", value_parser = parse_evidence)]
    proof: Vec<String>,
    /// The limit for the number that the check prints, such as "< 100 ms"
    #[arg(long, value_name = "LIMIT", value_parser = non_empty)]
    budget: Option<String>,
    /// Text that each file of the proof must have
    #[arg(long, value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    contains: Option<String>,
    /// Text that no file of the proof may have
    #[arg(long, value_name = "TEXT", value_parser = non_empty, allow_hyphen_values = true)]
    lacks: Option<String>,
    /// empirical (run something), static (inspect files) or measurement (a number against a
    /// budget) [default: what the other flags imply]
    #[arg(long, value_name = "TYPE")]
    evidence_type: Option<EvidenceType>,
}

fn parse_evidence(typed: &str) -> Result<String, String> {
    match Evidence::parse_argument(typed, &RepoPath::default()).is_empty() {
        true => Err("it names no check, test or file".into()),
        false => Ok(typed.to_owned()),
    }
}

impl ProofFlags {
    pub(super) fn into_proof(self, project: &Project) -> NewProof {
        let Self { proof, budget, contains, lacks, evidence_type } = self;
        let proof: Vec<Evidence> = proof
            .iter()
            .flat_map(|list| Evidence::parse_argument(list, &RepoPath::default()))
            .collect();
        let typed = NewProof { proof, budget, contains, lacks, evidence_type };
        expect::infer_evidence_type(expect::located(project, typed))
    }
}

#[derive(clap::Args)]
#[command(mut_group("ProofFlags", |group| group.required(true)))]
pub(crate) struct Args {
    /// The task's ID, such as AUTH-0001
    #[arg(value_name = "ID")]
    task: TaskId,
    /// The wish's ID, as `accord expect show` lists it
    wish: WishId,
    #[command(flatten)]
    flags: ProofFlags,
}

pub(crate) fn run(Args { task, wish, flags }: Args, context: &Context) -> Result<()> {
    let project = context.project()?;
    let edited = expect::link(&project, &task, &wish, &flags.into_proof(&project))?;
    context.out.print_result(&WishesOutput::from(&edited), || {
        status_line("Linked", format_args!("wish `{wish}` to its proof in {}", edited.path))
            + &next_step(format_args!("accord prove {task}"))
    });
    Ok(())
}
