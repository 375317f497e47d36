//! A log made ready for training, as far as that needs no codes.

use super::options::TrainOptions;
use crate::codebook::{CodeId, Codebook};
use crate::coder::context::Layout;
use crate::coder::features::{Featuriser, NGrams};
use crate::coder::predictions::{chat_codes, link_of};
use crate::coder::pretrained::{Encoded, Resources, encode, pretrained_vectors};
use crate::coder::transcript::{Transcript, outside_labels};
use crate::embed::{
    EncoderKind, ModelFiles, ModelKind, ModelRef, SkipGram, WordVectors, learn_vectors,
};
use crate::error::Result;
use crate::job::Monitor;
use crate::log::Log;
use crate::nn::Matrix;
use crate::text::Chats;

pub(super) struct Corpus<'a> {
    pub log: &'a Log,
    pub codebook: &'a Codebook,
    pub options: &'a TrainOptions,
    pub monitor: &'a dyn Monitor,
    /// Its teams are in the order of their ids as typed, so that pseudonyms change no result.
    pub chats: Chats,
    /// The code of each class.
    pub codes: Vec<CodeId>,
    pub vectors: WordVectors,
    pub encoded: Option<Encoded>,
    pub vectors_model: Option<ModelRef>,
    pub encoder_model: Option<ModelRef>,
    pub encoder_kind: EncoderKind,
    outside_labels: Option<Matrix>,
}

impl<'a> Corpus<'a> {
    /// Finds any pretrained models, and learns word vectors from all `chats` if there are none.
    pub fn new(
        log: &'a Log,
        chats: Chats,
        codebook: &'a Codebook,
        options: &'a TrainOptions,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let outside_labels =
            options.stack_predicted.then(|| outside_labels(log, &chats, codebook)).transpose()?;
        let Resources { vectors, encoder, .. } = &options.resources;
        let vectors = vectors.as_ref().map(|it| ModelFiles::find(ModelKind::Vectors, it, monitor));
        let vector_files = vectors.transpose()?;
        let encoder =
            encoder.as_ref().map(|it| ModelFiles::find_encoder(it, options.fine_tune, monitor));
        let (encoder_files, kind) = encoder.transpose()?.unzip();
        let encoder_kind = kind.unwrap_or_default();
        let encoded =
            encoder_files.as_ref().map(|files| encode(files, encoder_kind, log, &chats, monitor));
        Ok(Self {
            encoded: encoded.transpose()?,
            vectors: match &vector_files {
                Some(files) => pretrained_vectors(files, &chats)?,
                None => learnt_vectors(&chats, options, monitor),
            },
            vectors_model: vector_files.map(|files| files.reference),
            encoder_model: encoder_files.map(|files| files.reference),
            encoder_kind,
            codes: chat_codes(codebook),
            outside_labels,
            log,
            codebook,
            options,
            monitor,
            chats,
        })
    }

    pub fn transcript(&self) -> Transcript<'_> {
        let outside_labels = self.outside_labels.as_ref();
        Transcript { log: self.log, chats: &self.chats, outside_labels }
    }

    pub fn layout(&self) -> Layout {
        Layout {
            classes: self.codes.len(),
            link: link_of(self.codebook),
            has_outside_labels: self.outside_labels.is_some(),
        }
    }

    pub fn featuriser<'s>(&'s self, ngrams: Option<&'s NGrams>) -> Featuriser<'s> {
        Featuriser::new(&self.chats, &self.vectors, ngrams, self.encoded.as_ref())
    }
}

/// They are rounded as a coder's file rounds them, so that a coder learns from what it will see.
fn learnt_vectors(chats: &Chats, options: &TrainOptions, monitor: &dyn Monitor) -> WordVectors {
    let normalized: Vec<String> = chats.forms.iter().map(|form| form.normalized()).collect();
    let epochs = options.epochs.unwrap_or_else(|| SkipGram::epochs_for(chats.turns.len()));
    let sentences = chats.turns.iter().map(|turn| normalized[turn.form as usize].as_str());
    let mut learnt = learn_vectors(sentences, SkipGram { epochs, seed: options.seed }, monitor);
    learnt.vectors.round_to_half();
    learnt
}
