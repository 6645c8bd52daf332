// Plays the elder's quest twice: with the game's own hero, who is saved on the way, and in Pleach's world.
//
//   pleach export --scene quest --out DIR
//   cargo build -p pleach-c
//   cc quest.c -I../include -L../../../target/debug -lpleach_c
//   ./a.out DIR/bundle.json DIR/quest.world.json

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pleach.h"

#define MUST(call) ((call) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, pleach_error()), exit(1)))

enum { HERO = 1 };

typedef struct {
  // What the hero is doing ends with this event, after so many ticks.
  const char *event;
  int ticks;
  uint64_t ticket;
  int quests_done, errors;
} Game;

static bool is(const char *name, const char *word) { return strcmp(name, word) == 0; }

static bool get(void *user, uint64_t object, const char *name) {
  (void)user, (void)object;
  if (is(name, "name")) pleach_answer(&(PleachValue){.kind = PLEACH_TEXT, .text = "hero"});
  return is(name, "move_to") || is(name, "talk_to") || is(name, "stop") || is(name, "say") || is(name, "notify_server");
}

static void call(void *user, uint64_t object, const char *name, const PleachValue *args, size_t count, uint64_t ticket) {
  (void)object;
  Game *game = user;
  if (!is(name, "stop") && (count == 0 || args[0].kind != PLEACH_TEXT)) {
    pleach_fail("a name or a text was expected");
  } else if (is(name, "move_to") || is(name, "talk_to")) {
    game->event = is(name, "move_to") ? "MoveFinish" : "DialogFinish";
    game->ticks = 20;
    game->ticket = ticket;
  } else if (is(name, "notify_server")) {
    printf("the server hears %s\n", args[0].text);
    game->quests_done += is(args[0].text, "QuestDone");
  }
}

static void tell(void *user, uint32_t topic, const char *text) {
  ((Game *)user)->errors += topic == PLEACH_ERROR;
  puts(text);
}

static char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) perror(path), exit(1);
  fseek(file, 0, SEEK_END);
  size_t length = (size_t)ftell(file);
  char *text = calloc(length + 1, 1);
  rewind(file);
  if (fread(text, 1, length, file) != length) perror(path), exit(1);
  fclose(file);
  return text;
}

static void play_with_own_hero(const char *bundle, const PleachHost *host) {
  Game *game = host->user;
  uint64_t library, quest, train;
  MUST(pleach_load(bundle, host, &library));
  MUST(pleach_spawn(library, "train", &(PleachSpawn){.agent = HERO, .name = "hero", .seed = 1}, &train));
  PleachSpawn spawn = {.agent = HERO, .name = "hero", .seed = 2, .sibling = train};
  MUST(pleach_spawn(library, "quests/elder", &spawn, &quest));
  MUST(pleach_set(library, train, "level", &(PleachValue){.kind = PLEACH_INTEGER, .integer = 4}));
  for (int tick = 1; tick <= 100; tick++) {
    MUST(pleach_tick(library, 0, 0.05));
    if (tick == 5) MUST(pleach_send(library, train, "LevelUp", NULL, 0));
    if (--game->ticks == 0) MUST(pleach_send(library, quest, game->event, NULL, game->ticket));
    if (tick == 35) {
      uint64_t old = quest;
      MUST(pleach_save(library, old, &spawn.save));
      MUST(pleach_spawn(library, "quests/elder", &spawn, &quest));
      MUST(pleach_remove(library, old));
    }
  }
  MUST(pleach_free(library));
}

static void play_in_the_world(const char *bundle, const char *scene, const PleachHost *host) {
  uint64_t library;
  PleachView view;
  MUST(pleach_load_world(bundle, scene, NULL, 0, 0, 1, host, &library));
  MUST(pleach_world_replace(library, true, "notify_server"));
  for (int frame = 0; frame < 600; frame++) MUST(pleach_tick(library, 0, 1.0 / 30));
  MUST(pleach_world_view(library, &view));
  for (size_t index = 0; index < view.count; index++) {
    printf("%s is at %.1f, %.1f\n", view.bodies[index].name, view.bodies[index].x, view.bodies[index].y);
  }
  MUST(pleach_free(library));
}

int main(int count, char **arguments) {
  if (count != 3) return fputs("give the paths of bundle.json and quest.world.json\n", stderr), 2;
  char *bundle = read_file(arguments[1]), *scene = read_file(arguments[2]);
  Game game = {0};
  PleachHost host = {.user = &game, .get = get, .call = call, .tell = tell};
  play_with_own_hero(bundle, &host);
  play_in_the_world(bundle, scene, &host);
  free(bundle);
  free(scene);
  return game.quests_done == 2 && game.errors == 0 ? 0 : 1;
}
