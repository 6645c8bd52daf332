// Plays the smithy's quest twice, and saves and loads in the middle of it: with the game's own hero, and in Pleach's
// world. Items, the journal and conversations are the kit's, so there is no code for them here.
//
//   pleach export --scene smithy --out DIR
//   cargo build -p pleach-c
//   cc quest.c -I../include -L../../../target/debug -lpleach_c
//   ./a.out DIR/bundle.json DIR/smithy.world.json

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pleach.h"

#define MUST(call) ((call) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, pleach_error()), exit(1)))
#define TEXT(words) {.kind = PLEACH_TEXT, .text = (words)}
#define INTEGER(whole) {.kind = PLEACH_INTEGER, .integer = (whole)}

enum { TOWN = 1, HERO, SMITH };

typedef struct {
  uint64_t library, quest;
  int rewards, errors;
} Game;

static bool is(const char *name, const char *word) { return strcmp(name, word) == 0; }

static bool get(void *user, uint64_t object, const char *name) {
  (void)user;
  return object == TOWN ? is(name, "find") : is(name, "say") || is(name, "notify_server");
}

static void call(void *user, uint64_t object, const char *name, const PleachValue *args, size_t count, uint64_t ticket) {
  (void)object, (void)ticket;
  if (count == 0 || args[0].kind != PLEACH_TEXT) {
    pleach_fail("a name or a text was expected");
  } else if (is(name, "find") && is(args[0].text, "smith")) {
    pleach_answer(&(PleachValue){.kind = PLEACH_OBJECT, .integer = SMITH});
  } else if (is(name, "notify_server")) {
    printf("the server hears %s\n", args[0].text);
    ((Game *)user)->rewards += is(args[0].text, "Reward");
  }
}

static void tell(void *user, uint32_t topic, const char *text) {
  ((Game *)user)->errors += topic == PLEACH_ERROR || topic == PLEACH_WARNING;
  puts(text);
}

static const char *field(const PleachValue *table, const char *key) {
  for (uint32_t at = 0; at < table->count; at += 2) {
    if (is(table->items[at].text, key)) return table->items[at + 1].text;
  }
  return "";
}

// Shows lines and the journal's news. The player always takes the first answer.
static void show(void *user, uint32_t type, const PleachValue *change) {
  if (type == PLEACH_LINE) printf("%s: %s\n", field(change, "speaker"), field(change, "text"));
  if (type == PLEACH_QUEST) printf("[%s is %s]\n", field(change, "title"), field(change, "status"));
  if (type == PLEACH_OPTIONS) {
    MUST(pleach_kit(((Game *)user)->library, "answer", (PleachValue[]){TEXT("hero"), INTEGER(1)}, 2, NULL));
  }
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

// Saves the game and ends it. The caller frees the text, which a real game would write to a file.
static char *save_and_quit(uint64_t library) {
  const char *json;
  MUST(pleach_save_game(library, NULL, &json));
  char *copy = strcpy(malloc(strlen(json) + 1), json);
  MUST(pleach_free(library));
  return copy;
}

static void start(const char *bundle, const PleachHost *host) {
  Game *game = host->user;
  MUST(pleach_load(bundle, host, &game->library));
  MUST(pleach_on_change(game->library, show));
  MUST(pleach_add(game->library, SMITH, "smith"));
  PleachSpawn spawn = {.agent = HERO, .world = TOWN, .name = "hero", .seed = 1};
  MUST(pleach_spawn(game->library, "smithy/herbs", &spawn, &game->quest));
}

static void play_with_own_hero(const char *bundle, const PleachHost *host) {
  Game *game = host->user;
  PleachValue meeting = {.kind = PLEACH_TABLE, .count = 2, .items = (PleachValue[]){TEXT("with"), TEXT("smith")}};
  start(bundle, host);
  for (int tick = 1; tick <= 300; tick++) {
    MUST(pleach_tick(game->library, 0, 0.05));
    if (tick == 5 || tick == 200) MUST(pleach_send(game->library, game->quest, "Interact", &meeting, 0));
    if (tick == 120 || tick == 140 || tick == 160) {
      MUST(pleach_kit(game->library, "add_item", (PleachValue[]){TEXT("hero"), TEXT("herb")}, 2, NULL));
    }
    if (tick == 50 || tick == 150) {
      char *save = save_and_quit(game->library);
      start(bundle, host);
      MUST(pleach_restore_game(game->library, save, NULL));
      free(save);
    }
  }
  MUST(pleach_free(game->library));
}

static void let_stand_in_play(uint64_t library, double seconds) {
  MUST(pleach_world_replace(library, true, "notify_server"));
  MUST(pleach_world_control(library, PLEACH_STAND_IN, 1, 0, NULL));
  MUST(pleach_tick(library, 0, seconds));
}

static void play_in_the_world(const char *bundle, const char *scene, const PleachHost *host) {
  uint64_t library;
  PleachView view;
  MUST(pleach_load_world(bundle, scene, NULL, 0, 0, 1, host, &library));
  let_stand_in_play(library, 14);
  char *save = save_and_quit(library);
  MUST(pleach_restore_world(bundle, scene, NULL, 0, 0, save, host, &library, NULL));
  free(save);
  let_stand_in_play(library, 60);
  MUST(pleach_world_view(library, &view));
  for (size_t index = 0; index < view.count; index++) {
    printf("%s is at %.1f, %.1f\n", view.bodies[index].name, view.bodies[index].x, view.bodies[index].y);
  }
  MUST(pleach_free(library));
}

int main(int count, char **arguments) {
  if (count != 3) return fputs("give the paths of bundle.json and smithy.world.json\n", stderr), 2;
  char *bundle = read_file(arguments[1]), *scene = read_file(arguments[2]);
  Game game = {0};
  PleachHost host = {.user = &game, .get = get, .call = call, .tell = tell};
  play_with_own_hero(bundle, &host);
  play_in_the_world(bundle, scene, &host);
  free(bundle);
  free(scene);
  return game.rewards == 2 && game.errors == 0 ? 0 : 1;
}
