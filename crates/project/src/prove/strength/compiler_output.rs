//! Reads from a build's output which lines of a wrong version do not compile.

use std::collections::BTreeMap;

use accord_formats::RepoPath;

/// The file name and the line that a compiler's error is about. The forms are `A.java:7: error`,
/// `a.cc:7:3: error`, `[ERROR] A.java:[7,3]`, `A.cs(7,3): error` and `e: A.kt:7:3`.
fn error_place(line: &str) -> Option<(&str, usize)> {
    let is_marked = line.starts_with("[ERROR] /") || line.starts_with("e: ");
    let head = match line.split_once(": error") {
        Some((head, _)) => head,
        None => line.get(3..).filter(|_| is_marked)?,
    };
    head.match_indices([':', '(']).find_map(|(at, _)| {
        let rest = head[at + 1..].trim_start_matches(['[', ' ', '(']);
        let number = rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let name = head[..at].rsplit(['/', '\\', ' ']).next().filter(|it| it.contains('.'))?;
        Some((name, number))
    })
}

/// Whether a compiler has refused some code in `output`.
pub(super) fn has_errors(output: &str) -> bool {
    output.lines().any(|line| error_place(line).is_some())
}

/// The offsets of the bytes on each line of `files` that has an error in `output`.
pub(super) fn errors(
    output: &str,
    files: &[(RepoPath, Vec<u8>)],
) -> BTreeMap<RepoPath, Vec<usize>> {
    let mut errors = BTreeMap::<RepoPath, Vec<usize>>::new();
    for (name, number) in output.lines().filter_map(error_place) {
        for (path, content) in files.iter().filter(|(path, _)| path.file_name() == name) {
            let mut lines = content.split_inclusive(|byte| *byte == b'\n');
            let start: usize = lines.by_ref().take(number.saturating_sub(1)).map(<[u8]>::len).sum();
            let length = lines.next().map_or(0, <[u8]>::len);
            errors.entry(path.clone()).or_default().extend(start..start + length);
        }
    }
    errors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compiler_points_at_a_line() {
        for (output, name) in [
            ("src/A.java:2: error: incompatible types", "A.java"),
            ("[ERROR] /a b/src/A.java:[2,9] incompatible types", "A.java"),
            ("/a/a.cc:2:9: error: could not convert", "a.cc"),
            ("/a/A.cs(2,9): error CS0029: no [/a/A.csproj]", "A.cs"),
            ("e: file:///a/A.kt:2:9 Return type mismatch", "A.kt"),
            ("[ERROR] /a/A.kt: (2, 9) Type mismatch", "A.kt"),
        ] {
            let path = RepoPath::listed(format!("src/{name}"));
            let found = errors(output, &[(path.clone(), b"a\nbc\nd".into())]);
            assert_eq!(found, BTreeMap::from([(path, vec![2, 3, 4])]), "{output}");
        }
    }

    #[test]
    fn a_failed_test_or_a_warning_is_no_such_error() {
        for output in [
            "[ERROR]   LockTest.locks:12 expected: <true> but was: <false>",
            "tool.py: error: unrecognized arguments",
            "a.cc:2:9: warning: unused variable",
            "a_test.cc:2: Failure",
        ] {
            assert!(!has_errors(output), "{output}");
        }
    }
}
