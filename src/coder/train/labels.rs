//! The human codes that a coder learns from, and scoring against them.

use crate::codebook::{CodeId, CodeSet};
use crate::coder::about::Method;
use crate::coder::context::Layout;
use crate::error::{Error, Result};
use crate::log::HumanCodes;
use crate::nn::Link;
use crate::stats::{self, Confusion, Stat};
use crate::text::Chats;

/// The most coded chats to train on. Finding neighbours among them takes time in proportion to
/// their square.
pub const MAX_CODED_CHATS: usize = 200_000;

/// A coded chat.
#[derive(Debug)]
pub(super) struct Label {
    pub turn: usize,
    pub classes: CodeSet,
    /// 1 for each of those classes, and 0 for the others.
    pub target: Box<[f32]>,
}

/// The coded turns in order, if a coder can learn from them. `codes` has the code of each class.
pub(super) fn labels(chats: &Chats, human: &HumanCodes, codes: &[CodeId]) -> Result<Vec<Label>> {
    let labels = chats.turns.iter().enumerate().filter_map(|(at, turn)| {
        let given = human.settled()[turn.event as usize]?;
        let classes = (0..).zip(codes).filter(|(_, code)| given.contains(**code));
        Some(Label {
            turn: at,
            classes: classes.map(|(class, _)| class).collect(),
            target: codes.iter().map(|&code| given.contains(code).into()).collect(),
        })
    });
    let labels: Vec<Label> = labels.collect();
    match &labels[..] {
        [] => Err(Error::data(
            "no chat has a human code to learn from",
            "Put human codes in a column called code, name another with --code-column, or give a \
             sheet with --codes.",
        )),
        [first, rest @ ..] if rest.iter().all(|label| label.classes == first.classes) => {
            let remedy = "A coder needs examples of at least two codes.";
            Err(Error::data("every coded chat has the same code", remedy))
        }
        all if all.len() > MAX_CODED_CHATS => Err(Error::data(
            format!("{} chats are coded, and training takes at most {MAX_CODED_CHATS}", all.len()),
            "Train on a random share of the teams, and give that coder with --coder.",
        )),
        _ => Ok(labels),
    }
}

/// How a human and a coder coded one chat.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub human: CodeSet,
    pub automated: CodeSet,
}

pub(super) struct Score {
    /// The share of chats whose codes are right in full.
    pub accuracy: Stat,
    /// Cohen's kappa or, where a chat may have several codes, the mean of each code's.
    pub kappa: Stat,
}

impl Score {
    pub fn of(pairs: &[Pair], layout: Layout) -> Self {
        let overall = confusion(pairs, |classes| classes.single().map_or(0, usize::from));
        if layout.link == Link::Softmax {
            return Self { accuracy: overall.accuracy(), kappa: overall.kappa() };
        }
        let kappas = (0..layout.classes as CodeId).filter_map(|class| {
            confusion(pairs, |classes| classes.contains(class).into()).kappa().value()
        });
        let hits = pairs.iter().map(|pair| f64::from(pair.human == pair.automated));
        Self { accuracy: stats::mean(hits), kappa: stats::mean(kappas) }
    }
}

fn confusion(pairs: &[Pair], category: impl Fn(CodeSet) -> usize) -> Confusion {
    let (human, automated): (Vec<usize>, Vec<usize>) =
        pairs.iter().map(|pair| (category(pair.human), category(pair.automated))).unzip();
    Confusion::from_labels(&human, &automated)
}

/// How one method did in a cross-validation within training.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Candidate {
    /// The method.
    pub method: Method,
    /// Its number of neighbours.
    pub k: usize,
    /// The share of held-out chats that it coded as the human did.
    pub accuracy: f64,
    /// Cohen's kappa on them, if that is defined. Of several codes per chat, the mean of theirs.
    pub kappa: Option<f64>,
}

impl Candidate {
    pub(super) fn new(method: Method, k: usize, score: &Score) -> Self {
        let accuracy = score.accuracy.value().unwrap_or_default();
        Self { method, k, accuracy, kappa: score.kappa.value() }
    }
}
