# The Maven extension and the Gradle init script; docs/glue.md.
GLUE_SOURCES = $(wildcard cli/glue/blastradius/*/*.java)
GLUE_CLASSES = $(BUILD)/glue
# JDK 8 lacks the option, and needs none.
RELEASE_8 = $(shell $(JAVA_HOME)/bin/javac --release 8 -version >/dev/null 2>&1 && echo --release 8)

all: $(BUILD)/lib/blastradius-glue.jar $(BUILD)/lib/blastradius.gradle

# Java 8 bytecode: older Mavens silently ignore an extension that is newer, or that the Sisu index does not list.
$(BUILD)/lib/blastradius-glue.jar: $(GLUE_SOURCES)
	@rm -rf $(GLUE_CLASSES) && mkdir -p $(GLUE_CLASSES)/META-INF/sisu $(@D)
	$(JAVAC) $(RELEASE_8) -Xlint:-deprecation,-classfile -cp '$(MAVEN_HOME)/lib/*' -d $(GLUE_CLASSES) $^
	@echo blastradius.maven.MavenExtension >$(GLUE_CLASSES)/META-INF/sisu/javax.inject.Named
	$(JAVA_HOME)/bin/jar cf $@ -C $(GLUE_CLASSES) .

$(BUILD)/lib/blastradius.gradle: cli/glue/blastradius.gradle
	@mkdir -p $(@D)
	cp $< $@
