// A game that quits while it is recording. With an argument, it stops its brain and frees its library in an exit handler.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pleach.h"

static const char *const bundle =
    "{\"format\":\"pleach-bundle\",\"version\":1,"
    "\"scripts\":{\"s\":\"function update() end function exit() print(agent.name or math.random(1)) end\"},"
    "\"trees\":{\"t\":{\"format\":\"pleach-tree\",\"version\":1,\"root\":{\"kind\":\"action\",\"script\":\"s\"}}}}";
static uint64_t library, brain;
static bool is_gone, has_printed;

static void fail(const char *why) {
  fprintf(stderr, "%s\n", why);
  _Exit(1);
}

static bool get(void *user, uint64_t object, const char *name) { return (void)user, (void)object, (void)name, false; }

static void tell(void *user, uint32_t topic, const char *text) {
  (void)user;
  if (is_gone) fail("a callback was called after main had returned");
  if (topic == PLEACH_PRINT && !strcmp(text, "1")) has_printed = true;
}

static void tidy_up(void) {
  is_gone = false;
  if (!pleach_remove(library, brain) || !pleach_free(library)) fail(pleach_error());
  if (!has_printed) fail("the node's exit did not run");
}

int main(int count, char **arguments) {
  (void)arguments;
  if (count > 1) atexit(tidy_up);
  bool is_running = pleach_load(bundle, &(PleachHost){.get = get, .tell = tell}, &library) &&
                    pleach_spawn(library, "t", &(PleachSpawn){.agent = 1}, &brain) && pleach_record(library, true, NULL, 0);
  for (int tick = 0; is_running && tick < 10; tick++) is_running = pleach_tick(library, 0, 0.05);
  if (!is_running) fail(pleach_error());
  is_gone = true;
  return 0;
}
