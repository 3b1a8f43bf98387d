CFLAGS ?= -O2 -g -Wall -Wextra
CJSON := $(shell pkg-config --cflags --libs libcjson 2>/dev/null || echo -lcjson)
LDLIBS += -lm

bot: $(wildcard *.c *.h)
	$(CC) -std=c11 $(CFLAGS) -o $@ $(filter %.c,$^) $(CJSON) $(LDLIBS)
