# The Maven extension and the Gradle init script; docs/glue.md.
GLUE_SOURCES = $(wildcard cli/glue/blastradius/*/*.java)
GLUE_CLASSES = $(BUILD)/glue/$(basename $(@F))
# JDK 8 lacks the option, and needs none.
RELEASE_8 = $(shell $(JAVA_HOME)/bin/javac --release 8 -version >/dev/null 2>&1 && echo --release 8)

all: $(BUILD)/lib/blastradius-glue.jar $(BUILD)/lib/blastradius.gradle

# Java 8 bytecode: older Mavens silently ignore an extension that is newer, or that the Sisu index does not list.
define extension_jar
@rm -rf $(GLUE_CLASSES) && mkdir -p $(GLUE_CLASSES)/META-INF/sisu $(@D)
$(JAVAC) $(RELEASE_8) -Xlint:-deprecation,-classfile -cp '$(MAVEN_HOME)/lib/*' -d $(GLUE_CLASSES) $^
@echo $(1) >$(GLUE_CLASSES)/META-INF/sisu/javax.inject.Named
$(JAVA_HOME)/bin/jar cf $@ -C $(GLUE_CLASSES) .
endef

$(BUILD)/lib/blastradius-glue.jar: $(GLUE_SOURCES)
	$(call extension_jar,blastradius.maven.MavenExtension)

$(BUILD)/lib/blastradius.gradle: cli/glue/blastradius.gradle
	@mkdir -p $(@D)
	cp $< $@

# What `br init` copies into a project, and what those copies load; docs/ci.md.
all: $(addprefix $(BUILD)/lib/blastradius-,launcher.jar launcher.gradle plain.gradle stand-in)

$(BUILD)/lib/blastradius-launcher.jar: cli/init/blastradius/launcher/MavenLauncher.java
	$(call extension_jar,blastradius.launcher.MavenLauncher)

# Gradle gives the class path block another name outside an init script.
$(BUILD)/lib/blastradius-plain.gradle: cli/glue/blastradius.gradle cli/init/plain-build.gradle
	@mkdir -p $(@D)
	sed s/initscript/buildscript/g $^ >$@

$(BUILD)/lib/%: cli/init/%
	@mkdir -p $(@D)
	cp $< $@
