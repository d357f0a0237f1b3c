/* Linked into a coverage build, so that a failed assert still writes its counters. */
#include <signal.h>

void __gcov_dump(void);

static void dump(int number) {
    __gcov_dump();
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((constructor)) static void install(void) { signal(SIGABRT, dump); }
