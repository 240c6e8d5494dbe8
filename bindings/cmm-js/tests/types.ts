// It must compile against the package's types, and each marked line must not.

import { CmmError, Crowd, NavMap, Planner, type CrowdEvent } from "cmm-navigation";
import { Editor, bakePolygons } from "cmm-navigation/builder";

const map: NavMap = new Editor(bakePolygons({ walkable: [] })).commit();
const path: Float32Array = new Planner(map).path([0, 0, 0], { x: 1, y: 0, z: 1 }, { radius: 1, costs: { mud: 2 } });
const crowd = new Crowd(map, { model: "orca" });
const events: CrowdEvent[] = crowd.step(path.length);
crowd.goTo(events[0].id, { near: [1, 2, 3] });
export const isUnreachable = (error: unknown) => error instanceof CmmError && error.code === "unreachable";

// @ts-expect-error There is no such model.
new Crowd(map, { model: "rvo" });
// @ts-expect-error There is no such option.
crowd.add([0, 0, 0], { radios: 1 });
// @ts-expect-error There is no such status.
export const isLost = crowd.agent(0).status === "lost";
