package io.leveret.broker.engine.queue;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.util.SortedLongMap;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** How {@code basic.ack} chooses among a session's unsettled deliveries. */
public final class Tags {
  private Tags() {}

  /** Removes one, or with {@code multiple} all up to it, where tag 0 means all, in order. */
  public static <T> void take(
      SortedLongMap<T> unsettled,
      ToLongFunction<T> tagOf,
      long tag,
      boolean multiple,
      Consumer<T> taken) {
    boolean all = multiple && tag == 0;
    T named = all ? null : unsettled.remove(tag);
    if (named == null && !all) {
      throw PRECONDITION_FAILED.because("unknown delivery tag " + Long.toUnsignedString(tag));
    }
    for (T first;
        multiple
            && (first = unsettled.first()) != null
            && (all || tagOf.applyAsLong(first) <= tag); ) {
      unsettled.pollFirst();
      taken.accept(first);
    }
    if (named != null) {
      taken.accept(named);
    }
  }
}
