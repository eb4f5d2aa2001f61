package relgraph;

import java.util.Arrays;

/** Converts offsets in a text between UTF-16 units and UTF-8 bytes. */
final class Offsets {
  private final String text;
  private final int[] bytesBefore;

  Offsets(String text) {
    this.text = text;
    bytesBefore = new int[text.length() + 1];
    for (int index = 0; index < text.length(); index++) {
      char unit = text.charAt(index);
      int bytes = unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
      bytesBefore[index + 1] = bytesBefore[index] + bytes;
    }
  }

  /** The library would refuse the same spans, but in bytes. */
  void check(Entity entity) {
    if (entity.start() < 0 || entity.start() >= entity.end() || entity.end() > text.length()) {
      throw new IllegalArgumentException(entity + " is no span of " + text.length() + " chars");
    }
    if (splitsPair(entity.start()) || splitsPair(entity.end())) {
      throw new IllegalArgumentException(entity + " splits a surrogate pair");
    }
  }

  int toBytes(int units) {
    return bytesBefore[units];
  }

  int toUnits(int bytes) {
    return Arrays.binarySearch(bytesBefore, bytes);
  }

  private boolean splitsPair(int units) {
    return units < text.length() && Character.isLowSurrogate(text.charAt(units));
  }
}
