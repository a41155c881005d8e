package io.leveret.broker.cluster.net;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.util.Text;
import java.net.InetSocketAddress;
import java.security.MessageDigest;

/** The greeting, on the side that was dialled. It signs nothing for a stranger. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in a closed connection.
final class Answering implements Line.Listener {
  static final String WRONG_SECRET = "the two nodes' " + Setting.CLUSTER_SECRET + " differ";

  private final Line line;
  private final Secret secret;
  private final Network network;
  private final Network.Reception reception;
  private final byte[] challenge;
  private boolean answered;

  Answering(Line line, Secret secret, Network network, Network.Reception reception) {
    this.line = line;
    this.secret = secret;
    this.network = network;
    this.reception = reception;
    this.challenge = secret.nonce();
  }

  void start() {
    line.send(new Encoder().putInt(Network.PROTOCOL).putLongBytes(challenge));
  }

  @Override
  public void frame(Decoder in) {
    if (answered) {
      throw new MalformedDataException("it spoke out of turn");
    }
    answered = true;
    byte[] nonce = in.getLongBytes();
    byte[] hello = in.getLongBytes();
    if (!MessageDigest.isEqual(
        in.getLongBytes(), secret.sign(line, true, challenge, nonce, hello))) {
      network.noteRefusal(
          "a node at " + ((InetSocketAddress) line.channel.remoteAddress()).getHostString(),
          WRONG_SECRET);
      line.send(new Encoder().putLongBytes(new byte[0]).putLongBytes(new byte[0]));
      line.close();
      return;
    }
    Decoder said = new Decoder(hello);
    Purpose purpose = said.getEnum(Purpose.values());
    String callee = said.getShortString();
    Identity caller = Identity.read(said);
    // Or whoever has a stopped node's address could pass a call for that one on to this.
    String objection =
        callee.equals(network.self().name())
            ? reception.objectionTo(caller)
            : "it has called for node '"
                + Text.printable(callee)
                + "', and reached "
                + network.self();
    if (objection != null) {
      network.noteRefusal(caller.toString(), objection);
      answer(nonce, new Encoder().putBoolean(false).putLongString(objection));
      line.close();
    } else if (network.isClosing()) {
      line.close();
    } else if (purpose == Purpose.PEER) {
      line.channel
          .deregister()
          .addListener(
              left ->
                  network
                      .peerLoop()
                      .register(line.channel)
                      .addListener(moved -> welcome(nonce, caller, purpose)));
    } else {
      welcome(nonce, caller, purpose);
    }
  }

  private void welcome(byte[] nonce, Identity caller, Purpose purpose) {
    if (line.isOpen()) {
      line.trust(caller);
      answer(nonce, network.self().writeTo(new Encoder().putBoolean(true)));
      reception.receive(line, purpose);
    }
  }

  private void answer(byte[] nonce, Encoder verdict) {
    byte[] said = verdict.toBytes();
    line.send(
        new Encoder()
            .putLongBytes(said)
            .putLongBytes(secret.sign(line, false, challenge, nonce, said)));
  }

  @Override
  public void closed() {}
}
