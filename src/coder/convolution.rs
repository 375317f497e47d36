//! A convolutional network over a chat's tokens: each filter looks at every three tokens in a row
//! and reports its best match. It sees word order, which averages and bags of n-grams mostly lose.

use indexmap::IndexMap;
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxBuildHasher;

use super::features::{Features, Sample};
use crate::nn::convolution::{self, WINDOW};
use crate::nn::pooling::MaxPool;
use crate::nn::{Adam, Dropout, Link, Matrix, add_scaled, batches, dot, product, steps_for};

const FILTERS: usize = 64;
const BATCH: usize = 64;
const LEARNING_RATE: f32 = 0.01;
const TOKEN_LEARNING_RATE: f32 = 0.2;
/// The shares of tokens, and of filters, dropped at each step.
const TOKEN_DROPOUT: f32 = 0.1;
const DROPOUT: f32 = 0.3;
/// What the best matches are multiplied by. Stored weights expect it.
const MATCH_SCALE: f32 = 0.7;

/// A token is its word vector plus a learnt correction. Marks and the two ends have the correction
/// alone.
#[derive(Debug, Clone)]
pub(super) struct Convolution {
    /// A row per known token.
    pub corrections: Matrix,
    /// A row per filter, with the weights of a whole window.
    pub filters: Matrix,
    /// A row per class: a weight per filter and per dense feature, then the bias.
    pub output: Matrix,
}

/// What the backward pass needs of the forward one.
struct Trace {
    /// The tokens of all chats, end to end.
    tokens: Matrix,
    /// The known token in each of those rows, unless it was dropped.
    known: Vec<Option<u32>>,
    pool: MaxPool,
    dropout: Dropout,
    /// For each chat: each filter's best match, the dense features, and a 1.
    evidence: Matrix,
    probabilities: Matrix,
}

/// Those of the summed log loss.
struct Gradients {
    filters: Matrix,
    output: Matrix,
    /// For each row of [`Trace::tokens`].
    tokens: Matrix,
}

impl Convolution {
    /// Trains, given the number of known `tokens`.
    pub fn fit(
        samples: &[Sample],
        tokens: usize,
        epochs: usize,
        link: Link,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let Sample { features, target } = samples[0];
        let width = features.vector_width();
        let mut model = Self {
            corrections: Matrix::zeros(tokens, width),
            filters: Matrix::filled_with(FILTERS, WINDOW * width, || rng.gen_range(-0.2..0.2)),
            output: Matrix::zeros(target.len(), FILTERS + features.dense.len() + 1),
        };
        let mut for_filters = Adam::new(&model.filters);
        let mut for_output = Adam::new(&model.output);
        let mut squares = vec![1.0_f32; tokens];
        // One batch's share of a standard normal prior on each weight.
        let decay = BATCH as f32 / samples.len() as f32;
        let steps = steps_for(samples.len(), BATCH, epochs);
        for batch in batches(samples.len(), BATCH, steps, rng.clone()) {
            let chosen: Vec<Sample> = batch.examples.iter().map(|&at| samples[at]).collect();
            let chats: Vec<&Features> = chosen.iter().map(|sample| sample.features).collect();
            let trace = model.forward(&chats, link, rng);
            let mut gradients = model.backward(&trace, &chosen);
            gradients.filters.add(decay, &model.filters);
            gradients.output.add(decay, &model.output);
            let rate = LEARNING_RATE * batch.remaining;
            for_filters.update(&mut model.filters, &gradients.filters, rate);
            for_output.update(&mut model.output, &gradients.output, rate);
            // AdaGrad, with one rate for a whole token, lets rare words learn as fast as others.
            for (token, gradient) in trace.known.iter().zip(gradients.tokens.rows()) {
                let Some(token) = token.map(|token| token as usize) else { continue };
                squares[token] += dot(gradient, gradient);
                let rate = TOKEN_LEARNING_RATE * batch.remaining / squares[token].sqrt();
                add_scaled(model.corrections.row_mut(token), -rate, gradient);
            }
        }
        model
    }

    /// Each class's probability, in a row per chat. The chats must be of one log.
    pub fn predict(&self, chats: &[&Features], link: Link) -> Matrix {
        let lengths: Vec<usize> = chats.iter().map(|chat| chat.tokens.len()).collect();
        let mut distinct: IndexMap<u32, _, FxBuildHasher> = IndexMap::default();
        let mut positions = Vec::with_capacity(lengths.iter().sum());
        for chat in chats {
            let tokens = chat.tokens.iter().zip(chat.tokens_with_vectors());
            positions.extend(tokens.map(|(token, it)| distinct.insert_full(token.vector, it).0));
        }
        let mut table = Matrix::zeros(distinct.len(), self.corrections.width());
        for (row, &(known, vector)) in table.rows_mut().zip(distinct.values()) {
            self.embed(row, known, vector);
        }
        let mut matches = convolution::best_matches(&self.filters, &table, &positions, &lengths);
        matches.scale(MATCH_SCALE);
        self.conclude(chats, &matches, link).1
    }

    /// The number of dense features that it takes.
    pub fn dense_width(&self) -> usize {
        self.output.width() - self.filters.height() - 1
    }

    pub fn is_sound(&self, tokens: usize, width: usize, classes: usize) -> bool {
        self.corrections.shape() == (tokens, width)
            && self.filters.width() == WINDOW * width
            && self.output.height() == classes
            && (1..self.output.width()).contains(&self.filters.height())
    }

    /// Fills the row that the filters read for one token.
    fn embed(&self, row: &mut [f32], known: Option<u32>, vector: &[f32]) {
        row.copy_from_slice(vector);
        if let Some(token) = known {
            add_scaled(row, 1.0, self.corrections.row(token as usize));
        }
    }

    /// The evidence and the probabilities, from each filter's scaled best match.
    fn conclude(&self, chats: &[&Features], matches: &Matrix, link: Link) -> (Matrix, Matrix) {
        let mut evidence = Matrix::filled_with(chats.len(), self.output.width(), || 1.0);
        for ((row, matches), chat) in evidence.rows_mut().zip(matches.rows()).zip(chats) {
            row[..matches.len()].copy_from_slice(matches);
            row[matches.len()..][..chat.dense.len()].copy_from_slice(&chat.dense);
        }
        let mut probabilities = product(evidence.view(), self.output.view().t());
        link.apply_to_rows(&mut probabilities);
        (evidence, probabilities)
    }

    /// A pass in training, which drops some tokens and filters.
    fn forward(&self, chats: &[&Features], link: Link, rng: &mut ChaCha8Rng) -> Trace {
        let lengths: Vec<usize> = chats.iter().map(|chat| chat.tokens.len()).collect();
        let mut tokens = Matrix::zeros(lengths.iter().sum(), self.corrections.width());
        let mut known = Vec::with_capacity(tokens.height());
        let all_tokens = chats.iter().flat_map(|chat| chat.tokens_with_vectors());
        for (row, (token, vector)) in tokens.rows_mut().zip(all_tokens) {
            if rng.r#gen::<f32>() < TOKEN_DROPOUT {
                known.push(None);
            } else {
                known.push(token);
                self.embed(row, token, vector);
            }
        }
        let mut pool = convolution::forward(&self.filters, &tokens, &lengths);
        pool.maxima.scale(MATCH_SCALE);
        let dropout = Dropout::draw(&mut pool.maxima, DROPOUT, rng);
        let (evidence, probabilities) = self.conclude(chats, &pool.maxima, link);
        Trace { tokens, known, pool, dropout, evidence, probabilities }
    }

    fn backward(&self, trace: &Trace, samples: &[Sample]) -> Gradients {
        let mut errors = trace.probabilities.clone();
        for (error, sample) in errors.rows_mut().zip(samples) {
            add_scaled(error, -1.0, sample.target);
        }
        let of_filters = self.output.columns(0..self.filters.height());
        let mut for_matches = product(errors.view(), of_filters.view());
        for_matches.scale(MATCH_SCALE);
        trace.dropout.apply(&mut for_matches);
        let below = convolution::backward(&self.filters, &trace.tokens, &trace.pool, &for_matches);
        let output = product(errors.view().t(), trace.evidence.view());
        Gradients { filters: below.filters, output, tokens: below.inputs }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::check::{assert_gradients, generator, random};

    #[test]
    fn gradients_are_the_slopes_of_the_loss() {
        let rng = &mut generator();
        let chats = [3, 5].map(|length| Features::random(length, 4, rng));
        let chats = chats.each_ref();
        let targets = [[1.0, 0.0, 0.0], [0.0, 0.3, 0.7]];
        let samples = [0, 1].map(|at| Sample { features: chats[at], target: &targets[at] });
        let model = Convolution {
            corrections: random(5, 4, rng),
            filters: random(6, WINDOW * 4, rng),
            output: random(3, 6 + chats[0].dense.len() + 1, rng),
        };
        for link in [Link::Softmax, Link::Sigmoid] {
            let forward = |model: &Convolution| model.forward(&chats, link, &mut generator());
            let trace = forward(&model);
            let gradients = model.backward(&trace, &samples);
            let mut for_corrections = Matrix::zeros_like(&model.corrections);
            for (token, gradient) in trace.known.iter().zip(gradients.tokens.rows()) {
                if let Some(token) = token {
                    add_scaled(for_corrections.row_mut(*token as usize), 1.0, gradient);
                }
            }
            assert_gradients(
                &model,
                |model| vec![&mut model.corrections, &mut model.filters, &mut model.output],
                |model| {
                    let probabilities = forward(model).probabilities;
                    probabilities.rows().zip(&targets).map(|(p, t)| link.loss(p, t)).sum()
                },
                &[for_corrections, gradients.filters, gradients.output],
            );
        }
    }
}
