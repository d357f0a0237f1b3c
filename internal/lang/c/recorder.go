package c

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cc"
)

var recorder = lang.Recorder{
	Call: "$NAME($X, $NAME_end())", Value: "$NAME_value($X)", Statement: "(void) ($X);", Lines: "$NAME_lines()", NumbersOnly: true,
	Helper: cc.LogFile + `#include <stdarg.h>
typedef struct { char sort; long double number; const char *text; } $NAME_t;
__attribute__((unused)) static $NAME_t $NAME_whole(long double v, ...) { $NAME_t made = {'w', v, 0}; return made; }
__attribute__((unused)) static $NAME_t $NAME_real(long double v, ...) { $NAME_t made = {'r', v, 0}; return made; }
__attribute__((unused)) static $NAME_t $NAME_text(const char *v, ...) { $NAME_t made = {'s', 0, v}; return made; }
__attribute__((unused)) static $NAME_t $NAME_other(char v, ...) { $NAME_t made = {'o', v, 0}; return made; }
__attribute__((unused)) static $NAME_t $NAME_end(void) { $NAME_t made = {0, 0, 0}; return made; }
#define $NAME_either(v, own, other) _Generic((v), _Bool: own, char: own, signed char: own, unsigned char: own, short: own, unsigned short: own, \
  signed: own, unsigned: own, long: own, unsigned long: own, long long: own, unsigned long long: own, \
  float: own, double: own, long double: own, char *: own, const char *: own, default: other)
/* A value of another type is evaluated as a further argument. */
#define $NAME_of(v) __extension__ _Generic((v), float: $NAME_real, double: $NAME_real, long double: $NAME_real, \
  char *: $NAME_text, const char *: $NAME_text, default: $NAME_either(v, $NAME_whole, $NAME_other))($NAME_either(v, v, 0), $NAME_either(v, 0, v))
#define $NAME_value(...) $NAME_of((__VA_ARGS__))
__attribute__((unused)) static long $NAME(signed mark, ...) {
  FILE *file = $NAME_open(mark);
  $NAME_t v;
  va_list values;
  va_start(values, mark);
  while (file && (v = va_arg(values, $NAME_t)).sort) {
    fputs($WIDTH ? " o " : " ", file);
    if (v.sort == 'w') fprintf(file, "%.0Lf", v.number);
    else if (v.sort == 'r') fprintf(file, $WIDTH ? "%.15Lg" : "%.17Lg", v.number);
    else if (v.sort == 's' && $WIDTH) $NAME_quote(file, v.text);
    else fputs($WIDTH ? "(cannot be printed)" : "o", file);
  }
  va_end(values);
  return $NAME_close(file);
}`,
}
