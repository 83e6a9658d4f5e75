//! What a report says about one test.

use accord_formats::{RepoPath, shortened};
use accord_gate::Outcome;

use super::dialect::{self, Dialect, Fit, Place, Test};
use super::report::{Case, Report, Status};
use super::sources::Sources;

pub(super) struct Search<'a> {
    pub(super) report: &'a Report,
    pub(super) sources: &'a Sources<'a>,
    /// The runner was given the test's file and no other.
    pub(super) is_alone: bool,
}

impl<'a> Search<'a> {
    pub(super) fn outcome(&self, test: Test<'_>) -> (Outcome, String) {
        let (in_file, place) = self.cases_of(test.path);
        let own = match self.own_cases(test, &in_file, place) {
            Ok(own) => own,
            Err(why) => return (Outcome::Ambiguous, why),
        };
        let mut around = in_file.iter().filter(|case| dialect::surrounds(case, test));
        let fault_around = around.clone().find(|case| case.status == Status::Failed);
        if own.iter().all(|(_, is_certain)| !is_certain) {
            return match (fault_around, around.find(|case| case.status == Status::Skipped)) {
                (Some(case), _) => (Outcome::Broken, told(case)),
                (_, Some(case)) => (Outcome::Ignored, told(case)),
                _ => (Outcome::Absent, self.lacking(test, &in_file, place)),
            };
        }
        let mut own_cases = own.iter().map(|(case, _)| *case);
        if let Some(rival) = own_cases.find_map(|case| self.rival(test.path, case, place)) {
            let why = format!(
                "the report does not say whether it is the test in {} or the one in {rival}; \
                 rename one, or put `{{files}}` in `proof.command`",
                test.path
            );
            return (Outcome::Ambiguous, why);
        }
        let family = Dialect::of(test.path);
        let counts = |case: &Case| {
            own.iter()
                .any(|(own, _)| std::ptr::eq(*own, case) || dialect::is_inside(case, own, family))
        };
        let with = |status| in_file.iter().find(|case| case.status == status && counts(case));
        if let Some(case) = with(Status::Failed).or(fault_around) {
            (Outcome::Failed, told(case))
        } else if let Some(case) = with(Status::Skipped) {
            (Outcome::Ignored, told(case))
        } else if with(Status::Untold).is_some() {
            let why = "a test with subtests failed, and node's report does not say which";
            (if self.is_alone { Outcome::Failed } else { Outcome::Ambiguous }, why.into())
        } else {
            (Outcome::Passed, String::new())
        }
    }

    /// Those that name the most of `path`: any that name less are another file's.
    fn cases_of(&self, path: &RepoPath) -> (Vec<&'a Case>, Place) {
        let places = dialect::places(&self.report.cases, path, self.sources);
        let best = places.iter().map(|(_, place)| *place).max().unwrap_or(Place::Unnamed);
        let cases = places.into_iter().filter(|(_, place)| *place == best).map(|(case, _)| case);
        (cases.collect(), best)
    }

    /// The cases that may be runs of `test`, each with whether no test beside it fits as well.
    fn own_cases(
        &self,
        test: Test<'_>,
        in_file: &[&'a Case],
        place: Place,
    ) -> Result<Vec<(&'a Case, bool)>, String> {
        let defined = self.sources.tests(test.path);
        let others = defined.iter().map(|one| Test::defined(test.path, one));
        let others: Vec<Test<'_>> = others.filter(|other| *other != test).collect();
        let mut fits: Vec<(&Case, Fit)> =
            in_file.iter().filter_map(|case| Some((*case, dialect::fit(case, test)?))).collect();
        let is_surely_from_file = self.is_alone || place != Place::Unnamed;
        if !is_surely_from_file || fits.iter().any(|(_, fit)| *fit != Fit::Loose) {
            fits.retain(|(_, fit)| *fit != Fit::Loose);
        }
        let (mut own, mut tie) = (Vec::new(), None);
        for (case, fit) in fits {
            let best_other = others.iter().filter_map(|other| dialect::fit(case, *other)).max();
            if best_other == Some(fit) {
                tie = Some(case);
            }
            if best_other != Some(Fit::Exact) || fit == Fit::Exact {
                own.push((case, best_other < Some(fit)));
            }
        }
        match tie.filter(|_| own.iter().all(|(_, is_certain)| !is_certain)) {
            Some(case) => Err(format!(
                "the report's `{}` fits another test in {} too; rename one",
                case.name.trim(),
                test.path
            )),
            None => Ok(own),
        }
    }

    /// Another file that `case` could as well be from.
    fn rival(&self, path: &RepoPath, case: &Case, place: Place) -> Option<&'a RepoPath> {
        let family = Dialect::of(path);
        let is_settled_by_run = self.is_alone && family != Dialect::Go;
        if is_settled_by_run && matches!(place, Place::Unnamed | Place::Whole) {
            return None;
        }
        let could_be_from = |other: &&RepoPath| {
            let places = dialect::places(std::slice::from_ref(case), other, self.sources);
            let Some((_, other_place)) = places.first() else { return false };
            let defines_it = || {
                self.sources.tests(other).iter().any(|one| {
                    dialect::fit(case, Test::defined(other, one))
                        .is_some_and(|fit| fit != Fit::Loose || place != Place::Unnamed)
                })
            };
            (!is_settled_by_run || *other_place == Place::Whole)
                && defines_it()
                && self.cases_of(other).1 == *other_place
        };
        let is_near = |other: &&RepoPath| match family {
            Dialect::Go if place == Place::Whole => other.parent() == path.parent(),
            Dialect::Go => other.parent().file_name() == path.parent().file_name(),
            _ => place == Place::Unnamed || other.file_name() == path.file_name(),
        };
        let kin = self.sources.files().iter().filter(|other| {
            *other != path && other.extension() != "rs" && Dialect::of(other) == family
        });
        kin.filter(is_near).find(could_be_from)
    }

    fn lacking(&self, test: Test<'_>, in_file: &[&Case], place: Place) -> String {
        let names = in_file.iter().take(5).map(|case| shortened(case.name.trim(), 80));
        let names = names.collect::<Vec<_>>().join("`, `");
        match place {
            _ if self.report.cases.is_empty() => "the report has no tests".into(),
            _ if in_file.is_empty() => format!("the report has no test of {}", test.path),
            Place::Unnamed => format!("the report lacks it, and has such as `{names}`"),
            _ => format!("the report lacks it, and from its file has such as `{names}`"),
        }
    }
}

fn told(case: &Case) -> String {
    let parts = [case.name.trim(), case.detail.trim()].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(": ")
}
