//! The verb `train`.

use std::path::PathBuf;

use super::coder::TrainingOptions;
use super::coder_file::{CODER_FILE, check_replaceable};
use super::context::{Call, CommonOptions};
use super::logs::LogOptions;
use super::options::options;
use super::results::Results;
use crate::coder::{Candidate, Coder, Trainer, starter_chats};
use crate::error::{Result, counted};
use crate::folder::write_atomically;
use crate::job::Job;
use crate::output::Part;
use crate::table::Source;

pub const EXAMPLES: &str = "Examples:
  collabscope train coded.csv --out ours.coder
  collabscope train exports/ --codes results/review --with-starter --out ours.coder
  collabscope train coded.csv --encoder sentence-transformers/all-mpnet-base-v2 --out ours.coder
  collabscope train coded.csv --without-text --out shared.coder";

options! {
    /// Train a chat coder on your own human codes
    ///
    /// Learns word vectors from all the chats, coded or not, and a classifier from the coded ones.
    /// Writes one coder file, for --coder. Ten thousand coded chats take a few seconds.
    pub struct TrainOptions {
        /// The log
        log: LogOptions,
        /// The coder file to write
        out: Option<PathBuf> => destination("FILE"),
        /// Keep no chat text in the file, so that it can be shared; reasons then show codes alone
        without_text: bool => alias("no-text"),
        /// Also learn from the starter coder's model-written chats, which helps while you have few
        /// CPS codes
        with_starter: bool,
        /// Your own words about the coder, for the results that use it
        description: Option<String> => shown_as("TEXT"),
        /// How to train
        training: TrainingOptions => under("Coder"),
        /// The options of every verb
        common: CommonOptions,
    }
}

/// Trains a chat coder on a log's human codes.
pub fn train(options: &TrainOptions, job: &Job) -> Result<Results<Coder>> {
    Call::new("train", &options.common, None).run(options, job, |context| {
        options.out.iter().try_for_each(|out| check_replaceable(out))?;
        let mut description = options.description.clone().unwrap_or_default();
        let mut starter = Vec::new();
        if options.with_starter {
            starter.extend(starter_chats().map(|(name, text)| Source::new(name, text.into())));
            description +=
                " Trained partly on the starter coder's model-written, model-labelled chats.";
        }
        let log = options.log.read(context, starter)?;
        let codebook = options.training.resources.codebook_for(&log, context)?;
        let human = log.human_codes(&codebook)?;
        let training = options.training.read(context)?;
        let (coder, candidates) = Trainer::new(&log, &human, &codebook, &training, job)?.train();

        let coder = coder.described(description.trim());
        let has_text = !options.without_text && !context.is_anonymous();
        let coder = if has_text { coder } else { coder.without_text() };
        let bytes = coder.to_bytes();
        let about = coder.about();
        let mut part = Part::new("coder");
        part.print(&comparison(&candidates)).print(&format!(
            "Trained a {} coder (k = {}) on {} chats of {}.\n",
            about.method,
            about.k,
            about.chats,
            counted(about.teams, "team"),
        ));
        if let Some(out) = &options.out {
            write_atomically(out, &bytes, has_text)?;
            part.print(&format!("Wrote {} ({:.1} MB). ", out.display(), bytes.len() as f64 / 1e6));
        }
        part.print(if has_text {
            "It holds students' chats as examples, so guard it like the logs. For one to share, \
             add --without-text."
        } else {
            "It holds no chat text."
        });
        for warning in log.warnings.iter().chain(human.warnings()) {
            part.warn(warning.clone());
        }
        part.bytes(CODER_FILE, bytes);
        Ok((coder, vec![part].into()))
    })
}

fn comparison(candidates: &[Candidate]) -> String {
    let line = |Candidate { method, k, accuracy, kappa }: &Candidate| {
        let kappa = kappa.map_or_else(|| "undefined".to_owned(), |kappa| format!("{kappa:.3}"));
        format!("  {:8} k = {k:<3} accuracy {accuracy:.3}  kappa {kappa}\n", method.to_string())
    };
    match candidates {
        [] => String::new(),
        _ => format!(
            "Cross-validation within training (publish the figures of `evaluate`):\n{}",
            candidates.iter().map(line).collect::<String>()
        ),
    }
}
