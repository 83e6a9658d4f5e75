//! The format that `cues.txt` and `examples.txt` share.

use crate::review::Class;

/// The lines of a data file, each with the class of the `[class]` heading above it. A heading
/// that names no class, such as `[any]`, gives `None`.
pub(super) fn entries(file: &str) -> impl Iterator<Item = (Option<Class>, &str)> {
    let mut class = None;
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(heading) => {
                class = heading.parse().ok();
                None
            }
            None => Some((class, line)),
        }
    })
}
