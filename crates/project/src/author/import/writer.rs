//! Writes the PRD, spec and task of a plan, or finds those of its earlier import.

use std::collections::{HashMap, HashSet};

use accord_formats::plan::folder::Location;
use accord_formats::plan::{ImportPaths, ImportRecord, Plan, Term, body_of};
use accord_formats::prd::{ImportedWords, Prd};
use accord_formats::spec::Spec;
use accord_formats::task::Level;
use accord_formats::{Digest, RepoPath, Slug, TaskId, Text, one_line, wording};
use accord_gate::{Document, Import, Snapshot, read_text};
use serde_json::json;

use super::report::{Imported, Outcome};
use super::request::{Request, Task};
use super::source::{LoadedPlan, Source};
use crate::author::expect::NewWish;
use crate::author::generate;
use crate::author::generate::{Changes, LeftOut, UntestableCriterion};
use crate::author::new::{Drafts, NewTask, refuse_taken};
use crate::judge::gate;
use crate::workspace::editor::Editor;
use crate::workspace::task_id;
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result};

const TEMPLATE: &str = "imported-prd.md";

/// Imports one plan after another, and keeps their names and task IDs apart.
pub(super) struct Writer<'a> {
    pub(super) project: &'a Project,
    pub(super) editor: &'a Editor,
    pub(super) request: &'a Request,
    templates: Templates<'a>,
    /// The PRDs that were there at the start.
    earlier: Vec<EarlierImport>,
    /// The stems of specs and PRDs in lower case, with those that a dry run would write.
    taken: HashSet<String>,
    last_task: Option<TaskId>,
}

/// A PRD that an earlier import wrote.
pub(super) struct EarlierImport {
    pub(super) path: RepoPath,
    pub(super) text: Text,
    pub(super) record: ImportRecord,
    pub(super) location: Option<Location>,
    pub(super) spec: Option<RepoPath>,
}

/// The old and the new place of a plan that was archived.
#[derive(Clone)]
struct Move {
    from: RepoPath,
    to: RepoPath,
}

impl Move {
    fn old_path(&self, path: &RepoPath) -> Option<RepoPath> {
        self.from.resolve(path.as_str().strip_prefix(self.to.as_str())?.trim_start_matches('/'))
    }

    fn new_path(&self, path: &RepoPath) -> Option<RepoPath> {
        Some(self.to.join(path.name_within(&self.from)?))
    }
}

/// A plan that is ready to be written.
pub(super) struct Input<'a> {
    sources: &'a [Source],
    pub(super) main: &'a Source,
    plan: Plan,
    title: String,
    body: String,
    pub(super) digest: Digest,
    /// For a plan that was archived, where it was imported from and where it is now.
    moved: Option<Move>,
    terms: Vec<Term>,
    left_out: Vec<LeftOut>,
}

impl Input<'_> {
    /// The record of this plan for the frontmatter of the PRD `written`.
    pub(super) fn record(&self, written: &Text) -> ImportRecord {
        let mut record = ImportRecord::new(written, self.digest.clone(), &self.terms);
        let name = |source: &Source| {
            let old = self.moved.as_ref().and_then(|moved| moved.old_path(source.path.as_ref()?));
            old.map_or_else(|| source.name.clone(), |path| path.to_string())
        };
        record.sources = self.sources.iter().map(name).collect();
        record.source_id = self.main.id();
        record
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        project: &'a Project,
        editor: &'a Editor,
        request: &'a Request,
    ) -> Result<Self> {
        let disk = &editor.disk;
        let paths = &editor.settings.paths;
        let prds = disk.list(&paths.plans)?;
        let specs = disk.list(&paths.specs)?;
        let taken = prds.iter().chain(&specs).map(|path| path.stem().to_lowercase()).collect();
        let mut earlier = Vec::new();
        let index = disk.spec_index(&editor.layout)?.into_iter().rev();
        let mut specs: HashMap<_, _> = index.filter_map(|it| Some((it.prd?, it.path))).collect();
        for path in prds.into_iter().filter(RepoPath::is_markdown) {
            if let Some(Ok(text)) = read_text(disk, &path)?
                && let Some(record) = ImportRecord::read(&text)
            {
                let location = record.location(&text);
                let spec = specs.remove(&path);
                earlier.push(EarlierImport { path, text, record, location, spec });
            }
        }
        let templates = Templates::new(project, &editor.disk);
        Ok(Self { project, editor, request, templates, earlier, taken, last_task: None })
    }

    /// Creates the plan's documents, or updates those of its earlier import.
    pub(super) fn import(&mut self, loaded: &LoadedPlan) -> Result<Imported> {
        let sources = &loaded.sources;
        let main =
            sources.first().ok_or_else(|| Error::invalid("there is no plan", "give its path"))?;
        if main.path.as_ref().is_some_and(|path| self.is_own(path)) {
            return Err(Error::refused(
                format!("{} is already in accord's folders", main.name),
                format!("to make a spec from a PRD: accord spec generate {}", main.name),
            ));
        }
        let outline = Prd::parse(&loaded.as_typed, &RepoPath::default()).outline;
        let taken = ImportedWords::of(&outline);
        let mut left_out = Vec::new();
        for source in sources.iter().chain(&loaded.others) {
            left_out.extend(match source.text() {
                Ok(text) => LeftOut::all(&taken, &source.name, &text),
                Err(error) => {
                    vec![LeftOut { path: source.name.clone(), line: 1, text: error.message }]
                }
            });
        }
        let terms = Term::all(&outline);
        let input = self.converted(sources, main, loaded.plan.clone(), None)?;
        let Some(earlier) = self.earlier_import(&input)? else {
            return self.create(&Input { terms, left_out, ..input });
        };
        let places = earlier.location.as_ref().zip(self.source_of(earlier, main)?);
        let moved = places
            .filter(|(from, to)| *from != to)
            .map(|(from, to)| Move { from: from.path().clone(), to: to.path().clone() });
        let input = self.converted(sources, main, loaded.plan.clone(), moved)?;
        self.refresh(&Input { terms, left_out, ..input }, earlier)
    }

    fn converted<'s>(
        &self,
        sources: &'s [Source],
        main: &'s Source,
        plan: Plan,
        moved: Option<Move>,
    ) -> Result<Input<'s>> {
        let top = self.project.top()?;
        let home = std::env::home_dir();
        // An archived plan is read as if it were still in its old place. Otherwise its relative links
        // would change, and reword the criteria that have them.
        let path = main.path.as_ref();
        let old_path = path.zip(moved.as_ref()).and_then(|(path, moved)| moved.old_path(path));
        let places = ImportPaths {
            top: top.to_str().unwrap_or_default().trim_end_matches('/'),
            home: home.as_deref().and_then(|home| home.to_str()),
            from: old_path.as_ref().or(path).map(RepoPath::parent),
            to: self.editor.settings.paths.plans.clone(),
            exists: &|path| {
                let now = moved.as_ref().and_then(|moved| moved.new_path(path));
                top.join(now.as_ref().unwrap_or(path).as_str()).exists()
            },
        };
        let digest = plan.digest();
        let plan = plan.without_local_paths(&places);
        let title = one_line(&plan.title.clone().unwrap_or_else(|| main.title()));
        let body = plan.markdown(&title, &places);
        let terms = Vec::new();
        let left_out = Vec::new();
        Ok(Input { sources, main, plan, title, body, digest, moved, terms, left_out })
    }

    /// The PRD that an import would make of another version of the plan.
    pub(super) fn render_version(&self, input: &Input<'_>, plan: Plan) -> Result<Text> {
        self.render(&self.converted(input.sources, input.main, plan, input.moved.clone())?, None)
    }

    /// Whether `path` is a spec or an imported PRD, and so no plan.
    fn is_own(&self, path: &RepoPath) -> bool {
        let is_imported =
            |prd: &EarlierImport| prd.path == *path && prd.record.source_digest.is_some();
        self.editor.layout.is_spec(path) || self.earlier.iter().any(is_imported)
    }

    /// The PRD that names this plan, or that of the same plan before it was moved.
    fn earlier_import(&self, input: &Input<'_>) -> Result<Option<&EarlierImport>> {
        let Input { main, .. } = input;
        for earlier @ EarlierImport { record, location, .. } in &self.earlier {
            let is_its = match location.as_ref().zip(main.path.as_ref()) {
                Some((location, path)) => {
                    location.may_contain(path) && self.source_of(earlier, main)?.is_some()
                }
                None => record.sources.contains(&main.name) && record.source_id == main.id(),
            };
            if is_its {
                return Ok(Some(earlier));
            }
        }
        let is_there = |name: &String| {
            RepoPath::parse(name)
                .is_some_and(|path| self.editor.disk.0.join(path.as_str()).exists())
        };
        let file_name = |name: &str| name.rsplit('/').next().map(str::to_owned);
        // Archiving a plan often goes with ticking its last to-do.
        let has_same_name = |path: &RepoPath, text: &Text, record: &ImportRecord| {
            record.source_id.is_none()
                && record.sources.first().is_some_and(|old| {
                    !old.starts_with('~') && file_name(old) == file_name(&input.main.name)
                })
                && Prd::parse(text, path).title.as_ref() == Some(&input.title)
        };
        let is_moved = |EarlierImport { path, text, record, .. }: &&EarlierImport| {
            !record.sources.iter().any(is_there)
                && (record.source_digest.as_ref() == Some(&input.digest)
                    || has_same_name(path, text, record))
        };
        Ok(self.earlier.iter().find(is_moved))
    }

    /// Where the gate finds the source of `prd`, if `main` is a part of that.
    pub(super) fn source_of(&self, prd: &EarlierImport, main: &Source) -> Result<Option<Location>> {
        let source =
            Import::from_prd(&prd.path, &prd.text).map(|it| it.source(&self.editor.disk, &[]));
        let has_main = |paths: &[RepoPath]| main.path.as_ref().is_some_and(|it| paths.contains(it));
        Ok(source.transpose()?.flatten().filter(|it| has_main(&it.paths)).map(|it| it.location))
    }

    fn create(&mut self, input: &Input<'_>) -> Result<Imported> {
        let project = self.project;
        let editor = self.editor;
        let now = jiff::ZonedDateTime::now();
        let (slug, stem) = self.free_names(input, now.date());
        let paths = &editor.settings.paths;
        let spec_path = paths.specs.join(&format!("{slug}.md"));
        let task = self.task()?;
        let fresh = self.render(input, task.as_ref())?;
        let text = body_of(&fresh).and_then(|body| input.record(&fresh).write(&fresh, &body));
        let prd = checked_prd(input, &paths.plans.join(&format!("{stem}.md")), text)?;
        let base = gate::base_of_work(project, &editor.settings)?;
        let values = generate::values_from_prd(&prd, &spec_path, base);
        let spec = generate::draft(&self.templates, &prd, &spec_path, values)?;
        let mut drafts = Drafts::new(&self.templates);
        drafts.keep(&prd);
        drafts.keep(&spec);
        if let Some(id) = &task {
            let task = NewTask {
                id,
                title: &input.title,
                slug: &slug,
                level: Level::L3,
                brief: input.plan.overview.as_deref().unwrap_or(&input.title),
                prd: Some(&prd.path),
                spec: Some(&spec.path),
                base,
                wishes: &wishes(input, &prd.parsed, &spec.parsed),
                criteria: &[],
                reason: "taken from the plan",
            };
            drafts.add_task(project, editor, &task, &now)?;
        }
        if !self.request.dry_run {
            editor.create(&drafts.files)?;
        }
        let files = drafts.files.into_iter().map(|(path, _)| path).collect();
        self.taken.extend([slug.to_string(), stem]);
        self.last_task = task;
        let untestable = UntestableCriterion::all(&spec.parsed);
        Ok(Imported {
            spec: Some(spec.path),
            files,
            untestable,
            ..summary(input, slug, prd, Outcome::Created)
        })
    }

    /// A slug for the spec and a file stem for the PRD that nothing else has.
    fn free_names(&self, input: &Input<'_>, date: jiff::civil::Date) -> (Slug, String) {
        let wanted = Slug::from_title(input.plan.slug.as_ref().unwrap_or(&input.title))
            .or_else(|| Slug::from_title(&input.main.title()));
        let wanted = wanted.as_ref().map_or("plan", Slug::as_str);
        let mut slug = wanted.to_owned();
        let mut copy = 1;
        while self.taken.contains(&slug) || self.taken.contains(&format!("{slug}-{date}")) {
            copy += 1;
            slug = format!("{wanted}-{copy}");
        }
        (Slug::from_file_stem(&slug), format!("{slug}-{date}"))
    }

    /// The ID for the next plan's task.
    fn task(&self) -> Result<Option<TaskId>> {
        match &self.request.task {
            Task::None => Ok(None),
            Task::Named(id) => refuse_taken(self.editor, id, None).map(|()| Some(id.clone())),
            Task::NextFree => {
                // Only the first needs a look at every branch: all later numbers are free too.
                let next = (self.last_task.as_ref()).and_then(|last| {
                    format!("{}-{:04}", last.prefix(), last.number() + 1).parse().ok()
                });
                next.map_or_else(|| task_id::pick(self.project, self.editor), Ok).map(Some)
            }
        }
    }

    /// The PRD as its template gives it, without the import's record.
    pub(super) fn render(&self, input: &Input<'_>, task: Option<&TaskId>) -> Result<Text> {
        let values = json!({
            "title": input.title,
            "date": jiff::ZonedDateTime::now().date(),
            "sources": input.sources.iter().map(|source| &source.name).collect::<Vec<_>>(),
            "task": task,
            "details": input.plan.details,
            "body": input.body.trim_end(),
        });
        Ok(self.templates.render(TEMPLATE, &values)?.into())
    }
}

/// `text` as a PRD, if it is well formed. It is `None` if the import's record could not be written
/// into it.
pub(super) fn checked_prd(
    input: &Input<'_>,
    path: &RepoPath,
    text: Option<Text>,
) -> Result<Document<Prd>> {
    let text =
        text.ok_or_else(|| Templates::unusable(TEMPLATE, "a frontmatter that is never closed"))?;
    let prd = Document::<Prd>::new(
        path,
        Text::decode(text.as_str().into()).map_err(|fault| {
            Error::refused(format!("{path}: {}", fault.problem.message), fault.problem.help)
        })?,
    );
    match prd.parsed.problems.iter().find(|problem| problem.is_fatal()) {
        Some(cause) => {
            Err(Error::refused(format!("{}: {}", input.main.name, cause.message), &cause.help))
        }
        None => Ok(prd),
    }
}

/// The result for a plan, without its spec and its list of files.
pub(super) fn summary(
    input: &Input<'_>,
    slug: Slug,
    prd: Document<Prd>,
    outcome: Outcome,
) -> Imported {
    Imported {
        source: input.main.name.clone(),
        slug,
        prd: Some(prd.path),
        spec: None,
        steps: prd.parsed.outline.steps.into_iter().map(|step| step.text).collect(),
        untestable: Vec::new(),
        tasks: input.plan.todos.len(),
        criteria: prd.parsed.outline.criteria.len(),
        basis: prd.parsed.outline.basis,
        task: prd.parsed.task,
        outcome,
        files: Vec::new(),
        changes: Changes::default(),
        left_out: input.left_out.clone(),
        drift: None,
    }
}

/// A wish for each goal and criterion. With neither, one for the plan as a whole.
fn wishes(input: &Input<'_>, prd: &Prd, spec: &Spec) -> Vec<NewWish> {
    let rows = spec.criteria.iter().filter(|_| !prd.outline.criteria.is_empty());
    let linked: Vec<NewWish> = rows
        .map(|row| NewWish { links: vec![row.id], ..NewWish::new(row.requirement.clone()) })
        .collect();
    let mut seen: HashSet<String> = linked.iter().map(|wish| wording(&wish.text)).collect();
    let goals = prd.outline.goals.iter().filter(|goal| seen.insert(wording(goal)));
    let mut wishes: Vec<NewWish> = goals.cloned().map(NewWish::new).chain(linked).collect();
    if wishes.is_empty() {
        wishes
            .push(NewWish::new(input.plan.overview.clone().unwrap_or_else(|| input.title.clone())));
    }
    wishes
}
