//! Guesses the class of a remark in English or Russian, with a linear model that is trained from
//! the embedded examples at first use.

mod cues;
mod data;
mod features;
mod model;

use std::sync::LazyLock;

use super::Class;
use model::Model;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::train(include_str!("cues.txt"), include_str!("examples.txt")));

/// The most likely class of the remark `text`. With nothing to go by, it is `fix`.
pub fn guess(text: &str) -> Class {
    MODEL.guess(text)
}
