//! The reports of the JVM and .NET, which name a test's class with its package, and no file.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::descriptor::report::{Case, Fit, Location, ReportNaming, Test, Unseen, split_at_all};
use crate::finder::{TestState, without_arguments};
use crate::path::RepoPath;

/// What Surefire and Gradle call a case that stands for the set-up or tear-down of a class.
const HOOK_CASES: [&str; 4] = ["", "classMethod", "executionError", "initializationError"];

pub(crate) struct ClassNaming {
    /// Texts of which a file has one if a class in it inherits.
    pub(crate) inherits: &'static [&'static str],
}

/// A class as `a.b.Outer.Inner`. Reports have `$` or `+` before a nested one, and NUnit has the
/// arguments of a fixture after it.
fn dotted(class: &str) -> String {
    class.split('(').next().unwrap_or_default().replace(['$', '+'], ".")
}

/// The citation of an inherited test may leave out the class, or its package. The path then says
/// what they are.
fn is_class_of(test: Test<'_>, reported: &str) -> bool {
    let cited = dotted(&test.definition.scope.names().join("."));
    let class = if cited.is_empty() { test.path.stem() } else { &cited };
    let folders = format!(".{}.", test.path.parent().as_str().replace('/', "."));
    dotted(reported)
        .strip_suffix(class)
        .is_some_and(|package| package.is_empty() || folders.ends_with(&format!(".{package}")))
}

impl ReportNaming for ClassNaming {
    fn fit(&self, case: &Case<'_>, test: Test<'_>) -> Option<Fit> {
        let name = case.name.strip_prefix(case.class).and_then(|rest| rest.strip_prefix('.'));
        // `locks()`, `many(int)[1]`, `many{int}[1]`, `Many(n: 1)`, `Many (1)` or `Many<T>(1)`
        let fit = |own: &String| {
            let rest = name.unwrap_or(case.name).strip_prefix(own.as_str())?;
            let is_whole = rest.is_empty() || rest.starts_with(['(', '[', '{', '<']);
            is_whole
                .then_some(Fit::Exact)
                .or(rest.starts_with(" (").then_some(Fit::Filled(own.len())))
        };
        let names = [&test.definition.name].into_iter().chain(&test.definition.display_name);
        names.filter_map(fit).max().filter(|_| is_class_of(test, case.class))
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

    fn titles_in(&self, cited: &str) -> Vec<String> {
        let name = without_arguments(cited).split('(').next().unwrap_or_default();
        split_at_all(name, &["::", ".", "#", "$"])
    }

    fn state_of_unseen(&self, unseen: &Unseen<'_>) -> Option<TestState> {
        let has_class = unseen.scope.last().is_none_or(|class| unseen.has_any(&[class]));
        let is_helper = unseen.defined.iter().any(|it| it.name == unseen.name);
        let may_have_tests = unseen.has_any(self.inherits) && unseen.has_any(&["Test", "Fact"]);
        (may_have_tests && has_class && !is_helper).then_some(TestState::Runs)
    }

    fn may_omit_file(&self) -> bool {
        true
    }

    /// A case with a display name has no word of the method's name.
    fn fixed_text<'a>(&self, _: &'a str) -> Cow<'a, str> {
        "".into()
    }

    fn hook_names(&self, test: Test<'_>) -> Vec<String> {
        let scopes = test.definition.scope.names();
        (1..=scopes.len()).map(|depth| scopes[..depth].join(".")).collect()
    }

    fn hook_name<'a>(&self, case: &Case<'a>) -> Cow<'a, str> {
        dotted(case.class).into()
    }

    fn may_be_hook(&self, case: &Case<'_>) -> bool {
        HOOK_CASES.contains(&case.name) || case.name == case.class
    }
}
