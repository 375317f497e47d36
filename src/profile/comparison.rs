//! Whether players keep their profile when automated codes stand in for human ones.

use super::published::{Grouping, name_clusters, published_centres};
use super::solution::NoProfiles;
use super::space::{Point, centres, distances, distinct, nearest, standardise};
use super::ward::Tree;
use super::{MIN_PLAYERS, MIN_PLAYERS_TO_CLUSTER, PUBLISHED_CLUSTERS};
use crate::counts::Counts;
use crate::stats::{Agreement, least_cost_matching};

/// Four counts of the same events, for the same players and codes.
#[derive(Clone, Copy, Debug)]
pub struct Codings<'a> {
    /// By the human codes.
    pub human: &'a Counts,
    /// By the automated codes.
    pub automated: &'a Counts,
    /// Summed from the automated coder's probabilities.
    pub expected: &'a Counts,
    /// By a coder that ignores the text: each player's chat total times the overall shares.
    pub baseline: &'a Counts,
}

/// The agreement of the human profiles with those of another coding.
#[derive(Clone, Debug)]
pub(super) struct ProfileAgreement {
    /// `clustered_twice`, `same_centres` or `published_centres`.
    pub approach: &'static str,
    /// `automated`, `expected` or `baseline`.
    pub coding: &'static str,
    /// The two sides' profiles.
    pub sides: [Grouping; 2],
    pub agreement: Agreement,
}

/// Compares the profiles every way. The first result is the paper's: human and automated counts, clustered twice.
pub(super) fn profile_agreements(
    codings: Codings,
    clusters: Option<usize>,
    seed: u64,
) -> Result<Vec<ProfileAgreement>, NoProfiles> {
    let Counts { players, codes, values } = codings.human;
    if players.len() < MIN_PLAYERS {
        return Err(NoProfiles::TooFewPlayers(players.len()));
    }
    let points = standardise(values);
    if distinct(&points) < 2 {
        return Err(NoProfiles::AllAlike);
    }
    let ward = |points: &[Point]| {
        let tree = Tree::of(points).ok_or(NoProfiles::TooManyForWard(points.len()))?;
        Ok(tree.cut(clusters.unwrap_or(PUBLISHED_CLUSTERS)))
    };
    let teams: Vec<&str> = players.iter().map(|player| player.team.as_str()).collect();
    let compare = |approach, coding, human: Grouping, other: Grouping| {
        let agreement = Agreement::new(&other.names, &human.labels, &other.labels, Some(&teams), seed);
        ProfileAgreement { approach, coding, sides: [human, other], agreement }
    };
    let human = name_clusters(codes, &points, &ward(&points)?);
    let [automated, expected, baseline] =
        [("automated", codings.automated), ("expected", codings.expected), ("baseline", codings.baseline)]
            .map(|(coding, counts)| (coding, standardise(&counts.values)));

    let mut agreements = Vec::new();
    for (coding, other) in [&automated, &baseline] {
        agreements.push(compare("clustered_twice", *coding, human.clone(), named_after(&human, other, &ward(other)?)));
    }
    let is_small_class = players.len() < MIN_PLAYERS_TO_CLUSTER && clusters.is_none();
    let published = published_centres(codes).filter(|_| is_small_class).map(|fixed| ("published_centres", fixed));
    for (approach, (names, centres)) in [("same_centres", (human.names, human.centres))].into_iter().chain(published) {
        let assign = |points: &[Point]| Grouping {
            labels: nearest(points, &centres),
            names: names.clone(),
            centres: centres.clone(),
        };
        for (coding, other) in [&expected, &automated, &baseline] {
            agreements.push(compare(approach, *coding, assign(&points), assign(other)));
        }
    }
    Ok(agreements)
}

/// Matches clusters one-to-one to the human ones by the distance between centres, and gives them the same numbers.
/// The players' overlap plays no part, so the matching does not flatter the agreement.
fn named_after(human: &Grouping, points: &[Point], labels: &[usize]) -> Grouping {
    let own = centres(points, labels);
    let mut grouping = human.clone();
    let mut numbers = Vec::new();
    for (centre, matched) in own.iter().zip(least_cost_matching(&distances(&own, &human.centres))) {
        let number = matched.unwrap_or(grouping.names.len());
        if matched.is_some() {
            grouping.centres[number] = centre.clone();
        } else {
            grouping.names.push(format!("Cluster {}", number + 1));
            grouping.centres.push(centre.clone());
        }
        numbers.push(number);
    }
    Grouping { labels: labels.iter().map(|&label| numbers[label]).collect(), ..grouping }
}
