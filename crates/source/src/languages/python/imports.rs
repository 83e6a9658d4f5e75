//! Lets a Python test file load on code that lacks some of what it imports.

use super::finder::SYNTAX;
use crate::lexer::{lex, without_bom};

/// Python source in which an import that fails takes down only the tests that use the name.
pub(super) fn with_lenient_imports(source: &[u8]) -> Vec<u8> {
    let source = without_bom(source);
    let mut code = source.to_vec();
    lex(source, 0, &SYNTAX, &mut |region| code[region.span].fill(b' '));
    let mut result = Vec::new();
    let mut at = 0;
    while at < code.len() {
        let mut depth = 0;
        let mut last = b' ';
        let length = code[at..].iter().position(|&byte| {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            let ends = byte == b'\n' && depth <= 0 && last != b'\\';
            last = if byte == b'\r' { last } else { byte };
            ends
        });
        let end = length.map_or(code.len(), |length| at + length + 1);
        match single_imports(&String::from_utf8_lossy(&code[at..end])) {
            Some(imports) => result.extend(imports.iter().flat_map(|import| {
                format!("try:\n    {import}\nexcept ImportError:\n    pass\n").into_bytes()
            })),
            None => result.extend(&source[at..end]),
        }
        at = end;
    }
    result
}

/// A statement at the left margin as one import for each name.
fn single_imports(statement: &str) -> Option<Vec<String>> {
    let is_import = statement.starts_with("from ") || statement.starts_with("import ");
    if !is_import || statement.contains(';') || statement.contains("__future__") {
        return None;
    }
    let flat = format!(" {statement}").replace(['(', ')', '\\', '\r', '\n'], " ");
    let (from, names) = flat.split_once(" import ")?;
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    Some(names.map(|name| format!("{from} import {name}").trim().to_owned()).collect())
}
