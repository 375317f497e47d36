//! Finds the points with the highest products with a query.

use multiversion::multiversion;

use crate::job::checkpoint;
use crate::nn::{LANES, Matrix, add_small_product};

/// Similarities this close are tied. It is far above rounding error, and below any real difference.
pub(super) const TIE: f32 = 1e-6;
/// The points and the queries of one matrix product, so that their similarities stay in the cache.
/// Rows of a power of two in length would all compete for the same few lines of it.
const BLOCK: usize = 1088;
const QUERIES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Neighbour {
    pub example: u32,
    pub similarity: f32,
}

/// Vectors of one length, laid out for searching.
#[derive(Debug, Clone)]
pub(super) struct Points {
    /// A column per point, and then zeros up to a multiple of [`LANES`].
    blocks: Vec<Matrix>,
    count: usize,
    dimensions: usize,
}

impl Points {
    pub fn new(rows: &Matrix) -> Self {
        let (count, dimensions) = rows.shape();
        let blocks = (0..count).step_by(BLOCK).map(|start| {
            let points = BLOCK.min(count - start);
            let mut block = Matrix::zeros(points.next_multiple_of(LANES), dimensions);
            block.span_mut(0..points).copy_from_slice(rows.span(start..start + points));
            block.transposed()
        });
        Self { blocks: blocks.collect(), count, dimensions }
    }

    /// A row per point.
    pub fn to_rows(&self) -> Matrix {
        let blocks: Vec<Matrix> = self.blocks.iter().map(Matrix::transposed).collect();
        Matrix::from_rows(self.dimensions, blocks.iter().flat_map(Matrix::rows).take(self.count))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// For each row of `queries`, its `most` nearest points and any tied with the last, nearest
    /// first.
    pub fn nearest(&self, queries: &Matrix, most: usize) -> Vec<Vec<Neighbour>> {
        let mut found: Vec<_> = queries.rows().map(|_| Vec::with_capacity(most + 2)).collect();
        let mut similarities = Vec::new();
        for (start, block) in (0..).step_by(BLOCK).zip(&self.blocks) {
            checkpoint();
            let points = BLOCK.min(self.count - start);
            for (first, found) in (0..).step_by(QUERIES).zip(found.chunks_mut(QUERIES)) {
                similarities.clear();
                similarities.resize(found.len() * block.width(), 0.0);
                add_small_product(
                    &mut similarities,
                    queries.span(first..first + found.len()),
                    block,
                );
                for (best, row) in found.iter_mut().zip(similarities.chunks(block.width())) {
                    keep_best(best, &row[..points], start as u32, most);
                }
            }
        }
        found
    }
}

/// Merges a block of similarities into a sorted list. Few beat the list's last, so most are passed
/// over 32 at a time.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx2", "x86_64+avx2"))]
fn keep_best(best: &mut Vec<Neighbour>, similarities: &[f32], first: u32, most: usize) {
    const GROUP: usize = 32;
    let floor_of = |best: &[Neighbour]| {
        best.get(most - 1).map_or(f32::NEG_INFINITY, |last| last.similarity - TIE)
    };
    let mut floor = floor_of(best);
    let (groups, rest) = similarities.as_chunks::<GROUP>();
    if best.is_empty() && most <= GROUP {
        // Each lane's maximum is another example's, so the `most`th of them is a first floor.
        let mut tops = [f32::NEG_INFINITY; GROUP];
        for values in groups {
            tops = std::array::from_fn(|lane| {
                if values[lane] > tops[lane] { values[lane] } else { tops[lane] }
            });
        }
        floor = *tops.select_nth_unstable_by(most - 1, |a, b| b.total_cmp(a)).1 - TIE;
    }
    let mut offer = |floor: &mut f32, example: usize, similarity: f32| {
        let neighbour = Neighbour { example: first + example as u32, similarity };
        let mut at = best.len();
        best.push(neighbour);
        while at > 0 && best[at - 1].similarity < similarity {
            best[at] = best[at - 1];
            at -= 1;
        }
        best[at] = neighbour;
        *floor = floor.max(floor_of(best));
        while best.pop_if(|last| last.similarity < *floor).is_some() {}
    };
    for (group, values) in groups.iter().enumerate() {
        if values.iter().fold(false, |any, &value| any | (value >= floor)) {
            // Eight lanes' verdicts as the bytes of one number, whose set bits are then visited.
            let verdicts: [u8; GROUP] = std::array::from_fn(|lane| u8::from(values[lane] >= floor));
            for (eighth, &bytes) in verdicts.as_chunks::<8>().0.iter().enumerate() {
                let mut hits = u64::from_le_bytes(bytes);
                while hits != 0 {
                    let lane = 8 * eighth + hits.trailing_zeros() as usize / 8;
                    offer(&mut floor, GROUP * group + lane, values[lane]);
                    hits &= hits - 1;
                }
            }
        }
    }
    for (example, &similarity) in (GROUP * groups.len()..).zip(rest) {
        if similarity >= floor {
            offer(&mut floor, example, similarity);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::check::{generator, random};
    use crate::nn::dot;

    #[test]
    fn the_nearest_are_those_that_sorting_finds() {
        let rng = &mut generator();
        let rows = random(BLOCK + 45, 5, rng);
        let queries = random(QUERIES + 3, 5, rng);
        let points = Points::new(&rows);
        assert_eq!(points.to_rows(), rows);
        for most in [1, 10, 40] {
            for (query, found) in queries.rows().zip(points.nearest(&queries, most)) {
                let mut all: Vec<f32> = rows.rows().map(|row| dot(row, query)).collect();
                all.sort_by(|a, b| b.total_cmp(a));
                assert!(found.len() >= most);
                for (near, expected) in found.iter().zip(all) {
                    assert!((dot(rows.row(near.example as usize), query) - expected).abs() < 1e-5);
                }
            }
        }
    }
}
