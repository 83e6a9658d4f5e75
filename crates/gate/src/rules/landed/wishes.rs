//! The met wishes of a task that has landed. One with no proof of its own relies on its criteria.

use accord_formats::expectations::{Expectations, Wish};
use accord_formats::spec::{Evidence, Spec};

use super::checker::{LandedChecker, Recheck};
use super::edited_tests::Citations;
use crate::documents::{Document, ReadError, SpecSummary, TaskRef, WishSummary, group_by_task};
use crate::evidence::{CitedBy, ClaimedBy, RequiredTest};
use crate::findings::{Code, Finding};
use crate::input::LandedVersions;
use crate::report::EvidenceState;
use crate::rules::context::Context;
use crate::rules::shared::ResultIs;
use crate::rules::tasks::inspect_file;

/// A wish that is met, both at the head and on the protected branch.
#[derive(Clone, Copy)]
struct MetWish<'a> {
    task: &'a str,
    file: &'a Document<Expectations>,
    landed: &'a LandedVersions<Expectations>,
    wish: &'a Wish,
}

impl LandedChecker<'_> {
    /// Checks the landed wishes of each of `files` that the change concerns.
    pub(super) fn judge_tasks(&mut self, files: &[WishSummary]) -> Result<(), ReadError> {
        if files.is_empty() {
            return Ok(());
        }
        let by_task = group_by_task(&self.context.index, |spec| spec);
        for summary in files {
            if let Some(task) = self.input.layout.task_of(&summary.path) {
                let specs = by_task.get(&task.name.to_ascii_uppercase());
                self.judge_task(&task, summary, specs.map_or(&[], Vec::as_slice))?;
            }
        }
        Ok(())
    }

    fn judge_task(
        &mut self,
        task: &TaskRef,
        summary: &WishSummary,
        specs: &[&SpecSummary],
    ) -> Result<(), ReadError> {
        let Context { input, successors, scope, .. } = self.context;
        let path = &summary.path;
        let is_concerned =
            self.touches_cited(&summary.cited) || specs.iter().any(|spec| self.concerns(spec));
        let recheck = self.recheck_for(path, scope.tasks.contains(task), is_concerned);
        let Some(recheck) = recheck else { return Ok(()) };
        let Some(file) = Document::<Expectations>::read(input.head, path)? else { return Ok(()) };
        let landed = input.landed_wishes(path)?;
        let spec_paths = Vec::from_iter(specs.iter().map(|spec| &spec.path));
        for wish in &file.parsed.wishes {
            let Some(old) = landed.met(&file, wish).next() else { continue };
            if successors.are_all_links_superseded(wish, &spec_paths) {
                continue;
            }
            let mut evidence = wish.proof.clone();
            if !recheck.is_in_scope && !wish.has_own_proof() && wish.stated_budget().is_some() {
                evidence.extend(self.linked_checks(wish, specs)?);
            }
            let met = MetWish { task: &task.name, file: &file, landed: &landed, wish };
            self.judge_wish(met, &evidence, recheck)?;
            self.judge_edited_tests(&Citations {
                cited_by: CitedBy::wish(&task.name, wish),
                old: &old.proof,
                new: &wish.proof,
                place: &|| file.place(&wish.status_span),
                result_is: ResultIs::Required,
            })?;
        }
        Ok(())
    }

    /// The checks that measure a wish through its criteria.
    fn linked_checks(
        &self,
        wish: &Wish,
        specs: &[&SpecSummary],
    ) -> Result<Vec<Evidence>, ReadError> {
        let mut checks = Vec::new();
        for summary in specs {
            let Some(spec) = Document::<Spec>::read(self.input.head, &summary.path)? else {
                continue;
            };
            let due = wish
                .links
                .iter()
                .filter(|id| self.context.successors.successor_of(&spec.path, **id).is_none());
            let cited = due
                .filter_map(|id| spec.parsed.criterion(*id))
                .flat_map(|criterion| &criterion.evidence);
            checks.extend(cited.filter(|item| matches!(item, Evidence::Check(_))).cloned());
        }
        Ok(checks)
    }

    fn judge_wish(
        &mut self,
        met: MetWish<'_>,
        evidence: &[Evidence],
        recheck: Recheck,
    ) -> Result<(), ReadError> {
        let MetWish { task, file, landed, wish } = met;
        let place = || file.place(&wish.status_span);
        let mut is_checked = false;
        let mut findings = Vec::new();
        for item in evidence {
            let broken = match self.context.resolver.resolve(item)? {
                Ok(Some(target)) => {
                    if !recheck.is_in_scope
                        || landed.claimed_by(file, wish, item) == ClaimedBy::Landed
                    {
                        let required =
                            RequiredTest::for_wish(target, task, wish, ClaimedBy::Landed);
                        is_checked |=
                            self.judge_result(required, &place, recheck, &mut findings)?;
                    }
                    continue;
                }
                _ if recheck.is_in_scope || !self.touches_evidence(item) => continue,
                Ok(None) if wish.is_about_files() => {
                    let result = inspect_file(self.input.head, task, wish, item)?;
                    result.filter(|result| result.state != EvidenceState::Holds).map(|result| {
                        met.broken(
                            Code::WishCheckFailed,
                            &format!("is met, but {}", result.summary),
                        )
                    })
                }
                Ok(None) => continue,
                Err(problem) => {
                    let what = format!("cites `{item}`, {}", problem.reason);
                    Some(met.broken(Code::EvidenceBroken, &what).with_evidence(item))
                }
            };
            is_checked = true;
            if broken.is_some() && self.held_on_base(met, item)? {
                findings.extend(broken);
            }
        }
        self.report.checked.rechecked_wishes += usize::from(is_checked);
        self.report.findings.extend(findings);
        Ok(())
    }

    /// Whether `item` supported the wish before the change.
    fn held_on_base(&self, met: MetWish<'_>, item: &Evidence) -> Result<bool, ReadError> {
        Ok(match self.base_resolver.resolve(item)? {
            Ok(None) => inspect_file(self.change.base, met.task, met.wish, item)?
                .is_none_or(|result| result.state == EvidenceState::Holds),
            other => other.is_ok(),
        })
    }
}

impl MetWish<'_> {
    /// `what` continues "the wish …".
    fn broken(&self, code: Code, what: &str) -> Finding {
        let task = self.task;
        let id = &self.wish.id;
        Finding::new(
            code,
            self.file.place(&self.wish.status_span),
            format!("this change breaks a landed wish: `{id}` of {task} {what}"),
            format!(
                "restore it; if it has moved, run `accord expect link {task} {id} --proof …`; if \
                 it is no longer wanted, `accord expect set {task} {id} deleted --reason …`"
            ),
        )
        .about_wish(id)
    }
}
