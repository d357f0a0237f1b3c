/* Writes down what calls give. It goes before a file of tests, in C or C++. */
#include <stdio.h>

static FILE *darn_open_log(const char *path, int *lines) {
    FILE *log = fopen(path, "a+");
    int c;
    rewind(log);
    for (*lines = 0; (c = fgetc(log)) != EOF;) *lines += c == '\n';
    return log;
}

static inline void darn_put_text(FILE *log, const char *text) {
    if (!text) {
        fputs("NULL", log);
        return;
    }
    fputc('"', log);
    for (; *text; text++) fputc(*text == '\n' ? ' ' : *text, log);
    fputc('"', log);
}

#ifdef __cplusplus

/* Overloads that take int are preferred to those that take long, and those to "...". */
struct darn_writer {
    template <class T> static void show(FILE *log, const T &value) { as(log, value, 0); }
    template <class T> static void answer(FILE *log, const T &value) { fputc('=', log), show(log, value); }
    static void show(FILE *log, const char *value) { darn_put_text(log, value); }
    static void show(FILE *log, char *value) { darn_put_text(log, value); }
    static void show(FILE *log, bool value) { fputs(value ? "true" : "false", log); }
    static void show(FILE *log, float value) { fprintf(log, "%.7g", value); }
    static void show(FILE *log, double value) { fprintf(log, "%.15g", value); }

    template <class T> static auto as(FILE *log, const T &value, int) -> decltype((void)value.c_str()) {
        darn_put_text(log, value.c_str());
    }
    template <class T> static auto as(FILE *log, const T &value, int) -> decltype((void)value.second) {
        show(log, value.first), fputs(": ", log), show(log, value.second);
    }
    template <class T> static auto as(FILE *log, const T &value, int) -> decltype((void)static_cast<long long>(value)) {
        fprintf(log, "%lld", static_cast<long long>(value));
    }
    template <class T> static auto as(FILE *log, const T &value, long) -> decltype((void)value.begin()) {
        const char *separator = "";
        fputc('{', log);
        for (const auto &item : value) fputs(separator, log), show(log, item), separator = ", ";
        fputc('}', log);
    }
    template <class T> static void as(FILE *log, const T &, ...) { fputs("...", log); }
};

#define DARN_ANSWER(...) darn_writer::answer(darn_log, __VA_ARGS__)
#define DARN_TRY try {
#define DARN_CATCH } catch (...) { fputs("!an exception", darn_log); }

#else

#define DARN_WRITER(name, type, format) \
    static inline void name(FILE *log, const void *at) { fprintf(log, format, *(const type *)at); }
DARN_WRITER(darn_put_bool, _Bool, "%d")
DARN_WRITER(darn_put_char, char, "%d")
DARN_WRITER(darn_put_int, int, "%d")
DARN_WRITER(darn_put_unsigned, unsigned, "%u")
DARN_WRITER(darn_put_long, long, "%ld")
DARN_WRITER(darn_put_size, unsigned long, "%lu")
DARN_WRITER(darn_put_longer, long long, "%lld")
DARN_WRITER(darn_put_larger, unsigned long long, "%llu")
DARN_WRITER(darn_put_float, float, "%.7g")
DARN_WRITER(darn_put_double, double, "%.15g")
static inline void darn_put_string(FILE *log, const void *at) { darn_put_text(log, *(const char *const *)at); }
static inline void darn_put_other(FILE *log, const void *at) { (void)at, fputs("...", log); }

#define DARN_ANSWER(...) \
    do { \
        __typeof__(__VA_ARGS__) darn_value = __VA_ARGS__; \
        fputc('=', darn_log); \
        _Generic(darn_value, _Bool: darn_put_bool, char: darn_put_char, int: darn_put_int, \
                 unsigned: darn_put_unsigned, long: darn_put_long, unsigned long: darn_put_size, \
                 long long: darn_put_longer, unsigned long long: darn_put_larger, float: darn_put_float, \
                 double: darn_put_double, char *: darn_put_string, const char *: darn_put_string, \
                 default: darn_put_other)(darn_log, &darn_value); \
    } while (0)
#define DARN_TRY
#define DARN_CATCH

#endif
