#!/usr/bin/env python3
"""Team-CDM benchmarks, each printed as a Markdown table. Build with `cargo build --release` first.

jags        effective samples per CPU second beside JAGS, on the simulated data in M8/ and M11/
scale       time and memory as teams, attributes and team size grow
ecpe DIR    the LLM beside the estimates of R's CDM package, on real data
study DIR   the tables of docs/team-cdm-studies.md, from the results of `cdm study` in DIR
"""

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
BINARY = os.environ.get("COLLABSCOPE", str(HERE / "../../target/release/collabscope"))
# The parameters whose effective sample sizes are compared.
COMPARED = ("intercept", "effect", "tau", "coef", "sigma")
ITERATIONS, BURN_IN, CHAINS = "5000", "3000", "2"
SAMPLING = ["--iterations", ITERATIONS, "--burn-in", BURN_IN, "--chains", CHAINS]


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def show(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def head(*names: str) -> None:
    show(names)
    print("|---" * len(names) + "|")


def cdm(*args: object) -> tuple[float, float]:
    """Runs a `cdm` command. Returns the CPU seconds and peak megabytes of the whole process."""
    with tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen([BINARY, "cdm", *map(str, args)], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            messages.seek(0)
            sys.exit(messages.read())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def inputs(folder: Path) -> list[str]:
    files = {name: folder / f"{name}.csv" for name in ("responses", "q", "covariates")}
    return [f"--{name}={path}" for name, path in files.items() if path.exists()]


def effective_sizes(posterior: Path) -> tuple[float, float]:
    sizes = [float(row["ess"]) for row in rows(posterior) if row["parameter"].startswith(COMPARED)]
    return statistics.median(sizes), min(sizes)


def jags(scratch: Path) -> None:
    head("Data", "Sampler", "CPU seconds", "Median ESS", "Least ESS", "Median, times JAGS", "Worst, times JAGS")
    for model in ("M8", "M11"):
        peer = [HERE / "jags_peer.R", HERE / model, model, ITERATIONS, BURN_IN, CHAINS, scratch / "jags.csv"]
        subprocess.run(["Rscript", *map(str, peer)], check=True)
        peer_seconds = json.loads((scratch / "jags.json").read_text())["cpu_s"]
        peer_sizes = effective_sizes(scratch / "jags.csv")
        show([model, "JAGS", f"{peer_seconds:.0f}", *(f"{size:.0f}" for size in peer_sizes), 1, 1])
        for seed in (1, 2, 3):
            out = scratch / "ours"
            seconds, _ = cdm("fit", *inputs(HERE / model), "--model", model, "--seed", seed, "--out", out, *SAMPLING)
            sizes = effective_sizes(out / "posterior.csv")
            ratios = [own / seconds / (theirs / peer_seconds) for own, theirs in zip(sizes, peer_sizes, strict=True)]
            show([model, f"ours, seed {seed}", f"{seconds:.2f}", *(f"{value:.0f}" for value in [*sizes, *ratios])])


def scale(scratch: Path) -> None:
    head("Teams", "Size", "K", "Items", "Fit, s", "Fit, MB", "Median ESS", "Compare, s", "Compare, MB", "Its error")
    designs = [(100, 2, 5), (400, 2, 5), (4000, 2, 5), (100, 2, 8), (100, 4, 8), (100, 8, 8)]
    for teams, size, attributes in designs:
        data, out = scratch / "data", scratch / "out"
        design = ["--teams", teams, "--team-size", size, "--attributes", attributes, "--items", 3 * attributes]
        cdm("simulate", "--model", "M8", *design, "--out", data)
        fit = cdm("fit", *inputs(data), "--model", "M8", "--out", out, *SAMPLING)
        compare = cdm("compare", *inputs(data), "--models", "M8", "--out", out, *SAMPLING)
        median = effective_sizes(out / "posterior.csv")[0]
        error = float(rows(out / "cdm-models.csv")[0]["integration_error"])
        figures = f"{fit[0]:.1f} {fit[1]:.0f} {median:.0f} {compare[0]:.1f} {compare[1]:.0f} {error:.2f}"
        show([teams, size, attributes, 6 * attributes, *figures.split()])


def ecpe(scratch: Path, data: Path) -> None:
    seconds, _ = cdm("fit", *inputs(data), "--model", "LLM", "--out", scratch)
    ours = {row["parameter"]: float(row["mean"]) for row in rows(scratch / "posterior.csv")}
    theirs = [row for row in rows(data / "cdm_llm_estimates.csv") if row["parameter"].startswith(COMPARED)]
    gaps = [abs(ours[row["parameter"]] - float(row["estimate"])) for row in theirs]
    head("Item parameters", "RMS difference", "Largest", "CPU seconds")
    show([len(gaps), f"{math.sqrt(statistics.fmean(gap**2 for gap in gaps)):.3f}", f"{max(gaps):.3f}", round(seconds)])


def study(results: Path) -> None:
    cells: dict[tuple[str, ...], dict[str, float]] = {}
    for row in rows(results / "cdm-study.csv"):
        key = (row["fitted"], row["teams"], row["items"])
        cells.setdefault(key, {})[f"{row['parameter']} {row['measure']}"] = float(row["value"])
    measures = ["g rmse", "h rmse", "tau rmse", "tau correlation", "tau coverage"]
    measures += ["attributes caa", "players cap", "teams cap", "marginal loo", "marginal loo_best"]
    measures = [name for name in measures if any(name in own for own in cells.values())]
    head("fitted", "teams", "items", *measures)
    for labels, own in cells.items():
        show([*labels, *(f"{own[name]:.3f}" if name in own else "" for name in measures)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=["jags", "scale", "ecpe", "study"])
    parser.add_argument("dir", nargs="?", type=Path)
    args = parser.parse_args()
    if args.benchmark in ("ecpe", "study") and args.dir is None:
        parser.error(f"{args.benchmark} needs DIR")
    with tempfile.TemporaryDirectory() as scratch:
        if args.benchmark == "jags":
            jags(Path(scratch))
        elif args.benchmark == "scale":
            scale(Path(scratch))
        elif args.benchmark == "ecpe":
            ecpe(Path(scratch), args.dir)
        else:
            study(args.dir)


if __name__ == "__main__":
    main()
