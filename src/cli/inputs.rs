//! The options with which commands read logs, codebooks and coders.

use std::path::{Path, PathBuf};

use collabscope::codebook::Codebook;
use collabscope::coder::{Coder, Method, Resources, TrainOptions};
use collabscope::error::{Place, listed};
use collabscope::folder::is_result_folder;
use collabscope::log::{CODE_SHEET_HEADERS, ColumnNames, Log, LogReader};
use collabscope::table::Source;
use collabscope::text::{Additions, Lexicon};
use collabscope::{Error, Result};

use super::context::Context;

/// The subfolder of a result folder that holds its review sheets.
pub const REVIEW_FOLDER: &str = "review";

#[derive(clap::Args, Default)]
pub struct LogArgs {
    /// Log files in any layout (CSV, TSV, xlsx or JSON), or folders of them
    #[arg(required = true, value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    /// A separate sheet of human codes, or a folder of them; may be repeated, and later ones override
    #[arg(long, value_name = "FILE")]
    pub codes: Vec<PathBuf>,
    #[command(flatten)]
    pub columns: ColumnNames,
}

/// The tables and JSON files in and below a folder, in order of name. Our own results are not logs.
pub fn files_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(dir).and_then(Iterator::collect::<std::io::Result<Vec<_>>>).map_err(Error::reading(dir))?;
    let mut files = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~'])) {
        let path = entry.path();
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_result_folder(&path) {
            files.extend(files_in(&path)?);
        } else if path.is_file() && ["csv", "tsv", "txt", "json", "xlsx"].iter().any(|known| ending == *known) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

impl LogArgs {
    /// Reads the logs, with any `extra` ones, and all human codes. Those include the review sheets of the result
    /// folder `out`, so that a rerun never discards them.
    pub fn read(&self, context: &mut Context, out: Option<&Path>, extra: Vec<Source>) -> Result<Log> {
        Lexicon::prepare();
        let mut reader = LogReader::new(self.columns.clone(), context.read_options.clone());
        let (mut skipped, mut companions) = (Vec::new(), Vec::new());
        for (path, is_named) in self.files()? {
            let source = context.source(&path)?;
            if is_named {
                reader.add(source)?;
            } else if let Some(why) = reader.add_if_log(source)? {
                skipped.push((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), why));
            }
            let mut beside = |name: &str| {
                let file = path.with_file_name(name);
                (reader.read_own_events() && file.is_file()).then(|| context.table(&file, &["team"])).transpose()
            };
            companions.push((beside("roster.csv")?, beside("levels.csv")?));
        }
        if !skipped.is_empty() && skipped.len() == companions.len() {
            return Err(skipped.swap_remove(0).1);
        }
        extra.into_iter().try_for_each(|source| reader.add(source))?;
        companions.iter().flat_map(|(roster, _)| roster).try_for_each(|roster| reader.add_members(roster))?;
        let mut log = reader.finish()?;
        for (roster, levels) in &companions {
            roster.iter().try_for_each(|roster| log.restore_code_names(roster))?;
            levels.iter().try_for_each(|levels| log.restore_levels(levels))?;
        }
        if !skipped.is_empty() {
            log.warnings.push(format!(
                "These files are not logs, and were passed over: {}.",
                listed(skipped.iter().map(|(name, _)| name))
            ));
        }
        let sheets = self.code_sheets(context, out)?;
        for sheet in &sheets {
            log.add_codes(&context.table(sheet, CODE_SHEET_HEADERS)?, &self.columns)?;
        }
        match &self.columns.code {
            Some(name) if !log.has_labels() => Err(Error::data(
                format!("no file has codes in a column {}", listed([name])),
                "Check the name given to --code-column.",
            )),
            _ => Ok(log),
        }
    }

    /// Each file once, in an order that does not depend on how they were given, and whether it was named itself.
    fn files(&self) -> Result<Vec<(PathBuf, bool)>> {
        let mut files = Vec::new();
        for path in &self.logs {
            if !path.is_dir() {
                files.push((path.clone(), true));
            } else if is_result_folder(path) {
                files.push((path.join("events.csv"), true));
            } else {
                let found = files_in(path)?;
                if found.is_empty() {
                    return Err(Place::file(path.display())
                        .error("this folder has no CSV, TSV, xlsx or JSON file", "Name the folder with the logs."));
                }
                files.extend(found.into_iter().map(|file| (file, false)));
            }
        }
        files.sort_by_cached_key(|(path, is_named)| (path.canonicalize().unwrap_or_else(|_| path.clone()), !is_named));
        files.dedup_by_key(|(path, _)| path.canonicalize().unwrap_or_else(|_| path.clone()));
        // A sheet of codes that lies among the logs would pass for a tidy log.
        let sheets: Vec<PathBuf> = self.codes.iter().filter_map(|sheet| sheet.canonicalize().ok()).collect();
        files.retain(|(path, is_named)| {
            *is_named || !path.canonicalize().is_ok_and(|path| sheets.iter().any(|sheet| path.starts_with(sheet)))
        });
        Ok(files)
    }

    fn code_sheets(&self, context: &Context, out: Option<&Path>) -> Result<Vec<PathBuf>> {
        let own = out.map(|out| out.join(REVIEW_FOLDER)).filter(|review| review.is_dir());
        if let Some(review) = own.as_ref().filter(|_| context.is_anonymous()) {
            let remedy = "Choose a new --out folder for results to share, and give these sheets with --codes.";
            return Err(Place::file(review.display()).error("these review sheets hold chats and ids", remedy));
        }
        let mut sheets = Vec::new();
        for path in self.codes.iter().chain(own.iter().filter(|_| !self.columns.ignore_codes)) {
            sheets.extend(if path.is_dir() { files_in(path)? } else { vec![path.clone()] });
        }
        Ok(sheets)
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Coder")]
pub struct ResourceArgs {
    /// A TOML file of the codes, action rules and covariates [default: the coder's, CPS, or the codes in the data]
    #[arg(long, value_name = "FILE")]
    codebook: Option<PathBuf>,
    /// Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name [default: learn from the chats]
    #[arg(long, value_name = "SOURCE")]
    vectors: Option<String>,
    /// A sentence encoder: a folder, or a Hugging Face name such as Xenova/all-MiniLM-L6-v2
    #[arg(long, value_name = "SOURCE")]
    encoder: Option<String>,
    /// A folder with your additions to slang.txt, terms.txt or words.txt
    #[arg(long, value_name = "DIR", alias = "lexicon")]
    lexicons: Option<PathBuf>,
}

pub fn read_codebook(path: &Path, context: &mut Context) -> Result<Codebook> {
    Codebook::from_toml(&path.display().to_string(), &context.source(path)?.into_text()?)
}

impl ResourceArgs {
    pub fn codebook(&self, context: &mut Context) -> Result<Option<Codebook>> {
        self.codebook.as_ref().map(|path| read_codebook(path, context)).transpose()
    }

    /// The coder in `file`, or else the starter, with any codebook of the user's in place of its own.
    pub fn coder(&self, file: Option<&Path>, context: &mut Context) -> Result<Coder> {
        let coder = match file {
            Some(path) => Coder::from_bytes(&path.display().to_string(), &context.source(path)?.bytes)?,
            None => Coder::starter(),
        };
        match self.codebook(context)? {
            Some(codebook) => coder.with_codebook(codebook),
            None => Ok(coder),
        }
    }

    pub fn names_a_model(&self) -> bool {
        self.vectors.is_some() || self.encoder.is_some()
    }

    pub fn resources(&self, context: &mut Context) -> Result<Resources> {
        let mut lexicon = Additions::default();
        if let Some(dir) = &self.lexicons {
            let present: Vec<&str> = Additions::FILES.into_iter().filter(|file| dir.join(file).is_file()).collect();
            if present.is_empty() {
                let problem = format!("this is not a folder with any of {}", listed(Additions::FILES));
                return Err(Place::file(dir.display()).error(problem, "Put your additions in files of those names."));
            }
            for file in present {
                let path = dir.join(file);
                lexicon.add(file, &path.display().to_string(), &context.source(&path)?.into_text()?)?;
            }
        }
        Ok(Resources { vectors: self.vectors.clone(), encoder: self.encoder.clone(), lexicon })
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Coder")]
pub struct TrainArgs {
    /// How to classify chats [default: whichever does better in cross-validation over teams]
    #[arg(long, ignore_case = true)]
    pub method: Option<Method>,
    /// Neighbours that vote [default: 10, unless cross-validation clearly prefers 5, 20 or 40]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    k: Option<u16>,
    /// Passes when learning word vectors [default: 50, and up to 300 for a small study]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), conflicts_with = "vectors")]
    epochs: Option<u16>,
    /// Train the encoder further on your codes: the most accurate coder, at minutes for each fold. The encoder must
    /// have a model.safetensors, as sentence-transformers/all-MiniLM-L6-v2 has
    #[arg(long, requires = "encoder")]
    fine_tune: bool,
    #[command(flatten)]
    pub resources: ResourceArgs,
}

impl TrainArgs {
    /// Whether the user gave an option that only training uses.
    pub fn asks_for_training(&self) -> bool {
        self.method.is_some() || self.k.is_some() || self.epochs.is_some()
    }

    pub fn options(&self, context: &mut Context) -> Result<TrainOptions> {
        let (k, epochs) = (self.k.map(usize::from), self.epochs.map(usize::from));
        Ok(TrainOptions {
            method: self.method,
            k,
            epochs,
            fine_tune: self.fine_tune,
            resources: self.resources.resources(context)?,
            seed: context.seed,
        })
    }

    /// The user's codebook, or the one that the log's codes imply.
    pub fn codebook(&self, log: &Log, context: &mut Context) -> Result<Codebook> {
        self.resources.codebook(context)?.map_or_else(|| log.implied_codebook(), Ok)
    }
}
