// A game that links both the static library and a Lua of its own, which is 5.3.

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

#include "pleach.h"

static const char *const bundle =
    "{\"format\":\"pleach-bundle\",\"version\":1,\"scripts\":{\"s\":\"function enter() shared.lua = _VERSION end\"},"
    "\"trees\":{\"t\":{\"format\":\"pleach-tree\",\"version\":1,\"root\":{\"kind\":\"action\",\"script\":\"s\"}}}}";

int main(void) {
  lua_State *own = luaL_newstate();
  luaL_openlibs(own);
  lua_getglobal(own, "_VERSION");

  uint64_t library, brain;
  PleachValue version;
  if (!pleach_load(bundle, NULL, &library) || !pleach_spawn(library, "t", NULL, &brain) || !pleach_tick(library, 0, 0) ||
      !pleach_get(library, 0, "lua", &version) || version.kind != PLEACH_TEXT) {
    fprintf(stderr, "%s\n", pleach_error());
    return 1;
  }
  printf("the game runs %s, and its scripts %s\n", lua_tostring(own, -1), version.text);
  return strcmp(lua_tostring(own, -1), "Lua 5.3") || strcmp(version.text, "Lua 5.4");
}
