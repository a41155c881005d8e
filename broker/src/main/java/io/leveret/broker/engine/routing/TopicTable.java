package io.leveret.broker.engine.routing;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Message;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Matches dotted words, where {@code *} is one word and {@code #} any number. Patterns share a
 * trie, which is walked for all its live states at once, so no pattern takes exponential time.
 */
final class TopicTable implements BindingTable {
  private static final String ONE = "*";
  private static final String ANY = "#";

  private static final class Node {
    final Map<String, Node> children = new ConcurrentHashMap<>(2);
    final LinkSet links = new LinkSet();
    final boolean repeats;

    Node(String word) {
      repeats = word.equals(ANY);
    }
  }

  private final Node root = new Node("");

  @Override
  public void add(Link link) {
    Node node = root;
    for (String word : words(link.binding().key())) {
      node = node.children.computeIfAbsent(word, Node::new);
    }
    node.links.add(link);
  }

  @Override
  public void remove(Link link) {
    remove(root, words(link.binding().key()), 0, link);
  }

  /** Tells whether the node is of no more use. */
  private static boolean remove(Node node, String[] words, int at, Link link) {
    if (at == words.length) {
      node.links.remove(link);
    } else if (remove(requireNonNull(node.children.get(words[at])), words, at + 1, link)) {
      node.children.remove(words[at]);
    }
    return node.links.isEmpty() && node.children.isEmpty();
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    List<Node> states = new ArrayList<>();
    // A "#" stays live to the end once it is reached, and it alone can be reached twice.
    Set<Node> repeating = new LinkedHashSet<>();
    enter(root, states, repeating);
    for (String word : words(routingKey)) {
      List<Node> from = states;
      from.addAll(repeating);
      states = new ArrayList<>();
      for (Node node : from) {
        enter(node.children.get(ONE), states, repeating);
        if (!word.equals(ONE)) {
          enter(node.children.get(word), states, repeating);
        }
      }
    }
    states.addAll(repeating);
    states.forEach(node -> node.links.forEach(matched));
  }

  private static void enter(@Nullable Node node, List<Node> states, Set<Node> repeating) {
    while (node != null && (node.repeats ? repeating.add(node) : states.add(node))) {
      node = node.children.get(ANY);
    }
  }

  private static String[] words(String key) {
    return key.isEmpty() ? new String[0] : key.split("\\.", -1);
  }
}
