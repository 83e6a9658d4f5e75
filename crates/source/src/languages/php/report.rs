//! PHPUnit's reports, which name the file that defines a test, and the class that runs it.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test};
use crate::path::RepoPath;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        // `testMany with data set #0`
        case.name.split(' ').next().filter(|name| *name == test.definition.name)?;
        let class = test.definition.scope.names().join(".").replace('\\', ".");
        // Any other class has inherited it.
        Some(if case.class.replace('\\', ".") == class { Fit::Exact } else { Fit::Method })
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

    /// The case of an inherited test lacks the words of its class.
    fn fixed_text<'a>(&self, _: &'a str) -> Cow<'a, str> {
        "".into()
    }
}
