//! Decides which comment lines directly below a marker continue its remark, and which were there
//! for another reason.

use std::collections::HashMap;

use super::markers::{Remark, Scan};
use crate::RepoPath;

/// The starts of comment lines that a tool reads, in addition to those that always end a remark.
const DIRECTIVES: &str = "+goose|+migrate|migrate:|+kubebuilder|+k8s|+optional|+genclient|atlas:|\
    liquibase|changeset |rollback |name: |syntax=|escape=|coding:|coding=|encoding:|vim:|cgo |#cgo|\
    #include|<reference|sourceMappingURL|language=|ignore:|ignore_for_file:|nosec|#nosec|NOSONAR|\
    nosemgrep|isort:|flake8:|typed:|c8 |v8 |stylelint-|markdownlint-|cspell:|tflint-|tfsec:|\
    checkov:|renovate:|yaml-language-server:|webpack|@flow|@jsx|@vite|@jest-|@vitest-|@generated|\
    Copyright |Code generated |Deprecated: |Output:";

/// Whether any remark in the file continues below its marker's line.
pub fn has_long_remark(path: &RepoPath, source: &[u8]) -> bool {
    Scan::of(path, source).is_some_and(|scan| scan.remarks.iter().any(|it| it.lines.len() > 1))
}

/// Ends each remark before the first line that was not written with its marker.
pub(super) fn drop_unrelated_lines(scan: &mut Scan<'_>, path: &RepoPath, earlier: &[Vec<u8>]) {
    let kept = ordinary_lines(scan);
    // The lines of which an earlier version had more copies than stripping would leave.
    let mut missing: HashMap<&[u8], usize> = HashMap::new();
    // The lines of each remark in an earlier version, keyed by its first line.
    let mut remarks: HashMap<&[u8], Vec<Vec<&[u8]>>> = HashMap::new();
    for old in earlier.iter().filter_map(|source| Scan::of_any(path, source)) {
        for (text, copies) in ordinary_lines(&old) {
            let lost = copies.saturating_sub(kept.get(text).copied().unwrap_or_default());
            let most = missing.entry(text).or_default();
            *most = lost.max(*most);
        }
        for remark in &old.remarks {
            let lines: Vec<&[u8]> = old.texts(remark.lines.clone()).collect();
            remarks.entry(lines[0]).or_default().push(lines);
        }
    }
    let own_length = |remark: &Remark| {
        let lines: Vec<&[u8]> = scan.texts(remark.lines.clone()).collect();
        let is_unrelated = |text: &&[u8]| {
            (!text.is_empty() && missing.get(text).is_some_and(|copies| *copies > 0))
                || DIRECTIVES.split('|').any(|opening| text.starts_with(opening.as_bytes()))
        };
        let older = lines[1..].iter().position(is_unrelated).map(|at| at + 1);
        let versions = remarks.get(lines[0]).into_iter().flatten();
        let newer = versions.filter(|old| lines.starts_with(old)).map(Vec::len);
        newer.chain(older).min().unwrap_or(lines.len())
    };
    let lengths: Vec<usize> = scan.remarks.iter().map(own_length).collect();
    for (remark, length) in scan.remarks.iter_mut().zip(lengths) {
        remark.lines.end = remark.lines.start + length;
    }
}

/// The comment lines that are in no remark, each with its number of copies.
fn ordinary_lines<'a>(scan: &Scan<'a>) -> HashMap<&'a [u8], usize> {
    let mut copies = HashMap::new();
    let mut start = 0;
    let end = scan.lines.len()..scan.lines.len();
    for remark in scan.remarks.iter().map(|remark| &remark.lines).chain([&end]) {
        scan.texts(start..remark.start).for_each(|text| *copies.entry(text).or_default() += 1);
        start = remark.end;
    }
    copies
}
