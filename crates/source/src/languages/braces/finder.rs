//! Finds the tests that are methods of classes, with those that a class inherits within its file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::declarations::{Method, Outline};
use crate::finder::{Found, TestState};
use crate::languages::titles::unescaped;
use crate::lexer::Tokens;
use crate::limits::MAX_DEPTH;

/// Each class can inherit each method, so without a bound a file could have its size squared.
const MAX_INHERITED: usize = 10_000;

/// The methods of each class that can be run. `judge` gives the state and the body of a method in
/// the class with some index.
///
/// A report has an inherited test under the class that inherits it. So those of an abstract class
/// are left out, unless the file has such a class too.
pub(crate) fn tests_of_classes(
    tokens: &Tokens<'_>,
    outline: &Outline,
    judge: impl Fn(&Method, usize) -> (TestState, Range<usize>),
) -> Vec<Found> {
    let classes = &outline.classes;
    let mut methods = vec![Vec::new(); classes.len()];
    for method in &outline.methods {
        method.class.into_iter().for_each(|class| methods[class].push(method));
    }
    let by_name: HashMap<&str, usize> =
        classes.iter().map(|it| it.name.as_str()).zip(0..).collect();
    let base_of = |class: &usize| {
        let mut bases = classes[*class].bases.iter().filter_map(|it| by_name.get(it.as_str()));
        bases.find(|base| *base != class).copied()
    };
    let mut found = Vec::new();
    let mut inherited = 0;
    for (index, class) in classes.iter().enumerate() {
        if class.head.has_word(tokens, &["abstract", "interface"]) {
            continue;
        }
        let mut overridden = HashSet::new();
        for owner in std::iter::successors(Some(index), base_of).take(MAX_DEPTH) {
            inherited += if owner == index { 0 } else { methods[owner].len() };
            if owner != index && inherited > MAX_INHERITED {
                break;
            }
            for method in methods[owner].iter().filter(|it| !overridden.contains(&it.name)) {
                let (state, body) = judge(method, index);
                let mut test = Found::new(class.scope.clone(), method.name.clone(), state, body);
                test.definition.display_name = display_name(tokens, method);
                found.push(test);
            }
            overridden.extend(methods[owner].iter().map(|method| &method.name));
        }
    }
    // A helper may have the name of the test that calls it, with other parameters.
    let key = |it: &Found| (it.definition.scope.clone(), it.definition.name.clone());
    let tests: HashSet<_> = found.iter().filter(|it| it.is_test()).map(key).collect();
    found.retain(|it| it.is_test() || !tests.contains(&key(it)));
    found
}

/// The text of `@DisplayName("…")`, or of `[Fact(DisplayName = "…")]`.
fn display_name(tokens: &Tokens<'_>, method: &Method) -> Option<String> {
    let own = method.head.annotation(&["DisplayName"]).map(|it| it.arguments.start);
    let mut all = method.head.annotations.iter();
    let at = own.or_else(|| all.find_map(|it| it.argument(tokens, "DisplayName")))?;
    Some(unescaped(&tokens.literal(at)?)).filter(|text| !text.is_empty())
}
