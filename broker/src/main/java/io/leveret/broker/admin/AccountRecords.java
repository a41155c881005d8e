package io.leveret.broker.admin;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Account.Permissions;
import io.leveret.broker.access.Account.Topic;
import io.leveret.broker.access.Account.TopicPermissions;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.Rule;
import io.leveret.broker.access.User;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Changes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.stream.Collectors;

/** How accounts are named and encoded as journal definitions: one for each, permissions and all. */
public final class AccountRecords {
  private static final String PREFIX = "user/";

  private AccountRecords() {}

  public static Map<String, Account> restore(NavigableMap<String, byte[]> definitions) {
    return Catalog.under(PREFIX, definitions)
        .map(AccountRecords::decode)
        .collect(Collectors.toMap(account -> account.user().name(), account -> account));
  }

  /** Records what differs between two sets of accounts. */
  static void write(Map<String, Account> before, Map<String, Account> after, Changes changes) {
    before.keySet().stream()
        .filter(name -> !after.containsKey(name))
        .forEach(name -> changes.undefine(PREFIX + name));
    after.forEach(
        (name, account) -> {
          if (account != before.get(name)) {
            changes.define(PREFIX + name, encode(account));
          }
        });
  }

  private static byte[] encode(Account account) {
    User user = account.user();
    Encoder out = new Encoder();
    put(out, user.name(), user.password().algorithm(), user.password().encoded());
    out.putInt(user.tags().size());
    user.tags().forEach(out::putLongString);
    out.putInt(account.permissions().size());
    account
        .permissions()
        .forEach((vhost, may) -> put(out, vhost, may.configure(), may.write(), may.read()));
    out.putInt(account.topicPermissions().size());
    account
        .topicPermissions()
        .forEach((on, may) -> put(out, on.vhost(), on.exchange(), may.write(), may.read()));
    return out.toBytes();
  }

  private static Account decode(Decoder in) {
    String name = in.getLongString();
    PasswordHash password = PasswordHash.imported(in.getLongString(), in.getLongString());
    List<String> tags = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      tags.add(in.getLongString());
    }
    Map<String, Permissions> permissions = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      permissions.put(
          in.getLongString(),
          new Permissions(
              Rule.of(in.getLongString()),
              Rule.of(in.getLongString()),
              Rule.of(in.getLongString())));
    }
    Map<Topic, TopicPermissions> topics = new HashMap<>();
    for (int left = in.getInt(); left > 0; left--) {
      Topic topic = new Topic(in.getLongString(), in.getLongString());
      topics.put(
          topic,
          new TopicPermissions(
              Rule.ofTopic(in.getLongString(), name, topic.vhost()),
              Rule.ofTopic(in.getLongString(), name, topic.vhost())));
    }
    return new Account(new User(name, password, tags), permissions, topics);
  }

  private static void put(Encoder out, Object... texts) {
    for (Object text : texts) {
      out.putLongString(text.toString());
    }
  }
}
