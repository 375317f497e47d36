//! Coder format 2. **Frozen**: postcard stores no names, so the order and type of every field here
//! is the format.

use serde::{Deserialize, Serialize};

use super::v1::{LearntVoters, Lexicon, Matrix, Method, NGrams, Stack, WordVectors};

#[derive(Serialize, Deserialize)]
pub struct File {
    pub about: About,
    /// As TOML. It says whether a chat may have several codes.
    pub codebook: String,
    pub lexicon: Lexicon,
    pub rules: Rules,
    /// Empty, but for its width, if the vectors are pretrained.
    pub vectors: WordVectors,
    pub ngrams: Option<NGrams>,
    pub examples: Examples,
    pub learnt: Option<LearntVoters>,
    pub stack: Option<Stack>,
    /// Whether any fine-tuned layers use the exact form of GELU.
    pub has_exact_gelu: bool,
    pub thresholds: Vec<f32>,
    pub memory: Memory,
}

#[derive(Serialize, Deserialize)]
pub struct About {
    pub method: Method,
    pub k: usize,
    pub chats: usize,
    pub teams: usize,
    pub description: String,
    pub vectors: Option<ModelRef>,
    pub encoder: Option<ModelRef>,
    pub encoder_kind: EncoderKind,
    pub self_trained: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ModelRef {
    pub source: String,
    pub revision: Option<String>,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
pub enum EncoderKind {
    Onnx,
    FineTuned,
    Layers,
}

/// How chats are normalised.
#[derive(Serialize, Deserialize)]
pub enum Rules {
    OfFormat1,
    EnglishInDoubt,
    OtherInDoubt,
}

#[derive(Serialize, Deserialize)]
pub struct Examples {
    pub vectors: Matrix,
    /// For each example, each set of classes and how many chats had it.
    pub tallies: Vec<Vec<(Vec<u8>, u32)>>,
    pub texts: Vec<String>,
    pub totals: Vec<u32>,
    pub chats: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Memory {
    /// For each chat of each conversation, twice its key, plus 1 if it was coded.
    Conversations(Vec<Vec<u32>>),
    /// As in format 1.
    Fingerprints(Vec<u64>),
}
