//! Bad input gets a file, a line and a cause; never a pass, and no file is changed.

use crate::sandbox::{SPEC, Sandbox, WISHES};

const DESCRIPTION: &str = "datarim/tasks/AUTH-0001-task-description.md";
const REQUEST: &str = "datarim/tasks/AUTH-0001-init-task.md";
const CONFLICT: &str = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n";

/// Spoils each document of a finished feature in turn. `spoil` also gives the line at fault.
fn assert_each_refused(cause: &str, spoil: impl Fn(&str) -> (Vec<u8>, usize)) {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature().gate("").passes("PASS");
    let prd = repo.git("ls-files wiki/plans").ok().stdout;
    for path in [SPEC, WISHES, DESCRIPTION, REQUEST, prd.trim()] {
        let (bytes, line) = spoil(&repo.read(path));
        repo.write(path, bytes).commit("Spoil it");
        let report = repo.gate("").exits(1).json();
        let is_named = report["findings"].as_array().unwrap().iter().any(|finding| {
            finding["severity"] == "error"
                && finding["path"] == path
                && finding["line"] == line
                && finding["message"].as_str().unwrap().contains(cause)
        });
        assert!(is_named, "no {cause:?} at {path}:{line} in {:#}", report["findings"]);
        repo.accord("gate").exits(1).says(&format!("{path}:{line}"));
        repo.assert_clean();
        repo.git("reset -q --hard HEAD~1").ok();
    }
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn broken_yaml() {
    assert_each_refused("frontmatter", |text| {
        (text.replacen("---\n", "---\nnote: a: b\n", 1).into(), 2)
    });
}

#[test]
fn conflict_markers() {
    assert_each_refused("conflict", |text| {
        (format!("{text}\n{CONFLICT}").into(), text.lines().count() + 2)
    });
}

#[test]
fn an_oversized_document() {
    assert_each_refused("4 MiB", |text| ((text.to_owned() + &"x".repeat(4 << 20)).into(), 1));
}

#[test]
fn a_document_in_utf_16() {
    assert_each_refused("UTF-16", |text| (utf16(text), 1));
}

#[test]
fn a_document_in_latin_1() {
    assert_each_refused("UTF-8", |text| {
        ([text.as_bytes(), b"caf\xe9\n"].concat(), text.lines().count() + 1)
    });
}

#[test]
fn a_config_that_cannot_be_used_is_never_replaced_by_defaults() {
    let repo = Sandbox::repo();
    let cases: [(Vec<u8>, usize, &str); 8] = [
        ("[gate]\nmode = \"report\n".into(), 2, "string"),
        ("[gate]\n\nrequire_specs = []\n".into(), 3, "unknown key `require_specs`"),
        ("[gate]\npending = 'never'\n".into(), 2, "`warn` or `block`"),
        ("[gate]\nrequire_spec = ['src/[']\n".into(), 2, "not a valid glob"),
        ("[paths]\nspecs = '../specs'\n".into(), 2, "inside the repository"),
        ("version = 2\n".into(), 1, "update accord"),
        (format!("[gate]\n{CONFLICT}").into(), 2, "conflict"),
        (utf16("[gate]\n"), 1, "UTF-16"),
    ];
    for (bytes, line, cause) in cases {
        let error = &repo.write("accord.toml", bytes).gate("").exits(2).says(cause).json()["error"];
        assert!(error["path"] == "accord.toml" && error["line"] == line, "{error}");
        repo.accord("status").exits(2).says(&format!("accord.toml:{line}"));
    }
    repo.write("accord.toml", "\u{feff}[gate]\r\npending = 'block'\r\n").gate("").passes("PASS");
}

#[test]
fn a_revision_that_is_no_commit() {
    let repo = Sandbox::repo();
    for revision in ["origin/main", "", "main:README.md", "main..main", &"1".repeat(40)] {
        for flag in ["--base", "--head"] {
            let cause = format!("{flag} `{revision}` is not a commit");
            repo.gate(&format!("{flag} '{revision}'")).exits(2).says(&cause);
        }
    }
}

#[test]
fn no_repository() {
    for command in ["gate", "status"] {
        Sandbox::empty().accord(command).exits(2).says("git repository").says("help");
    }
}
