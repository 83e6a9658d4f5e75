//! The page shows what holds today, and the answers to a review.

use super::web::Ui;
use crate::landed::with_landed_specs;

#[test]
fn promises_are_listed_in_all_and_for_a_file() {
    let repo = with_landed_specs();
    let ui = Ui::start(&repo);
    ui.get("/").is(200).says("What holds today").says("All 2");
    ui.get("/holds").is(200).says("test_lock.py::test_locks");
    ui.get("/holds/test_cart.py").is(200).says("The cart works.").never_says("The lock works.");
    ui.get("/api/holds/..%2Fhome").is(400).says("outside the repository");
}

#[test]
fn a_remark_is_shown_with_its_answer_as_text() {
    let repo = with_landed_specs();
    repo.write("a.py", "a = 5  # REVIEW(question): why five?\n");
    repo.accord("review resolve --all --reason 'The <b>policy</b>'").ok();
    repo.commit("Answer");
    let page = Ui::start(&repo).get("/").is(200).says("why five?").never_says("<b>policy");
    page.says("policy").says(&repo.rev("HEAD")[..10]);
}
