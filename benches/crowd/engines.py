"""Runs a scene in RVO2 or JuPedSim, and writes what benches/src/trial.rs does.

Usage: engines.py rvo2|jupedsim FOLDER
"""

import json
import sys
import time
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

PATIENCE = 30.0
Scene = dict[str, Any]
Points: TypeAlias = NDArray[np.float64]


class Engine(Protocol):
    def prepare(self) -> None: ...
    def step(self) -> None: ...
    def positions(self) -> Points: ...


def resident_bytes() -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024.0 * next(int(line.split()[1]) for line in lines if line.startswith("RssAnon:"))


class Rvo2:
    """Ten neighbours and the walls. Following cmm's routes is not timed."""

    def __init__(self, scene: Scene) -> None:
        import pyrvo

        self.world = pyrvo.RVOSimulator(scene["dt"], scene["range"], 10, 1.0, 0.5, scene["radius"], 2.0)
        for ring in (ring for polygon in scene["polygons"] for ring in polygon):
            self.world.add_obstacle([tuple(corner) for corner in reversed(ring)])
        self.world.process_obstacles()
        walkers = scene["walkers"]
        longest = max(len(walker["route"]) for walker in walkers)
        self.routes = np.array([w["route"] + w["route"][-1:] * (longest - len(w["route"])) for w in walkers])
        self.speeds = np.array([walker["speed"] for walker in walkers])
        self.next = np.zeros(len(walkers), int)
        self.before = resident_bytes()
        for walker in walkers:
            self.world.set_agent_max_speed(self.world.add_agent(tuple(walker["route"][0])), 1.3 * walker["speed"])

    def prepare(self) -> None:
        here, everyone = self.positions(), np.arange(len(self.next))
        ahead = np.minimum(self.next + 1, self.routes.shape[1] - 1)
        own, later = (np.linalg.norm(self.routes[everyone, index] - here, axis=1) for index in (self.next, ahead))
        self.next = np.where((own < 1.0) | (later < own), ahead, self.next)
        ways = self.routes[everyone, self.next] - here
        wishes = ways * (self.speeds / np.maximum(np.linalg.norm(ways, axis=1), 0.5))[:, None]
        for index, wish in enumerate(wishes.tolist()):
            self.world.set_agent_pref_velocity(index, tuple(wish))

    def step(self) -> None:
        self.world.do_step()

    def positions(self) -> Points:
        places = map(self.world.get_agent_position, range(len(self.next)))
        return np.array([(place.x, place.y) for place in places])


class JuPedSim:
    """The collision-free speed model, on the largest piece of the level, which is all that it takes."""

    def __init__(self, scene: Scene) -> None:
        import jupedsim

        floor = max((shapely.Polygon(rings[0], rings[1:]) for rings in scene["polygons"]), key=lambda part: part.area)
        self.world = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=floor, dt=scene["dt"])
        self.places = np.array([walker["route"][0] for walker in scene["walkers"]])
        points = shapely.points(self.places)
        # It refuses bodies that touch a wall or each other, so such a body is made a little smaller.
        gaps = shapely.STRtree(points).query_nearest(points, exclusive=True, all_matches=False, return_distance=True)[1]
        radii = np.minimum(scene["radius"], np.minimum(0.99 * shapely.distance(points, floor.boundary), 0.49 * gaps))
        stage = self.world.add_direct_steering_stage()
        journey = self.world.add_journey(jupedsim.JourneyDescription([stage]))
        self.before = resident_bytes()
        self.rows = {}
        for row in np.flatnonzero(shapely.contains(floor, points)):
            walker = scene["walkers"][row]
            parameters = jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=tuple(walker["route"][0]),
                journey_id=journey,
                stage_id=stage,
                desired_speed=walker["speed"],
                radius=radii[row],
            )
            agent = self.world.add_agent(parameters)
            self.world.agent(agent).target = tuple(walker["goal"])
            self.rows[agent] = row

    def prepare(self) -> None:
        """It needs no help."""

    def step(self) -> None:
        self.world.iterate()

    def positions(self) -> Points:
        for agent in self.world.agents():
            self.places[self.rows[agent.id]] = agent.position
        return self.places.copy()


def run(folder: Path, name: str, engine: Engine, steps: list[int], before: float) -> None:
    warming, timing = steps
    times, frames, held = [], [], 0.0
    for step in range(warming + timing + 1):
        if step in (1, warming):
            held = resident_bytes() - before
        if step >= warming and (step - warming) % 10 == 0:
            frames.append(engine.positions())
        engine.prepare()
        start = time.perf_counter()
        engine.step()
        times.append(time.perf_counter() - start)
        if step == 5 and sum(times[1:]) / 5 * (warming + timing) > PATIENCE:
            break
    timed = times[warming:] if len(times) > warming + timing else times[1:]
    (folder / f"{name}.json").write_text(json.dumps({"seconds": timed, "bytes": held}))
    np.array(frames, np.float32).tofile(folder / f"{name}.f32")


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    scene = json.loads((folder / "scene.json").read_text())
    engine: Rvo2 | JuPedSim = Rvo2(scene) if name == "rvo2" else JuPedSim(scene)
    run(folder, name, engine, scene["steps"], engine.before)


if __name__ == "__main__":
    main()
