//! The reports of GoogleTest, Catch2 and CTest. Only some versions name a file, so none is read.

use std::collections::HashSet;

use super::finder::EXTENSIONS;
use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test};
use crate::languages::titles::one_line;
use crate::path::RepoPath;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let name = test.definition.name.as_str();
        match test.definition.scope.outwards().next() {
            Some(suite) => is_google_test(case, suite, name).then_some(Fit::Exact),
            None => {
                let title = one_line(case.name);
                let rest = title.strip_prefix(name)?;
                // A section follows a slash, and the type of a template a dash.
                let is_part = rest.starts_with('/') || rest.starts_with(" - ");
                if rest.is_empty() {
                    Some(Fit::Exact)
                } else {
                    is_part.then_some(Fit::Filled(name.len()))
                }
            }
        }
    }

    fn locations(&self, _: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        visit(Location::Unknown);
    }

    fn is_whole_file(&self, _: &Case<'_>, _: &RepoPath) -> bool {
        false
    }

    /// Two test programs can have a test of the same name.
    fn is_lookalike(&self, file: &RepoPath, _: &HashSet<&str>) -> bool {
        EXTENSIONS.contains(&file.extension()) && file.as_str().to_lowercase().contains("test")
    }

    fn may_omit_file(&self) -> bool {
        true
    }
}

/// GoogleTest has the class `Prefix/Suite/0` and the name `Name/0`, where only `Suite` and `Name`
/// are sure to be there. CTest has both in one, with `<type>` or a remark after them.
fn is_google_test(case: &Case<'_>, suite: &str, name: &str) -> bool {
    let (class, rest) = match case.class == case.name {
        true => case.name.split_once('.').unwrap_or((case.class, case.name)),
        false => (case.class, case.name),
    };
    let is_suite = match Vec::from_iter(class.split('/'))[..] {
        [only] => only == suite,
        [first, second] => second == suite || (first == suite && !rest.contains('/')),
        [_, middle, ..] => middle == suite,
        [] => false,
    };
    is_suite && rest.split(['/', '<', ' ']).next() == Some(name)
}
