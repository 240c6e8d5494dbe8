import pickle
import threading
from pathlib import Path

import cmm
import numpy as np
import pytest
import shapely

DATA = Path(__file__).parents[3] / "data"
HALL, PILLAR = shapely.box(0, 0, 20, 10), shapely.box(8, 2, 12, 8)


@pytest.fixture
def hall() -> cmm.Map:
    return cmm.bake(HALL, obstacles=[PILLAR])


def test_a_level_is_the_same_however_it_is_given(hall: cmm.Map, tmp_path: Path) -> None:
    (tmp_path / "hall.wkt").write_text((HALL - PILLAR).wkt)
    hall.save(tmp_path / "hall.cmm")
    same = [
        cmm.bake(HALL - PILLAR),
        cmm.bake(shapely.GeometryCollection([HALL, shapely.Polygon()]), np.array([shapely.force_3d(PILLAR), None])),
        cmm.bake(tmp_path / "hall.wkt"),
        cmm.Map.load(tmp_path / "hall.cmm"),
        pickle.loads(pickle.dumps(hall)),
    ]
    assert {other.to_bytes() for other in same} == {hall.to_bytes()}
    assert (hall.area, hall.bounds) == (176, (0, 0, 20, 10))


def test_clearance_is_shapelys_distance(hall: cmm.Map) -> None:
    points, floor = np.random.default_rng(0).uniform(-1, 21, (2, 500)).T, HALL - PILLAR
    distances = shapely.distance(shapely.points(points), floor.boundary)
    np.testing.assert_allclose(hall.clearance(points), np.where(shapely.contains_xy(floor, points), distances, np.nan))


def test_paths_keep_their_radius_and_batches_agree(hall: cmm.Map) -> None:
    planner = cmm.Planner(hall)
    planner.prepare(0.5)
    for path in planner.path([2, 5], [18, 5], 0.5), planner.smooth_path([2, 5], [18, 5], 0.5, seed=1):
        assert shapely.LineString(path).distance(PILLAR) > 0.499
    goals = [[18, 5], [10, 5], [2, 9]]
    np.testing.assert_allclose(planner.lengths([2, 5], goals, optimal=True), [4 + 2 * np.hypot(6, 3), np.inf, 4])
    assert [path is None for path in planner.paths([2, 5], goals)] == [False, True, False]
    with pytest.raises(cmm.NoPath):
        planner.path([2, 5], [18, 5], 1.5)
    with pytest.raises(cmm.NoPath):
        cmm.Planner(cmm.bake([HALL, shapely.LineString([(5, 0), (5, 10)])])).path([2, 5], [18, 5])


def test_points_have_heights_on_a_map_with_floors() -> None:
    floors = cmm.bake(DATA / "five-storeys.geojson")
    places = cmm.Crowd(floors).free_places(50)
    low, high = places[places[:, 2].argsort()[[0, -1]]]
    assert high[2] - low[2] > 9
    np.testing.assert_allclose(cmm.Planner(floors).path(low, high)[[0, -1]], [low, high], atol=1e-3)


def test_a_crowd_arrives_alone_and_in_a_group(hall: cmm.Map) -> None:
    crowd, starts = cmm.Crowd(hall, seed=1), np.column_stack([np.full(8, 2), np.arange(1, 9)])
    ids = crowd.add(starts, radius=np.linspace(0.2, 0.3, 8), speed=1.4)
    crowd.go_to(ids[:5], starts[:5] + [16, 0])
    crowd.send_group(crowd.add_group(ids[5:]), [16, 8])
    before = crowd.snapshot()
    assert sorted(crowd.step(steps=300)) == list(ids)
    assert crowd.positions[:, 0].min() > 14 and np.abs(crowd.velocities).max() < 0.1
    after = crowd.state_hash
    crowd.restore(before)
    assert cmm.record(crowd, 30, every=7).positions.shape == (43 * 8, 2) and crowd.state_hash == after


def test_bad_input_is_named_and_changes_nothing(hall: cmm.Map) -> None:
    crowd = cmm.Crowd(hall)
    gone, kept = crowd.add([[1, 1], [2, 2]])
    crowd.remove(gone)
    for call, words in [
        (lambda: crowd.add([[3, 3], [10, 5]]), "row 1"),
        (lambda: crowd.add(np.zeros((2, 4))), r"shape \[2, 4\]"),
        (lambda: crowd.add([[3, 3]], radius=[1, 2]), "`radius`"),
        (lambda: crowd.remove([kept, gone]), "agent"),
        (lambda: cmm.Crowd(hall, model="orka"), "orca"),
        (lambda: cmm.Planner(hall).lengths([1, 1], [2, 2], -1), "radius"),
        (lambda: cmm.bake("nowhere.wkt"), "nowhere.wkt"),
        (lambda: cmm.Map.from_bytes(hall.to_bytes()[:-1]), "damaged"),
    ]:
        with pytest.raises(cmm.Error, match=words):
            call()
    assert list(crowd.ids) == [kept]


def test_other_threads_run_during_a_step(hall: cmm.Map) -> None:
    crowd = cmm.Crowd(hall, threads=1)
    crowd.roam(crowd.add(crowd.free_places(100)))
    worker, was_busy = threading.Thread(target=crowd.step, args=(0.1, 500)), False
    worker.start()
    while worker.is_alive() and not was_busy:
        try:
            len(crowd)
        except RuntimeError:
            was_busy = True
    worker.join()
    assert was_busy


def test_triangles_bake_with_their_heights() -> None:
    vertices, faces = [[0, 0, 0], [10, 2, 0], [10, 2, 10], [0, 0, 10]], [[0, 2, 1], [0, 3, 2]]
    slope = cmm.bake_triangles(vertices, faces, up="y")
    assert np.allclose(cmm.Planner(slope).path([1, 5, 0], [9, 5, 2]), [[1, 5, 0.2], [9, 5, 1.8]])
    with pytest.raises(cmm.Error, match="index -1"):
        cmm.bake_triangles(vertices, [[0, 1, -1]])
    with pytest.raises(cmm.Error, match="no walkable"):
        cmm.bake_triangles(vertices, faces, up="y", slope=5)
