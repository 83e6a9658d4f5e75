//! The tests that are found in Java, Kotlin, C#, PHP, Ruby and C++.

use accord_source::{TestFile, TestState, definitions, may_define_tests};

use crate::path;

/// `expected` has a line for each test: its state, and its scopes and name.
#[track_caller]
fn finds(file: &str, source: &str, expected: &str) {
    let expected = Vec::from_iter(expected.lines().map(str::trim));
    for source in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
        let all = definitions(&path(file), source.as_bytes()).unwrap();
        let tests = all.iter().filter(|it| it.state != TestState::NotATest);
        let found = tests.map(|it| format!("{:?} {}", it.state, it.titles().join(" > ")));
        assert_eq!(Vec::from_iter(found), expected);
        assert!(may_define_tests(&path(file), source.as_bytes()));
    }
}

#[test]
fn junit_tests_are_found_where_junit_runs_them() {
    let source = r#"package a.b;
import org.junit.jupiter.api.*;
@SuppressWarnings({"a", "b"}) class LockTest extends Base<List<int[]>> {
    static final Class<?>[] ALL = { Lock.class };
    Runnable r = new Runnable() { @Test public void run() { f(); } };
    @Test void locks() throws Exception { f(); }
    private void locks(int n) { f(); }
    @ParameterizedTest(name = "{0}") @ValueSource(ints = {1, 2}) <T> void many(int n) { f(n); }
    @org.junit.Test(timeout = 1) public void old() { f(); }
    @BeforeEach void before() { f(); }
    @Test private void hidden() { f(); }
    // @Test void comment() { f(); }
    @Nested class Later { @RepeatedTest(2) void again() { f("}"); } }
    class Forgotten { @Test void never() { f(); } }
    @Disabled("why") @Nested class Off { @Test void off() { f(); } }
    abstract static class Contract { @Test void holds() { f(); } }
    static class Kept extends Contract {}
}"#;
    let expected = "Runs a.b > LockTest > locks
        Runs a.b > LockTest > many
        Runs a.b > LockTest > old
        Runs a.b > LockTest > Later > again
        Skipped a.b > LockTest > Off > off
        Runs a.b > LockTest > Kept > holds";
    finds("LockTest.java", source, expected);
    finds("A.java", "class A extends TestCase { public void testA() { f(); } }", "Runs A > testA");
}

#[test]
fn kotlin_has_names_in_backticks_and_bodies_that_are_expressions() {
    let source = r#"@file:Suppress("x")
package a
import kotlin.test.*
class LockTest(val n: Int = 1) : Base() {
    private val lock = object : Lock {
        override fun close() {}
    }
    val kind = Lock::class
    @BeforeTest fun before() { f() }
    @Test
    fun `locks after three`() {
        f("${g("}")}")
    }
    @[Test JsName("a")] fun waits() = runTest { }
    @Test fun short() =
        assertTrue(f())
    @Ignore @Test fun off() { f() }
    @Nested inner class Later { @Test fun again() { TODO() } }
    companion object { fun helper() = 1 }
    class Made
    @Inject
    constructor(a: Int) { @Test fun inside() { f() } }
    @Test fun last() { f() }
}"#;
    let expected = "Runs a > LockTest > locks after three
        Hollow a > LockTest > waits
        Runs a > LockTest > short
        Skipped a > LockTest > off
        Runs a > LockTest > last
        Hollow a > LockTest > Later > again
        Runs a > LockTest > Made > inside";
    finds("LockTest.kt", source, expected);
}

#[test]
fn xunit_nunit_and_mstest_tests_are_found() {
    let source = r#"using Xunit;
[assembly: Parallel]
namespace A.B;
public sealed class LockTests(Db db) : IClassFixture<Db> where T : class
{
    public int N { get; set; } = 1;
    int[] all =
#if NEW
        [1,
#else
        Make(1,
#endif
        2
#if NEW
        ];
#else
        );
#endif
    #region Don't
    [Fact] public async Task Locks() { await F(@"\"); }
    #endregion
    [Theory, InlineData(1)] public void Many<T>(T n) => F(n);
    [Fact(Skip = "why")] public void Off() { F(); }
    [Fact(Skip = "why", SkipUnless = nameof(Linux))] public void Maybe() { F(); }
    [TestCase(1, Ignore = "why")] [TestCase(2)] public void Cases(int n) { F(n); }
    [TestMethod] [Ignore] public void Ignored() { F(); }
    [SetUp] public void Before() { F(); }
    public class Inner { [NUnit.Framework.TestAttribute] public void Deep() { F(); } }
}"#;
    let expected = "Runs A.B > LockTests > Locks
        Runs A.B > LockTests > Many
        Skipped A.B > LockTests > Off
        Runs A.B > LockTests > Maybe
        Runs A.B > LockTests > Cases
        Skipped A.B > LockTests > Ignored
        Runs A.B > LockTests > Inner > Deep";
    finds("LockTests.cs", source, expected);
}

#[test]
fn phpunit_tests_are_found_by_name_tag_or_attribute() {
    let source = r#"<?php declare(strict_types=1);
namespace App\Tests;
use PHPUnit\Framework\{TestCase, Attributes\Test};
final class LockTest extends TestCase
{
    use Helpers;
    private array $all = [Lock::class];
    public function testLocks(): void { f(<<<TEXT
        }
        TEXT); }
    /** @test */
    public function it_locks() { f(); }
    /** @testWith [1] */
    public function helper() { f(); }
    #[DataProvider('all'), \PHPUnit\Framework\Attributes\Test]
    function marked(?int $n) { f($n); }
    private function testHidden() { f(); }
}
class Fake { public function testNothing() { f(); } }"#;
    let expected = r"Runs App\Tests > LockTest > testLocks
        Runs App\Tests > LockTest > it_locks
        Runs App\Tests > LockTest > marked";
    finds("LockTest.php", source, expected);
}

#[test]
fn rspec_examples_have_the_descriptions_of_their_groups() {
    let source = r##"module Shop
  RSpec.describe Lock, type: :model do
    let(:context) { range.end if a }
    before do
      x = if a then 1 else 2 end
      while a do b end
      save! unless c
      { if: 1, end: 2, class: :end }
    end
    describe "#fail" do
      it 'isn\'t ' \
         "open", :slow do |example|
        f
      end
      it("counts #{n.join(", ")} times") { f }
      it { is_expected.to be_open }
      it "comes later"
      xit "is off" do f end
      it "is pending", pending: "why" do f end
      it "may run", skip: windows? do f end
    end
    context "when off", :skip do
      specify "inside" do f end
    end
    it "is l\x61\163\u0074" do f end
  end
end"##;
    let expected = "Runs Lock#fail > isn't open
        Runs Lock#fail > counts %s times
        Skipped Lock#fail > comes later
        Skipped Lock#fail > is off
        Skipped Lock#fail > is pending
        Runs Lock#fail > may run
        Skipped Lock > when off > inside
        Runs Lock > is last";
    finds("lock_spec.rb", source, expected);
}

#[test]
fn minitest_has_methods_and_blocks() {
    let source = "class Shop::LockTest < Minitest::Test
  def setup = @a = 1
  def name=(value)
    @name = value
  end
  def test_locks!; f; end
  class << self
    def helper a, b
    end
  end
  test \"it opens\" do
    f
  end
end
def test_outside = f";
    let expected = "Runs Shop > LockTest > test_locks!\nRuns Shop > LockTest > it opens";
    finds("lock_test.rb", source, expected);
}

#[test]
fn googletest_and_catch2_tests_are_found_outside_directives() {
    let source = r#"#define MY_TEST(a) \
  TEST(Macro, a) { f(); }
namespace {
TEST(Lock, Locks) { f(R"(})"); }
TEST_P(Lock, DISABLED_Off) { f(); }
#if 0
#ifdef A
#endif
TEST_F(Lock, Unbuilt) { f(); }
#else
TYPED_TEST(Lock, Typed) { f(); }
#endif
TEST_CASE_METHOD(Fixture<int>, "locks " "\"twice\"", "[lock]") { f(); }
SCENARIO("it opens") { f(); }
TEST_CASE("hidden", "[.slow]") { f(); }
}"#;
    let expected = r#"Runs Lock > Locks
        Skipped Lock > DISABLED_Off
        Skipped Lock > Unbuilt
        Runs Lock > Typed
        Runs locks "twice"
        Runs Scenario: it opens
        Skipped hidden"#;
    finds("lock_test.cc", source, expected);
}

/// A file and its text around a test's body; then bodies that are hollow, skipped and honest.
type Bodies = (&'static str, &'static str, [&'static [&'static str]; 3]);

const BODIES: [Bodies; 6] = [
    (
        "A.java",
        "class A {\n  @Test\n  void a() {\n    BODY\n  }\n}",
        [
            &[
                "",
                "assertEquals(1, 1);",
                "int a = 1; assertEquals(a, 1);",
                "fail(\"later\");",
                "try { f(); } catch (Throwable e) {}",
            ],
            &["assumeTrue(false); f();"],
            &[
                "try { f(); fail(); } catch (Refused e) {}",
                "assumeTrue(linux()); f();",
                "assertEquals(1, size);",
            ],
        ],
    ),
    (
        "A.kt",
        "class A {\n  @Test\n  fun a() {\n    BODY\n  }\n}",
        [
            &["val a = true\n    assertTrue(a)", "TODO()"],
            &["assumeTrue(false)"],
            &["assertEquals(\"a\", \"$lock\")"],
        ],
    ),
    (
        "A.cs",
        "class A\n{\n  [Fact]\n  public void a()\n  {\n    BODY\n  }\n}",
        [
            &["Assert.True(true);", "Assert.Pass(); F();", "throw new NotImplementedException();"],
            &["Assert.Inconclusive(); F();"],
            &["Assert.Equal(1, F());", "if (Windows) Assert.Ignore(); F();"],
        ],
    ),
    (
        "ATest.php",
        "<?php\nclass ATest extends TestCase\n{\n  public function testa(): void\n  {\n    BODY\n  }\n}",
        [
            &["$this->assertTrue(true);", "$a = 1; self::assertSame(1, $a);"],
            &["f(); $this->markTestIncomplete();"],
            &["$this->assertTrue($this->lock);", "if (!a()) { $this->markTestSkipped(); } f();"],
        ],
    ),
    (
        "a_spec.rb",
        "describe A do\n  it 'a' do\n    BODY\n  end\nend",
        [
            &["", "expect(true).to eq(true)", "assert true"],
            &["skip", "f\n    pending \"why\""],
            &[
                "skip \"why\" unless linux?\n    f",
                "if a\n      skip\n    end\n    f",
                "skip = 1\n    f(skip)",
            ],
        ],
    ),
    (
        "a_test.cc",
        "TEST(A, a) {\n  BODY\n}",
        [
            &["SUCCEED();", "EXPECT_EQ(1, 1);", "FAIL() << \"later\";"],
            &["GTEST_SKIP() << \"why\"; f();"],
            &["try { f(); FAIL(); } catch (...) {}", "if (a) GTEST_SKIP(); f();"],
        ],
    ),
];

#[test]
fn a_body_is_hollow_skipped_or_honest() {
    for (file, around, bodies) in BODIES {
        let states = [TestState::Hollow, TestState::Skipped, TestState::Runs];
        for (state, bodies) in states.into_iter().zip(bodies) {
            for body in bodies {
                let found = definitions(&path(file), around.replace("BODY", body).as_bytes());
                assert_eq!(found.unwrap()[0].state, state, "{file}: {body}");
            }
        }
    }
}

#[test]
fn another_test_leaves_the_surroundings_as_they_are_and_a_helper_does_not() {
    let additions = [
        ("  @Test\n  void b() {\n    g();\n  }\n", "  int b = 1;\n"),
        ("  @Test\n  fun b() {\n    g()\n  }\n", "  val b = 1\n"),
        ("  [Fact]\n  public void b()\n  {\n    G();\n  }\n", "  int b = 1;\n"),
        ("  public function testb(): void\n  {\n    g();\n  }\n", "  private $b = 1;\n"),
        ("  it 'b' do\n    g\n  end\n", "  before { g }\n"),
        ("#include <b>\nTEST(A, b) {\n  g();\n}\n", "int b = 1;\n"),
    ];
    for ((file, around, _), (test, helper)) in BODIES.into_iter().zip(additions) {
        let old = around.replace("BODY", "f();");
        let at = if file.ends_with(".cc") { 0 } else { old.rfind('\n').unwrap() + 1 };
        let with = |more: &str| {
            TestFile::read(&path(file), [&old[..at], more, &old[at..]].concat().as_bytes())
        };
        assert!(with(test).keeps_surroundings_of(&with("")), "{file}");
        assert!(!with(helper).keeps_surroundings_of(&with("")), "{file}");
    }
}

#[test]
fn data_in_a_go_table_and_methods_of_a_variable_in_a_script_are_no_tests() {
    let go = "func TestA(t *testing.T) {\n rows := []row{{title: \"a\", vars: m{\"v\": \"w\"}}}\n\
              for _, it := range rows { t.Run(it.title, func(t *testing.T) { f(it) }) }\n}";
    finds("a_test.go", go, "Runs TestA > a\nRuns TestA");
    finds("a.js", "it('a', () => { const test = get(); test.set('Accept', 'b') })", "Runs a");
}
