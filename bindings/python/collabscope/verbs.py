"""A function for each command."""

# Written by bindings/generate.py. Change the verb's options in src/pipeline/, and run that again.

from collections.abc import Mapping, Sequence

from ._call import Input, PathLike, call
from .result import Result


def demo(
    *,
    out: PathLike | None = None,
    by: str | Sequence[str] | None = None,
    adjust_for: str | Sequence[str] | None = None,
    profile_method: str = "ward",
    clusters: int | None = None,
    cluster_rule: str | None = None,
    reference: Input | None = None,
    own_scale: bool = False,
    resamples: int = 200,
    model: str | None = None,
    use: str | Sequence[str] | None = None,
    draws: bool = False,
    chains: int = 4,
    iterations: int | None = None,
    burn_in: int | None = None,
    max_iterations: int = 129000,
    priors: str = "learnt",
    prior: str | Sequence[str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Run everything on a simulated study of 126 triads and about 50,000 events.

    The simulated input files are saved in the folder too, as examples of the formats.

    Args:
        out: Folder for the results. A path.
        by: Compare the groups in this column of the log or the outcomes. Default: each text column of the outcomes
            with 2 to 6 values. Several may be given.
        adjust_for: Hold these columns of the log or the outcomes fixed in differences and slopes. Several may be
            given.
        profile_method: How to cluster the players. "ward": Ward's hierarchical clustering, as in the annotation
            paper. "kmeans": k-means, the best of ten seeded starts. "gmm": A Gaussian mixture with full
            covariances, started from k-means. "latent": Latent classes: a Poisson mixture of the counts.
        clusters: The number of profiles. Default: see `cluster_rule`.
        cluster_rule: How to choose that number. Default: bic for latent classes; otherwise four for the CPS codes
            and min-size for others. "four": Four, as the annotation paper found. "min-size": The paper's own rule:
            the most clusters, from 2 to 6, that leave each at least 20 players. "bic": The number of latent classes
            with the least BIC.
        reference: Assign the players to the profiles in an earlier profile-reference.json, in place of clustering.
            A path, a data frame or an earlier result.
        own_scale: With `reference`, standardise within this group, as when its task was shorter or longer.
        resamples: Bootstrap resamples behind the profiles' stability and the players' probabilities.
        model: The Team-CDM. Default: M8, M8:shared if teammates share answers, or M11 when teamwork answers are per
            team.
        use: The covariates to fit. Default: the codebook's; for CPS communication, grounding, planning and
            waiting_time. Several may be given.
        draws: Also write draws.csv, with every kept draw of every continuous parameter.
        chains: Markov chains, run in parallel.
        iterations: Iterations per chain, burn-in included. Default: until R-hat is below 1.01 and ESS above 400.
        burn_in: Iterations to discard from each chain. Default: 1000, or half of `iterations` if fewer.
        max_iterations: Without `iterations`, give up on convergence after this many per chain.
        priors: The set of priors. "learnt": Learnt from the items and players. "paper": As printed in the Team-CDM
            paper.
        prior: Replace one prior of the set. intercept, effect, interaction, coef and rasch_intercept take
            MEAN,VARIANCE; tau_variance, residual_variance and ability_variance take SHAPE,RATE; pi takes one
            number. Several may be given.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("demo", locals())


def run(
    logs: Input | Sequence[Input] | Mapping[str, Input],
    *,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    out: PathLike | None = None,
    coder: Input | None = None,
    outcomes: Input | None = None,
    responses: Input | None = None,
    q: Input | None = None,
    method: str | None = None,
    k: int | None = None,
    epochs: int | None = None,
    fine_tune: bool = False,
    stack_predicted: bool = False,
    quick: bool = False,
    codebook: Input | None = None,
    vectors: str | None = None,
    encoder: str | None = None,
    lexicons: PathLike | None = None,
    by: str | Sequence[str] | None = None,
    adjust_for: str | Sequence[str] | None = None,
    profile_method: str = "ward",
    clusters: int | None = None,
    cluster_rule: str | None = None,
    reference: Input | None = None,
    own_scale: bool = False,
    resamples: int = 200,
    model: str | None = None,
    use: str | Sequence[str] | None = None,
    draws: bool = False,
    chains: int = 4,
    iterations: int | None = None,
    burn_in: int | None = None,
    max_iterations: int = 129000,
    priors: str = "learnt",
    prior: str | Sequence[str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Do everything: code a log, profile the players, compute covariates, fit a Team-CDM and write the report.

    With 300 or more human-coded chats and no `coder`, it trains on them; with fewer, it uses the starter coder.
    Either way it reports agreement only on chats that the coder was not trained on, and human codes override
    automated ones. A Team-CDM is fitted when `responses` and `q` are given.

    Args:
        logs: Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data frame or
            an earlier result. Several may be given.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        out: Folder for the results. A path.
        coder: A coder made by `train`, or none for a log that people coded in full. Default: trained on your codes,
            or the starter coder. A path, a data frame or an earlier result.
        outcomes: A table of team or player or both, and numbers on which the profiles should differ. A path, a data
            frame or an earlier result.
        responses: Answers: player and a 0/1 column per item, or player,item,correct; with team where ids recur. A
            path, a data frame or an earlier result.
        q: Q-matrix: item,kind and a 0/1 column per attribute; the items level1 to level4 are answered by the log,
            and need no `responses`. A path, a data frame or an earlier result.
        method: How to classify chats. Default: stacked, and knn under 30 coded chats. "knn": The annotation
            paper's: averaged word vectors and nearest neighbours. "stacked": That vote with n-grams, punctuation
            and the turns around it, calibrated.
        k: Neighbours that vote. Default: 10, unless for knn cross-validation clearly prefers 5, 20 or 40.
        epochs: Passes when learning word vectors. Default: 50, and up to 300 for a small study.
        fine_tune: Train the encoder further on your codes: the most accurate coder, at minutes for each fold. The
            encoder must have a model.safetensors, as sentence-transformers/all-MiniLM-L6-v2 has.
        stack_predicted: Also learn from the labels of `predicted_column`, which the coder then needs.
        quick: Leave out the recurrent network that 2,000 coded chats allow: several times faster to train and to
            apply, for about .01 of kappa.
        codebook: A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes in
            the data. A path, a data frame or an earlier result.
        vectors: Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
            from the chats.
        encoder: A sentence encoder: a folder, or a Hugging Face name such as sentence-transformers/all-mpnet-
            base-v2.
        lexicons: A folder with your additions to slang.txt, terms.txt or words.txt. A path.
        by: Compare the groups in this column of the log or the outcomes. Default: each text column of the outcomes
            with 2 to 6 values. Several may be given.
        adjust_for: Hold these columns of the log or the outcomes fixed in differences and slopes. Several may be
            given.
        profile_method: How to cluster the players. "ward": Ward's hierarchical clustering, as in the annotation
            paper. "kmeans": k-means, the best of ten seeded starts. "gmm": A Gaussian mixture with full
            covariances, started from k-means. "latent": Latent classes: a Poisson mixture of the counts.
        clusters: The number of profiles. Default: see `cluster_rule`.
        cluster_rule: How to choose that number. Default: bic for latent classes; otherwise four for the CPS codes
            and min-size for others. "four": Four, as the annotation paper found. "min-size": The paper's own rule:
            the most clusters, from 2 to 6, that leave each at least 20 players. "bic": The number of latent classes
            with the least BIC.
        reference: Assign the players to the profiles in an earlier profile-reference.json, in place of clustering.
            A path, a data frame or an earlier result.
        own_scale: With `reference`, standardise within this group, as when its task was shorter or longer.
        resamples: Bootstrap resamples behind the profiles' stability and the players' probabilities.
        model: The Team-CDM. Default: M8, M8:shared if teammates share answers, or M11 when teamwork answers are per
            team.
        use: The covariates to fit. Default: the codebook's; for CPS communication, grounding, planning and
            waiting_time. Several may be given.
        draws: Also write draws.csv, with every kept draw of every continuous parameter.
        chains: Markov chains, run in parallel.
        iterations: Iterations per chain, burn-in included. Default: until R-hat is below 1.01 and ESS above 400.
        burn_in: Iterations to discard from each chain. Default: 1000, or half of `iterations` if fewer.
        max_iterations: Without `iterations`, give up on convergence after this many per chain.
        priors: The set of priors. "learnt": Learnt from the items and players. "paper": As printed in the Team-CDM
            paper.
        prior: Replace one prior of the set. intercept, effect, interaction, coef and rasch_intercept take
            MEAN,VARIANCE; tau_variance, residual_variance and ability_variance take SHAPE,RATE; pi takes one
            number. Several may be given.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("run", locals())


def annotate(
    logs: Input | Sequence[Input] | Mapping[str, Input],
    *,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    out: PathLike | None = None,
    coder: Input | None = None,
    codebook: Input | None = None,
    vectors: str | None = None,
    encoder: str | None = None,
    lexicons: PathLike | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Code every chat and action of a log, and count the codes.

    Writes events.csv (a row per event, with its code, confidence and reason), counts.csv, roster.csv and
    levels.csv. It makes no report and no profiles: `run` does. Five million events take under 2 GB of memory.

    Args:
        logs: Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data frame or
            an earlier result. Several may be given.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        out: Folder for the results. A path.
        coder: A coder made by `train`, or none for a log that people coded in full. Default: the starter coder. A
            path, a data frame or an earlier result.
        codebook: A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes in
            the data. A path, a data frame or an earlier result.
        vectors: Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
            from the chats.
        encoder: A sentence encoder: a folder, or a Hugging Face name such as sentence-transformers/all-mpnet-
            base-v2.
        lexicons: A folder with your additions to slang.txt, terms.txt or words.txt. A path.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("annotate", locals())


def train(
    logs: Input | Sequence[Input] | Mapping[str, Input],
    *,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    out: PathLike | None = None,
    without_text: bool = False,
    with_starter: bool = False,
    description: str | None = None,
    method: str | None = None,
    k: int | None = None,
    epochs: int | None = None,
    fine_tune: bool = False,
    stack_predicted: bool = False,
    quick: bool = False,
    codebook: Input | None = None,
    vectors: str | None = None,
    encoder: str | None = None,
    lexicons: PathLike | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Train a chat coder on your own human codes.

    Learns word vectors from all the chats, coded or not, and a classifier from the coded ones. Writes one coder
    file, for `coder`. Ten thousand coded chats take a few seconds.

    Args:
        logs: Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data frame or
            an earlier result. Several may be given.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        out: The coder file to write. A path.
        without_text: Keep no chat text in the file, so that it can be shared; reasons then show codes alone.
        with_starter: Also learn from the starter coder's model-written chats, which helps while you have few CPS
            codes.
        description: Your own words about the coder, for the results that use it.
        method: How to classify chats. Default: stacked, and knn under 30 coded chats. "knn": The annotation
            paper's: averaged word vectors and nearest neighbours. "stacked": That vote with n-grams, punctuation
            and the turns around it, calibrated.
        k: Neighbours that vote. Default: 10, unless for knn cross-validation clearly prefers 5, 20 or 40.
        epochs: Passes when learning word vectors. Default: 50, and up to 300 for a small study.
        fine_tune: Train the encoder further on your codes: the most accurate coder, at minutes for each fold. The
            encoder must have a model.safetensors, as sentence-transformers/all-MiniLM-L6-v2 has.
        stack_predicted: Also learn from the labels of `predicted_column`, which the coder then needs.
        quick: Leave out the recurrent network that 2,000 coded chats allow: several times faster to train and to
            apply, for about .01 of kappa.
        codebook: A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes in
            the data. A path, a data frame or an earlier result.
        vectors: Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
            from the chats.
        encoder: A sentence encoder: a folder, or a Hugging Face name such as sentence-transformers/all-mpnet-
            base-v2.
        lexicons: A folder with your additions to slang.txt, terms.txt or words.txt. A path.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("train", locals())


def evaluate(
    logs: Input | Sequence[Input] | Mapping[str, Input],
    *,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    out: PathLike | None = None,
    folds: int | None = None,
    leave_one_out: bool = False,
    curve: bool = False,
    outcomes: Input | None = None,
    method: str | None = None,
    k: int | None = None,
    epochs: int | None = None,
    fine_tune: bool = False,
    stack_predicted: bool = False,
    quick: bool = False,
    codebook: Input | None = None,
    vectors: str | None = None,
    encoder: str | None = None,
    lexicons: PathLike | None = None,
    profile_method: str = "ward",
    clusters: int | None = None,
    cluster_rule: str | None = None,
    reference: Input | None = None,
    own_scale: bool = False,
    resamples: int = 200,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Measure by cross-validation how far a coder trained on your codes agrees with them.

    Each fold repeats all of `train`, the choice of method included, without its own teams' codes. Writes
    agreement.json, events.csv with the out-of-fold codes, the comparison of human and automated profiles, and a
    report.

    Args:
        logs: Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data frame or
            an earlier result. Several may be given.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        out: Folder for the results. A path.
        folds: Folds of whole teams. Default: 5, or 15 if few of the log's chats are coded.
        leave_one_out: Leave out one chat at a time, as the annotation paper does; implies `method` knn.
        curve: Also write learning-curve.csv: kappa after coding 100, 300, 1,000 ... chats.
        outcomes: A table of team or player or both, and numbers on which the profiles should differ. A path, a data
            frame or an earlier result.
        method: How to classify chats. Default: stacked, and knn under 30 coded chats. "knn": The annotation
            paper's: averaged word vectors and nearest neighbours. "stacked": That vote with n-grams, punctuation
            and the turns around it, calibrated.
        k: Neighbours that vote. Default: 10, unless for knn cross-validation clearly prefers 5, 20 or 40.
        epochs: Passes when learning word vectors. Default: 50, and up to 300 for a small study.
        fine_tune: Train the encoder further on your codes: the most accurate coder, at minutes for each fold. The
            encoder must have a model.safetensors, as sentence-transformers/all-MiniLM-L6-v2 has.
        stack_predicted: Also learn from the labels of `predicted_column`, which the coder then needs.
        quick: Leave out the recurrent network that 2,000 coded chats allow: several times faster to train and to
            apply, for about .01 of kappa.
        codebook: A TOML file of the codes, action rules and covariates. Default: the coder's, CPS, or the codes in
            the data. A path, a data frame or an earlier result.
        vectors: Pretrained fastText vectors: a .bin, .vec or .fifu file, or a Hugging Face name. Default: learn
            from the chats.
        encoder: A sentence encoder: a folder, or a Hugging Face name such as sentence-transformers/all-mpnet-
            base-v2.
        lexicons: A folder with your additions to slang.txt, terms.txt or words.txt. A path.
        profile_method: How to cluster the players. "ward": Ward's hierarchical clustering, as in the annotation
            paper. "kmeans": k-means, the best of ten seeded starts. "gmm": A Gaussian mixture with full
            covariances, started from k-means. "latent": Latent classes: a Poisson mixture of the counts.
        clusters: The number of profiles. Default: see `cluster_rule`.
        cluster_rule: How to choose that number. Default: bic for latent classes; otherwise four for the CPS codes
            and min-size for others. "four": Four, as the annotation paper found. "min-size": The paper's own rule:
            the most clusters, from 2 to 6, that leave each at least 20 players. "bic": The number of latent classes
            with the least BIC.
        reference: Assign the players to the profiles in an earlier profile-reference.json, in place of clustering.
            A path, a data frame or an earlier result.
        own_scale: With `reference`, standardise within this group, as when its task was shorter or longer.
        resamples: Bootstrap resamples behind the profiles' stability and the players' probabilities.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("evaluate", locals())


def review(
    logs: Input | Sequence[Input] | Mapping[str, Input],
    *,
    blind: int | None = None,
    stratify: bool = False,
    doubtful: int | None = None,
    raters: str | Sequence[str] | None = None,
    overlap: float = 0.25,
    codebook: Input | None = None,
    out: PathLike | None = None,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Make Excel sheets for people to code: a blind random sample, the chats that the coder doubts, and raters'
    disagreements.

    It takes a result folder, its events.csv, or a raw log. It writes blind-1.xlsx, doubtful-1.xlsx and
    adjudication-1.xlsx, or the next free number: no sheet is ever replaced. Fill in human_code and save. `run`,
    `annotate` and `evaluate` read the sheets of their `out` folder by themselves, and `codes` takes them from
    anywhere. All your codes override the automated ones, but only the blind ones test the coder and correct the
    findings.

    Args:
        logs: Logs (CSV, workbooks, SPSS, JSON, WebVTT or Zoom's chat), or folders of them. A path, a data frame or
            an earlier result. Several may be given.
        blind: How many chats to draw at random, with the automated code hidden. Default: 200, or 0 if there are
            disagreements to settle.
        stratify: Draw more of the chats that may have a rare code, and weight them accordingly.
        doubtful: How many of the least confident chats to draw. Default: as for `blind`.
        raters: The people who share the chats, each of whom gets a sheet. Several may be given.
        overlap: How much of the blind sample every rater codes: a share up to 1, or a number of chats.
        codebook: A TOML file of the codes, whose definitions and examples the sheets show. Default: that of the
            results, CPS, or the codes in the data. A path, a data frame or an earlier result.
        out: Folder for the sheets. Default: review, in the result folder. A path.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("review", locals())


def agree(
    tables: Input | Sequence[Input] | Mapping[str, Input],
    columns: str | Sequence[str],
    *,
    join_on: str | Sequence[str] | None = None,
    no_teams: bool = False,
    out: PathLike | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Measure how well two or more columns of labels agree.

    Writes agreement.json and tables of accuracy, Cohen's kappa, Gwet's AC1, the Bowker and Stuart-Maxwell
    tests, the confusion matrix and figures per code. Three or more columns add Fleiss' kappa and Krippendorff's
    alpha. Blanks are counted and left out. With a team column, intervals come from resampling whole teams.

    Args:
        tables: A table with a column per rater, or a table for each rater. A path, a data frame or an earlier
            result. Several may be given.
        columns: The columns of labels; the first is the reference. With several tables, one name each or one for
            all. Several may be given.
        join_on: The columns on which the rows of several tables are matched. Several may be given.
        no_teams: Ignore the team column, and treat the rows as independent.
        out: Folder for the results. A path.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("agree", locals())


def profile(
    counts: Input,
    *,
    out: PathLike | None = None,
    method: str = "ward",
    outcomes: Input | None = None,
    clusters: int | None = None,
    cluster_rule: str | None = None,
    reference: Input | None = None,
    own_scale: bool = False,
    resamples: int = 200,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Group players into profiles by their counts of each code.

    Writes profiles.csv, each profile's means and stability, the dendrogram, and profile-reference.json, to
    which later players can be assigned. With outcomes, or a levels.csv beside the counts, it writes
    validation.csv. From 6 to 99 players of the CPS scheme take the nearest published profile unless `clusters`
    is given. Ward's method takes up to 50,000 players; the others have no limit.

    Args:
        counts: A table of team, player and a column per code. A path, a data frame or an earlier result.
        out: Folder for the results. A path.
        method: How to cluster the players. "ward": Ward's hierarchical clustering, as in the annotation paper.
            "kmeans": k-means, the best of ten seeded starts. "gmm": A Gaussian mixture with full covariances,
            started from k-means. "latent": Latent classes: a Poisson mixture of the counts.
        outcomes: A table of team or player or both, and numbers on which the profiles should differ. A path, a data
            frame or an earlier result.
        clusters: The number of profiles. Default: see `cluster_rule`.
        cluster_rule: How to choose that number. Default: bic for latent classes; otherwise four for the CPS codes
            and min-size for others. "four": Four, as the annotation paper found. "min-size": The paper's own rule:
            the most clusters, from 2 to 6, that leave each at least 20 players. "bic": The number of latent classes
            with the least BIC.
        reference: Assign the players to the profiles in an earlier profile-reference.json, in place of clustering.
            A path, a data frame or an earlier result.
        own_scale: With `reference`, standardise within this group, as when its task was shorter or longer.
        resamples: Bootstrap resamples behind the profiles' stability and the players' probabilities.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("profile", locals())


def covariates(
    events: Input,
    *,
    out: PathLike | None = None,
    codebook: Input | None = None,
    responses: Input | None = None,
    q: Input | None = None,
    codes: Input | Sequence[Input] | Mapping[str, Input] | None = None,
    code_column: str | Sequence[str] | None = None,
    ignore_codes: bool = False,
    predicted_column: str | Sequence[str] | None = None,
    team_column: str | None = None,
    player_column: str | None = None,
    time_column: str | None = None,
    level_column: str | None = None,
    event_column: str | None = None,
    text_column: str | None = None,
    team_from_file: bool = False,
    exclude_player: str | Sequence[str] | None = None,
    time_unit: str | None = None,
    same_name_teams: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Compute each team's covariates from coded events.

    Writes covariates.csv, a row per team, not standardised. Human codes override automated ones, and random
    ones correct the rest. Given each member's own answers to the teamwork items, it adds answer_agreement and,
    with their times, waiting_time.

    Args:
        events: The events.csv of `annotate`, its folder, or a log in which every chat has a code. A path, a data
            frame or an earlier result.
        out: Folder for the results. A path.
        codebook: The scheme. Default: the codebook.toml beside the events, CPS, or the codes in the data. A path, a
            data frame or an earlier result.
        responses: Answers: player and a 0/1 column per item, or player,item,correct; with team where ids recur. A
            path, a data frame or an earlier result.
        q: Q-matrix: item,kind and a 0/1 column per attribute; the items level1 to level4 are answered by the log,
            and need no `responses`. A path, a data frame or an earlier result.
        codes: A separate sheet of human codes, or a folder of them, and later ones override. A path, a data frame
            or an earlier result. Several may be given.
        code_column: The column with the human codes, in any layout, or a 0/1 column per code, as in A,B,C. Default:
            human_code if there is one, or else code. Several may be given.
        ignore_codes: Read no human codes from the log itself.
        predicted_column: The log's column, or 0/1 columns, with another coder's labels, to take as the automated
            codes. Several may be given.
        team_column: The column with the team, or several that name it together, as in cohort,group. Default: team.
        player_column: The column with the player. Default: player.
        time_column: The column with the time or turn number. Default: time.
        level_column: The column with the level or task. Default: level.
        event_column: The column with the kind of event. Default: event.
        text_column: The column with the chat. Default: text.
        team_from_file: Each file, sheet or subfolder is one team, and gives it its name.
        exclude_player: A player, such as a facilitator, whose turns are context but enter no count, profile or
            covariate. Several may be given.
        time_unit: What the times count. Default: seconds, unless they look like something else. "seconds": Numbers
            are seconds. "milliseconds": Numbers are milliseconds. "minutes": Numbers are minutes. "turns": Numbers
            give only an order. "mm:ss": 12:30 is minutes and seconds. "hh:mm": 12:30 is hours and minutes.
        same_name_teams: What to do where one name may stand for several teams. Default: stop and ask. "join": A
            name always stands for one team. "split": Files that may hold different teams of one name do.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("covariates", locals())


def cdm_fit(
    responses: Input,
    q: Input,
    *,
    covariates: Input | None = None,
    use: str | Sequence[str] | None = None,
    model: str | None = None,
    out: PathLike | None = None,
    draws: bool = False,
    base: str | None = None,
    mechanism: str | Sequence[str] | None = None,
    tau: float | None = None,
    only: str | None = None,
    chains: int = 4,
    iterations: int | None = None,
    burn_in: int | None = None,
    max_iterations: int = 129000,
    priors: str = "learnt",
    prior: str | Sequence[str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Fit one model, and diagnose its items, players and teams.

    Writes posterior.csv, readable tables named cdm-*.csv, and cdm-fit.json for `cdm score`. Time grows in step
    with teams, items and iterations.

    Args:
        responses: Answers: a 0/1 column per item after any team and player, or team,player,item,correct. A path, a
            data frame or an earlier result.
        q: Q-matrix: item, kind (individual or teamwork, if there is any teamwork) and a 0/1 column per attribute. A
            path, a data frame or an earlier result.
        covariates: Team covariates for M7 to M12: team and columns of numbers or of levels. A path, a data frame or
            an earlier result.
        use: The covariates to fit. Default: all, or of collabscope's own covariates.csv those that `run` fits.
            Several may be given.
        model: The model. Default: the additive one that suits the data: M2, M5, M8 or M11, with :shared if
            teammates share answers; without teamwork, LLM.
        out: Folder for the results. A path.
        draws: Also write draws.csv, with every kept draw of every continuous parameter.
        base: How a player's own attributes enter an item: llm, dina or lcdm. Default: llm.
        mechanism: Give attributes their own mechanism: disjunctive, additive or conjunctive. Several may be given.
        tau: Fix every team's tau at this value (M8a is M8 with 1).
        only: Take only one kind of item, individual or teamwork (as in M8-1 and M8-2).
        chains: Markov chains, run in parallel.
        iterations: Iterations per chain, burn-in included. Default: until R-hat is below 1.01 and ESS above 400.
        burn_in: Iterations to discard from each chain. Default: 1000, or half of `iterations` if fewer.
        max_iterations: Without `iterations`, give up on convergence after this many per chain.
        priors: The set of priors. "learnt": Learnt from the items and players. "paper": As printed in the Team-CDM
            paper.
        prior: Replace one prior of the set. intercept, effect, interaction, coef and rasch_intercept take
            MEAN,VARIANCE; tau_variance, residual_variance and ability_variance take SHAPE,RATE; pi takes one
            number. Several may be given.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("cdm fit", locals())


def cdm_compare(
    responses: Input,
    q: Input,
    *,
    covariates: Input | None = None,
    use: str | Sequence[str] | None = None,
    models: str | Sequence[str] | None = None,
    out: PathLike | None = None,
    exact_up_to: int = 6,
    samples: int = 1000,
    likelihood_draws: int = 1000,
    draws: bool = False,
    base: str | None = None,
    mechanism: str | Sequence[str] | None = None,
    tau: float | None = None,
    only: str | None = None,
    chains: int = 4,
    iterations: int | None = None,
    burn_in: int | None = None,
    max_iterations: int = 129000,
    priors: str = "learnt",
    prior: str | Sequence[str] | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Fit several models and rank them by LOO, WAIC and DIC.

    The ranking is by how well a model predicts a whole team that it has not seen. Models of separate and of
    unified answers are ranked apart. Writes cdm-comparison.csv, cdm-models.csv and cdm-pareto-k.csv.

    Args:
        responses: Answers: a 0/1 column per item after any team and player, or team,player,item,correct. A path, a
            data frame or an earlier result.
        q: Q-matrix: item, kind (individual or teamwork, if there is any teamwork) and a 0/1 column per attribute. A
            path, a data frame or an earlier result.
        covariates: Team covariates for M7 to M12: team and columns of numbers or of levels. A path, a data frame or
            an earlier result.
        use: The covariates to fit. Default: all, or of collabscope's own covariates.csv those that `run` fits.
            Several may be given.
        models: The models, named as for `cdm fit`. Default: those of M1 to M12 that suit the data, their :shared
            forms, and models without team cognition. Several may be given.
        out: Folder for the results. A path.
        exact_up_to: Integrate exactly over teams whose size times the number of attributes is at most this, unless
            answers are shared; each step up doubles the time.
        samples: The size of the importance sample for each larger team.
        likelihood_draws: The posterior draws at which likelihoods are computed.
        draws: Also write each model's log likelihoods by draw and team, for R's loo package.
        base: How a player's own attributes enter an item: llm, dina or lcdm. Default: llm.
        mechanism: Give attributes their own mechanism: disjunctive, additive or conjunctive. Several may be given.
        tau: Fix every team's tau at this value (M8a is M8 with 1).
        only: Take only one kind of item, individual or teamwork (as in M8-1 and M8-2).
        chains: Markov chains, run in parallel.
        iterations: Iterations per chain, burn-in included. Default: until R-hat is below 1.01 and ESS above 400.
        burn_in: Iterations to discard from each chain. Default: 1000, or half of `iterations` if fewer.
        max_iterations: Without `iterations`, give up on convergence after this many per chain.
        priors: The set of priors. "learnt": Learnt from the items and players. "paper": As printed in the Team-CDM
            paper.
        prior: Replace one prior of the set. intercept, effect, interaction, coef and rasch_intercept take
            MEAN,VARIANCE; tau_variance, residual_variance and ability_variance take SHAPE,RATE; pi takes one
            number. Several may be given.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("cdm compare", locals())


def cdm_score(
    fit: Input,
    responses: Input,
    *,
    covariates: Input | None = None,
    out: PathLike | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Diagnose a new class, even one team, with a saved fit.

    Writes each player's mastery, and each team's tau and verdicts on the first study's scale. The intervals
    carry the uncertainty of that study's items.

    Args:
        fit: The result folder of `cdm fit` or `run`, or the cdm-fit.json in it. A path, a data frame or an earlier
            result.
        responses: The new answers to the same items, laid out as for `cdm fit`. A path, a data frame or an earlier
            result.
        covariates: The new teams' covariates, for a fit of M7 to M12. Default: the answers alone are used. A path,
            a data frame or an earlier result.
        out: Folder for the results. A path.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("cdm score", locals())


def cdm_simulate(
    *,
    model: str | None = None,
    out: PathLike | None = None,
    teams: int = 100,
    team_size: int | Sequence[int] | None = None,
    items: int = 15,
    attributes: int = 5,
    q: Input | None = None,
    coefficients: float | Sequence[float] | None = None,
    missing: float = 0,
    sharing: float | None = None,
    base: str | None = None,
    mechanism: str | Sequence[str] | None = None,
    tau: float | None = None,
    only: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Simulate answers from a model, as in section 3.1.1 of the Team-CDM paper.

    Writes responses.csv, q.csv and, for M7 to M12, covariates.csv, which `cdm fit` reads, and cdm-truth.csv.

    Args:
        model: The model, named as for `cdm fit`. Default: M8.
        out: Folder for the results. A path.
        teams: The number of teams.
        team_size: Members per team; several sizes are taken in turn. Several may be given.
        items: Items of each kind, individual and teamwork.
        attributes: The number of attributes.
        q: Your own Q-matrix, in place of `items` and `attributes`. A path, a data frame or an earlier result.
        coefficients: The true coefficient of each covariate, for M7 to M12. Several may be given.
        missing: The chance that an answer is missing.
        sharing: The share of teamwork answers that a team takes from one member. Default: 0.5 for a :shared model,
            and otherwise none.
        base: How a player's own attributes enter an item: llm, dina or lcdm. Default: llm.
        mechanism: Give attributes their own mechanism: disjunctive, additive or conjunctive. Several may be given.
        tau: Fix every team's tau at this value (M8a is M8 with 1).
        only: Take only one kind of item, individual or teamwork (as in M8-1 and M8-2).
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("cdm simulate", locals())


def cdm_study(
    plan: Input,
    *,
    out: PathLike | None = None,
    models: str | Sequence[str] | None = None,
    teams: int | Sequence[int] | None = None,
    items: int | Sequence[int] | None = None,
    replications: int | None = None,
    shard: str | None = None,
    merge: PathLike | Sequence[PathLike] | None = None,
    seed: int = 1,
    threads: int | None = None,
    anonymise: bool = False,
    key: PathLike | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Result:
    """Run a simulation study over a grid of conditions.

    Writes bias, RMSE, correlation, coverage and classification accuracy to cdm-study.csv. Each finished data
    set is kept in DIR/cdm-study-jobs, so the same command resumes an interrupted study.

    Args:
        plan: A TOML file, or the paper's study1 or study2. A path, a data frame or an earlier result.
        out: Folder for the results. A path.
        models: Replace the plan's models. Several may be given.
        teams: Replace the plan's numbers of teams. Several may be given.
        items: Replace the plan's numbers of items. Several may be given.
        replications: Replace the plan's number of replications.
        shard: Run only the Ith of N shares of the data sets, counting from 1, and write no tables.
        merge: Run nothing, but make the tables from the data sets finished in these folders and in `out`. A path.
            Several may be given.
        seed: Seed of every random choice.
        threads: Threads to use; results do not depend on it. Default: all cores.
        anonymise: Make results to share: with pseudonyms for players and teams, and no chat, date or single
            player's outcome.
        key: The secret key of the pseudonyms; made if missing. Default: collabscope/pseudonyms.key in your settings
            folder. A path.
        date_order: The order of day and month in dates such as 01/02/2024, where a file does not show it. "dmy":
            Day first: 1 February. "mdy": Month first: 2 January.
        decimal: The decimal mark in numbers such as 1,234, where a file does not show it. "point": 1,234.5.
            "comma": 1.234,5.
        encoding: The encoding of files that are not in UTF-8, such as windows-1250 or macintosh. Default: detected.
        sheet: The sheet to read from a workbook; for several workbooks, a list such as final,Sheet1.
    """
    return call("cdm study", locals())
