package io.leveret.broker.access;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A user with all its permissions, at one moment. Immutable. */
public final class Account {
  /** What a user may do to the exchanges and queues of one vhost, by their names. */
  public record Permissions(Rule configure, Rule write, Rule read) {}

  /** The routing keys that a user may publish with, and bind with, on one topic exchange. */
  public record TopicPermissions(Rule write, Rule read) {}

  /** A topic exchange. */
  public record Topic(String vhost, String exchange) {}

  /** Outlasts edits but not deletion, so that a later user of the same name is someone else. */
  private final Object identity;

  private final User user;
  private final Map<String, Permissions> permissions;
  private final Map<Topic, TopicPermissions> topicPermissions;

  public Account(
      User user, Map<String, Permissions> permissions, Map<Topic, TopicPermissions> topics) {
    this(new Object(), user, permissions, topics);
  }

  private Account(
      Object identity,
      User user,
      Map<String, Permissions> permissions,
      Map<Topic, TopicPermissions> topics) {
    this.identity = identity;
    this.user = user;
    this.permissions = Map.copyOf(permissions);
    this.topicPermissions = Map.copyOf(topics);
  }

  public User user() {
    return user;
  }

  /** Returns the permissions by vhost. The user can open these vhosts only. */
  public Map<String, Permissions> permissions() {
    return permissions;
  }

  public Map<Topic, TopicPermissions> topicPermissions() {
    return topicPermissions;
  }

  public Account with(User changed) {
    return new Account(identity, changed, permissions, topicPermissions);
  }

  /** Sets the permissions in a vhost, or with null clears them. */
  public Account with(String vhost, @Nullable Permissions granted) {
    return new Account(identity, user, put(permissions, vhost, granted), topicPermissions);
  }

  /** Sets the permissions on a topic exchange, or with null clears them. */
  public Account with(Topic topic, @Nullable TopicPermissions granted) {
    return new Account(identity, user, permissions, put(topicPermissions, topic, granted));
  }

  /** Drops all that concerns a vhost. Returns this very account if nothing does. */
  public Account without(String vhost) {
    Map<Topic, TopicPermissions> kept = new HashMap<>(topicPermissions);
    return kept.keySet().removeIf(topic -> topic.vhost.equals(vhost))
            || permissions.containsKey(vhost)
        ? new Account(identity, user, put(permissions, vhost, null), kept)
        : this;
  }

  /** Tells whether both are moments in the life of one user. */
  public boolean isSameUser(@Nullable Account other) {
    return other != null && identity == other.identity;
  }

  private static <K, V> Map<K, V> put(Map<K, V> map, K key, @Nullable V value) {
    Map<K, V> changed = new HashMap<>(map);
    changed.compute(key, (same, old) -> value);
    return changed;
  }
}
