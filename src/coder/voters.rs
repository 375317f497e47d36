//! The first stage of a coder: voters that judge a chat alone.

use std::sync::Arc;

use half::f16;
use rand_chacha::ChaCha8Rng;

use super::convolution::Convolution;
use super::features::{Features, NGrams, Sample};
use super::knn::Examples;
use super::linear::Linear;
use super::nearest::Neighbour;
use crate::job::checkpoint;
use crate::nn::Link;

/// The stacked method's voters: kNN, the linear model and the convolutional network.
pub(super) const VOTERS: usize = 3;
/// Chats per matrix product. It is fixed, so that results do not depend on the number of threads.
pub(super) const CHUNK: usize = 256;
/// How many nearest examples are given as the reason for a code.
pub(super) const REASONS: usize = 3;

/// The voters' judgement of one distinct chat.
#[derive(Debug, Clone)]
pub(super) struct Vote {
    /// Each class's probability according to each voter in turn.
    pub shares: Box<[f32]>,
    pub nearest: [Option<Neighbour>; REASONS],
    /// Any recurrent network's summary of the chat, at half precision to save memory.
    pub summary: Box<[f16]>,
}

impl Vote {
    pub fn new(shares: Vec<f32>, neighbours: &[Neighbour]) -> Self {
        let nearest = std::array::from_fn(|rank| neighbours.get(rank).copied());
        Self { shares: shares.into(), nearest, summary: Box::default() }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Voters {
    pub examples: Arc<Examples>,
    pub k: usize,
    /// The kNN method has none.
    pub learnt: Option<LearntVoters>,
}

#[derive(Debug, Clone)]
pub(super) struct LearntVoters {
    pub linear: Linear,
    pub convolution: Convolution,
}

/// How closely the learnt voters are fitted.
#[derive(Clone, Copy)]
pub(super) struct Closeness {
    /// The linear model's weight of the data against its penalty.
    pub strength: f32,
    /// The passes of the convolutional network.
    pub epochs: usize,
}

impl LearntVoters {
    pub fn fit(
        samples: &[Sample],
        ngrams: &NGrams,
        Closeness { strength, epochs }: Closeness,
        link: Link,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        Self {
            linear: Linear::fit(samples, ngrams.len(), strength, link, rng),
            convolution: Convolution::fit(samples, ngrams.tokens, epochs, link, rng),
        }
    }

    pub fn is_sound(&self, ngrams: &NGrams, width: usize, classes: usize) -> bool {
        self.linear.is_sound(ngrams.len(), classes)
            && self.convolution.is_sound(ngrams.tokens, width, classes)
    }

    /// Whether chats with features of this shape can be judged.
    pub fn takes(&self, features: &Features) -> bool {
        self.linear.dense_width() == features.dense.len()
            && self.convolution.dense_width() == features.dense.len()
    }
}

impl Voters {
    /// The votes on at most a [`CHUNK`] of chats.
    pub fn vote(&self, chats: &[&Features]) -> Vec<Vote> {
        checkpoint();
        let link = self.examples.link;
        let means: Vec<Option<&[f32]>> = chats.iter().map(|chat| chat.mean.as_deref()).collect();
        let neighbours = self.examples.nearest(&means, self.k.max(REASONS));
        let mut shares: Vec<Vec<f32>> =
            neighbours.iter().map(|near| self.examples.vote(near, self.k, None)).collect();
        if let Some(learnt) = &self.learnt {
            let by_convolution = learnt.convolution.predict(chats, link);
            for (at, shares) in shares.iter_mut().enumerate() {
                // No neighbour with a code is weak evidence against it, not proof.
                let floor = 0.2 / shares.len().max(2) as f32;
                shares.iter_mut().for_each(|share| *share = 0.8 * *share + floor);
                let by_linear = learnt.linear.predict(chats[at], link);
                shares.extend(by_linear.iter().chain(by_convolution.row(at)));
            }
        }
        shares.into_iter().zip(&neighbours).map(|(shares, near)| Vote::new(shares, near)).collect()
    }
}
