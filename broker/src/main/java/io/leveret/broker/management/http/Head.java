package io.leveret.broker.management.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;

/**
 * All of a request but its body.
 *
 * @param from the caller's address, whichever node serves the request
 * @param node the node whose port it came to
 */
public record Head(String method, String uri, HttpHeaders headers, InetAddress from, String node) {
  /** Tells whether it changes nothing, and so may be sent again. */
  public boolean onlyReads() {
    return method.equals("GET") || method.equals("HEAD");
  }

  /** Leaves out the headers, which hold a password. */
  @Override
  public String toString() {
    return method + " " + uri;
  }
}
