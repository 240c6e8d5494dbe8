// Bakes a hall, plans a path round its pillar, and walks a crowd across it.

#include <cmm.h>
#include <stdio.h>
#include <stdlib.h>

enum { AGENTS = 12, MOST_POINTS = 256 };

static void check(CmmStatus status) {
    if (status != CMM_OK) {
        fprintf(stderr, "cmm: %s\n", cmm_error_message());
        exit(1);
    }
}

int main(void) {
    const CmmPoint hall[] = {{0, 0, 0}, {20, 0, 0}, {20, 12, 0}, {0, 12, 0}};
    const CmmPoint pillar[] = {{8, 4, 0}, {12, 4, 0}, {12, 8, 0}, {8, 8, 0}};
    CmmLevel level;
    CmmMap map;
    check(cmm_level_new(&level));
    check(cmm_level_add_polygon(level, CMM_WALKABLE, hall, 4));
    check(cmm_level_add_polygon(level, CMM_OBSTACLE, pillar, 4));
    check(cmm_map_bake(level, &map));
    check(cmm_level_free(level));

    CmmPlanner planner;
    CmmPoint start = {2, 6, 0}, goal = {18, 6, 0}, points[MOST_POINTS];
    size_t count;
    check(cmm_planner_new(map, &planner));
    check(cmm_planner_path(planner, start, goal, 0.4, CMM_PATH_FAST, 0, points, MOST_POINTS, &count));
    printf("the path has %zu points\n", count);

    CmmCrowd crowd;
    check(cmm_crowd_new(map, CMM_MODEL_ANTICIPATION, 0, 1, &crowd));
    for (int row = 0; row < AGENTS; row++) {
        CmmAgent agent;
        check(cmm_crowd_add(crowd, (CmmPoint){2, row + 0.5, 0}, 0.25, 1.4, &agent));
        check(cmm_crowd_go_to(crowd, agent, (CmmPoint){18, row + 0.5, 0}));
    }
    for (int step = 0; step < 200; step++) {
        check(cmm_crowd_step(crowd, 0.1));
    }
    int across = 0;
    check(cmm_crowd_read(crowd, NULL, points, NULL, MOST_POINTS, &count));
    for (size_t index = 0; index < count; index++) {
        across += points[index].x > 17;
    }
    printf("%d of %d agents are across\n", across, AGENTS);

    check(cmm_crowd_free(crowd));
    check(cmm_planner_free(planner));
    check(cmm_map_free(map));
    return across != AGENTS;
}
