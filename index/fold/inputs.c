/* Turns what the hooks saw into inputs, leaving out the files that the tests made themselves. */
#include "common/file.h"
#include "index/fold/folding.h"
#include "index/program/library_calls.h"

#include <assert.h>

/* A path or a property that the tests wrote. */
typedef struct {
    bool is_new;     /* it was created, so all below it is the tests' own too */
    uint32_t writer; /* the last activity to write it so far, or BR_NONE */
    uint32_t journal;
} written;

typedef struct {
    folding *f;
    br_map paths, properties; /* to places in `written` */
    br_map busy_folders;      /* those that hold a written path, to whether a new one stayed */
    BR_VEC(written) written;
    br_map checked;                                         /* nodes whose change during the run has been looked for */
    uint32_t last_to_start_process, last_to_list_temporary; /* activities */
    br_buf name;
} reading;

static written *written_slot(reading *r, br_map *map, br_str name) {
    uint32_t *slot = br_map_slot(map, name);
    if (*slot == BR_NONE) {
        *slot = r->written.len;
        BR_PUSH(r->written, (written){.writer = BR_NONE});
    }
    assert(r->written.items);
    return &r->written.items[*slot];
}

static bool is_write(idx_input kind) {
    return kind == IDX_CREATED_FILE || kind == IDX_REPLACED_FILE;
}

static bool was_touched(reading *r, br_str path, bool if_absent) {
    r->name.len = 0;
    br_buf_str(&r->name, path);
    return idx_path_touched(r->f->world, br_buf_cstr(&r->name), if_absent);
}

static void list_written_paths(reading *r) {
    BR_EACH(input, r->f->inputs) {
        /* A fixture that is opened for update, and left as it was, is still only an input. */
        if (input->kind == IDX_REPLACED_FILE && br_map_get(&r->paths, input->name) == BR_NONE &&
            !was_touched(r, input->name, true))
            input->kind = IDX_FILE_PRESENCE;
        if (!is_write(input->kind)) continue;
        bool is_new = input->kind == IDX_CREATED_FILE && br_map_get(&r->paths, input->name) == BR_NONE;
        written_slot(r, &r->paths, input->name)->is_new |= is_new;
        uint32_t *has_grown = br_map_slot(&r->busy_folders, br_str_before_last(input->name, '/'));
        if (*has_grown != true) *has_grown = is_new && was_touched(r, input->name, false);
    }
}

static written writes_to(const reading *r, br_str path) {
    uint32_t place = br_map_get(&r->paths, path);
    return place != BR_NONE && r->written.items ? r->written.items[place] : (written){.writer = BR_NONE};
}

static bool is_new_path(const reading *r, br_str path) {
    for (; path.len; path = br_str_before_last(path, '/'))
        if (writes_to(r, path).is_new) return true;
    return false;
}

/* Whether the path is in the build's output folder. If so, `rest` is what follows that. */
static bool enters_build_folder(const idx_world *world, br_str path, br_str *rest) {
    BR_EACH(root, world->program.classpath.roots)
        for (br_str folder = br_str_of(root->path); root->is_folder && folder.len > world->root.len;
             folder = br_str_before_last(folder, '/'))
            if (br_str_is_any(br_str_after_last(folder, '/'), BR_ANY("target", "build")) &&
                br_path_within(rest, path, folder))
                return true;
    return false;
}

/* Whether something other than the tests may have created or deleted this path of the project during the run. */
static bool may_have_come_or_gone(reading *r, br_str path) {
    const idx_world *world = r->f->world;
    br_str rest;
    if (!br_path_within(&rest, path, world->root) || !rest.len || enters_build_folder(world, path, &rest) ||
        br_map_get(&r->busy_folders, path) != BR_NONE || !was_touched(r, path, true))
        return false;
    do path = br_str_before_last(path, '/');
    while (path.len > world->root.len && !idx_path_is_folder(path));
    return br_map_get(&r->busy_folders, path) == BR_NONE && was_touched(r, path, false);
}

/* `path` is where the input lies, if it is a file. */
static uint32_t input_node(reading *r, idx_kind kind, br_str name, br_str path) {
    folding *f = r->f;
    if (idx_matches(&f->world->settings->ignored, name)) return BR_NONE;
    uint32_t planned = idx_graph_find(f->graph, kind, name);
    bool has_earlier_print = planned != BR_NONE && f->graph->nodes.items[planned].print != IDX_ABSENT;
    uint32_t node = fold_node(f, kind, name), *checked = br_map_slot(&r->checked, BR_KEY(node));
    if (*checked != BR_NONE) return node;
    *checked = 0;
    name = f->graph->nodes.items[node].name; /* the argument may be in scratch memory */
    uint32_t has_grown = br_map_get(&r->busy_folders, path);
    bool is_changed;
    if (br_map_get(&r->paths, path) != BR_NONE)
        is_changed = !has_earlier_print; /* read and then written, so only the plan saw what the reader saw */
    else if (has_grown == BR_NONE)
        is_changed = idx_world_touched(f->world, kind, name) || (!has_earlier_print && may_have_come_or_gone(r, path));
    else
        is_changed = kind == IDX_FILE && has_grown && !enters_build_folder(f->world, path, &(br_str){0});
    if (is_changed)
        fold_void(f, node);
    else if (has_grown != BR_NONE)
        f->graph->nodes.items[node].print = idx_world_print(f->world, kind, name); /* as the tests left it */
    return node;
}

static uint32_t file_node(reading *r, idx_kind kind, br_str path) {
    r->name.len = 0;
    idx_file_name(&r->name, r->f->world, path);
    return input_node(r, kind, br_buf_view(&r->name), path);
}

static uint32_t resource_node(reading *r, br_str name, uint32_t flags) {
    const cf_classpath *classpath = &r->f->program->classpath;
    while (br_str_starts(name, "/")) name = br_str_from(name, 1);
    while (br_str_ends(name, "/")) name.len--;
    const cf_resource *found = cf_classpath_find(classpath, name);
    const cf_root *root = found ? &classpath->roots.items[found->root] : NULL;
    bool is_class = br_str_ends(name, ".class");
    if (is_class && root && !root->is_project) return fold_jar_node(r->f, found->root);
    if ((flags & IDX_BY_SCANNER) && (is_class || !found || found->is_folder))
        return fold_node(r->f, IDX_SCAN, is_class ? br_str_before_last(name, '/') : name);
    if (root && root->is_folder && !found->is_folder) {
        r->name.len = 0;
        cf_resource_path(&r->name, classpath, found);
        if (writes_to(r, br_buf_view(&r->name)).writer != BR_NONE) return BR_NONE;
    }
    return input_node(r, IDX_RESOURCE, name, BR_S(""));
}

static uint32_t class_path_node(reading *r, const fold_input *input, idx_kind kind, uint32_t root, br_str name) {
    const cf_classpath *classpath = &r->f->program->classpath;
    const cf_root *holder = &classpath->roots.items[root];
    bool is_scan = input->flags & IDX_BY_SCANNER;
    if ((input->flags & IDX_BY_LOADER) && input->kind != IDX_READ_ARCHIVE) return BR_NONE;
    if (!holder->is_folder) {
        if (kind != IDX_FILE) return BR_NONE;
        if (!holder->is_project) return fold_jar_node(r->f, root);
        return is_scan ? fold_node(r->f, IDX_SCAN, BR_S("**")) : fold_node(r->f, IDX_CLASS_PATH, BR_S(""));
    }
    const cf_resource *found = cf_classpath_find(classpath, name);
    bool is_folder = !name.len || (found && found->is_folder);
    if (is_scan && is_folder) return kind == IDX_FILE ? fold_node(r->f, IDX_SCAN, name) : BR_NONE;
    if (is_scan && kind != IDX_FILE && found) return BR_NONE; /* the listing that named it counts */
    if (kind == IDX_FILE && found && !is_folder) return resource_node(r, name, input->flags);
    return file_node(r, kind, input->name);
}

/* A test that walks the whole project also meets what the build tool, git and we are writing. */
static bool is_bookkeeping(const idx_world *world, br_str path, idx_kind kind) {
    br_str rest = br_str_from(path, world->root.len);
    if (br_str_has(rest, "/.blastradius/") || br_str_ends(rest, "/.blastradius") || br_str_has(rest, "/surefirebooter"))
        return true;
    if (br_str_has(rest, "/.git/") || br_str_ends(rest, "/.git")) return kind != IDX_FILE || idx_path_is_folder(path);
    return enters_build_folder(world, path, &rest) &&
           br_str_is_any(br_str_before(rest, '/'), BR_ANY("", "surefire", "surefire-reports", "failsafe-reports",
                                                          "maven-status", "test-results", "reports"));
}

static bool is_system_path(const idx_world *world, br_str path, idx_kind kind) {
    if (br_path_within(NULL, path, world->root)) return is_bookkeeping(world, path, kind);
    return br_str_starts_any(path, BR_ANY("/proc/", "/sys/", "/dev/")) ||
           br_path_within(NULL, path, world->java_home) || br_str_eq(path, world->temporary);
}

/* A file that one activity writes and another reads is state, filled by all that the writer ran. */
static uint32_t shared_file_node(reading *r, const fold_input *input, uint32_t writer) {
    folding *f = r->f;
    for (uint32_t around = input->activity; around != BR_NONE; around = f->activities.items[around].parent)
        if (around == writer) return BR_NONE;
    r->name.len = 0;
    br_buf_puts(&r->name, "file ");
    idx_file_name(&r->name, f->world, input->name);
    uint32_t state = fold_node(f, IDX_STATE, br_buf_view(&r->name));
    if (br_ids_add_new(&f->activities.items[writer].sets_up, state))
        BR_PUSH(f->writes, (fold_write){state, writer, BR_NONE});
    br_ids_add_new(&f->activities.items[input->activity].uses, state);
    return state;
}

/*
 * A file that the tests read before they replace or delete it, and that is still theirs: one that an earlier run left
 * in the temporary folder, or that a process has put in the build's folder for a test that is opaque as it is.
 */
static bool is_scratch(const reading *r, const fold_input *input) {
    const idx_world *world = r->f->world;
    if (br_map_get(&r->paths, input->name) == BR_NONE) return false;
    if (!br_path_within(NULL, input->name, world->root)) return br_path_within(NULL, input->name, world->temporary);
    return input->activity == r->last_to_start_process && enters_build_folder(world, input->name, &(br_str){0});
}

/* Whoever lists the temporary folder goes on to look at what other programs have left there. */
static bool is_chance_encounter(reading *r, const fold_input *input, idx_kind kind) {
    const idx_world *world = r->f->world;
    if (kind == IDX_FILE && br_str_eq(input->name, world->temporary)) r->last_to_list_temporary = input->activity;
    return kind != IDX_FILE && input->activity == r->last_to_list_temporary &&
           br_str_eq(br_str_before_last(input->name, '/'), world->temporary);
}

static uint32_t path_node(reading *r, const fold_input *input, idx_kind kind) {
    const idx_world *world = r->f->world;
    br_str path = input->name, name;
    if (is_chance_encounter(r, input, kind) || is_system_path(world, path, kind)) return BR_NONE;
    uint32_t place = br_map_get(&r->paths, path);
    uint32_t writer = writes_to(r, path).writer;
    if (writer != BR_NONE) return kind == IDX_FILE ? shared_file_node(r, input, writer) : BR_NONE;
    if (is_new_path(r, path) || (place != BR_NONE && kind != IDX_FILE)) return BR_NONE;
    if (is_scratch(r, input)) return BR_NONE;
    uint32_t root = cf_classpath_locate(&name, &r->f->program->classpath, path);
    if (root != BR_NONE) return class_path_node(r, input, kind, root, name);
    /* Outside the project, what a loader opens is the build tool's own. */
    if ((input->flags & IDX_BY_LOADER) && !br_path_within(NULL, path, world->root)) return BR_NONE;
    /* Resolving a path looks at each folder above the project, and those differ between checkouts. */
    if (kind != IDX_FILE && br_path_within(NULL, world->root, path)) return BR_NONE;
    /* Logs and reports in the build's folder have another size after every build. */
    if (kind == IDX_FILE_SIZE && enters_build_folder(world, path, &name) && !br_str_has(name, "/") &&
        br_str_is_any(br_str_after_last(name, '.'), BR_ANY("txt", "log", "exec")))
        kind = IDX_FILE_KIND;
    return file_node(r, kind, path);
}

static uint32_t property_node(reading *r, const fold_input *input) {
    folding *f = r->f;
    uint32_t node = input_node(r, IDX_PROPERTY, input->name, BR_S(""));
    if (node == BR_NONE) return BR_NONE;
    written *property = written_slot(r, &r->properties, input->name);
    fold_activity *activity = &f->activities.items[input->activity];
    r->name.len = 0;
    br_buf_printf(&r->name, "property %.*s", BR_FMT(input->name));
    /* What a library sets by itself, such as a server's folder, it sets again for whoever needs it. */
    if (input->kind == IDX_WRITE_PROPERTY && input->library != BR_NONE &&
        (input->reader == BR_NONE || input->in_context))
        return BR_NONE;
    if (input->kind == IDX_WRITE_PROPERTY) {
        uint32_t state = fold_node(f, IDX_STATE, br_buf_view(&r->name));
        *property = (written){.writer = input->activity, .journal = input->journal};
        if (input->library == BR_NONE) br_ids_add_new(&activity->sets_up, state);
        BR_PUSH(f->writes, (fold_write){state, input->activity, input->reader});
        return state;
    }
    if (property->writer != BR_NONE && property->journal == input->journal && !(input->flags & IDX_KEPT_BY_JDK)) {
        uint32_t state = fold_node(f, IDX_STATE, br_buf_view(&r->name));
        if (br_ids_add_new(&activity->uses, state)) BR_PUSH(activity->reads, (fold_read){state, input->reader});
    }
    return node;
}

static bool is_test_peeking(const folding *f, const fold_input *input) {
    if (input->kind != IDX_REFLECT + CF_FIELDS || !(input->flags & IDX_BY_PROJECT) || input->reader == BR_NONE ||
        !idx_class_is_test_code(f->program, f->program->methods.items[input->reader].cls))
        return false;
    BR_EACH(use, idx_method_effects(f->program, input->reader)->flow)
        if (idx_call_lists_members(&use->reference)) return true;
    return false;
}

/* Once a class is reflected on, its shape counts for all its users, since libraries cache what they learn. */
static uint32_t reflection_node(folding *f, const fold_input *input) {
    uint32_t cls = idx_class_find(f->program, input->name), node = fold_class_node(f, IDX_CLASS, cls);
    uint32_t shape = fold_class_node(f, IDX_SHAPE + (input->kind - IDX_REFLECT), cls);
    if (is_test_peeking(f, input)) {
        BR_PUSH(f->activities.items[input->activity].reads, (fold_read){shape, input->reader});
    } else {
        idx_graph_link(f->graph, node, shape);
    }
    return node;
}

/* Finding a class by name initialises it, or fails if that once failed. */
static uint32_t found_class_node(folding *f, br_str name) {
    uint32_t cls = idx_class_find(f->program, name);
    return cls == BR_NONE ? fold_named_class(f, name) : fold_class_node(f, IDX_INIT, cls);
}

static uint32_t opaque_node(reading *r, const char *what, br_str name) {
    if (idx_matches(&r->f->world->settings->independent, name)) return BR_NONE;
    r->name.len = 0;
    br_buf_printf(&r->name, "%s %.*s", what, BR_FMT(name));
    return fold_node(r->f, IDX_OPAQUE, br_buf_view(&r->name));
}

static uint32_t node_for(reading *r, const fold_input *input) {
    br_str name = input->name;
    switch (input->kind) {
    case IDX_READ_FILE:
    case IDX_READ_ARCHIVE: return path_node(r, input, IDX_FILE);
    case IDX_FILE_STATUS: return path_node(r, input, IDX_FILE_SIZE);
    case IDX_FILE_PRESENCE: return path_node(r, input, IDX_FILE_KIND);
    case IDX_CREATED_FILE:
    case IDX_REPLACED_FILE: written_slot(r, &r->paths, name)->writer = input->activity; return BR_NONE;
    case IDX_READ_RESOURCE: return resource_node(r, name, input->flags);
    case IDX_READ_BUNDLE: return input_node(r, IDX_BUNDLE, name, BR_S(""));
    case IDX_FIND_CLASS: return found_class_node(r->f, name);
    case IDX_READ_PROPERTY:
    case IDX_WRITE_PROPERTY: return property_node(r, input);
    case IDX_READ_VARIABLE: return input_node(r, IDX_VARIABLE, name, BR_S(""));
    case IDX_START_PROCESS: return opaque_node(r, "program", br_str_after_last(name, '/'));
    case IDX_CONNECT: return opaque_node(r, "server", name);
    case IDX_LOAD_NATIVE:
        /* One that a library unpacks from its own jar is covered by that jar. */
        if (input->library != BR_NONE && (is_new_path(r, name) || br_path_within(NULL, name, r->f->world->temporary)))
            return BR_NONE;
        return opaque_node(r, "native library", br_str_after_last(name, '/'));
    default:
        return input->kind >= IDX_REFLECT && input->kind < IDX_READ_PROPERTY ? reflection_node(r->f, input) : BR_NONE;
    }
}

/* Whether the library that read this may keep it for later tests. */
static bool library_may_keep(const folding *f, const fold_input *input, const idx_node *node) {
    if (input->library == BR_NONE || input->in_context) return false; /* a context is credited to its own users */
    if (node->kind == IDX_CLASS || node->kind == IDX_INIT) return idx_class_find(f->program, node->name) == BR_NONE;
    if (node->kind == IDX_OPAQUE) return input->kind == IDX_LOAD_NATIVE || input->kind == IDX_CONNECT;
    return node->kind != IDX_STATE && input->kind != IDX_FILE_STATUS;
}

/* What is read at start-up with no project code behind it, if it only decides which tests there are. */
static bool is_search_for_tests(const folding *f, const fold_input *input) {
    if (input->activity != FOLD_START_UP || input->reader != BR_NONE || (input->flags & IDX_KEPT_BY_JDK)) return false;
    br_str name;
    if (input->kind > IDX_FILE_PRESENCE || cf_classpath_locate(&name, &f->program->classpath, input->name) == BR_NONE)
        return false;
    const cf_resource *found = cf_classpath_find(&f->program->classpath, name);
    /* What a library reads still counts for the tests that use that library. */
    return input->library != BR_NONE || !found || found->is_folder || br_str_ends(name, ".class");
}

void fold_inputs(folding *f) {
    reading r = {.f = f, .last_to_start_process = BR_NONE, .last_to_list_temporary = BR_NONE};
    list_written_paths(&r);
    BR_EACH(input, f->inputs) {
        uint32_t node = node_for(&r, input);
        if (input->kind == IDX_START_PROCESS && node != BR_NONE) r.last_to_start_process = input->activity;
        /* Start-up comes before anything that a library could keep. */
        if (node != BR_NONE && input->activity == FOLD_START_UP && f->graph->nodes.items[node].kind == IDX_LIBRARY)
            node = fold_node(f, IDX_JAR, f->graph->nodes.items[node].name);
        if (node == BR_NONE) continue;
        bool is_for_all = (input->flags & IDX_KEPT_BY_JDK) && f->graph->nodes.items[node].kind != IDX_STATE;
        if (is_for_all && input->kind == IDX_READ_PROPERTY && idx_property_is_for_network(input->name)) {
            idx_graph_link(f->graph, fold_node(f, IDX_STATE, BR_S(IDX_NETWORK_DEFAULTS)), node);
            is_for_all = false;
        }
        if (is_search_for_tests(f, input))
            idx_graph_link(f->graph, fold_node(f, IDX_DISCOVERY, BR_S("")), node);
        else
            BR_PUSH(f->activities.items[is_for_all ? FOLD_START_UP : input->activity].reads,
                    (fold_read){node, is_for_all ? BR_NONE : input->reader});
        if (library_may_keep(f, input, &f->graph->nodes.items[node]))
            idx_graph_link(f->graph, fold_probe_node(f, input->library), node);
    }
    br_map_dispose(&r.paths);
    br_map_dispose(&r.properties);
    br_map_dispose(&r.busy_folders);
    br_map_dispose(&r.checked);
    free(r.written.items);
    br_buf_dispose(&r.name);
}
