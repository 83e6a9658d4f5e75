//! A test counts for a new criterion only if it notices a wrong version of the change.

use accord_formats::config::StrengthRule;
use accord_formats::contract::waiver_digest;
use accord_formats::spec::{CriterionStatus, Evidence, Strength};
use accord_source::{MAX_SOURCE_BYTES, test_body};

use super::criterion::CriterionChecker;
use crate::documents::{Content, ReadError, Snapshot};
use crate::evidence::{
    ClaimedBy, RequiredTest, Resolver, StrengthCheck, Target, TestStrength, Tried, WrongVersion,
};
use crate::findings::{Code, Finding, Severity};
use crate::report::ReportData;
use crate::rules::shared::ResultIs;

impl CriterionChecker<'_> {
    /// The criterion's strength, and what is wrong with it. `report` gets what is to be tried.
    pub(crate) fn judge_strength(
        &self,
        result_is: ResultIs,
        report: &mut ReportData,
    ) -> Result<(Option<Strength>, Option<Finding>), ReadError> {
        let Self { input, document, criterion, landed, .. } = *self;
        let tests = self.tests_to_try()?;
        if tests.is_empty() {
            return Ok((None, None));
        }
        if self.is_guard() {
            return Ok((Some(Strength::Exempt), None));
        }
        let digest = waiver_digest(criterion);
        let mut known = Vec::new();
        for test in &tests {
            let runs = input.test_runs();
            known.push((
                &test.target,
                runs.map(|it| it.strength_of(test, &digest)).transpose()?.flatten(),
            ));
        }
        let deciding = TestStrength::deciding(known);
        let strength = deciding.as_ref().map(|(_, it)| it.result.strength());
        if self.is_accepted() {
            return Ok((strength.or(Some(Strength::Exempt)), None));
        }
        let blocks = input.policy.proof.strength == StrengthRule::Block;
        let finding = match &deciding {
            Some((test, TestStrength { result: Tried::Noticed(_), survivor, .. })) => {
                report.for_reviewer.extend(survivor.as_ref().map(|version| {
                    let message = format!("every cited test still passes when {}", version.what);
                    let help = format!("see whether `{test}` should notice that");
                    self.finding(Code::WrongVersionMissed, message, help)
                        .with_diff(Some(version.shown()))
                }));
                None
            }
            Some((test, strength)) => Some(self.weak_test(test, &strength.result, blocks)),
            None if blocks && result_is == ResultIs::Required && input.test_runs().is_some() => {
                let message = format!(
                    "the evidence of {} has not been tried on wrong versions",
                    criterion.id
                );
                Some(self.finding(
                    Code::ProofMissing,
                    message,
                    format!("run it: accord prove {}", document.slug()),
                ))
            }
            None => None,
        };
        let has_landed = landed.finished(document, criterion).next().is_some();
        report.strength_checks.push(StrengthCheck {
            cited_by: self.cited_by(),
            place: document.place(&criterion.evidence_span),
            criterion: digest,
            tests: tests.into_iter().map(|test| test.target).collect(),
            base_sha: document.parsed.base_sha.clone().filter(|_| has_landed),
        });
        Ok((strength, finding))
    }

    /// The tests and checks of which one must notice a wrong version. There are none if the
    /// criterion has landed and still rests on evidence that it had then.
    fn tests_to_try(&self) -> Result<Vec<RequiredTest>, ReadError> {
        let Self { input, document, criterion, landed, .. } = *self;
        let is_set_aside =
            matches!(criterion.status, Some(CriterionStatus::Waived | CriterionStatus::Deferred));
        let applies = input.policy.proof.strength != StrengthRule::Off && !is_set_aside;
        let Some(change) =
            input.unlanded_change().filter(|_| applies && !self.has_landed_with_same_evidence())
        else {
            return Ok(Vec::new());
        };
        let mut tests = Vec::new();
        for item in &criterion.evidence {
            if let Ok(Some(target)) = self.resolver.resolve(item)? {
                tests
                    .push(self.required_test(target, landed.claimed_by(document, criterion, item)));
            }
        }
        let former = landed.finished(document, criterion).flat_map(|was| &was.evidence);
        let is_kept = tests.iter().any(|test| test.claimed_by == ClaimedBy::Landed)
            || self.has_moved_test(change.base, former, &tests)?;
        Ok(if is_kept { Vec::new() } else { tests })
    }

    /// Whether one of `tests` is one of the `former` evidence, under another name or in another file.
    fn has_moved_test<'e>(
        &self,
        base: &dyn Snapshot,
        former: impl Iterator<Item = &'e Evidence>,
        tests: &[RequiredTest],
    ) -> Result<bool, ReadError> {
        let input = self.input;
        for item in former {
            let resolver = Resolver::new(input.policy, input.layout, base);
            let Ok(Some(old)) = resolver.resolve(item)? else { continue };
            let Some(old) = body_of(base, &old)? else { continue };
            for test in tests {
                if body_of(input.head, &test.target)?.as_ref() == Some(&old) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn weak_test(&self, test: &Target, result: &Tried, blocks: bool) -> Finding {
        let message = format!("{} cites `{test}`, which {result}", self.criterion.id);
        if result.strength() == Strength::Unknown {
            return self.finding(Code::StrengthUnknown, message, result.help().into());
        }
        let help = format!(
            "{}, then run `accord prove`; if the criterion says that behaviour stays as it is, end \
             its requirement with `@guard`; or else {}",
            result.help(),
            self.help_to_accept()
        );
        let finding = self
            .finding(Code::WeakTest, message, help)
            .with_diff(result.missed().map(WrongVersion::shown));
        if blocks { finding } else { finding.with_severity(Severity::Warning) }
    }

    fn finding(&self, code: Code, message: String, help: String) -> Finding {
        let place = self.document.place(&self.criterion.evidence_span);
        Finding::new(code, place, message, help).about_criterion(self.criterion.id)
    }
}

fn body_of(files: &dyn Snapshot, test: &Target) -> Result<Option<Vec<String>>, ReadError> {
    let Target::Test { path, scope, name } = test else { return Ok(None) };
    let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)? else { return Ok(None) };
    Ok(test_body(path, &source, scope, name))
}
