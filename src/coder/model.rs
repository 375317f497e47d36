//! The fitted part of a coder: the voters, and the second stage, which sees a chat's context.

use std::ops::Range;
use std::sync::Arc;

use half::vec::HalfFloatVecExt;
use rayon::prelude::*;

use super::blend::Blend;
use super::context::Layout;
use super::features::{Features, Featuriser, NGrams};
use super::opinion::SecondOpinion;
use super::predictions::{Predictions, Reason, choose};
use super::transcript::Transcript;
use super::voters::{CHUNK, VOTERS, Vote, Voters};
use crate::job::checkpoint;
use crate::nn::{Link, Matrix};

/// A reader keeps states for every token, and those of this many chats stay in the cache.
const READ_TOGETHER: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Model {
    pub voters: Voters,
    /// The stacked method's second stage.
    pub stack: Option<Stack>,
    /// Where a chat may have several codes: the probability from which each class is given.
    pub thresholds: Vec<f32>,
}

#[derive(Debug, Clone)]
pub(super) struct Stack {
    pub blend: Blend,
    pub second_opinion: Option<SecondOpinion>,
}

impl Model {
    pub fn second_opinion(&self) -> Option<&SecondOpinion> {
        self.stack.as_ref()?.second_opinion.as_ref()
    }

    pub fn layout(&self) -> Layout {
        let voters = self.stack.as_ref().map_or(0, |stack| stack.blend.voter_weights.width());
        Layout {
            classes: self.voters.examples.classes(),
            link: self.voters.examples.link,
            has_outside_labels: voters > VOTERS,
        }
    }

    /// The votes on at most a [`CHUNK`] of chats, with any summaries.
    pub fn vote(&self, chats: &[&Features]) -> Vec<Vote> {
        let mut votes = self.voters.vote(chats);
        if let Some(opinion) = self.second_opinion() {
            for (votes, chats) in votes.chunks_mut(READ_TOGETHER).zip(chats.chunks(READ_TOGETHER)) {
                let summaries = opinion.network.reader.summarise(chats);
                for (vote, summary) in votes.iter_mut().zip(summaries.rows()) {
                    vote.summary = Vec::from_f32_slice(summary).into();
                }
            }
        }
        votes
    }

    pub fn forget_text(&mut self) {
        Arc::make_mut(&mut self.voters.examples).texts.clear();
    }

    /// Whether all its parts fit together, so that a damaged file cannot cause a panic.
    pub fn is_sound(&self, ngrams: Option<&NGrams>, classes: usize) -> bool {
        let Voters { examples, k, learnt } = &self.voters;
        let layout = self.layout();
        let width = examples.dimensions();
        let stack_is_sound = match (learnt, &self.stack, ngrams) {
            (None, None, None) => true,
            (Some(learnt), Some(Stack { blend, second_opinion }), Some(ngrams)) => {
                learnt.is_sound(ngrams, width, classes)
                    && blend.is_sound(layout.voters(), layout.context_width(), classes)
                    && second_opinion.iter().all(|it| it.is_sound(ngrams.tokens, width, layout))
            }
            _ => false,
        };
        stack_is_sound
            && (1..=1000).contains(k)
            && classes > 0
            && self.thresholds.len() == if layout.link == Link::Sigmoid { classes } else { 0 }
            && examples.classes() == classes
            && examples.is_sound()
    }

    /// Whether chats with features of this shape can be coded.
    pub fn takes(&self, features: &Features) -> bool {
        features.mean.iter().all(|mean| mean.len() == self.voters.examples.dimensions())
            && self.second_opinion().is_none_or(|opinion| opinion.network.reader.takes(features))
            && self.voters.learnt.iter().all(|learnt| learnt.takes(features))
    }

    /// Each class's probability, in a row for each of one team's turns.
    pub fn predict_team<'a>(
        &self,
        transcript: Transcript,
        turns: Range<usize>,
        vote_of: impl Fn(u32) -> &'a Vote,
    ) -> Matrix {
        checkpoint();
        let layout = self.layout();
        let Some(Stack { blend, second_opinion }) = &self.stack else {
            let votes = transcript.chats.turns[turns].iter().map(|turn| vote_of(turn.form));
            return Matrix::from_rows(layout.classes, votes.map(|vote| &vote.shares));
        };
        let inputs = layout.inputs(transcript, turns.clone(), &vote_of);
        let mut shares = blend.predict(&inputs.rows().collect::<Vec<_>>(), layout.link);
        if let Some(opinion) = second_opinion {
            opinion.revise(&mut shares, transcript, turns, layout.link, vote_of);
        }
        shares
    }

    /// Records its verdict on one turn, from each class's probability.
    pub fn record(&self, predictions: &mut Predictions, turn: usize, shares: &[f32], vote: &Vote) {
        let reason = Reason { examples: Arc::clone(&self.voters.examples), nearest: vote.nearest };
        predictions.set(turn, shares, choose(shares, &self.thresholds), reason);
    }

    /// Codes the teams that have no verdicts yet. Features are made a chunk at a time, so memory
    /// grows only with the votes.
    pub fn predict_missing(
        &self,
        transcript: Transcript,
        featuriser: &Featuriser,
        predictions: &mut Predictions,
    ) {
        let chats = transcript.chats;
        let mut teams = chats.teams.clone();
        teams.retain(|turns| !turns.is_empty() && !predictions.has(turns.start));
        // The forms of those teams, and each one's position among them.
        let mut forms = Vec::new();
        let mut positions = vec![None; chats.forms.len()];
        for turn in teams.iter().flat_map(|turns| &chats.turns[turns.clone()]) {
            positions[turn.form as usize].get_or_insert_with(|| {
                forms.push(turn.form);
                forms.len() as u32 - 1
            });
        }
        let votes = forms.par_chunks(CHUNK).with_max_len(1).map(|forms| {
            self.vote(&featuriser.features(forms.iter().copied()).iter().collect::<Vec<_>>())
        });
        let votes: Vec<Vec<Vote>> = votes.collect();
        let vote_of = |form: u32| {
            let at = positions[form as usize].expect("a form of these teams") as usize;
            &votes[at / CHUNK][at % CHUNK]
        };
        for teams in teams.chunks(CHUNK) {
            let predicted: Vec<Matrix> = teams
                .par_iter()
                .map(|turns| self.predict_team(transcript, turns.clone(), vote_of))
                .collect();
            let turns = teams.iter().cloned().flatten();
            for (turn, shares) in turns.zip(predicted.iter().flat_map(Matrix::rows)) {
                self.record(predictions, turn, shares, vote_of(chats.turns[turn].form));
            }
        }
    }
}
