//! How each family of runners spells a test's file and name.

use accord_formats::source::{Definition, fills};
use accord_formats::{RepoPath, one_line};

use super::report::Case;
use super::sources::Sources;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Test<'a> {
    pub(super) path: &'a RepoPath,
    pub(super) scope: &'a [String],
    pub(super) name: &'a str,
}

impl<'a> Test<'a> {
    pub(super) fn defined(path: &'a RepoPath, definition: &'a Definition) -> Self {
        Self { path, scope: &definition.scope, name: &definition.name }
    }

    fn titles(&self) -> Vec<&'a str> {
        self.scope.iter().map(String::as_str).chain([self.name]).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Python,
    Go,
    Script,
}

/// How much of a file's path a case names; the better is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Unnamed,
    /// So many bytes of its end, as from a runner that was started in a subfolder.
    End(usize),
    Whole,
}

/// How well a case's name fits a test; the better is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// Only the name fits, inside suites whose titles the source does not spell out.
    Loose,
    /// With values for the placeholders of a title of this length.
    Filled(usize),
    Exact,
}

impl Dialect {
    pub(super) fn of(path: &RepoPath) -> Self {
        match path.extension() {
            "py" => Self::Python,
            "go" => Self::Go,
            _ => Self::Script,
        }
    }
}

/// The cases that may be from `path`, each with how much of that it names.
pub(super) fn places<'a>(
    cases: &'a [Case],
    path: &RepoPath,
    sources: &Sources<'_>,
) -> Vec<(&'a Case, Place)> {
    let dialect = Dialect::of(path);
    let package = if dialect == Dialect::Go { sources.go_package(path) } else { None };
    let package = package.unwrap_or_else(|| path.parent().to_string());
    let by_path = |file: &str| place_of(path.as_str(), &sources.relative(file));
    let place = |case: &Case| match dialect {
        Dialect::Python => {
            let dotted = if case.class.is_empty() { &case.name } else { &case.class };
            let by_module = in_module(path, dotted).map(|(place, _)| place);
            match case.file.as_deref() {
                Some(file) => by_path(file).map(|place| by_module.unwrap_or(place)),
                None => by_module,
            }
        }
        Dialect::Go => {
            let names = case.suites.last().into_iter().chain([&case.class]);
            // The suite has the import path, and the class often only its end.
            names.filter(|name| !name.is_empty()).take(1).find_map(|name| place_of(&package, name))
        }
        Dialect::Script => script_file(case).map_or(Some(Place::Unnamed), by_path),
    };
    cases.iter().filter_map(|case| Some((case, place(case)?))).collect()
}

fn place_of(path: &str, named: &str) -> Option<Place> {
    match path.strip_suffix(named)? {
        "" => Some(Place::Whole),
        before => before.ends_with('/').then_some(Place::End(named.len())),
    }
}

/// pytest's `tests.test_login.TestLockout`: how much of `path` it names, and the classes after it.
fn in_module<'a>(path: &RepoPath, dotted: &'a str) -> Option<(Place, &'a str)> {
    let module = path.as_str().strip_suffix(".py")?;
    let ends = module.match_indices('/').map(|(at, _)| &module[at + 1..]);
    [module].into_iter().chain(ends).find_map(|end| {
        let rest = dotted.strip_prefix(&end.replace('/', "."))?;
        let classes = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        Some((place_of(module, end)?, classes))
    })
}

/// Vitest and Playwright put the file in the class. Jest repeats the title there.
fn script_file(case: &Case) -> Option<&str> {
    let is_script = |name: &str| {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&extension)
    };
    let is_title = case.class == case.name && case.suites.first() != Some(&case.class);
    let in_class = (is_script(&case.class) && !is_title).then_some(case.class.as_str());
    // Node reports a file that does not load as a test, named by its path.
    let is_node_file = case.is_from_node && case.name.starts_with('/') && is_script(&case.name);
    case.file.as_deref().or(in_class).or(is_node_file.then_some(case.name.as_str()))
}

/// The whole title of a script's case, and what stands between its parts.
fn script_title(case: &Case) -> (String, &'static [&'static str]) {
    let (class, name) = (one_line(&case.class), one_line(&case.name));
    if case.is_from_node {
        let suites = case.suites.iter().map(|suite| one_line(suite));
        (suites.chain([name]).collect::<Vec<_>>().join(" > "), &[" > "])
    } else if name.ends_with(&class) {
        (name, &[" ", " > ", " › "])
    } else if script_file(case).is_some_and(|file| file.ends_with(&case.class)) {
        (name, &[" > ", " › "])
    } else {
        (format!("{class} {name}"), &[" "])
    }
}

/// A string literal's text with its commonest escapes read.
fn unescaped(title: &str) -> String {
    let pieces = title.split(r"\\").map(|piece| {
        piece.replace(r"\n", " ").replace(r"\t", " ").replace(r"\`", "`").replace(r"\$", "$")
    });
    one_line(&pieces.collect::<Vec<_>>().join("\\"))
}

/// Whether `case`, if it is from the test's file, is a run of `test`.
pub(super) fn fit(case: &Case, test: Test<'_>) -> Option<Fit> {
    match Dialect::of(test.path) {
        Dialect::Python => {
            // A report that has the file may leave the module out of the class.
            let bare = case.file.as_ref().map(|_| case.class.as_str());
            let classes = in_module(test.path, &case.class).map(|(_, classes)| classes).or(bare)?;
            // `[…]` holds parameters, and `@…` a group of pytest-xdist.
            let name = case.name.split(['[', '@']).next()?;
            (name == test.name && classes == test.scope.join(".")).then_some(Fit::Exact)
        }
        Dialect::Go => {
            let whole = test.titles().join("/");
            // `#01` tells apart subtests with one name.
            let rest = case.name.strip_prefix(&whole);
            let is_numbered = |rest: &str| {
                rest.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok())
            };
            if rest.is_some_and(|rest| rest.is_empty() || is_numbered(rest)) {
                return Some(Fit::Exact);
            }
            // A method of a suite runs as a subtest of the function that starts the suite.
            (case.name.split_once('/')?.1 == whole).then_some(Fit::Loose)
        }
        Dialect::Script => {
            let (title, separators) = script_title(case);
            let titles: Vec<String> = test.titles().into_iter().map(unescaped).collect();
            let fit = |separator: &&str| {
                let whole = titles.join(separator);
                if whole == title {
                    Some(Fit::Exact)
                } else if fills(&whole, &title) {
                    Some(Fit::Filled(whole.len()))
                } else {
                    let suites = title.strip_suffix(titles.last()?.as_str())?;
                    (!test.scope.is_empty() && suites.ends_with(separator)).then_some(Fit::Loose)
                }
            };
            separators.iter().filter_map(fit).max()
        }
    }
}

/// Whether `case` is a subtest of `parent`.
pub(super) fn is_inside(case: &Case, parent: &Case, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Go => {
            case.name.strip_prefix(&parent.name).is_some_and(|rest| rest.starts_with('/'))
        }
        Dialect::Script if case.is_from_node => {
            let below = case.suites.strip_prefix(parent.suites.as_slice());
            below.is_some_and(|below| below.first() == Some(&parent.name))
        }
        _ => false,
    }
}

/// Whether `case` stands for the test's whole file or package, or for the hooks of its suite.
pub(super) fn surrounds(case: &Case, test: Test<'_>) -> bool {
    match Dialect::of(test.path) {
        Dialect::Python => case.class.is_empty() && in_module(test.path, &case.name).is_some(),
        Dialect::Go => case.name == "TestMain" || case.name.starts_with('['),
        Dialect::Script => {
            let is_suite =
                |depth| case.file.is_none() && test.scope[..depth].join(" > ") == case.name;
            script_file(case).is_some()
                && (case.name.ends_with(test.path.file_name()) && case.suites.len() <= 1
                    || (1..=test.scope.len()).any(is_suite))
        }
    }
}
