// cmm: corridor maps, paths and crowds. This header is generated from the library's source.
//
// - A function returns CMM_OK or the reason why not, and cmm_error_message() then has the words.
// - A null pointer is an error unless it is said that it may be null, and so is a handle that is
//   zero or has been freed. Any other pointer must be valid for its count. Text is UTF-8.
// - Any thread may call. Calls on one handle take turns, so give each thread a planner of its own.
// - What is made from a map keeps it alive, so handles may be freed in any order.

#ifndef CMM_H
#define CMM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How agents avoid each other. The first is the one that is validated against people.
#define CMM_MODEL_ANTICIPATION 0

#define CMM_MODEL_SOCIAL_FORCE 1

#define CMM_MODEL_ORCA 2

// An agent at a link waits for cmm_crowd_finish_link, so that the game can play its animation.
#define CMM_MANUAL_LINKS 1

// The kinds of event. A later release may add to these.
#define CMM_EVENT_ARRIVED 0

#define CMM_EVENT_STUCK 1

#define CMM_EVENT_AT_LINK 2

#define CMM_EVENT_NO_ROUTE 3

#define CMM_EVENT_GROUP_ARRIVED 4

// The kinds of group: friends, a leader with followers, a flock, and five formations.
#define CMM_GROUP_SOCIAL 0

#define CMM_GROUP_LED 1

#define CMM_GROUP_FLOCK 2

#define CMM_GROUP_LINE 3

#define CMM_GROUP_COLUMN 4

#define CMM_GROUP_WEDGE 5

#define CMM_GROUP_CIRCLE 6

#define CMM_GROUP_SQUARE 7

// The roles of a polygon.
#define CMM_WALKABLE 0

#define CMM_OBSTACLE 1

// What an agent is doing about its goal. A later release may add to these.
#define CMM_AGENT_IDLE 0

#define CMM_AGENT_PLANNING 1

#define CMM_AGENT_WALKING 2

// Its goal is cut off, and it walks to the nearest place that is not.
#define CMM_AGENT_PARTIAL 3

#define CMM_AGENT_ON_LINK 4

#define CMM_AGENT_ARRIVED 5

// It has no way to its goal, or it is stuck.
#define CMM_AGENT_BLOCKED 6

// The styles of a path: taut and within 0.5% of the shortest on average, the true shortest, and smooth.
#define CMM_PATH_FAST 0

#define CMM_PATH_OPTIMAL 1

#define CMM_PATH_SMOOTH 2

// How a call ended. A later release may add to these.
typedef enum CmmStatus {
  CMM_OK = 0,
  CMM_NULL_POINTER = 1,
  // A handle was freed or removed, or never made.
  CMM_STALE_HANDLE = 2,
  CMM_BAD_ARGUMENT = 3,
  // A file could not be read or written, or is malformed.
  CMM_BAD_FILE = 4,
  // The geometry gives no map.
  CMM_BAD_LEVEL = 5,
  // A point is off the map, or too near a wall for the radius.
  CMM_OUTSIDE = 6,
  CMM_UNREACHABLE = 7,
  // Nothing was written but the count that is needed.
  CMM_BUFFER_TOO_SMALL = 8,
  // A fault of the library's own. The handles of the call can only be freed.
  CMM_INTERNAL_ERROR = 9,
} CmmStatus;

// Agents on a map.
typedef struct CmmCrowd {
  uint64_t id;
} CmmCrowd;

// An agent of one crowd.
typedef struct CmmAgent {
  uint64_t id;
} CmmAgent;

// A point. `z` is the height, which a map without floors ignores and gives as 0.
typedef struct CmmPoint {
  double x;
  double y;
  double z;
} CmmPoint;

// Answers queries on one map, by costs and doors of its own.
typedef struct CmmPlanner {
  uint64_t id;
} CmmPlanner;

// Costs, exclusions and doors that some agents of one crowd go by. Zero is none.
typedef struct CmmProfile {
  uint64_t id;
} CmmProfile;

// A baked level. It serves every radius, and never changes.
typedef struct CmmMap {
  uint64_t id;
} CmmMap;

// A group of one crowd.
typedef struct CmmGroup {
  uint64_t id;
} CmmGroup;

// What befell an agent or a group. The other handle is zero.
typedef struct CmmEvent {
  uint32_t kind;
  struct CmmAgent agent;
  struct CmmGroup group;
} CmmEvent;

// Lays obstacles, ground, areas, links and doors over a map. With floors, each is on that of the mean height of its points.
typedef struct CmmEditor {
  uint64_t id;
} CmmEditor;

// A polygon, an area, a link or a door of one editor.
typedef struct CmmShape {
  uint64_t id;
} CmmShape;

// Geometry that is yet to be baked.
typedef struct CmmLevel {
  uint64_t id;
} CmmLevel;

// A way between two points that is not walked: a jump, a ladder, a teleport.
typedef struct CmmLink {
  struct CmmPoint from;
  struct CmmPoint to;
  // As so many metres of walking.
  double cost;
  bool is_one_way;
} CmmLink;

// An agent as it is now.
typedef struct CmmNavigation {
  struct CmmPoint position;
  struct CmmPoint velocity;
  // Along its route. For a manual agent it also avoids the others.
  struct CmmPoint desired_velocity;
  // A unit vector.
  struct CmmPoint facing;
  // Where its route next turns or ends. Without a route it is its position.
  struct CmmPoint next_corner;
  double remaining_distance;
  double radius;
  double speed;
  double acceleration;
  double priority;
  struct CmmProfile profile;
  // Zero if it is in none.
  struct CmmGroup group;
  // On a link: its index among the map's, where the agent comes off, and how far it has got, from 0 to 1.
  size_t link;
  struct CmmPoint link_far_end;
  double link_share;
  // A CMM_AGENT.
  uint32_t status;
  // It goes from the link's end to its start.
  bool is_link_reversed;
  bool is_paused;
  bool is_held;
  bool is_manual;
} CmmNavigation;

// What can be walked on in a 3D scene, in metres and degrees.
typedef struct CmmSceneOptions {
  // The steepest ground.
  double slope;
  // The highest step.
  double step;
  // The lowest ceiling.
  double headroom;
  // The widest gap that a foot steps across.
  double gap;
  // The vertices and the seeds have y up. Their x, z and y are then the x, y and z of every other call.
  bool y_up;
  // Every triangle is ground, as in a ready-made navigation mesh.
  bool is_nav_mesh;
} CmmSceneOptions;

// The figures of a path.
typedef struct CmmPathSummary {
  double length;
  double cost;
  // It ends short of a goal that is cut off.
  bool is_partial;
} CmmPathSummary;

// A link that a path takes.
typedef struct CmmLinkStep {
  // The link leads from this point of the path to the next.
  size_t point;
  // Its index among the map's links.
  size_t link;
} CmmLinkStep;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sends an agent to the reachable place that is nearest to a point, as a player means by a click.
enum CmmStatus cmm_crowd_go_near(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint point);

// Makes an agent keep walking to another. Several surround one that stands.
enum CmmStatus cmm_crowd_follow(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmAgent leader);

// Makes an agent pick a way at each junction.
enum CmmStatus cmm_crowd_wander(struct CmmCrowd crowd, struct CmmAgent agent);

// Makes an agent walk a path of your own, straight from point to point.
enum CmmStatus cmm_crowd_walk_path(struct CmmCrowd crowd,
                                   struct CmmAgent agent,
                                   const struct CmmPoint *points,
                                   size_t count);

// Puts an agent at a place where it fits, at rest. It keeps its goal, its group and its chasers.
enum CmmStatus cmm_crowd_teleport(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint to);

// Gives you an agent's position, or takes it back. Read its desired velocity, and call cmm_crowd_move_to.
enum CmmStatus cmm_crowd_set_manual(struct CmmCrowd crowd, struct CmmAgent agent, bool is_manual);

// Moves an agent straight towards a point nearby, sliding along the walls. It keeps its route.
enum CmmStatus cmm_crowd_move_to(struct CmmCrowd crowd,
                                 struct CmmAgent agent,
                                 struct CmmPoint to,
                                 struct CmmPoint *end);

// Knocks an agent back. In the open it goes a quarter of a metre for each m/s.
enum CmmStatus cmm_crowd_add_impulse(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint velocity);

// The radius must fit where the agent is.
enum CmmStatus cmm_crowd_set_radius(struct CmmCrowd crowd, struct CmmAgent agent, double radius);

// In metres a second squared. The default is 4.
enum CmmStatus cmm_crowd_set_acceleration(struct CmmCrowd crowd, struct CmmAgent agent, double acceleration);

// From -100 to 100. Where there is no room to pass, the lower gives way.
enum CmmStatus cmm_crowd_set_priority(struct CmmCrowd crowd, struct CmmAgent agent, double priority);

// Stops an agent, or lets it go on. It keeps its goal, and steps aside for others.
enum CmmStatus cmm_crowd_pause(struct CmmCrowd crowd, struct CmmAgent agent, bool is_paused);

// Makes an agent immovable, or lets it go on. Others plan round a wall of such agents.
enum CmmStatus cmm_crowd_hold(struct CmmCrowd crowd, struct CmmAgent agent, bool is_held);

// Makes an agent arrive so far from a point, or from the one that it follows.
enum CmmStatus cmm_crowd_set_stopping_distance(struct CmmCrowd crowd, struct CmmAgent agent, double distance);

// Makes an agent turn to a direction. With one of zero length it faces the way that it walks.
enum CmmStatus cmm_crowd_face(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint direction);

// In radians a second. The default is INFINITY.
enum CmmStatus cmm_crowd_set_turn_rate(struct CmmCrowd crowd, struct CmmAgent agent, double rate);

// Puts an agent on the layers whose bits are set. It avoids only those who are on a layer in its mask.
enum CmmStatus cmm_crowd_set_avoidance_layers(struct CmmCrowd crowd,
                                              struct CmmAgent agent,
                                              uint32_t layers,
                                              uint32_t mask);

// With CMM_MANUAL_LINKS, moves an agent that waits at a link to its far end.
enum CmmStatus cmm_crowd_finish_link(struct CmmCrowd crowd, struct CmmAgent agent);

// Makes a profile of the costs and doors that a planner on the crowd's map has now.
enum CmmStatus cmm_crowd_add_profile(struct CmmCrowd crowd, struct CmmPlanner planner, struct CmmProfile *profile);

// Replaces a profile with a planner's costs and doors. Its agents plan again.
enum CmmStatus cmm_crowd_set_profile(struct CmmCrowd crowd, struct CmmProfile profile, struct CmmPlanner planner);

// Makes an agent go by a profile, or by none if that is zero.
enum CmmStatus cmm_crowd_assign_profile(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmProfile profile);

// `model` is a CMM_MODEL. `threads` is 1 for the caller's alone, and 0 for all cores; it changes no result.
enum CmmStatus cmm_crowd_new(struct CmmMap map, uint32_t model, uint64_t seed, size_t threads, struct CmmCrowd *crowd);

// As cmm_crowd_new. `flags` is 0 or CMM_MANUAL_LINKS.
enum CmmStatus cmm_crowd_new_with_flags(struct CmmMap map,
                                        uint32_t model,
                                        uint64_t seed,
                                        size_t threads,
                                        uint32_t flags,
                                        struct CmmCrowd *crowd);

// Random places for `count` new agents, apart from each other and from those that are there.
enum CmmStatus cmm_crowd_find_places(struct CmmCrowd crowd, double radius, struct CmmPoint *places, size_t count);

// Adds an agent that stands. A speed of 0 is drawn as for a person.
enum CmmStatus cmm_crowd_add(struct CmmCrowd crowd,
                             struct CmmPoint position,
                             double radius,
                             double speed,
                             struct CmmAgent *agent);

enum CmmStatus cmm_crowd_remove(struct CmmCrowd crowd, struct CmmAgent agent);

enum CmmStatus cmm_crowd_go_to(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint goal);

// Gives an agent a new random goal whenever it arrives.
enum CmmStatus cmm_crowd_roam(struct CmmCrowd crowd, struct CmmAgent agent);

// Makes an agent stand, and step aside for others.
enum CmmStatus cmm_crowd_stop(struct CmmCrowd crowd, struct CmmAgent agent);

// Moves an agent at a velocity, like a player. The others avoid it.
enum CmmStatus cmm_crowd_drive(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmPoint velocity);

enum CmmStatus cmm_crowd_set_speed(struct CmmCrowd crowd, struct CmmAgent agent, double speed);

enum CmmStatus cmm_crowd_set_door(struct CmmCrowd crowd, const char *door, bool is_open);

// Goes on with a map that was edited from the crowd's.
enum CmmStatus cmm_crowd_set_map(struct CmmCrowd crowd, struct CmmMap map);

// Gives the map that the crowd is on, to be freed.
enum CmmStatus cmm_crowd_map(struct CmmCrowd crowd, struct CmmMap *map);

enum CmmStatus cmm_crowd_step(struct CmmCrowd crowd, double seconds);

// Reads all agents at once. Their order changes only when one is added or removed. Each array may be null.
enum CmmStatus cmm_crowd_read(struct CmmCrowd crowd,
                              struct CmmAgent *agents,
                              struct CmmPoint *positions,
                              struct CmmPoint *velocities,
                              size_t capacity,
                              size_t *count);

// Reads the events of the last step.
enum CmmStatus cmm_crowd_events(struct CmmCrowd crowd, struct CmmEvent *events, size_t capacity, size_t *count);

enum CmmStatus cmm_crowd_free(struct CmmCrowd crowd);

enum CmmStatus cmm_editor_new(struct CmmMap map, struct CmmEditor *editor);

// Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE.
enum CmmStatus cmm_editor_insert(struct CmmEditor editor,
                                 uint32_t role,
                                 const struct CmmPoint *ring,
                                 size_t count,
                                 struct CmmShape *shape);

enum CmmStatus cmm_editor_translate(struct CmmEditor editor, struct CmmShape shape, struct CmmPoint offset);

// Gives a polygon or an area a new ring, or a link or a door two new ends.
enum CmmStatus cmm_editor_reshape(struct CmmEditor editor,
                                  struct CmmShape shape,
                                  const struct CmmPoint *points,
                                  size_t count);

enum CmmStatus cmm_editor_remove(struct CmmEditor editor, struct CmmShape shape);

// Makes a new map, to be freed, with every change so far. If that fails, the changes since the last are undone.
enum CmmStatus cmm_editor_commit(struct CmmEditor editor, struct CmmMap *map);

enum CmmStatus cmm_editor_free(struct CmmEditor editor);

// Adds ground of one kind, such as mud, on top of the other areas.
enum CmmStatus cmm_level_add_area(struct CmmLevel level, const char *tag, const struct CmmPoint *ring, size_t count);

// As cmm_level_add_area. It is moved and removed like any shape.
enum CmmStatus cmm_editor_insert_area(struct CmmEditor editor,
                                      const char *tag,
                                      const struct CmmPoint *ring,
                                      size_t count,
                                      struct CmmShape *shape);

// Adds a link.
enum CmmStatus cmm_level_add_link(struct CmmLevel level, const char *tag, struct CmmLink link);

// As cmm_level_add_link. It is moved and removed like any shape.
enum CmmStatus cmm_editor_insert_link(struct CmmEditor editor,
                                      const char *tag,
                                      struct CmmLink link,
                                      struct CmmShape *shape);

// Adds a door, which is a line from wall to wall.
enum CmmStatus cmm_level_add_door(struct CmmLevel level,
                                  const char *name,
                                  struct CmmPoint from,
                                  struct CmmPoint to,
                                  bool is_open);

// As cmm_level_add_door. It is moved and removed like any shape.
enum CmmStatus cmm_editor_insert_door(struct CmmEditor editor,
                                      const char *name,
                                      struct CmmPoint from,
                                      struct CmmPoint to,
                                      bool is_open,
                                      struct CmmShape *shape);

// From the next commit on, the maps know a tag, so that it can be given a cost before anything has it.
enum CmmStatus cmm_editor_declare_tag(struct CmmEditor editor, const char *name);

// From the next commit on, the maps know a door's name, so that a planner can open or close it before there is one.
enum CmmStatus cmm_editor_declare_door(struct CmmEditor editor, const char *name);

// Reads a map's links, in the order of their indices.
enum CmmStatus cmm_map_links(struct CmmMap map, struct CmmLink *links, size_t capacity, size_t *count);

// Writes a link's tag, with a zero byte at its end that is counted.
enum CmmStatus cmm_map_link_tag(struct CmmMap map, size_t link, char *tag, size_t capacity, size_t *count);

// Lets only so many agents at a time be on each link with a tag. 0, the default, lets any number.
enum CmmStatus cmm_crowd_set_link_capacity(struct CmmCrowd crowd, const char *tag, size_t capacity);

// `kind` is a CMM_GROUP.
enum CmmStatus cmm_group_new(struct CmmCrowd crowd,
                             uint32_t kind,
                             const struct CmmAgent *members,
                             size_t count,
                             struct CmmGroup *group);

// A group that shares one corridor, and keeps within a width and an area of it.
enum CmmStatus cmm_group_new_coherent(struct CmmCrowd crowd,
                                      double width,
                                      double area,
                                      const struct CmmAgent *members,
                                      size_t count,
                                      struct CmmGroup *group);

enum CmmStatus cmm_group_go_to(struct CmmCrowd crowd, struct CmmGroup group, struct CmmPoint goal);

// As cmm_crowd_go_near. A formation ends with `facing`, unless that is of zero length.
enum CmmStatus cmm_group_go_near(struct CmmCrowd crowd,
                                 struct CmmGroup group,
                                 struct CmmPoint point,
                                 struct CmmPoint facing);

enum CmmStatus cmm_group_join(struct CmmCrowd crowd, struct CmmGroup group, struct CmmAgent agent);

enum CmmStatus cmm_group_leave(struct CmmCrowd crowd, struct CmmAgent agent);

// Its members stay in the crowd.
enum CmmStatus cmm_group_disband(struct CmmCrowd crowd, struct CmmGroup group);

// Makes an empty level.
enum CmmStatus cmm_level_new(struct CmmLevel *level);

// Reads a level file in any format that `cmm build` takes.
enum CmmStatus cmm_level_read(const char *path, struct CmmLevel *level);

// Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE. Heights are ignored.
enum CmmStatus cmm_level_add_polygon(struct CmmLevel level, uint32_t role, const struct CmmPoint *ring, size_t count);

// Adds a wall of no width along a line.
enum CmmStatus cmm_level_add_wall(struct CmmLevel level, const struct CmmPoint *line, size_t count);

enum CmmStatus cmm_level_free(struct CmmLevel level);

enum CmmStatus cmm_map_bake(struct CmmLevel level, struct CmmMap *map);

// Opens a .cmm file.
enum CmmStatus cmm_map_load(const char *path, struct CmmMap *map);

// Opens the contents of a .cmm file. It keeps no pointer to them.
enum CmmStatus cmm_map_from_bytes(const uint8_t *bytes, size_t count, struct CmmMap *map);

enum CmmStatus cmm_map_save(struct CmmMap map, const char *path);

// The distance from a point to the nearest wall.
enum CmmStatus cmm_map_clearance(struct CmmMap map, struct CmmPoint point, double *clearance);

// Triangles to draw, three corners each, that cover where the centre of a disc can be.
enum CmmStatus cmm_map_mesh(struct CmmMap map, double radius, struct CmmPoint *corners, size_t capacity, size_t *count);

enum CmmStatus cmm_map_free(struct CmmMap map);

enum CmmStatus cmm_crowd_navigation(struct CmmCrowd crowd, struct CmmAgent agent, struct CmmNavigation *navigation);

// An agent's place, the corners of its route, and its end. There are none without a route.
enum CmmStatus cmm_crowd_route(struct CmmCrowd crowd,
                               struct CmmAgent agent,
                               struct CmmPoint *points,
                               size_t capacity,
                               size_t *count);

enum CmmStatus cmm_planner_new(struct CmmMap map, struct CmmPlanner *planner);

// Goes on with another map. If an editor has made it from the planner's, that is quick, and the costs and doors stay.
enum CmmStatus cmm_planner_set_map(struct CmmPlanner planner, struct CmmMap map);

// Does work ahead that makes every later optimal path of this radius quicker.
enum CmmStatus cmm_planner_prepare(struct CmmPlanner planner, double radius);

// Multiplies the cost of the areas and links that have a tag. INFINITY excludes them.
enum CmmStatus cmm_planner_set_cost(struct CmmPlanner planner, const char *tag, double factor);

enum CmmStatus cmm_planner_set_door(struct CmmPlanner planner, const char *door, bool is_open);

// Sets how a path's ends are taken. One that does not fit is moved by up to `snap` metres. With `is_partial`, a
// goal that is cut off gives a path to the nearest point that is not. The defaults are 0 and false.
enum CmmStatus cmm_planner_set_ends(struct CmmPlanner planner, double snap, bool is_partial);

// Plans a path in a CMM_PATH style. Each seed but 0 varies a smooth one in its own way.
enum CmmStatus cmm_planner_path(struct CmmPlanner planner,
                                struct CmmPoint start,
                                struct CmmPoint goal,
                                double radius,
                                uint32_t style,
                                uint64_t seed,
                                struct CmmPoint *points,
                                size_t capacity,
                                size_t *count);

// Plans `count` fast paths on all cores, and gives their lengths. INFINITY means that there is none.
enum CmmStatus cmm_planner_lengths(struct CmmPlanner planner,
                                   const struct CmmPoint *starts,
                                   const struct CmmPoint *goals,
                                   size_t count,
                                   double radius,
                                   double *lengths);

// Moves a disc in a straight line. `end` is where it first touches a wall, or else `to`.
enum CmmStatus cmm_planner_cast(struct CmmPlanner planner,
                                struct CmmPoint from,
                                struct CmmPoint to,
                                double radius,
                                struct CmmPoint *end,
                                bool *has_hit);

// Moves a disc towards `to`, sliding along the walls that it meets.
enum CmmStatus cmm_planner_slide(struct CmmPlanner planner,
                                 struct CmmPoint from,
                                 struct CmmPoint to,
                                 double radius,
                                 struct CmmPoint *end);

// The nearest point, within a distance, at which a disc fits.
enum CmmStatus cmm_planner_nearest(struct CmmPlanner planner,
                                   struct CmmPoint point,
                                   double radius,
                                   double distance,
                                   struct CmmPoint *nearest);

// A uniformly random point at which a disc fits.
enum CmmStatus cmm_planner_random_point(struct CmmPlanner planner,
                                        double radius,
                                        uint64_t seed,
                                        struct CmmPoint *point);

// Whether the walls let a disc from one point to another. It makes no search.
enum CmmStatus cmm_planner_is_reachable(struct CmmPlanner planner,
                                        struct CmmPoint from,
                                        struct CmmPoint to,
                                        double radius,
                                        bool *is_reachable);

enum CmmStatus cmm_planner_free(struct CmmPlanner planner);

// Writes all that a crowd's future depends on, except its map and its profiles.
enum CmmStatus cmm_crowd_snapshot(struct CmmCrowd crowd, uint8_t *bytes, size_t capacity, size_t *count);

// Replaces a crowd's state with a snapshot's. It must be on the same level, with the same profiles added.
enum CmmStatus cmm_crowd_restore(struct CmmCrowd crowd, const uint8_t *bytes, size_t count);

// A hash of every agent's id, position and velocity, for checking that two runs agree.
enum CmmStatus cmm_crowd_hash(struct CmmCrowd crowd, uint64_t *hash);

// Writes an editor with its map and shapes, and the crowd that is on its last map, with its profiles.
enum CmmStatus cmm_game_save(struct CmmEditor editor,
                             struct CmmCrowd crowd,
                             uint8_t *bytes,
                             size_t capacity,
                             size_t *count);

// Makes the editor and the crowd of a saved game, to be freed. Its shapes, agents, groups and profiles keep their handles.
enum CmmStatus cmm_game_load(const uint8_t *bytes,
                             size_t count,
                             size_t threads,
                             struct CmmEditor *editor,
                             struct CmmCrowd *crowd);

// Gives the usual settings, with z up.
enum CmmStatus cmm_scene_options_default(struct CmmSceneOptions *options);

// Finds the walkable surface of some triangles, three indices each, anticlockwise as seen from outside. If there are
// seeds, only the ground that they reach is kept.
enum CmmStatus cmm_level_from_triangles(const struct CmmPoint *vertices,
                                        size_t vertex_count,
                                        const uint32_t *indices,
                                        size_t index_count,
                                        const struct CmmPoint *seeds,
                                        size_t seed_count,
                                        struct CmmSceneOptions options,
                                        struct CmmLevel *level);

// Starts the search of cmm_planner_path, for cmm_planner_resume to carry out. Any other search abandons it.
enum CmmStatus cmm_planner_begin(struct CmmPlanner planner,
                                 struct CmmPoint start,
                                 struct CmmPoint goal,
                                 double radius,
                                 uint32_t style,
                                 uint64_t seed);

// Takes at most so many steps of the search, each of which looks at one gate or corner. Once it is done, its result is the last path.
enum CmmStatus cmm_planner_resume(struct CmmPlanner planner,
                                  uint64_t steps,
                                  bool *is_done);

// Reads the last path, even if that did not fit the buffer of cmm_planner_path.
enum CmmStatus cmm_planner_last_path(struct CmmPlanner planner,
                                     struct CmmPoint *points,
                                     size_t capacity,
                                     size_t *count);

enum CmmStatus cmm_planner_last_summary(struct CmmPlanner planner, struct CmmPathSummary *summary);

// Reads the links that the last path takes, in order.
enum CmmStatus cmm_planner_last_links(struct CmmPlanner planner,
                                      struct CmmLinkStep *links,
                                      size_t capacity,
                                      size_t *count);

// Why this thread's last call that failed did so. It is valid until the next that fails.
const char *cmm_error_message(void);

// The library's version, such as "0.1.0".
const char *cmm_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CMM_H */
