//! JUnit XML. It has a failure or an error exactly when the command fails.

use accord_formats::shortened;
use accord_gate::{Severity, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::matrix::{Kind, Mark, Row};
use super::report::{CiFinding, CiReport};
use crate::render::escape::Syntax;

pub(crate) fn render(report: &CiReport) -> Result<String, quick_junit::SerializeError> {
    let cases = Cases(report);
    let is_let_through = report.verdict.is_some_and(|verdict| verdict != Verdict::Blocked);
    let mark = if is_let_through { Mark::Done } else { Mark::Failing };
    let message = format!("{}: {}", report.headline, report.summary);
    let mut suites = vec![suite("gate", [cases.case("verdict", mark, &message, &message)])];
    suites
        .push(suite("findings", report.findings.iter().map(|finding| cases.finding_case(finding))));
    for group in &report.matrix {
        let rows = group.rows.iter().map(|row| cases.row_case(group.kind, row));
        suites.push(suite(&group.name, rows));
    }
    let results = report.results.iter().map(|test| {
        let mark = if test.passed { Mark::Done } else { Mark::Failing };
        cases.case(
            &test.target,
            mark,
            &test.outcome,
            &format!("$ {}\n{}", test.command, test.output),
        )
    });
    suites.push(suite("evidence", results));
    let mut junit = Report::new("accord");
    junit.add_test_suites(suites.into_iter().filter(|suite| !suite.test_cases.is_empty()));
    Ok(Syntax::Markup.escape_runner_commands(&junit.to_string()?))
}

fn suite(name: &str, cases: impl IntoIterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(format!("accord.{name}"));
        suite.add_test_case(case);
    }
    suite
}

/// Makes test cases, whose status depends on the verdict as well as on their own result.
struct Cases<'a>(&'a CiReport);

impl Cases<'_> {
    fn finding_case(&self, finding: &CiFinding) -> TestCase {
        let mark = if finding.severity == Severity::Error { Mark::Failing } else { Mark::Open };
        let place = finding.place.as_ref().map(|at| format!("{}:{}: ", at.path, at.line));
        let detail =
            format!("{}{}\nhelp: {}", place.unwrap_or_default(), finding.message, finding.help);
        // Services follow a case from run to run by its name, and keep one case of each name.
        let name = format!("{}[{}] {}", finding.severity, finding.code, finding.fingerprint.cut(8));
        let mut case = self.case(&name, mark, &finding.message, &detail);
        case.extra.extend(finding.place.iter().map(|at| ("file".into(), at.path.as_str().into())));
        case
    }

    fn row_case(&self, kind: Kind, row: &Row) -> TestCase {
        let (name, linked) = match kind {
            Kind::Spec => (format!("{} {}", row.id, shortened(&row.text, 120)), "Wish"),
            Kind::Task => (row.id.clone(), "Criterion"),
        };
        let mut detail: Vec<String> =
            row.links.iter().map(|id| format!("{linked}: {id}")).collect();
        detail.extend(row.scenarios.iter().map(|it| format!("Scenario: {}", it.title)));
        detail.extend(row.evidence.iter().cloned());
        let message = [std::slice::from_ref(&row.status), &row.outcomes].concat().join(", ");
        self.case(&name, row.mark, &message, &detail.join("\n"))
    }

    fn case(&self, name: &str, mark: Mark, message: &str, detail: &str) -> TestCase {
        let mut status = match (mark, self.0.verdict) {
            (Mark::Done, _) => TestCaseStatus::success(),
            (_, None) => TestCaseStatus::non_success(NonSuccessKind::Error),
            (Mark::Failing, _) if self.0.fails => {
                TestCaseStatus::non_success(NonSuccessKind::Failure)
            }
            _ => TestCaseStatus::skipped(),
        };
        status.set_message(message).set_description(detail);
        let mut case = TestCase::new(name, status);
        if mark == Mark::Done && !detail.is_empty() {
            case.set_system_out(detail);
        }
        case
    }
}
