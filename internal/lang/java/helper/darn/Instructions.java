package darn;

import java.nio.ByteBuffer;

/** The bytecode of one method, addressed by offset. */
final class Instructions {
  private static final int IINC = 0x84;
  private static final int TABLESWITCH = 0xaa;
  private static final int LOOKUPSWITCH = 0xab;
  private static final int GETSTATIC = 0xb2;
  private static final int INVOKEVIRTUAL = 0xb6;
  private static final int INVOKESTATIC = 0xb8;
  private static final int WIDE = 0xc4;
  private static final int GOTO_W = 0xc8;
  private static final int JSR_W = 0xc9;
  private static final int[] NONE = {};

  /** The length of each instruction by opcode, sixteen to a row. Zero stands for one that varies. */
  private static final String LENGTHS = ""
      + "1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111"
      + "1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111"
      + "1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311"
      + "3311043355";

  private final ByteBuffer code;

  Instructions(ByteBuffer code) {
    this.code = code;
  }

  private int opcode(int pc) {
    return code.get(pc) & 0xff;
  }

  int length(int pc) {
    int length = LENGTHS.charAt(opcode(pc)) - '0';
    if (length > 0) {
      return length;
    }
    if (opcode(pc) == WIDE) {
      return opcode(pc + 1) == IINC ? 6 : 4;
    }
    int[] jumps = jumps(pc);
    return jumps[jumps.length - 1] + 4 + (opcode(pc) == LOOKUPSWITCH && jumps.length == 1 ? 4 : 0);
  }

  private boolean isShortJump(int pc) {
    int opcode = opcode(pc);
    return opcode >= 0x99 && opcode <= 0xa8 || opcode == 0xc6 || opcode == 0xc7;
  }

  /** Returns where in the instruction at pc its jump distances are. */
  private int[] jumps(int pc) {
    int opcode = opcode(pc);
    if (isShortJump(pc) || opcode == GOTO_W || opcode == JSR_W) {
      return new int[] {1};
    }
    if (opcode != TABLESWITCH && opcode != LOOKUPSWITCH) {
      return NONE;
    }
    int fallback = 4 - pc % 4;
    int first = code.getInt(pc + fallback + 4);
    int cases = opcode == TABLESWITCH ? code.getInt(pc + fallback + 8) - first + 1 : first;
    int[] jumps = new int[cases + 1];
    jumps[0] = fallback;
    for (int i = 0; i < cases; i++) {
      jumps[i + 1] = fallback + 12 + i * (opcode == TABLESWITCH ? 4 : 8);
    }
    return jumps;
  }

  private int distance(int pc, int jump) {
    return isShortJump(pc) ? code.getShort(pc + jump) : code.getInt(pc + jump);
  }

  boolean jumpsBack(int pc) {
    for (int jump : jumps(pc)) {
      if (distance(pc, jump) <= 0) {
        return true;
      }
    }
    return false;
  }

  /** Mends the jumps of the instruction's copy, which is in grown at the given offset. It returns false if one no longer fits. */
  boolean retarget(int pc, ByteBuffer grown, int at, int[] entry) {
    for (int jump : jumps(pc)) {
      int distance = entry[pc + distance(pc, jump)] - at;
      if (!isShortJump(pc)) {
        grown.putInt(at + jump, distance);
      } else if (distance == (short) distance) {
        grown.putShort(at + jump, (short) distance);
      } else {
        return false;
      }
    }
    return true;
  }

  /** Returns the constant that a static read or a plain call refers to, or zero. */
  int reference(int pc) {
    int opcode = opcode(pc);
    return opcode == GETSTATIC || opcode == INVOKEVIRTUAL || opcode == INVOKESTATIC ? code.getChar(pc + 1) : 0;
  }

  void replace(int pc, int opcode, int reference) {
    code.put(pc, (byte) opcode).putChar(pc + 1, (char) reference);
  }
}
