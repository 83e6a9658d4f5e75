//! `spec stubs`: a failing test for each scenario.

mod cargo;
mod language;
mod package;
mod scripts;
mod words;
mod writer;

use std::path::{Component, Path};

use accord_formats::spec::{Criterion, CriterionStatus, Evidence, Spec, edit};
use accord_formats::{CriterionId, RepoPath, Slug, Splice, Text};
use accord_gate::{Document, Place, Snapshot, read_text};
use serde::Serialize;

pub use language::Language;
use writer::Writer;

use crate::workspace::editor::{Editor, malformed};
use crate::workspace::lookup;
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result, Warning};

pub struct Request<'a> {
    pub spec: &'a str,
    pub language: Option<Language>,
    pub package: Option<&'a str>,
    pub out: Option<&'a Path>,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Stubbed {
    pub slug: Slug,
    pub spec: RepoPath,
    /// This and `path` are `None` if no criterion needs a stub.
    pub language: Option<Language>,
    pub path: Option<RepoPath>,
    pub stubs: Vec<Stub>,
    /// The criteria that cite something already, or are waived.
    pub skipped: Vec<CriterionId>,
    /// What is added to the end of the test file.
    pub code: String,
    /// The file that was edited so that cargo builds the tests.
    pub registered_in: Option<RepoPath>,
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct Stub {
    pub name: String,
    pub criteria: Vec<CriterionId>,
}

/// What is known about where the work happens.
struct Survey<'a> {
    editor: &'a Editor,
    /// Every file that git does not ignore.
    files: Vec<RepoPath>,
    /// What the spec expects to be touched, then what it cites.
    named: Vec<RepoPath>,
    /// Where the command was run.
    folder: RepoPath,
    out: Option<RepoPath>,
    package: Option<&'a str>,
    /// The spec's slug as an identifier's words.
    stem: String,
}

/// The file that takes the stubs.
#[derive(Default)]
struct Target {
    path: RepoPath,
    /// Another file and its new text, without which the runner would not see this one.
    registration: Option<(RepoPath, Text)>,
    warnings: Vec<Warning>,
}

pub fn stubs(project: &Project, request: &Request<'_>) -> Result<Stubbed> {
    let editor = project.editor()?;
    let spec = lookup::open_spec(&editor.layout, &editor.disk, request.spec)?;
    if spec.is_malformed() {
        return Err(malformed(&spec));
    }
    let (open, skipped): (Vec<&Criterion>, Vec<_>) =
        spec.parsed.criteria.iter().partition(|row| needs_stub(row));
    if let Some(row) = open.iter().find(|row| spec.parsed.scenarios_of(row.id).next().is_none()) {
        let help = format!("add `Scenario: {} …` with a `Then` step", row.id);
        let error = Error::refused(format!("{} has no scenario to make a test of", row.id), help);
        return Err(error.at(spec.place(&row.id_span)));
    }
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

    let survey = Survey::new(project, &editor, &spec, request)?;
    let language = Language::choose(request.language, &survey)?;
    let mut target = match language {
        Language::Rust => cargo::target(&survey)?,
        Language::Pytest | Language::Vitest => scripts::target(language, &survey)?,
    };
    let file = &target.path;
    if project.repo.ignores(file.as_str()).unwrap_or(false) {
        let message = format!("git ignores {file}, so the gate will not see its tests");
        target.warnings.push(Warning::new(message, "change .gitignore, or move the tests"));
    }
    let old = survey.read(file)?.unwrap_or_default();
    let writer =
        Writer { templates: Templates::new(project, &editor.disk), language, file, old: &old };
    (result.stubs, result.code) = writer.compose(&spec, &open)?;
    let new = appended(&old, &result.code);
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
        if let Some((path, text)) = &target.registration {
            editor.write(path, text.as_str())?;
        }
        editor.save(&spec, edited, |new| {
            let cites = |id| new.criterion(id).is_some_and(|now| now.evidence == cited(id));
            open.iter().all(|row| cites(row.id))
        })?;
    }
    Ok(Stubbed {
        language: Some(language),
        path: Some(target.path),
        registered_in: target.registration.map(|(path, _)| path),
        warnings: target.warnings,
        ..result
    })
}

fn needs_stub(row: &Criterion) -> bool {
    row.evidence.is_empty()
        && !matches!(row.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred))
}

/// `old` and then `more`, which starts on a line of its own and takes the file's line ends.
fn appended(old: &Text, more: &str) -> Text {
    let text = old.as_str();
    let is_open = !text.is_empty() && !text.ends_with('\n') && !more.is_empty();
    old.spliced(vec![Splice::insert(text.len(), [if is_open { "\n" } else { "" }, more].concat())])
}

impl<'a> Survey<'a> {
    fn new(
        project: &Project,
        editor: &'a Editor,
        spec: &Document<Spec>,
        request: &Request<'a>,
    ) -> Result<Self> {
        let cited = spec.parsed.criteria.iter().flat_map(|row| &row.evidence);
        let named = spec.parsed.files.iter().chain(cited.filter_map(Evidence::path));
        let mut files = editor.disk.list(&RepoPath::default())?;
        files.retain(|path| !path.parts().any(|part| matches!(part, "node_modules" | ".venv")));
        Ok(Self {
            editor,
            files,
            named: named.cloned().collect(),
            folder: project.path_of(".").unwrap_or_default(),
            out: request.out.map(|typed| new_file(project, typed)).transpose()?,
            package: request.package,
            stem: words::snake(spec.path.stem()).unwrap_or_else(|| "spec".into()),
        })
    }

    fn read(&self, path: &RepoPath) -> Result<Option<Text>> {
        read_text(&self.editor.disk, path)?.transpose().map_err(|fault| {
            Error::cannot(fault.problem.message, fault.problem.help).at(Place::file(path))
        })
    }

    fn has(&self, path: &RepoPath) -> bool {
        self.files.binary_search(path).is_ok()
    }
}

/// A typed path that need not exist yet.
fn new_file(project: &Project, typed: &Path) -> Result<RepoPath> {
    let resolved = typed.ancestors().skip(1).find_map(|folder| {
        let rest = typed.strip_prefix(folder).ok()?;
        let stays = rest.components().all(|part| matches!(part, Component::Normal(_)));
        project.path_of(folder).filter(|_| stays)?.resolve(rest.to_str()?)
    });
    resolved.ok_or_else(|| {
        let message = format!("{} is not a file inside the repository", typed.display());
        Error::cannot(message, "give `--out` a path in the work tree")
    })
}
