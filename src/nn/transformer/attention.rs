//! Multi-head scaled dot-product attention (Vaswani and others 2017).

use std::ops::Range;

use multiversion::multiversion;

use crate::nn::matrix::{Matrix, spans};
use crate::nn::vector::{add_scaled, dot, softmax};

/// A row per token in each, or their gradients.
pub struct Projections {
    pub queries: Matrix,
    pub keys: Matrix,
    pub values: Matrix,
}

pub struct Attention {
    projections: Projections,
    heads: usize,
    /// For each [`Query`] in turn, its weight on each token of its text.
    weights: Vec<f32>,
    /// Each token's mixture of its text's values.
    pub mixtures: Matrix,
}

/// One token as one head sees it.
struct Query {
    row: usize,
    /// The head's columns.
    head: Range<usize>,
    /// The rows of its text.
    text: Range<usize>,
}

impl Query {
    #[inline(always)]
    fn part<'m>(&self, matrix: &'m Matrix, row: usize) -> &'m [f32] {
        &matrix.row(row)[self.head.clone()]
    }

    #[inline(always)]
    fn part_mut<'m>(&self, matrix: &'m mut Matrix, row: usize) -> &'m mut [f32] {
        &mut matrix.row_mut(row)[self.head.clone()]
    }

    #[inline(always)]
    fn bias(&self, offsets: &Matrix, other: usize) -> f32 {
        let place = (offsets.height() / 2 + other).saturating_sub(self.row);
        offsets.row(place.min(offsets.height() - 1))[self.head.start / self.head.len()]
    }

    fn scale(&self) -> f32 {
        (self.head.len() as f32).sqrt().recip()
    }
}

fn each_query(lengths: &[usize], width: usize, heads: usize) -> impl Iterator<Item = Query> {
    let size = width / heads;
    spans(lengths).flat_map(move |text| {
        (0..heads * text.len()).map(move |at| {
            let head = at / text.len();
            let row = text.start + at % text.len();
            Query { row, head: head * size..(head + 1) * size, text: text.clone() }
        })
    })
}

impl Attention {
    /// Attends within texts of these `lengths`, which lie end to end.
    pub fn new(
        projections: Projections,
        lengths: &[usize],
        heads: usize,
        offsets: Option<&Matrix>,
    ) -> Self {
        let mixtures = Matrix::zeros_like(&projections.values);
        let mut attention = Self { projections, heads, weights: Vec::new(), mixtures };
        forward(&mut attention, lengths, offsets);
        attention
    }

    /// From the gradient for the mixtures, those for the projections.
    pub fn backward(&self, mixture_gradient: &Matrix, lengths: &[usize]) -> Projections {
        backward(self, mixture_gradient, lengths)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn forward(attention: &mut Attention, lengths: &[usize], offsets: Option<&Matrix>) {
    let Attention { projections, heads, weights, mixtures } = attention;
    let Projections { queries, keys, values } = projections;
    for query in each_query(lengths, values.width(), *heads) {
        let start = weights.len();
        let scale = query.scale();
        for other in query.text.clone() {
            let score = scale * dot(query.part(queries, query.row), query.part(keys, other));
            weights.push(score + offsets.map_or(0.0, |offsets| query.bias(offsets, other)));
        }
        softmax(&mut weights[start..]);
        for (other, &weight) in query.text.clone().zip(&weights[start..]) {
            add_scaled(query.part_mut(mixtures, query.row), weight, query.part(values, other));
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn backward(attention: &Attention, mixture_gradient: &Matrix, lengths: &[usize]) -> Projections {
    // A smaller weight adds nothing, and its products would be subnormal numbers, which are slow.
    const NEGLIGIBLE: f32 = 1e-9;
    let Projections { queries, keys, values } = &attention.projections;
    let [mut for_queries, mut for_keys, mut for_values] =
        [queries, keys, values].map(Matrix::zeros_like);
    let mut weights = attention.weights.iter();
    for query in each_query(lengths, values.width(), attention.heads) {
        let (row, scale) = (query.row, query.scale());
        let slopes = query.part(mixture_gradient, row);
        let mean = dot(slopes, query.part(&attention.mixtures, row));
        for (other, &weight) in query.text.clone().zip(&mut weights) {
            if weight > NEGLIGIBLE {
                let score = scale * weight * (dot(slopes, query.part(values, other)) - mean);
                add_scaled(query.part_mut(&mut for_values, other), weight, slopes);
                add_scaled(query.part_mut(&mut for_queries, row), score, query.part(keys, other));
                add_scaled(query.part_mut(&mut for_keys, other), score, query.part(queries, row));
            }
        }
    }
    Projections { queries: for_queries, keys: for_keys, values: for_values }
}
