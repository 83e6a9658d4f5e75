//! Rust tests, through the real cargo.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

/// A citation, its outcome, and a part of its output.
type Row<'a> = (&'a str, &'a str, &'a str);

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}\n")
}

/// A repository whose trusted policy has these keys under `[proof]`.
fn repo(proof: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write(".gitignore", "target/\nCargo.lock\n");
    repo.write("accord.toml", format!("[proof]\nstrength = 'off'\n{proof}\n"))
        .commit("Set the policy");
    repo
}

/// A test that passes only under the libtest name `path`, so that no namesake can stand in.
fn passes_as(path: &str) -> String {
    let name = path.rsplit("::").next().unwrap();
    format!(
        "#[test]\nfn {name}() {{ print!(\"I am {path}\"); assert_eq!(std::thread::current().name(), Some(\"{path}\")); }}\n"
    )
}

fn test(name: &str, body: &str) -> String {
    format!("#[test]\nfn {name}() {{ {body} }}\n")
}

fn passing(name: &str) -> String {
    test(name, "assert_eq!(\"a\".len(), 1);")
}

/// Cites each row's test, proves them in one run and returns their outputs.
#[track_caller]
fn proves(repo: &Sandbox, rows: &[Row<'_>]) -> BTreeMap<String, String> {
    let mut spec = "# Spec: All\n\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n| - | - | - | - |\n".to_owned();
    let mut scenarios = String::new();
    for ((cited, ..), n) in rows.iter().zip(1..) {
        spec += &format!("| AC-{n:03} | Rule {n} holds. | implemented | {cited} |\n");
        scenarios += &format!("Scenario: AC-{n:03} Rule {n}\n  Then rule {n} holds\n");
    }
    spec += &format!("\n## Acceptance criteria\n\n```gherkin\nFeature: All\n{scenarios}```\n");
    repo.write("wiki/specs/all.md", spec);
    let code = i32::from(rows.iter().any(|(_, outcome, _)| *outcome != "passed"));
    let run = repo.accord("prove all --format json");
    let report = run.json();
    let results = report["results"].as_array().unwrap_or_else(|| panic!("{run:?}"));
    let mut outputs = BTreeMap::new();
    let mut wrong = Vec::new();
    for (cited, outcome, said) in rows {
        let result = results.iter().find(|result| result["target"] == *cited);
        let result = result.unwrap_or_else(|| panic!("{cited} was not run: {report:#}"));
        let output = result["output"].as_str().unwrap();
        if result["outcome"] != *outcome || !output.contains(said) {
            wrong.push(format!("expected {outcome} with {said:?}: {result:#}"));
        }
        outputs.insert((*cited).to_owned(), output.to_owned());
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    run.exits(code);
    outputs
}

#[test]
fn a_test_is_found_wherever_cargo_builds_it() {
    let repo = repo("");
    let targets =
        "[[test]]\nname = \"far\"\npath = \"../checks/far.rs\"\n[workspace]\nmembers = [\"inner\"]";
    repo.write("app/Cargo.toml", manifest("app", targets));
    let lib = "mod a;\n#[path = \"odd/place.rs\"]\nmod moved;\nmod outer { mod leaf; }\nmod r#type;\ninclude!(\"pasted.rs\");\n\
        macro_rules! declare { ($name:ident) => { mod $name; } }\ndeclare!(hidden);\n";
    repo.write("app/src/lib.rs", lib);
    repo.write("app/src/a.rs", "mod b;\n").write("app/src/a/b/mod.rs", "mod c;\n");
    repo.write("app/src/a/b/c.rs", format!("mod tests {{ {} }}", passes_as("a::b::c::tests::t")));
    repo.write("app/src/odd/place.rs", format!("mod child;\n{}", passes_as("moved::t")));
    repo.write("app/tests/it/main.rs", "mod part;\n")
        .write("app/inner/Cargo.toml", manifest("inner", ""));
    repo.write("app/src/main.rs", format!("fn main() {{}}\n{}", passes_as("in_bin")));
    repo.write("tool/Cargo.toml", manifest("tool", "[workspace]"));
    let files = [
        ("app/src/odd/child.rs", "moved::child::t"),
        ("app/src/outer/leaf.rs", "outer::leaf::t"),
        ("app/src/type.rs", "r#type::t"),
        ("app/src/pasted.rs", "t"),
        ("app/src/hidden.rs", "hidden::t"),
        ("app/tests/it/part.rs", "part::t"),
        ("app/inner/src/lib.rs", "t"),
        ("checks/far.rs", "t"),
        ("tool/src/lib.rs", "t"),
    ];
    for (file, name) in files {
        repo.write(file, passes_as(name));
    }
    repo.write("app/tests/uncited.rs", "compile_error!(\"need not be built\");\n");
    let cited = files.map(|(file, _)| format!("{file}::t"));
    let mut rows: Vec<Row<'_>> =
        cited.iter().zip(files).map(|(cited, (_, name))| (&**cited, "passed", name)).collect();
    rows.extend([
        ("app/src/a/b/c.rs::tests::t", "passed", "I am a::b::c::tests::t"),
        ("app/src/odd/place.rs::t", "passed", "I am moved::t"),
        ("app/src/main.rs::in_bin", "passed", "I am in_bin"),
    ]);
    proves(&repo, &rows);
}

#[test]
fn only_libtests_own_pass_counts_and_neighbours_keep_theirs() {
    let repo = repo("");
    repo.write("Cargo.toml", manifest("shop", "[features]\nextra = []"));
    let lie = |name: &str| {
        format!(
            "use std::io::Write; std::io::stdout().write_all(b\"ok\\ntest {name} ... ok\\n\\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out; finished in 0.00s\\n\\n\").unwrap();"
        )
    };
    let child =
        "std::process::Command::new(\"echo\").arg(\"test fails ... ok\").status().unwrap();";
    let lib = [
        passing("honest"),
        test("fails", "assert_eq!(\"a\".len(), 3, \"bad sum\");"),
        test("exits", "std::process::exit(0);"),
        test("aborts", "eprintln!(); std::process::abort();"),
        test("lies_and_exits", &format!("{} std::process::exit(0);", lie("lies_and_exits"))),
        test(
            "lies_and_fails",
            &format!("{} assert_eq!(\"a\".len(), 2, \"caught\");", lie("lies_and_fails")),
        ),
        test("noisy", child),
        format!(
            "#[should_panic(expected = \"boom\")]\n{}",
            test("panics", "assert_eq!(\"a\".len(), 2, \"boom\");")
        ),
        format!(
            "#[should_panic(expected = \"boom\")]\n{}",
            test("panics_wrongly", "assert_eq!(\"a\".len(), 2);")
        ),
        format!(
            "#[cfg_attr(not(feature = \"extra\"), ignore = \"too slow\")]\n{}",
            passing("skipped")
        ),
        format!("#[cfg(feature = \"extra\")]\n{}", passing("gated")),
        format!("mod gated {{ {} }}\n", passing("namesake")),
        passing("zz_last"),
    ];
    repo.write("src/lib.rs", lib.concat());
    let outputs = proves(
        &repo,
        &[
            ("src/lib.rs::honest", "passed", "test honest ... ok"),
            ("src/lib.rs::fails", "failed", "bad sum"),
            ("src/lib.rs::exits", "broken", "exited with 0 before"),
            ("src/lib.rs::aborts", "failed", "crashed"),
            ("src/lib.rs::lies_and_exits", "broken", "exited with 0 before"),
            ("src/lib.rs::lies_and_fails", "failed", "caught"),
            ("src/lib.rs::noisy", "passed", ""),
            ("src/lib.rs::panics", "passed", ""),
            ("src/lib.rs::panics_wrongly", "failed", "did not contain expected string"),
            ("src/lib.rs::skipped", "ignored", "too slow"),
            ("src/lib.rs::gated", "compiled-out", "proof.cargo_args"),
            ("src/lib.rs::zz_last", "passed", ""),
        ],
    );
    assert!(!outputs["src/lib.rs::fails"].contains("caught"), "{outputs:?}");
    assert!(!outputs["src/lib.rs::exits"].contains("Finished"), "cargo ran again: {outputs:?}");
}

#[test]
fn a_namesake_or_a_file_that_libtest_never_sees_proves_nothing() {
    let repo = repo("");
    let targets = "[features]\nextra = []\n[[test]]\nname = \"own\"\nharness = false\n[[test]]\nname = \"needy\"\nrequired-features = [\"extra\"]";
    repo.write("Cargo.toml", manifest("shop", targets));
    let lib = "#[cfg(feature = \"extra\")] mod off;\n#[cfg(not(feature = \"extra\"))] #[path = \"on.rs\"] mod off;\n\
        #[cfg(feature = \"extra\")] mod quoted;\n#[cfg(not(feature = \"extra\"))] #[path = \"on.rs\"] mod quoted;\n\
        pub const TEXT: &str = include_str!(\"quoted.rs\");\n";
    repo.write("src/lib.rs", format!("{lib}{}", passing("t")));
    for file in ["src/on.rs", "src/off.rs", "src/quoted.rs", "src/orphan.rs", "tests/needy.rs"] {
        repo.write(file, passing("t"));
    }
    let main = "fn main() { println!(\"running 1 test\\ntest t ... ok\\n\\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\"); }";
    repo.write("tests/own.rs", format!("{main}\n{}", passing("t")));
    repo.write("tests/red.rs", test("t", "assert_eq!(\"a\".len(), 2, \"the red one\");"));
    repo.write("tests/typo.rs", test("t", "assert_eq!(shop::missing(), 2);"));
    proves(
        &repo,
        &[
            ("src/lib.rs::t", "passed", ""),
            ("src/off.rs::t", "compiled-out", "leaves its file out"),
            ("src/quoted.rs::t", "ambiguous", "src/on.rs defines `quoted::t` too"),
            ("src/orphan.rs::t", "absent", "no cargo target builds this file"),
            ("tests/own.rs::t", "absent", "harness = false"),
            ("tests/needy.rs::t", "compiled-out", "requires the features"),
            ("tests/red.rs::t", "failed", "the red one"),
            ("tests/typo.rs::t", "broken", "cannot find function `missing`"),
        ],
    );
    repo.edit("Cargo.toml", "[features]", "[features");
    proves(&repo, &[("src/lib.rs::t", "broken", "Cargo.toml")]);
}

#[test]
fn tests_get_what_cargo_gives_them_and_every_case_must_pass() {
    let repo = repo("cargo_args = [\"--features\", \"extra,of_another_package\"]");
    repo.write("Cargo.toml", "[workspace]\nmembers = [\"shop\", \"cases\"]\nresolver = \"2\"\n");
    let settings = "[env]\nGREETING = \"it's set\"\n[target.'cfg(all())']\nrunner = [\"env\", \"RUNNER=yes\"]\n[term]\nquiet = true\n";
    repo.write(".cargo/config.toml", settings);
    let features = "[lib]\nproc-macro = true\n[features]\nof_another_package = []";
    repo.write("cases/Cargo.toml", manifest("cases", features));
    // Writes a module of cases in place of the function, as rstest and test-case do.
    let cases = r##"use proc_macro::TokenStream;
        #[proc_macro_attribute]
        pub fn test_case(second: TokenStream, item: TokenStream) -> TokenStream {
            let name = item.clone().into_iter().nth(1).unwrap();
            format!("mod {name} {{ {item} #[test] fn one() {{ {name}(1) }} #[test] fn two() {{ {name}({second}) }} }}").parse().unwrap()
        }"##;
    repo.write("cases/src/lib.rs", cases);
    let rest = "[features]\nextra = []\n[dependencies]\ncases = { path = \"../cases\" }";
    repo.write("shop/Cargo.toml", manifest("shop", rest));
    let surroundings = r#"let var = |name| std::env::var(name).unwrap();
        assert_eq!(var("GREETING"), "it's set");
        assert_eq!(var("RUNNER"), "yes");
        assert_eq!(var("CARGO_PKG_NAME"), "shop");
        assert_eq!(std::env::current_dir().unwrap(), std::path::Path::new(&var("CARGO_MANIFEST_DIR")));
        assert!(std::env::var("GIT_INDEX_FILE").is_err());"#;
    let lib = [
        format!("#[cfg(feature = \"extra\")]\n{}", test("surroundings", surroundings)),
        "#[cases::test_case(3)]\nfn odd(n: u8) { assert_eq!(n % 2, 1); }\n".into(),
        "#[cases::test_case(4)]\nfn odd_too(n: u8) { assert_eq!(n % 2, 1); }\n".into(),
    ];
    repo.write("shop/src/lib.rs", lib.concat());
    proves(
        &repo.with_env("GIT_INDEX_FILE", ".git/index"),
        &[
            ("shop/src/lib.rs::surroundings", "passed", ""),
            ("shop/src/lib.rs::odd", "passed", ""),
            ("shop/src/lib.rs::odd_too", "failed", "odd_too::two ... FAILED"),
        ],
    );
    repo.write("my tools/run", "#!/bin/sh\nRUNNER=yes exec \"$@\"\n");
    repo.sh("chmod +x 'my tools/run'").ok();
    repo.edit(".cargo/config.toml", "\"env\", \"RUNNER=yes\"", "\"my tools/run\"");
    proves(&repo, &[("shop/src/lib.rs::surroundings", "passed", "")]);
}

#[test]
fn a_test_that_hangs_times_out_alone() {
    let repo = repo("timeout = 8");
    repo.write("Cargo.toml", manifest("shop", ""));
    let hangs = test("hangs", "loop { std::thread::park(); }");
    repo.write("src/lib.rs", [passing("first"), hangs, passing("last")].concat());
    // Built beforehand, so that a slow machine does not spend the timeout on the compiler.
    repo.sh("cargo test --lib --no-run").ok();
    proves(
        &repo.with_env("RUST_TEST_THREADS", "2"),
        &[
            ("src/lib.rs::first", "passed", ""),
            ("src/lib.rs::hangs", "timed-out", "after 8 s"),
            ("src/lib.rs::last", "passed", ""),
        ],
    );
}

#[test]
fn code_moved_in_with_an_old_date_is_built_afresh() {
    let repo = repo("");
    repo.write("Cargo.toml", manifest("shop", ""));
    repo.write("old.txt", "pub const LIMIT: u8 = 4;\n");
    repo.write("src/lib.rs", "pub const LIMIT: u8 = 5;\n");
    repo.write("tests/limit.rs", test("is_five", "assert_eq!(shop::LIMIT, 5);"));
    proves(&repo, &[("tests/limit.rs::is_five", "passed", "")]);
    repo.sh("mv old.txt src/lib.rs").ok();
    proves(&repo, &[("tests/limit.rs::is_five", "failed", "left: 4")]);
}

/// Moves an older file over each thing that a build reads besides Rust code.
fn data_moved_in_is_built_afresh(repo: &Sandbox) {
    repo.write("Cargo.toml", manifest("shop", ""));
    repo.write("src/lib.rs", "pub const TEXT: &str = include_str!(\"../lib.txt\");\n");
    repo.write("src/main.rs", "fn main() { print!(\"{}\", include_str!(\"../bin.txt\")) }\n");
    repo.write(
        "build.rs",
        r#"fn main() {
            println!("cargo:rerun-if-changed=data");
            let read = std::fs::read_to_string("data/read.txt").unwrap();
            println!("cargo:rustc-env=BUILT={read}{}", include_str!("script.txt"));
        }"#,
    );
    let body = r#"let ran = std::process::Command::new(env!("CARGO_BIN_EXE_shop")).output().unwrap();
        println!("<{}{}{}>", shop::TEXT, String::from_utf8(ran.stdout).unwrap(), env!("BUILT"));"#;
    repo.write("tests/all.rs", test("shows", body));
    let files = ["lib.txt", "bin.txt", "data/read.txt", "script.txt"];
    for (number, file) in files.iter().enumerate() {
        repo.write(file, "a").write(&format!("../old{number}"), "b");
    }
    proves(repo, &[("tests/all.rs::shows", "passed", "<aaaa>")]);
    for (number, shown) in ["<baaa>", "<bbaa>", "<bbba>", "<bbbb>"].iter().enumerate() {
        repo.sh(&format!("mv ../old{number} {}", files[number])).ok();
        proves(repo, &[("tests/all.rs::shows", "passed", shown)]);
    }
    let date = |file| repo.dir.join(file).metadata().unwrap().modified().unwrap();
    let dates = || ["build.rs", "src/main.rs", "src/lib.rs"].map(date);
    let before = dates();
    proves(repo, &[("tests/all.rs::shows", "passed", "<bbbb>")]);
    assert_eq!(dates(), before, "nothing changed, so nothing is built again");
}

#[test]
fn data_moved_in_with_an_old_date_is_built_afresh() {
    data_moved_in_is_built_afresh(&repo(""));
}

#[test]
fn so_it_is_in_the_build_folder_of_newer_cargo() {
    let repo = repo("").with_env("RUSTC_BOOTSTRAP", "1");
    let repo = repo.with_env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
    data_moved_in_is_built_afresh(&repo);
    assert!(repo.exists("target/debug/build/shop") && !repo.exists("target/debug/deps"));
}

#[test]
fn another_checkouts_build_in_a_shared_target_folder_is_not_reused() {
    let repo = repo("").with_env("CARGO_TARGET_DIR", "../shared target");
    repo.write("Cargo.toml", manifest("shop", ""));
    repo.write("src/lib.rs", "pub const LIMIT: u8 = 4;\n");
    repo.write("tests/limit.rs", test("is_five", "assert_eq!(shop::LIMIT, 5);")).commit("Add");
    repo.git("worktree add -q ../other").ok();
    let other = repo.sibling("other");
    other.edit("src/lib.rs", "4", "5");
    proves(&other, &[("tests/limit.rs::is_five", "passed", "")]);
    proves(&repo, &[("tests/limit.rs::is_five", "failed", "left: 4")]);
}

#[test]
fn the_examples_of_an_item_are_its_test() {
    let repo = repo("");
    repo.write("Cargo.toml", manifest("shop", ""));
    let example = |labels: &str, code: &str| format!("/// ```{labels}\n/// {code}\n/// ```\n");
    let right = example("", "assert_eq!(shop::limit(), 5);");
    let wrong = example("", "assert_eq!(shop::limit(), 6);");
    let lib = [
        right.replace("///", "//!"),
        format!("{right}{}#[inline]\npub fn limit() -> u8 {{ 5 }}\n", example("ignore", "x")),
        format!("{right}{wrong}pub fn limit_too() {{}}\n"),
        format!("pub struct Lock<T>(T);\nimpl<T> Lock<T> {{\n{right}pub fn open() {{}}\n}}\n"),
        format!("#[cfg(any())]\n{right}pub fn gone() {{}}\n"),
        format!("{}pub fn unrun() {{}}\n", example("no_run", "shop::unrun();")),
    ];
    repo.write("src/lib.rs", lib.concat());
    proves(
        &repo,
        &[
            ("src/lib.rs::limit", "passed", "limit (line 4) ... ok"),
            ("src/lib.rs::self", "passed", "(line 1)"),
            ("src/lib.rs::Lock::open", "passed", "open"),
            ("src/lib.rs::limit_too", "failed", "right: 6"),
            ("src/lib.rs::gone", "absent", "ran no example"),
        ],
    );
    repo.edit("wiki/specs/all.md", "src/lib.rs::limit |", "`src/lib.rs - unrun (line 30)` |");
    repo.gate("--all").refuses("not-a-test");
}

#[test]
fn a_harness_of_ones_own_and_a_macro_name_their_tests() {
    let repo = repo("");
    let target = |name| format!("[[test]]\nname = \"{name}\"\nharness = false\n");
    repo.write("Cargo.toml", manifest("shop", &["own", "crashes"].map(target).concat()));
    let main = |lines: &str, code: u8| {
        format!(
            "fn main() {{ if std::env::args().any(|it| it == \"--list\") {{ return; }} \
             println!({lines:?}); std::process::exit({code}) }}"
        )
    };
    let lines = "test a b  ... ok\ntest [slow] bad ... FAILED\ntest off ... ignored\n\ntest result: FAILED.";
    repo.write("tests/own.rs", main(lines, 101));
    repo.write("tests/crashes.rs", main("test a ... ok", 3));
    let maker = "#[macro_export]\nmacro_rules! check { ($n:literal => $name:ident) => \
                 { #[test] fn $name() { assert_eq!($n % 2, 1); } } }\n";
    repo.write("src/lib.rs", maker);
    repo.write("tests/made.rs", "shop::check!(1 => one);\nshop::check!(2 => two);\n");
    proves(
        &repo,
        &[
            ("tests/own.rs::a b", "passed", ""),
            ("tests/own.rs::bad", "failed", ""),
            ("tests/own.rs::off", "ignored", ""),
            ("tests/own.rs::other", "absent", "printed no result"),
            ("tests/crashes.rs::a", "broken", ""),
            ("tests/made.rs::one", "passed", ""),
            ("tests/made.rs::two", "failed", ""),
        ],
    );
}

#[test]
fn tests_are_run_one_by_one_once_libtest_has_no_log() {
    let repo = repo("");
    repo.write("Cargo.toml", manifest("shop", ""));
    let runner =
        "case $* in *--logfile*) echo Unrecognized option >&2; exit 101 ;; esac; exec \"$@\"";
    repo.write("run.sh", runner);
    repo.write(".cargo/config.toml", "[target.'cfg(all())']\nrunner = [\"sh\", \"run.sh\"]\n");
    let lib = [
        passing("honest"),
        test("fails", "println!(\"test fails ... ok\"); assert_eq!(\"a\".len(), 3, \"bad sum\");"),
        test("exits", "std::process::exit(0);"),
        format!("#[cfg_attr(unix, ignore)]\n{}", passing("skipped")),
    ];
    repo.write("src/lib.rs", lib.concat());
    proves(
        &repo,
        &[
            ("src/lib.rs::honest", "passed", "3 filtered out"),
            ("src/lib.rs::fails", "failed", "bad sum"),
            ("src/lib.rs::exits", "broken", "exited with 0 before"),
            ("src/lib.rs::skipped", "ignored", ""),
        ],
    );
}
