# `make` builds into build/ and installs nothing. cli/release/release.mk has `install` and the packages, and
# tests/tests.mk the test, lint, demo and benchmark targets.
BUILD ?= build
CFLAGS ?= -O2 -g
JAVA_HOME ?= $(abspath $(dir $(realpath $(shell command -v javac)))..)
MAVEN_HOME ?= $(abspath $(dir $(realpath $(shell command -v mvn)))..)
JAVAC = $(JAVA_HOME)/bin/javac -Xlint:all,-options,-path -Werror -encoding UTF-8 -proc:none

PACKAGES = libzip libdeflate libgit2 libzstd jansson inih libmd expat
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Werror
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -isystem $(JAVA_HOME)/include -isystem $(JAVA_HOME)/include/linux \
	$(shell pkg-config --cflags $(PACKAGES))
COMPILE := $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden -pthread -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed
# The tarball brings its own libraries. An RPATH, unlike a RUNPATH, also serves the libraries that those need.
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/bundled'

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
CORE = $(BUILD)/obj/libcore.a

.DELETE_ON_ERROR:
.PHONY: all clean
all: $(BUILD)/bin/br $(BUILD)/bin/brscan $(BUILD)/lib/libblastradius.so

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# An archive, so that each program takes only the parts that it calls.
$(CORE): $(call objects,common/*.c classfile/*.c index/*.c index/*/*.c)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/br: $(call objects,cli/br/*.c cli/br/*/*.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/bin/brscan: $(call objects,cli/brscan/*.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) -o $@

PROBE_CLASS = $(BUILD)/probe/java/lang/BlastRadius.class
$(PROBE_CLASS): jvmti/BlastRadius.java
	$(JAVAC) -source 8 -target 8 -g:none -d $(BUILD)/probe $<

$(BUILD)/obj/jvmti/probes.o: $(PROBE_CLASS)
$(BUILD)/obj/jvmti/probes.o: COMPILE += -DPROBE_CLASS_FILE='"$(PROBE_CLASS)"'

# The whole agent as one object, which calls libc by the names that glibc 2.28 knows.
$(BUILD)/obj/agent.o: $(call objects,jvmti/*.c jvmti/*/*.c) $(CORE)
	cli/release/old-glibc-names $(shell $(CC) -print-file-name=libc.so.6) >$@.names
	$(CC) -r -nostdlib $^ -o $@
	objcopy --redefine-syms $@.names $@

# No $(LIBRARIES), and no undefined symbols: the agent needs libc alone.
$(BUILD)/lib/libblastradius.so: $(BUILD)/obj/agent.o
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,defs $^ -o $@

$(BUILD)/obj/cli/br/page/html.o: cli/br/page/page.css cli/br/page/page.js

clean:
	rm -rf $(BUILD)

-include $(wildcard cli/*/*.mk) tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
