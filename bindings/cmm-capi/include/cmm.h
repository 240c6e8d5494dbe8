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

// A baked level. It serves every radius, and never changes.
typedef struct CmmMap {
  uint64_t id;
} CmmMap;

// Agents on a map.
typedef struct CmmCrowd {
  uint64_t id;
} CmmCrowd;

// A point. `z` is the height, which a map without floors ignores and gives as 0.
typedef struct CmmPoint {
  double x;
  double y;
  double z;
} CmmPoint;

// An agent of one crowd.
typedef struct CmmAgent {
  uint64_t id;
} CmmAgent;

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

// Lays obstacles and ground over a map without floors.
typedef struct CmmEditor {
  uint64_t id;
} CmmEditor;

// A polygon of one editor.
typedef struct CmmShape {
  uint64_t id;
} CmmShape;

// Geometry that is yet to be baked.
typedef struct CmmLevel {
  uint64_t id;
} CmmLevel;

// Answers queries on one map, by costs and doors of its own.
typedef struct CmmPlanner {
  uint64_t id;
} CmmPlanner;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// `model` is a CMM_MODEL. `threads` is 1 for the caller's alone, and 0 for all cores; it changes no result.
enum CmmStatus cmm_crowd_new(struct CmmMap map, uint32_t model, uint64_t seed, size_t threads, struct CmmCrowd *crowd);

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

enum CmmStatus cmm_editor_remove(struct CmmEditor editor, struct CmmShape shape);

// Makes a new map, to be freed, with every change so far. If that fails, the changes since the last are undone.
enum CmmStatus cmm_editor_commit(struct CmmEditor editor, struct CmmMap *map);

enum CmmStatus cmm_editor_free(struct CmmEditor editor);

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

enum CmmStatus cmm_map_free(struct CmmMap map);

enum CmmStatus cmm_planner_new(struct CmmMap map, struct CmmPlanner *planner);

// Goes on with another map. If an editor has made it from the planner's, that is quick, and the costs and doors stay.
enum CmmStatus cmm_planner_set_map(struct CmmPlanner planner, struct CmmMap map);

// Does work ahead that makes every later optimal path of this radius quicker.
enum CmmStatus cmm_planner_prepare(struct CmmPlanner planner, double radius);

// Multiplies the cost of the areas and links that have a tag. INFINITY excludes them.
enum CmmStatus cmm_planner_set_cost(struct CmmPlanner planner, const char *tag, double factor);

enum CmmStatus cmm_planner_set_door(struct CmmPlanner planner, const char *door, bool is_open);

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

// Why this thread's last call that failed did so. It is valid until the next that fails.
const char *cmm_error_message(void);

// The library's version, such as "0.1.0".
const char *cmm_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CMM_H */
