package io.leveret.example;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The last things that the MDBs did, newest first. */
@ApplicationScoped
public class Activity {
  static final int SHOWN = 50;
  private static final int MAX_ORDER_LENGTH = 200;

  private final Deque<Entry> entries = new ArrayDeque<>();

  /** One line of the page. */
  public record Entry(long timeMs, String queue, String outcome, String order, boolean failed) {}

  static String shorten(String order) {
    return order.length() > MAX_ORDER_LENGTH ? order.substring(0, MAX_ORDER_LENGTH) + "…" : order;
  }

  public synchronized void add(String queue, String outcome, String order, boolean failed) {
    entries.addFirst(new Entry(System.currentTimeMillis(), queue, outcome, shorten(order), failed));
    if (entries.size() > SHOWN) {
      entries.removeLast();
    }
  }

  public synchronized List<Entry> latest() {
    return List.copyOf(entries);
  }
}
