//! A coded log, made ready for findings that allow for the coder's errors.

use rayon::prelude::*;

use super::calibration::calibrate;
use super::chats::CodedChats;
use super::estimate::Estimate;
use super::plan::PlanChances;
use super::sample::{Design, Sample};
use super::shares::share;
use super::tally::{Domains, Tallies, Tally};
use super::true_counts::TrueCounts;
use crate::codebook::{CodeId, Stream};
use crate::coding::Coding;
use crate::job::checkpoint;

/// A coded log with its random sample of human codes, and its probabilities calibrated to them.
#[derive(Debug)]
pub struct Evidence<'a> {
    pub(super) coding: &'a Coding,
    pub(super) sample: Sample,
    coded: CodedChats,
    /// `None` if the log has no actions.
    plans: Option<PlanChances>,
    pub(super) teams: Domains,
}

/// The share of a log that people would have given one code.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Share {
    /// The code.
    pub code: CodeId,
    /// Its share of the chats or, if it is a code for actions, of the actions.
    pub of_stream: Estimate,
    /// Its share of all events.
    pub of_events: Estimate,
}

impl<'a> Evidence<'a> {
    /// Works out how the human codes were drawn, and calibrates the coder to the random ones.
    pub fn new(coding: &'a Coding) -> Self {
        let mut coded = CodedChats::new(coding);
        let sample = Sample::new(&coded);
        calibrate(&mut coded, &sample);
        let has_actions = coding.chats.turns.len() < coding.log.events.len();
        let plans = has_actions.then(|| PlanChances::new(coding, &coded));
        Self { coding, sample, coded, plans, teams: Domains::teams(&coding.log) }
    }

    /// The coded log.
    pub fn coding(&self) -> &'a Coding {
        self.coding
    }

    /// How the human codes were drawn.
    pub fn design(&self) -> &Design {
        &self.sample.design
    }

    /// The share of each code for whose stream the log has events.
    pub fn shares(&self) -> Vec<Share> {
        let share_of = |(code, stream): (CodeId, Stream)| {
            let tallies = self.tallies(&[code], stream, &self.teams);
            let of_stream = share(&tallies, &self.sample);
            let events = Tally::sum(&tallies.tallies).events;
            // A scheme may give an action the code of a chat.
            let other = if stream == Stream::Chat { Stream::Action } else { Stream::Chat };
            let others = Tally::sum(&self.tallies(&[code], other, &self.teams).tallies);
            let others_with_code = if other == Stream::Action { others.expected } else { 0.0 };
            let all_events = events + others.events;
            let rescaled = |share: f64| (share * events + others_with_code) / all_events;
            let of_events = Estimate {
                value: of_stream.value.map(rescaled),
                interval: of_stream.interval.map(|ends| ends.map(rescaled)),
                coder_margin: of_stream.coder_margin.map(|margin| margin * events / all_events),
                more_chats: of_stream.more_chats,
            };
            Share { code, of_stream, of_events }
        };
        self.codes().collect::<Vec<_>>().into_par_iter().map(share_of).collect()
    }

    /// Each team's true count of the chats, or the actions, that have any of `codes`.
    pub(crate) fn team_counts(&self, codes: &[CodeId], stream: Stream) -> TrueCounts {
        TrueCounts::new(&self.tallies(codes, stream, &self.teams))
    }

    /// The codes for whose stream the log has events.
    pub(super) fn codes(&self) -> impl Iterator<Item = (CodeId, Stream)> {
        let streams = self.coding.codebook.codes().iter().map(|code| code.stream);
        (0..=CodeId::MAX).zip(streams).filter(|(_, stream)| match stream {
            Stream::Chat => !self.coded.chats.is_empty(),
            Stream::Action => self.plans.is_some(),
        })
    }

    pub(super) fn tallies(&self, codes: &[CodeId], stream: Stream, domains: &Domains) -> Tallies {
        checkpoint();
        match (stream, &self.plans) {
            (Stream::Chat, _) => Tallies::of_chats(&self.coded, &self.sample, codes, domains),
            (Stream::Action, Some(plans)) => {
                plans.tallies(self.coding, &self.coded, &self.sample, codes, domains)
            }
            (Stream::Action, None) => Tallies::of_no_actions(domains),
        }
    }
}
