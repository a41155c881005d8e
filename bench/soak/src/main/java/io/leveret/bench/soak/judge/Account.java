package io.leveret.bench.soak.judge;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Numbers the messages of one route, and remembers what became of each. */
public final class Account {
  private final String name;
  private final int maxPadding;
  private final BitSet confirmed = new BitSet();
  private final BitSet deliveredAsNew = new BitSet();
  private final BitSet consumed = new BitSet();
  private final BitSet repeated = new BitSet();
  private int sent;
  private int invented;
  private int redelivered;

  public Account(String name, int maxPadding) {
    this.name = name;
    this.maxPadding = maxPadding;
  }

  public synchronized int sent() {
    return sent;
  }

  public synchronized byte[] nextBody() {
    return body(sent++);
  }

  public synchronized void confirmed(int from, int to) {
    confirmed.set(from, to);
  }

  /** Notes a delivery. Only one that its consumer acks counts as consumed. */
  public synchronized void delivered(byte[] body, boolean flagged, boolean acked) {
    int number = body.length < Integer.BYTES ? -1 : ByteBuffer.wrap(body).getInt();
    if (number < 0 || number >= sent || !Arrays.equals(body, body(number))) {
      invented++;
      return;
    }
    // Consumers report in any order, so the one delivery without the flag need not come first.
    if (flagged) {
      redelivered++;
    } else if (deliveredAsNew.get(number)) {
      repeated.set(number);
    } else {
      deliveredAsNew.set(number);
    }
    if (acked) {
      consumed.set(number);
    }
  }

  /** Tells whether all that is confirmed, up to a number, has been consumed. */
  public synchronized boolean isSettledBefore(int number) {
    return missing().previousSetBit(number - 1) < 0;
  }

  public synchronized List<String> breaches() {
    List<String> found = new ArrayList<>();
    if (confirmed.isEmpty()) {
      found.add(name + ": nothing was confirmed");
    }
    describe(missing(), "confirmed and not consumed", found);
    describe(repeated, "repeated without the redelivered flag", found);
    if (invented > 0) {
      found.add(name + ": " + invented + " invented or changed");
    }
    return found;
  }

  private void describe(BitSet numbers, String what, List<String> found) {
    if (!numbers.isEmpty()) {
      found.add(
          "%s: %d %s, the first being number %d"
              .formatted(name, numbers.cardinality(), what, numbers.nextSetBit(0)));
    }
  }

  private BitSet missing() {
    BitSet missing = (BitSet) confirmed.clone();
    missing.andNot(consumed);
    return missing;
  }

  /** Its length and its bytes follow from its number and its route. */
  private byte[] body(int number) {
    byte[] body = new byte[2 * Integer.BYTES + (int) (number * 7919L % (maxPadding + 1))];
    Arrays.fill(body, (byte) number);
    return ByteBuffer.wrap(body).putInt(number).putInt(name.hashCode()).array();
  }

  @Override
  public synchronized String toString() {
    return "%-13s %,10d sent %,10d confirmed %,10d consumed %,10d redeliveries"
        .formatted(name, sent, confirmed.cardinality(), consumed.cardinality(), redelivered);
  }
}
