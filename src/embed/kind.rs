//! The kinds of pretrained model.

/// How a coder uses its sentence encoder.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum EncoderKind {
    /// It runs an ONNX network, and pools the states that it ends with.
    #[default]
    Onnx,
    /// It runs the layers of a BERT or MPNet model, and pools the states of all but the lowest.
    Layers,
    /// It holds the layers of a BERT model, trained further on the coded chats.
    FineTuned,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ModelKind {
    /// fastText word vectors: one file.
    Vectors,
    Encoder(EncoderKind),
}

pub(super) const WEIGHTS_FILE: &str = "model.safetensors";
pub(super) const CONFIG_FILE: &str = "config.json";

impl ModelKind {
    pub(super) const ONNX: Self = Self::Encoder(EncoderKind::Onnx);

    pub(super) fn option(self) -> &'static str {
        if self == Self::Vectors { "--vectors" } else { "--encoder" }
    }

    /// What to do about a model that lacks one of its files. Most often it is of another kind.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Vectors => {
                "--vectors takes a fastText model, such as facebook/fasttext-en-vectors."
            }
            Self::Encoder(EncoderKind::Onnx | EncoderKind::Layers) => {
                "--encoder takes a BERT or MPNet model, such as \
                 sentence-transformers/all-mpnet-base-v2, or an ONNX model."
            }
            Self::Encoder(EncoderKind::FineTuned) => {
                "--fine-tune takes a BERT model, such as sentence-transformers/all-MiniLM-L6-v2."
            }
        }
    }

    /// For each file needed, the places where a repository or folder may have it.
    pub(super) fn files(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Vectors => &[&["model.bin"]],
            Self::ONNX => &[&["onnx/model.onnx", "model.onnx"], &["tokenizer.json"]],
            Self::Encoder(_) => &[&[WEIGHTS_FILE], &[CONFIG_FILE], &["tokenizer.json"]],
        }
    }
}
