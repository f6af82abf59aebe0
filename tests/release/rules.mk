# Packages, completion, the Action, the page in a browser, and builds after `br init`.
# A test whose name starts with test_slow is left to `make test-all`.
TEST_TARGETS += test-release
TEST_ALL_TARGETS += test-release-slow
.PHONY: test-release test-release-slow

RELEASE_TESTS = JAVA_HOME=$(JAVA_HOME) BUILD=$(BUILD) PYTHONPATH=tests/commands python3 -m unittest discover -s tests/release

# unittest's patterns cannot say "not", so this one says it letter by letter.
test-release: all
	$(RELEASE_TESTS) $(if $(ONLY),-k '$(ONLY)',-k '*.*.test_[!s]*' -k '*.*.test_s[!l]*')

test-release-slow: all
	@tests/tools/install-packages chromium zsh
	$(RELEASE_TESTS) -k '*.*.test_slow*'
