//! A change may edit or replace a landed test, as long as the old one still passes on the new code.

use accord_formats::decision::Subject;
use accord_formats::spec::Evidence;
use accord_formats::{Digest, one_line, shortened};

use super::checker::LandedChecker;
use super::test_files::TestFiles;
use crate::documents::ReadError;
use crate::evidence::{CitedBy, ClaimedBy, OldTest, OldVersion, RequiredTest, Resolver, Target};
use crate::findings::{Code, Finding, Place};
use crate::rules::shared::{Allowable, ResultIs};

/// What a criterion or a wish cited on the base, and what it cites at the head.
pub(super) struct Citations<'a> {
    pub(super) cited_by: CitedBy,
    pub(super) old: &'a [Evidence],
    pub(super) new: &'a [Evidence],
    /// Where it is cited at the head.
    pub(super) place: &'a dyn Fn() -> Place,
    /// Whether an old test must have been run on the new code.
    pub(super) result_is: ResultIs,
}

/// A landed test or check that the change edits or replaces.
struct EditedTest<'a> {
    citations: &'a Citations<'a>,
    old: &'a Target,
    /// All that is cited at the head.
    replacements: &'a [Target],
    /// The digest of their bodies.
    new_bodies: &'a Digest,
}

impl LandedChecker<'_> {
    /// Judges each test of `citations.old` that the change edits or replaces.
    pub(super) fn judge_edited_tests(
        &mut self,
        citations: &Citations<'_>,
    ) -> Result<(), ReadError> {
        let is_touched = citations.old != citations.new
            || citations.old.iter().any(|item| self.touches_evidence(item));
        // With no base, only a work tree can be compared with the protected branch.
        let has_past = self.input.change.is_some() || !self.change.is_committed;
        if !has_past || self.work.is_empty() || !is_touched {
            return Ok(());
        }
        let (old_targets, _) = resolve_all(&self.base_resolver, citations.old)?;
        let (new_targets, all_resolve) = resolve_all(&self.context.resolver, citations.new)?;
        // Other rules refuse evidence that does not resolve.
        if !all_resolve {
            return Ok(());
        }
        self.base_tests.load(&old_targets)?;
        self.head_tests.load(&old_targets)?;
        self.head_tests.load(&new_targets)?;
        let cites_another = new_targets.iter().any(|new| !old_targets.contains(new));
        let new_bodies = &self.head_tests.joint_digest(&new_targets);
        for old in &old_targets {
            let is_gone = old.file().is_some() && self.head_tests.digest(old).is_none();
            // The rules against weakening refuse a test that goes with nothing in its place.
            if (is_gone && !cites_another)
                || new_targets.iter().any(|new| self.is_same_test(old, new))
            {
                continue;
            }
            let edit = EditedTest { citations, old, replacements: &new_targets, new_bodies };
            match self.count_lost_assertions(old, &old_targets, &new_targets) {
                0 => self.judge_by_old_test(&edit)?,
                lost => edit.weakened(lost).report(self.input, self.report)?,
            }
        }
        Ok(())
    }

    /// Whether `new` does what `old` did, even if it has moved.
    fn is_same_test(&self, old: &Target, new: &Target) -> bool {
        match self.base_tests.file(old).zip(self.head_tests.file(new)) {
            Some((old_file, new_file)) => {
                // If the head has both, they may share a body and differ in their cases.
                (old == new || self.head_tests.body(old).is_none())
                    && self.base_tests.digest(old) == self.head_tests.digest(new)
                    && new_file.keeps_surroundings_of(old_file)
            }
            None => old == new,
        }
    }

    /// How many assertions or cases `old` has lost with nothing in their place.
    fn count_lost_assertions(
        &self,
        old: &Target,
        old_targets: &[Target],
        new_targets: &[Target],
    ) -> usize {
        let has_new_check = new_targets.iter().any(|it| it.is_check() && !old_targets.contains(it));
        let is_edited = self.base_tests.digest(old) != self.head_tests.digest(old);
        match self.base_tests.body(old) {
            Some(body) if is_edited && !has_new_check => body.lost_assertions(
                &self.head_tests.bodies(new_targets),
                &self.base_tests.bodies(old_targets),
            ),
            _ => 0,
        }
    }

    /// Judges the new code by the result of the old test.
    fn judge_by_old_test(&mut self, edit: &EditedTest<'_>) -> Result<(), ReadError> {
        let input = self.input;
        let Citations { cited_by, place, result_is, .. } = edit.citations;
        let changed = edit.behaviour_changed("");
        if changed.decision(input)?.is_some() {
            return changed.report(input, self.report);
        }
        let required = RequiredTest {
            target: edit.old.clone(),
            cited_by: cited_by.clone(),
            claimed_by: ClaimedBy::Replaced(self.version_to_keep(edit)?),
            budget: None,
        };
        let result = input.test_runs().map(|runs| runs.result_of(&required)).transpose()?;
        self.report.replaced_tests.push(required);
        // The new test comes first: while it fails or has not run, the old one adds nothing.
        let result = result.filter(|_| !self.report.has_error_at(&place()));
        let Some(Ok(run)) = result else {
            if result.is_some() && *result_is == ResultIs::Required {
                let what = ", and the old one has not been run on this code";
                self.report.add(edit.finding(Code::ProofMissing, what, "run it: accord prove"));
            }
            // The result may be on another machine, and a person can allow the edit here.
            changed.offer(self.report);
            return Ok(());
        };
        let outcome = OldTest::from_run(&run);
        let output = shortened(&one_line(&run.output), 300);
        let what = format!(", and the old one {outcome}: {output}");
        let what = what.trim_end_matches([':', ' ']);
        if outcome.is_refused() {
            return edit.behaviour_changed(what).report(input, self.report);
        }
        if outcome != OldTest::Passes {
            let help = "no decision is needed; whoever reviews the change should read this edit";
            self.report.add(edit.finding(Code::TestReplaced, what, help));
        }
        Ok(())
    }

    /// The version of the old test that must still pass. It is the base's, unless a person has
    /// allowed an edit in one of the change's commits; then it is that one, and a note says so.
    fn version_to_keep(&mut self, edit: &EditedTest<'_>) -> Result<OldVersion, ReadError> {
        let subject = Subject::Path(edit.place().path);
        let commits = match self.input.new_decisions(&subject)?.records[..] {
            [] => Vec::new(),
            _ => self.change.history.commits_touching(&[&subject.folder()])?,
        };
        for commit in commits.iter().rev() {
            let mut tests = TestFiles::new(&*commit.files);
            tests.load(edit.replacements)?;
            tests.load(std::slice::from_ref(edit.old))?;
            let new_bodies = &tests.joint_digest(edit.replacements);
            let earlier_edit = EditedTest { new_bodies, ..*edit }.behaviour_changed("");
            if let Some(digest) = tests.digest(edit.old)
                && earlier_edit.decision(self.input)?.is_some()
            {
                earlier_edit.report(self.input, self.report)?;
                return Ok(OldVersion {
                    digest: digest.clone(),
                    commit: Some(commit.commit.clone()),
                });
            }
        }
        let digest = self.base_tests.digest(edit.old).cloned().unwrap_or_default();
        Ok(OldVersion { digest, commit: None })
    }
}

impl EditedTest<'_> {
    /// The test's file, or for a check where it is cited.
    fn place(&self) -> Place {
        self.old.file().map_or_else(self.citations.place, Place::file)
    }

    /// `what` continues "the change edits or replaces the test".
    fn finding(&self, code: Code, what: &str, help: impl Into<String>) -> Finding {
        let name = self.citations.cited_by.full_name();
        let old = self.old;
        let message = format!("{name} rests on `{old}`, which the change edits or replaces{what}");
        Finding::new(code, self.place(), message, help)
    }

    fn behaviour_changed(&self, what: &str) -> Allowable {
        let help = format!("keep the behaviour{}", self.citations.cited_by.help_to_change());
        self.allowable(self.finding(Code::BehaviourChanged, what, help))
    }

    fn weakened(&self, lost: usize) -> Allowable {
        let cited_by = &self.citations.cited_by;
        let plural = if lost == 1 { "" } else { "s" };
        let message = format!(
            "the change takes {lost} assertion{plural} or case{plural} out of `{}`, which {} \
             rests on",
            self.old,
            cited_by.full_name()
        );
        let help = format!("put back or cite what was taken out{}", cited_by.help_to_change());
        self.allowable(Finding::new(Code::TestWeakened, self.place(), message, help))
    }

    fn allowable(&self, finding: Finding) -> Allowable {
        let name = self.citations.cited_by.full_name();
        Allowable::new(finding, &[&name, &self.old.to_string(), self.new_bodies.as_str()])
    }
}

/// The tests and checks among `items`, and whether all of `items` resolve.
fn resolve_all(
    resolver: &Resolver<'_>,
    items: &[Evidence],
) -> Result<(Vec<Target>, bool), ReadError> {
    let mut found = Vec::new();
    let mut resolves = true;
    for item in items.iter().filter(|item| !matches!(item, Evidence::Manual(_))) {
        match resolver.resolve(item)? {
            Ok(target) => found.extend(target),
            Err(_) => resolves = false,
        }
    }
    Ok((found, resolves))
}
