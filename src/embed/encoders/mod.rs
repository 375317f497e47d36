//! Pretrained sentence encoders: the feature `encoders`.

mod architecture;
mod bert_file;
mod layers;
mod onnx;
mod tokenizer;

pub use architecture::has_known_layers;
pub use bert_file::read_bert;
pub use onnx::external_weights;

use super::files::ModelFiles;
use super::kind::{EncoderKind, ModelKind};
use crate::error::{Place, Result};
use crate::job::{Monitor, Task};
use crate::nn::Matrix;

/// A row of unit length for each text.
pub fn encode_sentences(
    files: &ModelFiles,
    kind: EncoderKind,
    texts: &[&str],
    monitor: &dyn Monitor,
) -> Result<Matrix> {
    let encode = if kind == EncoderKind::Onnx { onnx::encode } else { layers::encode };
    encode(files, texts, &Task::begin(monitor, "Encoding chats", texts.len())).map_err(|cause| {
        let problem = format!("this encoder cannot be run: {cause}");
        Place::file(&files.reference.source).error(problem, ModelKind::Encoder(kind).advice())
    })
}
