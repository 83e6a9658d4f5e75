//! The met wishes of a task that has landed. One with no proof of its own rests on its criteria.

use std::collections::HashMap;

use accord_formats::expectations::{Expectations, Wish};
use accord_formats::spec::{Evidence, Spec};

use super::edits::Citation;
use super::{Landed, Recheck};
use crate::showing::{State, inspect};
use crate::{
    CitedBy, ClaimedBy, Code, Document, FileKind, Finding, LandedScope, ReadError, RequiredTest,
    SpecSummary, TaskRef, WishSummary,
};

impl Recheck<'_> {
    pub(super) fn judge_wishes(
        &mut self,
        index: &[SpecSummary],
        files: &[WishSummary],
    ) -> Result<(), ReadError> {
        let mut by_task: HashMap<String, Vec<&SpecSummary>> = HashMap::new();
        for spec in index.iter().filter(|_| !files.is_empty()) {
            if let Some(id) = &spec.task {
                by_task.entry(id.as_str().to_ascii_uppercase()).or_default().push(spec);
            }
        }
        for summary in files {
            if let FileKind::Task(task, _) = self.case.layout.role(&summary.path) {
                let specs = by_task.get(&task.name.to_ascii_uppercase());
                self.judge_task(task, summary, specs.map_or(&[], Vec::as_slice))?;
            }
        }
        Ok(())
    }

    fn judge_task(
        &mut self,
        task: TaskRef,
        summary: &WishSummary,
        specs: &[&SpecSummary],
    ) -> Result<(), ReadError> {
        let case = self.case;
        let path = &summary.path;
        let is_judged = self.scope.tasks.contains(&task);
        let wants_results = self.touches_cited(&summary.cited)
            || specs.iter().any(|spec| self.concerns(spec))
            || self.is_worked_on(is_judged);
        if !wants_results && !self.change.touches(path) && self.reach == LandedScope::Touched {
            return Ok(());
        }
        let Some(file) = Document::<Expectations>::read(case.head, path)? else { return Ok(()) };
        let landed = case.landed_wishes(path)?;
        let paths = Vec::from_iter(specs.iter().map(|it| &it.path));
        for wish in &file.parsed.wishes {
            let was = landed.met(&file, wish).next();
            let Some(was) = was.filter(|_| !self.successors.cover(wish, &paths)) else { continue };
            let judged = MetWish { task: &task, file: &file, landed: &landed, wish };
            let mut items = wish.proof.clone();
            if !is_judged && !wish.has_own_proof() && wish.stated_budget().is_some() {
                items.extend(self.linked_checks(wish, specs)?);
            }
            self.judge_wish(&judged, &items, wants_results, is_judged)?;
            self.judge_edits(&Citation {
                owner: judged.owner(),
                was: &was.proof,
                now: &wish.proof,
                place: &|| file.place(&wish.status_span),
                may_lack: false,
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
            let Some(spec) = Document::<Spec>::read(self.case.head, &summary.path)? else {
                continue;
            };
            let due = wish.links.iter().filter(|id| self.successors.of(&spec.path, **id).is_none());
            let cited =
                due.filter_map(|id| spec.parsed.criterion(*id)).flat_map(|row| &row.evidence);
            checks.extend(cited.filter(|item| matches!(item, Evidence::Check(_))).cloned());
        }
        Ok(checks)
    }

    fn judge_wish(
        &mut self,
        met: &MetWish<'_>,
        items: &[Evidence],
        wants_results: bool,
        is_judged: bool,
    ) -> Result<(), ReadError> {
        let MetWish { task, file, landed, wish } = *met;
        let place = || file.place(&wish.status_span);
        let mut is_looked_at = false;
        let mut findings = Vec::new();
        for item in items {
            let fault = match self.head.resolve(item)? {
                Ok(Some(target)) => {
                    if !is_judged || landed.claim(file, wish, item) == ClaimedBy::Landed {
                        let need =
                            RequiredTest::of_wish(target, &task.name, wish, ClaimedBy::Landed);
                        let held = self.hold(need, &place, wants_results, is_judged)?;
                        is_looked_at |= held.is_some();
                        findings.extend(held.into_iter().flatten());
                    }
                    continue;
                }
                _ if is_judged || !self.touches_evidence(item) => continue,
                Ok(None) if wish.is_about_files() => {
                    let sign = inspect(self.case.head, &task.name, wish, item)?;
                    let broken = sign.filter(|sign| sign.state != State::Holds);
                    broken.map(|sign| {
                        (Code::WishCheckFailed, format!("is met, but {}", sign.summary))
                    })
                }
                Ok(None) => continue,
                Err(flaw) => {
                    Some((Code::EvidenceBroken, format!("cites `{item}`, {}", flaw.reason)))
                }
            };
            is_looked_at = true;
            let on_base = inspect(self.change.base, &task.name, wish, item)?;
            let held_before = match self.base.resolve(item)? {
                Ok(None) => on_base.is_none_or(|sign| sign.state == State::Holds),
                other => other.is_ok(),
            };
            findings.extend(fault.filter(|_| held_before).map(|(code, what)| {
                let task = &task.name;
                let id = &wish.id;
                Finding::new(
                    code,
                    place(),
                    format!("this change breaks a landed wish: `{id}` of {task} {what}"),
                    format!(
                        "restore it; if it has moved, run `accord expect link {task} {id} --proof \
                         …`; if it is no longer wanted, `accord expect set {task} {id} deleted \
                         --reason …`"
                    ),
                )
            }));
        }
        self.report.checked.rechecked_wishes += usize::from(is_looked_at);
        self.report.findings.extend(findings);
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct MetWish<'a> {
    task: &'a TaskRef,
    file: &'a Document<Expectations>,
    landed: &'a Landed<Expectations>,
    wish: &'a Wish,
}

impl MetWish<'_> {
    fn owner(&self) -> CitedBy {
        CitedBy::Wish { task: self.task.name.clone(), id: self.wish.id.clone() }
    }
}
