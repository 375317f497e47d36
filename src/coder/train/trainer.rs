//! The ways to train: on all codes, by cross-validation, and along a learning curve.

use rayon::prelude::*;

use super::corpus::Corpus;
use super::curve::{CurvePoint, SIZES};
use super::folds::{Folds, Plan, Split, by_team, split};
use super::labels::{Candidate, Label, labels};
use super::options::{DEFAULT_K, Recipe, TrainOptions};
use super::study::Study;
use crate::codebook::Codebook;
use crate::coder::about::{About, Method};
use crate::coder::memory::{Conversations, Memory};
use crate::coder::model::Model;
use crate::coder::predictions::{Predictions, chat_codes};
use crate::coder::trained::{Coder, detail};
use crate::embed::WordVectors;
use crate::error::{Error, Result};
use crate::job::{Monitor, Task};
use crate::log::{HumanCodes, Log};
use crate::text::{Chats, Language, Lexicon, Rules};

/// A log made ready for training: normalised, with word vectors and features. None of that depends
/// on the codes, so it serves every fold.
pub struct Trainer<'a> {
    study: Study<'a>,
    labels: Vec<Label>,
}

impl<'a> Trainer<'a> {
    /// Prepares `log`, given its `human` codes. Word vectors are learnt from all its chats.
    pub fn new(
        log: &'a Log,
        human: &HumanCodes,
        codebook: &'a Codebook,
        options: &'a TrainOptions,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        options.check()?;
        let lexicon = Lexicon::new(&options.resources.lexicon);
        let detail = detail(options.method, options.resources.encoder.is_some());
        let rules = Rules::ByLanguage { in_doubt: Language::English };
        let chats = Chats::in_typed_order(log, &lexicon, detail, rules);
        let labels = labels(&chats, human, &chat_codes(codebook))?;
        let corpus = Corpus::new(log, chats, codebook, options, monitor)?;
        Ok(Self { study: Study::new(corpus, &labels), labels })
    }

    /// Takes other human codes of the same log, and keeps the word vectors and encodings.
    pub fn set_codes(&mut self, human: &HumanCodes) -> Result<()> {
        self.labels = labels(&self.study.corpus.chats, human, &self.study.corpus.codes)?;
        self.study.cover(&self.labels);
        Ok(())
    }

    fn all_labels(&self) -> Vec<&Label> {
        self.labels.iter().collect()
    }

    /// The number of teams with any coded chat.
    pub fn coded_teams(&self) -> usize {
        by_team(self.study.corpus.transcript(), &self.all_labels()).len()
    }

    /// Five folds, or fifteen where so few chats are coded that the coder learns from uncoded ones.
    /// Losing a fifth of those few would make every fold's coder worse, and so widen the findings.
    /// But fine-tuning an encoder fifteen times would cost more than that gains.
    pub fn usual_folds(&self) -> Folds {
        let recipe = self.recipe(self.labels.len());
        let gains = recipe.self_trains && !recipe.has_second_opinion && self.coded_teams() > 1;
        if gains { Folds::FIFTEEN } else { Folds::FIVE }
    }

    /// The folds that there can be: no more than there are coded teams.
    pub fn folds_used(&self, folds: Folds) -> Folds {
        folds.within(self.coded_teams())
    }

    fn recipe(&self, coded: usize) -> Recipe {
        self.study.corpus.options.recipe(coded, self.study.corpus.chats.turns.len())
    }

    fn task(&self, name: &str) -> Task<'a> {
        Task::begin(self.study.corpus.monitor, name, 0)
    }

    /// Trains on every coded chat. It also returns how the methods or values of `k` that were left
    /// open do in cross-validation.
    pub fn train(&self) -> (Coder, Vec<Candidate>) {
        let task = self.task("Training");
        let study = &self.study;
        let plan = Plan::new(study.corpus.transcript(), self.all_labels());
        let recipe = self.recipe(self.labels.len());
        if recipe.method == Method::Knn {
            let (model, candidates) = study.fit_knn(&plan);
            return (self.coder(model, recipe), candidates);
        }
        let (mut models, first_stage) = study.fit_stacked(&[&plan], recipe, &task);
        let model = models.remove(0);
        let mut candidates = Vec::new();
        if study.corpus.options.method.is_none() {
            candidates.push(study.knn_candidate(&plan, model.voters.k));
            candidates.push(study.stacked_candidate(&plan, &model, &first_stage));
        }
        (self.coder(model, recipe), candidates)
    }

    fn about(&self, recipe: Recipe, k: usize) -> About {
        let corpus = &self.study.corpus;
        About {
            method: recipe.method,
            k,
            chats: self.labels.len(),
            teams: self.coded_teams(),
            description: String::new(),
            vectors: corpus.vectors_model.clone(),
            encoder: corpus.encoder_model.clone(),
            encoder_kind: corpus.encoder_kind,
            recurrent: recipe.has_second_opinion,
            self_trained: recipe.self_trains,
            stacked_on_labels: corpus.options.stack_predicted,
        }
    }

    /// The coder of a model trained on all labels, exactly as its file would give it back.
    fn coder(&self, model: Model, recipe: Recipe) -> Coder {
        let corpus = &self.study.corpus;
        let coded = self.labels.iter().map(|label| label.turn);
        let coder = Coder {
            about: self.about(recipe, model.voters.k),
            codebook: corpus.codebook.clone(),
            lexicon: corpus.options.resources.lexicon.clone(),
            rules: Rules::ByLanguage { in_doubt: corpus.chats.languages.main },
            vectors: match corpus.vectors_model {
                Some(_) => WordVectors::new(corpus.vectors.dimensions()),
                None => corpus.vectors.clone(),
            },
            ngrams: self.study.ngrams.clone().filter(|_| model.stack.is_some()),
            memory: Memory::Conversations(Conversations::of(corpus.transcript(), coded)),
            is_starter: false,
            model,
        };
        coder.into_rounded()
    }

    /// A model for each plan. One label alone cannot be stacked.
    fn fit(&self, plans: &[Plan], recipe: Recipe, task: &Task) -> Vec<Model> {
        let is_stacked = |plan: &Plan| recipe.method == Method::Stacked && !plan.inner.is_empty();
        let stacked: Vec<&Plan> = plans.iter().filter(|plan| is_stacked(plan)).collect();
        let mut stacked = self.study.fit_stacked(&stacked, recipe, task).0.into_iter();
        let models = plans.iter().filter_map(|plan| match is_stacked(plan) {
            true => stacked.next(),
            false => Some(self.study.fit_knn(plan).0),
        });
        models.collect()
    }

    /// Each fold's verdicts on its own held-out turns.
    fn predict_folds(&self, models: Vec<Model>, folds: &[Split]) -> Predictions {
        let empty = || self.study.no_predictions();
        let of_folds = models.into_par_iter().zip(folds).fold(empty, |mut all, (model, fold)| {
            self.study.predict(&model, &fold.held_out, &mut all);
            all
        });
        of_folds.reduce_with(Predictions::overlaid).unwrap_or_else(empty)
    }

    fn split(&self, count: usize) -> Vec<Split<'_>> {
        split(self.study.corpus.transcript(), &self.all_labels(), count)
    }

    /// Codes every chat so that none is coded by a model that saw its human code: a team with codes
    /// by a coder trained on the other folds, and any other team by the coder that
    /// [`Trainer::train`] gives, which is also described.
    pub fn cross_validate(&self, folds: Folds) -> Result<(Predictions, About)> {
        let corpus = &self.study.corpus;
        let transcript = corpus.transcript();
        if folds == Folds::LeaveOneOut && corpus.options.method != Some(Method::Knn) {
            let problem = "--leave-one-out is for --method knn; use folds of teams for stacked";
            return Err(Error::Usage(problem.into()));
        }
        let recipe = self.recipe(self.labels.len());
        let outer = folds.count().map(|count| self.split(count)).unwrap_or_default();
        let whole = Plan::new(transcript, self.all_labels());
        let mut plans: Vec<Plan> = outer.iter().map(|it| whole.without(transcript, it)).collect();
        let held_out: usize =
            outer.iter().flat_map(|it| &it.held_out).map(|it| it.turns.len()).sum();
        // The kNN method chooses its `k` on all labels.
        if held_out < corpus.chats.turns.len() || recipe.method == Method::Knn {
            plans.push(whole);
        }
        let mut models = self.fit(&plans, recipe, &self.task("Cross-validating"));
        let on_all = models.split_off(outer.len()).pop();
        let mut predictions = self.predict_folds(models, &outer);
        let mut k = corpus.options.k.unwrap_or(DEFAULT_K);
        if let Some(model) = on_all {
            k = model.voters.k;
            let coder = self.coder(model.clone(), recipe);
            let featuriser = corpus.featuriser(coder.ngrams.as_ref());
            coder.model.predict_missing(transcript, &featuriser, &mut predictions);
            if folds == Folds::LeaveOneOut {
                self.study.leave_one_out(&model, &self.all_labels(), &mut predictions);
            }
        }
        Ok((predictions.in_order(&corpus.chats.log_order()), self.about(recipe, k)))
    }

    /// Cross-validates over so many `folds` of teams with ever more coded chats, taken a random
    /// team at a time, as a human would code them. The other chats serve as uncoded ones.
    pub fn learning_curve(&self, folds: usize) -> Vec<CurvePoint> {
        let outer = self.split(folds.max(2));
        let most = outer.iter().map(|fold| fold.training.len()).min().unwrap_or(0);
        let sizes = SIZES.into_iter().filter(|&size| size < most).chain([most]);
        let points = sizes.map(|size| {
            let task = self.task(&format!("Training on {size} chats"));
            let models = self.fit(&self.study.curve_plans(&outer, size), self.recipe(size), &task);
            let predictions = self.predict_folds(models, &outer);
            self.study.curve_point(&self.labels, &predictions, size)
        });
        points.collect()
    }

    /// The log's chats, whose turns the predictions follow.
    pub fn into_chats(self) -> Chats {
        self.study.corpus.chats.into_log_order(self.study.corpus.log)
    }
}
