//! `spec generate`: creates or updates a spec from its PRD.

use accord_formats::prd::{Basis, ImportedWords, Outline, Prd, Untestable};
use accord_formats::spec::generate::{self, Draft};
use accord_formats::spec::{CriterionMatch, CriterionStatus, Spec};
use accord_formats::{CriterionId, Problem, RepoPath, Slug, TaskId, Text, leading_date, one_line};
use accord_gate::{Code, Document, FileKind, Finding, Snapshot};
use accord_git::{Files, Oid};
use serde::Serialize;
use serde_json::{Value, json};

use crate::judge::gate;
use crate::workspace::editor::{Editor, malformed};
use crate::workspace::lookup;
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result};

/// What `spec generate` did, or would do.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Generated {
    /// The spec's slug.
    pub slug: Slug,
    /// The PRD's file.
    pub prd: RepoPath,
    /// The spec's file.
    pub spec: RepoPath,
    /// The task that the spec names.
    pub task: Option<TaskId>,
    /// Whether the spec is new.
    pub created: bool,
    /// How many criteria the PRD gives.
    pub criteria: usize,
    /// The part of the PRD that they were taken from.
    pub basis: Option<Basis>,
    /// What happened to the spec's criteria.
    #[serde(flatten)]
    pub changes: Changes,
    /// The lines of the PRD that look like requirements and are in no criterion.
    pub left_out: Vec<LeftOut>,
    /// The criteria that probably no test could show.
    pub untestable: Vec<UntestableCriterion>,
    /// The edit as a unified diff. Empty if the spec was up to date.
    pub diff: String,
}

/// What generating a spec again did to its criteria.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Changes {
    /// The new ones.
    pub added: Vec<CriterionId>,
    /// The reworded ones, whose status and evidence are cleared.
    pub reset: Vec<CriterionId>,
    /// The ones that the PRD no longer has.
    pub removed: Vec<CriterionId>,
}

/// A line that looks like a requirement, and is in no criterion.
#[derive(Clone, Serialize, schemars::JsonSchema)]
pub struct LeftOut {
    /// The file.
    pub path: String,
    /// The line's number, from 1.
    pub line: usize,
    /// The line.
    pub text: String,
}

/// A criterion that probably no test could show.
#[derive(Clone, Serialize, schemars::JsonSchema)]
pub struct UntestableCriterion {
    /// Its ID.
    pub id: CriterionId,
    /// Its text.
    pub requirement: String,
    /// Why not.
    pub kind: Untestable,
    /// What to do about it.
    pub help: &'static str,
}

impl UntestableCriterion {
    /// Those among the criteria of `spec` that are open and cite nothing yet.
    pub fn all(spec: &Spec) -> Vec<Self> {
        let open = spec.criteria.iter().filter(|row| {
            row.evidence.is_empty() && row.status == Some(CriterionStatus::NotImplemented)
        });
        open.filter_map(|row| {
            let kind = Untestable::of(&row.requirement)?;
            Some(Self {
                id: row.id,
                requirement: row.requirement.clone(),
                kind,
                help: Self::help(kind),
            })
        })
        .collect()
    }

    fn help(kind: Untestable) -> &'static str {
        match kind {
            Untestable::Command => {
                "add the command to accord.toml as `[checks.NAME]`, and cite `check:NAME`"
            }
            Untestable::Manual => {
                "reword it for a test, or have a person look and run `accord spec accept`"
            }
            Untestable::Document => {
                "cite the file, and have a person read it and run `accord spec accept`"
            }
            Untestable::Tests => "say what those tests must show about the product",
            Untestable::Vague => "reword it with an input and the result that is expected",
        }
    }
}

impl LeftOut {
    pub(crate) fn all(taken: &ImportedWords, path: &str, text: &Text) -> Vec<Self> {
        let found = taken.missed_in(text).into_iter();
        found.map(|it| Self { path: path.to_owned(), line: it.line, text: it.text }).collect()
    }
}

/// Generates the spec that `name` means: a spec, a task, or the path or slug of a PRD. With
/// `dry_run` nothing is written.
pub fn generate(project: &Project, name: &str, dry_run: bool) -> Result<Generated> {
    let editor = project.editor()?;
    let (prd, path) = find(project, &editor, name)?;
    let prd = Document::<Prd>::read(&editor.disk, &prd)?.ok_or_else(|| {
        Error::not_found(
            format!("the PRD {prd} is missing"),
            format!("restore it, or correct `prd:` in {path}"),
        )
    })?;
    if prd.is_malformed() {
        return Err(malformed(&prd));
    }
    let base = gate::base_of_work(project, &editor.settings)?;
    let old = Document::<Spec>::read(&editor.disk, &path)?;
    let new = match &old {
        Some(old) => update(old, &prd, highest_id(project, &path, base)?)?,
        None => draft(
            &Templates::new(project, &editor.disk),
            &prd,
            &path,
            values_from_prd(&prd, &path, base),
        )?,
    };
    let has_changed = old.as_ref().is_none_or(|old| old.text.as_str() != new.text.as_str());
    if !dry_run {
        if has_changed {
            editor.write(&path, new.text.as_str())?;
        }
        super::progress::follow(&editor, &path, has_changed)?;
    }
    Ok(Generated::of(prd, old.as_ref(), &new))
}

impl Changes {
    pub(crate) fn between(old: Option<&Spec>, new: &Spec) -> Self {
        let mut added = Vec::new();
        let mut reset = Vec::new();
        for row in &new.criteria {
            match old.and_then(|old| old.criterion(row.id)) {
                None => added.push(row.id),
                Some(was) if (&was.requirement, was.status) == (&row.requirement, row.status) => {}
                Some(_) => reset.push(row.id),
            }
        }
        let old_ids = old.iter().flat_map(|old| &old.criteria).map(|row| row.id);
        Self { added, reset, removed: old_ids.filter(|id| new.criterion(*id).is_none()).collect() }
    }
}

impl Generated {
    fn of(prd: Document<Prd>, old: Option<&Document<Spec>>, new: &Document<Spec>) -> Self {
        let before = old.map_or("", |old| old.text.as_str());
        let path = new.path.as_str();
        let diff = similar::TextDiff::from_lines(before, new.text.as_str());
        Self {
            slug: new.slug(),
            spec: new.path.clone(),
            task: new.parsed.task.clone(),
            created: old.is_none(),
            criteria: prd.parsed.outline.criteria.len(),
            basis: prd.parsed.outline.basis,
            untestable: UntestableCriterion::all(&new.parsed),
            left_out: LeftOut::all(
                &ImportedWords::of(&prd.parsed.outline),
                prd.path.as_str(),
                &prd.text,
            ),
            prd: prd.path,
            changes: Changes::between(old.map(|old| &old.parsed), &new.parsed),
            diff: diff.unified_diff().context_radius(1).header(path, path).to_string(),
        }
    }
}

/// The spec template's variables for a spec that has no task or PRD.
pub(crate) fn template_values(title: &str, path: &RepoPath, base: Option<Oid>) -> Value {
    json!({
        "title": one_line(title),
        "slug": path.stem(),
        "task": null,
        "prd": null,
        "brief": null,
        "spec": path,
        "date": jiff::ZonedDateTime::now().date(),
        "base_sha": base.map(|commit| commit.to_string()),
    })
}

/// The same, for a spec that is made from `prd` alone.
pub(crate) fn values_from_prd(prd: &Document<Prd>, path: &RepoPath, base: Option<Oid>) -> Value {
    let mut values =
        template_values(prd.parsed.title.as_deref().unwrap_or(path.stem()), path, base);
    values["task"] = json!(prd.parsed.task);
    values["prd"] = json!(prd.path);
    values
}

/// Renders a new spec for `path`. `outline` is added to `values`.
pub(crate) fn render(
    templates: &Templates<'_>,
    outline: &Outline,
    path: &RepoPath,
    mut values: Value,
) -> Result<Document<Spec>> {
    if let (Value::Object(values), Value::Object(outline)) =
        (&mut values, json!(Draft::of(outline)))
    {
        values.extend(outline);
    }
    templates.document("spec.md", path, &values)
}

/// As [`render`], for a spec that remembers what it took from `prd`.
pub(crate) fn draft(
    templates: &Templates<'_>,
    prd: &Document<Prd>,
    path: &RepoPath,
    values: Value,
) -> Result<Document<Spec>> {
    let rendered = render(templates, &prd.parsed.outline, path, values)?;
    // A spec that a person must fill in takes nothing from its PRD, so it cannot go stale.
    if prd.parsed.outline.criteria.is_empty() {
        Ok(rendered)
    } else {
        update(&rendered, prd, CriterionId(0))
    }
}

/// `old`, updated to match `prd`. New criteria are numbered after `used`.
pub(crate) fn update(
    old: &Document<Spec>,
    prd: &Document<Prd>,
    used: CriterionId,
) -> Result<Document<Spec>> {
    rewritten(old, prd, generate::regenerate(&old.text, &old.parsed, &prd.parsed, used))
}

/// As [`update`], but a row that a person removed stays out.
pub(crate) fn refresh(
    old: &Document<Spec>,
    prd: &Document<Prd>,
    used: CriterionId,
) -> Result<Document<Spec>> {
    rewritten(old, prd, generate::refresh(&old.text, &old.parsed, &prd.parsed, used))
}

/// `text` as the new version of `old`, if it reads back as `prd` asks.
fn rewritten(
    old: &Document<Spec>,
    prd: &Document<Prd>,
    text: Result<Text, Problem>,
) -> Result<Document<Spec>> {
    if old.is_malformed() {
        return Err(malformed(old));
    }
    let outline = &prd.parsed.outline;
    if outline.criteria.is_empty()
        && !old
            .parsed
            .compare(outline)
            .iter()
            .any(|pair| !matches!(pair, CriterionMatch::Withdrawn(_)))
    {
        return Err(Error::refused(
            format!(
                "{} has nothing to derive criteria from, so {} was left as it is",
                prd.path, old.path
            ),
            "list them in the PRD under `## Acceptance criteria`",
        ));
    }
    let refusal = |causes| {
        let message =
            format!("{} would not read back as its PRD asks, so it was left as it is", old.path);
        Error::refused(message, "edit the spec by hand, or remove it and generate it anew")
            .with_findings(causes)
    };
    let text = text.map_err(|problem| {
        refusal(vec![Finding::from_problem(&old.path, &old.text, &problem, Code::MalformedSpec)])
    })?;
    let new = Document::<Spec>::new(&old.path, text);
    if new.is_malformed() || !new.parsed.outdated_by(outline).is_empty() {
        return Err(refusal(new.findings()));
    }
    Ok(new)
}

/// The highest criterion ID that the spec has at `HEAD` or `base`. A new criterion must not reuse
/// the ID of one that was removed since.
pub(crate) fn highest_id(
    project: &Project,
    path: &RepoPath,
    base: Option<Oid>,
) -> Result<CriterionId> {
    let head = project.repo.head_commit()?;
    let mut highest = CriterionId(0);
    for commit in head.into_iter().chain(base) {
        let version = Document::<Spec>::read(&Files::of_commit(&project.repo, commit)?, path)?;
        highest = version
            .iter()
            .flat_map(|version| &version.parsed.criteria)
            .map(|row| row.id)
            .fold(highest, Ord::max);
    }
    Ok(highest)
}

/// The PRD and the spec that `name` means.
fn find(project: &Project, editor: &Editor, name: &str) -> Result<(RepoPath, RepoPath)> {
    let index = editor.disk.spec_index(&editor.layout)?;
    let mut plans = editor.disk.list(&editor.settings.paths.plans)?;
    plans.retain(|path| editor.layout.kind_of(path) == FileKind::Plan);
    let typed =
        project.path_of(name).filter(|path| !editor.layout.is_spec(path) && path.is_markdown());
    let prd = match (typed, lookup::find_spec(&editor.layout, &editor.disk, name)) {
        (Some(path), _) if editor.disk.has(&path)? => path,
        (_, Ok(path)) => {
            let prd = index.into_iter().find(|spec| spec.path == path).and_then(|spec| spec.prd);
            let prd = prd.ok_or_else(|| {
                Error::refused(format!("{path} names no PRD"), "add `prd: PATH` to its frontmatter")
            })?;
            return Ok((prd, path));
        }
        _ => {
            let is_named = |path: &RepoPath| {
                [path.stem(), undated(path.stem())]
                    .iter()
                    .any(|stem| stem.eq_ignore_ascii_case(name))
            };
            plans.into_iter().rfind(is_named).ok_or_else(|| {
                Error::not_found(
                    format!("there is no spec or PRD `{name}`"),
                    "give a spec's slug or a PRD's path; `accord status --all` lists the specs",
                )
            })?
        }
    };
    if let Some(spec) = index.iter().find(|spec| spec.prd.as_ref() == Some(&prd)) {
        return Ok((prd, spec.path.clone()));
    }
    let slug =
        Slug::from_title(undated(prd.stem())).unwrap_or_else(|| Slug::from_file_stem("spec"));
    let path = editor.settings.paths.specs.join(&format!("{slug}.md"));
    if editor.disk.has(&path)? {
        return Err(Error::refused(
            format!("{path} exists, and is not the spec of {prd}"),
            format!("set `prd: {prd}` in it, or rename the PRD"),
        ));
    }
    Ok((prd, path))
}

/// `stem` without a date at its end: `lockout` for `lockout-2026-01-31`.
pub(super) fn undated(stem: &str) -> &str {
    let split =
        stem.len().checked_sub("-YYYY-MM-DD".len()).and_then(|at| stem.split_at_checked(at));
    split
        .filter(|(_, date)| date.strip_prefix('-').and_then(leading_date).is_some())
        .map_or(stem, |(name, _)| name)
}
