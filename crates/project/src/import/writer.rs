//! Writing the documents of one plan after another.

use std::collections::HashSet;

use accord_formats::plan::{Places, Plan, Receipt};
use accord_formats::prd::Prd;
use accord_formats::spec::Spec;
use accord_formats::task::Level;
use accord_formats::{Digest, RepoPath, Slug, TaskId, Text, one_line, wording};
use accord_gate::{Document, Snapshot, read_text};
use serde_json::json;

use super::source::Source;
use super::{Imported, Outcome, Request, Task};
use crate::expect::NewWish;
use crate::new::{Drafts, NewTask, refuse_taken};
use crate::project::Editor;
use crate::templates::Templates;
use crate::{Error, Project, Result, gate, generate, task_id};

const TEMPLATE: &str = "imported-prd.md";

pub(super) struct Writer<'a> {
    project: &'a Project,
    editor: &'a Editor,
    request: &'a Request,
    templates: Templates<'a>,
    /// The PRDs that were there at the start.
    earlier: Vec<(RepoPath, Text, Receipt)>,
    /// The stems of specs and PRDs in lower case, with those that a dry run would write.
    taken: HashSet<String>,
    last_task: Option<TaskId>,
}

/// A plan that is ready to be written.
struct Input<'a> {
    sources: &'a [Source],
    main: &'a Source,
    plan: Plan,
    title: String,
    body: String,
    digest: Digest,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        project: &'a Project,
        editor: &'a Editor,
        request: &'a Request,
    ) -> Result<Self> {
        let (disk, paths) = (&editor.disk, &editor.settings.paths);
        let (prds, specs) = (disk.list(&paths.plans)?, disk.list(&paths.specs)?);
        let taken = prds.iter().chain(&specs).map(|path| path.stem().to_lowercase()).collect();
        let mut earlier = Vec::new();
        for path in prds.into_iter().filter(RepoPath::is_markdown) {
            if let Some(Ok(text)) = read_text(disk, &path)? {
                earlier.extend(Receipt::read(&text).map(|receipt| (path, text, receipt)));
            }
        }
        let templates = Templates::new(project, &editor.disk);
        Ok(Self { project, editor, request, templates, earlier, taken, last_task: None })
    }

    pub(super) fn import(&mut self, sources: &[Source], plan: Plan) -> Result<Imported> {
        let main =
            sources.first().ok_or_else(|| Error::cannot("there is no plan", "give its path"))?;
        if main.path.as_ref().is_some_and(|path| self.is_own(path)) {
            return Err(Error::refused(
                format!("{} is already in accord's folders", main.name),
                format!("to make a spec from a PRD: accord spec generate {}", main.name),
            ));
        }
        let (top, home) = (self.project.top()?, std::env::home_dir());
        let places = Places {
            top: top.to_str().unwrap_or_default().trim_end_matches('/'),
            home: home.as_deref().and_then(|home| home.to_str()),
            from: main.path.as_ref().map(RepoPath::parent),
            to: self.editor.settings.paths.plans.clone(),
            exists: &|path| top.join(path.as_str()).exists(),
        };
        let digest = plan.digest();
        let plan = plan.without_local_paths(&places);
        let title = one_line(&plan.title.clone().unwrap_or_else(|| main.title()));
        let input =
            Input { body: plan.markdown(&title, &places), sources, main, plan, title, digest };
        match self.earlier_import(&input) {
            Some((path, text, receipt)) => {
                self.again(&input, Document::new(path, text.clone()), receipt)
            }
            None => self.create(&input),
        }
    }

    fn is_own(&self, path: &RepoPath) -> bool {
        let is_imported = |(prd, _, receipt): &(RepoPath, Text, Receipt)| {
            prd == path && receipt.source_digest.is_some()
        };
        self.editor.layout.is_spec(path) || self.earlier.iter().any(is_imported)
    }

    /// The PRD that names this plan, or that of the same plan before it was moved.
    fn earlier_import(&self, input: &Input<'_>) -> Option<&(RepoPath, Text, Receipt)> {
        let is_named = |receipt: &Receipt| {
            receipt.sources.contains(&input.main.name) && receipt.source_id == input.main.id()
        };
        let is_there = |name: &String| {
            RepoPath::parse(name)
                .is_some_and(|path| self.editor.disk.0.join(path.as_str()).exists())
        };
        let file_name = |name: &str| name.rsplit('/').next().map(str::to_owned);
        // Archiving a plan often goes with ticking its last to-do.
        let is_namesake = |path: &RepoPath, text: &Text, receipt: &Receipt| {
            receipt.source_id.is_none()
                && receipt.sources.first().is_some_and(|old| {
                    !old.starts_with('~') && file_name(old) == file_name(&input.main.name)
                })
                && Prd::parse(text, path).title.as_ref() == Some(&input.title)
        };
        let is_moved = |(path, text, receipt): &&(RepoPath, Text, Receipt)| {
            (receipt.source_digest.as_ref() == Some(&input.digest)
                || is_namesake(path, text, receipt))
                && !receipt.sources.iter().any(is_there)
        };
        let earlier = || self.earlier.iter();
        earlier().find(|(.., receipt)| is_named(receipt)).or_else(|| earlier().find(is_moved))
    }

    fn again(
        &self,
        input: &Input<'_>,
        mut prd: Document<Prd>,
        receipt: &Receipt,
    ) -> Result<Imported> {
        let index = self.editor.disk.spec_index(&self.editor.layout)?;
        let spec = index
            .into_iter()
            .find(|spec| spec.prd.as_ref() == Some(&prd.path))
            .map(|spec| spec.path);
        let slug = Slug::from_file_stem(spec.as_ref().unwrap_or(&prd.path).stem());
        let is_changed = receipt.source_digest.as_ref() != Some(&input.digest);
        if is_changed {
            if !receipt.is_unedited(&prd.text) {
                return Err(Error::refused(
                    format!(
                        "{} and its PRD {} have both changed, so nothing was written",
                        input.main.name, prd.path
                    ),
                    format!(
                        "carry the plan's changes into the PRD, set `source_digest: \"{}\"` in \
                         its frontmatter, then run: accord spec generate {slug}",
                        input.digest
                    ),
                ));
            }
            prd = self.prd(input, &prd.path, prd.parsed.task.as_ref(), Some(&prd.text))?;
            if !self.request.dry_run {
                self.editor.write(&prd.path, prd.text.as_str())?;
            }
        }
        let outcome = if is_changed { Outcome::Updated } else { Outcome::Unchanged };
        let files = is_changed.then(|| prd.path.clone()).into_iter().collect();
        Ok(Imported { spec, files, ..summary(input, slug, prd, outcome) })
    }

    fn create(&mut self, input: &Input<'_>) -> Result<Imported> {
        let (project, editor, now) = (self.project, self.editor, jiff::ZonedDateTime::now());
        let (slug, stem) = self.free_names(input, now.date());
        let paths = &editor.settings.paths;
        let spec_path = paths.specs.join(&format!("{slug}.md"));
        let task = self.task()?;
        let prd = self.prd(input, &paths.plans.join(&format!("{stem}.md")), task.as_ref(), None)?;
        let base = gate::base_of_work(project, &editor.settings)?;
        let values = generate::template_values(&prd, &spec_path, base);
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
        Ok(Imported { spec: Some(spec.path), files, ..summary(input, slug, prd, Outcome::Created) })
    }

    /// The spec's slug and the PRD's stem.
    fn free_names(&self, input: &Input<'_>, date: jiff::civil::Date) -> (Slug, String) {
        let wanted = Slug::from_title(input.plan.slug.as_ref().unwrap_or(&input.title))
            .or_else(|| Slug::from_title(&input.main.title()));
        let wanted = wanted.as_ref().map_or("plan", Slug::as_str);
        let (mut slug, mut copy) = (wanted.to_owned(), 1);
        while self.taken.contains(&slug) || self.taken.contains(&format!("{slug}-{date}")) {
            copy += 1;
            slug = format!("{wanted}-{copy}");
        }
        (Slug::from_file_stem(&slug), format!("{slug}-{date}"))
    }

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

    /// With `old`, its frontmatter is kept.
    fn prd(
        &self,
        input: &Input<'_>,
        path: &RepoPath,
        task: Option<&TaskId>,
        old: Option<&Text>,
    ) -> Result<Document<Prd>> {
        let values = json!({
            "title": input.title,
            "date": jiff::ZonedDateTime::now().date(),
            "sources": input.sources.iter().map(|source| &source.name).collect::<Vec<_>>(),
            "task": task,
            "details": input.plan.details,
            "body": input.body.trim_end(),
        });
        let new = Text::from(self.templates.render(TEMPLATE, &values)?);
        let text =
            Receipt::write(old.unwrap_or(&new), &new, &input.digest, input.main.id().as_ref())
                .ok_or_else(|| {
                    Templates::unusable(TEMPLATE, "a frontmatter that is never closed")
                })?;
        let prd = Document::<Prd>::new(path, text);
        if prd.is_malformed() {
            let cause = prd.parsed.problems.iter().find(|problem| problem.is_fatal());
            let (message, help) =
                cause.map(|cause| (&*cause.message, &*cause.help)).unwrap_or_default();
            return Err(Error::refused(format!("{}: {message}", input.main.name), help));
        }
        Ok(prd)
    }
}

fn summary(input: &Input<'_>, slug: Slug, prd: Document<Prd>, outcome: Outcome) -> Imported {
    Imported {
        source: input.main.name.clone(),
        slug,
        prd: prd.path,
        spec: None,
        tasks: input.plan.todos.len(),
        criteria: prd.parsed.outline.criteria.len(),
        basis: prd.parsed.outline.basis,
        task: prd.parsed.task,
        outcome,
        files: Vec::new(),
        drift: None,
    }
}

/// One for each goal and criterion; with neither, the plan as a whole.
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
