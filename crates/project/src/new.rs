//! `new`: the documents of one feature.

use accord_formats::expectations::{BLANK_CRITERION, BLANK_WISH, Expectations};
use accord_formats::markdown::PLACEHOLDER;
use accord_formats::prd::{Asked, Prd};
use accord_formats::task::{Description, Level, TaskFile};
use accord_formats::{
    CriterionId, ProblemKind, RepoPath, Slug, TaskId, WishId, one_line, shortened, wording,
};
use accord_gate::{Document, Format, Prose, Snapshot, TaskRef};
use serde::Serialize;
use serde_json::json;

use crate::expect::{NewWish, WishWriter};
use crate::policy::Protection;
use crate::project::Editor;
use crate::templates::Templates;
use crate::{Error, Project, Result, gate, generate, init, task_id};

pub struct Feature {
    pub title: String,
    pub task: Option<TaskId>,
    pub level: Level,
    pub brief: Option<String>,
    pub wishes: Vec<String>,
    pub criteria: Vec<String>,
}

#[derive(Serialize)]
pub struct Scaffold {
    pub task: TaskId,
    pub slug: Slug,
    pub level: Level,
    pub files: Vec<RepoPath>,
    pub prd: Option<RepoPath>,
    pub spec: Option<RepoPath>,
    pub wishes: Vec<WishId>,
    /// The files that a person must still fill in.
    pub placeholders: Vec<RepoPath>,
    /// The branch to move to, if this one is protected.
    #[serde(skip)]
    pub branch: Option<String>,
    /// What the gate is going to ask for.
    #[serde(skip)]
    pub gate: accord_formats::config::Gate,
    /// Each with its help.
    #[serde(skip)]
    pub warnings: Vec<(String, String)>,
}

pub fn scaffold(project: &Project, feature: &Feature) -> Result<Scaffold> {
    let editor = project.editor()?;
    let (templates, paths) = (Templates::new(project, &editor), &editor.settings.paths);
    let now = jiff::ZonedDateTime::now();
    let title = one_line(&feature.title);
    let id = feature.task.clone().map_or_else(|| task_id::pick(project, &editor), Ok)?;
    let slug = Slug::from_title(&title)
        .unwrap_or_else(|| Slug::from_file_stem(&id.as_str().to_lowercase()));
    let has_spec = feature.level >= Level::L3;
    refuse_taken(&editor, &id, has_spec.then_some(&slug))?;
    let prd = has_spec.then(|| paths.plans.join(&format!("{slug}-{}.md", now.date())));
    let spec = has_spec.then(|| paths.specs.join(&format!("{slug}.md")));
    let base_sha = if has_spec { gate::base_of_work(project, &editor.settings)? } else { None };

    let (wishes, criteria) = wishes_and_criteria(feature);
    let task = NewTask {
        id: &id,
        title: &title,
        slug: &slug,
        level: feature.level,
        brief: feature.brief.as_deref().unwrap_or(&feature.title),
        prd: prd.as_ref(),
        spec: spec.as_ref(),
        base: base_sha,
        wishes: &wishes,
        criteria: &criteria,
        reason: "written down from the request",
    };
    let mut drafts = Drafts::new(&templates);
    let wish_ids = drafts.add_task(project, &editor, &task, &now)?;
    if let Some((prd, spec)) = prd.as_ref().zip(spec.as_ref()) {
        let mut prd = drafts.add::<Prd>("prd.md", prd)?;
        // They are taken as typed, whatever a project's PRD template makes of them.
        let typed = criteria.iter().filter(|(_, text)| !text.starts_with(PLACEHOLDER));
        prd.parsed.outline.criteria =
            typed.map(|(_, text)| Asked { text: text.clone(), ..Asked::default() }).collect();
        let spec = generate::draft(&templates, &prd, spec, drafts.values.clone())?;
        drafts.keep(&spec);
    }
    let mut warnings = init::ignored_folders(project, &editor.settings)?;
    warnings.extend(templates.unused_overrides()?);
    if !has_spec {
        warnings.extend(unguarded(&id, &wishes, &criteria));
    }
    if has_spec && base_sha.is_none() {
        let message = "the spec has no base_sha, because no protected branch has a commit in common with this one";
        warnings.push((
            message.into(),
            "the gate does not need it; add it to the frontmatter once there is one".into(),
        ));
    }
    let branch = branch_to_start(project, &editor, &id, has_spec.then_some(&slug))?;
    editor.create(&drafts.files)?;
    Ok(Scaffold {
        task: id,
        slug,
        level: feature.level,
        files: drafts.files.into_iter().map(|(path, _)| path).collect(),
        prd,
        spec,
        wishes: wish_ids,
        placeholders: drafts.unfilled,
        branch,
        gate: editor.settings.gate.clone(),
        warnings,
    })
}

/// What a task's files are made from.
#[derive(Clone, Copy)]
pub(crate) struct NewTask<'a> {
    pub(crate) id: &'a TaskId,
    pub(crate) title: &'a str,
    pub(crate) slug: &'a Slug,
    pub(crate) level: Level,
    pub(crate) brief: &'a str,
    pub(crate) prd: Option<&'a RepoPath>,
    pub(crate) spec: Option<&'a RepoPath>,
    pub(crate) base: Option<crate::Oid>,
    pub(crate) wishes: &'a [NewWish],
    pub(crate) criteria: &'a [(CriterionId, String)],
    /// For the first line of each wish's history.
    pub(crate) reason: &'a str,
}

/// The documents, each read back as the gate will read it before any is written.
pub(crate) struct Drafts<'a> {
    templates: &'a Templates<'a>,
    values: serde_json::Value,
    pub(crate) files: Vec<(RepoPath, String)>,
    unfilled: Vec<RepoPath>,
}

impl<'a> Drafts<'a> {
    pub(crate) fn new(templates: &'a Templates<'a>) -> Self {
        Self { templates, values: json!({}), files: Vec::new(), unfilled: Vec::new() }
    }

    /// Adds the request, the description and the wishes, whose IDs it returns.
    pub(crate) fn add_task(
        &mut self,
        project: &Project,
        editor: &Editor,
        task: &NewTask<'_>,
        now: &jiff::ZonedDateTime,
    ) -> Result<Vec<WishId>> {
        let NewTask { id, title, slug, level, brief, prd, spec, base, wishes, criteria, reason } =
            *task;
        let task = TaskRef { name: id.to_string(), folder: editor.settings.paths.tasks.clone() };
        let writer = WishWriter {
            templates: self.templates,
            labels: editor.settings.tasks.labels,
            now,
            stage: "/dr-init",
            reason,
        };
        let (wish_ids, items): (Vec<WishId>, Vec<String>) =
            writer.render(wishes, &Expectations::default())?.into_iter().unzip();
        self.values = json!({
            "task": id,
            "title": title,
            "short_title": shortened(title, 80),
            "slug": slug,
            "level": level,
            "date": now.date(),
            "operator": project.user()?,
            "project": project.top()?.file_name().unwrap_or_default().to_string_lossy(),
            "brief": brief,
            // As code, a request's mention of the placeholder is not taken for one.
            "overview": one_line(brief).replace(PLACEHOLDER, &format!("`{PLACEHOLDER}`")),
            "request": task.file(TaskFile::Request),
            "prd": prd,
            "spec": spec,
            "base_sha": base.map(|commit| commit.to_string()),
            "labels": editor.settings.tasks.labels.set(),
            "wishes": items,
            "criteria": criteria.iter().map(|(id, text)| json!({ "id": id, "text": text, "is_placeholder": text.starts_with(PLACEHOLDER) })).collect::<Vec<_>>(),
        });
        self.add::<Prose>("init-task.md", &task.file(TaskFile::Request))?;
        self.add::<Description>("task-description.md", &task.file(TaskFile::Description))?;
        if !wishes.is_empty() {
            self.add::<Expectations>("expectations.md", &task.file(TaskFile::Expectations))?;
        }
        Ok(wish_ids)
    }

    fn add<T: Format>(&mut self, template: &str, path: &RepoPath) -> Result<Document<T>> {
        let (path, content) = self.templates.document::<T>(template, path, &self.values)?;
        let document = Document::new(&path, content.into());
        self.keep(&document);
        Ok(document)
    }

    pub(crate) fn keep<T: Format>(&mut self, document: &Document<T>) {
        let mut problems = document.parsed.problems().iter();
        if problems.any(|problem| problem.kind == ProblemKind::Placeholder) {
            self.unfilled.push(document.path.clone());
        }
        self.files.push((document.path.clone(), document.text.as_str().to_owned()));
    }
}

/// Without a spec, the gate holds the work to a criterion only through a wish.
fn unguarded(
    task: &TaskId,
    wishes: &[NewWish],
    criteria: &[(CriterionId, String)],
) -> Vec<(String, String)> {
    let has_wish = |text| wishes.iter().any(|wish| wish.verify.as_ref() == Some(text));
    let warning = |(_, text): &(CriterionId, String)| {
        (
            format!("the gate will not check \"{text}\", because below L3 there is no spec"),
            format!("make it a wish: accord expect add {task} TEXT"),
        )
    };
    criteria.iter().filter(|(_, text)| !has_wish(text)).map(warning).collect()
}

/// On a protected branch, a free name for the branch that the work belongs on.
fn branch_to_start(
    project: &Project,
    editor: &Editor,
    task: &TaskId,
    slug: Option<&Slug>,
) -> Result<Option<String>> {
    let (repo, settings) = (&project.repo, &editor.settings);
    let protection = Protection::find(repo, Some(settings))?;
    if !repo.current_branch()?.is_some_and(|branch| protection.covers(&branch)) {
        return Ok(None);
    }
    let branches = repo.branches()?;
    let is_free = |name: &&str| {
        !protection.covers(name)
            && branches.iter().all(|branch| branch.name.split('/').next() != Some(name))
    };
    Ok(Some(slug.map(Slug::as_str).filter(is_free).unwrap_or(task.as_str()).to_owned()))
}

pub(crate) fn refuse_taken(editor: &Editor, id: &TaskId, slug: Option<&Slug>) -> Result<()> {
    if let Some(task) = editor.layout.find_task(&editor.disk, id)? {
        let message =
            format!("the task {id} already exists in {}, and accord never overwrites", task.folder);
        return Err(Error::refused(message, "leave out `--task` to get a free ID"));
    }
    slug.map_or(Ok(()), |slug| refuse_taken_slug(editor, slug))
}

pub(crate) fn refuse_taken_slug(editor: &Editor, slug: &Slug) -> Result<()> {
    let specs = editor.disk.list(&editor.settings.paths.specs)?;
    match specs
        .iter()
        .find(|path| path.is_markdown() && path.stem().eq_ignore_ascii_case(slug.as_str()))
    {
        Some(path) => Err(Error::refused(
            format!("{path} already exists, and accord never overwrites"),
            "choose another title, or edit that spec",
        )),
        None => Ok(()),
    }
}

/// Either list stands in for the other if only one was given; with neither, a person must write them.
fn wishes_and_criteria(feature: &Feature) -> (Vec<NewWish>, Vec<(CriterionId, String)>) {
    let has_spec = feature.level >= Level::L3;
    let lines = |texts: &[String]| texts.iter().map(|text| one_line(text)).collect::<Vec<_>>();
    let (mut wishes, mut criteria) = (lines(&feature.wishes), lines(&feature.criteria));
    if criteria.is_empty() && has_spec {
        criteria.clone_from(&wishes);
    }
    if wishes.is_empty() && feature.level >= Level::L2 {
        wishes.clone_from(&criteria);
    }
    let mut seen = std::collections::HashSet::new();
    criteria.retain(|text| seen.insert(wording(text)));
    let is_pair = wishes.len() == 1 && criteria.len() == 1;
    let mut criteria: Vec<(CriterionId, String)> = (1..).map(CriterionId).zip(criteria).collect();
    let wish = |text: String| {
        let linked = criteria.iter().find(|(_, criterion)| is_pair || *criterion == text);
        NewWish {
            verify: linked.map(|(_, criterion)| criterion.clone()),
            links: linked.filter(|_| has_spec).map(|(id, _)| *id).into_iter().collect(),
            ..NewWish::new(text)
        }
    };
    let mut wishes: Vec<NewWish> = wishes.into_iter().map(wish).collect();
    if wishes.is_empty() && feature.level >= Level::L2 {
        wishes.push(NewWish {
            id: "first-wish".parse().ok(),
            verify: Some(BLANK_CRITERION.into()),
            ..NewWish::new(BLANK_WISH.into())
        });
    }
    if criteria.is_empty() && has_spec {
        criteria.push((CriterionId(1), format!("{PLACEHOLDER}: one thing that a test can show")));
    }
    (wishes, criteria)
}
