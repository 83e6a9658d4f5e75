//! How each family of runners spells a test's file and name.

use std::borrow::Cow;

use accord_formats::source::{Definition, fills, fixed_pieces};
use accord_formats::{RepoPath, one_line};

use super::report::Case;
use super::sources::SuiteStarts;

#[derive(Clone, Copy)]
pub(super) struct Test<'a> {
    pub(super) path: &'a RepoPath,
    pub(super) definition: &'a Definition,
    /// For a method of a Go suite and its subtests, the functions of its package that start suites.
    pub(super) suite_starts: Option<&'a SuiteStarts>,
}

impl<'a> Test<'a> {
    /// Those that a report shows, which a Go suite's type is not among.
    pub(super) fn titles(&self) -> Vec<&'a str> {
        self.definition.titles().split_off(usize::from(self.suite_starts.is_some()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Python,
    Go,
    Script,
}

/// How well a case's name fits a test; the better is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// Only the name fits, inside suites whose titles the source does not spell out.
    Loose,
    /// A Go suite's method, under a function that is not known to start this suite.
    Method,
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

/// `path`, and what is left of it as each leading folder is dropped.
pub(super) fn ends(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    [path].into_iter().chain(ends).filter(|end| !end.is_empty())
}

/// What follows the module of `path` in pytest's `tests.test_login.TestLockout`.
fn classes<'a>(path: &RepoPath, dotted: &'a str) -> Option<&'a str> {
    ends(path.as_str().strip_suffix(".py")?).find_map(|end| {
        let rest = dotted.strip_prefix(&end.replace('/', "."))?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') }
    })
}

/// Vitest and Playwright put the file in the class. Jest repeats the title there.
pub(super) fn script_file<'a>(case: &Case<'a>) -> Option<&'a str> {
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

/// The whole title of a script's case, and what stands between its parts.
fn script_title(case: &Case<'_>) -> (String, &'static [&'static str]) {
    let class = one_line(case.class);
    let name = one_line(case.name);
    if case.is_from_node {
        let suites = case.suites.iter().map(|suite| one_line(suite));
        (suites.chain([name]).collect::<Vec<_>>().join(" > "), &[" > "])
    } else if name.ends_with(&class) {
        (name, &[" ", " > ", " › "])
    } else if script_file(case).is_some_and(|file| file.ends_with(case.class)) {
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

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// A title with only the words that every run of its test has: none that touches a placeholder.
pub(super) fn fixed_text(title: &str, dialect: Dialect) -> Cow<'_, str> {
    if dialect != Dialect::Script {
        return title.into();
    }
    let title = unescaped(title);
    let mut pieces = fixed_pieces(&title);
    for at in 1..pieces.len() {
        pieces[at - 1] = pieces[at - 1].trim_end_matches(is_in_word);
        pieces[at] = pieces[at].trim_start_matches(is_in_word);
    }
    pieces.join(" ").into()
}

/// Whether `case`, if it is from the test's file, is a run of `test`.
pub(super) fn fit(case: &Case<'_>, test: Test<'_>, dialect: Dialect) -> Option<Fit> {
    let Definition { scope, name, .. } = test.definition;
    match dialect {
        Dialect::Python => {
            // `[…]` holds parameters, and `@…` a group of pytest-xdist.
            case.name.split(['[', '@']).next().filter(|reported| reported == name)?;
            // A report that has the file may leave the module out of the class.
            let classes = classes(test.path, case.class).or(case.file.map(|_| case.class))?;
            (classes == scope.names().join(".")).then_some(Fit::Exact)
        }
        Dialect::Go => {
            let whole = test.titles().join("/");
            // `#01` tells apart subtests with one name.
            let numbered = case.name.rsplit_once('#').filter(|(_, it)| it.parse::<u32>().is_ok());
            let mut names = [case.name].into_iter().chain(numbered.map(|(name, _)| name));
            let before = names.find_map(|name| name.strip_suffix(&whole))?;
            let Some(starts) = test.suite_starts else {
                return before.is_empty().then_some(Fit::Exact);
            };
            // A method of a suite runs as a subtest of the function that starts the suite.
            let function = before.strip_suffix('/')?.split('/').next()?;
            let suite = scope.outwards().last()?;
            let is_started = starts.get(function).is_some_and(|names| {
                ["", "new"]
                    .iter()
                    .any(|new| names.contains(&format!("{new}{suite}").to_lowercase()))
            });
            Some(if is_started { Fit::Exact } else { Fit::Method })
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
                    (!scope.is_empty() && suites.ends_with(separator)).then_some(Fit::Loose)
                }
            };
            separators.iter().filter_map(fit).max()
        }
    }
}

/// Whether `case` stands for the whole of its file or package, as one that did not load does.
pub(super) fn is_whole_file(case: &Case<'_>, file_name: &str, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Python => {
            let module = case.name.rsplit('.').next();
            case.class.is_empty() && module == file_name.strip_suffix(".py")
        }
        Dialect::Go => case.name == "TestMain" || case.name.starts_with('['),
        Dialect::Script => {
            script_file(case).is_some() && case.name.ends_with(file_name) && case.suites.len() <= 1
        }
    }
}

/// Vitest reports the hooks of a suite as a case that has the suite's title.
pub(super) fn may_be_hooks(case: &Case<'_>) -> bool {
    case.file.is_none() && script_file(case).is_some()
}

/// The titles under which the hooks around `test` would be reported.
pub(super) fn suite_titles(test: Test<'_>, dialect: Dialect) -> Vec<String> {
    let suites =
        if dialect == Dialect::Script { test.definition.scope.names() } else { Vec::new() };
    (1..=suites.len()).map(|depth| suites[..depth].join(" > ")).collect()
}
