#include "cli/br/installed.h"

#include "cli/br/paths.h"
#include "common/percent.h"

const char *installed_program(br_arena *arena) {
    return path_real(arena, BR_S("/"), BR_S("/proc/self/exe"));
}

const char *installed_library(br_arena *arena, const char *name) {
    br_str prefix = br_str_before_last(br_str_before_last(br_str_of(installed_program(arena)), '/'), '/');
    return br_arena_printf(arena, "%.*s/lib/%s", BR_FMT(prefix), name);
}

const char *agent_option(br_arena *arena, const char *key, const char *path) {
    br_buf encoded = {0};
    br_percent_encode(&encoded, br_str_of(path), "/._-");
    const char *option = br_arena_printf(arena, "-agentpath:%s=%s=%s", installed_library(arena, AGENT_LIBRARY), key,
                                         br_buf_cstr(&encoded));
    br_buf_dispose(&encoded);
    return option;
}
