package io.leveret.broker.management.peers;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.User;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.management.http.Head;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** How the parts of requests travel between nodes. */
final class Fields {
  /** Consensus waits behind a piece at most, as the next is not sent until this one has arrived. */
  static final int PIECE_BYTES = 64 << 10;

  private Fields() {}

  static void putHead(Encoder out, Head head) {
    out.putLongString(head.method()).putLongString(head.uri());
    putPairs(out, head.headers().entries());
    RelayFields.putAddress(out, head.from());
  }

  static Head getHead(Decoder in, String node) {
    String method = in.getLongString();
    String uri = in.getLongString();
    HttpHeaders headers = new DefaultHttpHeaders();
    getPairs(in, headers::add);
    return new Head(method, uri, headers, RelayFields.getAddress(in), node);
  }

  static void putPairs(Encoder out, Collection<Map.Entry<String, String>> pairs) {
    out.putInt(pairs.size());
    pairs.forEach(pair -> out.putLongString(pair.getKey()).putLongString(pair.getValue()));
  }

  static void getPairs(Decoder in, BiConsumer<String, String> each) {
    for (int left = in.getInt(); left > 0; left--) {
      each.accept(in.getLongString(), in.getLongString());
    }
  }

  static Encoder putPiece(Encoder out, byte[] whole, int from) {
    int to = from + Math.min(PIECE_BYTES, whole.length - from);
    return out.putLongBytes(Arrays.copyOfRange(whole, from, to));
  }

  static boolean isLastPiece(byte[] whole, int from) {
    return whole.length - from <= PIECE_BYTES;
  }

  /** Only the name and the tags, which are all that a node's own routes ask about. */
  static Encoder putAccount(Encoder out, Account account) {
    out.putLongString(account.user().name());
    account.user().tags().forEach(out::putLongString);
    return out;
  }

  static Account getAccount(Decoder in) {
    String name = in.getLongString();
    List<String> tags = new ArrayList<>();
    while (in.hasMore()) {
      tags.add(in.getLongString());
    }
    return new Account(new User(name, PasswordHash.NONE, tags), Map.of(), Map.of());
  }
}
