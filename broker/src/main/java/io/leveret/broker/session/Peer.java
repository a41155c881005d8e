package io.leveret.broker.session;

import io.leveret.broker.message.FieldTable;
import java.net.InetSocketAddress;

/** The far end of a connection over a network, and what was agreed with it. */
public record Peer(
    InetSocketAddress remote,
    InetSocketAddress local,
    boolean tls,
    String mechanism,
    FieldTable properties,
    int heartbeatSeconds,
    int maxFrameBytes,
    int maxChannels) {}
