//! A run is held to what has landed.

use super::scripted;

const CART: &str = "## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n\
    | AC-001 | It holds nine. | implemented | check:cart |\n\nScenario: AC-001 Holds\nThen it holds nine\n\n\
    ## Files expected to be touched\n\n- cart.txt\n";

#[test]
fn a_landed_check_that_the_builder_breaks_goes_back_to_it() {
    let builds = "builder-1) echo five >lock.txt; echo eight >cart.txt ;;\n\
                  builder-*) echo 'nine, still' >cart.txt ;;";
    let repo = scripted(
        builds,
        "[gate]\nrequire_proof = true\n[checks.cart]\ncommand = 'grep -q nine cart.txt'",
    );
    repo.write("wiki/specs/cart.md", CART).write("cart.txt", "nine\n").commit("Land the cart");
    repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    assert!(repo.noted("builder-2").contains("cart/AC-001"));
    assert!(repo.noted("calls").ends_with("builder-2\nreviewer-2\n"));
}

/// Stands in for pytest. The one test passes if its file has the number in `cart.txt`.
const RUNNER: &str = r#"grep -qf cart.txt test_cart.py || failure='<failure message="assert"/>'
echo "<testsuite><testcase classname='test_cart' name='test_holds'>$failure</testcase></testsuite>" >"$1"
"#;

#[test]
fn the_reviewer_is_told_of_a_landed_test_that_the_builder_rewrote() {
    let builds = "builder-*) echo five >lock.txt
                  printf 'def test_holds():\\n    assert size() == 8\\n' >test_cart.py ;;";
    let repo = scripted(
        builds,
        "[gate]\nrequire_proof = true\n[proof]\ncommand = 'sh runner.sh {junit} {files}'",
    );
    repo.write("wiki/specs/cart.md", CART.replace("check:cart", "test_cart.py::test_holds"))
        .write("test_cart.py", "def test_holds():\n    assert size() == 9\n")
        .write("cart.txt", "8\n")
        .write("runner.sh", RUNNER)
        .commit("Land a test that fails");
    repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    let prompt = repo.noted("reviewer-1");
    assert!(prompt.contains("See that this edit keeps the behaviour"), "{prompt}");
}
