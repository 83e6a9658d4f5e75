//! A weak test goes back to the builder, and what blocks nothing goes to the reviewer.

use super::scripted;

const SETTINGS: &str = "[gate]\nrequire_proof = true\n[checks.own]\ncommand = 'sh tests/lock.sh'";

#[test]
fn a_check_that_misses_every_wrong_version_goes_back_to_the_builder() {
    let builds = "builder-1) echo 'lock five' >lock.txt; echo lock >tests/expected ;;
                  builder-*) echo 'lock five' >tests/expected ;;";
    for (settings, shown) in
        [(SETTINGS, "+lock never"), (&SETTINGS.replace("true", "false"), "lock.txt:1")]
    {
        let repo = scripted(builds, settings);
        repo.write("tests/lock.sh", "grep -qf tests/expected lock.txt\n");
        repo.write("tests/expected", "lock five\n")
            .write("lock.txt", "lock never\n")
            .commit("Add a check");
        repo.approved_feature()
            .accord("spec set account-lockout AC-001 in-progress --evidence check:own")
            .ok();
        repo.commit("Cite it");
        repo.driven("run account-lockout").stops("awaiting_approval", 3);
        let prompt = repo.noted("builder-2");
        assert!(prompt.contains("still passes when") && prompt.contains(shown), "{prompt}");
        assert!(repo.noted("calls").ends_with("builder-2\nreviewer-2\n"));
    }
}

#[test]
fn the_reviewer_is_told_of_a_weak_check_that_only_warns() {
    let settings = format!("{SETTINGS}\n[proof]\nstrength = 'warn'");
    let repo = scripted("builder-*) echo five >lock.txt ;;", &settings);
    repo.write("tests/lock.sh", "true\n").commit("Add a check");
    repo.approved_feature()
        .accord("spec set account-lockout AC-001 in-progress --evidence check:own")
        .ok();
    repo.commit("Cite it");
    repo.driven("run account-lockout").stops("awaiting_approval", 3);
    assert!(repo.noted("reviewer-1").contains("Weigh this doubt about the tests"));
}
