//! `collabscope train`.

use std::io::Read;
use std::path::{Path, PathBuf};

use collabscope::Result;
use collabscope::coder::{Candidate, Coder, Trainer, starter_chats};
use collabscope::error::Place;
use collabscope::folder::write_atomically;
use collabscope::table::Source;

use super::context::{Context, note};
use super::inputs::{LogArgs, TrainArgs};
use super::tasks::Tasks;

/// Train a chat coder on your own human codes
///
/// Learns word vectors from all the chats, coded or not, and a classifier from the coded ones. Writes one coder file,
/// for --coder. Ten thousand coded chats take a few seconds.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  collabscope train coded.csv --out ours.coder
  collabscope train exports/ --codes results/review --with-starter --out ours.coder
  collabscope train coded.csv --encoder Xenova/all-MiniLM-L6-v2 --without-text --out shared.coder")]
pub struct Args {
    /// The coder file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Keep no chat text in the file, so that it can be shared; reasons then show codes alone
    #[arg(long, alias = "no-text")]
    without_text: bool,
    /// Also learn from the starter coder's model-written chats, which helps while you have few CPS codes
    #[arg(long)]
    with_starter: bool,
    /// Your own words about the coder, for the results that use it
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    description: String,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    training: TrainArgs,
}

pub fn run(args: &Args, context: &mut Context) -> Result<String> {
    check_replaceable(&args.out)?;
    let starter =
        starter_chats().into_iter().filter(|_| args.with_starter).map(|(name, text)| Source::new(name, text.into()));
    let log = args.log.read(context, None, starter.collect())?;
    let codebook = args.training.codebook(&log, context)?;
    let (human, options) = (log.human_codes(&codebook)?, args.training.options(context)?);
    log.warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
    let (coder, candidates) = Trainer::new(&log, &human, &codebook, &options, &Tasks::default())?.train();

    let provenance = if args.with_starter {
        "Trained partly on the starter coder's model-written, model-labelled chats."
    } else {
        ""
    };
    let coder = coder.described(format!("{} {provenance}", args.description).trim());
    let has_text = !args.without_text && !context.is_anonymous();
    let coder = if has_text { coder } else { coder.without_text() };
    let bytes = coder.to_bytes();
    write_atomically(&args.out, &bytes, has_text)?;
    let about = coder.about();
    let privacy = if has_text {
        "It holds students' chats as examples, so guard it like the logs. For one to share, add --without-text."
    } else {
        "It holds no chat text."
    };
    Ok(format!(
        "{}Trained a {} coder (k = {}) on {} chats of {} teams.\nWrote {} ({:.1} MB). {privacy}",
        comparison(&candidates),
        about.method,
        about.k,
        about.chats,
        about.teams,
        args.out.display(),
        bytes.len() as f64 / 1e6,
    ))
}

/// Only an earlier coder may be replaced.
fn check_replaceable(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    let is_coder = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok()
        && Coder::is_coder_file(&start);
    if path.exists() && !is_coder {
        return Err(Place::file(path.display())
            .error("this is not a coder file, and will not be overwritten", "Give --out the name of a new file."));
    }
    Ok(())
}

fn comparison(candidates: &[Candidate]) -> String {
    let line = |Candidate { method, k, accuracy, kappa }: &Candidate| {
        let kappa = kappa.map_or_else(|| "undefined".to_owned(), |kappa| format!("{kappa:.3}"));
        format!("  {:8} k = {k:<3} accuracy {accuracy:.3}  kappa {kappa}\n", method.to_string())
    };
    match candidates {
        [] => String::new(),
        _ => format!(
            "Cross-validation over teams, to choose by (publish the figures of `evaluate`):\n{}",
            candidates.iter().map(line).collect::<String>()
        ),
    }
}
