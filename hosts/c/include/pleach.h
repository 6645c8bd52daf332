// The C API of Pleach. This file is generated from the library's source.
//
// Every function but pleach_error returns false if it was refused, and pleach_error then says why.
// Texts are UTF-8, and end with a zero. The library copies whatever it is given. What it gives back lasts until the
// next call, and what it gives to a callback lasts until that returns.
// A pointer may be null only where that is said. A library belongs to the thread that loaded it.
// A callback may call only pleach_answer, pleach_fail, pleach_error, pleach_die, pleach_leave and pleach_kit. It must not
// throw or jump out.
// Scripts run in the "C" locale, and callbacks in the game's own.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLEACH_RUNNING 0

#define PLEACH_SUCCESS 1

#define PLEACH_FAILURE 2

#define PLEACH_SKIPPED 3

#define PLEACH_ABORTED 4

#define PLEACH_DETACHED 0

#define PLEACH_ATTACHED 1

#define PLEACH_PAUSED 2

// A script has printed this.
#define PLEACH_PRINT 0

#define PLEACH_WARNING 1

// A script has failed. The text names it and its line.
#define PLEACH_ERROR 2

// A line of the recording, without a line break.
#define PLEACH_RECORDING 3

// A line that pleach_write_recent gives.
#define PLEACH_RECENT 4

// The types of the kit's changes. The manual lists the fields of each.
#define PLEACH_ITEM 0

#define PLEACH_QUEST 1

#define PLEACH_OBJECTIVE 2

#define PLEACH_CLAIM 3

#define PLEACH_RELEASE 4

#define PLEACH_TALK_BEGIN 5

#define PLEACH_LINE 6

#define PLEACH_OPTIONS 7

#define PLEACH_ANSWERED 8

#define PLEACH_TALK_END 9

#define PLEACH_RESTORED 10

#define PLEACH_LANGUAGE 11

#define PLEACH_BARK 12

#define PLEACH_COMMAND 13

#define PLEACH_NIL 0

#define PLEACH_BOOLEAN 1

#define PLEACH_INTEGER 2

#define PLEACH_NUMBER 3

#define PLEACH_TEXT 4

#define PLEACH_OBJECT 5

#define PLEACH_LIST 6

#define PLEACH_TABLE 7

// The object that a world's scripts see as `world`.
#define PLEACH_WORLD 1

// The player keeps going the way of `x` and `y`, until both are 0.
#define PLEACH_STEER 0

// It finds its way to `x` and `y`.
#define PLEACH_GO_TO 1

// It walks up to what is named `text` and interacts with it; with an empty text, with whatever is at hand.
#define PLEACH_INTERACT 2

// It hears the event Key, for the key `text`.
#define PLEACH_KEY 3

// Dialogues wait for an answer, unless `x` is 0.
#define PLEACH_WAIT_FOR_ANSWERS 4

// It picks choice `x`, counted from 0.
#define PLEACH_ANSWER 5

// Its stand-in plays it, unless `x` is 0.
#define PLEACH_STAND_IN 6

// A value of Lua's. All zeros is nil.
typedef struct PleachValue {
  // One of PLEACH_NIL to PLEACH_TABLE.
  uint32_t kind;
  // How many `items` there are.
  uint32_t count;
  // An integer, an object's id, or 0 or 1 for a boolean.
  int64_t integer;
  // A number. The library sets it for an integer too.
  double number;
  const char *text;
  // A list's values, or a table's keys and values in turns. An empty table comes as a list.
  const struct PleachValue *items;
} PleachValue;

// The game's side. Any callback may be null. An object is any number but 0 that the game chooses, and saves keep it.
// A name has the same address in every call, for as long as its library lives.
typedef struct PleachHost {
  // Each callback gets it first.
  void *user;
  // Returns true if the name is a method, which is then not asked of that object again.
  // For a field it calls pleach_answer, or else the field is nil.
  bool (*get)(void *user, uint64_t object, const char *name);
  void (*set)(void *user, uint64_t object, const char *name, const struct PleachValue *value);
  // `ticket` names the run of the node that calls, for the event that ends what it begins.
  void (*call)(void *user,
               uint64_t object,
               const char *name,
               const struct PleachValue *args,
               size_t count,
               uint64_t ticket);
  // Whether an object that a save names is still there. Without it, all are.
  bool (*exists)(void *user, uint64_t object);
  // `topic` is one of PLEACH_PRINT to PLEACH_RECENT. Without it, messages go to standard error.
  void (*tell)(void *user, uint32_t topic, const char *text);
} PleachHost;

// What a new brain starts with. Any field may be 0.
typedef struct PleachSpawn {
  // The objects that scripts see as `agent` and `world`.
  uint64_t agent;
  uint64_t world;
  // It decides every draw, so give each agent another.
  uint64_t seed;
  // Another brain of the same agent, whose blackboard this one shares.
  uint64_t sibling;
  // The agent's name in errors and recordings.
  const char *name;
  // Values for the tree's `args`, as a JSON object.
  const char *args;
  // What pleach_save gave, to go on from.
  const char *save;
} PleachSpawn;

// An agent of a world. Lengths are in cells.
typedef struct PleachBody {
  // It is also the agent's first brain. Any others are the numbers after it.
  uint64_t object;
  const char *name;
  double x;
  double y;
  double vx;
  double vy;
  // Degrees: 0 is east and 90 south.
  double heading;
  double health;
  // What it is saying and playing, or empty texts.
  const char *speech;
  const char *animation;
} PleachBody;

// What a game draws of a world.
typedef struct PleachView {
  uint64_t day;
  double hour;
  const struct PleachBody *bodies;
  size_t count;
  // A list of the answers for which a dialogue of the player's is waiting.
  struct PleachValue choices;
} PleachView;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last refused call was refused.
const char *pleach_error(void);

// Loads the text of a bundle.json. `host` may be null.
bool pleach_load(const char *bundle, const struct PleachHost *host, uint64_t *library);

// Frees a library with its brains, whose running nodes get no `exit`. One that is never freed is left as it is when its
// thread or the program ends, and calls no callback then.
bool pleach_free(uint64_t library);

// Starts a brain on a tree. `spawn` may be null.
bool pleach_spawn(uint64_t library, const char *tree, const struct PleachSpawn *spawn, uint64_t *brain);

// Aborts a brain's running nodes, and frees it.
bool pleach_remove(uint64_t library, uint64_t brain);

// Says that a spawned brain's agent has died. From now on it starts only what the event `Died` sets off. A callback
// may call this.
bool pleach_die(uint64_t library, uint64_t brain);

// Says that a spawned brain's agent has left the game. From now on it starts no node. A callback may call this.
bool pleach_leave(uint64_t library, uint64_t brain);

// Says that one of the game's objects is gone, so that its number can be given to another. To scripts that still hold
// it, it has only `alive`, which is false. It is left out of saves, and comes to the game as nil. The kit forgets its
// items, journal, claims and conversations.
bool pleach_forget(uint64_t library, uint64_t object);

// Ticks a brain by so many seconds. With brain 0 it ticks all in spawn order and then does pleach_update, or
// runs the world for so long.
bool pleach_tick(uint64_t library, uint64_t brain, double dt);

// PLEACH_RUNNING, or how the brain's root last ended.
bool pleach_status(uint64_t library, uint64_t brain, uint32_t *status);

// Queues an event for a brain's next tick; in a world, for all of that agent's brains. `data` may be null. With a
// ticket that is not 0, the event goes to that run of that node alone, and is dropped if the run has ended.
bool pleach_send(uint64_t library, uint64_t brain, const char *event, const struct PleachValue *data, uint64_t ticket);

// Reads a key of a brain's blackboard, or with brain 0 of the shared one. With a null key it reads the whole table.
bool pleach_get(uint64_t library, uint64_t brain, const char *key, struct PleachValue *value);

// Writes a key of a brain's blackboard, or with brain 0 of the shared one. `value` may be null.
bool pleach_set(uint64_t library, uint64_t brain, const char *key, const struct PleachValue *value);

// Inside `get` or `call`: gives the script a result. Each further call gives one more. `value` may be null.
bool pleach_answer(const struct PleachValue *value);

// Inside `get`, `set` or `call`: fails the node whose script has asked.
bool pleach_fail(const char *message);

// A brain and its blackboard as JSON, for the `save` of a later spawn.
bool pleach_save(uint64_t library, uint64_t brain, const char **json);

// Takes up a changed bundle. Brains that use a changed file start again at their roots, or carry on.
bool pleach_reload(uint64_t library, const char *bundle, bool carry_on);

// Begins or ends a recording, whose lines go to `tell`. It is of the brains with these names, or with a count of 0 of all.
bool pleach_record(uint64_t library,
                   bool is_on,
                   const char *const *names,
                   size_t count);

// Keeps the last so many seconds of a recording in memory, in at most 16 MB. With 0 it keeps none.
bool pleach_keep_recent(uint64_t library, double seconds);

// Gives `tell` each line of what has been kept.
bool pleach_write_recent(uint64_t library);

// Lets the editor at an address such as "127.0.0.1:7532" watch the brains, and RUN ITS OWN CODE IN THE GAME. Leave it
// out of what you ship. A null address ends the link. `token` may be null on loopback.
bool pleach_link(uint64_t library, const char *address, const char *token);

// Call it once a frame, also in a pause, with the real seconds that have passed. It never waits. `state`, which may be
// null, becomes PLEACH_DETACHED, PLEACH_ATTACHED or PLEACH_PAUSED.
bool pleach_update_link(uint64_t library, double dt, uint32_t *state);

// Makes one of the game's objects known as the agent of this name, before it has a brain or though it never gets one.
// The kit and the save of a whole game go by that name, until pleach_forget.
bool pleach_add(uint64_t library, uint64_t object, const char *name);

// Gives places away and moves conversations on. Call it once a frame if you tick brains one by one; pleach_tick with
// brain 0 does it by itself.
bool pleach_update(uint64_t library, double dt);

// From now on, words are shown in this language of the bundle's. With null, they are shown as they were written.
// A callback may call this.
bool pleach_set_language(uint64_t library, const char *language);

// Calls a method that the manual lists for the kit, such as items, journal, add_item, put_thing or answer. Agents go by
// their names. `result` may be null. A callback may call this.
bool pleach_kit(uint64_t library,
                const char *method,
                const struct PleachValue *args,
                size_t count,
                struct PleachValue *result);

// From now on `listener` is told of each change of the kit as it happens, with the host's `user`. `type` is one of
// PLEACH_ITEM to PLEACH_COMMAND, and `change` is a table of its fields. A null listener ends that.
bool pleach_on_change(uint64_t library, void (*listener)(void *user, uint32_t type, const struct PleachValue *change));

// The whole game as JSON: every brain under its agent's name, the shared blackboard and the kit, and of a world all the
// rest. `own` is plain data that the game adds, such as where its bodies stand. It may be null.
bool pleach_save_game(uint64_t library, const struct PleachValue *own, const char **json);

// Goes on from what pleach_save_game gave. Each brain takes up what the save holds for its agent's name and its tree,
// now or when it is spawned. `own`, which may be null, becomes what the game had added. A save that is refused changes
// nothing. For a world there is pleach_restore_world.
bool pleach_restore_game(uint64_t library, const char *json, struct PleachValue *own);

// As pleach_load, with the preview's own world. `scene` is the text of an exported NAME.world.json, or of a scene that
// names no map file. Unless `height` is 0, its map is `costs`: a byte for each cell, row after row, where 0 is a wall,
// 1 is plain ground, and more is so many times as slow.
bool pleach_load_world(const char *bundle,
                       const char *scene,
                       const uint8_t *costs,
                       size_t width,
                       size_t height,
                       uint64_t seed,
                       const struct PleachHost *host,
                       uint64_t *library);

// As pleach_load_world, for a new world that goes on from what pleach_save_game gave. `own`, which may be null, becomes
// what the game had added. Free the old world once this has succeeded.
bool pleach_restore_world(const char *bundle,
                          const char *scene,
                          const uint8_t *costs,
                          size_t width,
                          size_t height,
                          const char *save,
                          const struct PleachHost *host,
                          uint64_t *library,
                          struct PleachValue *own);

// The clock, and every agent in spawn order.
bool pleach_world_view(uint64_t library, struct PleachView *view);

// Does one of PLEACH_STEER to PLEACH_STAND_IN with the scene's player. What that does not use may be 0.
bool pleach_world_control(uint64_t library, uint32_t control, double x, double y, const char *text);

// Calls a method of an agent or of PLEACH_WORLD as a script would: find, spawn, set_door, damage. `result` may be null.
bool pleach_world_call(uint64_t library,
                       uint64_t object,
                       const char *method,
                       const struct PleachValue *args,
                       size_t count,
                       struct PleachValue *result);

// From now on the host's `call` is this method of every agent, or else of the world.
bool pleach_world_replace(uint64_t library, bool of_agents, const char *method);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
