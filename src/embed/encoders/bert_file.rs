//! Reads a BERT or MPNet model from its safetensors file.

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use super::architecture::{Architecture, Family};
use super::tokenizer::{Loading, MAX_TOKENS, tokenize};
use crate::embed::bert::Bert;
use crate::embed::files::ModelFiles;
use crate::error::{Place, Result};
use crate::nn::transformer::{Affine, Layer, Transformer};
use crate::nn::{Matrix, add_scaled};

const MISFIT: &str = "its files do not fit together";

/// Loads the files of a model to fine-tune, for `texts`.
pub fn read_bert(files: &ModelFiles, texts: &[&str]) -> Result<Bert> {
    let bert = Architecture::read(&files.paths[1]).and_then(|it| match it.family {
        Family::Bert => read(files, it, texts),
        Family::MpNet => Err("it is mpnet".into()),
    });
    bert.map_err(|cause| {
        Place::file(&files.reference.source).error(
            format!("this encoder cannot be fine-tuned: {cause}"),
            "Use a plain BERT model, such as sentence-transformers/all-MiniLM-L6-v2.",
        )
    })
}

pub fn read(files: &ModelFiles, architecture: Architecture, texts: &[&str]) -> Loading<Bert> {
    let [weights, _, tokenizer] = &files.paths[..] else { Err(MISFIT)? };
    let Architecture { family, gelu, layers, heads, epsilon } = architecture;
    let bytes = std::fs::read(weights)?;
    let file = Weights { tensors: SafeTensors::deserialize(&bytes)?, family };
    let layers = (0..layers).map(|at| file.layer(at)).collect::<Loading<_>>()?;
    let transformer = Transformer { layers, heads, epsilon, gelu, offsets: file.offsets()? };
    let tokens = file.matrix("embeddings.word_embeddings.weight")?;
    let positions = file.positions()?;
    let norm = file.affine("embeddings.LayerNorm")?;
    let texts = tokenize(tokenizer, texts)?;
    let fits = transformer.is_sound()
        && [&tokens, &positions].iter().all(|it| it.width() == transformer.width())
        && norm.is_sound(1, transformer.width())
        && positions.height() >= MAX_TOKENS
        && texts.iter().all(|text| !text.is_empty())
        && texts.iter().flatten().all(|&token| (token as usize) < tokens.height());
    if !fits {
        Err(MISFIT)?;
    }
    Ok(Bert { transformer, tokens, positions, norm, texts })
}

struct Weights<'a> {
    tensors: SafeTensors<'a>,
    family: Family,
}

impl Weights<'_> {
    /// A tensor of one dimension is one row.
    fn matrix(&self, name: &str) -> Loading<Matrix> {
        // A model that was saved with a task's head has a prefix, and older ones have Greek names.
        let greek = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let mut names = self.tensors.names().into_iter();
        let stored = names.find(|it| it.ends_with(name) || it.ends_with(&greek));
        let tensor = self.tensors.tensor(stored.unwrap_or(name))?;
        let halves = tensor.data().as_chunks().0.iter();
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => {
                tensor.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
            }
            Dtype::F16 => halves.map(|&it| f16::from_le_bytes(it).into()).collect(),
            Dtype::BF16 => halves.map(|&it| bf16::from_le_bytes(it).into()).collect(),
            _ => Vec::new(),
        };
        let is_usable = !values.is_empty() && values.iter().all(|value| value.is_finite());
        match tensor.shape() {
            &[width] | &[_, width] if is_usable => {
                Ok(Matrix::from_rows(width, values.chunks(width)))
            }
            _ => Err(format!("{name} is not a table of finite numbers of 16 or 32 bits").into()),
        }
    }

    fn affine(&self, name: &str) -> Loading<Affine> {
        Ok(Affine {
            weights: self.matrix(&format!("{name}.weight"))?,
            bias: self.matrix(&format!("{name}.bias"))?,
        })
    }

    /// The file has a row per output, and an [`Affine`] a column.
    fn dense(&self, name: &str) -> Loading<Affine> {
        self.affine(name).map(|dense| Affine { weights: dense.weights.transposed(), ..dense })
    }

    fn layer(&self, at: usize) -> Loading<Layer> {
        let name = |part: &str| format!("encoder.layer.{at}.{part}");
        let [query, key, value, output, norm] = match self.family {
            Family::Bert => {
                ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
            }
            Family::MpNet => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
        }
        .map(|part| name(&format!("attention.{part}")));
        Ok(Layer {
            query: self.dense(&query)?,
            key: self.dense(&key)?,
            value: self.dense(&value)?,
            attention_output: self.dense(&output)?,
            attention_norm: self.affine(&norm)?,
            intermediate: self.dense(&name("intermediate.dense"))?,
            output: self.dense(&name("output.dense"))?,
            output_norm: self.affine(&name("output.LayerNorm"))?,
        })
    }

    /// What is added to a token's embedding at each place in a text.
    fn positions(&self) -> Loading<Matrix> {
        let mut positions = self.matrix("embeddings.position_embeddings.weight")?;
        if self.family == Family::MpNet {
            // It counts on from 1, the place that it keeps for padding.
            return Ok(Matrix::from_rows(positions.width(), positions.rows().skip(2)));
        }
        // Every token is of the first sentence of a pair.
        let segments = self.matrix("embeddings.token_type_embeddings.weight")?;
        if segments.width() != positions.width() {
            Err(MISFIT)?;
        }
        positions.rows_mut().for_each(|row| add_scaled(row, 1.0, segments.row(0)));
        Ok(positions)
    }

    /// MPNet has 16 biases for each direction: one for each distance under 8, and then one each
    /// time that its square doubles.
    fn offsets(&self) -> Loading<Option<Matrix>> {
        const BUCKETS: usize = 16;
        if self.family == Family::Bert {
            return Ok(None);
        }
        let buckets = self.matrix("encoder.relative_attention_bias.weight")?;
        if buckets.height() != 2 * BUCKETS {
            Err(MISFIT)?;
        }
        let rows = (0..=2 * MAX_TOKENS).map(|place| {
            let distance = place.abs_diff(MAX_TOKENS);
            let bucket = if distance < 8 { distance } else { 2 + distance.pow(2).ilog2() as usize };
            buckets.row(bucket.min(BUCKETS - 1) + BUCKETS * usize::from(place > MAX_TOKENS))
        });
        Ok(Some(Matrix::from_rows(buckets.width(), rows)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `expected.json` comes from the transformers library, by `fixtures/coder/make_bert.py`.
    #[test]
    fn states_match_the_transformers_library() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/coder/bert");
        let files = ModelFiles::find_encoder(folder, true, &()).unwrap().0;
        let json = std::fs::read(format!("{folder}/expected.json")).unwrap();
        let expected: Vec<(String, Vec<f32>)> = serde_json::from_slice(&json).unwrap();
        for (text, expected) in &expected {
            let bert = read_bert(&files, &[text]).unwrap();
            let states = bert.transformer.states(bert.embeddings(0), &[bert.texts[0].len()]);
            assert_eq!(states.values().len(), expected.len(), "{text}");
            for (ours, theirs) in states.values().iter().zip(expected) {
                assert!((ours - theirs).abs() < 5e-5, "{text}");
            }
        }
    }
}
