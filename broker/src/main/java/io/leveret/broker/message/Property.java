package io.leveret.broker.message;

import java.util.List;

/** The basic properties of AMQP 0-9-1, in their order on the wire. */
enum Property {
  CONTENT_TYPE(15),
  CONTENT_ENCODING(14),
  HEADERS(13),
  DELIVERY_MODE(12),
  PRIORITY(11),
  CORRELATION_ID(10),
  REPLY_TO(9),
  EXPIRATION(8),
  MESSAGE_ID(7),
  TIMESTAMP(6),
  TYPE(5),
  USER_ID(4),
  APP_ID(3),
  CLUSTER_ID(2);

  static final List<Property> ALL = List.of(values());

  final int flag;

  Property(int bit) {
    this.flag = 1 << bit;
  }

  boolean isIn(int flags) {
    return (flags & flag) != 0;
  }

  /** Returns the first property among the flags, which must name one. */
  static Property firstOf(int flags) {
    return ALL.get(Integer.numberOfLeadingZeros(flags) - Short.SIZE);
  }

  void skip(Decoder in) {
    in.skip(
        switch (this) {
          case HEADERS -> in.getInt();
          case DELIVERY_MODE, PRIORITY -> 1;
          case TIMESTAMP -> Long.BYTES;
          default -> in.getByte();
        });
  }
}
