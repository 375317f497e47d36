//! A coder's verdict on each chat.

use std::sync::Arc;

use super::knn::Examples;
use super::nearest::Neighbour;
use super::voters::REASONS;
use crate::codebook::{CodeId, CodeSet, Codebook, Stream};
use crate::nn::{Link, Matrix, argmax};

/// The codes that a chat may get, in the codebook's order. A position among them is a *class*.
pub(super) fn chat_codes(codebook: &Codebook) -> Vec<CodeId> {
    let codes = (0..).zip(codebook.codes());
    codes.filter(|(_, code)| code.stream == Stream::Chat).map(|(id, _)| id).collect()
}

pub(super) fn link_of(codebook: &Codebook) -> Link {
    if codebook.allows_several() { Link::Sigmoid } else { Link::Softmax }
}

/// The classes that reach their thresholds or, if there are no thresholds, the likeliest.
pub(super) fn choose(shares: &[f32], thresholds: &[f32]) -> CodeSet {
    if thresholds.is_empty() {
        return CodeSet::from(argmax(shares) as CodeId);
    }
    let classes = (0..).zip(shares.iter().zip(thresholds));
    classes.filter(|(_, (share, threshold))| share >= threshold).map(|(class, _)| class).collect()
}

/// The coded examples nearest to a chat.
#[derive(Debug, Clone)]
pub(super) struct Reason {
    /// In cross-validation each fold has examples of its own.
    pub examples: Arc<Examples>,
    pub nearest: [Option<Neighbour>; REASONS],
}

/// For each turn of a log's [`Chats`](crate::text::Chats): its codes, each code's probability, and
/// the nearest coded examples.
#[derive(Debug, Clone)]
pub struct Predictions {
    codes: Vec<CodeId>,
    link: Link,
    probabilities: Matrix,
    chosen: Vec<Option<CodeSet>>,
    reasons: Vec<Option<Reason>>,
}

impl Predictions {
    /// No verdict on any of so many turns, for a log that needs no coder.
    pub fn none(codebook: &Codebook, turns: usize) -> Self {
        let codes = chat_codes(codebook);
        Self {
            link: link_of(codebook),
            probabilities: Matrix::zeros(turns, codes.len()),
            chosen: vec![None; turns],
            reasons: vec![None; turns],
            codes,
        }
    }

    /// Another coder's labels, one for each turn, with probabilities of 1 and 0. A turn with no
    /// label has no verdict.
    pub fn from_labels(codebook: &Codebook, labels: &[Option<CodeSet>]) -> Self {
        let mut predictions = Self::none(codebook, labels.len());
        for (row, label) in predictions.probabilities.rows_mut().zip(labels) {
            for (probability, &code) in row.iter_mut().zip(&predictions.codes) {
                *probability = label.is_some_and(|label| label.contains(code)).into();
            }
        }
        predictions.chosen = labels.to_vec();
        predictions
    }

    /// Verdicts from each turn's probabilities, in the order of the chat codes. A chat gets its
    /// likeliest code or, where it may have several, those that are likelier than not. A row of
    /// zeros then means none, and otherwise no verdict.
    pub fn from_probabilities<T: AsRef<[f32]>>(
        codebook: &Codebook,
        rows: impl IntoIterator<Item = T>,
    ) -> Self {
        let mut predictions = Self::none(codebook, 0);
        let classes = predictions.codes.len();
        let thresholds = vec![0.5; if codebook.allows_several() { classes } else { 0 }];
        for row in rows {
            let shares = row.as_ref();
            let has_verdict = codebook.allows_several() || shares.iter().any(|&share| share > 0.0);
            let chosen = has_verdict.then(|| predictions.codes_of(choose(shares, &thresholds)));
            predictions.probabilities.push(shares);
            predictions.chosen.push(chosen);
            predictions.reasons.push(None);
        }
        predictions
    }

    /// The same probabilities with these codes, one entry for each turn, as the chosen ones.
    pub fn with_chosen(mut self, chosen: &[Option<CodeSet>]) -> Self {
        self.chosen.iter_mut().zip(chosen).for_each(|(ours, theirs)| *ours = *theirs);
        self
    }

    pub(super) fn set(&mut self, turn: usize, shares: &[f32], classes: CodeSet, reason: Reason) {
        self.probabilities.row_mut(turn).copy_from_slice(shares);
        self.chosen[turn] = Some(self.codes_of(classes));
        self.reasons[turn] = Some(reason);
    }

    fn codes_of(&self, classes: CodeSet) -> CodeSet {
        classes.iter().map(|class| self.codes[usize::from(class)]).collect()
    }

    /// The classes of [`Predictions::chosen`].
    pub(super) fn classes(&self, turn: usize) -> CodeSet {
        let chosen = self.chosen(turn);
        (0..).zip(&self.codes).filter(|(_, code)| chosen.contains(**code)).map(|it| it.0).collect()
    }

    /// These verdicts, and in their place any that `other` has.
    pub(super) fn overlaid(mut self, mut other: Self) -> Self {
        for turn in (0..self.len()).filter(|&turn| other.chosen[turn].is_some()) {
            self.probabilities.row_mut(turn).copy_from_slice(other.probabilities.row(turn));
            self.chosen[turn] = other.chosen[turn];
            self.reasons[turn] = other.reasons[turn].take();
        }
        self
    }

    /// The verdicts on these turns.
    pub(super) fn in_order(mut self, turns: &[usize]) -> Self {
        let rows = turns.iter().map(|&turn| self.probabilities(turn));
        Self {
            probabilities: Matrix::from_rows(self.codes.len(), rows),
            chosen: turns.iter().map(|&turn| self.chosen[turn]).collect(),
            reasons: turns.iter().map(|&turn| self.reasons[turn].take()).collect(),
            ..self
        }
    }

    /// The number of turns.
    pub fn len(&self) -> usize {
        self.chosen.len()
    }

    /// Whether there are no turns.
    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    /// Whether there is a verdict on this turn. Without one, its probabilities are all 0.
    pub fn has(&self, turn: usize) -> bool {
        self.chosen[turn].is_some()
    }

    /// Whether a chat may get several codes, or none.
    pub fn allows_several(&self) -> bool {
        self.link == Link::Sigmoid
    }

    /// The codes that a chat may get, in the order of [`Predictions::probabilities`].
    pub fn codes(&self) -> &[CodeId] {
        &self.codes
    }

    /// Each code's probability. They add up to 1 unless a chat may get several codes. For the kNN
    /// method each is the code's share of the vote.
    pub fn probabilities(&self, turn: usize) -> &[f32] {
        self.probabilities.row(turn)
    }

    /// The likeliest code and its probability. Of equally likely codes, the first in the codebook.
    pub fn best(&self, turn: usize) -> (CodeId, f32) {
        let shares = self.probabilities(turn);
        let class = argmax(shares);
        (self.codes[class], shares[class])
    }

    /// The turn's automated codes: the likeliest or, where a chat may have several, those whose
    /// probabilities reach their thresholds.
    pub fn chosen(&self, turn: usize) -> CodeSet {
        self.chosen[turn].unwrap_or(CodeSet::NONE)
    }

    /// The probability that [`Predictions::chosen`] is right in full. Several codes are taken to
    /// be independent, which understates it a little.
    pub fn confidence(&self, turn: usize) -> f32 {
        let Some(chosen) = self.chosen[turn] else { return 0.0 };
        let codes = self.codes.iter().zip(self.probabilities(turn));
        if self.link == Link::Softmax {
            return codes.filter(|(code, _)| chosen.contains(**code)).map(|(_, share)| share).sum();
        }
        codes.map(|(&code, &it)| if chosen.contains(code) { it } else { 1.0 - it }).product()
    }

    /// The nearest coded examples, each with its code and its similarity, and with its text if
    /// `with_text` and the coder holds it. It is empty for another coder's labels.
    pub fn reason(&self, turn: usize, codebook: &Codebook, with_text: bool) -> String {
        let Some(Reason { examples, nearest }) = &self.reasons[turn] else { return String::new() };
        if nearest[0].is_none() {
            return "no word of this chat is known".into();
        }
        let mut reason = String::with_capacity(200);
        for (rank, neighbour) in nearest.iter().flatten().enumerate() {
            reason.push_str(if rank == 0 { "like " } else { " | " });
            if with_text && let Some(text) = examples.texts.get(neighbour.example as usize) {
                push_quoted(&mut reason, text);
            }
            let codes = self.codes_of(examples.main_classes(neighbour.example));
            let hundredths = (neighbour.similarity * 100.0).round() as u32;
            let [units, tenths, last] =
                [100, 10, 1].map(|place| char::from(b'0' + (hundredths / place % 10) as u8));
            reason.push('(');
            reason.push_str(&codebook.spell(codes));
            reason.extend([' ', units, '.', tenths, last, ')']);
        }
        reason
    }
}

fn push_quoted(reason: &mut String, text: &str) {
    const LONGEST: usize = 80;
    let shown = &text[..text.floor_char_boundary(LONGEST)];
    reason.extend(["\"", shown, if shown.len() < text.len() { "...\" " } else { "\" " }]);
}
