//! The chats that training looks at, with their features.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::corpus::Corpus;
use super::folds::Stretch;
use super::labels::Label;
use super::options::{DEFAULT_K, Recipe};
use super::self_training::{Pool, SelfTrainer};
use crate::coder::about::Method;
use crate::coder::features::{Features, NGrams, Sample};
use crate::coder::knn::{CodedChat, Examples};
use crate::coder::model::Model;
use crate::coder::predictions::Predictions;
use crate::coder::voters::{CHUNK, Closeness, LearntVoters, Vote, Voters};
use crate::job::Streams;
use crate::text::extend_key;

const VOTERS: Streams = Streams::named("coder voters");
const TO_CODES: Closeness = Closeness { strength: 2.0, epochs: 6 };

/// Guesses are smooth already, so the voters may follow them more closely than human codes alone.
fn to_guesses(chats: usize) -> Closeness {
    // Reading more chats than this, over all passes, gains nothing.
    const MOST_READ: usize = 34_000;
    Closeness { strength: 5.0, epochs: (MOST_READ / chats).clamp(2, 2 * TO_CODES.epochs) }
}

/// The vote on each of some forms.
pub(super) type Votes = FxHashMap<u32, Vote>;

/// Nothing here depends on which codes were given, only on which chats have one.
pub(super) struct Study<'a> {
    pub corpus: Corpus<'a>,
    /// The kNN method has none.
    pub ngrams: Option<NGrams>,
    /// How often each form is used in the coded teams and the pool.
    uses: BTreeMap<u32, usize>,
    /// Those of these forms.
    features: FxHashMap<u32, Features>,
    pool: Pool,
    self_trainer: OnceLock<SelfTrainer>,
}

impl<'a> Study<'a> {
    pub fn new(corpus: Corpus<'a>, labels: &[Label]) -> Self {
        let mut study = Self {
            corpus,
            ngrams: None,
            uses: BTreeMap::new(),
            features: FxHashMap::default(),
            pool: Pool::default(),
            self_trainer: OnceLock::new(),
        };
        study.cover(labels);
        study
    }

    /// Makes the features that these labels need, unless they are those at hand.
    pub fn cover(&mut self, labels: &[Label]) {
        let transcript = self.corpus.transcript();
        let chats = transcript.chats;
        let is_knn = self.corpus.options.method == Some(Method::Knn);
        let pool = if is_knn { Pool::default() } else { Pool::new(transcript, labels) };
        let mut is_studied = vec![false; chats.turns.len()];
        for label in labels {
            if !is_studied[label.turn] {
                is_studied[chats.teams[transcript.team_of(label.turn)].clone()].fill(true);
            }
        }
        pool.turns.iter().for_each(|&turn| is_studied[turn] = true);
        let mut uses: BTreeMap<u32, usize> = BTreeMap::new();
        for (turn, _) in chats.turns.iter().zip(is_studied).filter(|(_, is_studied)| *is_studied) {
            *uses.entry(turn.form).or_default() += 1;
        }
        if uses == self.uses && pool == self.pool {
            return;
        }
        let forms = uses.iter().map(|(&form, &uses)| (&chats.forms[form as usize], uses));
        self.ngrams = (!is_knn).then(|| NGrams::count(forms));
        let featuriser = self.corpus.featuriser(self.ngrams.as_ref());
        let forms: Vec<u32> = uses.keys().copied().collect();
        let features: Vec<Vec<Features>> = forms
            .par_chunks(CHUNK)
            .map(|forms| featuriser.features(forms.iter().copied()))
            .collect();
        self.features = forms.into_iter().zip(features.into_iter().flatten()).collect();
        self.uses = uses;
        self.pool = pool;
        self.self_trainer = OnceLock::new();
    }

    pub fn features_of(&self, turn: usize) -> &Features {
        &self.features[&self.corpus.chats.turns[turn].form]
    }

    /// The generator for one purpose of a fit. It follows from the chats that the fit learns from,
    /// so the same chats give the same fit in any command, and on any thread.
    pub fn generator(&self, streams: Streams, labels: &[&Label]) -> ChaCha8Rng {
        let turns = labels.iter().map(|label| (label.turn as u64).to_le_bytes());
        let hash = turns.fold(1, |hash, turn| extend_key(hash, &turn));
        streams.generator(self.corpus.options.seed, hash as u32 as usize)
    }

    /// Does, once, the work that all fits by this recipe share. It must come before them.
    pub fn prepare(&self, recipe: Recipe) {
        if let Some(ngrams) = &self.ngrams
            && recipe.self_trains
            && self.self_trainer.get().is_none()
        {
            let chats: Vec<_> =
                self.pool.turns.iter().map(|&turn| self.features_of(turn)).collect();
            let transcript = self.corpus.transcript();
            let seed = self.corpus.options.seed;
            _ = self
                .self_trainer
                .set(SelfTrainer::new(transcript, &self.pool, &chats, ngrams, seed));
        }
    }

    pub fn examples(&self, labels: &[&Label]) -> Examples {
        let transcript = self.corpus.transcript();
        let coded = labels.iter().map(|label| CodedChat {
            normalized: transcript.form(label.turn).normalized(),
            typed: transcript.log.text(transcript.event(label.turn).text),
            mean: self.features_of(label.turn).mean.as_deref(),
            classes: label.classes,
        });
        let layout = self.corpus.layout();
        Examples::new(coded, self.corpus.vectors.dimensions(), layout.classes, layout.link)
    }

    /// The stacked method's voters.
    pub fn voters(&self, labels: &[&Label], recipe: Recipe) -> Voters {
        let rng = &mut self.generator(VOTERS, labels);
        let link = self.corpus.layout().link;
        let self_trainer = self.self_trainer.get().filter(|_| recipe.self_trains);
        let guessed = self_trainer.map(|it| it.lessons(&self.pool, labels, link, rng));
        let samples: Vec<Sample> = match &guessed {
            Some(lessons) => lessons.iter().map(|it| self.sample(it.0, it.1)).collect(),
            None => labels.iter().map(|label| self.sample(label.turn, &label.target)).collect(),
        };
        let closeness = if guessed.is_some() { to_guesses(samples.len()) } else { TO_CODES };
        let learnt =
            self.ngrams.as_ref().map(|it| LearntVoters::fit(&samples, it, closeness, link, rng));
        let k = self.corpus.options.k.unwrap_or(DEFAULT_K);
        Voters { examples: Arc::new(self.examples(labels)), k, learnt }
    }

    fn sample<'s>(&'s self, turn: usize, target: &'s [f32]) -> Sample<'s> {
        Sample { features: self.features_of(turn), target }
    }

    /// The vote on each distinct chat of the teams of these stretches.
    pub fn votes<'s>(
        &self,
        vote: impl Fn(&[&Features]) -> Vec<Vote>,
        stretches: impl IntoIterator<Item = &'s Stretch>,
    ) -> Votes {
        let chats = &self.corpus.chats;
        let turns = stretches.into_iter().flat_map(|it| &chats.turns[chats.teams[it.team].clone()]);
        let mut forms: Vec<u32> = turns.map(|turn| turn.form).collect();
        forms.sort_unstable();
        forms.dedup();
        let votes = forms.chunks(CHUNK).flat_map(|forms| {
            vote(&forms.iter().map(|form| &self.features[form]).collect::<Vec<_>>())
        });
        forms.iter().copied().zip(votes).collect()
    }

    pub fn no_predictions(&self) -> Predictions {
        Predictions::none(self.corpus.codebook, self.corpus.chats.turns.len())
    }

    /// Records the model's verdicts on some stretches of turns.
    pub fn predict(&self, model: &Model, stretches: &[Stretch], predictions: &mut Predictions) {
        let transcript = self.corpus.transcript();
        let votes = self.votes(|chats| model.vote(chats), stretches);
        for stretch in stretches {
            let team = transcript.chats.teams[stretch.team].clone();
            let shares = model.predict_team(transcript, team.clone(), |form| &votes[&form]);
            for turn in stretch.turns.clone() {
                let vote = &votes[&transcript.chats.turns[turn].form];
                model.record(predictions, turn, shares.row(turn - team.start), vote);
            }
        }
    }
}
