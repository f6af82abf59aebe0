# Versions of one class, for the tests of names, fingerprints, flow and migration.
export EDITED_CLASSES = $(BUILD)/tests/edited

check: $(foreach version,before after stored,$(EDITED_CLASSES)/$(version)/Sample.class)
$(EDITED_CLASSES)/%/Sample.class: testdata/classes/edited/%/Sample.java
	rm -rf $(@D) && $(JAVAC) -g --release 11 -d $(@D) $<
