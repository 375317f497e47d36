//! BERT's layers (Devlin and others 2019). Texts lie end to end, so nothing is spent on padding.

mod affine;
mod attention;
mod gelu;

pub use affine::Affine;
pub use gelu::Gelu;

use super::matrix::Matrix;
use crate::job::checkpoint;
use affine::Standardised;
use attention::{Attention, Projections};

#[derive(Debug, Clone)]
pub struct Transformer {
    pub layers: Vec<Layer>,
    pub heads: usize,
    /// What a layer normalisation adds to the variance.
    pub epsilon: f32,
    pub gelu: Gelu,
    /// What each head, in its column, adds to its score for a token so many places on. The middle
    /// row is for the token itself, and the outer ones serve all beyond them.
    pub offsets: Option<Matrix>,
}

#[derive(Debug, Clone)]
pub struct Layer {
    pub query: Affine,
    pub key: Affine,
    pub value: Affine,
    pub attention_output: Affine,
    pub attention_norm: Affine,
    pub intermediate: Affine,
    pub output: Affine,
    pub output_norm: Affine,
}

/// What the backward pass needs of one layer's forward pass.
pub struct Trace {
    inputs: Matrix,
    attention: Attention,
    attention_norm: Standardised,
    /// What the attention block gives to the feed-forward block.
    attended: Matrix,
    activations: Matrix,
    activation_slopes: Matrix,
    output_norm: Standardised,
}

impl Transformer {
    /// The length of a token's state.
    pub fn width(&self) -> usize {
        self.layers.first().map_or(0, |layer| layer.query.weights.height())
    }

    /// Whether its weights fit together.
    pub fn is_sound(&self) -> bool {
        let width = self.width();
        width > 0
            && width.is_multiple_of(self.heads)
            && self.epsilon > 0.0
            && self.offsets.as_ref().is_none_or(|offsets| offsets.width() == self.heads)
            && self.layers.iter().all(|layer| layer.is_sound(width))
    }

    /// Its weights, in the order of [`Transformer::backward`]'s gradients.
    pub fn weights(&mut self) -> impl Iterator<Item = &mut Matrix> {
        let parts = self.layers.iter_mut().rev().flat_map(|layer| {
            [
                &mut layer.output_norm,
                &mut layer.output,
                &mut layer.intermediate,
                &mut layer.attention_norm,
                &mut layer.attention_output,
                &mut layer.query,
                &mut layer.key,
                &mut layer.value,
            ]
        });
        parts.flat_map(|part| [&mut part.weights, &mut part.bias])
    }

    /// The last layer's state at each row of `inputs`, which holds texts of these `lengths`.
    pub fn states(&self, inputs: Matrix, lengths: &[usize]) -> Matrix {
        self.layers.iter().fold(inputs, |inputs, layer| self.apply(layer, inputs, lengths).0)
    }

    /// The same, with what [`Transformer::backward`] needs.
    pub fn forward(&self, mut states: Matrix, lengths: &[usize]) -> (Matrix, Vec<Trace>) {
        let mut traces = Vec::new();
        for layer in &self.layers {
            let (next, trace) = self.apply(layer, states, lengths);
            states = next;
            traces.push(trace);
        }
        (states, traces)
    }

    /// From the `gradient` for the last states, those for the weights.
    pub fn backward(
        &self,
        traces: Vec<Trace>,
        lengths: &[usize],
        mut gradient: Matrix,
    ) -> Vec<Matrix> {
        let mut gradients = Vec::new();
        for (layer, trace) in self.layers.iter().zip(traces).rev() {
            checkpoint();
            layer.feed_forward_backward(&trace, &mut gradient, &mut gradients);
            layer.attention_backward(&trace, lengths, &mut gradient, &mut gradients);
        }
        gradients
    }

    /// The states after one of its layers.
    pub fn apply(&self, layer: &Layer, inputs: Matrix, lengths: &[usize]) -> (Matrix, Trace) {
        checkpoint();
        let ((queries, keys), values) = rayon::join(
            || rayon::join(|| layer.query.apply(&inputs), || layer.key.apply(&inputs)),
            || layer.value.apply(&inputs),
        );
        let projections = Projections { queries, keys, values };
        let attention = Attention::new(projections, lengths, self.heads, self.offsets.as_ref());
        let mut sums = layer.attention_output.apply(&attention.mixtures);
        sums.add(1.0, &inputs);
        let (attended, attention_norm) = layer.attention_norm.normalise(sums, self.epsilon);

        let mut activations = layer.intermediate.apply(&attended);
        let activation_slopes = self.gelu.apply(&mut activations);
        let mut sums = layer.output.apply(&activations);
        sums.add(1.0, &attended);
        let (states, output_norm) = layer.output_norm.normalise(sums, self.epsilon);
        let trace = Trace {
            inputs,
            attention,
            attention_norm,
            attended,
            activations,
            activation_slopes,
            output_norm,
        };
        (states, trace)
    }
}

// Each block adds to its own input, so `gradient` gathers what comes back through the block.
impl Layer {
    fn is_sound(&self, width: usize) -> bool {
        let squares = [&self.query, &self.key, &self.value, &self.attention_output];
        let inner = self.intermediate.weights.width();
        squares.iter().all(|dense| dense.is_sound(width, width))
            && [&self.attention_norm, &self.output_norm].iter().all(|norm| norm.is_sound(1, width))
            && inner > 0
            && self.intermediate.is_sound(width, inner)
            && self.output.is_sound(inner, width)
    }

    fn feed_forward_backward(
        &self,
        trace: &Trace,
        gradient: &mut Matrix,
        gradients: &mut Vec<Matrix>,
    ) {
        gradients.extend(self.output_norm.normalise_backward(&trace.output_norm, gradient));
        let mut inner = Matrix::zeros_like(&trace.activations);
        gradients.extend(self.output.backward(&trace.activations, gradient, &mut inner));
        inner.multiply(&trace.activation_slopes);
        gradients.extend(self.intermediate.backward(&trace.attended, &inner, gradient));
    }

    fn attention_backward(
        &self,
        trace: &Trace,
        lengths: &[usize],
        gradient: &mut Matrix,
        gradients: &mut Vec<Matrix>,
    ) {
        gradients.extend(self.attention_norm.normalise_backward(&trace.attention_norm, gradient));
        let mixtures = &trace.attention.mixtures;
        let mut inner = Matrix::zeros_like(gradient);
        gradients.extend(self.attention_output.backward(mixtures, gradient, &mut inner));
        let Projections { queries, keys, values } = trace.attention.backward(&inner, lengths);
        for (dense, outputs) in [(&self.query, queries), (&self.key, keys), (&self.value, values)] {
            gradients.extend(dense.backward(&trace.inputs, &outputs, gradient));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::nn::check::{assert_gradients, generator, random, weighted_sum};

    impl Transformer {
        /// Two layers of two heads.
        pub fn random(width: usize, gelu: Gelu, rng: &mut ChaCha8Rng) -> Self {
            let mut affine = |height, width| Affine {
                weights: random(height, width, rng),
                bias: random(1, width, rng),
            };
            let layers = [(); 2].map(|()| Layer {
                query: affine(width, width),
                key: affine(width, width),
                value: affine(width, width),
                attention_output: affine(width, width),
                attention_norm: affine(1, width),
                intermediate: affine(width, 12),
                output: affine(12, width),
                output_norm: affine(1, width),
            });
            Self { layers: layers.into(), heads: 2, epsilon: 1e-6, gelu, offsets: None }
        }
    }

    #[test]
    fn gradients_are_the_slopes_of_the_loss() {
        let rng = &mut generator();
        let lengths = [2, 3];
        let inputs = random(5, 8, rng);
        let weights = random(5, 8, rng);
        for gelu in [Gelu::Exact, Gelu::Tanh] {
            let model = Transformer::random(8, gelu, rng);
            let (_, traces) = model.forward(inputs.clone(), &lengths);
            assert_gradients(
                &model,
                |model| model.weights().collect(),
                |model| weighted_sum(&model.states(inputs.clone(), &lengths), &weights),
                &model.backward(traces, &lengths, weights.clone()),
            );
        }
    }
}
