//! `spec stubs`: a failing test for each scenario.

mod cargo;
mod context;
mod conventional;
mod destination;
mod kind;
mod package;
mod words;
mod writer;

use std::path::Path;

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, edit};
use accord_formats::{CriterionId, RepoPath, Slug};
use accord_source::stub::Placement;
use schemars::JsonSchema;
use serde::Serialize;

use context::Context;
use destination::inserted;
pub use kind::StubKind;
use writer::Writer;
pub use writer::WrittenStub;

use crate::workspace::editor::malformed;
use crate::workspace::lookup;
use crate::workspace::templates::Templates;
use crate::{Project, Result, Warning};

/// The arguments of `spec stubs`.
pub struct Request<'a> {
    /// The slug or path of the spec.
    pub spec: &'a str,
    /// The kind of test; `None` to tell it from the spec and the project.
    pub language: Option<StubKind>,
    /// The name or folder of the package that takes the tests.
    pub package: Option<&'a str>,
    /// The test file, as the user typed it.
    pub out: Option<&'a Path>,
    /// Whether to write nothing.
    pub dry_run: bool,
}

/// What `spec stubs` wrote, or would write.
#[derive(Serialize, JsonSchema)]
pub struct Stubbed {
    /// The spec's slug.
    pub slug: Slug,
    /// The spec's file.
    pub spec: RepoPath,
    /// The kind of test; absent if no criterion needs a stub.
    pub language: Option<StubKind>,
    /// The test file; absent if no criterion needs a stub.
    pub path: Option<RepoPath>,
    /// The stubs that the spec cites as a result.
    pub stubs: Vec<WrittenStub>,
    /// The criteria that cite something already, or are waived.
    pub skipped: Vec<CriterionId>,
    /// What is added to the test file.
    pub code: String,
    /// The file that was edited so that cargo builds the tests.
    pub registered_in: Option<RepoPath>,
    /// What may keep the stubs from running.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// Writes a failing test for each criterion that has no evidence, or for each of its scenarios,
/// and cites it in the spec.
pub fn stubs(project: &Project, request: &Request<'_>) -> Result<Stubbed> {
    let editor = project.editor()?;
    let spec = lookup::open_spec(&editor.layout, &editor.disk, request.spec)?;
    if spec.is_malformed() {
        return Err(malformed(&spec));
    }
    let (open, skipped): (Vec<&Criterion>, Vec<_>) =
        spec.parsed.criteria.iter().partition(|row| needs_stub(row));
    let mut result = Stubbed {
        slug: spec.slug(),
        spec: spec.path.clone(),
        language: None,
        path: None,
        stubs: Vec::new(),
        skipped: skipped.iter().map(|row| row.id).collect(),
        code: String::new(),
        registered_in: None,
        warnings: Vec::new(),
    };
    if open.is_empty() {
        return Ok(result);
    }

    let context = Context::new(project, &editor, &spec, request.out, request.package)?;
    let kind = StubKind::choose(request.language, &context)?;
    let mut destination = match &kind.stub.placement {
        Placement::Cargo => cargo::destination(kind, &context)?,
        Placement::Conventional(conventions) => {
            conventional::destination(kind, conventions, &context)?
        }
    };
    let file = &destination.path;
    if project.repo.ignores(file.as_str()).unwrap_or(false) {
        let message = format!("git ignores {file}, so the gate will not see its tests");
        destination.warnings.push(Warning::new(message, "change .gitignore, or move the tests"));
    }
    let old = context.read(file)?.unwrap_or_default();
    let writer = Writer {
        templates: Templates::new(project, &editor.disk),
        stub: kind.stub,
        file,
        old: &old,
        frame: &destination.frame,
    };
    (result.stubs, result.code) = writer.compose(&spec, &open)?;
    let new = inserted(&old, destination.frame.before, &result.code);
    writer.check(&new, &result.stubs)?;

    let cited = |id| -> Vec<Evidence> {
        let own = result.stubs.iter().filter(|stub| stub.criteria.contains(&id));
        own.map(|stub| Evidence::Test { path: file.clone(), name: stub.name.clone() }).collect()
    };
    let cells = open.iter().filter_map(|row| edit::set_evidence(&spec.text, row, &cited(row.id)));
    let edited = spec.text.spliced(cells.collect());
    if !request.dry_run {
        // The spec goes last: after a failure, the next run finds the stubs and cites them.
        editor.write(file, new.as_str())?;
        if let Some((path, text)) = &destination.registration {
            editor.write(path, text.as_str())?;
        }
        editor.save(&spec, edited, |new| {
            let cites = |id| new.criterion(id).is_some_and(|now| now.evidence == cited(id));
            open.iter().all(|row| cites(row.id))
        })?;
    }
    Ok(Stubbed {
        language: Some(kind),
        path: Some(destination.path),
        registered_in: destination.registration.map(|(path, _)| path),
        warnings: destination.warnings,
        ..result
    })
}

fn needs_stub(row: &Criterion) -> bool {
    row.evidence.is_empty()
        && !matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred))
}
