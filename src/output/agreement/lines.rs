//! What a terminal shows of an agreement.

use crate::error::{counted, quoted};
use crate::stats::{Agreement, IntervalMethod, RatingsAgreement, Stat};

/// The pairs of six raters.
const MOST_PRINTED_PAIRS: usize = 15;

fn with_interval(estimate: Stat, interval: Stat<[f64; 2]>) -> String {
    match interval {
        Stat::Value([low, high]) => format!("{estimate:.4} (95% interval {low:.3} to {high:.3})"),
        Stat::Undefined(_) => format!("{estimate:.4}"),
    }
}

fn rows(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}

fn of_pair(pair: &Agreement) -> String {
    let [first, second] = &pair.raters;
    let mut opening = format!("{first} and {second}: {} compared", rows(pair.n));
    if pair.n_blank > 0 {
        opening += &format!(", {} left out for a blank", pair.n_blank);
    }
    if let (Some(teams), IntervalMethod::TeamBootstrap) = (pair.teams, pair.interval_method) {
        opening += &format!("; intervals resample {teams} teams");
    }
    let Stat::Value(accuracy) = pair.accuracy else { return opening + "\n" };
    let se = pair.kappa_se.value().map(|se| format!(", SE {se:.4}")).unwrap_or_default();
    if let Some(meaning) = pair.several_codes {
        opening += &format!("\n{meaning}");
    }
    let lines = [
        opening,
        format!("  Alike           {} ({:.1}%)", pair.confusion.agreed(), 100.0 * accuracy),
        format!("  Cohen's kappa   {}{se}", with_interval(pair.kappa, pair.kappa_ci)),
        format!("  Gwet's AC1      {}", with_interval(pair.gwet_ac1, pair.gwet_ac1_ci)),
        format!("  Stuart-Maxwell  {}", pair.stuart_maxwell),
        format!("  Bowker          {}{}", pair.bowker, most_lopsided(pair).unwrap_or_default()),
    ];
    lines.join("\n") + "\n"
}

fn most_lopsided(agreement: &Agreement) -> Option<String> {
    let pair = agreement.bowker_pairs.first().filter(|pair| pair.statistic > 0.0)?;
    Some(format!(
        "; most from {} as {} ({}, and {} the other way)",
        quoted(&pair.code_a),
        quoted(&pair.code_b),
        counted(pair.a_as_b as usize, "time"),
        pair.b_as_a
    ))
}

pub(super) fn of_ratings(agreement: &RatingsAgreement) -> String {
    let Some(panel) = &agreement.panel else { return of_pair(&agreement.main) };
    let mut lines = format!(
        "{} raters. Rows with every label: {}; with two or more: {}\n",
        agreement.blanks.len(),
        panel.n_complete,
        panel.n_pairable
    );
    for (name, estimate, interval) in [
        ("Fleiss' kappa", panel.fleiss_kappa, panel.fleiss_kappa_ci),
        ("Krippendorff's alpha", panel.krippendorff_alpha, panel.krippendorff_alpha_ci),
        ("Gwet's AC1", panel.panel_gwet_ac1, panel.panel_gwet_ac1_ci),
    ] {
        lines += &format!("  {name:21} {}\n", with_interval(estimate, interval));
    }
    if agreement.pairs.len() > MOST_PRINTED_PAIRS {
        return lines + "Each pair of raters is in agreement.csv.\n";
    }
    for pair in &agreement.pairs {
        let [first, second] = &pair.raters;
        let kappa = with_interval(pair.kappa, pair.kappa_ci);
        lines += &format!("{first} and {second}, {}: Cohen's kappa {kappa}\n", rows(pair.n));
    }
    lines
}
