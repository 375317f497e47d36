//! Guesses the codes of the pool's chats from a few human codes.

use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::pool::Pool;
use super::representation::Representation;
use super::subspace::{principal_components, whitened, with_length};
use crate::coder::features::{Features, NGrams, Sample};
use crate::coder::linear::Linear;
use crate::coder::nearest::Points;
use crate::coder::train::labels::Label;
use crate::coder::transcript::Transcript;
use crate::coder::voters::CHUNK;
use crate::job::{Streams, checkpoint};
use crate::nn::{Link, Matrix, add_scaled, small_product, transposed_product};

const STREAMS: Streams = Streams::named("coder self-training");
/// The similar chats of each, and the dimensions in which they are found.
const NEIGHBOURS: usize = 6;
const NEIGHBOUR_DIMENSIONS: usize = 96;
const ROUNDS: usize = 4;
/// What scores are multiplied by before they are smoothed.
const SHARPENING: f32 = 2.5;
/// And what they are multiplied by to give the guesses that the voters learn.
const LAST_SHARPENING: f32 = 1.5;
/// A human code counts for so many guesses.
const HUMAN_WEIGHT: usize = 2;
/// The weight of the similar chats' guesses in each round's scores.
const NEIGHBOUR_WEIGHT: f32 = 0.12;
/// What the logarithms of the classes' shares, or of their odds, are multiplied by.
const EVENING: f32 = 0.85;
/// Smoothed probabilities are kept this far from certainty.
const MARGIN: f32 = 0.02;

/// The other parts of each round's scores: the first guess, and smoothing by ridge regression.
#[derive(Clone, Copy)]
struct Mixture {
    first_strength: f32,
    /// The first guess sees the representation at this scale, beside the n-grams.
    first_scale: f32,
    first_weight: f32,
    ridge_weight: f32,
    ridge_penalty: f64,
}

const OF_WORDS: Mixture = Mixture {
    first_strength: 3.0,
    first_scale: 0.7,
    first_weight: 0.3,
    ridge_weight: 0.7,
    ridge_penalty: 4.0,
};
/// Chats that an encoder finds alike share a code more often, so the guesses may move further.
const OF_ENCODINGS: Mixture = Mixture {
    first_strength: 2.0,
    first_scale: 1.0,
    first_weight: 0.1,
    ridge_weight: 0.95,
    ridge_penalty: 6.0,
};

/// What all guessing on one pool shares. It knows no codes.
pub(in crate::coder::train) struct SelfTrainer {
    /// What the first guess sees of each turn of the pool.
    features: Vec<Features>,
    ngrams: usize,
    mixture: Mixture,
    /// Its product with its own transpose smooths by ridge regression.
    basis: Matrix,
    neighbours: Vec<Vec<u32>>,
}

/// Turns with the probabilities to learn for them.
pub(in crate::coder::train) struct Lessons {
    turns: Vec<usize>,
    targets: Matrix,
}

impl Lessons {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.turns.iter().copied().zip(self.targets.rows())
    }

    fn push(&mut self, turn: usize, target: &[f32]) {
        self.turns.push(turn);
        self.targets.push(target);
    }
}

impl SelfTrainer {
    /// `chats` has the features of each turn of the pool.
    pub fn new(
        transcript: Transcript,
        pool: &Pool,
        chats: &[&Features],
        ngrams: &NGrams,
        seed: u64,
    ) -> Self {
        let rng = &mut STREAMS.generator(seed, 0);
        let Representation { chat, context, topics } =
            Representation::new(transcript, pool, chats, ngrams, rng);
        let has_encodings = chats[0].dense.len() > chats[0].vector_width();
        let mixture = if has_encodings { OF_ENCODINGS } else { OF_WORDS };
        let features = chats.iter().enumerate().map(|(at, features)| {
            let seen = chat.row(at).iter().chain(context.row(at));
            let mut dense: Vec<f32> = seen.map(|value| mixture.first_scale * value).collect();
            dense.extend(transcript.outside(pool.turns[at]));
            Features { sparse: features.sparse.clone(), dense, ..Features::default() }
        });
        let features = features.collect();
        let all = chat.beside(&topics);
        let ones = Matrix::filled_with(all.height(), 1, || 1.0);
        let basis = whitened(&all.beside(&ones), mixture.ridge_penalty);
        let points = with_length(principal_components(all, NEIGHBOUR_DIMENSIONS, rng), 1.0);
        Self { features, ngrams: ngrams.len(), mixture, basis, neighbours: neighbours(&points) }
    }

    /// The human codes, and guesses for the other chats of the pool's sample.
    pub fn lessons(
        &self,
        pool: &Pool,
        labels: &[&Label],
        link: Link,
        rng: &mut ChaCha8Rng,
    ) -> Lessons {
        let mut lessons =
            Lessons { turns: Vec::new(), targets: Matrix::zeros(0, labels[0].target.len()) };
        for _ in 0..HUMAN_WEIGHT {
            labels.iter().for_each(|label| lessons.push(label.turn, &label.target));
        }
        let coded: Vec<Coded> = (labels.iter())
            .filter_map(|label| {
                Some(Coded { at: pool.position(label.turn)?, target: &label.target })
            })
            .collect();
        if coded.is_empty() {
            return lessons;
        }
        let guesses = self.guess(&coded, link, rng);
        for &at in &pool.sample {
            if coded.binary_search_by_key(&at, |coded| coded.at).is_err() {
                lessons.push(pool.turns[at], guesses.row(at));
            }
        }
        lessons
    }

    fn guess(&self, coded: &[Coded], link: Link, rng: &mut ChaCha8Rng) -> Matrix {
        let samples: Vec<Sample> = (coded.iter())
            .map(|coded| Sample { features: &self.features[coded.at], target: coded.target })
            .collect();
        let linear = Linear::fit(&samples, self.ngrams, self.mixture.first_strength, link, rng);
        let first = Matrix::from_rows(
            coded[0].target.len(),
            self.features.iter().map(|it| linear.scores(it)),
        );
        let shares = &target_shares(&first, coded.len(), link);
        let mut scores = first.clone();
        for _ in 0..ROUNDS {
            checkpoint();
            scores.scale(SHARPENING);
            let mut guesses = with_shares(scores, shares, link);
            coded.iter().for_each(|coded| guesses.row_mut(coded.at).copy_from_slice(coded.target));
            scores = first.clone();
            scores.scale(self.mixture.first_weight);
            add_scores(&mut scores, self.mixture.ridge_weight, &self.by_ridge(&guesses), link);
            add_scores(&mut scores, NEIGHBOUR_WEIGHT, &self.by_neighbours(&guesses), link);
        }
        scores.scale(LAST_SHARPENING);
        with_shares(scores, shares, link)
    }

    fn by_ridge(&self, guesses: &Matrix) -> Matrix {
        small_product(&self.basis, &transposed_product(&self.basis, guesses))
    }

    fn by_neighbours(&self, guesses: &Matrix) -> Matrix {
        let mut means = Matrix::zeros_like(guesses);
        for (mean, neighbours) in means.rows_mut().zip(&self.neighbours) {
            for &other in neighbours {
                add_scaled(mean, 1.0 / neighbours.len() as f32, guesses.row(other as usize));
            }
        }
        means
    }
}

/// A coded chat of the pool.
struct Coded<'a> {
    at: usize,
    target: &'a [f32],
}

fn neighbours(points: &Matrix) -> Vec<Vec<u32>> {
    let index = Points::new(points);
    let rows: Vec<&[f32]> = points.rows().collect();
    let chunks = rows.par_chunks(CHUNK).flat_map_iter(|rows| {
        let found = index.nearest(&Matrix::from_rows(points.width(), rows), NEIGHBOURS);
        found.into_iter().map(|near| near.iter().take(NEIGHBOURS).map(|it| it.example).collect())
    });
    chunks.collect()
}

/// The share of the pool to give each class, from the `scores` of a model of so many `coded` chats.
/// A few teams' own shares can be far from the log's, and the model's mean allows for how their
/// chats differ. Rare classes get a little more, since they have the most to gain from guesses.
fn target_shares(scores: &Matrix, coded: usize, link: Link) -> Vec<f32> {
    let mut probabilities = scores.clone();
    link.apply_to_rows(&mut probabilities);
    let mut shares = vec![0.5 / coded as f32; scores.width()];
    probabilities.rows().for_each(|row| add_scaled(&mut shares, 1.0 / scores.height() as f32, row));
    shares.iter_mut().for_each(|share| *share = EVENING * link.score(*share, 1e-3));
    link.apply(&mut shares);
    shares
}

fn add_scores(scores: &mut Matrix, weight: f32, smoothed: &Matrix, link: Link) {
    for (score, value) in scores.values_mut().iter_mut().zip(smoothed.values()) {
        let probability = (value.clamp(0.0, 1.0) + MARGIN) / (1.0 + 2.0 * MARGIN);
        *score += weight * link.score(probability, 0.0);
    }
}

/// The probabilities of `scores`, with each class's odds scaled so that it has about its share of
/// the chats. Otherwise each round would make the common classes commoner.
fn with_shares(mut scores: Matrix, shares: &[f32], link: Link) -> Matrix {
    const ITERATIONS: usize = 12;
    link.apply_to_rows(&mut scores);
    let mut probabilities = scores;
    let mut factors = vec![1.0; shares.len()];
    let mut row = vec![0.0; shares.len()];
    for _ in 0..ITERATIONS {
        let mut sums = vec![1e-3; shares.len()];
        for original in probabilities.rows() {
            row.copy_from_slice(original);
            link.scale_odds(&mut row, &factors);
            add_scaled(&mut sums, 1.0, &row);
        }
        for (factor, (share, sum)) in factors.iter_mut().zip(shares.iter().zip(sums)) {
            *factor = (*factor * share * probabilities.height() as f32 / sum).clamp(1e-6, 1e6);
        }
    }
    probabilities.rows_mut().for_each(|row| link.scale_odds(row, &factors));
    probabilities
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::check::{generator, random};

    #[test]
    fn each_class_gets_its_share() {
        for (link, shares) in [(Link::Softmax, [0.7, 0.2, 0.1]), (Link::Sigmoid, [0.5, 0.4, 0.3])] {
            let probabilities = with_shares(random(100, 3, &mut generator()), &shares, link);
            for (class, share) in shares.into_iter().enumerate() {
                let sum: f32 = probabilities.rows().map(|row| row[class]).sum();
                assert!((sum / 100.0 - share).abs() < 1e-3, "{link:?} {class}: {sum}");
            }
        }
    }
}
