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
    letters: Vec<u64>,
    words: Vec<(&'a str, u8)>,
}

/// A bit for each letter that the word has, and another for each that it has twice. `None` unless
/// all are a to z.
fn letters(word: &str) -> Option<u64> {
    word.bytes().try_fold(0, |set, letter| {
        let once = 1_u64 << letter.checked_sub(b'a').filter(|&at| at < 26)?;
        Some(set | once | (set & once) << 32)
    })
}

/// Whether so many `slips` turn one ASCII word into another. What they share at either end costs
/// none, and is cut off. One slip then leaves at most two letters.
fn is_within(slips: usize, a: &str, b: &str) -> bool {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    (slips > 1 || a.len().max(b.len()) <= 2) && strsim::osa_distance(a, b) <= slips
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
}

/// The nearest word of any of the `spellers` by edits, a swap of neighbours being one. Ties go to
/// the word with the same first letter, then one with no new letter typed, then the commoner, the
/// longer, and the first in the alphabet.
pub(super) fn correct<'a>(spellers: [&Speller<'a>; 2], typed: &str) -> Option<&'a str> {
    let set = letters(typed).filter(|_| (SHORTEST..=LONGEST).contains(&typed.len()))?;
    let within = |slips: usize| {
        let mut ranked = Vec::new();
        for same in spellers
            .iter()
            .flat_map(|speller| &speller.by_length[typed.len() - slips..=typed.len() + slips])
        {
            for at in near_sets(&same.letters, set, slips) {
                let (word, rarity) = same.words[at];
                if is_within(slips, typed, word) {
                    let has_new_letter = (set & !same.letters[at]) as u32 != 0;
                    ranked.push((
                        word[..1] != typed[..1],
                        has_new_letter,
                        rarity,
                        std::cmp::Reverse(word.len()),
                        word,
                    ));
                }
            }
        }
        ranked.into_iter().min().map(|rank| rank.4)
    };
    (1..=if typed.len() >= TWO_SLIPS_FROM { 2 } else { 1 }).find_map(within)
}

/// The positions of the `sets` of letters within one or two `slips` of `set`. A slip adds at most
/// one letter and takes at most one away. Few are near, so they are ruled out 16 at a time.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn near_sets(sets: &[u64], set: u64, slips: usize) -> Vec<usize> {
    let second = slips as u64 - 1;
    let beyond = |bits: u64| {
        let rest = bits & bits.wrapping_sub(1);
        rest & rest.wrapping_sub(second)
    };
    let is_near = |other: u64| beyond(set & !other) | beyond(other & !set) == 0;
    let (groups, rest) = sets.as_chunks::<16>();
    let mut near = Vec::new();
    let mut look_in = |start: usize, sets: &[u64]| {
        near.extend((start..).zip(sets).filter(|(_, other)| is_near(**other)).map(|(at, _)| at))
    };
    for (group, others) in groups.iter().enumerate() {
        if others.iter().fold(false, |any, &other| any | is_near(other)) {
            look_in(16 * group, others);
        }
    }
    look_in(16 * groups.len(), rest);
    near
}
