//! Chats as vectors: fastText vectors learnt from the chats or pretrained, and sentence encoders.

mod bert;
#[cfg_attr(not(feature = "encoders"), path = "encoders/absent.rs")]
mod encoders;
mod files;
mod find;
mod hashed;
#[cfg_attr(not(feature = "hub"), path = "hub/absent.rs")]
mod hub;
mod kind;
mod name;
mod pooling;
mod pretrained;
mod skipgram;
mod word_vectors;

pub(crate) use bert::Bert;
pub(crate) use encoders::{encode_sentences, read_bert};
pub(crate) use files::ModelFiles;
pub use files::ModelRef;
pub use kind::EncoderKind;
pub(crate) use kind::ModelKind;
pub use pretrained::read_vectors;
pub(crate) use skipgram::{SkipGram, learn_vectors};
pub use word_vectors::WordVectors;
