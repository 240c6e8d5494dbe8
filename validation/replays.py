"""Holds the replays of the filmed experiments against the films."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from films import FITTED, MEASURES, Films
from matplotlib.patches import Rectangle

SEEDS = 10
# The experiments whose trajectories the corpus has, with their files and the metres in each unit of those.
FILMED = {"ao-300": ("traj_AO_300.txt", 1.0), "bo-360-160-160": ("bo-360-160-160.txt", 0.01)}


def print_errors(films: Films) -> None:
    print("| run | fitted | flow | density | speed |\n|---|---|---|---|---|")
    errors = {}
    for name in films.runs:
        results = films.run([(name, {"seed": seed}) for seed in range(SEEDS)])
        errors[name] = films.errors(name, {key: np.mean([result[key] for result in results]) for key in MEASURES})
        cells = (f"{error:+.0%}" for error in errors[name])
        print(f"| {name} | {'yes' if name in FITTED else 'no'} |", " | ".join(cells), "|", flush=True)
    for is_fitted in True, False:
        means = np.abs([own for name, own in errors.items() if (name in FITTED) == is_fitted]).mean(axis=0)
        print(f"| mean size | {'yes' if is_fitted else 'no'} |", " | ".join(f"{mean:.0%}" for mean in means), "|")
    print()


def draw_trails(films: Films, folder: Path, out: Path) -> None:
    figure, charts = plt.subplots(1, 2 * len(FILMED), figsize=(13, 4.6), layout="constrained")
    for (name, (file, unit)), pair in zip(FILMED.items(), charts.reshape(-1, 2), strict=True):
        rows = np.loadtxt(folder / file, usecols=range(4))
        filmed = [rows[rows[:, 0] == person, 2:] * unit for person in np.unique(rows[:, 0])]
        ours = [np.array(track) for track in films.run([(name, {})], with_tracks=True)[0]["tracks"]]
        low, high = np.vstack(filmed).min(axis=0), np.vstack(filmed).max(axis=0)
        for axes, tracks, title in zip(pair, (filmed, ours), ("film", "cmm"), strict=True):
            for x0, y0, x1, y1 in films.runs[name]["floor"]:
                axes.add_patch(Rectangle((x0, y0), x1 - x0, y1 - y0, color="0.93"))
            for track in tracks:
                axes.plot(*track.T, color="C0" if track[-1, 1] > track[0, 1] else "C3", linewidth=0.25)
            axes.set(title=f"{name}: {title}", aspect=1, xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    figure.savefig(out, dpi=90)
