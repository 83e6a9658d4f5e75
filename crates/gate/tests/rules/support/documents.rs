//! Sample specs, tasks and tests, and the repositories that most cases start from.

use super::Repo;

pub(crate) const CONFIG: &str = "accord.toml";
pub(crate) const SPEC: &str = "wiki/specs/account-lockout.md";
pub(crate) const CODE: &str = "src/lib.rs";
pub(crate) const TESTS: &str = "tests/lockout.rs";
pub(crate) const EVIDENCE: &str = "tests/lockout.rs::locks_on_fifth";
/// How the path of each file of the task AUTH-0001 starts.
pub(crate) const TASK: &str = "datarim/tasks/AUTH-0001";
pub(crate) const WISHES: &str = "datarim/tasks/AUTH-0001-expectations.md";
pub(crate) const REQUEST: &str = "datarim/tasks/AUTH-0001-init-task.md";
pub(crate) const DESCRIPTION: &str = "datarim/tasks/AUTH-0001-task-description.md";

pub(crate) const REAL_TEST: &str =
    "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n";
pub(crate) const HOLLOW_TEST: &str = "#[test]\nfn locks_on_fifth() {\n    todo!()\n}\n";
pub(crate) const REQUEST_TEXT: &str = "# AUTH-0001\n\n## Operator brief (verbatim)\n\nLock it.\n\n\
    ## Append-log (operator amendments)\n";
/// A paragraph to add to a document, which changes nothing that it asks for.
pub(crate) const REMARK: &str = "\n## Remarks\n\nOne more thought.\n";

pub(crate) const REQUIRE_APPROVAL: &str = "[gate]\nrequire_approval = true\n";
pub(crate) const REQUIRE_PROOF: &str = "[gate]\nrequire_proof = true\n";
/// Defines `check:latency`.
pub(crate) const CHECK: &str = "[checks.latency]\ncommand = 'sh bench.sh'\n";

/// A spec with one criterion for each status and evidence. The first row is on line 7.
pub(crate) fn spec(rows: &[(&str, &str)]) -> String {
    let mut table = String::new();
    let mut scenarios = String::new();
    for ((status, evidence), n) in rows.iter().zip(1..) {
        table += &format!("| AC-{n:03} | Rule {n} holds. | {status} | {evidence} |\n");
        scenarios += &format!("  Scenario: AC-{n:03} Rule {n}\n    Then rule {n} holds\n");
    }
    format!(
        "# Spec: Account lockout\n\n## Acceptance Contract\n\n\
         | ID | Requirement | Status | Evidence |\n| --- | --- | --- | --- |\n{table}\n\
         ## Acceptance criteria\n\n```gherkin\nFeature: Lockout\n{scenarios}```\n"
    )
}

/// A spec with one criterion for each phase and status. Each cites the real test.
pub(crate) fn phased(rows: &[(&str, &str)]) -> String {
    let cells = Vec::from_iter(rows.iter().map(|(phase, _)| format!("{EVIDENCE} | {phase}")));
    let statuses = rows.iter().map(|(_, status)| *status);
    spec(&Vec::from_iter(statuses.zip(cells.iter().map(String::as_str))))
        .replace("| Evidence |\n|", "| Evidence | Phase |\n| --- |")
}

/// An expectations file with the wishes `wish-1`, `wish-2` and so on.
///
/// Each has its statuses so far, as in `"missed met"`, and more fields, one on each line.
pub(crate) fn wishes(list: &[(&str, &str)]) -> String {
    let mut text = "---\ntask_id: AUTH-0001\nartifact: expectations\nschema_version: 2\n\
        captured_at: 2026-01-05\ncaptured_by: /dr-init\nstatus: canonical\n---\n\n\
        # AUTH-0001\n\n## Expectations\n\n"
        .to_owned();
    for ((statuses, fields), n) in list.iter().zip(1..) {
        text += &format!(
            "- **{n}. Wish {n}**\n  - wish_id: wish-{n}\n  - What I want to verify: It is safe\n  \
             - How to verify (success criterion): Try it\n"
        );
        let kind = (!fields.contains("evidence_type")).then_some("evidence_type: empirical");
        text.extend(fields.lines().chain(kind).map(|field| format!("  - {field}\n")));
        text += "  - #### Status history\n";
        let mut last = "pending";
        for status in statuses.split(' ') {
            text += &format!(
                "    - 2026-01-05T10:00:00Z / 10:00 UTC · accord · {last} → {status} · \
                 reason: as seen\n"
            );
            last = status;
        }
        text += &format!("  - #### Current status\n    - {last}\n");
    }
    text
}

/// A task's description, with this frontmatter.
pub(crate) fn description(fields: &str) -> String {
    format!("---\nid: AUTH-0001\ntitle: Lockout\n{fields}\n---\n\n# AUTH-0001\n")
}

/// An empty change, to a protected branch that has these settings.
pub(crate) fn with_config(settings: &str) -> Repo {
    Repo::new().write(CONFIG, settings).land()
}

/// A change that adds a spec and a test. The spec's one criterion is covered.
pub(crate) fn finished() -> Repo {
    Repo::new().finished()
}

/// The same, with the criterion open.
pub(crate) fn unfinished() -> Repo {
    Repo::new().spec(&[("blocked", "")])
}

/// A change that adds a wish as the template has it.
pub(crate) fn unfilled_wish() -> Repo {
    let texts = ["Wish 1", "It is safe", "Try it"];
    let repo = Repo::new().wish("pending", "");
    texts.iter().fold(repo, |repo, text| repo.edit(WISHES, text, "TODO(accord): fill this in"))
}

impl Repo {
    /// Writes [`spec`] and the real test.
    pub(crate) fn spec(&self, rows: &[(&str, &str)]) -> Self {
        self.write(SPEC, spec(rows)).write(TESTS, REAL_TEST)
    }

    /// Writes [`phased`] and the real test.
    pub(crate) fn phased(&self, rows: &[(&str, &str)]) -> Self {
        self.write(SPEC, phased(rows)).write(TESTS, REAL_TEST)
    }

    /// Writes a spec whose one criterion is implemented and cites `evidence`, and the real test.
    pub(crate) fn citing(&self, evidence: &str) -> Self {
        self.spec(&[("implemented", evidence)])
    }

    pub(crate) fn finished(&self) -> Self {
        self.citing(EVIDENCE)
    }

    /// Gives the spec this frontmatter.
    pub(crate) fn frontmatter(&self, fields: &str) -> Self {
        self.write(SPEC, format!("---\n{fields}\n---\n{}", self.read(SPEC)))
    }

    /// Makes the spec one of the task AUTH-0001.
    pub(crate) fn of_task(&self) -> Self {
        self.frontmatter("task: AUTH-0001")
    }

    /// Has the spec list `entry` among the files that it expects to be touched.
    pub(crate) fn listing(&self, entry: &str) -> Self {
        self.append(SPEC, &format!("\n## Files expected to be touched\n\n- {entry}\n"))
    }

    /// Writes [`wishes`] with one wish.
    pub(crate) fn wish(&self, statuses: &str, fields: &str) -> Self {
        self.write(WISHES, wishes(&[(statuses, fields)]))
    }

    /// Removes each line of a file that has `word`.
    pub(crate) fn without_lines(&self, path: &str, word: &str) -> Self {
        let text = self.read(path);
        let kept = text.split_inclusive('\n').filter(|line| !line.contains(word));
        self.write(path, kept.collect::<String>())
    }

    /// Cites each piece of evidence in a row of its own, and compares each row's error code.
    #[track_caller]
    pub(crate) fn judges_evidence(&self, cases: &[(&str, &str)]) {
        let rows = Vec::from_iter(cases.iter().map(|(evidence, _)| ("implemented", *evidence)));
        let report = self.write(SPEC, spec(&rows)).gate().json;
        let findings = report["findings"].as_array().unwrap();
        for (row, (evidence, wanted)) in cases.iter().enumerate() {
            let mut on_row = findings.iter().filter(|finding| finding["line"] == row + 7);
            let cause = on_row.find(|finding| finding["code"] != "incomplete-scope");
            let code = cause.map_or(COVERED, |finding| finding["code"].as_str().unwrap());
            assert_eq!(code, *wanted, "{evidence}");
            assert_eq!(report["acceptanceCoverage"][row]["covered"], code == COVERED, "{evidence}");
        }
    }
}

/// For [`Repo::judges_evidence`]: the row has no error.
pub(crate) const COVERED: &str = "covered";
