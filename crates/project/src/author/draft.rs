//! Creates a draft spec from a text that an agent wrote.

use accord_formats::spec::{CriterionStatus, Spec};
use accord_formats::{RepoPath, Slug, TaskId, Text, yaml_string};
use accord_gate::{Document, Finding};
use serde::Serialize;

use crate::author::new;
use crate::workspace::lookup;
use crate::{Error, Project, Result};

/// A spec as an agent hands it in.
pub struct Draft<'a> {
    /// The spec's name. By default it is made from the title.
    pub slug: Option<&'a str>,
    /// The Markdown, with no frontmatter.
    pub body: &'a str,
    /// The commit that it was written against.
    pub base_sha: &'a str,
    /// The task that it belongs to.
    pub task: Option<&'a TaskId>,
}

/// A draft spec that was written.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Drafted {
    /// Its slug.
    pub spec: Slug,
    /// Its file.
    pub path: RepoPath,
    /// The full ID of the commit that it was written against.
    pub base_sha: String,
    /// How many criteria it has.
    pub criteria: usize,
    /// The gate's advice on it. A draft with an error is not written.
    pub findings: Vec<Finding>,
}

/// Writes `draft` as a new spec, or nothing if it has an error. Findings count lines as in its
/// body.
pub fn create(project: &Project, draft: &Draft<'_>) -> Result<Drafted> {
    let editor = project.editor()?;
    let base = project.repo.commit_with_id(draft.base_sha.trim())?.ok_or_else(|| {
        Error::refused(
            format!("the base_sha `{}` is not the ID of a commit here", draft.base_sha),
            "give the protected branch's commit that you read: `git merge-base HEAD main`",
        )
    })?;
    if let Some(id) = draft.task {
        lookup::find_task(&editor.layout, &editor.disk, id)?;
    }
    let body = draft.body.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if body.trim_start().starts_with("---") {
        return Err(Error::refused(
            "the body has frontmatter, which accord writes itself",
            "start the body at `# Spec: TITLE`, and give `task` and `base_sha` apart from it",
        ));
    }
    let text = |content: String| {
        Text::decode(content.into_bytes())
            .map_err(|fault| Error::refused(fault.problem.message, fault.problem.help))
    };
    let body_text = text(body.clone())?;
    let folder = &editor.settings.paths.specs;
    let slug = slug_of(draft.slug, &Spec::parse(&body_text, &folder.join("draft.md")))?;
    let path = folder.join(&format!("{slug}.md"));
    new::refuse_taken_slug(&editor, &slug)?;
    let document = Document::<Spec>::new(&path, body_text);
    require_sound(&document)?;

    let task = draft.task.map(|id| format!("task: {id}\n")).unwrap_or_default();
    let base_sha = base.to_string();
    let body = body.trim_matches('\n');
    let frontmatter = format!("---\nschema: 1\n{task}base_sha: {}\n---\n", yaml_string(&base_sha));
    editor
        .create(&[(path.clone(), text(format!("{frontmatter}\n{body}\n"))?.as_str().to_owned())])?;
    let criteria = document.parsed.criteria.len();
    let findings = document.findings();
    Ok(Drafted { spec: slug, path, base_sha, criteria, findings })
}

fn slug_of(given: Option<&str>, spec: &Spec) -> Result<Slug> {
    let Some(given) = given else {
        return spec.title.as_deref().and_then(Slug::from_title).ok_or_else(|| {
            Error::refused("the spec has no title to name it by", "start it with `# Spec: TITLE`")
        });
    };
    Slug::from_title(given).filter(|slug| slug.as_str() == given).ok_or_else(|| {
        Error::refused(
            format!("`{given}` is not a slug"),
            "use up to 60 lower-case letters, digits and hyphens, as in account-lockout",
        )
    })
}

fn require_sound(document: &Document<Spec>) -> Result<()> {
    let findings = document.findings();
    if findings.iter().any(Finding::is_error) {
        let message = "the spec has errors, so nothing was written";
        return Err(Error::refused(message, "fix each, then try again").with_findings(findings));
    }
    let mut rows = document.parsed.criteria.iter();
    rows.try_for_each(|row| row.status.map_or(Ok(()), refuse_waiver))
}

/// Refuses the statuses that only a person may set. Even the word would claim that one has decided.
pub(crate) fn refuse_waiver(status: CriterionStatus) -> Result<()> {
    match status {
        CriterionStatus::Waived | CriterionStatus::Deferred => Err(Error::refused(
            format!("only a person can mark a criterion {status}"),
            "leave it open and say why; a person can run `accord spec waive SLUG AC --reason …`",
        )),
        _ => Ok(()),
    }
}
