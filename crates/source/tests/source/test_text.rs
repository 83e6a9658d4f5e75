//! The lines of a test, as a reviewer is shown them.

use accord_source::{definitions, test_text};

use crate::path;

/// In each file, the wanted test is called `b`, and stands between `«` and `»`.
const FILES: [(&str, &str); 9] = [
    (
        "a.rs",
        "#[test]\nfn a() {\n    x();\n}\n«// Why\n#[test]\nfn b() {\n    y();\n}»\nfn c() {}\n",
    ),
    (
        "a.py",
        "def test_a():\n    x()\n\n«@mark\ndef test_b():\n    assert y(\n        1)»\nz = 1\n",
    ),
    ("a.ts", "describe('s', () => {\n  it('a', x)\n\n«  it('b', () => {\n    y()\n  })»\n})\n"),
    ("a_test.go", "package a\n\n«func Test_b(t *testing.T) {\n\ty()\n}»\n\nfunc c() {}\n"),
    ("ATest.java", "class ATest {\n  int x;\n\n«  @Test\n  void b() {\n    y();\n  }»\n}\n"),
    ("ATest.kt", "class ATest {\n\n«  @Test fun b() = y()»\n\n  @Test fun c() = z()\n}\n"),
    ("a_spec.rb", "describe 's' do\n\n«  it 'b' do\n    expect(y).to eq 1\n  end»\nend\n"),
    (
        "ATest.php",
        "<?php\nclass ATest extends TestCase {\n\n«  function test_b() {\n    y();\n  }»\n}\n",
    ),
    ("a_test.cc", "TEST(S, a) { x(); }\n«TEST(S, b) {\n  y();\n}»\n"),
];

#[test]
fn a_test_is_shown_whole_and_alone_with_either_line_end() {
    for (file, marked) in FILES {
        let (before, rest) = marked.split_once('«').unwrap();
        let wanted = (before.lines().count() + 1, rest.split('»').next().unwrap().to_owned());
        let source = marked.replace(['«', '»'], "");
        for source in [format!("\u{feff}{}", source.replace('\n', "\r\n")), source] {
            let all = definitions(&path(file), source.as_bytes()).unwrap();
            let test = all.iter().find(|test| test.name.ends_with('b')).unwrap();
            let shown = test_text(&path(file), source.as_bytes(), &test.scope.to_vec(), &test.name);
            assert_eq!(shown.as_ref(), Some(&wanted), "{file}");
        }
    }
}
