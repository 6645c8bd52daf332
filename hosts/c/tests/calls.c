// What crosses the C API, and every kind of call that it must refuse.

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pleach.h"

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s; %s\n", __LINE__, pleach_error(), told), exit(1)))
#define REFUSED(call, words) CHECK(!(call) && strstr(pleach_error(), words))
#define TEXT(words) (&(PleachValue){.kind = PLEACH_TEXT, .text = words})
#define BUNDLE(source)                                                                                   \
  "{\"format\":\"pleach-bundle\",\"version\":1,\"scripts\":{\"s\":\"" source "\"},\"trees\":{\"t\":"     \
  "{\"format\":\"pleach-tree\",\"version\":1,\"loop\":false,\"root\":{\"kind\":\"action\",\"script\":\"s\"}}}}"

static const char *const bundle = BUNDLE("function enter() load(bb.code)() end "
                                         "function trigger(event, data) bb.heard = data return true end");
static uint64_t library, last_ticket, mover;
static char told[2000];
static char half[8];
static int lines[PLEACH_RECENT + 1];

static bool get(void *user, uint64_t object, const char *name) {
  (void)user;
  if (!strcmp(name, "id")) pleach_answer(&(PleachValue){.kind = PLEACH_INTEGER, .integer = (int64_t)object});
  return name[0] == 'm';
}

static void call(void *user, uint64_t object, const char *name, const PleachValue *args, size_t count, uint64_t ticket) {
  (void)user, (void)object;
  last_ticket = ticket;
  snprintf(half, sizeof half, "%.1f", 0.5);
  if (!strcmp(name, "mutiny")) {
    REFUSED(pleach_tick(library, 0, 0), "inside a callback");
    REFUSED(pleach_free(library), "inside a callback");
    pleach_fail("no, thank you");
  }
  if (!strcmp(name, "move_out")) CHECK(pleach_leave(library, mover));
  if (!strcmp(name, "mangle")) REFUSED(pleach_answer(TEXT("\xff")), "not UTF-8");
  for (size_t index = 0; index < count; index++) CHECK(pleach_answer(&args[index]));
}

static bool exists(void *user, uint64_t object) { return (void)user, object != 9; }

static void tell(void *user, uint32_t topic, const char *text) {
  (void)user;
  lines[topic]++;
  if (topic <= PLEACH_ERROR) snprintf(told, sizeof told, "%s", text);
}

static const PleachHost host = {.get = get, .call = call, .exists = exists, .tell = tell};

// A brain of agent 7 that has run the code.
static uint64_t run(const char *code) {
  uint64_t brain;
  told[0] = 0;
  CHECK(pleach_spawn(library, "t", &(PleachSpawn){.agent = 7, .world = 9}, &brain));
  CHECK(pleach_set(library, brain, "code", TEXT(code)) && pleach_tick(library, brain, 0));
  return brain;
}

static bool says(const char *code, const char *words) { return run(code), strstr(told, words); }

static uint32_t status_of(uint64_t brain) {
  uint32_t status;
  CHECK(pleach_status(library, brain, &status));
  return status;
}

static void values_cross(void) {
  CHECK(says("local a, b, c = agent:mirror({1.5, {k = 'é'}}, agent, nil) print(a[1], a[2].k, b == agent, c, world.id)",
             "1.5\té\ttrue\tnil\t9"));
  CHECK(says("agent:mutiny()", "no, thank you") && says("agent:mangle()", "not UTF-8"));
  CHECK(says("local t = {} t[1] = t agent:mirror(t)", "64 levels") && says("agent:mirror(print)", "a function cannot"));
  CHECK(says("agent:mirror('a\\0b')", "zero byte") && says("agent.mirror()", "colon") && says("agent.id = 1", "reading only"));
  CHECK(says("for i = 1, 20000 do local _ = agent['k' .. i] end", "10000 names"));

  uint64_t brain = run("agent:mirror()"), ticket = last_ticket, other = run("");
  PleachValue value;
  CHECK(pleach_send(library, brain, "E", TEXT("mine"), ticket) && pleach_send(library, other, "E", NULL, ticket));
  CHECK(pleach_tick(library, 0, 0) && status_of(brain) == PLEACH_SUCCESS && status_of(other) == PLEACH_RUNNING);
  CHECK(pleach_get(library, brain, "heard", &value) && pleach_set(library, 0, value.text, &value));
  CHECK(pleach_get(library, 0, NULL, &value) && value.kind == PLEACH_TABLE && !strcmp(value.items[1].text, "mine"));
}

static void brains_are_saved_recorded_and_reloaded(void) {
  PleachSpawn spawn = {0};
  PleachValue value;
  uint64_t brain;
  CHECK(pleach_save(library, run("bb.me, bb.gone, bb.code = agent, world, ''"), &spawn.save));
  CHECK(pleach_spawn(library, "t", &spawn, &brain) && pleach_get(library, brain, "me", &value));
  CHECK(value.kind == PLEACH_OBJECT && value.integer == 7);
  CHECK(pleach_get(library, brain, "gone", &value) && value.kind == PLEACH_NIL);

  CHECK(pleach_record(library, true, NULL, 0) && pleach_keep_recent(library, 60) && pleach_tick(library, 0, 1));
  CHECK(pleach_record(library, false, NULL, 0) && pleach_write_recent(library));
  CHECK(lines[PLEACH_RECORDING] > 3 && lines[PLEACH_RECENT] > 3);
  REFUSED(pleach_reload(library, BUNDLE("function ("), false), "s");
  CHECK(pleach_reload(library, BUNDLE("function enter() print('new', self.restored) end"), true));
  CHECK(pleach_tick(library, brain, 0) && !strcmp(told, "new\ttrue"));
}

static void the_dead_and_the_gone_start_nothing(void) {
  uint64_t dead;
  CHECK(pleach_spawn(library, "t", NULL, &dead) && pleach_spawn(library, "t", NULL, &mover));
  CHECK(pleach_set(library, dead, "code", TEXT("print('on')")) && pleach_set(library, mover, "code", TEXT("print('on')")));
  CHECK(pleach_die(library, dead));
  run("agent:move_out()");
  CHECK(pleach_tick(library, dead, 0) && pleach_tick(library, mover, 0) && !told[0]);
  CHECK(pleach_remove(library, dead));
  REFUSED(pleach_die(library, dead), "no brain");
}

static void a_forgotten_object_is_not_taken_for_the_next_of_its_number(void) {
  PleachValue value;
  run("shared.old = world");
  CHECK(pleach_forget(library, 9) && says("print(shared.old.alive, shared.old == world, world.id)", "false\tfalse\t9"));
  CHECK(says("print(shared.old.id)", "has been removed"));
  CHECK(pleach_get(library, 0, "old", &value) && value.kind == PLEACH_NIL);
}

// The locale is the environment's, and is set after the library has been loaded.
static void scripts_run_in_the_c_locale_and_callbacks_in_the_games(void) {
  char own[8];
  CHECK(setlocale(LC_ALL, ""));
  snprintf(own, sizeof own, "%.1f", 0.5);
  CHECK(says("agent:mirror() print(1.5 .. '', ('%.1f'):format(2.5), 'a' < 'B', tonumber('1,5'))", "1.5\t2.5\tfalse\tnil"));
  CHECK(!strcmp(half, own));
  snprintf(half, sizeof half, "%.1f", 0.5);
  CHECK(!strcmp(half, own) && setlocale(LC_ALL, "C"));
}

static void misuse_is_refused(void) {
  uint64_t handle, brain = run("");
  PleachValue ring = {.kind = PLEACH_LIST, .count = 1};
  ring.items = &ring;
  REFUSED(pleach_load(NULL, NULL, &handle), "the bundle is null");
  REFUSED(pleach_load("{", NULL, &handle), "bundle:1");
  REFUSED(pleach_load(bundle, NULL, NULL), "result is null");
  REFUSED(pleach_spawn(library, "t\xc3", NULL, &handle), "not UTF-8");
  REFUSED(pleach_spawn(library, "u", NULL, &handle), "no tree \"u\"");
  REFUSED(pleach_spawn(library, "t", &(PleachSpawn){.args = "[]"}, &handle), "no JSON object");
  REFUSED(pleach_spawn(library, "t", &(PleachSpawn){.save = "{}"}, &handle), "format");
  REFUSED(pleach_tick(library, brain, -1), "dt");
  REFUSED(pleach_send(library, brain, NULL, NULL, 0), "is null");
  REFUSED(pleach_send(library, brain, "E", &ring, 0), "64 levels");
  REFUSED(pleach_set(library, brain, "k", &(PleachValue){.kind = 99}), "no kind");
  REFUSED(pleach_set(library, brain, "k", TEXT(NULL)), "is null");
  REFUSED(pleach_set(library, brain, "k", (&(PleachValue){.kind = PLEACH_LIST, .count = 2})), "is null");
  REFUSED(pleach_set(library, brain, "k", (&(PleachValue){.kind = PLEACH_TABLE, .count = 1, .items = &ring})), "no value");
  REFUSED(pleach_answer(NULL), "no get, set or call");
  REFUSED(pleach_link(library, "here", NULL), "no address");
  REFUSED(pleach_world_replace(library, true, "say"), "no world");
  CHECK(pleach_remove(library, brain));
  REFUSED(pleach_tick(library, brain, 0), "no brain");
  REFUSED(pleach_tick(brain, library, 0), "no library");
}

static void a_world_runs_on_the_games_grid(void) {
  const char *scene = "{\"format\":\"pleach-scene\",\"version\":2,\"agents\":[{\"name\":\"me\",\"player\":true,\"at\":[0.5,0.5],"
                      "\"trees\":[\"t\"],\"bb\":{\"code\":\"print(world:mirror(agent).name)\"}}]}";
  const uint8_t costs[] = {1, 0, 1, 1, 1, 1};
  PleachView view;
  PleachValue found;
  REFUSED(pleach_load_world(bundle, scene, NULL, 3, 2, 1, &host, &library), "the grid is null");
  REFUSED(pleach_load_world(bundle, scene, costs + 1, 1, 2, 1, &host, &library), "stands in a wall");
  CHECK(pleach_load_world(bundle, scene, costs, 3, 2, 1, &host, &library) && pleach_world_replace(library, false, "mirror"));
  CHECK(pleach_world_control(library, PLEACH_GO_TO, 2.5, 0.5, NULL) && pleach_tick(library, 0, 4) && !strcmp(told, "me"));
  CHECK(pleach_world_call(library, PLEACH_WORLD, "find", TEXT("me"), 1, &found) && pleach_world_view(library, &view));
  CHECK(view.count == 1 && view.bodies[0].x > 2 && view.bodies[0].object == (uint64_t)found.integer);
  CHECK(status_of((uint64_t)found.integer) == PLEACH_SUCCESS);
  REFUSED(pleach_world_call(library, 1u << 30, "stop", NULL, 0, NULL), "no object");
  REFUSED(pleach_send(library, 1u << 30, "E", NULL, 0), "no such agent");
  REFUSED(pleach_world_control(library, PLEACH_GO_TO, 1e300, 0, NULL), "no point");
  REFUSED(pleach_world_control(library, PLEACH_ANSWER, 0, 0, NULL), "no answer");
  REFUSED(pleach_remove(library, (uint64_t)found.integer), "itself");
}

int main(void) {
  void (*const tests[])(void) = {
      values_cross, brains_are_saved_recorded_and_reloaded, a_forgotten_object_is_not_taken_for_the_next_of_its_number,
      the_dead_and_the_gone_start_nothing, scripts_run_in_the_c_locale_and_callbacks_in_the_games, misuse_is_refused};
  for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
    CHECK(pleach_load(bundle, &host, &library));
    tests[index]();
    CHECK(pleach_free(library));
    REFUSED(pleach_free(library), "has been freed");
  }
  a_world_runs_on_the_games_grid();
  CHECK(pleach_free(library));
  puts("the C API holds");
}
