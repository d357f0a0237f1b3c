package darn;

import darn.ClassFile.Output;
import java.nio.ByteBuffer;

/** The StackMapTable attribute, which the verifier checks code against. */
final class StackMaps {
  private static final int ONE_ON_STACK = 64;
  private static final int ONE_ON_STACK_EXTENDED = 247;
  private static final int SAME_EXTENDED = 251;
  private static final int FULL = 255;
  private static final int OBJECT = 7;
  private static final int UNINITIALIZED = 8;

  private StackMaps() {}

  /** Returns the table for code that has grown. Short frames become extended ones, which hold any offset. */
  static byte[] relocate(ByteBuffer in, int[] entry, int[] moved) {
    Output out = new Output();
    int frames = in.getChar();
    out.u2(frames);
    for (int pc = -1, previous = -1; frames > 0; frames--) {
      int kind = in.get() & 0xff;
      if (kind < ONE_ON_STACK_EXTENDED) {
        pc += kind % ONE_ON_STACK + 1;
        kind = kind < ONE_ON_STACK ? SAME_EXTENDED : ONE_ON_STACK_EXTENDED;
      } else {
        pc += in.getChar() + 1;
      }
      out.write(kind);
      out.u2(entry[pc] - previous - 1);
      previous = entry[pc];
      if (kind == FULL) {
        for (int localsThenStack = 0; localsThenStack < 2; localsThenStack++) {
          int count = in.getChar();
          out.u2(count);
          copyTypes(in, out, count, moved);
        }
      } else {
        copyTypes(in, out, kind == ONE_ON_STACK_EXTENDED ? 1 : kind - SAME_EXTENDED, moved);
      }
    }
    return out.toByteArray();
  }

  private static void copyTypes(ByteBuffer in, Output out, int count, int[] moved) {
    for (; count > 0; count--) {
      int tag = in.get();
      out.write(tag);
      if (tag == OBJECT) {
        out.u2(in.getChar());
      } else if (tag == UNINITIALIZED) {
        out.u2(moved[in.getChar()]);
      }
    }
  }
}
