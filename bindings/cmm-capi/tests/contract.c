// Holds the library to what its header promises. Usage: contract KEEP.geojson OUT.cmm

#include <cmm.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "expect.h"

static const CmmPoint WEST = {2, 5, 0}, EAST = {18, 5, 0};
static const CmmPoint BOX[] = {{9, 4, 0}, {11, 4, 0}, {11, 6, 0}, {9, 6, 0}};

// A room of 20 by 10.
static CmmMap bake_room(void) {
    const CmmPoint room[] = {{0, 0, 0}, {20, 0, 0}, {20, 10, 0}, {0, 10, 0}}, wall[] = {{15, 0, 0}, {15, 1, 0}};
    CmmLevel level;
    CmmMap map;
    EXPECT(cmm_level_new(NULL) == CMM_NULL_POINTER && strstr(cmm_error_message(), "`level`"));
    OK(cmm_level_new(&level));
    EXPECT(cmm_map_bake(level, &map) == CMM_BAD_LEVEL);
    EXPECT(cmm_level_add_polygon(level, CMM_WALKABLE, NULL, 4) == CMM_NULL_POINTER);
    EXPECT(cmm_level_add_polygon(level, CMM_WALKABLE, room, (size_t)-1) == CMM_BAD_ARGUMENT);
    EXPECT(cmm_level_add_polygon(level, 7, room, 4) == CMM_BAD_ARGUMENT);
    OK(cmm_level_add_polygon(level, CMM_WALKABLE, room, 4));
    OK(cmm_level_add_wall(level, wall, 2));
    OK(cmm_map_bake(level, &map));
    EXPECT(cmm_map_free((CmmMap){level.id}) == CMM_STALE_HANDLE);
    OK(cmm_level_free(level));
    EXPECT(cmm_level_free(level) == CMM_STALE_HANDLE);
    return map;
}

static void test_files(CmmMap room, const char* level_path, const char* map_path) {
    CmmMap map;
    CmmLevel level;
    CmmPlanner planner;
    double clearance;
    EXPECT(cmm_map_load(NULL, &map) == CMM_NULL_POINTER);
    EXPECT(cmm_map_load("nowhere.cmm", &map) == CMM_BAD_FILE && strstr(cmm_error_message(), "nowhere.cmm"));
    EXPECT(cmm_map_from_bytes((const uint8_t*)"junk", 4, &map) == CMM_BAD_FILE);
    OK(cmm_map_save(room, map_path));
    OK(cmm_map_load(map_path, &map));
    EXPECT(cmm_map_clearance(map, (CmmPoint){15, 2.5, 0}, &clearance) == CMM_OK && clearance == 1.5);
    EXPECT(cmm_map_clearance(map, (CmmPoint){NAN, 0, 0}, &clearance) == CMM_OUTSIDE);
    OK(cmm_map_free(map));

    OK(cmm_level_read(level_path, &level));
    OK(cmm_map_bake(level, &map));
    OK(cmm_planner_new(map, &planner));
    OK(cmm_level_free(level));
    OK(cmm_map_free(map));
    OK(cmm_planner_set_cost(planner, "mud", INFINITY));
    EXPECT(cmm_planner_set_cost(planner, "mud", -1) == CMM_BAD_ARGUMENT);
    OK(cmm_planner_set_door(planner, "north", false));
    EXPECT(cmm_planner_set_door(planner, "hatch", false) == CMM_BAD_ARGUMENT);
    double length;
    OK(cmm_planner_set_map(planner, room));
    EXPECT(cmm_planner_lengths(planner, &WEST, &EAST, 1, 0.5, &length) == CMM_OK && length == 16);
    OK(cmm_planner_free(planner));
}

static void test_queries(CmmMap room) {
    CmmPlanner planner;
    CmmPoint points[2], end;
    size_t count;
    bool answer;
    OK(cmm_planner_new(room, &planner));
    OK(cmm_planner_prepare(planner, 0.5));
    EXPECT(cmm_planner_path(planner, WEST, EAST, 0.5, CMM_PATH_OPTIMAL, 0, NULL, 0, &count) == CMM_BUFFER_TOO_SMALL && count == 2);
    EXPECT(cmm_planner_path(planner, WEST, EAST, 0.5, CMM_PATH_FAST, 0, points, 2, &count) == CMM_OK && points[1].x == 18);
    EXPECT(cmm_planner_path(planner, WEST, EAST, 0.5, CMM_PATH_SMOOTH, 3, points, 2, &count) == CMM_BUFFER_TOO_SMALL && count > 10);
    EXPECT(cmm_planner_path(planner, WEST, EAST, 3, CMM_PATH_FAST, 0, points, 2, &count) == CMM_OUTSIDE);
    EXPECT(cmm_planner_path(planner, WEST, EAST, NAN, CMM_PATH_FAST, 0, points, 2, &count) == CMM_BAD_ARGUMENT);
    EXPECT(cmm_planner_path(planner, WEST, EAST, 0.5, CMM_PATH_FAST, 0, points, 2, NULL) == CMM_NULL_POINTER);

    const CmmPoint starts[] = {WEST, WEST}, goals[] = {EAST, {30, 5, 0}};
    double lengths[2];
    EXPECT(cmm_planner_lengths(planner, starts, goals, 2, 0.5, lengths) == CMM_OK && lengths[0] == 16 && isinf(lengths[1]));
    EXPECT(cmm_planner_cast(planner, WEST, goals[1], 0.5, &end, &answer) == CMM_OK && answer && fabs(end.x - 19.5) < 1e-6);
    EXPECT(cmm_planner_slide(planner, WEST, (CmmPoint){-2, 7, 0}, 0.5, &end) == CMM_OK && fabs(end.y - 7) < 1e-6);
    EXPECT(cmm_planner_nearest(planner, goals[1], 1, 20, &end) == CMM_OK && fabs(end.x - 19) < 1e-3);
    EXPECT(cmm_planner_random_point(planner, 4.5, 1, &end) == CMM_OK && fabs(end.y - 5) <= 0.5);
    EXPECT(cmm_planner_is_reachable(planner, WEST, EAST, 1, &answer) == CMM_OK && answer);
    OK(cmm_planner_free(planner));
    EXPECT(cmm_planner_prepare(planner, 0.5) == CMM_STALE_HANDLE);
}

static void test_edits(CmmMap room) {
    CmmEditor editor;
    CmmShape shape;
    CmmMap edited;
    double clearance;
    OK(cmm_editor_new(room, &editor));
    OK(cmm_editor_insert(editor, CMM_OBSTACLE, BOX, 4, &shape));
    EXPECT(cmm_editor_remove(editor, (CmmShape){0}) == CMM_STALE_HANDLE);
    OK(cmm_editor_translate(editor, shape, (CmmPoint){-6, 0, 0}));
    OK(cmm_editor_commit(editor, &edited));
    EXPECT(cmm_map_clearance(edited, WEST, &clearance) == CMM_OK && clearance == 1);
    CmmPlanner planner;
    double length;
    OK(cmm_planner_new(room, &planner));
    OK(cmm_planner_set_map(planner, edited));
    EXPECT(cmm_planner_lengths(planner, &WEST, &EAST, 1, 0.5, &length) == CMM_OK && length > 16.5 && length < 18);
    OK(cmm_planner_free(planner));
    OK(cmm_editor_remove(editor, shape));
    EXPECT(cmm_editor_remove(editor, shape) == CMM_STALE_HANDLE);
    OK(cmm_editor_free(editor));
    OK(cmm_map_free(edited));
}

static void test_crowds(CmmMap room) {
    CmmCrowd crowd;
    CmmAgent agents[4], read[4];
    CmmGroup group;
    CmmPoint velocities[4];
    size_t count;
    EXPECT(cmm_crowd_new((CmmMap){0}, CMM_MODEL_ORCA, 0, 1, &crowd) == CMM_STALE_HANDLE);
    EXPECT(cmm_crowd_new(room, CMM_MODEL_ORCA, 0, (size_t)-1, &crowd) == CMM_BAD_ARGUMENT);
    OK(cmm_crowd_new(room, CMM_MODEL_ORCA, 0, 1, &crowd));
    EXPECT(cmm_crowd_add(crowd, WEST, 0.25, 0, NULL) == CMM_NULL_POINTER);
    for (int index = 0; index < 4; index++) OK(cmm_crowd_add(crowd, BOX[index], 0.25, 0, &agents[index]));
    EXPECT(cmm_group_new_coherent(crowd, 0.1, 0.1, agents, 2, &group) == CMM_BAD_ARGUMENT);
    OK(cmm_group_new_coherent(crowd, 4, 20, agents, 2, &group));
    OK(cmm_group_join(crowd, group, agents[2]));
    OK(cmm_group_leave(crowd, agents[0]));
    OK(cmm_group_disband(crowd, group));
    EXPECT(cmm_group_go_to(crowd, group, EAST) == CMM_STALE_HANDLE);
    OK(cmm_crowd_remove(crowd, agents[0]));
    EXPECT(cmm_crowd_roam(crowd, agents[0]) == CMM_STALE_HANDLE && cmm_crowd_stop(crowd, (CmmAgent){0}) == CMM_STALE_HANDLE);
    OK(cmm_crowd_set_speed(crowd, agents[1], 2));
    OK(cmm_crowd_drive(crowd, agents[1], (CmmPoint){1, 0, 0}));
    EXPECT(cmm_crowd_step(crowd, -1) == CMM_BAD_ARGUMENT);
    OK(cmm_crowd_step(crowd, 1));
    EXPECT(cmm_crowd_read(crowd, NULL, NULL, NULL, 0, &count) == CMM_BUFFER_TOO_SMALL && count == 3);
    EXPECT(cmm_crowd_read(crowd, read, NULL, velocities, 4, &count) == CMM_OK && read[0].id == agents[1].id);
    EXPECT(fabs(velocities[0].x - 1) < 1e-3);
    OK(cmm_crowd_free(crowd));
}

int main(int count, char** words) {
    if (count != 3) return 2;
    CmmMap room = bake_room();
    test_files(room, words[1], words[2]);
    test_queries(room);
    test_edits(room);
    test_crowds(room);
    OK(cmm_map_free(room));
    printf("cmm %s: %d failures\n", cmm_version(), failures);
    return failures != 0;
}
