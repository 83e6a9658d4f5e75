//! A change may edit or replace a landed test, so long as the old one still holds.

use accord_formats::decision::Subject;
use accord_formats::source::{MAX_SOURCE_BYTES, TestBody, TestFile};
use accord_formats::spec::Evidence;
use accord_formats::{Digest, one_line, shortened};

use super::Recheck;
use crate::evidence::Resolver;
use crate::trust::breach_digest;
use crate::{
    CitedBy, ClaimedBy, Code, Content, Finding, OldTest, OldVersion, Place, ReadError,
    RequiredTest, Snapshot, Target,
};

/// What a criterion or a wish cited on the base, and cites now.
pub(super) struct Citation<'a> {
    pub(super) owner: CitedBy,
    pub(super) was: &'a [Evidence],
    pub(super) now: &'a [Evidence],
    pub(super) place: &'a dyn Fn() -> Place,
    pub(super) may_lack: bool,
}

#[derive(Clone, Copy)]
enum Side {
    Base,
    Head,
}

impl Recheck<'_> {
    pub(super) fn judge_edits(&mut self, cited: &Citation<'_>) -> Result<(), ReadError> {
        let is_touched =
            cited.was != cited.now || cited.was.iter().any(|it| self.touches_evidence(it));
        // With no base, the protected branch is the past only of a work tree that is on it.
        let has_past = self.case.change.is_some() || !self.change.is_committed;
        if !has_past || self.work.is_empty() || !is_touched {
            return Ok(());
        }
        let ((olds, _), (news, resolves)) =
            (targets(&self.base, cited.was)?, targets(self.head, cited.now)?);
        // Other rules refuse evidence that does not resolve.
        if !resolves {
            return Ok(());
        }
        self.read_files(Side::Base, &olds)?;
        self.read_files(Side::Head, &[&olds[..], &news].concat())?;
        let has_successor = news.iter().any(|new| !olds.contains(new));
        let bodies = news.iter().filter_map(|new| self.body(Side::Head, new));
        let exactly = Digest::of(bodies.map(|body| body.digest.as_str()));
        for old in &olds {
            let is_gone = old.file().is_some() && self.body(Side::Head, old).is_none();
            // The ratchet refuses a test that goes with nothing in its place.
            if news.iter().any(|new| self.is_same(old, new)) || (is_gone && !has_successor) {
                continue;
            }
            let exactly = [&cited.owner.in_full(), &old.to_string(), exactly.as_str()];
            match self.lost_assertions(old, &olds, &news) {
                0 => self.hold_to_old(cited, old, &news, &exactly)?,
                lost => {
                    let owner = cited.owner.in_full();
                    let plural = if lost == 1 { "" } else { "s" };
                    let finding = Finding::new(
                        Code::TestWeakened,
                        place_of(old, cited),
                        format!(
                            "the change takes {lost} assertion{plural} or case{plural} out of `{old}`, which \
                             {owner} rests on"
                        ),
                        format!(
                            "put back or cite what was taken out{}",
                            cited.owner.way_to_change()
                        ),
                    );
                    self.case.refuse_unless_allowed(finding, &exactly, self.report)?;
                }
            }
        }
        Ok(())
    }

    fn read_files(&mut self, side: Side, targets: &[Target]) -> Result<(), ReadError> {
        let files = [self.change.base, self.case.head][side as usize];
        for path in targets.iter().filter_map(Target::file) {
            if !self.test_files[side as usize].contains_key(path)
                && let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)?
            {
                self.test_files[side as usize].insert(path.clone(), TestFile::read(path, &source));
            }
        }
        Ok(())
    }

    fn file(&self, side: Side, target: &Target) -> Option<&TestFile> {
        self.test_files[side as usize].get(target.file()?)
    }

    fn body(&self, side: Side, target: &Target) -> Option<&TestBody> {
        let Target::Test { scope, name, .. } = target else { return None };
        self.file(side, target)?.test(scope, name)
    }

    fn has_same_body(&self, old: &Target, new: &Target) -> bool {
        let digest = |side, target| self.body(side, target).map(|body| &body.digest);
        digest(Side::Base, old) == digest(Side::Head, new)
    }

    /// Whether `new` does what `old` did, wherever it stands.
    fn is_same(&self, old: &Target, new: &Target) -> bool {
        match self.file(Side::Base, old).zip(self.file(Side::Head, new)) {
            Some((was, now)) => {
                // Where both stand, they may have one body and other cases.
                (old == new || self.body(Side::Head, old).is_none())
                    && self.has_same_body(old, new)
                    && now.keeps_surroundings_of(was)
            }
            None => old == new,
        }
    }

    fn lost_assertions(&self, old: &Target, olds: &[Target], news: &[Target]) -> usize {
        let bodies = |side, targets: &[Target]| -> Vec<&TestBody> {
            targets.iter().filter_map(|target| self.body(side, target)).collect()
        };
        let has_new_check = news.iter().any(|new| new.file().is_none() && !olds.contains(new));
        match self.body(Side::Base, old) {
            Some(body) if !has_new_check && !self.has_same_body(old, old) => {
                body.only_lost(&bodies(Side::Head, news), &bodies(Side::Base, olds))
            }
            _ => 0,
        }
    }

    /// Holds the new code against the test or check as the base has it.
    fn hold_to_old(
        &mut self,
        cited: &Citation<'_>,
        old: &Target,
        news: &[Target],
        exactly: &[&str; 3],
    ) -> Result<(), ReadError> {
        let case = self.case;
        let owner = cited.owner.in_full();
        let finding = |code, what: &str, help: String| {
            let message = format!("{owner} rests on `{old}`, which the change edits or replaces");
            Finding::new(code, place_of(old, cited), message + what, help)
        };
        let changed = |what: &str| {
            let help = format!("keep the behaviour{}", cited.owner.way_to_change());
            finding(Code::BehaviourChanged, what, help)
        };
        if case.is_allowed(&changed(""), exactly)? {
            return case.refuse_unless_allowed(changed(""), exactly, self.report);
        }
        let digest = self.body(Side::Base, old).map(|body| body.digest.clone());
        let mut version = OldVersion { digest: digest.unwrap_or_default(), commit: None };
        // Once a person has allowed an edit, that is the version that further edits must keep.
        let subject = Subject::Path(place_of(old, cited).path);
        let commits = match case.new_decisions(&subject)?.records[..] {
            [] => Vec::new(),
            _ => self.change.history.written(&[&subject.folder()])?,
        };
        for commit in commits.iter().rev() {
            let digests = news.iter().map(|new| digest_in(&*commit.files, new));
            let digests: Vec<Option<Digest>> = digests.collect::<Result<_, _>>()?;
            let then = Digest::of(digests.iter().flatten().map(Digest::as_str));
            let then = [exactly[0], exactly[1], then.as_str()];
            if let Some(digest) = digest_in(&*commit.files, old)?
                && case.is_allowed(&changed(""), &then)?
            {
                case.refuse_unless_allowed(changed(""), &then, self.report)?;
                version = OldVersion { digest, commit: Some(commit.commit.clone()) };
                break;
            }
        }
        let claim = ClaimedBy::Replaced(version);
        let need =
            RequiredTest { target: old.clone(), owner: cited.owner.clone(), claim, budget: None };
        let trial = case.trials().map(|trials| trials.trial(&need)).transpose()?;
        self.report.replaced.push(need);
        // The new test comes first: while it fails or has not run, the old one adds nothing.
        let own = (cited.place)();
        let is_refused = self.report.findings.iter().any(|other| {
            other.is_error() && (&other.place.path, other.place.line) == (&own.path, own.line)
        });
        let Some(Ok(trial)) = trial.as_ref().filter(|_| !is_refused) else {
            if trial.is_some() && !is_refused && !cited.may_lack {
                let what = ", and the old one has not been run on this code";
                let help = "run it: accord prove".into();
                self.report.findings.push(finding(Code::ProofMissing, what, help));
            }
            // The result may be on another machine, and a person can allow the edit here.
            let unknown = changed("");
            self.report.breaches.push((unknown.clone(), breach_digest(&unknown, exactly)));
            return Ok(());
        };
        let fared = OldTest::of(trial);
        let what =
            format!(", and the old one {fared}: {}", shortened(&one_line(&trial.output), 300));
        let what = what.trim_end_matches([':', ' ']);
        if fared.is_refused() {
            return case.refuse_unless_allowed(changed(what), exactly, self.report);
        }
        let help = "no decision is needed; whoever reviews the change should read this edit";
        let shown = finding(Code::TestReplaced, what, help.into());
        self.report.findings.extend((fared != OldTest::Passes).then_some(shown));
        Ok(())
    }
}

/// What can be run of `items`, and whether all of them resolve.
fn targets(resolver: &Resolver<'_>, items: &[Evidence]) -> Result<(Vec<Target>, bool), ReadError> {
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

fn digest_in(files: &dyn Snapshot, target: &Target) -> Result<Option<Digest>, ReadError> {
    let Target::Test { path, scope, name } = target else { return Ok(None) };
    let Some(Content::Bytes(source)) = files.read(path, MAX_SOURCE_BYTES)? else { return Ok(None) };
    Ok(TestFile::read(path, &source).test(scope, name).map(|body| body.digest.clone()))
}

fn place_of(old: &Target, cited: &Citation<'_>) -> Place {
    old.file().map_or_else(cited.place, Place::file)
}
