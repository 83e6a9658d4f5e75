//! Imports a plan again: the PRD, the spec and the wishes follow the plan, and a person's edits
//! stay.

use accord_formats::plan::body_of;
use accord_formats::prd::{Prd, PrdDigest};
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, Slug};
use accord_gate::{Document, Import, read_text};

use super::report::{Imported, Outcome};
use super::writer::{EarlierImport, Input, Writer, checked_prd, summary};
use crate::author::generate::{self, Changes, UntestableCriterion};
use crate::author::{expect, progress};
use crate::judge::gate;
use crate::{Error, Result};

impl Writer<'_> {
    /// Updates the documents of `earlier` to match the plan.
    pub(super) fn refresh(&self, input: &Input<'_>, earlier: &EarlierImport) -> Result<Imported> {
        let project = self.project;
        let editor = self.editor;
        let spec = earlier.spec.clone();
        let old = &Document::<Prd>::new(&earlier.path, earlier.text.clone());
        let slug = Slug::from_file_stem(spec.as_ref().unwrap_or(&old.path).stem());
        let prd = self.refreshed_prd(input, old, earlier)?;
        let mut files = Vec::new();
        let mut changes = Changes::default();
        let mut untestable = Vec::new();
        if prd.text.as_str() != old.text.as_str() {
            files.push((prd.path.clone(), prd.text.as_str().to_owned()));
        }
        if let Some(path) = &spec
            && let Some(was) = Document::<Spec>::read(&editor.disk, path)?
            && is_behind(&was.parsed, &prd.parsed, !files.is_empty())
        {
            let base = gate::base_of_work(project, &editor.settings)?;
            let now = generate::refresh(&was, &prd, generate::highest_id(project, path, base)?)?;
            changes = Changes::between(Some(&was.parsed), &now.parsed);
            untestable = UntestableCriterion::all(&now.parsed);
            if now.text.as_str() != was.text.as_str() {
                files.push((path.clone(), now.text.as_str().to_owned()));
            }
            files.extend(expect::follow_spec(project, editor, &was.parsed, &now.parsed)?);
        }
        if !self.request.dry_run {
            editor.write_together(&files)?;
            if let Some(spec) = &spec {
                progress::follow(editor, spec, files.iter().any(|(path, _)| path == spec))?;
            }
        }
        let outcome = if files.is_empty() { Outcome::Unchanged } else { Outcome::Updated };
        let files = files.into_iter().map(|(path, _)| path).collect();
        Ok(Imported { spec, files, changes, untestable, ..summary(input, slug, prd, outcome) })
    }

    fn refreshed_prd(
        &self,
        input: &Input<'_>,
        old: &Document<Prd>,
        earlier @ EarlierImport { record, location, .. }: &EarlierImport,
    ) -> Result<Document<Prd>> {
        let fresh = self.render(input, old.parsed.task.as_ref())?;
        let mut now = input.record(&fresh);
        // Whatever a person has listed beside the plan's own files stays listed.
        let is_own = |name: &&String| {
            let path = RepoPath::listed(*name);
            location.as_ref().is_some_and(|it| path.is_within(it.path()))
                || now.sources.contains(name)
        };
        let added: Vec<String> =
            record.sources.iter().skip(1).filter(|it| !is_own(it)).cloned().collect();
        now.sources.extend(added);
        let own = body_of(&old.text).unwrap_or_default();
        let body = if record.source_digest != now.source_digest {
            self.merged(input, old, earlier, &body_of(&fresh).unwrap_or_default())?
        } else if record.terms().is_some_and(|terms| Some(terms) != now.terms())
            || (location.is_some()
                && input.main.path.is_some()
                && self.source_of(earlier, input.main)?.is_none())
        {
            own
        } else {
            return Ok(Document::new(&old.path, old.text.clone()));
        };
        checked_prd(input, &old.path, now.write(&old.text, &body))
    }

    /// The PRD's new body: that of the plan, with what a person has changed in the old one.
    fn merged(
        &self,
        input: &Input<'_>,
        old: &Document<Prd>,
        EarlierImport { record, location, .. }: &EarlierImport,
        fresh: &str,
    ) -> Result<String> {
        if record.is_unedited(&old.text) {
            return Ok(fresh.to_owned());
        }
        let own = body_of(&old.text).unwrap_or_default();
        let mut is_only_reformatted = record.has_same_words(&old.text);
        let paths: Vec<&RepoPath> =
            location.iter().map(|it| it.path()).chain([&old.path]).collect();
        let import = Import::from_prd(&old.path, &old.text);
        // What the import wrote is in a commit of the PRD, or follows from a commit of the plan.
        for files in self.project.repo.commits_touching(&paths)? {
            let source = import.as_ref().map(|it| it.source(&files, &[])).transpose()?.flatten();
            let plan = source.and_then(|source| source.plan(&files).ok());
            let converted = plan.map(|plan| self.render_version(input, plan)).transpose()?;
            is_only_reformatted |= record.terms().is_none()
                && converted.iter().any(|text| PrdDigest::parse(text).digest == old.parsed.digest);
            let committed = read_text(&files, &old.path)?.and_then(Result::ok);
            for written in committed.iter().chain(&converted).filter(|it| record.has_same_words(it))
            {
                let base = body_of(written).unwrap_or_default();
                let merge = similar::TextMerge::from_lines(base.as_str(), own.as_str(), fresh);
                if !merge.is_conflicted() {
                    return Ok(merge.to_string());
                }
            }
        }
        if is_only_reformatted {
            return Ok(fresh.to_owned());
        }
        let plan = &input.main.name;
        let prd = &old.path;
        let digest = &input.digest;
        Err(Error::refused(
            format!("{plan} and its PRD {prd} have both changed, so nothing was written"),
            format!(
                "carry the plan's changes into the PRD, set `source_digest: \"{digest}\"` in its \
                 frontmatter, then import again"
            ),
        ))
    }
}

/// Whether the spec must be generated again. An edit to the PRD's prose alone does not call for
/// that.
fn is_behind(spec: &Spec, prd: &Prd, has_new_prd: bool) -> bool {
    match (spec.prd_digest.as_ref(), prd.outline.criteria.is_empty()) {
        (None, is_empty) => has_new_prd && !is_empty,
        (Some(digest), _) if has_new_prd && *digest != prd.digest => true,
        (Some(_), _) => !spec.outdated_by(&prd.outline).is_empty(),
    }
}
