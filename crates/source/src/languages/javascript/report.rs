//! The reports of Vitest, Jest, Mocha, Playwright and `node --test`.

use std::borrow::Cow;
use std::collections::HashSet;

use super::titles::{one_line, unescaped};
use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test, is_in_word};
use crate::finder::{fits_template, fixed_pieces};
use crate::path::RepoPath;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let (title, separators) = whole_title(case);
        let titles: Vec<String> = test.titles().into_iter().map(unescaped).collect();
        let fit = |separator: &&str| {
            let whole = titles.join(separator);
            if whole == title {
                Some(Fit::Exact)
            } else if fits_template(&whole, &title) {
                Some(Fit::Filled(whole.len()))
            } else {
                let suites = title.strip_suffix(titles.last()?.as_str())?;
                (!test.definition.scope.is_empty() && suites.ends_with(separator))
                    .then_some(Fit::Loose)
            }
        };
        separators.iter().filter_map(fit).max()
    }

    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        visit(file_of(case).map_or(Location::Unknown, Location::File));
    }

    fn is_whole_file(&self, case: &Case<'_>, file: &RepoPath) -> bool {
        file_of(case).is_some() && case.name.ends_with(file.file_name()) && case.suites.len() <= 1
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
        let title = unescaped(title);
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

/// The whole title of a case, and what may stand between its parts.
fn whole_title(case: &Case<'_>) -> (String, &'static [&'static str]) {
    let class = one_line(case.class);
    let name = one_line(case.name);
    if case.is_from_node {
        let suites = case.suites.iter().map(|suite| one_line(suite));
        (suites.chain([name]).collect::<Vec<_>>().join(" > "), &[" > "])
    } else if name.ends_with(&class) {
        (name, &[" ", " > ", " › "])
    } else if file_of(case).is_some_and(|file| file.ends_with(case.class)) {
        (name, &[" > ", " › "])
    } else {
        (format!("{class} {name}"), &[" "])
    }
}
