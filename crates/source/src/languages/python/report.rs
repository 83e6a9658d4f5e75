//! pytest's reports, which name a test's module and classes as `tests.test_login.TestLockout`.

use std::collections::HashSet;

use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test, Unseen, path_suffixes};
use crate::finder::TestState;
use crate::path::RepoPath;

/// No system has longer paths.
const MAX_PATH_BYTES: usize = 4096;

pub(super) struct Naming;

impl ReportNaming for Naming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        // `[…]` holds parameters, and `@…` a group of pytest-xdist.
        let rest = case.name.split(['[', '@']).next()?.strip_prefix(&test.definition.name)?;
        // `parameterized` and `ddt` put a method for each case in its place: `test_costs_0_small`.
        let number = rest.strip_prefix('_').and_then(|rest| rest.split('_').next());
        let fit = match number {
            _ if rest.is_empty() => Fit::Exact,
            Some(number) if number.parse::<u32>().is_ok() => Fit::Loose,
            _ => return None,
        };
        // A report that has the file may leave the module out of the class.
        let classes = after_module(test.path, case.class).or(case.file.map(|_| case.class))?;
        (classes == test.definition.scope.names().join(".")).then_some(fit)
    }

    fn locations(&self, case: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        if let Some(file) = case.file {
            return visit(Location::File(file));
        }
        // Nothing shows where the module ends and the classes start.
        let dotted = if case.class.is_empty() { case.name } else { case.class };
        let ends = dotted.match_indices('.').map(|(at, _)| at).chain([dotted.len()]);
        for end in ends.take_while(|end| *end <= MAX_PATH_BYTES) {
            visit(Location::Module(&dotted[..end]));
        }
    }

    fn is_whole_file(&self, case: &Case<'_>, file: &RepoPath) -> bool {
        case.class.is_empty() && case.name.rsplit('.').next() == Some(file.stem())
    }

    fn is_lookalike(&self, file: &RepoPath, cited_names: &HashSet<&str>) -> bool {
        cited_names.contains(file.file_name())
    }

    fn state_of_unseen(&self, unseen: &Unseen<'_>) -> Option<TestState> {
        super::unseen::state(unseen)
    }

    fn module_name(&self, path: &str) -> Option<String> {
        Some(path.strip_suffix(".py")?.replace('/', "."))
    }
}

/// The classes in `dotted`, if it starts with the module of `path`.
fn after_module<'a>(path: &RepoPath, dotted: &'a str) -> Option<&'a str> {
    path_suffixes(path.as_str()).find_map(|suffix| {
        let rest = dotted.strip_prefix(&Naming.module_name(suffix)?)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    })
}
