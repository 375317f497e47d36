//! The options that choose, and train, a coder.

use std::path::PathBuf;

use super::context::Context;
use super::human_codes::read_codebook;
use super::options::{Input, choices, options};
use crate::codebook::Codebook;
use crate::coder::{self, Coder, Method, Resources};
use crate::error::{Place, Result, listed};
use crate::log::Log;
use crate::text::Additions;

choices!(Method {
    Knn = "knn": "The annotation paper's: averaged word vectors and nearest neighbours",
    Stacked = "stacked": "That vote with n-grams, punctuation and the turns around it, calibrated",
});

options! {
    /// The scheme, pretrained models and word lists of a coder.
    pub struct ResourceOptions {
        /// A TOML file of the codes, action rules and covariates [default: the coder's, CPS, or the
        /// codes in the data]
        codebook: Option<Input>,
        /// Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name
        /// [default: learn from the chats]
        vectors: Option<String> => shown_as("SOURCE"),
        /// A sentence encoder: a folder, or a Hugging Face name such as
        /// sentence-transformers/all-mpnet-base-v2
        encoder: Option<String> => shown_as("SOURCE"),
        /// A folder with your additions to slang.txt, terms.txt or words.txt
        lexicons: Option<PathBuf> => shown_as("DIR") alias("lexicon"),
    }
}

impl ResourceOptions {
    fn own_codebook(&self, context: &mut Context) -> Result<Option<Codebook>> {
        self.codebook.as_ref().map(|input| read_codebook(input, context)).transpose()
    }

    /// The user's codebook, or the one that the log's codes imply.
    pub(super) fn codebook_for(&self, log: &Log, context: &mut Context) -> Result<Codebook> {
        log.scheme(self.own_codebook(context)?)
    }

    /// The coder in `file`, or else the starter, with any codebook of the user's for its own.
    pub(super) fn coder(&self, file: Option<&Input>, context: &mut Context) -> Result<Coder> {
        let coder = match file {
            Some(input) => Coder::from_bytes(&input.name(), &context.source(input)?.bytes)?,
            None => Coder::starter(),
        };
        match self.own_codebook(context)? {
            Some(codebook) => coder.with_codebook(codebook),
            None => Ok(coder),
        }
    }

    pub(super) fn read(&self, context: &mut Context) -> Result<Resources> {
        let mut lexicon = Additions::default();
        if let Some(dir) = &self.lexicons {
            let present: Vec<&str> =
                Additions::FILES.into_iter().filter(|file| dir.join(file).is_file()).collect();
            if present.is_empty() {
                return Err(Place::file(dir.display()).error(
                    format!("this is not a folder with any of {}", listed(Additions::FILES)),
                    "Put your additions in files of those names.",
                ));
            }
            for file in present {
                let input = Input::from(dir.join(file));
                lexicon.add(file, &input.name(), &context.text(&input)?)?;
            }
        }
        Ok(Resources { vectors: self.vectors.clone(), encoder: self.encoder.clone(), lexicon })
    }
}

options! {
    /// How a coder is trained.
    pub struct TrainingOptions {
        /// How to classify chats [default: stacked, and knn under 30 coded chats]
        method: Option<Method>,
        /// Neighbours that vote [default: 10, unless for knn cross-validation clearly prefers 5, 20
        /// or 40]
        k: Option<usize> => range(1, 1000),
        /// Passes when learning word vectors [default: 50, and up to 300 for a small study]
        epochs: Option<usize> => range(1, 65_535) conflicts(&["vectors"]),
        /// Train the encoder further on your codes: the most accurate coder, at minutes for each
        /// fold. The encoder must have a model.safetensors, as
        /// sentence-transformers/all-MiniLM-L6-v2 has
        fine_tune: bool => requires("encoder"),
        /// Also learn from the labels of --predicted-column, which the coder then needs
        stack_predicted: bool,
        /// Leave out the recurrent network that 2,000 coded chats allow: several times faster to
        /// train and to apply, for about .01 of kappa
        quick: bool => conflicts(&["fine_tune"]),
        /// What the coder needs
        resources: ResourceOptions,
    }
}

impl TrainingOptions {
    /// Whether the user gave an option that the starter coder cannot follow.
    pub(super) fn ask_for_training(&self) -> bool {
        let names_a_model = self.resources.vectors.is_some() || self.resources.encoder.is_some();
        let sets_a_number = self.k.is_some() || self.epochs.is_some();
        names_a_model || sets_a_number || self.method.is_some() || self.stack_predicted
    }

    pub(super) fn stacks_predicted(&self) -> bool {
        self.stack_predicted
    }

    pub(super) fn read(&self, context: &mut Context) -> Result<coder::TrainOptions> {
        Ok(coder::TrainOptions {
            method: self.method,
            k: self.k,
            epochs: self.epochs,
            fine_tune: self.fine_tune,
            stack_predicted: self.stack_predicted,
            quick: self.quick,
            resources: self.resources.read(context)?,
            seed: context.seed,
        })
    }
}
