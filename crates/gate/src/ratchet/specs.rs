//! A spec keeps all that it promised on the base, or when it was submitted or approved.

use accord_formats::contract::{Contract, Terms};
use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::spec::Spec;
use accord_formats::{RepoPath, Slug, shortened, wording};

use super::Ratchet;
use crate::{Code, Document, Finding, Place, ReadError, SpecState};

const LANDED: &str = "on the protected branch";

/// A version that the change is held to.
pub(super) struct Bar {
    pub(super) contract: Contract,
    /// Continues "as it was …".
    pub(super) when: &'static str,
}

impl Ratchet<'_> {
    pub(super) fn judge_specs(&mut self) -> Result<(), ReadError> {
        let layout = self.case.layout;
        let mut touched =
            self.touched(|path| layout.is_spec(path).then(|| Slug::from_file_stem(path.stem())));
        // A spec that was never committed may have left nothing but its decisions.
        for decision in &self.decisions {
            if let Subject::Spec(slug) = &decision.subject {
                let known = self
                    .index
                    .iter()
                    .map(|spec| spec.path.clone())
                    .find(|path| path.stem() == slug.as_str());
                let usual = || self.case.policy.paths.specs.join(&format!("{slug}.md"));
                touched.entry(slug.clone()).or_insert_with(|| vec![known.unwrap_or_else(usual)]);
            }
        }
        for (slug, paths) in &touched {
            for path in paths {
                if !self.has_landed(path)? {
                    self.judge_spec(slug, path)?;
                }
            }
        }
        Ok(())
    }

    fn judge_spec(&mut self, slug: &Slug, path: &RepoPath) -> Result<(), ReadError> {
        let on_base =
            Document::<Spec>::read(self.change.base, path)?.filter(|old| !old.is_folder_guide());
        let on_base = on_base.filter(|_| self.is_changed(path));
        let bars =
            self.bars(slug, on_base.as_ref().map(|old| Contract::of(&old.parsed, &[], None)));
        // Under another name, a spec would leave behind the return or rejection that it got.
        let subject = Subject::Spec(slug.clone());
        let is_turned_down = self
            .case
            .decisions(&subject)?
            .last_ruling()
            .is_some_and(|last| last.act.contract().is_none());
        let Some(now) = self.successor(path, bars.first().filter(|_| !is_turned_down))? else {
            let was_submitted = self
                .decisions
                .iter()
                .any(|decision| decision.subject == subject && decision.act.contract().is_some());
            if was_submitted || !bars.is_empty() {
                return self.deleted(Code::SpecDeleted, path, slug.as_str());
            }
            return self.note_dropped(path, None);
        };
        if now.is_malformed() {
            return Ok(());
        }
        if !bars.is_empty() {
            let contract = now.contract(self.case.layout, self.case.head)?;
            bars.iter().try_for_each(|bar| self.hold_proofs_to(bar))?;
            if self.is_newly_approved(&now)? {
                return Ok(());
            }
            for bar in &bars {
                self.hold_to(bar, &now, &contract)?;
                self.hold_wishes_to(bar, &contract)?;
            }
            on_base.iter().try_for_each(|old| self.keep_finished(&old.parsed, &now))?;
        }
        self.note_dropped(path, Some(&now))
    }

    /// The base's version until one is approved, and each submitted one until it is returned.
    fn bars(&self, slug: &Slug, on_base: Option<Contract>) -> Vec<Bar> {
        let mut settled = on_base.map(|contract| Bar { contract, when: LANDED });
        let mut submitted = Vec::new();
        let is_on_base = settled.is_some();
        for decision in
            self.decisions.iter().filter(|decision| decision.subject == Subject::Spec(slug.clone()))
        {
            match &decision.act {
                DecisionKind::Submit { contract } => submitted
                    .push(Bar { contract: contract.clone(), when: "when it was submitted" }),
                DecisionKind::Approve { contract } => {
                    settled =
                        Some(Bar { contract: contract.clone(), when: "when it was approved" });
                    submitted.clear();
                }
                DecisionKind::Return | DecisionKind::Escalate | DecisionKind::Reject => {
                    submitted.clear();
                    settled =
                        settled.filter(|_| is_on_base || decision.act != DecisionKind::Reject);
                }
                _ => {}
            }
        }
        settled.into_iter().chain(submitted).collect()
    }

    /// The spec at `path`, or where it was moved to: the same name, or else the same criteria.
    fn successor(
        &self,
        path: &RepoPath,
        bar: Option<&Bar>,
    ) -> Result<Option<Document<Spec>>, ReadError> {
        if let Some(same) =
            Document::<Spec>::read(self.case.head, path)?.filter(|now| !now.is_folder_guide())
        {
            return Ok(Some(same));
        }
        let mut renamed = None;
        for other in self.index.iter().map(|spec| &spec.path).filter(|other| self.is_changed(other))
        {
            let Some(now) = Document::<Spec>::read(self.case.head, other)? else { continue };
            let has = |was: &Terms| {
                now.parsed
                    .criterion(was.id)
                    .is_some_and(|row| wording(&row.requirement) == wording(&was.requirement))
            };
            if other.stem() == path.stem() {
                return Ok(Some(now));
            } else if bar.is_some_and(|bar| {
                !bar.contract.criteria.is_empty() && bar.contract.criteria.iter().all(has)
            }) {
                renamed = Some(now);
            }
        }
        Ok(renamed)
    }

    /// An approval from an earlier change is no licence to go back to what it approved.
    pub(super) fn is_newly_approved(&self, spec: &Document<Spec>) -> Result<bool, ReadError> {
        let subject = spec.subject();
        let own = self.decisions.iter().filter(|decision| decision.subject == subject);
        let approved: Vec<&Contract> = own
            .filter(|decision| matches!(decision.act, DecisionKind::Approve { .. }))
            .filter_map(|decision| decision.act.contract())
            .collect();
        if approved.is_empty() {
            return Ok(false);
        }
        let decisions = self.case.decisions(&subject)?;
        let contract = self.case.contract(spec, &decisions)?;
        Ok(approved.iter().any(|other| other.digest_of_terms() == contract.digest_of_terms())
            && decisions.state(&contract.digest()) == SpecState::Approved)
    }

    fn hold_to(
        &mut self,
        bar: &Bar,
        spec: &Document<Spec>,
        contract: &Contract,
    ) -> Result<(), ReadError> {
        let when = bar.when;
        let help = format!(
            "restore it, or get this version approved with `accord spec approve {}`",
            spec.slug()
        );
        let first_phase = contract.criteria.iter().filter_map(|terms| terms.phase).min();
        for was in &bar.contract.criteria {
            let id = was.id;
            let old = wording(&was.requirement);
            let place = spec
                .parsed
                .criterion(id)
                .map_or_else(|| Place::file(&spec.path), |row| spec.place(&row.id_span));
            let finding = |code, message: String| Finding::new(code, place.clone(), message, &help);
            let name = id.to_string();
            let quoted = shortened(&was.requirement, 120);
            let Some(now) = contract.criterion(id) else {
                self.breach(
                    finding(
                        Code::CriterionRemoved,
                        format!("{id} was removed; {when} it said: {quoted}"),
                    ),
                    &[&name, &old],
                )?;
                continue;
            };
            if wording(&now.requirement) != old {
                let message = format!("{id} was reworded; {when} it said: {quoted}");
                self.breach(
                    finding(Code::CriterionReworded, message),
                    &[&name, &wording(&now.requirement)],
                )?;
            }
            if let Some(lost) = was.scenarios_not_in(now).first() {
                let message = format!(
                    "a scenario of {id} was removed or reworded; {when} it said: {}",
                    shortened(lost, 160)
                );
                self.breach(
                    finding(Code::ScenarioChanged, message),
                    &[&name, &wording(&now.scenarios.join(" "))],
                )?;
            }
            // A stored decision may lack what was inherited, and then says nothing of it.
            let inherited = now.inherited_digest();
            if was.inherited_digest() != inherited && (when == LANDED || !was.inherited.is_empty())
            {
                let message = format!(
                    "the Background or the tags that the scenarios of {id} inherit are not what \
                     they were {when}"
                );
                let inherited = inherited.unwrap_or_default();
                self.breach(finding(Code::ScenarioChanged, message), &[&name, inherited.as_str()])?;
            }
            if let Some(phase) = now.phase.filter(|_| now.phase > was.phase.or(first_phase)) {
                self.breach(
                    finding(
                        Code::CriterionPostponed,
                        format!("{id} was put off to {phase}; {when} it was due sooner"),
                    ),
                    &[&name, &phase.to_string()],
                )?;
            }
        }
        if let Some(task) =
            bar.contract.task.as_ref().filter(|task| contract.task.as_ref() != Some(task))
        {
            let message = format!("the spec was cut loose from {task}, its task {when}");
            self.breach(
                Finding::new(Code::SpecDetached, spec.place(&spec.parsed.task_span), message, help),
                &[task.as_str()],
            )?;
        }
        Ok(())
    }

    /// A draft is free to edit, but whoever reads the result should know what it lost.
    fn note_dropped(
        &mut self,
        path: &RepoPath,
        now: Option<&Document<Spec>>,
    ) -> Result<(), ReadError> {
        let is_refused = |finding: &Finding| {
            matches!(finding.code, Code::CriterionRemoved | Code::Allowed)
                && finding.place.path == *path
        };
        let is_decided = self.decisions.iter().any(|decision| {
            decision.subject == Subject::Spec(Slug::from_file_stem(path.stem()))
                && matches!(
                    decision.act,
                    DecisionKind::Approve { .. } | DecisionKind::Retire { .. }
                )
        });
        if is_decided || self.report.findings.iter().any(is_refused) {
            return Ok(());
        }
        let mut dropped = std::collections::BTreeMap::new();
        for files in self.commits_with(path) {
            let Some(text) = crate::read_text(files, path)?.and_then(Result::ok) else { continue };
            if now.is_none_or(|now| now.text.as_str() != text.as_str()) {
                let rows = Spec::parse(&text, path).criteria.into_iter();
                let gone =
                    rows.filter(|row| now.is_none_or(|now| now.parsed.criterion(row.id).is_none()));
                dropped.extend(gone.map(|row| (row.id, row.requirement)));
            }
        }
        self.report.findings.extend(dropped.iter().map(|(id, text)| {
            let message = format!("{id} was dropped from the draft: {}", shortened(text, 120));
            Finding::new(
                Code::CriterionDropped,
                Place::file(now.map_or(path, |now| &now.path)),
                message,
                "check that it was not wanted",
            )
        }));
        Ok(())
    }
}
