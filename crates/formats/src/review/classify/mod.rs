//! Guesses the class of a remark in English or Russian, with a linear model that is trained from
//! the embedded examples at first use.

mod cues;
mod features;
mod model;

use std::sync::LazyLock;

use super::Class;
use model::Model;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::train(include_str!("cues.txt"), include_str!("examples.txt")));

/// The likeliest class of `text`. With nothing to go by, it is `fix`.
pub fn guess(text: &str) -> Class {
    MODEL.guess(text)
}

/// The lines of a data file, each with the class of the `[class]` heading above it. A heading
/// that names no class, such as `[any]`, gives `None`.
fn entries(file: &str) -> impl Iterator<Item = (Option<Class>, &str)> {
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
