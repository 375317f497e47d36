//! Converts the stored parts of a coder to the live ones, and back.

use super::v1;
use crate::coder::about::Method;
use crate::coder::blend::Blend;
use crate::coder::convolution::Convolution;
use crate::coder::features::NGrams;
use crate::coder::linear::Linear;
use crate::coder::model::Stack;
use crate::coder::opinion::SecondOpinion;
use crate::coder::reader::Reader;
use crate::coder::recurrent::Recurrent;
use crate::coder::voters::LearntVoters;
use crate::embed::WordVectors;
use crate::nn::gru::{Direction, Gru};
use crate::nn::transformer::{Affine, Gelu, Layer, Transformer};
use crate::text::Additions;

impl From<v1::Method> for Method {
    fn from(stored: v1::Method) -> Self {
        match stored {
            v1::Method::Knn => Self::Knn,
            v1::Method::Stacked => Self::Stacked,
        }
    }
}

impl From<Method> for v1::Method {
    fn from(live: Method) -> Self {
        match live {
            Method::Knn => Self::Knn,
            Method::Stacked => Self::Stacked,
        }
    }
}

impl From<v1::Lexicon> for Additions {
    fn from(stored: v1::Lexicon) -> Self {
        Self {
            slang: stored.slang.into_iter().collect(),
            terms: stored.terms.into_iter().collect(),
            words: stored.words.into_iter().collect(),
        }
    }
}

impl From<Additions> for v1::Lexicon {
    fn from(live: Additions) -> Self {
        Self {
            slang: live.slang.into_iter().collect(),
            terms: live.terms.into_iter().collect(),
            words: live.words.into_iter().collect(),
        }
    }
}

impl From<v1::WordVectors> for WordVectors {
    fn from(stored: v1::WordVectors) -> Self {
        Self { keys: stored.keys.into_iter().collect(), vectors: stored.vectors.0 }
    }
}

impl From<WordVectors> for v1::WordVectors {
    fn from(live: WordVectors) -> Self {
        Self { keys: live.keys.into_iter().collect(), vectors: v1::Matrix(live.vectors) }
    }
}

impl From<v1::NGrams> for NGrams {
    fn from(stored: v1::NGrams) -> Self {
        Self { idf: stored.idf.into_iter().collect(), tokens: stored.tokens }
    }
}

impl From<NGrams> for v1::NGrams {
    fn from(live: NGrams) -> Self {
        Self { idf: live.idf.into_iter().collect(), tokens: live.tokens }
    }
}

impl From<v1::LearntVoters> for LearntVoters {
    fn from(stored: v1::LearntVoters) -> Self {
        Self {
            linear: Linear { sparse: stored.linear_sparse.0, dense: stored.linear_dense.0 },
            convolution: Convolution {
                corrections: stored.corrections.0,
                filters: stored.filters.0,
                output: stored.convolution_output.0,
            },
        }
    }
}

impl From<LearntVoters> for v1::LearntVoters {
    fn from(live: LearntVoters) -> Self {
        Self {
            linear_sparse: v1::Matrix(live.linear.sparse),
            linear_dense: v1::Matrix(live.linear.dense),
            corrections: v1::Matrix(live.convolution.corrections),
            filters: v1::Matrix(live.convolution.filters),
            convolution_output: v1::Matrix(live.convolution.output),
        }
    }
}

impl v1::Stack {
    /// `gelu` is that of any fine-tuned layers.
    pub fn into_live(self, gelu: Gelu) -> Stack {
        let blend = Blend {
            centre: self.centre.0,
            first: self.first.0,
            second: self.second.0,
            voter_weights: self.voter_weights.0,
        };
        let second_opinion = self.second_opinion.map(|opinion| SecondOpinion {
            network: Recurrent {
                reader: opinion.reader.into_live(gelu),
                turns: opinion.turns.into(),
                output: opinion.output.0,
            },
            weights: opinion.weights,
        });
        Stack { blend, second_opinion }
    }
}

impl From<Stack> for v1::Stack {
    fn from(live: Stack) -> Self {
        Self {
            centre: v1::Matrix(live.blend.centre),
            first: v1::Matrix(live.blend.first),
            second: v1::Matrix(live.blend.second),
            voter_weights: v1::Matrix(live.blend.voter_weights),
            second_opinion: live.second_opinion.map(|opinion| v1::SecondOpinion {
                reader: opinion.network.reader.into(),
                turns: opinion.network.turns.into(),
                output: v1::Matrix(opinion.network.output),
                weights: opinion.weights,
            }),
        }
    }
}

impl v1::Reader {
    fn into_live(self, gelu: Gelu) -> Reader {
        match self {
            Self::Learnt { corrections, gru } => {
                Reader::Learnt { corrections: corrections.0, gru: gru.into() }
            }
            Self::FineTuned { layers, heads, epsilon } => {
                let layers = layers.into_iter().map(Layer::from).collect();
                Reader::FineTuned(Transformer { layers, heads, epsilon, gelu, offsets: None })
            }
        }
    }
}

impl From<Reader> for v1::Reader {
    fn from(live: Reader) -> Self {
        match live {
            Reader::Learnt { corrections, gru } => {
                Self::Learnt { corrections: v1::Matrix(corrections), gru: gru.into() }
            }
            Reader::FineTuned(Transformer { layers, heads, epsilon, .. }) => {
                let layers = layers.into_iter().map(v1::Layer::from).collect();
                Self::FineTuned { layers, heads, epsilon }
            }
        }
    }
}

impl From<v1::Gru> for Gru {
    fn from(stored: v1::Gru) -> Self {
        let directions =
            stored.0.map(|[input, recurrent]| Direction { input: input.0, recurrent: recurrent.0 });
        Self { directions }
    }
}

impl From<Gru> for v1::Gru {
    fn from(live: Gru) -> Self {
        Self(live.directions.map(|side| [side.input, side.recurrent].map(v1::Matrix)))
    }
}

impl From<v1::Layer> for Layer {
    fn from(stored: v1::Layer) -> Self {
        let parts = stored.0.map(|[weights, bias]| Affine { weights: weights.0, bias: bias.0 });
        let [query, key, value, attention_output, attention_norm, feed_forward @ ..] = parts;
        let [intermediate, output, output_norm] = feed_forward;
        Self {
            query,
            key,
            value,
            attention_output,
            attention_norm,
            intermediate,
            output,
            output_norm,
        }
    }
}

impl From<Layer> for v1::Layer {
    fn from(live: Layer) -> Self {
        let parts = [
            live.query,
            live.key,
            live.value,
            live.attention_output,
            live.attention_norm,
            live.intermediate,
            live.output,
            live.output_norm,
        ];
        Self(parts.map(|part| [part.weights, part.bias].map(v1::Matrix)))
    }
}
