package io.leveret.broker.message;

/** A published message, shared by every queue that it reaches. Nobody may change its body. */
public final class Message {
  private final Address address;
  private final MessageProperties properties;
  private final byte[] body;

  public Message(Address address, MessageProperties properties, byte[] body) {
    this.address = address;
    this.properties = properties;
    this.body = body;
  }

  public Address address() {
    return address;
  }

  public MessageProperties properties() {
    return properties;
  }

  public byte[] body() {
    return body;
  }

  /** Returns the bytes in the address, the properties and the body together. */
  public int size() {
    return address.encoded().length + properties.encoded().length + body.length;
  }

  public Message withProperties(MessageProperties changed) {
    return new Message(address, changed, body);
  }

  public Message withHeaders(FieldTable headers) {
    return withProperties(properties.toBuilder().headers(headers).build());
  }
}
