//! Classes of English words, such as doubt or apology, which a small log cannot teach.

use rustc_hash::FxHashMap;

use crate::nn::Matrix;
use crate::text::entries;

const CLASSES: &str = include_str!("../../../../lexicons/word-classes.txt");

fn classes() -> impl Iterator<Item = &'static str> {
    entries(CLASSES).filter_map(|(_, line)| Some(line.split_once('=')?.1))
}

/// A row for each chat's tokens, with a 1 for each class of which it has a word.
pub fn word_classes<'a>(
    chats: impl ExactSizeIterator<Item = impl Iterator<Item = &'a str>>,
) -> Matrix {
    let class_of: FxHashMap<&str, usize> = (classes().enumerate())
        .flat_map(|(class, words)| words.split_whitespace().map(move |word| (word, class)))
        .collect();
    let mut rows = Matrix::zeros(chats.len(), classes().count());
    for (row, tokens) in rows.rows_mut().zip(chats) {
        tokens.filter_map(|token| class_of.get(token)).for_each(|&class| row[class] = 1.0);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chats_with_no_word_in_common_can_share_their_classes() {
        let chats = ["maybe , sorry", "oops perhaps probably", "resistor"];
        let rows = word_classes(chats.iter().map(|chat| chat.split(' ')));
        assert_eq!(rows.row(0), rows.row(1));
        assert_eq!(rows.rows().map(|row| row.iter().sum()).collect::<Vec<f32>>(), [2.0, 2.0, 0.0]);
    }

    #[test]
    fn no_word_is_in_two_classes() {
        let mut seen = std::collections::HashSet::new();
        assert_eq!(classes().flat_map(str::split_whitespace).find(|&it| !seen.insert(it)), None);
    }
}
