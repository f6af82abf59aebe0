/* Fingerprints of jars, resources and scans. */
#include "classfile/annotations.h"
#include "classfile/frameworks.h"
#include "common/hash.h"
#include "index/world.h"

static uint64_t *sum_of(idx_world *world, idx_kind kind, br_str name) {
    uint64_t key = br_hash(kind, name);
    uint32_t *slot = br_map_slot(&world->sums, BR_KEY(key));
    if (*slot == BR_NONE) {
        *slot = world->sum_values.len;
        BR_PUSH(world->sum_values, IDX_ABSENT);
    }
    return &world->sum_values.items[*slot];
}

static bool is_project(const idx_world *world, const cf_resource *resource) {
    return world->program.classpath.roots.items[resource->root].is_project;
}

static uint64_t print_entry(const cf_resource *resource) {
    return br_hash(resource->size << 32 | resource->crc, resource->name);
}

/* A class that an earlier root hides is left out, so a change of order counts against the jar that loses it. */
static void sum_jars(idx_world *world) {
    const cf_classpath *classpath = &world->program.classpath;
    uint64_t *sums = br_alloc(classpath->roots.len, sizeof *sums);
    uint64_t frameworks = 1;
    BR_EACH(resource, classpath->resources) {
        br_str class_name = cf_resource_class(resource);
        if (resource->is_folder || is_project(world, resource) ||
            (!class_name.len && br_str_ends(resource->name, ".class") &&
             !br_str_is(resource->name, "module-info.class")))
            continue;
        sums[resource->root] += print_entry(resource);
        if (cf_is_framework_class(class_name)) frameworks += print_entry(resource);
    }
    *sum_of(world, IDX_JAR, BR_S(IDX_FRAMEWORKS)) = frameworks;
    for (uint32_t root = 0; root < classpath->roots.len; root++)
        if (!classpath->roots.items[root].is_project)
            *sum_of(world, IDX_JAR, idx_jar_name(&classpath->roots.items[root])) += sums[root] | 1;
    free(sums);
    world->has_jar_sums = true;
}

/* Build stamps differ on every build, so their values are like the clock: only their keys count. */
static uint64_t print_without_stamps(br_str name, br_str contents) {
    bool is_manifest = br_str_is(name, "META-INF/MANIFEST.MF");
    if (!is_manifest && !br_str_is_any(br_str_after_last(name, '/'),
                                       BR_ANY("git.properties", "build-info.properties", "pom.properties")))
        return br_hash(1, contents);
    uint64_t print = 1;
    for (bool is_stamp = false; contents.len;) {
        br_str line = br_str_split(&contents, '\n'), key = br_str_before(line, is_manifest ? ':' : '=');
        if (!br_str_starts(line, " "))
            is_stamp = !is_manifest || br_str_has(key, "Date") || br_str_has(key, "Time") ||
                       br_str_starts_any(key, BR_ANY("Buil", "Created-By", "Bnd-LastModified", "Implementation-Build",
                                                     "SCM-", "Git-"));
        if (!br_str_starts(line, "#")) print += br_hash(0, is_stamp ? key : line);
    }
    return print;
}

static uint64_t print_contents(const idx_world *world, const cf_resource *resource) {
    if (resource->is_folder) return 1;
    if (!is_project(world, resource)) return print_entry(resource);
    br_buf contents = {0};
    bool was_read = cf_resource_read(&contents, &world->program.classpath, resource, NULL) == 0;
    uint64_t print = was_read ? print_without_stamps(resource->name, br_buf_view(&contents)) : 2;
    br_buf_dispose(&contents);
    return print;
}

static uint64_t print_resource(const idx_world *world, const cf_resource *first) {
    uint64_t print = IDX_ABSENT;
    for (const cf_resource *r = first; r; r = cf_classpath_next(&world->program.classpath, r))
        /* A library's module descriptor counts with its jar. */
        if (is_project(world, r) || !br_str_is(r->name, "module-info.class"))
            print = br_hash_number(print, print_contents(world, r));
    return print;
}

static uint64_t count_modules(const idx_world *world) {
    const cf_classpath *classpath = &world->program.classpath;
    uint64_t count = IDX_ABSENT;
    for (const cf_resource *r = cf_classpath_find(classpath, BR_S("module-info.class")); r;
         r = cf_classpath_next(classpath, r))
        count += is_project(world, r);
    return count;
}

/* Every locale and format of a bundle: "a/b", "a/b.properties", "a/b_de.class". */
static uint64_t print_bundle(const idx_world *world, br_str base) {
    uint64_t print = IDX_ABSENT;
    BR_EACH(resource, world->program.classpath.resources) {
        br_str name = resource->name;
        if (resource->is_first && name.len > base.len && (name.ptr[base.len] == '.' || name.ptr[base.len] == '_') &&
            br_str_eq(br_str_head(name, base.len), base))
            print += br_hash(print_resource(world, resource), name);
    }
    return print;
}

/* 0 for a class that no scan would pick: an anonymous one, or a plain test class. */
static uint64_t print_scanned_class(idx_program *program, uint32_t id) {
    const cf_class *file = &program->classes.items[id].file;
    bool is_component = cf_annotated_with(
        file, file->attributes,
        BR_ANY("org/springframework/stereotype/", "org/springframework/context/annotation/Configuration"));
    if (!is_component &&
        (cf_attribute_find(file, file->attributes, "EnclosingMethod").ptr || idx_class_has_tests(program, id)))
        return 0;
    return br_hash(cf_print_header(&program->printer, file) + cf_print_annotations(&program->printer, file),
                   file->name);
}

static void sum_scans(idx_world *world) {
    BR_EACH(resource, world->program.classpath.resources) {
        uint32_t id = idx_class_find(&world->program, cf_resource_class(resource));
        uint64_t print = id == BR_NONE ? br_hash(0, resource->name) : print_scanned_class(&world->program, id);
        *sum_of(world, IDX_SCAN, br_str_before_last(resource->name, '/')) += print;
        if (is_project(world, resource)) *sum_of(world, IDX_SCAN, BR_S("**")) += print;
        /* A scan may also ask for a name that is absent now, and later a file's. */
        if (!resource->is_folder && id == BR_NONE && !br_str_ends(resource->name, ".class"))
            *sum_of(world, IDX_SCAN, resource->name) += 1;
    }
    world->has_scan_sums = true;
}

static uint64_t print_everything(idx_world *world) {
    if (*sum_of(world, IDX_CLASS_PATH, BR_S("")) == IDX_ABSENT) {
        uint64_t print = 0;
        BR_EACH(resource, world->program.classpath.resources)
            if (!resource->is_folder)
                print += br_hash(print_contents(world, resource) + resource->is_first, resource->name);
        *sum_of(world, IDX_CLASS_PATH, BR_S("")) = print | 1;
    }
    return *sum_of(world, IDX_CLASS_PATH, BR_S(""));
}

uint64_t idx_print_class_path(idx_world *world, idx_kind kind, br_str name) {
    if (kind == IDX_RESOURCE && br_str_is(name, IDX_ANY_MODULE)) return count_modules(world);
    if (kind == IDX_RESOURCE) return print_resource(world, cf_classpath_find(&world->program.classpath, name));
    if (kind == IDX_BUNDLE) return print_bundle(world, name);
    if (kind == IDX_CLASS_PATH) return print_everything(world);
    if (kind == IDX_JAR && !world->has_jar_sums) sum_jars(world);
    if (kind == IDX_SCAN && !world->has_scan_sums) sum_scans(world);
    return *sum_of(world, kind, name);
}
