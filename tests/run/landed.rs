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
