//! The reports of Vitest, Jest, Mocha, Playwright, Bun, AVA and `node --test`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::finder::{TYPESCRIPT, WITH_JSX};
use super::titles::{one_line, unescaped, with_all_placeholders};
use crate::descriptor::report::{
    Case, Fit, Location, ReportNaming, Test, Unseen, is_in_word, split_at_all,
};
use crate::finder::{TestState, fits_template, fixed_pieces};
use crate::path::RepoPath;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let titles: Vec<String> = test.titles().into_iter().map(unescaped).collect();
        let own = titles.last()?;
        let fit = |title: &str, separator: &str| {
            let whole = titles.join(separator);
            let mut ends =
                title.match_indices(separator).map(|(at, _)| &title[at + separator.len()..]);
            if whole == title {
                Some(Fit::Exact)
            } else if fits_template(&whole, title) {
                Some(Fit::Filled(whole.len()))
            } else {
                // A title that is all values would fit in any suite.
                let has_words = fixed_pieces(own).iter().any(|it| it.contains(char::is_alphabetic));
                let fits_own = |end: &str| end == own || (has_words && fits_template(own, end));
                let is_loose = (!test.definition.scope.is_empty() && ends.any(fits_own))
                    || fits_template(&with_all_placeholders(&whole), title);
                is_loose.then_some(Fit::Loose)
            }
        };
        let readings = whole_titles(case);
        let fits = readings.iter().flat_map(|(title, all)| all.iter().map(|it| fit(title, it)));
        fits.max().flatten()
    }

    fn titles_in(&self, cited: &str) -> Vec<String> {
        split_at_all(cited, &["::", " > ", " › "])
    }

    fn state_of_unseen(&self, unseen: &Unseen<'_>) -> Option<TestState> {
        let is_typescript = ["ts", "mts", "cts"].contains(&unseen.path.extension());
        let syntax = if is_typescript { &TYPESCRIPT } else { &WITH_JSX };
        super::unseen::state(unseen, syntax)
    }

    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        visit(file_of(case).map_or(Location::Unknown, Location::File));
    }

    fn is_whole_file(&self, case: &Case<'_>, file: &RepoPath) -> bool {
        // Mocha lists a test as passed before the hook after it fails.
        let is_hook = case.name.starts_with("\"after ") && case.name.contains("\" hook");
        let is_file = case.name.ends_with(file.file_name()) && case.suites.len() <= 1;
        file_of(case).is_some() && (is_file || is_hook)
    }

    /// A case that names no file can be from any of them.
    fn is_lookalike(&self, _: &RepoPath, _: &HashSet<&str>) -> bool {
        true
    }

    fn may_omit_file(&self) -> bool {
        true
    }

    fn has_loose_fits(&self) -> bool {
        true
    }

    /// Leaves out the placeholders, and each word that touches one.
    fn fixed_text<'a>(&self, title: &'a str) -> Cow<'a, str> {
        let title = with_all_placeholders(&unescaped(title));
        let mut pieces = fixed_pieces(&title);
        for at in 1..pieces.len() {
            pieces[at - 1] = pieces[at - 1].trim_end_matches(is_in_word);
            pieces[at] = pieces[at].trim_start_matches(is_in_word);
        }
        pieces.join(" ").into()
    }

    fn hook_names(&self, test: Test<'_>) -> Vec<String> {
        let suites = test.definition.scope.names();
        (1..=suites.len()).map(|depth| suites[..depth].join(" > ")).collect()
    }

    /// Vitest reports the hooks of a suite as a case that has the suite's title.
    fn may_be_hook(&self, case: &Case<'_>) -> bool {
        case.file.is_none() && file_of(case).is_some()
    }
}

/// The file that `case` names. Vitest and Playwright put it in the class, where Jest
/// repeats the title.
fn file_of<'a>(case: &Case<'a>) -> Option<&'a str> {
    let is_script = |name: &str| {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&extension)
    };
    let is_title = case.class == case.name && case.suites.first().is_none_or(|it| it != case.class);
    let in_class = (is_script(case.class) && !is_title).then_some(case.class);
    // Node reports a file that does not load as a test, named by its path.
    let is_node_file = case.is_from_node && case.name.starts_with('/') && is_script(case.name);
    case.file.or(in_class).or(is_node_file.then_some(case.name))
}

/// The ways to read the whole title of a case, each with what may stand between its parts.
fn whole_titles(case: &Case<'_>) -> Vec<(String, &'static [&'static str])> {
    let class = one_line(case.class);
    let name = one_line(case.name);
    let below = |suites: &[String]| {
        Vec::from_iter(suites.iter().map(|it| one_line(it)).chain([name.clone()])).join(" > ")
    };
    match case.suites {
        suites if case.is_from_node => vec![(below(suites), &[" > "])],
        // Bun nests the suites in one for the file.
        [file, suites @ ..] if !suites.is_empty() && case.file == Some(file) => {
            vec![(below(suites), &[" > "])]
        }
        _ if class.is_empty() || class == name => vec![(name, &[" ", " > ", " › "])],
        _ if file_of(case).is_some_and(|file| file.ends_with(case.class)) => {
            vec![(name, &[" > ", " › "])]
        }
        // mocha-junit-reporter has the own title as the class, and Mocha itself the suites.
        _ if name.ends_with(&class) => {
            vec![(format!("{class} {name}"), &[" "]), (name, &[" ", " > ", " › "])]
        }
        _ => vec![(format!("{class} {name}"), &[" "])],
    }
}
