//! A spec keeps all that it promised on the base, or when it was submitted or approved.

use std::collections::BTreeMap;

use accord_formats::contract::{Contract, CriterionTerms};
use accord_formats::decision::{Decision, DecisionKind, Subject};
use accord_formats::spec::{Phase, Spec};
use accord_formats::{RepoPath, Slug, shortened, wording};

use super::baseline::{Baseline, When};
use super::checker::WeakeningChecker;
use super::moves::MovedSpecs;
use crate::documents::{Document, ReadError, read_text};
use crate::findings::{Code, Finding, Place};
use crate::input::Rename;
use crate::rules::context::Context;

impl WeakeningChecker<'_> {
    /// Judges each spec that the change touches, or brings a decision on.
    pub(super) fn judge_specs(&mut self) -> Result<(), ReadError> {
        let Context { input, index, .. } = self.context;
        let mut specs: BTreeMap<Slug, Vec<RepoPath>> = BTreeMap::new();
        for path in self.touched_paths().filter(|path| input.layout.is_spec(path)) {
            let paths = specs.entry(Slug::from_file_stem(path.stem())).or_default();
            paths.extend((!paths.contains(path)).then(|| path.clone()));
        }
        // A spec that was never committed may have left nothing but its decisions.
        for decision in &self.decisions {
            if let Subject::Spec(slug) = &decision.subject {
                specs.entry(slug.clone()).or_insert_with(|| {
                    let known = index.iter().find(|spec| spec.path.stem() == slug.as_str());
                    let usual = || input.policy.paths.specs.join(&format!("{slug}.md"));
                    vec![known.map_or_else(usual, |spec| spec.path.clone())]
                });
            }
        }
        let mut moved = MovedSpecs::new(input.head, self.change, index);
        for (slug, paths) in &specs {
            for path in paths {
                if !self.came_by_merge(path)? {
                    self.judge_spec(slug, path, &mut moved)?;
                }
            }
        }
        Ok(())
    }

    fn judge_spec(
        &mut self,
        slug: &Slug,
        path: &RepoPath,
        moved: &mut MovedSpecs<'_>,
    ) -> Result<(), ReadError> {
        let subject = Subject::Spec(slug.clone());
        let on_base = Document::<Spec>::read(self.change.base, path)?;
        let on_base = on_base.filter(|old| !old.is_folder_guide() && self.change.touches(path));
        let on_base = on_base.as_ref().map(|old| &old.parsed);
        let mut baselines = Baseline::all(on_base, self.decisions_on(&subject));
        baselines.iter_mut().for_each(|baseline| self.follow_task(baseline));
        // Under another name, a spec would leave behind the return or rejection that it got.
        let decisions = self.input.decisions(&subject)?;
        let may_be_renamed = decisions.last_review().is_none_or(|it| it.kind.contract().is_some());
        let old = baselines.first().filter(|_| may_be_renamed).map(|first| &first.contract);
        let Some(spec) = moved.find(path, old)? else {
            let was_submitted = self.decisions_on(&subject).any(|it| it.kind.contract().is_some());
            if was_submitted || !baselines.is_empty() {
                self.refuse_deletion(Code::SpecDeleted, path, slug.as_str());
                return Ok(());
            }
            let renamed = self
                .rename_of(&subject)
                .map(|it| path.parent().join(&format!("{}.md", it.to.name())));
            let now =
                renamed.map(|path| Document::read(self.input.head, &path)).transpose()?.flatten();
            return self.warn_of_dropped_criteria(
                &now.as_ref().map_or(subject, Document::subject),
                path,
                now.as_ref(),
            );
        };
        if spec.is_malformed() {
            return Ok(());
        }
        if !baselines.is_empty() {
            let contract = spec.contract(self.input.layout, self.input.head)?;
            for baseline in &baselines {
                self.keep_proofs(baseline)?;
            }
            if self.is_newly_approved(&spec)? {
                return Ok(());
            }
            for baseline in &baselines {
                self.keep_contract(baseline, &spec, &contract)?;
                self.keep_task_terms(baseline, &contract)?;
            }
            if let Some(old) = on_base {
                self.keep_finished(old, &spec)?;
            }
        }
        self.warn_of_dropped_criteria(&subject, path, Some(&spec))
    }

    /// Gives the task of `baseline` its present name. A landed spec follows only a landed task.
    fn follow_task(&self, baseline: &mut Baseline) {
        let task = baseline.contract.task.clone().map(Subject::Task);
        if let Some(Rename { to: Subject::Task(id), had_landed, .. }) =
            task.and_then(|it| self.rename_of(&it))
            && (*had_landed || baseline.when != When::Landed)
        {
            baseline.contract.task = Some(id.clone());
        }
    }

    /// The spec keeps the criteria, scenarios, phases and task of `baseline`.
    fn keep_contract(
        &mut self,
        baseline: &Baseline,
        spec: &Document<Spec>,
        contract: &Contract,
    ) -> Result<(), ReadError> {
        let when = baseline.when;
        let help = format!(
            "restore it, or get this version approved with `accord spec approve {}`",
            spec.slug()
        );
        let first_phase = contract.criteria.iter().filter_map(|terms| terms.phase).min();
        for old in &baseline.contract.criteria {
            let id = old.id;
            for Loss { code, message, bound_to } in
                losses(old, contract.criterion(id), first_phase, when)
            {
                let criterion = spec.parsed.criterion(id);
                let place =
                    criterion.map_or_else(|| Place::file(&spec.path), |it| spec.place(&it.id_span));
                let finding = Finding::new(code, place, message, &help).about_criterion(id);
                self.refuse(finding, &[&id.to_string(), &bound_to])?;
            }
        }
        if let Some(task) = &baseline.contract.task
            && contract.task.as_ref() != Some(task)
        {
            let place = spec.place(&spec.parsed.task_span);
            let message = format!("the spec was cut loose from {task}, its task {when}");
            self.refuse(Finding::new(Code::SpecDetached, place, message, help), &[task.as_str()])?;
        }
        Ok(())
    }

    /// A draft is free to edit, but whoever reads the result should know what it has lost since an
    /// earlier commit. `now` is the spec that was at `path`, if the head still has it.
    fn warn_of_dropped_criteria(
        &mut self,
        subject: &Subject,
        path: &RepoPath,
        now: Option<&Document<Spec>>,
    ) -> Result<(), ReadError> {
        let mut dropped = BTreeMap::new();
        for files in self.commits_with(path) {
            let Some(text) = read_text(files, path)?.and_then(Result::ok) else { continue };
            if now.is_none_or(|now| now.text.as_str() != text.as_str()) {
                let criteria = Spec::parse(&text, path).criteria.into_iter();
                let gone = criteria
                    .filter(|it| now.is_none_or(|now| now.parsed.criterion(it.id).is_none()));
                dropped.extend(gone.map(|criterion| (criterion.id, criterion.requirement)));
            }
        }
        let is_decision = |decision: &Decision| {
            matches!(decision.kind, DecisionKind::Approve { .. } | DecisionKind::Retire { .. })
        };
        let says_so = |finding: &Finding| {
            finding.place.path == *path
                && (finding.code == Code::CriterionRemoved || finding.code == Code::Allowed)
        };
        if dropped.is_empty()
            || self.decisions_on(subject).any(is_decision)
            || self.report.findings.iter().any(says_so)
        {
            return Ok(());
        }
        for (id, requirement) in dropped {
            let finding = Finding::new(
                Code::CriterionDropped,
                Place::file(now.map_or(path, |now| &now.path)),
                format!("{id} was dropped from the draft: {}", shortened(&requirement, 120)),
                "check that it was not wanted",
            );
            self.report.add(finding.about_criterion(id));
        }
        Ok(())
    }
}

/// One way in which a criterion promises less than it did.
struct Loss {
    code: Code,
    message: String,
    /// What an `allow` is bound to, besides the criterion's ID.
    bound_to: String,
}

/// How `new` falls behind `old`. A criterion with no phase was due with `first_phase`.
fn losses(
    old: &CriterionTerms,
    new: Option<&CriterionTerms>,
    first_phase: Option<Phase>,
    when: When,
) -> Vec<Loss> {
    let id = old.id;
    let quoted = shortened(&old.requirement, 120);
    let Some(new) = new else {
        let message = format!("{id} was removed; {when} it said: {quoted}");
        let bound_to = wording(&old.requirement);
        return vec![Loss { code: Code::CriterionRemoved, message, bound_to }];
    };
    let mut losses = Vec::new();
    let new_wording = wording(&new.requirement);
    if new_wording != wording(&old.requirement) {
        losses.push(Loss {
            code: Code::CriterionReworded,
            message: format!("{id} was reworded; {when} it said: {quoted}"),
            bound_to: new_wording,
        });
    }
    if let Some(lost) = old.scenarios_not_in(new).first() {
        let lost = shortened(lost, 160);
        losses.push(Loss {
            code: Code::ScenarioChanged,
            message: format!("a scenario of {id} was removed or reworded; {when} it said: {lost}"),
            bound_to: wording(&new.scenarios.join(" ")),
        });
    }
    // A stored decision may lack what was inherited, and then says nothing of it.
    let inherited = new.inherited_digest();
    if old.inherited_digest() != inherited && (when == When::Landed || !old.inherited.is_empty()) {
        losses.push(Loss {
            code: Code::ScenarioChanged,
            message: format!(
                "the Background or the tags that the scenarios of {id} inherit are not what they \
                 were {when}"
            ),
            bound_to: inherited.unwrap_or_default().as_str().to_owned(),
        });
    }
    if let Some(phase) = new.phase.filter(|_| new.phase > old.phase.or(first_phase)) {
        losses.push(Loss {
            code: Code::CriterionPostponed,
            message: format!("{id} was put off to {phase}; {when} it was due sooner"),
            bound_to: phase.to_string(),
        });
    }
    losses
}
