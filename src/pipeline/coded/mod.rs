//! The coding step that `annotate`, `evaluate`, `run` and `demo` share.

mod recorded;

use std::path::Path;
use std::sync::Arc;

pub use recorded::{beside_events, read_back};

use super::coder::{ResourceOptions, TrainingOptions};
use super::context::Context;
use super::options::Input;
use super::profile::compare_codings;
use crate::codebook::Codebook;
use crate::coder::{About, Coder, CurvePoint, Folds, TrainOptions, Trainer};
use crate::coding::{Coding, Evaluation, Raters, View};
use crate::error::{Error, Result};
use crate::log::{Log, Symbol};
use crate::output::Part;
use crate::output::coding::{self as output, CoderSettings, CoderSource};
use crate::profile::{self, Outcomes};
use crate::warning::WarningKind;

/// From this many chats with human codes, a coder trained on them replaces the starter.
const ENOUGH_TO_TRAIN: usize = 300;

/// Where the chats' automated codes came from.
enum Origin {
    Starter(About),
    File(About),
    Trained(About, Folds),
    /// Another coder's labels in the log.
    Predicted,
    /// Nowhere: people coded every chat.
    People,
}

/// How far people have coded a log's chats.
struct Coverage {
    chats: usize,
    settled: usize,
    /// Those not chosen by the coder's doubt. Doubtful chats alone would make a poor coder, since
    /// they leave out all that is typical.
    typical: usize,
    has_text: bool,
}

impl Coverage {
    fn of(log: &Log, codebook: &Codebook) -> Result<Self> {
        let human = log.human_codes(codebook)?;
        let mut coverage = Self { chats: 0, settled: 0, typical: 0, has_text: false };
        for (at, event) in log.events.iter().enumerate() {
            if event.kind == Symbol::CHAT && log.is_counted(event) {
                let settled = human.get(at).filter(|code| !code.is_disputed);
                coverage.chats += 1;
                coverage.settled += usize::from(settled.is_some());
                coverage.typical += usize::from(settled.is_some_and(|code| code.draw.is_random()));
                coverage.has_text |= event.text != Symbol::EMPTY;
            }
        }
        Ok(coverage)
    }

    fn is_full(&self) -> bool {
        self.settled == self.chats
    }
}

/// Whether the starter coder gives this scheme's codes.
fn suits_starter(codebook: &Codebook) -> bool {
    codebook.chat_labels() == Codebook::cps().chat_labels() && !codebook.allows_several()
}

/// Whether `--coder` is the word none, and no file.
fn is_none(file: &Input) -> bool {
    file.path().is_some_and(|path| path == Path::new("none") && !path.exists())
}

/// A coded log, and how it was coded.
pub struct Coded {
    pub coding: Arc<Coding>,
    curve: Vec<CurvePoint>,
    origin: Origin,
}

impl Coded {
    /// As [`Coded::apply`], but with a coder trained on the log's own codes if the user asks for
    /// one, if they are enough, or if the starter does not know their scheme.
    pub fn by_best_coder(
        mut log: Log,
        file: Option<&Input>,
        training: &TrainingOptions,
        context: &mut Context,
    ) -> Result<Self> {
        if file.is_some() {
            return Self::apply(log, file, &training.resources, context);
        }
        let codebook = training.resources.codebook_for(&log, context)?;
        log.keep_codable(&codebook)?;
        if log.has_predicted() && !training.stacks_predicted() {
            if training.ask_for_training() {
                context.warn(WarningKind::UnusedOption.warning(
                    "The labels of --predicted-column are the automated codes, so no coder was \
                     trained. To train one with their help, add --stack-predicted.",
                ));
            }
            return Self::predicted(log, codebook, context);
        }
        let coverage = Coverage::of(&log, &codebook)?;
        let is_wanted = training.ask_for_training()
            || coverage.typical >= ENOUGH_TO_TRAIN
            || !suits_starter(&codebook) && !coverage.is_full();
        if !is_wanted || !coverage.has_text && coverage.is_full() {
            return Self::without_training(log, codebook, &coverage, &training.resources, context);
        }
        let options = training.read(context)?;
        // A coder of a fully coded log only tells how well one would do, and may be done without.
        let spare = (coverage.is_full() && !training.ask_for_training()).then(|| log.clone());
        let trained = Self::cross_validate(log, codebook.clone(), &options, None, false, context);
        match (trained, spare) {
            (Err(Error::Data { .. }), Some(log)) => Self::by_people(log, codebook, context),
            (trained, _) => trained,
        }
    }

    /// Codes a log with the coder in `file`, or else takes the labels of its predicted column, or
    /// else uses the starter. A log that people coded in full can do without any.
    pub fn apply(
        mut log: Log,
        file: Option<&Input>,
        resources: &ResourceOptions,
        context: &mut Context,
    ) -> Result<Self> {
        if file.is_some_and(|file| !is_none(file)) {
            return Self::by_coder(log, file, resources, context);
        }
        let codebook = resources.codebook_for(&log, context)?;
        log.keep_codable(&codebook)?;
        if file.is_some() {
            Self::by_people(log, codebook, context)
        } else if log.has_predicted() {
            Self::predicted(log, codebook, context)
        } else {
            let coverage = Coverage::of(&log, &codebook)?;
            Self::without_training(log, codebook, &coverage, resources, context)
        }
    }

    fn without_training(
        log: Log,
        codebook: Codebook,
        coverage: &Coverage,
        resources: &ResourceOptions,
        context: &mut Context,
    ) -> Result<Self> {
        let can_start = suits_starter(&codebook);
        if coverage.is_full() && !(can_start && coverage.has_text && Coder::starter().suits(&log)) {
            Self::by_people(log, codebook, context)
        } else if can_start || codebook.is_from_data() && !codebook.allows_several() {
            // The starter names the first label that it does not know, which may be a slip.
            Self::by_coder(log, None, resources, context)
        } else if coverage.settled == 0 {
            Err(nothing_coded())
        } else {
            Err(Error::data(
                format!(
                    "{} of the {} chats have no human code, and the starter coder knows only the \
                     CPS codes, one to a chat",
                    coverage.chats - coverage.settled,
                    coverage.chats
                ),
                "Use `collabscope run`, which trains a coder on your codes, or give --coder.",
            ))
        }
    }

    fn by_coder(
        mut log: Log,
        file: Option<&Input>,
        resources: &ResourceOptions,
        context: &mut Context,
    ) -> Result<Self> {
        let coder = resources.coder(file, context)?;
        let codebook = coder.codebook().clone();
        log.keep_codable(&codebook)?;
        let mut human = log.human_codes(&codebook)?;
        if human.coded().next().is_some() {
            human.mark_trained_on(&coder.trained_on(&log));
        }
        let (chats, predictions) = coder.code(&log, &resources.read(context)?, context.job)?;
        log.warnings.extend(coder.warnings(&chats));
        let about = coder.about().clone();
        let origin = if file.is_some() { Origin::File(about) } else { Origin::Starter(about) };
        Ok(Self::of(Coding::new(log, codebook, human, chats, predictions)?, origin))
    }

    /// Takes another coder's labels as the automated codes.
    pub fn predicted(log: Log, codebook: Codebook, context: &mut Context) -> Result<Self> {
        let coding = read_back(log, codebook, None, context)?;
        coding.require_verdicts(
            "has no label in the column of --predicted-column",
            "Give every chat a label, or add --stack-predicted, for our coder to fill the gaps.",
        )?;
        Ok(Self::of(coding, Origin::Predicted))
    }

    fn by_people(log: Log, codebook: Codebook, context: &mut Context) -> Result<Self> {
        let coding = read_back(log, codebook, None, context)?;
        coding
            .require_verdicts("has no settled human code", "Code it, or leave out --coder none.")?;
        let origin = if coding.log.has_predicted() { Origin::Predicted } else { Origin::People };
        Ok(Self::of(coding, origin))
    }

    /// Trains on the log's own human codes, and codes those chats out of fold, by the usual folds
    /// unless told.
    pub fn cross_validate(
        mut log: Log,
        codebook: Codebook,
        options: &TrainOptions,
        folds: Option<Folds>,
        with_curve: bool,
        context: &Context,
    ) -> Result<Self> {
        log.keep_codable(&codebook)?;
        let human = log.human_codes(&codebook)?;
        if human.coded().next().is_none() && !suits_starter(&codebook) {
            return Err(nothing_coded());
        }
        let trainer = Trainer::new(&log, &human, &codebook, options, context.job)?;
        let of_curve = folds.unwrap_or(Folds::FIVE);
        let folds = folds.unwrap_or_else(|| trainer.usual_folds());
        let (predictions, about) = trainer.cross_validate(folds)?;
        let curve = match of_curve.count() {
            Some(count) if with_curve => trainer.learning_curve(count),
            _ => Vec::new(),
        };
        let origin = Origin::Trained(about, trainer.folds_used(folds));
        let chats = trainer.into_chats();
        Ok(Self {
            curve,
            ..Self::of(Coding::new(log, codebook, human, chats, predictions)?, origin)
        })
    }

    fn of(coding: Coding, origin: Origin) -> Self {
        Self { coding: Arc::new(coding), curve: Vec::new(), origin }
    }

    /// The part `coding`, which says what was coded and by which coder.
    pub fn coding_part(&self, view: View, with_ena: bool, context: &Context) -> Part {
        let coder = match &self.origin {
            Origin::Starter(about) => CoderSettings::of(CoderSource::Starter, about),
            Origin::File(about) => CoderSettings::of(CoderSource::File, about),
            Origin::Trained(about, _) => CoderSettings::of(CoderSource::Trained, about),
            Origin::Predicted => CoderSettings::predicted(),
            Origin::People => CoderSettings::none(self.coding.chats.turns.len()),
        };
        let mut part = output::part(&self.coding, coder, view, context.is_anonymous());
        if with_ena {
            output::add_ena(&mut part, &self.coding);
        }
        if view == View::Final && self.is_trained() && self.coding.is_fully_coded() {
            part.print(
                "People coded every chat, so the coder only shows how well one would do. --coder \
                 none skips it.\n",
            );
        }
        part
    }

    fn is_trained(&self) -> bool {
        matches!(self.origin, Origin::Trained(..))
    }

    /// How the coder was kept from the codes that test it, if there is a coder.
    fn design(&self) -> Option<String> {
        Some(match &self.origin {
            Origin::People => return None,
            Origin::Predicted => "on the labels of another coder, whose training is unknown".into(),
            Origin::Starter(_) | Origin::File(_) => {
                "on chats that the coder was not trained on".into()
            }
            Origin::Trained(about, folds) => match folds.count() {
                None => "leaving out one chat at a time".into(),
                Some(count) if about.teams == 1 => {
                    format!("out of fold, over {count} stretches of the one coded team")
                }
                Some(count) => format!("out of fold, over {count} folds of whole teams"),
            },
        })
    }

    /// The user's `outcomes`, and the levels that each team attempted.
    pub fn with_levels(&self, mut outcomes: Outcomes) -> Outcomes {
        let log = &self.coding.log;
        let attempts =
            log.teams.iter().flat_map(|team| team.attempts.iter().map(|_| team.id.as_str()));
        outcomes.add_levels_attempted(&log.members(), attempts);
        outcomes
    }

    /// The part `raters`, if there are several.
    pub fn raters_part(&self, seed: u64) -> Option<Part> {
        let raters = Raters::new(&self.coding, !matches!(self.origin, Origin::People), seed)?;
        Some(output::raters_part(&raters))
    }

    /// Adds the agreement among raters and with them, and compares the profiles of fully coded
    /// teams.
    pub fn add_evaluation(
        &self,
        parts: &mut Vec<Part>,
        outcomes: &Outcomes,
        options: &profile::Options,
    ) -> Result<()> {
        parts.extend(self.raters_part(options.seed));
        let Some(design) = self.design() else { return Ok(()) };
        let has_confidence = !matches!(self.origin, Origin::Predicted);
        let evaluation = Evaluation::new(&self.coding, has_confidence, options.seed);
        parts.extend(output::evaluation_part(&evaluation, &design, &self.curve));
        if let Some(part) = parts.last_mut() {
            part.print(&output::untested(&evaluation));
        }
        parts.extend(compare_codings(&self.coding, &evaluation.fully_coded, outcomes, options)?);
        Ok(())
    }
}

fn nothing_coded() -> Error {
    Error::data(
        "no chat has a human code of this scheme yet, so there is nothing to learn from",
        "Draw a sample to code: `collabscope review LOG --codebook FILE --blind 300 --out sheets`. \
         Fill it in, and run again with --codes sheets.",
    )
}
