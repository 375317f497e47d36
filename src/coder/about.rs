//! What a coder is and how it was made.

use serde::{Deserialize, Serialize};

use crate::embed::{EncoderKind, ModelRef};

/// How chats are classified.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The annotation paper's: averaged word vectors and nearest neighbours.
    Knn,
    /// That vote with n-grams, punctuation and the neighbouring turns, calibrated.
    Stacked,
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Knn { "knn" } else { "stacked" })
    }
}

/// What a coder is and how it was made.
#[derive(Debug, Clone, PartialEq)]
pub struct About {
    /// Its method.
    pub method: Method,
    /// The number of neighbours that vote.
    pub k: usize,
    /// The number of coded chats that it learnt from.
    pub chats: usize,
    /// The number of teams that they came from.
    pub teams: usize,
    /// Its maker's own words about it.
    pub description: String,
    /// The pretrained vectors that it needs. Without any, it holds vectors learnt from the chats.
    pub vectors: Option<ModelRef>,
    /// The sentence encoder that it needs.
    pub encoder: Option<ModelRef>,
    /// How it uses that encoder.
    pub encoder_kind: EncoderKind,
    /// Whether a recurrent network gives a second opinion.
    pub recurrent: bool,
    /// Whether it also learnt from uncoded chats, with codes that it guessed for them.
    pub self_trained: bool,
    /// Whether it learnt from another coder's labels too, and so needs them to code.
    pub stacked_on_labels: bool,
}
