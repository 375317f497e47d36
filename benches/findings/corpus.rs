//! A fully coded corpus, and draws from it in which only some chats keep their human codes.

use std::ops::Range;
use std::path::Path;

use collabscope::codebook::{CodeId, Codebook};
use collabscope::coder::{Predictions, TrainOptions, Trainer};
use collabscope::coding::Coding;
use collabscope::log::{Log, LogReader};
use collabscope::table::Source;
use collabscope::text::Chats;
use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use crate::Result;

const CODED_CHATS: usize = 400;
const CODED_TEAMS: usize = 15;

/// What is drawn for people to code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Design {
    Chats,
    Teams,
}

impl Design {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chats => "chats",
            Self::Teams => "teams",
        }
    }
}

pub struct Corpus {
    pub name: String,
    /// With every human code.
    pub all: Coding,
    /// Each chat's human code.
    pub truth: Vec<CodeId>,
}

/// The generator of one purpose within a draw.
pub fn generator(seed: u64, purpose: u64) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    generator.set_stream(purpose);
    generator
}

/// A table as an input, from rows whose first is the header.
pub fn source(name: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<Source> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    Ok(Source::new(name, writer.into_inner()?))
}

fn read_log(source: Source) -> Result<Log> {
    let mut reader = LogReader::default();
    reader.add(source)?;
    Ok(reader.finish()?)
}

impl Corpus {
    pub fn read(path: &Path, name: &str) -> Result<Self> {
        let log = read_log(Source::from_path(path)?)?;
        let scheme = log.implied_codebook()?.to_toml();
        let mut scheme: toml::Table = scheme.parse()?;
        scheme.insert("covariates".into(), crate::coefficient::covariates(name).into());
        let codebook = Codebook::from_toml(name, &scheme.to_string())?;
        let human = log.human_codes(&codebook)?;
        let truth = human.settled().iter().map(|codes| (*codes)?.single()).collect::<Option<_>>();
        let truth = truth.ok_or("every event must be a chat with one code")?;
        let predictions = Predictions::from_labels(&codebook, human.settled());
        let chats = Chats::plain(&log);
        let all = Coding::new(log, codebook, human, chats, predictions)?;
        Ok(Self { name: name.to_owned(), truth, all })
    }

    pub fn codes(&self) -> usize {
        self.all.codebook.codes().len()
    }

    /// The share of the chats that people gave a code.
    pub fn share(&self, code: CodeId) -> f64 {
        self.truth.iter().filter(|&&truth| truth == code).count() as f64 / self.truth.len() as f64
    }

    /// The log as a user would have it: with the drawn codes, and no word of how they were drawn.
    fn partly_coded(&self, design: Design, seed: u64) -> Result<Log> {
        let Coding { log, codebook, .. } = &self.all;
        let generator = &mut generator(seed, 0);
        let mut is_coded = vec![false; log.events.len()];
        match design {
            Design::Chats => index::sample(generator, log.events.len(), CODED_CHATS)
                .into_iter()
                .for_each(|chat| is_coded[chat] = true),
            Design::Teams => index::sample(generator, log.teams.len(), CODED_TEAMS)
                .into_iter()
                .for_each(|team| is_coded[log.teams[team].events.clone()].fill(true)),
        }
        let rows = log.events.iter().enumerate().map(|(at, event)| {
            let player = &log.players[event.player as usize];
            let code = if is_coded[at] { codebook.label(self.truth[at]) } else { "" };
            [&player.team, &player.id, log.text(event.text), code].map(String::from).to_vec()
        });
        let header = ["team", "player", "text", "code"].map(String::from).to_vec();
        read_log(source(&self.name, [header].into_iter().chain(rows))?)
    }

    /// Visits each draw as `run` would code it.
    pub fn for_each_draw(
        &self,
        design: Design,
        seeds: Range<u64>,
        cache: &Path,
        mut visit: impl FnMut(&Coding, u64) -> Result<()>,
    ) -> Result<()> {
        let codebook = &self.all.codebook;
        let options = TrainOptions { seed: 1, ..TrainOptions::default() };
        let mut trainer: Option<Trainer> = None;
        for seed in seeds {
            let log = self.partly_coded(design, seed)?;
            let human = log.human_codes(codebook)?;
            let file = cache.join(format!("{}-{}-{seed}.f32", self.name, design.name()));
            if !file.exists() {
                // The word vectors do not depend on the codes, so they are learnt once.
                let trainer = match &mut trainer {
                    Some(trainer) => trainer.set_codes(&human).map(|()| trainer)?,
                    None => trainer.insert(Trainer::new(
                        &self.all.log,
                        &human,
                        codebook,
                        &options,
                        &(),
                    )?),
                };
                let predictions = trainer.cross_validate(trainer.usual_folds())?.0;
                let chances = (0..predictions.len()).flat_map(|at| predictions.probabilities(at));
                let bytes: Vec<u8> = chances.flat_map(|chance| chance.to_le_bytes()).collect();
                std::fs::write(&file, bytes)?;
            }
            let bytes = std::fs::read(&file)?;
            let chances: Vec<f32> =
                bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            let predictions =
                Predictions::from_probabilities(codebook, chances.chunks(self.codes()));
            let chats = self.all.chats.clone();
            visit(&Coding::new(log, codebook.clone(), human, chats, predictions)?, seed)?;
        }
        Ok(())
    }
}
