package darn;

import java.util.HashMap;
import java.util.Map;

/** How long each test may take, in microseconds of CPU time and of the wall clock. Zero means any. */
final class Limits {
  private final long[] usual;
  private final Map<String, long[]> byTest = new HashMap<>();

  /** Takes the rest of a request: the usual two limits, then ids with their own. */
  Limits(Wire.Message request) {
    usual = new long[] {request.number(), request.number()};
    while (request.hasMore()) {
      byTest.put(request.text(), new long[] {request.number(), request.number()});
    }
  }

  boolean exceeded(String id, long cpu, long wall) {
    long[] limit = byTest.getOrDefault(id, usual);
    return limit[0] > 0 && (cpu > limit[0] || wall > limit[1]);
  }
}
