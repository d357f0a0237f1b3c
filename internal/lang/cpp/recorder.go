package cpp

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/cc"
)

var recorder = lang.Recorder{
	Call: "$NAME::note($X)", Value: "($X)", Statement: "$NAME_guard($N, $X);", Lines: "$NAME_lines()",
	// Of the overloads that fit, the one whose rank is nearest to First is taken.
	Helper: cc.LogFile + `namespace { struct $NAME {
  struct Last {}; struct Third : Last {}; struct Second : Third {}; struct First : Second {};
  static void number(FILE *file, bool v) { fputs($WIDTH ? (v ? "true" : "false") : (v ? "t" : "f"), file); }
  static void number(FILE *file, float v) { fprintf(file, $WIDTH ? "%.7g" : "%.17g", v); }
  static void number(FILE *file, double v) { fprintf(file, $WIDTH ? "%.15g" : "%.17g", v); }
  static void number(FILE *file, long double v) { number(file, double(v)); }
  template <class T> static void number(FILE *file, const T &v) { fprintf(file, "%lld", static_cast<long long>(v)); }

  template <class T> static auto word(FILE *file, const T &v, First) -> decltype(void(v.c_str())) {
    unsigned long digest = 0;
    for (auto c : v) digest = 31 * digest + c;
    fprintf(file, "s%ld:%lu", long(v.size()), digest);
  }
  template <class T> static auto word(FILE *file, const T &v, Second) -> decltype(void(v.size())) { fprintf(file, "l%ld", long(v.size())); }
  template <class T> static void word(FILE *file, T *const &v, Second) { fputs(v ? "o" : "z", file); }
  template <class T> static auto word(FILE *file, const T &v, Third) -> decltype(void(static_cast<long long>(v))) { number(file, v); }
  template <class T> static void word(FILE *file, const T &, Last) { fputs("o", file); }

  static void show(FILE *file, const char *v, First) { $NAME_quote(file, v); }
  template <class T> static auto show(FILE *file, const T &v, First) -> decltype($NAME_quote(file, v.c_str())) { $NAME_quote(file, v.c_str()); }
  template <class T> static auto show(FILE *file, const T &v, Second) -> decltype(void(v.second)) {
    fputs("(", file), show(file, v.first, First()), fputs(", ", file), show(file, v.second, First()), fputs(")", file);
  }
  template <class T> static auto show(FILE *file, const T &v, Second) -> decltype(void(v.begin())) {
    long shown = 0;
    fputs("[", file);
    for (const auto &item : v) {
      if (shown > $WIDTH / 3) break;
      fputs(shown++ ? ", " : "", file), show(file, item, First());
    }
    fputs("]", file);
  }
  template <class T> static auto show(FILE *file, const T &v, Third) -> decltype(void(static_cast<long long>(v))) { number(file, v); }
  template <class T> static void show(FILE *file, const T &, Last) { fputs("(cannot be printed)", file); }

  static void put(FILE *) {}
  template <class T, class... More> static void put(FILE *file, const T &v, const More &... more) {
    if ($WIDTH) fputs(" o ", file), show(file, v, First());
    else fputs(" ", file), word(file, v, First());
    put(file, more...);
  }
  template <class... Values> static bool note(long mark, const Values &... values) {
    FILE *file = $NAME_open(mark);
    if (file) put(file, values...);
    return $NAME_close(file);
  }
  static void failed(long mark) {
    if (FILE *file = $NAME_open(mark)) fputs(" e an exception", file), $NAME_close(file);
  }
}; }
#ifdef __cpp_exceptions
#define $NAME_guard(mark, ...) try { (void) (__VA_ARGS__); } catch (...) { $NAME::failed(mark); }
#else
#define $NAME_guard(mark, ...) (void) (__VA_ARGS__)
#endif`,
}
