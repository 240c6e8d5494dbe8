import os
import subprocess
from pathlib import Path

import cmm
import geopandas
import numpy as np
import pandas
import pedpy
import pytest
import shapely

STUDIES = Path(__file__).parents[3] / "data" / "studies"
HALL = """
wkt = "POLYGON ((0 0, 30 0, 30 6, 0 6))"
seconds = 300
signal = [{ name = "go" }]
door = [{ name = "door", line = [[20, 0], [20, 6]] }]
exit = [{ name = "east", area = [29, 0, 30, 6] }, { name = "west", area = [0, 0, 1, 6] }]

[[population]]
name = "guests"
count = 20
area = [2, 0, 8, 6]
stages = [{ to = [10, 0, 16, 6], signal = "go" }]
exits = ["east"]
"""


def test_a_program_acts_between_the_steps() -> None:
    simulation = cmm.Simulation(cmm.Scenario.parse(HALL))
    simulation.step(300)
    assert (np.abs(simulation.positions[:, 0] - 13) < 3.4).all()
    simulation.send_to_exit(simulation.ids[:5], "west")
    simulation.set_door("door", False, will_open=True)
    simulation.set_signal("go")
    simulation.step(300)
    assert len(simulation.ids) == 15 and 17 < simulation.positions[:, 0].min() < simulation.positions[:, 0].max() < 20
    simulation.begin_period(2)
    obstacle = simulation.add_obstacle([[24, -1], [25, -1], [25, 4], [24, 4]])
    assert simulation.map.area == pytest.approx(176)
    simulation.set_door("door", True)
    simulation.step(None)
    simulation.remove_obstacle(obstacle)

    run = cmm.results(simulation)
    people, exits = pandas.DataFrame(run.people), pandas.DataFrame(run.exits).set_index("name")
    assert people.exit.value_counts().to_dict() == exits.people.to_dict() == {"east": 15, "west": 5}
    assert people[people.exit == "east"].time.median() == pytest.approx(exits.time_p50["east"])
    assert pandas.DataFrame(run.series)["exit.west.count"].iloc[-1] == 5
    assert pandas.DataFrame(run.squares).x.min() > 15 and run.report["no_route"] == 0
    with pytest.raises(cmm.Error, match="person 0 is not there"):
        simulation.pause([0])


def test_a_crowd_takes_controls_edits_doors_and_exits() -> None:
    editor = cmm.Editor(cmm.bake(shapely.box(0, 0, 20, 6)))
    editor.add_door("door", [[10, 0], [10, 6]])
    crowd = cmm.Crowd(editor.commit())
    ids = crowd.add([[2, 1], [2, 3], [2, 5]])
    crowd.set_door("door", False)
    crowd.go_to_exits(ids, [shapely.get_coordinates(shapely.box(19, 0, 20, 6))])
    crowd.step(0.1, 10)
    assert crowd.statuses == ["blocked"] * 3
    crowd.set_door("door", True)
    crowd.set_speed(ids, [0.5, 1, 1])
    crowd.pause(ids[2])
    crowd.step(0.1, 40)
    assert crowd.positions[:, 0] == pytest.approx([4, 6, 2], abs=0.4)
    wall = editor.add_obstacle([[14, -1], [15, -1], [15, 5], [14, 5]])
    editor.move(wall, (0, 2))
    assert crowd.set_map(editor.commit()) > 0
    crowd.teleport(ids[1], [12, 5])
    crowd.step()
    assert crowd.route(ids[1])[:, 1].min() < 1


def test_pedpy_takes_a_maps_polygon_with_its_thin_walls() -> None:
    hall = cmm.bake(shapely.box(0, 0, 10, 10), obstacles=[shapely.LineString([(5, 0), (5, 7)])])
    area = pedpy.WalkableArea(hall.polygon())
    assert area.area == pytest.approx(100, abs=1e-2) and not area.polygon.contains(shapely.Point(5, 3))


def test_geopandas_reads_the_results_in_their_coordinate_system(tmp_path: Path) -> None:
    def simulate(name: str) -> list[geopandas.GeoDataFrame]:
        outputs = {flag: tmp_path / f"{flag}.geojson" for flag in ("tracks", "flows", "density-map")}
        flags = [f"--{flag}={path}" for flag, path in outputs.items()]
        command = [os.environ["CMM"], "sim", STUDIES / name, "--seconds=90", *flags]
        subprocess.run([*command, *(["--set=population.0.present=false"] * (name == "square.toml"))], check=True)
        return [geopandas.read_file(path) for path in outputs.values()]

    town = cmm.Scenario.load(STUDIES / "square.toml").map
    tracks, flows, squares = simulate("square.toml")
    ground = town.polygon().buffer(0.3)
    assert all(frame.crs.is_geographic and len(frame) > 0 for frame in (tracks, flows, squares))
    assert tracks.to_crs(town.projection).within(ground).all() and flows.to_crs(town.projection).within(ground).all()
    corner = geopandas.GeoSeries([shapely.Point(500, 400)], crs=town.projection).to_crs(4326)
    assert corner.get_coordinates().to_numpy() == pytest.approx(town.to_lonlat([500, 400]), abs=1e-8)
    assert town.from_lonlat(town.to_lonlat([500, 400]))[0] == pytest.approx([500, 400])

    tracks, _, squares = simulate("venue.toml")
    assert tracks.crs.is_engineering and tracks.id.nunique() == 1000 and set(squares.level) <= set("ABCDEF")
