package cpp

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME::note($X)", Value: "$NAME::word($X, 0)",
	Helper: `#include <cstdio>
#include <string>
#include <type_traits>
namespace $NAME {
struct Word { char kind; double number; size_t digest; };
inline Word word(const std::string &v, int) { return {'s', double(v.size()), std::hash<std::string>()(v)}; }
template <class T> auto word(const T &v, int) -> decltype(Word{'l', double(v.size()), 0}) { return {'l', double(v.size()), 0}; }
template <class T> Word word(T *const &v, int) { return {v ? 'o' : 'z', 0, 0}; }
template <class T> typename std::enable_if<std::is_arithmetic<T>::value, Word>::type word(const T &v, int) {
  return {std::is_same<T, bool>::value ? (v ? 't' : 'f') : ' ', double(v), 0};
}
template <class T> Word word(const T &, long) { return {'o', 0, 0}; }
template <class... Words> bool note(int mark, Words... words) {
  static long counts[512];
  std::FILE *file = ++counts[mark] > $LIMIT ? nullptr : std::fopen("$PATH", "a");
  if (!file) return false;
  const Word all[] = {words..., Word()};
  std::fprintf(file, "\n@darn %d", mark);
  for (const Word *w = all; w->kind; w++) {
    if (w->kind == ' ') std::fprintf(file, " %.17g", w->number);
    else if (w->kind == 's' || w->kind == 'l') std::fprintf(file, " %c%.0f:%zu", w->kind, w->number, w->digest);
    else std::fprintf(file, " %c", w->kind);
  }
  std::fputc('\n', file);
  std::fclose(file);
  return false;
}
}`,
}
