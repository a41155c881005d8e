package io.leveret.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** Takes a permission and, on the next line, a name. Any search must end. */
public final class RuleFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "^(?!amq\\.)(a+)+[[:alpha:]&&\\]]{2,3}\\1$\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!",
          "(?i)(?P<n>x|){9}{username}(?<=a|b)\\Q.\\E\\p{L}*?\\k<n>\nxxu.",
          "((((){999}){999}){999}){999}\\b(|a|)*\\R\\X{9}\nab");

  private RuleFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    String[] lines = (new String(data, UTF_8) + "\n").split("\n", 3);
    Rule rule;
    try {
      rule = Rule.ofTopic(lines[0], "u.", "/");
    } catch (IllegalArgumentException refused) {
      return;
    }
    rule.allows(lines[1]);
  }
}
