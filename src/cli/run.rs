//! `collabscope run`.

use std::path::PathBuf;

use collabscope::cdm::{Model, Responses, TeamCovariates};
use collabscope::codebook::Codebook;
use collabscope::coder::Folds;
use collabscope::coding::View;
use collabscope::covariates::Covariates;
use collabscope::log::{Log, Symbol};
use collabscope::profile::{Outcomes, Uncertainty, profile};
use collabscope::{Error, Result};

use super::cdm::fit::{choose_model, fit};
use super::cdm::options::SamplerArgs;
use super::coded::{Coded, Output};
use super::context::Context;
use super::covariates::{AnswerArgs, add_from_responses};
use super::inputs::{LogArgs, TrainArgs};
use super::profile::ProfileArgs;

/// From this many chats with human codes, a coder trained on them replaces the starter.
const ENOUGH_TO_TRAIN: usize = 300;
const FOLDS: usize = 5;

/// Do everything: code a log, profile the players, compute covariates, fit a Team-CDM and write the report
///
/// With 300 or more human-coded chats and no --coder, it trains on them; with fewer, it uses the starter coder.
/// Either way it reports agreement only on chats that the coder was not trained on, and human codes override
/// automated ones. A Team-CDM is fitted when --responses and --q are given.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope run class.csv --out results
  collabscope run exports/ --codes our-codes.xlsx --outcomes scores.csv --out results
  collabscope run exports/ --responses answers.csv --q q.csv --model M8 --out results")]
pub struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// A coder made by `train` [default: trained on your codes, or the starter coder]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "k", "epochs", "fine_tune"])]
    coder: Option<PathBuf>,
    /// A table of team or player or both, and numbers on which the profiles should differ
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    #[command(flatten)]
    answers: AnswerArgs,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    training: TrainArgs,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Profiles and Team-CDM")]
pub struct AnalysisArgs {
    /// The Team-CDM [default: M8, or M11 when teamwork answers are per team]
    #[arg(long)]
    model: Option<Model>,
    /// The covariates to fit [default: the codebook's; for CPS communication, grounding, planning and waiting_time]
    #[arg(long = "use", value_name = "A,B", value_delimiter = ',')]
    named: Vec<String>,
    /// Also write draws.csv, with every kept draw of every continuous parameter
    #[arg(long)]
    draws: bool,
    #[command(flatten)]
    profiles: ProfileArgs,
    #[command(flatten)]
    sampler: SamplerArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "run")?;
    let log = args.log.read(context, Some(&args.out), Vec::new())?;
    // Every input is checked before the long work begins.
    let responses = args.answers.read(&log, context)?;
    args.analysis.check(responses.is_some(), context)?;
    let outcomes = context.outcomes(args.outcomes.as_deref(), &log.players)?;
    let coded = code(args, log, context)?;
    let output = args.analysis.analyse(&coded, outcomes, responses.as_ref(), context)?;
    Ok(output.summary + &context.commit(&folder, output.parts)?)
}

fn code(args: &Args, log: Log, context: &mut Context) -> Result<Coded> {
    let (resources, options) = (&args.training.resources, args.training.options(context)?);
    if args.coder.is_none() {
        let codebook = args.training.codebook(&log, context)?;
        // Doubtful chats alone would make a poor coder, since they leave out all that is typical.
        let coded = log
            .events
            .iter()
            .filter(|event| event.kind == Symbol::CHAT && event.label != Symbol::EMPTY && !event.doubtful);
        let is_asked = args.training.asks_for_training() || resources.names_a_model();
        if is_asked || coded.count() >= ENOUGH_TO_TRAIN || codebook.chat_labels() != Codebook::cps().chat_labels() {
            return Coded::cross_validate(log, codebook, &options, Folds::Teams(FOLDS), false);
        }
    }
    Coded::apply(log, resources.coder(args.coder.as_deref(), context)?, args.coder.as_deref(), &options.resources)
}

impl AnalysisArgs {
    pub fn check(&self, has_responses: bool, context: &Context) -> Result<()> {
        if !has_responses && (self.model.is_some() || !self.named.is_empty() || self.draws) {
            return Err(Error::Usage("--model, --use and --draws need --responses and --q".into()));
        }
        self.sampler.settings(context).map(drop)
    }

    /// Everything that follows the coding.
    pub fn analyse(
        &self,
        coded: &Coded,
        outcomes: Outcomes,
        responses: Option<&Responses>,
        context: &mut Context,
    ) -> Result<Output> {
        let (coding, options, outcomes) = (&coded.coding, self.profiles.options(context)?, coded.with_levels(outcomes));
        let mut output = Output::default();
        coded.add_coding(&mut output, View::Final, true, context);
        coded.add_evaluation(&mut output, &outcomes, &options)?;

        let (expected, draws) = (coding.expected_counts(View::Final), coding.count_draws(context.seed));
        let uncertainty = Uncertainty { expected: Some(&expected), draws: &draws };
        let mut profiles = profile(&coding.counts(View::Final), uncertainty, &outcomes, &options)?;
        profiles.part.computed_from("coding");
        output.add(profiles.part, &profiles.summary);

        let mut covariates = Covariates::new(&coding.log, &coding.codebook, &coding.codes(View::Final));
        responses.iter().for_each(|responses| add_from_responses(&mut covariates, responses));
        let mut part = covariates.to_part();
        part.computed_from("coding");
        output.add(part, "");
        if let Some(responses) = responses {
            self.add_fit(&mut output, responses, &covariates, &coding.codebook, context)?;
        }
        Ok(output)
    }

    fn add_fit(
        &self,
        output: &mut Output,
        responses: &Responses,
        all: &Covariates,
        codebook: &Codebook,
        context: &Context,
    ) -> Result<()> {
        let levels_are_items = responses.q().has_level_items();
        let covariates = match &self.named[..] {
            [] => team_covariates(all, all.defaults(codebook, levels_are_items))?,
            named => team_covariates(all, all.columns.keys().cloned().collect())?.select(named, levels_are_items)?,
        };
        let (model, warning) = choose_model(self.model.as_ref(), responses, Some(&covariates));
        let (mut part, summary) = fit(&model, responses, Some(&covariates), &self.sampler, self.draws, context)?;
        if let Some(warning) = warning {
            part.warn(warning);
        }
        part.computed_from("covariates");
        // A fit that has not converged says so before anything else.
        let alarm =
            summary.split_inclusive('\n').next().filter(|line| line.starts_with("NOT CONVERGED")).unwrap_or_default();
        output.summary.insert_str(0, alarm);
        output.add(part, &summary[alarm.len()..]);
        Ok(())
    }
}

fn team_covariates(all: &Covariates, names: Vec<String>) -> Result<TeamCovariates> {
    let of_team =
        |(at, team): (usize, &String)| (team.clone(), names.iter().map(|name| all.columns[name][at]).collect());
    let teams: Vec<_> = all.teams.iter().enumerate().map(of_team).collect();
    TeamCovariates::new(names, teams)
}
