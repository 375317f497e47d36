//! The verb `evaluate`.

use std::path::PathBuf;
use std::sync::Arc;

use super::coded::Coded;
use super::coder::TrainingOptions;
use super::context::{Call, CommonOptions};
use super::findings::add_shares_and_feedback;
use super::logs::LogOptions;
use super::options::{Input, options};
use super::profile::{ClusterOptions, read_outcomes};
use super::results::Results;
use crate::coder::{Folds, Method};
use crate::coding::{Coding, View};
use crate::error::Result;
use crate::job::Job;

pub const EXAMPLES: &str = "Examples:
  collabscope evaluate coded.csv --out evaluation
  collabscope evaluate exports/ --codes ours.xlsx --method knn --leave-one-out --out as-published";

options! {
    /// Measure by cross-validation how far a coder trained on your codes agrees with them
    ///
    /// Each fold repeats all of `train`, the choice of method included, without its own teams'
    /// codes. Writes agreement.json, events.csv with the out-of-fold codes, the comparison of human
    /// and automated profiles, and a report.
    pub struct EvaluateOptions {
        /// The log
        log: LogOptions,
        /// Folder for the results
        out: Option<PathBuf> => destination("DIR"),
        /// Folds of whole teams [default: 5, or 15 if few of the log's chats are coded]
        folds: Option<usize> => range(2, 100),
        /// Leave out one chat at a time, as the annotation paper does; implies --method knn
        leave_one_out: bool => conflicts(&["folds", "curve", "encoder"]),
        /// Also write learning-curve.csv: kappa after coding 100, 300, 1,000 ... chats
        curve: bool,
        /// A table of team or player or both, and numbers on which the profiles should differ
        outcomes: Option<Input>,
        /// How to train
        training: TrainingOptions => under("Coder"),
        /// How to make profiles
        profiles: ClusterOptions => under("Profiles"),
        /// The options of every verb
        common: CommonOptions,
    }
}

/// Measures by cross-validation how far a coder trained on a log's human codes agrees with them.
pub fn evaluate(options: &EvaluateOptions, job: &Job) -> Result<Results<Arc<Coding>>> {
    Call::new("evaluate", &options.common, options.out.as_deref()).run(options, job, |context| {
        let log = options.log.read(context, Vec::new())?;
        let outcomes = read_outcomes(options.outcomes.as_ref(), &log.players, context)?;
        let mut training = options.training.read(context)?;
        let clustering = options.profiles.read(context)?;
        let folds = if options.leave_one_out {
            training.method.get_or_insert(Method::Knn);
            Some(Folds::LeaveOneOut)
        } else {
            options.folds.map(Folds::teams).transpose()?
        };
        let codebook = options.training.resources.codebook_for(&log, context)?;
        let coded = if log.has_predicted() && !options.training.stacks_predicted() {
            Coded::predicted(log, codebook, context)?
        } else {
            Coded::cross_validate(log, codebook, &training, folds, options.curve, context)?
        };

        let mut parts = vec![coded.coding_part(View::Automated, true, context)];
        add_shares_and_feedback(&mut parts, &coded.coding, context);
        coded.add_evaluation(&mut parts, &coded.with_levels(outcomes), &clustering)?;
        Ok((coded.coding, parts.into()))
    })
}
