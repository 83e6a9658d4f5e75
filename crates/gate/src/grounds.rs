//! What a wish's status rests on: a result for `met`, and a person's decision for a failure.

use accord_formats::contract::WishTerms;
use accord_formats::decision::{DecisionKind, Subject};
use accord_formats::expectations::{Expectations, Wish, WishStatus};
use accord_formats::shortened;

use crate::coverage::{Judged, JudgedSpec};
use crate::evidence::Resolver;
use crate::landed::Landed;
use crate::results;
use crate::showing::State;
use crate::{
    ClaimedBy, Code, Document, Finding, GateInput, ReadError, RequiredTest, Rerun, TaskRef,
};

#[derive(Clone, Copy)]
pub(crate) struct WishChecker<'a> {
    pub(crate) case: &'a GateInput<'a>,
    pub(crate) resolver: &'a Resolver<'a>,
    pub(crate) judged: &'a Judged<'a>,
    pub(crate) task: &'a TaskRef,
    pub(crate) document: &'a Document<Expectations>,
    pub(crate) landed: &'a Landed<Expectations>,
}

impl WishChecker<'_> {
    /// `typed` is what the override's fields would give by themselves, which is all that it takes
    /// without approvers.
    pub(crate) fn judge_override(
        &self,
        wish: &Wish,
        typed: Vec<Finding>,
    ) -> Result<Vec<Finding>, ReadError> {
        let Some(written) =
            wish.override_.as_ref().filter(|_| !self.case.policy.approvers.is_empty())
        else {
            return Ok(typed);
        };
        let id = &wish.id;
        let status = wish.status;
        let digest = WishTerms::of(wish).digest();
        for protected in self.case.protected() {
            let landed = Document::<Expectations>::read(protected, &self.document.path)?;
            let stands = |old: &Wish| {
                old.status == status
                    && old.override_.as_ref().is_some_and(|old| old.reason == written.reason)
            };
            if landed.is_some_and(|file| file.parsed.wish(id).is_some_and(stands)) {
                return Ok(typed);
            }
        }
        let Ok(task) = self.task.name.parse() else { return Ok(typed) };
        let decisions = self.case.decisions(&Subject::Task(task))?;
        let place = self.document.place(&written.span);
        let signed = decisions.iter().rfind(|decision| {
            matches!(decision.act, DecisionKind::Override { .. }) && decision.digest == digest
        });
        let finding = match signed {
            Some(decision) => Finding::new(
                Code::Overridden,
                place,
                format!(
                    "wish `{id}` is {status}, and passes by {}'s override: {}",
                    decision.who,
                    shortened(&decision.why, 120)
                ),
                format!(
                    "once it is met: accord expect set {} {id} met --reason \"…\"",
                    self.task.name
                ),
            ),
            None => Finding::new(
                Code::ExpectationsBlocked,
                place,
                format!(
                    "wish `{id}` is {status}, and its override does not count: no approver has \
                     signed it for this wording"
                ),
                format!(
                    "meet it, or have an approver run: accord expect override {} {id} --reason \
                     \"…\" --key FILE",
                    self.task.name
                ),
            ),
        };
        Ok(decisions.findings.into_iter().chain([finding]).collect())
    }

    /// False for a wish that was dropped, or whose criteria were all superseded.
    pub(crate) fn is_wanted(&self, wish: &Wish, specs: &[&JudgedSpec]) -> bool {
        let paths = Vec::from_iter(specs.iter().map(|spec| &spec.summary.path));
        !matches!(wish.status, WishStatus::NotApplicable | WishStatus::Deleted)
            && !self.judged.successors.cover(wish, &paths)
    }

    /// What is wrong with the proof of a wish that `is_due`. `needs` gets what a live one can run.
    pub(crate) fn judge_proof(
        &self,
        wish: &Wish,
        specs: &[&JudgedSpec],
        is_due: bool,
        needs: &mut Vec<RequiredTest>,
    ) -> Result<Vec<Finding>, ReadError> {
        if !self.is_wanted(wish, specs) {
            return Ok(Vec::new());
        }
        let id = &wish.id;
        let place = self.document.place(&wish.status_span);
        let status = wish.status;
        let mut findings = Vec::new();
        for item in &wish.proof {
            match self.resolver.resolve(item)? {
                Ok(Some(target)) => {
                    let claim = self.landed.claim(self.document, wish, item);
                    let claim = if is_due { claim } else { ClaimedBy::Open };
                    let need = RequiredTest::of_wish(target, &self.task.name, wish, claim);
                    if is_due {
                        // The rule for landed work says when that needs a new result.
                        let place = || place.clone();
                        let may_lack = need.claim == ClaimedBy::Landed;
                        findings.extend(results::demand(self.case, &need, &place, may_lack)?);
                    }
                    needs.push(need);
                }
                Err(flaw) if is_due => findings.push(
                    Finding::new(
                        flaw.code,
                        place.clone(),
                        format!("wish `{id}` cites `{item}`, {}", flaw.reason),
                        flaw.help,
                    )
                    .with_evidence(item),
                ),
                _ => {}
            }
        }
        if !is_due {
            return Ok(findings);
        }
        for sign in self.signs(wish, specs)? {
            let message = format!("wish `{id}` is {status}, but {}", sign.in_full());
            if let State::Breaks(mut code, help) = sign.state {
                if sign.trial.is_some_and(|trial| trial.rerun == Some(Rerun::FailsOnBase))
                    && self.case.limiting_change().is_some()
                    && self.landed.met(self.document, wish).next().is_some()
                {
                    code = Code::AlreadyFailing;
                }
                findings.push(Finding::new(code, place.clone(), message, help));
            }
        }
        if self.case.policy.gate.require_proof
            && !wish.has_own_proof()
            && (wish.links.is_empty() || specs.is_empty())
        {
            let help = "give it a `proof:` field with a check or a test, or link it to a criterion";
            findings.push(Finding::new(
                Code::WishUnchecked,
                place,
                format!("wish `{id}` is met, but nothing proves it"),
                help,
            ));
        }
        Ok(findings)
    }
}
