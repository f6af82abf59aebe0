# What runs inside the forks of `br test` and `--retry`; docs/runner.md. The frameworks are needed only to compile.
RUNNER_CLASSES = $(BUILD)/runner
FRAMEWORK_JARS ?= $(subst .jar ,.jar:,$(patsubst %,/usr/share/java/%.jar,junit4 testng \
	junit-platform-commons junit-platform-engine junit-platform-launcher))

all: $(BUILD)/lib/blastradius-boot.jar $(BUILD)/lib/blastradius-runner.jar

$(BUILD)/lib/blastradius-boot.jar: cli/runner/blastradius/Boot.java
$(BUILD)/lib/blastradius-runner.jar: $(wildcard cli/runner/blastradius/runner/*.java) cli/glue/blastradius/glue/Message.java
$(BUILD)/lib/blastradius-boot.jar $(BUILD)/lib/blastradius-runner.jar:
	@rm -rf $(RUNNER_CLASSES)/$(@F) && mkdir -p $(RUNNER_CLASSES)/$(@F) $(@D)
	$(JAVAC) $(RELEASE_8) -Xlint:-classfile -cp '$(FRAMEWORK_JARS)' -d $(RUNNER_CLASSES)/$(@F) $^
	$(JAVA_HOME)/bin/jar c0Mf $@ -C $(RUNNER_CLASSES)/$(@F) .
