//! Logistic regression, trained by gradient descent in a fixed order.

use super::cues::Cues;
use super::data::entries;
use super::features::{self, Feature, WORD_SLOTS};
use crate::review::Class;

/// The classes in the order of their scores. The earliest wins a tie.
const CLASSES: [Class; 5] =
    [Class::Fix, Class::Spec, Class::Question, Class::Rule, Class::Suggestion];
const PASSES: usize = 6;
const LEARNING_RATE: f32 = 0.15;
/// A family's weight for its own class before training.
const INITIAL_WEIGHT: f32 = 1.5;
/// A plain statement with no cue in it most often describes a fault.
const BIAS: Scores = [1.0, 0.0, 0.0, 0.0, 0.0];

type Scores = [f32; CLASSES.len()];

/// A weight for each feature and class.
pub(super) struct Model {
    cues: Cues,
    weights: Vec<Scores>,
}

impl Model {
    pub(super) fn train(cues: &'static str, examples: &str) -> Self {
        let cues = Cues::read(cues);
        let mut weights = vec![Scores::default(); WORD_SLOTS + cues.initial_classes.len()];
        for (weight, initial) in weights[WORD_SLOTS..].iter_mut().zip(&cues.initial_classes) {
            *weight =
                CLASSES.map(|class| if Some(class) == *initial { INITIAL_WEIGHT } else { 0.0 });
        }
        let mut examples: Vec<_> = (0u32..)
            .zip(entries(examples))
            .filter_map(|(n, (class, text))| Some((n, class?, features::of(text, &cues))))
            .collect();
        // The file is grouped by class, and descent needs the classes mixed.
        examples.sort_unstable_by_key(|(n, ..)| n.wrapping_mul(0x9e37_79b1));
        let mut model = Self { cues, weights };
        for _ in 0..PASSES {
            examples.iter().for_each(|(_, class, features)| model.learn(*class, features));
        }
        model
    }

    pub(super) fn guess(&self, text: &str) -> Class {
        let scores = self.scores(&features::of(text, &self.cues));
        let best = CLASSES.into_iter().zip(scores).min_by(|a, b| b.1.total_cmp(&a.1));
        best.map_or(Class::Fix, |(class, _)| class)
    }

    fn scores(&self, features: &[Feature]) -> Scores {
        let mut scores = BIAS;
        for (slot, strength) in features {
            for (score, weight) in scores.iter_mut().zip(&self.weights[*slot]) {
                *score += weight * strength;
            }
        }
        scores
    }

    fn learn(&mut self, expected: Class, features: &[Feature]) {
        let odds = self.scores(features).map(f32::exp);
        let total: f32 = odds.iter().sum();
        for (at, class) in CLASSES.into_iter().enumerate() {
            let step = LEARNING_RATE * (f32::from(class == expected) - odds[at] / total);
            for (slot, strength) in features {
                self.weights[*slot][at] += step * strength;
            }
        }
    }
}
