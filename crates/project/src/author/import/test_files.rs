//! Imports the tests that a code base has: each becomes a criterion that cites it.

use std::collections::HashSet;
use std::path::Path;

use accord_formats::prd::{Outline, Requirement};
use accord_formats::spec::{CriterionStatus, Evidence, Spec, edit};
use accord_formats::{CriterionId, RepoPath, Slug, Text, one_line};
use accord_gate::{Document, Snapshot};
use accord_source::{Definition, TestState, has_test_finder};

use super::find::plans_below;
use super::report::{Imported, Outcome};
use crate::author::evidence::{citation, means, tests_in};
use crate::author::generate::{self, Changes, LeftOut};
use crate::judge::gate;
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result};

/// The tests in one file, or below one folder.
pub(super) struct TestFiles {
    source: RepoPath,
    tests: Vec<(RepoPath, Definition)>,
}

impl TestFiles {
    /// `None` if `typed` is no source file, or is a folder that has plans or has no test.
    pub(super) fn at(project: &Project, editor: &Editor, typed: &Path) -> Result<Option<Self>> {
        let Some(source) = project.path_of(typed) else { return Ok(None) };
        let full = project.absolute_path(typed)?;
        let paths = if full.is_dir() { editor.disk.list(&source)? } else { vec![source.clone()] };
        let mut tests = Vec::new();
        for path in &paths {
            tests.extend(tests_in(&editor.disk, path)?.into_iter().map(|it| (path.clone(), it)));
        }
        let files = tests.chunk_by(|a, b| a.0 == b.0).count();
        let is_meant = if full.is_dir() {
            files > 0 && files >= plans_below(&full)?.len()
        } else {
            has_test_finder(&source)
        };
        Ok(is_meant.then_some(Self { source, tests }))
    }

    /// Writes a spec for the tests that no spec cites, or adds them to that of an earlier import.
    pub(super) fn import(
        &self,
        project: &Project,
        editor: &Editor,
        dry_run: bool,
    ) -> Result<Imported> {
        let Self { source, tests } = self;
        let specs = read_specs(editor)?;
        let cited = Vec::from_iter(
            specs.iter().flat_map(|it| &it.parsed.criteria).flat_map(|it| &it.evidence),
        );
        let (counted, left): (Vec<_>, Vec<_>) =
            tests.iter().partition(|(_, it)| it.state == TestState::Runs);
        if counted.is_empty() {
            let help =
                "name a file or folder with tests that run; skipped and hollow ones do not count";
            return Err(Error::refused(format!("{source} has no test to import"), help));
        }
        let parents = HashSet::<_>::from_iter(counted.iter().map(|(path, it)| (path, it.titles())));
        let is_new = |(path, test): &&&(RepoPath, Definition)| {
            !parents.contains(&(path, test.scope.names()))
                && !cited.iter().any(|it| means(it, path, test))
        };
        let mut new = Vec::from_iter(
            counted
                .iter()
                .filter(is_new)
                .map(|(path, it)| (citation(path, it), self.requirement(path, it))),
        );
        let mut seen = HashSet::new();
        new.retain(|(evidence, _)| seen.insert(evidence.clone()));
        let (evidence, requirements): (Vec<Evidence>, Vec<String>) = new.into_iter().unzip();

        let title = format!(
            "Tests in {}",
            if source.is_root() { "the repository" } else { source.as_str() }
        );
        let earlier = specs.iter().find(|spec| spec.parsed.title.as_ref() == Some(&title));
        let path = earlier.map_or_else(|| self.free_path(editor, &specs), |spec| spec.path.clone());
        let mut imported = Imported {
            source: source.to_string(),
            slug: Slug::from_file_stem(path.stem()),
            prd: None,
            spec: earlier.map(|it| it.path.clone()),
            tasks: 0,
            criteria: evidence.len(),
            steps: Vec::new(),
            untestable: Vec::new(),
            basis: None,
            task: None,
            outcome: Outcome::Unchanged,
            files: Vec::new(),
            changes: Changes::default(),
            left_out: left.into_iter().map(|(path, test)| left_out(path, test)).collect(),
            drift: None,
        };
        if evidence.is_empty() {
            return Ok(imported);
        }
        let base = gate::base_of_work(project, &editor.settings)?;
        let (ids, text) = match earlier {
            Some(old) => {
                let used = generate::highest_id(project, &path, base)?;
                let (ids, rows) = edit::add_rows(&old.text, &old.parsed, &requirements, used)
                    .ok_or_else(|| malformed(old))?;
                (ids, old.text.spliced(vec![rows]))
            }
            None => {
                let criteria = requirements
                    .into_iter()
                    .map(|text| Requirement { text, ..Requirement::default() });
                let outline = Outline { criteria: criteria.collect(), ..Outline::default() };
                let values = generate::template_values(&title, &path, base);
                let spec = generate::render(
                    &Templates::new(project, &editor.disk),
                    &outline,
                    &path,
                    values,
                )?;
                (spec.parsed.criteria.iter().map(|row| row.id).collect(), spec.text)
            }
        };
        let text = with_evidence(&Document::new(&path, text), &ids, &evidence);
        let cites_all = |spec: &Spec| {
            let mut rows = ids.iter().zip(&evidence);
            rows.all(|(id, item)| {
                spec.criterion(*id).is_some_and(|row| row.evidence == [item.clone()])
            })
        };
        let new = Document::<Spec>::new(&path, text);
        if new.is_malformed() || !cites_all(&new.parsed) {
            let message = format!("{path} would not read back as intended, so nothing was written");
            return Err(
                Error::refused(message, "import fewer files at once").with_findings(new.findings())
            );
        }
        if !dry_run {
            editor.write(&path, new.text.as_str())?;
        }
        imported.outcome = if earlier.is_some() { Outcome::Updated } else { Outcome::Created };
        imported.changes.added = if earlier.is_some() { ids } else { Vec::new() };
        Ok(Imported { spec: Some(path.clone()), files: vec![path], ..imported })
    }

    fn free_path(&self, editor: &Editor, specs: &[Document<Spec>]) -> RepoPath {
        let name = Slug::from_title(self.source.stem()).map_or("tests".into(), |it| it.to_string());
        let mut names =
            [name.clone()].into_iter().chain((2..).map(|copy| format!("{name}-{copy}")));
        let free =
            names.find(|name| specs.iter().all(|it| !it.path.stem().eq_ignore_ascii_case(name)));
        editor.settings.paths.specs.join(&format!("{}.md", free.unwrap_or_default()))
    }

    /// The test's name as a sentence, after its classes or suites, and its file if there are several.
    fn requirement(&self, path: &RepoPath, test: &Definition) -> String {
        let file = (*path != self.source).then(|| words(&path.stem().replace('.', "_")));
        let mut parts =
            Vec::from_iter(file.into_iter().chain(test.titles().into_iter().map(words)));
        parts.retain(|part| !part.is_empty());
        parts.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        let text =
            if parts.is_empty() { format!("`{}` passes", test.name) } else { parts.join(": ") };
        let mut letters = text.chars();
        let first = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase));
        format!("{first}{} @guard", letters.as_str())
    }
}

fn read_specs(editor: &Editor) -> Result<Vec<Document<Spec>>> {
    let index = editor.disk.spec_index(&editor.layout)?;
    let read = index.iter().filter_map(|it| Document::read(&editor.disk, &it.path).transpose());
    Ok(read.collect::<Result<_, _>>()?)
}

/// A title as it is, and an identifier as words without `test`.
fn words(name: &str) -> String {
    if name.contains(' ') {
        return one_line(name);
    }
    let spaced = heck::ToSnakeCase::to_snake_case(name);
    Vec::from_iter(spaced.split('_').filter(|word| !matches!(*word, "test" | "tests" | "spec")))
        .join(" ")
}

fn with_evidence(spec: &Document<Spec>, ids: &[CriterionId], evidence: &[Evidence]) -> Text {
    let rows =
        ids.iter().zip(evidence).filter_map(|(id, it)| Some((spec.parsed.criterion(*id)?, it)));
    let cells = rows.flat_map(|(row, item)| {
        let status = edit::set_status(&spec.text, row, CriterionStatus::Implemented);
        status.into_iter().chain(edit::set_evidence(&spec.text, row, std::slice::from_ref(item)))
    });
    spec.text.spliced(cells.collect())
}

fn left_out(path: &RepoPath, test: &Definition) -> LeftOut {
    let state = if test.state == TestState::Skipped { "skipped" } else { "hollow" };
    LeftOut { path: path.to_string(), line: 1, text: format!("{} is {state}", test.full_name()) }
}
