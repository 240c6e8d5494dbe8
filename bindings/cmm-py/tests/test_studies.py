import os
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cmm
import distributed
import numpy as np
import pedpy
import pytest

SCENARIO = """
level = "room.wkt"
seconds = 60

[[population]]
count = 20
area = [0, 0, 5, 6]
exits = [[11, 2, 12, 4]]

[[line]]
name = "door"
line = [[8, 2], [8, 4]]
"""


@pytest.fixture
def scenario(tmp_path: Path) -> cmm.Scenario:
    """Its files are gone, as they would be on another machine."""
    (tmp_path / "room.wkt").write_text("POLYGON ((0 0, 6 0, 6 2, 12 2, 12 4, 6 4, 6 6, 0 6))")
    (tmp_path / "room.toml").write_text(SCENARIO)
    loaded = cmm.Scenario.load(tmp_path / "room.toml")
    (tmp_path / "room.wkt").unlink()
    return loaded


def test_a_scenario_pickles_with_its_map(scenario: cmm.Scenario) -> None:
    stored = (Path(__file__).parent / "version-1.pickle").read_bytes()
    copies = [
        scenario,
        pickle.loads(pickle.dumps(scenario)),
        pickle.loads(stored),
        cmm.Scenario.parse(SCENARIO, scenario.map),
    ]
    assert len({cmm.run(copy).trajectories.positions.tobytes() for copy in copies}) == 1


def test_pedpy_counts_what_the_scenario_does(scenario: cmm.Scenario) -> None:
    result = cmm.run(cmm.vary(scenario, {"population.0.speed": {"min": 1, "max": np.float64(1.5)}}), every=2)
    line = pedpy.MeasurementLine([(8, 2), (8, 4)])
    _, crossings = pedpy.compute_n_t(traj_data=result.trajectories.to_pedpy(), measurement_line=line)
    assert len(crossings) == result.figures["door.count"] == 20
    assert crossings.frame.max() / result.trajectories.frame_rate == pytest.approx(
        result.report["lines"][0]["last"], abs=0.25
    )


def test_a_sweep_gives_the_mean_of_its_seeds_and_checks_first(scenario: cmm.Scenario) -> None:
    times = [cmm.run(cmm.vary(scenario, {"seed": seed})).figures["evacuation_time"] for seed in range(3)]
    (row,) = (
        row for row in cmm.sweep(scenario, {"model": ["anticipation"]}, seeds=3) if row["figure"] == "evacuation_time"
    )
    assert (row["mean"], row["margin"]) == pytest.approx((np.mean(times), 4.303 * np.std(times, ddof=1) / 3**0.5))
    assert row["by_seed"] == dict(enumerate(times))
    with pytest.raises(cmm.Error, match="did you mean `count`"):
        cmm.sweep(scenario, {"population.0.cont": [1]})


def test_a_sweep_on_dask_survives_a_killed_worker(scenario: cmm.Scenario) -> None:
    parameters, seeds = {"population.0.count": [10, 25], "model": ["anticipation", "orca"]}, 12
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster) as client, ThreadPoolExecutor() as pool:
        processes = client.run(os.getpid)
        rows = pool.submit(cmm.sweep, scenario, parameters, seeds=seeds, client=client)
        # The victim holds results, and has more to do.
        victims: list[str] = []
        while not victims:
            assert not rows.done(), rows.result()
            time.sleep(0.01)
            busy = client.processing()
            victims = [worker for worker, held in client.has_what().items() if len(held) > 3 and busy[worker]]
        os.kill(processes[victims[0]], signal.SIGKILL)
        assert not rows.done()
        assert rows.result(timeout=200) == cmm.sweep(scenario, parameters, seeds=seeds)
