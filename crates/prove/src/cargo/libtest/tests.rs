//! Reading libtest's log and output, also where a test prints what looks like them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn asked() -> BTreeSet<&'static str> {
    ["a", "m::b", "c"].into()
}

fn summary(passed: usize, failed: usize, ignored: usize) -> String {
    format!(
        "\ntest result: ok. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; 3 \
         filtered out; finished in 0.00s\n"
    )
}

#[test]
fn each_kind_of_entry_is_read() {
    let log = "ok a\nignored: too slow c\nfailed: panic did not contain expected string\n      \
               panic message: \"y\"\n expected substring: \"z\" m::b\n";
    let expected =
        [("a", Verdict::Ok), ("c", Verdict::Ignored("too slow".into())), ("m::b", Verdict::Failed)];
    assert_eq!(logged(log, &asked()), Some(expected.into()));
}

#[test]
fn a_log_that_does_not_add_up_gives_nothing() {
    for log in ["ok a\nok a\n", "ok b\n", "ok: so a\n", "okay a\n", "ok\nfailed a\n", "ok a\nok"] {
        assert_eq!(logged(log, &asked()), None, "{log:?}");
    }
}

#[test]
fn a_reason_cannot_pose_as_a_pass() {
    let verdicts = logged("ignored: soon\nok a\n", &asked());
    assert_eq!(verdicts, Some([("a", Verdict::Ignored("soon".into()))].into()));
}

#[test]
fn the_summary_and_the_exit_code_must_agree() {
    let verdicts = [("a", Verdict::Ok)].into();
    assert!(agreeing_summary(&summary(1, 0, 0), &verdicts, Some(0)).is_some());
    for (stdout, code) in [
        (summary(11, 0, 0), Some(0)),
        (summary(0, 0, 1), Some(0)),
        (summary(1, 0, 0), Some(101)),
        (summary(1, 0, 0), None),
        ("test a ... ok\n".into(), Some(0)),
    ] {
        assert_eq!(agreeing_summary(&stdout, &verdicts, code), None, "{stdout} {code:?}");
    }
}

#[test]
fn each_test_gets_its_own_output() {
    let stdout = "successes:\n\n---- a stdout ----\nhi\n\n\nsuccesses:\n    \
                  a\n\nfailures:\n\n---- b stdout ----\nboom\n\n---- c stdout \
                  ----\nbang\n\nfailures:\n    b\n    c\n";
    assert_eq!(captured(stdout), [("a", "hi"), ("b", "boom"), ("c", "bang")].into());
}

fn verdict() -> impl Strategy<Value = Verdict> {
    let ignored = "[A-Z]{0,8}".prop_map(Verdict::Ignored);
    prop_oneof![Just(Verdict::Ok), Just(Verdict::Failed), ignored]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_written_log_is_read_back(
        results in prop::collection::btree_map("[a-z]{1,3}(::[a-z]{1,3})?", verdict(), 0..8),
        message in "(: [A-Z \n]{0,12})?",
    ) {
        let entry = |(name, verdict): (&String, &Verdict)| match verdict {
            Verdict::Ok => format!("ok {name}\n"),
            Verdict::Failed => format!("failed{message} {name}\n"),
            Verdict::Ignored(reason) => format!("ignored: {reason} {name}\n"),
        };
        let log: String = results.iter().map(entry).collect();
        let expected: Verdicts<'_> =
            results.iter().map(|(name, verdict)| (name.as_str(), verdict.clone())).collect();
        prop_assert_eq!(logged(&log, &expected.keys().copied().collect()), Some(expected));
    }

    #[test]
    fn a_pass_needs_a_line_of_its_own(log in "(ok|failed|ignored|:| |\n|a|c|é|---- | stdout ----\n){0,12}") {
        captured(&log);
        for (name, verdict) in logged(&log, &asked()).unwrap_or_default() {
            let pass = format!("ok {name}");
            prop_assert!(verdict != Verdict::Ok || log.lines().any(|line| line == pass));
        }
    }
}
