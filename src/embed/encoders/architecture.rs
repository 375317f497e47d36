//! The architectures whose layers can be run, as a model's `config.json` describes them.

use std::path::Path;

use serde::Deserialize;

use super::tokenizer::Loading;
use crate::nn::transformer::Gelu;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Bert,
    /// BERT with a bias on attention for each distance between tokens (Song and others 2020).
    MpNet,
}

pub struct Architecture {
    pub family: Family,
    pub gelu: Gelu,
    pub layers: usize,
    pub heads: usize,
    pub epsilon: f32,
}

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: Option<String>,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

impl Architecture {
    pub fn read(path: &Path) -> Loading<Self> {
        let config: Config = serde_json::from_slice(&std::fs::read(path)?)?;
        let Config { model_type, hidden_act, .. } = &config;
        let positions = config.position_embedding_type.as_deref().unwrap_or("absolute");
        let unknown = || format!("it is {model_type} with {hidden_act} and {positions} positions");
        Ok(Self {
            family: match [model_type, positions] {
                ["bert", "absolute"] => Family::Bert,
                ["mpnet", "absolute"] => Family::MpNet,
                _ => Err(unknown())?,
            },
            gelu: match hidden_act.as_str() {
                "gelu" => Gelu::Exact,
                "gelu_new" | "gelu_pytorch_tanh" | "gelu_fast" => Gelu::Tanh,
                _ => Err(unknown())?,
            },
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            epsilon: config.layer_norm_eps,
        })
    }
}

/// Whether the `config.json` at `path` describes one of them.
pub fn has_known_layers(path: &Path) -> bool {
    Architecture::read(path).is_ok()
}
