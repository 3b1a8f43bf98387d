CXXFLAGS ?= -O2 -Wall -Wextra
BUILD_DIR ?= build
PROTO := $(or $(ARENA_PROTO),proto)
PACKAGES := grpc++ protobuf

STUBS := $(BUILD_DIR)/arena/v1/bot.pb $(BUILD_DIR)/arena/v1/bot.grpc.pb
OBJECTS := $(patsubst %.cpp,$(BUILD_DIR)/%.o,$(wildcard *.cpp)) $(STUBS:=.o)
COMPILE := $(CXX) -std=c++20 -isystem $(BUILD_DIR) $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS) $(CXXFLAGS) -c

bot: $(OBJECTS)
	$(CXX) $(LDFLAGS) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs $(PACKAGES))

$(BUILD_DIR)/%.o: %.cpp $(wildcard *.h *.hpp) $(STUBS:=.h) Makefile
	$(COMPILE) -o $@ $<

$(STUBS:=.o): %.o: %.cc
	$(COMPILE) -o $@ $<

# The tag keeps this folder out of backups, and out of the arena's copy of the bot.
$(addprefix $(BUILD_DIR)/%,.pb.h .pb.cc .grpc.pb.h .grpc.pb.cc): $(PROTO)/%.proto
	@mkdir -p $(BUILD_DIR) && echo 'Signature: 8a477f597d28d172789f06886806bc55' >$(BUILD_DIR)/CACHEDIR.TAG
	protoc -I "$(PROTO)" --cpp_out=$(BUILD_DIR) --grpc_out=$(BUILD_DIR) \
		--plugin=protoc-gen-grpc="$$(command -v grpc_cpp_plugin)" $*.proto

clean:
	rm -rf bot $(BUILD_DIR)

.PHONY: clean
.SECONDARY: $(STUBS:=.h) $(STUBS:=.cc)
# A long link line would push a compiler's message out of the arena's report.
MAKEFLAGS += $(if $(VERBOSE),,--silent)
