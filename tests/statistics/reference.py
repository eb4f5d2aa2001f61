"""Writes a synthetic table of runs, and what statsmodels makes of it, for the experiment's tests.

Run it as `python reference.py`, after `pip install statsmodels`.
"""

import itertools
import json
import random
import re
import warnings
from pathlib import Path

import pandas as pd
from scipy.stats import f as fisher
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

HERE = Path(__file__).parent
CASES = {"baseline": "Baseline", "dep": "+Dep", "amr": "+AMR"}
MAIN_EFFECTS = ["setting", "source", "target", "case", "K"]
TERMS = [*MAIN_EFFECTS, "case:setting", "case:source", "case:target", "case:K", "K:setting"]
# The terms that contain each term. A run's source implies its setting.
CONTAINED_IN = {
    "setting": ["source", "case:setting", "case:source", "K:setting"],
    "source": ["case:source"],
    "target": ["case:target"],
    "case": ["case:setting", "case:source", "case:target", "case:K"],
    "K": ["case:K", "K:setting"],
    "case:setting": ["case:source"],
}

Figures = dict[str, list[float]]


def synthesize() -> pd.DataFrame:
    """Three corpora that are each other's sources. Some runs are left out, to unbalance it."""
    noise = random.Random(0)
    rows = []
    grid = itertools.product([0, 1], "abc", CASES, [1, 5], ["scratch", *"abc"])
    for seed, target, case, shots, source in grid:
        if source == target or (seed, target, shots) == (1, "c", 5):
            continue
        gain = {"scratch": 0, "a": 1, "b": 5, "c": 3}[source]
        graph = {"baseline": 0, "dep": 2, "amr": 1}[case] * (1 + gain / 4)
        score = {"a": 30, "b": 40, "c": 20}[target] + 3 * shots + gain / shots + graph
        rows.append((target, source, case, shots, seed, round(noise.gauss(score, 2), 2)))
    return pd.DataFrame(rows, columns=["target", "source", "case", "K", "seed", "f1"])


def formula(terms: list[str]) -> str:
    return "f1 ~ " + " + ".join(terms)


def summary(runs: pd.DataFrame, terms: list[str], effects: Figures) -> dict[str, object]:
    model = ols(formula(terms), runs).fit()
    named = {term.replace(":", " × "): figures for term, figures in effects.items()}
    return {"effects": named, "residual_df": int(model.df_resid), "r_squared": model.rsquared}


def type_two(runs: pd.DataFrame, dropped: str) -> dict[str, object]:
    """statsmodels' own Type II table, which needs a design of full rank."""
    terms = [term for term in TERMS if dropped not in term]
    table = anova_lm(ols(formula(terms), runs).fit(), typ=2).drop("Residual")
    effects = {
        str(term): [int(row["df"]), row["sum_sq"], row["F"], row["PR(>F)"]]
        for term, row in table.iterrows()
    }
    return summary(runs, terms, effects)


def nested_models(runs: pd.DataFrame) -> dict[str, object]:
    """Type II by its definition, for the design in which sources are nested in the setting."""
    whole = ols(formula(TERMS), runs).fit()
    effects = {}
    for term in TERMS:
        others = [other for other in TERMS if other not in [term, *CONTAINED_IN.get(term, [])]]
        models = [ols(formula(terms), runs).fit() for terms in (others, [*others, term])]
        step = anova_lm(*models, scale=whole.scale).iloc[1]
        p = fisher.sf(step["F"], step["df_diff"], whole.df_resid)
        effects[term] = [int(step["df_diff"]), step["ss_diff"], step["F"], p]
    return summary(runs, TERMS, effects)


def family(runs: pd.DataFrame, factor: str, divider: str | None) -> Figures:
    """Paired t tests between the levels of `factor`, within each level of `divider`."""
    contrasts = {
        "case": list(itertools.combinations(CASES.values(), 2)),
        "source": [("scratch", source) for source in "abc"],
    }[factor]
    matched = [key for key in ["target", "source", "case", "K", "seed"] if key != factor]
    parts = {"all": runs}
    if divider:
        parts = {f"{divider} = {level}": part for level, part in runs.groupby(divider)}
    tests = {}
    for (within, part), (against, level) in itertools.product(parts.items(), contrasts):
        scores = part.pivot(index=matched, columns=factor, values="f1")
        differences = (scores[level] - scores[against]).dropna()
        t, p, _ = DescrStatsW(differences).ttest_mean(0)
        tests[f"{level} - {against}, {within}"] = [len(differences), differences.mean(), t, p]
    corrected = multipletests([test[3] for test in tests.values()], method="holm")[1]
    return {name: [*test, p] for (name, test), p in zip(tests.items(), corrected, strict=True)}


def main() -> None:
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")
    runs = synthesize()
    runs.to_csv(HERE / "runs.csv", index=False)
    runs = runs.assign(
        K=runs["K"].astype(str),
        case=runs["case"].map(CASES),
        setting=runs["source"].where(runs["source"] == "scratch", "transfer"),
    )
    comparisons: Figures = {}
    for divider in [None, "K", "target", "setting"]:
        comparisons |= family(runs, "case", divider)
    for divider in [None, "K", "case"]:
        comparisons |= family(runs, "source", divider)
    reference = {
        "whole": nested_models(runs),
        "one_source": type_two(runs[runs["source"].isin(["scratch", "a"])], "source"),
        "transfer_only": type_two(runs[runs["setting"] == "transfer"], "setting"),
        "comparisons": comparisons,
    }
    text = json.dumps(reference, indent=1, ensure_ascii=False)
    text = re.sub(r"\[[^]]*]", lambda figures: json.dumps(json.loads(figures[0])), text)
    (HERE / "reference.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
