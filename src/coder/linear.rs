//! Logistic regression with an L2 penalty, by stochastic dual coordinate ascent (Shalev-Shwartz
//! and Zhang 2013). It needs no learning rate, and its duality gap says when to stop.

use multiversion::multiversion;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::features::{Features, Sample};
use crate::job::checkpoint;
use crate::nn::{Link, Matrix, add_scaled, dot};

const MAX_EPOCHS: usize = 100;
/// Fitting stops at this duality gap per chat, in nats.
const GAP: f32 = 2e-3;
/// The rows of n-gram weights are padded to whole vector registers.
const LANES: usize = 8;

/// Weights of the n-grams and of the dense features.
#[derive(Debug, Clone)]
pub(super) struct Linear {
    /// A row per n-gram, and a last row for the bias.
    pub sparse: Matrix,
    /// A row per class.
    pub dense: Matrix,
}

impl Linear {
    /// Minimises `strength` times the summed log loss, plus half the sum of squared weights. It is
    /// scikit-learn's `C`.
    pub fn fit(
        samples: &[Sample],
        ngrams: usize,
        strength: f32,
        link: Link,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let classes = samples[0].target.len();
        let mut model = Self {
            sparse: Matrix::zeros(ngrams + 1, classes.next_multiple_of(LANES)),
            dense: Matrix::zeros(classes, samples[0].features.dense.len()),
        };
        let mut duals = Matrix::from_rows(classes, samples.iter().map(|sample| sample.target));
        let curvatures: Vec<f32> =
            samples.iter().map(|sample| strength * sample.features.squared_length()).collect();
        let mut order: Vec<usize> = (0..samples.len()).collect();
        for _ in 0..MAX_EPOCHS {
            checkpoint();
            order.shuffle(rng);
            let gap = epoch(&mut model, samples, &curvatures, &mut duals, &order, strength, link);
            if gap < GAP * samples.len() as f32 {
                break;
            }
        }
        model
    }

    /// Each class's probability.
    #[inline(always)]
    pub fn predict(&self, features: &Features, link: Link) -> Vec<f32> {
        let mut scores = self.scores(features);
        link.apply(&mut scores);
        scores
    }

    #[inline(always)]
    pub fn scores(&self, features: &Features) -> Vec<f32> {
        let mut scores = self.sparse.row(self.sparse.height() - 1).to_vec();
        let (weights, _) = self.sparse.values().as_chunks::<LANES>();
        let blocks = scores.len() / LANES;
        for (block, scores) in scores.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            // A copy of fixed length stays in a register.
            let mut sums = *scores;
            for gram in &features.sparse {
                add_scaled(&mut sums, gram.weight, &weights[gram.index as usize * blocks + block]);
            }
            *scores = sums;
        }
        scores.truncate(self.dense.height());
        for (score, weights) in scores.iter_mut().zip(self.dense.rows()) {
            *score += dot(weights, &features.dense);
        }
        scores
    }

    pub fn dense_width(&self) -> usize {
        self.dense.width()
    }

    pub fn is_sound(&self, ngrams: usize, classes: usize) -> bool {
        self.sparse.shape() == (ngrams + 1, classes.next_multiple_of(LANES))
            && self.dense.height() == classes
    }

    /// Adds `scale` times the outer product of the features and `change` to the weights.
    #[inline(always)]
    fn shift(&mut self, features: &Features, scale: f32, change: &[f32]) {
        let bias = self.sparse.height() - 1;
        add_scaled(self.sparse.row_mut(bias), scale, change);
        let (weights, _) = self.sparse.values_mut().as_chunks_mut::<LANES>();
        let blocks = change.len() / LANES;
        for (block, &change) in change.as_chunks::<LANES>().0.iter().enumerate() {
            for gram in &features.sparse {
                let weights = &mut weights[gram.index as usize * blocks + block];
                add_scaled(weights, scale * gram.weight, &change);
            }
        }
        for (weights, change) in self.dense.rows_mut().zip(change) {
            add_scaled(weights, scale * change, &features.dense);
        }
    }
}

/// One pass, which moves each chat's dual probabilities towards its predicted ones. Returns the
/// summed duality gap.
#[multiversion(targets("x86_64+avx2"))]
fn epoch(
    model: &mut Linear,
    samples: &[Sample],
    curvatures: &[f32],
    duals: &mut Matrix,
    order: &[usize],
    strength: f32,
    link: Link,
) -> f32 {
    let mut change = vec![0.0; model.sparse.width()];
    let mut total_gap = 0.0;
    for &at in order {
        let features = samples[at].features;
        let dual = duals.row_mut(at);
        let predicted = model.predict(features, link);
        for (change, (q, p)) in change.iter_mut().zip(dual.iter().zip(&predicted)) {
            *change = q - p;
        }
        let curvature = curvatures[at];
        let step = match link {
            Link::Softmax => {
                let gap = dual.iter().zip(&predicted).map(|(&q, &p)| divergence(q, p)).sum();
                total_gap += gap;
                let distance = change.iter().map(|change| change.abs()).sum();
                step_size(gap, distance, curvature * dot(&change, &change))
            }
            // Each class is a problem of its own, with its own step.
            Link::Sigmoid => {
                for (change, (&q, &p)) in change.iter_mut().zip(dual.iter().zip(&predicted)) {
                    let gap = divergence(q, p) + divergence(1.0 - q, 1.0 - p);
                    total_gap += gap;
                    *change *= step_size(gap, 2.0 * change.abs(), curvature * *change * *change);
                }
                1.0
            }
        };
        if step > 0.0 {
            add_scaled(dual, -step, &change[..predicted.len()]);
            model.shift(features, strength * step, &change);
        }
    }
    total_gap
}

/// One term of the Kullback-Leibler divergence.
#[inline(always)]
fn divergence(q: f32, p: f32) -> f32 {
    if q > 0.0 { q * (q / p).ln() } else { 0.0 }
}

/// The step that maximises a lower bound on the dual, given that entropy is strongly concave in the
/// L1 `distance` between the two distributions.
#[inline(always)]
fn step_size(gap: f32, distance: f32, curvature: f32) -> f32 {
    let square = distance * distance;
    if square < 1e-8 { 0.0 } else { ((gap + square / 2.0) / (square + curvature)).clamp(0.0, 1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::check::generator;

    #[test]
    fn the_fit_is_at_the_minimum_of_the_penalised_loss() {
        let strength = 2.0;
        let rng = &mut generator();
        let chats = [3; 12].map(|length| Features::random(length, 4, rng));
        let targets = [[1.0, 0.0, 0.0], [0.0, 0.3, 0.7], [0.0, 1.0, 0.0]];
        let samples: Vec<Sample> = (chats.iter().zip(targets.iter().cycle()))
            .map(|(features, target)| Sample { features, target })
            .collect();
        for link in [Link::Softmax, Link::Sigmoid] {
            // There, the weights are the strength times the features, weighted by their errors.
            let fitted = Linear::fit(&samples, 5, strength, link, rng);
            let mut gradient = fitted.clone();
            for Sample { features, target } in &samples {
                let mut error = fitted.predict(features, link);
                add_scaled(&mut error, -1.0, target);
                error.resize(LANES, 0.0);
                gradient.shift(features, strength, &error);
            }
            let size = |model: &Linear| dot(model.dense.values(), model.dense.values());
            assert!(size(&gradient) < 0.02 * size(&fitted), "{link:?}");
        }
    }
}
