//! Chats as vectors: fastText vectors learnt from the chats or pretrained, and sentence encoders.

mod encoder;
mod hub;
mod matrix;
mod model;
mod pretrained;
mod skipgram;
mod word_vectors;

pub use encoder::Encoder;
pub use matrix::Matrix;
pub(crate) use matrix::{add_scaled, dot, scale_to_unit};
pub use model::{Download, ModelFiles, ModelKind, ModelRef};
pub use pretrained::read_vectors;
pub use skipgram::{SkipGram, learn_vectors};
pub use word_vectors::WordVectors;
