//! JUnit XML. It has a failure or an error exactly when the command fails.

use accord_formats::shortened;
use accord_gate::{Severity, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::matrix::{Kind, Mark, Row};
use super::sheet::{Entry, Sheet};

pub(super) fn report(sheet: &Sheet) -> Report {
    let cases = Cases(sheet);
    let is_let_through = sheet.verdict.is_some_and(|verdict| verdict != Verdict::Blocked);
    let mark = if is_let_through { Mark::Done } else { Mark::Failing };
    let said = format!("{}: {}", sheet.headline, sheet.grounds);
    let mut suites = vec![suite("gate", [cases.case("verdict", mark, &said, &said)])];
    suites.push(suite("findings", sheet.findings.iter().map(|entry| cases.of_finding(entry))));
    for group in &sheet.matrix {
        let rows = group.rows.iter().map(|row| cases.of_row(group.kind, row));
        suites.push(suite(&group.name, rows));
    }
    let results = sheet.results.iter().map(|ran| {
        let mark = if ran.passed { Mark::Done } else { Mark::Failing };
        cases.case(&ran.target, mark, &ran.outcome, &format!("$ {}\n{}", ran.command, ran.output))
    });
    suites.push(suite("evidence", results));
    let mut report = Report::new("accord");
    report.add_test_suites(suites.into_iter().filter(|suite| !suite.test_cases.is_empty()));
    report
}

fn suite(name: &str, cases: impl IntoIterator<Item = TestCase>) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for mut case in cases {
        case.set_classname(format!("accord.{name}"));
        suite.add_test_case(case);
    }
    suite
}

struct Cases<'a>(&'a Sheet);

impl Cases<'_> {
    fn of_finding(&self, entry: &Entry) -> TestCase {
        let mark = if entry.severity == Severity::Error { Mark::Failing } else { Mark::Open };
        let place = entry.place.as_ref().map(|at| format!("{}:{}: ", at.path, at.line));
        let detail =
            format!("{}{}\nhelp: {}", place.unwrap_or_default(), entry.message, entry.help);
        // Services follow a case from run to run by its name, and keep one case of each name.
        let name = format!("{}[{}] {}", entry.severity, entry.code, entry.fingerprint.cut(8));
        let mut case = self.case(&name, mark, &entry.message, &detail);
        case.extra.extend(entry.place.iter().map(|at| ("file".into(), at.path.as_str().into())));
        case
    }

    fn of_row(&self, kind: Kind, row: &Row) -> TestCase {
        let (name, linked) = match kind {
            Kind::Spec => (format!("{} {}", row.id, shortened(&row.text, 120)), "Wish"),
            Kind::Task => (row.id.clone(), "Criterion"),
        };
        let mut detail: Vec<String> =
            row.links.iter().map(|id| format!("{linked}: {id}")).collect();
        detail.extend(row.scenarios.iter().map(|it| format!("Scenario: {}", it.title)));
        detail.extend(row.evidence.iter().cloned());
        let said = [std::slice::from_ref(&row.status), &row.outcomes].concat().join(", ");
        self.case(&name, row.mark, &said, &detail.join("\n"))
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
