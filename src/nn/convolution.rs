//! A convolution over sequences, with ReLU and max pooling (Kim 2014).

use multiversion::multiversion;

use super::matrix::{Matrix, spans};
use super::pooling::MaxPool;
use super::product::{small_product, strided_product};
use super::vector::add_scaled;

/// The rows that a filter sees at once. No sequence may be shorter.
pub const WINDOW: usize = 3;

/// The gradients of a loss for a convolution.
pub struct Gradients {
    pub filters: Matrix,
    pub inputs: Matrix,
}

/// Each filter's best match, or 0, in each sequence. `filters` has a row for each, as long as a
/// window, and `inputs` holds sequences of these `lengths` end to end.
pub fn forward(filters: &Matrix, inputs: &Matrix, lengths: &[usize]) -> MaxPool {
    // The windows are the inputs' own numbers, seen with overlapping rows.
    let windows = inputs.height() + 1 - WINDOW;
    let matches = strided_product(inputs.values(), windows, inputs.width(), &filters.transposed());
    let starts: Vec<_> = spans(lengths).map(|rows| rows.start..rows.end + 1 - WINDOW).collect();
    MaxPool::new(&matches, &starts, 0.0)
}

/// The maxima of [`forward`], where the inputs are the rows of `table` at these `positions`. Each
/// row is multiplied once, however often it is used.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx2", "x86_64+avx2"))]
pub fn best_matches(
    filters: &Matrix,
    table: &Matrix,
    positions: &[usize],
    lengths: &[usize],
) -> Matrix {
    let [first, second, third]: [Matrix; WINDOW] = std::array::from_fn(|place| {
        let weights = filters.columns(place * table.width()..(place + 1) * table.width());
        small_product(table, &weights.transposed())
    });
    let mut maxima = Matrix::zeros(lengths.len(), filters.height());
    for (maxima, rows) in maxima.rows_mut().zip(spans(lengths)) {
        for &[a, b, c] in positions[rows].array_windows() {
            let parts = first.row(a).iter().zip(second.row(b)).zip(third.row(c));
            for (top, ((a, b), c)) in maxima.iter_mut().zip(parts) {
                *top = if a + b + c > *top { a + b + c } else { *top };
            }
        }
    }
    maxima
}

/// From the gradient for the best matches, the others. Only a filter's best window gets any.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx2", "x86_64+avx2"))]
pub fn backward(
    filters: &Matrix,
    inputs: &Matrix,
    pool: &MaxPool,
    maxima_gradient: &Matrix,
) -> Gradients {
    let mut gradients =
        Gradients { filters: Matrix::zeros_like(filters), inputs: Matrix::zeros_like(inputs) };
    for (sequence, sources) in pool.sources.chunks(filters.height()).enumerate() {
        for (filter, &start) in sources.iter().enumerate() {
            let slope = maxima_gradient.row(sequence)[filter];
            if slope != 0.0 && pool.maxima.row(sequence)[filter] > 0.0 {
                let window = start as usize..start as usize + WINDOW;
                add_scaled(gradients.filters.row_mut(filter), slope, inputs.span(window.clone()));
                add_scaled(gradients.inputs.span_mut(window), slope, filters.row(filter));
            }
        }
    }
    gradients
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::check::{assert_gradients, generator, random, weighted_sum};

    #[test]
    fn rows_from_a_table_match_as_they_would_written_out() {
        let rng = &mut generator();
        let (filters, table) = (random(6, WINDOW * 4, rng), random(4, 4, rng));
        let positions = [0, 1, 2, 3, 1, 1, 0, 2, 3];
        let inputs = Matrix::from_rows(4, positions.map(|at| table.row(at)));
        let expected = forward(&filters, &inputs, &[3, 6]).maxima;
        let found = best_matches(&filters, &table, &positions, &[3, 6]);
        assert_eq!(found.shape(), expected.shape());
        assert!(found.values().iter().zip(expected.values()).all(|(a, b)| (a - b).abs() < 1e-5));
    }

    #[test]
    fn gradients_are_the_slopes_of_the_loss() {
        let rng = &mut generator();
        let model = [random(6, WINDOW * 4, rng), random(9, 4, rng)];
        let weights = random(2, 6, rng);
        let pool = |[filters, inputs]: &[Matrix; 2]| forward(filters, inputs, &[3, 6]);
        let gradients = backward(&model[0], &model[1], &pool(&model), &weights);
        assert_gradients(
            &model,
            |model| model.iter_mut().collect(),
            |model| weighted_sum(&pool(model).maxima, &weights),
            &[gradients.filters, gradients.inputs],
        );
    }
}
