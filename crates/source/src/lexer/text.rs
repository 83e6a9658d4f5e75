//! Small searches in bytes.

/// The mark that ends what `open` starts: the other bracket, or itself.
pub(super) fn closer(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        other => other,
    }
}

/// Where `mark` next occurs, or the end.
pub(crate) fn find(source: &[u8], from: usize, mark: &[u8]) -> usize {
    let found = source.get(from..).and_then(|rest| memchr::memmem::find(rest, mark));
    found.map_or(source.len(), |length| from + length)
}

/// The offset of the first line end at or after `from`, or else the end of `source`.
pub fn line_end(source: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &source[from..]).map_or(source.len(), |length| from + length)
}

/// Whether `byte` can be part of an identifier.
pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// `source` without the byte order mark that it may start with.
pub fn without_bom(source: &[u8]) -> &[u8] {
    source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source)
}
