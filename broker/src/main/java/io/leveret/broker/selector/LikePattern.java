package io.leveret.broker.selector;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The pattern of a {@code LIKE}, as the parts around its {@code %} signs. The first place where a
 * middle part fits is as good as any, so unlike a regular expression it never backtracks.
 */
final class LikePattern {
  static final int NO_ESCAPE = -1;
  private static final int ANY_LETTER = -1;
  private static final int NO_FIT = -1;

  private final List<int[]> parts = new ArrayList<>();

  LikePattern(String pattern, int escape) {
    int[] letters = pattern.codePoints().toArray();
    IntStream.Builder part = IntStream.builder();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] == escape && i + 1 < letters.length) {
        i++;
        part.add(letters[i]);
      } else if (letters[i] == '%') {
        parts.add(part.build().toArray());
        part = IntStream.builder();
      } else {
        part.add(letters[i] == '_' ? ANY_LETTER : letters[i]);
      }
    }
    parts.add(part.build().toArray());
  }

  /** Returns the length of the middle parts. Only they are tried at more than one place. */
  int searchedLetters() {
    return IntStream.range(1, parts.size() - 1).map(i -> parts.get(i).length).sum();
  }

  boolean matches(String text) {
    int at = fit(parts.get(0), text, 0);
    if (parts.size() == 1) {
      return at == text.length();
    }
    for (int i = 1; i < parts.size() - 1 && at != NO_FIT; i++) {
      at = find(parts.get(i), text, at);
    }
    int[] last = parts.get(parts.size() - 1);
    return at != NO_FIT
        && text.codePointCount(at, text.length()) >= last.length
        && fit(last, text, text.offsetByCodePoints(text.length(), -last.length)) != NO_FIT;
  }

  private static int find(int[] part, String text, int from) {
    int end = fit(part, text, from);
    for (int at = from; end == NO_FIT && at < text.length(); end = fit(part, text, at)) {
      at += Character.charCount(text.codePointAt(at));
    }
    return end;
  }

  /** Returns where a part ends, if it fits at this place. */
  private static int fit(int[] part, String text, int from) {
    int at = from;
    for (int wanted : part) {
      if (at == text.length()) {
        return NO_FIT;
      }
      int letter = text.codePointAt(at);
      if (wanted != letter && wanted != ANY_LETTER) {
        return NO_FIT;
      }
      at += Character.charCount(letter);
    }
    return at;
  }
}
