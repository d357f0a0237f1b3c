package c

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{
	Prelude: `#include <stdio.h>
#define DARN_LOGGER(name, type, format) __attribute__((unused)) static void name(int number, type value) { \
	FILE *file = fopen("` + lang.ValueLogPath + `", "a"); \
	if (file) { fprintf(file, "%d:" format "\036", number, value); fclose(file); } }
DARN_LOGGER(darn_signed, long long, "%lld")
DARN_LOGGER(darn_unsigned, unsigned long long, "%llu")
DARN_LOGGER(darn_real, long double, "%.15Lg")
DARN_LOGGER(darn_text, const char *, "\"%.300s\"")
DARN_LOGGER(darn_pointer, const void *, "%p")`,
	// The conditional promotes small integers, enumerations and bit-fields, and makes arrays pointers.
	Statement: `(void)__extension__ _Generic(1 ? ($X) : 0,
	int: darn_signed, long: darn_signed, long long: darn_signed,
	unsigned: darn_unsigned, unsigned long: darn_unsigned, unsigned long long: darn_unsigned,
	float: darn_real, double: darn_real, long double: darn_real,
	char *: darn_text, const char *: darn_text, default: darn_pointer)($N, ($X));`,
}
