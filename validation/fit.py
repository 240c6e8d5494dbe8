"""Fits the default model's parameters to half of the filmed experiments, by CMA-ES.

    fit.py FILMS_PROGRAM RUNS.json [GENERATIONS]

It starts from the present defaults, and prints the mean of each generation as a scenario's `[parameters]`.
"""

import sys
from pathlib import Path

import cma
import numpy as np
from films import FITTED, Films, Record

POPULATION = 16
# Of the logarithm of each parameter.
FIRST_SPREAD = 0.18
# The weights of the errors in flow, density and speed, and of the share of people who move backwards.
WEIGHTS = np.array([1.5, 0.4, 0.6])
BACKWARDS_WEIGHT = 8.0
# A door with a crush on both sides, in which headings must not swing more often than this, a second.
SCENARIOS = Path(__file__).parent.parent / "data" / "scenarios"
CRUSH = str(SCENARIOS / "door-swap.toml")
MOST_REVERSALS = 0.2
# A square with room enough, in which a contact in a step costs this much.
PLAZA = str(SCENARIOS / "plaza.toml")
CONTACT_WEIGHT = 1e-4
TRIALS = (*FITTED, CRUSH, PLAZA)
# A weak pull towards the start keeps what the films cannot tell from drifting.
PULL = 0.01


def loss(films: Films, results: list[Record]) -> float:
    *results, crush, plaza = results
    bumping = CONTACT_WEIGHT * plaza["quality"]["contacts"]
    swinging = max(crush["quality"]["reversals_per_second"] - MOST_REVERSALS, 0)
    errors = np.abs([films.errors(name, result) for name, result in zip(FITTED, results, strict=True)])
    backwards = max(result["backwards"] for result in results)
    jammed = np.mean([result["left_behind"] > 0 for result in results])
    return float(
        errors.mean(axis=0) @ WEIGHTS
        + 0.3 * errors[:, 0].max()
        + BACKWARDS_WEIGHT * backwards
        + jammed
        + swinging
        + bumping
    )


def main() -> None:
    films = Films(sys.argv[1], Path(sys.argv[2]))
    start = np.array([value for value, _ in films.parameters.values()])
    low, high = np.array([limits for _, limits in films.parameters.values()]).T

    def parameters(logs: np.ndarray) -> dict[str, float]:
        return dict(zip(films.parameters, np.clip(start * np.exp(logs), low, high).round(3).tolist(), strict=True))

    search = cma.CMAEvolutionStrategy(0 * start, FIRST_SPREAD, {"popsize": POPULATION, "seed": 1, "verbose": -9})
    for generation in range(int(sys.argv[3]) if len(sys.argv) > 3 else 60):
        tried = search.ask()
        # Each generation has a seed of its own, none of which the reported figures use.
        settings = [{"seed": 1000 + generation, "parameters": parameters(logs)} for logs in tried]
        results = films.run([(name, own) for own in settings for name in TRIALS])
        losses = [
            loss(films, results[index * len(TRIALS) :][: len(TRIALS)]) + PULL * float(np.mean(np.square(logs)))
            for index, logs in enumerate(tried)
        ]
        search.tell(tried, losses)
        mean = ", ".join(f"{name} = {value}" for name, value in parameters(search.mean).items())
        print(f"{generation}: median loss {np.median(losses):.3f}, parameters = {{ {mean} }}", flush=True)


if __name__ == "__main__":
    main()
