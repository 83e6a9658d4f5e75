//! The reports of the JVM and .NET, which name a test's class with its package, and no file.

use std::collections::HashSet;

use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test};
use crate::path::RepoPath;

pub(crate) struct ClassNaming;

/// A class as `a.b.Outer.Inner`. Reports have `$` or `+` before a nested one, and NUnit has the
/// arguments of a fixture after it.
fn dotted(class: &str) -> String {
    class.split('(').next().unwrap_or_default().replace(['$', '+'], ".")
}

impl ReportNaming for ClassNaming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let class = dotted(&test.definition.scope.names().join("."));
        let name = case.name.strip_prefix(case.class).and_then(|rest| rest.strip_prefix('.'));
        // `locks()`, `many(int)[1]`, `many{int}[1]`, `many[0]`, `Many(n: 1)`, `Many (1)`, `Many<T>(1)`
        let rest = name.unwrap_or(case.name).strip_prefix(test.definition.name.as_str())?;
        let is_whole = rest.is_empty() || rest.starts_with(['(', '[', '{', '<']);
        let fit = match rest.starts_with(" (") {
            true => Fit::Filled(test.definition.name.len()),
            false => is_whole.then_some(Fit::Exact)?,
        };
        (dotted(case.class) == class).then_some(fit)
    }

    fn locations(&self, _: &Case<'_>, visit: &mut dyn FnMut(Location<'_>)) {
        visit(Location::Unknown);
    }

    fn is_whole_file(&self, _: &Case<'_>, _: &RepoPath) -> bool {
        false
    }

    /// Two modules of a project can have the same class.
    fn is_lookalike(&self, file: &RepoPath, cited_names: &HashSet<&str>) -> bool {
        cited_names.contains(file.file_name())
    }

    fn may_omit_file(&self) -> bool {
        true
    }
}
