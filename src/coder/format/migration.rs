//! Migrates a coder of format 1 to format 2.

use super::{v1, v2};

impl From<v1::File> for v2::File {
    fn from(old: v1::File) -> Self {
        Self {
            about: v2::About {
                method: old.about.method,
                k: old.k,
                chats: old.about.chats,
                teams: old.about.teams,
                description: old.about.description,
                vectors: old.about.vectors.map(Into::into),
                encoder: old.about.encoder.map(Into::into),
                encoder_kind: match old.about.fine_tuned {
                    true => v2::EncoderKind::FineTuned,
                    false => v2::EncoderKind::Onnx,
                },
                self_trained: false,
            },
            codebook: old.codebook,
            lexicon: old.lexicon,
            rules: v2::Rules::OfFormat1,
            vectors: old.vectors,
            ngrams: old.ngrams,
            examples: old.examples.into(),
            learnt: old.learnt,
            stack: old.stack,
            has_exact_gelu: false,
            thresholds: Vec::new(),
            memory: v2::Memory::Fingerprints(old.fingerprints),
        }
    }
}

impl From<v1::ModelRef> for v2::ModelRef {
    fn from(old: v1::ModelRef) -> Self {
        Self { source: old.source, revision: None, sha256: old.sha256 }
    }
}

impl From<v1::Examples> for v2::Examples {
    fn from(old: v1::Examples) -> Self {
        let tallies = (old.counts.into_iter())
            .map(|counts| counts.into_iter().map(|(class, chats)| (vec![class], chats)).collect());
        Self {
            vectors: old.vectors,
            tallies: tallies.collect(),
            texts: old.texts,
            chats: old.totals.iter().fold(0, |sum, &total| total.saturating_add(sum)),
            totals: old.totals,
        }
    }
}
