//! `collabscope cdm study`.

use std::path::{Path, PathBuf};

use collabscope::cdm::{Checkpoints, Job, Outcome, Plan, Study};
use collabscope::{Error, Result};

use crate::cli::context::Context;

const AFTER_HELP: &str = "\
A plan (only models is required):
  models = [\"M2\", \"M8\"]
  teams = [30, 60]
  team_size = 3
  items = 10
  replications = 20

Examples:
  collabscope cdm study plan.toml --out power
  collabscope cdm study study1 --teams 100 --replications 10 --out study1
  parallel collabscope cdm study study2 --shard {}/8 --threads 1 --out study2 ::: 1 2 3 4 5 6 7 8
  collabscope cdm study study2 --merge --out study2";

/// Run a simulation study over a grid of conditions
///
/// Writes bias, RMSE, correlation, coverage and classification accuracy to cdm-study.csv. Each finished data set is kept
/// in DIR/cdm-study-jobs, so the same command resumes an interrupted study.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A TOML file, or the paper's study1 or study2
    plan: PathBuf,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace the plan's models
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Option<Vec<String>>,
    /// Replace the plan's numbers of teams
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    teams: Option<Vec<usize>>,
    /// Replace the plan's numbers of items
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    items: Option<Vec<usize>>,
    /// Replace the plan's number of replications
    #[arg(long, value_name = "N")]
    replications: Option<usize>,
    /// Run only the Ith of N shares of the data sets, counting from 1, and write no tables
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Run nothing, but make the tables from the data sets finished in these folders and in --out
    #[arg(long, value_name = "DIR", num_args = 0.., conflicts_with = "shard")]
    merge: Option<Vec<PathBuf>>,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers.filter(|(index, count)| (1..=*count).contains(index)).ok_or("write I/N with I from 1 to N, such as 3/8")
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "cdm study")?;
    let mut plan = read_plan(&args.plan, context)?;
    plan.models = args.models.clone().unwrap_or(plan.models);
    plan.teams = args.teams.clone().unwrap_or(plan.teams);
    plan.items = args.items.clone().unwrap_or(plan.items);
    plan.replications = args.replications.unwrap_or(plan.replications);
    let (study, checkpoints) = (Study::new(plan, context.seed)?, Checkpoints::in_folder(&args.out));

    let (index, count) = args.shard.unwrap_or((1, 1));
    let jobs: Vec<Job> = study.jobs().into_iter().skip(index - 1).step_by(count).collect();
    let finished = match &args.merge {
        Some(folders) => merge(&study, &jobs, &checkpoints, folders)?,
        None => checkpoints.finish(&study, &jobs, &super::options::progress(context, "Simulating and fitting"))?,
    };
    if args.shard.is_some() {
        let (done, out) = (finished.len(), args.out.display());
        return Ok(format!(
            "Shard {index} of {count} has its {done} data sets in {out}. When all have, repeat with --merge for --shard."
        ));
    }
    Ok(study.summary(&finished) + &context.commit(&folder, vec![study.part(&finished)])?)
}

fn read_plan(path: &Path, context: &mut Context) -> Result<Plan> {
    match path.to_str().filter(|_| !path.is_file()).and_then(Plan::preset) {
        Some(preset) => Ok(preset),
        None => Plan::from_toml(&path.display().to_string(), &context.source(path)?.into_text()?),
    }
}

fn merge(study: &Study, jobs: &[Job], own: &Checkpoints, folders: &[PathBuf]) -> Result<Vec<(Job, Vec<Outcome>)>> {
    let sources: Vec<Checkpoints> =
        folders.iter().map(|dir| Checkpoints::in_folder(dir)).chain([own.clone()]).collect();
    let load = |&job: &Job| Some((job, sources.iter().find_map(|source| source.load(study, job))?));
    let finished: Vec<_> = jobs.iter().filter_map(load).collect();
    if finished.len() < jobs.len() {
        return Err(Error::data(
            format!(
                "{} of the study's {} data sets are not finished in these folders",
                jobs.len() - finished.len(),
                jobs.len()
            ),
            "Run every shard with the same plan, options and --seed, and name all their folders after --merge.",
        ));
    }
    Ok(finished)
}
