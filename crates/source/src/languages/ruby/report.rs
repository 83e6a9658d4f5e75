//! The reports of RSpec, which joins all descriptions into a name, and those of minitest.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test, Unseen};
use crate::finder::{Definition, TestState, fits_template};
use crate::languages::titles::one_line;
use crate::path::RepoPath;

/// What makes tests whose names the source does not spell out.
const GENERATORS: &[&str] = &[
    "it {",
    "it do",
    "its(",
    "its :",
    "specify {",
    "specify do",
    "it_behaves_like",
    "it_should_behave_like",
    "include_examples",
    "define_method",
];

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let titles = test.titles();
        let name = one_line(case.name);
        // In Ruby, `describe Lock` within `module Shop` is `Shop::Lock`.
        let in_modules = name.match_indices("::").map(|(at, _)| &name[at + 2..]);
        let in_modules =
            in_modules.take_while(|rest| !name[..name.len() - rest.len()].contains(' '));
        let mut whole = titles.join(" ");
        // RSpec puts no space between a class and its `#method`.
        if let [class, own] = titles[..]
            && own.starts_with(['#', '.', ':'])
            && !name.contains(&format!(" {own}"))
        {
            whole = [class, own].concat();
        }
        let as_rspec =
            [name.as_str()].into_iter().chain(in_modules).filter_map(|it| fit(&whole, it));
        as_rspec.max().or_else(|| fit_minitest(case.class, &name, &titles))
    }

    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        case.file.into_iter().for_each(|file| visit(Location::File(file)));
    }

    fn is_whole_file(&self, _: &Case<'_>, _: &RepoPath) -> bool {
        false
    }

    fn is_lookalike(&self, file: &RepoPath, cited_names: &HashSet<&str>) -> bool {
        cited_names.contains(file.file_name())
    }

    /// `LockTest#test_locks` for minitest, and the whole description for RSpec.
    fn titles_in(&self, cited: &str) -> Vec<String> {
        match cited.split_once("#test_") {
            Some((class, name)) => vec![class.to_owned(), format!("test_{name}")],
            None => vec![one_line(&cited.replace(" > ", " "))],
        }
    }

    fn state_of_unseen(&self, unseen: &Unseen<'_>) -> Option<TestState> {
        let is_computed = |title: &&str| title.contains("%s");
        let has_computed = unseen.tests().any(|test| test.titles().iter().any(is_computed));
        let is_reported = |test: &Definition| {
            !unseen.scope.is_empty()
                && fit_minitest(&unseen.scope.concat(), unseen.name, &test.titles()).is_some()
        };
        // A test that the finder sees keeps its state under minitest's name for it.
        let seen = unseen.tests().find(|test| is_reported(test)).map(|test| test.state);
        seen.or((has_computed || unseen.has_any(GENERATORS)).then_some(TestState::Runs))
    }

    /// minitest joins the words of a title with underscores, so none is sure to be in a case.
    fn fixed_text<'a>(&self, _: &'a str) -> Cow<'a, str> {
        "".into()
    }
}

fn fit(title: &str, reported: &str) -> Option<Fit> {
    if title == reported {
        return Some(Fit::Exact);
    }
    fits_template(title, reported).then_some(Fit::Filled(title.len()))
}

/// A spec's `it "locks"` is the method `test_0001_locks`, and `test "it locks"` is `test_it_locks`.
/// The class of a spec is its descriptions, joined by `::`.
fn fit_minitest(class: &str, method: &str, titles: &[&str]) -> Option<Fit> {
    let (title, scopes) = titles.split_last()?;
    let rest = method.strip_prefix("test_").or(method.strip_prefix("test: "))?;
    let numbered = rest.split_once('_').filter(|(number, _)| number.parse::<u32>().is_ok());
    let fits = [
        fit(title, method),
        fit(title, rest),
        fit(&title.replace(' ', "_"), rest),
        numbered.and_then(|(_, rest)| fit(title, rest)),
    ];
    let best = fits.into_iter().flatten().max()?;
    // The finder has joined some descriptions as RSpec does, with a space or with nothing.
    let squeezed = |text: &str| one_line(text).replace("::", "").replace(' ', "");
    let scope = squeezed(&scopes.concat());
    let mut in_modules = class.match_indices("::").map(|(at, _)| &class[at..]).chain([class]);
    let is_own = in_modules.any(|class| fit(&scope, &squeezed(class)).is_some());
    // Any other class has it from a module or a parent, since the case names the defining file.
    Some(if is_own { best } else { Fit::Method })
}
