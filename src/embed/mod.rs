//! Chats as vectors: fastText vectors learnt from the chats or pretrained, and sentence encoders.

mod bert;
mod encoder;
mod hub;
mod matrix;
mod model;
mod pieces;
mod pretrained;
mod skipgram;
mod transformer;
mod word_vectors;

pub use bert::Bert;
pub use encoder::Encoder;
pub use matrix::Matrix;
pub(crate) use matrix::{add_scaled, dot, scale_to_unit, softmax, spans, tanh};
pub use model::{Download, ModelFiles, ModelKind, ModelRef};
pub use pretrained::read_vectors;
pub use skipgram::{SkipGram, learn_vectors};
pub(crate) use transformer::{Trace, Transformer};
pub use word_vectors::WordVectors;
