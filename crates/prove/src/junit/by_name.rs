//! What a report says about `junit:NAME` and the scenarios of `.feature` files, which no language's
//! descriptor knows.

use std::collections::{BTreeMap, HashMap};

use accord_formats::spec::{FeatureFile, FeatureScenario};
use accord_formats::{one_line, shortened};
use accord_gate::Outcome;
use accord_source::report::{Case, Status};

use super::failures::{FirstFailures, Judged};
use super::matching::HIDDEN_FAILURE;
use super::report::{Report, ReportError, Summary};

/// How many cases are named when the cited one is missing, or is not the only one.
const SAMPLES: usize = 5;
/// What runners call the case that stands for a class's own set-up and tear-down.
const CLASS_CASES: [&str; 4] = ["", "initializationError", "executionError", "classMethod"];

/// A cited name, with its file if it is a scenario's.
pub(super) struct Named<'a> {
    pub(super) name: &'a str,
    pub(super) feature: Option<FeatureFile>,
}

/// The cases of one test that a cited name fits.
#[derive(Default)]
struct Candidate {
    class: String,
    /// Whether the name has all that the report says of the test.
    is_named_in_full: bool,
    has_subtests: bool,
    failures: FirstFailures,
}

/// The outcome of each of `cited`.
pub(super) fn outcomes(
    report: &Report,
    cited: &[Named<'_>],
) -> Result<(Summary, Vec<Judged>), ReportError> {
    let mut by_words = HashMap::<String, Vec<usize>>::new();
    for (at, named) in cited.iter().enumerate().filter(|(_, it)| it.feature.is_none()) {
        by_words.entry(words(named.name)).or_default().push(at);
    }
    let mut found = Vec::from_iter(cited.iter().map(|_| BTreeMap::<String, Candidate>::new()));
    let mut of_classes = HashMap::<String, FirstFailures>::new();
    let mut samples = Vec::new();
    let summary = report.each_case(&mut |case| {
        let owner = owner(case);
        if samples.len() < SAMPLES {
            samples.push(shortened(&full_name(&owner, case.name), 80));
        }
        if case.status == Status::Failed
            && (CLASS_CASES.contains(&case.name) || case.name == case.class)
        {
            of_classes.entry(case.class.to_owned()).or_default().note(case);
        }
        let mut note = |at: usize, test: String, is_named_in_full: bool| {
            let candidate = found[at].entry(test).or_default();
            case.class.clone_into(&mut candidate.class);
            candidate.is_named_in_full |= is_named_in_full;
            candidate.has_subtests |= case.is_parent;
            candidate.failures.note(case);
        };
        let short = owner.rsplit(['.', '\\', '/']).next().unwrap_or_default();
        let suites = case.suites.join(" ");
        let innermost = case.suites.last().map_or("", String::as_str);
        for name in [case.name, without_parameters(case.name)] {
            for before in [&owner, short, &suites, innermost, ""] {
                for &at in by_words.get(&words(&format!("{before} {name}"))).into_iter().flatten() {
                    note(at, full_name(&owner, name), before == owner);
                }
            }
        }
        for (at, named) in cited.iter().enumerate() {
            if named.feature.as_ref().is_some_and(|file| is_scenario(case, file, named.name)) {
                note(at, String::new(), true);
            }
        }
    })?;
    let judge = |mut candidates: BTreeMap<String, Candidate>| -> Judged {
        if candidates.values().any(|it| it.is_named_in_full) {
            candidates.retain(|_, it| it.is_named_in_full);
        }
        let listed = |names: Vec<&str>| names.join("`, `");
        match Vec::from_iter(candidates.values())[..] {
            [] if samples.is_empty() => (Outcome::Absent, "the report has no tests".into()).into(),
            [] => {
                let names = samples.join("`, `");
                (Outcome::Absent, format!("the report lacks it, and has such as `{names}`")).into()
            }
            [only] => match (only.failures.judged(), of_classes.get(&only.class)) {
                (own, _) if own.outcome != Outcome::Passed => own,
                (_, Some(around)) if !only.class.is_empty() => around.judged(),
                _ if only.has_subtests && summary.hides_failure => {
                    (Outcome::Ambiguous, HIDDEN_FAILURE.into()).into()
                }
                (own, _) => own,
            },
            _ => {
                let names = listed(candidates.keys().take(SAMPLES).map(String::as_str).collect());
                (Outcome::Ambiguous, format!("cite one of `{names}`")).into()
            }
        }
    };
    let outcomes = found.into_iter().map(judge).collect();
    Ok((summary, outcomes))
}

/// The class of a case, or its suites if it has none of its own.
fn owner(case: &Case<'_>) -> String {
    match case.class {
        _ if case.is_from_node || case.class.is_empty() => case.suites.join(" > "),
        // Jest repeats the name.
        class if class == case.name => String::new(),
        class => class.to_owned(),
    }
}

fn full_name(owner: &str, name: &str) -> String {
    if owner.is_empty() { one_line(name) } else { one_line(&format!("{owner}.{name}")) }
}

/// `name` with one space for each of the marks that runners put between its parts.
fn words(name: &str) -> String {
    one_line(&name.replace("::", " ").replace(" > ", " ").replace(['.', '#', '›'], " "))
}

/// `locks` for `locks()`, `locks(int)[1]` and `locks with data set #0`.
fn without_parameters(name: &str) -> &str {
    if let Some((before, _)) = name.split_once(" with data set ") {
        return before;
    }
    let before = name.split(['(', '[']).next().unwrap_or(name);
    let is_call = name.ends_with([')', ']']) && !before.is_empty() && !before.ends_with(' ');
    if is_call { before } else { name }
}

/// Whether `case` is a run of the scenario called `title` in `file`.
fn is_scenario(case: &Case<'_>, file: &FeatureFile, title: &str) -> bool {
    // behave puts the file's name before the Feature's.
    let is_feature = |name: &str| {
        let name = one_line(name);
        name.strip_suffix(&file.title).is_some_and(|it| it.is_empty() || it.ends_with('.'))
    };
    if !is_feature(case.class) && !case.suites.iter().any(|suite| is_feature(suite)) {
        return false;
    }
    let name = one_line(case.name);
    let ranks = || file.scenarios.iter().filter_map(|it| Some((rank(it, &name)?, &it.title)));
    let best = ranks().map(|(rank, _)| rank).max();
    ranks().any(|(rank, own)| Some(rank) == best && own == title)
}

/// How well the name of a case fits `scenario`. The better is the greater.
fn rank(scenario: &FeatureScenario, name: &str) -> Option<usize> {
    let title = &scenario.title;
    let in_rule =
        scenario.rule.as_ref().and_then(|rule| name.strip_prefix(rule)?.strip_prefix(" - "));
    let name = in_rule.unwrap_or(name);
    // The rows of an outline: `TITLE - Examples - #1.1` and `TITLE #2` in Cucumber, and the title
    // with its values and `-- @1.1` in behave.
    let is_row = name.strip_prefix(title.as_str()).is_some_and(|rest| {
        rest.starts_with(" #") || (rest.starts_with(" - ") && rest.contains('#'))
    });
    let filled = name.split(" -- @").next().unwrap_or(name);
    if filled == title {
        return Some(usize::MAX);
    }
    (is_row || fits_outline(title, filled)).then_some(title.len())
}

/// Whether `name` is `title` with a value for each `<parameter>`.
fn fits_outline(title: &str, name: &str) -> bool {
    let mut parts = title.split('<');
    let Some(mut rest) = parts.next().and_then(|first| name.strip_prefix(first)) else {
        return false;
    };
    let pieces = parts.map(|part| part.split_once('>').map_or(part, |(_, after)| after));
    let Some((last, middle)) = Vec::from_iter(pieces).split_last().map(|(a, b)| (*a, b.to_vec()))
    else {
        return false;
    };
    for piece in middle {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}
