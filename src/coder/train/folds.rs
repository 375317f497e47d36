//! Splits coded chats into folds.

use std::ops::Range;

use super::labels::Label;
use crate::coder::transcript::Transcript;
use crate::error::{Error, Result};

/// The folds within training, on which the blend learns.
const INNER_FOLDS: usize = 5;

/// What cross-validation leaves out at a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Folds {
    /// One of so many folds of whole teams: see [`Folds::teams`].
    Teams(FoldCount),
    /// One chat, as in the annotation paper. The team's other chats then vote, which flatters the
    /// coder.
    LeaveOneOut,
}

/// A number of folds, which is at least two.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FoldCount(usize);

impl Folds {
    /// Five folds of whole teams.
    pub const FIVE: Self = Self::Teams(FoldCount(INNER_FOLDS));
    /// Three within each of the five, so that their coders can share most of their training.
    pub(super) const FIFTEEN: Self = Self::Teams(FoldCount(3 * INNER_FOLDS));

    /// So many folds of whole teams, which must be at least two. A team's fold is its rank among
    /// the coded teams, in order of id, modulo that number. If only one team is coded, its
    /// conversation is cut into that many stretches.
    pub fn teams(count: usize) -> Result<Self> {
        if count < 2 {
            return Err(Error::Usage("cross-validation needs --folds of at least 2".into()));
        }
        Ok(Self::Teams(FoldCount(count)))
    }

    /// The number of folds, unless one chat is left out at a time.
    pub fn count(self) -> Option<usize> {
        match self {
            Self::Teams(FoldCount(count)) => Some(count),
            Self::LeaveOneOut => None,
        }
    }

    /// No more folds than there are coded `teams`.
    pub(super) fn within(self, teams: usize) -> Self {
        match (self.count(), teams) {
            (Some(count), 2..) => Self::Teams(FoldCount(count.min(teams))),
            _ => self,
        }
    }
}

/// Some or all of one team's turns.
#[derive(Clone)]
pub(super) struct Stretch {
    pub team: usize,
    pub turns: Range<usize>,
}

/// One fold.
pub(super) struct Split<'a> {
    pub training: Vec<&'a Label>,
    pub testing: Vec<&'a Label>,
    /// The turns of the test fold, coded or not, in order.
    pub held_out: Vec<Stretch>,
}

impl<'a> Split<'a> {
    fn new(labels: &[&'a Label], held_out: Vec<Stretch>) -> Self {
        let split = Self { training: Vec::new(), testing: Vec::new(), held_out };
        let (testing, training) = labels.iter().partition(|label| split.holds_out(label));
        Self { training, testing, ..split }
    }

    fn holds_out(&self, label: &Label) -> bool {
        let next = self.held_out.partition_point(|stretch| stretch.turns.end <= label.turn);
        self.held_out.get(next).is_some_and(|stretch| stretch.turns.contains(&label.turn))
    }

    fn is_usable(&self) -> bool {
        !self.training.is_empty() && !self.testing.is_empty()
    }
}

/// The labels of each team that has any, in order.
pub(super) fn by_team<'l, 'a>(
    transcript: Transcript,
    labels: &'l [&'a Label],
) -> Vec<(usize, &'l [&'a Label])> {
    let teams = labels.chunk_by(|a, b| transcript.team_of(a.turn) == transcript.team_of(b.turn));
    teams.map(|labels| (transcript.team_of(labels[0].turn), labels)).collect()
}

/// At most `count` folds, each with something to train on and something to test.
pub(super) fn split<'a>(
    transcript: Transcript,
    labels: &[&'a Label],
    count: usize,
) -> Vec<Split<'a>> {
    let teams = by_team(transcript, labels);
    let turns_of = |team: usize| transcript.chats.teams[team].clone();
    let mut folds: Vec<Vec<Stretch>> = Vec::new();
    if let [(team, _)] = teams[..] {
        let mut cuts = vec![turns_of(team).start];
        cuts.extend(labels.chunks(labels.len().div_ceil(count)).skip(1).map(|it| it[0].turn));
        cuts.push(turns_of(team).end);
        folds.extend(cuts.windows(2).map(|ends| vec![Stretch { team, turns: ends[0]..ends[1] }]));
    } else {
        folds.resize(count.min(teams.len()), Vec::new());
        for (rank, &(team, _)) in teams.iter().enumerate() {
            folds[rank % count].push(Stretch { team, turns: turns_of(team) });
        }
    }
    folds.into_iter().map(|fold| Split::new(labels, fold)).filter(Split::is_usable).collect()
}

/// What one coder learns from.
pub(super) struct Plan<'a> {
    pub labels: Vec<&'a Label>,
    /// Folds of all or most of those labels. One label has none.
    pub inner: Vec<Split<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(transcript: Transcript, labels: Vec<&'a Label>) -> Self {
        Self { inner: split(transcript, &labels, INNER_FOLDS), labels }
    }

    /// The plan without a `fold` of its labels. If that lies within one of its five inner folds,
    /// the other four are the new plan's, so that the voters trained without two of the five serve
    /// every fold within either.
    pub fn without(&self, transcript: Transcript, fold: &Split<'a>) -> Self {
        let labels = fold.training.clone();
        let holds_fold = |inner: &&Split| fold.testing.iter().all(|it| inner.holds_out(it));
        let own = self.inner.iter().find(holds_fold);
        let Some(own) = own.filter(|_| self.inner.len() == INNER_FOLDS) else {
            return Self::new(transcript, labels);
        };
        let inner = self.inner.iter().map(|it| Split::new(&own.training, it.held_out.clone()));
        Self { inner: inner.filter(Split::is_usable).collect(), labels }
    }
}
