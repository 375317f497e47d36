//! The options that several Team-CDM commands share.

use std::path::PathBuf;

use collabscope::cdm::{self, Model, Priors, Progress, Responses, Sampling, TeamCovariates};
use collabscope::{Error, Result};

use crate::cli::context::Context;

#[derive(clap::Args)]
pub struct DataArgs {
    /// Answers: team,player and a 0/1 column per item, or team,player,item,correct
    #[arg(long, value_name = "FILE")]
    responses: PathBuf,
    /// Q-matrix: item,kind (individual or teamwork) and a 0/1 column per attribute
    #[arg(long, value_name = "FILE")]
    q: PathBuf,
    /// Team covariates for M7 to M12: team and columns of numbers
    #[arg(long, value_name = "FILE")]
    covariates: Option<PathBuf>,
    /// The covariates to fit [default: all, or of collabscope's own covariates.csv: communication, grounding, planning
    /// and waiting_time]
    #[arg(long = "use", value_name = "A,B", value_delimiter = ',', requires = "covariates")]
    named: Vec<String>,
}

impl DataArgs {
    pub fn read(&self, context: &mut Context) -> Result<(Responses, Option<TeamCovariates>)> {
        let q = cdm::read_q(&context.table(&self.q, cdm::Q_HEADERS)?)?;
        let responses = cdm::read_responses(&context.table(&self.responses, cdm::RESPONSE_HEADERS)?, &q, None)?;
        let read = |path: &PathBuf| {
            cdm::read_covariates(&context.table(path, cdm::COVARIATE_HEADERS)?, &responses, &self.named)
        };
        let covariates = self.covariates.as_ref().map(read).transpose()?;
        Ok((responses, covariates))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Changes to the model")]
pub struct ChangeArgs {
    /// How a player's own attributes enter an item [default: llm]
    #[arg(long, value_parser = ["llm", "dina", "lcdm"], ignore_case = true)]
    base: Option<String>,
    /// Give attributes their own mechanism: disjunctive, additive or conjunctive
    #[arg(long, value_name = "ATTRIBUTE=MECHANISM", value_delimiter = ',', alias = "mechanisms")]
    mechanism: Vec<String>,
    /// Fix every team's tau at this value (M8a is M8 with 1)
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    tau: Option<f64>,
    /// Take only one kind of item (as in M8-1 and M8-2)
    #[arg(long, value_name = "KIND", value_parser = ["individual", "teamwork"], ignore_case = true)]
    only: Option<String>,
}

impl ChangeArgs {
    pub fn apply(&self, model: Model) -> Result<Model> {
        let tau = self.tau.map(|tau| format!("tau={tau}"));
        let mut changes = self.base.iter().chain(&self.mechanism).chain(&tau).chain(&self.only);
        changes.try_fold(model, |model, change| model.changed(change)).map_err(Error::Usage)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Team-CDM sampler")]
pub struct SamplerArgs {
    /// Markov chains, run in parallel
    #[arg(long, value_name = "N", default_value_t = Sampling::default().chains)]
    chains: usize,
    /// Iterations per chain, burn-in included [default: until R-hat is below 1.01 and ESS above 400]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Iterations to discard from each chain [default: 1000, or half of --iterations if fewer]
    #[arg(long, value_name = "N")]
    burn_in: Option<usize>,
    /// Without --iterations, give up on convergence after this many per chain
    #[arg(long, value_name = "N", default_value_t = Sampling::default().max_iterations, conflicts_with = "iterations")]
    max_iterations: usize,
    /// Replace one of the paper's priors; may be repeated. intercept, effect, interaction, coef and rasch_intercept
    /// take MEAN,VARIANCE; tau_variance, residual_variance and ability_variance take SHAPE,RATE; pi takes one number
    #[arg(long, value_name = "NAME=A,B")]
    prior: Vec<String>,
}

impl SamplerArgs {
    /// The sampling and priors asked for, or a usage error.
    pub fn settings(&self, context: &Context) -> Result<(Sampling, Priors)> {
        let Self { chains, iterations, burn_in, max_iterations, .. } = *self;
        let sampling = Sampling { chains, iterations, burn_in, max_iterations, seed: context.seed };
        sampling.lengths()?;
        let priors = self.prior.iter().try_fold(Priors::default(), |priors, setting| priors.with(setting));
        Ok((sampling, priors.map_err(|advice| Error::Usage(format!("--prior: {advice}")))?))
    }
}

/// A progress bar that follows a job's reports, and is cleared when dropped.
pub fn progress(context: &Context, task: &str) -> impl Fn(Progress) + Sync + use<> {
    let bar = context.progress(0, task);
    move |news| match news {
        Progress::Planned(steps) => bar.inc_length(steps as u64),
        Progress::Done(steps) => bar.inc(steps as u64),
    }
}
