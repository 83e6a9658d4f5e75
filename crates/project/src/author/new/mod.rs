//! `new`: creates the documents of one feature.

mod drafts;

use accord_formats::config::ScaffoldKind;
use accord_formats::expectations::{BLANK_CRITERION, BLANK_WISH};
use accord_formats::markdown::PLACEHOLDER;
use accord_formats::prd::{Outline, Prd, Requirement};
use accord_formats::spec::{Spec, edit};
use accord_formats::task::Level;
use accord_formats::{
    CriterionId, CriterionRef, RepoPath, Slug, TaskId, WishId, one_line, wording, yaml_string,
};
use accord_gate::{Document, Snapshot, find_criterion};
use accord_git::Files;
use serde::Serialize;

pub(crate) use self::drafts::{Drafts, NewTask};
use crate::author::expect::NewWish;
use crate::author::generate;
use crate::judge::gate;
use crate::workspace::editor::Editor;
use crate::workspace::ignored::ignored_folders;
use crate::workspace::policy::Protection;
use crate::workspace::task_id;
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result, Warning};

/// What a user asks for.
pub struct Feature {
    /// Its name, from which the slug is made.
    pub title: String,
    /// The task's ID. By default the next free one.
    pub task: Option<TaskId>,
    /// Its size. L2 and up get wishes, and L3 and up a PRD and a spec. By default L3.
    pub level: Option<Level>,
    /// Whether to write only a spec, whatever `tasks.scaffold` says.
    pub spec_only: bool,
    /// The request, word for word. By default the title.
    pub brief: Option<String>,
    /// What the user wants. By default the criteria.
    pub wishes: Vec<String>,
    /// What tests must show. By default the wishes.
    pub criteria: Vec<String>,
    /// The criteria of other specs that this one replaces.
    pub supersedes: Vec<CriterionRef>,
}

/// The documents that `new` created.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Scaffold {
    /// The task's ID. Null if only a spec was written.
    pub task: Option<TaskId>,
    /// The feature's name in paths.
    pub slug: Slug,
    /// Its size.
    pub level: Level,
    /// Every file that was written.
    pub files: Vec<RepoPath>,
    /// The PRD, from L3 up.
    pub prd: Option<RepoPath>,
    /// The spec, from L3 up.
    pub spec: Option<RepoPath>,
    /// The IDs of the wishes.
    pub wishes: Vec<WishId>,
    /// The files that a person must still fill in.
    pub placeholders: Vec<RepoPath>,
    /// Those that no criterion delivers, and that so need a look.
    #[serde(skip)]
    pub unlinked_wishes: Vec<WishId>,
    /// A name for a new branch to work on, if the current one is protected.
    #[serde(skip)]
    pub branch: Option<String>,
    /// What the gate is going to ask for.
    #[serde(skip)]
    pub gate: accord_formats::config::Gate,
    /// What the user should look at.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// Creates the task of `feature` and, depending on its level, its wishes, PRD and spec.
pub fn scaffold(project: &Project, feature: &Feature) -> Result<Scaffold> {
    let editor = project.editor()?;
    // Only a task has a place for an ID, a level, or wishes beside the criteria.
    let has_both = !feature.wishes.is_empty() && !feature.criteria.is_empty();
    let needs_task = has_both || feature.task.is_some() || feature.level.is_some();
    if feature.spec_only && needs_task {
        let help = "give each wish as a --criterion, or leave out --spec-only";
        return Err(Error::invalid("only a task has wishes beside its criteria", help));
    }
    if feature.spec_only || (editor.settings.tasks.scaffold == ScaffoldKind::Spec && !needs_task) {
        return spec_only(project, &editor, feature);
    }
    let level = feature.level.unwrap_or(Level::L3);
    let templates = Templates::new(project, &editor.disk);
    let paths = &editor.settings.paths;
    let now = jiff::ZonedDateTime::now();
    let title = one_line(&feature.title);
    let id = feature.task.clone().map_or_else(|| task_id::pick(project, &editor), Ok)?;
    let slug = Slug::from_title(&title)
        .unwrap_or_else(|| Slug::from_file_stem(&id.as_str().to_lowercase()));
    let has_spec = level >= Level::L3;
    refuse_taken(&editor, &id, has_spec.then_some(&slug))?;
    if has_spec {
        refuse_landed_slug(project, &editor, &slug)?;
    }
    require_supersedable(&editor, feature, has_spec)?;
    let prd = has_spec.then(|| paths.plans.join(&format!("{slug}-{}.md", now.date())));
    let spec = has_spec.then(|| paths.specs.join(&format!("{slug}.md")));
    let base_sha = if has_spec { gate::base_of_work(project, &editor.settings)? } else { None };

    let (wishes, criteria) = wishes_and_criteria(feature, level);
    let task = NewTask {
        id: &id,
        title: &title,
        slug: &slug,
        level,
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
        prd.parsed.outline.criteria = typed
            .map(|(_, text)| Requirement { text: text.clone(), ..Requirement::default() })
            .collect();
        let spec = generate::draft(&templates, &prd, spec, drafts.values.clone())?;
        drafts.keep(&with_supersedes(spec, &feature.supersedes));
    }
    let mut warnings = ignored_folders(project, &editor.settings)?;
    warnings.extend(templates.unused_overrides()?);
    if !has_spec {
        warnings.extend(unchecked_criteria(&id, &wishes, &criteria));
    }
    warnings.extend((has_spec && base_sha.is_none()).then(no_base_warning));
    let names = Vec::from_iter(has_spec.then_some(slug.as_str()).into_iter().chain([id.as_str()]));
    let branch = branch_to_start(project, &editor, &names)?;
    editor.create(&drafts.files)?;
    Ok(Scaffold {
        task: Some(id),
        slug,
        level,
        files: drafts.files.into_iter().map(|(path, _)| path).collect(),
        prd,
        spec,
        unlinked_wishes: wish_ids
            .iter()
            .zip(&wishes)
            .filter(|(_, it)| it.links.is_empty())
            .map(|(id, _)| id.clone())
            .collect(),
        wishes: wish_ids,
        placeholders: drafts.with_placeholders,
        branch,
        gate: editor.settings.gate.clone(),
        warnings,
    })
}

/// Creates the spec of `feature`, and nothing else.
fn spec_only(project: &Project, editor: &Editor, feature: &Feature) -> Result<Scaffold> {
    let title = one_line(&feature.title);
    let slug = Slug::from_title(&title).ok_or_else(|| {
        Error::invalid("the title has no word to name the spec by", "give it a few words")
    })?;
    refuse_taken_slug(editor, &slug)?;
    refuse_landed_slug(project, editor, &slug)?;
    require_supersedable(editor, feature, true)?;
    let (_, criteria) = wishes_and_criteria(feature, Level::L3);
    let criteria =
        criteria.into_iter().map(|(_, text)| Requirement { text, ..Requirement::default() });
    let outline = Outline { criteria: criteria.collect(), ..Outline::default() };
    let templates = Templates::new(project, &editor.disk);
    let path = editor.settings.paths.specs.join(&format!("{slug}.md"));
    let base = gate::base_of_work(project, &editor.settings)?;
    let mut values = generate::template_values(&title, &path, base);
    values["brief"] = serde_json::json!(feature.brief);
    let mut drafts = Drafts::new(&templates);
    let spec = generate::render(&templates, &outline, &path, values)?;
    drafts.keep(&with_supersedes(spec, &feature.supersedes));
    let mut warnings = ignored_folders(project, &editor.settings)?;
    warnings.extend(templates.unused_overrides()?);
    warnings.extend(base.is_none().then(no_base_warning));
    let branch = branch_to_start(project, editor, &[slug.as_str(), &format!("{slug}-2")])?;
    editor.create(&drafts.files)?;
    Ok(Scaffold {
        task: None,
        slug,
        level: Level::L3,
        files: vec![path.clone()],
        prd: None,
        spec: Some(path),
        wishes: Vec::new(),
        unlinked_wishes: Vec::new(),
        placeholders: drafts.with_placeholders,
        branch,
        gate: editor.settings.gate.clone(),
        warnings,
    })
}

fn no_base_warning() -> Warning {
    Warning::new(
        "the spec has no base_sha, because no protected branch has a commit in common with this one",
        "an approval needs it; once there is such a commit, run `accord spec rebase SLUG`",
    )
}

/// Refuses a slug that has landed since this branch was started.
pub(crate) fn refuse_landed_slug(project: &Project, editor: &Editor, slug: &Slug) -> Result<()> {
    let repo = &project.repo;
    let path = editor.settings.paths.specs.join(&format!("{slug}.md"));
    let Some(base) = gate::base_of_work(project, &editor.settings)? else { return Ok(()) };
    for branch in Protection::find(repo, Some(&editor.settings))?.branches(repo)? {
        if Files::of_commit(repo, branch.tip)?.has(&path)?
            && !Files::of_commit(repo, base)?.has(&path)?
            && repo.contains(branch.tip, base)?
        {
            let message = format!("{} already has {path}", branch.label());
            return Err(Error::refused(message, "choose another name"));
        }
    }
    Ok(())
}

/// Fails unless each criterion that `feature` supersedes exists.
fn require_supersedable(editor: &Editor, feature: &Feature, has_spec: bool) -> Result<()> {
    if feature.supersedes.is_empty() {
        return Ok(());
    }
    if !has_spec {
        let help = "leave out --level, or give L3 or L4";
        return Err(Error::invalid("only a spec can supersede a criterion", help));
    }
    let index = editor.disk.spec_index(&editor.layout)?;
    for old in &feature.supersedes {
        if find_criterion(&editor.disk, &index, old)?.is_none() {
            let help = "`accord status --all` lists the specs, and `accord spec show SLUG` the \
                        criteria of one";
            return Err(Error::invalid(format!("there is no criterion {old} to supersede"), help));
        }
    }
    Ok(())
}

/// `spec` with its `supersedes` field. It is set after rendering, so that a project's own template
/// needs no line for it.
fn with_supersedes(spec: Document<Spec>, criteria: &[CriterionRef]) -> Document<Spec> {
    let quoted = Vec::from_iter(criteria.iter().map(|old| yaml_string(&old.to_string())));
    match edit::set_field(&spec.text, "supersedes", &format!("[{}]", quoted.join(", "))) {
        Some(splice) if !criteria.is_empty() => {
            Document::new(&spec.path, spec.text.spliced(vec![splice]))
        }
        _ => spec,
    }
}

/// A warning for each criterion that has no wish. Without a spec, the gate checks only wishes.
fn unchecked_criteria(
    task: &TaskId,
    wishes: &[NewWish],
    criteria: &[(CriterionId, String)],
) -> Vec<Warning> {
    let has_wish = |text| wishes.iter().any(|wish| wish.verify.as_ref() == Some(text));
    let warning = |(_, text): &(CriterionId, String)| {
        Warning::new(
            format!("the gate will not check \"{text}\", because below L3 there is no spec"),
            format!("make it a wish: accord expect add {task} TEXT"),
        )
    };
    criteria.iter().filter(|(_, text)| !has_wish(text)).map(warning).collect()
}

/// On a protected branch, the first of `names` that is free for the branch that the work belongs on.
fn branch_to_start(project: &Project, editor: &Editor, names: &[&str]) -> Result<Option<String>> {
    let repo = &project.repo;
    let settings = &editor.settings;
    let protection = Protection::find(repo, Some(settings))?;
    if !repo.current_branch()?.is_some_and(|branch| protection.covers(&branch)) {
        return Ok(None);
    }
    let branches = repo.branches()?;
    let is_free = |name: &&str| {
        !protection.covers(name)
            && branches.iter().all(|branch| branch.name.split('/').next() != Some(name))
    };
    Ok(names.iter().copied().find(is_free).or(names.last().copied()).map(str::to_owned))
}

/// Refuses a task ID or a slug that is in use.
pub(crate) fn refuse_taken(editor: &Editor, id: &TaskId, slug: Option<&Slug>) -> Result<()> {
    if let Some(task) = editor.layout.find_task(&editor.disk, id)? {
        let message =
            format!("the task {id} already exists in {}, and accord never overwrites", task.folder);
        return Err(Error::refused(message, "leave out `--task` to get a free ID"));
    }
    slug.map_or(Ok(()), |slug| refuse_taken_slug(editor, slug))
}

/// Refuses a slug that a spec already has, in any case of letters.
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

/// The feature's wishes and criteria. If only one list was given, it serves as both. With neither,
/// they are placeholders.
fn wishes_and_criteria(
    feature: &Feature,
    level: Level,
) -> (Vec<NewWish>, Vec<(CriterionId, String)>) {
    let has_spec = level >= Level::L3;
    let lines = |texts: &[String]| texts.iter().map(|text| one_line(text)).collect::<Vec<_>>();
    let mut wishes = lines(&feature.wishes);
    let mut criteria = lines(&feature.criteria);
    if criteria.is_empty() && has_spec {
        criteria.clone_from(&wishes);
    }
    if wishes.is_empty() && level >= Level::L2 {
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
    if wishes.is_empty() && level >= Level::L2 {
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
