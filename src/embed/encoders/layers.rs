//! Encodes chats by the states of a model's middle and upper layers.
//!
//! The last layer of a sentence encoder is trained to keep a text's topic, and little of what the
//! text does: asking, agreeing, proposing. The layers below still have that.

use rayon::prelude::*;

use super::architecture::Architecture;
use super::bert_file::read;
use super::tokenizer::Loading;
use crate::embed::bert::Bert;
use crate::embed::files::ModelFiles;
use crate::job::Task;
use crate::nn::pooling::mean_pool;
use crate::nn::{Matrix, add_scaled, scale_to_unit};

const TEXTS_PER_BATCH: usize = 32;

pub fn encode(files: &ModelFiles, texts: &[&str], task: &Task) -> Loading<Matrix> {
    let bert = read(files, Architecture::read(&files.paths[1])?, texts)?;
    let width = bert.transformer.width();
    let mut vectors = Matrix::zeros(texts.len(), width);
    let batches = vectors.values_mut().par_chunks_mut(TEXTS_PER_BATCH * width).enumerate();
    batches.for_each(|(batch, vectors)| {
        encode_batch(&bert, batch * TEXTS_PER_BATCH, vectors);
        task.advance(vectors.len() / width);
    });
    Ok(vectors)
}

/// Fills `vectors` for the texts from the `first` on: each is the mean direction of the text's mean
/// states, in the layers from a third of the way up.
fn encode_batch(bert: &Bert, first: usize, vectors: &mut [f32]) {
    let transformer = &bert.transformer;
    let width = transformer.width();
    let texts = (first..first + vectors.len() / width).map(|text| bert.embeddings(text));
    let texts: Vec<Matrix> = texts.collect();
    let lengths: Vec<usize> = texts.iter().map(Matrix::height).collect();
    let mut states = Matrix::from_rows(width, texts.iter().flat_map(Matrix::rows));
    for (depth, layer) in (1..).zip(&transformer.layers) {
        states = transformer.apply(layer, states, &lengths).0;
        if 3 * depth >= transformer.layers.len() {
            let mut means = mean_pool(&states, &lengths);
            for (vector, mean) in vectors.chunks_mut(width).zip(means.rows_mut()) {
                scale_to_unit(mean);
                add_scaled(vector, 1.0, mean);
            }
        }
    }
    vectors.chunks_mut(width).for_each(|vector| _ = scale_to_unit(vector));
}

#[cfg(test)]
mod tests {
    use crate::embed::{EncoderKind, ModelFiles, encode_sentences};

    /// `expected.json` comes from the transformers library, by `fixtures/coder/make_layers.py`.
    #[test]
    fn vectors_match_the_transformers_library() {
        for model in ["mpnet", "bert-with-head"] {
            let folder = format!("{}/fixtures/coder/{model}", env!("CARGO_MANIFEST_DIR"));
            let (files, kind) = ModelFiles::find_encoder(&folder, false, &()).unwrap();
            assert_eq!(kind, EncoderKind::Layers);
            let json = std::fs::read(format!("{folder}/expected.json")).unwrap();
            let expected: Vec<(String, Vec<f32>)> = serde_json::from_slice(&json).unwrap();
            // Enough for several batches.
            let expected: Vec<_> = expected.iter().cycle().take(70).collect();
            let texts: Vec<&str> = expected.iter().map(|(text, _)| text.as_str()).collect();
            let encoded = encode_sentences(&files, kind, &texts, &()).unwrap();
            assert_eq!(encoded.shape(), (70, expected[0].1.len()));
            for (ours, (text, theirs)) in encoded.rows().zip(expected) {
                assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-5), "{text}");
            }
        }
    }
}
