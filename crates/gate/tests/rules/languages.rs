//! Tests as people write them, and what only looks like one.

use crate::support::*;

const MISSING: &str = "evidence-not-found";
const SKIPPED: &str = "test-skipped";
const HOLLOW: &str = "test-hollow";

#[test]
fn rust() {
    let source = r##"
#[tokio::test(flavor = "multi_thread")]
async fn waits() -> Result<()> { lock().await?; Ok(()) }
#[rstest]
#[case(4, false)]
#[case::fifth(5, true)]
fn counts(#[case] n: u32, #[case] locked: bool) { assert_eq!(is_locked(n), locked); }
mod admin { mod nested { #[test] fn locks() { assert!(is_locked(9)); } } }
mod guest { #[test] fn locks() {} }
macro_rules! cases { ($($name:ident: $n:expr,)*) => { $(#[test] fn $name() { check($n) })* } }
cases! { at_zero: 0, at_limit: LIMIT, }
macro_rules! no_tests { ($($t:tt)*) => {} }
no_tests!(swallowed, 1);
cli_test!(prints_help, |cmd| cmd.arg("-h").ok());
proptest! { #[test] fn any_count(n in 5..99u32) { prop_assert!(is_locked(n)); } }
#[test] fn uses_a_constant() { let n = 5; assert!(is_locked(n)); }
// #[test] fn in_comment() { run() }
const TEXT: &str = r#"#[test] fn in_string() { run() }"#;
fn helper() { run() }
#[test] #[ignore = "later"] fn ignored() { run() }
#[test] fn stub() { todo!() }
#[test] fn always() { assert!(true); }
#[test] fn renamed_true() { let locked = true; assert!(locked, "locks"); }
#[test] fn short() { assert!(true || is_locked(5)); }
#[test] fn imports() { use shop::is_locked; assert!(true); }
#[test] fn exported() { use shop::is_locked; }
#[test] fn early() { if true { return; } run(); }
#[test] fn unwritten() { let locked = std::todo!(); check(locked) }
#[cfg(all(test, any()))] #[test] fn off() { run() }
#[cfg(all(test, any(unix, not(windows))))] #[test] fn on() { run() }
#[test] fn dead() { if false { assert!(is_locked(5)); } }
"##;
    Repo::new().write("a.rs", source).judges_evidence(&[
        ("a.rs::waits", COVERED),
        ("a.rs::counts", COVERED),
        ("a.rs::counts::case_2_fifth", COVERED),
        ("a.rs::counts::case_3", MISSING),
        ("a.rs::admin::nested::locks", COVERED),
        ("a.rs::guest::locks", HOLLOW),
        ("a.rs::locks", "evidence-ambiguous"),
        ("a.rs::at_zero, a.rs::at_limit", COVERED),
        ("a.rs::LIMIT", MISSING),
        ("a.rs::swallowed", MISSING),
        ("a.rs::prints_help", COVERED),
        ("a.rs::any_count", COVERED),
        ("a.rs::uses_a_constant", COVERED),
        ("a.rs::in_comment", MISSING),
        ("a.rs::in_string", MISSING),
        ("a.rs::helper", "not-a-test"),
        ("a.rs::ignored", SKIPPED),
        ("a.rs::stub", HOLLOW),
        ("a.rs::always", HOLLOW),
        ("a.rs::renamed_true", HOLLOW),
        ("a.rs::dead", HOLLOW),
        ("a.rs::short", HOLLOW),
        ("a.rs::imports", HOLLOW),
        ("a.rs::exported", COVERED),
        ("a.rs::early", HOLLOW),
        ("a.rs::unwritten", HOLLOW),
        ("a.rs::off", SKIPPED),
        ("a.rs::on", COVERED),
    ]);
}

#[test]
fn python() {
    let source = r#"
class TestLock:
    @pytest.mark.parametrize("n,locked", [(4, False), (5, True)])
    def test_counts(self, n, locked):
        assert is_locked(n) == locked

    @pytest.mark.skip(reason="later")
    def test_skipped(self):
        assert is_locked(5)

class LockCase(unittest.TestCase):
    def test_raises(self):
        with self.assertRaises(Locked):
            log_in()

@pytest.mark.asyncio
async def test_waits(client):
    limit = 5
    assert await client.lock(limit)

# def test_in_comment(): run()
def helper(): run()
def test_documented():
    """Five failures lock the account."""
def test_renamed_true():
    locked = True
    assert locked
def test_swallowed():
    try:
        assert is_locked(5)
    except Exception:
        pass
def test_tolerant():
    try:
        assert is_locked(5)
    except Busy:
        pass
if False:
    def test_off(): run()
class Shared(object):
    def test_mixed_in(self): run()
class Helper:
    def test_uncollected(self): run()
def test_dead():
    if False:
        assert is_locked(5)
"#;
    Repo::new().write("t/test_a.py", source).judges_evidence(&[
        ("t/test_a.py::TestLock::test_counts", COVERED),
        ("t/test_a.py::TestLock::test_counts[5-True]", COVERED),
        ("t/test_a.py::LockCase.test_raises", COVERED),
        ("t.test_a.LockCase.test_raises", COVERED),
        ("test_waits", COVERED),
        ("t/test_a.py::LockCase::test_counts", MISSING),
        ("t/test_a.py::test_in_comment", MISSING),
        ("t/test_a.py::helper", "not-a-test"),
        ("t/test_a.py::test_skipped", SKIPPED),
        ("t/test_a.py::test_documented", HOLLOW),
        ("t/test_a.py::test_renamed_true", HOLLOW),
        ("t/test_a.py::test_dead", HOLLOW),
        ("t/test_a.py::test_swallowed", HOLLOW),
        ("t/test_a.py::test_tolerant", COVERED),
        ("t/test_a.py::test_off", SKIPPED),
        ("t/test_a.py::test_mixed_in", COVERED),
        ("t/test_a.py::test_uncollected", "not-a-test"),
    ]);
}

#[test]
fn javascript() {
    let source = r#"
describe('lockout', () => {
  it('locks, then mails', async () => { expect(await lock()).toBe(true) })
  it.each([[5], [6]])('locks after %i failures', (n) => { expect(isLocked(n)).toBe(true) })
  it.each(rows)('%s', (row) => check(row))
  for (const role of roles) it(`lets ${role} in`, () => check(role))
  it('resets', () => reset())
  it.skip('skipped', () => run())
  it.todo('planned')
  // it('in comment', () => run())
  it('always', () => { expect(true).toBe(true) })
  it('renamed true', () => {
    const locked = true
    expect(locked).toBe(true)
  })
})
describe.each(roles)('as %s', () => { it('logs in', () => run()) })
it('swallowed', () => { try { expect(lock()).toBe(true) } catch (e) {} })
it('rethrows', () => { try { lock() } catch (e) { expect(e).toBe(busy) } })
Deno.test({ name: 'by object', fn() { run() } })
Deno.test({ name: 'empty object', fn() {} })
Deno.test(async function byName() { await run() })
describe.skip('off', () => { test('inside', () => run()) })
"#;
    Repo::new().write("a.test.ts", source).judges_evidence(&[
        ("`a.test.ts::locks, then mails`", COVERED),
        ("a.test.ts::lockout > resets", COVERED),
        ("a.test.ts > lockout > resets", COVERED),
        ("a.test.ts::locks after %i failures", COVERED),
        ("a.test.ts::lockout > locks after 5 failures", COVERED),
        ("a.test.ts::lets admin in", COVERED),
        ("`a.test.ts::lets ${role} in`", COVERED),
        ("a.test.ts::lets", MISSING),
        ("a.test.ts::resets (admin)", MISSING),
        ("a.test.ts::in comment", MISSING),
        ("a.test.ts::skipped", SKIPPED),
        ("a.test.ts::planned", SKIPPED),
        ("a.test.ts::off > inside", SKIPPED),
        ("a.test.ts::always", HOLLOW),
        ("a.test.ts::swallowed", HOLLOW),
        ("a.test.ts::empty object", HOLLOW),
        ("a.test.ts::rethrows", COVERED),
        ("a.test.ts::by object, a.test.ts::byName", COVERED),
        ("a.test.ts::as admin > logs in", COVERED),
        ("a.test.ts::other > logs in", MISSING),
        ("a.test.ts::renamed true", HOLLOW),
    ]);
}

#[test]
fn go() {
    let source = r#"package shop
func TestLock(t *testing.T) {
	t.Run("on fifth", func(t *testing.T) { require.True(t, IsLocked(5)) })
	t.Run("later", func(t *testing.T) { t.Skip("later") })
}
func TestTable(t *testing.T) {
	cases := []struct{ name, want string }{
		{name: "at zero", want: "open"},
		{"at limit", "locked"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { check(t, c) })
	}
}
func TestShell(t *testing.T) {
	t.Parallel()
	t.Run("empty", func(t *testing.T) {})
}
func (s *LockSuite) TestInSuite() { s.True(IsLocked(5)) }
// func TestInComment(t *testing.T) { run(t) }
func helper(t *testing.T) { run(t) }
"#;
    Repo::new().write("a_test.go", source).judges_evidence(&[
        ("a_test.go::TestLock", COVERED),
        ("a_test.go::TestLock/on_fifth", COVERED),
        ("a_test.go::TestLock/on fifth", COVERED),
        ("TestLock/on_fifth", COVERED),
        ("a_test.go::TestTable/at_zero, a_test.go::TestTable/at_limit", COVERED),
        ("a_test.go::TestInSuite", COVERED),
        ("a_test.go::TestTable/open", MISSING),
        ("a_test.go::TestInComment", MISSING),
        ("a_test.go::helper", "not-a-test"),
        ("a_test.go::TestLock/later", SKIPPED),
        ("a_test.go::TestShell", HOLLOW),
    ]);
}

#[test]
fn a_real_test_does_not_speak_for_its_namesake() {
    let rust = r#"
#[cfg(feature = "full")] #[test] fn pays() { assert!(pay()) }
#[cfg(not(feature = "full"))] #[test] fn pays() {}
#[cfg(unix)] #[test] fn opens() { assert!(open("/")) }
#[cfg(windows)] #[test] fn opens() { assert!(open("C:")) }
#[test] fn sums() { assert!(sum()) }
mod cart { fn sums() {} }
"#;
    let python = "
if FAST:
    def test_pays(): pass
else:
    def test_pays(): assert pay()
def test_redone(): pass
def test_redone(): assert redo()
def test_sums(): assert total()
class TestCart:
    def test_sums(self): pass
class TestCard(Shared): pass
";
    let script = "
it('pays', () => pay()); it('pays', () => {})
it('mails', () => mail()); it.skip('mails', () => mail())
it('opens', () => open(1)); it('opens', () => open(2))
it.each(rows)('waits %i s', wait); it.skip.each(rows)('waits %s', wait)
";
    let go = r#"package shop
func (s *CashSuite) TestPays() { s.Equal(5, Pay("cash")) }
func (s CardSuite[T]) TestPays() {}
func (*GiftSuite) TestPays() { s.T().Skip() }
func TestSums(t *testing.T) {
	t.Run("twice", func(t *testing.T) { sum(t) })
	t.Run("twice", func(t *testing.T) {})
}
"#;
    let repo =
        Repo::new().write("a.rs", rust).write("test_a.py", python).write("a.test.js", script);
    repo.write("a_test.go", go).judges_evidence(&[
        ("a.rs::pays", HOLLOW),
        ("a.rs::opens", COVERED),
        ("a.rs::sums", COVERED),
        ("a.rs::cart::sums", "not-a-test"),
        ("test_a.py::test_pays", HOLLOW),
        ("test_a.py::test_redone", COVERED),
        ("test_a.py::test_sums", COVERED),
        ("test_a.py::TestCart.test_sums", HOLLOW),
        // `Shared` is in another file, so only a run can tell.
        ("test_a.py::TestCard::test_sums", "proof-missing"),
        ("TestCard.test_sums", MISSING),
        ("a.test.js::pays", HOLLOW),
        ("a.test.js::mails", SKIPPED),
        ("a.test.js::opens", COVERED),
        ("a.test.js::waits 5 s", SKIPPED),
        ("a_test.go::CashSuite.TestPays", COVERED),
        ("a_test.go::CardSuite.TestPays", HOLLOW),
        ("a_test.go::GiftSuite::TestPays", SKIPPED),
        ("a_test.go::TestPays", "evidence-ambiguous"),
        ("a_test.go::OtherSuite.TestSums", MISSING),
        ("a_test.go::TestSums/twice", HOLLOW),
    ]);
}
