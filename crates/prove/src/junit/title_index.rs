//! Which tests a case's name fits, found without trying them all.
//!
//! A name that fits a test has every word of the test's titles. So each test is filed under its
//! rarest word, and only those under the words of a name are tried.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use accord_source::report::{Case, Fit, ReportNaming, Test, is_in_word};

/// The hash of a word; `None` for tests whose titles have no fixed word.
type Word = Option<u64>;

/// Tests, each filed under the rarest word of its titles.
pub(super) struct TitleIndex<'a> {
    pub(super) tests: Vec<Test<'a>>,
    naming: &'static dyn ReportNaming,
    hasher: RandomState,
    by_titles: BTreeSet<(Word, usize)>,
    /// By a word of its own name, for [`Fit::Loose`].
    by_name: BTreeSet<(Word, usize)>,
}

impl<'a> TitleIndex<'a> {
    pub(super) fn new(tests: Vec<Test<'a>>, naming: &'static dyn ReportNaming) -> Self {
        let hasher = RandomState::new();
        let words = |titles: &[&str]| -> Vec<u64> {
            let fixed: Vec<_> = titles.iter().map(|it| naming.fixed_text(it)).collect();
            let words = fixed.iter().flat_map(|text| split_words(text));
            words.map(|word| hasher.hash_one(word)).collect()
        };
        let mut counts = HashMap::<u64, usize>::new();
        for word in tests.iter().flat_map(|test| words(&test.titles())) {
            *counts.entry(word).or_default() += 1;
        }
        let rarest = |titles: &[&str]| words(titles).into_iter().min_by_key(|it| counts.get(it));
        let numbered = || tests.iter().zip(0..);
        let by_titles = numbered().map(|(test, at)| (rarest(&test.titles()), at)).collect();
        let by_name = numbered()
            .filter(|(test, _)| naming.has_loose_fits() && !test.definition.scope.is_empty())
            .map(|(test, at)| (rarest(&[&test.definition.name]), at))
            .collect();
        Self { tests, naming, hasher, by_titles, by_name }
    }

    /// The indices of the tests that `case` fits, in order. Beside an exact fit, loose ones may
    /// be left out.
    pub(super) fn fitting(&self, case: &Case<'_>) -> Vec<(usize, Fit)> {
        let parts = case.suites.iter().map(String::as_str).chain([case.class, case.name]);
        let words = parts.flat_map(split_words).map(|word| Some(self.hasher.hash_one(word)));
        let mut words: Vec<Word> = words.chain([None]).collect();
        words.sort_unstable();
        words.dedup();
        let among = |filed: &BTreeSet<(Word, usize)>| -> Vec<(usize, Fit)> {
            let tried = words.iter().flat_map(|&word| filed.range((word, 0)..(word, usize::MAX)));
            let fit = |at: usize| self.naming.fit(case, self.tests[at]);
            tried.filter_map(|&(_, at)| Some((at, fit(at)?))).collect()
        };
        let mut fits = among(&self.by_titles);
        if fits.iter().all(|(_, fit)| *fit != Fit::Exact) {
            fits.extend(among(&self.by_name));
        }
        fits.sort_unstable();
        fits.dedup();
        fits
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| c == '_' || !is_in_word(c)).filter(|word| !word.is_empty())
}
