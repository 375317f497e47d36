//! Converts a whole stored coder of the current format to a live one, and back.

use std::sync::Arc;

use super::{v1, v2};
use crate::codebook::{CodeSet, Codebook, MAX_COMBINABLE_CODES};
use crate::coder::about::About;
use crate::coder::knn::{Examples, Tally};
use crate::coder::memory::{Conversations, Fingerprints, Memory, Said};
use crate::coder::model::Model;
use crate::coder::nearest::Points;
use crate::coder::predictions::link_of;
use crate::coder::reader::Reader;
use crate::coder::trained::Coder;
use crate::coder::voters::Voters;
use crate::embed::{EncoderKind, ModelRef};
use crate::nn::Link;
use crate::nn::transformer::Gelu;
use crate::text::{Language, Rules};

impl v2::File {
    /// The coder under its `codebook`, unless the file is damaged.
    pub fn into_live(self, codebook: Codebook) -> Option<Coder> {
        let voters = Voters {
            examples: Arc::new(self.examples.into_live(link_of(&codebook))?),
            k: self.about.k,
            learnt: self.learnt.map(Into::into),
        };
        let gelu = if self.has_exact_gelu { Gelu::Exact } else { Gelu::Tanh };
        let stack = self.stack.map(|stack| stack.into_live(gelu));
        let model = Model { voters, stack, thresholds: self.thresholds };
        let coder = Coder {
            about: self.about.into_live(&model),
            codebook,
            lexicon: self.lexicon.into(),
            rules: self.rules.into(),
            vectors: self.vectors.into(),
            ngrams: self.ngrams.map(Into::into),
            model,
            memory: self.memory.into(),
            is_starter: false,
        };
        coder.is_sound().then_some(coder)
    }
}

impl From<Coder> for v2::File {
    fn from(coder: Coder) -> Self {
        let reader = coder.model.second_opinion().map(|opinion| &opinion.network.reader);
        let has_exact_gelu =
            matches!(reader, Some(Reader::FineTuned(it)) if it.gelu == Gelu::Exact);
        let Model { voters, stack, thresholds } = coder.model;
        Self {
            about: coder.about.into(),
            codebook: coder.codebook.to_toml(),
            lexicon: coder.lexicon.into(),
            rules: coder.rules.into(),
            vectors: coder.vectors.into(),
            ngrams: coder.ngrams.map(Into::into),
            examples: Arc::unwrap_or_clone(voters.examples).into(),
            learnt: voters.learnt.map(Into::into),
            stack: stack.map(Into::into),
            has_exact_gelu,
            thresholds,
            memory: coder.memory.into(),
        }
    }
}

impl v2::About {
    fn into_live(self, model: &Model) -> About {
        About {
            method: self.method.into(),
            k: self.k,
            chats: self.chats,
            teams: self.teams,
            description: self.description,
            vectors: self.vectors.map(Into::into),
            encoder: self.encoder.map(Into::into),
            encoder_kind: match self.encoder_kind {
                v2::EncoderKind::Onnx => EncoderKind::Onnx,
                v2::EncoderKind::FineTuned => EncoderKind::FineTuned,
                v2::EncoderKind::Layers => EncoderKind::Layers,
            },
            recurrent: model.second_opinion().is_some(),
            self_trained: self.self_trained,
            stacked_on_labels: model.layout().has_outside_labels,
        }
    }
}

impl From<About> for v2::About {
    fn from(live: About) -> Self {
        Self {
            method: live.method.into(),
            k: live.k,
            chats: live.chats,
            teams: live.teams,
            description: live.description,
            vectors: live.vectors.map(Into::into),
            encoder: live.encoder.map(Into::into),
            encoder_kind: match live.encoder_kind {
                EncoderKind::Onnx => v2::EncoderKind::Onnx,
                EncoderKind::FineTuned => v2::EncoderKind::FineTuned,
                EncoderKind::Layers => v2::EncoderKind::Layers,
            },
            self_trained: live.self_trained,
        }
    }
}

impl From<v2::ModelRef> for ModelRef {
    fn from(v2::ModelRef { source, revision, sha256 }: v2::ModelRef) -> Self {
        Self { source, revision, sha256 }
    }
}

impl From<ModelRef> for v2::ModelRef {
    fn from(ModelRef { source, revision, sha256 }: ModelRef) -> Self {
        Self { source, revision, sha256 }
    }
}

impl From<v2::Rules> for Rules {
    fn from(stored: v2::Rules) -> Self {
        match stored {
            v2::Rules::OfFormat1 => Self::OfFormat1,
            v2::Rules::EnglishInDoubt => Self::ByLanguage { in_doubt: Language::English },
            v2::Rules::OtherInDoubt => Self::ByLanguage { in_doubt: Language::Other },
        }
    }
}

impl From<Rules> for v2::Rules {
    fn from(live: Rules) -> Self {
        match live {
            Rules::OfFormat1 => Self::OfFormat1,
            Rules::ByLanguage { in_doubt: Language::English } => Self::EnglishInDoubt,
            Rules::ByLanguage { in_doubt: Language::Other } => Self::OtherInDoubt,
        }
    }
}

impl v2::Examples {
    fn into_live(self, link: Link) -> Option<Examples> {
        let tallies = self.tallies.iter().map(|of_example| {
            let tallies = of_example.iter();
            tallies
                .map(|(classes, chats)| Some(Tally { classes: set_of(classes)?, chats: *chats }))
                .collect()
        });
        if self.vectors.0.height() != self.tallies.len() {
            return None;
        }
        Some(Examples {
            link,
            vectors: Points::new(&self.vectors.0),
            tallies: tallies.collect::<Option<_>>()?,
            texts: self.texts,
            totals: self.totals,
            chats: self.chats,
        })
    }
}

fn set_of(classes: &[u8]) -> Option<CodeSet> {
    let can_combine = classes.iter().all(|&class| usize::from(class) < MAX_COMBINABLE_CODES);
    (can_combine || classes.len() == 1).then(|| classes.iter().copied().collect())
}

impl From<Examples> for v2::Examples {
    fn from(live: Examples) -> Self {
        let tallies = live.tallies.iter().map(|of_example| {
            of_example.iter().map(|tally| (tally.classes.iter().collect(), tally.chats)).collect()
        });
        Self {
            tallies: tallies.collect(),
            vectors: v1::Matrix(live.vectors.to_rows()),
            texts: live.texts,
            totals: live.totals,
            chats: live.chats,
        }
    }
}

impl From<v2::Memory> for Memory {
    fn from(stored: v2::Memory) -> Self {
        match stored {
            v2::Memory::Fingerprints(sorted) => Self::Fingerprints(Fingerprints(sorted)),
            v2::Memory::Conversations(all) => {
                let said = |&packed: &u32| Said { key: packed / 2, is_coded: packed % 2 == 1 };
                let all = all.iter().map(|chats| chats.iter().map(said).collect());
                Self::Conversations(Conversations(all.collect()))
            }
        }
    }
}

impl From<Memory> for v2::Memory {
    fn from(live: Memory) -> Self {
        match live {
            Memory::Fingerprints(Fingerprints(sorted)) => Self::Fingerprints(sorted),
            Memory::Conversations(Conversations(all)) => {
                let packed = |said: &Said| 2 * said.key + u32::from(said.is_coded);
                Self::Conversations(all.iter().map(|it| it.iter().map(packed).collect()).collect())
            }
        }
    }
}
