package cpp

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{
	// The overload whose last parameter matches an int best is preferred.
	Prelude: `#include <cstdio>
#include <sstream>
struct DarnLog {
	template <class T> static auto show(std::ostream &out, const T &value, int) -> decltype(void(out << value)) { out << value; }
	template <class T> static auto show(std::ostream &out, const T &pair, long) -> decltype(void(pair.second)) {
		out << "("; show(out, pair.first, 0); out << ", "; show(out, pair.second, 0); out << ")";
	}
	template <class T> static auto show(std::ostream &out, const T &items, long) -> decltype(void(items.begin())) {
		const char *comma = "";
		out << "[";
		for (const auto &item : items) {
			if (out.tellp() > 300) break;
			out << comma; show(out, item, 0); comma = ", ";
		}
		out << "]";
	}
	template <class T> static void show(std::ostream &out, const T &, ...) { out << "(cannot be printed)"; }
	template <class T> static void write(int number, const T &value) {
		std::ostringstream out;
		out.precision(15);
		show(out << std::boolalpha, value, 0);
		if (std::FILE *file = std::fopen("` + lang.ValueLogPath + `", "a")) {
			std::fprintf(file, "%d:%.300s\036", number, out.str().c_str());
			std::fclose(file);
		}
	}
};`,
	Statement: `DarnLog::write($N, ($X));`,
}
