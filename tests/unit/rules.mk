# Two versions of one class, for the tests of names, fingerprints and flow.
export EDITED_CLASSES = $(BUILD)/tests/edited

check: $(EDITED_CLASSES)/before/Sample.class $(EDITED_CLASSES)/after/Sample.class
$(EDITED_CLASSES)/%/Sample.class: testdata/classes/edited/%/Sample.java
	rm -rf $(@D) && $(JAVAC) -g --release 11 -d $(@D) $<
