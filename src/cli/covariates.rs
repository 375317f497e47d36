//! `collabscope covariates`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::cdm::{self, FromLog, Responses};
use collabscope::coding::code_actions;
use collabscope::covariates::Covariates;
use collabscope::error::listed;
use collabscope::log::{ColumnNames, Log};
use collabscope::table::Table;

use super::context::Context;
use super::inputs::{LogArgs, read_codebook};

/// Compute each team's covariates from coded events
///
/// Writes covariates.csv, a row per team, not standardised. Human codes override automated ones. Given each member's
/// own answers to the teamwork items, it adds answer_agreement and, with their times, waiting_time.
#[derive(clap::Args)]
#[command(after_help = "Example:
  collabscope covariates results/events.csv --responses responses.csv --q q.csv --out results")]
pub struct Args {
    /// The events.csv of `annotate`, its folder, or a log in which every chat has a code
    events: PathBuf,
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The scheme [default: the codebook.toml beside the events, CPS, or the codes in the data]
    #[arg(long, value_name = "FILE")]
    codebook: Option<PathBuf>,
    #[command(flatten)]
    answers: AnswerArgs,
    #[command(flatten)]
    columns: ColumnNames,
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// Answers: player and a 0/1 column per item, or player,item,correct; with team where ids recur
    #[arg(long, value_name = "FILE", requires = "q")]
    responses: Option<PathBuf>,
    /// Q-matrix: item,kind and a 0/1 column per attribute; the items level1 to level4 are answered by the log
    #[arg(long, value_name = "FILE", requires = "responses")]
    q: Option<PathBuf>,
}

impl AnswerArgs {
    pub fn read(&self, log: &Log, context: &mut Context) -> Result<Option<Responses>> {
        let Some((responses, q)) = self.responses.as_ref().zip(self.q.as_ref()) else { return Ok(None) };
        let q = context.table(q, cdm::Q_HEADERS)?;
        join_responses(log, &context.table(responses, cdm::RESPONSE_HEADERS)?, &q).map(Some)
    }
}

/// Reads responses whose players are those of `log`, which also answers the level items.
pub fn join_responses(log: &Log, responses: &Table, q: &Table) -> Result<Responses> {
    let solved = |team: &str, level: u8| log.solved(team, &level.to_string());
    cdm::read_responses(responses, &cdm::read_q(q)?, Some(&FromLog { roster: &log.players, solved: &solved }))
}

/// Adds the covariates that come from the responses.
pub fn add_from_responses(covariates: &mut Covariates, responses: &Responses) {
    let teams = || responses.teams().iter().map(|team| team.id.as_str());
    covariates.add("waiting_time", teams().zip(responses.waiting_time()));
    covariates.add("answer_agreement", teams().zip(responses.answer_agreement()));
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    let folder = context.folder(&args.out, "covariates")?;
    let columns = ColumnNames { accept_automated: true, ..args.columns.clone() };
    let mut log =
        LogArgs { logs: vec![args.events.clone()], codes: Vec::new(), columns }.read(context, None, Vec::new())?;
    let beside = if args.events.is_dir() {
        args.events.join("codebook.toml")
    } else {
        args.events.with_file_name("codebook.toml")
    };
    let codebook = match args.codebook.as_ref().or(beside.is_file().then_some(&beside)) {
        Some(path) => read_codebook(path, context)?,
        None => log.implied_codebook()?,
    };
    log.keep_codable(&codebook)?;
    let given = log.human_codes(&codebook)?;
    log.require_chat_codes(&given)?;
    let mut codes: Vec<_> = given.iter().map(|code| code.unwrap_or_default()).collect();
    code_actions(&log, &codebook, &mut codes);
    codes.iter_mut().zip(given).for_each(|(code, given)| *code = given.unwrap_or(*code));

    let mut covariates = Covariates::new(&log, &codebook, &codes);
    let responses = args.answers.read(&log, context)?;
    responses.iter().for_each(|responses| add_from_responses(&mut covariates, responses));
    let mut part = covariates.to_part();
    for warning in responses.iter().flat_map(Responses::warnings) {
        part.warn(warning);
    }
    let summary = format!("Computed for {} teams: {}.\n", covariates.teams.len(), listed(covariates.columns.keys()));
    Ok(summary + &context.commit(&folder, vec![part])?)
}
