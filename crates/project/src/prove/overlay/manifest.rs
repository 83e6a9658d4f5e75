//! Gives one commit's `Cargo.toml` what the tests of another commit need.

use toml_edit::{DocumentMut, Item, table};

/// `old` with the test targets and dev-dependencies of `new`. A path dependency is added only if
/// `exists` says that its folder does. `None` if either is not valid TOML.
pub(super) fn with_test_settings_of(
    old: &[u8],
    new: &[u8],
    exists: &dyn Fn(&str) -> bool,
) -> Option<Vec<u8>> {
    let parse = |bytes| str::from_utf8(bytes).ok()?.parse::<DocumentMut>().ok();
    let mut old = parse(old)?;
    let new = parse(new)?;
    if let Some(targets) = new.get("test") {
        old.insert("test", targets.clone());
    }
    let add_missing = |to: &mut Item, from: &Item, key: &str| {
        let ours = to.as_table_like_mut()?.entry(key).or_insert(table()).as_table_like_mut()?;
        for (name, dependency) in from.get(key)?.as_table_like()?.iter() {
            if !ours.contains_key(name)
                && dependency.get("path").and_then(Item::as_str).is_none_or(exists)
            {
                ours.insert(name, dependency.clone());
            }
        }
        Some(())
    };
    if old.contains_key("package") {
        add_missing(old.as_item_mut(), new.as_item(), "dev-dependencies");
    }
    if let Some((ours, theirs)) = old.get_mut("workspace").zip(new.get("workspace")) {
        add_missing(ours, theirs, "dependencies");
    }
    Some(old.to_string().into_bytes())
}
