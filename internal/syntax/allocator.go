package syntax

/*
#include <stddef.h>

extern void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
*/
import "C"

// The binding sends every allocation through Go on its way to libc, which
// doubles the time of a parse. Null pointers select libc directly.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }
