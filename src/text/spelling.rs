//! Finds the common word nearest to a misspelling.

/// Shorter words have too many neighbours for a correction to be more than a guess.
const SHORTEST: usize = 4;
/// From this length two slips are allowed, and below it one.
const TWO_SLIPS_FROM: usize = 8;
const LONGEST: usize = 24;

/// The words that a misspelling may be corrected to, by length.
#[derive(Debug)]
pub(super) struct Speller<'a> {
    by_length: Vec<Candidates<'a>>,
}

#[derive(Debug, Default, Clone)]
struct Candidates<'a> {
    /// Each word's set of letters, apart from the rest so that a scan stays in the cache.
    letters: Vec<u32>,
    words: Vec<(&'a str, u8)>,
}

fn letters(word: &str) -> Option<u32> {
    word.bytes().try_fold(0, |set, letter| letter.is_ascii_lowercase().then(|| set | 1 << (letter - b'a')))
}

impl<'a> Speller<'a> {
    /// Takes each word with its rarity.
    pub fn new(words: impl Iterator<Item = (&'a str, u8)>) -> Self {
        let mut by_length = vec![Candidates::default(); LONGEST + 3];
        for (word, rarity) in words {
            if let (Some(same_length), Some(set)) = (by_length.get_mut(word.len()), letters(word)) {
                same_length.letters.push(set);
                same_length.words.push((word, rarity));
            }
        }
        Self { by_length }
    }

    /// The nearest word by edits, a swap of neighbours being one. Ties go to the word with the same first letter,
    /// then one with no new letter typed, then the commoner, the longer, and the first in the alphabet.
    pub fn correct(&self, typed: &str) -> Option<&'a str> {
        let set = letters(typed).filter(|_| (SHORTEST..=LONGEST).contains(&typed.len()))?;
        let slips = if typed.len() >= TWO_SLIPS_FROM { 2 } else { 1 };
        // One slip adds at most one letter to the set and takes at most one away.
        let is_near = |other: u32| (set & !other).count_ones().max((other & !set).count_ones()) <= slips as u32;
        let near = self.by_length[typed.len() - slips..=typed.len() + slips]
            .iter()
            .flat_map(|same| same.letters.iter().zip(&same.words))
            .filter(|(other, _)| is_near(**other));
        let ranked = near.map(|(other, &(word, rarity))| {
            let (distance, starts_apart) = (strsim::osa_distance(typed, word), word[..1] != typed[..1]);
            (distance, starts_apart, set & !other != 0, rarity, std::cmp::Reverse(word.len()), word)
        });
        ranked.filter(|rank| rank.0 <= slips).min().map(|rank| rank.5)
    }
}
