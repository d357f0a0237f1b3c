package java

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	// Without the cast, a lone array would be taken for the list of values.
	Call: "$NAME.note($X)", Value: "(Object) ($X)",
	Helper: `final class $NAME {
  private static final int[] counts = new int[512];

  static boolean note(int mark, Object... values) {
    if (++counts[mark] > $LIMIT) return false;
    StringBuilder line = new StringBuilder("\n@darn ").append(mark);
    for (Object v : values) line.append(' ').append(word(v));
    try (java.io.OutputStream file = new java.io.FileOutputStream("$PATH", true)) {
      file.write(line.append('\n').toString().getBytes("US-ASCII"));
    } catch (java.io.IOException lost) {
    }
    return false;
  }

  private static Object word(Object v) {
    if (v == null) return "z";
    if (v instanceof Boolean) return v.toString().substring(0, 1);
    if (v instanceof Character) return Integer.valueOf((Character) v);
    if (v instanceof Integer || v instanceof Long || v instanceof Double || v instanceof Float) return v;
    if (v instanceof CharSequence) return "s" + ((CharSequence) v).length() + ":" + v.toString().hashCode();
    if (v instanceof java.util.Collection) return "l" + ((java.util.Collection<?>) v).size();
    if (v instanceof java.util.Map) return "m" + ((java.util.Map<?, ?>) v).size();
    return v.getClass().isArray() ? "a" + java.lang.reflect.Array.getLength(v) : "o";
  }
}`,
}
