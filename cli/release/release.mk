# `make install`, the tarball and the Debian package; docs/install.md.
PREFIX ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
MAINTAINER ?= The br project
VERSION := $(shell sed -n 's/.*BR_VERSION "\(.*\)"/\1/p' common/version.h)
DIST = $(BUILD)/dist

PROGRAMS = br brscan
SHARED_FILES = $(foreach program,$(PROGRAMS),man/man1/$(program).1 bash-completion/completions/$(program)) \
	zsh/site-functions/_br

# Lays out the programs and their files under $(1), and what other programs look for under $(2)/share.
define lay_out
install -d "$(1)/bin" "$(1)/lib" $(foreach folder,$(sort $(dir $(SHARED_FILES))),"$(2)/share/$(folder)") \
	"$(2)/share/doc/blastradius/docs"
install $(BUILD)/bin/* "$(1)/bin"
for file in $(BUILD)/lib/*; do install -m $$(test -x $$file && echo 755 || echo 644) $$file "$(1)/lib" || exit; done
install -m 644 docs/man/*.1 "$(2)/share/man/man1"
$(foreach program,$(PROGRAMS),install -m 644 cli/completion/br.bash "$(2)/share/bash-completion/completions/$(program)";)
install -m 644 cli/completion/br.zsh "$(2)/share/zsh/site-functions/_br"
install -m 644 LICENSE README.md CHANGELOG.md "$(2)/share/doc/blastradius"
install -m 644 docs/*.md docs/*.png "$(2)/share/doc/blastradius/docs"
endef

# `br` finds its files in ../lib from its real path. A folder of its own keeps them out of the system's lib.
define install_under
$(call lay_out,$(1)/lib/blastradius,$(1))
install -d "$(1)/bin"
ln -sf $(addprefix ../lib/blastradius/bin/,$(PROGRAMS)) "$(1)/bin"
endef

.PHONY: install uninstall dist deb
install: all
	$(call install_under,$(DESTDIR)$(PREFIX))

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/lib/blastradius" "$(DESTDIR)$(PREFIX)/share/doc/blastradius"
	rm -f $(foreach file,$(addprefix bin/,$(PROGRAMS)) $(addprefix share/,$(SHARED_FILES)),"$(DESTDIR)$(PREFIX)/$(file)")

strip_programs = cli/release/elf-files $(1) | xargs strip --strip-debug

dist: TREE = $(DIST)/br-$(VERSION)
dist: all
	rm -rf $(TREE)
	$(call lay_out,$(TREE),$(TREE))
	$(call strip_programs,$(TREE)/bin $(TREE)/lib)
	cli/release/bundle-libraries $(TREE)
	tar -czf $(TREE).tar.gz -C $(DIST) --sort=name --owner=0 --group=0 --mode=go=rX $(notdir $(TREE))
	rm -r $(TREE)

deb: TREE = $(DIST)/deb
deb: all
	rm -rf $(TREE) && install -d $(TREE) $(TREE)/DEBIAN
	$(call install_under,$(TREE)/usr)
	$(call strip_programs,$(TREE)/usr/lib)
	gzip -9n $(TREE)/usr/share/man/man1/*
	mv $(TREE)/usr/share/zsh/site-functions $(TREE)/usr/share/zsh/vendor-completions
	cli/release/debian-control $(TREE) $(VERSION) '$(MAINTAINER)' >$(TREE)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(TREE) $(DIST)
	rm -r $(TREE)
