# br's commands, its settings and its answers to bad input, with real JVMs.
TEST_TARGETS += test-commands
.PHONY: test-commands

SHOP = $(BUILD)/tests/commands/project/classes

$(SHOP)/shop/ShopTest.class: $(wildcard tests/commands/shop/*.java) $(BUILD)/jars/junit
	rm -rf $(SHOP) && $(JAVAC) -XDstringConcat=inline -cp '$(BUILD)/jars/junit/*' -d $(SHOP) $(filter %.java,$^)

test-commands: all $(SHOP)/shop/ShopTest.class
	JAVA_HOME=$(JAVA_HOME) BUILD=$(BUILD) python3 -m unittest discover -s tests/commands $(if $(ONLY),-k '$(ONLY)')
