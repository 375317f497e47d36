//! `collabscope demo`.

use std::path::PathBuf;

use collabscope::Result;
use collabscope::cdm::{Q_HEADERS, RESPONSE_HEADERS};
use collabscope::coder::{Coder, Resources};
use collabscope::demo::Study;
use collabscope::folder::Part;
use collabscope::log::{ColumnNames, LogReader};
use collabscope::profile::Outcomes;
use collabscope::table::{Source, Table};

use super::coded::Coded;
use super::context::Context;
use super::covariates::join_responses;
use super::run::AnalysisArgs;

const SIMULATED: &str = "This study is simulated. Its chats are model-written, and the codes that stand in for a human's \
are model-labelled, so its agreement figures say nothing about real students.";

/// Run everything on a simulated study of 126 triads and about 50,000 events
///
/// The simulated input files are saved in the folder too, as examples of the formats.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  collabscope demo --out results")]
pub struct Args {
    /// Folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    args.analysis.check(true, context)?;
    let folder = context.folder(&args.out, "demo")?;
    let study = Study::simulate(context.seed)?;
    let mut reader = LogReader::new(ColumnNames::default(), context.read_options.clone());
    reader.add(study.log.clone())?;
    let log = reader.finish()?;
    let table = |source: &Source, known| Table::from_source(source.clone(), known, &context.read_options);
    let responses = join_responses(&log, &table(&study.responses, RESPONSE_HEADERS)?, &table(&study.q, Q_HEADERS)?)?;
    let outcomes = Outcomes::from_table(&table(&study.outcomes, Outcomes::HEADERS)?, &log.players)?;

    let coded = Coded::apply(log, Coder::starter(), None, &Resources::default())?;
    let mut output = args.analysis.analyse(&coded, outcomes, Some(&responses), context)?;
    let mut inputs = Part::new("demo");
    inputs.fact("simulated", SIMULATED);
    // The inputs have ids and chats, which an anonymised folder must not.
    for source in [study.log, study.responses, study.q, study.outcomes].into_iter().filter(|_| !context.is_anonymous())
    {
        inputs.bytes(&format!("inputs/{}", source.name), source.bytes);
    }
    output.parts.iter_mut().for_each(|part| _ = part.computed_from("demo"));
    output.parts.insert(0, inputs);
    Ok(format!("{SIMULATED}\n{}{}", output.summary, context.commit(&folder, output.parts)?))
}
