package io.leveret.broker.management.http;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.access.Account;
import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request that has been routed and let in. */
public final class Request {
  private static final int MAX_JSON_VALUES = 100_000;

  private final Head head;
  private final Map<String, String> path;
  private final Map<String, List<String>> query;
  @Nullable Account account;
  byte[] body = {};

  Request(Head head, Map<String, String> path, Map<String, List<String>> query) {
    this.head = head;
    this.path = path;
    this.query = query;
  }

  public Account account() {
    return requireNonNull(account);
  }

  public String user() {
    return account().user().name();
  }

  /** Returns the node whose port it came to. */
  public String node() {
    return head.node();
  }

  public boolean is(Role role) {
    return role.isHeldBy(account());
  }

  public boolean hasPath(String name) {
    return path.containsKey(name);
  }

  /** Returns the part of the path that the route calls {@code :name}. */
  public String path(String name) {
    return requireNonNull(path.get(name));
  }

  /** Returns the query's parameters that are not empty, as texts. */
  public JsonObject query() {
    JsonObject values = new JsonObject();
    query.forEach(
        (name, given) -> values.putIfPresent(name, given.get(0).isEmpty() ? null : given.get(0)));
    return values;
  }

  public String header(String name, String otherwise) {
    return head.headers().get(name, otherwise);
  }

  public byte[] body() {
    return body;
  }

  /** Returns the body's object, which is empty if there is no body. */
  public JsonObject json() {
    return body.length == 0 ? new JsonObject() : Json.parseObject(body, MAX_JSON_VALUES);
  }
}
