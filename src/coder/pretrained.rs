//! Applies pretrained models to a log's distinct chats.

use std::collections::BTreeSet;

use crate::embed::{
    Bert, EncoderKind, ModelFiles, WordVectors, encode_sentences, read_bert, read_vectors,
};
use crate::error::Result;
use crate::job::Monitor;
use crate::log::Log;
use crate::nn::Matrix;
use crate::text::{Additions, Chats, composed};

/// Where pretrained models are, and what the user adds to the word lists.
#[derive(Debug, Clone, Default)]
pub struct Resources {
    /// A file of fastText vectors, or a Hugging Face name.
    pub vectors: Option<String>,
    /// The folder of a sentence encoder, or a Hugging Face name.
    pub encoder: Option<String>,
    /// Additions to the word lists.
    pub lexicon: Additions,
}

/// What an encoder makes of the distinct chats.
pub(super) enum Encoded {
    /// A row each.
    Sentences(Matrix),
    /// Their tokens, for layers that are fine-tuned.
    Tunable(Box<Bert>),
}

/// The pretrained vectors of the words in `chats`.
pub(super) fn pretrained_vectors(files: &ModelFiles, chats: &Chats) -> Result<WordVectors> {
    let words: BTreeSet<&str> = chats.forms.iter().flat_map(|form| form.words()).collect();
    read_vectors(&files.paths[0], &words.into_iter().collect::<Vec<_>>())
}

pub(super) fn encode(
    files: &ModelFiles,
    kind: EncoderKind,
    log: &Log,
    chats: &Chats,
    monitor: &dyn Monitor,
) -> Result<Encoded> {
    let texts: Vec<_> = chats.forms.iter().map(|form| composed(log.text(form.typed))).collect();
    let texts: Vec<&str> = texts.iter().map(|text| &**text).collect();
    match kind {
        EncoderKind::FineTuned => Ok(Encoded::Tunable(read_bert(files, &texts)?.into())),
        _ => encode_sentences(files, kind, &texts, monitor).map(Encoded::Sentences),
    }
}
