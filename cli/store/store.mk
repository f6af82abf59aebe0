# The program that `br` starts to reach a store, so that `br` itself never loads libcurl.
all: $(BUILD)/lib/blastradius-store

$(BUILD)/lib/blastradius-store: $(call objects,cli/store/*.c) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBRARIES) $(shell pkg-config --libs libcurl) -o $@
