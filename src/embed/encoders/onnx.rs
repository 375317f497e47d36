//! Runs a BERT-style sentence encoder from its ONNX file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value};
use rten_onnx::onnx::ModelProto;

use super::tokenizer::{Loading, tokenize};
use crate::embed::files::ModelFiles;
use crate::job::Task;
use crate::nn::{Matrix, scale_to_unit};

const TOKENS_PER_BATCH: usize = 512;

/// The names of the files in which the network at `path` keeps weights, in order. A network that
/// cannot be read has none, and is refused when it is run.
pub fn external_weights(path: &Path) -> Vec<String> {
    let model = std::fs::File::open(path).ok().and_then(|file| ModelProto::parse_file(file).ok());
    let tensors =
        model.and_then(|model| model.graph).into_iter().flat_map(|graph| graph.initializer);
    let entries = tensors.flat_map(|tensor| tensor.external_data);
    let locations = entries.filter(|entry| entry.key.as_deref() == Some("location"));
    locations.filter_map(|entry| entry.value).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The library optimises a network on its global pool, whose threads a forked process lacks.
fn load(network: &Path) -> Loading<Model> {
    static OWNER_OF_POOL: OnceLock<u32> = OnceLock::new();
    let has_pool = *OWNER_OF_POOL.get_or_init(std::process::id) == std::process::id();
    Ok(ModelOptions::with_all_ops().enable_optimization(has_pool).load_file(network)?)
}

pub fn encode(files: &ModelFiles, texts: &[&str], task: &Task) -> Loading<Matrix> {
    let [network, tokenizer, ..] = &files.paths[..] else { Err("it is not an encoder")? };
    let model = load(network)?;
    let tokens = tokenize(tokenizer, texts)?;
    // A pool of its own, since the library's global one would not survive a fork.
    let pool = Arc::new(ThreadPool::with_num_threads(rayon::current_num_threads()));
    // Batches of equal length need no padding.
    let mut order: Vec<usize> = (0..texts.len()).filter(|&at| !tokens[at].is_empty()).collect();
    order.sort_by_key(|&at| tokens[at].len());
    let mut vectors = Matrix::default();
    for same_length in order.chunk_by(|&a, &b| tokens[a].len() == tokens[b].len()) {
        let length = tokens[same_length[0]].len();
        for batch in same_length.chunks(TOKENS_PER_BATCH.div_ceil(length)) {
            let ids = batch.iter().flat_map(|&at| &tokens[at]).map(|&id| id as i32).collect();
            let States { width, values } = run(&model, ids, length, &pool)?;
            if vectors.height() == 0 {
                vectors = Matrix::zeros(texts.len(), width * files.pooling.len());
            }
            for (&at, states) in batch.iter().zip(values.chunks(length * width)) {
                for (part, pooling) in vectors.row_mut(at).chunks_mut(width).zip(&files.pooling) {
                    part.copy_from_slice(&pooling.apply(states, width));
                    scale_to_unit(part);
                }
                scale_to_unit(vectors.row_mut(at));
            }
            task.advance(batch.len());
        }
    }
    Ok(vectors)
}

/// The final state of every token of a batch.
struct States {
    width: usize,
    values: Vec<f32>,
}

fn run(model: &Model, ids: Vec<i32>, length: usize, pool: &Arc<ThreadPool>) -> Loading<States> {
    let size = ids.len();
    let mut inputs = Vec::new();
    for (name, values) in
        [("input_ids", ids), ("attention_mask", vec![1; size]), ("token_type_ids", vec![0; size])]
    {
        if let Some(node) = model.find_node(name) {
            inputs.push((node, Value::from_shape([size / length, length], values)?.into()));
        }
    }
    let output = *model.output_ids().first().ok_or("it has no output")?;
    let mut options = RunOptions::default();
    options.thread_pool = Some(Arc::clone(pool));
    let [states] = model.run_n(inputs, [output], Some(options))?;
    let ([_, _, width], values) = states.into_shape_vec::<f32, 3>()?;
    if width == 0 { Err("its output is empty".into()) } else { Ok(States { width, values }) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::embed::{EncoderKind, ModelKind, encode_sentences};
    use crate::nn::dot;

    /// `expected.json` comes from onnxruntime, by `fixtures/coder/make_expected.py`.
    #[test]
    fn vectors_match_onnxruntime() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/coder/encoder");
        let files = ModelFiles::find(ModelKind::ONNX, folder, &()).unwrap();
        let json = std::fs::read(format!("{folder}/expected.json")).unwrap();
        let expected: Vec<(String, Vec<f32>)> = serde_json::from_slice(&json).unwrap();
        let texts: Vec<&str> = expected.iter().map(|(text, _)| text.as_str()).collect();
        let encoded = encode_sentences(&files, EncoderKind::Onnx, &texts, &()).unwrap();
        for (ours, (text, theirs)) in encoded.rows().zip(&expected) {
            assert!(dot(ours, theirs) / dot(theirs, theirs).sqrt() > 0.999_99, "{text}");
        }
    }
}
