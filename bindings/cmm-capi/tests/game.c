// What a game needs: close control, profiles, links, searches in slices, a mesh and saved games.

#include <cmm.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"

static const CmmPoint WEST = {2, 5, 0}, EAST = {28, 5, 0};
static const CmmPoint MUD[] = {{4, 0, 0}, {8, 0, 0}, {8, 10, 0}, {4, 10, 0}};

// A room of 30 by 10. A wall at x = 15 has a closed gate, and a ladder leads over it from east to west.
static CmmMap bake_yard(void) {
    const CmmPoint room[] = {{0, 0, 0}, {30, 0, 0}, {30, 10, 0}, {0, 10, 0}};
    const CmmPoint wall[] = {{15, 0, 0}, {15, 4, 0}, {15, 6, 0}, {15, 10, 0}};
    CmmLevel level;
    CmmMap map;
    OK(cmm_level_new(&level));
    OK(cmm_level_add_polygon(level, CMM_WALKABLE, room, 4));
    OK(cmm_level_add_wall(level, wall, 2));
    OK(cmm_level_add_wall(level, wall + 2, 2));
    OK(cmm_level_add_door(level, "gate", wall[1], wall[2], false));
    OK(cmm_level_add_link(level, "ladder", (CmmLink){{16, 9, 0}, {14, 9, 0}, 4, true}));
    OK(cmm_level_add_area(level, "mud", MUD, 4));
    OK(cmm_map_bake(level, &map));
    OK(cmm_level_free(level));
    return map;
}

static double distance(CmmPoint a, CmmPoint b) { return hypot(a.x - b.x, a.y - b.y); }

static CmmNavigation state(CmmCrowd crowd, CmmAgent agent) {
    CmmNavigation navigation;
    OK(cmm_crowd_navigation(crowd, agent, &navigation));
    return navigation;
}

static void test_searches(CmmMap map) {
    CmmPlanner planner;
    CmmPathSummary summary;
    CmmPoint points[16], sliced[16];
    CmmLinkStep step;
    size_t count, sliced_count;
    bool is_done = false;
    int slices = 0;
    OK(cmm_planner_new(map, &planner));
    EXPECT(cmm_planner_path(planner, WEST, EAST, 0.5, CMM_PATH_OPTIMAL, 0, points, 16, &count) == CMM_UNREACHABLE);
    EXPECT(cmm_planner_last_summary(planner, &summary) == CMM_BAD_ARGUMENT);
    EXPECT(cmm_planner_set_ends(planner, NAN, true) == CMM_BAD_ARGUMENT);
    OK(cmm_planner_set_ends(planner, 1, true));
    OK(cmm_planner_path(planner, (CmmPoint){-0.2, 5, 0}, EAST, 0.5, CMM_PATH_OPTIMAL, 0, points, 16, &count));
    OK(cmm_planner_last_summary(planner, &summary));
    EXPECT(summary.is_partial && fabs(points[0].x - 0.5) < 0.01 && points[count - 1].x > 13 && points[count - 1].x < 15);

    OK(cmm_planner_path(planner, EAST, WEST, 0.5, CMM_PATH_OPTIMAL, 0, points, 16, &count));
    OK(cmm_planner_begin(planner, EAST, WEST, 0.5, CMM_PATH_OPTIMAL, 0));
    for (; !is_done && slices < 1000; slices++) OK(cmm_planner_resume(planner, 1, &is_done));
    OK(cmm_planner_last_path(planner, sliced, 16, &sliced_count));
    EXPECT(slices > 1 && sliced_count == count && memcmp(points, sliced, count * sizeof *points) == 0);
    EXPECT(cmm_planner_last_links(planner, &step, 1, &count) == CMM_OK && count == 1 && points[step.point].x == 16);
    EXPECT(cmm_planner_resume(planner, 1, &is_done) == CMM_BAD_ARGUMENT);
    OK(cmm_planner_free(planner));
}

static void test_mesh_and_links(CmmMap map) {
    CmmPoint corners[300];
    CmmLink link;
    char tag[7];
    size_t count;
    double area = 0;
    EXPECT(cmm_map_mesh(map, NAN, corners, 300, &count) == CMM_BAD_ARGUMENT);
    OK(cmm_map_mesh(map, 0, corners, 300, &count));
    for (const CmmPoint* at = corners; at < corners + count; at += 3) {
        area += ((at[1].x - at[0].x) * (at[2].y - at[0].y) - (at[1].y - at[0].y) * (at[2].x - at[0].x)) / 2;
    }
    EXPECT(fabs(area - 300) < 0.5);
    EXPECT(cmm_map_links(map, &link, 1, &count) == CMM_OK && link.is_one_way && link.cost == 4 && link.to.x == 14);
    EXPECT(cmm_map_link_tag(map, 0, tag, 7, &count) == CMM_OK && strcmp(tag, "ladder") == 0);
    EXPECT(cmm_map_link_tag(map, 1, tag, 7, &count) == CMM_BAD_ARGUMENT);
}

static void test_control(CmmMap map) {
    const CmmPoint path[] = {{2, 8, 0}, {10, 8, 0}}, north = {0, 1, 0};
    CmmCrowd crowd;
    CmmAgent agent, chaser;
    CmmPoint end, route[8];
    size_t count;
    OK(cmm_crowd_new(map, CMM_MODEL_ANTICIPATION, 1, 1, &crowd));
    OK(cmm_crowd_add(crowd, WEST, 0.3, 2, &agent));
    EXPECT(cmm_crowd_teleport(crowd, agent, (CmmPoint){-1, 5, 0}) == CMM_OUTSIDE);
    EXPECT(cmm_crowd_set_radius(crowd, agent, 3) == CMM_OUTSIDE);
    EXPECT(cmm_crowd_add_impulse(crowd, agent, (CmmPoint){NAN, 0, 0}) == CMM_BAD_ARGUMENT);
    EXPECT(cmm_crowd_assign_profile(crowd, agent, (CmmProfile){9}) == CMM_STALE_HANDLE);
    OK(cmm_crowd_set_radius(crowd, agent, 0.5));
    OK(cmm_crowd_set_acceleration(crowd, agent, 8));
    OK(cmm_crowd_set_priority(crowd, agent, 3));
    OK(cmm_crowd_set_avoidance_layers(crowd, agent, 1, 1));
    OK(cmm_crowd_set_turn_rate(crowd, agent, 3));
    OK(cmm_crowd_face(crowd, agent, north));
    OK(cmm_crowd_walk_path(crowd, agent, path, 2));
    OK(cmm_crowd_step(crowd, 15));
    CmmNavigation now = state(crowd, agent);
    EXPECT(now.status == CMM_AGENT_ARRIVED && distance(now.position, path[1]) < 0.3 && distance(now.facing, north) < 0.01);
    EXPECT(now.radius == 0.5 && now.acceleration == 8 && now.priority == 3 && now.speed == 2);

    OK(cmm_crowd_add(crowd, WEST, 0.3, 2, &chaser));
    OK(cmm_crowd_hold(crowd, agent, true));
    OK(cmm_crowd_set_stopping_distance(crowd, chaser, 3));
    OK(cmm_crowd_follow(crowd, chaser, agent));
    OK(cmm_crowd_step(crowd, 15));
    EXPECT(state(crowd, agent).is_held && fabs(distance(state(crowd, chaser).position, path[1]) - 3) < 0.8);

    OK(cmm_crowd_set_manual(crowd, chaser, true));
    OK(cmm_crowd_teleport(crowd, chaser, WEST));
    OK(cmm_crowd_go_near(crowd, chaser, (CmmPoint){12, -3, 0}));
    OK(cmm_crowd_step(crowd, 1));
    now = state(crowd, chaser);
    EXPECT(now.is_manual && distance(now.position, WEST) < 1e-6 && now.desired_velocity.x > 0 && now.remaining_distance > 7);
    EXPECT(cmm_crowd_route(crowd, chaser, route, 8, &count) == CMM_OK && count == 2 && route[1].y < 0.5);
    EXPECT(cmm_crowd_move_to(crowd, chaser, (CmmPoint){0, 5, 0}, &end) == CMM_OK && fabs(end.x - 0.3) < 0.02);
    OK(cmm_crowd_set_manual(crowd, chaser, false));
    OK(cmm_crowd_pause(crowd, chaser, true));
    OK(cmm_crowd_add_impulse(crowd, chaser, (CmmPoint){16, 0, 0}));
    OK(cmm_crowd_step(crowd, 1));
    EXPECT(state(crowd, chaser).is_paused && fabs(state(crowd, chaser).position.x - 4.3) < 0.5);
    OK(cmm_crowd_free(crowd));
}

static void test_profiles_and_links(CmmMap map) {
    CmmCrowd crowd;
    CmmPlanner planner;
    CmmProfile team;
    CmmAgent ours, theirs;
    EXPECT(cmm_crowd_new_with_flags(map, CMM_MODEL_ANTICIPATION, 1, 1, 2, &crowd) == CMM_BAD_ARGUMENT);
    OK(cmm_crowd_new_with_flags(map, CMM_MODEL_ANTICIPATION, 1, 1, CMM_MANUAL_LINKS, &crowd));
    OK(cmm_crowd_set_link_capacity(crowd, "ladder", 1));
    OK(cmm_planner_new(map, &planner));
    OK(cmm_planner_set_door(planner, "gate", true));
    OK(cmm_crowd_add_profile(crowd, planner, &team));
    OK(cmm_crowd_add(crowd, WEST, 0.3, 2, &ours));
    OK(cmm_crowd_add(crowd, (CmmPoint){2, 2, 0}, 0.3, 2, &theirs));
    OK(cmm_crowd_assign_profile(crowd, ours, team));
    OK(cmm_crowd_go_near(crowd, ours, EAST));
    OK(cmm_crowd_go_near(crowd, theirs, (CmmPoint){28, 2, 0}));
    OK(cmm_crowd_step(crowd, 30));
    EXPECT(state(crowd, ours).status == CMM_AGENT_ARRIVED && state(crowd, ours).profile.id == team.id);
    EXPECT(state(crowd, theirs).status == CMM_AGENT_BLOCKED && state(crowd, theirs).position.x < 15);

    OK(cmm_planner_set_door(planner, "gate", false));
    OK(cmm_crowd_set_profile(crowd, team, planner));
    OK(cmm_crowd_go_to(crowd, ours, WEST));
    OK(cmm_crowd_step(crowd, 30));
    EXPECT(state(crowd, ours).status == CMM_AGENT_ON_LINK && state(crowd, ours).link_far_end.x == 14);
    OK(cmm_crowd_finish_link(crowd, ours));
    EXPECT(state(crowd, ours).position.x < 15);
    OK(cmm_planner_free(planner));
    OK(cmm_crowd_free(crowd));
}

static void commit(CmmEditor editor, CmmCrowd crowd) {
    CmmMap map;
    OK(cmm_editor_commit(editor, &map));
    OK(cmm_crowd_set_map(crowd, map));
    OK(cmm_map_free(map));
}

static uint64_t play_on(CmmEditor editor, CmmCrowd crowd, CmmShape link) {
    const CmmPoint ends[] = {{14, 2, 0}, {16, 2, 0}};
    uint64_t hash;
    OK(cmm_editor_reshape(editor, link, ends, 2));
    commit(editor, crowd);
    OK(cmm_crowd_step(crowd, 40));
    OK(cmm_crowd_hash(crowd, &hash));
    return hash;
}

static void test_saves(CmmMap map) {
    CmmEditor editor, loaded_editor;
    CmmCrowd crowd, loaded;
    CmmShape area, link, door;
    CmmAgent agent;
    CmmGroup group;
    size_t count;
    OK(cmm_editor_new(map, &editor));
    OK(cmm_crowd_new(map, CMM_MODEL_ANTICIPATION, 1, 1, &crowd));
    OK(cmm_editor_declare_tag(editor, "rope"));
    OK(cmm_editor_declare_door(editor, "hatch"));
    OK(cmm_editor_insert_area(editor, "ice", MUD, 4, &area));
    OK(cmm_editor_insert_link(editor, "plank", (CmmLink){{14, 1, 0}, {16, 1, 0}, 2, false}, &link));
    OK(cmm_editor_insert_door(editor, "bar", (CmmPoint){20, 0, 0}, (CmmPoint){20, 10, 0}, true, &door));
    commit(editor, crowd);
    OK(cmm_crowd_set_link_capacity(crowd, "rope", 1));
    CmmMap edited;
    CmmPlanner planner;
    OK(cmm_crowd_map(crowd, &edited));
    OK(cmm_planner_new(edited, &planner));
    OK(cmm_planner_set_door(planner, "hatch", false));
    OK(cmm_planner_free(planner));
    OK(cmm_map_free(edited));
    OK(cmm_crowd_add(crowd, WEST, 0.3, 2, &agent));
    OK(cmm_group_new(crowd, CMM_GROUP_LINE, &agent, 1, &group));
    OK(cmm_group_go_near(crowd, group, (CmmPoint){40, 5, 0}, (CmmPoint){0, 1, 0}));
    OK(cmm_crowd_step(crowd, 1));

    EXPECT(cmm_game_save(editor, crowd, NULL, 0, &count) == CMM_BUFFER_TOO_SMALL);
    uint8_t* bytes = malloc(count);
    OK(cmm_game_save(editor, crowd, bytes, count, &count));
    EXPECT(cmm_game_load(bytes, count - 1, 1, &loaded_editor, &loaded) == CMM_BAD_FILE);
    OK(cmm_game_load(bytes, count, 1, &loaded_editor, &loaded));
    EXPECT(play_on(editor, crowd, link) == play_on(loaded_editor, loaded, link));
    EXPECT(state(loaded, agent).position.x > 28 && state(loaded, agent).group.id == group.id);

    const size_t capacity = count;
    OK(cmm_crowd_snapshot(crowd, bytes, capacity, &count));
    OK(cmm_crowd_teleport(loaded, agent, WEST));
    OK(cmm_crowd_restore(loaded, bytes, count));
    EXPECT(state(loaded, agent).position.x > 28);
    free(bytes);

    CmmMap last;
    EXPECT(cmm_crowd_map(loaded, &last) == CMM_OK && cmm_map_links(last, NULL, 0, &count) == CMM_BUFFER_TOO_SMALL && count == 2);
    OK(cmm_map_free(last));
    OK(cmm_editor_free(editor));
    OK(cmm_editor_free(loaded_editor));
    OK(cmm_crowd_free(crowd));
    OK(cmm_crowd_free(loaded));
}

// Two decks of 10 by 10, at heights of 0 and 3.
static void test_floors(void) {
    const CmmPoint vertices[] = {{0, 0, 0}, {10, 0, 0}, {10, 10, 0}, {0, 10, 0}, {0, 0, 3}, {10, 0, 3}, {10, 10, 3}, {0, 10, 3}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
    const CmmPoint crate[] = {{4, 4, 3}, {7, 4, 3}, {4, 7, 3}}, below = {5, 5, 0}, above = {5, 5, 3};
    CmmSceneOptions options;
    CmmLevel level;
    CmmMap map, edited;
    CmmEditor editor;
    CmmShape shape;
    double clearance = 0;
    size_t count = 0;
    OK(cmm_scene_options_default(&options));
    EXPECT(cmm_level_from_triangles(vertices, 7, indices, 12, NULL, 0, options, &level) != CMM_OK);
    OK(cmm_level_from_triangles(vertices, 8, indices, 12, NULL, 0, options, &level));
    OK(cmm_map_bake(level, &map));
    EXPECT(cmm_map_mesh(map, 0.5, NULL, 0, &count) == CMM_BUFFER_TOO_SMALL && count >= 12);
    OK(cmm_editor_new(map, &editor));
    OK(cmm_editor_insert(editor, CMM_OBSTACLE, crate, 3, &shape));
    OK(cmm_editor_commit(editor, &edited));
    EXPECT(cmm_map_clearance(edited, below, &clearance) == CMM_OK && clearance > 4.99);
    EXPECT(cmm_map_clearance(edited, above, &clearance) == CMM_OUTSIDE);
    OK(cmm_map_free(edited));
    OK(cmm_editor_free(editor));
    OK(cmm_map_free(map));
    OK(cmm_level_free(level));
}

int main(void) {
    test_floors();
    CmmMap yard = bake_yard();
    test_searches(yard);
    test_mesh_and_links(yard);
    test_control(yard);
    test_profiles_and_links(yard);
    test_saves(yard);
    OK(cmm_map_free(yard));
    return failures != 0;
}
