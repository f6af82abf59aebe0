# br's own cost. PROJECT is any scratch checkout and COMMAND its build; the default is a copy of the demo.
BENCH_TARGETS += bench-start-up bench-overhead bench-rogue
.PHONY: bench-inner-loop bench-rogue bench-start-up bench-overhead bench-faults bench-commands

PROJECT ?= $(BUILD)/bench/demo
COMMAND ?= mvn -B test

$(BUILD)/bench/demo:
	mkdir -p $(@D) && cp -r testdata/demo $@ && git init -q $@

bench-start-up: all
	python3 tests/bench/start_up.py $(BUILD)/bin/br $(JAVA_HOME)

bench-overhead: all | $(PROJECT)
	python3 tests/bench/overhead.py $(BUILD)/bin/br $(PROJECT) $(COMMAND)

bench-rogue: all
	python3 tests/bench/rogue.py $(BUILD)/bin/br

bench-faults: all | $(PROJECT)
	python3 tests/bench/faults.py $(BUILD)/bin/br $(PROJECT) $(COMMAND)

bench-commands: all
	python3 tests/bench/commands.py $(BUILD)/bin/br $(PROJECT)

bench-inner-loop: all
	python3 tests/bench/inner_loop.py $(BUILD)/bin/br $(PROJECT) $(COMMAND)
