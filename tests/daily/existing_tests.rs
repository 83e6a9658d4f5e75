//! `import` of the tests that a code base has.

use crate::landed::{CODE, merge, with_landed_specs};

const SPEC: &str = "wiki/specs/test-old.md";

#[test]
fn each_test_becomes_a_promise_that_is_kept() {
    let work = with_landed_specs();
    work.write(CODE, work.read(CODE) + "def fee(): return 2\n");
    let tests =
        "def test_the_fee_is_two():\n    assert fee() == 2\n\ndef test_later():\n    pass\n";
    work.write("test_old.py", tests);
    work.accord("prove").fails();
    merge(&work).ok();

    work.git("switch -qc adopt").ok();
    work.accord("import test_old.py --dry-run").ok();
    work.assert_clean();
    work.accord("import test_old.py").ok().says("1 criterion").says("test_later");
    assert!(work.read(SPEC).contains("The fee is two @guard"));
    work.accord("spec approve test-old").ok();
    work.gate("").refuses("proof-missing");
    work.accord("prove").ok();
    merge(&work).ok();

    work.git("switch -qc break").ok();
    work.edit(CODE, "return 2", "return 1").gate("--prove").refuses("test-failed");
}

#[test]
fn importing_again_adds_only_what_no_spec_cites() {
    let work = with_landed_specs();
    work.write("test_old.py", "def test_a():\n    assert size() == 9\n");
    work.accord("import test_old.py").ok();
    work.edit(SPEC, "A @guard", "Carts hold nine. @guard");
    work.write(
        "test_old.py",
        work.read("test_old.py") + "def test_b():\n    assert wait() == 60\n",
    );
    work.accord("import test_old.py").ok();
    let spec = work.read(SPEC);
    assert!(spec.contains("Carts hold nine.") && spec.contains("AC-002"));
    work.accord("import test_old.py").ok();
    assert_eq!(work.read(SPEC), spec);
    work.accord("import shop.py").exits(1).says("no test to import");
}
