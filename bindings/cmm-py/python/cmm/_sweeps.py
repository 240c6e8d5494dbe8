"""Sweeps, on this machine or on a Dask cluster."""

import math
import pickle
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from os import cpu_count
from typing import TYPE_CHECKING, Any

from ._native import Error, Scenario, estimates
from ._runs import run, vary

if TYPE_CHECKING:
    import distributed

MOST_RUNS = 1_000_000


def _figures(values: Mapping[str, object], scenario: Scenario) -> list[tuple[str, float]]:
    return list(run(vary(scenario, values), every=None).figures.items())


def sweep(
    scenario: Scenario,
    parameters: Mapping[str, Iterable[object]],
    *,
    seeds: int = 10,
    client: "distributed.Client | None" = None,
) -> list[dict[str, Any]]:
    """Runs every combination of the parameters on several seeds, here or on a Dask client's workers.

    Gives a row for each combination and figure, ready for `pandas.DataFrame`: the parameters, `figure`, `runs`,
    `mean`, and `margin`, which is half of the mean's 95% confidence interval. `by_seed` has each run's own value.
    Where it ran makes no difference.
    """
    lists = [[values] if isinstance(values, str) else list(values) for values in parameters.values()]
    if not 1 <= (count := seeds * math.prod(map(len, lists))) <= MOST_RUNS:
        raise Error(f"a sweep has from 1 to {MOST_RUNS} runs, and this has {count}")
    cases = [dict(zip(parameters, values, strict=True)) for values in product(*lists)]
    # This also checks every combination before any is run.
    firsts = [vary(scenario, case).seed for case in cases]
    runs = [
        case | {"seed": first + offset} for case, first in zip(cases, firsts, strict=True) for offset in range(seeds)
    ]
    if client is None:
        with ThreadPoolExecutor(cpu_count()) as pool:
            results = list(pool.map(partial(_figures, scenario=scenario), runs))
    else:
        # Scattered data would be lost with its worker, but a task is run again.
        shared = client.submit(pickle.loads, pickle.dumps(scenario))
        results = client.gather(client.map(_figures, runs, scenario=shared, pure=False))
    rows = []
    for index, (case, first) in enumerate(zip(cases, firsts, strict=True)):
        own = results[index * seeds : (index + 1) * seeds]
        by_name = [dict(figures) for figures in own]
        for name, number, mean, margin in estimates(own):
            by_seed = {first + offset: figures[name] for offset, figures in enumerate(by_name) if name in figures}
            rows.append(case | {"figure": name, "runs": number, "mean": mean, "margin": margin, "by_seed": by_seed})
    return rows
