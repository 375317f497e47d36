//! Fits the recurrent network to the passages around the coded chats.

use rand_chacha::ChaCha8Rng;

use super::Trainer;
use crate::coder::opinion::SecondOpinion;
use crate::coder::passages::{Line, Passage, cues, passages};
use crate::coder::recurrent::Recurrent;

/// With fewer coded chats than this, the network adds nothing dependable to the blend.
const FEWEST: usize = 2000;
/// The weights of the blend's opinion and of the network's. The network is overconfident, so they sum to less than 1.
/// Fitting them on a held-out fold doubles the time and is no better.
const WEIGHTS: [f32; 2] = [0.6, 0.35];

impl Trainer<'_> {
    /// The network for these coded turns, if they are enough.
    pub(super) fn second_opinion(&self, coded: &[(usize, usize)], mut rng: ChaCha8Rng) -> Option<SecondOpinion> {
        let tokens = self.ngrams.as_ref().filter(|_| coded.len() >= FEWEST)?.tokens;
        let lines = |Passage { turns, judged }| {
            let class = |turn| coded.binary_search_by_key(&turn, |&(turn, _)| turn).ok().map(|at| coded[at].1);
            let line = |turn| Line {
                features: self.features_of(turn),
                cues: cues(self.log, &self.chats, turn),
                class: class(turn).filter(|_| judged.contains(&turn)),
            };
            turns.map(line).collect()
        };
        let of_team = |coded: &[(usize, usize)]| {
            passages(coded.iter().map(|&(turn, _)| turn), &self.chats.teams[self.team_of(coded[0].0)])
        };
        let passages: Vec<Vec<Line>> =
            coded.chunk_by(|a, b| self.team_of(a.0) == self.team_of(b.0)).flat_map(of_team).map(lines).collect();
        let network = Recurrent::fit(&passages, tokens, self.vectors.dimensions(), self.codes.len(), &mut rng);
        Some(SecondOpinion { network, weights: WEIGHTS })
    }
}
